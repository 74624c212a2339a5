"""The gate's story in plain words, at any position of a replay."""

from typing import NamedTuple

from allure_tui.gate.rules import EnvironmentsTested, MetricRule, MinTestsCount, SuccessRate, peers_of
from allure_tui.gate.verdict import gaps_of
from allure_tui.orders.odds import Odds
from allure_tui.orders.replay import Breach, Replay
from allure_tui.retries.store import NEVER
from allure_tui.text import plural, shorten, some


class Headline(NamedTuple):
    word: str
    role: str
    sentence: str


def headline(replay: Replay, position: int) -> Headline:
    breach = replay.breach
    failing = [rule.name for rule, track in replay.tracks.items() if not track.now(replay.size).passed]
    if breach and breach.position <= position:
        tripper = replay.tripper
        on = "" if tripper is None else f" on {_name(replay, tripper)}"
        stops = f"Allure stops at arrival {breach.position:,}{on}"
        if failing and position == replay.size:
            return Headline("FAILED", "failed", f"The run breaches {some(failing)}. {stops}.")
        if failing:
            return Headline("RED", "failed", f"{stops}; the run fails in the end.")
        retracted = replay.size - 1 if tripper is None else min(replay.superseded_at[tripper], replay.size - 1)
        if position <= retracted:
            return Headline("RED", "failed", f"{stops}; a false red, since the run passes.")
        return Headline("FALSE RED", "warning", f"{stops}; the run passes.")
    if position < replay.size:
        return Headline("GREEN SO FAR", "passed", "Allure has not stopped yet.")
    if failing:
        return Headline("FAILED", "failed", f"The run breaches {some(failing)}.")
    if gaps := gaps_of(replay.run):
        return Headline("INCOMPLETE", "warning", f"No rule is breached, but {' and '.join(gaps)}.")
    return Headline("PASSED", "passed", "Every rule holds, and Allure never stops in this order.")


def cause(replay: Replay, breach: Breach) -> str:
    """Why the running total failed."""
    rule, tripper, read = breach.rule, replay.tripper, plural(breach.position, "result")
    if tripper is not None and (retry := int(replay.superseded_at[tripper])) != NEVER:
        attempts = replay.run.store.attempts
        resolution = f" and is {attempts[retry].resolution}" if attempts[retry].resolution else ""
        return (
            f"Tripped by {_name(replay, tripper)} at {tripper + 1:,}, retracted at {retry + 1:,} by a retry "
            f"that {_verb(attempts[retry].status)}{resolution}."
        )
    if len(peers := peers_of(rule, replay.run.rules)) > 1 and replay.tracks[rule].now(breach.position).passed:
        return f"No retry is to blame: {len(peers)} groups add to the one running total of {rule.name}."
    if not replay.tracks[rule].now(replay.size).passed:
        by = "" if tripper is None else f"Tripped by {_name(replay, tripper)} at {tripper + 1:,}. "
        return f"{by}No result that came later repairs {rule.name}."
    if isinstance(rule, MinTestsCount):
        return f"No retry is to blame: {rule.name} is judged after only {read}."
    if isinstance(rule, EnvironmentsTested):
        return f"No retry is to blame: no test in {some(breach.actual)} is among the first {read}."
    if isinstance(rule, SuccessRate):
        start = (
            "none has passed or failed, which makes the rate 0"
            if tripper is None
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
        return f"{'Red' if odds.value else 'Green'} in every file order."
    if odds.outcome == "undecided":
        return f"{'Red' if odds.value else 'Green'} in all {odds.samples:,} file orders tried, which is no proof."
    if odds.value in (0, 1):
        return f"{'Red' if odds.value else 'Green'} in nearly every file order, but not in all."
    if odds.exact or not 0.01 < odds.value < 0.99:
        return f"Red in {share(odds.value)} of file orders."
    return f"Red in about {odds.value:.0%} of file orders."


def _name(replay: Replay, arrival: int) -> str:
    return shorten(replay.run.store.attempts[arrival].name, 60)


def _verb(status: str) -> str:
    return {"broken": "broke", "skipped": "was skipped", "unknown": "has no status"}.get(status, status)
