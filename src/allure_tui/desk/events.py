"""Send a key, a paste or the mouse to whatever is in front."""

from allure_tui.desk import navigation
from allure_tui.desk.desk import Desk
from allure_tui.desk.frame import tab_at
from allure_tui.desk.keys import BINDINGS
from allure_tui.desk.layout import Box

_PAST_A_PROMPT = ("up", "down", "pageup", "pagedown", "ctrl+c")
_WHEEL_ROWS = 3


def press(desk: Desk, key: str) -> None:
    """`key` is a character, or a name such as `space`, `enter` or `ctrl+p`."""
    desk.notice, prompt = None, desk.prompt
    if not prompt or key in _PAST_A_PROMPT:
        if key in BINDINGS:
            BINDINGS[key].action(desk)
    elif key == "escape":
        desk.prompt = None
        prompt.on_cancel()
    elif key != "enter":
        prompt.edit(key)
    elif prompt.submit() and desk.prompt is prompt:
        desk.prompt = None


def paste(desk: Desk, text: str) -> None:
    if desk.prompt:
        desk.prompt.insert(text.strip())


def click(desk: Desk, x: int, y: int) -> None:
    """A click on the row that is already selected opens it."""
    name, box = _box_at(desk, x, y)
    if not box or (desk.prompt and not desk.pages):
        return
    desk.notice, panel, row = None, desk.panel(name), y - box.y - 1
    if name == "list" and row < 0 and (tab := tab_at(desk, x - box.x)) is not None:
        navigation.show_tab(desk, tab)
        return
    opens = panel is desk.current and row == panel.highlighted
    if panel not in (desk.current, desk.tab, desk.gate, *desk.sharers.values()):  # the tests behind a rule
        navigation.follow(desk)
        return
    if name != "page":
        desk.activate(name)
    if opens:
        press(desk, "enter")
    elif row >= 0:
        panel.click(x - box.x - 2, row)


def drag(desk: Desk, x: int, y: int) -> None:
    if desk.active == "timeline" and (box := desk.boxes().get("timeline")):
        desk.current.click(x - box.x - 2, y - box.y - 1)


def wheel(desk: Desk, x: int, y: int, by: int) -> None:
    name, box = _box_at(desk, x, y)
    if name == "timeline":
        desk.session.go_to(desk.session.position + by)
    elif box:
        desk.panel(name).move(by * (_WHEEL_ROWS if name in ("list", "page", "output") else 1))


def _box_at(desk: Desk, x: int, y: int) -> tuple[str, Box | None]:
    return next(((name, box) for name, box in desk.boxes().items() if box.holds(x, y)), ("", None))
