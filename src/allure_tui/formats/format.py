"""What a format of results provides, and what a file's name suggests. Only its content says what it is."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from allure_tui.model.attempt import Attempt, Identity
from allure_tui.model.chunk import OutsideTestError, Problem
from allure_tui.model.detail import Detail

METADATA_PREFIX = "._"
"""macOS puts such a twin, which holds only metadata, beside each file that it archives or copies."""

COMMON_SUFFIXES = (".xml", ".json", ".ndjson", ".jsonl")
"""All kinds of tools write such files, so these suffixes say nothing about tests."""

_GENERATED = re.compile(r"(?=[a-f-]*\d)[0-9a-f-]+-(?:container|globals|check|perf|attachment)(?:\.|$)")
_LIKE_A_REPORT = re.compile(r"cucumber|behave|junit|ctrf|report|results\b|^TEST-", re.IGNORECASE)
_XML_OF_TESTS = re.compile(r"(?:test|result).*\.xml$", re.IGNORECASE)
_OF_AN_ADAPTER = re.compile(r"-(?:result\.json|container\.json|globals\.json|attachment(?:\..*)?)$")
_ABOUT_THE_RUN = ("environment.properties", "environment.xml", "executor.json", "categories.json")
_OF_ALLURE_S_OWN_JSON = (
    *("-result.json", "-container.json", "-globals.json", "-check.json", "-perf.json"),
    *("executor.json", "categories.json", "performance.json"),
)

KeyOf = Callable[[Identity, bytes, bytes], bytes | None]
"""Derives the retry key from an identity, raw labels and raw parameters."""


def is_generated(name: str) -> bool:
    """Whether an adapter made the name up, as in `<uuid>-container.json`. Nobody gives a report such a name."""
    return bool(_GENERATED.match(name))


def is_attachment_name(name: str) -> bool:
    """Whether this is an attachment's name. The name has to decide, since an attachment may hold any report."""
    stem, found, suffix = name.partition("-attachment.")
    if not found:
        return False
    return is_generated(name) or not ("." in suffix or _LIKE_A_REPORT.search(stem))


def is_named_like_a_report(name: str) -> bool:
    return bool(_LIKE_A_REPORT.search(name))


def name_suggests_tests(name: str) -> bool:
    """Whether a name that a format claims is likely that of a report. This decides when the content cannot be read."""
    has_a_suffix_of_its_own = not name.lower().endswith(COMMON_SUFFIXES)
    return has_a_suffix_of_its_own or is_named_like_a_report(name) or bool(_XML_OF_TESTS.search(name))


def may_be_a_report(name: str, *suffixes: str) -> bool:
    return name.lower().endswith(suffixes) and not is_generated(name) and not is_attachment_name(name)


def allure3_takes_for_xml(name: str) -> bool:
    return name.endswith(".xml") and name != "environment.xml" and "-attachment." not in name


def allure3_takes_for_cucumber(name: str) -> bool:
    return name.endswith(".json") and not name.endswith(_OF_ALLURE_S_OWN_JSON) and "-attachment." not in name


def is_written_by_an_adapter(name: str) -> bool:
    """Whether this is the name of a result, a container, a file of globals or an attachment."""
    return bool(_OF_AN_ADAPTER.search(name))


def describes_the_run(name: str) -> bool:
    return name in _ABOUT_THE_RUN


class Contents(Struct, gc=False):
    """What one file holds."""

    attempts: list[Attempt]
    """The attempts, in the order in which they are to be stored. Each has a `place` of its own."""
    problem: Problem | None = None
    """Anything else in the file that makes a pass incomplete. The reader fills in the file's name."""
    secrets: Sequence[str] = ()
    """The values of the file's masked parameters."""
    outside_errors: Sequence[OutsideTestError] = ()
    """Its failed fixtures and global errors, if it is in a format that does not keep them in other files."""


class Format(Struct, frozen=True, kw_only=True):
    """Each format's module defines one of these, and calls it `FORMAT`."""

    claims: Callable[[str], bool]
    """Whether a file with this name may be in this format. It is asked about every name, so it must be quick."""
    hallmark: bytes | None
    """A pattern that is found in the first 4 KiB of a report, and recognises one inside a packed archive.

    None if the format has no reports.
    """
    read: Callable[[str, KeyOf], Contents | None]
    """Returns the attempts in a file, or None if it is in another format.

    It may run in another process, and raises Unreadable for a damaged file.
    """
    read_detail: Callable[[str, int], Detail]
    """Returns the detail of the attempt at a path and a place. Raises Unreadable, also if the attempt has gone."""
    holds_tests: Callable[[str], bool] = lambda path: True
    """Whether `read` would give attempts or an error. A format needs this if it also claims unrelated files."""
    is_written_once: bool = False
    """Whether each file holds one result and is never rewritten. A file of any other format is a *report*.

    A report may be named by itself, is checked for changes more often, and is never split between batches.
    """
    allure3_claims: Callable[[str], bool] | None = None
    """Whether Allure 3 also reads a file with this name. None if Allure 3 does not know the format."""
    has_containers: bool = False
    """Whether its fixtures lie in `*-container.json` files."""
