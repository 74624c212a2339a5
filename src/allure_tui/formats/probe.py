"""Say what a file is: a result, a report, an archive, a format that we do not read, or something else.

The probe asks the formats in the registry and knows none of them itself. So a new format is recognised wherever a file
can turn up: by name, in a folder, under a pattern, compressed, and inside an archive.
"""

import os
import sys
from enum import Enum, auto
from importlib import import_module
from typing import NamedTuple

from allure_tui.formats.archives import ArchiveBudget, Member, can_open, is_attachment, is_packed, members
from allure_tui.formats.files import head_of, opened, why_blank
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import (
    METADATA_PREFIX,
    Contents,
    is_generated,
    is_named_like_a_report,
    name_suggests_tests,
)
from allure_tui.formats.registry import (
    format_of,
    has_a_hallmark,
    holds_results,
    is_a_result,
    read_file,
    read_in_any_format,
)
from allure_tui.formats.run_info import is_metrics_file
from allure_tui.model.attempt import Identity
from allure_tui.model.errors import InputError, Unreadable

NO_TESTS = "it is a report with no tests in it"
CANNOT_OPEN = "it is an archive of a kind that allure-tui cannot open; unpack it and pass the folder"

_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_SAMPLE_BYTES = 2**22
"""How much of a compressed file is unpacked to see what it is."""
_HEAD_BYTES = 2**12
_OF_ONE_CLASS = ("TEST-", "TESTS-")


class Kind(Enum):
    RESULT = auto()
    """One result or a file of metrics. It is read only with its folder."""
    REPORT = auto()
    """A file of many tests. It may be damaged further in, which only reading it shows."""
    NO_TESTS = auto()
    """A whole report of a run in which no test ran."""
    DAMAGED = auto()
    """A file with the suffix of a report, and nothing in it that can be read."""
    LOCKED = auto()
    """A file that we have no permission to read."""
    FOREIGN = auto()
    """Tests in a format that we know and do not read."""
    COMPRESSED = auto()
    """A single report that is compressed, such as `junit.xml.gz`."""
    ARCHIVE = auto()
    """An archive that we can unpack. `lists_a_result` says whether that is worth it."""
    SEALED_ARCHIVE = auto()
    """An archive that we cannot unpack, such as a 7z."""
    MISNAMED_REPORT = auto()
    MISNAMED_ARCHIVE = auto()
    OTHER = auto()


class Probe(NamedTuple):
    kind: Kind
    reason: str = ""
    """Why the file gives no attempts by itself. For a foreign or misnamed report, this says what the file is."""


def probe(path: str, thorough: bool = False) -> Probe:
    """Say what the file is.

    A `thorough` probe is for a file that the user named. It also finds empty reports, and reports and archives under
    a misleading name, all of which a quick probe calls `OTHER`.
    """
    name = os.path.basename(path)
    if is_packed(name):
        return Probe(Kind.ARCHIVE) if can_open(name) else Probe(Kind.SEALED_ARCHIVE, CANNOT_OPEN)
    if not is_a_result(name) and holds_results(path):
        return Probe(Kind.REPORT, "it holds no results of this run")
    if is_surely_read(name):
        return Probe(Kind.RESULT, "it is read only with its folder; pass the folder")
    if is_generated(name):
        return Probe(Kind.OTHER)
    is_a_file = os.path.isfile(path)
    if is_a_file and not os.access(path, os.R_OK):
        return Probe(Kind.LOCKED, "permission denied")
    if thorough and format_of(name) and (emptiness := _probe_for_emptiness(path)):
        return emptiness
    if not is_a_file:
        return Probe(Kind.OTHER)
    if _is_a_compressed_report(path):
        return Probe(Kind.COMPRESSED, "it is a compressed report; unpack it")
    if its_format := foreign_format(path):
        return Probe(Kind.FOREIGN, its_format)
    return _probe_whatever_the_name(path) if thorough else Probe(Kind.OTHER)


