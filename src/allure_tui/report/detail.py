"""The page about one attempt, and the page about the whole run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from allure_tui.analysis.excerpts import Excerpt, failing_row
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.run_info import RunInfo, read_run_info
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
from allure_tui.report.evidence import code_lines, place_line
from allure_tui.report.parts import address_span, and_more, title_spans
from allure_tui.report.section import heading, section_lines
from allure_tui.report.summary import Summary
from allure_tui.report.trace import folded_trace, holds_a_diff, message_line

_MOST_LINES = 60
_MOST_STEPS = 1000
_MOST_ATTACHMENTS = 1000
_MOST_CONTAINERS = 10
_LINES_AROUND = 4
_ROWS_ABOVE_THE_FAILURE = 5
_LONGEST = 1000
"""The most characters that a line or a value shows."""


class LongText(NamedTuple):
    """The target of a line that opens a text in full."""

    title: str
    text: str
    start: int = 0
    """The offset of the byte at which it opens."""


def trace_text(title: str, trace: str, attempt: Attempt) -> LongText:
    """Return a trace that opens a few rows above its failing line. If that is near the top, it opens there."""
    above = failing_row(trace, attempt.identity.full_name) - _ROWS_ABOVE_THE_FAILURE
    skipped = trace.splitlines(keepends=True)[:above] if above > _ROWS_ABOVE_THE_FAILURE else []
    return LongText(title, trace, len("".join(skipped).encode(errors="replace")))


def text_lines(title: str, text: str, role: str = "text", indent: str = "  ") -> Iterator[Line]:
    """Yield the start of a text and, if there is more, a line that opens all of it."""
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


def link_lines(links: Sequence[Link], indent: str = "") -> Iterator[Line]:
    """Yield each link with its address, which is a hyperlink if it leads to the web."""
    for link in links[:_MOST_LINES]:
        name = link.name if link.name != link.url else ""
        label = shorten(" ".join(part for part in (link.type or "link", name) if part), 80)
        line = [(f"{indent}{label}  ", "dim"), address_span(link.url)]
        yield Linked(line, link) if link.url else line
    yield from and_more(len(links), _MOST_LINES, indent)


def pair_lines(pairs: Iterable[tuple[str, str]]) -> list[Line]:
    """Lay out names and their values in two columns."""
    rows = [[(shorten(name, 30), "dim"), (shorten(value, _LONGEST), "text")] for name, value in pairs]
    return table(rows, "<<", indent="  ")


def title_line(attempt: Attempt) -> Line:
    """Return an attempt's title as the first line of a page."""
    return [(text, "strong" if role == "text" else role) for text, role in title_spans(attempt)]


def shown_parameters(parameters: Iterable[Parameter]) -> list[Parameter]:
    """Leave out the hidden parameters, because not even their names may be shown."""
    return [parameter for parameter in parameters if parameter.mode != "hidden"]


