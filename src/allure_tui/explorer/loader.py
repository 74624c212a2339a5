"""Read and follow the results in a thread, a little ahead of the screen."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Literal

from allure_tui.gate.inputs import Inputs
from allure_tui.live.command import Command
from allure_tui.pacing import stand_aside
from allure_tui.results.chunk import Chunk
from allure_tui.results.watch import follow

News = Chunk | Literal["loaded", "command ended"]
_AHEAD = 2


class Loader:
    def __init__(self, inputs: Inputs, command: Command | None, poll: bool, wake: Callable[[], None]) -> None:
        self._feed, self._classifier = inputs.feed, inputs.setup.classifier
        self._command, self._poll, self._wake = command, poll, wake
        self._queue: Queue[News | Exception] = Queue(_AHEAD)
        self._closed, self._turn_over = Event(), Event()
        self.hint = ""
        """Where the results may be, if the first read found none."""
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def take(self) -> News | None:
        """Raises what the thread raised."""
        try:
            news = self._queue.get_nowait()
        except Empty:
            return None
        if isinstance(news, Exception):
            raise news
        return news

    def close(self) -> None:
        self._closed.set()
        self._turn_over.set()
        self._thread.join(2)

    def _run(self) -> None:
        feed = self._feed
        try:
            if not self._hand_on(feed.read(live=True)) and not self._command and not self._closed.is_set():
                self.hint = str(feed.source.nothing_found())
            if not self._command:
                self._hand_on(feed.review())
            self._put("loaded")
            if self._command:
                Thread(target=self._end_turn_with, args=(self._command,), daemon=True).start()
                self._hand_on(follow(feed, self._turn_over, self._poll))
                for folder in () if self._closed.is_set() else {*feed.folders, *feed.source.folders(afresh=True)}:
                    self._hand_on(feed.rescan(folder, thorough=True))
                self._hand_on(feed.give_up(after=0))
                self._hand_on(feed.review())
                self._put("command ended")
            self._hand_on(follow(feed, self._closed, self._poll, review=True))
        except Exception as error:
            self._put(error)

    def _end_turn_with(self, command: Command) -> None:
        command.ended.wait()
        command.stop()
        self._turn_over.set()

    def _hand_on(self, chunks: Iterable[Chunk]) -> int:
        files = 0
        for chunk in chunks:
            if self._closed.is_set():
                break
            stand_aside()
            self._classifier.classify(chunk.attempts)
            files += chunk.files_read
            self._put(chunk)
        return files

    def _put(self, news: News | Exception) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                self._queue.put(news, timeout=0.1)
                self._wake()
                return
