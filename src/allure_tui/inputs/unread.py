"""Look for failures that lie unread in or below the folders that were named."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from allure_tui.formats.format import is_attachment_name
from allure_tui.formats.generated_files import may_be_a_page
from allure_tui.formats.probe import Kind, lists_a_result, probe
from allure_tui.formats.registry import format_of, is_a_result, read_file, read_in_any_format
from allure_tui.inputs.listing import CLOCK_SLACK_NS, Listing, modified_ns, scan
from allure_tui.inputs.report_folders import is_part_of_a_report
from allure_tui.inputs.search import is_a_copy_by_testng
from allure_tui.inputs.source import Source
from allure_tui.model.attempt import Attempt, Folder, Identity
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import Unreadable
from allure_tui.model.executions import PAUSE_BETWEEN_RUNS
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import plural, some
from allure_tui.model.text.masking import SECRETS
from allure_tui.model.twins import name_in_any_format

MAX_ENTRIES = 50_000
"""How many files and folders the search looks at. Then it gives up, and says so."""
MAX_RESULTS = 1000
MAX_REPORT_BYTES = 2**22
"""A folder with more results, or a larger report, is not looked into and is taken to hold a failure."""
_NEVER_RESULTS = ("node_modules", "site-packages", "history")
_NO_REPORTS = (".png", ".jpg", ".jpeg", ".gif", ".webm", ".mp4", ".html", ".bak", ".orig", ".old", ".tmp", "~")


class UnreadSearch:
    def __init__(self, past: Sequence[str]) -> None:
        """Files that match the patterns in `past` belong to earlier runs, and are left alone."""
        self._past = past
        self._since_ns = 0

    def leave_out_present(self) -> None:
        self._since_ns = time.time_ns() - CLOCK_SLACK_NS

    def find(self, folders: list[Folder], rest: Mapping[Folder, list[str]], named: list[str]) -> list[Problem]:
        """Search in and below folders that were read. `rest` has the names that reading left, where they are known."""
        whole = [folder for folder in folders if not (folder.only or folder.is_unpacked)]
        paths = [folder.locate(name) for folder in whole for name in sorted(_rest_of(folder, rest))]
        waiting = deque(filter(_may_hold_results, paths))
        if not waiting:
            return []
        earlier = Source(self._past).matches() if self._past else []
        known = set(map(os.path.realpath, named + earlier))
        problems: list[Problem] = []
        budget = MAX_ENTRIES
        while waiting and budget > 0:
            checkpoint()
            path = waiting.popleft()
            budget -= 1
            real = os.path.realpath(path)
            if real in known:
                continue
            known.add(real)
            if may_be_a_page(path) and os.path.isfile(path):
                problems += self._in_page(path, folders)
            elif not os.path.isdir(path):
                problems += self._in_file(path)
            elif not is_part_of_a_report(path) and not is_a_copy_by_testng(path):
                listing = _listing_of(Folder(path, path))
                results = list(filter(is_a_result, listing.results))
                problems += self._in_results(listing.folder, results)
                budget -= min(len(results), MAX_RESULTS)
                others = sorted(set(listing.results + listing.rest).difference(results))
                waiting += filter(_may_hold_results, map(listing.folder.locate, others))
        if waiting:
            reason = f"the search for results gave up here, after {MAX_ENTRIES:,} files"
            problems.append(Problem("unread", os.path.dirname(waiting[0]), reason))
        return problems

    def _in_file(self, path: str) -> Iterator[Problem]:
        if not os.path.isfile(path) or modified_ns(path) < self._since_ns:
            return
        kind, reason = probe(path)
        if kind is Kind.ARCHIVE:
            if lists_a_result(path):
                yield Problem("unread", path, "it is an archive of results")
        elif kind is Kind.COMPRESSED:
            yield Problem("unread", path, reason)
        elif os.path.getsize(path) > MAX_REPORT_BYTES:
            if kind is Kind.REPORT:
                yield Problem("unread", path, "it is a report that is too large to check for failures")
        elif contents := read_in_any_format(path, _key_of):
            yield from _failures_among(contents.attempts, path)
            if problem := contents.problem:
                yield structs.replace(problem, kind="unread" if problem.kind == "header" else problem.kind, file=path)
        elif kind is Kind.REPORT:
            yield Problem("unread", path, "it is a damaged report")

    def _in_page(self, path: str, folders: list[Folder]) -> Iterator[Problem]:
        """Look into a generated report, whatever its size. Usually it repeats the run, and its failures are counted."""
        if modified_ns(path) < self._since_ns:
            return
        try:
            found = read_file(path, os.path.basename(path), _key_of)
        except Unreadable as error:
            yield Problem("unread", path, str(error))
            return
        if found is None:
            return
        _, contents = found
        SECRETS.add_long(contents.secrets)
        failures = list(_failures_among(contents.attempts, path))
        if failures and not _is_of_an_earlier_run(contents.attempts, folders):
            yield from failures

    def _in_results(self, folder: Folder, names: list[str]) -> Iterator[Problem]:
        if self._since_ns:
            names = [name for name in names if modified_ns(folder.locate(name)) >= self._since_ns]
        if len(names) > MAX_RESULTS:
            yield Problem("unread", folder.shown, f"it holds {plural(len(names), 'result')}")
        else:
            yield from _failures_among(_attempts_in(folder, names), folder.shown)


def _is_of_an_earlier_run(attempts: list[Attempt], folders: list[Folder]) -> bool:
    """Whether the attempts ended so long before all those in the folders that they cannot be of the same run."""
    if not all(attempt.has_start for attempt in attempts):
        return False
    ended = max((attempt.start or 0) + attempt.duration for attempt in attempts)
    ours = (attempt for folder in folders for attempt in _attempts_in(folder, _listing_of(folder).results))
    return all((attempt.start or 0) > ended + PAUSE_BETWEEN_RUNS for attempt in ours)


def _attempts_in(folder: Folder, names: list[str]) -> Iterator[Attempt]:
    for name in names:
        checkpoint()
        with suppress(Unreadable):
            if found := read_file(folder.locate(name), name, _key_of):
                _, contents = found
                SECRETS.add_long(contents.secrets)
                yield from contents.attempts


def _rest_of(folder: Folder, known: Mapping[Folder, list[str]]) -> list[str]:
    return known[folder] if folder in known else _listing_of(folder).rest


def _listing_of(folder: Folder) -> Listing:
    try:
        return scan(folder, lambda files: None)
    except OSError:
        return Listing(folder)


def _may_hold_results(path: str) -> bool:
    name = os.path.basename(path)
    if name.startswith(".") or name in _NEVER_RESULTS:
        return False
    if name.lower().endswith(_NO_REPORTS):
        return format_of(name) is not None
    return not is_attachment_name(name)


def _key_of(identity: Identity, labels: bytes, parameters: bytes) -> bytes | None:
    """Group attempts well enough to leave out a failure that passed on a retry."""
    name = identity.history_id or identity.full_name
    return f"{name} {identity.instance}".encode() if name else None


def _failures_among(attempts: Iterable[Attempt], path: str) -> Iterator[Problem]:
    oldest_first = sorted(attempts, key=lambda attempt: attempt.start or 0)
    newest = {attempt.key or attempt: attempt for attempt in oldest_first}
    failures = [attempt for attempt in newest.values() if attempt.failing]
    if names := sorted({attempt.name for attempt in failures}):
        full_names = tuple(sorted(set(map(name_in_any_format, failures))))
        yield Problem("unread", path, f"it shows the failure of {some(names)}", full_names)
