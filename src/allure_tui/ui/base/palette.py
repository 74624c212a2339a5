"""Textual's command palette, over a list of choices."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.widgets import Input

from allure_tui.text import sanitise


class Entry(NamedTuple):
    text: str
    key: str
    take: Callable[[], object]

    @property
    def prompt(self) -> Text:
        """Rich text, since the palette would take a string for markup."""
        return Text.assemble(sanitise(self.text), "  ", (self.key, "bold"))


class Palette(CommandPalette):
    def __init__(self, placeholder: str, choices: list[Entry]) -> None:
        super().__init__([lambda: _provider_of(choices)], placeholder=placeholder)

    def on_click(self, event: events.Click) -> None:
        """Textual closes it at a click outside, and would crash at a second one that arrives with the first."""
        if not self.is_active:
            event.prevent_default()

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False  # blinking would write to the terminal while idle


def _provider_of(choices: list[Entry]) -> type[Provider]:
    class Choices(Provider):
        async def discover(self) -> Hits:
            for choice in choices:
                yield DiscoveryHit(choice.prompt, choice.take)

        async def search(self, query: str) -> Hits:
            """Those that have every word. One that starts with what was typed comes first."""
            query = query.casefold()
            for choice in choices:
                text = choice.text.casefold()
                if all(word in text for word in query.split()):
                    yield Hit(1 if text.startswith(query) else 0.5, choice.prompt, choice.take)

    return Choices
