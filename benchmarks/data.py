"""The results directories that the benchmarks read."""

import shutil
from pathlib import Path

from benchmarks.make_reports import make_reports
from benchmarks.make_results import make_results


class Data:
    def __init__(self, root: Path) -> None:
        self._root = root

    def folder(self, results: int, containers: bool = False, failing: bool = False) -> Path:
        """One test in twenty is flaky, and so has two results."""
        folder = self._root / f"{results}{'-containers' * containers}{'-failing' * failing}"
        if not folder.exists():
            shutil.rmtree(draft := self._root / "draft", ignore_errors=True)
            flaky = round(results / 21)
            make_results(draft, results - flaky, flaky, containers, failing=failing)
            draft.rename(folder)
        return folder

    def reports(self, cases: int, files: int) -> Path:
        folder = self._root / f"junit-{cases}-in-{files}"
        if not folder.exists():
            make_reports(folder, cases, files)
        return folder
