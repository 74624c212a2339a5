"""The last line: a notice, or else the keys that matter now. Textual's own is rebuilt, slowly, at each focus."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from textual.binding import Binding
from textual.reactive import var

from allure_tui.model.text import Line, Span
from allure_tui.model.text.wrap import width_of, wrap
from allure_tui.ui.base.line_view import LineView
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


class Footer(LineView):
    FOLLOWS: ClassVar[Followed] = (State.is_replay, State.tests_are_running, State.history, State.reruns)
    notice: var[Span | None] = var(None, init=False)
    _rows: Sequence[Line] = ()

    def on_mount(self) -> None:
        self.watch(self.screen, "focused", self.redraw, init=False)

    def watch_notice(self) -> None:
        if self.is_mounted:
            self.redraw()

    def prepare(self) -> int:
        focused = self.screen.focused
        if self.notice:
            self._rows = wrap([self.notice], self.row_width)[: max(1, self.screen.size.height // 2)]
        else:
            active = {key: each.binding for key, each in self.screen.active_bindings.items()}
            hints = _hints_for(focused.hints() if isinstance(focused, Pane) else (), active)
            self._rows = [_hints_line(hints, self.row_width)]
        if len(self._rows) != self.size.height:
            self.styles.height = len(self._rows)
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]


class _Hint(NamedTuple):
    key: str
    word: str
    essential: bool


def spelled(binding: Binding) -> str:
    """Return its first key, as a keyboard has it."""
    key = binding.key.partition(",")[0]
    if binding.key_display or len(key) == 1:
        return binding.key_display or key
    return "+".join(_SPELLINGS.get(part, part.title()) for part in key.split("+"))


def _hints_for(keys: Sequence[str], active: Mapping[str, Binding]) -> list[_Hint]:
    """Those of the keys that do something now, and then the ones for help and for leaving."""
    hints = []
    for key in (*keys, *_ALWAYS_OFFERED):
        if binding := active.get(key):
            essential = key == "escape" or key in _ALWAYS_OFFERED
            hints.append(_Hint(spelled(binding), binding.description, essential))
    return hints


def _hints_line(hints: Sequence[_Hint], width: int) -> Line:
    """As many as fit. The last ones go first, except those that are essential."""
    kept = list(hints)
    optional = [hint for hint in hints if not hint.essential]
    while True:
        line = [span for hint in kept for span in ((hint.key, "accent"), (f" {hint.word}  ", "dim"))]
        if width_of(line) - 2 <= width or not optional:
            return [*line[:-1], (line[-1][0].rstrip(), "dim")] if line else []
        kept.remove(optional.pop())
