"""A progress bar for the commands that have no screen."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from allure_tui.cli.output import is_terminal
from allure_tui.run.run import Run

_SHOWN_AFTER_SECONDS = 0.3


@contextmanager
def progress() -> Iterator[Callable[[Run], None]]:
    """Give a function that shows how much of a run has been read.

    The bar appears only if standard error is a terminal, and the wait is long enough to notice.
    """
    if not is_terminal(sys.stderr):
        yield lambda run: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    title_and_bar = Progress.get_default_columns()[:2]
    bar = Progress(*title_and_bar, MofNCompleteColumn(), console=Console(stderr=True), transient=True)
    task = bar.add_task("Reading results")
    began = time.monotonic()

    def update(run: Run) -> None:
        bar.update(task, completed=run.files_read, total=run.announced)
        if time.monotonic() - began > _SHOWN_AFTER_SECONDS:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
