"""Which rules may fast-fail without ever stopping a run that would pass, and a config that does just that."""

import json
from typing import Any, NamedTuple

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
from allure_tui.gate.run import Run

FILTER_PLACEHOLDER = "/* this group's filter, unchanged */"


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


def expected_of(rule: Rule) -> Any:
    """The limit as a config spells it."""
    if isinstance(rule, MetricRule):
        return {"key": rule.metric, "value": rule.limit}
    return list(rule.limit) if isinstance(rule.limit, tuple) else rule.limit


def suggested_groups(run: Run) -> list[dict[str, Any]]:
    """The same rules, with the safe ones fast and the rest judged at the end. No two groups share an id."""
    groups: list[tuple[tuple[bool, int, str], dict[str, Any]]] = []
    for rule in run.rules:
        fast, key = safety(rule, run).safe, rule.custom_key if isinstance(rule, CustomRule) else rule.key
        kind = (fast, rule.mask, rule.group_id if rule.filtered else "")
        group = next((group for other, group in groups if other == kind and key not in group), None)
        if group is None:
            name = kind[2] or ("fast" if fast else "end")
            taken = {other["id"] for _, other in groups}
            group = {"id": next(n for n in (name, *(f"{name}-{i + 2}" for i in range(len(taken)))) if n not in taken)}
            group |= {"fastFail": True} if fast else {}
            group |= {"filter": FILTER_PLACEHOLDER} if rule.filtered else {}
            groups.append((kind, group))
        group[key] = "/* unchanged */" if isinstance(rule, CustomRule) else expected_of(rule)
    return [group for _, group in sorted(groups, key=lambda pair: not pair[0][0])]


def suggested_config(run: Run) -> list[str]:
    """Lines that paste into a JSON, YAML or JavaScript config alike."""
    rows = [
        json.dumps(group, ensure_ascii=False).replace('"/*', "/*").replace('*/"', "*/")
        for group in suggested_groups(run)
    ]
    return ['"qualityGate": {"rules": [', *(f"  {row}," for row in rows[:-1]), f"  {rows[-1]}", "]}"]
