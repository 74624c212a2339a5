"""What a command is asked to do. Each option is declared once, as a field of `Request` or of its base, `Options`."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import click
from msgspec import structs

from allure_tui.inputs.pipes import is_a_pipe
from allure_tui.model.dialects import DIALECTS
from allure_tui.model.errors import InputError, did_you_mean
from allure_tui.replay.orders import Order
from allure_tui.verdict.config.setup import Options
from allure_tui.verdict.findings.codes import CODES, OF_UNREAD_FILES
from allure_tui.verdict.rules import FLAGS
from allure_tui.verdict.rules.base import Flag

TEST_COMMAND = "allure_tui.command"
"""The key in the context's `meta` for the words after `--`."""
WORDS = "allure_tui.words"
"""The key in the context's `meta` for the words before `--`."""
_ORDERS = "name (default), written, oldest, newest, shuffle[:SEED], worst or best"


class Request(Options, frozen=True, kw_only=True):
    results: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    """The test command, or nothing."""
    test: str = ""
    """A filter that matches one test."""
    timeout: Annotated[int | None, Flag("--timeout", "SECONDS", "Give up on any test run that takes longer.")] = None
    demo: Annotated[bool, Flag("--demo", "", "Use a built-in run in place of RESULTS.")] = False
    cwd: Annotated[str | None, Flag("--cwd", "DIR", "Work in this directory.")] = None
    poll: Annotated[bool, Flag("--poll", "", "Look for new files by polling, for a network file system.")] = False
    allow_unreadable: Annotated[bool, Flag("--allow-unreadable", "", "Judge only the readable results.")] = False
    allow_empty: Annotated[bool, Flag("--allow-empty", "", "Let some of the RESULTS be missing or empty.")] = False
    known_issues: Annotated[str | None, Flag("--known-issues", "FILE", "Ignored, so that Allure's flags work.")] = None

    order: Annotated[Order, Flag("--order", "ORDER", f"Replay in this order: {_ORDERS}.")] = Order()
    batch: Annotated[int, Flag("--batch", "N", "Check the rules after every N results.")] = 1
    check: Annotated[
        bool, Flag("--check", "", "Exit 1 if Allure's gate can disagree with the final verdict, and 3 if unsure.")
    ] = False
    reproduce: Annotated[
        Path | None, Flag("--reproduce", "DIR", "Write a small, anonymous run that Allure's gate wrongly fails.")
    ] = None

    as_json: Annotated[bool, Flag("--json", "", "Print JSON.")] = False
    markdown: Annotated[Path | None, Flag("--markdown", "FILE", "Append Markdown to FILE. Use - to print it.")] = None
    prints_markdown: bool = False
    testplan: Annotated[Path | None, Flag("--testplan", "FILE", "Write a test plan of the failing tests.")] = None
    junit: Annotated[Path | None, Flag("--junit", "FILE", "Write the run as one JUnit XML report.")] = None
    annotate: Annotated[
        str | None, Flag("--annotate", "github", "Annotate the file and line of each cause of failure.")
    ] = None
    filter: Annotated[str, Flag("--filter", "TERMS", "Take only the tests that match, such as is:failing.")] = ""
    all_failures: Annotated[bool, Flag("--all-failures", "", "List every failure, not a few of each cause.")] = False
    ascii_only: Annotated[bool, Flag("--ascii", "", "Draw only ASCII.")] = False
    theme: Annotated[str | None, Flag("--theme", "NAME", "A theme's name, or a .toml file.")] = None
    nested: Annotated[bool, Flag("--nested", "", "Another explorer has started this one.")] = False
    no_mouse: Annotated[bool, Flag("--no-mouse", "", "Leave the mouse to the terminal.")] = False


