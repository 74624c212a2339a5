"""Two results side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from allure_tui.errors import Unreadable
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.model.fields import STARS
from allure_tui.report.parts import heading
from allure_tui.report.wrap import fit, wrap
from allure_tui.retries.dialects import Dialect
from allure_tui.text import GLYPHS, Line, clock, duration, first_line, shorten, status_span
from allure_tui.ui.lines.why import key_difference

_LABEL_WIDTH = 13
_STEPS_BEFORE, _STEPS_AFTER = 5, 30
_Flat = tuple[int, str, str]
"""A step's depth, name and status."""


def compare_lines(left: Attempt, right: Attempt, dialect: Dialect, width: int) -> Iterator[Line]:
    half = max(4, (width - _LABEL_WIDTH - 3) // 2)

    def row(label: str, first: Line, second: Line, differs: bool | None = None) -> Iterator[Line]:
        differs = first != second if differs is None else differs
        name = [(f"{'◆' if differs else ' '} {label}", "warning" if differs else "dim")]
        for a, b in zip_longest(wrap(first, half)[:8], wrap(second, half)[:8]):
            yield [
                *fit(name, _LABEL_WIDTH - 1),
                (" ", "text"),
                *fit(a or [], half),
                (" │ ", "dim"),
                *fit(b or [], half),
            ]
            name = []

    def texts(label: str, first: str, second: str, differs: bool | None = None) -> Iterator[Line]:
        if first or second:
            a, b = ([(shorten(text, 1000), "text")] for text in (first, second))
            yield from row(label, a, b, first != second if differs is None else differs)

    if parts := key_difference(left, right, dialect):
        yield [("Separate tests: ", "warning"), (f"{'; '.join(parts)}.", "text")]
    else:
        yield [("Attempts at one test: ", "strong"), ("their keys are equal.", "text")]
    try:
        pairs = list(zip_longest(_flatten(read_detail(left).body.steps), _flatten(read_detail(right).body.steps)))
    except Unreadable as error:
        parting = None
        yield [(f"The steps cannot be compared, since a file cannot be read now: {error}.", "warning")]
    else:
        same = "Both have the same steps, with the same statuses." if pairs else "Neither has steps."
        if (parting := _parting(pairs)) is None:
            yield [(same, "dim")]
        else:
            name = next(step[1] for step in pairs[parting] if step)
            yield [(f"They part at step {parting + 1:,}: ", "strong"), (name, "text")]
    yield []
    yield from texts("test", left.title, right.title)
    yield from row("status", [status_span(left.status)], [status_span(right.status)])
    yield from texts("message", left.message.strip(), right.message.strip())
    yield from texts("duration", duration(left.duration), duration(right.duration))
    yield from texts("start", _start(left), _start(right))
    for label in ("host", "thread"):
        yield from texts(label, left.label(label), right.label(label))
    yield from texts("file", left.file_name, right.file_name, differs=False)

    if names := dict.fromkeys(parameter.name for parameter in left.parameters + right.parameters):
        yield from heading("Parameters")
    for name in names:
        sides = [[p for p in attempt.parameters if p.name == name] for attempt in (left, right)]
        modes = {parameter.mode for side in sides for parameter in side}
        differs = [p.value for p in sides[0]] != [p.value for p in sides[1]]
        if "hidden" not in modes:
            a, b = (", ".join(STARS if "masked" in modes else p.shown for p in side) or "–" for side in sides)
            yield from texts(name, a, b, differs)
        elif differs:
            yield [("◆ A hidden parameter differs.", "warning")]

    if parting is None:
        return
    yield from heading("Steps")
    for number in range(max(0, parting - _STEPS_BEFORE), min(len(pairs), parting + _STEPS_AFTER)):
        first, second = map(_step_line, pairs[number])
        yield from row(f"step {number + 1:,}", first, second, number == parting)


def _start(attempt: Attempt) -> str:
    return "none" if attempt.start is None else clock(attempt.start)


def _flatten(steps: Sequence[Step], depth: int = 0) -> Iterator[_Flat]:
    for step in steps:
        yield depth, first_line(step.name), step.status
        yield from _flatten(step.steps, depth + 1)


def _parting(pairs: Sequence[tuple[_Flat | None, _Flat | None]]) -> int | None:
    """The first step that differs. A step that only failed because one inside it did gives way to that one."""
    found, depth = None, -1
    for number, (first, second) in enumerate(pairs):
        if max(step[0] for step in (first, second) if step) <= depth:
            break
        if first != second:
            found = number
            if not (first and second and first[:2] == second[:2]):
                break
            depth = first[0]
    return found


def _step_line(step: _Flat | None) -> Line:
    if step is None:
        return [("–", "dim")]
    depth, name, status = step
    return [(f"{'  ' * depth}{GLYPHS[status]} ", status), (name, "text")]
