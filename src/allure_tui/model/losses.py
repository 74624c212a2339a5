"""How Allure 3 misses or misreads a result. It is kept in the higher bits of the attempt's marks."""

from enum import Enum

from msgspec import structs

from allure_tui.model.attempt import STATUSES, Attempt, Status

_VIEW_SHIFT = 17
_VIEW_BITS = 0b111
_LOSS_SHIFT = 20
_VIEWS: tuple[Status | None, ...] = (*STATUSES, None)
"""The statuses that Allure may give a result in place of its own. None means that Allure does not see it."""


class Loss(Enum):
    """Why Allure 3 misreads a result, and what the user can change."""

    BARE = (
        "it ignores a failure, error or skip that has no attribute",
        "have the runner write a message attribute; with jest-junit, use allure-jest instead",
    )
    REPEATED = (
        "it ignores a test's failures if there are several",
        "use the runner's Allure adapter; Vitest writes one for each retry, and pytest for each subtest",
    )
    NOT_RUN = ("it ignores a status that is only in an attribute", "have the runner write a failure or skipped element")
    NESTED = (
        "it reads only tests that lie directly in a top-level suite",
        "use a reporter that writes flat suites, or the runner's Allure adapter",
    )
    EMPTY_ELEMENT = (
        "an empty testsuite or testcase element makes it drop its neighbours",
        "leave out empty suites and tests",
    )
    SUITE_ERROR = ("it ignores an error that lies directly in a suite", "have the runner write it as a test")
    ENCODING = ("it reads every report as plain UTF-8", "have the runner write UTF-8, with no byte-order mark in JSON")
    NAMESAKE = (
        "it takes tests of one name for retries, and counts the last",
        "put the project or the example into the name; in Playwright, set includeProjectInTestName",
    )
    SKIP_LAST = ("it counts a skip that is listed after the real outcome", "use the runner's Allure adapter")
    LATER_FEATURE = ("it reads only the first feature of a file", "write a report for each feature")
    LANGUAGE = ("it reads only features in English", "use allure-cucumberjs or allure-cucumber-jvm")
    HOOK = ("it ignores hooks and backgrounds", "use allure-cucumberjs or allure-cucumber-jvm")
    FILE_NAME = ("it skips a report with this file name", "give the report another name")
    FILE_ORDER = (
        "it counts the report that it reads last, whatever their times",
        "give Allure only the last run's report, or use the runner's Allure adapter",
    )

    DISGUISE = (
        "it takes the status from the XML element, though this runner means another",
        "judge with allure-tui gate",
    )
    PENDING = ("it counts a pending step as a skip", "judge with allure-tui gate")
    FORMAT = ("it does not read reports in this format", "use the runner's Allure adapter, or write JUnit XML")
    LEG = (
        "it takes the legs of a matrix for retries, and counts the last",
        "give each leg an environment, or a gate of its own",
    )
    NOT_PLAIN_UTF8 = ("it has a byte-order mark or is not in UTF-8", "write UTF-8 with no byte-order mark")
    NOT_A_NUMBER = ("it holds NaN or Infinity, which JSON does not allow", "write strict JSON")
    WRONG_TYPE = ("its status or one of its lists has the wrong type", "write the status as text, and lists as lists")
    LINK = ("it is a symbolic link", "copy the file")

    def __init__(self, how: str, fix: str) -> None:
        self.how = how
        self.fix = fix


SKIPPED_FILE = (Loss.NOT_PLAIN_UTF8, Loss.NOT_A_NUMBER, Loss.WRONG_TYPE, Loss.LINK)
"""The reasons for which Allure skips a whole file. In these, "it" is the file. In the others, it is Allure."""
_LOSSES = list(Loss)


def misread(attempt: Attempt, seen_as: Status | None, loss: Loss | None = None) -> None:
    """Note that Allure sees another status or, for None, no result. Without a `loss`, this changes no count."""
    if seen_as == attempt.status:
        return
    number = _LOSSES.index(loss) + 1 if loss else 0
    attempt.marks &= (1 << _VIEW_SHIFT) - 1
    attempt.marks |= (_VIEWS.index(seen_as) + 1) << _VIEW_SHIFT | number << _LOSS_SHIFT


def misread_among(attempts: list[Attempt]) -> list[Attempt]:
    return [attempt for attempt in attempts if attempt.marks >> _VIEW_SHIFT]


def status_in_allure(attempt: Attempt) -> Status | None:
    view = attempt.marks >> _VIEW_SHIFT & _VIEW_BITS
    return _VIEWS[view - 1] if view else attempt.status


def loss_of(attempt: Attempt) -> Loss | None:
    number = attempt.marks >> _LOSS_SHIFT
    return _LOSSES[number - 1] if number else None


def as_in_allure(attempt: Attempt) -> Attempt:
    """Return the attempt with the status that Allure gives it."""
    status = status_in_allure(attempt)
    return attempt if status in (None, attempt.status) else structs.replace(attempt, status=status)
