"""What a widget asks of the main screen."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message
from textual.widget import Widget


@dataclass
class Notice(Message):
    """Show this at the bottom, until the next key. With no text, it clears the notice."""

    text: str
    role: str = "accent"


@dataclass
class Ask(Message):
    """Open the prompt. A callback that raises InputError has its message shown, and keeps the prompt open."""

    label: str
    text: str = ""
    placeholder: str = ""
    replace_on_typing: bool = False
    on_change: Callable[[str], None] = lambda text: None
    on_submit: Callable[[str], None] = lambda text: None
    on_cancel: Callable[[], None] = lambda: None
    complete: Callable[[str], str | None] = lambda text: None


@dataclass
class ShowPane(Message):
    pane: Widget


@dataclass
class Open(Message):
    """Open what the user has chosen, such as an attempt, an attachment or a rule."""

    target: object


@dataclass
class Copy(Message):
    what: str
    """As in "Copied the name"."""
    text: str


@dataclass
class RunProgram(Message):
    """Lend the terminal to a program, until that ends."""

    command: list[str]
    what: str
    """As in "The editor"."""


class Changed(Message):
    """Something other than a key has changed the session, or which page is in front."""
