"""Global errors and failed fixtures that no failing test shows, and that no retry or later run has made up for."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from allure_tui.formats.allure_detail import status_of
from allure_tui.formats.containers import containers_in
from allure_tui.formats.details import written_message
from allure_tui.model.attempt import Attempt, File, Folder
from allure_tui.model.fields import milliseconds, records, text, texts
from allure_tui.model.outside_error import OutsideTestError
from allure_tui.model.secrets import masked
from allure_tui.retries import scan
from allure_tui.retries.runs import Runs
from allure_tui.retries.store import NEVER, RetryStore
from allure_tui.text.masking import STARS

_SLACK_MS = 5000

ErrorsByFile = dict[File, list[OutsideTestError]]


class StandingError(NamedTuple):
    error: OutsideTestError
    file: File
    tests: list[Attempt]
    """The survivors that the fixture ran for."""


def standing_errors(errors: ErrorsByFile, store: RetryStore, folders: list[Folder], runs: Runs) -> list[StandingError]:
    surroundings = _Surroundings(errors, store, folders)
    found = []
    for file in sorted(errors, key=lambda file: file.shown):
        for error in errors[file]:
            if error.time and runs.is_before_the_last_in(file.folder, error.time):
                continue
            tests = surroundings.tests_that_hide(error)
            if tests is not None and not (tests and all(map(runs.is_left_over, tests))):
                found.append(StandingError(_masked_for(tests, error), file, tests))
    return found


def _masked_for(tests: list[Attempt], error: OutsideTestError) -> OutsideTestError:
    secrets = sorted({secret for test in tests for secret in test.secrets}.union(error.secrets))
    return structs.replace(error, message=masked(error.message, secrets))


class _Surroundings:
    """What an error is weighed against. Each part is gathered only if one needs it."""

    def __init__(self, errors: ErrorsByFile, store: RetryStore, folders: list[Folder]) -> None:
        self._errors = errors
        self._store = store
        self._folders = folders

    def tests_that_hide(self, error: OutsideTestError) -> list[Attempt] | None:
        """The survivors that it ran for and that do not fail. None if the counts show it, or it is history."""
        if error.fixture is None:
            return None if self._is_told_elsewhere(error) else []
        arrivals = self._arrivals_under(error.children)
        if not arrivals:
            return None if self._passed_later(error) else []
        store = self._store
        survivors = [store.attempts[arrival] for arrival in arrivals if store.superseded_at[arrival] == NEVER]
        attempts = (store.attempts[arrival] for arrival in arrivals)
        if any(attempt.failing and _share_a_message(attempt, error) for attempt in attempts):
            return None
        return [attempt for attempt in survivors if not (attempt.failing or self._is_excused(attempt))] or None

    def _is_excused(self, survivor: Attempt) -> bool:
        """Whether it was expected to fail, or was retried. Jest gives a test whose hook failed another key."""
        if survivor.status != "skipped":
            return False
        identity = survivor.identity
        was_retried = not identity.history_id and self._last_pass.get(_where_it_ran(survivor), 0) > (
            survivor.start or 0
        )
        return was_retried or survivor.message.startswith("XFAIL")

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

    def _is_told_elsewhere(self, error: OutsideTestError) -> bool:
        """Some adapters write a hook's failure as a global error, and also into the attempt or its container."""
        line = _first_line(error.message)
        for other, times in self._other_errors.items():
            if _overlap(line, other) and any(_is_during(error.time, start, stop) for start, stop in times):
                return True
        return False

    def _passed_later(self, error: OutsideTestError) -> bool:
        """Whether a later container of the same class or suite has it as passed."""
        if error.scope in ("", error.fixture) or error.time is None:
            return False
        return self._last_passed.get((error.scope, error.fixture or ""), error.time) > error.time

    @cached_property
    def _arrival_of(self) -> dict[str, int]:
        return {attempt.uuid(): arrival for arrival, attempt in enumerate(scan.all_attempts(self._store))}

    @cached_property
    def _last_pass(self) -> dict[tuple[object, ...], float]:
        passes = (attempt for attempt in scan.all_attempts(self._store) if attempt.status == "passed")
        oldest_first = sorted(passes, key=lambda each: each.start or 0)
        return {_where_it_ran(each): each.start or 0 for each in oldest_first}

    @cached_property
    def _other_errors(self) -> dict[str, list[tuple[float | None, float | None]]]:
        """By their first lines, when attempts and fixtures failed."""
        times: dict[str, list[tuple[float | None, float | None]]] = {}
        for attempt in scan.all_attempts(self._store):
            if attempt.went_wrong:
                times.setdefault(_first_written_line(attempt), []).append((attempt.start, attempt.stop))
        for error in chain.from_iterable(self._errors.values()):
            if error.fixture is not None:
                times.setdefault(_first_line(error.message), []).append((error.time, None))
        return times

    def _containers(self) -> Iterator[dict[str, Any]]:
        for folder in self._folders:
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


def _where_it_ran(attempt: Attempt) -> tuple[object, ...]:
    return attempt.identity.full_name, attempt.folder, attempt.label("host"), attempt.label("thread")


def _share_a_message(attempt: Attempt, error: OutsideTestError) -> bool:
    return _overlap(_first_written_line(attempt), _first_line(error.message))


def _first_written_line(attempt: Attempt) -> str:
    """An error outside tests has no stars for masked values."""
    return _first_line(written_message(attempt) if STARS in attempt.message else attempt.message)


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0]


def _overlap(one: str, other: str) -> bool:
    """Whether one is the other with something in front, such as the name of an exception or of a hook."""
    return bool(one and other) and (one.endswith(other) or other.endswith(one))


def _is_during(time: float | None, start: float | None, stop: float | None) -> bool:
    if time is None or start is None:
        return True
    return start - _SLACK_MS <= time and (stop is None or time <= stop + _SLACK_MS)
