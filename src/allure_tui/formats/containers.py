"""Find the set-up and tear-down of a result, which lie in containers that name it as a child."""

import math
import os
import zlib
from array import array
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock
from typing import Any

from allure_tui.formats.allure_detail import step_of
from allure_tui.formats.files import read_json
from allure_tui.formats.format import METADATA_PREFIX
from allure_tui.formats.generated import Report
from allure_tui.formats.generated_files import pages_in
from allure_tui.formats.registry import format_of_attempt
from allure_tui.formats.sidecar_files import CONTAINER_SUFFIX
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.detail import Fixtures, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import milliseconds, record, records, text, texts
from allure_tui.model.pacing import checkpoint, paced

_Container = dict[str, Any]


class Containers:
    """Remembers the containers of every folder that it was asked about. Any thread may ask."""

    def __init__(self) -> None:
        self._indexes: dict[Folder, _Index] = {}
        self._lock = Lock()

    def fixtures_of(self, attempt: Attempt) -> Fixtures:
        """Return an attempt's fixtures in the order in which they ran.

        The first call for a folder reads all containers.
        """
        its_format = format_of_attempt(attempt)
        if its_format is None or not its_format.has_containers:
            return Fixtures()
        with self._lock:
            index = self._indexes.setdefault(attempt.folder, _Index(attempt.folder))
            index.catch_up()
            containers = index.ancestors(attempt.uuid())
        return Fixtures(
            befores=[step.without(attempt.secrets + step.secrets) for step in _fixtures_in(containers, "befores")],
            afters=[step.without(attempt.secrets + step.secrets) for step in _fixtures_in(containers, "afters")],
            unreadable=index.unreadable,
        )


def containers_in(folder: Folder) -> Iterator[_Container]:
    """Yield every container in the folder that can be read now."""
    for page in pages_in(folder):
        with suppress(Unreadable):
            yield from Report(folder.locate(page)).containers()
    with suppress(OSError), os.scandir(folder.path) as entries:
        for entry in paced(entries):
            if _is_container(entry.name) and not folder.only:
                with suppress(Unreadable):
                    yield record(read_json(entry.path))


def _fixtures_in(containers: list[_Container], side: str) -> list[Step]:
    fixtures = []
    for container in containers:
        fixtures += records(container.get(side))
    fixtures.sort(key=lambda fixture: milliseconds(fixture.get("start")) or math.inf)
    return [step_of(fixture) for fixture in fixtures]


class _Index:
    """Which containers of a folder name which children.

    A run may have millions of children, so each is kept as two numbers: a checksum of its uuid, and its container.
    """

    def __init__(self, folder: Folder) -> None:
        self.unreadable: list[str] = []
        self._folder = folder
        self._names: list[str] = []
        self._checksums = array("I")
        self._owners = array("I")
        """For each checksum, an index into the names."""
        self._folder_modified: int | None = None

    def catch_up(self) -> None:
        """Read the containers that are new, or could not be read before."""
        with suppress(OSError):
            modified = os.stat(self._folder.path).st_mtime_ns
            if modified != self._folder_modified or self.unreadable:
                self._add_the_new()
                self._folder_modified = modified

    def ancestors(self, uuid: str) -> list[_Container]:
        """Return the containers that name the uuid, those that name them, and so on."""
        found: dict[str, _Container] = {}
        uuids = [uuid]
        while uuids:
            for name, container in self._parents(uuids.pop()):
                if name not in found:
                    found[name] = container
                    uuids.append(text(container.get("uuid")))
        return list(found.values())

    def _add_the_new(self) -> None:
        known = set(self._names)
        self.unreadable = []
        with os.scandir(self._folder.path) as entries:
            for entry in paced(entries):
                if _is_container(entry.name) and entry.name not in known:
                    checkpoint()
                    self._add(entry.name)

    def _add(self, name: str) -> None:
        try:
            container = self._read(name)
        except Unreadable:
            self.unreadable.append(self._folder.show(name))
            return
        for child in texts(container.get("children")):
            self._checksums.append(_checksum(child))
            self._owners.append(len(self._names))
        self._names.append(name)

    def _parents(self, uuid: str) -> Iterator[tuple[str, _Container]]:
        if not uuid:
            return
        for name in self._names_with(_checksum(uuid)):
            with suppress(Unreadable):
                container = self._read(name)
                if uuid in texts(container.get("children")):  # two uuids can have one checksum
                    yield name, container

    def _names_with(self, checksum: int) -> Iterator[str]:
        start = 0
        while True:
            try:
                found = self._checksums.index(checksum, start)
            except ValueError:
                return
            yield self._names[self._owners[found]]
            start = found + 1

    def _read(self, name: str) -> _Container:
        return record(read_json(self._folder.locate(name)))


def _is_container(name: str) -> bool:
    return name.endswith(CONTAINER_SUFFIX) and not name.startswith(METADATA_PREFIX)


def _checksum(uuid: str) -> int:
    return zlib.crc32(uuid.encode())
