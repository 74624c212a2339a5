"""The demo's line, which says what is happening as the replay plays."""

from typing import ClassVar

from allure_tui.inputs.demo import FIRST_FAILURE, STORY
from allure_tui.model.text import Line
from allure_tui.model.text.wrap import wrap
from allure_tui.replay.orders import Order
from allure_tui.ui.base.line_view import Bar
from allure_tui.ui.base.state import Followed, State

_WHAT_NEXT = "Press d to triage a red run."


class DemoLine(Bar):
    FOLLOWS: ClassVar[Followed] = (State.view, State.position, State.playback, State.is_replay)

    def rows(self) -> list[Line]:
        sentences = [self._what_is_happening(), _WHAT_NEXT if self.session.playhead.at_the_live_end else ""]
        text = " ".join(filter(None, sentences)) or _WHAT_NEXT
        return wrap([(text, "accent bold")], self.row_width)

    def _what_is_happening(self) -> str:
        """Return nothing once the user has changed the order or the gate, since the story may no longer be true."""
        view = self.session.view
        if view.live.loading:
            return STORY[0]
        is_as_written = view.options.order == Order() and view.options.batch == 1 and not view.run.rules_edited
        stops_as_told = view.breach and view.breach.position == FIRST_FAILURE and view.passes_at(view.size)
        if not (self.session.is_replay and is_as_written and stops_as_told):
            return ""
        return STORY[max(position for position in STORY if position <= self.session.position)]
