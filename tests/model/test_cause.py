from pathlib import Path

import pytest

from allure_tui.analysis.causes import causes_among
from allure_tui.model.text.wording import shorten_apart
from allure_tui.model.trace import frame_in, top_frame
from tests.support.commands import call
from tests.support.results import result, run_of, write

HOST = "java.net.UnknownHostException: pay.test"
PYTHON_CHAIN = """\
Traceback (most recent call last):
  File "/usr/lib/python3.11/socket.py", line 9, in create_connection
socket.gaierror: [Errno -2] Name or service not known

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
shop.PayError: {}
"""


def cause(message, trace="", name="test_a", step=""):
    steps = [{"name": step, "status": "failed"}] if step else None
    document = result(name, "failed", statusDetails={"message": message, "trace": trace}, steps=steps)
    return run_of([document]).store.attempts[0].cause


def test_three_ways_of_wrapping_one_exception_are_one_cause():
    assert {
        cause("Refund failed", f"shop.RefundException: Refund failed\n\tat a.B.c(B.java:1)\nCaused by: {HOST}"),
        cause(HOST, f"java.lang.RuntimeException: {HOST}"),
        cause(f"I/O error on POST: pay.test; nested exception is {HOST}"),
        cause("pay.test", HOST),
    } == {"UnknownHostException: pay.test"}


@pytest.mark.parametrize(
    "pair",
    [
        [("no order 1234 after 2.5 s\nmore",), ("no order 7 after 31 s",)],
        [("session 3f2a9c1e-77aa-4bcd-8def-0123456789ab at 0x7f3a2b10",), ("session 9b1c2d3e4f at 0x55aa10ff",)],
        [("refused by 10.0.3.7:8080 at 2026-01-02T10:00:01Z",), ("refused by 10.0.3.19:9090 at 2026-01-03 11:30",)],
        [("[test_a] the cart is empty", "", "test_a"), ("[test_b] the cart is empty", "", "test_b")],
        [("Test test_a failed: no stock", "", "test_a"), ("Test test_b failed: no stock", "", "test_b")],
        [("no mail for ann1@example.com",), ("no mail for bo@example.org",)],
        [("a", PYTHON_CHAIN.format("a")), ("b", PYTHON_CHAIN.format("b"))],
        [
            ("A ---> System.Net.Sockets.SocketException: No such host",),
            ("B", "System.Exception : B\n  ----> System.Net.Sockets.SocketException : No such host"),
        ],
        [("A", "Error: A\n  [cause]: Error: connect ECONNREFUSED ::1:80"), ("Error: connect ECONNREFUSED ::1:81",)],
        [("assert 1 == 2", "", "test_a", "check order 7"), ("assert 3 == 4", "", "test_b", "check order 8")],
    ],
)
def test_what_differs_from_test_to_test_is_left_out(pair):
    assert cause(*pair[0]) == cause(*pair[1])


@pytest.mark.parametrize(
    "pair",
    [
        [("the cart is empty",), ("the total is wrong",)],
        [("expected 200 but was 503",), ("expected 200 but was 404",)],
        [("assert 1 == 2", "tests/a.py:3: AssertionError"), ("assert 1 == 2", "tests/a.py:9: AssertionError")],
        [("expected [true] but found [false]", "", "a", "pay"), ("expected [true] but found [false]", "", "a", "ship")],
        [("", "java.lang.NullPointerException\n\tat a.B.c(B.java:1)"), ("", "java.lang.NullPointerException")],
        [("toBeVisible() failed\nLocator: #pay",), ("toBeVisible() failed\nLocator: #cart",)],
        [("no stock", "java.io.IOException: no stock"), ("no stock", "shop.StockException: no stock")],
    ],
)
def test_different_faults_are_different_causes(pair):
    assert cause(*pair[0]) != cause(*pair[1])


@pytest.mark.parametrize(
    ("line", "place", "is_own"),
    [
        ('  File "/ci/shop/pay.py", line 4, in pay', "pay.py:4", True),
        ("../.venv/lib/python3.11/site-packages/requests/api.py:59: in request", "api.py:59", False),
        ("\tat shop.PayPage.submit(PayPage.java:41)", "PayPage.java:41", True),
        ("\tat java.base/java.lang.reflect.Method.invoke(Method.java:568)", "Method.java:568", False),
        ("\tat app//org.junit.Assert.fail(Assert.java:89)", "Assert.java:89", False),
        (r"   at Shop.PayTests.Declines(String card) in C:\ci\PayTests.cs:line 31", "PayTests.cs:31", True),
        ("   at System.Reflection.MethodBase.Invoke(Object obj, Object[] parameters)", "MethodBase.Invoke", False),
        ("    at Context.<anonymous> (tests/shop.spec.js:39:24)", "shop.spec.js:39", True),
        ("    at /ci/shop/tests/shop.test.mjs:40:27", "shop.test.mjs:40", True),
        ("    at async run (file:///ci/node_modules/vitest/dist/hooks.js:18:2)", "hooks.js:18", False),
        ("    at process.processImmediate (node:internal/timers:483:21)", "timers:483", False),
    ],
)
def test_frames(line, place, is_own):
    assert frame_in(line)[:2] == (place, is_own)


