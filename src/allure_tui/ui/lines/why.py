"""Why results are, or are not, attempts at one test."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.model.attempt import Attempt
from allure_tui.report.parts import and_more, heading, title_spans
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.store import Test
from allure_tui.text import GLYPHS, Line, Linked, clock, duration, plural, shorten
from allure_tui.ui.lines.detail import pair_lines, shown_parameters

_MOST_ATTEMPTS = 100


def why_lines(test: Test, dialect: Dialect, findings: Sequence[Finding]) -> Iterator[Line]:
    survivor = test.survivor
    yield [(text, "strong" if role == "text" else role) for text, role in title_spans(survivor)]
    yield from heading(f"Its key in {dialect.release}")
    if key := dialect.retry_hash(survivor):
        yield from pair_lines([*_key_parts(survivor, dialect), ("key", key)])
    else:
        yield [(f"  It has no {dialect.needs}, so it has no key and is a test of its own.", "warning")]
    yield from heading("Why this attempt is in the report")
    yield [(f"  {_why_it_won(test, dialect)}", "text")]
    for attempt in test.attempts[-_MOST_ATTEMPTS:]:
        start = "no start" if attempt.start is None else f"{clock(attempt.start)}.{int(attempt.start % 1000):03}"
        line = [(f"  {GLYPHS[attempt.status]} ", attempt.status), (start, "text"), (f"  {attempt.file_name}", "dim")]
        yield Linked(line, attempt)
    yield from and_more(len(test.attempts), _MOST_ATTEMPTS)
    members = set(test.attempts)
    for finding in findings:
        yield from ([], [(f"⚑ {finding.code}", "warning")])
        texts = [case.text for case in finding.cases if not members.isdisjoint(case.attempts)]
        yield from ([(f"  {shorten(text, 500)}.", "text")] for text in texts[:3])
        yield [(f"  {finding.effect}. ", "text"), ("Fix: ", "accent"), (f"{finding.fix}.", "text")]
    yield from ([], [("To see why two results are apart: m on one, then c on the other.", "dim")])


def _key_parts(attempt: Attempt, dialect: Dialect) -> Iterator[tuple[str, str]]:
    field, value = dialect.case_of(attempt)
    yield field, value.removeprefix("ALLURE_ID=")
    if not dialect.hashes_parameters:
        yield "parameters", "not used: the adapter's historyId is the whole key"
        return
    for parameter in shown_parameters(attempt.parameters):
        if parameter.excluded:
            yield "excluded", parameter.name
        else:
            unhashed = dialect.splits_environments and not parameter.is_text
            yield (
                "parameter",
                f"{parameter.name} = {parameter.shown}" + "  (not text, so any value is equal)" * unhashed,
            )
    if hidden := sum(parameter.mode == "hidden" and not parameter.excluded for parameter in attempt.parameters):
        yield "parameter", f"{hidden} hidden"
    if not attempt.parameters:
        yield "parameters", "none"
    if dialect.splits_environments:
        yield "environment", attempt.environment.id


def _why_it_won(test: Test, dialect: Dialect) -> str:
    survivor = test.survivor
    if not test.retries:
        return "No other result has this key."
    if len(test.contenders) > 1:
        return f"{len(test.contenders):,} attempts rank as equally new, and this one was read last."
    if survivor.start is None:
        return f"It has neither start nor stop, which {dialect.release} takes for the newest."
    if not survivor.has_start:
        return "It has no start, so its stop stands in, and that is the latest."
    previous = test.retries[0]
    lead = f", {duration(survivor.start - (previous.start or 0))} after the one before" if previous.has_start else ""
    return f"It started last of {plural(len(test.attempts), 'attempt')}{lead}. Status plays no part."


def key_difference(left: Attempt, right: Attempt, dialect: Dialect) -> list[str]:
    """The parts of the key that differ. Empty if the two are attempts at one test."""
    keys = dialect.retry_hash(left), dialect.retry_hash(right)
    if None in keys:
        return [f"a result with no {dialect.needs} has no key"]
    if keys[0] == keys[1]:
        return []
    parts = []
    if (first := dialect.case_of(left)) != (second := dialect.case_of(right)):
        parts.append(f"the test case is {shorten(' '.join(first), 80)}, then {shorten(' '.join(second), 80)}")
    if dialect.parameters(left.raw_parameters) != dialect.parameters(right.raw_parameters):
        parts += list(map(str, parameter_differences(left, right))) or ["a parameter is repeated, or is not text"]
    if dialect.splits_environments and left.environment.id != right.environment.id:
        parts.append(f"the environment is {left.environment.id}, then {right.environment.id}")
    return parts
