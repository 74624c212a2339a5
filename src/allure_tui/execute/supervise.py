"""Judge a test command's results as they are written."""

from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from allure_tui.execute.command import Command
from allure_tui.model.attempt import Attempt
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.verdict.judge import Verdict, judge
from allure_tui.verdict.run import Run
from allure_tui.verdict.settle import Settlement

_STOPPED_WRONGLY = "the command was stopped early, and then a test had more attempts than --max-attempts"


class Followed(NamedTuple):
    """What was learned while the command ran."""

    removed: list[Attempt]
    certain: Settlement | None = None
    """The settlement, if a rule failed for certain before the command ended."""


def follow_command(
    pipeline: Pipeline, command: Command, may_stop: bool, warn: Callable[[str], None], poll: bool
) -> Followed:
    """Read results as they are written, until the command ends or, if it `may_stop`, a rule fails for certain."""
    run = Run(pipeline.setup)
    may_stop = may_stop and any(rule.fast and rule.tolerance is not None for rule in run.rules)
    settlement = Settlement(run)
    for news in pipeline.follow(stop=Event(), command=command, poll=poll):
        if news is Milestone.COMMAND_ENDED:
            break
        if isinstance(news, Milestone):
            continue
        run.add(news)
        if not may_stop:
            continue
        settlement = settlement.follow(run)
        if warning := settlement.warning():
            warn(warning)
            may_stop = False
        elif settlement.stopping_rule() and command.is_running and not command.interrupted_by:
            return Followed(run.removed, settlement)
    return Followed(run.removed)


def conclude(pipeline: Pipeline, command: Command, followed: Followed) -> tuple[Run, Verdict]:
    """Read everything once more, in the order of the names, now that the command has ended or was stopped."""
    run = pipeline.read()
    run.removed = followed.removed
    certain = followed.certain
    if certain is None:
        run.account_for(command.gaps, command.process.returncode)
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
