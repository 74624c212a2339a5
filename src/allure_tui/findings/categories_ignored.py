"""A categories.json, or one of its rules, that has no effect."""

import os
from collections.abc import Iterator

from allure_tui.config.categories import ALLURE2_FILE, rules_in
from allure_tui.findings.finding import Case, Finding
from allure_tui.model.chunk import Problem
from allure_tui.retries.dialects import ALLURE3
from allure_tui.run.run import Run


def check(run: Run) -> Iterator[Finding]:
    folders = [folder for folder in run.folders if not folder.only and os.path.isfile(folder.locate(ALLURE2_FILE))]
    problems: list[Problem] = []
    with_rules = [folder.show(ALLURE2_FILE) for folder in folders if rules_in(folder, problems)]
    if run.setup.options.dialect is ALLURE3 and with_rules:
        yield Finding(
            code="categories-ignored",
            happened=f"Allure 3 does not read {ALLURE2_FILE}",
            effect="Its rules put no test into a category, here as in the report",
            fix="Move them to categories in the allurerc; or, if Allure 2 builds the report, pass --dialect allure2",
            cases=[Case(file, file=file) for file in with_rules],
        )
    elif run.setup.options.dialect is not ALLURE3 and problems:
        yield Finding(
            code="categories-ignored",
            happened=f"Some of {ALLURE2_FILE} cannot be used",
            effect="That part is skipped here, and Allure 2 may build no report",
            fix="Correct it",
            cases=list(map(Case.of_problem, problems)),
        )
