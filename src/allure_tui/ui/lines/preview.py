"""A first look at a test, a group or a rule."""

from collections.abc import Iterator

from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.gate.rules import Rule
from allure_tui.model.attempt import Attempt
from allure_tui.report.parts import and_more, title_spans
from allure_tui.report.wrap import spread
from allure_tui.retries.store import Test
from allure_tui.text import Line, Linked, duration, plural, status_span
from allure_tui.ui.lines.gate import behind_row, clipped, nothing_behind

_MOST_ROWS = 50
_HEIGHT_FOR_A_TITLE = 7
_LEAST_MESSAGE_ROWS = 2


def preview_lines(session: Session, subject: object, width: int, height: int) -> Iterator[Line]:
    if isinstance(subject, Test):
        yield from _test(session, subject, width, height)
    elif isinstance(subject, Heading):
        yield [(subject.text, "strong")]
        yield [(f"{plural(subject.tests, 'test')}, {subject.failing:,} failing. Enter folds and unfolds.", "dim")]
    elif isinstance(subject, Rule):
        yield from _rule(session, subject, width)
    else:
        yield [("No test is selected.", "dim")]


def _test(session: Session, test: Test, width: int, height: int) -> Iterator[Line]:
    """Its attempts, newest first, each with its message unless that is the same as the one above."""
    if height >= _HEIGHT_FOR_A_TITLE:
        yield [(text, "strong" if role == "text" else role) for text, role in title_spans(test.survivor)]
    numbered = list(enumerate(zip(test.attempts, test.oldest_first, strict=True), 1))
    newest_first = numbered[::-1][:_MOST_ROWS]
    message_rows = max(_LEAST_MESSAGE_ROWS, height - len(newest_first) - 1)
    last_message = ""
    for number, (attempt, arrival) in newest_first:
        yield Linked(_attempt_row(session, test, attempt, number, arrival, width), attempt)
        if attempt.message != last_message:
            yield from clipped(_message(attempt), width, message_rows)
            last_message = attempt.message
    yield from and_more(len(numbered), _MOST_ROWS, indent="")


def _attempt_row(session: Session, test: Test, attempt: Attempt, number: int, arrival: int, width: int) -> Line:
    status, role = status_span(attempt.status)
    digits = len(f"{session.view.size:,}")
    line = [
        (f"{number}  ", "dim"),
        (f"{status:<11}", role),
        (f"arrival {arrival + 1:<{digits},}  ", "text"),
        ("shown in report", "accent") if attempt is test.survivor else ("superseded", "dim"),
    ]
    if attempt.resolution:
        line.append((f" · {attempt.resolution}", "warning"))
    if attempt is session.marked:
        line.append((" · marked", "flip"))
    return spread(line, [(f" {duration(attempt.duration)}", "dim")], width)


def _message(attempt: Attempt) -> list[Line]:
    rows = [row for row in attempt.message.splitlines() if row.strip()]
    return [[(f"   {row.expandtabs(4)}", "text")] for row in rows]


def _rule(session: Session, rule: Rule, width: int) -> Iterator[Line]:
    arrivals = session.view.behind(rule, session.position)
    yield [(f"Behind {rule.name}", "strong")]
    for arrival in arrivals[:_MOST_ROWS].tolist():
        yield Linked(behind_row(session, arrival, width), session.view.run.store.attempts[arrival])
    yield from and_more(len(arrivals), _MOST_ROWS, indent="")
    if not len(arrivals):
        yield from nothing_behind(session)
