"""Test commands: small suites for the real pytest with allure-pytest and its reruns, and a family of processes."""

import sys
import time
from pathlib import Path

import psutil

from tests.support.inputs import make

FLAKY = """
import allure, pytest

@pytest.fixture
def basket():
    allure.dynamic.parameter("pin", "s3cret", mode=allure.parameter_mode.MASKED)
    yield

def test_cart():
    pass

@pytest.mark.parametrize("card", ["visa", "amex"])
def test_pay(request, basket, card):
    with allure.step("call the gateway"):
        allure.attach("503 Service Unavailable", name="gateway log")
        assert card == "amex" or request.node.execution_count > 1, "expected 200, got 503"
"""
FAILING_EARLY = """
import time, pytest

def test_always_fails():
    assert False

@pytest.mark.parametrize("number", range(40))
def test_slow(number):
    time.sleep(1)
"""
_FAMILY = """
import os, pathlib, subprocess, time

os.makedirs("results", exist_ok=True)
pathlib.Path("results/a-result.json").write_text('{"name": "a", "fullName": "a", "status": "passed", "start": 1}')
ways = [{}, {"process_group": 0}, {"start_new_session": True, "env": {"PATH": os.environ["PATH"]}}]
children = [subprocess.Popen(["sleep", "90"], **way) for way in ways]
pathlib.Path("pids.tmp").write_text(" ".join(map(str, [os.getpid(), *(child.pid for child in children)])))
os.rename("pids.tmp", "pids")
while not os.path.exists("done"):
    time.sleep(0.02)
for child in children:
    child.kill()
    child.wait()
"""


def suite_command(source, folder=Path()):
    """Each test has three attempts, and the results go to `results`."""
    (folder / "test_shop.py").write_text(source)
    return [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--reruns=2", "--alluredir=results"]


def sleeping_family():
    """A command that leaves a passed result, and ends with its children once there is a file called `done`.

    One child stays in its group, one has a group of its own, and one has a session of its own and no environment.
    """
    return [sys.executable, make("family.py", _FAMILY)]


def family_members():
    """The four processes of `sleeping_family`, once they have all started."""
    until(Path("pids").exists)
    return [psutil.Process(int(pid)) for pid in Path("pids").read_text().split()]


def suspended(processes):
    """How many of them are."""
    return sum(process.status() == psutil.STATUS_STOPPED for process in processes)


def have_ended(processes):
    try:
        return all(not process.is_running() or process.status() == psutil.STATUS_ZOMBIE for process in processes)
    except psutil.NoSuchProcess:  # it went as we asked
        return have_ended(processes)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
