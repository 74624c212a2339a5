"""Attempts that share a key and are not simply retries, and survivors that are in doubt."""

from collections import Counter
from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import IN_A_REPORT, NO_START, Attempt
from allure_tui.retries import scan
from allure_tui.retries.repeats import Oddity
from allure_tui.retries.signals import are_in_one_report
from allure_tui.retries.store import RetryStore, Test
from allure_tui.run.run import Run
from allure_tui.text import clock, plural

_Reasons = list[tuple[Test, str]]
_MOST_DESCRIBED = 10


def merged_different_tests(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "merged-different-tests"):
        yield Finding(
            code="merged-different-tests",
            happened=f"What look like different tests share one key, in {plural(len(cases), 'group')}",
            effect="Only the newest of each group is counted, and the others pass for its retries",
            fix="Give each test its own Allure id, full name or text parameter",
            cases=cases,
        )


def merged_across_label(run: Run) -> Iterator[Finding]:
    code = "merged-across-label"
    cases = _cases(run, code)
    if not cases:
        return
    labels = sorted(oddity.label for _, oddity in _oddities(run, code))
    [(label, _)] = Counter(labels).most_common(1)
    yield Finding(
        code="merged-across-label",
        happened=f"Runs in different settings were merged as retries, in {plural(len(cases), 'test')}",
        effect="Only the run that started last is counted",
        fix=_how_to_part(label, run),
        cases=cases,
    )


def _how_to_part(label: str, run: Run) -> str:
    if not label:
        return "Judge each folder by itself, or pass one that is an earlier run with --past"
    options = run.setup.options
    flag_is_free = not (options.env_label or options.environment or options.environment_name)
    if flag_is_free and run.store.dialect.splits_environments:
        return f"Pass --env-label {label} to count each, and give Allure matching environments or a parameter"
    return f"Give each result its {label} as a parameter too"


def ran_after_passing(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "ran-after-passing"):
        yield Finding(
            code="ran-after-passing",
            happened=f"{plural(len(cases), 'test')} ran again after passing, as data rows, instances or repeats do",
            effect="They have one key, so only the last counts and the failure passes for a retried one",
            fix="Give each row, instance or repeat a text parameter of its own",
            cases=cases,
        )


def unconfirmed_retry(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "unconfirmed-retry"):
        yield Finding(
            code="unconfirmed-retry",
            happened=f"The reports repeat the name of {plural(len(cases), 'failed test')}, with no sign of a retry",
            effect="Only the last is counted, though it may be another test or data row",
            fix="Give each test its own name; if they are retries, pass --allow unconfirmed-retry",
            cases=cases,
        )


def written_twice(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "written-twice"):
        yield Finding(
            code="written-twice",
            happened=f"One attempt was written twice, for {plural(len(cases), 'test')}",
            effect="The counts are right, but each shows a retry that never ran, which a fast-fail rule may count",
            fix="Register Allure's listener once: most adapters register it themselves",
            cases=cases,
        )


def skip_hides_failure(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "skip-hides-failure"):
        yield Finding(
            code="skip-hides-failure",
            happened=f"A skipped or unknown attempt stands for the failure of {plural(len(cases), 'test')}",
            effect="The failure is not in the counts, though no retry passed",
            fix="Find out why the retry did not run, and make that cause fail the test",
            cases=cases,
        )


def tied_start(run: Run) -> Iterator[Finding]:
    tests = scan.retried_tests_whose(run.store, _repeat_a_start)
    if cases := _cases(run, "tied-start", [(test, text) for test in tests if (text := _tie_in(test))]):
        yield Finding(
            code="tied-start",
            happened=f"The newest attempts at {plural(len(cases), 'test')} have the same start, or none",
            effect="The one read last is counted, so file names decide the counts",
            fix="Make the adapter stamp each attempt with its own start, or the runner each suite with a timestamp",
            cases=cases,
        )


def _repeat_a_start(attempts: list[Attempt]) -> bool:
    """Whether two of them have one start. That is rare, and quicker to tell than which are the newest."""
    if are_in_one_report(attempts):  # which gives their order
        return False
    return len({attempt.start for attempt in attempts}) < len(attempts)


def _tie_in(test: Test) -> str:
    """Describe an attempt with another status that is as new as the survivor, if there is one."""
    survivor = test.survivor
    contenders = test.contenders
    if survivor.marks & IN_A_REPORT:  # within a report, the order is that of the attempts
        contenders = list({attempt.file: attempt for attempt in contenders}.values())
    rival = next((attempt for attempt in contenders if attempt.status != survivor.status), None)
    if not rival or any(attempt.marks & NO_START for attempt in test.attempts):
        return ""
    return f"{survivor.status} was read after {rival.status}"


