"""Failures by their causes, as text."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from allure_tui.analysis.causes import Cause
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.model.text import Line, plain, plural, some
from allure_tui.report.parts import and_more, attempt_line, attempt_strip, indented, message_lines, past_spans
from allure_tui.report.since import since_line, since_lines
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.history.since import Onsets, Since

MOST_OWNERS = 5
_MOST_CAUSES = 20
_TESTS_OF_A_CAUSE = 3


def tally(causes: Sequence[Cause]) -> str:
    """Return a count such as "18 tests, 2 causes"."""
    return f"{plural(sum(len(cause.failures) for cause in causes), 'test')}, {plural(len(causes), 'cause')}"


def cause_lines(causes: Sequence[Cause], run: Run, everything: bool = False) -> Iterator[Line]:
    """The largest causes with a few tests each; or `everything`, with each test's file."""
    retried = {test.survivor: test for test in run.store.retried() if test.survivor.failing}
    past = run.past
    onsets = run.onsets()
    shown = causes if everything else causes[:_MOST_CAUSES]
    listed = 0
    for cause in shown:
        failures = cause.first(len(cause.failures) if everything else _TESTS_OF_A_CAUSE)
        listed += len(failures)
        yield [(f"  {len(cause.failures):,} × ", "failed"), (cause.text, "strong"), *_how_many_are_new(cause)]
        yield from indented(cause_notes(cause))
        for number, failure in enumerate(failures):
            note = _attempts_note(retried.get(failure)) + past_spans(failure, past)
            yield attempt_line(failure, note, indent="    ")
            if since := own_onset(failure, cause, onsets):
                yield [("      ", "text"), *since_line(since)]
            if everything or failure.message not in (earlier.message for earlier in failures[:number]):
                yield from _message_if_it_adds(failure, cause)[: None if everything or number == 0 else 1]
            if everything:
                yield [(f"      {failure.file}", "dim")]
        yield from and_more(len(cause.failures), len(failures), indent="    ")
    if len(causes) > len(shown):
        yield [(f"  and {tally(causes[len(shown) :])} more", "dim")]
    if listed < sum(len(cause.failures) for cause in causes):
        yield [("  To list every one, give summary or gate --all-failures.", "dim")]


def cause_notes(cause: Cause, with_a_link: bool = True) -> Iterator[Line]:
    """Yield what its failures have in common beyond their message."""
    if cause.since:
        yield from since_lines(cause.since) if with_a_link else [since_line(cause.since)]
    if cause.cluster:
        yield [(cause.cluster, "warning")]
    if cause.owners:
        yield [(f"{owners_word(cause)} ", "dim"), (some(cause.owners, MOST_OWNERS), "text")]


def owners_word(cause: Cause) -> str:
    return "owner" if len(cause.owners) == 1 else "owners"


def own_onset(failure: Attempt, cause: Cause, onsets: "Onsets | None") -> "Since | None":
    """Return since when the test has failed, unless its cause has said that."""
    since = onsets.of_test(failure) if onsets else None
    return None if since and cause.since and since.first.title == cause.since.first.title else since


def _how_many_are_new(cause: Cause) -> Line:
    return [(f"  {len(cause.new):,} new", "failed")] if cause.new and len(cause.failures) > 1 else []


def _attempts_note(test: Test | None) -> Line:
    return [("  ", "text"), *attempt_strip(test)] if test else []


def _message_if_it_adds(failure: Attempt, cause: Cause) -> list[Line]:
    return [line for line in message_lines(failure, indent="      ") if plain(line).strip() not in cause.text]
