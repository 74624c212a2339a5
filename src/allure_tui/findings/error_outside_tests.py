"""Global errors and failed fixtures that no failing test shows, and that no retry has made up for."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding
from allure_tui.formats.allure_detail import status_of
from allure_tui.formats.containers import containers_in
from allure_tui.model.attempt import Attempt, File
from allure_tui.model.fields import milliseconds, records, text, texts
from allure_tui.model.mishap import Mishap
from allure_tui.retries.store import NEVER
from allure_tui.run.run import Run
from allure_tui.text import brief, plural

_SLACK_MS = 5000


def check(run: Run) -> Iterator[Finding]:
    surroundings = _Surroundings(run)
    alike: dict[tuple[str | None, str], list[tuple[File, list[Attempt]]]] = {}
    for file in sorted(run.mishaps, key=lambda file: file.shown):
        for mishap in run.mishaps[file]:
            tests = surroundings.tests_that_hide(mishap)
            if tests is not None:
                alike.setdefault((mishap.fixture, brief(mishap.message)), []).append((file, tests))
    cases = [_case_of(fixture, message, times) for (fixture, message), times in alike.items()]
    if cases:
        cases.sort(key=lambda case: case.text)
        yield Finding(
            code="error-outside-tests",
            happened=f"{plural(len(cases), 'error')} happened outside the tests",
            effect="No rule counts that, here or in Allure, so tests may be missing or have passed in vain",
            fix="Mend the hook or the fixture; to catch missing tests, add --min-tests-count",
            cases=cases,
            each_case_matters=True,
        )


def _case_of(fixture: str | None, message: str, times: list[tuple[File, list[Attempt]]]) -> Case:
    tests = list(dict.fromkeys(test for _, behind in times for test in behind))
    message = message or "(no message)"
    how_often = f" {len(times):,} times" if len(times) > 1 else ""
    if fixture is None:
        text = f"{message} (a global error{how_often and ','}{how_often})"
    else:
        text = f"{fixture or 'A fixture'} failed{how_often} behind {_described(tests)}: {message}"
    first_file, _ = times[0]
    return Case(text, tests, first_file.shown, hides_failure=True)


def _described(tests: list[Attempt]) -> str:
    if len(tests) == 1:
        return f"{tests[0].full_title} ({tests[0].status})"
    statuses = " or ".join(sorted({test.status for test in tests}))
    return f"{len(tests):,} {statuses} tests" if tests else "no test"


class _Surroundings:
    """What a mishap is weighed against. Each part is gathered only if one needs it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._store = run.store

    def tests_that_hide(self, mishap: Mishap) -> list[Attempt] | None:
        """The survivors that it ran for and that do not fail. None if the counts show it, or it is history."""
        if mishap.fixture is None:
            return None if self._is_told_elsewhere(mishap) else []
        arrivals = self._arrivals_under(mishap.children)
        if not arrivals:
            return None if self._passed_later(mishap) else []
        store = self._store
        survivors = [store.attempts[arrival] for arrival in arrivals if store.superseded_at[arrival] == NEVER]
        attempts = (store.attempts[arrival] for arrival in arrivals)
        if any(attempt.failing and _share_a_message(attempt, mishap) for attempt in attempts):
            return None
        return [attempt for attempt in survivors if not attempt.failing] or None

    def _arrivals_under(self, children: list[str]) -> list[int]:
        """The attempts among the children, and among the children of those that are containers."""
        arrivals = []
        seen = set(children)
        waiting = list(seen)
        while waiting:
            uuid = waiting.pop()
            if uuid in self._arrival_of:
                arrivals.append(self._arrival_of[uuid])
            else:
                unseen = set(self._children_of.get(uuid, ())) - seen
                seen |= unseen
                waiting += unseen
        return sorted(arrivals)

    def _is_told_elsewhere(self, error: Mishap) -> bool:
        """Some adapters write a hook's failure as a global error, and also into the attempt or its container."""
        line = _first_line(error.message)
        for other, times in self._other_errors.items():
            if _overlap(line, other) and any(_is_during(error.time, start, stop) for start, stop in times):
                return True
        return False

    def _passed_later(self, mishap: Mishap) -> bool:
        """Whether a later container of the same class or suite has it as passed."""
        if mishap.scope in ("", mishap.fixture) or mishap.time is None:
            return False
        return self._last_passed.get((mishap.scope, mishap.fixture or ""), mishap.time) > mishap.time

    @cached_property
    def _arrival_of(self) -> dict[str, int]:
        return {attempt.uuid(): arrival for arrival, attempt in enumerate(scan.all_attempts(self._store))}

    @cached_property
    def _other_errors(self) -> dict[str, list[tuple[float | None, float | None]]]:
        """By their first lines, when attempts and fixtures failed."""
        times: dict[str, list[tuple[float | None, float | None]]] = {}
        for attempt in scan.all_attempts(self._store):
            if attempt.went_wrong:
                times.setdefault(_first_line(attempt.message), []).append((attempt.start, attempt.stop))
        for mishap in chain.from_iterable(self._run.mishaps.values()):
            if mishap.fixture is not None:
                times.setdefault(_first_line(mishap.message), []).append((mishap.time, None))
        return times

    def _containers(self) -> Iterator[dict[str, Any]]:
        for folder in self._run.folders:
            yield from containers_in(folder)

    @cached_property
    def _children_of(self) -> dict[str, list[str]]:
        return {text(container.get("uuid")): texts(container.get("children")) for container in self._containers()}

    @cached_property
    def _last_passed(self) -> dict[tuple[str, str], float]:
        """By the names of a container and of its fixture."""
        times: dict[tuple[str, str], float] = {}
        for container in self._containers():
            for fixture in records(container.get("befores")) + records(container.get("afters")):
                if status_of(fixture.get("status")) == "passed":
                    names = (text(container.get("name")), text(fixture.get("name")))
                    times[names] = max(times.get(names, 0), milliseconds(fixture.get("start")) or 0)
        return times


def _share_a_message(attempt: Attempt, mishap: Mishap) -> bool:
    return _overlap(_first_line(attempt.message), _first_line(mishap.message))


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0]


def _overlap(one: str, other: str) -> bool:
    """Whether one is the other with something in front, such as the name of an exception or of a hook."""
    return bool(one and other) and (one.endswith(other) or other.endswith(one))


def _is_during(time: float | None, start: float | None, stop: float | None) -> bool:
    if time is None or start is None:
        return True
    return start - _SLACK_MS <= time and (stop is None or time <= stop + _SLACK_MS)
