"""The report of `gate`: the rules, the tests behind each broken rule, the findings and the verdict."""

from collections.abc import Sequence
from heapq import nsmallest

from allure_tui.analysis.causes import by_name, causes_among
from allure_tui.model.text import Line, Span, plain, some
from allure_tui.report.causes import HOW_TO_LIST_ALL, cause_rows, flaky_listing
from allure_tui.report.parts import attempt_item, findings_section, scope_line
from allure_tui.report.section import Listing, Quoted, Room, Row, Section, Table, section_lines, shortened
from allure_tui.report.verdict import doubt_lines, verdict_line, without_the_doubts
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import Judgement, Verdict
from allure_tui.verdict.run import Run

MOST_LINES = 60
_ROOMS = (Room(20, 3, 2), Room(20, 1, 4), *(Room(items, 1, 1) for items in (20, 12, 10, 8, 6, 4, 2, 1, 0)))
"""More causes tell more than more tests of one cause, so the tests give way first."""
_MOST_DOUBTS = 5
_MOST_OFFENDERS = 20
_MARKS: dict[bool | None, Span] = {True: ("✓", "passed"), False: ("✗", "failed"), None: ("?", "warning")}


def gate_lines(run: Run, verdict: Verdict, findings: Sequence[Finding], all_failures: bool) -> list[Line]:
    """Return as much of the report as fits into `MOST_LINES`. The verdict comes last, where a reader looks first."""
    groups = with_the_same_offenders(verdict.breaches)
    sections = [
        rules_section(run, verdict),
        *(offenders_section(run, verdict, group, all_failures) for group in groups),
        findings_section(without_the_doubts(findings, verdict)),
    ]
    lines = [scope_line(run), [], *section_lines(*sections), [], verdict_line(verdict), *doubt_lines(verdict)]
    for room in () if all_failures else _ROOMS:
        if len(lines) <= MOST_LINES:
            break
        shown = section_lines(*(shortened(section, room) for section in sections))
        body = [line for line in shown if plain(line).strip() != plain(HOW_TO_LIST_ALL)]
        ending = [verdict_line(verdict), *doubt_lines(verdict, min(room.items, _MOST_DOUBTS))]
        lines = [scope_line(run), [], *body, [], HOW_TO_LIST_ALL, *ending]
    return lines


def rules_section(run: Run, verdict: Verdict) -> Section:
    cells = [_rule_cells(judgement, verdict, run) for judgement in verdict.judgements]
    header = [" ", "rule", "limit", "actual", ""]
    return Section("", [Table(header, "<<<<<", cells, len(cells), "rule", needs_header=True)])


def _rule_cells(judgement: Judgement, verdict: Verdict, run: Run) -> list[Span]:
    rule = judgement.rule
    if judgement.passed is None:
        actual = "not judged" if verdict.stopped_by else "not evaluated"
        note = ""
    else:
        actual = rule.show(judgement.actual)
        note = rule.note(judgement.totals, judgement.unseen, run)
    mark, role = _MARKS[judgement.passed]
    return [(mark, role), (Quoted(rule.name), "text"), (rule.show_limit(), "text"), (actual, role), (note, "dim")]


def with_the_same_offenders(breaches: Sequence[Judgement]) -> list[list[Judgement]]:
    """Group the broken rules by the tests behind them, and leave out the rules that have no such tests."""
    alike: dict[object, list[Judgement]] = {}
    for breach in breaches:
        if breach.offenders:
            alike.setdefault((breach.rule.offence, *breach.offenders), []).append(breach)
    return list(alike.values())


def offenders_section(run: Run, verdict: Verdict, group: Sequence[Judgement], everything: bool = False) -> Section:
    """List the tests behind a group of broken rules."""
    behind = "Settled tests behind" if verdict.stopped_by else "Behind"
    names = some([judgement.rule.name for judgement in group], 5)
    return Section(f"{behind} {names}", offender_rows(run, group[0], everything))


def offender_rows(run: Run, judgement: Judgement, everything: bool = False) -> list[Row]:
    """List the tests that count against a rule. Failures go by cause, and other tests with the worst first."""
    rule = judgement.rule
    offenders = judgement.offenders
    most = len(offenders) if everything else _MOST_OFFENDERS
    if rule.on_flaky_tests:
        return [flaky_listing(list(filter(rule.counts_flaky, run.flaky_tests())), most, run.past)]
    if rule.is_about_failures:
        return cause_rows(causes_among(offenders, run), run, everything)
    peak = rule.peak
    worst = nsmallest(most, offenders, key=lambda each: (-peak.of(each) if peak else 0, by_name(each)))
    items = [attempt_item(each, [(f"  {peak.remark(each)}", "warning")] if peak else None) for each in worst]
    return [Listing(items, len(offenders), "test")]
