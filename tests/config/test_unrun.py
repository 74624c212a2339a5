"""Rule flags beside a script that was found and not run."""

from pathlib import Path

import pytest

from tests.support.commands import call
from tests.support.results import result, write

OPAQUE = 'import base from "./base.mjs"; export default base;'
PLAIN = """
    import { defineConfig } from "allure";
    import { env } from "node:process";
    export default defineConfig({ name: env.NAME, plugins: { awesome: { options: { groupBy: ["suite"] } } } });
"""
BROWSERS = (
    "export default { environments: { ff: { matcher: ({ labels }) => labels.some((l) => l.value === 'firefox') } } }"
)


def retried(first, second, status="failed", **fields):
    return [result(status=status, labels=first, **fields), result(at=1, labels=second)]


ACROSS = retried({"browser": "firefox"}, {"browser": "chrome"})
SLOW_ACROSS = retried({"browser": "firefox"}, {"browser": "chrome"}, "passed", took=90)
FLAKY = retried({"browser": "chrome", "thread": "1"}, {"browser": "chrome", "thread": "2"})
OTHER_HOST = retried({"host": "ci-1"}, {"host": "ci-2"})
REPAIRED = [*ACROSS, result(at=2, labels={"browser": "firefox"})]
ONE_FAILURE = [result("a", "failed"), result("b")]
MUTED = [result("a", "failed", statusDetails={"muted": True}), result("b")]
HALF_LABELLED = retried({}, {"browser": "chrome"}, "passed")


@pytest.mark.parametrize(
    ("script", "results", "words", "key"),
    [
        (OPAQUE, ACROSS, "results --max-failures 0", "environments"),
        (BROWSERS, ACROSS, "results --max-failures 0", "environments"),
        (PLAIN, ACROSS, "results --max-failures 0", None),
        (OPAQUE, ACROSS, "results --max-failures 1", None),
        (OPAQUE, ACROSS, "results --success-rate 0.6", "environments"),
        (OPAQUE, ACROSS, "results --success-rate 0.5", None),
        (OPAQUE, ACROSS, "results --min-tests-count 1", None),
        (OPAQUE, ACROSS, "results --max-failures 0 --env chrome", None),
        (OPAQUE, ACROSS, "results --max-failures 0 --env-label os", None),
        (OPAQUE, ACROSS, "results --max-failures 0 --dialect allure2", None),
        (OPAQUE, SLOW_ACROSS, "results --max-duration 50", "environments"),
        (OPAQUE, SLOW_ACROSS, "results --max-failures 0", None),
        (OPAQUE, FLAKY, "results --max-failures 0", None),
        (OPAQUE, REPAIRED, "results --max-failures 0", None),
        (OPAQUE, OTHER_HOST, "results --max-failures 0", "environments"),
        (BROWSERS, OTHER_HOST, "results --max-failures 0", None),
        (BROWSERS.replace("firefox", "ci-1"), OTHER_HOST, "results --max-failures 0", "environments"),
        (OPAQUE, ONE_FAILURE, "results --min-tests-count 2", "resolutions"),
        (OPAQUE, ONE_FAILURE, "results --min-tests-count 1 --success-rate 0.5 --max-failures 1", None),
        (BROWSERS, ONE_FAILURE, "results --min-tests-count 2", None),
        (OPAQUE, MUTED, "results --max-failures 0", "resolutions"),
        (BROWSERS, MUTED, "results --max-failures 0", None),
        (OPAQUE, HALF_LABELLED, "results --min-tests-count 2 --env-label browser", "defaultLabels"),
        (OPAQUE, FLAKY, "--max-failures 0", "resultsDir"),
        (BROWSERS, FLAKY, "--max-failures 0", None),
        ("export default { [process.env.KEY]: 'out' }", FLAKY, "--max-failures 0", "resultsDir"),
        ("export { default } from './base.mjs'", FLAKY, "--max-failures 0", "resultsDir"),
        ("module.exports = require('./base')", FLAKY, "--max-failures 0", "resultsDir"),
    ],
)
def test_a_pass_is_incomplete_only_if_the_script_could_undo_it(script, results, words, key):
    write(*results, folder="results" if words.startswith("results") else "allure-results")
    Path("allurerc.mjs").write_text(script)
    code, out, _ = call(f"gate {words}")
    assert code == (3 if key else 0)
    if key:
        assert f"its {key} could change that (if you trust it, add --config allurerc.mjs)" in out


def test_the_finding_leads_to_the_attempt_in_doubt():
    write(*ACROSS)
    Path("allurerc.mjs").write_text(BROWSERS)
    finding = call("gate results --max-failures 0 --json").findings["config-not-run"]
    assert finding["files"] == ["allurerc.mjs", "results/00001-result.json"]


def test_a_failure_stands_and_the_finding_says_that_it_might_not():
    write(*ONE_FAILURE)
    Path("allurerc.mjs").write_text(OPAQUE)
    ended = call("gate results --max-failures 0 --json")
    assert ended.code == 1
    assert "resolutions or environments in it might change that" in ended.findings["config-not-run"]["message"]
