"""Suspending and stopping a command, as the explorer does."""

import signal
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from allure_tui.execute import command as command_module
from allure_tui.execute.command import Command
from tests.support.suites import family_members, have_ended, sleeping_family, suspended, until

AWAIT_DONE = "until [ -e done ]; do sleep 0.02; done"


@pytest.fixture
def start():
    with ExitStack() as cleanup:

        def start_command(words):
            command = Command(words)
            cleanup.callback(command.stop)
            return command

        yield start_command


def test_every_process_is_suspended_and_resumed(start):
    command = start(sleeping_family())
    members = family_members()
    command.resume()
    command.suspend()
    command.suspend()
    until(lambda: suspended(members) == 4)
    command.resume()
    until(lambda: suspended(members) == 0)
    Path("done").touch()
    assert command.ended.wait(20)
    assert command.gaps(failing=0) == []


@pytest.mark.parametrize(
    "stop", [Command.stop, Command.stop_on_request, lambda command: command.interrupt(signal.SIGTERM)]
)
def test_a_suspended_command_is_stopped_without_being_killed(start, stop):
    command = start(["sh", "-c", f"trap 'exit 7' TERM; touch ready; {AWAIT_DONE}"])
    until(Path("ready").exists)
    command.suspend()
    stop(command)
    assert command.ended.wait(20)
    assert command.process.returncode == 7


def test_stopping_a_suspended_command_leaves_no_process(start):
    command = start(sleeping_family())
    members = family_members()
    command.suspend()
    command.stop()
    assert have_ended(members)


def test_an_interrupt_ends_a_process_whose_only_tie_was_its_parent(start):
    command = start(sleeping_family())
    members = family_members()
    command.interrupt(signal.SIGTERM)
    until(lambda: have_ended(members))


def test_the_grace_period_waits_while_it_is_suspended(start, monkeypatch):
    monkeypatch.setattr(command_module, "GRACE_SECONDS", 1)
    command = start(["sh", "-c", f"trap 'touch asked' TERM; touch ready; {AWAIT_DONE}; exit 0"])
    until(Path("ready").exists)
    command.stop_on_request()
    until(Path("asked").exists)
    command.suspend()
    Path("done").touch()
    time.sleep(1.5)
    command.resume()
    assert command.ended.wait(20)
    assert command.process.returncode == 0


def test_the_time_to_linger_waits_while_it_is_suspended(start, monkeypatch):
    monkeypatch.setattr(command_module, "LINGER_SECONDS", 1)
    command = start(["sh", "-c", f"({AWAIT_DONE}) &"])
    until(lambda: not command.is_running)
    command.suspend()
    Path("done").touch()
    assert not command.ended.wait(1.5)
    command.resume()
    assert command.ended.wait(20)
    command.stop()
    assert command.gaps(failing=0) == []


def test_a_stop_on_request_returns_at_once_and_is_no_signal_to_us(start):
    command = start(["sh", "-c", f"trap '' TERM; touch ready; {AWAIT_DONE}"])
    until(Path("ready").exists)
    command.stop_on_request()
    assert command.is_running
    Path("done").touch()
    assert command.ended.wait(20)
    assert command.gaps(failing=0) == ["the tests were stopped before their end"]
    assert command.interrupted_by is None


def test_a_request_after_the_end_stops_no_tests(start):
    command = start(["true"])
    assert command.ended.wait(20)
    command.stop_on_request()
    assert command.gaps(failing=0) == []
