"""A group of Click commands whose first word is optional, and which takes a test command after `--`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from allure_tui.cli.output import printable
from allure_tui.cli.request import TEST_COMMAND, WORDS

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_DEFAULT_COMMAND = "explore"
_OWN_OPTIONS = ("-h", "--help", "--version")
_ALIASES = {"quality-gate": "gate"}


class Commands(click.Group):
    """The program's commands. If the first argument names none of them, all the arguments go to the explorer."""

    @property
    def names(self) -> list[str]:
        """Every word that names a command."""
        return [*self.commands, *_ALIASES]

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if "_ALLURE_TUI_COMPLETE" in os.environ:
            import_module("allure_tui.cli.zsh")
        return super().main(*args, **kwargs)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return super().get_command(ctx, _ALIASES.get(cmd_name, cmd_name))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        completing = ctx.resilient_parsing
        if "--" in args and not completing:
            args = _set_test_command_aside(ctx, args)
        ctx.meta[WORDS] = args
        if args == ["help"] and not os.path.exists("help"):
            args = ["--help"]
        if self._is_for_default_command(args, completing):
            if args and not completing and TEST_COMMAND not in ctx.meta:
                self._refuse_mistyped_command(ctx, args[0])
            args = [_DEFAULT_COMMAND, *args]
        with _printable_errors():
            return super().parse_args(ctx, args)

    def _is_for_default_command(self, args: list[str], completing: bool) -> bool:
        if not args:
            return not completing  # the shell should still offer the commands
        return args[0] not in self.names and args[0] not in _OWN_OPTIONS

    def _refuse_mistyped_command(self, ctx: click.Context, word: str) -> None:
        if not word.isalpha() or os.path.exists(word):
            return
        from difflib import get_close_matches

        nearest = get_close_matches(word, self.names, n=1, cutoff=0.7)
        if nearest:
            ctx.fail(f"{word} does not exist. Did you mean the command {nearest[0]}?")

    def invoke(self, ctx: click.Context) -> Any:
        with _printable_errors():
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands first, and the default command's options with our own."""
        self.format_commands(ctx, formatter)
        self.commands[_DEFAULT_COMMAND].format_options(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        """Complete the first word: an option of the default command, a command, or else a file."""
        from click.shell_completion import CompletionItem

        if incomplete.startswith("-"):
            return self.commands[_DEFAULT_COMMAND].shell_complete(ctx, incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, "file")]


def _set_test_command_aside(ctx: click.Context, args: list[str]) -> list[str]:
    """Keep the words after `--` in the context, and return those before it."""
    dashes = args.index("--")
    test_command = args[dashes + 1 :]
    if not test_command:
        ctx.fail("Give the test command after --.")
    ctx.meta[TEST_COMMAND] = test_command
    return args[:dashes]


@contextmanager
def _printable_errors() -> Iterator[None]:
    """Make Click's errors safe to print. They quote arguments, which a shell's pattern may take from the results."""
    try:
        yield
    except click.UsageError as error:
        raise click.UsageError(printable(error.format_message()), error.ctx) from None
