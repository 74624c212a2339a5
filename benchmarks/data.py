"""The results directories that the benchmarks read."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.make_reports import make_reports
from benchmarks.make_results import make_results


def warm(folder: Path) -> None:
    """Read it into the cache. A virtual machine may give up pages that have been idle for some seconds."""
    subprocess.run(["find", folder, "-type", "f", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True)


class Data:
    def __init__(self, root: Path) -> None:
        self._root = root

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """The folder with that name, which is made unless an earlier run has left it. It is read into the cache."""
        folder = self._root / name
        if not folder.exists():
            shutil.rmtree(draft := self._root / "draft", ignore_errors=True)
            make(draft)
            draft.rename(folder)
            os.sync()  # or the writing would go on during the measuring
        warm(folder)
        return folder

    def folder(self, results: int, containers: bool = False, failing: bool = False) -> Path:
        """One test in twenty is flaky, and so has two results."""
        flaky = round(results / 21)
        name = f"{results}{'-containers' * containers}{'-failing' * failing}"
        return self.made(name, lambda folder: make_results(folder, results - flaky, flaky, containers, failing=failing))

    def lanes(self) -> Path:
        return self.made("200-lanes", lambda folder: make_results(folder, 95_238, 4_762, workers=200))

    def reports(self, cases: int, files: int) -> Path:
        return self.made(f"junit-{cases}-in-{files}", lambda folder: make_reports(folder, cases, files))
