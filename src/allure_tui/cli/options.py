"""The options that the commands share, and what they come to."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import click
from msgspec import Struct

from allure_tui.config.setup import RULE_FLAGS, Options
from allure_tui.errors import InputError
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.retries.dialects import DIALECTS

_F = TypeVar("_F", bound=Callable[..., Any])
TEST_COMMAND = "allure_tui.command"
"""The key in the context's `meta` for the words after `--`."""


def _all(*decorators: Callable[[_F], _F]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _completing(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, parameter, typed: [word for word in words if word.startswith(typed)]


_PATH = click.Path(readable=False)
common = _all(
    click.argument("results", nargs=-1, type=_PATH),
    click.option("--demo", is_flag=True, help="Use a built-in run in place of RESULTS."),
    click.option("--max-failures", metavar="N", help="Allow at most N failed or broken tests."),
    click.option("--min-tests-count", metavar="N", help="Require at least N tests."),
    click.option("--success-rate", metavar="R", help="Require this share of passes, from 0 to 1."),
    click.option("--max-duration", metavar="MS", help="Allow no test to take longer."),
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
    click.option("--allow-unreadable", is_flag=True, help="Judge the readable results only, as Allure does."),
    click.option("--allow-empty", is_flag=True, help="Accept RESULTS that are missing or empty, if another has some."),
    click.option("--known-issues", type=_PATH, metavar="FILE", help="Accepted for Allure's sake, and never written."),
    click.option("--cwd", type=_PATH, metavar="DIR", help="Work in this directory."),
    click.option("--ascii", "ascii_only", is_flag=True, help="Draw only ASCII."),
)
replay = _all(
    click.option(
        "--order",
        default="name",
        metavar="ORDER",
        shell_complete=_completing(*ORDERS),
        help="Replay in this order: name (default), written, oldest, newest, shuffle[:SEED], worst or best.",
    ),
    click.option("--batch", type=click.IntRange(1, 10**9), default=1, metavar="N", help="Judge after every N results."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
poll = click.option("--poll", is_flag=True, help="Look for new files by polling, for a network file system.")


class Request(Struct):
    results: tuple[str, ...]
    options: Options
    command: list[str]
    order: Order
    batch: int
    as_json: bool
    ascii_only: bool
    poll: bool


def request_from(values: dict[str, Any], cleanup: ExitStack) -> Request:
    """Also enters --cwd, or the demo's folder."""
    launch_directory = os.getcwd()
    if directory := values["cwd"]:
        try:
            os.chdir(directory)
        except OSError as error:
            raise InputError(f"--cwd {directory}: {str(error.strerror).lower()}.") from None
    results, command = values["results"], click.get_current_context().meta.get(TEST_COMMAND, [])
    if "" in results:
        raise InputError("One of the RESULTS is empty. Is a variable not set?")
    if values["demo"]:
        from allure_tui.demo import enter_demo

        if results or command:
            raise InputError("--demo has its own results. Leave out either it or them.")
        values["config"] = values["config"] and os.path.abspath(values["config"])
        results = (cleanup.enter_context(enter_demo()),)
    typed = {key: values[flag[2:].replace("-", "_")] for key, flag in RULE_FLAGS.items()}
    passed_on = (
        "fast_fail",
        "config",
        "environment",
        "environment_name",
        "env_label",
        "max_attempts",
        "allow_unreadable",
        "allow_empty",
    )
    options = Options(
        limits={key: text for key, text in typed.items() if text is not None},
        dialect=DIALECTS[values["dialect"]],
        launch_directory=launch_directory,
        results_named=bool(results),
        **{name: values[name] for name in passed_on},
    )
    return Request(
        results=results,
        options=options,
        command=command,
        order=Order.parse(values.get("order", "name")),
        batch=values.get("batch", 1),
        as_json=values.get("as_json", False),
        ascii_only=values["ascii_only"],
        poll=values.get("poll", False),
    )
