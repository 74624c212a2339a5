"""`allure-tui explain`, as text: the answer, its reason and the fix. The explorer shows the same lines."""

from collections.abc import Iterator

from allure_tui.model.attempt import Attempt
from allure_tui.model.text import Line, duration
from allure_tui.replay.advice import suggestion, unsafe_fast_rules
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.stopping import Stop
from allure_tui.report.gate import offender_rows
from allure_tui.report.parts import attempt_item, message_lines
from allure_tui.report.section import Listing, heading, row_lines
from allure_tui.report.story import ORDER_IS_LOST, WHAT_IF, Risk, cause, false_red_sentence, headline, order_in_words
from allure_tui.report.verdict import Headline, doubt_lines, rules_unknown
from allure_tui.verdict.rules import peers_of
from allure_tui.verdict.run import Run

_HOW_IT_STOPS = "allure run kills the tests as soon as a fast-fail rule breaks, and a retry that is under way is lost."
_HOW_TO_FIND_OUT = (
    'To find out, look for "process terminated" in the job\'s log, with no closing summary from the runner before it. '
    "Or pass the report that allure run made, which records it. If Allure did not run the tests, the failure is real."
)


def explain_lines(explanation: Explanation, most: int = 5) -> Iterator[Line]:
    """Yield the whole explanation. `most` is the number of tests that a list shows."""
    replay = explanation.replay
    risk = Risk.of(explanation)
    run = explanation.run
    verdict = explanation.verdict
    found = headline(replay, replay.size, risk)
    script = run.setup.untrusted_path if run.rules_assumed else ""
    if script:
        unseen = f"The rules in {script} were not seen, because it is code. If you trust it, add --config {script}."
        yield _emphasised(rules_unknown(unseen))
        yield [(found.sentence, "text")]
    else:
        yield _emphasised(found)
    if risk.stop:
        yield from _about_the_stop(risk.stop)
    yield from doubt_lines(verdict, most)
    if ours := [rule.name for rule in run.rules if not rule.in_allure]:
        yield [(f"Allure has no {' or '.join(ours)}, so what follows is about the other rules.", "text")]
    if not explanation.final_passed:
        yield from _real_failure(explanation)
    if run.rules_assumed and not risk.stop:
        yield from _what_if(explanation, risk)
    elif explanation.final_passed and verdict.word == "incomplete" and risk.can_disagree:
        yield [(f"As far as it was judged, the run passes. {false_red_sentence(risk)}", "text")]
    yield from _where_allure_is_wrong(explanation)
    if explanation.final_passed and risk.can_disagree and not explanation.is_misread:
        yield from _why(explanation, most)
    yield from _fix(explanation, risk)
    yield from _detail(explanation, risk)


def _emphasised(found: Headline) -> Line:
    return [(found.word, found.role), (f"  {found.sentence}", "strong")]


def _about_the_stop(stop: Stop) -> Iterator[Line]:
    """Say how we know that Allure stopped the run, or how to find out."""
    if not stop.is_certain:
        yield [(f"The run ends at a failure that has no retry. {_HOW_IT_STOPS}", "text")]
        yield [(_HOW_TO_FIND_OUT, "text")]
        return
    yield [("The report records that the test command was killed, so later tests may be missing.", "text")]
    if stop.cut_off:
        yield [(f"{_HOW_IT_STOPS} To see whether a retry passes, run the tests again without fastFail.", "text")]


def _may_have_lost_a_retry(explanation: Explanation) -> bool:
    return bool(explanation.stop and explanation.stop.cut_off)


def _real_failure(explanation: Explanation) -> Iterator[Line]:
    """Yield the tests behind the first broken rule that has any."""
    for breach in explanation.verdict.breaches:
        if breach.offenders and breach.rule.in_allure:
            yield from row_lines(offender_rows(explanation.run, breach), indent="  ")
            break
    if not (explanation.can_disagree or explanation.run.rules_assumed or _may_have_lost_a_retry(explanation)):
        yield [("Allure's gate is rightly red, whatever the order of the files.", "text")]


