"""Sort out the files that appeared or changed among the user's results while a trial ran.

Another job may have written them, so none is deleted. What may be the trial's is set aside, since it could turn a red
folder green. What is somebody else's stays, and is kept safe from the next trial.
"""

import os
import re
import shutil
from contextlib import suppress
from functools import cached_property

import psutil

from allure_tui.execute.backup import Backup
from allure_tui.execute.trial import Trial, is_a_result
from allure_tui.formats.files import read_text
from allure_tui.formats.format import describes_the_run, is_written_by_an_adapter
from allure_tui.formats.registry import is_a_report
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.signs import lasting_name_of
from allure_tui.model.store import RetryStore

SOURCE_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|java|kts?|groovy|scala|rb|go|rs|cs|php|feature|robot|sh)$")
_QUOTED = re.compile(r'"([^"\\/]{1,255})"')


class Leftovers:
    """Tells a trial's files from another job's. One object serves all the trials of a rerun."""

    def __init__(self, backup: Backup, store: RetryStore) -> None:
        self._backup = backup
        self._store = store
        self._of_others: set[str] = set()

    def new_results(self, trial: Trial) -> list[str]:
        """Return the new results that seem to be the trial's, while it runs."""
        if trial.is_redirected:
            return []
        with suppress(OSError):  # the command is cleaning the folder
            new = (file for file in self._backup.changed_files() if is_a_result(file))
            return [file for file in new if not self._is_a_result_of_others(file, trial)]
        return []

    def sort_out(self, trial: Trial, follows_its_plan: bool) -> None:
        """Give the trial what it wrote, and leave the user's folders as they were. Raises OSError."""
        backup = self._backup
        changed = backup.changed_files()
        self._of_others |= being_written(changed)
        doubtful = [file for file in changed if file not in self._of_others]
        results = self._results_of(trial, doubtful, follows_its_plan)
        for file in results:
            trial.results_folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, trial.results_folder)

        for file in changed:
            if file in results or (file not in self._of_others and self._may_be_of(trial, file)):
                if not backup.knows(file):  # `put_back` deals with the others
                    backup.set_aside(file)
            elif backup.knows(file) or is_written_by_an_adapter(file) or is_a_report(file):
                self._of_others.add(file)
                backup.adopt(file)
        backup.put_back()

    def _results_of(self, trial: Trial, files: list[str], follows_its_plan: bool) -> set[str]:
        """Return the results that may be the trial's, with the containers and the attachments that go with them."""
        if trial.is_redirected:  # a script may have copied them
            return {file for file in files if is_written_by_an_adapter(file) and trial.has_written(file)}
        results = (file for file in files if is_a_result(file))
        found = {file for file in results if not self._is_a_result_of_others(file, trial, follows_its_plan)}
        uuids = {attempt.uuid() for file in found for attempt in trial.read(file)}
        containers = (file for file in files if file.endswith("-container.json"))
        found |= {file for file in containers if not uuids.isdisjoint(_strings_in(file))}
        names = set().union(*map(_strings_in, found))
        return found | {file for file in files if is_written_by_an_adapter(file) and os.path.basename(file) in names}

    def _is_a_result_of_others(self, file: str, trial: Trial, follows_its_plan: bool = True) -> bool:
        """Tell whether another job wrote this result.

        It did if the trial was not asked to run the test, and the result began before the trial, is a new failure, or
        is of a test that the run does not have.
        """
        for attempt in trial.read(file):
            if trial.was_asked_for(attempt):
                return False
            if attempt.start is not None and attempt.start < trial.start:
                return True
            before = self._survivors.get(attempt.key) or self._survivors.get(lasting_name_of(attempt))
            if attempt.failing and not (before and before.failing):
                return True
            return before is None and follows_its_plan
        return False

    def _may_be_of(self, trial: Trial, file: str) -> bool:
        """Tell whether the trial may have written this file, which is not one of its results."""
        if is_a_report(file):
            failures = (attempt for attempt in trial.read(file) if attempt.failing)
            return not trial.has_its_reports_redirected and all(map(trial.has_a_namesake_of, failures))
        if self._backup.knows(file):
            return not SOURCE_CODE.search(file)  # the user is free to edit that meanwhile
        return describes_the_run(os.path.basename(file))

    @cached_property
    def _survivors(self) -> dict[object, Attempt]:
        """Each test's last attempt, by its key or, if it is from a generated report, by its name."""
        survivors = (each for each in self._store.survivors() if each.key)
        return {lasting_name_of(each) if each.generated else each.key: each for each in survivors}


def _strings_in(file: str) -> set[str]:
    try:
        return set(_QUOTED.findall(read_text(file)))
    except Unreadable:
        return set()


def being_written(files: list[str]) -> set[str]:
    """Return the files that some process has open for writing. The trial's own processes have all ended."""
    if not files:
        return set()
    processes = psutil.process_iter(["open_files"], ad_value=[])
    opened = (file for process in processes for file in process.info["open_files"] or ())
    return {file.path for file in opened if getattr(file, "mode", "w") != "r"}.intersection(files)
