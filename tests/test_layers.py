import ast
import subprocess
import sys
from pathlib import Path

import allure_tui
from tests.support.results import false_red, write

ROOT = Path(allure_tui.__file__).parent
LAYERS = [
    *["__version__", "text", "errors", "background", "writing", "demo"],
    *["model", "formats", "sources", "retries", "history", "gate", "config", "runner", "run", "replay", "findings"],
    *["triage", "report"],
    *["explorer", "ui", "cli", "__main__"],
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


def test_only_ui_imports_textual():
    assert {layer for layer, name in imports() if name[0] == "textual"} == {"ui"}


def test_the_gate_starts_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "allure_tui", "gate", write(*false_red()), "--max-failures=0"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"msgspec", "textual", "numpy", "rich", "ruamel"} == {"msgspec"}
