"""A list of choices, which typing narrows down.

Textual's own palette searches in the background and may close twice, so quick clicks crash it. This one does neither.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from allure_tui.model.text import sanitise

_ROWS_AROUND_THE_LIST = 8


class Entry(NamedTuple):
    text: str
    key: str
    take: Callable[[], object]


class _Choice(Option):
    def __init__(self, entry: Entry) -> None:
        super().__init__(Content.assemble(sanitise(entry.text), "  ", (entry.key, "bold")))
        self.entry = entry


class _Choices(OptionList, can_focus=False):
    """The keys stay with the input."""

    async def _on_click(self, event: events.Click) -> None:
        """A click may be on a row that typing has just removed."""
        if event.style.meta.get("option", 0) >= self.option_count:
            event.prevent_default()


class Palette(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "turn_page(1)"),
        Binding("pageup", "turn_page(-1)"),
    ]

    def __init__(self, placeholder: str, entries: list[Entry]) -> None:
        super().__init__()
        self._entries = entries
        self._input = Input(placeholder=placeholder)
        self._input.cursor_blink = False  # blinking would write to the terminal while idle
        self._choices = _Choices()
        self._is_closed = False

    def compose(self) -> ComposeResult:
        yield Vertical(self._input, self._choices)

    def on_mount(self) -> None:
        self._list(self._entries)

    def on_input_changed(self, event: Input.Changed) -> None:
        """List the entries that have every typed word. Entries that start with the typed text come first."""
        event.stop()
        typed = event.value.strip().casefold()
        found = [entry for entry in self._entries if all(word in entry.text.casefold() for word in typed.split())]
        self._list(sorted(found, key=lambda entry: not entry.text.casefold().startswith(typed)))

    def _list(self, entries: list[Entry]) -> None:
        self._choices.set_options([*map(_Choice, entries)] or [Option("Nothing matches.", disabled=True)])
        self._choices.highlighted = 0 if entries else None
        self.on_resize()

    def on_resize(self) -> None:
        room = self.app.size.height - _ROWS_AROUND_THE_LIST
        self._choices.styles.height = max(1, min(self._choices.option_count, room))

    def action_move(self, by: int) -> None:
        if self._choices.highlighted is not None:
            self._choices.highlighted = (self._choices.highlighted + by) % self._choices.option_count

    def action_turn_page(self, by: int) -> None:
        if self._choices.highlighted is not None:
            self._choices.highlighted += by * max(1, self._choices.size.height)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._take(self._choices.highlighted_option)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._take(event.option)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()

    def _take(self, option: Option | None) -> None:
        if isinstance(option, _Choice) and not self._is_closed:
            self.action_close()
            self.app.call_later(option.entry.take)

    def action_close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.dismiss()
