"""`allure-tui bisect`, as text and JSON. The explorer shows the same lines."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from allure_tui.analysis.lanes import restarts_the_worker
from allure_tui.execute.bisect import Bisection, Conclusion, Outcome
from allure_tui.execute.experiments import Observation, paths_among, tests_among
from allure_tui.execute.leaks import Leak
from allure_tui.execute.pytest_command import is_of_pytest
from allure_tui.execute.suspects import Module, Suspect
from allure_tui.model.text import GLYPHS, Line, Span, plural, some
from allure_tui.report.neighbours import alongside_lines
from allure_tui.report.parts import attempt_line
from allure_tui.report.section import Listing, Quoted, heading, row_lines

_MOST_ALONGSIDE = 20
_MOST_OTHERS = 10
_WORDS: dict[Outcome, Span] = {
    "polluted": ("POLLUTED", "failed"),
    "brittle": ("BRITTLE", "failed"),
    "fails-alone": ("FAILS ALONE", "failed"),
    "flaky": ("FLAKY", "flip"),
    "not-reproduced": ("NOT REPRODUCED", "warning"),
}
_WHY_NO_COMMAND = (
    "There is no short command, since a bare pytest with their node ids did not show the failure. "
    "Your command may set up a folder or a variable, or a plugin may reorder the tests."
)
_MAY_BE_A_FILE = "A file or a database that an earlier run left behind could still be the cause."
_NOTHING_LEAKED = (
    "No difference was found in your modules, the environment or the files here. "
    "Look at what lies outside, such as a database, a server or a library's own state."
)
_WHAT_A_PLAN_CANNOT_DO = (
    "A test plan chooses tests with all their variants, but not their order, their worker or their retries. "
    "Give the command one worker, no shuffling and no retries."
)


def opening(bisection: Bisection) -> str:
    """Say what is about to be tried, and what limits that."""
    lane = bisection.lane
    tests = plural(len(bisection.earlier), "test")
    if not bisection.earlier:
        sentences = [f"No test is known to have run before {bisection.failure.name}."]
    elif lane and lane.thread:
        sentences = [f"{bisection.failure.name} failed after {tests} on {lane.name}."]
    else:
        sentences = [f"{bisection.failure.name} failed after up to {tests}: the results name no worker."]
    if not is_of_pytest(bisection.failure):
        sentences.append(_WHAT_A_PLAN_CANNOT_DO)
    if any(map(restarts_the_worker, bisection.earlier)):
        sentences.append("Playwright restarted that worker after each failure, so not all of them shared its process.")
    return " ".join(sentences)


def observation_line(observation: Observation) -> Line:
    result = observation.result
    outcome: str = result.status
    role = result.status
    if observation.is_the_same_failure:
        outcome = role = "failed"
    elif result.went_wrong:
        outcome = "failed in another way"
        role = "broken"
    number = f"run {observation.number:>2}  "
    return [(number, "dim"), (f"{GLYPHS[role]} {outcome}", role), (f" {_after(observation.before)}", "text")]


def _after(before: Sequence[Suspect]) -> str:
    tests = [test.name for test in tests_among(before)]
    paths = paths_among(before)
    parts = [f"importing {_few(paths, 'module')}"] if paths else []
    parts += [_few(tests, "test")] if tests else []
    return f"after {' and '.join(parts)}" if parts else "alone"


def _few(names: list[str], noun: str) -> str:
    return plural(len(names), noun) if len(names) > 2 else " and ".join(names)


def conclusion_lines(bisection: Bisection) -> Iterator[Line]:
    conclusion = bisection.conclusion
    assert conclusion
    yield attempt_line(bisection.failure, indent="")
    yield [(f"  {bisection.failure.headline}", "text")]
    yield []
    yield [_WORDS[conclusion.outcome], (f"  {_evidence(bisection, conclusion)}", "text")]
    culprits = [*bisection.culprits("polluted"), *bisection.culprits("brittle")]
    yield from map(_suspect_line, culprits)
    if culprits:
        yield from _leak_lines(bisection, conclusion)
    if others := conclusion.also_explains:
        yield from heading(f"The same explains {plural(len(others), 'other failure')}")
        lines = [attempt_line(other, indent="") for other in others[:_MOST_OTHERS]]
        yield from row_lines([Listing(lines, len(others), "test")], indent="  ")
    for caveat in _caveats(bisection):
        yield []
        yield [(caveat, "warning")]

    if bisection.command:
        yield from heading("To see it fail" if conclusion.outcome != "flaky" else "To try it again")
        yield [(shlex.join(bisection.command), "accent")]
    if conclusion.outcome == "not-reproduced":
        alongside = list(alongside_lines(bisection.failure, bisection.lanes, _MOST_ALONGSIDE))
        yield from alongside or [[("No other test is known to have run at the same time.", "text")]]
    yield []
    yield [(plural(bisection.trials.count, "run"), "dim")]


def _suspect_line(suspect: Suspect) -> Line:
    if isinstance(suspect, Module):
        return [("  ", "text"), (Quoted(suspect.path), "text")]
    return attempt_line(suspect) if suspect.file_name else [("  ", "text"), (Quoted(suspect.full_title), "text")]


def _leak_lines(bisection: Bisection, conclusion: Conclusion) -> Iterator[Line]:
    if not (conclusion.leaked or is_of_pytest(bisection.failure)):
        return
    yield from heading("What leaked" if conclusion.outcome == "polluted" else "What that sets up")
    yield from map(_leak_line, conclusion.leaked)
    if not conclusion.leaked:
        yield [(f"  {_NOTHING_LEAKED}", "text")]


def _leak_line(leak: Leak) -> Line:
    before = "absent" if leak.before is None else leak.before
    after = "absent" if leak.after is None else leak.after
    return [("  ", "text"), (Quoted(leak.what), "strong"), (": ", "text"), (Quoted(f"{before} → {after}"), "text")]


def _evidence(bisection: Bisection, conclusion: Conclusion) -> str:
    alone = f"in {_how_often(bisection, [])} alone"
    others = [each for each in bisection.observations if each.before]
    if conclusion.outcome == "fails-alone":
        most = max(others, key=lambda each: len(tests_among(each.before)), default=None)
        tried = f" It did not pass {_after(most.before)} either." if most else " No other test was tried before it."
        return f"The failure came back {alone}.{tried}"
    if conclusion.outcome == "not-reproduced":
        tried = f", and in none of {plural(len(others), 'run')} {_what_else_was_tried(bisection)}" if others else ""
        return f"The failure came back {alone}{tried}."
    if conclusion.outcome == "flaky" and not others:
        return f"The failure came back {alone}, so no other test is to blame."
    if conclusion.outcome == "flaky":
        failures = sum(each.is_the_same_failure for each in others)
        after_others = f"in {failures} of {plural(len(others), 'run')} after others"
        return f"The failure came back {alone}, and {after_others}, but no test decides it. None is to blame."

    before = conclusion.before
    with_them = f"in {_how_often(bisection, before)}"
    if not conclusion.is_narrowed:
        return f"The failure came back {with_them} {_after(before)}, and {alone}. It takes too many of them to name."
    these = _these(before)
    if conclusion.outcome == "brittle":
        return f"The failure came back {alone}, and {with_them} after {these}, which it needs:"
    if len(before) == 1:
        return f"The failure came back {with_them} after {these}, and {alone}:"
    return f"The failure came back {with_them} after {these}, and never with one of them left out:"


def _what_else_was_tried(bisection: Bisection) -> str:
    ways = ["in the recorded order"] if bisection.earlier else []
    ways += ["with every module imported"] if is_of_pytest(bisection.failure) else []
    return " or ".join(ways)


def _these(suspects: Sequence[Suspect]) -> str:
    if len(suspects) == 1:
        return "importing this module" if paths_among(suspects) else "this test"
    return "these" if paths_among(suspects) else "these tests"


def _how_often(bisection: Bisection, before: Sequence[Suspect]) -> str:
    failed = [each.is_the_same_failure for each in bisection.observations if list(each.before) == list(before)]
    return f"{sum(failed)} of {plural(len(failed), 'run')}"


def _caveats(bisection: Bisection) -> Iterator[str]:
    assert bisection.conclusion
    outcome = bisection.conclusion.outcome
    others = [each for each in bisection.observations if each.result.went_wrong and not each.is_the_same_failure]
    if others:
        first = f"first {_after(others[0].before)}: {others[0].result.headline}"
        yield f"In {plural(len(others), 'run')} it failed in another way, {first}"
    missing = [test.name for test in bisection.earlier if test in bisection.not_found]
    if missing and outcome not in ("polluted", "brittle"):
        yield f"The command did not run {plural(len(missing), 'earlier test')}: {some(missing)}."
    if outcome == "polluted" and not bisection.command:
        yield _WHY_NO_COMMAND
    if outcome == "not-reproduced" and not is_of_pytest(bisection.failure):
        yield _WHAT_A_PLAN_CANNOT_DO
    if outcome == "fails-alone" and bisection.rewritten:
        yield (
            f"The tests wrote to {some(bisection.rewritten)}, which was here before the search and was left in place. "
            "If another test has left it behind, that may be the cause. Remove it, and bisect again."
        )
    elif outcome == "fails-alone":
        yield _MAY_BE_A_FILE
    elif outcome == "flaky" and bisection.rewritten:
        yield f"Something wrote to {some(bisection.rewritten)} during the search, which may have changed later runs."


def cause_found_by(bisection: Bisection) -> str:
    """Return the answer in a line that can head the failures which it explains, or nothing if there is none."""
    if polluters := bisection.culprits("polluted"):
        return f"Polluted by {_few([each.name for each in polluters], 'test')}"
    needs = bisection.culprits("brittle")
    return f"Needs {_few([each.name for each in needs], 'test')} first" if needs else ""


def bisect_document(bisection: Bisection) -> dict[str, Any]:
    conclusion = bisection.conclusion
    assert conclusion
    return {
        "outcome": conclusion.outcome,
        "test": _test(bisection.failure),
        "polluters": list(map(_test, bisection.culprits("polluted"))),
        "needs": list(map(_test, bisection.culprits("brittle"))),
        "leaked": [leak._asdict() for leak in conclusion.leaked],
        "also_explains": list(map(_test, conclusion.also_explains)),
        "command": bisection.command,
        "runs": bisection.trials.count,
        "overlapping": [_test(test) for test, _ in bisection.lanes.alongside(bisection.failure)],
        "warnings": list(_caveats(bisection)),
    }


def _test(test: Suspect) -> dict[str, Any]:
    return {"name": test.name, "full_name": test.full_name or None}
