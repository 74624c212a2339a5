"""What the user is asked: a line that is typed at the bottom of the screen, or a question to answer with y or n."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input, Label, Static

from allure_tui.model.errors import InputError
from allure_tui.model.text import sanitise
from allure_tui.ui.messages import Ask

_LONGEST = 500
_PRINTABLE = r"[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]*"


class _Completion(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        return self._complete(value)


class Prompt(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", tooltip="Close the prompt, and undo what was typed"),
        Binding("up", "recall(1)", tooltip="Recall an earlier entry"),
        Binding("down", "recall(-1)", tooltip="Recall a later entry, or move down the list"),
        Binding("tab", "complete", tooltip="Complete a filter term"),
        Binding("ctrl+left,alt+b", "by_word('cursor_left_word')", tooltip="Go back a word"),
        Binding("ctrl+right,alt+f", "by_word('cursor_right_word')", tooltip="Go forward a word"),
        Binding("ctrl+w,alt+backspace", "by_word('delete_left_word')", priority=True, tooltip="Delete a word"),
        Binding("pagedown", "screen.move_pane('turn_page(1)')"),
        Binding("pageup", "screen.move_pane('turn_page(-1)')"),
    ]

    @dataclass
    class Checked(Message):
        """What is wrong with the text, if anything."""

        mistake: str

    class Closed(Message):
        """The prompt was submitted or cancelled."""

    def __init__(self) -> None:
        super().__init__()
        self._input = Input(restrict=_PRINTABLE, max_length=_LONGEST, select_on_focus=False)
        self._input.cursor_blink = False  # blinking would write to the terminal while idle
        self._request: Ask | None = None
        self._entries: defaultdict[str, list[str]] = defaultdict(list)
        """What was entered under each label, oldest first."""
        self._entries_back = 0
        self._draft = ""

    def compose(self) -> ComposeResult:
        yield Label()
        yield self._input

    @property
    def is_open(self) -> bool:
        return self._request is not None

    def open(self, request: Ask) -> None:
        self._request = request
        self._entries_back = 0
        self.query_one(Label).update(Content(sanitise(request.label)))
        self._input.placeholder = request.placeholder
        self._input.suggester = _Completion(request.complete)
        with self._input.prevent(Input.Changed):
            self._set_text(sanitise(request.text))
        if request.replace_on_typing:
            self._input.select_all()
        self.display = True
        self.screen.set_focus(self._input)

    def close(self) -> None:
        if self._request:
            self._request = None
            self.post_message(self.Closed())

    def action_cancel(self) -> None:
        if self._request:
            self._request.on_cancel()
        self.close()

    async def action_recall(self, back: int) -> None:
        if not self._request:
            return
        if back < 0 and not self._entries_back:
            await self.run_action("screen.move_pane('move(1)')")
            return
        if not self._entries_back:
            self._draft = self._input.value
        entries = self._entries[self._request.label]
        self._entries_back = min(self._entries_back + back, len(entries))
        self._set_text(entries[-self._entries_back] if self._entries_back else self._draft)

    def action_complete(self) -> None:
        if self._request and (completed := self._request.complete(self._input.value)):
            self._set_text(completed)

    async def action_by_word(self, action: str) -> None:
        await self._input.run_action(action)

    def _set_text(self, text: str) -> None:
        self._input.value = text
        self._input.cursor_position = len(text)

    @on(Input.Changed)
    def _changed(self, event: Input.Changed) -> None:
        if self._request:
            mistake = _mistake_in(event.value, self._request.on_change)
            self.post_message(self.Checked(mistake if event.value else ""))

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if not self._request:
            return
        try:
            self._request.on_submit(event.value)
        except InputError as error:
            self.post_message(self.Checked(str(error)))
            return
        entries = self._entries[self._request.label]
        entry = event.value.strip()
        if entry and entries[-1:] != [entry]:
            entries.append(entry)
        self.close()


def _mistake_in(text: str, take: Callable[[str], None]) -> str:
    try:
        take(text)
    except InputError as error:
        return str(error)
    return ""


class Question(ModalScreen[bool]):
    """`y` says yes and `n` no. Any other key gives no answer."""

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        keys = Content.assemble(("y", "bold $role-accent"), " yes   ", ("n", "bold $role-accent"), " no")
        yield Static(Content(f"{sanitise(self._question)}\n\n") + keys)

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if self.is_active:
            self.dismiss({"y": True, "n": False}.get(event.key.lower()))
