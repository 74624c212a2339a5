"""What we know of the runners that write reports: how each is recognised, and what it means by what it writes.

A new runner takes one entry here, and one file that it wrote in `tests/formats/recorded/`.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import MERGED_SUITE, Status


class Repeat(Enum):
    """What it means when a name occurs several times in a suite."""

    TESTS = auto()
    """The cases are separate tests, since the runner never writes a retry in this way."""
    FAILURES_FIRST = auto()
    """The cases are attempts if only failed tests are repeated. Failures are listed first, so order says nothing."""
    UNCOUNTED_PASSES = auto()
    """An attempt that was retried looks passed, and the suite's header does not count it. All others are tests."""
    SKIPS = auto()
    """An attempt that was retried is a skip. Data rows share their name too, and the order means nothing."""
    SKIPS_AND_ROWS = auto()
    """An attempt that was retried is a skip, as TestNG reports it. All others are data rows."""
    BY_NAME = auto()
    """The name of a method is repeated by retries, and that of a row, such as `[1] visa`, by another method's rows.

    A bare word may be either, so it is a method only if it starts in lower case and only what failed is repeated.
    """
    UNKNOWN = auto()


class Disguise(NamedTuple):
    """A child element of a test case that means a different status from the one its tag says."""

    tag: str
    attribute: str
    pattern: str
    means: Status


class Writer(Struct, frozen=True):
    name: str
    repeat: Repeat = Repeat.TESTS

    # Any one of these recognises it.
    suite_name: str = ""
    """A pattern for the name of the suite, or of the root."""
    attributes: str = ""
    """A pattern for the names of the suite's attributes, in their order. Few runners say who they are."""
    head: bytes = b""
    """A pattern that is found near the start of the file."""

    disguises: tuple[Disguise, ...] = ()
    """Each disguise is peculiar enough to be trusted in any report, even one that was merged from several."""
    host_is_a_project: bool = False
    repeats_load_errors: bool = False
    """Whether a file that did not load is two test cases, in a suite whose header counts none."""
    nests_by_slashes: bool = False
    """Whether `a/b` is a part of the test `a`, which fails with it."""
    explains_its_skips: bool = False
    """Whether a skip that was asked for has a `skip` or `fixme` property. Any other test never got to its end."""
    puts_the_last_error_first: bool = False
    """Whether `failure` or `error` is the last attempt, and the reruns came before it. In Surefire it is the first."""
    step_time_in_ms: float = 1e-6
    """The unit of a step's duration in Cucumber JSON."""


UNKNOWN = Writer("", Repeat.UNKNOWN)
PYTEST = Writer(
    "pytest",
    Repeat.UNCOUNTED_PASSES,
    suite_name="pytest( tests)?",
    attributes="name errors failures skipped tests time timestamp hostname",
)
BEHAVE = Writer("behave", head=rb"@scenario\.begin", step_time_in_ms=1000)
_CTEST_COULD_NOT_RUN_IT = (
    "Unable to find executable|Required Files Missing|Fixture dependency failed|Failed to (start|change)"
    "|Missing Configuration|Insufficient resources|Invalid (resource|test)"
)
WRITERS = (
    PYTEST,
    BEHAVE,
    Writer(MERGED_SUITE, Repeat.UNKNOWN, suite_name=MERGED_SUITE, puts_the_last_error_first=True),
    Writer(
        "Jest",
        suite_name="jest tests",
        attributes="name errors failures skipped timestamp time tests",
        repeats_load_errors=True,
    ),
    Writer(
        "Vitest", suite_name="vitest tests", attributes="name timestamp hostname tests failures errors skipped time"
    ),
    Writer("Mocha", suite_name="Mocha Tests", attributes="name timestamp tests (file )?time failures"),
    Writer(
        "Playwright",
        attributes="name timestamp hostname tests failures skipped time errors",
        host_is_a_project=True,
        explains_its_skips=True,
    ),
    Writer(
        "node",
        attributes="name time disabled errors tests failures skipped hostname",
        head=rb'<testcase name="[^"]*" time="[^"]*" classname="test"',
        disguises=(Disguise("skipped", "type", "todo", "skipped"),),
    ),
    Writer("cucumber-js", suite_name="Cucumber"),
    Writer("RSpec", suite_name=r"rspec\d*"),
    Writer("Robot Framework", attributes="name tests errors failures skipped time timestamp"),
    Writer(
        "PHPUnit",
        attributes="name (file )?tests assertions errors .*",
        disguises=(Disguise("error", "type", r".*RiskyTest\w*", "passed"), Disguise("warning", "type", ".*", "broken")),
    ),
    Writer(
        "CTest",
        attributes="name tests failures disabled skipped hostname time timestamp",
        disguises=(Disguise("skipped", "message", f"({_CTEST_COULD_NOT_RUN_IT}).*", "broken"),),
    ),
    Writer(
        "Catch2",
        attributes="(name )?errors failures (skipped )?tests hostname time timestamp",
        disguises=(Disguise("skipped", "message", ".*tagged with !mayfail", "skipped"),),
    ),
    Writer("googletest", attributes="name tests failures disabled skipped errors time timestamp"),
    Writer("JUnit Platform", suite_name="JUnit (Jupiter|Vintage)"),
    Writer("gotestsum", Repeat.FAILURES_FIRST, head=rb'name="go\.version"', nests_by_slashes=True),
    Writer(
        "TestNG",
        Repeat.SKIPS,
        head=rb"Generated by org\.testng",
        disguises=(Disguise("error", "type", r"org\.testng\.SkipException", "skipped"),),
    ),
    Writer("Surefire", Repeat.SKIPS_AND_ROWS, head=rb"surefire-test-report|failsafe-test-report"),
    Writer("Gradle", Repeat.BY_NAME, attributes="name tests skipped failures errors (timestamp|hostname).*"),
)
_BY_NAME = [(re.compile(writer.suite_name), writer) for writer in WRITERS if writer.suite_name]
DISGUISES = [disguise for writer in WRITERS for disguise in writer.disguises]


def writer_of(names: list[str], attributes: list[str], head: bytes) -> Writer:
    """Recognise the writer of a suite, by its own name and its root's, its attributes and the start of its file."""
    for pattern, writer in _BY_NAME:
        if any(map(pattern.fullmatch, names)):
            return writer
    return _by_attributes(" ".join(attributes)) or _by_head(head)


@lru_cache(64)
def _by_attributes(attributes: str) -> Writer | None:
    return next((each for each in WRITERS if each.attributes and re.fullmatch(each.attributes, attributes)), None)


@lru_cache(1)
def _by_head(head: bytes) -> Writer:
    return next((each for each in WRITERS if each.head and re.search(each.head, head)), UNKNOWN)


def writes_no_retries(name: str) -> bool:
    return any(each.name == name and each.repeat is Repeat.TESTS for each in WRITERS)
