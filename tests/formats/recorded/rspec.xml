<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="1" failures="1" errors="0" time="0.016565" timestamp="2026-12-29T23:43:51+00:00" hostname="ci-host">
<properties>
<property name="seed" value="50652"/>
</properties>
<testcase classname="cart_spec" name="Cart adds" file="./cart_spec.rb" time="0.000175"></testcase>
<testcase classname="cart_spec" name="Cart a row" file="./cart_spec.rb" time="0.014595"><failure message="
expected: 4
     got: 3

(compared using ==)
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: it(&quot;a row&quot;) { expect(3).to eq(4) }

  expected: 4
       got: 3

  (compared using ==)
./cart_spec.rb:3:in `block (2 levels) in &lt;top (required)&gt;&apos;</failure></testcase>
<testcase classname="cart_spec" name="Cart a row" file="./cart_spec.rb" time="0.000083"></testcase>
<testcase classname="cart_spec" name="Cart soon" file="./cart_spec.rb" time="0.000072"><skipped/></testcase>
</testsuite>
