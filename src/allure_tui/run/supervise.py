"""Judge a test command's results as they are written."""

from collections.abc import Callable

from allure_tui.gate.settle import Settlement
from allure_tui.gate.verdict import Verdict, judge
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command

_STOPPED_WRONGLY = "the command was stopped early, and then a test had more attempts than --max-attempts"


def await_certain_breach(
    pipeline: Pipeline, command: Command, warn: Callable[[str], None], poll: bool
) -> Settlement | None:
    """Follow the results until a breach is certain. Returns None as soon as there can be no early exit."""
    run = Run(pipeline.setup)
    if not any(rule.fast and rule.tolerance is not None for rule in run.rules):
        return None
    settlement = Settlement(run)
    for news in pipeline.follow(stop=command.ended, command=command, poll=poll):
        if isinstance(news, Milestone):
            continue
        run.add(news)
        settlement = settlement.follow(run)
        if warning := settlement.warning():
            warn(warning)
            return None
        if settlement.stopping_rule() and command.is_running and not command.interrupted_by:
            return settlement
    return None


def conclude(pipeline: Pipeline, command: Command, certain: Settlement | None) -> tuple[Run, Verdict]:
    """Read everything once more, now that the command has ended or was stopped at a `certain` breach."""
    run = pipeline.read()
    if certain is None:
        run.account_for(command)
        return run, judge(run)

    # Results that were written while the command was dying may have undone the breach. Then the budget was wrong.
    run.command_gaps = [_STOPPED_WRONGLY]
    verdict = judge(run)
    stopping_rule = certain.stopping_rule()
    if any(breach.rule == stopping_rule for breach in verdict.breaches):
        verdict.stopped_by = stopping_rule
        _keep_only_the_certain(verdict, certain)
    return run, verdict


def _keep_only_the_certain(verdict: Verdict, certain: Settlement) -> None:
    """Leave unjudged the rules that the rest of the run could have changed."""
    for judgement in verdict.judgements:
        if certain.is_certain(judgement.rule):
            judgement.offenders = certain.tests_behind(judgement.rule)
        else:
            judgement.passed = None
