import html
import json
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.model.text.masking import Mask
from tests.support.commands import call
from tests.support.inputs import make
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


def test_a_short_value_is_masked_only_where_it_stands_alone():
    parameters = [{"name": value, "value": value, "mode": "hidden"} for value in ("200", "true", "admin")]
    message = "admin expected 200 and true of administration"
    write(result("test_admin", "failed", message=message, parameters=parameters), folder="other")
    (test,) = call("summary other --json").json["tests"]
    assert (test["name"], test["message"]) == ("test_admin", "****** expected ****** and true of administration")


LONG_SECRET = 'Qx7w/Lm2Z r9T"k4é&Vb8Hn5Jd3Fs6Gp1Yc0'
QUOTINGS = [
    LONG_SECRET,
    repr(LONG_SECRET),
    repr(LONG_SECRET.encode()),
    json.dumps(LONG_SECRET),
    json.dumps(json.dumps(LONG_SECRET)),
    repr(json.dumps(LONG_SECRET)),
    html.escape(LONG_SECRET),
    quote(LONG_SECRET, safe=""),
    quote_plus(LONG_SECRET),
    f"{LONG_SECRET[:12]}...{LONG_SECRET[-13:]}",
    f"'Bearer {LONG_SECRET[:4]}...{LONG_SECRET[-4:]}'",
    f"- {LONG_SECRET[-11:]}",
    f"{LONG_SECRET[:15]}x{LONG_SECRET[16:]}",
]
OUTPUTS = [
    "summary other --junit /dev/stdout",
    "summary other --json",
    "gate other --max-failures 0 --markdown - --annotate github",
    "gate other --max-failures 0 --json",
    "show pay other",
    "trends other --history history.jsonl",
]


def masking(value):
    return [{"name": "key", "value": value, "mode": "masked"}]


@pytest.mark.parametrize("quoted", QUOTINGS)
@pytest.mark.parametrize(
    "owner", [{"parameters": masking(LONG_SECRET)}, {"steps": [{"parameters": masking(LONG_SECRET)}]}]
)
def test_a_long_value_is_masked_throughout_the_run_however_it_is_quoted(quoted, owner, capfd):
    text = f"refused {quoted} today"
    log = [{"name": text, "source": "log.txt", "type": "text/plain"}]
    fields = {"labels": {"suite": text, "owner": text}, "links": [{"name": text, "url": text}], "attachments": log}
    write(result("pay", "failed", message=text, **fields), result("sign_in", **owner), folder="other")
    make("other/log.txt", text)
    make("other/1-globals.json", json.dumps({"errors": [{"message": f"at the end: {text}!"}]}))
    entry = {"name": "gone", "status": "failed", "message": text}
    make("history.jsonl", json.dumps({"uuid": "1", "timestamp": 1, "testResults": {"a.b": entry}}))
    for words in OUTPUTS:
        printed = "".join(call(words)[1:]) + capfd.readouterr().out
        assert "refused" in printed
        assert [part for part in ("Qx7w", "Lm2Z", "Hn5J", "1Yc0") if part in printed] == [], words


def test_a_short_value_is_masked_as_a_word_in_its_own_test_alone():
    log = [{"name": "log", "source": "log.txt", "type": "text/plain"}]
    fields = {"labels": {"story": "cvv 737"}, "links": [{"url": "https://a.test/?cvv=737"}], "attachments": log}
    parameters = [*masking("737"), {"name": "form", "value": "cvv=737"}]
    own = result("pay[737]", "failed", message="cvv 737 refused after 17370 ms", parameters=parameters, **fields)
    write(own, result("fly", "failed", message="a 737 is late"), folder="other")
    make("other/log.txt", "sent 737")
    printed = call("show pay other").out + call("summary other --json --filter pay").out
    assert ("17370" in printed, "sent ******" in printed, re.findall(r"\b737\b", printed)) == (True, True, [])
    assert "a 737 is late" in call("summary other").out


async def test_the_explorer_masks_an_attachment_even_where_a_long_line_is_cut():
    log = [{"name": "the log", "source": "log.txt", "type": "text/plain"}]
    write(result("pay", "failed", parameters=masking("737") + masking(LONG_SECRET), attachments=log), folder="other")
    make("other/log.txt", f"sent 737\n{'.' * 8170} {LONG_SECRET} and done")
    async with explore("other", size=(160, 70)) as screen:
        await screen.press("enter")
        await screen.click("the log", times=2)
        await screen.until("and done")
        assert ("sent ******" in screen.text, "Qx7w" in screen.text, "1Yc0" in screen.text) == (True, False, False)


def test_a_hidden_value_changes_nothing_that_a_program_goes_by():
    write(result(parameters=masking("incomplete")), result("hangs", "unknown"), folder="other")
    assert call("gate other --max-failures 0 --json").json["verdict"] == "incomplete"


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        ("{'username': 'bob', 'password': 'Zq7dict77'}", "password Zq7dict77", "password ******"),
        ("one two three four five six", "'three four five six '", "'****** '"),
        ("Zq4basicSecret", "Basic Ym9iOlpxNGJhc2ljU2VjcmV0", "Basic Ym9iOlpx******"),
        ("Zq6ab", "token_Zq6ab", "token_******"),
        ("737", r"a\n737 cvv%3D737", r"a\n****** cvv%3D******"),
    ],
)
def test_a_value_that_is_taken_apart_or_joined_to_other_text(value, text, shown):
    assert Mask([value])(text) == shown


def test_a_part_that_is_a_plain_word_is_left_alone():
    assert Mask(["ann@example.com"])("bob@example.com and ann@example.com") == "bob@example.com and ******"


@given(st.lists(st.text("ab1", min_size=8, max_size=14), min_size=1, max_size=6), st.text("ab1 ", max_size=9))
def test_no_value_survives_among_others_like_it(values, between):
    text = Mask(values)(between.join(values))
    assert not any(value in text for value in values)
