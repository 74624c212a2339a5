import pytest

from allure_tui.model.text import brief, gist
from tests.support.commands import call
from tests.support.results import result, write, write_config

CAUGHT = {"name": "try", "status": "failed", "statusDetails": {"message": "caught"}}
INNER = {"name": "charge", "status": "broken", "statusDetails": {"message": "no definition"}}


def test_a_failed_step_lends_its_message_but_not_to_a_resolution():
    write(result(status="broken", steps=[CAUGHT, {"name": "pay", "status": "broken", "steps": [INNER]}]))
    assert "no definition" in call("summary results").out
    write_config({"maxFailures": 0}, resolutions={"rules": [{"resolution": "muted", "messageRegexp": "definition"}]})
    assert call("gate results").code == 1


@pytest.mark.parametrize(
    "fields",
    [{"labels": {"testClass": "PayTests"}}, {"fullName": "shop.PayTests.rejects(int)"}, {"fullName": "a:PayTests#b"}],
)
def test_with_no_suite_the_class_stands_in(fields):
    write(result(status="failed", **fields))
    assert "PayTests › test_a" in call("summary results").out


def test_a_long_message_is_kept_as_far_as_its_cause():
    message = "Request failed\n" + "header: value\n" * 500 + "Caused by: java.net.UnknownHostException: pay.test\n"
    write(result(status="broken", message=message + "\tat java.net.Socket.connect(Socket.java:1)"))
    assert "UnknownHostException: pay.test" in call("summary results").out
    assert gist("wrapped: " * 200 + "Connection refused")[0].endswith("Connection refused")
    assert brief("java.lang.AssertionError: \nExpected: 200\nbut: 503") == "java.lang.AssertionError: Expected: 200"
