<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="1" errors="1" time="0.602">
  <testsuite name="cart" errors="0" failures="1" skipped="1" timestamp="2026-12-30T00:08:39" time="0.334" tests="3">
    <testcase classname="cart adds" name="cart adds" time="0.003">
      <failure>Error: total is wrong
    at Object.&lt;anonymous&gt; (/project/cart.test.js:2:28)
    at Promise.finally.completed (/project/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/project/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/project/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/project/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/project/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/project/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/project/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/project/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/project/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/project/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/project/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="cart adds" name="cart adds" time="0.001">
    </testcase>
    <testcase classname="cart rounds" name="cart rounds" time="0">
      <skipped/>
    </testcase>
  </testsuite>
  <testsuite name="load.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="load.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./nowhere&apos; from &apos;load.test.js&apos;
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="load.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/project/load.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./nowhere&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./nowhere&apos; from &apos;load.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>