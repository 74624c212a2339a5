"""Read the past when it is first needed, which for most gates is never."""

import os
from collections.abc import Callable, Sequence
from threading import Lock

from allure_tui.formats.generated_files import pages_in
from allure_tui.history.identities import Identities
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.dialects import ALLURE3, Dialect

_ALLURE2_FILE = "history/history.json"


class LazyPast:
    def __init__(self, dialect: Dialect, patterns: Sequence[str], file: str, limit: int | None) -> None:
        """`patterns` name earlier results. If there are any, the history `file` is not read."""
        self.if_read: Past | None = None
        self.folders: list[Folder] = []
        """The folders of the current run."""
        self.prepare: Callable[[list[Attempt]], None] = lambda attempts: None
        """Gives earlier attempts their environments."""
        self._dialect = dialect
        self._patterns = patterns
        self._file = file
        self._limit = limit
        self._lock = Lock()

    def read(self) -> Past:
        if self.if_read is None:
            with self._lock:
                self.if_read = self.if_read or self._read()
        return self.if_read

    def is_new_failure(self, attempt: Attempt) -> bool:
        return attempt.failing and self.read().is_new_failure(attempt)

    def _read(self) -> Past:
        pages = {folder.locate(page): folder.show(page) for folder in self.folders for page in pages_in(folder)}
        if self._patterns:
            return self._from_results(by_names=bool(pages))
        past = self._from_a_file()
        if past.runs or past.problems:
            return past
        from allure_tui.history.files import read_generated

        in_reports = Past(self._dialect, "report", " ".join(pages.values()))
        for path, shown in pages.items():
            read_generated(in_reports, path, shown)
        return in_reports if in_reports.runs else past

    def _from_results(self, by_names: bool) -> Past:
        from allure_tui.history.results import read_results

        identities = Identities(self._dialect, by_names)
        past = Past(self._dialect, "results", " ".join(self._patterns), identities=identities)
        read_results(past, self._patterns, self.folders, self.prepare)
        return self._from_results(by_names=True) if identities.has_mixed_keys else past

    def _from_a_file(self) -> Past:
        from allure_tui.history.files import read_allure2, read_allure3

        if self._dialect is not ALLURE3:
            files = {self._file: self._file} if self._file else self._beside_the_results()
            past = Past(self._dialect, "allure2" if files else "none", " ".join(files.values()))
            for path, shown in files.items():
                read_allure2(past, path, shown)
            return past
        if not self._file:
            return Past(self._dialect)
        past = Past(self._dialect, "allure3", os.path.relpath(self._file))
        read_allure3(past, self._file, self._limit)
        return past

    def _beside_the_results(self) -> dict[str, str]:
        files = {folder.locate(_ALLURE2_FILE): folder.show(_ALLURE2_FILE) for folder in self.folders}
        return {path: shown for path, shown in files.items() if os.path.lexists(path)}
