"""Put first the differences that the failing test touches, and drop those that are a library's own business.

This file is copied beside the plan and runs in the user's Python. Nothing is traced, since that could change the
outcome. The test touches the names in its code, then those in the functions that have one of these names, and so on.
"""

from __future__ import annotations

import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from allure_tui.execute.pytest_objects import Node, Step
    from allure_tui.execute.pytest_state import CURRENT_FOLDER, ENVIRONMENT, MODULES, Difference
else:
    from allure_tui_state import CURRENT_FOLDER, ENVIRONMENT, MODULES, Difference

globals()["__builtins__"] = dict(vars(builtins))  # a test may leave one of them replaced

_FAR = 7
"""The distance of a name that the test does not touch."""
_WORD = re.compile(r"\w+")
_CACHE = re.compile(r"cache|memo|count|_mock_", re.IGNORECASE)
_RANDOM_FUNCTIONS = ("random", "randint", "randrange", "choice", "shuffle", "uniform", "gauss")
_CALLABLE = ("function", "class")
_LONGEST_NAME = 100


class Ranking:
    def __init__(self, state: dict[Step, Node]) -> None:
        self._codes: dict[str, list[CodeType]] = defaultdict(list)
        """The user's code that may run when a name is used."""
        self._names: dict[int, set[str]] = defaultdict(set)
        """All the names of each object, by its identity."""
        self._distances: dict[str, int] = {}
        self._failure = ""
        waiting = [root for root in state.values() if root.is_own or root.kind != "module"]
        seen = set(map(id, waiting))
        for node in waiting:
            if node.code and node.is_own:
                self._codes[node.code.co_name].append(node.code)
            for step, part in (node.parts or {}).items():
                if part.identity and step.kind in ("name", "text"):
                    self._names[part.identity].add(step.text)
                    if not step.text.startswith("__"):
                        self._codes[step.text].extend(_codes_behind(part))
                if part.identity and id(part) not in seen:
                    seen.add(id(part))
                    waiting.append(part)

    def codes_of(self, function: str, file: str) -> list[CodeType]:
        """Return the code of a test, which another file may define if it is inherited."""
        codes = self._codes.get(function, [])
        return [code for code in codes if code.co_filename == file] or codes

    def start_from(self, codes: Iterable[CodeType], words: Iterable[str], failure: str) -> None:
        """Measure how many calls lie between the failing test and each name."""
        self._failure = failure
        self._distances = {}
        near = {*words, *_words_in_all(codes)}
        for distance in range(_FAR - 1):
            self._distances.update(dict.fromkeys(near, distance))
            near = _words_in_all(self._called_by(near)) - self._distances.keys()

    def _called_by(self, words: set[str]) -> Iterable[CodeType]:
        """Return the code that may run when these names are used, each piece once."""
        plain_names = [word for word in words if not word.startswith("__")]
        by_identity = {id(code): code for word in plain_names for code in self._codes.get(word, ())}
        return by_identity.values()

    def sorted(self, differences: Iterable[Difference]) -> list[Difference]:
        """Return the most telling first. One variable with many differences must not crowd out the others."""
        scored = [(score, each) for each in differences if (score := self._score(each)) is not None]
        earlier: Counter[tuple[Step, ...]] = Counter()
        spread = []
        for score, each in sorted(scored, key=lambda pair: pair[0]):
            groups = {each.path[:-1], each.path[:3]} if len(each.path) > 2 else {each.path}
            if each.path[0] in (MODULES, ENVIRONMENT):
                groups = {each.path[:1]}
            repeats = max(earlier[group] for group in groups)
            earlier.update(groups)
            if repeats < 4:
                spread.append((score + 1.5 * repeats, each))
        return [each for _, each in sorted(spread, key=lambda pair: pair[0])]

    def _distance(self, *names: str) -> int:
        return min((self._distances.get(each, _FAR) for each in names), default=_FAR)

    def _score(self, difference: Difference) -> float | None:
        """Return about how many calls lie between the test and the difference, or None if it is not worth showing."""
        path, _, after, holders = difference
        root = holders[0] if holders else None
        if path[0] == MODULES:
            score = self._score_of_a_module(difference)
        elif path[0] == ENVIRONMENT:
            score = min(self._distance(path[-1].text), self._distance("environ", "getenv") + 2, 4)
        elif root and root.kind == "module":
            is_foreign = not root.is_own or any(each.kind == "class" and not each.is_own for each in holders)
            score = self._score_in_a_library(difference) if is_foreign else self._score_of_a_variable(difference)
        elif after and after.text.startswith("<random state") and not (holders and holders[-1].is_own):
            distance = self._distance(*_RANDOM_FUNCTIONS)  # Python's generator, or Faker's, changes in many a test
            score = distance + 2 if distance < 4 else None
        elif path[0].text.startswith("fixture "):
            score = 0.2 * len(path)
        elif path[0].text.startswith("logging."):
            is_a_logger = path[-1].kind != "name"  # a placeholder, or one of a class that we know nothing about
            score = None if is_a_logger else min(self._distance("caplog", "assertLogs", "getLogger") + 0.5, 4.5)
        else:
            first_words = _WORD.findall(path[0].text)[:2]
            farthest = 3 if path[0] == CURRENT_FOLDER else 4.5
            score = min(self._distance(*first_words) + 1, farthest)
        return None if score is None else score - 2 * self._shows_in_the_failure(difference)

    def _score_of_a_variable(self, difference: Difference) -> float | None:
        path, before, after, holders = difference
        if before is None and after and after.text.startswith("<module "):
            return None  # sys.modules tells of it
        names = [step.text for step in path[1:] if step.kind == "name"]
        plain_names = [each for each in names if not each.startswith("__") and "(" not in each] or names
        aliases = [each for holder in holders[1:2] for each in self._names[holder.identity]]
        first = self._distance(*plain_names[:1], *aliases)
        last = self._distance(plain_names[-1]) if len(plain_names) > 1 else first
        score = (min(first, last + 2) + last) / 2 + 0.2 * len(path)
        if path[-1].kind == "text":
            score += -0.5 if self._distance(path[-1].text) < _FAR else 0.5
        is_filled_on_demand = before is None or before.text == "None"
        return score + bool(_CACHE.search(" ".join(names))) + 0.5 * is_filled_on_demand

    def _score_in_a_library(self, difference: Difference) -> float | None:
        path, before, after, holders = difference
        distance = self._distance([step.text for step in path if step.kind == "name"][-1])
        is_an_attribute = holders[-1].kind in ("module", "class")
        was_callable = before and (before.kind in _CALLABLE or before.text.startswith("<function "))
        is_the_users = after and (after.is_own or (after.kind == "object" and "Mock" in after.text))
        if (is_an_attribute and was_callable) or is_the_users:
            return min(distance, 2 if is_an_attribute and is_the_users else 4)
        is_new_module = before is None and after and after.text.startswith("<module ")
        is_private = any(step.kind == "name" and step.text.startswith("_") for step in path)
        is_a_cache = is_private and any(step.kind == "name" and "cache" in step.text for step in path)
        if is_new_module or is_a_cache or self._distance(path[0].text, *path[0].text.split(".")) == _FAR:
            return None
        if distance < _FAR:
            return distance + 1 + 2 * is_private
        return _FAR if is_an_attribute and before and not is_private else None

    def _score_of_a_module(self, difference: Difference) -> float | None:
        path, before, after, _ = difference
        if len(path) > 2:
            return None
        module = path[-1].text
        distance = self._distance(module, module.rpartition(".")[2])
        if before or not (after and after.text.startswith("<module ")):
            is_made_by_its_library = not before and after and not after.is_own and after.kind == "class"
            return None if is_made_by_its_library else min(distance + 1, 3)
        if self._distance("modules") == 0 and self._distance(module) == 0:
            return 1
        return _FAR + 2 if after.is_own else None

    def _shows_in_the_failure(self, difference: Difference) -> bool:
        nodes = [node for node in (difference.before, difference.after) if node]
        texts = [node.text for node in nodes]
        if difference.path[-1].kind != "index":
            texts.append(difference.path[-1].text)
        if difference.after and difference.after.kind in ("list", "set"):
            texts += [part.text for part in (difference.after.parts or {}).values()][-3:]
        telling = [text for text in texts if 2 < len(text) < _LONGEST_NAME and text not in ("None", "True", "False")]
        found = [text for text in telling if text in self._failure]
        return any(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self._failure) for text in found)


def _codes_behind(node: Node, depth: int = 4) -> Iterator[CodeType]:
    """Yield what runs without being named: a decorated function, or the special methods of a class or an instance."""
    if node.code and node.is_own:
        yield node.code
    for step, part in (node.parts or {}).items() if depth and node.kind in (*_CALLABLE, "object", "tuple") else ():
        if part.identity and (node.kind == "tuple" or step.text.startswith("__") or step.text in ("fget", "func")):
            yield from _codes_behind(part, depth - 1)


def _words_in_all(codes: Iterable[CodeType]) -> set[str]:
    return {word for code in codes for word in _words_in(code)}


def _words_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    yield from code.co_freevars
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _words_in(constant)
        for each in constant if type(constant) is tuple else (constant,):
            if type(each) is str and len(each) < _LONGEST_NAME:
                yield each
