"""Rules that mute tests, as they go into `resolutions.rules` of an allurerc."""

import json

from allure_tui.history.past import Name

WHERE = "resolutions.rules of the allurerc"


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
