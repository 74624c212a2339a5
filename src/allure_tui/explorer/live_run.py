"""What has been read so far, as a series of snapshots."""

import time
from collections.abc import Iterator
from threading import Event
from typing import NamedTuple

from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command
from allure_tui.runner.output import Output

_LIVE_SECONDS = 120
_LEAST_PAUSE_SECONDS = 0.2
_PAUSE_FOR_EACH_RESULT = 1e-6
"""Showing a snapshot takes longer as the run grows."""


class RunningTests(NamedTuple):
    command: Command
    output: Output
    started: float
    """By `time.monotonic`."""


class LiveRun(NamedTuple):
    run: Run
    """In the order of reading. It does not change."""
    tests: RunningTests | None
    loading: bool = True
    """Until all that was there at first has been read."""
    running: bool = False
    """Until all that the test command wrote has been read."""
    live_until: float = 0
    """With no command to say when the tests end, they count as running for a while after each result."""

    @property
    def provisional(self) -> bool:
        return self.loading or self.running

    @property
    def live_for(self) -> float:
        """Return the seconds for which the run stays live, unless another result comes."""
        return max(0, self.live_until - time.monotonic())


def nothing_yet(pipeline: Pipeline, tests: RunningTests | None) -> LiveRun:
    return LiveRun(Run(pipeline.setup), tests, running=tests is not None)


def live_runs(pipeline: Pipeline, tests: RunningTests | None, poll: bool, stop: Event) -> Iterator[LiveRun]:
    """Read the results and follow them, until `stop` is set. Raises InputError."""
    run = Run(pipeline.setup)
    live = nothing_yet(pipeline, tests)
    due = 0.0
    for event in pipeline.follow(stop, tests.command if tests else None, poll):
        if event is Milestone.LOADED:
            live = live._replace(loading=False)
        elif event is Milestone.COMMAND_ENDED:
            live = live._replace(running=False)
        else:
            run.add(event)
            if event.attempts and not live.provisional:
                live = live._replace(live_until=time.monotonic() + _LIVE_SECONDS)
            more_follows = live.loading or (event.attempts and run.files_read < run.announced)
            if more_follows and time.monotonic() < due:
                continue
        if tests and not live.running:
            run.account_for(tests.command)
        due = time.monotonic() + max(_LEAST_PAUSE_SECONDS, len(run.store) * _PAUSE_FOR_EACH_RESULT)
        yield live._replace(run=run.snapshot())
