"""Unpack an archive and those inside it, and search what comes out."""

import os
import re
from contextlib import suppress
from functools import partial

from msgspec import structs

from allure_tui.formats.archives import ArchiveBudget, Member, Refused, is_packed, members
from allure_tui.formats.files import reason_of
from allure_tui.formats.format import name_suggests_tests
from allure_tui.formats.generated_files import may_be_a_page
from allure_tui.formats.probe import is_surely_read
from allure_tui.formats.registry import format_of
from allure_tui.inputs.globs import Globber
from allure_tui.inputs.search import Found, Searcher, unreadable
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint

MAX_DEPTH = 4
"""How many archives may lie one inside another, counting the outermost."""
_START_OF_A_DUMP = re.compile(rb"PK\x03\x04.{26}(test-results\.json|[0-9a-f]{32})", re.DOTALL)
_BLOCK_BYTES = 2**16


class _Damaged(Exception):
    """An archive cannot be unpacked. The message says why."""


def unpack(archive: str, target: Folder) -> Found:
    """Unpack into the target, which is shown as the archive.

    Raises Refused past a limit, and for a damaged archive that is not a dump.
    """
    try:
        return _Unpacker(target, ArchiveBudget(archive, target.shown)).unpack(archive, target.shown, depth=1)
    except _Damaged as damage:
        if _was_a_dump(archive):
            return unreadable(target.shown, f"it is a dump that cannot be unpacked: {damage}")
        raise Refused(f"{target.shown} cannot be unpacked: {damage}.", f"it cannot be unpacked: {damage}") from None
    except OSError as error:
        raise Refused(f"{target.shown} cannot be read: {reason_of(error)}.", reason_of(error)) from None


def _was_a_dump(archive: str) -> bool:
    """Whether a damaged archive is a dump. A dump starts with its results, or with an attachment named by a hash."""
    with suppress(OSError), open(archive, "rb") as file:
        return bool(_START_OF_A_DUMP.match(file.read(100)))
    return False


def _is_named_like_results(name: str) -> bool:
    is_like_a_report = bool(format_of(name)) and name_suggests_tests(name) and not may_be_a_page(name)
    return is_surely_read(name) or is_packed(name) or is_like_a_report


class _Unpacker:
    """Unpacks each archive into a numbered folder of its own under the target."""

    def __init__(self, target: Folder, budget: ArchiveBudget) -> None:
        self._target = target
        self._budget = budget
        self._opened = 0

    def unpack(self, archive: str, shown: str, depth: int) -> Found:
        self._opened += 1
        root = structs.replace(self._target, path=self._target.locate(str(self._opened)), shown=shown)
        try:
            problems = self._extract(archive, root)
        except InputError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            reason = getattr(error, "strerror", None) or str(error)
            raise _Damaged(reason or "it is cut short") from None
        found = Searcher(Globber()).search(root, partial(self._unpack_inner, depth=depth + 1))
        skipped = tuple(f"{path}/" for path in found.skipped)
        found.problems += [problem for problem in problems if not problem.file.startswith(skipped)]
        found.paths = []  # they are all temporary
        return found

    def _unpack_inner(self, archive: str, shown: str, depth: int) -> Found:
        if depth > MAX_DEPTH:
            return unreadable(shown, f"it is past the limit of {MAX_DEPTH} archives, one inside another")
        try:
            return self.unpack(archive, shown, depth)
        except _Damaged as damage:
            return unreadable(shown, f"it cannot be unpacked: {damage}")

    def _extract(self, archive: str, root: Folder) -> list[Problem]:
        """Write the entries under the root. Returns a problem for each that may hold results and was left out."""
        problems = []
        for member in members(archive, self._budget):
            parts = _parts_of(member.name)
            if not parts:
                continue
            path = os.path.join(root.path, *parts)
            is_new = ".." not in parts and not os.path.exists(path)
            if member.is_folder:
                if is_new:  # an empty one may be a shard that failed
                    os.makedirs(path)
            elif member.open and is_new:
                _write(member, path)
            elif _is_named_like_results(parts[-1]):
                reason = "it is a link, leads out of the archive, or repeats an earlier entry's name"
                problems.append(Problem("unreadable", root.show("/".join(parts)), reason))
        return problems


def _parts_of(member_name: str) -> list[str]:
    # Windows tools write backslashes, and `tar -P` a leading slash.
    parts = member_name.replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]


def _write(member: Member, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    source = member.open() if member.open else None
    assert source is not None
    with source, open(path, "wb") as copy:
        while block := source.read(_BLOCK_BYTES):
            checkpoint()
            copy.write(block)
    os.utime(path, (member.modified, member.modified))
