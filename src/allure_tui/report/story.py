"""The gate's story in plain words: of the finished run, and at any position of a replay."""

from collections.abc import Sequence
from typing import NamedTuple

from allure_tui.model.losses import loss_of
from allure_tui.model.store import NEVER
from allure_tui.model.text import plural, shorten
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.odds.command_odds import CommandOdds
from allure_tui.replay.replay import Breach, Replay
from allure_tui.replay.track import Track
from allure_tui.report.verdict import why_incomplete
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.rules import Rule, peers_of

WHAT_IF = "What if Allure's gate had maxFailures: 0 with fastFail?"
_USUAL = 0.7
"""The chance of a red gate from which that is called usual."""
_MOST_NAMED = 2
_LONGEST_NAME = 60
_LONGEST_NAMES = 50
_VERBS = {"broken": "broke", "skipped": "was skipped", "unknown": "has no status"}
"""For the statuses that are no verb themselves."""


class Headline(NamedTuple):
    word: str
    role: str
    sentence: str


class Risk(NamedTuple):
    """Whether and how often Allure's real gate differs from the final verdict."""

    can_disagree: bool
    undecided: bool
    odds: CommandOdds
    verdict: Verdict

    @classmethod
    def of(cls, explanation: Explanation) -> "Risk":
        return cls(explanation.can_disagree, explanation.undecided, explanation.real_odds, explanation.verdict)

    @property
    def is_real(self) -> bool:
        """Whether a real command is at all likely to be red."""
        return self.odds.quality_gate.high > 0 or self.odds.run.word != "green"


def headline(replay: Replay, position: int, risk: Risk | None) -> Headline:
    """The verdict at a position, in a word and a sentence.

    At the end it is about the finished run, whatever the replay's order. `risk` is None until it is known.
    """
    if position < replay.size:
        return _during_the_replay(replay, position)
    breached = [track for track in replay.tracks.values() if not track.now(replay.size).passed]
    if breached:
        falsely_green = risk and risk.can_disagree and replay.run.may_differ_in_allure
        in_allure = f" {false_green_sentence(risk)}" if risk and falsely_green else ""
        return Headline("FAILED", "failed", _failure(replay, breached) + in_allure)
    if reason := why_incomplete(replay.run.gaps, risk.verdict if risk else None):
        return Headline("INCOMPLETE", "warning", reason)
    if not risk:
        return Headline("NO VERDICT YET", "dim", "No rule is breached. Looking for failures that no rule saw…")
    if replay.run.rules_assumed:
        return Headline("PASSED", "passed", _own_result(replay))
    return _of_a_run_that_passes(risk)


def headline_so_far(replay: Replay, position: int, word: str) -> Headline:
    """Say how things stand while results still come in. Nothing is said of how the run will end."""
    breach = replay.breach
    if position < replay.size and breach and breach.position <= position:
        return Headline(word, "failed", f"Allure can stop at arrival {breach.position:,}.")
    if position < replay.size:
        return Headline(word, "accent", "Nothing has tripped the gate yet.")
    if breached := [track for track in replay.tracks.values() if not track.now(position).passed]:
        sentence = _failure(replay, breached)
        return Headline(word, "failed", f"So far, {sentence[0].lower()}{sentence[1:]}")
    return Headline(
        word, "accent", "No test fails so far." if replay.run.rules_assumed else "No rule is breached so far."
    )


def _of_a_run_that_passes(risk: Risk) -> Headline:
    if risk.can_disagree:
        if risk.is_real:
            return Headline("FALSE RED RISK", "warning", f"The run passes, but {false_red_sentence(risk)}")
        return Headline("PASSED", "passed", f"The run passes, and {false_red_sentence(risk)}")
    if not risk.undecided:
        return Headline("PASSED", "passed", "Every rule holds, and no order of these files makes Allure fail them.")
    return Headline("PASSED", "passed", "Every rule holds on the finished run.")


def _during_the_replay(replay: Replay, position: int) -> Headline:
    what_if = "WHAT IF: " if replay.run.rules_assumed else ""
    breach = replay.breach
    if not breach or position < breach.position:
        return Headline(f"{what_if}GREEN SO FAR", "passed", "Nothing has tripped the gate yet.")
    trigger = replay.trigger
    on = "" if trigger is None else f", on {_name(replay, trigger)}"
    can_stop = f"Allure can stop at arrival {breach.position:,}{on}"
    if not replay.passes_at(replay.size):
        return Headline(f"{what_if}RED", "failed", f"{can_stop}; the run fails in the end.")
    if trigger is None or position <= replay.superseded_at[trigger]:
        return Headline(f"{what_if}RED", "failed", f"{can_stop}; a false red, since the run passes.")
    return Headline(f"{what_if}FALSE RED", "warning", f"{can_stop}; the run passes.")


