"""Take the state of the user's process, and find where two such states differ.

This file is copied beside the plan and runs in the user's Python.
"""

from __future__ import annotations

import builtins
import json
import logging
import os
import random
import re
import sys
import warnings
from _locale import LC_ALL, setlocale  # type: ignore[import-not-found, unused-ignore]
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import getcontext
from os import getcwd
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from allure_tui.execute.pytest_objects import TOOLS, Node, Reader, Step, globals_of, name, package_of, text_in
else:
    from allure_tui_objects import TOOLS, Node, Reader, Step, globals_of, name, package_of, text_in

globals()["__builtins__"] = dict(vars(builtins))  # a test may leave one of them replaced

_OWN_DEPTH = 10
_USED_LIBRARY_DEPTH = 3
_BUDGET = 300_000
"""So many values are read in the user's modules, and as many again in the libraries."""
_FEW = 4
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_FOLDER = os.path.dirname(__file__) + os.sep
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages[/\\]")
_ENVIRON = os.environ
_GENERATOR = vars(random)["_inst"]
_LOGGERS = logging.root.manager.loggerDict
_NOT_STATE = {
    "sys": ("modules", "path", "path_importer_cache", "last_"),
    "os": ("environ",),
    "random": ("_inst",),
    "warnings": ("filters",),
}
"""These are taken in another form, or they are pytest's to change."""
CURRENT_FOLDER = name("os.getcwd()")
ENVIRONMENT = name("os.environ")
MODULES = name("sys.modules")
WARNINGS = name("warnings.filters")
SEARCH_PATH = name("sys.path")


class Difference(NamedTuple):
    path: tuple[Step, ...]
    before: Node | None
    after: Node | None
    holders: tuple[Node, ...]
    """The nodes along the path in the later state, from the module or other root to the one that holds the value."""


class Project:
    """Knows which modules are the user's own."""

    def __init__(self, root: Path) -> None:
        self._packages = _packages_in(root) | _packages_in(Path.cwd()) | _installed_from(root)
        self._known: dict[str, bool] = {}

    def is_own(self, module: str) -> bool:
        if module not in self._known and module in sys.modules:
            file = text_in(globals_of(sys.modules[module]), "__file__")
            if _INSTALLED.search(file):
                self._known[module] = module.partition(".")[0].lower() in self._packages
            else:
                self._known[module] = bool(file) and not file.startswith((_STANDARD_LIBRARY, _FOLDER))
        return module != "__main__" and self._known.get(module, False)


def _packages_in(root: Path) -> set[str]:
    """Return the names of the packages whose source lies here, since the tests may import an installed copy."""
    patterns = ("*.py", "src/*.py", "*/__init__.py", "src/*/", "lib/*/__init__.py", "python/*/__init__.py")
    paths = (path for pattern in patterns for path in root.glob(pattern))
    return {(path.parent if path.stem == "__init__" else path).stem.lower() for path in paths}


