"""Put stars in place of secrets, however a runner has quoted them.

A value is looked for in each of its usual spellings: as it is, escaped, URL-encoded and line by line. Runners also cut
long values short, so the start and the end of a long one are found by themselves too. The first four characters of each
spelling lead to a sorted list, in which a search finds the longest match. The time is thus the same for one secret as
for a hundred thousand. Ends are found in the same way, with the text and the values reversed.
"""

import json
import re
from base64 import b64encode
from bisect import bisect, insort
from collections.abc import Iterable, Iterator
from functools import lru_cache
from os.path import commonprefix

from allure_tui.model.text.lines import Line, plain

STARS = "******"
LONG = 8
"""A shorter value may be a common word or number, so it is masked only where it stands alone."""
_SHORTEST_BESIDE_A_CUT = 4
_SHORTEST_PART = 10
"""pytest keeps this much of what two texts share, when it shows how they differ."""
_COMPARED = 1000
_CUT = re.compile(r"\.\.\.|…")
_LOOKS_RANDOM = re.compile(r"\d[^\W\d_]|[^\W\d_]\d|[A-Z](?:[a-z]{1,2}[A-Z]){2}")
_FIELD = re.compile(r"""[:\[,(] ?(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')(?! ?:)""")
"""A text inside a dict, a list or JSON, which a test may well use by itself."""
_WORDS_IN_A_ROW = 3
_MOST_PARTS = 50
_LEFT_IN_ADDRESSES = ("", "/", "!*'()", "!*'();/?:@&=+$,#")
_NEEDS_NO_ESCAPE = re.compile(r"[\w.-]+", re.ASCII)
_QUOTED = re.compile(r"""b?(['"])(.*)\1""", re.DOTALL)
_SCHEME = re.compile(r"^\w+://")
_NO_SECRETS = ("", "true", "false", "null", "none", "undefined")

_Stretch = tuple[int, int]


class _Starts:
    """Finds the places where a text holds the start of some value."""

    def __init__(self) -> None:
        self._by_head: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_head)

    def add(self, value: str) -> None:
        insort(self._by_head.setdefault(value[:_SHORTEST_BESIDE_A_CUT], []), value)

    def find(self, text: str) -> Iterator[_Stretch]:
        by_head = self._by_head
        size = _SHORTEST_BESIDE_A_CUT
        end = 0
        for start in [start for start in range(len(text) - size + 1) if text[start : start + size] in by_head]:
            if start >= end and (length := _length_at(text, start, by_head[text[start : start + size]])):
                end = start + length
                yield start, end


def _length_at(text: str, start: int, values: list[str]) -> int:
    """Return how many characters from `start` on give away one of these sorted values."""
    index = bisect(values, text[start : start + _COMPARED])
    neighbours = values[max(0, index - 1) : index + 1]
    part = max((_shared_start(value, text[start : start + len(value)]) for value in neighbours), key=len)
    is_cut = _CUT.match(text, start + len(part.rstrip(".")))
    if is_cut or (len(part) >= _SHORTEST_PART and _LOOKS_RANDOM.search(part)):
        return len(part)
    return next((size for size in range(len(part), LONG - 1, -1) if _holds(values, part[:size])), 0)


def _shared_start(one: str, other: str) -> str:
    return commonprefix([one, other])  # noqa: RUF071, as these are no paths


def _holds(values: list[str], value: str) -> bool:
    index = bisect(values, value)
    return index > 0 and values[index - 1] == value


