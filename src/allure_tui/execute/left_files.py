"""Notice the files that a trial leaves under the working directory, and set them aside before the next trial.

Somebody else may have written them, so none is deleted. Source code and files that are being written stay where they
are, and a file that no other trial brought back is returned at the end.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from allure_tui.execute.backup import Backup
from allure_tui.execute.leftovers import SOURCE_CODE, being_written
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
        self._backup = backup
        self._results = set(map(os.path.abspath, results))
        self._began_ns = time.time_ns() - CLOCK_SLACK_NS
        self._known = set(self._entries())
        self._at_first = self._known.copy()
        self._places: dict[str, list[Path]] = {}

    def set_aside(self) -> list[str]:
        """Set aside what has appeared since the last call, and return its paths."""
        new = {path for path in self._entries() if path not in self._known}
        topmost = sorted(path for path in new if os.path.dirname(path) not in new)
        self._known |= new
        taken = []
        for path in filter(self._may_be_a_trial_s, topmost):
            with suppress(OSError):  # it has gone, or is not ours to move
                place = self._backup.take_away(os.path.abspath(path))
                self._places.setdefault(path, []).append(place)
                self._known -= {each for each in new if Path(each).is_relative_to(path)}
                taken.append(path)
        return taken

    def give_back_the_doubtful(self) -> None:
        """Return each file that appeared only once, since nothing shows that a trial made it."""
        for path, places in self._places.items():
            if len(places) == 1:
                with suppress(OSError):  # it stays set aside, and the notice names it
                    self._backup.give_back(os.path.abspath(path), places[0])

    def rewritten(self) -> list[str]:
        """Return the files that were there before the first trial, and have been written since."""
        files = (path for path in self._at_first if os.path.isfile(path) and not SOURCE_CODE.search(path))
        written = [path for path in files if modified_ns(path) > self._began_ns + CLOCK_SLACK_NS]
        open_now = being_written(list(map(os.path.realpath, written)))
        return sorted(path for path in written if os.path.realpath(path) not in open_now)

    def _entries(self) -> list[str]:
        def enters(parent: Listing, name: str) -> bool:
            return not _OF_TOOLS.fullmatch(name) and os.path.abspath(Path(parent.path, name)) not in self._results

        listings = ProjectTree(os.curdir, _MOST_DEPTH).walk(enters)
        names = ((listing.path, name) for listing in listings for name in listing.folders + listing.files)
        return [os.path.join(folder, name) for folder, name in names if not _OF_TOOLS.fullmatch(name)]

    def _may_be_a_trial_s(self, path: str) -> bool:
        if modified_ns(path) < self._began_ns:  # a walk of a huge tree may have missed it before
            return False
        files = [os.path.realpath(file) for file in (Path(path), *Path(path).rglob("*")) if file.is_file()]
        if any(SOURCE_CODE.search(file) or is_written_by_an_adapter(file) or is_a_report(file) for file in files):
            return False
        return not self._backup.knows(os.path.abspath(path)) and not being_written(files)
