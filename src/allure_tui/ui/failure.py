"""One failure in the preview: its code, its error, its steps and attachments, and the end of its logs."""

from collections.abc import Iterator

from allure_tui.analysis.evidence import Log
from allure_tui.analysis.excerpts import Excerpt
from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.model.attempt import FAILING, File
from allure_tui.model.detail import Fixtures, Step
from allure_tui.model.text import GLYPHS, Line, Linked, first_line, shorten
from allure_tui.model.text.wrap import clipped, fit, spread
from allure_tui.report.detail import LongText, attachment_lines, link_lines, shown_parameters
from allure_tui.report.evidence import code_lines, error_lines, essence_of, place_line
from allure_tui.report.parts import and_more
from allure_tui.report.trace import own_frames

ROOMY = 10
"""The height from which there are titles and blank lines."""
_LEAST_ERROR_ROWS = 2
_MOST_ATTACHMENTS = 6
_MOST_FRAMES = 5
_MOST_PARAMETERS = 10
_LEAST_AROUND = 3
_MOST_AROUND = 12
_MOST_ROWS_OF_THE_LINE = 3
_ERROR_ROWS_BEFORE_MORE_CODE = 5


def failure_rows(detail: AttemptDetail, width: int, height: int) -> list[Line]:
    rows = _with_room(detail, width, height) if height >= ROOMY else _without_room(detail, width, height)
    links = list(link_lines(detail.content.links))
    return _apart(rows, links) if height >= ROOMY else rows + links


def error_in_rows(error: list[str], width: int, height: int) -> list[Line]:
    """Return an error in so many rows. The rows that say least are the first to go."""
    height = max(_LEAST_ERROR_ROWS, height)
    return clipped(essence_of(error_lines(error), height)[: height + 1], width, height)


def _without_room(detail: AttemptDetail, width: int, height: int) -> list[Line]:
    """The line, the step and an image get a row each. The rest goes to the error, the log and more code."""
    excerpts, error, logs = detail.evidence
    code = [_failing_line(excerpts[0], width)] if excerpts else []
    others = _steps(detail, width)
    others += [] if excerpts else _frames(detail, width, 1)[:1]
    attachment = _attachments(detail, 1)[:1]
    for_an_image = min(1, detail.count_images())
    error_rows = error_in_rows(error, width, height - len(code) - len(others) - for_an_image)
    others += attachment
    spare = height - len(code) - len(others) - len(error_rows)
    log_rows = _log_rows(logs[-1], width, spare) if logs and spare >= 2 else []
    spare -= len(log_rows)
    if excerpts and spare > 0:
        code = _most_code(excerpts[0], width, len(code) + spare) or code
    return code + error_rows + others + (log_rows or [_log_title(log) for log in logs])


