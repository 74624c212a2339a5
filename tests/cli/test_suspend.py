"""Ctrl+Z, under a real shell with job control."""

import shlex
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.suites import family_members, have_ended, sleeping_family, suspended, until
from tests.support.terminal import COMMAND, Terminal

CTRL_Z = "\x1a"
SHELL = ["bash", "--norc", "--noprofile", "-i"]
GATE = "gate results --max-failures=0"


@contextmanager
def job(words):
    """The terminal, and the processes of the tests followed by ours."""
    with Terminal(command=SHELL, size=(200, 50), env={"HISTFILE": ""}) as terminal:
        terminal.send(shlex.join([*COMMAND, *words.split(), "--", *sleeping_family()]) + "\n")
        tests = family_members()
        processes = [*tests, tests[0].parent()]
        try:
            yield terminal, processes
        finally:
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def suspend(terminal, processes):
    terminal.send(CTRL_Z)
    until(lambda: suspended(processes) == len(processes))
    terminal.wait_for("Stopped")


@pytest.mark.parametrize("words", [GATE, f"{GATE} --fast-fail --max-attempts=2", "summary results"])
def test_ctrl_z_suspends_the_tests_with_us_and_fg_resumes_both(words):
    with job(words) as (terminal, processes):
        for _ in range(2):
            suspend(terminal, processes)
            terminal.send("fg\n")
            until(lambda: suspended(processes) == 0)
        Path("done").touch()
        until(lambda: have_ended(processes))
        terminal.send("echo code=$?\n")
        terminal.wait_for("code=0")
        assert "incomplete" not in terminal.text.lower()


def test_bg_lets_both_go_on():
    with job(GATE) as (terminal, processes):
        suspend(terminal, processes)
        Path("done").touch()
        terminal.send("bg\n")
        terminal.wait_for("PASSED")


@pytest.mark.parametrize("ending", ["kill %1", "kill -HUP %1", "exit\nexit"])
def test_ending_the_suspended_job_ends_the_tests(ending):
    with job(GATE) as (terminal, processes):
        suspend(terminal, processes)
        terminal.send(f"{ending}\n")
        until(lambda: have_ended(processes))


def test_with_no_shell_to_resume_us_the_tests_go_on():
    with Terminal(*GATE.split(), "--", *sleeping_family()) as terminal:
        family_members()
        terminal.send(CTRL_Z)
        terminal.wait_for("^Z")
        Path("done").touch()
        assert terminal.exit_code() == 0
