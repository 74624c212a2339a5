"""Global errors and failed fixtures that no failing test shows, and that no retry has made up for."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.run.outside_errors import StandingError
from allure_tui.run.run import Run
from allure_tui.text import brief, plural


def check(run: Run) -> Iterator[Finding]:
    alike: dict[tuple[str | None, str], list[StandingError]] = {}
    for each in run.standing_errors:
        alike.setdefault((each.error.fixture, brief(each.error.message)), []).append(each)
    cases = [_case_of(fixture, message, times) for (fixture, message), times in alike.items()]
    if cases:
        cases.sort(key=lambda case: case.text)
        yield Finding(
            code="error-outside-tests",
            happened=f"{plural(len(cases), 'error')} happened outside the tests",
            effect="Allure counts no such error, though tests may be missing or have passed in vain",
            fix="Mend the hook or the fixture",
            cases=cases,
            each_case_matters=True,
        )


def _case_of(fixture: str | None, message: str, times: list[StandingError]) -> Case:
    tests = list(dict.fromkeys(test for each in times for test in each.tests))
    message = message or "(no message)"
    how_often = f" {len(times):,} times" if len(times) > 1 else ""
    if fixture is None:
        text = f"{message} (a global error{how_often and ','}{how_often})"
    else:
        text = f"{fixture or 'A fixture'} failed{how_often} behind {_described(tests)}: {message}"
    return Case(text, tests, times[0].file.shown, hides_failure=True)


def _described(tests: list[Attempt]) -> str:
    if len(tests) == 1:
        return f"{tests[0].full_title} ({tests[0].status})"
    statuses = " or ".join(sorted({test.status for test in tests}))
    return f"{len(tests):,} {statuses} tests" if tests else "no test"
