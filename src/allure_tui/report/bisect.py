"""`allure-tui bisect`, as text and JSON. The explorer shows the same lines."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from allure_tui.analysis.lanes import restarts_the_worker
from allure_tui.execute.bisect import Bisection, Conclusion, Observation, Outcome
from allure_tui.execute.pytest_command import is_of_pytest
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import GLYPHS, Line, Span, plural, some
from allure_tui.report.neighbours import alongside_lines
from allure_tui.report.parts import attempt_line
from allure_tui.report.section import heading

_MOST_ALONGSIDE = 20
_WORDS: dict[Outcome, Span] = {
    "polluted": ("POLLUTED", "failed"),
    "fails-alone": ("FAILS ALONE", "failed"),
    "flaky": ("FLAKY", "flip"),
    "not-reproduced": ("NOT REPRODUCED", "warning"),
}
_WHY_NO_COMMAND = (
    "There is no short command, since a bare pytest with their node ids did not show the failure. "
    "Your command may set up a folder or a variable, or a plugin may reorder the tests."
)
_ONLY_SOME_MODULES = (
    "Only the modules of these tests were imported. If it fails when pytest -k chooses it from the whole suite, "
    "another module pollutes as it is imported."
)
_WHAT_A_PLAN_CANNOT_DO = (
    "A test plan chooses tests with all their variants, but not their order, their worker or their retries. "
    "Give the command one worker, no shuffling and no retries."
)


def opening(bisection: Bisection) -> str:
    """Say what is about to be tried, and what limits that."""
    lane = bisection.lane
    tests = plural(len(bisection.earlier), "test")
    if lane and lane.thread:
        sentences = [f"{bisection.failure.name} failed after {tests} on {lane.name}."]
    else:
        sentences = [f"{bisection.failure.name} failed after up to {tests}: the results name no worker."]
    if not is_of_pytest(bisection.failure):
        sentences.append(_WHAT_A_PLAN_CANNOT_DO)
    if any(map(restarts_the_worker, bisection.earlier)):
        sentences.append("Playwright restarted that worker after each failure, so not all of them shared its process.")
    return " ".join(sentences)


def observation_line(number: int, observation: Observation) -> Line:
    before, result, is_the_same = observation
    outcome: str = result.status
    role = result.status
    if is_the_same:
        outcome = role = "failed"
    elif result.went_wrong:
        outcome = "failed in another way"
        role = "broken"
    return [(f"run {number:>2}  ", "dim"), (f"{GLYPHS[role]} {outcome}", role), (f" {_after(before)}", "text")]


def _after(before: Sequence[Attempt]) -> str:
    if len(before) > 2:
        return f"after {plural(len(before), 'test')}"
    return f"after {' and '.join(test.name for test in before)}" if before else "alone"


def conclusion_lines(bisection: Bisection) -> Iterator[Line]:
    assert bisection.conclusion
    yield attempt_line(bisection.failure, indent="")
    yield [(f"  {bisection.failure.headline}", "text")]
    yield []
    yield [_WORDS[bisection.conclusion.outcome], (f"  {_evidence(bisection, bisection.conclusion)}", "text")]
    yield from map(attempt_line, bisection.polluters)
    for caveat in _caveats(bisection):
        yield []
        yield [(caveat, "warning")]

    if bisection.command:
        yield from heading("To see it fail" if bisection.conclusion.outcome != "flaky" else "To try it again")
        yield [(shlex.join(bisection.command), "accent")]
    if bisection.conclusion.outcome == "not-reproduced":
        alongside = list(alongside_lines(bisection.failure, bisection.lanes, _MOST_ALONGSIDE))
        yield from alongside or [[("No other test is known to have run at the same time.", "text")]]
    yield []
    yield [(plural(bisection.trials.count, "run"), "dim")]


def _evidence(bisection: Bisection, conclusion: Conclusion[Attempt]) -> str:
    outcome, before, is_narrowed = conclusion
    alone = f"in {_how_often(bisection, [])} alone"
    if outcome == "fails-alone":
        return f"The failure came back {alone}. It needs no other test."
    if outcome == "not-reproduced":
        in_order = f", and in {_how_often(bisection, bisection.earlier)} in the recorded order"
        return f"The failure came back {alone}{in_order if bisection.earlier else ''}."
    if outcome == "flaky" and not before:
        return f"The failure came back {alone}, so no other test is to blame."
    if outcome == "flaky":
        others = [each.is_the_same_failure for each in bisection.observations if each.before]
        after_others = f"in {sum(others)} of {plural(len(others), 'run')} after other tests"
        return f"The failure came back {alone}, and {after_others}, but not reliably after any. None is to blame."

    came_back = f"The failure came back in {_how_often(bisection, before)}"
    if not is_narrowed:
        return f"{came_back} {_after(before)}, and {alone}. It takes too many of them to name."
    if len(before) == 1:
        return f"{came_back} after this test, and {alone}:"
    return f"{came_back} after these tests, and never with one of them left out:"


def _how_often(bisection: Bisection, before: Sequence[Attempt]) -> str:
    failed = [each.is_the_same_failure for each in bisection.observations if list(each.before) == list(before)]
    return f"{sum(failed)} of {plural(len(failed), 'run')}"


def _caveats(bisection: Bisection) -> Iterator[str]:
    assert bisection.conclusion
    others = [each for each in bisection.observations if each.result.went_wrong and not each.is_the_same_failure]
    if others:
        before, result, _ = others[0]
        yield f"In {plural(len(others), 'run')} it failed in another way, first {_after(before)}: {result.headline}"
    if missing := [test.name for test in bisection.earlier if test in bisection.not_found]:
        yield f"The command did not run {plural(len(missing), 'earlier test')}: {some(missing)}."
    if bisection.conclusion.outcome == "polluted" and not bisection.command:
        yield _WHY_NO_COMMAND
    if bisection.conclusion.outcome == "not-reproduced":
        yield _ONLY_SOME_MODULES if is_of_pytest(bisection.failure) else _WHAT_A_PLAN_CANNOT_DO


def bisect_document(bisection: Bisection) -> dict[str, Any]:
    assert bisection.conclusion
    return {
        "outcome": bisection.conclusion.outcome,
        "test": _test(bisection.failure),
        "polluters": list(map(_test, bisection.polluters)),
        "command": bisection.command,
        "runs": bisection.trials.count,
        "overlapping": [_test(test) for test, _ in bisection.lanes.alongside(bisection.failure)],
        "warnings": list(_caveats(bisection)),
    }


def _test(test: Attempt) -> dict[str, Any]:
    return {"name": test.name, "full_name": test.full_name or None}
