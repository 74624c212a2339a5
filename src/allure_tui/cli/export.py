"""What a command hands to others: Markdown, a JUnit report, annotations and a test plan."""

import os
from collections.abc import Callable
from pathlib import Path

from allure_tui.analysis.testplan import remove_stale_plan, write_plan
from allure_tui.cli.output import show_log_commands, show_text, warn
from allure_tui.cli.request import Request
from allure_tui.model.errors import InputError
from allure_tui.model.fate import Fate
from allure_tui.model.text.safety import inert_text
from allure_tui.run.destination import (
    JUNIT,
    MARKDOWN,
    TEST_PLAN,
    append_paragraph,
    check_destination,
    is_a_stream,
    replace_file,
    writing_to,
)
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.run import Run


def prepare(request: Request, pipeline: Pipeline) -> None:
    """Refuse a bad destination before any test is run. Remove an old plan, so that no error can leave it behind."""
    _check_destinations(request, pipeline)
    if request.testplan and not request.command:  # the command may be a rerun that reads it
        remove_stale_plan(request.testplan)


def export(
    request: Request, pipeline: Pipeline, run: Run, markdown: Callable[[], str], shown: Run | None = None
) -> None:
    """Write what was asked for. `shown` is the part of the run that a filter has left."""
    shown = shown or run
    if request.prints_markdown:
        show_text(markdown())
    if request.annotate:
        _annotate(request, shown, _unaccepted(run, shown))
    if request.command:  # it may have made the folder of results, or a file of that name
        _check_destinations(request, pipeline)
    if request.markdown:
        with writing_to(request.markdown):
            append_paragraph(request.markdown, markdown())
    if request.junit:
        _write_junit(request.junit, run, shown)
    if request.testplan:
        failures = [attempt for attempt in shown.store.survivors() if attempt.failing]
        warn(write_plan(request.testplan, failures, "failing test"))


def _unaccepted(run: Run, shown: Run) -> list[Fate]:
    """Return the hidden failures that belong to a test that is shown, or to no test at all."""
    is_red = any(fate.kind == "counted" for fate in run.ledger.fates)
    hidden = [fate for fate in run.doubts if not (is_red and fate.code == "unread-format")]  # that may repeat them
    survivors = set(shown.store.survivors()) if hidden else set()
    return [each for each in hidden if each.survivor is None or each.survivor in survivors]


def _annotate(request: Request, run: Run, hidden: list[Fate]) -> None:
    from allure_tui.report.annotations import annotations

    has_a_document = request.as_json or request.prints_markdown
    show_log_commands(annotations(run, hidden, os.environ.get("GITHUB_WORKSPACE")), on_stderr=has_a_document)


def _write_junit(file: Path, run: Run, shown: Run) -> None:
    from allure_tui.report.junit import JUnitReport

    checkout = os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR")
    report = JUnitReport(run, shown, _unaccepted(run, shown), checkout)
    with writing_to(file):
        replace_file(file, inert_text(report.text) if is_a_stream(file) else report.text)
    for shortcoming in report.shortcomings:
        warn(f"{file} {shortcoming}")


def _check_destinations(request: Request, pipeline: Pipeline) -> None:
    outputs = [
        ("--markdown", request.markdown, MARKDOWN),
        ("--testplan", request.testplan, TEST_PLAN),
        ("--junit", request.junit, JUNIT),
    ]
    flags: dict[str, str] = {}
    for flag, file, kind in outputs:
        if file is None:
            continue
        other = flags.setdefault(os.path.realpath(file), flag)
        if other != flag:
            raise InputError(f"{other} and {flag} both name {file}. Give each a file of its own.")
        check_destination(file, kind, pipeline)
