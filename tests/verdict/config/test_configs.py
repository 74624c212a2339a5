import os
import shutil
from pathlib import Path

import psutil
import pytest

from allure_tui.verdict.config import script
from allure_tui.verdict.config.yaml_file import parse_yaml
from tests.support import peer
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
        ("allurerc.yml", "name: s3cret\nname: s3cret", "name appears twice (lines 1 and 2)"),
        ("allurerc.yml", "qualityGate: {rules: [{maxFailures: 0, 'maxFailures': 9}]}", "maxFailures appears twice"),
        ("allurerc.yml", "a: {b: [{s3cret word: 1, s3cret word: 2}]}", "appears twice"),
        ("allurerc.yml", "successRate: s3cret", "successRate is outside"),
        ("allurerc.yml", "max_failures: 0", "max_failures is outside"),
        ("allurerc.yml", "rules: [{maxFailures: 0}]", "rules[0].maxFailures is outside"),
        ("allurerc.yml", "qualitygate: {rules: [{maxFailures: 0}]}", "qualitygate.rules[0].maxFailures is outside"),
        ("allurerc.yml", "qualityGate: {rule: [{maxFailures: 0}]}", "qualityGate.rule[0].maxFailures is outside"),
        ("allurerc.yml", "resolutions: {rules: [{maxFailures: 0}]}", "resolutions.rules[0].maxFailures is outside"),
        ("allurerc.yml", "environments: {a: {maxFailures: 0}}", "environments.a.maxFailures is outside"),
        ("allurerc.yml", "plugins: {a: {options: {qualityGate: {maxFailures: 0}}}}", "maxFailures is outside"),
        ("allurerc.yml", "qualityGate: {rules: [{maxFailures: .nan}]}", "needs a number"),
        ("allurerc.yml", "qualityGate: {rules: [true]}", "must be an object"),
    ],
)
def test_a_bad_config_is_located_and_never_quoted(name, text, words):
    Path(name).write_text(text)
    message = refusal("gate results")
    assert name in message
    assert words in message
    assert "s3cret" not in message


@pytest.mark.parametrize(
    "text",
    [
        "base: &base {maxFailures: 0}\nqualityGate: {rules: [{<<: *base, maxFailures: 1}]}",
        "rules: &rules [{maxFailures: 1}]\nqualityGate: {rules: *rules}",
        "qualityGate: {rules: [&one {maxFailures: 1}, {<<: *one, id: again}]}\nloop: &loop [*loop]",
        "qualityGate: {rules: [{maxFailures: 1}]}\nperformance: {metrics: {successRate: {}}}",
        "qualityGate: {rules: [{maxFailures: 1}]}\nplugins: {a: {options: {maxDuration: 1}}}",
        "qualityGate: {rules: [false, 0, '', null, {maxFailures: 1}]}\nresolutions: false",
    ],
)
def test_what_only_looks_like_a_slip_is_accepted(text):
    Path("allurerc.yml").write_text(text)
    code, _, err = call("gate results")
    assert code == 0
    assert err == ""


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *[("010", 10), ("0o10", 8), ("0x10", 16), ("1e3", 1000), ("~", None), ("True", True)],
        *[(text, text) for text in ("1:30", "1_000", "0b1", "2026-01-01", "no", "on", "=")],
    ],
)
def test_yaml_means_what_it_means_to_allure(written, meant):
    assert parse_yaml(f"key: {written}".encode()) == {"key": meant}


def test_a_repeated_json_key_draws_a_warning():
    Path("allurerc.json").write_text('{"//": 1, "//": 2, "qualityGate": {"rules": [], "rules": [{"maxFailures": 1}]}}')
    code, _, err = call("gate results")
    assert code == 0
    assert err.count("appears twice") == 1
    assert "rules appears twice" in err


@pytest.mark.parametrize(
    ("matchers", "warning"),
    [
        ({"messageRegex": "s3cret"}, "messageRegex is unknown, and is ignored. Did you mean messageRegexp?"),
        ({"testCaseIds": ["s3cret"]}, "Did you mean testCaseId?"),
        ({"messageRegexp": ""}, "matches every failure"),
        ({"messageRegexp": None}, "matches every failure"),
        ({"messageRegexp": "s3cret|"}, "matches every failure"),
        ({"messageRegexp": r"s3cret(s|)|[|]|\|"}, ""),
    ],
)
@pytest.mark.parametrize("command", ["gate", "summary", "explain"])
def test_a_resolution_that_may_mute_everything_draws_a_warning(command, matchers, warning):
    rule = {"resolution": "muted", "comment": "s3cret", "environment": ["default"], **matchers}
    write_config({"maxFailures": 0}, resolutions={"rules": [rule]})
    _, out, err = call(f"{command} results")
    assert warning in err
    assert ("allurerc.json: resolutions.rules[0]" in err) == bool(warning)
    assert "s3cret" not in out + err


def test_a_resolution_whose_only_matcher_is_mistyped_is_refused_with_the_hint():
    write_config({"maxFailures": 0}, resolutions={"rules": [{"resolution": "muted", "messageRegex": "a"}]})
    assert "Did you mean messageRegexp?" in refusal("gate results")


