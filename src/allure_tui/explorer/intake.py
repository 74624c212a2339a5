"""What has been read so far."""

import time

from allure_tui.explorer.job import Background
from allure_tui.explorer.loader import Loader, News
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command

_LIVE_SECONDS = 120


class Intake:
    """Adds the loader's news to a run, which is in the order of reading."""

    def __init__(self, pipeline: Pipeline, command: Command | None, poll: bool, background: Background) -> None:
        self.run = Run(pipeline.setup)
        self.loading = True
        """Until all that was there at first has been read."""
        self.running = command is not None
        """Until all that the test command wrote has been read."""
        self.edition = 0
        """Goes up with each piece of news."""
        self._live_until = 0.0
        self._command = command
        self._loader = Loader(pipeline, command, poll, background)

    @property
    def provisional(self) -> bool:
        return self.loading or self.running

    @property
    def is_live(self) -> bool:
        """Whether results have lately come in, with no command of ours to say when they end."""
        return self.live_for > 0

    @property
    def live_for(self) -> float:
        """The seconds for which the run stays live, unless another result comes."""
        return max(0, self._live_until - time.monotonic())

    def take_news(self, deadline: float) -> bool:
        """Returns whether the deadline came before the last of the news."""
        while news := self._loader.take():
            self._add(news)
            if time.monotonic() > deadline:
                return True
        return False

    def close(self) -> None:
        self._loader.close()

    def _add(self, news: News) -> None:
        self.edition += 1
        if news is Milestone.LOADED:
            self.loading = False
        elif news is Milestone.COMMAND_ENDED:
            self.running = False
        else:
            self.run.add(news)
            if news.attempts and not self.provisional:
                self._live_until = time.monotonic() + _LIVE_SECONDS
        if self._command and not self.running:
            self.run.account_for(self._command)
