"""Lines that several reports have in common."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Status
from allure_tui.model.fields import suite_of
from allure_tui.run.run import Run
from allure_tui.text import GLYPHS, Line, Linked, Span, first_line, plural, shorten, some

MOST_LISTED = 50


def heading(title: str) -> list[Line]:
    return [[], [(title, "strong")]]


def and_more(total: int, shown: int, indent: str = "  ") -> list[Line]:
    return [[(f"{indent}and {total - shown:,} more", "dim")]] if total > shown else []


def scope_line(run: Run) -> Line:
    tests = plural(sum(run.store.counts().values()), "test")
    folders = some([folder.shown for folder in run.folders])
    return [(f"{folders} · {run.store.dialect.name} · {tests} from {plural(len(run.store), 'result')}", "dim")]


def count_span(status: Status, count: int) -> Span:
    return f"{GLYPHS[status]} {count:,} {status}", status if count else "dim"


def title_spans(attempt: Attempt, room: int = 500) -> Line:
    """The title, with what tells this variant from its namesakes. The suite gives way first."""
    title = attempt.title
    values = dict.fromkeys(p.shown for p in attempt.parameters if not (p.excluded or p.secret))
    extras = [] if title.endswith("]") else [value for value in values if value.strip("'\"") not in title]
    if attempt.environment is not DEFAULT_ENVIRONMENT:
        extras.insert(0, attempt.environment.name)
    variant = f" ({shorten(', '.join(extras), 60)})" if extras else ""
    if (excess := len(title) + len(variant) - room) > 0 and (suite := suite_of(attempt.raw_labels)):
        title = shorten(suite, max(1, len(suite) - excess)) + title[len(suite) :]
    return [(shorten(title, 500), "text"), (variant, "dim")]


def attempt_lines(attempt: Attempt, note: Line | None = None) -> Iterator[Line]:
    resolution = f"  {attempt.resolution}" if attempt.resolution else ""
    glyph = (f"  {GLYPHS[attempt.status]} ", attempt.status)
    yield Linked([glyph, *title_spans(attempt), (resolution, "warning"), *(note or [])], attempt)
    if attempt.failing and (message := first_line(attempt.message)):
        yield [(f"    {message}", "text")]
    yield [(f"    {attempt.file}", "dim")]


def finding_lines(finding: Finding, most: int, indent: str = "  ") -> Iterator[Line]:
    tag = "  hides a failure" if finding.hides_failure else ""
    yield [(f"{indent}⚑ {finding.code}", "warning"), (tag, "failed")]
    yield [(f"{indent}  {finding.happened}. {finding.effect}.", "text")]
    yield [(f"{indent}  Fix: ", "accent"), (f"{finding.fix}.", "text")]
    for note in finding.notes:
        yield [(f"{indent}    {note}", "text")]
    for case in finding.cases[:most]:
        line = [(f"{indent}  - {shorten(case.text, 500)}", "text")]
        yield Linked(line, case.attempts[-1]) if case.attempts else line
        if case.attempts and not case.file:
            yield [(f"{indent}    {some([attempt.file for attempt in case.attempts[::-1]], 1)}", "dim")]
    yield from and_more(len(finding.cases), most, indent + "    ")


def findings_section(findings: Sequence[Finding]) -> Iterator[Line]:
    if findings:
        yield from heading("Findings")
    for finding in findings:
        # A file that is left out must be named, and a few examples say enough of the rest.
        left_out = finding.code in ("unreadable-file", "unread-format", "empty-input")
        yield from finding_lines(finding, MOST_LISTED if left_out else 3)
