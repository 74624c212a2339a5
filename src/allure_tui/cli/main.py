"""The commands, with their options and their help. The work of each is in the module of its name.

A command's module is imported only when it is called, so that `gate` starts quickly.
"""

from functools import partial
from typing import Any

import click

from allure_tui import __version__
from allure_tui.cli.exiting import act_and_exit
from allure_tui.cli.group import Commands
from allure_tui.cli.options import Command
from allure_tui.verdict.rules import FLAGS

_RULES = (*FLAGS, "config")
_PAST = ("past", "history")
_FORMATS = ("as_json", "markdown")
_FAILURES = ("all_failures", "testplan", "junit", "annotate")


@click.group(
    cls=Commands,
    subcommand_metavar="[COMMAND] [RESULTS]... [-- TEST COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="allure-tui", message="%(prog)s %(version)s")
def cli() -> None:
    """Explore Allure test results, and see why a gate is red when the report is green.

    RESULTS are directories, glob patterns, archives, dumps, reports or pipes; - is standard input. The default is the
    config's resultsDir, or else ./**/allure-results.

    \b
      allure-tui --demo                          see a gate fail a run that passes
      allure-tui results/                        explore; press ? for the keys
      allure-tui explain results/                find out why Allure's gate failed
      allure-tui gate results/ --max-failures 0  a verdict for CI
      allure-tui results/ -- pytest --alluredir results

    For a command's own options, run allure-tui COMMAND --help.
    """


@cli.command(
    cls=Command,
    short_help="Open the explorer. This is the default.",
    groups={
        "Options of the explorer": ("demo", "config", "past", "env_label", "poll"),
        "Replay of Allure's gate": ("order", "batch"),
        "Appearance": ("theme", "ascii_only", "no_mouse"),
    },
    hidden=("as_json", "timeout", "nested"),
)
def explore(**values: Any) -> None:
    """Open the explorer on RESULTS, and show new results as they are written.

    The explorer takes the same rule flags as gate. With no terminal, it prints the summary instead.
    """
    from allure_tui.cli.explore import explore

    act_and_exit(partial(explore, command_names=cli.names), values)


@cli.command(
    cls=Command,
    short_help="Print counts, failures, flaky tests and findings.",
    groups={
        "Input": ("config", "env_label", "dialect", *_PAST, "filter"),
        "Output": (*_FORMATS, *_FAILURES, "ascii_only"),
    },
)
def summary(**values: Any) -> None:
    """Print the counts, failures, flaky tests and findings of RESULTS."""
    from allure_tui.cli.summary import summary

    act_and_exit(summary, values)


@cli.command(
    cls=Command,
    short_help="Judge the finished run, for CI. Also: quality-gate.",
    groups={
        "Rules": _RULES,
        "Input": ("env_label", "environment", "dialect", *_PAST, "cwd"),
        "Problems to ignore": ("allowed", "allow_empty", "allow_unreadable"),
        "With a test command": ("fast_fail", "max_attempts", "poll"),
        "Output": (*_FORMATS, *_FAILURES),
    },
)
def gate(**values: Any) -> None:
    """Check RESULTS against your rules. Only the last attempt of each test counts, whatever the order of the files.

    With -- TEST COMMAND, run the tests first. To stop them as soon as a rule fails and no retry can change that,
    add --fast-fail and --max-attempts.

    \b
    Exit codes:
      0  passed
      1  failed
      2  wrong usage, a bad config or no results
      3  incomplete: no rule fails, but results are missing or in doubt
    """
    from allure_tui.cli.gate import gate

    act_and_exit(gate, values)


@cli.command(
    cls=Command,
    short_help="Say why Allure's own gate can disagree with the report.",
    groups={
        "Rules": ("maxFailures", "minTestsCount", "successRate", "fast_fail", "config"),
        "The replay": ("order", "batch"),
        "Output": ("check", "reproduce", *_FORMATS),
    },
)
def explain(**values: Any) -> None:
    """Replay Allure's own gate on RESULTS. Say what made it fail, how likely that is to recur, and how to fix it."""
    from allure_tui.cli.explain import explain

    act_and_exit(explain, values)


@cli.command(
    cls=Command,
    short_help="List flaky, newly failing, fixed and slower tests over earlier runs.",
    groups={"Input": (*_PAST, "config", "env_label"), "Output": _FORMATS},
)
def trends(**values: Any) -> None:
    """Compare RESULTS with the earlier runs of --past, --history or the config's historyPath.

    If you give --past and no RESULTS, or no results are found, the newest earlier run is compared with the rest.
    """
    from allure_tui.cli.inspect import trends

    act_and_exit(trends, values)


@cli.command(
    cls=Command,
    short_help="Print everything about one test.",
    groups={"Input": ("config", "env_label", *_PAST), "Output": ("ascii_only",)},
    takes_a_test=True,
)
def show(**values: Any) -> None:
    """Print every attempt at TEST in RESULTS, with its steps, trace and attachments, and the test's past.

    TEST is a part of a name, a pytest node id or another filter that matches one test.
    """
    from allure_tui.cli.inspect import show_test

    act_and_exit(show_test, values)


@cli.command(
    cls=Command,
    short_help="Draw the workers over time, and say why the run was slow.",
    groups={"Input": ("config", "env_label"), "Output": ("as_json", "ascii_only")},
)
def workers(**values: Any) -> None:
    """Draw a timeline for each worker or shard in RESULTS. Name what held the run up, and what was slowest."""
    from allure_tui.cli.inspect import workers

    act_and_exit(workers, values)


@cli.command(
    cls=Command,
    short_help="Find the earlier test that makes a test fail.",
    groups={"Options": ("timeout", "cwd", "as_json")},
    takes_a_test=True,
)
def bisect(**values: Any) -> None:
    """Find the earlier test that makes TEST fail.

    TEST runs alone first, and then after fewer and fewer of the tests that preceded it on its worker in RESULTS.

    TEST is a part of a name, a pytest node id or another filter that matches one test. End with -- and the command
    that runs the tests:

    \b
      allure-tui bisect test_checkout results/ -- pytest

    Exits 0 whatever it finds, and 2 if the test cannot be run.
    """
    from allure_tui.cli.bisect import bisect

    act_and_exit(bisect, values)
