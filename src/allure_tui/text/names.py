"""The names of tests: their order, and what to leave out where there is little room."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from allure_tui.text.wording import shorten, shorten_in_the_middle

_DIGITS = re.compile(r"0*(\d+)")
_QUALIFIED = re.compile(
    r"(?:[A-Za-z_]\w*\.){2,}(?=[A-Za-z_][\w$]{3,})|(?:[a-z_]\w*\.)(?=[A-Z]\w)|(?:[\w.@-]+/)+(?=\S+\.\w)"
)
_BORING = re.compile(r"^[Tt]est_?(?=\w{3})|(?<=\w{3})(?:Tests?|IT|Spec)$|\.(?:spec|test|cy)\.\w+$|\.feature$")
_SEPARATOR = " › "
_LEAST_OF_A_SUITE = 10


class Title(NamedTuple):
    suite: str
    name: str
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.suite}{_SEPARATOR if self.suite else ''}{self.name}{self.variant}"


def natural_key(text: str) -> str:
    """A key by which `test_2` sorts before `test_10`, whatever the case."""
    return _DIGITS.sub(lambda match: f"{len(match[1]):02}{match[1]}", text.casefold())


def unqualified(title: Title) -> Title:
    """Without the packages or folders of the suite, and without a name's repeating the suite."""
    suite, name, variant = title
    if suite and name.startswith(f"{suite}."):
        name = name.removeprefix(f"{suite}.")
    elif "." in name and " " not in name.partition("(")[0].partition("[")[0]:
        name = _without_qualifier(name)
    return Title(_without_qualifier(suite) if " " not in suite else suite, name, variant)


def _without_qualifier(text: str) -> str:
    match = _QUALIFIED.match(text)
    return text[match.end() :] if match else text


def fitted(title: Title, room: int, neighbours: Sequence[Title] = ()) -> Title:
    """The title in `room` characters, without its least telling parts, and unlike any of its neighbours."""
    short = _shortened(title, room)
    for other in neighbours:
        if other != title and _shortened(other, room) == short:
            return _around_the_difference(title, other, room)
    return short


def _shortened(title: Title, room: int) -> Title:
    """First the packages go, then the suite's "Test" and its middle, and last the middle of the name."""
    suite, name, variant = unqualified(title)
    if len(str(Title(suite, name, variant))) > room:
        suite = _BORING.sub("", suite)
    spare = room - len(name) - len(variant) - len(_SEPARATOR)
    suite = shorten_in_the_middle(suite, max(spare, min(room // 4, 2 * _LEAST_OF_A_SUITE), _LEAST_OF_A_SUITE))
    room_for_the_rest = max(2, room - len(str(Title(suite, ""))))
    variant = shorten_in_the_middle(variant, max(room_for_the_rest - len(name), room_for_the_rest // 3, 1))
    return Title(suite, shorten_in_the_middle(name, max(1, room_for_the_rest - len(variant))), variant)


def _around_the_difference(title: Title, other: Title, room: int) -> Title:
    suite, name, variant = _shortened(title, room)
    if title.suite != other.suite:
        wider = max(len(suite), min(len(title.suite), room - len(str(Title(" ", name, variant))) + 1))
        return Title(_window(title.suite, other.suite, wider), name, variant)
    if title.name != other.name:
        return Title(suite, _window(title.name, other.name, len(name)), variant)
    return Title(suite, name, _window(title.variant, other.variant, len(variant)))


def _window(text: str, other: str, room: int) -> str:
    """So much of the text, around the place at which it parts from the other."""
    in_common = commonprefix([text, other])  # noqa: RUF071  # these are no paths
    start = min(len(in_common) - room // 3, len(text) - room + 1)
    return shorten(text, room) if start <= 1 else shorten("…" + text[start:], room)