def _where_allure_is_wrong(explanation: Explanation) -> Iterator[Line]:
    """Say how Allure's last check of the finished run can differ from our verdict."""
    run = explanation.run
    if explanation.is_falsely_green or explanation.is_misread:
        word = "FALSE GREEN" if explanation.is_falsely_green else "FALSE RED"
        yield _emphasised(Headline(word, "warning", _what_allure_misses(explanation)))
        yield [("Changing fastFail does not help. Use allure-tui gate in place of Allure's.", "text")]
    if explanation.decided_by_a_tie and not run.has_reports:
        yield [("Some attempts share a start time, so Allure's verdict depends on the order of the files.", "text")]
    if run.generated_versions:
        yield [(ORDER_IS_LOST, "text")]
    elif any(folder.is_unpacked or folder.only for folder in run.folders) or _has_dumps(run):
        yield [("allure quality-gate reads only folders, and no dumps. The replay lets it read everything.", "text")]


def _what_allure_misses(explanation: Explanation) -> str:
    verdict = explanation.verdict
    if explanation.is_falsely_green and explanation.final_passed:
        if verdict.breaches:
            return "Allure's gate passes this run, because it does not have that rule."
        return (
            f"Allure's gate can pass this run: it overlooks {'such a failure' if verdict.hidden else 'this problem'}."
        )
    if explanation.decided_by_a_tie:
        return "Allure cannot tell which attempt is the newest, and counts the one that it reads last."
    return "Allure misses or misreads some of the results; the findings say which."


def _has_dumps(run: Run) -> bool:
    return run.has_reports and any(attempt.was_judged_by_allure for attempt in run.store.attempts)


def _what_if(explanation: Explanation, risk: Risk) -> Iterator[Line]:
    """Say what the assumed rule would do to a run that was given no rules."""
    answer = false_red_sentence(risk)
    if not explanation.final_passed:
        answer = "It should be red." if risk.can_disagree else "It would be red, and rightly so."
    yield []
    yield [(WHAT_IF if explanation.run.setup.untrusted_path else f"No rule was given. {WHAT_IF}", "dim")]
    yield [(answer, "text")]


def _why(explanation: Explanation, most: int) -> Iterator[Line]:
    """Yield the rules that can trip on a run that passes, and the attempts that trip them."""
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
    items = []
    for suspect in suspects[:most]:
        attempt = explanation.arranger.run.store.attempts[suspect]
        survivor = explanation.test_of(suspect).survivor
        items.append(attempt_item(attempt, _how_it_ended(attempt, survivor), message_lines(attempt)))
    yield from row_lines([Listing(items, len(suspects))], indent="  ")


def _how_it_ended(attempt: Attempt, survivor: Attempt) -> Line:
    """Say how the test ended, and how long after this attempt."""
    if attempt is survivor:
        return []
    outcome = survivor.resolution or survivor.status
    if attempt.stop is None or survivor.stop is None or survivor.stop < attempt.stop:
        return [(f"  then {outcome}", "dim")]
    return [(f"  {outcome} {duration(survivor.stop - attempt.stop)} later", "dim")]


def _fix(explanation: Explanation, risk: Risk) -> Iterator[Line]:
    """Say how to change a gate that could stop this passing run, or a later one."""
    run = explanation.run
    unsafe = unsafe_fast_rules(run)
    if not unsafe or explanation.is_misread:
        return
    is_at_risk = (explanation.final_passed and risk.can_disagree) or _may_have_lost_a_retry(explanation)
    if run.rules_assumed and not is_at_risk:
        return
    if is_at_risk:
        rules_are_unknown = run.rules_assumed and run.setup.untrusted_path
        yield from heading("The fix, if its rules fast-fail" if rules_are_unknown else "The fix")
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
    """Say where the replay stops. Only this line depends on --order and --batch."""
    replay = explanation.replay
    if not (replay.breach or risk.can_disagree):
        return
    breach = replay.breach
    stop = f"can stop at result {breach.position:,} of {replay.size:,}" if breach else "does not stop early"
    order = order_in_words(explanation.order, explanation.run)
    replayed = f"Replayed by {order} in batches of {explanation.batch:,}, Allure's gate {stop}."
    yield []
    yield [(replayed, "dim")]
