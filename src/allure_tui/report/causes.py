"""The failures of a run by their causes, and its flaky tests."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import TYPE_CHECKING

from allure_tui.analysis.causes import Cause, by_name
from allure_tui.formats.registry import full_message
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.model.text import Line, Linked, brief, plain
from allure_tui.report.parts import (
    attempt_item,
    attempt_strip,
    mark_spans,
    message_lines,
    past_spans,
    quoted_lines,
    time_lost,
    title_spans,
)
from allure_tui.report.section import Item, Listing, Quoted, Row
from allure_tui.report.since import since_line, since_lines
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.history.since import Onsets, Since

HOW_TO_LIST_ALL: Line = [("To list every failure, add --all-failures to summary or gate.", "dim")]
_MOST_OWNERS = 5
_MOST_CAUSES = 20
_TESTS_OF_A_CAUSE = 3


def cause_rows(causes: Sequence[Cause], run: Run, everything: bool = False) -> list[Row]:
    """Return the first causes with a few tests each. With `everything`, list every test and its file."""
    retried = {test.survivor: test for test in run.store.retried() if test.survivor.failing}
    past = run.past
    onsets = run.onsets()

    def failure_items(cause: Cause) -> Iterator[Item]:
        failures = cause.first(len(cause.failures) if everything else _TESTS_OF_A_CAUSE)
        for number, failure in enumerate(failures):
            rows: list[Line] = []
            if since := _own_onset(failure, cause, onsets):
                rows.append(since_line(since))
            if everything or failure.message not in (earlier.message for earlier in failures[:number]):
                rows += _message_if_it_adds(failure, cause)[: None if everything or number == 0 else 1]
            if everything:
                rows += quoted_lines(failure.file, role="dim")
            yield attempt_item(failure, _attempts_note(retried.get(failure)) + past_spans(failure, past), rows)

    def cause_item(cause: Cause) -> Item:
        failures = Listing(list(failure_items(cause)), len(cause.failures), "test")
        return Item(_cause_line(cause), [*cause_notes(cause), failures])

    shown = causes if everything else causes[:_MOST_CAUSES]
    listing = Listing(list(map(cause_item, shown)), len(causes), "cause")
    if everything or (len(shown) == len(causes) and all(len(each.failures) <= _TESTS_OF_A_CAUSE for each in shown)):
        return [listing]
    return [listing, HOW_TO_LIST_ALL]


def _cause_line(cause: Cause) -> Line:
    new = f"  {len(cause.new):,} new" if cause.new and len(cause.failures) > 1 else ""
    return [(f"{len(cause.failures):,} × ", "failed"), (Quoted(cause.text), "strong"), (new, "failed")]


def cause_notes(cause: Cause, with_a_link: bool = True) -> Iterator[Line]:
    """Yield what the failures of a cause have in common, besides their message."""
    if cause.since:
        yield from since_lines(cause.since) if with_a_link else [since_line(cause.since)]
    if cause.cluster:
        yield [(cause.cluster, "warning")]
    if cause.owners:
        yield _owners_line(cause.owners)


def _owners_line(owners: Sequence[str]) -> Line:
    line = [("owner " if len(owners) == 1 else "owners ", "dim")]
    for number, owner in enumerate(owners[:_MOST_OWNERS]):
        line += [(", " if number else "", "text"), (Quoted(owner), "text")]
    if len(owners) > _MOST_OWNERS:
        line.append((f" and {len(owners) - _MOST_OWNERS:,} more", "text"))
    return line


def _own_onset(failure: Attempt, cause: Cause, onsets: "Onsets | None") -> "Since | None":
    """Return since when a test has failed, unless its cause began in the same run."""
    since = onsets.of_test(failure) if onsets else None
    return None if since and cause.since and since.first.title == cause.since.first.title else since


def _attempts_note(test: Test | None) -> Line:
    return [("  ", "text"), *attempt_strip(test)] if test else []


def _message_if_it_adds(failure: Attempt, cause: Cause) -> list[Line]:
    return [line for line in message_lines(failure) if plain(line).strip() not in cause.text]


def flaky_listing(tests: Sequence[Test], most: int, past: Past | None) -> Listing:
    """List the flaky tests that cost the most time, each with its first error."""
    costliest = nsmallest(most, tests, key=lambda test: (-test.time_lost, by_name(test.survivor)))
    return Listing([_flaky_item(test, past) for test in costliest], len(tests), "flaky test")


def _flaky_item(test: Test, past: Past | None) -> Item:
    last = test.survivor
    line = [*attempt_strip(test), (" ", "text"), *title_spans(last), *mark_spans(last)]
    if lost := time_lost(test.time_lost):
        line.append((f"  {lost}", "dim"))
    failure = test.failures[0]
    return Item(Linked(line + past_spans(last, past), failure), quoted_lines(brief(full_message(failure))))
