"""Lines that several reports have in common."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Status
from allure_tui.model.fields import suite_of
from allure_tui.run.run import Run
from allure_tui.text import GLYPHS, Line, Linked, Span, first_line, plural, shorten, some

MOST_LISTED = 50
_MOST_EXAMPLES = 3
_LONGEST_TEXT = 500
_LONGEST_VARIANT = 60


def heading(title: str) -> list[Line]:
    """A blank line, and a section's title."""
    return [[], [(title, "strong")]]


def and_more(total: int, shown: int, indent: str = "  ") -> list[Line]:
    """A line that counts what a list left out, if it left out any."""
    if total <= shown:
        return []
    return [[(f"{indent}and {total - shown:,} more", "dim")]]


def scope_line(run: Run) -> Line:
    """What was read: the folders, the dialect, and how many tests and results."""
    folders = some([folder.shown for folder in run.folders])
    tests = plural(sum(run.store.counts().values()), "test")
    results = plural(len(run.store), "result")
    return [(f"{folders} · {run.store.dialect.name} · {tests} from {results}", "dim")]


def count_span(status: Status, count: int) -> Span:
    """As in "✓ 12 passed". A count of none is dimmed."""
    role = status if count else "dim"
    return f"{GLYPHS[status]} {count:,} {status}", role


def title_spans(attempt: Attempt, room: int = _LONGEST_TEXT) -> Line:
    """The title, with what tells this variant from its namesakes. If `room` is short, the suite gives way."""
    title = attempt.title
    variant = _variant(attempt, title)
    excess = len(title) + len(variant) - room
    if excess > 0:
        suite = suite_of(attempt.raw_labels)
        short_suite = shorten(suite, max(1, len(suite) - excess))
        title = short_suite + title.removeprefix(suite)
    return [(shorten(title, _LONGEST_TEXT), "text"), (variant, "dim")]


def _variant(attempt: Attempt, title: str) -> str:
    """In brackets, the environment and the parameters' values that the title does not show. Empty if none."""
    extras = []
    if attempt.environment is not DEFAULT_ENVIRONMENT:
        extras.append(attempt.environment.name)
    names_its_variant = title.endswith("]")
    if not names_its_variant:
        telling = [parameter for parameter in attempt.parameters if not (parameter.excluded or parameter.secret)]
        values = dict.fromkeys(parameter.shown for parameter in telling)
        extras += [value for value in values if value.strip("'\"") not in title]
    if not extras:
        return ""
    return f" ({shorten(', '.join(extras), _LONGEST_VARIANT)})"


def attempt_lines(attempt: Attempt, note: Line | None = None) -> Iterator[Line]:
    """An attempt in a list: its title with the `note`, a failure's message, and its file."""
    glyph = (f"  {GLYPHS[attempt.status]} ", attempt.status)
    resolution = f"  {attempt.resolution}" if attempt.resolution else ""
    yield Linked([glyph, *title_spans(attempt), (resolution, "warning"), *(note or [])], attempt)
    message = first_line(attempt.message)
    if attempt.failing and message:
        yield [(f"    {message}", "text")]
    yield [(f"    {attempt.file}", "dim")]


def finding_lines(finding: Finding, most: int, indent: str = "  ") -> Iterator[Line]:
    """A finding with its fix, and at most `most` of its cases."""
    tag = "  hides a failure" if finding.hides_failure else ""
    yield [(f"{indent}⚑ {finding.code}", "warning"), (tag, "failed")]
    yield [(f"{indent}  {finding.happened}. {finding.effect}.", "text")]
    yield [(f"{indent}  Fix: ", "accent"), (f"{finding.fix}.", "text")]
    for note in finding.notes:
        yield [(f"{indent}    {note}", "text")]
    for case in finding.cases[:most]:
        yield from _case_lines(case, indent + "  ")
    yield from and_more(len(finding.cases), most, indent + "    ")


def _case_lines(case: Case, indent: str) -> Iterator[Line]:
    line = [(f"{indent}- {shorten(case.text, _LONGEST_TEXT)}", "text")]
    if not case.attempts:
        yield line
        return
    yield Linked(line, case.attempts[-1])
    if not case.file:
        newest_first = dict.fromkeys(attempt.file for attempt in reversed(case.attempts))
        yield [(f"{indent}  {some(list(newest_first), 1)}", "dim")]


def findings_section(findings: Sequence[Finding]) -> Iterator[Line]:
    """The findings under their heading, or nothing if there are none."""
    if findings:
        yield from heading("Findings")
    for finding in findings:
        # A file that is left out must be named, and a few examples say enough of the rest.
        most = MOST_LISTED if finding.names_lost_input else _MOST_EXAMPLES
        yield from finding_lines(finding, most)
