"""Two results side by side, and why they are or are not attempts at one test."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.model.dialects import Dialect
from allure_tui.model.fields import Parameter
from allure_tui.model.signs import parameter_differences
from allure_tui.model.store import Test
from allure_tui.model.text import GLYPHS, Line, Linked, clock, duration, first_line, plural, shorten, status_span
from allure_tui.model.text.masking import STARS
from allure_tui.model.text.wrap import fit, wrap
from allure_tui.report.detail import pair_lines, shown_parameters, title_line
from allure_tui.report.parts import and_more
from allure_tui.report.section import heading
from allure_tui.verdict.findings.finding import Finding

_MOST_ATTEMPTS = 100
_MOST_CASES = 3

_LABEL_WIDTH = 13
_DIVIDER = " │ "
_MOST_ROWS_OF_A_VALUE = 8
_LONGEST_TEXT = 1000
_STEPS_BEFORE = 5
_STEPS_AFTER = 30
"""How many steps are shown around the one at which the two results part."""


def why_lines(test: Test, dialect: Dialect, findings: Sequence[Finding]) -> Iterator[Line]:
    """Yield what a test's key is made of, why its last attempt counts, and the `findings` about it."""
    yield title_line(test.survivor)
    yield from _key_section(test.survivor, dialect)
    yield from _survivor_section(test, dialect)
    for finding in findings:
        yield from _finding_section(finding, test)
    yield []
    yield [("To see why two results are separate tests, mark one from the : menu, and press c on the other.", "dim")]


def _key_section(attempt: Attempt, dialect: Dialect) -> Iterator[Line]:
    if generated := attempt.generated:
        yield from heading(f"Its key in the Allure {generated.version} report")
        yield [("  The report has grouped its attempts, and has not kept all that the key was made of.", "text")]
        yield from pair_lines([("key", generated.retry_hash)] if generated.retry_hash else [])
        return
    yield from heading(f"Its key in {dialect.release}")
    key = dialect.retry_hash(attempt)
    if key:
        yield from pair_lines([*_key_parts(attempt, dialect), ("key", key)])
    else:
        yield [(f"  It has no {dialect.needs}, so it has no key and is a test of its own.", "warning")]


def _key_parts(attempt: Attempt, dialect: Dialect) -> Iterator[tuple[str, str]]:
    field, value = dialect.case_of(attempt)
    yield field, value.removeprefix("ALLURE_ID=")
    if instance := attempt.identity.instance:
        yield "kept apart", f"as {instance}, from tests to which Allure gives this key too"
    if not dialect.hashes_parameters:
        yield "parameters", "not used: the adapter's historyId is the whole key"
        return
    yield from _parameter_parts(attempt, dialect)
    if dialect.splits_environments:
        yield "environment", attempt.environment.id


def _parameter_parts(attempt: Attempt, dialect: Dialect) -> Iterator[tuple[str, str]]:
    if not attempt.parameters:
        yield "parameters", "none"
    for parameter in shown_parameters(attempt.shown_parameters):
        if parameter.excluded:
            yield "excluded", parameter.name
        elif dialect.splits_environments and not parameter.is_text:
            yield "parameter", f"{parameter.name} = {parameter.shown}  (not text, so any value is equal)"
        else:
            yield "parameter", f"{parameter.name} = {parameter.shown}"
    hidden = [parameter for parameter in attempt.parameters if parameter.mode == "hidden" and not parameter.excluded]
    if hidden:
        yield "parameter", f"{len(hidden)} hidden"


def _survivor_section(test: Test, dialect: Dialect) -> Iterator[Line]:
    yield from heading("Why this attempt is in the report")
    yield [(f"  {_why_it_won(test, dialect)}", "text")]
    for attempt in test.attempts[-_MOST_ATTEMPTS:]:
        line = [
            (f"  {GLYPHS[attempt.status]} ", attempt.status),
            (_exact_start(attempt), "text"),
            (f"  {attempt.file_name}", "dim"),
        ]
        yield Linked(line, attempt)
    yield from and_more(len(test.attempts), _MOST_ATTEMPTS)


def _exact_start(attempt: Attempt) -> str:
    if attempt.start is None:
        return "no start"
    milliseconds = int(attempt.start % 1000)
    return f"{clock(attempt.start)}.{milliseconds:03}"


def _why_it_won(test: Test, dialect: Dialect) -> str:
    survivor = test.survivor
    if not test.retries:
        return "No other result has this key."
    if survivor.shares_its_file and len({attempt.file for attempt in test.contenders}) == 1:
        return "It is the last attempt in the newest report."
    if len(test.contenders) > 1:
        return f"{len(test.contenders):,} attempts rank as equally new, and this one was read last."
    if survivor.start is None:
        return f"It has neither start nor stop, which {dialect.release} takes for the newest."
    if not survivor.has_start:
        return "It has no start time, so its stop time is used, and that is the latest."
    reason = f"It started last of {plural(len(test.attempts), 'attempt')}"
    previous = test.retries[0]
    if previous.has_start:
        lead = survivor.start - (previous.start or 0)
        reason += f", {duration(lead)} after the one before"
    return f"{reason}. Status plays no part."


def _finding_section(finding: Finding, test: Test) -> Iterator[Line]:
    """Yield a finding with only the cases that are about this test."""
    attempts = set(test.attempts)
    cases = [case for case in finding.cases if not attempts.isdisjoint(case.attempts)]
    yield []
    yield [(f"⚑ {finding.code}", "warning")]
    for case in cases[:_MOST_CASES]:
        yield [(f"  {shorten(case.text, 500)}.", "text")]
    yield [(f"  {finding.effect}. ", "text"), ("Fix: ", "accent"), (f"{finding.fix}.", "text")]


def key_difference(left: Attempt, right: Attempt, dialect: Dialect) -> list[str]:
    """Return the parts in which two results' keys differ, or nothing if they are attempts at one test."""
    if left.generated or right.generated:
        return [] if left.key == right.key else ["the generated report lists them as separate tests"]
    left_key = dialect.retry_hash(left)
    right_key = dialect.retry_hash(right)
    if left_key is None or right_key is None:
        return [f"a result with no {dialect.needs} has no key"]
    if left_key == right_key:
        one = left.identity.instance
        other = right.identity.instance
        return [] if one == other else [f"one is {one or 'alone in its report'}, and one {other or 'alone in its'}"]
    parts = []
    if dialect.case_of(left) != dialect.case_of(right):
        parts.append(f"the test case is {_case_name(left, dialect)}, then {_case_name(right, dialect)}")
    if dialect.parameters(left.raw_parameters) != dialect.parameters(right.raw_parameters):
        differences = [str(difference) for difference in parameter_differences(left, right)]
        parts += differences or ["a parameter is repeated, or is not text"]
    if dialect.splits_environments and left.environment.id != right.environment.id:
        parts.append(f"the environment is {left.environment.id}, then {right.environment.id}")
    return parts


def _case_name(attempt: Attempt, dialect: Dialect) -> str:
    field, value = dialect.case_of(attempt)
    return shorten(f"{field} {value}", 80)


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
        """Wrap two values side by side. The label is marked if they differ."""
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
        """Yield a row of two texts, or nothing if both are empty. They are compared, unless `differs` is given."""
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
    """Say whether two results are one test and where their steps differ. Then show them side by side."""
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
    """Yield a row for each parameter. A value that is secret on one side is masked on both."""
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
    """Return the index of the first step that differs. If it failed only through an inner step, return that step's."""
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
    """Return whether two steps are the same but for their status."""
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
