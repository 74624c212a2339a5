"""What `explain` says of Allure's real commands, and what it writes for them."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import peer
from tests.support.commands import call, refusal
from tests.support.effort import rounds
from tests.support.results import false_red, result, write, write_config

needs_allure = pytest.mark.skipif(not peer.INSTALLED, reason="needs the real Allure: run tests/support/install-allure")
FAST = {"maxFailures": 0, "fastFail": True}


def real_odds(words="results"):
    return call(f"explain {words} --json").json["real_odds"]


def write_suite(tests, flaky, other_files=0, folder="results"):
    passes = (result(f"{folder}-{number}", at=1) for number in range(tests))
    failures = (result(f"{folder}-{number}", "failed") for number in range(flaky))
    path = write(*passes, *failures, folder=folder)
    for number in range(other_files):
        (path / f"{number}-attachment.txt").touch()


def real_gate(*words, cwd="."):
    """The exit code, and what it printed."""
    done = subprocess.run([*peer.ALLURE, "quality-gate", *words], cwd=cwd, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("tests", "flaky", "other_files", "low", "high"),
    [(18, 2, 0, 0, 0), (100, 2, 0, 0, 0.43), (230, 2, 0, 0, 0.62), (230, 2, 696, 0.44, 0.72)],
)
def test_every_file_counts_towards_a_batch(tests, flaky, other_files, low, high):
    write_suite(tests, flaky, other_files)
    assert real_odds()["quality_gate"] == pytest.approx({"low": low, "high": high}, abs=0.03)


def test_each_directory_has_its_own_share_of_other_files():
    write_suite(20, 2, folder="lean")
    write_suite(2, 0, 2000, folder="heavy")
    assert real_odds("lean heavy")["quality_gate"] == {"low": 0, "high": 0}


def test_the_real_odds_do_not_depend_on_the_replay():
    write_suite(100, 2, 300)
    assert real_odds() == real_odds("results --batch 300 --order newest")


def test_a_run_that_fails_is_red_for_both_commands():
    write(result(status="failed", at=None))
    assert real_odds() == {"quality_gate": {"low": 1, "high": 1}, "run": "red"}


@pytest.mark.parametrize(
    ("gaps_ms", "word"),
    [([5], "green"), ([150], "uncertain"), ([500], "uncertain"), ([1000], "red"), ([5, 1000], "red")],
)
def test_allure_run_depends_on_the_gap_between_a_failure_and_its_retry(gaps_ms, word):
    for number, gap in enumerate(gaps_ms):
        write(result(f"t{number}", "failed", at=number, took=0), result(f"t{number}", at=number + gap / 1000, took=0))
    assert real_odds()["run"] == word


def test_many_quick_retries_add_up():
    for number in range(40):
        write(result(f"t{number}", "failed", at=number * 1.013), result(f"t{number}", at=number * 1.013 + 0.011))
    assert real_odds()["run"] == "uncertain"


def test_allure_run_judges_the_whole_gate():
    write(*false_red())
    assert real_odds("results --max-failures 1 --fast-fail")["run"] == "green"
    assert real_odds("results --max-failures 0")["run"] == "green"
    assert real_odds("results --min-tests-count 3 --fast-fail")["run"] == "red"


def test_without_times_allure_run_is_uncertain_only_if_it_can_trip():
    write(result(at=None))
    assert real_odds()["run"] == "green"
    write(*false_red())
    assert real_odds()["run"] == "uncertain"


def suggested_lines(words):
    fix = call(f"explain results {words}").out.partition("The fix\n")[2]
    return fix.split("\n\n")[1] + "\n"


def assert_allure_accepts(config, rules):
    """With a failure that stands, Allure names the rules that it judged."""
    assert call(f"explain results --check --config {config}").code in (0, 3)
    assert real_gate("results", "--config", config)[0] == 0
    write(result("test_tax", "failed"))
    code, printed = real_gate("results", "--config", config)
    assert code == 1
    assert [rule for rule in rules if rule not in printed] == []


@needs_allure
def test_the_fix_for_yaml_is_yaml():
    write(*false_red())
    Path("allurerc.yml").write_text("qualityGate:\n  rules: [{id: 'no', maxFailures: 0, fastFail: true}]\n")
    Path("allurerc.yml").write_text("name: shop\n" + suggested_lines(""))
    assert_allure_accepts("allurerc.yml", ["no/maxFailures"])


@needs_allure
def test_the_fix_for_flags_is_a_whole_config():
    write(*false_red())
    Path("allurerc.json").write_text(suggested_lines("--max-failures 0 --success-rate 1 --fast-fail"))
    assert_allure_accepts("allurerc.json", ["maxFailures", "successRate"])


@needs_allure
def test_the_fix_for_a_script_keeps_its_filters_and_custom_rules(monkeypatch):
    monkeypatch.setenv("PATH", f"{peer.NODE.parent}:{os.environ['PATH']}")
    write(*false_red(), result("test_old", "failed"))
    Path("node_modules").symlink_to(peer.HOME / "node_modules")
    Path("allurerc.mjs").write_text("""
        import { qualityGateDefaultRules } from "allure/rules";
        const validate = ({ trs }) => ({ success: trs.length < 5, testResults: [] });
        const few = { rule: "few", message: () => "", validate };
        export default { qualityGate: { use: [...qualityGateDefaultRules, few], rules: [
          { id: "new", maxFailures: 0, fastFail: true, filter: (test) => test.name !== "test_old" },
          { id: "own", few: true },
        ] } };
    """)
    Path("allurerc.fixed.mjs").write_text(suggested_lines("--config allurerc.mjs"))
    assert_allure_accepts("allurerc.fixed.mjs", ["new/maxFailures", "own/few"])


MUTED = {"statusDetails": {"muted": True, "message": "s3cret"}}
PERF = [{"id": "1", "key": "s3cret", "value": 1, "start": 1, "stop": 2}]
FALSE_REDS = {
    "a retry": ([FAST | {"id": "s3cret"}], [("a", "failed"), ("a", "passed")]),
    "a limit above 0": ([FAST | {"maxFailures": 1}], [("a", "failed"), ("a", "failed"), ("a", "passed")]),
    "a shared total": ([{"maxFailures": 1}, FAST | {"maxFailures": 1}], [("a", "failed"), ("b", "passed")]),
    "a muted retry": ([FAST], [("a", "failed"), ("a", "failed", MUTED)]),
    "a bad start": ([{"successRate": 0.5, "fastFail": True}], [("a", "failed"), ("b", "passed")]),
    "a skip": ([{"successRate": 1, "fastFail": True}], [("a", "skipped"), ("b", "passed")]),
    "a slow attempt": ([{"maxDuration": 50, "fastFail": True}], [("a", "passed", {"took": 90}), ("a", "passed")]),
    "few tests": ([{"minTestsCount": 2, "fastFail": True}], [("a", "passed"), ("b", "passed")]),
    "elsewhere": ([{"allTestsContainEnv": "s3cret", "fastFail": True}], [("a", "failed"), ("a", "failed", MUTED)]),
    "missing": ([{"environmentsTested": ["default"], "fastFail": True}], [("a", "failed", MUTED), ("b", "passed")]),
    "a metric": ([{"metricMax": {"key": "s3cret", "value": 5}, "fastFail": True}], [("a", "passed")]),
}


@needs_allure
@pytest.mark.parametrize("kind", list(FALSE_REDS)[: rounds(2, at_length=None)])
def test_the_reproduction_is_falsely_red_for_the_real_allure(kind):
    groups, attempts = FALSE_REDS[kind]
    for at, (name, status, *fields) in enumerate(attempts):
        write(result(f"s3cret-{name}", status, at, **dict(*fields)), folder="s3cret")
    Path("s3cret/z-perf.json").write_text(json.dumps(PERF))
    write_config(*groups)
    assert call("explain s3cret --reproduce out").code == 0

    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert [path for path in files if "s3cret" in f"{path}{path.read_text()}"] == []
    assert sum(path.stat().st_size for path in files) < 300_000
    code, printed = real_gate(cwd="out")
    assert code == 1
    assert any(key in printed for key in groups[-1])
    config = Path("out/allurerc.json")
    config.write_text(config.read_text().replace('"fastFail": true', '"fastFail": false'))
    assert real_gate(cwd="out")[0] == 0


@pytest.mark.parametrize("folder", ["results", "allurerc.json", "results/inner"])
def test_a_reproduction_never_goes_among_other_files(folder):
    write(*false_red())
    write_config(FAST)
    before = set(Path().rglob("*"))
    assert "--reproduce" in refusal("explain results --reproduce", folder)
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize(("status", "reason"), [("passed", "no fast-fail rule can stop"), ("failed", "fails too")])
def test_with_nothing_to_reproduce_nothing_is_written(status, reason):
    write(result(status=status))
    ended = call("explain results --reproduce out")
    assert "nothing to reproduce" in ended.err
    assert reason in ended.err
    assert not Path("out").exists()


def test_the_demo_s_reproduction_lands_in_the_user_s_directory():
    call("explain --demo --reproduce out")
    assert call("gate --cwd out").code == 0
