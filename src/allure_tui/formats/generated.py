"""A report that Allure 2 or Allure 3 has generated, as a folder or as a single page.

The report is what its index of tests lists, with their retries. Other files may be left from an earlier report.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from allure_tui.formats import allure_json
from allure_tui.formats.allure_detail import detail_of, status_of, step_of
from allure_tui.formats.building import Budget
from allure_tui.formats.files import parse_json
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.formats.generated_files import HALLMARK, ReportFiles, is_a_page, may_be_a_page
from allure_tui.formats.generated_tests import (
    Json,
    Retry,
    Stored,
    attachment_of,
    container_of,
    history_of,
    result_of,
    stored_in,
)
from allure_tui.formats.sidecar_files import failed_fixtures, global_errors
from allure_tui.model.attempt import (
    ACCEPTS_ITSELF,
    DEFAULT_ENVIRONMENT,
    FAILING,
    GENERATED,
    HAS_AN_ISSUE,
    LISTED_AS_A_RETRY,
    MARKED_FLAKY,
    MUTES_ITSELF,
    NO_START,
    Attempt,
    Environment,
    Generated,
    Identity,
    key_of_case,
    pack_identity,
)
from allure_tui.model.chunk import OutsideTestError, Problem
from allure_tui.model.detail import Detail, Fixtures, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import record, records, text, texts
from allure_tui.model.pacing import paced
from allure_tui.model.signs import lasting_name
from allure_tui.model.text import plural

_NO_DATA = (
    "it is a generated report with no test data in it or beside it; "
    "pass the results, or a whole report that lists the tests"
)
_ID = re.compile(r"[\w-]{1,100}")
_RESOLUTIONS = {"muted": MUTES_ITSELF, "accepted": ACCEPTS_ITSELF, "issue": HAS_AN_ISSUE}
KILLED = -1
"""The exit code that `allure run` records for a test command that a signal ended."""
_MOST_ATTEMPTS = 2**24
"""An attempt's place is its test's position in the index times this, plus its position among the retries."""


class NoTestData(Unreadable):
    """The page has only charts, or has been parted from its data."""


class _Layout(NamedTuple):
    version: int
    tests: str
    list_of_tests: str
    totals: str
    environment: str


_LAYOUTS = (
    _Layout(2, "data/test-cases/", "widgets/status-chart.json", "widgets/summary.json", "widgets/environment.json"),
    _Layout(3, "data/test-results/", "widgets/nav.json", "widgets/statistic.json", "widgets/allure_environment.json"),
)


class _File(NamedTuple):
    """The file of one attempt."""

    id: str
    data: bytes
    stored: Stored
    unmasked: Retry | None
    is_a_retry: bool

    def result(self) -> Json:
        return result_of(record(parse_json(self.data)), self.unmasked, self.is_a_retry)

    def container(self) -> Json:
        return container_of(record(parse_json(self.data)), self.id)


class Report:
    """One generated report. Making it, and every method, raises Unreadable."""

    def __init__(self, page: str) -> None:
        self.files = ReportFiles(page)
        layouts = [each for each in _LAYOUTS if self.files.has(each.list_of_tests) or self.files.has(each.tests)]
        if not layouts:
            raise NoTestData(_NO_DATA)
        self._layout = layouts[0]
        self.version = self._layout.version

    @cached_property
    def ids(self) -> list[str]:
        """The id of each test's last attempt."""
        index = self._json(self._layout.list_of_tests)
        if not isinstance(index, list):
            raise Unreadable(f"its {self._layout.list_of_tests} is not a list of tests")
        return list(dict.fromkeys(text(record(each).get("uid")) or text(each) for each in index))

    def attempts_at(self, id: str) -> list[_File]:
        """Return the files of a test's attempts, newest first."""
        data, stored = self._stored(id)
        retries = stored.listed_retries
        files = [_File(id, data, stored, retries[0] if retries else None, False)]
        for retry in retries:
            retry_id = retry.id or retry.uid
            files.append(_File(retry_id, *self._stored(retry_id), retry, True))
        return files

    def _stored(self, id: str) -> tuple[bytes, Stored]:
        name = f"{self._layout.tests}{id}.json"
        if not _ID.fullmatch(id):
            raise Unreadable("it lists a test that has no valid id")
        try:
            data = self.files.read(name)
            return data, stored_in(data)
        except Unreadable as error:
            raise Unreadable(f"{name}: {error}") from None

    def _json(self, name: str) -> Any:
        try:
            return parse_json(self.files.read(name))
        except Unreadable as error:
            raise Unreadable(f"its {name} cannot be read: {error}") from None

    def _optional(self, name: str) -> Any:
        """Read a file that not every release writes."""
        return self._json(name) if self.files.has(name) else None

    def failures_in_its_totals(self) -> int:
        totals = record(self._optional(self._layout.totals))
        counts = record(totals.get("statistic")) or totals
        return sum(count for status in FAILING if isinstance(count := counts.get(status), int))

    def environments(self) -> dict[str, Environment]:
        """Return Allure 3's environments by their names, which is how its tests refer to them."""
        found = {}
        for each in records(self._optional("widgets/environments.json")):
            found[text(each.get("name"))] = Environment(text(each.get("id")), text(each.get("name")))
        return found

    def settings(self) -> dict[str, str]:
        """Return what the results had in their `environment.properties`."""
        entries = records(self._optional(self._layout.environment))
        return {text(each.get("name")): ", ".join(texts(each.get("values"))) for each in entries}

    def executor(self) -> Json:
        """Return what the results had in their `executor.json`. Only Allure 2 keeps it."""
        return next(iter(records(self._optional("widgets/executors.json"))), {})

    def globals(self) -> Json:
        """Return the errors and attachments that belong to no test, as an adapter writes them."""
        stored = record(self._optional("widgets/globals.json"))
        attachments = list(map(attachment_of, records(stored.get("attachments"))))
        return {"errors": stored.get("errors"), "attachments": attachments}

    def exit_code(self) -> int | None:
        """Return the test command's exit code if `allure run` made the report, and otherwise None."""
        code = record(record(self._optional("widgets/globals.json")).get("exitCode")).get("original")
        return code if isinstance(code, int) else None

    def containers(self) -> Iterator[Json]:
        """Yield a container for each attempt that has fixtures. A fixture of many tests is only in the first."""
        seen: set[str] = set()
        for file in (file for id in paced(self.ids) for file in self.attempts_at(id) if file.stored.fixtures):
            container = file.container()
            for side in ("befores", "afters"):
                container[side] = [each for each in container[side] if _name_of(each) not in seen]
                seen.update(map(_name_of, container[side]))
            yield container

    def histories(self) -> Iterator[tuple[Attempt, list[Json]]]:
        """Yield each test's last attempt, with its results in earlier runs."""
        if not (self.files.has("data/history/") or len(records(self._optional("widgets/history-trend.json"))) > 1):
            return
        reading = _Reading(self)
        for id in paced(self.ids):
            last = self.attempts_at(id)[0]
            yield reading.attempt_in(last), history_of(record(parse_json(last.data)))


