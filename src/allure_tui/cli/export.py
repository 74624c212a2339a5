"""The files that a command writes for others: Markdown and a test plan."""

from collections.abc import Callable

from allure_tui.cli.output import show_text, warn
from allure_tui.cli.request import Request
from allure_tui.errors import InputError
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run
from allure_tui.triage.destination import MARKDOWN, TEST_PLAN, check_destination, writing_to
from allure_tui.triage.testplan import remove_stale_plan, write_plan
from allure_tui.writing import append_paragraph


def prepare(request: Request, pipeline: Pipeline) -> None:
    """Refuse a bad destination before any test is run. Remove an old plan, so that no error can leave it behind."""
    _check_destinations(request, pipeline)
    if request.testplan and not request.command:  # the command may be a rerun that reads it
        remove_stale_plan(request.testplan)


def export(request: Request, pipeline: Pipeline, run: Run, markdown: Callable[[], str]) -> None:
    """Write what was asked for."""
    if request.prints_markdown:
        show_text(markdown())
    if request.command:  # it may have made the folder of results, or a file of that name
        _check_destinations(request, pipeline)
    if request.markdown:
        with writing_to(request.markdown):
            append_paragraph(request.markdown, markdown())
    if request.testplan:
        failures = [attempt for attempt in run.store.survivors() if attempt.failing]
        warn(write_plan(request.testplan, failures, "failing test"))


def _check_destinations(request: Request, pipeline: Pipeline) -> None:
    markdown = request.markdown
    testplan = request.testplan
    if markdown and testplan and markdown.resolve() == testplan.resolve():
        raise InputError(f"--markdown and --testplan both name {markdown}. Give each a file of its own.")
    if markdown:
        check_destination(markdown, MARKDOWN, pipeline)
    if testplan:
        check_destination(testplan, TEST_PLAN, pipeline)
