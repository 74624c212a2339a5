"""The files that a command writes for others: Markdown and a test plan."""

from collections.abc import Callable, Iterable
from pathlib import Path

from allure_tui.cli.options import Request
from allure_tui.cli.output import show_text, warn
from allure_tui.errors import InputError
from allure_tui.formats.files import reason_of
from allure_tui.model.attempt import Folder
from allure_tui.run.run import Run
from allure_tui.triage.destination import refuse_among_results


def prepare(request: Request, folders: Iterable[Folder]) -> None:
    """Refuse a bad destination before any test is run. Remove an old plan, so that no error can leave it behind."""
    from allure_tui.triage.testplan import remove_stale_plan

    folders = list(folders)
    for flag, file in (("--markdown", request.markdown), ("--testplan", request.testplan)):
        if file:
            refuse_among_results(file, folders, f"The file of {flag}")
            if file.is_dir() or not file.parent.is_dir():
                raise InputError(f"{flag} needs a file in a folder that exists, and {file} is none.")
    if request.testplan and not request.command:  # the command may be a rerun that reads it
        remove_stale_plan(request.testplan)


def hand_on(request: Request, run: Run, markdown: Callable[[], str]) -> None:
    """Write what was asked for."""
    if request.prints_markdown:
        show_text(markdown())
    if request.markdown:
        refuse_among_results(request.markdown, run.folders, "The file of --markdown")
        _append(request.markdown, markdown())
    if request.testplan:
        from allure_tui.triage.testplan import write_plan

        refuse_among_results(request.testplan, run.folders, "The file of --testplan")
        failures = [attempt for attempt in run.store.survivors() if attempt.failing]
        warn(write_plan(request.testplan, failures, "failing test"))


def _append(file: Path, text: str) -> None:
    try:
        with file.open("a", encoding="utf-8") as stream:
            is_first = not stream.seekable() or stream.tell() == 0
            stream.write(text if is_first else f"\n{text}")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {reason_of(error)}.") from None
