<?xml version="1.0" encoding="utf-8" standalone="no"?>
<!--This file represents the results of running a test suite-->
<test-results name="/project/T.dll" total="8" errors="1" failures="2" not-run="2" inconclusive="1" ignored="1" skipped="0" invalid="1" date="2026-12-29" time="23:43:54">
  <environment nunit-version="2.6.4.0" clr-version="4.0.30319.42000" os-version="Unix 7.3.0.793" platform="Unix" cwd="/project" machine-name="ci-host" user="root" user-domain="ci-host" />
  <culture-info current-culture="" current-uiculture="" />
  <test-suite type="Assembly" name="/project/T.dll" executed="True" result="Failure" success="False" time="0.077" asserts="0">
    <results>
      <test-suite type="Namespace" name="Shop" executed="True" result="Failure" success="False" time="0.072" asserts="0">
        <results>
          <test-suite type="TestFixture" name="CartTests" executed="True" result="Failure" success="False" time="0.062" asserts="0">
            <results>
              <test-case name="Shop.CartTests.Adds" executed="True" result="Success" success="True" time="0.010" asserts="0">
                <categories>
                  <category name="smoke" />
                </categories>
              </test-case>
              <test-case name="Shop.CartTests.Explodes" executed="True" result="Error" success="False" time="0.004" asserts="0">
                <failure>
                  <message><![CDATA[System.InvalidOperationException : no such sku]]></message>
                  <stack-trace><![CDATA[at Shop.CartTests.Explodes () [0x00001] in <3c96cb0ba0b7407e81a690ef29721717>:0
at (wrapper managed-to-native) System.Reflection.RuntimeMethodInfo.InternalInvoke(System.Reflection.RuntimeMethodInfo,object,object[],System.Exception&)
at System.Reflection.RuntimeMethodInfo.Invoke (System.Object obj, System.Reflection.BindingFlags invokeAttr, System.Reflection.Binder binder, System.Object[] parameters, System.Globalization.CultureInfo culture) [0x0007c] in <12b418a7818c4ca0893feeaaf67f1e7f>:0
]]></stack-trace>
                </failure>
              </test-case>
              <test-case name="Shop.CartTests.Invalid" executed="False" result="NotRunnable">
                <reason>
                  <message><![CDATA[No arguments were provided]]></message>
                </reason>
              </test-case>
              <test-case name="Shop.CartTests.Later" executed="False" result="Ignored">
                <reason>
                  <message><![CDATA[not today]]></message>
                </reason>
              </test-case>
              <test-suite type="ParameterizedTest" name="Rows" executed="True" result="Success" success="True" time="0.001" asserts="0">
                <results>
                  <test-case name="Shop.CartTests.Rows(1.5d)" executed="True" result="Success" success="True" time="0.000" asserts="0" />
                  <test-case name="Shop.CartTests.Rows(2.5d)" executed="True" result="Success" success="True" time="0.000" asserts="0" />
                </results>
              </test-suite>
              <test-case name="Shop.CartTests.Totals" executed="True" result="Failure" success="False" time="0.005" asserts="1">
                <failure>
                  <message><![CDATA[  total is wrong
  Expected: 4
  But was:  3
]]></message>
                  <stack-trace><![CDATA[at Shop.CartTests.Totals () [0x00001] in <3c96cb0ba0b7407e81a690ef29721717>:0
at (wrapper managed-to-native) System.Reflection.RuntimeMethodInfo.InternalInvoke(System.Reflection.RuntimeMethodInfo,object,object[],System.Exception&)
at System.Reflection.RuntimeMethodInfo.Invoke (System.Object obj, System.Reflection.BindingFlags invokeAttr, System.Reflection.Binder binder, System.Object[] parameters, System.Globalization.CultureInfo culture) [0x0007c] in <12b418a7818c4ca0893feeaaf67f1e7f>:0
]]></stack-trace>
                </failure>
              </test-case>
              <test-case name="Shop.CartTests.Unsure" executed="True" result="Inconclusive" success="False" time="0.000" asserts="0">
                <reason>
                  <message><![CDATA[no data]]></message>
                </reason>
              </test-case>
            </results>
          </test-suite>
          <test-suite type="TestFixture" name="DbTests" executed="True" result="Failure" success="False" time="0.001" asserts="0">
            <results>
              <test-case name="Shop.DbTests.Saves" executed="True" result="Success" success="True" time="0.000" asserts="0" />
            </results>
          </test-suite>
          <test-suite type="TestFixture" name="MailTests" executed="True" result="Error" success="False" time="0.001" asserts="0">
            <failure>
              <message><![CDATA[SetUp : System.Exception : mail is down]]></message>
              <stack-trace><![CDATA[at Shop.MailTests.Up () [0x00001] in <3c96cb0ba0b7407e81a690ef29721717>:0
at (wrapper managed-to-native) System.Reflection.RuntimeMethodInfo.InternalInvoke(System.Reflection.RuntimeMethodInfo,object,object[],System.Exception&)
at System.Reflection.RuntimeMethodInfo.Invoke (System.Object obj, System.Reflection.BindingFlags invokeAttr, System.Reflection.Binder binder, System.Object[] parameters, System.Globalization.CultureInfo culture) [0x0007c] in <12b418a7818c4ca0893feeaaf67f1e7f>:0
]]></stack-trace>
            </failure>
            <results>
              <test-case name="Shop.MailTests.Sends" executed="True" result="Failure" success="False" time="0.000" asserts="0">
                <failure>
                  <message><![CDATA[TestFixtureSetUp failed in MailTests]]></message>
                  <stack-trace />
                </failure>
              </test-case>
            </results>
          </test-suite>
        </results>
      </test-suite>
    </results>
  </test-suite>
</test-results>