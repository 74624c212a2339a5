"""A question before something that cannot be undone."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from allure_tui.text import sanitise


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
