"""Make pytest run exactly the planned tests, in their order, once each, in one process.

This file is copied beside the plan and runs in the user's Python, which may be older than ours. It is loaded after the
installed plugins and before any conftest.py, so its `pytest_configure` overrules the latter and precedes the former.
"""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import pytest

pytest_plugins = ["allure_tui_forks", "allure_tui_leaks"]

_FOLDER = Path(__file__).parent
_REQUEST = json.loads((_FOLDER / "plan.json").read_text())
_PLAN = _REQUEST["tests"]
_IMPORTS = _REQUEST["imports"]
"""The other modules to import, by their paths from the working directory. None stands for all."""
_PARTS = {part for test in _PLAN for part in test["function"].split(".")}
_PATHS = {Path(path).absolute() for path in [*(_IMPORTS or ()), *filter(None, (test["path"] for test in _PLAN))]}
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
_ADDRESS = re.compile(r"0x[0-9a-f]+")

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
    for name in _OTHER_REPORTS:
        if getattr(config.option, name, None):
            setattr(config.option, name, str(_FOLDER / name))


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Import only the modules that a command with node ids would."""
    if _IMPORTS is None or any(collection_path == path or collection_path in path.parents for path in _PATHS):
        return None
    name = collection_path.name if collection_path.is_dir() else collection_path.stem
    return None if name == "__init__" or _PARTS.issuperset(name.split(".")) else True


def pytest_collectstart(collector: pytest.Collector) -> None:
    if isinstance(collector, pytest.Module) and collector.path.suffix == ".py":
        _modules.append(collector.path)


def pytest_itemcollected(item: pytest.Item) -> None:
    _collected.append(item)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: pytest.Session) -> None:
    """Replace the selection with the planned tests, now that every other plugin has shuffled and deselected."""
    by_function: dict[str, list[pytest.Item]] = {}
    for item in _collected:
        by_function.setdefault(_function_of(item), []).append(item)
    by_node_id = {_node_id_of(item): [item] for item in _collected}
    found = [by_node_id.get(test["node_id"], []) if test["node_id"] else _items_of(test, by_function) for test in _PLAN]
    planned[:] = found

    places = {item: place for place, item in enumerate(_collected)}
    ranks = {}
    for index, test in enumerate(_PLAN):
        for item in found[index]:
            ranks[item] = (test["rank"], places[item])
    chosen = sorted(ranks, key=ranks.__getitem__)
    _report(session, found, chosen)

    session.items[:] = chosen
    for item in chosen if session.config.pluginmanager.hasplugin("rerunfailures") else ():
        item.add_marker(pytest.mark.flaky(reruns=0), append=False)


def _node_id_of(item: pytest.Item) -> str:
    """Return the node id with its path from the working directory, as a command takes it."""
    return f"{os.path.relpath(item.path)}::{item.nodeid.partition('::')[2]}"


def _function_of(item: pytest.Item) -> str:
    path, _, inside = item.nodeid.partition("::")
    module = re.sub(r"\.py$", "", path).replace("/", ".")
    return f"{module}.{inside.partition('[')[0].replace('::', '.')}"


def _items_of(test: dict[str, Any], by_function: dict[str, list[pytest.Item]]) -> list[pytest.Item]:
    function = test["function"]
    while function and function not in by_function:  # as after --junit-prefix
        function = function.partition(".")[2]
    variants = by_function.get(function, [])

    named = [item for item in variants if item.name == test["name"]]
    if named or (test["has_its_id"] and not test["parameters"]):
        return named
    return [item for item in variants if _has_parameters(item, test["parameters"])]


def _has_parameters(item: pytest.Item, recorded: dict[str, str]) -> bool:
    """Tell whether the item has the recorded values. They are all that identifies a variant that has a title."""
    values = item.callspec.params if hasattr(item, "callspec") else {}
    return all(_as_recorded(value, recorded[name]) for name, value in values.items() if name in recorded)


def _as_recorded(value: object, recorded: str) -> bool:
    shown = type(value) if isinstance(value, bytes) else value
    text = f"'{shown}'" if isinstance(shown, str) else repr(shown)
    return _ADDRESS.sub("", text) == _ADDRESS.sub("", recorded)


def _report(session: pytest.Session, found: list[list[pytest.Item]], chosen: list[pytest.Item]) -> None:
    config = session.config
    places = {item: place for place, item in enumerate(chosen)}
    report = {
        "node_ids": list(map(_node_id_of, chosen)),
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
