"""Sort out the tests that several reports hold: the legs of a matrix are separate tests, and a rerun is newer.

A report knows no start for each test, so the evidence is in the reports as wholes. Those of one input, host and system
make a *job*. A report or a job is a *rerun* if all that it ran had failed in one before it. Apart from reruns, a test
is in another leg if it is in another job, or in a report that ran at the same time.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import zip_longest
from operator import attrgetter

from msgspec import structs

from allure_tui.model.attempt import IN_A_REPORT, NO_SIGN_OF_A_RETRY, RERUN, Attempt, Origin, Variant, pack_identity
from allure_tui.model.key import KEY_BYTES, key_in_allure, key_in_leg
from allure_tui.retries import scan
from allure_tui.retries.signals import are_in_one_report
from allure_tui.retries.store import RetryStore
from allure_tui.text.names import differing_words
from allure_tui.text.wording import shared_length

_Test = tuple[bytes, str]
"""A key without its leg, and an environment."""

_EARLIEST_REAL_START = 10**11
"""Jest gives a file that did not load the time 0."""
_PRECISION_MS = 1000
"""Many timestamps are in whole seconds."""
_MOST_LEGS_COMPARED = 100


def has_namesakes(store: RetryStore) -> bool:
    """Whether we tell apart some tests that Allure takes for one."""
    return max(map(len, filter(None, map(attrgetter("key"), store.attempts))), default=0) > KEY_BYTES


def namesakes_in(store: RetryStore) -> list[list[int]]:
    """Return the arrivals of each set of tests that Allure takes for one, such as the legs of a matrix."""
    found: dict[_Test, list[int]] = {}
    for arrival, attempt in enumerate(scan.all_attempts(store)):
        if attempt.key and len(attempt.key) > KEY_BYTES:
            found.setdefault((key_in_allure(attempt.key), attempt.environment.id), []).append(arrival)
    return list(found.values())


def _is_in_a_leg(attempt: Attempt) -> bool:
    return attempt.key is not None and len(attempt.key) > KEY_BYTES and key_in_leg(attempt.key, None) != attempt.key


def sort_out_reports(store: RetryStore, again: bool = False) -> dict[Attempt, Attempt]:
    """Return a corrected copy of each attempt whose leg or marks are not as the reports now show.

    `again` says that some attempts are such copies, which may have to be undone.
    """
    if not again and not _repeats_across_reports(store):
        return {}
    holders: dict[_Test, list[_Report]] = {}
    for report in _reports_in(store):
        for test in report.attempts:
            holders.setdefault(test, []).append(report)
    corrections: dict[Attempt, Attempt] = {}
    for test, reports in holders.items():
        legs = _legs_of(test, reports)
        for leg, variant in zip(legs, _variants_of(legs), strict=True):
            for report, following in zip_longest(leg, leg[1:]):
                marks = _marks_for(test, report, following)
                for attempt in report.attempts[test]:
                    if copy := _corrected(attempt, variant, marks):
                        corrections[attempt] = copy
    return corrections


def _repeats_across_reports(store: RetryStore) -> bool:
    for test in scan.retried_tests_whose(store, lambda attempts: not are_in_one_report(attempts)):
        if any(attempt.marks & IN_A_REPORT for attempt in test.as_they_arrived):
            return True
    return False


def _test_of(attempt: Attempt) -> _Test:
    return key_in_leg(attempt.key or b"", None), attempt.environment.id


class _Part:
    """Some of the results: a report, or a job."""

    def __init__(self) -> None:
        self.attempts: dict[_Test, list[Attempt]] = {}
        self.is_a_rerun = False

    def add(self, attempt: Attempt) -> None:
        self.attempts.setdefault(_test_of(attempt), []).append(attempt)

    @cached_property
    def ran(self) -> set[_Test]:
        """A rerun may list the tests that it left out as skipped."""
        return {test for test, each in self.attempts.items() if any(one.status != "skipped" for one in each)}

    @cached_property
    def failed(self) -> set[_Test]:
        return {test for test, each in self.attempts.items() if any(one.may_have_failed for one in each)}

    @cached_property
    def start(self) -> float:
        """Infinite if it is not known."""
        return min((attempt.start or 0 for attempt in self._timed), default=math.inf)

    @cached_property
    def _timed(self) -> list[Attempt]:
        firsts = (each[0] for each in self.attempts.values())
        return [attempt for attempt in firsts if (attempt.start or 0) > _EARLIEST_REAL_START]

    @property
    def order(self) -> tuple[float, int, int]:
        """With no times to go by, a rerun comes after the part that has more tests, or more failures."""
        return self.start, -len(self.ran), -len(self.failed)

    def suite_of(self, test: _Test) -> str:
        return self.attempts[test][0].suite


class _Job(_Part):
    def __init__(self, origin: Origin) -> None:
        super().__init__()
        self.origin = origin
        self.reports: list[_Report] = []

    @cached_property
    def failed_suites(self) -> set[str]:
        """The suites that a runner which retries whole classes or files would repeat. Empty if that would be all."""
        failed = set(map(self.suite_of, self.failed))
        return failed if failed != set(map(self.suite_of, self.ran)) else set()

    def calls_for_a_rerun(self, test: _Test, later: "_Job") -> bool:
        """Whether the test failed here, or its suite did. If the later job repeats all of this one, it is a leg."""
        systems = {self.origin.system, later.origin.system} - {""}
        if len(systems) > 1 or test not in self.attempts or (not self.is_a_rerun and self.ran <= later.ran):
            return False
        if test in self.failed:
            return True
        return self.start < later.start < math.inf and self.suite_of(test) in self.failed_suites


class _Report(_Part):
    def __init__(self, file: str, job: _Job) -> None:
        super().__init__()
        self.file = file
        self.job = job
        self._shares_with: dict[_Report, bool] = {}

    @cached_property
    def stop(self) -> float:
        """When the report's last suite ended, by the suite's own time or else by the sum of its tests' times."""
        suites = {attempt.start or 0: attempt for attempt in self._timed}
        tests: Counter[float] = Counter()
        for attempt in self._timed:
            tests[attempt.start or 0] += round(attempt.duration)
        stops = (start + (_origin_of(attempt).duration or tests[start]) for start, attempt in suites.items())
        return max(stops, default=-math.inf)

    def overlaps(self, later: "_Report") -> bool:
        return later.start < self.stop - _PRECISION_MS

    def is_run_again_in(self, later: "_Report") -> bool:
        """Whether most tests of the smaller one are in the other too."""
        if later not in self._shares_with:
            shared = self.ran & later.ran
            self._shares_with[later] = 2 * len(shared) > min(len(self.ran), len(later.ran))
        return self._shares_with[later]


