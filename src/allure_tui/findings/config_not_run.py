"""A script that Allure would run, and that was not named with --config."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.gate.verdict import judge
from allure_tui.run.run import Run


def check(run: Run) -> Iterator[Finding]:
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
