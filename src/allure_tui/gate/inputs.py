"""The set-up and the results that the arguments name, and all that must be closed after them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from msgspec import structs

from allure_tui.gate.run import Run
from allure_tui.gate.setup import Options, open_setup
from allure_tui.results.feed import Feed
from allure_tui.results.source import Source
from allure_tui.text import plural, some


class Inputs:
    def __init__(self, arguments: Sequence[str], options: Options, cleanup: ExitStack) -> None:
        self._arguments, self._cleanup = arguments, cleanup
        self.setup = cleanup.enter_context(open_setup(options))
        self.feed = Feed(self._source(), options.dialect.key)

    def trust_config(self) -> None:
        """Run the config that was only found. On InputError, all stays as it was."""
        options = structs.replace(self.setup.options, config=self.setup.unrun_config)
        self.setup = self._cleanup.enter_context(open_setup(options))
        if not self._arguments:
            self.feed.source = self._source()

    def read(self, on_progress: Callable[[Run], None] = lambda run: None) -> Run:
        """Everything that is there now."""
        run = Run(self.setup)
        for chunk in self.feed.read():
            self.setup.classifier.classify(chunk.attempts)
            run.add(chunk)
            on_progress(run)
        return run

    def idle_arguments(self) -> list[str]:
        """Warnings about arguments that have had no effect on what was read, and so may be mistyped."""
        source = self.feed.source
        warnings = [f"Nothing matches {pattern}." for pattern in source.unmatched]
        if source.plain_files:
            files = plural(len(source.plain_files), "file")
            warnings.append(f"Passing over {files} with no results: {some(source.plain_files)}.")
        if self.setup.classifier.misses_the_label:
            warnings.append(f"No result has the label {self.setup.options.env_label}, so --env-label does nothing.")
        return warnings

    def _source(self) -> Source:
        source = Source(self._arguments or self.setup.config.results_dirs, self.setup.options.allow_empty)
        self._cleanup.callback(source.close)
        return source
