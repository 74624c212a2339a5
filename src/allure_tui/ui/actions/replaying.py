"""Keys that move the playhead, and choose the order that it runs through."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.explorer.cycle import after
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.retries.dialects import DIALECTS
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.widgets.pane import FAR

_BATCHES = (1, 2, 5, 10, 100, 300)
_LEAPS_IN_A_RUN = 20


class ReplayingKeys(PanesScreen):
    SECTION = "Replay"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "play_or_pause", "play", tooltip="Play or pause"),
        Binding("right,l", "step(1)", "step", key_display="←→", tooltip="Step forward; in a detail, the next attempt"),
        Binding("left,h", "step(-1)", tooltip="Step back; in a detail, the attempt before"),
        Binding("L,shift+right", "leap(1)", tooltip="Leap forward"),
        Binding("H,shift+left", "leap(-1)", tooltip="Leap back"),
        Binding("left_square_bracket", f"step({-FAR})", tooltip="Jump to the start"),
        Binding("right_square_bracket", f"step({FAR})", "end", tooltip="Jump to the live end"),
        Binding("b", "to_breach", "breach", tooltip="Jump to the first breach"),
        Binding("n", "to_flip(False)", "next flip", tooltip="Jump to the next flip; in a text, the next match"),
        Binding("N", "to_flip(True)", tooltip="Jump to the previous flip or match"),
        Binding("a", "to_arrival", "arrival", tooltip="Jump to the selected attempt's arrival"),
        Binding("r", "restart", tooltip="Restart the replay"),
        Binding("plus,equals_sign", "change_speed(1)", "speed", key_display="+-", tooltip="Play faster"),
        Binding("minus", "change_speed(-1)", tooltip="Play slower"),
        Binding("o", "next_order(1)", "order", tooltip="Next order"),
        Binding("O", "next_order(-1)", tooltip="Previous order"),
        Binding("B", "next_batch", "batch", tooltip="Next batch size"),
        Binding("d", "next_dialect", tooltip="Next dialect"),
    ]

    def action_play_or_pause(self) -> None:
        self.session.play_or_pause()

    def action_restart(self) -> None:
        self.session.restart()

    def action_step(self, by: int) -> None:
        self.session.go_to(self.session.position + by)

    def action_leap(self, by: int) -> None:
        self.action_step(by * max(2, self.session.view.size // _LEAPS_IN_A_RUN))

    def action_change_speed(self, by: int) -> None:
        self.session.playhead.change_speed(by)
        self.tell(f"Speed {self.session.playhead.speed:g}×")

    def action_to_breach(self) -> None:
        """The gate's first breach or, with a rule in focus, that rule's."""
        session = self.session
        breach = session.view.breach
        track = session.view.tracks.get(session.rule)
        own_breach = track.first_breach if track else None
        rule_has_focus = self.pane in (self.gate, self.timeline)
        if own_breach and (rule_has_focus or not breach):
            self._show_arrival(own_breach - 1)
        elif breach:
            session.select_rule(session.view.run.rules.index(breach.rule))
            self._show_arrival(breach.position - 1, session.view.trigger)
        else:
            self.tell("Nothing is breached in this order. Press o for another.")

    def action_to_flip(self, backwards: bool) -> None:
        arrival = self.session.view.next_flip(self.session.position, backwards)
        if arrival is not None:
            self._show_arrival(arrival)
        elif backwards:
            self.tell("There is no earlier flip.")
        else:
            self.tell("There is no later flip. N goes to the one before.")

    def action_to_arrival(self) -> None:
        arrival = self.session.arrival_of(self.attempt) if self.attempt else None
        if arrival is None:
            self.tell("Select a test first.")
        else:
            self._show_arrival(arrival)

    def _show_arrival(self, arrival: int, selected: int | None = None) -> None:
        self.go_to_pane(self.pane)
        self.session.show_arrival(arrival, selected)

    def action_next_order(self, by: int) -> None:
        choice = self.session.choice
        name = after(choice.order.name, list(ORDERS), by)
        self.session.choose(choice._replace(order=Order(name)))
        self.tell(f"Order {name}: {ORDERS[name]}.")

    def action_next_batch(self) -> None:
        choice = self.session.choice
        larger = [size for size in _BATCHES if size > choice.batch]
        batch = larger[0] if larger and choice.batch < self.session.view.size else 1
        self.session.choose(choice._replace(batch=batch))
        self.tell("The replay judges after every " + ("result." if batch == 1 else f"{batch} results."))

    def action_next_dialect(self) -> None:
        dialect = after(self.session.choice.dialect, list(DIALECTS.values()))
        self.session.choose(self.session.choice._replace(dialect=dialect))
        self.tell(f"Grouped as in {dialect.release}.")
