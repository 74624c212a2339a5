"""What the earlier runs say of one test, in a few words."""

from allure_tui.history.past import Past
from allure_tui.history.record import WINDOW, Entry, Record
from allure_tui.model.attempt import Attempt
from allure_tui.text import GLYPHS, Line, Span
from allure_tui.text.lines import FLAKY

_MOST_IN_STRIP = 10


def past_spans(attempt: Attempt, past: Past | None) -> Line:
    """The words, and a strip of the earlier runs."""
    if not past:
        return []
    record = past.record_of(attempt)
    words = [(f"  {text}", role) for text, role in past_words(attempt, record)]
    return [*words, ("  earlier ", "dim"), *runs_strip(record)] if record.entries else words


def record_line(attempt: Attempt, past: Past) -> Line:
    """A strip of all the recent runs, and then the words."""
    record = past.record_of(attempt)
    earlier = [("earlier ", "dim"), *runs_strip(record, WINDOW)] if record.entries else [("in no earlier run", "dim")]
    return [*earlier, *((f"  {text}", role) for text, role in past_words(attempt, record))]


def past_words(attempt: Attempt, record: Record) -> Line:
    """Whether its failure is new, and whether it is known to be flaky."""
    words = []
    if attempt.failing:
        runs = record.failing_runs
        words.append((f"failing for {runs + 1:,} runs", "dim") if runs else ("new", "failed"))
    if record.flakes:
        words.append((f"flaky in {record.flaky_share}", "flip"))
    return words


def runs_strip(record: Record, most: int = _MOST_IN_STRIP) -> Line:
    """Return one sign for each earlier run, oldest first."""
    return [_cell(entry) for entry in reversed(record.by_run[:most])]


def _cell(entry: Entry | None) -> Span:
    if entry is None:
        return "·", "dim"
    return (FLAKY, "flip") if entry.passed_on_a_retry else (GLYPHS[entry.status], entry.status)
