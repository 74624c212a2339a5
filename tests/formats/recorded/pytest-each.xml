<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="0" tests="4" time="0.787" timestamp="2026-12-29T23:43:38.251335+00:00" hostname="ci-host"><testcase classname="test_each" name="test_adds" time="0.001" /><testcase classname="test_each" name="test_worker" time="0.008" /><testcase classname="test_each" name="test_adds" time="0.001" /><testcase classname="test_each" name="test_worker" time="0.025"><failure message="AssertionError: wrong worker&#10;assert 'gw0' == 'gw1'&#10;  &#10;  - gw1&#10;  + gw0">E   AssertionError: wrong worker
    assert 'gw0' == 'gw1'
      
      - gw1
      + gw0</failure></testcase></testsuite></testsuites>