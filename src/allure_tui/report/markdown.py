"""The report on a run in Markdown, for a job's summary or a comment."""

from collections.abc import Sequence

from allure_tui.analysis.causes import Cause
from allure_tui.model.text import Line, plural
from allure_tui.report.causes import HOW_TO_LIST_ALL, cause_rows
from allure_tui.report.gate import offenders_section, rules_section, with_the_same_offenders
from allure_tui.report.markup import document
from allure_tui.report.parts import build_lines, count_span, flaky_span
from allure_tui.report.section import Quoted, Room, Row, Section, Verbatim, shortened
from allure_tui.report.summary import Summary, about_the_run
from allure_tui.report.verdict import doubts_section, headline_of, without_the_doubts
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.run import Run

_SIGNS = {"passed": "✅", "failed": "❌", "incomplete": "⚠️"}
_MOST_DOUBTS = 50
_MOST_RULES_WITH_TESTS = 20
CHAT_BYTES = 1950
"""With the title, that is within the 2,000 characters of Discord, whose messages are the shortest."""


def chat_message(run: Run, verdict: Verdict | None, causes: Sequence[Cause], command: str) -> str:
    """Return the verdict, the counts and the main causes, short enough for a chat. `command` prints the rest."""
    title = _title_without_rules(run) if verdict is None else f"{_SIGNS[verdict.word]} {headline_of(verdict).word}"
    opening: list[Row] = [[(headline_of(verdict).sentence, "text")]] if verdict else []
    opening += [_counts_line(run), *build_lines(run.build)]
    failures = [row for row in cause_rows(causes, run) if row != HOW_TO_LIST_ALL] if causes else []
    sections = [
        Section("", opening),
        doubts_section(verdict) if verdict else None,
        shortened(Section("", failures), Room(items=20, inner_items=1, inner_lines=1)),
        Section("", [[("For the rest, run ", "text"), (Quoted(command), "text")]]),
    ]
    return document(title, sections, CHAT_BYTES)


def summary_markdown(summary: Summary, verdict: Verdict | None, story: Sequence[Line] = ()) -> str:
    """Return the verdict if there is one, and then the summary's sections. `story` is text to quote above them."""
    run = summary.run
    opening: list[Row] = [_counts_line(run), *about_the_run(summary)]
    if story:
        opening.append(Verbatim(story))
    if verdict is None:
        return document(_title_without_rules(run), [Section("", opening), *summary.sections()])

    word, _, sentence = headline_of(verdict)
    summary = summary._replace(findings=without_the_doubts(summary.findings, verdict, _MOST_DOUBTS))
    sections = [
        Section("", [[(sentence, "text")], *opening]),
        doubts_section(verdict, _MOST_DOUBTS),
        rules_section(run, verdict),
        *_other_offenders(run, verdict),
        *summary.sections(),
    ]
    return document(f"{_SIGNS[verdict.word]} {word}", sections)


def _title_without_rules(run: Run) -> str:
    counts = run.store.counts()
    failing = counts["failed"] + counts["broken"]
    if failing:
        return f"{_SIGNS['failed']} {plural(failing, 'failing test')}"
    return f"{_SIGNS['incomplete']} Incomplete" if run.lost_results or run.ledger.doubts else "No failing test"


def _counts_line(run: Run) -> Line:
    spans = [count_span(status, count) for status, count in run.store.counts().items() if count]
    if flaky := run.flaky_count():
        spans.append(flaky_span(flaky))
    return [(f"{text}  ", role) for text, role in spans] or [("No tests", "text")]


def _other_offenders(run: Run, verdict: Verdict) -> list[Section]:
    """List the tests behind each broken rule, unless the summary lists them as failing or flaky."""
    others = [each for each in verdict.breaches if not (each.rule.is_about_failures or each.rule.on_flaky_tests)]
    groups = with_the_same_offenders(others)[:_MOST_RULES_WITH_TESTS]
    return [offenders_section(run, verdict, group) for group in groups]
