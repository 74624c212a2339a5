"""The whole screen, as pieces of lines that cover every cell."""

from collections.abc import Iterator

from allure_tui.desk.desk import HEADER_ROWS, Desk
from allure_tui.desk.header import counts_line, scope_line
from allure_tui.desk.keys import hint_for
from allure_tui.desk.layout import Box
from allure_tui.panels.gate import verdict_line
from allure_tui.panels.panel import Panel, wrapped
from allure_tui.report.wrap import fit, printable, width_of
from allure_tui.text import Line, plain

Frame = dict[tuple[int, int], Line]
"""By row and first column."""
_LEAST_WIDTH, _LEAST_HEIGHT = 24, 7
_TAB_GAP = " ─ "


def compose(desk: Desk) -> Frame:
    session, width, height = desk.session, desk.width, desk.height
    if width < _LEAST_WIDTH or height < _LEAST_HEIGHT:
        rows = wrapped([verdict_line(session), [("Too small. q quits.", "dim")]], width)
        return {(y, 0): fit(rows[y] if y < len(rows) else [], width) for y in range(height)}
    boxes, frame = desk.boxes(), Frame()
    for name, box in boxes.items():
        panel = desk.panel(name)
        title = _tabs(desk) if name == "list" else panel.title()
        frame.update(_box(panel, box, title, panel is desk.current))

    plain_rows = {0: scope_line(session, width - 2), 1: counts_line(session, width - 2)}
    if "gate" not in boxes:
        plain_rows[HEADER_ROWS] = verdict_line(session)
    footer = _footer(desk, width - 2)[: height // 2]
    plain_rows |= dict(enumerate(footer, height - len(footer)))
    frame = {place: line for place, line in frame.items() if place[0] not in plain_rows}
    return frame | {(y, 0): fit([(" ", "text"), *line], width) for y, line in plain_rows.items()}


def tab_at(desk: Desk, x: int) -> int | None:
    """The tab whose title lies at this column of the list's border."""
    end = 2
    for number, tab in enumerate(desk.tabs):
        if x < (end := end + len(plain(tab.title()) + _TAB_GAP)):
            return number
    return None


def _tabs(desk: Desk) -> Line:
    line: Line = []
    for tab in desk.tabs:
        look = "strong underline" if tab is desk.tab else "dim"
        line += [(_TAB_GAP, "border"), *((text, look if role == "text" else role) for text, role in tab.title())]
    return line[1:]


def _box(panel: Panel, box: Box, title: Line, active: bool) -> Iterator[tuple[tuple[int, int], Line]]:
    width, height = box.inner
    border = "accent" if active else "border"
    panel.height, lines = height, panel.draw(width, height)
    yield (box.y, box.x), _top_border(box, title, panel.note(), border, active)
    first, visible, total = panel.extent
    thumb = round(first / (total - visible) * (height - 1)) if total > visible else None
    for y in range(height):
        line = [(" ", "text"), *fit(lines[y] if y < len(lines) else [], width), (" ", "text")]
        if y == panel.highlighted:
            line[0] = ("▸", "accent" if active else "dim")
            line = [(text, f"{role} selected") for text, role in line] if active else line
        yield (box.y + 1 + y, box.x), [("│", border), *line, ("┃" if y == thumb else "│", border)]
    if not box.joins_below:
        yield (box.y + box.height - 1, box.x), [(f"╰{'─' * (box.width - 2)}╯", border)]


def _top_border(box: Box, title: Line, note: Line, border: str, active: bool) -> Line:
    room = box.width - 6
    title = [(text, "accent bold" if active and role == "strong" else role) for text, role in title]
    title, note = (printable([(text[:500], role) for text, role in line]) for line in (title, note))
    title = fit(title, min(width_of(title), max(room * 2 // 3, room - width_of(note) - 4)))
    spare = min(width_of(note), room - width_of(title) - 4)
    note = [(" ", "text"), *fit(note, spare), (" ─", border)] if spare > 3 else []
    left, right = "├┤" if box.joins_above else "╭╮"
    rule = "─" * (room + 1 - width_of(title) - width_of(note))
    return [(f"{left}─ ", border), *title, (f" {rule}", border), *note, (right, border)]


def _footer(desk: Desk, width: int) -> list[Line]:
    if desk.prompt:
        line = desk.prompt.line(width)
        return wrapped([line], width) if desk.prompt.mistake else [line]
    if desk.notice:
        return wrapped([[desk.notice]], width)
    keys = ["t=switch" if key == "t" and desk.slot != "attempts" else key for key in desk.current.hints.split()]
    hints, always = list(map(hint_for, keys)), [*hint_for("?"), *hint_for("q")]
    while hints and sum(map(width_of, hints)) + width_of(always) > width + 1:
        hints.pop(-2 if len(hints) > 1 and desk.pages else -1)
    return [[span for hint in hints for span in hint] + always]
