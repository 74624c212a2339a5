"""Notice what a trial has done to the files under the working directory, and undo it before the next trial.

Nothing is deleted: what is taken away is set aside. pytest records the paths that it writes, and only those are
touched at first. Any other new file may be a child process's, or the user's own. It is *doubtful*, and stays unless
the search needs it out of the way. Files that are being written stay, and so does source code, unless pytest has
created it.
"""

import filecmp
import json
import os
import re
import shutil
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from allure_tui.execute.backup import Backup
from allure_tui.execute.leaks import Leak
from allure_tui.execute.leftovers import SOURCE_CODE, being_written
from allure_tui.execute.trial import Trial
from allure_tui.formats.format import is_written_by_an_adapter
from allure_tui.formats.registry import is_a_report
from allure_tui.inputs.listing import CLOCK_SLACK_NS, modified_ns
from allure_tui.inputs.project_tree import Listing, ProjectTree

_MOST_DEPTH = 12
_OF_TOOLS = re.compile(
    r"""
      __pycache__ | node_modules | target | build | dist | .*\.egg-info | .*\.lock | package-lock\.json | \.?venv
    | \.(?: git | .*_cache | cache | hypothesis | coverage.* | tox | nox | gradle | idea | vscode | .*\.sw. )
    | \.(?: config | local | state )
    """,
    re.VERBOSE,
)
"""The files that runners, builds and editors keep. Taking them away would only make each trial slower."""


class LeftFiles:
    def __init__(self, backup: Backup, results: list[str]) -> None:
        """`results` are the folders that are not looked into, since they are large and are guarded anyway."""
        self.doubtful: set[str] = set()
        """The new paths that no trial is known to have written."""
        self._backup = backup
        self._results = set(map(os.path.abspath, results))
        self._began_ns = time.time_ns() - CLOCK_SLACK_NS
        self._at_first = set(self._entries())
        self._restored: set[str] = set()
        self._first_places: dict[str, Path] = {}
        """Where each doubtful path has been taken. From then on, it is taken whenever it comes back."""

    def watch(self, trial: Trial) -> Trial:
        """Have the trial record what it writes."""
        (trial.folder / "writes").mkdir()
        return trial

    def undo(self, trial: Trial) -> list[Leak]:
        """Undo what the trial's last run did to the files, and return that."""
        copies = _writes_of(trial)
        changes = [self._restore(path, copy) for path, copy in copies.items() if copy and path in self._at_first]
        new = {path for path in self._entries() if path not in self._at_first}
        topmost = sorted(path for path in new if os.path.dirname(path) not in new)
        created = {os.path.realpath(path) for path in new if path in copies}
        for path in topmost:
            if not self._may_be_moved(path, created):
                continue
            if path in self._first_places or (path in copies and path not in self.doubtful):
                changes.append(self._take_away(path))
            else:
                self.doubtful.add(path)
        return list(filter(None, changes))

    def take_the_doubtful(self) -> bool:
        """Set the doubtful paths aside too, and tell whether there were any."""
        for path in filter(self._may_be_moved, self.doubtful):
            with suppress(OSError):
                self._first_places[path] = self._backup.take_away(os.path.abspath(path))
        return bool(self._first_places)

    def give_back_the_doubtful(self, but: list[str]) -> None:
        """Return each doubtful path to where it was, except those that the search has shown to be a test's."""
        for path, place in self._first_places.items():
            if path not in but:
                with suppress(OSError):  # it stays set aside, and the notice names it
                    self._backup.give_back(os.path.abspath(path), place)

    def rewritten(self) -> list[str]:
        """Return the files that were there before the first trial, and have been written since."""
        files = (path for path in self._at_first if os.path.isfile(path) and not SOURCE_CODE.search(path))
        written = [path for path in files if modified_ns(path) > self._began_ns + CLOCK_SLACK_NS]
        open_now = being_written(list(map(os.path.realpath, written)))
        return sorted(self._restored.union(path for path in written if os.path.realpath(path) not in open_now))

    def _take_away(self, path: str) -> Leak | None:
        what = "a new folder" if os.path.isdir(path) else "a new file"
        with suppress(OSError):  # it has gone, or is not ours to move
            self._backup.take_away(os.path.abspath(path))
            return Leak(path, None, what)
        return None

    def _restore(self, path: str, copy: Path) -> Leak | None:
        """Put back a file that the trial has overwritten or removed."""
        filecmp.clear_cache()
        is_there = os.path.lexists(path)
        with suppress(OSError):
            if is_there and (filecmp.cmp(path, copy, shallow=False) or not self._may_be_moved(path)):
                return None
            if is_there:
                self._backup.take_away(os.path.abspath(path))
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
            shutil.copy2(copy, path)
            self._restored.add(path)
            return Leak(path, "a file", "other content" if is_there else None)
        return None

    def _entries(self) -> list[str]:
        def enters(parent: Listing, name: str) -> bool:
            return not _OF_TOOLS.fullmatch(name) and os.path.abspath(Path(parent.path, name)) not in self._results

        listings = ProjectTree(os.curdir, _MOST_DEPTH).walk(enters)
        names = ((listing.path, name) for listing in listings for name in listing.folders + listing.files)
        return [os.path.join(folder, name) for folder, name in names if not _OF_TOOLS.fullmatch(name)]

    def _may_be_moved(self, path: str, created: Container[str] = ()) -> bool:
        """Source code may be the user's work, unless it is among the files that the trial has `created`."""
        if modified_ns(path) < self._began_ns:  # a walk of a huge tree may have missed it before
            return False
        files = [os.path.realpath(file) for file in (Path(path), *Path(path).rglob("*")) if file.is_file()]
        if any(SOURCE_CODE.search(file) and file not in created for file in files):
            return False
        if any(is_written_by_an_adapter(file) or is_a_report(file) for file in files):
            return False
        return not self._backup.knows(os.path.abspath(path)) and not being_written(files)


def _writes_of(trial: Trial) -> dict[str, Path | None]:
    """Return the paths that pytest has written since the last call, each with the copy of what was there before."""
    log = trial.folder / "writes" / "log"
    copies: dict[str, Path | None] = {}
    with suppress(OSError, ValueError):
        lines = log.read_text().splitlines()
        log.unlink()
        for path, copy in map(json.loads, lines):
            copies.setdefault(path, log.with_name(copy) if copy else None)
    return copies
