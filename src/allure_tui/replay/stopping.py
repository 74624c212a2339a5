"""Tell whether `allure run` stopped the tests, or may have, before a failure could be retried.

`allure run` kills the test command as soon as a fast-fail rule breaks. A retry that was under way is never written, so
the results show a plain failure, with next to nothing after it. Only a report that `allure run` made records the kill.
"""

from collections.abc import Sequence
from typing import NamedTuple

from allure_tui.formats.generated import KILLED, exit_code_behind
from allure_tui.model import scan
from allure_tui.model.attempt import GENERATED, Attempt, Folder
from allure_tui.model.signs import same_thread
from allure_tui.model.text.wording import SECOND
from allure_tui.verdict.judge import Judgement, Verdict
from allure_tui.verdict.run import Run

TIME_TO_KILL = 3 * SECOND
"""How long tests may go on after the failure. On a busy machine they were seen to go on for half of this."""


class Stop(NamedTuple):
    is_certain: bool
    """Whether a report records it."""
    cut_off: list[Attempt]
    """The failures whose retries may have been lost. With those passing, no fast-fail rule would be broken."""


def stop_in(run: Run, verdict: Verdict) -> Stop | None:
    """Return what shows that Allure stopped this run, or may have."""
    exit_codes = _exit_codes(run)
    killed = {folder for folder, code in exit_codes.items() if code == KILLED}
    breaches = [breach for breach in verdict.breaches if breach.rule.in_allure]
    if killed and (breaches or any(attempt.failing for attempt in scan.all_attempts(run.store))):
        failures = [each for each in _failures_behind(breaches) if each.folder in killed]
        return Stop(is_certain=True, cut_off=_if_decisive(_with_retries_left(run, failures, went_on=False), breaches))

    if run.rules_assumed or not any(breach.rule.fast for breach in breaches):
        return None
    failures = [each for each in _failures_behind(breaches) if exit_codes.get(each.folder) is None]
    last = _at_the_end(run, failures)
    cut_off = _if_decisive(_with_retries_left(run, last, went_on=len(last) < len(failures)), breaches)
    return Stop(is_certain=False, cut_off=cut_off) if cut_off else None


def _exit_codes(run: Run) -> dict[Folder, int | None]:
    """Return the exit code of the test command, for each generated report."""
    attempts = scan.all_attempts(run.store) if run.generated_versions else ()
    one_of_each = {attempt.folder: attempt for attempt in attempts if attempt.marks & GENERATED}
    return {folder: exit_code_behind(attempt) for folder, attempt in one_of_each.items()}


def _failures_behind(breaches: Sequence[Judgement]) -> list[Attempt]:
    offenders = (each for breach in breaches if breach.rule.fast for each in breach.offenders)
    return list(dict.fromkeys(each for each in offenders if each.failing))


def _at_the_end(run: Run, failures: list[Attempt]) -> list[Attempt]:
    """Return the failures that next to nothing followed in their folder.

    A runner writes its own report as it ends, so a failure in one was not cut off.
    """
    timed = [each for each in failures if each.has_start and (each.marks & GENERATED or not each.shares_its_file)]
    ends = {failure.folder: 0.0 for failure in timed}
    for attempt in scan.all_attempts(run.store) if timed else ():
        if attempt.folder in ends and attempt.has_start:
            ends[attempt.folder] = max(ends[attempt.folder], _end_of(attempt))
    return [failure for failure in timed if ends[failure.folder] - _end_of(failure) <= TIME_TO_KILL]


def _end_of(attempt: Attempt) -> float:
    return (attempt.start or 0) + attempt.duration


def _with_retries_left(run: Run, failures: list[Attempt], went_on: bool) -> list[Attempt]:
    """Return the failures that the runner might have tried again.

    `went_on` says that the run went on past another failure. If nothing was retried even so, the runner does not retry.
    """
    if not failures:
        return []
    attempts_at = {test.survivor: len(test.arrivals) for test in scan.retried_tests(run.store)}
    most_attempts = run.max_attempts or max(attempts_at.values(), default=1 if went_on else 2)
    left = [failure for failure in failures if attempts_at.get(failure, 1) < most_attempts]
    return _not_passed_over(run, left)


def _not_passed_over(run: Run, failures: list[Attempt]) -> list[Attempt]:
    """Leave out the failures after which pytest went on to another test, since it retries a test at once."""
    of_pytest = {failure for failure in failures if failure.label("framework") == "pytest"}
    if not of_pytest:
        return failures
    since = min(map(_end_of, of_pytest))
    later = [each for each in scan.all_attempts(run.store) if (each.start or 0) >= since]
    last_on = {_worker_of(each): each for each in sorted(later, key=_end_of)}

    def is_passed_over(failure: Attempt) -> bool:
        last = last_on.get(_worker_of(failure), failure)
        return same_thread(failure, last) and _end_of(last) > _end_of(failure)

    return [failure for failure in failures if not (failure in of_pytest and is_passed_over(failure))]


def _worker_of(attempt: Attempt) -> object:
    return attempt.folder, attempt.label("host"), attempt.label("thread")


def _if_decisive(failures: list[Attempt], breaches: Sequence[Judgement]) -> list[Attempt]:
    """Return the failures, unless the other failures break a fast-fail rule by themselves."""
    mended = set(failures)
    is_red_anyway = any(_is_broken_without(breach, mended) for breach in breaches if breach.rule.fast)
    return [] if is_red_anyway else failures


def _is_broken_without(breach: Judgement, mended: set[Attempt]) -> bool:
    """Whether a rule would still be broken if these tests had passed. One that lacks tests may yet have got them."""
    rule = breach.rule
    if not breach.offenders:
        return False
    passes = sum(offender in mended for offender in breach.offenders)
    totals = list(breach.totals)
    for index, counter in enumerate(rule.counters):
        totals[index] += -passes if counter.harmful else passes
    return not rule.holds(totals)
