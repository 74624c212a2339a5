"""`allure-tui gate`, as text."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.gate.verdict import Judgement, Verdict
from allure_tui.report.parts import (
    MOST_LISTED,
    and_more,
    attempt_lines,
    findings_section,
    flaky_lines,
    heading,
    scope_line,
)
from allure_tui.run.run import Run
from allure_tui.text import Line, Span, some, table

_MARKS: dict[bool | None, Span] = {True: ("✓", "passed"), False: ("✗", "failed"), None: ("?", "warning")}


def gate_lines(run: Run, verdict: Verdict, findings: Sequence[Finding], left_out: Sequence[str]) -> Iterator[Line]:
    """A table of the rules, the tests behind each breach, the findings, and last the verdict."""
    yield scope_line(run)
    yield []
    header: list[Span] = [(text, "dim") for text in (" ", "rule", "limit", "actual", "")]
    rows = [_row(judgement, verdict, run) for judgement in verdict.judgements]
    yield from table([header, *rows], "<<<<<")
    behind = "Settled tests behind" if verdict.stopped_by else "Behind"
    for judgement in verdict.breaches:
        if judgement.offenders:
            yield from heading(f"{behind} {judgement.rule.name}")
            yield from offender_lines(run, judgement, MOST_LISTED)
    yield from findings_section(findings)
    yield []
    if left_out:
        yield [(f"To save time on a run this large, {some(left_out)} was not looked for. summary does.", "dim")]
    yield verdict_line(verdict)


def _row(judgement: Judgement, verdict: Verdict, run: Run) -> list[Span]:
    rule = judgement.rule
    if judgement.passed is None:
        actual = "not judged" if verdict.stopped_by else "not evaluated"
        note = ""
    else:
        actual = rule.show(judgement.actual)
        note = rule.note(judgement.totals, judgement.unseen, run)
    mark, role = _MARKS[judgement.passed]
    return [(mark, role), (rule.name, "text"), (rule.show_limit(), "text"), (actual, role), (note, "dim")]


def offender_lines(run: Run, judgement: Judgement, most: int) -> Iterator[Line]:
    """The first `most` of the tests that count against a rule, and how many more there are."""
    rule = judgement.rule
    offenders = judgement.offenders
    if rule.on_flaky_tests:
        yield from flaky_lines(list(filter(rule.counts_flaky, run.store.flaky())), most)
        return
    for attempt in offenders[:most]:
        remark = [(f"  {rule.peak.remark(attempt)}", "warning")] if rule.peak else None
        yield from attempt_lines(attempt, remark)
    yield from and_more(len(offenders), most)


def verdict_line(verdict: Verdict) -> Line:
    """The verdict's word, and its reason."""
    if verdict.stopped_by:
        why = f"Stopped early: no further result could undo the breach of {verdict.stopped_by.name}."
        return [("FAILED", "failed"), (f"  {why}", "text")]
    if verdict.breaches:
        names = [judgement.rule.name for judgement in verdict.breaches]
        return [("FAILED", "failed"), (f"  Breached: {some(names, 5)}.", "text")]
    if verdict.gaps:
        return [("INCOMPLETE", "warning"), (f"  No rule is breached, but {' and '.join(verdict.gaps)}.", "text")]
    return [("PASSED", "passed"), ("  Every rule holds on the finished run.", "text")]
