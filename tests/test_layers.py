import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import allure_tui
from tests.support.results import false_red, write

ROOT = Path(allure_tui.__file__).parent
LAYERS = [
    *["__version__", "model", "formats", "inputs", "history", "verdict", "run", "replay", "analysis", "execute"],
    *["report", "explorer", "ui", "cli", "__main__"],
]


def imports():
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        layer = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                yield from ((layer, prefix + alias.name.split(".")) for alias in node.names)


def test_imports_go_one_way():
    ours = {(layer, name[1]) for layer, name in imports() if name[0] == "allure_tui"}
    assert {(layer, used) for layer, used in ours if LAYERS.index(used) > LAYERS.index(layer)} == set()


def test_no_modules_import_each_other_in_a_circle_not_even_for_types():
    names = {path: ".".join(path.relative_to(ROOT.parent).with_suffix("").parts) for path in ROOT.rglob("*.py")}
    modules = {name.removesuffix(".__init__"): path for path, name in names.items()}
    graph = {name: set(modules_used_in(path, modules)) - {name} for name, path in modules.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(modules)


def modules_used_in(path, modules):
    for node in ast.walk(ast.parse(path.read_bytes())):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            yield from [name for name in (f"{node.module}.{alias.name}", node.module) if name in modules][:1]


def test_only_ui_imports_textual():
    assert {layer for layer, name in imports() if name[0] == "textual"} == {"ui"}


def test_the_gate_starts_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "allure_tui", "gate", write(*false_red()), "--max-failures=0"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"msgspec", "textual", "numpy", "rich", "ruamel"} == {"msgspec"}
