"""Keep a copy of the user's results across a rerun, and put back what the test command removed or overwrote.

No step here loses a file if it fails or is killed: whatever stands in an original's way is set aside and never deleted,
and the copies go only once every original has been seen to be back.
"""

import fcntl
import filecmp
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import mkdtemp

from allure_tui.formats.files import reason_of
from allure_tui.formats.format import is_written_by_an_adapter
from allure_tui.inputs.holds import Hold, all_holds, entries_at, fingerprint, folder_of_holds, locked, overlapping
from allure_tui.model.errors import InputError
from allure_tui.model.text import some

_DRAFT = ".allure-tui.tmp"


class Backup:
    """The copies of the user's results, and the means to put them back. Every method may raise OSError."""

    def __init__(self, hold: Hold, lock: int) -> None:
        self.hold = hold
        self.lock = lock
        """The descriptor of the hold's lock. The test command inherits it, so the hold lasts as long as the command."""
        self.is_put_back = True
        self.names_set_aside: list[str] = []
        self._saved: dict[str, os.stat_result] = {}
        self._trial = 0

    def copy(self, earlier_runs: Sequence[str], check: Callable[[], None]) -> None:
        """Copy all that is held, calling `check` between files.

        A hard link would change with a file that is written again. So only the results of earlier runs get one: they
        are many, and nothing writes to them.
        """
        for path in self.hold.paths:
            for entry, info in entries_at(path, self.hold.working_directory).items():
                check()
                if entry not in self._saved:
                    self._save(entry, info, as_a_link=path in earlier_runs and is_written_by_an_adapter(entry))
        self.hold.fingerprints = [fingerprint(path, self.hold.working_directory) for path in self.hold.paths]
        self.hold.save()

    def begin_trial(self) -> None:
        self._trial += 1
        self.is_put_back = False

    def knows(self, file: str) -> bool:
        return file in self._saved

    def changed_files(self) -> list[str]:
        """Return the files that are new, or have been written to."""
        changed = {}
        for path in self.hold.paths:
            for entry, info in entries_at(path, self.hold.working_directory).items():
                if stat.S_ISREG(info.st_mode) and not self._is_untouched(entry, info):
                    changed[entry] = info
        return list(changed)

    def adopt(self, file: str) -> None:
        """Keep another job's file as it is now, from here on. The version that it replaced is set aside."""
        copy = self.hold.original_of(file)
        if os.path.isfile(copy) and not _starts_with(file, copy):
            self._move_aside(copy, file)
        for entry, info in entries_at(file, self.hold.working_directory).items():
            if entry == file or entry not in self._saved:
                self._save(entry, info)

    def set_aside(self, file: str) -> None:
        """Move a new file away, with the folders that were made for it alone."""
        self._move_aside(file, file)
        for folder in map(str, Path(file).parents):
            if folder in self._saved or os.listdir(folder):
                break
            os.rmdir(folder)

    def take_away(self, path: str) -> Path:
        """Move a new file or folder away, and return where it is now."""
        return self._move_aside(path, path)

    def give_back(self, path: str, place: Path) -> None:
        """Undo `take_away`, unless something else lies at the path by now."""
        if not os.path.lexists(path):
            shutil.move(place, path)
            self.names_set_aside.remove(os.path.relpath(path))
            for folder in takewhile(lambda folder: folder != self.hold.folder, place.parents):
                _remove_if_empty(folder)

    def put_back(self) -> None:
        """Restore every saved path to what it was."""
        for path, saved in self._saved.items():
            if stat.S_ISDIR(saved.st_mode):
                self._put_back_folder(path)
            elif stat.S_ISLNK(saved.st_mode):
                self._put_back_link(path)
            elif not self._is_untouched(path, _info_of(path)):
                self._put_back_file(path)
        for path, saved in reversed(self._saved.items()):  # last, since a folder may be read-only
            if stat.S_ISDIR(saved.st_mode):
                _restore_access(path, saved)
        self.is_put_back = True

    def _save(self, path: str, info: os.stat_result, as_a_link: bool = False) -> None:
        copy = self.hold.original_of(path)
        if stat.S_ISDIR(info.st_mode):
            os.makedirs(copy, stat.S_IMODE(info.st_mode) | stat.S_IRWXU, exist_ok=True)
        elif as_a_link and _link(path, copy):
            info = os.lstat(path)
        elif stat.S_ISREG(info.st_mode) or stat.S_ISLNK(info.st_mode):
            shutil.copy2(path, copy, follow_symlinks=False)
        else:  # a pipe or a socket has nothing to keep
            return
        self._saved[path] = info

    def _is_untouched(self, path: str, now: os.stat_result | None) -> bool:
        saved = self._saved.get(path)
        return saved is not None and now is not None and _stamp(now) == _stamp(saved)

    def _put_back_folder(self, path: str) -> None:
        if os.path.islink(path) or not os.path.isdir(path):
            self._clear_the_way(path)
            os.mkdir(path, stat.S_IRWXU)

    def _put_back_link(self, path: str) -> None:
        target = os.readlink(self.hold.original_of(path))
        if not (os.path.islink(path) and os.readlink(path) == target):
            self._clear_the_way(path)
            os.symlink(target, path)

    def _put_back_file(self, path: str) -> None:
        copy = self.hold.original_of(path)
        if not _is_equal(path, copy):
            draft = path + _DRAFT
            try:
                shutil.copyfile(copy, draft)
                if not _is_equal(draft, copy):
                    raise OSError(0, f"the copy of {os.path.basename(path)} differs from its original")
                self._clear_the_way(path)
                os.rename(draft, path)
            finally:
                Path(draft).unlink(missing_ok=True)
        _restore_access(path, self._saved[path])
        with suppress(PermissionError):  # a container has made it anew, as another user
            shutil.copystat(copy, path)
        self._saved[path] = os.lstat(path)

    def _clear_the_way(self, path: str) -> None:
        with suppress(OSError):
            os.rmdir(path)
        if os.path.lexists(path):
            self._move_aside(path, path)

    def _move_aside(self, source: str, original_path: str) -> Path:
        place = Path(f"{self.hold.set_aside}/run-{self._trial}{original_path}")
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(place):  # a folder, of which some files have gone there already
            place = Path(mkdtemp(prefix=f"{place.name}-", dir=place.parent), place.name)
        shutil.move(source, place)
        self.names_set_aside.append(os.path.relpath(original_path))
        return place


