"""Actions that move about: between rows, panes and pages."""

import io

from allure_tui.desk.desk import Desk
from allure_tui.desk.layout import WIDE
from allure_tui.errors import Unreadable
from allure_tui.explorer.query import Query
from allure_tui.explorer.test_list import Heading
from allure_tui.formats.attachments import AttachedFile
from allure_tui.gate.rules import Rule
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.panels.behind import BehindPanel
from allure_tui.panels.detail import DetailPage
from allure_tui.panels.panel import FAR
from allure_tui.panels.timeline import TimelinePanel
from allure_tui.panels.viewer import Viewer
from allure_tui.replay.orders import Order
from allure_tui.ui.lines.detail import LongText


def move(desk: Desk, by: int) -> None:
    desk.current.move(by)


def turn_page(desk: Desk, by: int) -> None:
    desk.current.move(by * max(2, desk.current.height - 1))


def to_end(desk: Desk, by: int) -> None:
    if isinstance(desk.current, TimelinePanel):
        desk.session.go_to(by * FAR)
    else:
        desk.current.move(by * FAR)


def next_pane(desk: Desk, by: int) -> None:
    names = ["list", "gate", *desk.sharers] if desk.width >= WIDE else ["list", *desk.sharers, "gate"]
    desk.activate(names[(names.index(desk.active) + by) % len(names)])
    if desk.active == "gate":
        desk.slot = "attempts"


def show_tab(desk: Desk, number: int) -> None:
    desk.activate("list")
    desk.tab = desk.tabs[number]


def next_in_slot(desk: Desk) -> None:
    desk.close_pages()
    names, shown = list(desk.sharers), desk.boxes()
    hidden = [name for name in (names * 2)[names.index(desk.slot) + 1 :] if name not in shown]
    if not hidden or len(shown) == 1:
        desk.activate(hidden[0] if hidden else "timeline")
    else:
        desk.slot = hidden[0]
        desk.active = desk.active if desk.active in desk.boxes() else desk.slot


def zoom(desk: Desk) -> None:
    desk.zoomed = not desk.zoomed and not desk.pages


def back(desk: Desk) -> None:
    tests = desk.session.tests
    if desk.pages:
        desk.close_pages(1)
    elif desk.zoomed:
        desk.zoomed = False
    elif desk.current is not desk.tabs[0]:
        show_tab(desk, 0)
    elif tests.query.text:
        tests.query = Query()
        tests.refresh()


def leave(desk: Desk) -> None:
    desk.closed = True


def follow(desk: Desk) -> None:
    """Open what the cursor is on."""
    match target := desk.current.target:
        case Attempt():
            open_detail(desk, target)
        case Heading():
            desk.session.tests.toggle_fold()
        case Step() if isinstance(desk.current, DetailPage):
            desk.current.toggle(target)
        case Rule():
            desk.open(BehindPanel(desk.session, lambda: desk.gate.target))
        case Order():
            desk.session.order = target
            desk.session.apply()
        case LongText():
            desk.open(Viewer(target.title, io.BytesIO(target.text.encode())))
        case AttachedFile(is_text=False):
            desk.copy(target.shown)
            desk.tell(f"It is not text. Copied its path: {target.shown}")
        case AttachedFile():
            try:
                desk.open(Viewer(target.name, target.open_text()))
            except Unreadable as error:
                desk.tell(f"{target.shown} cannot be read: {error}.", "warning")


def open_detail(desk: Desk, attempt: Attempt, replacing: bool = False) -> None:
    try:
        page = DetailPage(desk.session, attempt)
    except Unreadable as error:
        desk.tell(f"{attempt.file} cannot be read now: {error}.", "warning")
    else:
        desk.close_pages(int(replacing))
        desk.open(page)
