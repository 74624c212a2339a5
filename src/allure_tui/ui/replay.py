"""The replay's keys, and its tab of the results that changed a test's status."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical

from allure_tui.explorer.playhead import after
from allure_tui.explorer.session import Session
from allure_tui.explorer.view import View
from allure_tui.model.attempt import Attempt
from allure_tui.model.dialects import DIALECTS
from allure_tui.model.store import Flip, Test
from allure_tui.model.text import GLYPHS, Line
from allure_tui.model.text.wrap import spread, width_of
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.report.parts import title_spans
from allure_tui.report.story import ORDER_IS_LOST, order_in_words
from allure_tui.ui.base.page_stack import PageStack
from allure_tui.ui.base.pane import FAR, RowList, Tab
from allure_tui.ui.gate import GatePane
from allure_tui.ui.messages import Notice

_BATCHES = (1, 2, 5, 10, 100, 300)
_LEAPS_IN_A_RUN = 20


class FlipsTab(Tab, RowList):
    """The changes of status, newest first. The cursor stays on its change or, at the top, on the newest."""

    NAME = "Changes"
    HINTS: ClassVar[tuple[str, ...]] = ("enter", "a", "n", "c", "space", "right")
    _chosen: int | None = None

    @property
    def is_offered(self) -> bool:
        return self.session.shows_flips

    def badge(self) -> Line:
        return [(f" ⇄ {self.count():,}", "flip")] if self.count() else []

    def count(self) -> int:
        return self.session.view.run.store.flips_before(self.session.position)

    def entry(self, index: int) -> Line:
        return _flip_row(self.session.view, self._flip(index), self.row_width)

    def when_empty(self) -> list[Line]:
        return [[("No retry has changed a test's status so far.", "dim")]]

    @property
    def cursor(self) -> int:
        return 0 if self._chosen is None else max(0, self.count() - 1 - self._chosen)

    def put_cursor(self, index: int) -> None:
        self._chosen = self.count() - 1 - index if index else None

    @property
    def subject(self) -> Test | None:
        if not self.count():
            return None
        return self.session.view.run.store.test(self._flip(self.cursor).arrival, self.session.position)

    @property
    def target(self) -> Attempt | None:
        if not self.count():
            return None
        return self.session.view.run.store.attempts[self._flip(self.cursor).retracted]

    def _flip(self, index: int) -> Flip:
        return self.session.view.run.store.flips[self.count() - 1 - index]


def _flip_row(view: View, flip: Flip, width: int) -> Line:
    digits = len(f"{view.size:,}")
    left = [
        (f"{flip.arrival + 1:>{digits},}  ", "dim"),
        (GLYPHS[flip.before], flip.before),
        (" → ", "dim"),
        (f"{GLYPHS[flip.after]} ", flip.after),
    ]
    right = [(f" replaces result {flip.retracted + 1:,}", "dim")]
    title = title_spans(view.run.store.attempts[flip.arrival], max(1, width - width_of(left + right)))
    return spread(left + title, right, width)


class ReplayKeys(Vertical):
    """Holds all the panes, so that its keys work in each of them while the replay is open."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play_or_pause", "play", tooltip="Play or pause; at the end, play from the start"),
        Binding("plus,equals_sign", "change_speed(1)", "speed", key_display="+ -", tooltip="Play faster or slower"),
        Binding("minus", "change_speed(-1)"),
        Binding("right,l", "step(1)", "step", key_display="←→", tooltip="Step by one result; also h and l"),
        Binding("left,h", "step(-1)"),
        Binding("L,shift+right", "leap(1)", key_display="H L", tooltip="Leap by a twentieth of the run"),
        Binding("H,shift+left", "leap(-1)"),
        Binding("left_square_bracket", f"step({-FAR})", tooltip="Jump to the start"),
        Binding("right_square_bracket", f"step({FAR})", tooltip="Jump to the end"),
        Binding("b", "to_breach", "first red", tooltip="Jump to the result at which a rule first fails"),
        Binding("n", "to_flip(False)", "next change", tooltip="Jump to the next change of status; N goes back"),
        Binding("N", "to_flip(True)"),
        Binding("a", "to_arrival", "jump to it", tooltip="Jump to where the selected attempt was read"),
        Binding("o", "next_order(1)", "order", tooltip="Replay in the next order; O goes back"),
        Binding("O", "next_order(-1)"),
        Binding("B", "next_batch", "batch", tooltip="Change how many results the gate reads at a time"),
        Binding("e", "edit_limit", "edit limit", tooltip="Edit the selected rule's limit"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {"next_dialect": "Group retries as another version of Allure does"}

    def __init__(self, session: Session, pages: PageStack, gate: GatePane) -> None:
        super().__init__(id="panes")
        self.session = session
        self._pages = pages
        self._gate = gate

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.session.is_replay or action in self.PALETTE

    def _tell(self, text: str) -> None:
        self.post_message(Notice(text))

    def action_edit_limit(self) -> None:
        self._gate.action_edit_limit()

    def action_play_or_pause(self) -> None:
        self.session.play_or_pause()

    def action_step(self, by: int) -> None:
        self.session.go_to(self.session.position + by)

    def action_leap(self, by: int) -> None:
        self.action_step(by * max(2, self.session.view.size // _LEAPS_IN_A_RUN))

    def action_change_speed(self, by: int) -> None:
        self.session.playhead.change_speed(by)
        self._tell(f"Speed {self.session.playhead.speed:g}×")

    def action_to_breach(self) -> None:
        """Jump to where the gate first fails or, with a rule in focus, to where that rule does."""
        session = self.session
        breach = session.view.breach
        track = session.view.tracks.get(session.rule)
        own_breach = track.first_breach if track else None
        rule_has_focus = not isinstance(self._pages.pane, Tab)
        if own_breach and (rule_has_focus or not breach):
            self.session.show_arrival(own_breach - 1)
        elif breach:
            session.select_rule(session.view.run.rules.index(breach.rule))
            self.session.show_arrival(breach.position - 1, session.view.trigger)
        else:
            self._tell("No rule fails in this order. Press o for another order.")

    def action_to_flip(self, backwards: bool) -> None:
        arrival = self.session.view.next_flip(self.session.position, backwards)
        if arrival is not None:
            self.session.show_arrival(arrival)
        elif backwards:
            self._tell("No earlier result changes a test's status.")
        else:
            self._tell("No later result changes a test's status. N goes back.")

    def action_to_arrival(self) -> None:
        attempt = self._pages.attempt
        arrival = self.session.arrival_of(attempt) if attempt else None
        if arrival is None:
            self._tell("Select a test first.")
        else:
            self.session.show_arrival(arrival)

    def action_next_order(self, by: int) -> None:
        options = self.session.options
        name = after(options.order.name, list(ORDERS), by)
        self.session.options = options._replace(order=Order(name))
        is_lost = order_in_words(Order(name), self.session.view.run) != name
        self._tell(ORDER_IS_LOST if is_lost else f"Order {name}: {ORDERS[name]}.")

    def action_next_batch(self) -> None:
        options = self.session.options
        larger = [size for size in _BATCHES if size > options.batch]
        batch = larger[0] if larger and options.batch < self.session.view.size else 1
        self.session.options = options._replace(batch=batch)
        self._tell("The replay judges after every " + ("result." if batch == 1 else f"{batch} results."))

    def action_next_dialect(self) -> None:
        dialect = after(self.session.options.dialect, list(DIALECTS.values()))
        self.session.options = self.session.options._replace(dialect=dialect)
        self._tell(f"Retries are grouped as in {dialect.release}.")
