"""When a run took place."""

from allure_tui.model.attempt import Attempt
from allure_tui.run.run import Run

_EARLIEST_REAL = 10**12
_LATEST_REAL = 10**13
"""From 2001 to 2286. Any other time is a placeholder, or is not in milliseconds."""


def stop_of(attempt: Attempt) -> float:
    """When the attempt stopped, or 0 if it has no real time."""
    stop = (attempt.start or 0) + attempt.duration
    return stop if stop < _LATEST_REAL else 0


def latest_end(latest_stop: float) -> float | None:
    return float(latest_stop) if latest_stop >= _EARLIEST_REAL else None


def end_of(run: Run) -> float | None:
    """When the last attempt stopped, if any has a real time."""
    attempts = run.store.attempts
    latest = max(((attempt.start or 0) + attempt.duration for attempt in attempts), default=0)
    return latest_end(latest if latest < _LATEST_REAL else max(map(stop_of, attempts)))
