"""The report of `show`: one test with nothing folded, for a log or a pipe."""

from collections.abc import Iterator, Sequence

from allure_tui.analysis.evidence import end_of, failing_code
from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.containers import Containers
from allure_tui.formats.registry import read_detail
from allure_tui.model.detail import Attachment, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.secrets import masked
from allure_tui.model.store import Test
from allure_tui.model.text import COLOUR_CODE, Line, file_size
from allure_tui.report.detail import AttemptLayout, about_lines, attachment_line, status_lines, step_spans, title_line
from allure_tui.report.neighbours import neighbour_lines
from allure_tui.report.parts import build_lines, record_line
from allure_tui.report.section import heading, row_lines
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
        remark = "the one that counts" if attempt is survivor else "replaced by a later attempt"
        yield from heading(f"Attempt {number:,} of {len(test.attempts):,}", remark if test.retries else "")
        try:
            detail = read_detail(attempt)
        except Unreadable as error:
            yield [(f"  {attempt.file} cannot be read now: {error}.", "warning")]
            continue
        status = status_lines(attempt, detail, run.ledger.fate_of(attempt))
        code = failing_code(attempt, detail.body)[:1] if attempt.went_wrong else []
        not_in_the_trace = [excerpt for excerpt in code if excerpt.is_from_the_file]
        layout = _Unfolded(attempt, detail, excerpts=not_in_the_trace)
        parts = layout.lines(detail.fixtures or containers.fixtures_of(attempt))
        yield from row_lines([*status, [(attempt.file, "dim")], *parts], indent="  ")
    if test.failures:
        yield from neighbour_lines(test.failures[-1], Lanes(run))
    if detail:
        yield from about_lines(survivor, detail)


class _Unfolded(AttemptLayout):
    """Lays out an attempt with nothing cut or folded, because the reader of a log cannot open anything."""

    def text(self, title: str, text: str, role: str, indent: str = "  ") -> Iterator[Line]:
        rows = COLOUR_CODE.sub("", text).rstrip().expandtabs(4).splitlines()
        return ([(indent, "dim"), (row, role)] for row in rows)

    def value(self, text: str) -> str:
        return text

    def trace(self, trace: str) -> Iterator[Line]:
        return self.text("Trace", trace, "text")

    def is_open(self, step: Step) -> bool:
        return True

    def steps_to_show(self, steps: Sequence[Step]) -> Sequence[Step]:
        return steps

    def step_line(self, step: Step, indent: str) -> Line:
        return [(indent, "text"), *step_spans(step)]

    def step_error(self, step: Step, indent: str) -> Iterator[Line]:
        """Yield a step's message and trace, unless the test's own message and trace hold them."""
        body = self.detail.body
        if step.message.strip() not in body.error_message:
            yield from self.text("Message", step.message, step.status, indent)
        if step.trace.strip() not in body.error_trace:
            yield from self.text("Trace", step.trace, "text", indent)

    def attachments(self, attachments: Sequence[Attachment], indent: str) -> Iterator[Line]:
        for attachment in attachments:
            file = inspect(self.attempt.folder, attachment, self.attempt.file)
            yield attachment_line(file, indent, can_open=False)
            if file.is_text and not (file.is_image or file.problem):
                yield from self.text(file.name, masked(_end_of(file), file.secrets), "text", indent + "  │ ")


def _end_of(file: AttachedFile) -> str:
    """Return the end of an attached text, which is where a log tells of the failure."""
    try:
        left_out, text = end_of(file, _MOST_BYTES_ATTACHED)
    except Unreadable as error:
        return f"(It cannot be read: {error}.)"
    return f"(The first {file_size(left_out)} are left out.)\n{text}" if left_out else text
