"""The record that a rerun holds some paths, and where it keeps their originals.

A hold is a folder in the user's state directory, which neither a build nor a reboot cleans. It is locked for as long as
the rerun or its test command lives. One that is not locked was cut off, and stays until its paths are as they were.
"""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_state_path

from allure_tui.formats.format import describes_the_run, is_written_by_an_adapter
from allure_tui.formats.registry import is_a_report
from allure_tui.model.chunk import Problem

_RECORD = "hold"


class Hold(Struct):
    folder_name: str
    process: int
    working_directory: str
    paths: list[str]
    """The held paths are absolute, and need not exist."""
    fingerprints: list[str] = []
    """A fingerprint for each path, set once all have been copied. No test runs before that."""

    @property
    def folder(self) -> Path:
        return folder_of_holds() / self.folder_name

    @property
    def originals(self) -> Path:
        return self.folder / "originals"

    @property
    def set_aside(self) -> Path:
        return self.folder / "set-aside"

    def original_of(self, path: str) -> str:
        return f"{self.originals}{path}"

    def save(self) -> None:
        """Raises OSError."""
        draft = self.folder / f"{_RECORD}.tmp"
        with draft.open("wb") as file:
            file.write(msgspec.msgpack.encode(self))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / _RECORD)

    def release(self) -> None:
        """Delete the record and the copies. What was set aside stays."""
        with suppress(OSError):
            (self.folder / _RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.originals, ignore_errors=True)
            self.folder.rmdir()

    def is_live(self) -> bool:
        try:
            with locked(self.folder, fcntl.LOCK_SH | fcntl.LOCK_NB):
                return False
        except OSError:  # it is locked, or has just been released
            return True

    def changed_paths(self) -> list[str]:
        """Return the paths whose files are not as they were when they were copied."""
        recorded = zip(self.paths, self.fingerprints, strict=False)
        return [path for path, before in recorded if fingerprint(path, self.working_directory) != before]

    def where_the_originals_are(self) -> str:
        return f"The files from before the rerun are in {self.originals}. Put them back, and remove {self.folder}"


def folder_of_holds() -> Path:
    return user_state_path("allure-tui") / "reruns"


def all_holds() -> Iterator[Hold]:
    with suppress(OSError, RuntimeError):  # there is no such folder, or no home
        for folder in sorted(folder_of_holds().iterdir()):
            with suppress(OSError, ValueError):
                yield msgspec.msgpack.decode((folder / _RECORD).read_bytes(), type=Hold)


def overlapping(held: Iterable[str], paths: Iterable[str]) -> list[str]:
    """Return the held paths that equal one of the others, contain one or lie in one, also through links."""
    others = {name for path in paths for name in _names_of(path)}
    around = others.union(*(other.parents for other in others))

    def overlaps(name: Path) -> bool:
        equals_or_contains_one = name in around
        lies_in_one = not others.isdisjoint(name.parents)
        return equals_or_contains_one or lies_in_one

    return [path for path in held if any(map(overlaps, _names_of(path)))]


def _names_of(path: str) -> set[Path]:
    return {Path(os.path.abspath(path)), Path(os.path.realpath(path))}


@contextmanager
def locked(folder: Path, how: int) -> Iterator[int]:
    """Lock a folder, and yield its descriptor. Raises BlockingIOError if `how` has LOCK_NB and another has the lock."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield descriptor
    finally:
        os.close(descriptor)


def entries_at(path: str, working_directory: str) -> dict[str, os.stat_result]:
    """Return the folders, links and files that lead to the path or lie below it, each after its folder.

    Of a folder that holds the working directory, only the results are taken: the rest is the user's project.
    Raises OSError.
    """
    entries: dict[str, os.stat_result] = {}
    root = _follow(path, entries)
    is_a_project = Path(working_directory).is_relative_to(root)
    folders = [root] if root in entries and stat.S_ISDIR(entries[root].st_mode) else []
    own_folder = os.path.realpath(folder_of_holds())
    while folders:
        folder = folders.pop()
        for name in os.listdir(folder):
            child = os.path.join(folder, name)
            if child == own_folder or (is_a_project and not _is_of_results(child)):
                continue
            with suppress(FileNotFoundError):  # another job's draft
                info = entries[child] = os.lstat(child)
                if stat.S_ISDIR(info.st_mode):
                    folders.append(child)
                elif stat.S_ISLNK(info.st_mode) and os.path.isfile(child):
                    _follow(child, entries)
    return entries


def _follow(path: str, entries: dict[str, os.stat_result]) -> str:
    """Add each folder and link on the way to the path, and return where it leads."""
    reached = "/"
    for name in Path(path).parts[1:]:
        step = os.path.normpath(os.path.join(reached, name))
        reached = os.path.realpath(step)
        if step in entries or not os.path.lexists(step):
            continue
        entries[step] = os.lstat(step)
        if os.path.islink(step):
            _follow(os.path.join(os.path.dirname(step), os.readlink(step)), entries)
    return reached


def _is_of_results(path: str) -> bool:
    name = os.path.basename(path)
    return is_written_by_an_adapter(name) or describes_the_run(name) or is_a_report(path)


def fingerprint(path: str, working_directory: str) -> str:
    """Return a text that changes with the name, size or time of any file at the path."""
    try:
        entries = entries_at(path, working_directory).items()
    except OSError:
        return ""
    files = [(name, info.st_size, info.st_mtime_ns) for name, info in entries if stat.S_ISREG(info.st_mode)]
    return sha256(ascii(sorted(files)).encode()).hexdigest()


def left_by_reruns(arguments: list[str]) -> Iterator[str]:
    """Say where unfinished reruns keep the files of these paths. Release any hold that ended with nothing changed."""
    for hold in all_holds():
        is_near = hold.working_directory == os.getcwd() or overlapping(hold.paths, arguments)
        if not is_near:
            continue
        if hold.is_live():
            if shared := overlapping(hold.paths, arguments):
                path = os.path.relpath(shared[0])
                yield f"A rerun is using {path}. The original files are in {hold.originals}."
            continue
        if changed := hold.changed_paths():
            yield f"A rerun on {os.path.relpath(changed[0])} was cut off. {hold.where_the_originals_are()}."
            continue
        hold.release()
        if hold.set_aside.exists():
            yield f"A rerun was cut off. It had moved some files, which may not be its own, to {hold.set_aside}."


def held_among(paths: list[str]) -> Iterator[Problem]:
    """Yield a problem for each of the paths that may hold the results of another process's rerun."""
    for hold in all_holds():
        shared = overlapping(hold.paths, paths)
        if not shared:
            continue
        if not hold.is_live():
            reason = f"a rerun on it was cut off, and the files from before are in {hold.originals}"
            shared = overlapping(hold.changed_paths(), paths)
        elif hold.process != os.getpid():
            reason = "a rerun is using it"
        else:
            continue
        yield from (Problem("held", os.path.relpath(path), reason) for path in shared)