def _installed_from(root: Path) -> set[str]:
    """Return the packages that were installed from a folder or a wheel in the project."""
    packages = set()
    for folder in filter(lambda entry: _INSTALLED.search(f"{entry}/"), sys.path):
        for origin in Path(folder).glob("*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                if f"{json.loads(origin.read_bytes())['url']}/".startswith(f"{root.as_uri()}/"):
                    packages.update(re.findall(r"(?m)^\w+", origin.with_name("RECORD").read_text().lower()))
    return packages


def state_of_modules(project: Project, names: Iterable[str], values: dict[str, Any] | None = None) -> dict[Step, Node]:
    """Return the roots for these modules, and for other values by their names."""
    reader = Reader(project.is_own)
    modules = {each: sys.modules.get(each) for each in names if type(each) is str}
    modules = {each: module for each, module in modules.items() if text_in(globals_of(module), "__name__") == each}
    own = sorted(filter(project.is_own, modules), key=lambda each: ("test" in each, each.count(".")))
    roots = {name(each): reader.module(modules[each], _OWN_DEPTH) for each in own}
    roots.update((name(each), reader.node(value, _OWN_DEPTH)) for each, value in (values or {}).items())
    reader.read(_BUDGET)

    everyone = [module for each, module in list(sys.modules.items()) if type(each) is str and project.is_own(each)]
    used = {package_of(value) for module in everyone for value in list(globals_of(module).values())}
    for each, module in modules.items():
        if not (project.is_own(each) or each.startswith((*TOOLS, "importlib", "_frozen", "__main__"))):
            depth = _USED_LIBRARY_DEPTH if each.partition(".")[0] in used else 1
            roots[name(each)] = reader.module(module, depth)
    reader.read(_BUDGET)
    for each, starts in _NOT_STATE.items():
        if (root := roots.get(name(each))) and root.parts:
            root.parts = {step: part for step, part in root.parts.items() if not step.text.startswith(starts)}
    return roots


def state_of_process(project: Project, fixtures: dict[str, Any]) -> dict[Step, Node]:
    """Return the roots of all the state that we look at."""
    context = getcontext()
    values = {
        SEARCH_PATH.text: sys.path,
        MODULES.text: sys.modules,
        "random.getstate()": _GENERATOR,
        WARNINGS.text: [f"{each[0]} {type.__repr__(each[2])[8:-2]}" for each in warnings.filters],
        "locale.setlocale(LC_ALL)": setlocale(LC_ALL),
        "decimal.getcontext().prec": context.prec,
        "decimal.getcontext().rounding": context.rounding,
        "logging.root": logging.root,
        "logging.root.manager.disable": logging.root.manager.disable,
        "logging.root.manager.loggerDict": _LOGGERS,
        "logging.captureWarnings()": vars(logging).get("_warnings_showwarning") is not None,
        "sys.getrecursionlimit()": sys.getrecursionlimit(),
    }
    with suppress(OSError):  # a test may have deleted it
        values[CURRENT_FOLDER.text] = getcwd()
    roots = state_of_modules(project, list(sys.modules), {**values, **fixtures})
    roots[ENVIRONMENT] = environment = Node("dict")
    variables = dict(os.environ) if type(os.environ) is dict else dict(_ENVIRON)  # type: ignore[comparison-overlap]
    environment.parts = {
        Step("text", key): Node("setting", value)
        for key, value in variables.items()
        if type(key) is type(value) is str and key != "PYTEST_CURRENT_TEST"
    }
    environment.identity = id(_ENVIRON)
    return roots


def differences(
    before: dict[Step, Node], after: dict[Step, Node], expected: dict[tuple[int, Step], Node | None] | None = None
) -> Iterator[Difference]:
    """Walk both states side by side, nearest parts first, so that each difference comes once and by a short path.

    `expected` has values to take in place of the earlier ones, by the identity of their holder and their step in it.
    """
    expected = expected or {}
    seen = set()
    # A library's state goes by the library's own name only if none of the user's variables leads to it.
    for is_library in (False, True):
        roots = [step for step, root in after.items() if is_library == (root.kind == "module" and not root.is_own)]
        waiting = deque(Difference((step,), before.get(step), after[step], ()) for step in roots)
        while waiting:
            place = waiting.popleft()
            path, old, new, holders = place
            old = expected.get(edge_of(place), old)
            if old is None and new and new.kind == "object" and new.text == "Logger":
                old = _untouched_logger(new)
            if old is None or new is None or not _is_comparable(old, new):
                if old is not new and (holders or old):
                    yield Difference(path, old, new, holders)
            elif old.parts is not None and new.parts is not None and (id(old), id(new)) not in seen:
                seen.add((id(old), id(new)))
                if new.home and new.is_own:
                    path = tuple(map(name, new.home))
                for step in {**old.parts, **new.parts}:
                    one, other = old.parts.get(step), new.parts.get(step)
                    if not (one and other and other.parts is None and _is_comparable(one, other)) or expected:
                        waiting.append(Difference((*path, step), one, other, (*holders, new)))


def edge_of(difference: Difference) -> tuple[int, Step]:
    return difference.holders[-1].identity if difference.holders else 0, difference.path[-1]


def _is_comparable(old: Node, new: Node) -> bool:
    """Tell whether the two are alike, as far as can be told without their parts. If not, they are shown whole."""
    if (old.kind, old.text) != (new.kind, new.text):
        return False
    if old.kind in ("class", "module"):
        return old.identity == new.identity
    if old.parts is None or new.parts is None or old.kind not in ("dict", "list", "tuple", "set"):
        return old.mark == new.mark
    if old.kind == "set":
        return old.parts.keys() == new.parts.keys()
    return old.kind == "dict" or old.mark == new.mark


def _untouched_logger(logger: Node) -> Node:
    """A logger springs up when it is first named, so one that is absent is like one that nobody has set."""
    blank = Node("object", logger.text)
    blank.parts = {
        name("level"): Node("number", "0", 0),
        name("disabled"): Node("plain", "False"),
        name("propagate"): Node("plain", "True"),
        name("filters"): Node("list", mark=0),
        name("handlers"): Node("list", mark=0),
    }
    return blank


def described(node: Node, other: Node | None = None, depth: int = 2, is_earlier: bool = False) -> dict[str, Any]:
    """Return the value as JSON for our side. Of a long container, this has the items that the other one lacks."""
    looks_the_same = other and (other.kind, other.text) == (node.kind, node.text)
    another = "another " if looks_the_same and not is_earlier else ""
    if node.kind in ("function", "class", "module"):
        return {"kind": "plain", "text": f"<{another}{node.kind} {node.text}>"}
    if node.kind == "plain" and another:
        return {"kind": "plain", "text": node.text.replace("<", f"<{another}", 1)}
    parts = list((node.parts or {}).items())
    if node.kind == "object":
        parts = [(step, part) for step, part in parts if not step.text.startswith("_")]
        if not (parts and depth and node.is_own):
            return {"kind": "plain", "text": f"<{node.text}>"}
        size = len(parts)
    elif node.kind in ("dict", "list", "tuple", "set"):
        parts = [(step, part) for step, part in parts if step.kind != "name"]
        parts = [(step, as_in_the_environment(step, part)) for step, part in parts]
        size = node.mark if type(node.mark) is int else len(parts)
    else:
        return {"kind": node.kind, "text": node.text}
    if len(parts) > _FEW and other and other.parts:
        parts = list(_lacking_in(other.parts, parts))
    has_keys = node.kind in ("dict", "object")
    items = [
        [described_step(step) if has_keys else None, described(part, depth=depth - 1)]
        for step, part in parts[: _FEW if depth else 0]
    ]
    return {"kind": node.kind, "text": node.text, "items": items, "more": size - len(items)}


def _lacking_in(others: dict[Step, Node], parts: list[tuple[Step, Node]]) -> Iterator[tuple[Step, Node]]:
    """Yield the parts that the others lack, or have fewer times."""
    left = Counter((part.kind, part.text) for part in others.values())
    for step, part in parts:
        left[part.kind, part.text] -= 1
        if left[part.kind, part.text] < 0:
            yield step, part


def as_in_the_environment(step: Step, node: Node) -> Node:
    """A value in a copy of the environment is a setting too."""
    return Node("setting", node.text) if node.kind == step.kind == "text" and step.text in _ENVIRON else node


def described_step(step: Step) -> dict[str, Any]:
    items = [[None, described_step(item)] for item in step.items]
    return {"kind": "plain" if step.kind == "index" else step.kind, "text": step.text, "items": items}
