"""The names of tests: their order, and what to leave out where there is little room."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from allure_tui.model.text.lines import cells_of
from allure_tui.model.text.wording import shared_length, shorten, shorten_in_the_middle

_DIGITS = re.compile(r"0*(\d+)")
_QUALIFIED = re.compile(
    r"(?:[A-Za-z_]\w*\.){2,}(?=[A-Za-z_][\w$]{3,})|(?:[a-z_]\w*\.)(?=[A-Z]\w)|(?:[\w.@-]+/)+(?=\S+\.\w)"
)
_BORING = re.compile(r"^[Tt]est_?(?=\w{3})|(?<=\w{3})(?:Tests?|IT|Spec)$|\.(?:spec|test|cy)\.\w+$|\.feature$")
_SEPARATOR = " › "
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=[\W_])(?=[^\W_])")
_LEAST_OF_A_SUITE = 10
_LEAST_SHARED = 8
_LONGEST = 1000


class Title(NamedTuple):
    suite: str
    name: str
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.suite}{_SEPARATOR if self.suite else ''}{self.name}{self.variant}"


def natural_key(text: str) -> str:
    """Return a key by which `test_2` sorts before `test_10`, in upper or lower case."""
    return _DIGITS.sub(lambda match: f"{len(match[1]):02}{match[1]}", text.casefold())


@lru_cache(512)
def unqualified(title: Title) -> Title:
    """Return the title without its suite's packages or folders, and without the suite in its name."""
    suite, name, variant = title
    if suite and name.startswith(f"{suite}."):
        name = name.removeprefix(f"{suite}.")
    elif "." in name and " " not in name.partition("(")[0].partition("[")[0]:
        name = _without_qualifier(name)
    return Title(_without_qualifier(suite) if " " not in suite else suite, name, variant)


def _without_qualifier(text: str) -> str:
    match = _QUALIFIED.match(text)
    return text[match.end() :] if match else text


@lru_cache(512)
def fitted(title: Title, room: int, neighbours: tuple[Title, ...] = ()) -> Title:
    """Fit the title into `room` cells by dropping its least telling parts, and keep it unlike its neighbours.

    First the packages go, then the end of the suite, then what the name shares with its neighbours', then its middle.
    """
    whole = str(unqualified(title))
    room = room * len(whole) // max(1, cells_of(whole))  # a wide letter takes two cells
    is_too_long = len(str(title)) > room
    names = [unqualified(other).name for other in neighbours] if is_too_long else []
    short = _shortened(title, room, names)
    for other in neighbours:
        if other != title and _shortened(other, room, names) == short:
            return _around_the_difference(title, short, other, room)
    return short


def _shortened(title: Title, room: int, other_names: list[str]) -> Title:
    suite, name, variant = short = unqualified(title)
    if len(str(short)) <= room:
        return short
    spare = room - len(name) - len(variant) - len(_SEPARATOR)
    suite = _first_words(_BORING.sub("", suite), max(spare, room // 4, _LEAST_OF_A_SUITE))
    room_for_the_rest = max(2, room - len(str(Title(suite, ""))))
    variant = shorten_in_the_middle(variant, max(room_for_the_rest - len(name), room_for_the_rest // 3, 1))
    return Title(suite, _telling_part(name, max(1, room_for_the_rest - len(variant)), other_names), variant)


def _first_words(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    ends = [end for end in _word_starts(text) if room // 3 <= end < room]
    return text[: max(ends, default=room - 1)].rstrip("_ ") + "…"


def _word_starts(text: str) -> list[int]:
    return [match.start() for match in _WORD_START.finditer(text[:_LONGEST])]


def _telling_part(name: str, room: int, other_names: list[str]) -> str:
    """Shorten the start that the name shares with the others. If that is not enough, cut the name's own end too."""
    excess = len(name) - room + 1
    if len(name) <= room:
        return name
    function, bracket, parameters = name.partition("[")
    if bracket and function and len(parameters) + _LEAST_SHARED <= room:
        others = [other.partition("[")[0] for other in other_names]
        return _telling_part(function, room - len(parameters) - 1, others) + bracket + parameters
    shared = (shared_length(name, other) for other in other_names if other != name)
    in_common = min((length for length in shared if length >= _LEAST_SHARED), default=0)
    starts = _word_starts(name)
    resumes = max((start for start in starts if start <= in_common), default=0)
    if resumes < _LEAST_SHARED // 2:
        return shorten_in_the_middle(name, room)
    kept = max((start for start in starts if start <= resumes - excess), default=max(0, resumes - excess))
    return shorten(f"{name[:kept]}…{name[resumes:]}", room)


def _around_the_difference(title: Title, short: Title, other: Title, room: int) -> Title:
    suite, name, variant = short
    if title.suite != other.suite:
        wider = max(len(suite), min(len(title.suite), room - len(str(Title(" ", name, variant))) + 1))
        return Title(_window(title.suite, other.suite, wider), name, variant)
    if title.name != other.name:
        return Title(suite, _window(title.name, other.name, len(name)), variant)
    return Title(suite, name, _window(title.variant, other.variant, len(variant)))


def _window(text: str, other: str, room: int) -> str:
    """Return `room` characters of the text, around the place where it first differs from the other."""
    start = min(shared_length(text, other) - room // 3, len(text) - room + 1)
    return shorten(text, room) if start <= 1 else shorten("…" + text[start:], room)


def differing_words(lists: list[list[str]], separator: str) -> list[str]:
    """Leave out the words with which all the lists begin, and those with which they end."""
    start = _words_in_common(lists)
    rests = [words[start:] for words in lists]
    end = _words_in_common([words[::-1] for words in rests])
    return [separator.join(words[: len(words) - end]) for words in rests]


def _words_in_common(lists: list[list[str]]) -> int:
    columns = zip(*lists, strict=False)
    return len(list(takewhile(lambda words: len(set(words)) == 1, columns)))
