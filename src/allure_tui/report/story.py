"""The gate's story in plain words: of the finished run, and at any position of a replay."""

from collections.abc import Sequence
from typing import NamedTuple

from allure_tui.gate.rules import EnvironmentsTested, MaxDuration, MetricRule, MinTestsCount, SuccessRate, peers_of
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.odds import Odds
from allure_tui.replay.real import GateOdds, RealOdds, RunOdds
from allure_tui.replay.replay import Breach, Replay, Track
from allure_tui.retries.store import NEVER
from allure_tui.text import plural, shorten, some

WHAT_IF = "No rule was given. What if Allure's gate had maxFailures: 0 with fastFail?"
_MOST_NAMED = 2


class Headline(NamedTuple):
    word: str
    role: str
    sentence: str


class Risk(NamedTuple):
    """Whether and how often Allure's real gate differs from the final verdict."""

    can_disagree: bool
    undecided: bool
    odds: RealOdds

    @classmethod
    def of(cls, explanation: Explanation) -> "Risk":
        return cls(explanation.can_disagree, explanation.undecided, explanation.real_odds)

    @property
    def is_real(self) -> bool:
        """Whether a real command is at all likely to be red."""
        return self.odds.quality_gate.high > 0 or self.odds.run.word != "green"


def headline(replay: Replay, position: int, risk: Risk | None) -> Headline:
    """At the end it is about the finished run, whatever the replay's order. `risk` is None until it is known."""
    if position < replay.size:
        return _during_the_replay(replay, position)
    breached = [track for track in replay.tracks.values() if not track.now(replay.size).passed]
    if breached:
        return Headline("FAILED", "failed", _failure(replay, breached))
    if gaps := replay.run.gaps:
        return Headline("INCOMPLETE", "warning", f"No rule is breached, but {' and '.join(gaps)}.")
    if replay.run.rules_assumed:
        return Headline("PASSED", "passed", _own_result(replay))
    if risk and risk.can_disagree:
        if risk.is_real:
            return Headline("FALSE RED RISK", "warning", f"The run passes, but {false_red_sentence(risk)}")
        return Headline("PASSED", "passed", f"The run passes, and {false_red_sentence(risk)}")
    if not risk and replay.breach:
        return Headline("FALSE RED RISK", "warning", "The run passes, but Allure can fail it.")
    if risk and not risk.undecided:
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
    breaches = "" if replay.run.rules_assumed else f" The run breaches {rules}."
    for track in breached:
        if len(arrivals := track.final_offenders()):
            names = _listed([_name(replay, arrival) for arrival in arrivals[:_MOST_NAMED]], len(arrivals))
            return f"{_offence(track, len(arrivals))}: {names}.{breaches}"
    rule = breached[0].rule
    actual = rule.show(breached[0].now(replay.size).actual)
    return f"The run breaches {rules}: {actual}, against a limit of {rule.show_limit()}."


def _offence(track: Track, tests: int) -> str:
    one = tests == 1
    if isinstance(track.rule, MaxDuration):
        return f"{plural(tests, 'test')} {'is' if one else 'are'} too slow"
    if track.rule.measure == "tests elsewhere":
        return f"{plural(tests, 'test')} ran in another environment"
    return f"{plural(tests, 'test')} {'fails' if one else 'fail'}"


def _listed(names: list[str], total: int) -> str:
    if total > _MOST_NAMED:
        return f"{', '.join(names[:_MOST_NAMED])} and {total - _MOST_NAMED:,} more"
    return " and ".join(names)


def _own_result(replay: Replay) -> str:
    counts = replay.run.store.counts()
    passed = f"{counts['passed']:,} of {plural(sum(counts.values()), 'test')} passed"
    if resolved := counts["failed"] + counts["broken"]:
        return f"{passed}, and the {plural(resolved, 'failure')} muted or accepted."
    return f"{passed}, and none fails."