def _name_of(fixture: Json) -> str:
    """Return what is the same wherever the report repeats one run of a fixture."""
    return f"{fixture['id']} {fixture['name']} {fixture['start']}"


class _Reading:
    """Turns the tests of a report into attempts, and gathers what else the verdict needs."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._environments = report.environments()
        self._namesakes: Counter[str] = Counter()
        self.secrets: list[str] = []
        self.fixture_errors: dict[str, OutsideTestError] = {}

    def test_at(self, position: int) -> list[Attempt]:
        """Return a test's attempts, oldest first. They share one key, so that every dialect groups as the report."""
        files = self._report.attempts_at(self._report.ids[position])
        attempts = list(map(self.attempt_in, files))
        last = attempts[0]
        if len(attempts) > 1 and self._report.version == 2:
            _mark_excluded_parameters(attempts)
        name = lasting_name(files[0].stored.full_name or "", files[0].stored.name or "", last.raw_parameters)
        name += files[0].stored.environment or ""
        key = key_of_case(name, str(self._namesakes[name]))
        self._namesakes[name] += 1
        for number, attempt in enumerate(attempts):
            attempt.key = key
            attempt.place = position * _MOST_ATTEMPTS + number
            if number and not _precedes(attempt, last):
                attempt.marks |= LISTED_AS_A_RETRY
        for file in files:
            if file.stored.has_a_failed_fixture:
                self._note_failed_fixtures(file)
        return attempts[::-1]

    def attempt_in(self, file: _File) -> Attempt:
        stored = file.stored
        attempt = _plain_pass(stored) if stored.is_a_plain_pass else self._decoded(file)
        identity = Identity(
            uuid=file.id,
            name=stored.name or "",
            full_name=stored.full_name or "",
            test_case_id=(stored.test_case and stored.test_case.external_id) or "",
            history_id=stored.history_id or "",
            raw_links=bytes(stored.links),
            environment=self._environment_called(stored.environment),
            steps=attempt.identity.steps if attempt.packed_identity else (),
            generated=Generated(self._report.version, stored.retry_hash or "", stored.category),
        )
        attempt.packed_identity = pack_identity(identity)
        if resolution := _RESOLUTIONS.get(stored.resolution or ""):
            attempt.marks = attempt.marks & ~(MUTES_ITSELF | ACCEPTS_ITSELF) | resolution
        attempt.marks |= GENERATED
        return attempt

    def _environment_called(self, name: str | None) -> Environment | None:
        if not name or name == DEFAULT_ENVIRONMENT.name:
            return None
        return self._environments.get(name) or Environment(name, name)

    def _decoded(self, file: _File) -> Attempt:
        contents = allure_json.decode(json.dumps(file.result()).encode(), lambda *names: None)
        self.secrets += contents.secrets
        return contents.attempts[0]

    def _note_failed_fixtures(self, file: _File) -> None:
        container = file.container()
        failed = [each for each in container["befores"] + container["afters"] if status_of(each["status"]) in FAILING]
        names = {text(each["name"]): _name_of(each) for each in failed}
        for error in failed_fixtures(container):
            known = self.fixture_errors.setdefault(names[error.fixture or ""], structs.replace(error, children=[]))
            known.children.append(file.id)


