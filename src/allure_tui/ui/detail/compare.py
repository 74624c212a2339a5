"""Two results side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.model.fields import Parameter
from allure_tui.report.parts import heading
from allure_tui.retries.dialects import Dialect
from allure_tui.text import GLYPHS, Line, clock, duration, first_line, shorten, status_span
from allure_tui.text.masking import STARS
from allure_tui.text.wrap import fit, wrap
from allure_tui.ui.detail.why import key_difference

_LABEL_WIDTH = 13
_DIVIDER = " │ "
_MOST_ROWS_OF_A_VALUE = 8
_LONGEST_TEXT = 1000
_STEPS_BEFORE = 5
_STEPS_AFTER = 30
"""How many steps are shown around the one at which the two results part."""


class _FlatStep(NamedTuple):
    depth: int
    name: str
    status: str


_StepPair = tuple[_FlatStep | None, _FlatStep | None]
"""The steps that the two results have at one place. One of them may have run out of steps."""


class _Columns:
    """Lays out a label and two values in a given width."""

    def __init__(self, width: int) -> None:
        self._value_width = max(4, (width - _LABEL_WIDTH - len(_DIVIDER)) // 2)

    def row(self, label: str, left: Line, right: Line, differs: bool) -> Iterator[Line]:
        """The values, wrapped side by side. The label is marked if they differ."""
        margin = [(f"◆ {label}", "warning")] if differs else [(f"  {label}", "dim")]
        for left_part, right_part in zip_longest(self._wrap(left), self._wrap(right)):
            yield [
                *fit(margin, _LABEL_WIDTH - 1),
                (" ", "text"),
                *fit(left_part or [], self._value_width),
                (_DIVIDER, "dim"),
                *fit(right_part or [], self._value_width),
            ]
            margin = []

    def texts(self, label: str, left: str, right: str, differs: bool | None = None) -> Iterator[Line]:
        """A row of two texts, or nothing if both are empty. They are compared, unless `differs` is given."""
        if not left and not right:
            return
        if differs is None:
            differs = left != right
        left_line = [(shorten(left, _LONGEST_TEXT), "text")]
        right_line = [(shorten(right, _LONGEST_TEXT), "text")]
        yield from self.row(label, left_line, right_line, differs)

    def _wrap(self, value: Line) -> list[Line]:
        return wrap(value, self._value_width)[:_MOST_ROWS_OF_A_VALUE]


def compare_lines(one: AttemptDetail, other: AttemptDetail, dialect: Dialect, width: int) -> Iterator[Line]:
    """Whether the two are one test and where their steps part; then their facts, parameters and steps."""
    left = one.attempt
    right = other.attempt
    pairs = list(zip_longest(_flatten(one.content.body.steps), _flatten(other.content.body.steps)))
    parting = _parting(pairs)
    yield _key_line(left, right, dialect)
    yield _parting_line(pairs, parting)
    yield []
    columns = _Columns(width)
    yield from _fact_rows(left, right, columns)
    yield from _parameter_rows(left, right, columns)
    if parting is not None:
        yield from _step_rows(pairs, parting, columns)


def _key_line(left: Attempt, right: Attempt, dialect: Dialect) -> Line:
    differences = key_difference(left, right, dialect)
    if differences:
        return [("Separate tests: ", "warning"), (f"{'; '.join(differences)}.", "text")]
    return [("Attempts at one test: ", "strong"), ("their keys are equal.", "text")]


def _fact_rows(left: Attempt, right: Attempt, columns: _Columns) -> Iterator[Line]:
    yield from columns.texts("test", left.title, right.title)
    yield from columns.row(
        "status", [status_span(left.status)], [status_span(right.status)], differs=left.status != right.status
    )
    yield from columns.texts("message", left.message.strip(), right.message.strip())
    yield from columns.texts("duration", duration(left.duration), duration(right.duration))
    yield from columns.texts("start", _start(left), _start(right))
    for label in ("host", "thread"):
        yield from columns.texts(label, left.label(label), right.label(label))
    yield from columns.texts("file", left.file_name, right.file_name, differs=False)


def _start(attempt: Attempt) -> str:
    return "none" if attempt.start is None else clock(attempt.start)


def _parameter_rows(left: Attempt, right: Attempt, columns: _Columns) -> Iterator[Line]:
    """A row for each name. A parameter that is a secret on one side is kept secret on both."""
    names = dict.fromkeys(parameter.name for parameter in left.parameters + right.parameters)
    if names:
        yield from heading("Parameters")
    for name in names:
        on_left = [parameter for parameter in left.parameters if parameter.name == name]
        on_right = [parameter for parameter in right.parameters if parameter.name == name]
        modes = {parameter.mode for parameter in on_left + on_right}
        differs = _values(on_left) != _values(on_right)
        if "hidden" not in modes:
            masked = "masked" in modes
            yield from columns.texts(
                name, left.masked(_listed(on_left, masked)), right.masked(_listed(on_right, masked)), differs
            )
        elif differs:
            yield [("◆ A hidden parameter differs.", "warning")]


def _values(parameters: list[Parameter]) -> list[str | None]:
    return [parameter.value for parameter in parameters]


def _listed(parameters: list[Parameter], masked: bool) -> str:
    values = [STARS if masked else parameter.shown for parameter in parameters]
    return ", ".join(values) or "–"


def _flatten(steps: Sequence[Step], depth: int = 0) -> Iterator[_FlatStep]:
    for step in steps:
        yield _FlatStep(depth, first_line(step.name), step.status)
        yield from _flatten(step.steps, depth + 1)


def _parting(pairs: Sequence[_StepPair]) -> int | None:
    """The index of the first step that differs. One that only failed because a step inside it did gives way to that."""
    parting = None
    parting_depth = -1
    for index, (left, right) in enumerate(pairs):
        depth = max(step.depth for step in (left, right) if step)
        if depth <= parting_depth:  # no longer inside the step that was found
            break
        if left == right:
            continue
        parting = index
        parting_depth = depth
        if not _are_one_step(left, right):
            break
    return parting


def _are_one_step(left: _FlatStep | None, right: _FlatStep | None) -> bool:
    """Whether they differ in no more than their status."""
    if left is None or right is None:
        return False
    return left.depth == right.depth and left.name == right.name


def _parting_line(pairs: Sequence[_StepPair], parting: int | None) -> Line:
    if not pairs:
        return [("Neither has steps.", "dim")]
    if parting is None:
        return [("Both have the same steps, with the same statuses.", "dim")]
    name = next(step.name for step in pairs[parting] if step)
    return [(f"They part at step {parting + 1:,}: ", "strong"), (name, "text")]


def _step_rows(pairs: Sequence[_StepPair], parting: int, columns: _Columns) -> Iterator[Line]:
    yield from heading("Steps")
    first = max(0, parting - _STEPS_BEFORE)
    for index, (left, right) in enumerate(pairs[first : parting + _STEPS_AFTER], first):
        yield from columns.row(f"step {index + 1:,}", _step_line(left), _step_line(right), differs=index == parting)


def _step_line(step: _FlatStep | None) -> Line:
    if step is None:
        return [("–", "dim")]
    indent = "  " * step.depth
    return [(f"{indent}{GLYPHS[step.status]} ", step.status), (step.name, "text")]
