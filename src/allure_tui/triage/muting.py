"""Rules that mute tests, as they go into `resolutions.rules` of an allurerc."""

import json

from allure_tui.history.past import Name
from allure_tui.history.trends import Trend, Trends

WHERE = "resolutions.rules of the allurerc"
_MOST_RULES = 5


def mute_rule(name: Name, why: str) -> dict[str, object] | None:
    """A retry hash names one variant in one environment. A history file has only the whole test case."""
    comment = f"{name.title}: {why}"
    if name.retry_hash:
        return {"resolution": "muted", "retryHash": [name.retry_hash], "comment": comment}
    if name.case_id:
        return {"resolution": "muted", "testCaseId": [name.case_id], "comment": comment}
    return None


def pasteable(rule: dict[str, object]) -> str:
    """Return the rule in one line, which suits JSON, JavaScript and YAML."""
    return json.dumps(rule, ensure_ascii=False)


def mute_rule_for(trend: Trend) -> dict[str, object] | None:
    return mute_rule(trend.name, f"flaky in {trend.whole.flaky_share}" if trend.flakes else "muted for now")


def mute_rules(trends: Trends, resolved_ids: set[str]) -> list[str]:
    """Return the lines of a list, for the flakiest tests that are worth muting and have no rule yet."""
    worth_it = filter(_is_worth_muting, trends.flaky)
    unresolved = [each for each in worth_it if resolved_ids.isdisjoint((each.name.retry_hash, each.name.case_id))]
    rules = [pasteable(rule) for rule in map(mute_rule_for, unresolved[:_MOST_RULES]) if rule]
    return [f"{rule}," for rule in rules[:-1]] + rules[-1:]


def _is_worth_muting(trend: Trend) -> bool:
    """It has turned a build red. If it fails now, and not as a flake, a rule might hide a regression."""
    may_be_broken = trend.latest and trend.latest.failing and trend.latest not in trend.flakes
    return trend.red_builds > 0 and not may_be_broken
