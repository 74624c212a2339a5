"""Parts of the gate's set-up that do not apply as they are written."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.gate.rules import peers_of
from allure_tui.gate.verdict import judge
from allure_tui.run.run import Run
from allure_tui.text import plural


def shared_rule_total(run: Run) -> Iterator[Finding]:
    groups_by_name = {rule.name: len(peers_of(rule, run.rules)) for rule in run.rules if rule.fast}
    file = run.setup.config_path
    cases = [Case(f"{name} is in {groups} groups", file=file) for name, groups in groups_by_name.items() if groups > 1]
    if cases:
        yield Finding(
            "shared-rule-total",
            "Groups with no id of their own share a running total",
            "While it reads, Allure adds each group's count to that total, so fast-fail can stop a passing run",
            "Give each group a different id",
            cases,
        )


def flags_replace_rules(run: Run) -> Iterator[Finding]:
    setup = run.setup
    if not setup.config.rules:
        return
    rules = plural(len(setup.config.rules), "rule")
    cases = [Case(setup.config_path, file=setup.config_path)]
    if setup.origin == "flags":
        yield Finding(
            "flags-replace-rules",
            f"A rule flag replaces the config's {rules}",
            "Only the flags are judged, here as in Allure",
            "Keep all the rules in one place",
            cases,
        )
    elif setup.options.fast_fail:
        yield Finding(
            "flags-replace-rules",
            f"With --fast-fail and no rule flag, Allure discards the config's {rules}",
            "Its gate then passes any run; here the rules are kept",
            "Drop the flag, and set fastFail in the config",
            cases,
        )


def config_not_run(run: Run) -> Iterator[Finding]:
    path = run.setup.untrusted_path
    if not path:
        return
    script = run.setup.untrusted_script
    doubt = script.doubt(run.store, run.rules) if script else None
    cases = [Case(path, file=path)]
    if doubt:
        effect = f"Its {' or '.join(doubt.keys)} could fail these results, so a passing gate is incomplete"
        cases += [Case(f"{attempt.full_title}: {attempt.status}", [attempt]) for attempt in doubt.attempts]
    elif not script:
        effect = "Its rules, environments and resolutions do not apply here, though they do in Allure"
    elif judge(run).breaches:
        effect = "The gate fails without it, but any resolutions or environments in it might change that"
    else:
        effect = "The flags replace its rules, and nothing else in it could fail these results"
    fix = f"If you trust it, add --config {path}"
    yield Finding("config-not-run", "A config that is code was found, and not run", effect, fix, cases)


def rule_not_evaluated(run: Run) -> Iterator[Finding]:
    cases = [Case(rule.name, file=run.setup.config_path) for rule in run.rules if not rule.evaluated]
    if cases:
        yield Finding(
            "rule-not-evaluated",
            f"allure-tui cannot evaluate {plural(len(cases), 'custom rule')}",
            "A gate that would pass is incomplete",
            "Leave that rule to Allure, in a config of its own with no fastFail",
            cases,
        )
