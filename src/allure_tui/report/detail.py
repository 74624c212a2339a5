"""Everything about one attempt, and about the run as a whole."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.run_info import RunInfo
from allure_tui.model.attempt import Attempt, File
from allure_tui.model.detail import Attachment, Detail, Fixtures, Step
from allure_tui.model.fate import Fate
from allure_tui.model.fields import Link, Parameter
from allure_tui.model.text import (
    COLOUR_CODE,
    GLYPHS,
    Line,
    Linked,
    clock,
    duration,
    file_size,
    first_line,
    plain,
    plural,
    shorten,
    status_span,
    table,
)
from allure_tui.report.parts import address_span, and_more, heading, title_spans
from allure_tui.report.trace import folded_trace, holds_a_diff, message_line

_MOST_LINES = 60
_MOST_STEPS = 1000
_MOST_ATTACHMENTS = 1000
_MOST_CONTAINERS = 10
_LONGEST = 1000
"""Characters in a line or a value."""


class LongText(NamedTuple):
    """The target of a line that opens a text in full."""

    title: str
    text: str


def text_lines(title: str, text: str, role: str = "text", indent: str = "  ") -> Iterator[Line]:
    """The start of a text and, if there is more, a line that leads to all of it."""
    start = text[: _MOST_LINES * _LONGEST]
    rows = start.rstrip().splitlines()
    is_diff = holds_a_diff(COLOUR_CODE.sub("", start))
    for row in rows[:_MOST_LINES]:
        yield [
            (indent, "text"),
            *message_line(shorten(COLOUR_CODE.sub("", row).expandtabs(4), _LONGEST), role, is_diff),
        ]
    is_too_long = len(start) < len(text) or len(rows) > _MOST_LINES
    is_too_wide = any(len(row) > _LONGEST for row in rows)
    if is_too_long or is_too_wide:
        yield Linked([(f"{indent}▸ open all {len(text):,} characters", "accent")], LongText(title, text))


def _trace_lines(trace: str, attempt: Attempt) -> Iterator[Line]:
    """The trace with the frames of libraries folded, and a line that leads to all of it."""
    lines = list(folded_trace(trace, attempt.identity.full_name))
    for line in lines[:_MOST_LINES]:
        yield [("  ", "text"), *line]
    rows = len(trace.rstrip().splitlines())
    is_whole = rows <= _MOST_LINES and "\n".join(map(plain, lines)).split() == trace.split()
    if not is_whole:
        yield Linked([(f"  ▸ open the whole trace, {plural(rows, 'line')}", "accent")], LongText("Trace", trace))


def link_lines(links: Sequence[Link], indent: str = "") -> Iterator[Line]:
    """Each link with its address, which is a hyperlink if it leads to the web."""
    for link in links[:_MOST_LINES]:
        name = link.name if link.name != link.url else ""
        label = shorten(" ".join(part for part in (link.type or "link", name) if part), 80)
        line = [(f"{indent}{label}  ", "dim"), address_span(link.url)]
        yield Linked(line, link) if link.url else line
    yield from and_more(len(links), _MOST_LINES, indent)


def pair_lines(pairs: Iterable[tuple[str, str]]) -> list[Line]:
    """Names and their values, in two columns."""
    rows = [[(shorten(name, 30), "dim"), (shorten(value, _LONGEST), "text")] for name, value in pairs]
    return table(rows, "<<", indent="  ")


def title_line(attempt: Attempt) -> Line:
    """The attempt's title, as the first line of a page."""
    return [(text, "strong" if role == "text" else role) for text, role in title_spans(attempt)]


def shown_parameters(parameters: Iterable[Parameter]) -> list[Parameter]:
    """All but the hidden ones, of which not even the name is shown."""
    return [parameter for parameter in parameters if parameter.mode != "hidden"]


