"""Find the set-up and tear-down of a result, which lie in containers that name it as a child."""

import os
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any

from allure_tui.background import give_way
from allure_tui.errors import Unreadable
from allure_tui.formats.details import step_of
from allure_tui.formats.files import read_json
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.detail import Fixtures, Step
from allure_tui.model.fields import milliseconds, record, records, text


def _children(container: dict[str, Any]) -> list[str]:
    children = container.get("children")
    return list(map(text, children)) if isinstance(children, list) else []


class _Index:
    """Two numbers for each child, since a run may have millions."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.unreadable: list[str] = []
        self._names: list[str] = []
        self._checksums, self._owners = array("I"), array("I")
        self._listed_at: int | None = None

    def catch_up(self) -> None:
        with suppress(OSError):
            if (changed := os.stat(self.folder.path).st_mtime_ns) != self._listed_at or self.unreadable:
                known, self.unreadable = set(self._names), []
                with os.scandir(self.folder.path) as entries:
                    for name in (entry.name for entry in entries):
                        if name.endswith("-container.json") and name not in known and not name.startswith("._"):
                            give_way()
                            self._add(name)
                self._listed_at = changed

    def _add(self, name: str) -> None:
        try:
            children = _children(record(read_json(self.folder.locate(name))))
        except Unreadable:
            self.unreadable.append(self.folder.show(name))
            return
        self._checksums.extend(zlib.crc32(child.encode()) for child in children)
        self._owners.extend([len(self._names)] * len(children))
        self._names.append(name)

    def parents(self, uuid: str) -> Iterator[tuple[str, dict[str, Any]]]:
        place, checksum = -1, zlib.crc32(uuid.encode())
        with suppress(ValueError):
            while uuid:
                name = self._names[self._owners[place := self._checksums.index(checksum, place + 1)]]
                with suppress(Unreadable):
                    if uuid in _children(container := record(read_json(self.folder.locate(name)))):
                        yield name, container


class Containers:
    def __init__(self) -> None:
        self._indexes: dict[Folder, _Index] = {}
        self._lock = Lock()

    def fixtures_of(self, attempt: Attempt) -> Fixtures:
        """The first call for a directory reads all of its containers."""
        with self._lock:
            index = self._indexes.setdefault(attempt.folder, _Index(attempt.folder))
            index.catch_up()
            found: dict[str, dict[str, Any]] = {}
            uuids = [attempt.uuid()]
            while uuids:  # a container may itself be a child
                for name, container in index.parents(uuids.pop()):
                    if name not in found:
                        found[name] = container
                        uuids.append(text(container.get("uuid")))

        def in_order(side: str) -> list[Step]:
            entries = [entry for container in found.values() for entry in records(container.get(side))]
            return list(map(step_of, sorted(entries, key=lambda entry: milliseconds(entry.get("start")) or 1e300)))

        return Fixtures(in_order("befores"), in_order("afters"), index.unreadable)
