"""Why results are, or are not, attempts at one test."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.report.detail import pair_lines, shown_parameters, title_line
from allure_tui.report.parts import and_more, heading
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.store import Test
from allure_tui.text import GLYPHS, Line, Linked, clock, duration, plural, shorten

_MOST_ATTEMPTS = 100
_MOST_CASES = 3


def why_lines(test: Test, dialect: Dialect, findings: Sequence[Finding]) -> Iterator[Line]:
    """A test's page: what its key is made of, why its survivor won, and the `findings` that point at it."""
    yield title_line(test.survivor)
    yield from _key_section(test.survivor, dialect)
    yield from _survivor_section(test, dialect)
    for finding in findings:
        yield from _finding_section(finding, test)
    yield []
    yield [("To see why two results are apart: m on one, then c on the other.", "dim")]


def _key_section(attempt: Attempt, dialect: Dialect) -> Iterator[Line]:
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
    if survivor.marks & IN_A_REPORT and len({attempt.file for attempt in test.contenders}) == 1:
        return "Its report is the newest, and has it as the last attempt."
    if len(test.contenders) > 1:
        return f"{len(test.contenders):,} attempts rank as equally new, and this one was read last."
    if survivor.start is None:
        return f"It has neither start nor stop, which {dialect.release} takes for the newest."
    if not survivor.has_start:
        return "It has no start, so its stop stands in, and that is the latest."
    reason = f"It started last of {plural(len(test.attempts), 'attempt')}"
    previous = test.retries[0]
    if previous.has_start:
        lead = survivor.start - (previous.start or 0)
        reason += f", {duration(lead)} after the one before"
    return f"{reason}. Status plays no part."


def _finding_section(finding: Finding, test: Test) -> Iterator[Line]:
    """The finding, with only those of its cases that are about this test."""
    attempts = set(test.attempts)
    cases = [case for case in finding.cases if not attempts.isdisjoint(case.attempts)]
    yield []
    yield [(f"⚑ {finding.code}", "warning")]
    for case in cases[:_MOST_CASES]:
        yield [(f"  {shorten(case.text, 500)}.", "text")]
    yield [(f"  {finding.effect}. ", "text"), ("Fix: ", "accent"), (f"{finding.fix}.", "text")]


def key_difference(left: Attempt, right: Attempt, dialect: Dialect) -> list[str]:
    """The parts of the key that differ. Empty if the two are attempts at one test."""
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
