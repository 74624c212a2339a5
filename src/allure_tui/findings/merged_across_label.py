"""Runs of one test in different settings, such as browsers, that Allure takes for retries."""

from collections import Counter
from collections.abc import Iterator

from allure_tui.findings.finding import Finding
from allure_tui.findings.repeats import Repeats
from allure_tui.text import plural


def check(repeats: Repeats) -> Iterator[Finding]:
    cases = repeats.cases("other setting")
    if not cases:
        return
    labels = Counter(sorted(oddity.label for _, oddity in repeats.oddities("other setting")))
    [(label, _)] = labels.most_common(1)
    yield Finding(
        code="merged-across-label",
        happened=f"Runs in different settings were merged as retries, in {plural(len(cases), 'test')}",
        effect="Only the run that started last is counted",
        fix=_fix(label, repeats),
        cases=cases,
    )


def _fix(label: str, repeats: Repeats) -> str:
    options = repeats.run.setup.options
    flag_is_free = not (options.env_label or options.environment or options.environment_name)
    if flag_is_free and repeats.run.store.dialect.splits_environments:
        return f"Pass --env-label {label} to count each, and give Allure matching environments or a parameter"
    return f"Give each result its {label} as a parameter too"
