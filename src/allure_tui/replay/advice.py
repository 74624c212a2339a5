"""Which rules may fast-fail without ever stopping a run that would pass, and a config that does just that."""

import json
import math
import os
import sys
from typing import Any, NamedTuple

from allure_tui.config.file import is_code
from allure_tui.gate.rules import (
    AllTestsContainEnv,
    CustomRule,
    EnvironmentsTested,
    MetricRule,
    MinTestsCount,
    Rule,
    SuccessRate,
    peers_of,
)
from allure_tui.run.run import Run


class Safety(NamedTuple):
    safe: bool
    reason: str


def safety(rule: Rule, run: Run) -> Safety:
    """It holds for any run under this set-up, and so does not rest on these results having no retries."""
    if isinstance(rule, CustomRule):
        return Safety(False, "its code is not evaluated, so nothing is known of it")
    if isinstance(rule, MinTestsCount | SuccessRate | EnvironmentsTested) and not rule.limit:
        return Safety(True, "with this limit it can never fail")
    if not isinstance(rule, AllTestsContainEnv):
        return Safety(False, rule.risk)
    if not run.store.dialect.splits_environments:
        return Safety(False, "this dialect merges attempts across environments")
    if rule.filtered or run.setup.can_mute or any(attempt.flag for attempt in run.store.attempts):
        return Safety(False, rule.risk)
    if any(peer.limit != rule.limit for peer in peers_of(rule, run.rules)):
        return Safety(False, "it shares its total with another group")
    return Safety(True, "a retry has the same environment, and nothing here is muted or filtered")


def expected_of(rule: Rule, infinite: float | None = None) -> Any:
    """The limit as a config spells it. JSON has no infinity, so `infinite` stands in for it."""
    limit = rule.limit
    if isinstance(limit, float) and math.isinf(limit):
        limit = infinite and math.copysign(infinite, limit)
    if isinstance(rule, MetricRule):
        return {"key": rule.metric, "value": limit}
    return list(limit) if isinstance(limit, tuple) else limit


def unsafe_fast_rules(run: Run) -> list[Rule]:
    return [rule for rule in run.rules if rule.fast and not safety(rule, run).safe]


def suggested_groups(run: Run) -> list[dict[str, Any]]:
    """The user's own groups, in which only the safe rules still fast-fail. A group that has both kinds is split."""
    groups: dict[tuple[int, bool], dict[str, Any]] = {}
    for rule in run.rules:
        fast = rule.fast and safety(rule, run).safe
        group = groups.setdefault((rule.group, fast), {})
        if rule.group_id:
            group["id"] = rule.group_id
        if fast:
            group["fastFail"] = True
        group[rule.key] = expected_of(rule, infinite=sys.float_info.max)
    return list(groups.values())


class Suggestion(NamedTuple):
    instruction: str
    """A sentence, which leads up to the lines if there are any."""
    lines: list[str]


def suggestion(run: Run) -> Suggestion:
    """How to make Allure's gate safe, in the format of the user's config. Nothing of it is shown but its rules."""
    setup = run.setup
    path = setup.config_path or setup.unrun_config
    if setup.origin == "flags" and not run.rules_edited:
        drop = "Leave out --fast-fail, and Allure judges the finished run"
        if path:
            return Suggestion(f"{drop}.", [])
        return Suggestion(f"{drop}. Or leave out all the rule flags, and save this as allurerc.json:", _json_file(run))
    if not path:
        return Suggestion("Judge the finished run, with this as allurerc.json:", _json_file(run))
    if is_code(path):
        return _for_a_script(path)
    flag = ", and leave out --fast-fail" if setup.options.fast_fail else ""
    lines = _json_key(run) if path.lower().endswith(".json") else _yaml_key(run)
    return Suggestion(f"In {path}, put this in place of qualityGate{flag}:", lines)


def _json_key(run: Run) -> list[str]:
    groups = ",\n".join(f"  {json.dumps(group)}" for group in suggested_groups(run))
    return ['"qualityGate": {"rules": [', *groups.splitlines(), "]}"]


def _json_file(run: Run) -> list[str]:
    first, *groups, last = _json_key(run)
    return ["{" + first, *groups, last + "}"]


def _yaml_key(run: Run) -> list[str]:
    import yaml

    return yaml.safe_dump({"qualityGate": {"rules": suggested_groups(run)}}, sort_keys=False).splitlines()


def _for_a_script(path: str) -> Suggestion:
    """A script's filters, custom rules and computed limits cannot be printed, so the fix builds on the script."""
    folder, name = os.path.split(path)
    fixed = os.path.join(folder, "allurerc.fixed.mts" if name.lower().endswith("ts") else "allurerc.fixed.mjs")
    return Suggestion(
        f"Take fastFail out of {path}. Or save this as {fixed}, and give Allure that with --config:",
        [
            f"import config from {json.dumps('./' + name)};",
            "const rules = config.qualityGate.rules.map((group) => ({ ...group, fastFail: false }));",
            "export default { ...config, qualityGate: { ...config.qualityGate, rules } };",
        ],
    )
