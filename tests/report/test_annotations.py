import re
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.inputs import make
from tests.support.results import result, write, write_config

GATE = "gate results --max-failures 0 --annotate github"


def failure(name="pay", message="no stock", place="tests/test_pay.py:7", **fields):
    return result(name, "failed", statusDetails={"message": message, "trace": f"{place}: AssertionError"}, **fields)


def commands(text):
    return re.findall(r"(?m)^\s*::.*", text)


def test_a_cause_is_marked_once_at_the_user_s_line():
    make("tests/test_pay.py")
    write(failure("pay", labels={"owner": "payments"}), failure("cart"), failure("find", "no index", "gone.py:1"))
    assert commands(call(GATE).out) == [
        "::error file=tests/test_pay.py,line=7,title=2 tests%3A no stock::no stock%0Aowner payments%0A- cart%0A- pay",
        "::error title=1 test%3A no index::no index%0A- find",
    ]
    assert commands(call("gate results --max-failures 0").out) == []
    assert "github" in refusal("summary results --annotate gitlab")


@pytest.mark.parametrize(
    "text",
    [
        "a\n::stop-commands::x",
        "a\r::add-mask::b",
        "50%0A::warning::b",
        "a,file=/etc/passwd::b",
        "##[group]a",
        "a\x85::b",
    ],
)
def test_no_text_can_end_or_add_a_command(text):
    write(failure(text, text, labels={"owner": text}))
    out = call(GATE).out
    (command,) = commands("\n".join(out.splitlines()))
    assert re.fullmatch(r"::error title=[^:,]*::.*", command)
    assert not re.search(r"%(?!25|0A|3A|2C)|%0A\s*::|##\[", command)


def test_a_file_s_name_is_escaped_and_relative_to_the_workspace(monkeypatch):
    make("shop/tests/a,b.py")
    write(failure(place="tests/a,b.py:7"), folder="shop/results")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    monkeypatch.chdir("shop")
    assert "::error file=shop/tests/a%2Cb.py,line=7," in call(GATE).out


def test_github_s_limits():
    write(
        *(failure(f"{'n' * 9000}{letter}", f"no {letter * 9000}", f"test_{letter}.py:7") for letter in "ghijklmnopqr")
    )
    found = commands(call(GATE).out)
    assert len(found) == 10
    assert found[-1].endswith("There is no room to annotate 2 more causes.")
    assert all(len(title) < 270 and len(message) < 4096 for _, title, message in (each.split("::") for each in found))


def test_muted_failures_are_warnings_and_hidden_ones_are_errors():
    write(failure("pay", testCaseId="pay"), failure("cart", "no cart"), result("cart", "skipped", at=5))
    write_config(resolutions={"rules": [{"resolution": "muted", "messageRegexp": "stock", "comment": "known"}]})
    error, warning = commands(call(GATE).out)
    assert error.startswith("::error title=1 test%3A no cart::no cart%0ANo rule saw this failure.")
    assert warning.startswith("::warning ")


def test_a_document_keeps_standard_output_and_masked_values_stay_out():
    write(failure(message="hunter2 is wrong", parameters=[{"name": "pw", "value": "hunter2", "mode": "masked"}]))
    ended = call(f"{GATE} --json")
    assert ended.json["verdict"] == "failed"
    assert ("::error title=1 test%3A ****** is wrong" in ended.err, "hunter2" in ended.err) == (True, False)
