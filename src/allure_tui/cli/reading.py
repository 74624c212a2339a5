"""Read the results for a command that has no screen, and pass on the warnings."""

from contextlib import ExitStack

from allure_tui.cli.export import prepare
from allure_tui.cli.interpreter import never_free
from allure_tui.cli.output import warn
from allure_tui.cli.progress import progress
from allure_tui.cli.request import Request
from allure_tui.errors import InputError
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run


def open_pipeline(request: Request, cleanup: ExitStack) -> Pipeline:
    """Load the config, and check that the arguments can lead to results."""
    pipeline = Pipeline(request.results, request, cleanup)
    for warning in pipeline.setup.warnings:
        warn(warning)
    check_the_inputs(request, pipeline)
    prepare(request, pipeline)
    return pipeline


def check_the_inputs(request: Request, pipeline: Pipeline) -> None:
    """Raise InputError if they cannot lead to results. A rerun that was cut off may be why, so that is said first."""
    for notice in pipeline.left_by_reruns():
        warn(notice)
    pipeline.feed.source.check(may_appear=bool(request.command))


def read_finished(pipeline: Pipeline) -> Run:
    """Read all that is there. Raises InputError if that is nothing."""
    with progress() as update:
        run = pipeline.read(update)
    if run.is_empty:
        raise pipeline.feed.source.nothing_found()
    warn_of_idle_arguments(pipeline)
    never_free(run)
    return run


def warn_of_idle_arguments(pipeline: Pipeline) -> None:
    """Name the arguments that had no effect on what was read."""
    for warning in pipeline.idle_arguments():
        warn(warning)


def refuse_a_command(request: Request, name: str) -> None:
    if request.command:
        raise InputError(f"{name} reads finished results. Only the explorer, gate and bisect run a command.")