def detail_lines(
    attempt: Attempt,
    detail: Detail,
    fixtures: Fixtures | None,
    opened: set[Step],
    since: Iterable[Line],
    neighbours: Iterable[Line],
    fate: Fate | None,
) -> Iterator[Line]:
    """An attempt's page, with the `opened` steps unfolded. `fixtures` is None while they are being read."""
    body = detail.body
    origin = File(attempt.folder, attempt.file_name)
    message_role = attempt.status if attempt.failing else "text"
    yield title_line(attempt)
    yield facts_line(attempt, detail)
    yield from fate_lines(fate)
    yield from section("Message", text_lines("Message", body.message or attempt.message, message_role))
    yield from section("Expected", text_lines("Expected", body.expected, "passed"))
    yield from section("Actual", text_lines("Actual", body.actual, "failed"))
    if fixtures is None:
        yield from section("Set-up", [[("  reading…", "dim")]])
        fixtures = Fixtures()
    yield from section("Set-up", _step_lines(fixtures.befores, origin, opened))
    yield from section("Steps", _step_lines(body.steps, origin, opened))
    yield from section("Tear-down", _step_lines(fixtures.afters, origin, opened))
    yield from section("Attachments", attachment_lines(body.attachments, origin, "  "))
    yield from since
    yield from section("Trace", _trace_lines(body.error_trace, attempt))
    yield from neighbours
    yield from about_lines(attempt, detail)
    yield from section("Containers that cannot be read", _container_lines(fixtures.unreadable))


def about_lines(attempt: Attempt, detail: Detail) -> Iterator[Line]:
    """What describes the test, rather than how it went."""
    yield from section("Parameters", pair_lines(_parameter_pairs(attempt)))
    yield from section("Description", text_lines("Description", detail.description))
    yield from section("Links", link_lines(detail.links, "  "))
    yield from section("Labels", pair_lines((name, value or "") for name, value in attempt.shown_labels))
    yield from section("Source", pair_lines(_source_pairs(attempt, detail)))


def section(title: str, lines: Iterable[Line]) -> list[Line]:
    """The lines under a heading, or nothing if there are none."""
    body = list(lines)
    return heading(title) + body if body else []


def facts_line(attempt: Attempt, detail: Detail) -> Line:
    start = "no start" if attempt.start is None else clock(attempt.start)
    facts = [duration(attempt.duration), start]
    if attempt.resolution:
        facts.append(attempt.resolution)
    if detail.flaky:
        facts.append("marked flaky")
    return [status_span(attempt.status), (" · " + " · ".join(facts), "dim")]


def fate_lines(fate: Fate | None) -> Iterator[Line]:
    """Yield why a failure does not count, or is in doubt."""
    if fate and fate.kind != "counted":
        role = "warning" if fate.kind == "in doubt" else "accent"
        yield [(f"{fate.kind.capitalize()}: ", role), (f"{fate.evidence}.", "text")]


def _parameter_pairs(attempt: Attempt) -> Iterator[tuple[str, str]]:
    for parameter in shown_parameters(attempt.shown_parameters):
        note = "  (excluded)" if parameter.excluded else ""
        yield parameter.name, parameter.shown + note


def _source_pairs(attempt: Attempt, detail: Detail) -> list[tuple[str, str]]:
    source = {"test": attempt.full_name, "path": " › ".join(detail.title_path), "file": attempt.file}
    return [(name, value) for name, value in source.items() if value]


def _container_lines(files: Sequence[str]) -> Iterator[Line]:
    for file in files[:_MOST_CONTAINERS]:
        yield [(f"  {file}", "warning")]
    yield from and_more(len(files), _MOST_CONTAINERS)


def _step_lines(steps: Sequence[Step], origin: File, opened: set[Step], indent: str = "  ") -> Iterator[Line]:
    """The tree of steps. Of very many, the first are shown, and as many later ones again if they are opened."""
    later_and_opened = [step for step in steps[_MOST_STEPS:] if step in opened]
    shown = [*steps[:_MOST_STEPS], *later_and_opened[:_MOST_STEPS]]
    for step in shown:
        yield _step_line(step, step in opened, indent)
        if step in opened:
            yield from _inside_step(step, origin, opened, indent)
    yield from and_more(len(steps), len(shown), indent)


