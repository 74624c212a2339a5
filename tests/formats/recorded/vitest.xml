<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="5" failures="1" errors="0" time="0.021584223">
    <testsuite name="shop.test.js" timestamp="2026-12-29T23:43:44.548Z" hostname="ci-host" tests="5" failures="1" errors="0" skipped="2" time="0.021584223">
        <testcase classname="shop.test.js" name="cart &gt; adds" time="0.002628719">
        </testcase>
        <testcase classname="shop.test.js" name="cart &gt; a row" time="0.013112828">
            <failure message="total is wrong" type="Error">
Error: total is wrong
 ❯ shop.test.js:3:31
            </failure>
        </testcase>
        <testcase classname="shop.test.js" name="cart &gt; a row" time="0.000235522">
        </testcase>
        <testcase classname="shop.test.js" name="cart &gt; later" time="0">
            <skipped/>
        </testcase>
        <testcase classname="shop.test.js" name="cart &gt; soon" time="0">
            <skipped/>
        </testcase>
    </testsuite>
</testsuites>
