<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="Cart" tests="4" errors="0" failures="1" skipped="1" time="0.053" timestamp="2026-12-29T23:43:52.037142">
<testcase classname="Cart" name="Adds" time="0.002">
</testcase>
<testcase classname="Cart" name="A Row" time="0.002">
<failure message="total is wrong" type="AssertionError"/>
</testcase>
<testcase classname="Cart" name="A Row" time="0.001">
</testcase>
<testcase classname="Cart" name="Later" time="0.001">
<skipped message="not today" type="SkipExecution"/>
</testcase>
</testsuite>
