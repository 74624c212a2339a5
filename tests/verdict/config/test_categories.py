import json
import shutil
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.results import result, write, write_config


@pytest.fixture(autouse=True)
def results(own_surroundings):
    write(
        result("slow", "failed", message="A Timeout\nafter 5 s"),
        result("db", "broken", statusDetails={"trace": "at db.connect"}, labels={"severity": "blocker"}),
        result("fine"),
    )


def categories(words=""):
    return {test["name"]: test["category"] for test in call(f"summary results --json {words}").json["tests"]}


def test_the_defaults():
    assert categories() == {"slow": "Product errors", "db": "Test errors", "fine": None}
    assert categories("--dialect allure2")["slow"] == "Product defects"
    assert "Categories" not in call("summary results").out
    write_config(categories=False)
    assert set(categories().values()) == {None}


def test_a_config_s_first_matching_rule_wins():
    rules = [
        {"name": "Not across lines", "messageRegex": "Timeout.*5"},
        {"name": "Timeouts", "messageRegex": "Timeout"},
        {"name": "Urgent", "matchers": [{"labels": {"severity": "^block"}, "trace": "db"}]},
        {"name": "Rest", "matchers": {}, "hide": True},
    ]
    write_config(categories=rules)
    assert categories() == {"slow": "Timeouts", "db": "Urgent", "fine": "Rest"}
    assert "Categories\n  1  Timeouts\n  1  Urgent\n" in call("summary results").out


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_script_s_functions_and_literals():
    rules = "{name: 'A', matchers: {message: /timeout/i}}, {name: 'B', matchers: (d) => d.trace?.includes('db')}"
    Path("allurerc.mjs").write_text(f"export default {{categories: [{rules}]}}")
    assert categories("-c allurerc.mjs") == {"slow": "A", "db": "B", "fine": None}


def test_a_bad_pattern_in_a_config_is_refused():
    write_config(categories=[{"name": "A", "messageRegex": "(secret"}])
    assert "The message pattern of categories[0] is not a valid" in refusal("summary results")


def test_allure2_matches_whole_texts_and_skips_a_bad_rule():
    rules = [
        {"name": "Bad", "messageRegex": "("},
        {"name": "Part", "messageRegex": "Timeout"},
        {"name": "Whole", "messageRegex": r"(?i)a \Qtimeout\E.*\p{Digit}++ s", "matchedStatuses": []},
    ]
    Path("results/categories.json").write_text(json.dumps(rules))
    assert categories("--dialect allure2")["slow"] == "Whole"
    assert "rule 1" in call("summary results --json --dialect allure2").findings["categories-ignored"]["message"]
    assert categories()["slow"] == "Product errors"
    assert list(call("summary results --json").findings) == ["categories-ignored"]
