<testsuite name="a.Cart" tests="2" errors="0" failures="0" skipped="1" time="0.000177" timestamp="2026-12-29T23:43:52.384317" hostname="ci-host"><testcase classname="a.Cart" name="adds" status="passed" time="0.000177"><system-out>
<![CDATA[
@scenario.begin

  @fast
  Scenario: adds
    Given it works ... passed in 0.000s
    Given it works ... passed in 0.000s

@scenario.end
--------------------------------------------------------------------------------
]]>
</system-out></testcase><testcase classname="a.Cart" name="slow" status="skipped" time="0"><skipped /><system-out>
<![CDATA[
@scenario.begin
  Scenario: slow
    Given it works ... skipped in 0.000s
    Given it works ... skipped in 0.000s

@scenario.end
--------------------------------------------------------------------------------
]]>
</system-out></testcase></testsuite>