@pytest.mark.parametrize("flags", ["", "--fast-fail"])
def test_no_fast_fail_undoes_the_flag_and_leaves_the_config_alone(flags):
    write_config({"maxFailures": 0, "fastFail": True}, {"successRate": 1})
    rules = call(f"explain results --json {flags} --no-fast-fail").json["rules"]
    assert [rule["fast_fail"] for rule in rules] == [True, False]


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("maxFailures: .inf", 0),
        ("maxDuration: .inf", 0),
        ("maxFailures: Infinity", 0),
        ("maxFailures: 1.0e+308", 0),
        ("minTestsCount: .inf", 1),
        ("metricMin: {key: absent, value: -.inf}", 1),
    ],
)
def test_a_limit_may_be_infinite(rule, code):
    Path("allurerc.yml").write_text(f"qualityGate: {{rules: [{{{rule}}}]}}")
    ended = call("gate results")
    assert ended.code == code
    assert "Infinity" in ended.out


def test_fast_fail_alone_keeps_the_rules_of_the_config():
    write_config({"maxFailures": 0})
    assert call("gate results --fast-fail").code == 1
    assert call("gate results --min-tests-count 1").code == 0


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
    assert ended.code == 3
    assert [rule["passed"] for rule in ended.json["rules"]] == [None, True]
    assert "rule-not-evaluated" in ended.findings


@needs_node
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('import "left-out"; export default {};', "imports left-out, which is not installed"),
        ('\nthrow new TypeError("no token");', "threw TypeError at line 2: no token"),
        ("export default { s3cret s3cret };", "has a syntax error"),
        ("export default { maxFailures: 's3cret' };", "maxFailures is outside"),
        ("export default { qualityGates: { rules: [{ successRate: 1 }] } };", "rules[0].successRate is outside"),
        ("process.exit(0);", "ended with no answer"),
        ("for (;;);", "did not finish"),
        ("export const other = 1;", "default export"),
        ("export default { qualityGate: { rules: [{ maxFailures: 0, filter: (t) => t.a.b }] } };", "filter threw"),
    ],
)
def test_a_script_that_fails_is_explained(monkeypatch, text, words):
    monkeypatch.setattr(script, "PATIENCE_SECONDS", 3)
    write_script(text)
    message = refusal(GATE)
    assert words in message
    assert "s3cret" not in message


@needs_node
def test_conditional_groups_infinity_and_a_plugin_that_holds_anything():
    write_script("""
        const options = { get broken() { throw new Error(); } };
        options.itself = options;
        export default { plugins: { a: { options } }, qualityGate: { rules: [0, "", NaN, { maxFailures: Infinity }] } };
    """)
    assert "≤ Infinity" in call(GATE).out


def install_allure(layout, monkeypatch):
    """Lay the real Allure's packages out as that package manager would."""
    real = peer.HOME / "node_modules"
    commands = Path("bin").absolute()
    commands.mkdir()
    (commands / "node").symlink_to(peer.NODE.resolve())
    monkeypatch.setenv("PATH", str(commands))
    if layout == "npm":
        Path("node_modules").symlink_to(real)
    elif layout == "pnpm":  # only what the project itself names is at the top
        Path("node_modules").mkdir()
        Path("node_modules/allure").symlink_to(real / "allure")
    elif layout == "global npm":
        (commands / "allure").symlink_to(real / "allure/cli.js")
    else:
        target = os.path.relpath(real / "allure/cli.js", commands)
        (commands / "allure").write_text(f'#!/bin/sh\nexec node "$basedir/{target}" "$@"\n')


needs_allure = pytest.mark.skipif(not peer.INSTALLED, reason="run tests/support/install-allure")


@needs_allure
@pytest.mark.parametrize("layout", ["npm", "pnpm", "global npm", "global pnpm"])
def test_typescript_is_loaded_as_allure_loads_it(monkeypatch, layout):
    install_allure(layout, monkeypatch)
    Path("limits.ts").write_text("export enum Most { Failures = 7 }")
    Path("allurerc.ts").write_text("""
        import { defineConfig } from "allure";
        import { Most } from "./limits";
        const filter = (test: { name: string }) => test.name === "test_b";
        const rules = [{ maxFailures: Most.Failures, filter }];
        export default defineConfig({ output: __dirname, qualityGate: { rules } });
    """)
    ended = call("gate results --config allurerc.ts --json")
    assert ended.err == ""
    assert [(rule["expected"], rule["actual"]) for rule in ended.json["rules"]] == [(7, 0)]


@needs_allure
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("const s3cret = 1; const s3cret = 2;", "has a syntax error"),
        ("export default { s3cret s3cret };", "has a syntax error"),
        ('import "left-out"; export default {};', "imports left-out, which is not installed"),
    ],
)
def test_typescript_that_fails_is_explained(monkeypatch, text, words):
    install_allure("npm", monkeypatch)
    Path("allurerc.ts").write_text(text)
    message = refusal("gate results --config allurerc.ts")
    assert words in message
    assert "s3cret" not in message


@needs_allure
def test_typescript_may_list_the_built_in_rules(monkeypatch):
    install_allure("npm", monkeypatch)
    Path("allurerc.ts").write_text("""
        import { qualityGateDefaultRules } from "allure/rules";
        export default { qualityGate: { use: [...qualityGateDefaultRules], rules: [{ maxFailures: 1 }] } };
    """)
    assert call("gate results --config allurerc.ts").code == 0
