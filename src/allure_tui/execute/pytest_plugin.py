"""Make pytest run exactly the planned tests, in their order, once each, in one process.

This file is copied beside the plan and runs in the user's Python, which may be older than ours. It is loaded after the
installed plugins and before any conftest.py, so its `pytest_configure` overrules the latter and precedes the former.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from allure_tui.execute.pytest_places import Finder, Found, Name
    from allure_tui.execute.pytest_variants import variants_for
else:
    from allure_tui_places import Finder, Name
    from allure_tui_variants import variants_for

pytest_plugins = ["allure_tui_forks", "allure_tui_writes", "allure_tui_leaks"]

_FOLDER = Path(__file__).parent
_OWNERS = str(_FOLDER / "owners.txt")
_REQUEST = json.loads((_FOLDER / "plan.json").read_text())
_PLAN = _REQUEST["tests"]
_IMPORTS = _REQUEST["imports"]
"""The other modules to import, by their paths from the working directory. None stands for all."""
_OPTIONS: dict[str, Any] = {
    "dist": "no",
    "tx": [],
    "numprocesses": 0,
    "distload": False,
    "reruns": 0,
    "force_reruns": 0,
    "maxfail": 0,
    "lf": False,
    "stepwise": False,
    "continue_on_collection_errors": True,
    "allure_report_dir": str(_FOLDER / "allure"),
    "xmlpath": str(_FOLDER / "junit.xml"),
}
_OTHER_REPORTS = ("ctrf", "cucumber_json_path", "htmlpath", "json_report_file", "report_log")
"""The options of other plugins that name a file to write."""

_found: dict[Name, Found | None] = {}
_paths: set[Path] = set()
"""The files to collect, and the folders on the way to them."""
_parts: set[str] = set()
"""The parts of the names for which no file was found. Such a test may lie in an installed package."""
_owners: dict[pytest.Item, list[int]] = {}
"""For each item, the positions in the plan that it was chosen for."""
_running: list[int] = []
_open = open  # a test may leave it patched
_real = lru_cache(None)(Path.resolve)  # the command may name the tests through a link
_collected: list[pytest.Item] = []
_modules: list[Path] = []
planned: list[list[pytest.Item]] = []
"""The items of each test in the plan."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--allure-tui", action="store_true", help="Refuse to start without allure-tui's plugin.")


def pytest_configure(config: pytest.Config) -> None:
    (_FOLDER / "loaded").touch()
    others = [name for name in os.environ["PYTEST_PLUGINS"].split(",") if name != __name__]
    os.environ["PYTEST_PLUGINS"] = ",".join(others)  # a test may start a pytest of its own
    for name, value in _OPTIONS.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    if getattr(config.option, "tbstyle", "") in ("no", "line"):  # failures are told apart by their lines
        config.option.tbstyle = "short"
    for name in _OTHER_REPORTS:
        if getattr(config.option, name, None):
            setattr(config.option, name, str(_FOLDER / name))


def pytest_sessionstart(session: pytest.Session) -> None:
    """Find the files before pytest collects, so that no namesake is imported."""
    finder = Finder(_real(session.config.rootpath), [Name(*name) for name in _REQUEST["run"]])
    for name in {Name(*test["recorded"]) for test in _PLAN if not test["node_id"]}:
        _found[name] = finder.find(name)
        if not _found[name]:
            _parts.update(name.place.split("."))
    given = [*(_IMPORTS or ()), *(test["path"] for test in _PLAN if test["path"])]
    for file in [*(Path(os.path.abspath(path)) for path in given), *(found.file for found in _found.values() if found)]:
        _paths.update(map(_real, [file, *file.parents]))
    if hasattr(session.config.option, "allure_report_dir"):
        _note_whose_each_result_is()


