"""Take the state at the right moments of a trial, and write the differences to `leaks.json`.

This file is copied beside the plan and runs in the user's Python.
"""

from __future__ import annotations

import builtins
import gc
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import _bootstrap
from io import FileIO
from pathlib import Path
from time import monotonic
from types import CodeType, FrameType, FunctionType, MethodType, TracebackType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from allure_tui.execute import pytest_state as state
    from allure_tui.execute.pytest_objects import Node, Step, name, text_in
    from allure_tui.execute.pytest_ranking import Ranking
else:
    import allure_tui_state as state
    from allure_tui_objects import name, text_in
    from allure_tui_ranking import Ranking

globals()["__builtins__"] = dict(vars(builtins))  # a test may leave one of them replaced

_MOST_DIFFERENCES = 20
_SECONDS_FOR_FIXTURES = 5
_LONGEST_FAILURE = 20_000
_encode = json.JSONEncoder().encode


@contextmanager
def _unnoticed() -> Iterator[None]:
    """A fault of ours must not fail a test, and our many nodes must not bring the user's finalisers forward."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        with suppress(Exception):
            yield
    finally:
        if was_enabled:
            gc.enable()


class Watch:
    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self._file = str(folder / "leaks.json")
        self._root = str(config.invocation_params.dir)
        modules = json.loads((folder / "look.json").read_bytes())["modules"]
        self._modules = {os.path.normpath(os.path.join(self._root, path)) for path in modules}
        self._project = state.Project(config.rootpath)
        self._before: dict[Step, Node] = {}
        self._found: list[state.Difference] = []
        self._victim: pytest.Item | None = None
        self._fixtures: dict[Any, list[state.Difference]] = {}
        """What each fixture of the last test changed when it was set up for an earlier one."""
        self._seconds_on_fixtures = 0.0
        self._ranking: Ranking | None = None
        self._codes: list[CodeType] = []
        self._words: list[str] = []

    @contextmanager
    def collecting(self, path: Path) -> Iterator[None]:
        if str(path) not in self._modules:
            yield
            return
        self._modules.remove(str(path))  # pytest asks for a conftest.py again and again
        with _unnoticed():
            self._before = self._state()
        with self._noting_imports(str(path)):
            yield
        with _unnoticed():
            found = state.differences(self._before, self._state())
            self._found += [each for each in found if not _comes_with_collecting(each, path)]

    @contextmanager
    def running(self, item: pytest.Item) -> Iterator[None]:
        items = item.session.items
        if item is not items[-1]:
            if item is items[0]:
                self._victim = items[-1]
                with _unnoticed():
                    self._before = self._state()
            with self._noting_imports():
                yield
            return
        with _unnoticed():
            self._compare(item)
            self._write("")  # the test may end the process
        yield

    @contextmanager
    def setting_up(self, fixture: Any) -> Iterator[None]:
        """What a fixture of the last test does is no leak, but what an earlier test does to its value is one."""
        is_shared = self._victim and fixture.scope != "function" and fixture in _fixtures_of(self._victim)
        if not is_shared or self._seconds_on_fixtures > _SECONDS_FOR_FIXTURES:
            yield
            return
        self._fixtures.pop(fixture, None)
        before = {}
        with _unnoticed():
            start = monotonic()
            before = self._state()
            self._seconds_on_fixtures += 2 * (monotonic() - start)
        yield
        with _unnoticed():
            self._fixtures[fixture] = []
            after = self._state()
            self._fixtures[fixture] = list(state.differences({**self._before, **before}, after))
            if (step := _step_of(fixture)) in after:
                self._before[step] = after[step]

    def note_failure(self, traceback: TracebackType | None, report: pytest.TestReport) -> None:
        """Rank again, now that the last test has shown where it fails and with what words."""
        if not (self._ranking and report.failed):
            return
        with _unnoticed():
            while traceback:
                frame = traceback.tb_frame
                if self._project.is_own(text_in(frame.f_globals, "__name__")):
                    self._codes.append(frame.f_code)
                traceback = traceback.tb_next
            text = report.longreprtext[-_LONGEST_FAILURE:]
            self._write("\n".join(re.findall(r"(?m)^E .*", text)) or text)

    def _state(self) -> dict[Step, Node]:
        alive = [fixture for fixture in self._fixtures if fixture.cached_result]
        return state.state_of_process(self._project, {_step_of(each).text: each.cached_result[0] for each in alive})

    @contextmanager
    def _noting_imports(self, importer: str = "") -> Iterator[None]:
        """Give each module that is imported meanwhile its state just after the import as the earlier one.

        Python calls `_verbose_message` when it has run a module. A finder or a loader of ours would be on the stack
        while the module runs, or stay in its `__spec__`.
        """
        original = getattr(_bootstrap, "_verbose_message", None)
        names: list[str] = []

        def note(message: str, *arguments: Any, **options: Any) -> None:
            if message.startswith("import {!r} #"):
                with _unnoticed():
                    names.append(arguments[0])
                    if not _is_inside_an_import(sys._getframe(), importer):
                        self._before = {**state.state_of_modules(self._project, names), **self._before}
                        names.clear()
            if original:
                original(message, *arguments, **options)

        vars(_bootstrap)["_verbose_message"] = note
        try:
            yield
        finally:
            vars(_bootstrap)["_verbose_message"] = original

    def _compare(self, item: pytest.Item) -> None:
        after = self._state()
        if self._victim:
            alive = [found for fixture, found in self._fixtures.items() if fixture.cached_result]
            expected = {state.edge_of(each): each.after for found in alive for each in found}
            self._found += state.differences(self._before, after, expected)
        self._victim = None
        self._ranking = Ranking(after)
        functions = [fixture.func for fixture in _fixtures_of(item)]
        functions = [each.__func__ if type(each) is MethodType else each for each in functions]
        self._codes = [each.__code__ for each in functions if type(each) is FunctionType and self._is_own(each)]
        self._words = ["setUp", "setUpClass", "setup_method", "setup_function", *getattr(item, "fixturenames", ())]
        if doctest := vars(item).get("dtest"):
            self._words += re.findall(r"\w+", "".join(example.source for example in doctest.examples))
        self._codes += self._ranking.codes_of(getattr(item, "originalname", ""), str(item.path))
        if callspec := vars(item).get("callspec"):
            self._words += [value for value in callspec.params.values() if type(value) is str]

    def _is_own(self, function: FunctionType) -> bool:
        return self._project.is_own(text_in(function.__globals__, "__name__"))

    def _write(self, failure: str) -> None:
        assert self._ranking
        self._ranking.start_from(self._codes, self._words, failure)
        found = [self._described(each) for each in self._ranking.sorted(self._found)[:_MOST_DIFFERENCES]]
        with FileIO(self._file, "w") as file:
            file.write(_encode(found).encode())

    def _described(self, difference: state.Difference) -> dict[str, Any]:
        path = difference.path
        before, after = (node and state.as_in_the_environment(path[-1], node) for node in difference[1:3])
        return {
            "path": list(map(state.described_step, path)),
            "before": before and state.described(before, after, is_earlier=True),
            "after": after and state.described(after, before),
        }


def _fixtures_of(item: pytest.Item) -> list[Any]:
    by_name = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return [fixture for fixtures in by_name.values() for fixture in fixtures]


def _step_of(fixture: Any) -> Step:
    return name(f"fixture {fixture.argname}")


def _is_inside_an_import(frame: FrameType | None, importer: str) -> bool:
    """A package is not ready until the outermost import ends, since its modules may fill each other's tables."""
    while frame:
        is_a_module = frame.f_code.co_name == "<module>" and frame.f_globals.get("__spec__") is not None
        if is_a_module and frame.f_code.co_filename != importer and frame.f_globals["__name__"] != "__main__":
            return True
        frame = frame.f_back
    return False


def _comes_with_collecting(difference: state.Difference, module: Path) -> bool:
    """pytest imports the module, puts its folder on the search path, and afterwards resets the filters of warnings."""
    path, before, after, _ = difference
    if path[0] == state.SEARCH_PATH and before and after and before.parts and after.parts:
        old, new = ([part.text for part in parts.values()] for parts in (before.parts, after.parts))
        return new[1:] == old and Path(new[0]) in module.parents
    if path == (name("conftest"),):  # outside a package, each one takes the place of the last
        return True
    if path[0] == state.MODULES:
        imported = path[-1].text.rpartition(".")[2]
        return imported == module.stem
    return path[0] == state.WARNINGS
