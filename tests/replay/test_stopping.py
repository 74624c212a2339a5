import json

import pytest

from tests.support.commands import call
from tests.support.generated import as_a_folder, data_of
from tests.support.results import false_red, result, write, write_config

FAST = {"maxFailures": 0, "fastFail": True}
PYTEST = {"framework": "pytest", "thread": "1-MainThread"}


def pay(at=10, **fields):
    return result("pay", "failed", at=at, **fields)


def test_a_failure_at_the_end_may_have_lost_its_retry():
    write_config(FAST)
    write(result("cart"), pay())
    out = call("explain results").out
    assert out.startswith("FAILED  Allure may have stopped this run before pay could be retried.")
    assert "process terminated" in out
    assert "rightly" not in out
    stop = call("explain results --json").json["stopped_by_allure"]
    assert stop == {"certain": False, "cut_off": [{"name": "pay", "file": "results/00002-result.json"}]}
    assert "FALSE RED RISK  Allure may have stopped" in call("results").out


@pytest.mark.parametrize(
    ("rule", "results", "flags", "may_have"),
    [
        (FAST, [pay(), result(at=13)], "", True),
        (FAST, [pay(), result(at=13.001)], "", False),
        ({"maxFailures": 0}, [pay()], "", False),
        ({"successRate": 1, "fastFail": True}, [result(), pay()], "", True),
        (FAST, [pay()], "--max-attempts 1", False),
        (FAST, [pay(9), pay()], "", False),
        (FAST, [pay(9), pay()], "--max-attempts 3", True),
        (FAST, [result(status="failed"), result(at=1), pay()], "", True),
        (FAST, [result(status="failed"), result(status="failed", at=1), pay()], "", False),
        (FAST | {"maxFailures": 1}, [result(status="failed"), result(status="failed", at=1), pay()], "", True),
        (FAST | {"maxFailures": 1}, [result(status="failed"), pay()], "", False),
        (FAST, [pay(labels=PYTEST), result(at=11, labels=PYTEST)], "", False),
        (FAST, [pay(labels=PYTEST), result(at=11, labels=PYTEST | {"thread": "2-MainThread"})], "", True),
    ],
)
def test_only_a_failure_that_a_retry_could_have_mended_is_in_doubt(rule, results, flags, may_have):
    write_config(rule)
    write(*results)
    out = call(f"explain results {flags}").out
    assert ("may have stopped" in out, "rightly red" in out) == (may_have, not may_have)


@pytest.mark.parametrize("code", [-1, 1])
def test_a_report_says_whether_the_command_was_killed(code):
    write_config(FAST)
    as_a_folder(3, data_of(3) | {"widgets/globals.json": json.dumps({"exitCode": {"original": code}})})
    out = call("explain report").out
    assert out.startswith("FAILED  Allure stopped this run") == (code == -1)
    assert "may have stopped" not in out


def test_only_the_summary_that_stands_in_for_the_explorer_tells_of_a_false_red():
    write_config(FAST)
    write(*false_red())
    last = call("results").out.splitlines()[-1]
    assert last.startswith("FALSE RED RISK")
    assert last.endswith("use allure-tui explain.")
    assert "FALSE RED" not in call("summary results").out
