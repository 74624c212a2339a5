import os
import shutil
import signal
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from allure_tui.model.text.masking import SECRETS
from tests.support.polluted import write_polluted_suite
from tests.support.suites import FLAKY, suite_command

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Each changes what the product or a runner prints. A test that needs one sets it.
SET_BY_CI = ("NO_COLOR", "FORCE_COLOR", "CI", "BUILD_NUMBER", "GITHUB_WORKSPACE", "CI_PROJECT_DIR")


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path, monkeypatch):
    """An empty working directory and config folder, and the signal handlers back afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in SET_BY_CI:
        monkeypatch.delenv(name, raising=False)
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)}
    SECRETS.forget()
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture(scope="session")
def adapter_results(tmp_path_factory):
    """What the real allure-pytest writes for three tests, one of which passes on its second attempt."""
    folder = tmp_path_factory.mktemp("pytest")
    subprocess.run(suite_command(FLAKY, folder), cwd=folder, check=True, capture_output=True)
    return folder / "results"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since the tests of the screen and the terminal spend time waiting."""
    return (os.cpu_count() or 1) + 2


@pytest.fixture(scope="session")
def polluted_project(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("polluted")):
        write_polluted_suite()
        return Path.cwd()


@pytest.fixture
def polluted(polluted_project, tmp_path):
    """The suite of `tests/support/polluted.py` and its results, in the working directory."""
    shutil.copytree(polluted_project, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
