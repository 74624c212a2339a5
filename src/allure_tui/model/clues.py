"""What a failure shows besides its message: its kind of error, where that happened, and what the test called there."""

import keyword
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from allure_tui.model.trace import MOST_LINES, Frame, frame_in

ASSERTION = "assertion"

_NAMED_AS_TESTS = re.compile(r"^test_|_(?:test|spec)\.|\.(?:test|spec|cy)\.|(?:Tests?|IT|Spec)\.|^tests?\.")
_BARE_PLACE = re.compile(r"([\w.-]{1,100}\.(?:go|rs|cc|cpp|php|rb|exs|swift)):(\d{1,9})")
_CODE_FRAME = re.compile(r"^\s*> +\d+ \|(.*)", re.MULTILINE)
"""Matches the failing line as Jest and Playwright quote it."""
_LITERAL = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|#.*""")
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
_NAME = re.compile(r"(?<![.\w])[A-Za-z_]\w*")
_ASSIGNMENT = re.compile(r"\s*(?:(?:const|let|var) )?([\w, ]+?) = (.*)")
_CHECKS = re.compile(r"_?(?:assert|expect|check|verify)|to[A-Z]|(?:raises|warns|approx|fail|skip)$")
_BUILT_IN = """
    abs all any bool bytes callable dict enumerate filter float frozenset getattr hasattr hash id int isinstance
    issubclass iter len list map max min next print range repr reversed round set sorted str sum tuple type zip
    """.split()  # noqa: SIM905
_OF_THE_LANGUAGE = frozenset([*_BUILT_IN, *keyword.kwlist, *dir(str), *dir(list), *dir(dict), *dir(set)])
_LONGEST_LINE = 500
_MOST_LINES_OF_A_STATEMENT = 10


class Clues(NamedTuple):
    """An empty string means that the failure does not show it."""

    kind: str = ""
    """The exception's name, or `ASSERTION`."""
    raised_at: str = ""
    """The user's line that raised the error itself, unless that is the test's line or a failed assertion."""
    test_line: str = ""
    """The line of the test itself that failed, as in `test_pay.py:41`."""
    called: str = ""
    """The function that the test calls in that line."""
    called_before: str = ""
    """If there is none, the function whose result the line uses."""
    subject: str = ""
    """What its message is about, as far as that must be alike in one cause: an HTTP status, or its first words."""
    only_compares: str = ""
    """Not empty if the message has only values, and tells nothing of what went wrong."""

    @property
    def line(self) -> str:
        """The failing line. A helper's assertion and a library's frame are passed over, as many tests share them."""
        return self.raised_at or self.test_line

    def is_the_same_failure_as(self, other: "Clues") -> bool:
        """Whether both have the same kind of error at the same line."""
        return bool(self.line) and (self.kind, self.line, self.subject) == (other.kind, other.line, other.subject)

    def __str__(self) -> str:
        return "\t".join(self)

    @classmethod
    def among(cls, cause_lines: str) -> "Clues":
        """Return the clues that an attempt's `cause_lines` hold, if any."""
        _, *others = cause_lines.split("\n")
        return cls(*others[0].split("\t")) if others else cls()


class _Call(NamedTuple):
    """A frame of a trace, with the source that the trace quotes for it."""

    frame: Frame
    statement: str
    lines_before: list[str]


def clues_in(trace: str, message: str, test_name: str, kind: str) -> Clues:
    """Return the kind and the places of an error. `test_name` is the test's full name."""
    calls = list(_calls_in(trace, test_name)) or list(_calls_in(message, test_name))
    if calls and calls[0].frame.is_python:
        calls.reverse()
    own = [call for call in calls if call.frame.is_own and call.frame.line]
    test = _call_of_the_test(own, test_name)
    if test is None and not calls:
        return Clues(kind, test_line=_bare_place_in(f"{message}\n{trace}"))
    is_raised_by_the_user = bool(own) and own[0] is calls[0] and own[0] is not test and kind != ASSERTION
    raised_at = own[0].frame.place if is_raised_by_the_user else ""
    if test is None:
        return Clues(kind, raised_at)
    quoted = _CODE_FRAME.search(f"{message}\n{trace}") if test is own[0] and not test.statement else None
    statement = quoted[1] if quoted else test.statement
    if kind == ASSERTION and test is not own[0]:  # the statement calls a helper, which tells nothing of the bug
        statement = statement.partition("(")[2]
    called = _function_called_in(statement)
    return Clues(kind, raised_at, test.frame.place, called, "" if called else _source_of(statement, test.lines_before))


def _calls_in(trace: str, test_name: str) -> Iterator[_Call]:
    """Yield the frames as they are listed. pytest quotes the source above a frame, and Python's own trace below."""
    lines = trace.splitlines()[-MOST_LINES:] if "\nE " in trace else trace.splitlines()[:MOST_LINES]
    start = 0
    marked = None
    for number, line in enumerate(lines):
        if line.startswith(">   "):
            marked = number
        elif frame := frame_in(line, test_name):
            if marked is not None:
                yield _Call(frame, _statement_at(lines[marked:number]), lines[start:marked])
            else:
                below = lines[number + 1 : number + 2] if frame.is_python else []
                yield _Call(frame, "".join(below), [])
            start = number + 1
            marked = None


def _statement_at(lines: list[str]) -> str:
    """Join the marked line with those that continue it, up to the error."""
    parts = []
    for line in lines[:_MOST_LINES_OF_A_STATEMENT]:
        if not line.startswith((">", " ")):
            break
        parts.append(line[1:_LONGEST_LINE])
    return " ".join(parts)


def _call_of_the_test(own: list[_Call], test_name: str) -> _Call | None:
    """Return the outermost call in the test's own file. Those inside it are helpers, which many tests may share."""
    outermost_first = own[::-1]
    named_as_tests = [call for call in outermost_first if _is_named_as_tests(call.frame.place)]
    for call in [*outermost_first[:1], *named_as_tests]:
        stem = call.frame.place.rpartition(".")[0]
        if stem in test_name and re.search(rf"(?<!\w){re.escape(stem)}(?!\w)", test_name):
            return call
    return next(iter(named_as_tests), None)


@lru_cache(2**12)
def _is_named_as_tests(place: str) -> bool:
    return bool(_NAMED_AS_TESTS.search(place))


def _bare_place_in(text: str) -> str:
    """Go, googletest, PHPUnit and RSpec write a bare `file:line`."""
    places = (":".join(found.groups()) for found in _BARE_PLACE.finditer(text[: _LONGEST_LINE * 20]))
    return next(filter(_is_named_as_tests, places), "")


def _function_called_in(statement: str) -> str:
    """Return the first function that is no check, no class and no part of the language."""
    code = _LITERAL.sub("''", statement)
    for call in _CALL.finditer(code):
        name = call[1]
        if not (_CHECKS.match(name) or name in _OF_THE_LANGUAGE or name[0].isupper()):
            return name
    return ""


def _source_of(statement: str, lines_before: list[str]) -> str:
    """Follow the statement's variables back to the last call that gave one of them its value."""
    names = set(_NAME.findall(_LITERAL.sub("''", statement)))
    for line in reversed(lines_before):
        assigned = _ASSIGNMENT.match(line[:_LONGEST_LINE])
        if assigned and not names.isdisjoint(_NAME.findall(assigned[1])):
            if called := _function_called_in(assigned[2]):
                return called
            names.update(_NAME.findall(_LITERAL.sub("''", assigned[2])))
    return ""
