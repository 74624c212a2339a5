"""Keep the user's results as they are across a trial.

Most adapters cannot be told another folder, and many builds begin by emptying theirs. So what is there is saved first,
mostly as hard links. Afterwards, new results are moved out, and what was removed or overwritten is put back.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from allure_tui.background import paced
from allure_tui.formats.registry import is_a_report

_WRITTEN_ONCE = re.compile(r".*-(result\.json|container\.json|globals\.json|attachment(\.[^/]*)?)")
_DESCRIBE_THE_RUN = ("environment.properties", "executor.json", "categories.json")


class Backup:
    def __init__(self, paths: Sequence[str], folder: Path) -> None:
        """`paths` are folders and files, which need not exist. Raises OSError."""
        self._paths = list(dict.fromkeys(map(os.path.realpath, paths)))
        self._absent = [path for path in self._paths if not os.path.exists(path)]
        self._copies: dict[str, Path] = {}
        self._rewritable: list[str] = []
        files = list(self._files())
        of_results = {os.path.dirname(file) for file in files if _WRITTEN_ONCE.fullmatch(file)}
        for number, file in enumerate(paced(files)):
            self._copies[file] = folder / str(number)
            if _is_rewritable(file) or _may_be_a_log(file, of_results):  # a link would change with it
                self._rewritable.append(file)
                shutil.copy2(file, self._copies[file])
            else:
                _link_or_copy(file, self._copies[file])

    def new_files(self) -> list[str]:
        """Return the results that were not there before."""
        new = (file for file in self._files() if file not in self._copies)
        return [file for file in new if _WRITTEN_ONCE.fullmatch(file) or _is_rewritable(file)]

    def restore(self, new_results_to: Path | None) -> None:
        """With no folder for them, new results are somebody else's, and stay."""
        for file in self.new_files():
            if new_results_to:
                shutil.move(file, new_results_to / os.path.basename(file))
            elif os.path.basename(file) in _DESCRIBE_THE_RUN:
                os.remove(file)

        for file in self._rewritable:
            if _size_and_time(file) != _size_and_time(self._copies[file]):
                os.makedirs(os.path.dirname(file), exist_ok=True)
                shutil.copy2(self._copies[file], file)
        for file in self._copies.keys() - set(self._files()):
            os.makedirs(os.path.dirname(file), exist_ok=True)
            _link_or_copy(self._copies[file], file)
        for path in self._absent:
            with suppress(OSError):
                os.rmdir(path)

    def _files(self) -> Iterator[str]:
        for path in self._paths:
            if os.path.isfile(path):
                yield path
            elif Path.cwd().is_relative_to(path):  # the user's project, of which only the results are ours to keep
                files = (os.path.join(path, name) for name in os.listdir(path))
                yield from (file for file in files if _WRITTEN_ONCE.fullmatch(file) or _is_rewritable(file))
            else:
                yield from _files_under(path, but=self._paths)


def _files_under(path: str, but: list[str]) -> Iterator[str]:
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if os.path.join(folder, name) not in but]
        yield from (file for name in names if (file := f"{folder}/{name}") not in but)


def _is_rewritable(file: str) -> bool:
    if _WRITTEN_ONCE.fullmatch(file):
        return False
    return (os.path.basename(file) in _DESCRIBE_THE_RUN and os.path.isfile(file)) or is_a_report(file)


def _may_be_a_log(file: str, folders_of_results: set[str]) -> bool:
    """Any other file may be source code, which the user is free to edit meanwhile."""
    is_among_results = os.path.dirname(file) in folders_of_results and not _WRITTEN_ONCE.fullmatch(file)
    return (is_among_results or file.endswith(".log")) and os.path.isfile(file)


def _link_or_copy(file: str | Path, copy: str | Path) -> None:
    try:
        os.link(file, copy, follow_symlinks=False)
    except OSError:  # another file system
        shutil.copy2(file, copy, follow_symlinks=False)


def _size_and_time(file: str | Path) -> tuple[int, int] | None:
    with suppress(OSError):
        info = os.stat(file)
        return info.st_size, info.st_mtime_ns
    return None