def missing_start(run: Run) -> Iterator[Finding]:
    reasons = []
    for test in scan.retried_tests_whose(run.store, lambda attempts: any(map(_lacks_a_start, attempts))):
        is_a_tie_of_reports = all(attempt.marks & IN_A_REPORT and attempt.start is None for attempt in test.attempts)
        if test.retries_status_change and not is_a_tie_of_reports:
            timeless = next(filter(_lacks_a_start, test.attempts))
            reasons.append((test, f"a {timeless.status} attempt has no start, and {test.survivor.status} is shown"))
    if cases := _cases(run, "missing-start", reasons):
        yield Finding(
            code="missing-start",
            happened=f"A missing start decides the survivor of {plural(len(cases), 'test')}",
            effect=(
                "Allure 3 goes by the stop or else takes such an attempt for the newest, and Allure 2 for the oldest"
            ),
            fix="Make the adapter write a start in every result",
            cases=cases,
        )


def _lacks_a_start(attempt: Attempt) -> bool:
    return attempt.start is None or bool(attempt.marks & NO_START)


def _oddities(run: Run, code: str) -> list[tuple[Test, Oddity]]:
    of_failures = [(each.test, each.oddity) for each in run.repeats.unretried]
    return [(test, oddity) for test, oddity in run.repeats.oddities + of_failures if oddity.code == code]


def _cases(run: Run, code: str, others: _Reasons | None = None) -> list[Case]:
    """Make one case for each test that has this oddity, or is among the others."""
    reasons = (others or []) + [(test, oddity.text) for test, oddity in _oddities(run, code)]
    cases = {test.survivor: Case(f"{test.survivor.full_title}: {text}", test.attempts) for test, text in reasons}
    for hidden in run.hidden_failures:
        if hidden.code == code and (survivor := hidden.survivor):
            cases.setdefault(survivor, Case(f"{survivor.full_title}: {hidden.reason}", [survivor])).hides_failure = True
    return list(cases.values())


def several_runs(run: Run) -> Iterator[Finding]:
    store = run.store
    runs = run.repeats.runs.arrivals
    if not runs:
        return
    old_arrivals = [arrival for arrivals in runs[:-1] for arrival in arrivals]
    recent_tests = {store.test_of[arrival] for arrival in runs[-1]}
    stale_tests = {store.test_of[arrival] for arrival in old_arrivals} - recent_tests
    superseded = [store.attempts[arrival] for arrival in old_arrivals if store.test_of[arrival] in recent_tests]

    cases = _stale_cases(store, stale_tests)
    if superseded:
        cases.append(Case(f"{plural(len(superseded), 'old result')} now shown as retries", superseded))
    if stale_tests:
        effect = f"The counts include {plural(len(stale_tests), 'test')} that the last run did not have"
    else:
        effect = "The old attempts pass for retries, so a test can look flaky and a fast-fail rule may count them"
    notes = [_describe_run(store, arrivals) for arrivals in runs[-_MOST_DESCRIBED:]]
    if len(runs) > _MOST_DESCRIBED:
        notes.insert(0, plural(len(runs) - _MOST_DESCRIBED, "earlier run"))
    share_a_folder = any(map(run.repeats.runs.is_left_over, map(store.attempts.__getitem__, old_arrivals)))
    fix = "Give each run a directory of its own" if share_a_folder else "Judge each run by itself"
    yield Finding(
        code="several-runs",
        happened=f"The results come from {len(runs):,} runs",
        effect=effect,
        fix=f"{fix}, and pass the earlier ones with --past",
        cases=cases,
        notes=notes,
    )


def _stale_cases(store: RetryStore, test_numbers: set[int]) -> list[Case]:
    """A case for each of these tests, failures first."""
    tests = [store.test(number) for number in sorted(test_numbers)]
    tests.sort(key=lambda test: not test.survivor.failing)
    return [
        Case(f"{test.survivor.full_title}: {test.survivor.status}, in an old run only", test.attempts) for test in tests
    ]


def _describe_run(store: RetryStore, arrivals: list[int]) -> str:
    start = store.attempts[arrivals[0]].start or 0
    stop = max(store.attempts[arrival].stop or 0 for arrival in arrivals)
    return f"{clock(start)} to {clock(stop)}: {plural(len(arrivals), 'result')}"
