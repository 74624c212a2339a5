"""Traces that runners leave of whether one result is a retry of another."""

from allure_tui.model.attempt import Attempt


def retry_number(attempt: Attempt) -> int:
    """The JavaScript adapters number each retry in an excluded parameter. A first attempt is 0."""
    values = (p.value or "" for p in attempt.parameters if p.excluded and p.name == "Retry")
    return next((int(value) for value in values if value.isdecimal() and len(value) < 9), 0)


def same_process(first: Attempt, second: Attempt) -> bool:
    return bool(first.label("thread")) and all(first.label(name) == second.label(name) for name in ("host", "thread"))