def _plain_pass(stored: Stored) -> Attempt:
    """Make the attempt directly. Most are plain passes, and converting one takes several times as long."""
    time = stored.time or stored
    marks = MARKED_FLAKY if stored.flaky else 0
    if time.start is None:
        return Attempt("passed", time.stop, 0, "", "", None, b"", *_raw_lists(stored), marks | NO_START)
    duration = max(0, (time.stop or 0) - time.start)
    return Attempt("passed", time.start, duration, "", "", None, b"", *_raw_lists(stored), marks)


def _raw_lists(stored: Stored) -> tuple[bytes, bytes]:
    return bytes(stored.labels), bytes(stored.parameters)


def _mark_excluded_parameters(attempts: list[Attempt]) -> None:
    """Allure 2 drops that mark. But a parameter that differs between attempts at one test was left out of its key."""
    each_one_s = [{parameter[:2] for parameter in attempt.parameters} for attempt in attempts]
    differing = {name for name, _ in set.union(*each_one_s) - set.intersection(*each_one_s)}
    for attempt in attempts if differing else ():
        parameters = records(json.loads(attempt.raw_parameters))
        marked = [each | {"excluded": each.get("excluded") or each.get("name") in differing} for each in parameters]
        attempt.raw_parameters = json.dumps(marked).encode()


def _precedes(retry: Attempt, last: Attempt) -> bool:
    """Whether the times show what the report says, whichever dialect reads them."""
    return retry.has_start and last.has_start and (retry.start or 0) <= (last.start or 0)


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if not is_a_page(path):
        return None
    try:
        report = Report(path)
    except NoTestData as error:
        return Contents([], Problem("empty", "", str(error)))
    reading = _Reading(report)
    budget = Budget()
    tests = []
    damage = []
    for position in paced(range(len(report.ids))):
        try:
            tests.append(reading.test_at(position))
        except Unreadable as error:
            damage.append(str(error))
            continue
        for attempt in tests[-1]:
            budget.spend(attempt)
    failures = sum(test[-1].failing for test in tests)
    attempts = sorted(chain.from_iterable(tests), key=lambda attempt: attempt.start or 0)
    errors = [*reading.fixture_errors.values(), *global_errors(report.globals())]
    if not (failures or errors) and (code := report.exit_code()):
        ending = "was killed" if code == KILLED else f"exited with {code}"
        errors.append(OutsideTestError(f"the test command {ending}, though no test fails", None))
    return Contents(attempts, _problem_of(report, damage, failures), reading.secrets, errors)


def _problem_of(report: Report, damage: list[str], failures: int) -> Problem | None:
    if damage:
        return Problem("unreadable", "", f"{plural(len(damage), 'test')} in it cannot be read, such as {damage[0]}")
    missing = report.failures_in_its_totals() - failures
    if missing > 0:
        reason = f"its totals count {plural(missing, 'failure')} more than its tests show"
        return Problem("header", "", reason, count=missing)
    return None if report.ids else Problem("empty", "", "it is a generated report with no tests in it")


@lru_cache(2)
def _report_at(page: str, changed: float) -> Report:
    return Report(page)


def exit_code_behind(attempt: Attempt) -> int | None:
    """Return the test command's exit code, if the generated report that has this attempt records one."""
    path = os.path.join(attempt.folder.path, attempt.file_name)
    try:
        return _report_at(path, os.path.getmtime(path)).exit_code()
    except (OSError, Unreadable):
        return None


def _read_detail(path: str, place: int) -> Detail:
    position, number = divmod(place, _MOST_ATTEMPTS)
    try:
        report = _report_at(path, os.path.getmtime(path))
        file = report.attempts_at(report.ids[position])[number]
    except (OSError, IndexError):
        raise Unreadable("it has changed") from None
    detail = detail_of(file.result())
    container = file.container()
    detail.fixtures = Fixtures(list(map(step_of, container["befores"])), list(map(step_of, container["afters"])))
    _attach([detail.body, *detail.fixtures.befores, *detail.fixtures.afters], report.files)
    return detail


def _attach(steps: list[Step], files: ReportFiles) -> None:
    for step in steps:
        step.attachments = list(map(files.attached, step.attachments))
        _attach(step.steps, files)


FORMAT = Format(
    claims=may_be_a_page,
    hallmark=HALLMARK,
    read=_read,
    read_detail=_read_detail,
    holds_tests=is_a_page,
    allure3_claims=lambda name: True,  # it has read the results that the report was made from
)
