"""The commands, and how each way of ending becomes an exit code."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from allure_tui import __version__
from allure_tui.cli import headless, options, signals
from allure_tui.cli.options import Request
from allure_tui.cli.output import is_terminal, printable, warn
from allure_tui.errors import InputError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_OWN_OPTIONS = ("-h", "--help", "--version")
_ALIASES = {"quality-gate": "gate"}


@contextmanager
def _printable_errors() -> Iterator[None]:
    """Click quotes arguments in its errors, and a shell's pattern may have taken those from the results."""
    try:
        yield
    except click.UsageError as error:
        raise click.UsageError(printable(error.format_message()), error.ctx) from None


class _Commands(click.Group):
    """A group whose first word is optional: without one, it is the explorer."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args and not ctx.resilient_parsing:
            args, ctx.meta[options.TEST_COMMAND] = args[: args.index("--")], args[args.index("--") + 1 :]
            if not ctx.meta[options.TEST_COMMAND]:
                ctx.fail("Give the test command after --.")
        args = ["--help"] if args == ["help"] and not os.path.exists("help") else args
        first = args[0] if args else ""
        if not (self.get_command(ctx, first) or first in _OWN_OPTIONS or (ctx.resilient_parsing and not args)):
            self._refuse_typo(ctx, first)
            args = ["explore", *args]
        with _printable_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _printable_errors():
            return super().invoke(ctx)

    def _refuse_typo(self, ctx: click.Context, word: str) -> None:
        if word.isalpha() and not os.path.exists(word) and not ctx.resilient_parsing and not ctx.meta:
            from difflib import get_close_matches

            if near := get_close_matches(word, _command_names(), 1, 0.7):
                ctx.fail(f"{word} does not exist. Did you mean the command {near[0]}?")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, _ALIASES.get(cmd_name, cmd_name))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        parameters = [*explore.params, *self.get_params(ctx)]
        with formatter.section("Options"):
            formatter.write_dl([record for each in parameters if (record := each.get_help_record(ctx))])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return explore.shell_complete(ctx, incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, "file")]


@click.group(
    cls=_Commands,
    subcommand_metavar="[COMMAND] [RESULTS]... [-- TEST COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="allure-tui", message="%(prog)s %(version)s")
def cli() -> None:
    """Explore Allure test results, and see why a gate is red when the report is green.

    RESULTS are directories, glob patterns, or zip and tar archives. With none: the config's resultsDir,
    else ./**/allure-results.

    \b
      allure-tui --demo                          watch a gate go falsely red
      allure-tui results/                        explore; press ? for the keys
      allure-tui explain results/                why Allure's gate flipped, and the fix
      allure-tui gate results/ --max-failures 0  a verdict for CI
      allure-tui results/ -- pytest --alluredir results
    """


@cli.command(short_help="Open the explorer. This is the default.")
@options.common
@options.replay
@options.poll
@click.option("--theme", metavar="NAME", help="A theme's name, or a .toml file.")
@click.option("--no-mouse", is_flag=True, help="Leave the mouse to the terminal.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def explore(theme: str | None, no_mouse: bool, **values: Any) -> None:
    """Open the explorer on RESULTS and follow them. With no terminal, print the summary."""
    if theme and os.path.isfile(theme):
        theme = os.path.abspath(theme)  # the demo and --cwd work in another directory

    def act(request: Request, cleanup: ExitStack) -> int:
        absent = (word for word in request.results if word in _command_names() and not os.path.exists(word))
        if misplaced := next(absent, None):
            raise InputError(f"{misplaced} does not exist. A command comes first: allure-tui {misplaced} …")
        if request.as_json or not is_terminal(sys.stdin, sys.stdout, sys.stderr):
            return headless.summary(request, cleanup, for_explorer=True)
        from allure_tui.cli.screen import open_explorer

        return open_explorer(request, cleanup, theme, mouse=not no_mouse, play=values["demo"])

    _finish(act, values)


@cli.command(short_help="Print counts, failures, retried tests and findings.")
@options.common
@options.as_json
def summary(**values: Any) -> None:
    """Print the counts, failures, retried tests and findings of RESULTS."""
    _finish(headless.summary, values)


@cli.command(short_help="Judge the finished run, for CI. Also: quality-gate.")
@options.common
@options.poll
@options.as_json
def gate(**values: Any) -> None:
    """Judge the attempts that survive in RESULTS, so that the order of the files cannot change the verdict.

    With -- TEST COMMAND, run the tests first. With --fast-fail and --max-attempts too, stop them as soon as no
    retry can undo a breach.

    Exits 0 if passed, 1 if failed, 2 on wrong usage, a bad config or no results, and 3 if incomplete.
    """
    _finish(headless.gate, values)


@cli.command(short_help="Say whether and why Allure's own gate depends on order.")
@options.common
@options.replay
@click.option("--check", is_flag=True, help="Exit 1 if Allure's gate can disagree with the final verdict, 3 if unsure.")
@click.option(
    "--reproduce",
    type=click.Path(),
    metavar="DIR",
    help="Write a small, anonymous run there on which Allure's gate is falsely red every time.",
)
@options.as_json
def explain(check: bool, reproduce: str | None, **values: Any) -> None:
    """Replay Allure's streaming gate on RESULTS: what tripped it, how often it will, and the fix."""
    from pathlib import Path

    from allure_tui.cli.explain import explain

    folder = None if reproduce is None else Path(reproduce)
    if folder and values["demo"]:  # the demo works in a temporary directory
        folder = Path(values["cwd"] or "", folder).absolute()
    _finish(lambda request, cleanup: explain(request, cleanup, check, folder), values)


def _command_names() -> list[str]:
    return [*cli.commands, *_ALIASES]


def _finish(act: Callable[[Request, ExitStack], int], values: dict[str, Any]) -> None:
    """Act, clean up and exit. A signal cuts the act short, but never the clean-up."""
    received: list[int] = []

    def leave(number: int) -> None:
        received.append(number)
        signals.handle(received.append)
        sys.exit(signals.exit_code(number))

    signals.handle(leave)
    try:
        with ExitStack() as cleanup:
            try:
                code = act(options.request_from(values, cleanup), cleanup)
            finally:
                signals.handle(received.append)
    except (InputError, OSError, MemoryError) as error:
        warn(str(error) or "Out of memory.")
        code = 2
    sys.exit(signals.exit_code(received[0]) if received else code)


def main() -> None:
    cli(prog_name="allure-tui")