class Mask:
    def __init__(self, values: Iterable[str] = ()) -> None:
        self._known: set[str] = set()
        self._forwards = _Starts()
        self._backwards = _Starts()
        self._words: re.Pattern[str] | None = None
        self._stretches = lru_cache(4096)(self._find)
        values = list(values)
        self.add_long(values)
        short_values = [value for value in map(_bare, values) if len(value) < LONG]
        short = {spelling for value in short_values for spelling in _spellings(value)}
        if short:
            self._words = re.compile("|".join(map(_as_a_word, sorted(short, key=len, reverse=True))))

    def __bool__(self) -> bool:
        return bool(self._forwards or self._words)

    def add_long(self, values: Iterable[str]) -> None:
        for value in map(_bare, values):
            if len(value) < LONG or value in self._known:
                continue
            self._known.add(value)
            for spelling in _spellings(value).union(*map(_spellings, _fields_of(value)), _parts_of(value)):
                if len(spelling) >= LONG:
                    self._forwards.add(spelling)
                    self._backwards.add(spelling[::-1])
            self._stretches.cache_clear()

    def forget(self) -> None:
        self._stretches.cache_clear()
        self._known = set()
        self._forwards = _Starts()
        self._backwards = _Starts()

    def __call__(self, text: str) -> str:
        return plain(self.over([(text, "text")])) if self else text

    def over(self, line: Line) -> Line:
        """Mask a line, in which a secret may cross spans."""
        stretches = self._stretches(plain(line)) if self else []
        if not stretches:
            return line
        spans = []
        span_start = 0
        kept_from = 0
        stretches = stretches[::-1]
        for text, role in line:
            span_end = span_start + len(text)
            pieces = []
            while stretches and stretches[-1][0] < span_end:
                start, end = stretches.pop()
                pieces += [text[max(0, kept_from - span_start) : start - span_start], STARS]
                kept_from = end
            spans.append(("".join(pieces) + text[max(0, kept_from - span_start) :], role))
            span_start = span_end
        return spans

    def _find(self, text: str) -> list[_Stretch]:
        """Return the parts to hide, in order and without overlaps."""
        found = [match.span() for match in self._words.finditer(text)] if self._words else []
        if self._forwards:
            found += self._forwards.find(text)
            found += ((len(text) - end, len(text) - start) for start, end in self._backwards.find(text[::-1]))
        apart: list[_Stretch] = []
        for start, end in sorted(found):
            if apart and start <= apart[-1][1]:
                apart[-1] = (apart[-1][0], max(end, apart[-1][1]))
            else:
                apart.append((start, end))
        return apart


@lru_cache(256)
def mask_for(values: tuple[str, ...]) -> Mask:
    return Mask(values)


def is_short(value: str) -> bool:
    return len(_bare(value)) < LONG


def _as_a_word(value: str) -> str:
    """Return a pattern for the value. A word or a number matches only where it stands alone."""
    if len(value) >= _SHORTEST_BESIDE_A_CUT and _LOOKS_RANDOM.search(value):
        return re.escape(value)
    return rf"(?:(?<!\w)|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}})){re.escape(value)}(?!\w)"


def _fields_of(value: str) -> list[str]:
    if value[0] not in "{[(":
        return []
    fields = (one or other for one, other in _FIELD.findall(value))
    return [field for field in fields if len(field) >= LONG][:_MOST_PARTS]


def _parts_of(value: str) -> set[str]:
    """Return the forms of a value when a runner breaks it into lines, or puts it in Base64 after a user name."""
    lines = [line.strip() for line in value.splitlines() if len(line.strip()) >= 2 * LONG]
    words = value.split()[:_MOST_PARTS] if value[0] not in "{[(<" else []
    starts = range(len(words) - _WORDS_IN_A_ROW + 1)
    phrases = {" ".join(words[start : start + _WORDS_IN_A_ROW]) for start in starts}
    data = value.encode(errors="replace")
    tails = (data[skipped:] for skipped in range(3))  # each three bytes make four letters
    return {*lines, *phrases, *(b64encode(tail[: len(tail) // 3 * 3]).decode() for tail in tails)}


def _bare(value: str) -> str:
    """Return the value without the quotes that pytest writes around a text."""
    quoted = _QUOTED.fullmatch(value.strip())
    return quoted[2] if quoted else value.strip()


def _spellings(value: str) -> set[str]:
    if value.lower() in _NO_SECRETS:
        return set()
    if _NEEDS_NO_ESCAPE.fullmatch(value):
        return {value}
    from html import escape
    from urllib.parse import quote, quote_plus

    value = _SCHEME.sub("", value) if len(value) > 2 * LONG else value  # or every address would lose its start
    data = value.encode(errors="replace")
    in_addresses = {quote(data, safe) for safe in _LEFT_IN_ADDRESSES} | {quote_plus(data), quote_plus(data, "*")}
    escaped = {
        *(repr(value)[1:-1], repr(f'{value}"')[1:-2], repr(data)[2:-1], ascii(value)[1:-1]),
        *(json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]),
        *(json.dumps(value)[1:-1].replace("/", "\\/"), escape(value), escape(value, quote=False)),
    }
    in_lower_case = {re.sub(r"%..", lambda code: code[0].lower(), each) for each in in_addresses}
    twice = {json.dumps(each)[1:-1] for each in escaped}
    twice |= {repr(f'{each}"')[1:-2] for each in escaped}
    twice |= {quote(each, safe="") for each in in_addresses}
    return {value, " ".join(value.split())} | in_addresses | escaped | in_lower_case | twice


SECRETS = Mask()
"""The long secrets of every result that has been read. All text passes it on its way out."""
