"""Gather the failures that no rule sees, each as the attempt that a rule would have counted."""

from collections.abc import Iterator

from msgspec import structs

from allure_tui.config.classify import Classifier
from allure_tui.gate.doubts import HiddenFailure
from allure_tui.gate.rules import RESOLVED
from allure_tui.model.attempt import MESSAGE_KEPT, Attempt, Identity, pack_identity
from allure_tui.retries import scan
from allure_tui.retries.repeats import Repeats
from allure_tui.retries.store import RetryStore
from allure_tui.run.outside_errors import StandingError

_OF_THE_SAME_TEST = ("skip-hides-failure", "tied-start", "missing-start")


def hidden_failures(
    store: RetryStore, repeats: Repeats, errors: list[StandingError], classifier: Classifier
) -> list[HiddenFailure]:
    """Return those that are neither muted nor accepted. Raises InputError if the config fails on one."""
    of_tests = [*_superseded(repeats), *_not_counted_as_failing(store, repeats, errors)]
    not_failing = [each for each in of_tests if not each.failure.failing]
    for each in not_failing:
        each.failure = structs.replace(each.failure, status="broken", hidden_from=0)
    of_errors = [list(_as_failures(error)) for error in errors]
    classifier.classify([each.failure for each in not_failing])
    classifier.classify([each.failure for alternatives in of_errors for each in alternatives])

    # An error counts once, and is muted only if it is for all the tests behind it.
    least_hidden = [min(alternatives, key=_how_hidden) for alternatives in of_errors]
    return [each for each in of_tests + least_hidden if not each.failure.hidden_from & RESOLVED]


def _how_hidden(hidden: HiddenFailure) -> tuple[int, int]:
    mask = hidden.failure.hidden_from
    return mask & RESOLVED, mask.bit_count()


def _superseded(repeats: Repeats) -> Iterator[HiddenFailure]:
    for failure, test, oddity in repeats.unretried:
        yield HiddenFailure(oddity.code, oddity.text, failure, test.survivor, oddity.code in _OF_THE_SAME_TEST)


def _not_counted_as_failing(
    store: RetryStore, repeats: Repeats, errors: list[StandingError]
) -> Iterator[HiddenFailure]:
    """Yield the survivors that failed under another status. One that shows its fixture's error is that error."""
    behind_an_error = {test for error in errors for test in error.tests}
    for survivor in scan.survivors_with(store, "unknown", "skipped"):
        if not survivor.may_have_failed or repeats.runs.is_left_over(survivor):
            continue
        if survivor.status == "unknown":
            reason = "it did not finish, or has a status that Allure does not know"
            yield HiddenFailure("unknown-status", reason, survivor, survivor, replaces_it=True)
        elif survivor not in behind_an_error:
            reason = "it failed and was written as skipped, and no retry followed"
            yield HiddenFailure("skip-hides-failure", reason, survivor, survivor, replaces_it=True)


def _as_failures(standing: StandingError) -> Iterator[HiddenFailure]:
    """Yield the error as a failure of each test behind it, so that a resolution or a filter for those applies."""
    error = standing.error
    reason = "a global error" if error.fixture is None else f"the fixture {error.fixture} failed"
    message = error.message[: MESSAGE_KEPT - 1]  # the rest of a longer one would be looked for in the test's file
    for test in standing.tests or [_test_for(standing)]:
        failure = structs.replace(
            test,
            status="broken",
            message=message,
            duration=0,
            marks=0,
            hidden_from=0,
            file_name=standing.file.name,
            folder=standing.file.folder,
        )
        yield HiddenFailure("error-outside-tests", reason, failure)


def _test_for(standing: StandingError) -> Attempt:
    """Make up a test for an error that has none behind it."""
    name = standing.error.scope or standing.error.fixture or "(outside any test)"
    identity = pack_identity(Identity("", name, "", "", ""))
    return Attempt("broken", standing.error.time, 0, "", "", None, identity, b"", b"")
