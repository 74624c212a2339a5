import pytest

from tests.support.commands import call
from tests.support.results import result, write, write_config
from tests.support.screen import explore

SECRET = "hunter2"


@pytest.fixture(autouse=True)
def quoted_everywhere(own_surroundings):
    parameters = [{"name": "password", "value": f"'{SECRET}'", "mode": "masked"}]
    details = {"message": f"assert '{SECRET}' == 'x'", "trace": f"password = '{SECRET}'"}
    step = {"name": f"type {SECRET}", "status": "failed", "parameters": [{"name": "text", "value": SECRET}]}
    fields = {"parameters": parameters, "statusDetails": details, "steps": [step], "fullName": "shop#sign_in"}
    write(*(result(f"sign_in[{SECRET}]", "failed", at, **fields) for at in (1, 2)))


@pytest.mark.parametrize(
    "words",
    [
        "summary results",
        "summary results --json",
        "summary results --markdown -",
        "gate results --max-failures 0 --annotate github",
        "explain results",
        "show sign_in results",
        "workers results",
    ],
)
def test_no_command_prints_a_quoted_value(words):
    ended = call(words)
    assert ("sign_in[******]" in ended.out, "hunter" in ended.out + ended.err) == (True, False)


async def test_nor_does_the_screen():
    async with explore(size=(140, 50)) as screen:
        preview = screen.text
        await screen.press("enter")
        assert ("type ******" in screen.text, "hunter" in preview + screen.text) == (True, False)


def test_a_filter_cannot_find_it():
    assert [call(f"summary results --json --filter {term}").json["tests"] for term in ("hunter", "trace:hunter")] == [
        [],
        [],
    ]


def test_a_config_still_sees_it():
    rule = {"resolution": "muted", "messageRegexp": SECRET, "comment": "known"}
    write_config(resolutions={"rules": [rule]}, categories=[{"name": "Login", "traceRegex": SECRET}])
    (test,) = call("summary results --json").json["tests"]
    assert (test["resolution"], test["category"]) == ("muted", "Login")


def test_a_short_or_common_value_garbles_nothing():
    parameters = [{"name": value, "value": value, "mode": "hidden"} for value in ("200", "true", "admin")]
    message = "admin expected 200 and true of administration"
    write(result("test_admin", "failed", message=message, parameters=parameters), folder="other")
    (test,) = call("summary other --json").json["tests"]
    assert (test["name"], test["message"]) == ("test_admin", "****** expected 200 and true of administration")
