"""A rerun costs the user no file, and never turns a red folder green."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from allure_tui.inputs.holds import folder_of_holds
from tests.support import faults
from tests.support.commands import call, refusal
from tests.support.faults import state_of
from tests.support.inputs import JUNIT, make
from tests.support.polluted import PYTEST
from tests.support.results import result, write
from tests.support.suites import until

RESULTS = Path("results")


@pytest.fixture
def red():
    write(result("cart", at=1), result("pay", "failed", at=2, message="no"), result("ship", "failed", at=3))
    return state_of(RESULTS)


def writes(name, status, folder="results", **fields):
    """Return a shell command that writes a result which began just now."""
    document = result(name, status, message="no", **({"start": int(time.time() + 600) * 1000} | fields))
    return f"mkdir -p {folder}; echo '{json.dumps(document)}' > {folder}/{name}-{status}-$$-result.json;"


def bisect(script, *more):
    return call("bisect pay results", *more, "--", "sh", "-c", script)


def set_aside():
    files = folder_of_holds().glob("*/set-aside/**/*")
    return {file.name: file.read_text() for file in files if file.is_file()}


def in_the_background(script):
    words = [sys.executable, "-m", "allure_tui", "bisect", "pay", "results", "--", "sh", "-c", script]
    process = subprocess.Popen(words, stderr=subprocess.DEVNULL)
    until(Path("ran").exists)
    return process


@pytest.mark.parametrize("fault", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL", "EIO"])
def test_a_fault_at_any_step_loses_no_byte(fault):
    ended = subprocess.run([sys.executable, "-P", faults.__file__, fault, "1"], capture_output=True, check=True)
    steps = [json.loads(line) for line in ended.stdout.splitlines()]
    assert len(steps) > 30
    assert not any(step["traceback"] or step["verdict"] == 0 for step in steps)
    if fault in ("SIGKILL", "EIO"):
        assert all(step["is_as_before"] or step["is_kept_and_told"] for step in steps)
        assert not all(step["is_as_before"] for step in steps)
    else:
        assert {(step["is_as_before"], step["code"]) for step in steps} == {(True, 128 + signal.Signals[fault])}


def test_a_signal_in_the_grace_after_a_timeout_still_ends_the_runner_and_puts_all_back(red):
    script = "rm -r results; echo $$ > pid; trap 'touch ran' TERM; while :; do sleep 0.1; done"
    words = [sys.executable, "-m", "allure_tui", "bisect", "pay", "results", "--timeout=1", "--", "sh", "-c", script]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        until(Path("ran").exists)
        process.terminate()
    assert state_of(RESULTS) == red
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_what_is_overwritten_comes_back_and_the_newer_version_is_kept(red):
    make("results/history/history.json", "{}")
    make("results/1-attachment.txt", "of CI")
    before = state_of(RESULTS)
    script = "for f in results/history/history.json results/1-attachment.txt results/0*; do echo new > $f; done;"
    ended = bisect(script + writes("pay", "failed"))
    assert state_of(RESULTS) == before
    assert set_aside()["history.json"] == "new\n"
    assert "something wrote results/" in ended.err
    assert not list(folder_of_holds().glob("*/originals"))


def test_earlier_runs_and_a_temporary_folder_under_a_cleaned_one_do_no_harm(red, monkeypatch):
    write(result("pay", at=-90_000), folder="target/past/1")
    Path("target/tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("target/tmp").absolute()))
    before = state_of(Path("target/past"))
    assert "FAILS ALONE" in bisect("rm -r target;" + writes("pay", "failed"), "--past", "target/past/*").out
    assert state_of(Path("target/past")) == before


@pytest.mark.parametrize(
    ("name", "status", "fields", "stays"),
    [
        ("refund", "failed", {}, True),
        ("refund", "passed", {}, True),
        ("cart", "failed", {}, True),
        ("ship", "passed", {"start": 5}, True),
        ("ship", "passed", {}, False),
        ("pay", "passed", {}, False),
    ],
)
def test_a_new_result_stays_unless_it_may_be_the_trial_s(red, name, status, fields, stays):
    write(*(result(f"other-{number}", "skipped") for number in range(4)))
    once = f"[ -e ran ] || {{ touch ran; {writes(name, status, uuid='job', **fields)} }};"
    bisect(f"[ -e ran ] && rm -r results; {once}" + writes("pay", "failed"))
    is_there = any('"job"' in file.read_text() for file in RESULTS.iterdir())
    is_set_aside = any('"job"' in text for file in folder_of_holds().rglob("*.json") for text in [file.read_text()])
    assert (is_there, is_set_aside) == (stays, not stays)


def test_a_log_that_is_still_being_written_and_source_code_stay(red):
    make("results/helper.py", "old")
    with open("results/job.log", "w") as log:
        bisect("echo more >> results/job.log; echo new > results/helper.py;" + writes("pay", "failed"))
        assert os.path.samestat(os.fstat(log.fileno()), os.stat("results/job.log"))
    assert (Path("results/helper.py").read_text(), set_aside()["helper.py"]) == ("new\n", "old")


def test_with_pytest_a_report_that_changes_is_somebody_else_s():
    make("test_a.py", "def test_pay():\n    assert False\n")
    subprocess.run([*PYTEST, "--junitxml=junit.xml"], capture_output=True)
    older = Path("junit.xml").read_text()
    make("newer.txt", older.replace("assert False", "assert newer"))
    call("bisect test_pay junit.xml -- sh -c", f"cp newer.txt junit.xml; {' '.join(PYTEST)} --junitxml=junit.xml")
    assert ("assert newer" in Path("junit.xml").read_text(), set_aside()) == (True, {"junit.xml": older})


def test_a_second_rerun_is_refused_and_a_gate_does_not_pass_meanwhile(red):
    passes = writes("pay", "passed") + writes("ship", "passed")
    with in_the_background(f"{passes} touch ran; sleep 60") as first:
        try:
            Path("elsewhere").mkdir()
            os.chdir("elsewhere")
            assert "Another rerun is using ../results" in refusal("bisect pay ../results -- true")
            ended = call("gate ../results --max-failures 0 --json")
            assert (ended.code, "unfinished-rerun" in ended.findings) == (3, True)
        finally:
            os.chdir("..")
            first.terminate()
    assert state_of(RESULTS) == red


def test_after_a_kill_the_folder_does_not_pass_until_its_files_are_back(red):
    with in_the_background(f"rm -r results; {writes('pay', 'passed')} touch ran; sleep 0.5") as process:
        process.kill()
    until(lambda: "was cut off" in call("summary results").err)
    (originals,) = folder_of_holds().glob("*/originals")
    assert call("gate results --max-failures 0").code == 3
    assert call("gate results --max-failures 0 --allow unfinished-rerun").code == 0
    assert str(originals) in refusal("bisect pay results -- true")

    shutil.rmtree(RESULTS)
    shutil.copytree(f"{originals}{RESULTS.absolute()}", RESULTS)
    assert (call("gate results --max-failures 0")[::2], state_of(RESULTS)) == ((1, ""), red)
    assert not list(folder_of_holds().iterdir())


def test_a_report_that_was_not_named_is_kept_safe_too(red):
    reports = [make(name, JUNIT) for name in ("junit.xml", "out/unit.xml", "reports/TESTS-a.xml")]
    bisect("echo | tee *.xml reports/* out/unit.xml;" + writes("pay", "failed"))
    assert [Path(report).read_text() for report in reports] == [JUNIT] * 3


def test_nothing_runs_if_there_is_no_room_for_a_copy(red):
    make(".state", "")
    assert "No test was run" in refusal("bisect pay results -- touch ran")
    assert not Path("ran").exists()