def _failure(replay: Replay, breached: Sequence[Track]) -> str:
    """The tests that stand against the finished run, and then the rules."""
    rules = _listed([track.rule.name for track in breached], len(breached))
    is_a_what_if = replay.run.rules_assumed and all(track.rule.in_allure for track in breached)
    breaches = "" if is_a_what_if else f" The run breaches {rules}."
    for track in breached:
        offenders = track.final_offenders()
        if len(offenders):
            first_names = [_name(replay, arrival) for arrival in offenders[:_MOST_NAMED]]
            names = _listed(first_names, len(offenders))
            are_worth_naming = len(offenders) == 1 or len(names) <= _LONGEST_NAMES
            return f"{_offence(track.rule, len(offenders))}{f': {names}' if are_worth_naming else ''}.{breaches}"
    first = breached[0]
    actual = first.rule.show(first.now(replay.size).actual)
    return f"The run breaches {rules}: {actual}, against a limit of {first.rule.show_limit()}."


def _offence(rule: Rule, tests: int) -> str:
    of_one, of_several = rule.offence
    return f"{plural(tests, 'test')} {of_one if tests == 1 else of_several}"


def _listed(names: list[str], total: int) -> str:
    """The first few of `total` names, and how many more there are."""
    if total > _MOST_NAMED:
        return f"{', '.join(names[:_MOST_NAMED])} and {total - _MOST_NAMED:,} more"
    return " and ".join(names)


def _own_result(replay: Replay) -> str:
    """How the tests did, for a run that passes and was given no rules."""
    counts = replay.run.store.counts()
    passed = f"{counts['passed']:,} of {plural(sum(counts.values()), 'test')} passed"
    resolved = counts["failed"] + counts["broken"]
    if resolved:
        return f"{passed}, and the {plural(resolved, 'failure')} muted or accepted."
    return f"{passed}, and none fails."


def false_red_sentence(risk: Risk) -> str:
    """Say whether Allure is likely to fail a run that passes. The figures are left to the JSON."""
    if not risk.can_disagree:
        return "Allure failed it in no order that was tried." if risk.undecided else "Allure would pass it too."
    if not risk.is_real:
        return "Allure is unlikely to fail it, though it can on a slower machine or a larger run."
    gate, run = risk.odds
    is_usual_in = {"allure quality-gate": gate.low > _USUAL, "allure run": (run.chance or 0) > _USUAL}
    commands = [command for command, is_usual in is_usual_in.items() if is_usual]
    if len(commands) == 1:
        return f"Allure can fail it, and {commands[0]} usually will."
    if commands:
        return "Allure can fail it, and usually will."
    return "Allure can fail it, depending on the order and the pace in which it reads the files."


def false_green_sentence(risk: Risk) -> str:
    """For a run that fails, and that Allure can pass."""
    if risk.odds.quality_gate.high == 0:
        return "Allure's gate passes this run."
    return "Allure's gate can pass this run, depending on which file it reads last."


def cause(replay: Replay, breach: Breach) -> str:
    """Why the running total failed."""
    rule = breach.rule
    track = replay.tracks[rule]
    trigger = replay.trigger
    if trigger is not None and replay.superseded_at[trigger] != NEVER:
        return f"{_tripped_by(replay, trigger)}, {_retraction(replay, trigger)}."

    groups = len(peers_of(rule, replay.run.rules))
    if groups > 1 and track.now(breach.position).passed:
        return f"No retry is to blame: {groups} groups add to the one running total of {rule.name}."

    if trigger is not None and loss_of(replay.run.store.attempts[trigger]):
        return f"{_tripped_by(replay, trigger)}, which Allure misreads."

    if not track.now(replay.size).passed:
        for_good = f"No result that came later repairs {rule.name}."
        return for_good if trigger is None else f"{_tripped_by(replay, trigger)}. {for_good}"

    read = plural(breach.position, "result")
    reason = rule.why_too_early(read, breach.actual, has_offender=trigger is not None)
    return f"No retry is to blame: {reason}." if reason else f"{rule.name} is breached after {read}."


def _tripped_by(replay: Replay, trigger: int) -> str:
    return f"Tripped by {_name(replay, trigger)} at {trigger + 1:,}"


def _retraction(replay: Replay, trigger: int) -> str:
    arrival = int(replay.superseded_at[trigger])
    retry = replay.run.store.attempts[arrival]
    verb = _VERBS.get(retry.status, retry.status)
    resolution = f" and is {retry.resolution}" if retry.resolution else ""
    fate = "superseded" if retry.failing and not retry.hidden_from else "retracted"
    return f"{fate} at {arrival + 1:,} by a retry that {verb}{resolution}"


def _name(replay: Replay, arrival: int) -> str:
    return shorten(replay.run.store.attempts[arrival].name, _LONGEST_NAME)
