"""The options that the commands share, and what they come to."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec import Struct, structs

from allure_tui.config.setup import Options
from allure_tui.errors import InputError, did_you_mean
from allure_tui.findings.codes import CODES, OF_UNREAD_FILES
from allure_tui.gate.rules import FLAGS
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.retries.dialects import DIALECTS

_F = TypeVar("_F", bound=Callable[..., Any])
TEST_COMMAND = "allure_tui.command"
"""The key in the context's `meta` for the words after `--`."""
WORDS = "allure_tui.words"
"""The key for the words before it."""


def _all(*decorators: Callable[[_F], _F]) -> Callable[[_F], _F]:
    """One decorator that does what these would, if they stood one above the other."""

    def decorate(function: _F) -> _F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _complete_order(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [name for name in ORDERS if name.startswith(typed)]


def _complete_code(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    return [code for code in CODES if code.startswith(typed)]


_PATH = click.Path(readable=False)
common = _all(
    click.argument("results", nargs=-1, type=_PATH),
    click.option("--demo", is_flag=True, help="Use a built-in run in place of RESULTS."),
    *(click.option(flag.name, key, metavar=flag.metavar, help=flag.help) for key, flag in FLAGS.items()),
    click.option("--fast-fail/--no-fast-fail", help="Make the rules fast-fail ones, or leave them as they are."),
    click.option("-c", "--config", type=_PATH, metavar="FILE", help="The allurerc. A script runs only if named here."),
    click.option("--environment", "--env", metavar="ID", help="Put every result in this environment."),
    click.option("--environment-name", metavar="NAME", help="The same, by its name in the config."),
    click.option("--env-label", metavar="LABEL", help="Take each result's environment from this label."),
    click.option(
        "--dialect",
        type=click.Choice(list(DIALECTS)),
        default="allure3",
        metavar="NAME",
        help="Whose grouping applies: allure3 (default), allure2 (2.45 and later) or allure2-legacy.",
    ),
    click.option("--max-attempts", type=click.IntRange(1), metavar="N", help="The runner's attempts per test."),
    click.option(
        "--allow",
        multiple=True,
        metavar="CODE",
        shell_complete=_complete_code,
        help="Accept this finding, so that it makes no pass incomplete. Repeatable.",
    ),
    click.option("--allow-unreadable", is_flag=True, help="Judge the readable results only, as Allure does."),
    click.option("--allow-empty", is_flag=True, help="Accept RESULTS that are missing or empty, if another has some."),
    click.option(
        "--past",
        type=_PATH,
        multiple=True,
        metavar="PATTERN",
        help="Earlier results: each match is one run. Repeatable.",
    ),
    click.option("--history", type=_PATH, metavar="FILE", help="Allure's history file, in place of historyPath."),
    click.option("--known-issues", type=_PATH, metavar="FILE", help="Accepted for Allure's sake, and never written."),
    click.option("--cwd", type=_PATH, metavar="DIR", help="Work in this directory."),
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw only ASCII."),
)
replay = _all(
    click.option(
        "--order",
        default="name",
        metavar="ORDER",
        shell_complete=_complete_order,
        help="Replay in this order: name (default), written, oldest, newest, shuffle[:SEED], worst or best.",
    ),
    click.option("--batch", type=click.IntRange(1, 10**9), default=1, metavar="N", help="Judge after every N results."),
)
formats = _all(
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
    click.option("--markdown", type=_PATH, metavar="FILE", help="Append Markdown to FILE; with -, print only that."),
)
failures = _all(
    click.option("--all-failures", is_flag=True, help="List every failure with its file, not a few of each cause."),
    click.option("--testplan", type=_PATH, metavar="FILE", help="Write an Allure test plan of the failing tests."),
)
poll = click.option("--poll", is_flag=True, help="Look for new files by polling, for a network file system.")


class Arguments(Struct, frozen=True, kw_only=True):
    """The values of the options above, as Click hands them over. Those with a default are not on every command."""

    results: tuple[str, ...]
    demo: bool
    limits: dict[str, str]
    """What was typed after each rule's flag, by the rule's key."""
    fast_fail: bool
    config: str | None
    environment: str | None
    environment_name: str | None
    env_label: str | None
    dialect: str
    max_attempts: int | None
    allow: tuple[str, ...]
    allow_unreadable: bool
    allow_empty: bool
    past: tuple[str, ...]
    history: str | None
    known_issues: str | None
    cwd: str | None
    ascii_only: bool
    order: str = "name"
    batch: int = 1
    as_json: bool = False
    poll: bool = False
    markdown: str | None = None
    testplan: str | None = None
    all_failures: bool = False

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Arguments":
        limits = {key: values[key] for key in FLAGS if values[key] is not None}
        others = {name: value for name, value in values.items() if name not in FLAGS}
        return cls(limits=limits, **others)


class Request(Struct):
    """What a command is asked to do, checked and ready for use."""

    results: tuple[str, ...]
    options: Options
    command: list[str]
    """The test command, or nothing."""
    order: Order
    batch: int
    as_json: bool
    ascii_only: bool
    poll: bool
    markdown: Path | None
    prints_markdown: bool
    testplan: Path | None
    all_failures: bool
    is_demo: bool


def request_from(arguments: Arguments, cleanup: ExitStack) -> Request:
    """Check the arguments, and enter --cwd or the demo's folder. Raises InputError."""
    launch_directory = os.getcwd()
    if arguments.cwd:
        _change_directory(arguments.cwd)
    if "" in arguments.results:
        raise InputError("One of the RESULTS is empty. Is a variable not set?")
    _check_the_past(arguments)
    command = click.get_current_context().meta.get(TEST_COMMAND, [])
    prints_markdown = arguments.markdown == "-"
    if prints_markdown and arguments.as_json:
        raise InputError("--json and --markdown - both want standard output. Give --markdown a file.")
    markdown = None if prints_markdown else _destination(arguments.markdown, "--markdown", arguments.demo)
    testplan = _destination(arguments.testplan, "--testplan", arguments.demo)
    if arguments.demo:
        if arguments.results or command:
            raise InputError("--demo has its own results. Leave out either it or them.")
        arguments = _enter_demo(arguments, cleanup)
    return Request(
        results=arguments.results,
        options=_options_from(arguments, launch_directory),
        command=command,
        order=Order.parse(arguments.order),
        batch=arguments.batch,
        as_json=arguments.as_json,
        ascii_only=arguments.ascii_only,
        poll=arguments.poll,
        markdown=markdown,
        prints_markdown=prints_markdown,
        testplan=testplan,
        all_failures=arguments.all_failures,
        is_demo=arguments.demo,
    )


def _check_the_past(arguments: Arguments) -> None:
    if arguments.past and arguments.history:
        raise InputError("--past and --history each name the earlier runs. Give one of them.")
    if "" in (*arguments.past, arguments.history):
        raise InputError("--past or --history is empty. Is a variable not set?")
    words = click.get_current_context().meta.get(WORDS, [])
    for flag, value, following in zip(words, words[1:], words[2:], strict=False):
        if flag == "--past" and len(arguments.results) > 1 and _could_match_one_pattern(value, following):
            raise InputError(
                f"--past takes only {value}, and {following} would count as this run's results. "
                "Quote the pattern, as in --past 'nightly/*'; or, if it is meant so, put all RESULTS before --past."
            )
    if arguments.demo and (arguments.past or arguments.history):
        raise InputError("--demo has its own past. Leave out either it or --past and --history.")


def _could_match_one_pattern(first: str, second: str) -> bool:
    """Whether both lie in one subfolder, or differ only in their numbers."""
    if not (os.path.lexists(first) and os.path.lexists(second)):
        return False
    parent = Path(first).parent
    are_in_one_subfolder = parent == Path(second).parent and parent != Path()
    return are_in_one_subfolder or re.sub(r"\d+", "", first) == re.sub(r"\d+", "", second)


def _destination(typed: str | None, flag: str, demo: bool) -> Path | None:
    if typed is None:
        return None
    if typed in ("", "-"):
        raise InputError(f"{flag} needs the name of a file. Is a variable not set?")
    return Path(typed).absolute() if demo else Path(typed)  # the demo works in a temporary folder


def _change_directory(directory: str) -> None:
    try:
        os.chdir(directory)
    except OSError as error:
        raise InputError(f"--cwd {directory}: {str(error.strerror).lower()}.") from None


def _enter_demo(arguments: Arguments, cleanup: ExitStack) -> Arguments:
    """Move to the demo's folder, and return the arguments as they must read from there."""
    from allure_tui.demo import PAST, enter_demo

    config = os.path.abspath(arguments.config) if arguments.config else None
    results = cleanup.enter_context(enter_demo())
    return structs.replace(arguments, results=(results,), config=config, past=(PAST,))


def _allowed_findings(arguments: Arguments) -> frozenset[str]:
    for code in arguments.allow:
        if code not in CODES:
            raise InputError(f"--allow takes the code of a finding, and {code} is none. {did_you_mean(code, CODES)}")
    allowed = set(arguments.allow)
    if arguments.allow_unreadable:
        allowed.update(OF_UNREAD_FILES)
    if arguments.allow_empty:
        allowed.add("empty-input")
    return frozenset(allowed)


def _options_from(arguments: Arguments, launch_directory: str) -> Options:
    return Options(
        limits=arguments.limits,
        fast_fail=arguments.fast_fail,
        config=arguments.config,
        environment=arguments.environment,
        environment_name=arguments.environment_name,
        env_label=arguments.env_label,
        dialect=DIALECTS[arguments.dialect],
        max_attempts=arguments.max_attempts,
        allowed=_allowed_findings(arguments),
        past=arguments.past,
        history=arguments.history or "",
        launch_directory=launch_directory,
        results_named=bool(arguments.results),
    )