def test_the_top_frame_is_the_user_s_innermost():
    assert top_frame('File "a.py", line 1\nFile "b.py", line 2\nFile "x/site-packages/c.py", line 3') == "b.py:2"
    trace = "\tat org.junit.A.b(A.java:1)\n\tat org.apache.kafka.B.c(B.java:2)\n\tat shop.C.d(C.java:3)"
    assert top_frame(trace) == "C.java:3"
    assert top_frame(trace, "org.apache.kafka.BTest.works") == "B.java:2"


@pytest.mark.parametrize(
    "pair",
    [
        [("HTTPError: 500 Server Error: x",), ("HTTPError: 503 Server Error: x",)],
        [("assert 401 == 200", "api.py:3: AssertionError"), ("assert 500 == 200", "api.py:3: AssertionError")],
        [(f"Pool(host='{host}', port=80): no luck", PYTHON_CHAIN.format("x")) for host in ("a.test", "b.test")],
        [
            ("AttributeError: 'NoneType' object has no attribute 'id'", f"a.py:{line}: AttributeError")
            for line in (3, 9)
        ],
        [("Failed: DID NOT RAISE ValueError", f"tests/a.py:{line}: Failed") for line in (3, 9)],
        [
            (wrapper, PYTHON_CHAIN.replace("[Errno -2] Name or service not known", "Expecting value: line 1"))
            for wrapper in ("RuntimeError: the config is empty", "RuntimeError: the gateway sent HTML")
        ],
    ],
)
def test_python_s_everyday_errors_are_told_apart(pair):
    assert cause(*pair[0]) != cause(*pair[1])


def headlines(*messages):
    run = run_of([result(f"test_{number}", "failed", message=text) for number, text in enumerate(messages)])
    return [each.text for each in causes_among(run.store.survivors())]


@pytest.mark.parametrize(
    ("messages", "headline"),
    [
        (["[Errno 111] refused after 3 s"] * 2, "[Errno 111] refused after 3 s"),
        (["[Errno 111] refused after 3 s", "[Errno 111] refused after 12 s"], "[Errno 111] refused after … s"),
        (["assert 3 == 4", "assert 1 == 2"], "assert 1 == 2"),
        (['unknown file\nC++ exception with description "no sku" thrown in the test body.'], "no sku"),
        (["t.cc:7\nthe total is wrong", "t.cc:9\nthe total is wrong"], "the total is wrong"),
        (['promise rejected "Bad: [\n  1 ]" and did not resolve'], 'promise rejected "Bad: [ 1 ]" and did not resolve'),
        (['failed on setup with "KeyError: token"', "KeyError: token"], "KeyError: token"),
        (
            [f"Timeout 5ms\n- waiting for locator('{name}')\n- <div id=a> intercepts pointer events" for name in "xyz"],
            "Timeout: <div id=a> intercepts pointer events",
        ),
    ],
)
def test_a_headline_is_a_real_message_that_masks_only_what_varies(messages, headline):
    assert headlines(*messages) == headlines(*reversed(messages)) == [headline]


def test_an_error_with_no_message_is_known_by_its_place():
    frames = "    at A.never [as parse] (/app/util.ts:8:11)\n    at async file:///app/node_modules/vitest/run.js:19:20"
    assert cause("", f"Error: \n{frames}") == "Error, at util.ts:8"


def test_the_fields_of_an_error_with_no_message_are_no_message():
    fields = "{\n  stack: 'Error: \\n' +\n    '    at never (/app/util.ts:8:11)',\n  message: ''\n}"
    failure = f'<failure message="" type="Error">\n{fields}\n ❯ never util.ts:8:11</failure>'
    Path("junit.xml").write_text(f'<testsuite><testcase classname="a" name="b">{failure}</testcase></testsuite>')
    assert call("summary junit.xml --json").json["tests"][0]["cause"] == "Error, at util.ts:8"


def test_a_wrapped_error_whose_message_is_data_shows_the_start_of_it():
    trace = 'Error: rejected\nCaused by: ZodError: [\n  {\n    "code": "too_big"\n  }\n]'
    assert cause("rejected", trace) == 'ZodError: [ { "code": "too_big" } ]'


def test_json_gives_each_failing_test_its_cause():
    write(*(result(name, "failed", message=f"no order {len(name)}") for name in ("a", "bb")), result("c"))
    summary = call("summary results --json").json
    assert [test["cause"] for test in summary["tests"]] == ["no order …", "no order …", None]


@pytest.mark.parametrize("width", [30, 45, 70])
def test_causes_that_begin_alike_are_shortened_apart(width):
    start = "AssertionError: the basket of the customer was expected to hold"
    texts = [f"{start} {fruit} once the whole order had been paid by {card}" for fruit in "xy" for card in "ab"]
    rows = {shorten_apart(text, set(texts) - {text}, width) for text in texts}
    assert len(rows) == len(texts)
    assert max(map(len, rows)) <= width
