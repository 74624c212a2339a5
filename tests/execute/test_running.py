"""`gate … -- COMMAND`, as a real process."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.commands import call
from tests.support.results import result, write
from tests.support.suites import FAILING_EARLY, FLAKY, suite_command
from tests.support.terminal import COMMAND, Terminal

GATE = [*COMMAND, "gate", "results", "--max-failures=0", "--fast-fail"]
BUDGET = "--max-attempts=3"
WORKERS = pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["alone", "xdist"])


def gate(*words):
    return subprocess.run([*GATE, *words], capture_output=True, text=True, timeout=100)


def script(*results, then=""):
    """A command that leaves these results."""
    write(*results, folder="prepared")
    return [sys.executable, "-c", f"import os, signal, subprocess, time\nos.rename('prepared', 'results')\n{then}"]


def leftovers():
    here = str(Path.cwd())
    return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == here and each != psutil.Process()]


@WORKERS
def test_a_flaky_suite_runs_to_its_end_and_passes(workers):
    write(result("from_yesterday", "failed"))
    done = gate(BUDGET, "--json", "--", *suite_command(FLAKY), *workers)
    assert (done.returncode, json.loads(done.stdout)["stopped_early"]) == (0, False)
    assert "3 passed, 1 rerun" in done.stderr
    assert "Leaving out 1 result" in done.stderr


@WORKERS
def test_a_real_failure_stops_the_suite(workers):
    done = gate(BUDGET, "--", *suite_command(FAILING_EARLY), *workers)
    assert done.returncode == 1
    assert "Settled tests behind maxFailures\n  1 × AssertionError: assert False, at test_shop.py:5" in done.stdout
    assert len(list(Path("results").glob("*-result.json"))) < 20
    assert leftovers() == []


def test_without_a_budget_it_says_once_how_to_exit_early():
    done = gate("--", *script(result(status="failed"), then="time.sleep(1); print('reached the end')"))
    assert (done.returncode, done.stderr.count("--max-attempts")) == (1, 1)
    assert "reached the end" in done.stdout


def test_a_wrong_budget_is_a_warning():
    attempts = [result(status="failed", at=number) for number in range(4)]
    done = gate(BUDGET, "--", *script(*attempts, result(at=9), then="time.sleep(1)"))
    assert (done.returncode, done.stderr.count("more attempts than")) == (0, 1)


def test_a_command_that_fails_with_nothing_to_show_is_incomplete():
    done = gate("--", *script(result(), then="exit(4)"))
    assert done.returncode == 3
    assert "exited with 4" in done.stdout


@pytest.mark.parametrize(("exit_code", "verdict"), [(0, 0), (1, 0), (3, 0), (2, 3), (4, 3), (139, 3)])
def test_tolerated_failures_explain_one_and_their_own_number(exit_code, verdict):
    failures = [result(name, "failed", statusDetails={"muted": True}) for name in "abc"]
    flaky = [result("d", "failed"), result("d", at=1)]
    done = gate("--", *script(*failures, *flaky, then=f"exit({exit_code})"))
    assert done.returncode == verdict
    assert (f"exited with {exit_code}" in done.stdout) == (verdict == 3)


@pytest.mark.parametrize("new_session", [False, True])
def test_a_process_that_we_must_end_makes_a_pass_incomplete(new_session):
    lingering = f"subprocess.Popen(['sleep', '90'], start_new_session={new_session})"
    done = gate("--json", "--", *script(result(), then=lingering))
    assert (done.returncode, leftovers()) == (3, [])
    assert "left sleep running" in done.stderr


@pytest.mark.parametrize(("status", "code"), [("passed", 0), ("failed", 1)])
def test_a_process_that_soon_ends_by_itself_is_waited_for(status, code):
    write(result("late", status), folder="late")
    writer = "subprocess.Popen('sleep 0.3; mv late/* results/late-result.json', shell=True)"
    done = gate("--", *script(result(), then=writer))
    assert (done.returncode, "2 tests" in done.stdout) == (code, True)


def test_the_explorer_too_says_what_it_had_to_end():
    command = script(result(), then="subprocess.Popen(['nohup', 'sleep', '90'])")
    with Terminal("results", "--max-failures=0", "--", *command, size=(200, 40)) as terminal:
        terminal.wait_for("left sleep running")
        terminal.wait_for("INCOMPLETE")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
@pytest.mark.parametrize("word", ["gate", "summary"])
def test_a_signal_outranks_the_verdict(word, number):
    command = script(result(status="failed"), then="print('ready', flush=True); time.sleep(90)")
    words = [*COMMAND, word, "results", "--max-failures=0", "--", *command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        process.stdout.read()
    assert (process.returncode, leftovers()) == (128 + number, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
@pytest.mark.parametrize("during_the_act", [True, False])
def test_no_signal_cuts_the_clean_up_short(monkeypatch, number, during_the_act):
    done = []

    def clean_up():
        signal.raise_signal(number)
        done.append("cleaned")

    def act(request, cleanup):
        cleanup.callback(clean_up)
        if during_the_act:
            signal.raise_signal(number)
            done.append("went on")
        return 0

    monkeypatch.setattr("allure_tui.cli.gate.gate", act)
    signal.signal(number, signal.SIG_DFL)
    assert (call("gate").code, done) == (128 + number, ["cleaned"])


@pytest.mark.parametrize("words", ["results", "results --json", "summary results"])
def test_rule_flags_without_the_word_gate_give_the_verdict(words):
    write(result(status="failed"))
    code, out, err = call(f"{words} --max-failures 0")
    assert code == (0 if "summary" in words else 1)
    assert "FAILED  Breached: maxFailures." in (err if "--json" in words else out)
    assert ("allure-tui gate" in err) == ("summary" in words)
    assert call(words).err == ""


def test_a_command_that_cannot_start():
    done = gate("--", "pytest -q")
    assert done.returncode == 2
    assert "no shell" in done.stderr


def test_a_command_that_ignores_sigterm_is_killed_with_all_that_it_started():
    stubborn = "subprocess.Popen(['sleep', '90'], start_new_session=True); time.sleep(90)"
    command = script(result(status="failed"), then=stubborn)
    command[-1] = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n" + command[-1]
    assert gate("--max-attempts=1", "--", *command).returncode == 1
    assert leftovers() == []


def test_a_signal_is_passed_on():
    waiting = (
        "signal.signal(signal.SIGHUP, lambda *_: exit(print('got it'))); print('ready', flush=True); time.sleep(90)"
    )
    with subprocess.Popen([*GATE, "--", *script(result(), then=waiting)], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGHUP)
        assert process.stdout.readline() == "got it\n"
        assert "interrupted by SIGHUP" in process.stdout.read()
    assert (process.returncode, leftovers()) == (128 + signal.SIGHUP, [])


@pytest.mark.parametrize(("rule", "code", "said"), [(["--max-failures=0"], 1, "FAILED"), ([], 0, "allure-tui gate")])
def test_a_job_that_leaves_out_the_word_gate_is_not_silently_green(rule, code, said):
    words = [*COMMAND, "results", *rule, "--", *script(result(status="failed"))]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True)
