import ast
from pathlib import Path

from allure_tui import model

WITHOUT_IO = {
    *("abc", "array", "bisect", "collections", "copy", "difflib", "math", "operator", "threading", "time"),
    "contextlib",
    "enum",
    "functools",
    "hashlib",
    "itertools",
    "json",
    "keyword",
    "msgspec",
    "re",
    "typing",
    "unicodedata",
    "os.path.join",
    "allure_tui.model",
}


def nodes():
    for path in Path(model.__file__).parent.glob("*.py"):
        yield from ast.walk(ast.parse(path.read_bytes()))


def imported_names():
    for node in nodes():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_model_has_no_way_to_touch_a_file():
    allowed = tuple(f"{name}." for name in WITHOUT_IO)
    assert [name for name in imported_names() if not f"{name}.".startswith(allowed)] == []
    assert "open" not in {node.id for node in nodes() if isinstance(node, ast.Name)}
