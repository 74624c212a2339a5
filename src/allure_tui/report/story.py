"""What Allure's gate does with a run, in plain words: at the end, and at any position of a replay."""

from collections.abc import Sequence
from typing import NamedTuple

from allure_tui.model.losses import loss_of
from allure_tui.model.store import NEVER
from allure_tui.model.text import plural, shorten
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.odds.command_odds import CommandOdds
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Breach, Replay
from allure_tui.replay.stopping import Stop
from allure_tui.replay.track import Track
from allure_tui.report.verdict import (
    PASSED,
    STILL_JUDGING,
    Headline,
    failed,
    false_red_risk,
    incomplete,
    passed_without_rules,
)
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.rules import Rule, peers_of
from allure_tui.verdict.run import Run

WHAT_IF = "What if Allure's gate had maxFailures: 0 with fastFail?"
ORDER_IS_LOST = (
    "A generated report has lost the names and the times of the result files, so the order in which Allure read them "
    "is not known. The replay goes by when the tests started."
)
_NOT_TRIPPED = "Nothing has tripped the gate yet."
_USUAL = 0.7
"""A red gate is called usual if its chance is above this."""
_MOST_NAMED = 2
_LONGEST_NAME = 60
_LONGEST_NAMES = 50
_VERBS = {"broken": "broke", "skipped": "was skipped", "unknown": "has no status"}
"""The verbs for the statuses that are not verbs themselves."""


class Risk(NamedTuple):
    """Whether and how often Allure's real gate differs from the final verdict."""

    can_disagree: bool
    undecided: bool
    odds: CommandOdds
    verdict: Verdict
    is_from_retries: bool
    """Whether every test passed in the end, so that only the failures before their retries can trip the gate."""
    stop: Stop | None

    @classmethod
    def of(cls, explanation: Explanation) -> "Risk":
        is_from_retries = explanation.can_disagree and _only_retried_failures_trip(explanation)
        odds = explanation.real_odds
        return cls(
            explanation.can_disagree,
            explanation.undecided,
            odds,
            explanation.verdict,
            is_from_retries,
            explanation.stop,
        )

    @property
    def is_real(self) -> bool:
        """Whether a real command is at all likely to be red."""
        return self.odds.quality_gate.high > 0 or self.odds.run.word != "green"


def _only_retried_failures_trip(explanation: Explanation) -> bool:
    run = explanation.run
    counts = run.store.counts()
    if explanation.is_misread or not run.flaky_count() or counts["passed"] < sum(counts.values()):
        return False
    return all(rule.is_about_failures for rule in explanation.risky_rules)


def headline(replay: Replay, position: int, risk: Risk | None) -> Headline:
    """Return the verdict at a position of the replay.

    At the end it is about the finished run, whatever the replay's order. `risk` is None until it is known.
    """
    if position < replay.size:
        return _during_the_replay(replay, position)
    found = _at_the_end(replay, risk)
    if risk and risk.stop:
        return found._replace(sentence=f"{stop_sentence(risk.stop)} {found.sentence}")
    return found


def stop_sentence(stop: Stop) -> str:
    """Say that Allure stopped the run, or that it may have."""
    stopped = "Allure stopped this run" if stop.is_certain else "Allure may have stopped this run"
    if not stop.cut_off:
        return f"{stopped} before its end."
    which = (
        shorten(stop.cut_off[0].name, _LONGEST_NAME) if len(stop.cut_off) == 1 else plural(len(stop.cut_off), "test")
    )
    return f"{stopped} before {which} could be retried."


def _at_the_end(replay: Replay, risk: Risk | None) -> Headline:
    breached = [track for track in replay.tracks.values() if not track.now(replay.size).passed]
    if breached:
        found = _failure(replay, breached)
        if risk and risk.can_disagree and replay.run.may_differ_in_allure:
            return found.adding(false_green_sentence(risk))
        return found
    if in_doubt := incomplete(replay.run.gaps, risk.verdict if risk else None):
        return in_doubt
    if not risk:
        return STILL_JUDGING
    if replay.run.rules_assumed:
        return passed_without_rules(replay.run)
    return _of_a_run_that_passes(risk)


def false_red_warning(explanation: Explanation) -> Headline | None:
    """Return a line to follow the verdict, if Allure's gate is likely to be falsely red, or may have been."""
    stop = explanation.stop
    if stop and stop.cut_off:
        return Headline("FALSE RED RISK", "warning", stop_sentence(stop))
    if explanation.verdict.word != "passed":
        return None
    risk = Risk.of(explanation)
    return _of_a_run_that_passes(risk) if risk.can_disagree and risk.is_real else None


def headline_so_far(replay: Replay, position: int, word: str) -> Headline:
    """Say how things stand while results still come in. Nothing is said of how the run will end."""
    breach = replay.breach
    if position < replay.size and breach and breach.position <= position:
        return Headline(word, "failed", f"Allure can stop at result {breach.position:,}.")
    if position < replay.size:
        return Headline(word, "accent", _NOT_TRIPPED)
    if breached := [track for track in replay.tracks.values() if not track.now(position).passed]:
        sentence = _failure(replay, breached).sentence
        return Headline(word, "failed", f"So far, {sentence[0].lower()}{sentence[1:]}")
    sentence = "No test fails so far." if replay.run.rules_assumed else "No rule is broken so far."
    return Headline(word, "accent", sentence)


def _of_a_run_that_passes(risk: Risk) -> Headline:
    if risk.can_disagree and risk.is_real:
        return false_red_risk(false_red_sentence(risk), all_passed=risk.is_from_retries)
    if risk.can_disagree:
        return PASSED.adding(false_red_sentence(risk))
    return PASSED if risk.undecided else PASSED.adding("Allure passes it too, whatever the order of the files.")


