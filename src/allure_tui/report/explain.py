"""`allure-tui explain`, as text. The explorer shows the same lines."""

from collections.abc import Iterator

from allure_tui.gate.advice import safety, suggested_config
from allure_tui.gate.rules import CustomRule
from allure_tui.orders.explanation import Explanation
from allure_tui.orders.names import ORDERS, REAL_BATCH
from allure_tui.orders.odds import Odds
from allure_tui.report.parts import and_more, attempt_lines, heading
from allure_tui.report.story import cause, headline, odds_sentence, share
from allure_tui.text import Line, Linked, Span, table

ASSUMED = "No rule was given, so maxFailures: 0 with fastFail is assumed."


def explain_lines(explanation: Explanation, most: int = 10) -> Iterator[Line]:
    yield from _answer(explanation)
    yield from heading("Outcome")
    yield from _outcome(explanation)
    yield from _culprits(explanation, most)
    yield from heading("Odds of a red gate")
    yield from _odds(explanation)
    yield from heading(f"By order, in batches of {explanation.batch:,}")
    rows = [
        [(str(order), "text"), colour(red), (ORDERS[order.name], "dim")]
        for order, red in explanation.red_by_order.items()
    ]
    yield from map(Linked, table(rows, "<<<", "  "), explanation.red_by_order)
    yield from heading("The fix")
    yield from _fix(explanation)


def colour(red: bool) -> Span:
    return ("✗ red", "failed") if red else ("✓ green", "passed")


def _answer(explanation: Explanation) -> Iterator[Line]:
    replay = explanation.replay
    word, role, sentence = headline(replay, replay.size)
    yield [(word, role), (f"  {sentence}", "strong")]
    why = f"{cause(replay, replay.breach)} " if replay.breach else ""
    yield [(why + odds_sentence(explanation.odds), "text")]
    if abs((real := explanation.real_odds.value) - explanation.odds.value) > 0.1:
        batches = f"That is in batches of {explanation.batch:,}. In allure quality-gate's usual {REAL_BATCH} or so"
        yield [(f"{batches}, it is red in {share(real)}.", "text")]
    if explanation.run.rules_assumed:
        unrun = explanation.run.setup.unrun_config
        yield [(ASSUMED, "dim"), (unrun and f" For your own rules, add --config {unrun}.", "warning")]


def _outcome(explanation: Explanation) -> Iterator[Line]:
    odds, passes = explanation.odds, explanation.final_passed
    if odds.outcome == "order-dependent":
        role, detail = (
            "warning",
            "The same files are red in one order (--order worst) and green in another (--order best).",
        )
    elif odds.outcome == "always-green":
        role, detail = "passed", "No order of these files makes Allure's gate fail."
    elif odds.outcome == "always-red":
        role = "failed"
        detail = "No order of these files gets past Allure's gate, "
        detail += "although the finished run passes." if passes else "and the finished run fails too."
    else:
        role, detail = "warning", f"No {'green' if odds.value else 'red'} order was found, and none is ruled out."
    yield [(f"  {odds.outcome.replace('always-', 'always ').capitalize()}. ", role), (detail, "text")]
    if explanation.decided_by_a_tie:
        yield [("  Attempts with equal starts make the final verdict itself depend on order.", "text")]


def _culprits(explanation: Explanation, most: int) -> Iterator[Line]:
    replay = explanation.replay
    attempts, culprits = replay.run.store.attempts, replay.culprits
    if len(culprits):
        yield from heading("Culprits: counted, then retracted")
        for arrival in culprits[:most].tolist():
            retry = int(replay.superseded_at[arrival])
            yield from attempt_lines(attempts[arrival])
            window = f"{arrival + 1:,}" if retry == arrival + 1 else f"{arrival + 1:,} to {retry:,}"
            yield [(f"    Counted if a batch ends at arrival {window}. Retracted at {retry + 1:,} by", "text")]
            yield [(f"    {attempts[retry].file}", "dim")]
        yield from and_more(len(culprits), most)
    elif explanation.odds.outcome == "order-dependent" and (suspects := explanation.suspects):
        yield from heading("Culprits: none in this order, but these count if read before their retries")
        for attempt in suspects[:most]:
            yield from attempt_lines(attempt)
        yield from and_more(len(suspects), most)


def _odds(explanation: Explanation) -> Iterator[Line]:
    def row(batch: int, odds: Odds, note: str) -> list[Span]:
        sampled = f"{share(odds.low)} to {share(odds.high)} (95% interval, {odds.samples:,} orders)"
        method = "exact" if odds.exact else sampled
        return [(f"batches of {batch:,}", "text"), (share(odds.value), "strong"), (method + note, "dim")]

    rows = [row(explanation.batch, explanation.odds, "")] if explanation.batch != REAL_BATCH else []
    rows.append(row(REAL_BATCH, explanation.real_odds, "; about what allure quality-gate does"))
    rows.append([("written order", "text"), colour(explanation.red_when_written), ("what allure run sees", "dim")])
    yield from table(rows, "<<<", "  ")
    caveat = (
        "  A replay shows what can happen. Allure's real batches depend on timing, and it seldom judges the last "
        "one while reading, so a directory of 100 results or fewer seldom stops early."
    )
    yield [(caveat, "dim")]


def _fix(explanation: Explanation) -> Iterator[Line]:
    run = explanation.run
    if run.rules_assumed and (path := run.setup.unrun_config):
        yield [(f"  It depends on the rules in {path}, which is code and runs only with --config {path}.", "text")]
        return
    if not explanation.final_passed:
        yield [("  The finished run fails too. What follows only keeps a passing run from going red.", "text")]
    verdicts = {rule: safety(rule, run) for rule in run.rules}
    for rule, (safe, reason) in verdicts.items():
        state = "safe to fast-fail" if safe else "not safe to fast-fail"
        role = "passed" if safe else "failed" if rule.fast else "dim"
        waits = not rule.fast and not isinstance(rule, CustomRule)
        verb = f"waits for the end, {'though' if safe else 'rightly, as'} it is" if waits else "is"
        yield [(f"  {rule.name} {verb} ", "text"), (state, role), (f": {reason}.", "text")]
    if all(safe or not rule.fast for rule, (safe, _) in verdicts.items()):
        yield [
            ("  No rule that is unsafe fast-fails, so there is nothing to change. The same gate as a config:", "text")
        ]
    else:
        flags = (
            ", and drop the rule flags and --fast-fail"
            if run.setup.origin == "flags" or run.setup.options.fast_fail
            else ""
        )
        yield [(f"  Run allure-tui gate in place of Allure's, or put this in your allurerc{flags}:", "text")]
    yield []
    yield from ([(f"    {row}", "accent")] for row in suggested_config(run))
