"""Traces and messages, highlighted."""

import re
from collections.abc import Collection, Iterator

from allure_tui.model.text import COLOUR_CODE, Line, plural, shorten
from allure_tui.model.trace import MOST_LINES, Frame, frame_in

_LONGEST = 1000
_ROWS_ABOVE_THE_MARK = 4
_EXCEPTION = re.compile(r"(\s*(?:E +|Caused by: |---> |\[cause\]: )?[\w.$]*(?:Error|Exception|Failure)\b)(.*)")
_PLACE = re.compile(r"""([^\s/\\(")]+(?:", line |:line |:)\d+)""")
_REST_OF_THE_FRAMES = re.compile(r"\s*(\.\.\. \d+ (more|common frames omitted)|--- End of .*)")
_PYTEST_DIVIDER = re.compile(r"(_ ){3,}_? *")
_SHORTER_FRAME = re.compile(
    r"(?<=^at )(?:\w+\.)+(?=[\w$<>]+\.[\w$<>]+\()|(?:[A-Z]:)?(?:[/\\][\w.@-]+){2,}[/\\](?=[\w.-]+[/\\])"
)
"""A method's package, and all but the last folder of a long path."""
_DIFF_ROLES = {"+": "passed", "-": "failed", "@": "accent"}
_IN_A_DIFF = re.compile(r"(?:E +)? {0,2}(?:([+-])(?: |\w|\+\+ |-- )|(@)@ )")


def message_line(row: str, role: str = "text", is_diff: bool = False) -> Line:
    """Return a row of a message. In a diff, added and removed rows have their own colours."""
    change = _IN_A_DIFF.match(row) if is_diff else None
    return [(row, _DIFF_ROLES[change[1] or change[2]] if change else role)]


def holds_a_diff(text: str) -> bool:
    rows = text.splitlines()[:MOST_LINES]
    changes = map(_IN_A_DIFF.match, rows)
    signs = {change[1] for change in changes if change}
    return signs >= {"+", "-"}


def trace_line(row: str, frame: Frame | None, is_diff: bool = False) -> Line:
    """Return a row of a trace. A place in the user's code stands out, and a library's frame is dimmed."""
    if frame and not frame.is_own:
        return [(row, "dim")]
    if frame:
        return [(text, "accent" if number % 2 else "text") for number, text in enumerate(_PLACE.split(row))]
    if exception := _EXCEPTION.match(row):
        return [(exception[1], "failed"), (exception[2], "text")]
    if row.startswith(">"):
        return [(row, "strong")]
    return message_line(row, "failed" if row.startswith("E  ") else "text", is_diff)


def folded_trace(trace: str, test_name: str) -> Iterator[Line]:
    """Fold each stretch of library frames into one line, and show the other frames without their packages."""
    is_diff = holds_a_diff(trace)
    folded = 0
    for row, frame, is_in_a_library in _from_near_the_mark(_rows(trace, test_name)):
        if is_in_a_library:
            folded += frame is not None
            continue
        if folded:
            yield library_frames(folded, "  ")
        folded = 0
        indent = row[: len(row) - len(row.lstrip())]
        yield trace_line(indent + _SHORTER_FRAME.sub("", row.lstrip()) if frame else row, frame, is_diff)
    if folded:
        yield library_frames(folded, "  ")


def _from_near_the_mark(rows: list[tuple[str, Frame | None, bool]]) -> list[tuple[str, Frame | None, bool]]:
    """Leave out the start of a long function, which pytest quotes whole above the line that it marks."""
    for index, (row, frame, _) in enumerate(rows):
        if frame or row.startswith("E "):
            break
        left_out = index - _ROWS_ABOVE_THE_MARK
        if row.startswith(">   ") and left_out > _ROWS_ABOVE_THE_MARK:
            return [(f"… {plural(left_out, 'line')} above", None, False), *rows[left_out:]]
    return rows


def library_frames(count: int, indent: str = "") -> Line:
    return [(f"{indent}… {plural(count, 'frame')} in libraries", "dim")]


def own_frames(trace: str, test_name: str, most: int, width: int, shown: Collection[str] = ()) -> Iterator[Line]:
    """Return the user's own frames, innermost first, and how many others there are.

    The frames at the places that are `shown` already are left out.
    """
    frames = [(row.strip(), frame) for row, frame, _ in _rows(trace, test_name) if frame]
    own = list(dict.fromkeys(each for each in frames if each[1].is_own and each[1].place not in shown))
    if own and own[0][1].is_python:
        own.reverse()
    for row, frame in own[:most]:
        short = _SHORTER_FRAME.sub("", row)
        yield trace_line(short if len(short) <= width else f"at {frame.place}", frame)
    if in_libraries := sum(not frame.is_own for _, frame in frames):
        yield library_frames(in_libraries)


def _rows(trace: str, test_name: str) -> list[tuple[str, Frame | None, bool]]:
    """Pair each row with the frame that it names, and whether it belongs to a library's frame.

    Python puts a frame's source under it, and pytest in its long style above it.
    """
    texts = COLOUR_CODE.sub("", trace).rstrip().splitlines()[:MOST_LINES]
    rows = [shorten(text.expandtabs(2), _LONGEST) for text in texts]
    frames = [frame_in(row, test_name) for row in rows]
    in_a_library = [frame is not None and not frame.is_own for frame in frames]
    for index, (row, frame) in enumerate(zip(rows, frames, strict=True)):
        if frame is None:
            follows_one = index > 0 and in_a_library[index - 1]
            is_its_source = row.startswith("    ") or _PYTEST_DIVIDER.fullmatch(row) or _REST_OF_THE_FRAMES.match(row)
            in_a_library[index] = follows_one and bool(is_its_source)
        elif not frame.is_own and frame.is_python and " in " not in row:
            for above in _source_above(index, rows, frames):
                in_a_library[above] = True
    return list(zip(rows, frames, in_a_library, strict=True))


def _source_above(index: int, rows: list[str], frames: list[Frame | None]) -> Iterator[int]:
    for above in reversed(range(index)):
        if frames[above]:
            return
        if not rows[above].startswith("E "):
            yield above
