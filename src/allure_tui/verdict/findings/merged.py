"""Findings about attempts that Allure merges into one test, though they may not be retries."""

from collections import Counter
from collections.abc import Iterator

from allure_tui.model import scan
from allure_tui.model.attempt import NO_START, Attempt
from allure_tui.model.executions import Execution
from allure_tui.model.signs import are_in_one_report
from allure_tui.model.store import Test
from allure_tui.model.text import clock, plural
from allure_tui.verdict.findings.finding import Case, Finding
from allure_tui.verdict.run import Run

_Reasons = list[tuple[Test, str]]
_MOST_DESCRIBED = 10
_OF_MISMATCHES = ("merged-different-tests", "merged-across-label", "written-twice")
_TWO_READINGS = (
    "If a job was retried, put its second results in a folder whose name ends in -attempt-2. "
    "If these are the jobs of a matrix, give each job's results a label and pass --env-label"
)


def merged_different_tests(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "merged-different-tests"):
        yield Finding(
            code="merged-different-tests",
            happened=f"Tests that look different have the same identity, in {plural(len(cases), 'group')}",
            effect="Allure treats these tests as one, and keeps only the last result",
            fix="Give each test its own Allure id, full name or text parameter",
            cases=cases,
        )


def merged_across_label(run: Run) -> Iterator[Finding]:
    code = "merged-across-label"
    cases = _cases(run, code)
    if not cases:
        return
    [(label, _)] = Counter(_labels_of_settings(run) or [""]).most_common(1)
    yield Finding(
        code="merged-across-label",
        happened=f"{plural(len(cases), 'test')} ran in several settings, and Allure takes those runs for retries",
        effect="Only the run that started last is counted",
        fix=_how_to_part(label, run),
        cases=cases,
    )


def _how_to_part(label: str, run: Run) -> str:
    if not label:
        return "Do not mark a parameter that names a setting as excluded"
    options = run.setup.options
    flag_is_free = not (options.env_label or options.environment or options.environment_name)
    if flag_is_free and run.store.dialect.splits_environments:
        return f"Pass --env-label {label} to count each setting. For Allure, define environments or add a parameter"
    return f"Give each result its {label} as a parameter too"


def ran_after_passing(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "ran-after-passing"):
        yield Finding(
            code="ran-after-passing",
            happened=f"{plural(len(cases), 'test')} ran again after passing, as data rows, instances or repeats do",
            effect="Allure treats these runs as one test and keeps only the last, so a failure looks retried",
            fix="Give each row, instance or repeat a text parameter of its own",
            cases=cases,
        )


def unconfirmed_retry(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "unconfirmed-retry"):
        yield Finding(
            code="unconfirmed-retry",
            happened=f"The reports repeat the name of {plural(len(cases), 'failed test')}, with no sign of a retry",
            effect="Only the last result is counted, though it may belong to another test or data row",
            fix="Give each test its own name. If they are retries, pass --allow unconfirmed-retry",
            cases=cases,
        )


def written_twice(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "written-twice"):
        yield Finding(
            code="written-twice",
            happened=f"One attempt was written twice, for {plural(len(cases), 'test')}",
            effect="The counts are right, but the copy looks like a retry, and a fast-fail rule may count it",
            fix="Register Allure's listener once: most adapters register it themselves",
            cases=cases,
        )


def skip_hides_failure(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "skip-hides-failure"):
        yield Finding(
            code="skip-hides-failure",
            happened=f"{plural(len(cases), 'test')} failed, but ended up as skipped or unknown",
            effect="The failure is not in the counts, though no retry passed",
            fix="Find out why the retry did not run, and make that cause fail the test",
            cases=cases,
        )


def tied_start(run: Run) -> Iterator[Finding]:
    tests = scan.retried_tests_whose(run.store, _repeat_a_start)
    if cases := _cases(run, "tied-start", [(test, text) for test in tests if (text := _tie_in(test))]):
        yield Finding(
            code="tied-start",
            happened=f"The last attempts of {plural(len(cases), 'test')} have the same start time, or none",
            effect="The attempt that is read last counts, so the counts depend on file names",
            fix="Make the adapter write a start time for each attempt, or the runner a timestamp for each suite",
            cases=cases,
        )


def _repeat_a_start(attempts: list[Attempt]) -> bool:
    """Tell whether two of the attempts have the same start. That is rare, and quicker to check than a real tie."""
    if are_in_one_report(attempts):  # which gives their order
        return False
    return len({attempt.start for attempt in attempts}) < len(attempts)


def _tie_in(test: Test) -> str:
    """Describe the tie if an attempt with another status is as new as the one that counts. Otherwise return ""."""
    survivor = test.survivor
    contenders = test.contenders
    if survivor.shares_its_file:  # within a report, the order is that of the attempts
        contenders = list({attempt.file: attempt for attempt in contenders}.values())
    rival = next((attempt for attempt in contenders if attempt.status != survivor.status), None)
    if not rival or any(attempt.marks & NO_START for attempt in test.attempts):
        return ""
    return f"{survivor.status} was read after {rival.status}"


