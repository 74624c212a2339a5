"""Combine the command line's options and the config into the set-up by which a run is judged."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from msgspec import Struct, structs

from allure_tui.history.lazy import LazyPast
from allure_tui.model.attempt import Environment
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import ALLURE3, Dialect
from allure_tui.model.errors import InputError, did_you_mean
from allure_tui.verdict.config.allurerc import KEYS, Config, parse_config
from allure_tui.verdict.config.classify import Classifier, Resolver
from allure_tui.verdict.config.file import check_exists, find_config, is_code, read_data, start_script
from allure_tui.verdict.config.untrusted_script import UntrustedScript
from allure_tui.verdict.rules import RULES, MaxFailures, Rule
from allure_tui.verdict.rules.base import Flag

if TYPE_CHECKING:
    from allure_tui.verdict.config.script import Script

Origin = Literal["flags", "config", "assumed"]


class Options(Struct, frozen=True, kw_only=True):
    limits: dict[str, str] = {}
    """The limit that each rule flag was given, as typed, by the rule's key."""
    fast_fail: Annotated[bool, Flag("--fast-fail/--no-fast-fail", "", "Turn fastFail on for every rule.")] = False
    config: Annotated[
        str | None, Flag("-c --config", "FILE", "Use this allurerc. A script runs only if you name it here.")
    ] = None
    allowed: Annotated[
        frozenset[str], Flag("--allow", "CODE", "Let the gate pass despite the finding with this code. Repeatable.")
    ] = frozenset()
    max_attempts: Annotated[int | None, Flag("--max-attempts", "N", "The runner tries each test at most N times.")] = (
        None
    )

    environment: Annotated[str | None, Flag("--environment --env", "ID", "Put every result in this environment.")] = (
        None
    )
    environment_name: Annotated[
        str | None, Flag("--environment-name", "NAME", "Put every result in the environment with this name.")
    ] = None
    env_label: Annotated[
        str | None, Flag("--env-label", "LABEL", "Take each result's environment from this label.")
    ] = None
    dialect: Annotated[
        Dialect, Flag("--dialect", "NAME", "Group retries like allure3 (default), allure2 or allure2-legacy.")
    ] = ALLURE3

    past: Annotated[
        tuple[str, ...], Flag("--past", "PATTERN", "Compare with earlier results. Each match is one run. Repeatable.")
    ] = ()
    history: Annotated[
        str | None, Flag("--history", "FILE", "Read this Allure history file instead of historyPath.")
    ] = None

    launch_directory: str = ""
    results_named: bool = True
    """Whether arguments say where the results are, so that the config does not."""


class Setup(Struct):
    options: Options
    config: Config
    classifier: Classifier
    rules: list[Rule]
    origin: Origin
    """Where the rules come from."""
    past: LazyPast
    script: "Script | None" = None
    config_path: str = ""
    untrusted_path: str = ""
    """A script that was found but not named, and so was not run."""
    warnings: list[str] = []
    """Whole sentences about the config, for the user to see however the run goes."""
    untrusted_script: UntrustedScript | None = None
    """What can be told of `untrusted_path` without running it, if flags give the rules."""

    @property
    def needs_the_past(self) -> bool:
        """Whether the verdict can depend on earlier runs."""
        return self.classifier.filters_need_the_past or any(rule.needs_the_past for rule in self.rules)

    @property
    def baseline_problems(self) -> list[Problem]:
        """Return the problems with the metrics' history, or none if flags replace the rules that need it."""
        return self.config.baseline_problems if self.origin == "config" else []

    @property
    def resolved_ids(self) -> set[str]:
        """The retry hashes and test case ids whose failures the config resolves, whatever their message."""
        broad = (rule for rule in self.config.resolutions if not rule.pattern and not rule.environments)
        return {each for rule in broad for each in rule.retry_hashes or rule.test_case_ids or ()}

    @property
    def can_mute(self) -> bool:
        """Whether the config can hide a failure from the rules."""
        return any(rule.kind != "issue" for rule in self.config.resolutions)


class _Loaded(NamedTuple):
    config: Config
    resolver: Resolver
    script: "Script | None"
    warnings: list[str]


@contextmanager
def open_setup(options: Options) -> Iterator[Setup]:
    """Give the set-up for these options. On leaving, end the processes that the config needed. Raises InputError."""
    flag_rules = _flag_rules(options)
    flags_replace_config = any(rule.in_allure for rule in flag_rules)
    path, untrusted_path = _config_paths(options)
    with ExitStack() as cleanup:
        config, resolver, script, warnings = _load(path, options, cleanup)
        if flags_replace_config:
            config.filters = {}
        origin, rules = _choose_rules(flag_rules, config, options.fast_fail, has_untrusted_script=bool(untrusted_path))
        forced = _forced_environment(options, config)
        history = config.history_path if options.dialect is ALLURE3 else (options.history or "")
        past = LazyPast(options.dialect, options.past, history, config.history_limit)
        classifier = Classifier(config, resolver, script, forced, options.env_label or "", past)
        past.prepare = classifier.assign_environments
        rules = [rule.with_past(past.is_new_failure) for rule in rules]
        untrusted_script = None
        if untrusted_path and flags_replace_config:
            untrusted_script = UntrustedScript(options.results_named, bool(forced), bool(options.env_label))
        yield Setup(
            options, config, classifier, rules, origin, past, script, path, untrusted_path, warnings, untrusted_script
        )


