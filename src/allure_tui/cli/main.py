"""The commands, with their options and their help. The work of each is in the module of its name.

A command's module is imported only when it is called, so that `gate` starts quickly.
"""

import os
from contextlib import ExitStack
from functools import partial
from typing import Any

import click

from allure_tui import __version__
from allure_tui.cli import options
from allure_tui.cli.exiting import act_and_exit
from allure_tui.cli.group import Commands
from allure_tui.cli.options import Arguments, Request


@click.group(
    cls=Commands,
    subcommand_metavar="[COMMAND] [RESULTS]... [-- TEST COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="allure-tui", message="%(prog)s %(version)s")
def cli() -> None:
    """Explore Allure test results, and see why a gate is red when the report is green.

    RESULTS are directories, glob patterns, archives, dumps or report files. With none: the config's resultsDir,
    else ./**/allure-results.

    \b
      allure-tui --demo                          watch a gate go falsely red
      allure-tui results/                        explore; press ? for the keys
      allure-tui explain results/                why Allure's gate flipped, and the fix
      allure-tui gate results/ --max-failures 0  a verdict for CI
      allure-tui results/ -- pytest --alluredir results
    """


def _complete_theme(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from allure_tui.explorer.themes import theme_files

    return [name for name in theme_files() if name.startswith(typed)]


@cli.command(short_help="Open the explorer. This is the default.")
@options.common
@options.replay
@options.poll
@click.option("--theme", metavar="NAME", shell_complete=_complete_theme, help="A theme's name, or a .toml file.")
@click.option("--no-mouse", is_flag=True, help="Leave the mouse to the terminal.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def explore(theme: str | None, no_mouse: bool, **values: Any) -> None:
    """Open the explorer on RESULTS and follow them. With no terminal, print the summary."""
    from allure_tui.cli.explore import explore, refuse_misplaced_command

    arguments = Arguments.of(values)
    if theme and os.path.isfile(theme):
        theme = os.path.abspath(theme)  # the demo and --cwd work in another directory

    def act(request: Request, cleanup: ExitStack) -> int:
        refuse_misplaced_command(request, cli.names)
        return explore(request, cleanup, theme, mouse=not no_mouse, play=arguments.demo)

    act_and_exit(act, arguments)


@cli.command(short_help="Print counts, failures, flaky tests and findings.")
@options.common
@options.failures
@options.formats
def summary(**values: Any) -> None:
    """Print the counts, failures, flaky tests and findings of RESULTS."""
    from allure_tui.cli.summary import summary

    act_and_exit(summary, Arguments.of(values))


@cli.command(short_help="Judge the finished run, for CI. Also: quality-gate.")
@options.common
@options.poll
@options.failures
@options.formats
def gate(**values: Any) -> None:
    """Judge the attempts that survive in RESULTS, so that the order of the files cannot change the verdict.

    With -- TEST COMMAND, run the tests first. With --fast-fail and --max-attempts too, stop them as soon as no
    retry can undo a breach.

    Exits 0 if passed, 1 if failed, 2 on wrong usage, a bad config or no results, and 3 if incomplete.
    """
    from allure_tui.cli.gate import gate

    act_and_exit(gate, Arguments.of(values))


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
@options.formats
def explain(check: bool, reproduce: str | None, **values: Any) -> None:
    """Replay Allure's streaming gate on RESULTS: what tripped it, how often it will, and the fix."""
    from allure_tui.cli.explain import explain, reproduction_folder

    arguments = Arguments.of(values)
    folder = reproduction_folder(reproduce, arguments)
    act_and_exit(partial(explain, check=check, reproduce_in=folder), arguments)


@cli.command(short_help="List flaky, newly failing, fixed and slower tests over earlier runs.")
@options.common
@options.formats
def trends(**values: Any) -> None:
    """Compare RESULTS with the earlier runs of --past, --history or the config's historyPath.

    With no RESULTS to be found, the newest of those runs is the latest.
    """
    from allure_tui.cli.trends import trends

    act_and_exit(trends, Arguments.of(values))
