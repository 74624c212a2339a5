"""A list of choices that narrows as the user types."""

from collections.abc import Callable
from typing import NamedTuple

from allure_tui.panels.panel import ListPanel
from allure_tui.report.wrap import spread
from allure_tui.text import Line


class Choice(NamedTuple):
    text: str
    aside: str
    take: Callable[[], None]


class Chooser(ListPanel):
    def __init__(self, title: str, choices: list[Choice]) -> None:
        self._title, self._all, self._left = title, choices, choices

    def title(self) -> Line:
        return [(self._title, "strong")]

    def narrow(self, typed: str) -> None:
        words = typed.casefold().split()
        self._left = [choice for choice in self._all if all(word in choice.text.casefold() for word in words)]
        self._left.sort(key=lambda choice: not choice.text.casefold().startswith(typed.casefold()))
        self.put_cursor(0)

    def count(self) -> int:
        return len(self._left)

    def row(self, index: int, width: int) -> Line:
        return spread([(self._left[index].text, "text")], [(f" {self._left[index].aside}", "accent")], width)

    def when_empty(self) -> list[Line]:
        return [[("Nothing matches.", "dim")]]

    @property
    def target(self) -> Choice | None:
        return self._left[self.cursor] if self._left else None
