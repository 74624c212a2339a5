"""Have pytest collect once, and then run each list of tests that is asked for in a fork of itself.

This file is copied beside the plan and runs in the user's Python. The two sides talk through files in that folder:
`request-N.json` has positions in the plan, and `answer-N.json` how each test ended. An empty request ends it.
"""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import pytest

_FOLDER = Path(__file__).parent
_POLL_SECONDS = 0.003
_LONGEST_TRACE = 100_000

_reports: list[pytest.TestReport] = []


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    if not (_FOLDER / "serve").exists():
        return None
    can_fork = bool(session.items) and _is_safe_to_fork(session.config)
    _write("ready", can_fork)
    planned = sys.modules["allure_tui_trial"].planned
    for number in count(1) if can_fork else ():
        positions = _wait_for(f"request-{number}.json")
        if not positions:
            break
        wanted = {item for position in positions for item in planned[position]}
        session_items = [item for item in session.items if item in wanted]
        if child := os.fork():
            _wait_for_the_end_of(child)
            _write(f"ended-{number}", True)
        else:
            _run_and_exit(session, session_items, number)
    gc.freeze()  # no test has run here, and pytest's last collections of garbage can take a second
    return True


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if (_FOLDER / "serve").exists():
        _reports.append(report)


def _is_safe_to_fork(config: pytest.Config) -> bool:
    """A fork loses the threads of its parent, and shares its connections and its children with the other forks.

    pytest-rerunfailures always has a thread and a socket for xdist's workers, of which there are none here.
    """
    idle_server = getattr(getattr(config, "failures_db", None), "sock", None)
    idle = 1 if idle_server else 0
    if sys.platform != "linux" or threading.active_count() > 1 + idle:
        return False
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return False
    return sum(map(_is_a_socket, Path("/proc/self/fd").glob("*"))) <= idle


def _is_a_socket(descriptor: Path) -> bool:
    with suppress(OSError):
        return int(descriptor.name) > 2 and os.readlink(descriptor).startswith("socket:")
    return False


def _wait_for_the_end_of(child: int) -> None:
    try:
        os.waitpid(child, 0)
    except KeyboardInterrupt:  # the child has got it too, and is tearing its fixtures down
        os.waitpid(child, 0)
        raise


def _run_and_exit(session: pytest.Session, items: list[pytest.Item], number: int) -> None:
    """The fork leaves without cleaning up after the session, which the next fork needs as it is."""
    try:
        temporary = _FOLDER / f"tmp-{number}"
        temporary.mkdir()
        os.environ["PYTEST_DEBUG_TEMPROOT"] = str(temporary)
        session.items[:] = items
        for item, following in zip(items, [*items[1:], None]):  # noqa: B905, as an older Python has no `strict`
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        by_node_id: dict[str, list[pytest.TestReport]] = {}
        for report in _reports:
            by_node_id.setdefault(report.nodeid, []).append(report)
        planned = sys.modules["allure_tui_trial"].planned
        outcomes = []
        for variants in planned:
            reports = [report for item in variants for report in by_node_id.get(item.nodeid, [])]
            outcomes.append(_outcome_of(reports))
        _write(f"answer-{number}.json", outcomes)
    except KeyboardInterrupt:
        session._setupstate.teardown_exact(None)
    finally:
        os._exit(0)


def _outcome_of(reports: list[pytest.TestReport]) -> dict[str, str] | None:
    failure = next((report for report in reports if report.failed), None)
    if failure:
        message = getattr(getattr(failure.longrepr, "reprcrash", None), "message", "")
        return {"status": "failed", "message": message, "trace": failure.longreprtext[-_LONGEST_TRACE:]}
    if not reports:
        return None
    return {"status": "skipped" if any(report.skipped for report in reports) else "passed"}


def _wait_for(name: str) -> Any:
    """Return None if the folder has gone, since then nobody is left to ask."""
    file = _FOLDER / name
    while not file.exists():
        if not _FOLDER.exists():
            return None
        time.sleep(_POLL_SECONDS)
    return json.loads(file.read_text())


def _write(name: str, value: object) -> None:
    draft = _FOLDER / f"{name}.tmp"
    draft.write_text(json.dumps(value))
    draft.rename(_FOLDER / name)