def is_surely_read(name: str) -> bool:
    """Whether the name alone shows that a file is read. A file with a report's name may turn out to be anything."""
    return is_a_result(name) or (is_metrics_file(name) and not name.startswith(METADATA_PREFIX))


def _probe_for_emptiness(path: str) -> Probe | None:
    try:
        with opened(path, sys.maxsize) as file:
            reason = why_blank(file.read(_HEAD_BYTES))
        if _is_an_empty_list(path) or is_a_report_of_no_tests(path):
            return Probe(Kind.NO_TESTS, NO_TESTS)
    except Unreadable as error:
        reason = str(error)
    return Probe(Kind.DAMAGED, reason) if reason else None


def _probe_whatever_the_name(path: str) -> Probe:
    contents = read_in_any_format(path, _no_key)
    if contents and contents.attempts:
        return Probe(Kind.MISNAMED_REPORT, "a report that has the wrong suffix or the name of an attachment")
    if not is_attachment(path) and lists_a_result(path):
        return Probe(Kind.MISNAMED_ARCHIVE, "it is an archive of results, but its name does not end in .zip or .tar")
    return Probe(Kind.OTHER)


def is_a_report_of_no_tests(path: str) -> bool:
    """Whether a runner wrote the whole report and ran no test. Cucumber then writes an empty list."""
    name = os.path.basename(path)
    try:
        found = read_file(path, name, _no_key)
        if found is None:
            return is_named_like_a_report(name) and _is_an_empty_list(path)
        return found[1] == Contents([]) and not _is_about_one_class(path) and not foreign_format(path)
    except Unreadable:
        return False


def _is_an_empty_list(path: str) -> bool:
    return head_of(path).split() in (["[]"], ["[", "]"])


def _is_about_one_class(path: str) -> bool:
    """Surefire and Gradle write a file for each class. It has no tests if they all lie in nested classes."""
    name = os.path.basename(path)
    test_class = os.path.splitext(name)[0].partition("-")[2]
    return name.startswith(_OF_ONE_CLASS) and f' name="{test_class}' in head_of(path).replace("'", '"')


def _no_key(identity: Identity, raw_labels: bytes, raw_parameters: bytes) -> None:
    return None


def is_named_like_a_compressed_report(name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    return suffix.lower() in _DECOMPRESSORS and format_of(stem) is not None


def _is_a_compressed_report(path: str) -> bool:
    """Formats read only files, so the start of the report is unpacked into a temporary one."""
    if not is_named_like_a_compressed_report(os.path.basename(path)):
        return False
    from tempfile import TemporaryDirectory

    name, suffix = os.path.splitext(os.path.basename(path))
    decompressor = _DECOMPRESSORS[suffix.lower()]
    with TemporaryDirectory(prefix="allure-tui-") as folder:
        sample = os.path.join(folder, name)
        try:
            with import_module(decompressor).open(path) as source, open(sample, "wb") as target:
                target.write(source.read(_SAMPLE_BYTES))
        except Exception:  # each decompressor has errors of its own, and a damaged file may have held anything
            return True
        return holds_results(sample)


def lists_a_result(path: str) -> bool:
    """Whether the file, whatever its name, is a zip or a tar that holds a result, a report or another archive."""
    try:
        return any(map(_may_hold_results, members(path, ArchiveBudget(path))))
    except InputError:  # it is too large to look through, so it may hold anything
        return True
    except Exception:  # each decompressor has errors of its own
        return False


def _may_hold_results(member: Member) -> bool:
    name = os.path.basename(member.name)
    if is_surely_read(name) or is_packed(name):
        return True
    if is_named_like_a_compressed_report(name):
        return name_suggests_tests(os.path.splitext(name)[0])
    stream = member.open() if member.open and format_of(name) else None
    if stream is None:
        return False
    with stream:
        return has_a_hallmark(name, stream.read(_HEAD_BYTES))
