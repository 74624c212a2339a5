"""Follow the pipeline in a thread, a little ahead of the screen."""

from contextlib import suppress
from queue import Empty, Full, Queue

from allure_tui.background import Worker, checkpoint, end_workers
from allure_tui.explorer.job import Background
from allure_tui.model.chunk import Chunk
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.runner.command import Command

News = Chunk | Milestone
_CHUNKS_AHEAD = 2


class Loader:
    def __init__(self, pipeline: Pipeline, command: Command | None, poll: bool, background: Background) -> None:
        self._background = background
        self._queue: Queue[News | Exception] = Queue(_CHUNKS_AHEAD)
        self._worker = Worker(lambda: self._follow(pipeline, command, poll), background.right_of_way)
        self._worker.start()

    def take(self) -> News | None:
        """The next piece of news, if there is one. Raises what the thread raised."""
        try:
            news = self._queue.get_nowait()
        except Empty:
            return None
        if isinstance(news, Exception):
            raise news
        return news

    def close(self) -> None:
        end_workers([self._worker])

    def _follow(self, pipeline: Pipeline, command: Command | None, poll: bool) -> None:
        try:
            for news in pipeline.follow(self._worker.cancelled, command, poll):
                self._hand_on(news)
        except Exception as error:
            self._hand_on(error)

    def _hand_on(self, news: News | Exception) -> None:
        while True:
            checkpoint()
            with suppress(Full):
                self._queue.put(news, timeout=0.1)
                self._background.wake()
                return
