"""What became of a rerun, in a row of the list and in the preview."""

from collections.abc import Iterator

from allure_tui.explorer.reruns import Reruns
from allure_tui.model.attempt import Attempt
from allure_tui.text import Line, Linked, duration, status_span
from allure_tui.text.wrap import fit, spread

_MOST_ROWS = 3


def rerun_mark(reruns: Reruns, test: Attempt) -> Line:
    fate = reruns.fate_of(test)
    if fate is None:
        return []
    attempts = reruns.attempts[test]
    failures = sum(attempt.may_have_failed for attempt in attempts)
    if fate == "running":
        return [(f" running… {failures} of {len(attempts)} failed" if attempts else " running…", "accent")]
    if len(attempts) > 1:
        return [(f" failed {failures} of {len(attempts)} reruns", "failed" if failures else "passed")]
    if fate == "failed":
        return [(" still failing" if test.failing else " failed on rerun", "failed")]
    return [(f" {fate} on rerun", "passed" if fate == "passed" else "warning")]


def rerun_rows(reruns: Reruns, test: Attempt, width: int) -> Iterator[Line]:
    """Yield its newest reruns, the failures first, each with its cause if that is another."""
    newest_first = list(enumerate(reruns.attempts.get(test, ()), 1))[::-1]
    newest_first.sort(key=lambda each: not each[1].may_have_failed)
    for number, attempt in newest_first[:_MOST_ROWS]:
        label = f"rerun {number}  " if len(newest_first) > 1 else "rerun  "
        line = [(label, "accent"), status_span(attempt.status)]
        yield Linked(spread(line, [(f" {duration(attempt.duration)}", "dim")], width), attempt)
        if attempt.failing and attempt.cause != test.cause:
            yield fit([(f"  {attempt.headline}", "failed")], width)
