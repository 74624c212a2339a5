"""Small reports in the formats of .NET and in CTRF. In each, `Pays` has the given outcome and `Adds` passes."""

import json


def trx(outcome="Failed", day=1, result="", summary=""):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Times start="2026-03-0{day}T10:00:00.0000000+00:00"/>
  <Results>
    <UnitTestResult testId="1" testName="Pays" computerName="agent" duration="00:00:01.5000000" outcome="{outcome}"
        startTime="2026-03-0{day}T10:00:01.0000000+00:00">
      <Output><StdOut>paying</StdOut><ErrorInfo><Message>card declined</Message></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult testId="2" testName="Adds" computerName="agent" outcome="Passed"/>{result}
  </Results>
  <TestDefinitions>
    <UnitTest id="1"><TestMethod className="Shop.Cart" codeBase="bin/net8.0/Shop.dll"/></UnitTest>
    <UnitTest id="2"><TestMethod className="Shop.Cart" codeBase="bin/net8.0/Shop.dll"/></UnitTest>
  </TestDefinitions>{summary}
</TestRun>"""


def nunit(outcome="Failed", day=1, fixture=""):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<test-run start-time="2026-03-0{day} 10:00:00Z">
  <test-suite type="Assembly" name="Shop.dll"><environment machine-name="agent"/>
    <test-suite type="TestFixture" fullname="Shop.Cart" {fixture}>
      <test-case name="Pays" fullname="Shop.Cart.Pays" result="{outcome}" duration="1.5"
          start-time="2026-03-0{day} 10:00:01Z">
        <failure><message><![CDATA[card declined]]></message></failure><output>paying</output>
      </test-case>
      <test-case name="Adds" fullname="Shop.Cart.Adds" result="Passed"/>
    </test-suite>
  </test-suite>
</test-run>"""


def xunit(outcome="Fail", day=1, errors=""):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<assemblies computer="agent">
  <assembly name="Shop.dll" run-date="2026-03-0{day}" run-time="10:00:00" total="2"><errors>{errors}</errors>
    <collection>
      <test name="Shop.Cart.Pays" type="Shop.Cart" result="{outcome}" time="1.5">
        <output>paying</output><failure><message>card declined</message></failure>
      </test>
      <test name="Shop.Cart.Adds" type="Shop.Cart" result="Pass"/>
    </collection>
  </assembly>
</assemblies>"""


def ctrf(outcome="failed", day=1, **fields):
    pays = {"name": "Pays", "status": outcome, "duration": 1500, "message": "card declined", "stdout": ["paying"]}
    tests = [pays | fields, {"name": "Adds", "status": "passed", "duration": 0}]
    summary = {"start": 1_772_000_000_000 + day * 86_400_000}
    results = {"tool": {"name": "shop"}, "summary": summary, "tests": [test | {"suite": "Shop.Cart"} for test in tests]}
    return json.dumps({"reportFormat": "CTRF", "results": results})
