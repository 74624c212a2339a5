"""`allure-tui gate`, as text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.gate.rules import (
    RESOLVED,
    EnvironmentsTested,
    MaxDuration,
    MaxFailures,
    MetricMaxDelta,
    MetricRule,
    MinTestsCount,
    Rule,
    SuccessRate,
)
from allure_tui.gate.verdict import Judgement, Verdict
from allure_tui.model.attempt import Attempt
from allure_tui.report.parts import MOST_LISTED, and_more, attempt_lines, findings_section, heading, scope_line
from allure_tui.run.run import Run
from allure_tui.text import Line, Span, duration, plural, some, table

_MARKS: dict[bool | None, Span] = {True: ("✓", "passed"), False: ("✗", "failed"), None: ("?", "warning")}


def gate_lines(run: Run, verdict: Verdict, findings: Sequence[Finding]) -> Iterator[Line]:
    yield scope_line(run)
    yield []
    rows: list[list[Span]] = [[(text, "dim") for text in (" ", "rule", "limit", "actual", "")]]
    for judgement in verdict.judgements:
        rule, mark = judgement.rule, _MARKS[judgement.passed]
        actual = "not evaluated" if judgement.passed is None else rule.show(judgement.actual)
        if judgement.passed is None and verdict.stopped_by:
            actual = "not judged"
        note = "" if judgement.passed is None else note_on(judgement, run)
        rows.append([mark, (rule.name, "text"), (rule.show_limit(), "text"), (actual, mark[1]), (note, "dim")])
    yield from table(rows, "<<<<<")
    for judgement in verdict.breaches:
        if judgement.offenders:
            settled = "Settled tests behind" if verdict.stopped_by else "Behind"
            yield from heading(f"{settled} {judgement.rule.name}")
            yield from offender_lines(judgement.rule, judgement.offenders, MOST_LISTED)
    yield from findings_section(findings)
    yield []
    yield verdict_line(verdict)


def offender_lines(rule: Rule, offenders: Sequence[Attempt], most: int) -> Iterator[Line]:
    for attempt in offenders[:most]:
        took = [(f"  took {duration(attempt.duration)}", "warning")]
        yield from attempt_lines(attempt, took if isinstance(rule, MaxDuration) else None)
    yield from and_more(len(offenders), most)


def verdict_line(verdict: Verdict) -> Line:
    if verdict.stopped_by:
        why = f"Stopped early: no further result could undo the breach of {verdict.stopped_by.name}."
        return [("FAILED", "failed"), (f"  {why}", "text")]
    if verdict.breaches:
        return [
            ("FAILED", "failed"),
            (f"  Breached: {some([each.rule.name for each in verdict.breaches], 5)}.", "text"),
        ]
    if verdict.gaps:
        return [("INCOMPLETE", "warning"), (f"  No rule is breached, but {' and '.join(verdict.gaps)}.", "text")]
    return [("PASSED", "passed"), ("  Every rule holds on the finished run.", "text")]


def note_on(judgement: Judgement, run: Run) -> str:
    """What the actual value is made of, and what it leaves out."""
    rule, totals = judgement.rule, judgement.totals
    if isinstance(rule, EnvironmentsTested):
        return f"no test in {some(judgement.actual)}" if judgement.actual else ""
    if isinstance(rule, MetricRule):
        no_history = isinstance(rule, MetricMaxDelta) and rule.previous is None
        mean = f"mean of {plural(totals[1], 'sample')}" if totals[1] else "no sample has this key"
        return mean + ("; no earlier value to compare with" if no_history else "")
    if not isinstance(rule, SuccessRate | MaxFailures | MinTestsCount):
        return ""
    left_out = Counter(
        attempt.resolution if attempt.hidden_from & RESOLVED else "filtered"
        for attempt in judgement.unseen
        if attempt.failing or not isinstance(rule, MaxFailures)
    )
    fraction = ""
    if isinstance(rule, SuccessRate):
        fraction = f"{totals[0]:,} of {totals[0] + totals[1]:,} passed"
        unseen, counts = Counter(attempt.status for attempt in judgement.unseen), run.store.counts()
        left_out.update({status: counts[status] - unseen[status] for status in ("skipped", "unknown")})
    parts = ", ".join(f"{count:,} {kind}" for kind, count in left_out.items() if count)
    return "; ".join(filter(None, (fraction, parts and f"left out: {parts}")))
