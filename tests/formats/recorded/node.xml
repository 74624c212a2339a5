<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="cart" time="0.005195" disabled="0" errors="0" tests="3" failures="2" skipped="1" hostname="ci-host">
		<testcase name="adds" time="0.001996" classname="test" failure="total is wrong">
			<failure type="testCodeFailure" message="total is wrong">
Error [ERR_TEST_FAILURE]: total is wrong
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: total is wrong
      at TestContext.&lt;anonymous> (/project/cart.test.js:3:30)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>)
}
			</failure>
		</testcase>
		<testcase name="adds" time="0.000335" classname="test"/>
		<testcase name="rounds" time="0.000250" classname="test" failure="not yet">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="not yet">
[Error [ERR_TEST_FAILURE]: not yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: not yet
      at TestContext.&lt;anonymous> (/project/cart.test.js:5:48)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
	</testsuite>
	<!-- tests 3 -->
	<!-- suites 1 -->
	<!-- pass 1 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 1 -->
	<!-- duration_ms 224.582663 -->
</testsuites>
