"""A failure is forgiven only by a true retry, an earlier run, or the user's own word."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allure_tui.verdict.judge import judge
from tests.support.commands import call, refusal
from tests.support.inputs import make
from tests.support.results import EPOCH, result, run_of, write, write_config

DAY = 86_400
ERROR = "sandbox is down"
FAILED = result(status="failed", message=ERROR)


def failed(**fields):
    return result(status="failed", message=ERROR, **fields)


HIDDEN = {
    "skip-hides-failure": [FAILED, result(status="skipped", at=1)],
    "unknown-status": [result(status="error", message=ERROR)],
    "merged-different-tests": [failed(parameters={"n": 1}), result(at=1, parameters={"n": 2})],
    "merged-across-label": [failed(labels={"os": "linux"}), result(at=1, labels={"os": "mac"})],
    "ran-after-passing": [FAILED, result(at=1), result(at=2)],
    "tied-start": [FAILED, result()],
    "missing-start": [FAILED, result(at=None)],
    "error-outside-tests": [],
}


@pytest.fixture(params=HIDDEN)
def code(request):
    write(*HIDDEN[request.param], result("test_b", at=3))
    if request.param == "error-outside-tests":
        make("results/1-globals.json", json.dumps({"errors": [{"message": ERROR}]}))
    return request.param


def test_the_last_lines_name_the_test_the_error_the_finding_and_the_way_out(code):
    ended = call("gate results --max-failures 0")
    last = ended.out[ended.out.index("INCOMPLETE") :]
    assert ended.code == 3
    assert "1 failure that no rule saw would break maxFailures" in last
    assert ("(outside any test)" if code == "error-outside-tests" else "test_a") in last
    assert ERROR in last
    assert f"--allow {code}" in last


def test_the_rule_keeps_allure_s_value(code):
    document = call("gate results --max-failures 0 --json").json
    assert (document["rules"][0]["actual"], document["rules"][0]["passed"]) == (0, True)
    assert [(each["finding"], each["message"]) for each in document["hidden_failures"]] == [(code, ERROR)]


def test_it_passes_if_the_rules_hold_even_so_or_the_user_says_so(code):
    assert call("gate results --max-failures 1 --min-tests-count 1 --success-rate 0.5").code == 0
    assert call("gate results --success-rate 0.7").code == 3
    assert call(f"gate results --max-failures 0 --allow {code}").code == 0
    assert call("gate results --max-failures 0 --allow no-test-ran").code == 3
    write_config(resolutions={"rules": [{"resolution": "muted", "messageRegexp": "sandbox"}]})
    assert call("gate results --max-failures 0").code == 0


def test_every_command_tells_the_same_verdict(code):
    write_config({"maxFailures": 0})
    for words in ("summary results", "explain results", "gate results --markdown -", "summary results --markdown -"):
        out = call(words).out
        assert "INCOMPLETE" in out
        assert "PASSED" not in out
        assert f"`--allow` {code}" in out or f"--allow {code}" in out
    assert "FALSE GREEN" in call("explain results").out
    assert call("results --max-failures 0").code == 3


def test_a_mistyped_code_is_refused():
    assert "Did you mean skip-hides-failure?" in refusal("gate results --max-failures 0 --allow skip-hides")


def test_a_failure_and_its_unfinished_retry_count_once():
    write(FAILED, result(status=None, at=1), result("test_b"))
    assert call("gate results --max-failures 1").code == 0


@pytest.mark.parametrize(
    "harmless", [result(status="pending"), result(status=None, took=0, labels={"framework": "vitest"})]
)
def test_a_test_that_is_yet_to_be_written_is_no_failure(harmless):
    write(harmless, result("test_b"))
    assert call("gate results --max-failures 0").code == 0


def test_a_run_in_which_no_test_ran_is_incomplete():
    write(result(status="skipped"))
    assert call("gate results --max-duration 99").code == 3
    assert call("gate results --max-duration 99 --allow no-test-ran").code == 0


@pytest.mark.parametrize(
    ("pause", "error_at", "flags", "code"),
    [
        *((DAY, -1, "", 0), (DAY, 5, "", 0), (DAY, DAY - 1, "", 3), (DAY, DAY + 5, "", 3)),
        *((600, 5, "", 3), (600, 5, "--allow several-runs", 0), (600, 599, "--allow several-runs", 3)),
    ],
)
def test_an_error_outside_tests_of_an_earlier_run_is_history(pause, error_at, flags, code):
    write(*(result(name, at=began + at) for began in (0, pause) for at, name in enumerate("abc")))
    make("results/1-globals.json", json.dumps({"errors": [{"message": ERROR, "timestamp": EPOCH + error_at * 1000}]}))
    assert call(f"gate results --max-failures 0 {flags}").code == code


@pytest.mark.parametrize("how", ["a byte-order mark", "a link", "a copy"])
def test_a_failure_that_allure_drops_is_a_false_green(how):
    file = write(FAILED, result("test_b")) / "00001-result.json"
    if how == "a byte-order mark":
        file.write_text(file.read_text(), "utf-8-sig")
    elif how == "a link":
        file.symlink_to(file.rename("elsewhere").resolve())
    else:
        Path("results/00003-result.json").write_text(file.read_text())
    ended = call("explain results --max-failures 0 --check")
    assert (ended.code, "FALSE GREEN" in ended.out, "rightly" in ended.out) == (1, True, False)


ATTEMPTS = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["pay", "pay", "pay", "pay by card"]),
        "row": st.sampled_from([1, 1, 1, 2]),
        "os": st.sampled_from(["linux", "linux", "linux", "mac"]),
        "status": st.sampled_from(["passed", "passed", "passed", "failed", "broken", "skipped", "error", None]),
        "at": st.sampled_from([None, 1, 2, 3, 4, 5, 6, -DAY]),
        "muted": st.sampled_from([False] * 5 + [True]),
    }
)


def as_a_result(attempt):
    return result(
        attempt["name"],
        attempt["status"],
        attempt["at"],
        labels={"os": attempt["os"]},
        parameters={"row": attempt["row"]},
        fullName="shop#test",
        statusDetails={"muted": attempt["muted"]},
    )


def has_a_reason(failure, attempts):
    if failure["muted"] or failure["at"] == -DAY:
        return True
    same = [each for each in attempts if all(each[key] == failure[key] for key in ("name", "row", "os"))]
    timed = [each for each in same if each["at"] and failure["at"] and each["status"] != "skipped"]
    return any(each["at"] > failure["at"] and (each["status"] == "passed" or each["muted"]) for each in timed)


@settings(max_examples=1000)
@given(st.lists(ATTEMPTS, min_size=1, max_size=5))
def test_no_failed_attempt_is_forgiven_without_a_reason(attempts):
    results = [*map(as_a_result, attempts), result("other", at=9, labels={"os": "linux"})]
    failures = [each for each in attempts if each["status"] not in ("passed", "skipped")]
    if judge(run_of(results, {"maxFailures": 0})).word == "passed":
        assert [failure for failure in failures if not has_a_reason(failure, attempts)] == []


def behind_a_failed_fixture(test):
    fixture = {"name": "basket", "status": "broken", "statusDetails": {"message": ERROR}}
    make("results/1-container.json", json.dumps({"children": [test["uuid"]], "befores": [fixture]}))
    return test


@pytest.mark.parametrize(("message", "code"), [("XFAIL known", 0), (ERROR, 3)])
def test_a_fixture_may_fail_for_a_test_that_is_expected_to(message, code):
    write(behind_a_failed_fixture(result(status="skipped", message=message)), result("test_b"))
    assert call("gate results --max-failures 0").code == code


@pytest.mark.parametrize(("passed_at", "code"), [(2, 0), (0, 3)])
def test_jest_s_retry_makes_up_for_a_hook_although_it_has_another_key(passed_at, code):
    first = result(status="skipped", message=ERROR, at=1, historyId=None)
    write(behind_a_failed_fixture(first), result(at=passed_at, testCaseId="1"))
    assert call("gate results --max-failures 0").code == code


def test_a_suite_that_one_host_ran_into_two_folders_is_two_legs():
    labels = {"host": "ci", "suite": "shop"}
    write(failed(labels=labels), result("test_b", at=1, labels=labels), folder="py311")
    write(result(at=5, labels=labels), result("test_b", at=6, labels=labels), folder="py312")
    assert call("gate py311 py312 --max-failures 0").code == 3
