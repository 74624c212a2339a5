"""Join the failures that one bug is likely to have caused, and say what they share.

One bug often fails many assertions, each with other values in its message. So failures are joined in four steps,
each on weaker evidence than the one before:

1. They have the same message, apart from numbers and ids.
2. They have the same kind of error at the same line of the user's code.
3. They only compare values, and their failing lines call the same function.
4. They only compare values, are still few, and lie in one file with several others like them, or with the same values.

A shared helper's assertion and a library's frame join nothing, since unrelated failures meet there.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple, Protocol, TypeVar

from allure_tui.model.cause import headline_of
from allure_tui.model.clues import ASSERTION, Clues
from allure_tui.model.pacing import paced
from allure_tui.model.text import plural

_FEWEST_LEFTOVERS = 3
"""Two failures in one file are no pattern yet, unless their values are the same too."""
_MOST_LINES_OF_A_LEFTOVER = 2
_MOST_TESTS_OF_A_LEFTOVER = 5
"""A group with more tests says enough by itself."""
_LONGEST_LOCAL_NAME = 2
_A_VALUE = re.compile(r"""[\d'"]|\b(?:true|false|null|undefined|none)\b""", re.IGNORECASE)


class Failed(Protocol):
    """An attempt, or what an earlier run has kept of one."""

    @property
    def cause(self) -> str: ...
    @property
    def headline(self) -> str: ...
    @property
    def clues(self) -> Clues: ...


_T = TypeVar("_T", bound=Failed)


class _Failure(NamedTuple):
    cause: str
    headline: str
    clues: Clues
    number: int

    @property
    def file(self) -> str:
        return self.clues.test_line.rpartition(":")[0]

    @property
    def is_a_wrong_value(self) -> bool:
        """Whether all it shows is that a value was wrong, in a known line of the test."""
        return bool(self.clues.only_compares and self.clues.test_line and not self.clues.raised_at)


_Group = list[_Failure]


def joined(failures: Sequence[_T]) -> list[tuple[str, list[_T]]]:
    """Return the groups of failures, each with a text of its own. The order of the failures changes neither."""
    numbered = enumerate(paced(failures))
    groups = [[_Failure(each.cause, each.headline, each.clues, number)] for number, each in numbered]
    groups = _merged(groups, _by_message)
    groups = _merged(groups, _by_line)
    groups = _merged(groups, _by_function)
    groups = _with_leftovers_merged(groups)
    groups = _merged(groups, _by_values)
    groups.sort(key=min)
    texts = _told_apart(list(map(_text_of, paced(groups))))
    numbers = (sorted(each.number for each in group) for group in groups)
    return [(text, [failures[number] for number in some]) for text, some in zip(texts, numbers, strict=True)]


def _merged(groups: list[_Group], sign_of: Callable[[_Failure], Hashable]) -> list[_Group]:
    """Merge the groups in which any two failures have the same sign. None is no sign."""
    parents = list(range(len(groups)))

    def root_of(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    first_with: dict[Hashable, int] = {}
    for number, group in enumerate(paced(groups)):
        for sign in set(map(sign_of, group)) - {None}:
            parents[root_of(number)] = root_of(first_with.setdefault(sign, number))
    merged: dict[int, _Group] = {}
    for number, group in enumerate(groups):
        merged.setdefault(root_of(number), []).extend(group)
    return list(merged.values())


def _by_message(failure: _Failure) -> Hashable:
    return failure.cause


def _by_line(failure: _Failure) -> Hashable:
    clues = failure.clues
    return (clues.kind, clues.line, clues.subject) if clues.line else None


def _by_function(failure: _Failure) -> Hashable:
    """A name such as `f` means another function in each file."""
    called = failure.clues.called
    if not (called and failure.is_a_wrong_value):
        return None
    return called, failure.file if len(called) <= _LONGEST_LOCAL_NAME else ""


def _by_values(failure: _Failure) -> Hashable:
    """Jest's first line, and a bare AssertionError, are the same whatever the values."""
    message = failure.headline.removesuffix(f", at {failure.clues.test_line}")
    return (failure.file, message) if failure.is_a_wrong_value and _A_VALUE.search(message) else None


def _with_leftovers_merged(groups: list[_Group]) -> list[_Group]:
    kept = []
    by_file: dict[str, list[_Group]] = {}
    for group in paced(groups):
        if _is_left_over(group):
            by_file.setdefault(group[0].file, []).append(group)
        else:
            kept.append(group)
    for leftovers in by_file.values():
        is_a_pattern = len(leftovers) >= _FEWEST_LEFTOVERS
        kept += [list(chain(*leftovers))] if is_a_pattern else leftovers
    return kept


def _is_left_over(group: _Group) -> bool:
    if not all(failure.is_a_wrong_value and failure.file == group[0].file for failure in group):
        return False
    if len({failure.clues.test_line for failure in group}) > _MOST_LINES_OF_A_LEFTOVER:
        return False
    return len(group) <= _MOST_TESTS_OF_A_LEFTOVER


def _text_of(group: _Group) -> str:
    """Say what the failures share, and where. If that is a message that tells something, it says most."""
    headlines = {failure.headline for failure in group}
    has_one_message = len({failure.cause for failure in group}) == 1
    names_a_function = _shared(group, "kind") == ASSERTION and _shared(group, "called")
    has_only_values = len(group) > 1 and all(failure.is_a_wrong_value for failure in group)
    if has_only_values and (names_a_function or not has_one_message):
        return f"{_what_went_wrong(group)}, {_where(group)}"
    if has_one_message:
        return headline_of(headlines)
    line = _shared(group, "line")
    return _common_start(headlines, group) + (f", at {line}" if line else f", {_where(group)}")


def _shared(group: _Group, clue: str) -> str:
    """Return the value of a clue if all the failures have the same."""
    values: set[str] = {getattr(failure.clues, clue) for failure in group}
    return values.pop() if len(values) == 1 else ""


def _what_went_wrong(group: _Group) -> str:
    kind = _shared(group, "kind")
    called = _shared(group, "called")
    if called:
        return f"{called}() returns another value" if kind == ASSERTION else f"{kind or 'Errors'} around {called}()"
    if called_before := _shared(group, "called_before"):
        return f"Checks of what {called_before}() returns fail"
    if line := _shared(group, "test_line"):
        what = "An assertion fails" if kind == ASSERTION else kind or "Errors"
        return f"{what} at line {line.rpartition(':')[2]}"
    return "Different assertions fail" if kind == ASSERTION else "Different checks fail"


def _where(group: _Group) -> str:
    files = sorted({failure.file for failure in group})
    tests = f"in {plural(len(group), 'test')}"
    if not all(files):
        return tests
    return f"{tests} of {' and '.join(files) if len(files) <= 2 else plural(len(files), 'file')}"


def _common_start(headlines: set[str], group: _Group) -> str:
    """Return the words with which all the messages begin."""
    columns = zip(*map(str.split, headlines), strict=False)
    shared = takewhile(lambda column: len(set(column)) == 1, columns)
    words = [column[0] for column in shared]
    return " ".join([*words, "…"]) if words else f"Different {_shared(group, 'kind') or 'error'}s"


def _told_apart(texts: list[str]) -> list[str]:
    """Number the texts that several groups have, since programs tell causes apart by them."""
    totals = Counter(texts)
    seen: Counter[str] = Counter()
    numbered = []
    for text in texts:
        seen[text] += 1
        numbered.append(f"{text} ({seen[text]} of {totals[text]})" if totals[text] > 1 else text)
    return numbered