@contextmanager
def backed_up(
    results: Sequence[str], earlier_runs: Sequence[str], check: Callable[[], None], tell: Callable[[str], None]
) -> Iterator[Backup]:
    """Lock and copy the paths for the length of the block. Raises InputError.

    `tell` is called with a notice if any file is left in the hold's folder afterwards.
    """
    current = list(dict.fromkeys(map(os.path.abspath, results)))
    earlier = [path for path in dict.fromkeys(map(os.path.abspath, earlier_runs)) if path not in current]
    with ExitStack() as cleanup:
        try:
            backup = Backup(*_take_hold([*current, *earlier], cleanup))
            cleanup.callback(_release, backup, tell)
            backup.copy(earlier, check)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise InputError(f"No test was run, as the results cannot be copied: {reason_of(error)}{where}.") from None
        yield backup


def _take_hold(paths: list[str], cleanup: ExitStack) -> tuple[Hold, int]:
    holds = folder_of_holds()
    holds.mkdir(parents=True, exist_ok=True)
    with locked(holds, fcntl.LOCK_EX):
        for other in all_holds():
            _refuse_if_held(paths, other)
        try:  # another user's holds are out of our sight
            cleanup.enter_context(locked(Path.cwd(), fcntl.LOCK_EX | fcntl.LOCK_NB))
        except BlockingIOError:
            raise InputError("Another rerun is running in this folder. Try again when it has ended.") from None
        folder = Path(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=holds))
        lock = cleanup.enter_context(locked(folder, fcntl.LOCK_EX))
        hold = Hold(folder.name, os.getpid(), os.getcwd(), paths)
        cleanup.callback(_remove_if_empty, folder)
        hold.save()
    return hold, lock


def _refuse_if_held(paths: list[str], other: Hold) -> None:
    shared = overlapping(other.paths, paths)
    if shared and other.is_live():
        raise InputError(f"Another rerun is using {os.path.relpath(shared[0])}. Try again when it has ended.")
    if shared and (changed := overlapping(other.changed_paths(), paths)):
        raise InputError(f"A rerun on {os.path.relpath(changed[0])} was cut off. {other.where_the_originals_are()}.")


def _release(backup: Backup, tell: Callable[[str], None]) -> None:
    hold = backup.hold
    if not backup.is_put_back:
        tell(f"{hold.where_the_originals_are()}.")
        return
    hold.release()
    if names := list(dict.fromkeys(backup.names_set_aside)):
        tell(
            f"During the rerun, something wrote {some(names, 2)}. That may not have been the rerun, "
            f"so every version that was moved or replaced is kept in {hold.set_aside}."
        )


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _info_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except FileNotFoundError:
        return None


def _stamp(info: os.stat_result) -> tuple[int, ...]:
    return info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def _is_equal(file: str, copy: str) -> bool:
    filecmp.clear_cache()  # it goes by sizes and times
    return os.path.isfile(file) and not os.path.islink(file) and filecmp.cmp(file, copy, shallow=False)


def _starts_with(file: str, copy: str) -> bool:
    """Whether the file has only grown, as a log does."""
    with open(file, "rb") as newer, open(copy, "rb") as older:
        while block := older.read(2**20):
            if newer.read(len(block)) != block:
                return False
    return True


def _link(file: str, copy: str) -> bool:
    try:
        os.link(file, copy, follow_symlinks=False)
    except OSError:  # another file system
        return False
    return True


def _restore_access(path: str, saved: os.stat_result) -> None:
    """Give back the owner and the mode. Only root may do so for another user's file."""
    now = os.lstat(path)
    if (now.st_uid, now.st_gid) != (saved.st_uid, saved.st_gid):
        with suppress(PermissionError):
            os.chown(path, saved.st_uid, saved.st_gid)
    if now.st_mode != saved.st_mode:
        with suppress(PermissionError):
            os.chmod(path, stat.S_IMODE(saved.st_mode))
