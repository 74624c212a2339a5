"""Compare two attempts that have one key: are they the same test, in the same setting and the same process?"""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from allure_tui.model import scan
from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import Parameter, labels_of, parameters_of
from allure_tui.model.store import RetryStore
from allure_tui.model.text import differing_parts
from allure_tui.model.text.wording import MINUTE

TWINS_WITHIN_MS = 100
BACK_TO_BACK_MS = 1000
TWINS = "written-twice"

_OF_THE_ATTEMPT = re.compile(
    r"""
      _.* | host(name)? | thread | pid | timestamp | nonce
    | (retry|retries|rerun|attempt|worker|shard|session) [\W_]? (id|no|num|number|count|index)?
    | (run|job|build|pipeline|request|trace|correlation) [\W_]? (id|no|num|number|url|attempt)
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""The names of the labels and parameters that a retry changes. Any other that differs is a setting."""
_GENERATED_VALUE = re.compile(
    r"""
      \b (?=[0-9a-f]*[a-f]) (?=[0-9a-f]*\d) [0-9a-f]{8,} \b  # a hash, or part of a uuid
    | \b 1\d{9} (\d{3})? \b                                  # a Unix time, in seconds or milliseconds
    | \d\d:\d\d:\d\d                                         # a time of day
    | 0x[0-9a-f]{6,}                                         # an address in memory
    | /te?mp/                                                # a temporary file
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PROCESS_ID = re.compile(r"\d+@|\d+-(?=[A-Za-z])|pid-\d+")
"""How the `thread` label of Java, Python and JavaScript starts."""
_NAMES_THE_TEST = re.compile(r"AS_ID|ALLURE_.*|titlePath", re.IGNORECASE)
_NAMES_THE_SOURCE = ("package", "testClass", "testMethod")
_NAMES_A_GROUP = ("suite", "testClass", "package")
_LINE_NUMBER = re.compile(r":\d+(:\d+)?$")
_RETRY_IN_A_NAME = re.compile(r"[\W_]*(retry|attempt|rerun|try)\W*\d+\W*", re.IGNORECASE)
_RETRY_NUMBER = re.compile(r"[0-9]{1,8}")
_PARTS_OF_A_FILE_NAME = 3


class Difference(NamedTuple):
    """The parameters with one name, on each side."""

    name: str
    left: list[Parameter]
    right: list[Parameter]

    @property
    def secret(self) -> bool:
        """Whether either side is secret.

        If so, the other side's value is hidden too, since it may give the secret away.
        """
        return any(parameter.secret for parameter in self.left + self.right)

    @property
    def subject(self) -> str:
        """What a sentence calls the parameter. Even the name of a hidden one is kept back."""
        hidden = any(parameter.mode == "hidden" for parameter in self.left + self.right)
        return "a hidden parameter" if hidden else f"parameter {self.name}"

    def __str__(self) -> str:
        if self.secret:
            return f"{self.subject} differs"
        before, after = differing_parts(_shown(self.left), _shown(self.right))
        return f"{self.subject} is {before}, then {after}"


def parameter_differences(left: Attempt, right: Attempt, excluded: bool = False) -> list[Difference]:
    """Return the differences among the parameters that count for the key, or among those `excluded` from it."""
    if left.raw_parameters == right.raw_parameters:
        return []
    on_the_left = _by_name(left, excluded)
    on_the_right = _by_name(right, excluded)
    differences = []
    for name in on_the_left | on_the_right:
        difference = Difference(name, on_the_left.get(name, []), on_the_right.get(name, []))
        if _values(difference.left) != _values(difference.right):
            differences.append(difference)
    return differences


def _by_name(attempt: Attempt, excluded: bool) -> dict[str, list[Parameter]]:
    by_name: dict[str, list[Parameter]] = {}
    for parameter in attempt.parameters:
        if parameter.excluded == excluded:
            by_name.setdefault(parameter.name, []).append(parameter)
    return by_name


def _values(parameters: list[Parameter]) -> set[str | None]:
    return {parameter.value for parameter in parameters}


def _shown(parameters: list[Parameter]) -> str:
    values = ", ".join(parameter.shown or '""' for parameter in parameters)
    return values or "missing"


class Mismatch(NamedTuple):
    """Why an attempt is not a retry of another."""

    code: str
    """The code of the finding that reports it."""
    text: str
    label: str = ""
    """For another setting, the label that names it."""


NAMESAKES = Mismatch("merged-different-tests", "two tests in one run have this title")


class Mismatches:
    """Compares the attempts of one store."""

    def __init__(self, store: RetryStore) -> None:
        self._store = store
        self._values_of: dict[str, list[str]] = {}

    def between(self, older: Attempt, newer: Attempt, is_numbered: bool = False) -> Mismatch | None:
        """Return why `newer` is not a retry of `older`, if anything shows that.

        `is_numbered` says whether the runner has numbered some retry of this test.
        """
        if older.shares_its_file and newer.shares_its_file and older.identity.full_name == newer.identity.full_name:
            return None if are_in_one_report([older, newer]) else self._other_setting(older, newer)
        if reason := self._why_different(older, newer):
            return Mismatch("merged-different-tests", reason)
        return (
            self._other_setting(older, newer) or _written_twice(older, newer) or _namesakes(older, newer, is_numbered)
        )

    def _why_different(self, older: Attempt, newer: Attempt) -> str:
        first = older.identity
        second = newer.identity
        if first.full_name and second.full_name and first.full_name != second.full_name and not _moved(older, newer):
            one, other = differing_parts(older.full_name, newer.full_name, 80)
            return f"{one} and {other} have {self._shared_id(newer)}"
        if differences := parameter_differences(older, newer):
            all_text = all(parameter.is_text for parameter in differences[0].right)
            if self._store.dialect.splits_environments and not all_text:
                return f"{differences[0]}, but a value that is not text is not hashed"
            return f"{differences[0]}, but Allure gives both the same key"
        if first.name != second.name and not _was_renamed(older, newer):
            one, other = differing_parts(older.name, newer.name, 60)
            return f"{one} and {other} differ only by name"
        for name, values in changed_labels(older, newer).items():
            if name in _NAMES_THE_SOURCE and not _is_another_checkout(values, older, newer):
                one, other = differing_parts(*values)
                return f"one is in {one}, and one in {other}"
        return ""

    def _shared_id(self, attempt: Attempt) -> str:
        field, value = self._store.dialect.case_of(attempt)
        if field == "Allure id":
            return f"the Allure id {value.removeprefix('ALLURE_ID=')}"
        return f"one {field}"

    def _other_setting(self, older: Attempt, newer: Attempt) -> Mismatch | None:
        for name, values in changed_labels(older, newer).items():
            if name not in _NAMES_THE_SOURCE and not self._is_unique_to_each_attempt(name, values):
                before, after = differing_parts(older.masked(values[0]), newer.masked(values[1]))
                return Mismatch("merged-across-label", f"label {name} is {before}, then {after}", name)
        for difference in parameter_differences(older, newer, excluded=True):
            found = [each.value or "" for each in difference.left + difference.right]
            is_new = is_new_each_time(difference.name, found) or self._is_unique_to_each_attempt(difference.name, found)
            if difference.left and difference.right and not is_new:
                return Mismatch("merged-across-label", f"{difference}, but it is excluded from the key")
        one, other = (host_of(older), host_of(newer))
        if one and other and one != other and _overlap_beyond_doubt(older, newer):
            return Mismatch(
                "merged-across-label", "it ran on {} and {} at once".format(*differing_parts(one, other)), "host"
            )
        return None

    def _is_unique_to_each_attempt(self, name: str, values: "list[str] | tuple[str, ...]") -> bool:
        """Whether other tests have the label or parameter, each with a value of its own.

        Only tests that never failed are asked, so that no failure can excuse another.
        """
        if name not in self._values_of:
            self._values_of[name] = self._values_in_steady_tests(name)
        others = self._values_of[name]
        return bool(others) and not any(value in others for value in values)

    def _values_in_steady_tests(self, name: str) -> list[str]:
        """Return the values of a label or parameter in the tests that never failed, or no values if two are equal."""
        store = self._store
        failed = {test for test, each in zip(store.test_of, store.attempts, strict=False) if each.may_have_failed}
        values: dict[str, None] = {}
        for test, attempt in zip(store.test_of, scan.all_attempts(store), strict=False):
            pairs = (*labels_of(attempt.raw_labels), *(each[:2] for each in attempt.parameters))
            for value in {value for label, value in pairs if label == name and value and test not in failed}:
                if value in values:
                    return []
                values[value] = None
        return list(values)


def changes_on_retry(name: str) -> bool:
    return bool(_OF_THE_ATTEMPT.fullmatch(name))


def is_new_each_time(name: str, values: list[str]) -> bool:
    """Whether the name or the values of a parameter or a label show that no two attempts would share it."""
    return changes_on_retry(name) or all(_GENERATED_VALUE.search(value[:200]) for value in values)


def lasting_name(full_name: str, name: str, raw_parameters: bytes) -> str:
    """Return a name that a test has alike in its results and in any report generated from them, in every run.

    A report drops the test's id, its masked values, and the marks on excluded parameters. So none of those is used.
    """
    return f"{full_name}\n{name}\n{_lasting_parameters(raw_parameters)}"


def lasting_name_of(attempt: Attempt) -> str:
    identity = attempt.identity
    return lasting_name(identity.full_name, identity.name, attempt.raw_parameters)


@lru_cache(4096)
def _lasting_parameters(raw: bytes) -> str:
    shown = (each for each in parameters_of(raw) if each.value and not each.secret)
    pairs = {f"{each.name}={each.value}" for each in shown if not is_new_each_time(each.name, [each.shown])}
    return "\n".join(sorted(pairs))


def changed_labels(older: Attempt, newer: Attempt) -> dict[str, tuple[str, str]]:
    """Return the labels that a retry would leave as they are and that differ, each with both its values.

    A label or a value that only one of them has may have been set after the point of failure.
    """
    return {} if older.raw_labels == newer.raw_labels else _changes_between(older.raw_labels, newer.raw_labels)


@lru_cache(4096)
def _changes_between(older: bytes, newer: bytes) -> dict[str, tuple[str, str]]:
    changed = {}
    after = _label_values(newer)
    for name, values in _label_values(older).items():
        others = after.get(name)
        if others and values[0] not in others and others[0] not in values:
            pair = (values[0], others[0])
            if not is_new_each_time(name, list(pair)):
                changed[name] = pair
    return changed


def _label_values(raw_labels: bytes) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in labels_of(raw_labels):
        if value and not _NAMES_THE_TEST.fullmatch(name):
            values.setdefault(name, []).append(value)
    return values


class Function(NamedTuple):
    name: str


def groups_of(attempt: Attempt) -> set[Hashable]:
    """Return the groups that a rerun may repeat whole: the test's function with its variants, class and file."""
    names = {attempt.suite, *(attempt.label(name) for name in _NAMES_A_GROUP)}
    if attempt.shares_its_file:  # its suite may be the whole run, and pytest's class follows its module
        names = {attempt.suite, attempt.label("testClass"), re.sub(r"(\.[A-Z]\w*)+$", "", attempt.suite)}
    return {*names - {""}, Function(attempt.identity.full_name.partition("[")[0] or attempt.written_name)}


def retry_number(attempt: Attempt) -> int:
    """Return which retry this is, as the JavaScript adapters note it. 0 is the first attempt, or no number."""
    for parameter in attempt.parameters:
        if parameter.excluded and parameter.name == "Retry" and _RETRY_NUMBER.fullmatch(parameter.value or ""):
            return int(parameter.value or 0)
    return 0


def are_in_one_report(attempts: list[Attempt]) -> bool:
    if not attempts[0].shares_its_file:
        return False
    return len({(each.file_name, each.folder) for each in attempts}) == 1


class _Worker(NamedTuple):
    host: str
    thread: str
    process: str
    """The process's id, or an empty string. A worker's number does not count, since it is the same in the next run."""


@lru_cache(2**16)
def _worker_in(raw_labels: bytes) -> _Worker:
    labels = dict(reversed(labels_of(raw_labels)))
    thread = labels.get("thread") or ""
    process = _PROCESS_ID.match(thread)
    return _Worker(labels.get("host") or "", thread, process[0] if process else "")


def host_of(attempt: Attempt) -> str:
    return _worker_in(attempt.raw_labels).host


def process_of(attempt: Attempt) -> str:
    return _worker_in(attempt.raw_labels).process


def same_thread(first: Attempt, second: Attempt) -> bool:
    """Whether their labels say that one thread on one host ran both."""
    one = _worker_in(first.raw_labels)
    return bool(one.thread) and one == _worker_in(second.raw_labels)


def same_process(first: Attempt, second: Attempt) -> bool | None:
    """Whether one process ran both. None if their labels do not say."""
    one = _worker_in(first.raw_labels)
    other = _worker_in(second.raw_labels)
    if one.host != other.host or first.folder != second.folder:
        return False
    if one.process and other.process:
        return one.process == other.process
    return False if one.thread and other.thread and one.thread != other.thread else None


def pause_between(older: Attempt, newer: Attempt) -> float | None:
    """Return the time from the end of one to the start of the other, which is negative if they overlap."""
    if older.start is None or newer.start is None or not (older.has_start and newer.has_start):
        return None
    return newer.start - older.start - older.duration


def ran_together(older: Attempt, newer: Attempt) -> bool:
    """Whether the newer one started while the older one ran. Jest adds the first attempt's time to the next ones'."""
    return (pause_between(older, newer) or 0) < 0 and older.start != newer.start and not _is_jest(newer)


def _overlap_beyond_doubt(older: Attempt, newer: Attempt) -> bool:
    """Whether two attempts overlap by more than half of the older one.

    A smaller overlap proves nothing: the clocks of two hosts may disagree, and a retry may start before the failure is
    written.
    """
    return ran_together(older, newer) and -(pause_between(older, newer) or 0) > older.duration / 2


def _is_jest(attempt: Attempt) -> bool:
    return attempt.label("framework").lower() == "jest"


def _written_twice(older: Attempt, newer: Attempt) -> Mismatch | None:
    """Recognise one attempt that was written twice: two like results at nearly the same time, in the same thread."""
    if older.status != newer.status or (pause_between(older, newer) or 0) >= 0 or _is_jest(newer):
        return None
    starts_apart = (newer.start or 0) - (older.start or 0)
    stops_apart = abs((newer.stop or 0) - (older.stop or 0))
    in_one_thread = older.raw_labels == newer.raw_labels or same_thread(older, newer)
    are_alike = in_one_thread and older.raw_parameters == newer.raw_parameters
    if are_alike and max(starts_apart, stops_apart) <= TWINS_WITHIN_MS:
        return Mismatch(TWINS, f"two results, {starts_apart:g} ms apart")
    return None


def _namesakes(older: Attempt, newer: Attempt, is_numbered: bool) -> Mismatch | None:
    """Find different tests that nothing in their names tells apart."""
    is_no_retry = (is_numbered or _tells_of_retries(newer)) and retry_number(newer) == 0
    may_be_swapped = older.start == newer.start and retry_number(older) > 0
    if is_no_retry and not may_be_swapped and _in_one_go(older, newer):
        return NAMESAKES
    if _steps_differ(older, newer):
        return Mismatch("merged-different-tests", "two scenarios with different steps have this name")
    if _overlap_beyond_doubt(older, newer) and not same_thread(older, newer) and not retry_number(newer):
        return Mismatch("merged-different-tests", "two of its attempts ran at the same time")
    return None


def _tells_of_retries(attempt: Attempt) -> bool:
    """Whether the adapter would mark a retry.

    Vitest writes one result however often it retries. The adapters for Mocha that have this label number their retries.
    """
    framework = attempt.label("framework").lower()
    return framework == "vitest" or (framework == "mocha" and bool(attempt.label("_fallbackTestCaseId")))


def _in_one_go(older: Attempt, newer: Attempt) -> bool:
    """Whether one process ran both, or one thread went straight from the one to the other."""
    pause = pause_between(older, newer)
    if pause is None:
        return False
    return bool(same_process(older, newer)) or (pause < BACK_TO_BACK_MS and same_thread(older, newer))


def _moved(older: Attempt, newer: Attempt) -> bool:
    """Whether the two are one test that has moved to another line of its file between runs."""
    first, second = (_LINE_NUMBER.sub("", attempt.identity.full_name) for attempt in (older, newer))
    if first != second or older.written_name != newer.written_name:
        return False
    pause = pause_between(older, newer) or 0
    return pause >= MINUTE if same_process(older, newer) is None else pause > 0 and not same_process(older, newer)


def _was_renamed(older: Attempt, newer: Attempt) -> bool:
    """Whether one test may have both names: it failed before it set its title, or its title is new each time."""
    names = [older.written_name, newer.written_name]
    if older.identity.history_id != newer.identity.history_id or not older.went_wrong:
        return False
    if _RETRY_IN_A_NAME.sub("", names[0]) == _RETRY_IN_A_NAME.sub("", names[1]) or is_new_each_time("", names):
        return True
    first, second = (re.split(r"[\[(]", name)[0] for name in names)
    full_name = older.identity.full_name
    return first != second and any(name and full_name.endswith(name) for name in (first, second))


def _is_another_checkout(paths: tuple[str, str], older: Attempt, newer: Attempt) -> bool:
    """Some adapters put the whole path into `package`, and that differs from host to host."""
    first, second = (re.split(r"[./\\]", path)[-_PARTS_OF_A_FILE_NAME:] for path in paths)
    return first == second and same_process(older, newer) is False


def _steps_differ(older: Attempt, newer: Attempt) -> bool:
    """Whether two scenarios have other steps, as far as both got. A retry would have the same ones."""
    pairs = zip(older.identity.steps, newer.identity.steps, strict=False)
    return any(first != second and _is_gherkin(first) and _is_gherkin(second) for first, second in pairs)


def _is_gherkin(name: str) -> bool:
    """Whether a step reads like a scenario's own. Attachments that a hook adds on failure are written as steps too."""
    return " " in name and name[0].isalpha() and not name[0].islower()
