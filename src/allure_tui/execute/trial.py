"""One run of the test command for chosen tests, and what it wrote."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from allure_tui.analysis.testplan import plan_of
from allure_tui.execute import commands, pytest_command
from allure_tui.execute.commands import PLAN_VARIABLE
from allure_tui.execute.pytest_command import function_of, is_of_pytest, name_of
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import read_file
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.errors import Unreadable
from allure_tui.model.signs import lasting_name_of
from allure_tui.model.text.masking import SECRETS
from allure_tui.model.text.wording import SECOND


class Trial:
    """One run of the test command. All its files lie in a folder of its own."""

    def __init__(self, tests: Sequence[Attempt], folder: Path, key_of: KeyOf, run: Sequence[Attempt] = ()) -> None:
        """`run` has all the recorded attempts, which help to find the tests again."""
        self.tests = tests
        self.folder = folder
        self.results_folder = folder / "allure"
        self.is_of_pytest = is_of_pytest(tests[0])
        self.start = time.time() * SECOND
        self.attempts: list[Attempt] = []
        self.collection: pytest_command.Collection | None = None
        self._key_of = key_of
        self._run = run
        self._owners: dict[str, list[int]] = {}
        self._read: set[str] = set()
        self._by_name: dict[object, list[Attempt]] = {}
        self._full_names = {test.identity.full_name for test in tests}
        self._index_of = {test: index for index, test in enumerate(tests)}

    def prepare(self, is_in_order: bool, imports: Sequence[str] | None) -> dict[str, str]:
        """Write the plan, and return the variables that make the runner follow it.

        pytest also imports the modules in `imports` or, for None, all.
        """
        self.results_folder.mkdir()
        if self.is_of_pytest:
            ranks = _ranks_of(self.tests) if is_in_order else [0] * len(self.tests)
            return pytest_command.prepare_plugin(self.folder, self.tests, ranks, imports, self._run)
        plan = self.folder / "testplan.json"
        plan.write_text(plan_of(self.tests))
        return {PLAN_VARIABLE: str(plan)} | commands.variables_for(self.tests[0], self.folder)

    def command_from(self, words: Sequence[str]) -> list[str]:
        """Return the user's command as this trial runs it. Raises InputError."""
        if self.is_of_pytest:
            return pytest_command.guarded(words)
        if commands.is_of_jest(self.tests[0]):
            return commands.jest_command(words, self.tests)
        return commands.redirected(words, self.folder)

    @property
    def has_its_reports_redirected(self) -> bool:
        return pytest_command.was_loaded(self.folder)

    @property
    def is_redirected(self) -> bool:
        """Whether the runner writes into the trial's own folder. Any other new result is then somebody else's."""
        return self.has_its_reports_redirected or any(self.results_folder.glob("*-result.json"))

    def has_written(self, file: str) -> bool:
        return (self.results_folder / os.path.basename(file)).exists()

    def was_asked_for(self, attempt: Attempt) -> bool:
        return attempt.identity.full_name in self._full_names

    def has_a_namesake_of(self, attempt: Attempt) -> bool:
        """Tell whether a report's attempt is named like one of the trial's tests.

        A report may add to a name, or cut it.
        """
        name = attempt.written_name
        return any(test.written_name in name or name in test.written_name for test in self.tests)

    def read(self, path: str) -> list[Attempt]:
        """Return the attempts in any file, or none if it cannot be read."""
        with suppress(Unreadable):
            if found := read_file(path, os.path.basename(path), self._key_of):
                SECRETS.add_long(found[1].secrets)
                return found[1].attempts
        return []

    def look(self, elsewhere: Iterable[str]) -> None:
        """Read the results that are complete by now, in the trial's own folder and among the files `elsewhere`."""
        own = list(map(str, self.results_folder.glob("*")))
        self._owners = pytest_command.owners_in(self.folder)  # an owner is noted before its result is written
        for path in (*own, *elsewhere):
            if is_a_result(path) and path not in self._read:
                self._add(path)

    def finish(self) -> None:
        """Read everything again, now that all of it is in its own folder."""
        self.attempts = []
        self._by_name = {}
        self._read = set()
        self.collection = pytest_command.collection_in(self.folder)
        if not self.tests[0].shares_its_file:  # only results in the same format have the same causes
            self.look(())
        if not self.attempts:
            self._add(str(self.folder / "junit.xml"))

    def _add(self, path: str) -> None:
        directory, name = os.path.split(path)
        for attempt in self.read(path):
            self._read.add(path)
            attempt.folder = Folder(directory, directory)
            attempt.file_name = name
            self.attempts.append(attempt)
            owners = [self.tests[position] for position in self._owners.get(attempt.uuid(), ())]
            for each in {*owners, attempt.key, _names_of(attempt), lasting_name_of(attempt)}:
                self._by_name.setdefault(each, []).append(attempt)

    def attempts_of(self, test: Attempt) -> list[Attempt]:
        """Return the attempts that the trial wrote for one of its tests, oldest first.

        If several variants had to run for it, any that failed come last, since the last attempt decides.
        """
        if test in self._by_name:
            found = _nearest(self._by_name[test], test)
        elif self.collection:  # its results are in a report
            reported = (self.collection.reported[place] for place in self.collection.places[self._index_of[test]])
            found = [attempt for names in reported for attempt in self._by_name.get(names, ())]
        elif self._owners:
            found = []
        else:
            found = next(filter(None, map(self._by_name.get, self._names_to_try(test))), [])
        found = sorted(found, key=lambda attempt: attempt.start or 0)
        return sorted(found, key=lambda attempt: attempt.failing) if len(self.node_ids_of(test)) > 1 else found

    def _names_to_try(self, test: Attempt) -> list[object]:
        names: list[object] = [test.key] if test.key else []
        if test.generated:  # its key is the report's own
            names.append(lasting_name_of(test))
        if self.is_of_pytest or not test.key:
            names.append(_names_of(test))
        return names

    def node_ids_of(self, test: Attempt) -> list[str]:
        seen = self.collection
        return [seen.node_ids[place] for place in seen.places[self._index_of[test]]] if seen else []

    def unplanned(self) -> set[str]:
        """Return the full names of the tests that the trial ran without being asked to."""
        others = (attempt for attempt in self.attempts if not self._owners.get(attempt.uuid()))
        ran = {attempt.identity.full_name for attempt in others if attempt.status in ("passed", "failed")}
        return ran - self._full_names


def is_a_result(file: str) -> bool:
    return file.endswith("-result.json")


def _names_of(test: Attempt) -> tuple[str, str]:
    return function_of(test), name_of(test)


def _nearest(attempts: list[Attempt], test: Attempt) -> list[Attempt]:
    """Some variants can be told apart only when they have run, as by a title that they set themselves."""
    same = [attempt for attempt in attempts if attempt.written_name == test.written_name]
    return [attempt for attempt in attempts if attempt.key == test.key] or same or attempts


def _ranks_of(tests: Sequence[Attempt]) -> list[int]:
    """Rank the tests in their order. Tests with the same times share a rank, but the last test always ranks last."""
    first_with: dict[object, int] = {}
    times = ((test.start, test.duration) if test.has_start else index for index, test in enumerate(tests[:-1]))
    return [*(first_with.setdefault(time, index) for index, time in enumerate(times)), len(tests)]
