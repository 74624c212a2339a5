"""Flags that make Allure drop the config's rules."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    setup = run.setup
    if not setup.config.rules:
        return
    rules = plural(len(setup.config.rules), "rule")
    cases = [Case(setup.config_path, file=setup.config_path)]
    if setup.origin == "flags":
        yield Finding(
            "flags-replace-rules",
            f"A rule flag replaces the config's {rules}",
            "Only the flags are judged, here as in Allure",
            "Keep all the rules in one place",
            cases,
        )
    elif setup.options.fast_fail:
        yield Finding(
            "flags-replace-rules",
            f"With --fast-fail and no rule flag, Allure discards the config's {rules}",
            "Its gate then passes any run; here the rules are kept",
            "Drop the flag, and set fastFail in the config",
            cases,
        )