def _step_line(step: Step, is_open: bool, indent: str) -> Line:
    """A step's own line, which leads to the step if there is anything to unfold."""
    folds = any((step.steps, step.attachments, shown_parameters(step.parameters), step.message, step.trace))
    if not folds:
        marker = " "
    elif is_open:
        marker = "▾"
    else:
        marker = "▸"
    line = [(f"{indent}{marker} ", "dim"), *step_spans(step)]
    return Linked(line, step) if folds else line


def step_spans(step: Step) -> Line:
    name = first_line(step.name, _LONGEST) or "(no name)"
    took = "" if step.duration is None else f"  {duration(step.duration)}"
    return [(f"{GLYPHS[step.status]} ", step.status), (name, "text"), (took, "dim")]


def _inside_step(step: Step, origin: File, opened: set[Step], indent: str) -> Iterator[Line]:
    """What an opened step holds: its parameters, steps, error and attachments."""
    under_name = indent + "    "
    for parameter in shown_parameters(step.parameters):
        yield [(f"{under_name}{parameter.name} = {shorten(parameter.shown, _LONGEST)}", "dim")]
    yield from _step_lines(step.steps, origin, opened, indent + "  ")
    error_is_inherited = any(inner.message == step.message for inner in step.steps)
    if not error_is_inherited:
        yield from _step_error_lines(step, under_name)
    yield from attachment_lines(step.attachments, origin, under_name)


def _step_error_lines(step: Step, indent: str) -> Iterator[Line]:
    yield from text_lines("Message", first_line(step.message, _LONGEST), step.status, indent)
    if step.trace or "\n" in step.message.strip():
        whole = LongText(first_line(step.name), f"{step.message}\n\n{step.trace}")
        yield Linked([(f"{indent}▸ open the message and trace", "accent")], whole)


def attachment_lines(attachments: Sequence[Attachment], origin: File, indent: str) -> Iterator[Line]:
    """A line for each attachment, which leads to its file or says why it cannot be shown."""
    for attachment in attachments[:_MOST_ATTACHMENTS]:
        yield _attachment_line(inspect(origin.folder, attachment, origin.shown), indent)
    yield from and_more(len(attachments), _MOST_ATTACHMENTS, indent)


def _attachment_line(file: AttachedFile, indent: str) -> Line:
    name = shorten(file.name, 200)
    if file.problem:
        return [(f"{indent}□ {name}", "text"), (f"  not shown: {file.problem}", "warning")]
    facts = f"  {file.type or 'unknown type'}, {file_size(file.size)}"
    if file.is_image:
        return Linked([(f"{indent}▣ {name}", "accent"), (facts, "dim")], file)
    if file.is_text:
        return Linked([(f"{indent}▸ {name}", "accent"), (facts, "dim")], file)
    return Linked([(f"{indent}■ {name}", "text"), (f"{facts}, {file.shown}", "dim")], file)


def run_info_lines(info: RunInfo) -> Iterator[Line]:
    """The page of what belongs to no test: global errors, the environment, the executor and attachments."""
    for error in info.errors:
        yield from heading("Error outside any test")
        yield from text_lines("Error", error.message, "broken")
        yield from text_lines("Trace", error.trace)
        yield [(f"  {error.file}", "dim")]
    for file, pairs in info.tables.items():
        yield from heading(file)
        yield from pair_lines(pairs)
    if info.attachments:
        yield from heading("Attachments of the run")
    for folder, attachment in info.attachments:
        yield from attachment_lines([attachment], File(folder, ""), "  ")
    for file, reason in info.unreadable.items():
        yield []
        yield [(f"{file} cannot be read: {reason}.", "warning")]
    if not (info.errors or info.tables or info.attachments or info.unreadable):
        yield []
        yield [("There is no environment.properties, executor.json or global error.", "dim")]
