"""Name each test of our JUnit report so that no two share a name, and each has the same name in every run.

CI systems compare runs by these names, and drop a test whose name comes again or take it for a retry.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from allure_tui.model.attempt import Attempt
from allure_tui.model.text import sanitise, shorten_in_the_middle

_LONGEST_TEXT = 2**15
_NO_CHARACTERS = re.compile(r"[\ufffe\uffff]")
_BEFORE_A_NAME = (" › ", " > ", ": ", "::", ":", ".", " ")
"""What adapters put between a test's name and the rest of its full name."""


class Name(NamedTuple):
    class_name: str
    name: str

    @property
    def whole(self) -> str:
        """What readers know the test by."""
        return f"{self.class_name}.{self.name}"


def names_of(tests: Iterable[tuple[Attempt, str]]) -> list[Name]:
    """Return a name for each attempt, which is given with what is to follow its name."""
    attempts = []
    names = []
    class_in_one_line = cache(one_line)
    for attempt, suffix in tests:
        class_name, name = _class_and_name(attempt)
        name = one_line(name + attempt.variant + suffix)
        attempts.append(attempt)
        names.append(Name(class_in_one_line(class_name) or "(no suite)", name or "(no name)"))
    if _namesakes(names):
        _describe_namesakes(attempts, names, _suites_of)
        _describe_namesakes(attempts, names, lambda attempt: attempt.full_name)
        _number_namesakes(attempts, names)
    return names


def _class_and_name(attempt: Attempt) -> tuple[str, str]:
    """Split the full name, so that the file and the `describe` blocks are kept in one part or the other."""
    name = attempt.name
    full_name = attempt.full_name
    test_class = attempt.masked(attempt.label("testClass"))
    if test_class and full_name == f"{test_class}.{name}":
        return test_class, name
    around, hash_sign, inside = full_name.partition("#")
    if hash_sign and not around.endswith(" ") and not name.endswith(f"#{inside}"):  # or the sign is part of a title
        return around, inside if inside.endswith(f" {name}") else name
    if test_class:
        return test_class, name
    for separator in _BEFORE_A_NAME:
        if full_name.endswith(separator + name):
            return full_name.removesuffix(separator + name), name
    return _suites_of(attempt) or attempt.suite, name


def _suites_of(attempt: Attempt) -> str:
    suites = (attempt.label(label) for label in ("parentSuite", "suite", "subSuite"))
    return attempt.masked(" › ".join(filter(None, suites)))


def _namesakes(names: list[Name]) -> list[list[int]]:
    """Return the positions of each group of equal names."""
    first: dict[str, int] = {}
    groups: dict[int, list[int]] = {}
    for position, name in enumerate(names):
        earlier = first.setdefault(name.whole, position)
        if earlier != position:
            groups.setdefault(earlier, [earlier]).append(position)
    return list(groups.values())


def _describe_namesakes(attempts: list[Attempt], names: list[Name], describe: Callable[[Attempt], str]) -> None:
    """Add a description to the names of namesakes, where they differ in it."""
    for group in _namesakes(names):
        descriptions = [one_line(describe(attempts[position])) for position in group]
        if len(set(descriptions)) == 1:
            continue
        for position, description in zip(group, descriptions, strict=True):
            class_name, name = names[position]
            names[position] = Name(class_name, f"{name} ({description})" if description else name)


def _number_namesakes(attempts: list[Attempt], names: list[Name]) -> None:
    taken = {name.whole for name in names}
    for group in _namesakes(names):
        number = 1
        for position in sorted(group, key=lambda position: _lasting_order(attempts[position]))[1:]:
            class_name, name = names[position]
            while names[position].whole in taken:
                number += 1
                names[position] = Name(class_name, f"{name} #{number}")
            taken.add(names[position].whole)


def _lasting_order(attempt: Attempt) -> tuple[object, ...]:
    """Order tests by who they are. Of tests that have no key, only the order in which they ran is known."""
    ran = (attempt.file, attempt.place) if attempt.shares_its_file else ("", attempt.start or 0)
    return attempt.environment.id, attempt.leg, attempt.key or b"", ran, attempt.file


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def clean(text: str) -> str:
    """Return the text without secrets, and without the characters that XML forbids."""
    text = shorten_in_the_middle(text, _LONGEST_TEXT)
    if text.isprintable():
        return sanitise(text)
    lines = map(sanitise, text.expandtabs(4).splitlines())
    return _NO_CHARACTERS.sub("\ufffd", "\n".join(lines))
