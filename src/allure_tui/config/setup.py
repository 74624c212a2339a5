"""Put flags and config together into the one set-up that a run is judged by."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal

from msgspec import Struct, structs

from allure_tui.config.allurerc import KEYS, Config, parse_config
from allure_tui.config.classify import Classifier
from allure_tui.config.file import check_exists, find_config, is_code, read_data, start_script
from allure_tui.config.resolutions import Resolver
from allure_tui.config.unrun import UnrunScript
from allure_tui.errors import InputError, did_you_mean
from allure_tui.gate.limits import rule_fields
from allure_tui.gate.rules import RULES, MaxFailures, Rule
from allure_tui.model.attempt import Environment
from allure_tui.retries.dialects import ALLURE3, Dialect

RULE_FLAGS = {
    "maxFailures": "--max-failures",
    "minTestsCount": "--min-tests-count",
    "successRate": "--success-rate",
    "maxDuration": "--max-duration",
}


class Options(Struct, frozen=True):
    """What the user asked for."""

    limits: dict[str, str] = {}
    """By rule key, as typed."""
    fast_fail: bool = False
    config: str | None = None
    environment: str | None = None
    environment_name: str | None = None
    env_label: str | None = None
    dialect: Dialect = ALLURE3
    max_attempts: int | None = None
    allow_unreadable: bool = False
    allow_empty: bool = False
    launch_directory: str = ""
    results_named: bool = True
    """Whether arguments say where the results are, so that the config does not."""


class Setup(Struct):
    options: Options
    config: Config
    classifier: Classifier
    rules: list[Rule]
    origin: Literal["flags", "config", "assumed"]
    config_path: str = ""
    unrun_config: str = ""
    """A script that was found but not named, and so was not run."""
    warnings: list[str] = []
    """Whole sentences about the config, for the user to see however the run goes."""
    unrun_script: UnrunScript | None = None
    """What can be told of `unrun_config` without running it, if flags give the rules."""

    @property
    def can_mute(self) -> bool:
        return any(rule.kind != "issue" for rule in self.config.resolutions)


@contextmanager
def open_setup(options: Options) -> Iterator[Setup]:
    """Leaving it ends the helper processes that a config needs."""
    flag_rules = [
        RULES[key](**rule_fields(RULES[key], options.limits[key], flag), fast=options.fast_fail)
        for key, flag in RULE_FLAGS.items()
        if key in options.limits
    ]
    path = options.config or find_config() or ""
    unrun = path if is_code(path) and not options.config else ""
    path = "" if unrun else path
    with ExitStack() as stack:
        script = patterns = None
        document: object = {}
        warnings: list[str] = []
        if path:
            check_exists(path)
            if is_code(path):
                script = start_script(path)
                stack.callback(script.close)
                document = script.describe(KEYS)
            else:
                document, warnings = read_data(path)
        try:
            config = parse_config(document, options.launch_directory)
            if not script and (config.filters or any(number is not None for number in config.environments.values())):
                raise InputError("Only a JavaScript or TypeScript config can hold a function.")
            if any(rule.pattern for rule in config.resolutions):
                from allure_tui.config.patterns import Patterns

                stack.callback((patterns := Patterns()).close)
            resolver = Resolver(config.resolutions, patterns)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

        origin: Literal["flags", "config", "assumed"]
        if flag_rules:
            origin, rules = "flags", flag_rules
            config.filters = {}
        elif config.rules:
            origin, rules = "config", [structs.replace(r, fast=r.fast or options.fast_fail) for r in config.rules]
        else:
            origin, rules = "assumed", [MaxFailures(0, fast=True)]
        forced = _forced(options, config)
        classifier = Classifier(config, resolver, script, forced, options.env_label or "")
        warnings = [f"{path}: {warning}" for warning in warnings + config.warnings]
        if script and script.printed:
            warnings.append(f"{path} printed something. It is not shown, since it may hold a secret.")
        unrun_script = None
        if unrun and flag_rules:
            unrun_script = UnrunScript(unrun, options.results_named, bool(forced), bool(options.env_label))
        yield Setup(options, config, classifier, rules, origin, path, unrun, warnings, unrun_script)


def _forced(options: Options, config: Config) -> Environment | None:
    by_id = {entry.id: entry for entry in config.environments}
    by_name = {entry.name: entry for entry in config.environments}
    if options.env_label:
        if options.environment or options.environment_name:
            raise InputError("--env-label takes each result's own environment, so it cannot go with --environment.")
        return None
    named = None
    if name := (options.environment_name or "").strip():
        if name not in by_name:
            hint = did_you_mean(name, by_name) if by_name else "Without environments in a config, use --environment."
            raise InputError(f"--environment-name: the config has no environment named {name}. {hint}")
        named = by_name[name]
    wanted = (options.environment or ("" if named else config.environment)).strip()
    forced = (by_id.get(wanted) or by_name.get(wanted) or Environment(wanted, wanted)) if wanted else None
    if forced and named and forced != named:
        raise InputError("--environment and --environment-name name different environments. Give one of them.")
    return forced or named
