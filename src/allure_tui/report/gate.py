"""`allure-tui gate`, as text."""

from collections.abc import Iterator, Sequence
from heapq import nsmallest

from allure_tui.analysis.causes import by_name, causes_among
from allure_tui.model.text import Line, Span, some, table
from allure_tui.report.causes import cause_lines
from allure_tui.report.parts import and_more, attempt_line, findings_section, flaky_lines, heading, scope_line
from allure_tui.report.verdict import doubt_lines, verdict_line
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import Judgement, Verdict
from allure_tui.verdict.run import Run

_MOST_OFFENDERS = 20
_MARKS: dict[bool | None, Span] = {True: ("✓", "passed"), False: ("✗", "failed"), None: ("?", "warning")}


def gate_lines(run: Run, verdict: Verdict, findings: Sequence[Finding], all_failures: bool) -> Iterator[Line]:
    """A table of the rules, the tests behind each breach, the findings, and last the verdict."""
    yield scope_line(run)
    yield []
    header: list[Span] = [(text, "dim") for text in (" ", "rule", "limit", "actual", "")]
    rows = [rule_row(judgement, verdict, run) for judgement in verdict.judgements]
    yield from table([header, *rows], "<<<<<")
    behind = "Settled tests behind" if verdict.stopped_by else "Behind"
    for breaches in _by_offenders(verdict.breaches):
        yield from heading(f"{behind} {some([each.rule.name for each in breaches], 5)}")
        yield from offender_lines(run, breaches[0], all_failures)
    yield from findings_section(findings)
    yield []
    yield verdict_line(verdict)
    yield from doubt_lines(verdict)


def rule_row(judgement: Judgement, verdict: Verdict, run: Run) -> list[Span]:
    """A rule's mark, name, limit, actual value and note."""
    rule = judgement.rule
    if judgement.passed is None:
        actual = "not judged" if verdict.stopped_by else "not evaluated"
        note = ""
    else:
        actual = rule.show(judgement.actual)
        note = rule.note(judgement.totals, judgement.unseen, run)
    mark, role = _MARKS[judgement.passed]
    return [(mark, role), (rule.name, "text"), (rule.show_limit(), "text"), (actual, role), (note, "dim")]


def _by_offenders(breaches: Sequence[Judgement]) -> list[list[Judgement]]:
    """The breaches that have tests behind them. Those with the same tests come together."""
    alike: dict[object, list[Judgement]] = {}
    for breach in breaches:
        if breach.offenders:
            alike.setdefault((breach.rule.offence, *breach.offenders), []).append(breach)
    return list(alike.values())


def offender_lines(run: Run, judgement: Judgement, everything: bool = False) -> Iterator[Line]:
    """The tests that count against a rule: by cause if it is for failing, and else the worst first."""
    rule = judgement.rule
    offenders = judgement.offenders
    most = len(offenders) if everything else _MOST_OFFENDERS
    if rule.on_flaky_tests:
        yield from flaky_lines(list(filter(rule.counts_flaky, run.flaky_tests())), most, run.past)
    elif rule.is_about_failures:
        yield from cause_lines(causes_among(offenders, run), run, everything)
    else:
        peak = rule.peak
        for attempt in nsmallest(most, offenders, key=lambda each: (-peak.of(each) if peak else 0, by_name(each))):
            yield attempt_line(attempt, [(f"  {peak.remark(attempt)}", "warning")] if peak else None)
        yield from and_more(len(offenders), most)