def false_red_sentence(risk: Risk) -> str:
    """How likely each real command is to fail a run that passes."""
    if not risk.can_disagree:
        return "Allure failed it in no order that was tried." if risk.undecided else "Allure would pass it too."
    if not risk.is_real:
        return "Allure is unlikely to fail it, though it can on a slower machine or a larger run."
    gate, run = risk.odds
    return f"Allure can fail it: quality-gate {gate_likelihood(gate)}, allure run {run_likelihood(run)}."


def gate_likelihood(odds: GateOdds) -> str:
    if odds.high == 0:
        return "hardly ever"
    if odds.low == 1:
        return "nearly always"
    low = f"{min(odds.low, 0.99):.0%}"
    high = f"{max(odds.high, 0.01):.0%}"
    return f"in about {high} of runs" if low == high else f"in {low} to {high} of runs"


def run_likelihood(odds: RunOdds) -> str:
    if odds.chance is None:
        return "perhaps"
    if odds.word != "uncertain":
        return "nearly always" if odds.word == "red" else "hardly ever"
    return "in most runs" if odds.chance > 0.9 else f"in about {max(round(odds.chance, 1), 0.1):.0%}"


def cause(replay: Replay, breach: Breach) -> str:
    """Why the running total failed."""
    rule, trigger, read = breach.rule, replay.trigger, plural(breach.position, "result")
    if trigger is not None and (retry := int(replay.superseded_at[trigger])) != NEVER:
        attempts = replay.run.store.attempts
        resolution = f" and is {attempts[retry].resolution}" if attempts[retry].resolution else ""
        return (
            f"Tripped by {_name(replay, trigger)} at {trigger + 1:,}, retracted at {retry + 1:,} by a retry "
            f"that {_verb(attempts[retry].status)}{resolution}."
        )
    if len(peers := peers_of(rule, replay.run.rules)) > 1 and replay.tracks[rule].now(breach.position).passed:
        return f"No retry is to blame: {len(peers)} groups add to the one running total of {rule.name}."
    if not replay.tracks[rule].now(replay.size).passed:
        by = "" if trigger is None else f"Tripped by {_name(replay, trigger)} at {trigger + 1:,}. "
        return f"{by}No result that came later repairs {rule.name}."
    if isinstance(rule, MinTestsCount):
        return f"No retry is to blame: {rule.name} is judged after only {read}."
    if isinstance(rule, EnvironmentsTested):
        return f"No retry is to blame: no test in {some(breach.actual)} is among the first {read}."
    if isinstance(rule, SuccessRate):
        start = (
            "none has passed or failed, which makes the rate 0"
            if trigger is None
            else f"the rate is {rule.show(breach.actual)}"
        )
        return f"No retry is to blame: after {read} {start}, and the passes come later."
    if isinstance(rule, MetricRule):
        return f"No retry is to blame: the samples of {rule.metric} are not all read after {read}."
    return f"{rule.name} is breached after {read}."


def share(value: float) -> str:
    """Never rounded to always or never."""
    if 0 < value < 0.001 or 0.999 < value < 1:
        return "under 0.1%" if value < 0.5 else "over 99.9%"
    return f"{round(value * 100, 1):g}%"


def odds_sentence(odds: Odds) -> str:
    if odds.outcome in ("always-green", "always-red"):
        return f"At that size it is {'red' if odds.value else 'green'} in every order."
    if odds.outcome == "undecided":
        return f"{'Red' if odds.value else 'Green'} in all {odds.samples:,} file orders tried, which is no proof."
    if odds.value in (0, 1):
        return f"{'Red' if odds.value else 'Green'} in nearly every file order, but not in all."
    if odds.exact or not 0.01 < odds.value < 0.99:
        return f"Red in {share(odds.value)} of orders."
    return f"Red in about {odds.value:.0%} of orders."


def _name(replay: Replay, arrival: int) -> str:
    return shorten(replay.run.store.attempts[arrival].name, 60)


def _verb(status: str) -> str:
    return {"broken": "broke", "skipped": "was skipped", "unknown": "has no status"}.get(status, status)
