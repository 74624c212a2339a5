"""Glob patterns as Allure reads them: `**`, braces and hidden folders, with no link followed by `**`."""

import os
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase

from allure_tui.results.archive import is_archive
from allure_tui.results.collation import collation_key

_MAGIC = re.compile(r"[*?\[]|\{.*(,|\.\.).*\}")


def is_pattern(text: str) -> bool:
    return bool(_MAGIC.search(text))


class Globber:
    """Remembers each folder's subfolders until it changes, so that asking again costs one `stat` a folder."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, list[str]]] = {}
        self._leaves: Collection[str] = ()

    def glob(self, pattern: str, leaves: Collection[str] = ()) -> list[str]:
        """Matching folders and archives. `leaves` are busy folders that are not worth a second look inside."""
        import bracex

        self._leaves = leaves
        found: set[str] = set()
        for variant in bracex.expand(pattern, limit=0):
            parts = [part for part in variant.split("/") if part not in ("", ".")]
            found.update(self._walk("/" if variant.startswith("/") else "", parts))
        return sorted(found, key=collation_key)

    def _walk(self, path: str, parts: list[str]) -> Iterator[str]:
        if not parts:
            if os.path.isdir(path or ".") or is_archive(path):
                yield path or "."
        elif parts[0] == "**":
            yield from self._walk(path, parts[1:])
            for name in self._entries(path):
                if not os.path.islink(child := os.path.join(path, name)):
                    yield from self._walk(child, parts)
        elif is_pattern(parts[0]):
            for name in self._entries(path):
                if name == parts[0] or fnmatchcase(name, parts[0]):
                    yield from self._walk(os.path.join(path, name), parts[1:])
        else:
            yield from self._walk(os.path.join(path, parts[0]), parts[1:])

    def _entries(self, path: str) -> list[str]:
        try:
            changed = os.stat(path or ".").st_mtime_ns
            if path not in self._known or (self._known[path][0] != changed and path not in self._leaves):
                with os.scandir(path or ".") as entries:
                    self._known[path] = changed, [e.name for e in entries if e.is_dir() or is_archive(e.path)]
        except OSError:
            return []
        return self._known[path][1]
