"""The fates of global errors and of failed fixtures."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from allure_tui.formats.allure_detail import status_of
from allure_tui.formats.containers import containers_in
from allure_tui.formats.registry import written_message
from allure_tui.model import scan
from allure_tui.model.attempt import MESSAGE_KEPT, Attempt, File, Folder, made_up
from allure_tui.model.chunk import OutsideTestError
from allure_tui.model.executions import LONGEST_REAL_PAUSE, PAUSE_BETWEEN_RUNS, Name
from allure_tui.model.fate import Fate, Kind
from allure_tui.model.fields import milliseconds, records, text, texts
from allure_tui.model.retries import BY_THE_COMMAND, EARLIER_RUN, Repeats
from allure_tui.model.secrets import masked
from allure_tui.model.signs import retry_number
from allure_tui.model.store import NEVER
from allure_tui.model.text.masking import STARS

SLACK_MS = 5000
_OF_THE_ERROR = ("status", "message", "duration", "marks", "hidden_from", "file_name", "folder")

ErrorsByFile = dict[File, list[OutsideTestError]]


class StandingError(NamedTuple):
    """An error outside the tests that no failing test shows, and that no retry has made up for."""

    error: OutsideTestError
    file: File
    tests: list[Attempt]
    """The attempts that the fixture ran for, and that do not fail."""


class _Weighing(NamedTuple):
    kind: Kind
    evidence: str
    tests: list[Attempt] = []  # noqa: RUF012, as it is never changed
    other_codes: tuple[str, ...] = ()


class OutsideErrors:
    """Gives each global error and failed fixture its fate. The evidence is gathered only when an error needs it."""

    def __init__(self, errors: ErrorsByFile, repeats: Repeats, folders: list[Folder]) -> None:
        self._errors = errors
        self._repeats = repeats
        self._store = repeats.executions.store
        self._folders = folders

    @property
    def fates(self) -> Iterator[list[Fate]]:
        """Yield each error as a failure of each test behind it, so that a resolution or a filter for those applies."""
        for (error, file, tests), found in self._weighed:
            message = error.message[: MESSAGE_KEPT - 1]  # the rest of a longer one would be looked for in a test's file
            alone = made_up(error.scope or error.fixture or "(outside any test)", message, file, error.time)
            changes = {name: getattr(alone, name) for name in _OF_THE_ERROR}
            failures = [structs.replace(test, **changes) for test in tests] or [alone]
            code = "error-outside-tests" if found.kind == "in doubt" else ""
            yield [Fate(each, found.kind, found.evidence, code, other_codes=found.other_codes) for each in failures]

    @cached_property
    def standing(self) -> list[StandingError]:
        return [error for error, found in self._weighed if found.kind == "in doubt"]

    @cached_property
    def _weighed(self) -> list[tuple[StandingError, _Weighing]]:
        weighed = {}
        for file in sorted(self._errors, key=lambda file: file.shown):
            for number, error in enumerate(self._errors[file]):
                found = self._weigh(error, file)
                secrets = sorted({secret for test in found.tests for secret in test.secrets}.union(error.secrets))
                shown = structs.replace(error, message=masked(error.message, secrets))
                weighed[file.name, number, error.time, error.message] = (StandingError(shown, file, found.tests), found)
        return list(weighed.values())  # a copy of a file counts once

    def _weigh(self, error: OutsideTestError, file: File) -> _Weighing:
        if self.is_of_an_earlier_run(error.time):
            return _Weighing("of an earlier run", EARLIER_RUN)
        if error.fixture is None and self._is_told_elsewhere(error):
            return _Weighing("counted", "a test or a fixture shows the same error")
        what = "a global error" if error.fixture is None else f"the fixture {error.fixture} failed"
        if arrivals := self._arrivals_under(error.children):
            found = self._weigh_by_its_tests(error, arrivals, what)
        elif self._passed_later(error):
            found = _Weighing("retried", "the fixture passed later")
        else:
            found = _Weighing("in doubt", what)
        return self._weigh_by_later_executions(error, file, found) if found.kind == "in doubt" else found

    def _weigh_by_its_tests(self, error: OutsideTestError, arrivals: list[int], what: str) -> _Weighing:
        attempts = {arrival: self._store.attempts[arrival] for arrival in arrivals}
        if any(attempt.failing and _share_a_message(attempt, error) for attempt in attempts.values()):
            return _Weighing("counted", "a failing test shows it")
        others = {arrival: each for arrival, each in attempts.items() if not (each.failing or self._is_excused(each))}
        hiding = [each for arrival, each in others.items() if not self._ran_again(arrival)]
        if hiding:
            return _Weighing("in doubt", what, hiding)
        if others:
            return _Weighing("retried", "the tests that it ran for were retried")
        return _Weighing("counted", "the tests that it ran for have failed, or are expected to")

    def _ran_again(self, arrival: int) -> bool:
        """Whether a true retry follows the attempt."""
        store = self._store
        if store.superseded_at[arrival] == NEVER:
            return False
        attempt = store.attempts[arrival]
        attempts = store.test(arrival).attempts
        later = attempts[attempts.index(attempt) + 1]
        if self._repeats.executions.mismatches.between(attempt, later):
            return False
        return bool(retry_number(later)) or self._repeats.across_executions(attempt, later).kind == "retried"

    def _weigh_by_later_executions(self, error: OutsideTestError, file: File, doubt: _Weighing) -> _Weighing:
        """Forgive an error in doubt if its whole job was retried. Otherwise return the doubt."""
        name = Name.of(file.folder.shown)
        if later := next((folder for folder in self._folders if name.precedes(Name.of(folder.shown))), None):
            return _Weighing("retried", f"{later} is named as a later attempt")
        pairs = self._repeats.reruns.repeated_by.items()
        borders = (
            (first.last_start + second.start) / 2 for first, second in pairs if first.place.folder == file.folder
        )
        if error.time is None or not any(error.time < border for border in borders):
            return doubt
        if self._repeats.command_passed:
            return _Weighing("retried", BY_THE_COMMAND)
        return doubt._replace(evidence=f"{doubt.evidence}, and then the suite ran again", other_codes=("several-runs",))

    def is_of_an_earlier_run(self, time: float | None) -> bool:
        """Tell whether the last run began more than six hours after this time."""
        return bool(time) and PAUSE_BETWEEN_RUNS < self._start_of_the_last_run - (time or 0) < LONGEST_REAL_PAUSE

    @cached_property
    def _start_of_the_last_run(self) -> float:
        """When the last run began, or 0 unless it has a test that passed without ever failing."""
        executions = self._repeats.executions
        store = self._store
        last = [each for each in scan.all_attempts(store) if executions.run_of(each) == len(executions.run_starts)]
        failed = {executions.test_of(attempt) for attempt in last if attempt.may_have_failed}
        if not any(attempt.status == "passed" and executions.test_of(attempt) not in failed for attempt in last):
            return 0
        return min((attempt.start for attempt in last if attempt.start), default=0)

    def _is_excused(self, survivor: Attempt) -> bool:
        """Tell whether a skipped test was expected to fail, or was retried under another key, as Jest does."""
        if survivor.status != "skipped":
            return False
        passed_later = self._last_pass.get(_where_it_ran(survivor), 0) > (survivor.start or 0)
        return (passed_later and not survivor.identity.history_id) or survivor.message.startswith("XFAIL")

    def _arrivals_under(self, children: list[str]) -> list[int]:
        """Return the arrivals of a container's attempts, including those in nested containers."""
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
        """Tell whether an attempt or a fixture shows this global error too. Some adapters write it in both places."""
        line = _first_line(error.message)
        for other, times in self._other_errors.items():
            if _overlap(line, other) and any(_is_during(error.time, start, stop) for start, stop in times):
                return True
        return False

    def _passed_later(self, error: OutsideTestError) -> bool:
        """Tell whether the failed fixture passed later, in a container of the same class or suite."""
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
        """The times at which attempts and fixtures failed, by the first line of their message."""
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
        """When each fixture last passed, by its container's name and its own."""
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
    """Return the first line of the message before masking, to compare it with an error that is not masked."""
    return _first_line(written_message(attempt) if STARS in attempt.message else attempt.message)


def _first_line(message: str) -> str:
    return message.strip().partition("\n")[0]


def _overlap(one: str, other: str) -> bool:
    """Tell whether one line is the other with a prefix, such as the name of an exception or of a hook."""
    return bool(one and other) and (one.endswith(other) or other.endswith(one))


def _is_during(time: float | None, start: float | None, stop: float | None) -> bool:
    if time is None or start is None:
        return True
    return start - SLACK_MS <= time and (stop is None or time <= stop + SLACK_MS)
