"""Judge a test command's results as they are written."""

from collections.abc import Callable
from itertools import chain

from allure_tui.gate.settle import Settlement
from allure_tui.gate.verdict import Verdict, judge
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command
from allure_tui.sources.watch import follow


def conclude(pipeline: Pipeline, command: Command, certain: Settlement | None) -> tuple[Run, Verdict]:
    """Read everything once more, now that the command has ended or was stopped at a `certain` breach."""
    run = pipeline.read()
    if not certain:
        run.account_for(command)
        return run, judge(run)

    # Results that were written while the command was dying may yet show that the budget was wrong.
    run.command_gaps = ["the command was stopped early, and then a test had more attempts than --max-attempts"]
    verdict, stopping = judge(run), certain.stopping_rule()
    if stopping and any(each.rule == stopping for each in verdict.breaches):
        for judgement in verdict.judgements:
            if certain.is_certain(judgement.rule):
                judgement.offenders = certain.tests_behind(judgement.rule)
            else:
                judgement.passed = None
        verdict.stopped_by = stopping
    return run, verdict


def await_certain_breach(
    pipeline: Pipeline, command: Command, warn: Callable[[str], None], poll: bool
) -> Settlement | None:
    """Follow the results until a breach is certain. Returns None as soon as there can be no early exit."""
    run = Run(pipeline.setup)
    settlement = Settlement(run)
    if any(rule.fast and rule.tolerance is not None for rule in run.rules):
        for chunk in chain(pipeline.feed.read(live=True), follow(pipeline.feed, command.ended, poll)):
            pipeline.setup.classifier.classify(chunk.attempts)
            run.add(chunk)
            settlement = settlement.follow(run)
            if warning := settlement.warning():
                warn(warning)
                break
            if settlement.stopping_rule() and command.is_running and not command.interrupted_by:
                return settlement
    return None
