"""A line that is typed in the footer."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from allure_tui.errors import InputError
from allure_tui.text import Line, sanitise

_LONGEST = 500


def _nothing(text: str) -> None:
    pass


@dataclass
class Prompt:
    """A callback that raises InputError has its message shown, and keeps the prompt open."""

    label: str
    text: str = ""
    on_change: Callable[[str], None] = _nothing
    on_submit: Callable[[str], None] = _nothing
    on_cancel: Callable[[], None] = lambda: None
    hint: str = ""
    selected: bool = False
    """Whether typing replaces the text."""
    mistake: str = ""

    def edit(self, key: str) -> None:
        if key in ("backspace", "ctrl+h"):
            self._set(self.text[:-1])
        elif key == "ctrl+w":
            self._set(re.sub(r"\S*\s*$", "", self.text, count=1))
        elif key == "ctrl+u":
            self._set("")
        elif key == "space" or len(key) == 1:
            self.insert(" " if key == "space" else key)

    def insert(self, typed: str) -> None:
        self._set(("" if self.selected else self.text) + sanitise(typed[:_LONGEST]))

    def submit(self) -> bool:
        return self._call(self.on_submit)

    def _set(self, text: str) -> None:
        self.text, self.selected = text[:_LONGEST], False
        self._call(self.on_change)

    def _call(self, callback: Callable[[str], None]) -> bool:
        try:
            callback(self.text)
        except InputError as error:
            self.mistake = str(error) if self.text or callback is self.on_submit else ""
            return False
        self.mistake = ""
        return True

    def line(self, width: int) -> Line:
        typed = self.text[-max(1, width - len(self.label) - 3) :]
        aside = (f"  {self.mistake}", "warning") if self.mistake else (f"  {self.hint}", "dim")
        return [
            (f"{self.label} ", "accent"),
            (typed, "text reverse" if self.selected else "strong"),
            ("█", "text"),
            aside,
        ]