def _note_whose_each_result_is() -> None:
    """Names cannot tell: they go by the root folder, and a title may be the same for several variants."""
    import allure_commons

    class Notes:
        @allure_commons.hookimpl(tryfirst=True)
        def report_result(self, result: Any) -> None:
            with _open(_OWNERS, "a") as file:
                print(result.uuid, *_running, file=file)

    allure_commons.plugin_manager.register(Notes())


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    _running[:] = _owners.get(item, [])
    yield


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Import only the modules that a command with node ids would."""
    if _IMPORTS is None or _real(collection_path) in _paths:
        return None
    name = collection_path.name if collection_path.is_dir() else collection_path.stem
    return None if name == "__init__" or _parts.issuperset(name.split(".")) else True


def pytest_collectstart(collector: pytest.Collector) -> None:
    if isinstance(collector, pytest.Module) and collector.path.suffix == ".py":
        _modules.append(collector.path)


def pytest_itemcollected(item: pytest.Item) -> None:
    _collected.append(item)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    """Replace the selection with the planned tests, now that every other plugin has shuffled and deselected."""
    by_function: dict[object, list[pytest.Item]] = {}
    for item in _collected:
        for key in ((_real(item.path), _inside(item)), _reported_name_of(item)):
            by_function.setdefault(key, []).append(item)
    by_node_id = {_node_id_of(item): [item] for item in _collected}
    found = []
    for test in _PLAN:
        node_id = test["node_id"]
        found.append(by_node_id.get(node_id, []) if node_id else _items_of(test, by_function))
    planned[:] = found

    places = {item: place for place, item in enumerate(_collected)}
    ranks = {}
    for index, test in enumerate(_PLAN):
        for item in found[index]:
            ranks[item] = (test["rank"], places[item])
            _owners.setdefault(item, []).append(index)
    chosen = sorted(ranks, key=ranks.__getitem__)
    _report(session, found, chosen)

    session.items[:] = chosen
    for item in chosen if session.config.pluginmanager.hasplugin("rerunfailures") else ():
        item.add_marker(pytest.mark.flaky(reruns=0), append=False)


def _node_id_of(item: pytest.Item) -> str:
    """Return the node id with its path from the working directory, as a command takes it."""
    return f"{os.path.relpath(item.path)}::{item.nodeid.partition('::')[2]}"


def _inside(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2].partition("[")[0].replace("::", ".")


def _reported_name_of(item: pytest.Item, prefix: str | None = None) -> str:
    """Return the dotted name that a JUnit report gives to the item's function."""
    path = item.nodeid.partition("::")[0]
    module = (path[: -len(".py")] if path.endswith(".py") else path).replace("/", ".")
    return ".".join([*filter(None, [prefix]), module, _inside(item)])


def _items_of(test: dict[str, Any], by_function: dict[object, list[pytest.Item]]) -> list[pytest.Item]:
    name = Name(*test["recorded"])
    found = _found[name]
    key = (_real(found.file), found.inside) if found else ".".join(name)
    return variants_for(test, by_function.get(key, []))


def _report(session: pytest.Session, found: list[list[pytest.Item]], chosen: list[pytest.Item]) -> None:
    config = session.config
    prefix = getattr(config.option, "junitprefix", None)
    places = {item: place for place, item in enumerate(chosen)}
    report = {
        "node_ids": list(map(_node_id_of, chosen)),
        "reported": [(_reported_name_of(item, prefix), item.name) for item in chosen],
        "suite": list(map(_node_id_of, _collected)),
        "modules": list(dict.fromkeys(map(os.path.relpath, _modules))),
        "places": [[places[item] for item in items] for items in found],
        "chose_the_same": session.items == chosen,
        "command": [sys.executable, "-m", "pytest", *map(str, config.invocation_params.args)],
        "defaults": [*config.getini("addopts"), *os.environ.get("PYTEST_ADDOPTS", "").split()],
        "shuffles": config.pluginmanager.hasplugin("randomly"),
        "root": os.path.relpath(config.rootpath),
        "paths": config.args,
    }
    if chosen:  # a script may start pytest several times
        (_FOLDER / "collection.json").write_text(json.dumps(report))
