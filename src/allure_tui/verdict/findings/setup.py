"""Findings about the earlier runs, and about the gate's own set-up."""

import os
from collections.abc import Iterator

from allure_tui.history.missing import missing_tests
from allure_tui.history.trends import own_and_later_runs
from allure_tui.model import scan
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import ALLURE3
from allure_tui.model.text import plural, some
from allure_tui.model.text.names import natural_key
from allure_tui.verdict.config.categories import ALLURE2_FILE, rules_in
from allure_tui.verdict.findings.finding import Case, Finding
from allure_tui.verdict.judge import judge
from allure_tui.verdict.rules import peers_of
from allure_tui.verdict.run import Run

_LOOK_FOR_A_CRASH = "look for a runner that crashed or a shard that was not collected"


def tests_missing(run: Run) -> Iterator[Finding]:
    past = run.past
    missing = missing_tests(past, run.store.survivors()) if past and not run.allows("tests-missing") else None
    if not (past and missing):
        return
    shards = sorted(missing.shards, key=natural_key)
    cases = [Case(f"all {plural(len(missing.shards[name]), 'test')} of {name}") for name in shards]
    others = missing.tests.difference(*missing.shards.values())
    cases += map(Case, sorted((past.names[test].title for test in others), key=natural_key))
    share = f"{len(missing.tests):,} of the {plural(missing.usual, 'usual test')}"
    yield Finding(
        code="tests-missing",
        happened=f"This run lacks {share}, last seen in {missing.last_run.title}",
        effect="A missing test cannot fail, so the gate can pass without it",
        fix=f"Unless they were {'renamed' if missing.new >= len(missing.tests) else 'removed'}, {_LOOK_FOR_A_CRASH}",
        cases=cases,
        each_case_matters=bool(shards),
    )


def own_run_in_history(run: Run) -> Iterator[Finding]:
    past = run.past
    if not past or past.kind == "results":  # a pattern may well match this run too
        return
    own = dict.fromkeys(each.name for each in own_and_later_runs(run.store.survivors(), past))
    cases = [Case(f"{past.source}: {name} is this run", file=past.source) for name in own]
    cases += [Case(f"{past.source}: {name} repeats another run", file=past.source) for name in past.repeats]
    if cases:
        yield Finding(
            code="own-run-in-history",
            happened="The history already holds this run" if own else "The history holds a run twice",
            effect="allure-tui ignores that entry. Allure compares the run with itself, and so misses what changed",
            fix="Set appendHistory to false for every Allure command of a job but the last",
            cases=cases,
        )


def history_mixes_environments(run: Run) -> Iterator[Finding]:
    past = run.past
    if not past or past.kind != "allure3":
        return
    environments = sorted({environment for each in past.runs for environment in each.entries})
    cases = []
    for _, survivor in scan.attempts_at(run.store, scan.surviving_arrivals(run.store)):
        others = [name for name in environments if name != survivor.environment.name]
        key = others and past.keys_of(survivor)[0]
        if mixed_in := [name for name in others if any(key in each.entries.get(name, ()) for each in past.runs)]:
            cases.append(Case(f"{survivor.full_title}: entries from {some(mixed_in)}", [survivor]))
    if cases:
        yield Finding(
            code="history-mixes-environments",
            happened=f"The history of {plural(len(cases), 'test')} has entries from other environments",
            effect="allure-tui ignores those entries. Allure may wrongly mark the tests as flaky, fixed or regressed",
            fix="Keep a history file for each environment, or pass earlier results with --past",
            cases=cases,
        )


def categories_ignored(run: Run) -> Iterator[Finding]:
    folders = [folder for folder in run.folders if not folder.only and os.path.isfile(folder.locate(ALLURE2_FILE))]
    problems: list[Problem] = []
    with_rules = [folder.show(ALLURE2_FILE) for folder in folders if rules_in(folder, problems)]
    if run.setup.options.dialect is ALLURE3 and with_rules:
        yield Finding(
            code="categories-ignored",
            happened=f"Allure 3 does not read {ALLURE2_FILE}",
            effect="Its categories are not used, either here or in Allure's report",
            fix="Move them to categories in the allurerc. If Allure 2 builds your report, pass --dialect allure2",
            cases=[Case(file, file=file) for file in with_rules],
        )
    elif run.setup.options.dialect is not ALLURE3 and problems:
        yield Finding(
            code="categories-ignored",
            happened=f"Some of {ALLURE2_FILE} cannot be used",
            effect="That part is skipped here, and Allure 2 may build no report",
            fix="Correct the file",
            cases=list(map(Case.of_problem, problems)),
        )


def shared_rule_total(run: Run) -> Iterator[Finding]:
    groups_by_name = {rule.name: len(peers_of(rule, run.rules)) for rule in run.rules if rule.fast}
    file = run.setup.config_path
    cases = [Case(f"{name} is in {groups} groups", file=file) for name, groups in groups_by_name.items() if groups > 1]
    if cases:
        yield Finding(
            "shared-rule-total",
            "Several groups have the same rule, and no id to tell them apart",
            "Allure adds their counts up in one running total, so fast-fail can stop a run that would pass",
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
            "Only the rules from flags apply, both here and in Allure",
            "Keep all the rules in one place",
            cases,
        )
    elif setup.options.fast_fail:
        yield Finding(
            "flags-replace-rules",
            f"With --fast-fail and no rule flag, Allure discards the config's {rules}",
            "Allure's gate then passes any run. allure-tui keeps the rules",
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
        effect = f"Its {' or '.join(doubt.keys)} could fail these results, so the gate cannot pass without it"
        cases += [Case(f"{attempt.full_title}: {attempt.status}", [attempt]) for attempt in doubt.attempts]
    elif not script:
        effect = "Its rules, environments and resolutions do not apply here, though they do in Allure"
    elif judge(run).breaches:
        effect = "The gate fails without it, but any resolutions or environments in it might change that"
    else:
        effect = "The flags replace its rules, and nothing else in it could fail these results"
    fix = f"If you trust it, add --config {path}"
    yield Finding("config-not-run", "The config is a script, and was not run", effect, fix, cases)


def rule_not_evaluated(run: Run) -> Iterator[Finding]:
    cases = [Case(rule.name, file=run.setup.config_path) for rule in run.rules if not rule.evaluated]
    if cases:
        yield Finding(
            "rule-not-evaluated",
            f"allure-tui cannot evaluate {plural(len(cases), 'custom rule')}",
            "The gate cannot pass while a rule is unchecked",
            "Leave that rule to Allure, in a config of its own with no fastFail",
            cases,
        )
