"""The one way in which a run is loaded: arguments to folders, files to chunks, and the config applied to each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from enum import Enum, auto
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Protocol

from msgspec import structs
from platformdirs import user_cache_path

from allure_tui.inputs import holds, watch
from allure_tui.inputs.feed import Feed
from allure_tui.inputs.source import Source
from allure_tui.inputs.unread import UnreadSearch
from allure_tui.model.chunk import Chunk
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import plural, some
from allure_tui.verdict.config.setup import Options, open_setup
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.inputs.usual_places import UsualResults


class Producer(Protocol):
    """A test command, whose results are followed until it has ended."""

    ended: Event

    def stop(self) -> None: ...


class Milestone(Enum):
    LOADED = auto()
    """The results that were there at the start have been read."""
    COMMAND_ENDED = auto()
    """All that the test command wrote has been read."""


class Pipeline:
    """The set-up and the results that the arguments name. What must be closed after them goes on `cleanup`."""

    def __init__(self, arguments: Sequence[str], options: Options, cleanup: ExitStack) -> None:
        self._arguments = arguments
        self._usual_results: list[str] = []
        self._cleanup = cleanup
        self.setup = cleanup.enter_context(open_setup(options))
        self.feed = Feed(self._source(), options.dialect.key, UnreadSearch(options.past))
        self.hint = ""
        """A hint about where the results may be, if `follow` found none at first."""

    def trust_config(self) -> None:
        """Run the script config that was found but not yet trusted. On InputError, nothing changes."""
        options = structs.replace(self.setup.options, config=self.setup.untrusted_path)
        self.setup = self._cleanup.enter_context(open_setup(options))
        if not self._arguments:
            self.feed.source = self._source()

    def find_usual_results(self) -> "UsualResults | None":
        """Look in the runners' usual places, unless results were named or an allure-results folder holds anything."""
        if self._arguments or self.setup.config.results_dirs or self.feed.source.has_any_file():
            return None
        from allure_tui.inputs.usual_places import find_usual_results

        return find_usual_results()

    def take_usual_results(self) -> str:
        """Read what lies in the usual places in place of arguments, if there are none. Return a notice of that."""
        found = self.find_usual_results()
        if found and found.paths:
            self._usual_results = found.paths
            self.feed.source = self._source()
        return found.what_was_taken() if found else ""

    def temporary_folder(self) -> Path:
        """Make a folder that is removed on clean-up.

        It is in the cache, as a build may empty TMPDIR. Raises OSError.
        """
        from tempfile import TemporaryDirectory

        cache = user_cache_path("allure-tui", ensure_exists=True)
        return Path(self._cleanup.enter_context(TemporaryDirectory(dir=cache, ignore_cleanup_errors=True)))

    def earlier_runs(self) -> list[str]:
        """Return the paths that --past names."""
        patterns = self.setup.options.past
        return Source(patterns).matches() if patterns else []

    def left_by_reruns(self) -> list[str]:
        """Return where reruns that were cut off have left the user's files."""
        return list(holds.left_by_reruns(self.feed.source.arguments))

    def leave_out_present(self) -> str:
        """Ignore the results that exist before the test command starts. Return a notice if there are any."""
        files = self.feed.leave_out_present()
        return f"Leaving out {plural(files, 'result file')} from before the command started." if files else ""

    def read(self, on_progress: Callable[[Run], None] = lambda run: None) -> Run:
        """Read all the results that are there now into a run."""
        run = Run(self.setup)
        for chunk in self._classified(self.feed.read()):
            run.add(chunk)
            on_progress(run)
        return run

    def follow(self, stop: Event, command: Producer | None, poll: bool) -> Iterator[Chunk | Milestone]:
        """Yield the results that are there now, and then every change, until `stop` is set."""
        feed = self.feed
        found_any = False
        for chunk in self._classified(feed.read(live=True)):
            found_any = found_any or bool(chunk.attempts or chunk.problems)
            yield chunk
        if command is None:
            found_any = found_any or bool(feed.source.problems)
            self.hint = "" if found_any else str(feed.source.nothing_found())
            yield from feed.review()
        yield Milestone.LOADED

        if command is not None:
            yield from self._classified(watch.follow(feed, _end_of(command, stop), poll))
            if stop.is_set():
                return
            yield from self._classified(_last_look(feed))
            yield Milestone.COMMAND_ENDED
        yield from self._classified(watch.follow(feed, stop, poll, review=True))

    def _classified(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        classifier = self.setup.classifier
        past = self.setup.past
        needs_the_past = self.setup.needs_the_past
        for chunk in chunks:
            checkpoint()
            past.folders += chunk.folders
            if needs_the_past:  # here, so that no screen has to wait for it
                past.read()
            classifier.classify(chunk.attempts)
            yield chunk

    def idle_arguments(self) -> list[str]:
        """Return warnings about arguments that had no effect on what was read, and so may be mistyped."""
        source = self.feed.source
        warnings = [f"Nothing matches {pattern}." for pattern in source.unmatched]
        if source.plain_files:
            files = plural(len(source.plain_files), "file")
            warnings.append(f"Skipping {files} with no results: {some(source.plain_files)}.")
        if source.skipped:
            warnings.append(f"Not searching dependencies, test fixtures or earlier runs: {some(source.skipped)}.")
        if self.setup.classifier.misses_the_label:
            warnings.append(f"No result has the label {self.setup.options.env_label}, so --env-label does nothing.")
        return warnings

    def _source(self) -> Source:
        options = self.setup.options
        arguments = self._arguments or self.setup.config.results_dirs or self._usual_results
        source = Source(arguments, "empty-input" in options.allowed, options.past)
        self._cleanup.callback(source.close)
        return source


def _end_of(command: Producer, stop: Event) -> Event:
    """Return an event that is set once none of the command's processes is left, or `stop` is set."""
    over = Event()

    def wait() -> None:
        while not (command.ended.is_set() or stop.is_set()):
            command.ended.wait(watch.TICK_SECONDS)
        if command.ended.is_set():
            command.stop()
        over.set()

    Thread(target=wait, daemon=True).start()
    return over


def _last_look(feed: Feed) -> Iterator[Chunk]:
    """Yield whatever watching may have missed, now that nothing more will be written."""
    present = feed.source.folders(afresh=True)
    for folder in (*feed.folders.difference(present), *present):  # an archive's new files replace its old ones
        yield from feed.rescan(folder, thorough=True)
    yield from feed.give_up(after=0)
    yield from feed.review(afresh=True)
