"""Actions that open a page about the selection or the run, or copy from it."""

from collections.abc import Callable, Iterable
from functools import wraps

from allure_tui.desk.desk import Desk
from allure_tui.errors import Unreadable
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.panels.page import Page
from allure_tui.retries.store import Test
from allure_tui.text import Line, first_line, sanitise
from allure_tui.ui.lines.compare import compare_lines
from allure_tui.ui.lines.detail import run_info_lines
from allure_tui.ui.lines.why import why_lines

_MOST_COPIED = 70_000
"""Terminals drop a longer OSC 52 sequence without a word."""


def _on_selection(action: Callable[[Desk, Attempt, Test], None]) -> Callable[[Desk], None]:
    @wraps(action)
    def act(desk: Desk) -> None:
        if desk.attempt and (arrival := desk.session.arrival_of(desk.attempt)) is not None:
            test = desk.session.view.run.store.test(arrival, max(desk.session.position, arrival + 1))
            action(desk, desk.attempt, test)
        else:
            desk.tell("Select a test first.")

    return act


@_on_selection
def why(desk: Desk, attempt: Attempt, test: Test) -> None:
    findings, dialect = desk.session.findings, desk.session.view.run.store.dialect

    def lines(width: int) -> Iterable[Line]:
        return why_lines(test, dialect, findings.result.about(test) if findings.result else [])

    desk.open(Page("Why this group?", lines, lambda: findings.result))


@_on_selection
def mark(desk: Desk, attempt: Attempt, test: Test) -> None:
    desk.session.marked = None if desk.session.marked is attempt else attempt
    desk.tell("Marked. Select another result, and press c to compare the two." if desk.session.marked else "Unmarked.")


@_on_selection
def compare(desk: Desk, attempt: Attempt, test: Test) -> None:
    session, dialect = desk.session, desk.session.view.run.store.dialect
    if session.marked and session.marked is not attempt:
        pair, session.marked = [session.marked, attempt], None
    else:
        pair = test.attempts[-2:] if attempt is test.survivor else [attempt, test.survivor]
    if len(pair) == 2:
        desk.open(Page("Compare", lambda width: compare_lines(pair[0], pair[1], dialect, width)))
    else:
        desk.tell("It has one attempt. To compare two results: m on one, then c on the other.")


def explain(desk: Desk) -> None:
    session = desk.session

    def lines(width: int) -> Iterable[Line]:
        waiting = "Working it out…" if session.view.size else "No result has been read yet."
        return session.analysis.result.lines if session.analysis.result else [[(waiting, "dim")]]

    desk.open(Page("Explain", lines, lambda: session.analysis.result))


def run_info(desk: Desk) -> None:
    info = desk.session.info
    info.drop()  # these files are not watched

    def lines(width: int) -> Iterable[Line]:
        return list(run_info_lines(info.result))[1:] if info.result else [[("Reading…", "dim")]]

    desk.open(Page("The run", lines, lambda: info.result))


@_on_selection
def copy_name(desk: Desk, attempt: Attempt, test: Test) -> None:
    _copy(desk, "name", attempt.name)


@_on_selection
def copy_path(desk: Desk, attempt: Attempt, test: Test) -> None:
    _copy(desk, "path", attempt.file)


@_on_selection
def copy_trace(desk: Desk, attempt: Attempt, test: Test) -> None:
    try:
        body = read_detail(attempt).body
    except Unreadable as error:
        desk.tell(f"{attempt.file} cannot be read now: {error}.", "warning")
    else:
        _copy(desk, "trace", "\n\n".join(filter(None, (body.message, body.trace))))


def _copy(desk: Desk, what: str, text: str) -> None:
    if not text:
        desk.tell(f"This attempt has no {what}.")
        return
    desk.copy("\n".join(sanitise(line.expandtabs(4)) for line in text[:_MOST_COPIED].splitlines()))
    desk.tell(f"Copied the {'start of the ' * (len(text) > _MOST_COPIED)}{what}: {first_line(text, 50)}")
