"""Find what the tests before the last one have left changed, if `look.json` beside this file asks for that.

This file is copied beside the plan and runs in the user's Python. It only passes pytest's hooks on, so that a trial
which does not look loads nothing more. A fork may be asked long after this was imported.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from os import F_OK, access  # a test may leave `os.path.exists` replaced
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from allure_tui.execute.pytest_watch import Watch

_FOLDER = Path(__file__).parent
_REQUEST = str(_FOLDER / "look.json")
_watches: list[Watch] = []


def _watch(config: pytest.Config) -> Watch | None:
    if not _watches and access(_REQUEST, F_OK):
        with suppress(Exception):  # the tests must run as they would without us
            _watches.append(__import__("allure_tui_watch").Watch(_FOLDER, config))
    return _watches[0] if _watches else None


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """No hook comes before the import of a conftest.py, so the method that imports one is wrapped."""
    manager = early_config.pluginmanager
    import_conftest = getattr(manager, "_importconftest", None)
    watch = _watch(early_config)
    if not (watch and import_conftest):
        return

    def watched(path: Path, *arguments: Any, **options: Any) -> Any:
        with watch.collecting(path):
            return import_conftest(path, *arguments, **options)

    vars(manager)["_importconftest"] = watched


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    watch = _watch(collector.config) if isinstance(collector, pytest.Module) else None
    with watch.collecting(collector.path) if watch else nullcontext():
        yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    """This wraps the other plugins, so what they set for the time of one test is not taken for a leak."""
    watch = _watch(item.config)
    with watch.running(item) if watch else nullcontext():
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    with _watches[0].setting_up(fixturedef) if _watches else nullcontext():
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Any:
    outcome = yield
    if _watches and call.excinfo:
        _watches[0].note_failure(call.excinfo.tb, outcome.get_result())