def request_from(values: dict[str, Any], cleanup: ExitStack) -> Request:
    """Check what Click has parsed, and enter --cwd or the demo's folder. Raises InputError."""
    given = {name: value for name, value in values.items() if value is not None}
    limits = {key: given.pop(key) for key in FLAGS if key in given}
    launch_directory = os.getcwd()
    if os.path.isfile(given.get("theme", "")):
        given["theme"] = os.path.abspath(given["theme"])
    if given.get("cwd"):
        _change_directory(given["cwd"])
    request = Request(
        **_converted(given),
        limits=limits,
        command=tuple(click.get_current_context().meta.get(TEST_COMMAND, ())),
        launch_directory=launch_directory,
        results_named=bool(given["results"] or given["demo"]),
    )
    if "" in request.results:
        raise InputError("One of the RESULTS is empty. Is a variable not set?")
    if request.prints_markdown and request.as_json:
        raise InputError("--json and --markdown - both print to standard output. Give --markdown a file.")
    _check_the_past(request)
    return _in_the_demo(request, cleanup) if request.demo else request


def _converted(given: dict[str, Any]) -> dict[str, Any]:
    """Return the values in the types of their fields."""
    converted: dict[str, Any] = given | {"allowed": _allowed_findings(given)}
    if "dialect" in given:
        converted["dialect"] = DIALECTS[given["dialect"]]
    if "order" in given:
        converted["order"] = Order.parse(given["order"])
    if given.get("markdown") == "-":
        converted |= {"markdown": None, "prints_markdown": True}
    for name in ("markdown", "testplan", "junit", "reproduce"):
        converted[name] = _destination(converted.get(name), f"--{name}", given["demo"])
    return converted


def _check_the_past(request: Request) -> None:
    if request.past and request.history:
        raise InputError("--past and --history each name the earlier runs. Give one of them.")
    if "" in (*request.past, request.history):
        raise InputError("--past or --history is empty. Is a variable not set?")
    if any(map(is_a_pipe, request.past)):
        raise InputError("--past cannot read a pipe. Save the earlier run to a file, and name that.")
    words = click.get_current_context().meta.get(WORDS, [])
    for flag, value, following in zip(words, words[1:], words[2:], strict=False):
        if flag == "--past" and len(request.results) > 1 and _could_match_one_pattern(value, following):
            raise InputError(
                f"--past takes only {value}, and {following} would count as this run's results. "
                "Quote the pattern, as in --past 'nightly/*'. If you meant it, put all RESULTS before --past."
            )
    if request.demo and (request.past or request.history):
        raise InputError("--demo has its own earlier runs, so it cannot be used with --past or --history.")


def _could_match_one_pattern(first: str, second: str) -> bool:
    """Tell whether the shell may have expanded one pattern into both paths.

    That is likely if both lie in one subfolder, or differ only in their numbers.
    """
    if not (os.path.lexists(first) and os.path.lexists(second)):
        return False
    parent = Path(first).parent
    are_in_one_subfolder = parent == Path(second).parent and parent != Path()
    return are_in_one_subfolder or re.sub(r"\d+", "", first) == re.sub(r"\d+", "", second)


def _destination(typed: str | None, flag: str, demo: bool) -> Path | None:
    if typed is None:
        return None
    if typed in ("", "-"):
        raise InputError(
            f"{flag} needs the name of a file. {'It cannot print.' if typed else 'Is a variable not set?'}"
        )
    return Path(typed).absolute() if demo else Path(typed)  # the demo works in a temporary folder


def _change_directory(directory: str) -> None:
    try:
        os.chdir(directory)
    except OSError as error:
        raise InputError(f"--cwd {directory}: {str(error.strerror).lower()}.") from None


def _in_the_demo(request: Request, cleanup: ExitStack) -> Request:
    """Move to the demo's folder, and return the request with its paths adjusted to that."""
    from allure_tui.inputs.demo import PAST, enter_demo

    if request.results or request.command:
        raise InputError("--demo has its own results, so it cannot be used with RESULTS or a test command.")
    config = os.path.abspath(request.config) if request.config else None
    results = cleanup.enter_context(enter_demo())
    return structs.replace(request, results=(results,), config=config, past=(PAST,))


def _allowed_findings(given: dict[str, Any]) -> frozenset[str]:
    for code in given["allowed"]:
        if code not in CODES:
            raise InputError(f"--allow {code}: no finding has that code. {did_you_mean(code, CODES)}")
    allowed = set(given["allowed"])
    if given["allow_unreadable"]:
        allowed.update(OF_UNREAD_FILES)
    if given["allow_empty"]:
        allowed.add("empty-input")
    return frozenset(allowed)
