<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="CartTest" file="/project/CartTest.php" tests="2" assertions="2" errors="0" warnings="1" failures="0" skipped="0" time="0.003689">
    <testcase name="testAdds" class="CartTest" classname="CartTest" file="/project/CartTest.php" line="3" assertions="1" time="0.003232"/>
    <testcase name="testWarns" class="CartTest" classname="CartTest" file="/project/CartTest.php" line="4" assertions="1" time="0.000457">
      <warning type="PHPUnit\Framework\Warning">CartTest::testWarns
the cache is stale</warning>
    </testcase>
  </testsuite>
</testsuites>
