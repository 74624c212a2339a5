import shutil
from pathlib import Path

import psutil
import pytest

from allure_tui.gate import script
from tests.support.commands import call, refusal
from tests.support.results import result, write, write_config

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="JavaScript configs need Node on the PATH")
GATE = "gate results --config allurerc.mjs"


@pytest.fixture(autouse=True)
def one_failure_in_firefox():
    write(result(status="failed", labels={"browser": "firefox"}, description="slow"), result("test_b"))
    before = psutil.Process().children(recursive=True)
    yield
    assert psutil.Process().children(recursive=True) == before


def write_script(text):
    Path("allurerc.mjs").write_text(text)


@pytest.mark.parametrize("name", ["allurerc.yaml", "allurerc.yml"])
def test_yaml_is_found_and_other_keys_are_ignored(name):
    Path(name).write_text("plugins: {awesome: {}}\nqualityGate:\n  rules:\n    - {id: no, maxFailures: 1}\n")
    assert [rule["rule"] for rule in call("gate results --json").json["rules"]] == ["no/maxFailures"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("allurerc.json", '{"token": "s3cret",}', "line 1, column"),
        ("allurerc.json", '["s3cret"]', "one object"),
        ("allurerc.yml", "token: s3cret\n\tother: 1", "not tabs"),
        ("allurerc.yml", "qualityGate: {rules: [{maxFailure: 0}]}", "Did you mean maxFailures?"),
        ("allurerc.yml", "qualityGate: {maxFailures: 0}", "Did you mean rules:"),
        ("allurerc.yml", "qualityGate: {rules: [{successRate: s3cret}]}", "rules[0].successRate needs a number"),
        ("allurerc.yml", "qualityGate: {rules: [{filter: s3cret}]}", "must be a function"),
    ],
)
def test_a_bad_config_is_located_and_never_quoted(name, text, words):
    Path(name).write_text(text)
    message = refusal("gate results")
    assert name in message
    assert words in message
    assert "s3cret" not in message


def test_fast_fail_alone_keeps_the_rules_of_the_config():
    write_config({"maxFailures": 0})
    assert [call(f"gate results {flags}").code for flags in ("--fast-fail", "--min-tests-count 1")] == [1, 0]


def test_a_script_that_is_only_found_is_not_run():
    write_script('import fs from "node:fs"; fs.writeFileSync("ran", ""); export default {};')
    assert "--config allurerc.mjs" in refusal("gate results")
    assert "config-not-run" in call("summary results --json").findings
    assert not Path("ran").exists()


def test_no_node(monkeypatch):
    write_script("export default {};")
    monkeypatch.setenv("PATH", "")
    assert "no node on the PATH" in refusal(GATE)


@needs_node
def test_matchers_filters_and_the_process_environment(monkeypatch):
    monkeypatch.setenv("LIMIT", "3")
    write_script("""
        import { defineConfig } from "allure";
        console.log("s3cret");
        export default defineConfig({
          environments: { ff: { name: "Firefox", matcher: ({ labels }) => labels.some((l) => l.value === "firefox") } },
          qualityGate: { rules: [
            { id: "ff", minTestsCount: process.env.LIMIT, filter: (test) => test.environment === "Firefox" },
            { id: "quick", maxFailures: 0, filter: (test) => test.description !== "slow" },
          ] },
        });
    """)
    ended = call(f"{GATE} --json")
    assert [(rule["expected"], rule["actual"]) for rule in ended.json["rules"]] == [(3, 1), (0, 0)]
    assert "printed something" in ended.err
    assert "s3cret" not in ended.err + ended.out


@needs_node
def test_a_custom_rule_makes_a_passing_gate_incomplete():
    write_script("""export default { qualityGate: {
        use: [{ rule: "noSkips", validate: () => ({ success: true }) }], rules: [{ noSkips: true, maxFailures: 1 }] } };
    """)
    ended = call(f"{GATE} --json")
    assert (ended.code, [rule["passed"] for rule in ended.json["rules"]]) == (3, [None, True])
    assert "rule-not-evaluated" in ended.findings


@needs_node
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('import "left-out"; export default {};', "imports left-out, which is not installed"),
        ('\nthrow new TypeError("no token");', "threw TypeError at line 2: no token"),
        ("export default { s3cret s3cret };", "has a syntax error"),
        ("process.exit(0);", "ended with no answer"),
        ("for (;;);", "did not finish"),
        ("export const other = 1;", "export by default"),
        ("export default { qualityGate: { rules: [{ maxFailures: 0, filter: (t) => t.a.b }] } };", "filter threw"),
    ],
)
def test_a_script_that_fails_is_explained(monkeypatch, text, words):
    monkeypatch.setattr(script, "PATIENCE_SECONDS", 3)
    write_script(text)
    message = refusal(GATE)
    assert words in message
    assert "s3cret" not in message