@dataclass
class AttemptLayout:
    """Lays out how an attempt went, for the screen: long texts are cut, and only the `opened` steps are unfolded.

    `show` prints the same parts in the same order, and overrides only the methods that cut or fold.
    """

    attempt: Attempt
    detail: Detail
    opened: set[Step] = field(default_factory=set)
    excerpts: Sequence[Excerpt] = ()
    """The first is shown as the failing line."""

    def lines(self, fixtures: Fixtures | None, since: Iterable[Line] = ()) -> Iterator[Line]:
        """Yield the parts under their headings. `fixtures` is None while they are being read."""
        attempt = self.attempt
        body = self.detail.body
        message_role = attempt.status if attempt.failing else "text"
        for excerpt in self.excerpts[:1]:
            yield []
            yield [("Failing line  ", "strong"), *place_line(excerpt)]
            yield from ([("  ", "text"), *line] for line in code_lines(excerpt, _LINES_AROUND))
        yield from _titled("Message", self.text("Message", body.message or attempt.message, message_role))
        yield from _titled("Expected", self.text("Expected", body.expected, "passed"))
        yield from _titled("Actual", self.text("Actual", body.actual, "failed"))
        if fixtures is None:
            yield from _titled("Set-up", [[("  reading…", "dim")]])
            fixtures = Fixtures()
        yield from _titled("Set-up", self._steps(fixtures.befores))
        yield from _titled("Steps", self._steps(body.steps))
        yield from _titled("Tear-down", self._steps(fixtures.afters))
        yield from _titled("Attachments", self.attachments(body.attachments, "  "))
        yield from since
        yield from _titled("Trace", self.trace(body.error_trace))
        yield from _titled("Containers that cannot be read", _container_lines(fixtures.unreadable))

    def _steps(self, steps: Sequence[Step], indent: str = "  ") -> Iterator[Line]:
        shown = self.steps_to_show(steps)
        under_name = indent + "    "
        for step in shown:
            yield self.step_line(step, indent)
            if self.is_open(step):
                for parameter in shown_parameters(step.parameters):
                    yield [(f"{under_name}{parameter.name} = {self.value(parameter.shown)}", "dim")]
                yield from self._steps(step.steps, indent + "  ")
                yield from self.step_error(step, under_name)
                yield from self.attachments(step.attachments, under_name)
        yield from and_more(len(steps), len(shown), indent)

    def text(self, title: str, text: str, role: str, indent: str = "  ") -> Iterator[Line]:
        return text_lines(title, text, role, indent)

    def value(self, text: str) -> str:
        return shorten(text, _LONGEST)

    def trace(self, trace: str) -> Iterator[Line]:
        """Yield the trace with the frames of libraries folded, and a line that opens all of it."""
        lines = list(folded_trace(trace, self.attempt.identity.full_name))
        for line in lines[:_MOST_LINES]:
            yield [("  ", "text"), *line]
        rows = len(trace.rstrip().splitlines())
        is_whole = rows <= _MOST_LINES and "\n".join(map(plain, lines)).split() == trace.split()
        if not is_whole:
            whole = trace_text("Trace", trace, self.attempt)
            yield Linked([(f"  ▸ open the whole trace, {plural(rows, 'line')}", "accent")], whole)

    def is_open(self, step: Step) -> bool:
        return step in self.opened

    def steps_to_show(self, steps: Sequence[Step]) -> Sequence[Step]:
        """Return the first of very many steps, and any later steps that are open."""
        later_and_open = [step for step in steps[_MOST_STEPS:] if step in self.opened]
        return [*steps[:_MOST_STEPS], *later_and_open[:_MOST_STEPS]]

    def step_line(self, step: Step, indent: str) -> Line:
        """Return a step's own line, which folds or unfolds the step if there is anything inside it."""
        if not any((step.steps, step.attachments, shown_parameters(step.parameters), step.message, step.trace)):
            return [(f"{indent}  ", "dim"), *step_spans(step)]
        marker = "▾" if self.is_open(step) else "▸"
        return Linked([(f"{indent}{marker} ", "dim"), *step_spans(step)], step)

    def step_error(self, step: Step, indent: str) -> Iterator[Line]:
        """Yield the first line of a step's error, unless the step only passes on the error of an inner step."""
        if any(inner.message == step.message for inner in step.steps):
            return
        yield from text_lines("Message", first_line(step.message, _LONGEST), step.status, indent)
        if step.trace or "\n" in step.message.strip():
            whole = trace_text(first_line(step.name), f"{step.message}\n\n{step.trace}", self.attempt)
            yield Linked([(f"{indent}▸ open the message and trace", "accent")], whole)

    def attachments(self, attachments: Sequence[Attachment], indent: str) -> Iterator[Line]:
        return attachment_lines(attachments, File(self.attempt.folder, self.attempt.file_name), indent)


def detail_lines(
    attempt: Attempt,
    detail: Detail,
    fixtures: Fixtures | None,
    opened: set[Step],
    excerpts: Sequence[Excerpt],
    since: Iterable[Line],
    neighbours: Iterable[Line],
    fate: Fate | None,
) -> Iterator[Line]:
    """Yield an attempt's page, with the `opened` steps unfolded. `fixtures` is None while they are being read."""
    yield title_line(attempt)
    yield from status_lines(attempt, detail, fate)
    yield from AttemptLayout(attempt, detail, opened, excerpts).lines(fixtures, since)
    yield from neighbours
    yield from about_lines(attempt, detail)