def _with_room(detail: AttemptDetail, width: int, height: int) -> list[Line]:
    """Steps and attachments keep their rows. The rest goes to the error, to the logs, and then to more code."""
    excerpts, error, logs = detail.evidence
    code = _code_rows(excerpts[0], width, _LEAST_AROUND) if excerpts else []
    steps = _steps(detail, width)
    frames = _frames(detail, width, _MOST_FRAMES)
    attachments = _attachments(detail, _MOST_ATTACHMENTS)
    titles = [_log_title(log) for log in logs]
    if (
        len(_apart(code, steps, frames, attachments, titles)) + 1 + min(len(error), _ERROR_ROWS_BEFORE_MORE_CODE)
        > height
    ):
        code = _code_rows(excerpts[0], width, 0) if excerpts else []
        frames = [] if excerpts else frames[:1]
    for_the_error = height - len(_apart(code, steps, frames, attachments, titles)) - 1
    error_rows = _error_or_its_start(error, width, for_the_error)
    spare = for_the_error - len(error_rows)

    log_rows: list[Line] = []
    for left, log in zip(range(len(logs), 0, -1), logs, strict=True):
        rows = _log_rows(log, width, 1 + max(0, spare) // left)
        spare -= len(rows) - 1
        log_rows += rows

    caller = _code_rows(excerpts[1], width, _LEAST_AROUND, "called from ") if excerpts[1:] else []
    if len(caller) >= spare:
        caller = []
    spare -= len(caller) + bool(caller)
    if excerpts and spare > 0:
        code = _most_code(excerpts[0], width, len(code) + spare) or code
    if caller:
        frames = _frames(detail, width, _MOST_FRAMES, shown=2)
    rows = _apart(code, error_rows, steps, caller, frames, attachments, log_rows)
    return _apart(rows, _parameters(detail, width)[: max(0, height - len(rows) - 1)])


def _apart(*parts: list[Line]) -> list[Line]:
    """Put a blank row between the parts that have any rows."""
    return [row for part in parts if part for row in ([], *part)][1:]


def _error_or_its_start(error: list[str], width: int, height: int) -> list[Line]:
    whole = clipped(error_lines(error[: height + 1]), width, height + 1)
    if len(whole) <= height or height <= _LEAST_ERROR_ROWS:
        return error_in_rows(error, width, height)
    opens_it = Linked([("▸ open the whole error", "accent")], LongText("Error", "\n".join(error)))
    return [*error_in_rows(error, width, height - 1), opens_it]


def _failing_line(excerpt: Excerpt, width: int) -> Line:
    """Return the failing line and its place in one row."""
    return spread(
        [("> ", "failed"), (excerpt.failing.strip(), "strong")], [("  ", "text"), *place_line(excerpt)], width
    )


def _most_code(excerpt: Excerpt, width: int, height: int) -> list[Line]:
    """Return as much of the code as fits, or nothing if not even the whole failing line does."""
    tries = (_code_rows(excerpt, width, around) for around in range(min(height, _MOST_AROUND), -1, -1))
    return next((rows for rows in tries if len(rows) <= height), [])


def _code_rows(excerpt: Excerpt, width: int, around: int, lead: str = "") -> list[Line]:
    """Return the place and its code. Only the failing line is worth more than a row."""
    rows = [fit([(lead, "dim"), *place_line(excerpt)], width)]
    for margin, code in code_lines(excerpt, around):
        is_failing = margin[0].startswith(">")
        room = width - len(margin[0])
        first, *others = clipped([[code]], room, _MOST_ROWS_OF_THE_LINE) if is_failing else [fit([code], room)]
        rows.append([margin, *first])
        rows += [[(" " * len(margin[0]), "text"), *row] for row in others]
    return rows


def _frames(detail: AttemptDetail, width: int, most: int, shown: int = 1) -> list[Line]:
    """Return the user's frames, without those of the excerpts that are `shown`."""
    places = [excerpt.place for excerpt in detail.evidence.excerpts[:shown]]
    return list(own_frames(detail.content.body.error_trace, detail.attempt.identity.full_name, most, width, places))


def _attachments(detail: AttemptDetail, most: int) -> list[Line]:
    """Return the attachments, images first. The logs are shown by themselves."""
    attempt = detail.attempt
    logs = [log.file.name for log in detail.evidence.logs]
    others = [each for each in detail.attachments() if each.name not in logs]
    others.sort(key=lambda attachment: not attachment.type.startswith("image/"))
    lines = attachment_lines(others[:most], File(attempt.folder, attempt.file_name), "")
    return [*lines, *and_more(len(others), most)]


def _parameters(detail: AttemptDetail, width: int) -> list[Line]:
    parameters = shown_parameters(detail.attempt.shown_parameters)[:_MOST_PARAMETERS]
    return [fit([(f"{each.name} = ", "dim"), (each.shown, "text")], width) for each in parameters]


def _log_title(log: Log, remark: str = "") -> Line:
    return Linked([(f"▸ {first_line(log.file.name)}", "accent"), (remark, "dim")], log.file)


def _log_rows(log: Log, width: int, height: int) -> list[Line]:
    """Return a row that opens the log, and its end."""
    rows: list[Line] = []
    is_whole = True
    for text in reversed(log.rows):
        room = height - 1 - len(rows)
        if room <= 0:
            is_whole = False
            break
        wrapped = clipped([[(shorten(text, 4 * width), "text")]], width - 2, min(2, room))
        rows[:0] = [[("│ ", "border"), *row] for row in wrapped]
    return [_log_title(log, "  ends with" if rows and not is_whole else ""), *rows]


def _steps(detail: AttemptDetail, width: int) -> list[Line]:
    body = detail.content.body
    return [*_failed_step(body, width), *_failed_tear_down(detail.fixtures, body, width)]


def _failed_step(body: Step, width: int) -> Iterator[Line]:
    """Yield one row with the path to the failed step, after as many of the earlier steps as fit."""
    path = body.failed_steps
    if not path:
        return
    names = [first_line(step.name) for step in path]
    while len(names) > 1 and len(" › ".join(names)) + 2 > width:
        del names[0]
    line = [(f"{GLYPHS[path[-1].status]} ", path[-1].status), (" › ".join(names), "text")]
    earlier = body.steps[: body.steps.index(path[0])]
    for step in reversed(earlier[-3:]):
        longer = [(f"{GLYPHS[step.status]} ", step.status), (f"{first_line(step.name)}  ", "dim"), *line]
        if sum(len(text) for text, _ in longer) > width:
            break
        line = longer
    yield fit(line, width)


def _failed_tear_down(fixtures: Fixtures | None, body: Step, width: int) -> Iterator[Line]:
    """Yield a row for the first tear-down that failed, unless its error is the test's own."""
    failed = [step for step in (fixtures.afters if fixtures else ()) if step.status in FAILING]
    others = [step for step in failed if first_line(step.error_message) not in body.error_message]
    for step in others[:1]:
        name = (f"tear-down {first_line(step.name)}", "text")
        yield fit(
            [(f"{GLYPHS[step.status]} ", step.status), name, (f"  {first_line(step.error_message)}", "dim")], width
        )
