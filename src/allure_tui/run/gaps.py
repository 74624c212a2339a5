"""Why a gate that would pass is incomplete."""

from typing import TYPE_CHECKING

from allure_tui.gate.rules import CustomRule
from allure_tui.text import plural, some

if TYPE_CHECKING:
    from allure_tui.run.run import Run


def gaps_of(run: "Run") -> list[str]:
    gaps = []
    if not run.setup.options.allow_unreadable:
        if unreadable := run.problems_of("unreadable"):
            gaps.append(f"{plural(len(unreadable), 'file')} could not be read")
        if foreign := run.problems_of("foreign"):
            gaps.append(f"{plural(len(foreign), 'file')} of tests in another format went unread")
    empty = run.problems_of("empty")
    if empty and not run.setup.options.allow_empty:
        gaps.append(f"{some([problem.file for problem in empty])} gave no results")
    if custom := sum(isinstance(rule, CustomRule) for rule in run.rules):
        gaps.append(f"{plural(custom, 'custom rule')} could not be evaluated")
    script = run.setup.unrun_script
    if script and (doubt := script.doubt(run.store, run.rules)):
        path = run.setup.unrun_config
        keys = " or ".join(doubt.keys)
        gaps.append(f"{path} was not run, and its {keys} could change that (if you trust it, add --config {path})")
    return gaps + run.command_gaps
