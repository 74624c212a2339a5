"""Textual's command palette, over a list of choices."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.widgets import Input

from allure_tui.text import sanitise


class Choice(NamedTuple):
    text: str
    aside: str
    take: Callable[[], object]

    @property
    def prompt(self) -> Text:
        """Rich text, since the palette would take a string for markup."""
        return Text.assemble(sanitise(self.text), "  ", (self.aside, "bold"))


class Palette(CommandPalette):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "escape", priority=True)]

    def __init__(self, placeholder: str, choices: list[Choice]) -> None:
        super().__init__([lambda: _provider_of(choices)], placeholder=placeholder)

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False  # blinking would write to the terminal while idle


def _provider_of(choices: list[Choice]) -> type[Provider]:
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
