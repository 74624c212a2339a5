"""`allure-tui gate`, as text."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.gate.rules import Rule
from allure_tui.gate.verdict import Judgement, Verdict
from allure_tui.model.attempt import Attempt
from allure_tui.report.parts import MOST_LISTED, and_more, attempt_lines, findings_section, heading, scope_line
from allure_tui.run.run import Run
from allure_tui.text import Line, Span, some, table

_MARKS: dict[bool | None, Span] = {True: ("✓", "passed"), False: ("✗", "failed"), None: ("?", "warning")}


def gate_lines(run: Run, verdict: Verdict, findings: Sequence[Finding]) -> Iterator[Line]:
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
            yield from offender_lines(judgement.rule, judgement.offenders, MOST_LISTED)
    yield from findings_section(findings)
    yield []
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


def offender_lines(rule: Rule, offenders: Sequence[Attempt], most: int) -> Iterator[Line]:
    """The first `most` of the tests that count against a rule, and how many more there are."""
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
