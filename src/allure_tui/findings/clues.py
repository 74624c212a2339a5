"""Traces that runners leave of whether one result is a retry of another."""

from allure_tui.model.attempt import Attempt

_MOST_DIGITS = 8


def retry_number(attempt: Attempt) -> int:
    """Which retry this is, as the JavaScript adapters note in an excluded parameter. 0 if the first, or not noted."""
    for parameter in attempt.parameters:
        if parameter.excluded and parameter.name == "Retry":
            value = parameter.value or ""
            if value.isdecimal() and len(value) <= _MOST_DIGITS:
                return int(value)
    return 0


def same_process(first: Attempt, second: Attempt) -> bool:
    """Whether their labels say that one thread on one host ran both."""
    thread = first.label("thread")
    if not thread:
        return False
    return thread == second.label("thread") and first.label("host") == second.label("host")
