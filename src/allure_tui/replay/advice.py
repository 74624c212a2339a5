"""Find the fast-fail rules that can stop a run that would pass, and suggest a config in which none can."""

import io
import json
import math
import os
import sys
from typing import Any, NamedTuple

from allure_tui.verdict.config.file import is_code
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.run import Run


class Suggestion(NamedTuple):
    instruction: str
    """A sentence, which leads up to the lines if there are any."""
    lines: list[str]


def expected_of(rule: Rule, infinite: float | None = None) -> Any:
    """Return the rule's limit as a config spells it. JSON has no infinity, so `infinite` stands in for that."""
    limit = rule.limit
    if isinstance(limit, float) and math.isinf(limit):
        limit = None if infinite is None else math.copysign(infinite, limit)
    return rule.expected(limit)


def unsafe_fast_rules(run: Run) -> list[Rule]:
    """Return the rules by which Allure's gate could stop a run that would pass."""
    return [rule for rule in _rules_in_allure(run) if rule.fast and not rule.safety(run).safe]


def _rules_in_allure(run: Run) -> list[Rule]:
    return [rule for rule in run.rules if rule.in_allure]


def suggested_groups(run: Run) -> list[dict[str, Any]]:
    """Return the user's groups with fastFail kept only for the safe rules. A group with both kinds is split."""
    groups: dict[tuple[int, bool], dict[str, Any]] = {}
    for rule in _rules_in_allure(run):
        fast = rule.fast and rule.safety(run).safe
        group = groups.setdefault((rule.group, fast), {})
        if rule.group_id:
            group["id"] = rule.group_id
        if fast:
            group["fastFail"] = True
        group[rule.key] = expected_of(rule, infinite=sys.float_info.max)
    return list(groups.values())


def suggestion(run: Run) -> Suggestion:
    """Say how to make Allure's gate safe, in the format of the user's config. Only the config's rules are shown."""
    setup = run.setup
    path = setup.config_path or setup.untrusted_path
    if setup.origin == "flags" and not run.rules_edited:
        drop = "Leave out --fast-fail, so that Allure judges only the finished run"
        if path:
            return Suggestion(f"{drop}.", [])
        return Suggestion(f"{drop}. Or leave out all the rule flags, and save this as allurerc.json:", _json_file(run))
    if not path:
        return Suggestion("Save this as allurerc.json, so that Allure judges only the finished run:", _json_file(run))
    if is_code(path):
        return _for_a_script(path)
    flag = ", and leave out --fast-fail" if setup.options.fast_fail else ""
    if not all(rule.evaluated for rule in run.rules):  # what a custom rule is set to cannot be printed
        return Suggestion(f"Take fastFail out of {path}{flag}.", [])
    lines = _json_key(run) if path.lower().endswith(".json") else _yaml_key(run)
    return Suggestion(f"In {path}, replace qualityGate with this{flag}:", lines)


def _json_key(run: Run) -> list[str]:
    groups = ",\n".join(f"  {json.dumps(group)}" for group in suggested_groups(run))
    return ['"qualityGate": {"rules": [', *groups.splitlines(), "]}"]


def _json_file(run: Run) -> list[str]:
    first, *groups, last = _json_key(run)
    return ["{" + first, *groups, last + "}"]


def _yaml_key(run: Run) -> list[str]:
    from ruamel.yaml import YAML

    yaml = YAML()
    text = io.StringIO()
    yaml.dump({"qualityGate": {"rules": suggested_groups(run)}}, text)
    return text.getvalue().splitlines()


def _for_a_script(path: str) -> Suggestion:
    """Suggest a config that imports the script, whose filters, custom rules and limits cannot be printed."""
    folder, name = os.path.split(path)
    extension = "mts" if name.lower().endswith("ts") else "mjs"
    fixed = os.path.join(folder, f"allurerc.fixed.{extension}")
    return Suggestion(
        f"Take fastFail out of {path}. Or save this as {fixed}, and pass it to Allure with --config:",
        [
            f"import config from {json.dumps('./' + name)};",
            "const rules = config.qualityGate.rules.map((group) => ({ ...group, fastFail: false }));",
            "export default { ...config, qualityGate: { ...config.qualityGate, rules } };",
        ],
    )