def missing_start(run: Run) -> Iterator[Finding]:
    reasons = []
    for test in scan.retried_tests_whose(run.store, lambda attempts: any(map(_lacks_a_start, attempts))):
        is_a_tie_of_reports = all(attempt.shares_its_file and attempt.start is None for attempt in test.attempts)
        if test.retries_status_change and not is_a_tie_of_reports:
            timeless = next(filter(_lacks_a_start, test.attempts))
            reasons.append((test, f"a {timeless.status} attempt has no start, and {test.survivor.status} is shown"))
    if cases := _cases(run, "missing-start", reasons):
        yield Finding(
            code="missing-start",
            happened=f"A start time is missing, so the last attempt of {plural(len(cases), 'test')} is in doubt",
            effect=(
                "The wrong attempt may be counted. Without a start, Allure 3 goes by the stop time "
                "or else takes the attempt for the newest, and Allure 2 takes it for the oldest"
            ),
            fix="Make the adapter write a start time in every result",
            cases=cases,
        )


def _lacks_a_start(attempt: Attempt) -> bool:
    return attempt.start is None or bool(attempt.marks & NO_START)


def _labels_of_settings(run: Run) -> list[str]:
    code = "merged-across-label"
    of_failures = [fate.label for fate in run.ledger.hidden if fate.code == code]
    return sorted(of_failures + [mismatch.label for _, mismatch in run.repeats.mismatches if mismatch.code == code])


def _cases(run: Run, code: str, others: _Reasons | None = None) -> list[Case]:
    """Return one case for each test that has a mismatch or a doubt with this code, or that is listed in `others`."""
    mismatches = run.repeats.mismatches if code in _OF_MISMATCHES else []
    reasons = (others or []) + [(test, each.text) for test, each in mismatches if each.code == code]
    cases = {test.survivor: Case(f"{test.survivor.full_title}: {text}", test.attempts) for test, text in reasons}
    hidden = {fate.survivor for fate in run.ledger.hidden if fate.code == code}
    for fate in (*run.repeats.fates.values(), *run.ledger.hidden):
        if fate.code == code and fate.kind == "in doubt" and (survivor := fate.survivor):
            attempts = list(dict.fromkeys(filter(None, (fate.retry and fate.failure, fate.retry, survivor))))
            case = cases.setdefault(survivor, Case(f"{survivor.full_title}: {fate.evidence}", attempts))
            case.hides_failure = survivor in hidden
    return list(cases.values())


def several_runs(run: Run) -> Iterator[Finding]:
    """Report results from more than one run. Legs in separate folders count only if they leave a failure in doubt."""
    doubts = _cases(run, "several-runs")
    rounds = _rounds(run)
    if len(rounds) < 2 and not doubts:
        return
    executions = run.repeats.executions
    last_run = len(executions.run_starts)
    stale = [each for each in run.store.survivors() if executions.run_of(each) < last_run] if last_run else []
    stale.sort(key=lambda survivor: not survivor.failing)
    cases = doubts + [Case(f"{each.full_title}: {each.status}, in an old run only", [each]) for each in stale]
    survivors = set(run.store.survivors())
    if superseded := [attempt for attempts in rounds[:-1] for attempt in attempts if attempt not in survivors]:
        text = f"{plural(len(superseded), 'earlier result')} now shown as retries"
        cases.append(Case(text, file=superseded[0].file))
    notes = [_describe(attempts) for attempts in rounds[-_MOST_DESCRIBED:]] if len(rounds) > 1 else []
    if len(rounds) > _MOST_DESCRIBED:
        notes.insert(0, plural(len(rounds) - _MOST_DESCRIBED, "earlier run"))
    yield Finding(
        code="several-runs",
        happened=f"The results come from {max(2, len(rounds)):,} runs",
        effect=f"The counts include {plural(len(stale), 'test')} that the last run did not have"
        if stale
        else "Only the last result of each test is counted",
        fix="Give each run a folder of its own, and pass the earlier ones with --past" if last_run else _TWO_READINGS,
        cases=cases,
        notes=notes,
    )


def _rounds(run: Run) -> list[list[Attempt]]:
    """Return the attempts of each run, and of each time that the suite ran again in one folder, oldest first."""
    reruns = run.repeats.reruns
    if not (reruns.repeated_by or reruns.executions.run_starts):
        return []
    turns: Counter[Execution] = Counter()
    rounds: dict[tuple[int, int], list[Attempt]] = {}
    for execution in reruns.executions.all:
        if later := reruns.repeated_by.get(execution):
            turns[later] = max(turns[later], turns[execution] + 1)
        rounds.setdefault((execution.place.run, turns[execution]), []).extend(execution.attempts)
    return [rounds[number] for number in sorted(rounds)]


def _describe(attempts: list[Attempt]) -> str:
    start = min((attempt.start for attempt in attempts if attempt.start), default=0)
    stop = max(attempt.stop or 0 for attempt in attempts)
    return f"{clock(start)} to {clock(stop)}: {plural(len(attempts), 'result')}"
