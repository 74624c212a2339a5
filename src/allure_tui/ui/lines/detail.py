"""Everything about one attempt."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from allure_tui.formats.attachments import inspect
from allure_tui.formats.run_info import RunInfo
from allure_tui.model.attempt import FAILING, Attempt, Folder
from allure_tui.model.detail import Attachment, Detail, Fixtures, Step
from allure_tui.model.fields import Parameter
from allure_tui.report.parts import and_more, heading, title_spans
from allure_tui.text import GLYPHS, Line, Linked, clock, duration, file_size, first_line, shorten, status_span, table

_MOST_LINES = 60
_MOST_STEPS = 1000
_LONGEST = 1000


class LongText(NamedTuple):
    title: str
    text: str


def text_lines(title: str, text: str, role: str = "text", indent: str = "  ") -> Iterator[Line]:
    """The start of a text, and a way to the rest."""
    rows = text[: _MOST_LINES * _LONGEST].rstrip().splitlines()
    for row in rows[:_MOST_LINES]:
        yield [(indent + shorten(row.expandtabs(4), _LONGEST), role)]
    if len(rows) > _MOST_LINES or len(text) > _MOST_LINES * _LONGEST or any(len(row) > _LONGEST for row in rows):
        yield Linked([(f"{indent}▸ open all {len(text):,} characters", "accent")], LongText(title, text))


def pair_lines(pairs: Iterable[tuple[str, str]]) -> list[Line]:
    rows = [[(shorten(name, 30), "dim"), (shorten(value, _LONGEST), "text")] for name, value in pairs]
    return table(rows, "<<", "  ")


def path_to_failure(steps: Iterable[Step]) -> set[Step]:
    """The steps to unfold, so that every failure is in view."""
    opened: set[Step] = set()
    for step in steps:
        if (inner := path_to_failure(step.steps)) or step.status in FAILING:
            opened |= inner | {step}
    return opened


def shown_parameters(parameters: Iterable[Parameter]) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter.mode != "hidden"]


def detail_lines(attempt: Attempt, detail: Detail, fixtures: Fixtures | None, opened: set[Step]) -> Iterator[Line]:
    body, folder = detail.body, attempt.folder
    facts = [duration(attempt.duration), clock(attempt.start) if attempt.start is not None else "no start"]
    facts += filter(None, (attempt.resolution, "marked flaky" if detail.flaky else ""))
    yield [(text, "strong" if role == "text" else role) for text, role in title_spans(attempt)]
    yield [status_span(attempt.status), ("".join(f" · {fact}" for fact in facts), "dim")]

    def section(title: str, lines: Iterable[Line]) -> list[Line]:
        return [*heading(title), *found] if (found := list(lines)) else []

    yield from section("Message", text_lines("Message", body.message, attempt.status if attempt.failing else "text"))
    yield from section("Expected", text_lines("Expected", body.expected, "passed"))
    yield from section("Actual", text_lines("Actual", body.actual, "failed"))
    yield from section("Set-up", _steps(fixtures.befores, folder, opened) if fixtures else [[("  reading…", "dim")]])
    yield from section("Steps", _steps(body.steps, folder, opened))
    yield from section("Tear-down", _steps(fixtures.afters if fixtures else [], folder, opened))
    yield from section("Attachments", attachment_lines(body.attachments, folder, "  "))
    yield from section("Trace", text_lines("Trace", body.trace))
    parameters = shown_parameters(attempt.parameters)
    yield from section("Parameters", pair_lines((p.name, p.shown + "  (excluded)" * p.excluded) for p in parameters))
    yield from section("Description", text_lines("Description", detail.description))
    yield from section("Links", pair_lines((link.type or "link", f"{link.name}  {link.url}") for link in detail.links))
    yield from section("Labels", pair_lines((name, value or "") for name, value in attempt.labels))
    source = [("test", attempt.identity.full_name), ("path", " › ".join(detail.title_path)), ("file", attempt.file)]
    yield from section("Source", pair_lines(pair for pair in source if pair[1]))
    lost = fixtures.unreadable if fixtures else []
    yield from section("Containers that cannot be read", ([(f"  {file}", "warning")] for file in lost[:10]))
    yield from and_more(len(lost), 10)


def _steps(steps: Sequence[Step], folder: Folder, opened: set[Step], indent: str = "  ") -> Iterator[Line]:
    shown = [step for number, step in enumerate(steps) if number < _MOST_STEPS or step in opened][: 2 * _MOST_STEPS]
    for step in shown:
        parameters = shown_parameters(step.parameters)
        folds = step.steps or step.attachments or parameters or step.message or step.trace
        line = [
            (f"{indent}{'▾' if step in opened and folds else '▸' if folds else ' '} ", "dim"),
            (f"{GLYPHS[step.status]} ", step.status),
            (first_line(step.name, _LONGEST) or "(no name)", "text"),
            ("" if step.duration is None else f"  {duration(step.duration)}", "dim"),
        ]
        yield Linked(line, step) if folds else line
        if step in opened:
            inner = indent + "    "
            yield from ([(f"{inner}{p.name} = {shorten(p.shown, _LONGEST)}", "dim")] for p in parameters)
            yield from _steps(step.steps, folder, opened, indent + "  ")
            if not any(child.message == step.message for child in step.steps):
                yield from text_lines("Message", first_line(step.message, _LONGEST), step.status, inner)
                if step.trace or "\n" in step.message.strip():
                    whole = LongText(first_line(step.name), f"{step.message}\n\n{step.trace}")
                    yield Linked([(f"{inner}▸ open the message and trace", "accent")], whole)
            yield from attachment_lines(step.attachments, folder, inner)
    yield from and_more(len(steps), len(shown), indent)


def attachment_lines(attachments: Sequence[Attachment], folder: Folder, indent: str) -> Iterator[Line]:
    for file in (inspect(folder, attachment) for attachment in attachments[:_MOST_STEPS]):
        name, facts = shorten(file.name, 200), f"  {file.type or 'unknown type'}, {file_size(file.size)}"
        if file.problem:
            yield [(f"{indent}□ {name}", "text"), (f"  not shown: {file.problem}", "warning")]
        elif file.is_text:
            yield Linked([(f"{indent}▸ {name}", "accent"), (facts, "dim")], file)
        else:
            yield Linked([(f"{indent}■ {name}", "text"), (f"{facts}, {file.shown}", "dim")], file)
    yield from and_more(len(attachments), _MOST_STEPS, indent)


def run_info_lines(info: RunInfo) -> Iterator[Line]:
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
        yield from attachment_lines([attachment], folder, "  ")
    for file, reason in info.unreadable.items():
        yield from ([], [(f"{file} cannot be read: {reason}.", "warning")])
    if not (info.errors or info.tables or info.attachments or info.unreadable):
        yield from ([], [("There is no environment.properties, executor.json or global error.", "dim")])
