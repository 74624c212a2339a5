"""`allure-tui show`: one test with nothing folded, for a log or a pipe."""

import os
from collections.abc import Iterator, Sequence

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.containers import Containers
from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fate import Fate
from allure_tui.model.secrets import masked
from allure_tui.model.store import Test
from allure_tui.model.text import COLOUR_CODE, Line, file_size
from allure_tui.report.detail import (
    about_lines,
    facts_line,
    fate_lines,
    section,
    shown_parameters,
    step_spans,
    title_line,
)
from allure_tui.report.neighbours import neighbour_lines
from allure_tui.report.parts import heading, indented, record_line
from allure_tui.report.shards import build_lines
from allure_tui.report.since import since_section
from allure_tui.verdict.run import Run

_MOST_BYTES_ATTACHED = 2**15


def whole_test_lines(test: Test, run: Run, history: HistoryAndCategories) -> Iterator[Line]:
    survivor = test.survivor
    yield title_line(survivor)
    yield from build_lines(run.build)
    if history.past.runs:
        yield record_line(survivor, history.past)
        yield from since_section(history.since(survivor))
    containers = Containers()
    detail = None
    for number, attempt in enumerate(test.attempts, 1):
        remark = "the one that counts" if attempt is survivor else "superseded"
        yield from heading(f"Attempt {number:,} of {len(test.attempts):,}", remark if test.retries else "")
        try:
            detail = read_detail(attempt)
        except Unreadable as error:
            yield [(f"  {attempt.file} cannot be read now: {error}.", "warning")]
            continue
        yield from indented(_attempt_lines(attempt, detail, containers, run.ledger.fate_of(attempt)), "  ")
    if test.failures:
        yield from neighbour_lines(test.failures[-1], Lanes(run))
    if detail:
        yield from about_lines(survivor, detail)


def _attempt_lines(attempt: Attempt, detail: Detail, containers: Containers, fate: Fate | None) -> Iterator[Line]:
    body = detail.body
    fixtures = detail.fixtures or containers.fixtures_of(attempt)
    yield facts_line(attempt, detail)
    yield from fate_lines(fate)
    yield [(attempt.file, "dim")]
    yield from section("Message", _text(body.message or attempt.message, attempt.status if attempt.failing else "text"))
    yield from section("Expected", _text(body.expected))
    yield from section("Actual", _text(body.actual))
    yield from section("Set-up", _steps(fixtures.befores, attempt, body))
    yield from section("Steps", _steps(body.steps, attempt, body))
    yield from section("Tear-down", _steps(fixtures.afters, attempt, body))
    yield from section("Trace", _text(body.error_trace))
    yield from section("Attachments", _attachments(body.attachments, attempt))
    yield from section("Containers that cannot be read", _text("\n".join(fixtures.unreadable), "warning"))


def _steps(steps: Sequence[Step], attempt: Attempt, body: Step, indent: str = "  ") -> Iterator[Line]:
    """An error is left out where the test's `body` has it too."""
    for step in steps:
        yield [(indent, "text"), *step_spans(step)]
        inside = indent + "  "
        for parameter in shown_parameters(step.parameters):
            yield [(f"{inside}{parameter.name} = {parameter.shown}", "dim")]
        yield from _steps(step.steps, attempt, body, inside)
        if step.message.strip() not in body.error_message:
            yield from _text(step.message, step.status, inside)
        if step.trace.strip() not in body.error_trace:
            yield from _text(step.trace, "text", inside)
        yield from _attachments(step.attachments, attempt, inside)


def _attachments(attachments: Sequence[Attachment], attempt: Attempt, indent: str = "  ") -> Iterator[Line]:
    for attachment in attachments:
        file = inspect(attempt.folder, attachment, attempt.file)
        if file.problem:
            yield [(f"{indent}□ {file.name}", "text"), (f"  not shown: {file.problem}", "warning")]
            continue
        facts = f"  {file.type or 'unknown type'}, {file_size(file.size)}, {file.shown}"
        yield [(f"{indent}■ {file.name}", "accent"), (facts, "dim")]
        if file.is_text and not file.is_image:
            yield from _text(masked(_end_of(file), file.secrets), "text", indent + "  │ ")


def _end_of(file: AttachedFile) -> str:
    """A log tells of the failure at its end."""
    try:
        with file.open_text() as stream:
            left_out = stream.seek(max(0, stream.seek(0, os.SEEK_END) - _MOST_BYTES_ATTACHED))
            text = stream.read().decode("utf-8-sig", "replace")
    except Unreadable as error:
        return f"(It cannot be read: {error}.)"
    return f"(The first {file_size(left_out)} are left out.)\n{text}" if left_out else text


def _text(text: str, role: str = "text", indent: str = "  ") -> Iterator[Line]:
    rows = COLOUR_CODE.sub("", text).rstrip().expandtabs(4).splitlines()
    return ([(indent, "dim"), (row, role)] for row in rows)