def about_lines(attempt: Attempt, detail: Detail) -> Iterator[Line]:
    """Yield what describes the test itself: its parameters, description, links, labels and source."""
    yield from _titled("Parameters", pair_lines(_parameter_pairs(attempt)))
    yield from _titled("Description", text_lines("Description", detail.description))
    yield from _titled("Links", link_lines(detail.links, "  "))
    yield from _titled("Labels", pair_lines((name, value or "") for name, value in attempt.shown_labels))
    yield from _titled("Source", pair_lines(_source_pairs(attempt, detail)))


def _titled(title: str, lines: Iterable[Line]) -> list[Line]:
    """Put lines under a heading, or return nothing if there are no lines."""
    body = list(lines)
    return heading(title) + body if body else []


def status_lines(attempt: Attempt, detail: Detail, fate: Fate | None) -> Iterator[Line]:
    """Yield an attempt's status and times, and why its failure does not count or is in doubt."""
    start = "no start" if attempt.start is None else clock(attempt.start)
    facts = [duration(attempt.duration), start]
    if attempt.resolution:
        facts.append(attempt.resolution)
    if detail.flaky:
        facts.append("marked flaky")
    yield [status_span(attempt.status), (" · " + " · ".join(facts), "dim")]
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


def step_spans(step: Step) -> Line:
    name = first_line(step.name, _LONGEST) or "(no name)"
    took = "" if step.duration is None else f"  {duration(step.duration)}"
    return [(f"{GLYPHS[step.status]} ", step.status), (name, "text"), (took, "dim")]


def attachment_lines(attachments: Sequence[Attachment], origin: File, indent: str) -> Iterator[Line]:
    """Yield a line for each attachment, which opens its file or says why it cannot be shown."""
    for attachment in attachments[:_MOST_ATTACHMENTS]:
        yield attachment_line(inspect(origin.folder, attachment, origin.shown), indent)
    yield from and_more(len(attachments), _MOST_ATTACHMENTS, indent)


def attachment_line(file: AttachedFile, indent: str, can_open: bool = True) -> Line:
    """Return an attachment's name, type and size. A file that the reader cannot open here also gets its path."""
    name = shorten(file.name, 200)
    if file.problem:
        return [(f"{indent}□ {name}", "text"), (f"  not shown: {file.problem}", "warning")]
    facts = f"  {file.type or 'unknown type'}, {file_size(file.size)}"
    if can_open and file.is_image:
        return Linked([(f"{indent}▣ {name}", "accent"), (facts, "dim")], file)
    if can_open and file.is_text:
        return Linked([(f"{indent}▸ {name}", "accent"), (facts, "dim")], file)
    return Linked([(f"{indent}■ {name}", "text"), (f"{facts}, {file.shown}", "dim")], file)


def run_page_lines(summary: Summary) -> Iterator[Line]:
    """Yield the explorer's page about the run, which ends with the summary's sections. This reads files."""
    yield from _run_info_lines(read_run_info(summary.run.folders))
    if summary.run.generated_versions:
        yield from heading("What a generated report has lost")
        yield from ([(f"  - {loss}", "text")] for loss in _losses_of(summary.run.generated_versions))
    yield from section_lines(*summary.sections())


def _losses_of(versions: set[int]) -> Iterator[str]:
    yield "It lacks any result that Allure could not read, and keeps no sign of that."
    yield "It has lost the order of the result files, so the replay goes by when the tests started."
    yield "It has dropped masked values, so a message or an attachment that quotes one may show it."
    if 2 in versions:
        yield "Allure 2 keeps no ids of tests and no mutes, so only a message or an environment can match a resolution."
    if 3 in versions:
        yield "Allure 3 keeps no executor, and neither the times nor the errors of fixtures."


def _run_info_lines(info: RunInfo) -> Iterator[Line]:
    """Yield what belongs to no test: global errors, the environment, the executor and attachments."""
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
        yield [("The results have no environment, executor or global error.", "dim")]
