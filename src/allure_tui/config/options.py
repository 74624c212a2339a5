"""The options that decide how results are read and judged. A field's `Flag` makes it an option of every command."""

from typing import Annotated

from msgspec import Struct

from allure_tui.gate.rules.base import Flag
from allure_tui.retries.dialects import ALLURE3, Dialect


class Options(Struct, frozen=True, kw_only=True):
    limits: dict[str, str] = {}
    """By rule key, as typed. Each rule declares its own flag."""
    fast_fail: Annotated[bool, Flag("--fast-fail/--no-fast-fail", "", "Make the rules fast-fail ones.")] = False
    config: Annotated[str | None, Flag("-c --config", "FILE", "The allurerc. A script runs only if named here.")] = None
    allowed: Annotated[
        frozenset[str], Flag("--allow", "CODE", "Accept this finding, so that it makes no pass incomplete. Repeatable.")
    ] = frozenset()
    max_attempts: Annotated[int | None, Flag("--max-attempts", "N", "The runner's attempts for each test.")] = None

    environment: Annotated[str | None, Flag("--environment --env", "ID", "Put every result in this environment.")] = (
        None
    )
    environment_name: Annotated[str | None, Flag("--environment-name", "NAME", "The same, by its name.")] = None
    env_label: Annotated[
        str | None, Flag("--env-label", "LABEL", "Take each result's environment from this label.")
    ] = None
    dialect: Annotated[
        Dialect, Flag("--dialect", "NAME", "Whose grouping applies: allure3 (default), allure2 or allure2-legacy.")
    ] = ALLURE3

    past: Annotated[
        tuple[str, ...], Flag("--past", "PATTERN", "Earlier results: each match is one run. Repeatable.")
    ] = ()
    history: Annotated[str | None, Flag("--history", "FILE", "Allure's history file, in place of historyPath.")] = None

    launch_directory: str = ""
    results_named: bool = True
    """Whether arguments say where the results are, so that the config does not."""
