"""Read the results for a command that has no screen, with progress, and pass on the warnings."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from allure_tui.cli.export import prepare
from allure_tui.cli.interpreter import never_free
from allure_tui.cli.output import is_terminal, printable, warn
from allure_tui.cli.request import Request
from allure_tui.model.errors import InputError
from allure_tui.model.text import some
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.rules import FLAGS
from allure_tui.verdict.run import Run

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


@contextmanager
def _arrival() -> Iterator[Callable[[str, int], None]]:
    """Give a function that shows how much a pipe has brought.

    Nothing is drawn before the first byte, since ssh may be asking for a password on the same terminal.
    """
    if not is_terminal(sys.stderr):
        yield lambda name, size: None
        return
    from rich.console import Console
    from rich.progress import FileSizeColumn, Progress, TextColumn, TransferSpeedColumn

    title = TextColumn("{task.description}", markup=False)
    columns = (title, FileSizeColumn(), TransferSpeedColumn())
    line = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = line.add_task("", total=None)

    def update(name: str, size: int) -> None:
        line.update(task, description=printable(f"Receiving {name}"), completed=size)
        line.start()

    try:
        yield update
    finally:
        if line.live.is_started:
            line.stop()


def open_pipeline(request: Request, cleanup: ExitStack, may_guess: bool = True) -> Pipeline:
    """Load the config, and check that the arguments can lead to results.

    If there are no arguments and it `may_guess`, the results in the runners' usual places stand in for them.
    """
    pipeline = Pipeline(request.results, request, cleanup)
    for warning in pipeline.setup.warnings:
        warn(warning)
    if may_guess and not request.command and (notice := pipeline.take_usual_results()):
        warn(notice)
    check_the_inputs(request, pipeline)
    prepare(request, pipeline)
    return pipeline


def check_the_inputs(request: Request, pipeline: Pipeline) -> None:
    """Take in the pipes, and raise InputError if the inputs cannot give results.

    First warn of any cut-off rerun, which may be the reason.
    """
    for notice in pipeline.left_by_reruns():
        warn(notice)
    source = pipeline.feed.source
    source.check(may_appear=bool(request.command))
    if source.pipes:
        with _arrival() as update:
            source.receive(update)


def read_finished(pipeline: Pipeline) -> Run:
    """Read all the results. Raises InputError if there are none."""
    with progress() as update:
        run = pipeline.read(update)
    if run.is_empty:
        empty_reports = [problem for problem in run.problems.values() if problem.kind == "empty"]
        raise pipeline.feed.source.nothing_found(empty_reports)
    warn_of_idle_arguments(pipeline)
    if repeated := sorted({attempt.file for attempt in run.copies.repeats}):
        warn(f"Counting once the tests that are repeated in {some(repeated)}.")
    never_free(run)
    return run


def refuse_to_guess(request: Request, pipeline: Pipeline) -> None:
    """Raise InputError if no results were named for a verdict, and some lie in the usual places."""
    found = None if request.command else pipeline.find_usual_results()
    if found and found.paths:
        options = [f"{FLAGS[key].name}={limit}" for key, limit in request.limits.items()]
        raise InputError(found.what_the_gate_could_judge(options))


def warn_of_idle_arguments(pipeline: Pipeline) -> None:
    """Name the arguments that had no effect on what was read."""
    for warning in pipeline.idle_arguments():
        warn(warning)


def refuse_a_command(request: Request, name: str) -> None:
    if request.command:
        raise InputError(f"{name} reads finished results. Only the explorer, gate and bisect run a command.")