def _during_the_replay(replay: Replay, position: int) -> Headline:
    what_if = "WHAT IF: " if replay.run.rules_assumed else ""
    breach = replay.breach
    if not breach or position < breach.position:
        return Headline(f"{what_if}GREEN SO FAR", "passed", _NOT_TRIPPED)
    trigger = replay.trigger
    on = "" if trigger is None else f", on {_name(replay, trigger)}"
    can_stop = f"Allure can stop at result {breach.position:,}{on}"
    if not replay.passes_at(replay.size):
        return Headline(f"{what_if}RED", "failed", f"{can_stop}. The run fails in the end.")
    if trigger is None or position <= replay.superseded_at[trigger]:
        return Headline(f"{what_if}RED", "failed", f"{can_stop}. That is a false red: the run passes.")
    return Headline(f"{what_if}FALSE RED", "warning", f"{can_stop}. The run passes in the end.")


def _failure(replay: Replay, breached: Sequence[Track]) -> Headline:
    """Name the tests that fail the run, and then the broken rules, unless the rules are only assumed."""
    rules = [track.rule.name for track in breached]
    is_a_what_if = replay.run.rules_assumed and all(track.rule.in_allure for track in breached)
    for track in breached:
        offenders = track.final_offenders()
        if len(offenders):
            first_names = [_name(replay, arrival) for arrival in offenders[:_MOST_NAMED]]
            names = _listed(first_names, len(offenders))
            are_worth_naming = len(offenders) == 1 or len(names) <= _LONGEST_NAMES
            tests = f"{_offence(track.rule, len(offenders))}{f': {names}' if are_worth_naming else ''}."
            return failed([] if is_a_what_if else rules, tests)
    first = breached[0].rule
    actual = first.show(breached[0].now(replay.size).actual)
    return failed([f"{first.name} ({actual}, against a limit of {first.show_limit()})", *rules[1:]])


def _offence(rule: Rule, tests: int) -> str:
    of_one, of_several = rule.offence
    return f"{plural(tests, 'test')} {of_one if tests == 1 else of_several}"


def _listed(names: list[str], total: int) -> str:
    """Join the first few of `total` names, and say how many more there are."""
    if total > _MOST_NAMED:
        return f"{', '.join(names[:_MOST_NAMED])} and {total - _MOST_NAMED:,} more"
    return " and ".join(names)


def false_red_sentence(risk: Risk) -> str:
    """Say whether Allure is likely to fail a run that passes. The figures are left to the JSON."""
    if not risk.can_disagree:
        return (
            "Allure passed this run in every order that was tried."
            if risk.undecided
            else "Allure would pass this run too."
        )
    if not risk.is_real:
        return "Allure is unlikely to fail this run, but it could on a slower machine or with more tests."
    gate, run = risk.odds
    is_usual_in = {"allure quality-gate": gate.low > _USUAL, "allure run": (run.chance or 0) > _USUAL}
    commands = [command for command, is_usual in is_usual_in.items() if is_usual]
    who = commands[0] if len(commands) == 1 else "its gate"
    outcome = f"{who} will usually fail this run" if commands else "its gate can still fail this run"
    if risk.is_from_retries:
        return f"Allure counts a failure before it sees the retry, so {outcome}."
    return f"Allure can judge it differently, and {outcome}."


def false_green_sentence(risk: Risk) -> str:
    """Say whether Allure always passes a run that fails, or only sometimes."""
    if risk.odds.quality_gate.high == 0:
        return "Allure's gate passes this run."
    return "Allure's gate can pass this run, depending on which file it reads last."


def cause(replay: Replay, breach: Breach) -> str:
    """Say why Allure's count broke a rule."""
    rule = breach.rule
    track = replay.tracks[rule]
    trigger = replay.trigger
    if trigger is not None and replay.superseded_at[trigger] != NEVER:
        return f"{_tripped_by(replay, trigger)}. {_what_the_retry_did(replay, trigger)}."

    groups = len(peers_of(rule, replay.run.rules))
    if groups > 1 and track.now(breach.position).passed:
        return f"No retry is to blame: {groups} groups add to the one count that Allure keeps for {rule.name}."

    if trigger is not None and loss_of(replay.run.store.attempts[trigger]):
        return f"{_tripped_by(replay, trigger)}, which Allure misreads."

    if not track.now(replay.size).passed:
        for_good = f"No later result repairs {rule.name}."
        return for_good if trigger is None else f"{_tripped_by(replay, trigger)}. {for_good}"

    read = plural(breach.position, "result")
    reason = rule.why_too_early(read, breach.actual, has_offender=trigger is not None)
    return f"No retry is to blame: {reason}." if reason else f"{rule.name} is broken after {read}."


def _tripped_by(replay: Replay, trigger: int) -> str:
    return f"Tripped by {_name(replay, trigger)} at result {trigger + 1:,}"


def _what_the_retry_did(replay: Replay, trigger: int) -> str:
    arrival = int(replay.superseded_at[trigger])
    retry = replay.run.store.attempts[arrival]
    verb = _VERBS.get(retry.status, retry.status)
    resolution = f" and is {retry.resolution}" if retry.resolution else ""
    return f"Its retry, result {arrival + 1:,}, {verb}{resolution}"


def _name(replay: Replay, arrival: int) -> str:
    return shorten(replay.run.store.attempts[arrival].name, _LONGEST_NAME)


def order_in_words(order: Order, run: Run) -> str:
    """Name the order that a replay really has. Those that go by files are lost in a generated report."""
    return "oldest" if run.generated_versions and order.name in ("name", "written") else str(order)
