"""Rule flags beside a script that was found and not run."""

import os
import shutil
import sys
from pathlib import Path

import pexpect
import pytest

from tests.support.commands import call
from tests.support.results import result, write

SCRIPT = "export default {}"


def retried(first, second, status="failed", **fields):
    return [result(status=status, labels=first, **fields), result(at=1, labels=second)]


ACROSS = retried({"browser": "firefox"}, {"browser": "chrome"})
SLOW_ACROSS = retried({"browser": "firefox"}, {"browser": "chrome"}, "passed", took=90)
FLAKY = retried({"browser": "chrome", "thread": "1"}, {"browser": "chrome", "thread": "2"})
OTHER_HOST = retried({"host": "ci-1"}, {"host": "ci-2"})
REPAIRED = [*ACROSS, result(at=2, labels={"browser": "firefox"})]
ONE_FAILURE = [result("a", "failed"), result("b")]
MUTED = [result("a", "failed", statusDetails={"muted": True}), result("b")]
HALF_LABELLED = retried({}, {"browser": "chrome"}, "passed")


@pytest.mark.parametrize(
    ("results", "words", "key"),
    [
        (ACROSS, "results --max-failures 0", "environments"),
        (ACROSS, "results --max-failures 1", None),
        (ACROSS, "results --success-rate 0.6", "environments"),
        (ACROSS, "results --success-rate 0.5", None),
        (ACROSS, "results --min-tests-count 1", None),
        (ACROSS, "results --max-failures 0 --env chrome", None),
        (ACROSS, "results --max-failures 0 --env-label os", None),
        (ACROSS, "results --max-failures 0 --dialect allure2", None),
        (SLOW_ACROSS, "results --max-duration 50", "environments"),
        (SLOW_ACROSS, "results --max-failures 0", None),
        (FLAKY, "results --max-failures 0", None),
        (REPAIRED, "results --max-failures 0", None),
        (OTHER_HOST, "results --max-failures 0", "environments"),
        (ONE_FAILURE, "results --min-tests-count 2", "resolutions"),
        (ONE_FAILURE, "results --min-tests-count 1 --success-rate 0.5 --max-failures 1", None),
        (MUTED, "results --max-failures 0", "resolutions"),
        (HALF_LABELLED, "results --min-tests-count 2 --env-label browser", "defaultLabels"),
        (FLAKY, "--max-failures 0", "resultsDir"),
    ],
)
def test_a_pass_is_incomplete_only_if_the_script_could_undo_it(results, words, key):
    write(*results, folder="results" if words.startswith("results") else "allure-results")
    Path("allurerc.mjs").write_text(SCRIPT)
    code, out, _ = call(f"gate {words} --allow merged-across-label")
    assert code == (3 if key else 0)
    if key:
        assert f"its {key} could change that (if you trust it, add --config allurerc.mjs)" in out


def test_the_finding_leads_to_the_attempt_in_doubt():
    write(*ACROSS)
    Path("allurerc.mjs").write_text(SCRIPT)
    finding = call("gate results --max-failures 0 --json").findings["config-not-run"]
    assert finding["files"] == ["allurerc.mjs", "results/00001-result.json"]


def test_a_failure_stands_and_the_finding_says_that_it_might_not():
    write(*ONE_FAILURE)
    Path("allurerc.mjs").write_text(SCRIPT)
    ended = call("gate results --max-failures 0 --json")
    assert ended.code == 1
    assert "resolutions or environments in it might change that" in ended.findings["config-not-run"]["message"]


def explain_at_a_terminal(answer=""):
    child = pexpect.spawn(
        sys.executable, ["-m", "allure_tui", "explain", "results"], env=os.environ | {"TERM": "xterm"}
    )
    if answer:
        child.expect("Run it with Node")
        child.sendline(answer)
    return child.read().decode()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_explain_asks_once_for_each_content_and_the_gate_never_goes_by_the_answer():
    write(*ONE_FAILURE)
    Path("allurerc.mjs").write_text("export default {qualityGate: {rules: [{maxFailures: 1}]}}")
    assert "PASSED" in explain_at_a_terminal("y")
    assert "PASSED" in explain_at_a_terminal()
    assert call("gate results").code == 2
    Path("allurerc.mjs").write_text("export default {}")
    assert "RULES UNKNOWN" in call("explain results").out
    assert "RULES UNKNOWN" in explain_at_a_terminal("n")
    assert "Run it with Node" not in explain_at_a_terminal()
