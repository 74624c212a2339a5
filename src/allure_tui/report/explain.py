"""`allure-tui explain`, as text: the answer, its reason and the fix. The explorer shows the same lines."""

from collections.abc import Iterator

from allure_tui.gate.rules import peers_of
from allure_tui.model.attempt import FROM_A_DUMP, Attempt
from allure_tui.replay.advice import suggestion, unsafe_fast_rules
from allure_tui.replay.explanation import Explanation
from allure_tui.report.gate import offender_lines
from allure_tui.report.parts import and_more, attempt_line, heading, message_lines
from allure_tui.report.story import WHAT_IF, Risk, cause, false_red_sentence, headline, odds_sentence
from allure_tui.text import Line, duration


def explain_lines(explanation: Explanation, most: int = 5) -> Iterator[Line]:
    """The whole explanation. `most` is the number of tests that a list shows."""
    replay = explanation.replay
    risk = Risk.of(explanation)
    word, role, sentence = headline(replay, replay.size, risk)
    yield [(word, role), (f"  {sentence}", "strong")]
    if ours := [rule.name for rule in explanation.run.rules if not rule.in_allure]:
        yield [(f"Allure has no {' or '.join(ours)}, so what follows is about its gate without that.", "text")]
    if not explanation.final_passed:
        yield from _real_failure(explanation)
    if explanation.run.rules_assumed:
        yield from _what_if(explanation, risk)
    elif explanation.final_passed and explanation.verdict.gaps and risk.can_disagree:
        yield [(f"As far as it was judged, the run passes; {false_red_sentence(risk)}", "text")]
    if explanation.run.has_reports:
        yield from _of_reports(explanation)
    elif explanation.decided_by_a_tie:
        yield [("Attempts with equal starts make the final verdict itself depend on the order of the files.", "text")]
    if explanation.final_passed and risk.can_disagree and not explanation.is_misread:
        yield from _why(explanation, most)
    yield from _fix(explanation, risk)
    yield from _detail(explanation, risk)


def _real_failure(explanation: Explanation) -> Iterator[Line]:
    """The tests behind the first breach that has any."""
    for breach in explanation.verdict.breaches:
        if breach.offenders and breach.rule.in_allure:
            yield from offender_lines(explanation.run, breach)
            break
    if not explanation.can_disagree and not explanation.run.rules_assumed:
        yield [("Allure's gate is rightly red, whatever the order of the files.", "text")]


def _of_reports(explanation: Explanation) -> Iterator[Line]:
    if explanation.is_misread:
        colour = "red" if explanation.final_passed else "green"
        misreads = (
            "knows no start for the results in these reports"
            if explanation.decided_by_a_tie
            else "misreads the reports"
        )
        yield [(f"FALSE {colour.upper()}", "warning"), (f"  Allure {misreads}.", "strong")]
        yield [("No change to fastFail mends that. Use allure-tui gate in place of Allure's.", "text")]
    if any(attempt.marks & FROM_A_DUMP for attempt in explanation.run.store.attempts):
        yield [("allure quality-gate reads no dumps. This replay takes each for one file of results.", "text")]


def _what_if(explanation: Explanation, risk: Risk) -> Iterator[Line]:
    """What the assumed rule would make of a run that was given none."""
    answer = false_red_sentence(risk)
    if not explanation.final_passed:
        answer = "It should be red." if risk.can_disagree else "It would be red, and rightly so."
    yield []
    yield [(WHAT_IF, "dim")]
    yield [(answer, "text")]
    path = explanation.run.setup.unrun_config
    if path:
        yield [(f"For your own rules, add --config {path}.", "warning")]


def _why(explanation: Explanation, most: int) -> Iterator[Line]:
    """The rules that can trip on a run that passes, and the attempts that trip them."""
    rules = explanation.risky_rules or unsafe_fast_rules(explanation.run)
    if not rules:
        return
    yield from heading("Why")
    for rule in dict.fromkeys(rules):
        groups = len(peers_of(rule, explanation.run.rules))
        reason = f"{groups} groups with no id of their own add to one total" if groups > 1 else rule.risk
        yield [(f"  {rule.name} fast-fails, and {reason}.", "text")]
    suspects = explanation.suspects(rules)
    breach = explanation.replay.breach
    if breach and not suspects:
        yield [(f"  {cause(explanation.replay, breach)}", "text")]
    for suspect in suspects[:most]:
        attempt = explanation.arranger.run.store.attempts[suspect]
        survivor = explanation.test_of(suspect).survivor
        yield attempt_line(attempt, _retraction(attempt, survivor))
        yield from message_lines(attempt)
    yield from and_more(len(suspects), most)


def _retraction(attempt: Attempt, survivor: Attempt) -> Line:
    """How the test ended, and how long after this attempt."""
    if attempt is survivor:
        return []
    outcome = survivor.resolution or survivor.status
    if attempt.stop is None or survivor.stop is None or survivor.stop < attempt.stop:
        return [(f"  then {outcome}", "dim")]
    return [(f"  {outcome} {duration(survivor.stop - attempt.stop)} later", "dim")]


def _fix(explanation: Explanation, risk: Risk) -> Iterator[Line]:
    """How to change a gate that could stop a passing run, this one or a later one."""
    run = explanation.run
    unsafe = unsafe_fast_rules(run)
    if not unsafe or explanation.is_misread:
        return
    is_at_risk = explanation.final_passed and risk.can_disagree
    if run.rules_assumed and (run.setup.unrun_config or not is_at_risk):
        return
    if is_at_risk:
        yield from heading("The fix")
    else:
        yield from heading("To keep a passing run from going red")
        for rule in unsafe:
            yield [(f"  {rule.name} is not safe to fast-fail: {rule.safety(run).reason}.", "text")]
    instruction, lines = suggestion(run)
    yield [("  Use allure-tui gate in place of Allure's, or change the gate.", "text")]
    yield [(f"  {instruction}", "text")]
    if lines:
        yield []
    for line in lines:
        yield [(line, "accent")]


def _detail(explanation: Explanation, risk: Risk) -> Iterator[Line]:
    """The replay, which alone depends on --order and --batch."""
    replay = explanation.replay
    if not (replay.breach or risk.can_disagree):
        return
    stop = f"can stop at arrival {replay.breach.position:,}" if replay.breach else "does not stop early"
    replayed = f"Replayed by {explanation.order} in batches of {explanation.batch:,}, it {stop}."
    yield []
    yield [(f"{replayed} {odds_sentence(explanation.odds)}", "dim")]