def _origin_of(attempt: Attempt) -> Origin:
    return attempt.identity.origin or Origin()


def _reports_in(store: RetryStore) -> list[_Report]:
    """Return the reports in the order in which they ran, knowing which of them and of their jobs are reruns."""
    jobs: dict[object, _Job] = {}
    reports: dict[object, _Report] = {}
    for attempt in scan.all_attempts(store):
        if not (attempt.marks & IN_A_REPORT and attempt.key):
            continue
        file = (attempt.folder, attempt.file_name)
        if file not in reports:
            origin = _origin_of(attempt)
            job = jobs.setdefault((attempt.folder, origin.host, origin.system), _Job(origin))
            reports[file] = _Report(attempt.file, job)
            job.reports.append(reports[file])
        reports[file].add(attempt)
        reports[file].job.add(attempt)
    _find_reruns(sorted(jobs.values(), key=lambda job: job.order))
    return sorted(reports.values(), key=lambda report: report.order)


def _find_reruns(jobs: list[_Job]) -> None:
    earlier: dict[_Test, list[_Job]] = {}
    for job in jobs:
        job.is_a_rerun = bool(job.ran) and all(
            any(other.calls_for_a_rerun(test, job) for other in earlier.get(test, ())) for test in job.ran
        )
        for test in job.ran:
            earlier.setdefault(test, []).append(job)
        failed: set[_Test] = set()
        for report in sorted(job.reports, key=lambda report: report.order):
            report.is_a_rerun = bool(report.ran) and report.ran <= failed
            failed |= report.failed


def _legs_of(test: _Test, reports: list[_Report]) -> list[list[_Report]]:
    """Share out the reports that hold the test. Each leg has its reports in the order in which they ran."""
    legs: list[list[_Report]] = []
    for report in reports:
        possible = [leg for leg in legs[-_MOST_LEGS_COMPARED:] if _goes_on_in(test, leg[-1], report)]
        if possible:
            nearest = max(possible, key=lambda leg: _nearness(leg[-1], report))
            nearest.append(report)
        else:
            legs.append([report])
    return sorted(legs, key=lambda leg: leg[0].file)


def _goes_on_in(test: _Test, earlier: _Report, later: _Report) -> bool:
    """Whether the later report is of the same leg."""
    if earlier.job is not later.job:
        return later.job.is_a_rerun and (test not in later.ran or earlier.job.calls_for_a_rerun(test, later.job))
    repeats_only_a_part = later.is_a_rerun and len(later.ran) < len(earlier.ran)
    return repeats_only_a_part or not earlier.overlaps(later)


def _nearness(earlier: _Report, later: _Report) -> tuple[bool, int]:
    return earlier.job.origin.host == later.job.origin.host, shared_length(earlier.file, later.file)


def _marks_for(test: _Test, report: _Report, following: _Report | None) -> int:
    """Return what the next report of the leg makes of this one's attempts."""
    if following is None or test not in report.failed or test not in following.ran:
        return 0
    if following.is_a_rerun or following.job is not report.job:
        return RERUN
    is_a_tie = report.start == following.start  # which has a finding of its own
    return 0 if is_a_tie or report.is_run_again_in(following) else NO_SIGN_OF_A_RETRY


def _variants_of(legs: list[list[_Report]]) -> Iterable[Variant | None]:
    if len(legs) == 1:
        return [None]
    names = _names_of([leg[0] for leg in legs])
    return [Variant(name, number, len(legs)) for number, name in enumerate(names)]


def _names_of(reports: list[_Report]) -> list[str]:
    """Name each leg by its folder, else by its system, else by its file. A host's name seldom lasts."""
    paths = [report.file.split("/") for report in reports]
    folders = differing_words([path[:-1] for path in paths], "/")
    systems = differing_words([report.job.origin.system.split() for report in reports], " ")
    for names in (folders, systems):
        if all(names) and len(set(names)) == len(names):
            return names
    return differing_words(paths, "/")


def _corrected(attempt: Attempt, leg: Variant | None, marks: int) -> Attempt | None:
    marks |= attempt.marks & ~RERUN
    if marks == attempt.marks and not leg and not _is_in_a_leg(attempt):
        return None
    identity = attempt.identity
    if marks == attempt.marks and identity.leg == leg:
        return None
    identity.leg = leg
    key = key_in_leg(attempt.key or b"", leg.number if leg else None)
    return structs.replace(attempt, key=key, packed_identity=pack_identity(identity), marks=marks)
