"""The last line: a notice, or else the keys that matter now. Textual's `Footer` is too slow to change."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding
from textual.reactive import var

from allure_tui.explorer.session import Session
from allure_tui.model.text import Line, Span
from allure_tui.model.text.wrap import width_of, wrap
from allure_tui.ui.base.line_view import Bar
from allure_tui.ui.base.pane import Pane
from allure_tui.ui.base.state import Followed, State

_SPELLINGS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "slash": "/",
    "colon": ":",
    "question_mark": "?",
    "plus": "+",
    "minus": "-",
    "equals_sign": "=",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
}
_ALWAYS_OFFERED = ("question_mark", "q")


class Footer(Bar):
    FOLLOWS: ClassVar[Followed] = (State.is_replay, State.tests_are_running, State.history, State.reruns, State.causes)
    notice: var[Span | None] = var(None, init=False)

    def __init__(self, session: Session, has_a_target: Callable[[str], bool]) -> None:
        """`has_a_target` says whether an action has anything to act on."""
        super().__init__(session)
        self._has_a_target = has_a_target
        self._candidates: list[Binding] = []
        """The active bindings that the focused pane would offer. Textual is slow to list them."""
        self._offered: list[Binding] = []

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.redraw, init=False)

    def watch_notice(self) -> None:
        if self.is_mounted:
            self.redraw()

    def catch_up(self) -> None:
        if not self.notice and self._worth_offering() != self._offered:
            self.mark_out_of_date()
        super().catch_up()

    def rows(self) -> list[Line]:
        if self.notice:
            return wrap([self.notice], self.row_width)[: max(1, self.screen.size.height // 2)]
        focused = self.screen.focused
        keys = (*(focused.hints() if isinstance(focused, Pane) else ()), *_ALWAYS_OFFERED)
        active = self.screen.active_bindings
        self._candidates = [active[key].binding for key in keys if key in active]
        self._offered = self._worth_offering()
        return [_hints_line(self._offered, self.row_width)]

    def _worth_offering(self) -> list[Binding]:
        offered = (binding for binding in self._candidates if self._has_a_target(binding.action.partition("(")[0]))
        return list(map(self._described, offered))

    def _described(self, binding: Binding) -> Binding:
        """Say how many failures the key that reruns again would take."""
        reruns = self.session.reruns
        left = self.session.analyses.causes.left
        if binding.action != "rerun_again" or reruns.rounds > 1 or not left:
            return binding
        count = len(reruns.next_tests(left))
        return replace(binding, description=f"rerun {count:,} left" if count == len(left) else f"{count:,} again")


def spelled(binding: Binding) -> str:
    """Return the binding's first key, spelled as on a keyboard."""
    key = binding.key.partition(",")[0]
    if binding.key_display or len(key) == 1:
        return binding.key_display or key
    return "+".join(_SPELLINGS.get(part, part.title()) for part in key.split("+"))


def _hints_line(bindings: Sequence[Binding], width: int) -> Line:
    """Return as many keys as fit. The last ones go first, but Esc, help and quit always stay."""
    kept = list(bindings)
    optional = [binding for binding in bindings if binding.key not in ("escape", *_ALWAYS_OFFERED)]
    while True:
        line = [span for each in kept for span in ((spelled(each), "accent"), (f" {each.description}  ", "dim"))]
        if width_of(line) - 2 <= width or not optional:
            return [*line[:-1], (line[-1][0].rstrip(), "dim")] if line else []
        kept.remove(optional.pop())