def _flag_rules(options: Options) -> list[Rule]:
    rules = []
    for key, kind in RULES.items():
        if kind.flag and key in options.limits:
            fields = kind.limit_kind.fields(options.limits[key], kind.flag.name)
            rules.append(kind(**fields, fast=options.fast_fail))
    return rules


def _choose_rules(
    flag_rules: list[Rule], config: Config, fast_fail: bool, has_untrusted_script: bool
) -> tuple[Origin, list[Rule]]:
    """Return where the rules come from, and the rules.

    A flag for one of Allure's rules replaces the config's rules, as it does in Allure. Any other flag adds to them.
    """
    if any(rule.in_allure for rule in flag_rules):
        return "flags", flag_rules
    if config.rules:
        from_config = [structs.replace(rule, fast=rule.fast or fast_fail) for rule in config.rules]
        return "config", from_config + flag_rules
    if flag_rules and not has_untrusted_script:  # a script may hold rules that these would have to be added to
        return "flags", flag_rules
    return "assumed", [MaxFailures(0, fast=True), *flag_rules]


def _config_paths(options: Options) -> tuple[str, str]:
    """Return the config to load, and the script that was found but may not run. At least one of them is ""."""
    if options.config:
        return options.config, ""
    found = find_config() or ""
    if is_code(found):
        return "", found
    return found, ""


def _load(path: str, options: Options, cleanup: ExitStack) -> _Loaded:
    """Read or run the config. With no path, return an empty config."""
    script = None
    document: object = {}
    warnings: list[str] = []
    if path:
        check_exists(path)
        if is_code(path):
            script = start_script(path)
            cleanup.callback(script.close)
            document = script.describe(KEYS)
        else:
            document, warnings = read_data(path)
    try:
        config = parse_config(document, options.launch_directory, options.history or "")
        if _holds_functions(config) and not script:
            raise InputError("Only a JavaScript or TypeScript config can hold a function.")
        resolver = _open_resolver(config, cleanup)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    warnings = [f"{path}: {warning}" for warning in warnings + config.warnings]
    if script and script.printed:
        warnings.append(f"{path} printed something. It is not shown, since it may hold a secret.")
    return _Loaded(config, resolver, script, warnings)


def _holds_functions(config: Config) -> bool:
    has_a_matcher = any(matcher is not None for matcher in config.environments.values())
    in_categories = (matcher.function is not None for each in config.categories for matcher in each.matchers)
    return has_a_matcher or bool(config.filters) or any(in_categories)


def _open_resolver(config: Config, cleanup: ExitStack) -> Resolver:
    if not any(rule.pattern for rule in config.resolutions):
        return Resolver(config.resolutions, None)
    from allure_tui.verdict.config.patterns import Patterns

    patterns = Patterns()
    cleanup.callback(patterns.close)
    return Resolver(config.resolutions, patterns)


def _forced_environment(options: Options, config: Config) -> Environment | None:
    """Return the environment that every result is put in, if a flag or the config names one."""
    if options.env_label:
        if options.environment or options.environment_name:
            raise InputError("--env-label and --environment both set the environment. Give one of them.")
        return None
    by_name = _environment_named(options.environment_name or "", config)
    if not by_name:
        return _environment_called(options.environment or config.environment, config)
    by_id = _environment_called(options.environment or "", config)
    if by_id and by_id != by_name:
        raise InputError("--environment and --environment-name name different environments. Give one of them.")
    return by_name


def _environment_named(typed: str, config: Config) -> Environment | None:
    """Return the config's environment with this name, or None for no name. Raises InputError if there is none."""
    name = typed.strip()
    if not name:
        return None
    by_name = {entry.name: entry for entry in config.environments}
    if name not in by_name:
        hint = did_you_mean(name, by_name) if by_name else "Without environments in a config, use --environment."
        raise InputError(f"--environment-name: the config has no environment named {name}. {hint}")
    return by_name[name]


def _environment_called(typed: str, config: Config) -> Environment | None:
    """Return the config's environment with this id or name, or else a new one. Return None for no id."""
    word = typed.strip()
    if not word:
        return None
    by_id = {entry.id: entry for entry in config.environments}
    by_name = {entry.name: entry for entry in config.environments}
    return by_id.get(word) or by_name.get(word) or Environment(word, word)
