"""The test command: what to suggest, how to read a typed one, and what to give the user to paste.

A result only ever chooses among the fixed commands here. None of its text becomes a program or an option.
"""

import os
import shlex
import shutil
from collections.abc import Sequence
from hashlib import sha256

from platformdirs import user_cache_path

from allure_tui.errors import InputError
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.rerun import jest_command, pytest_command
from allure_tui.rerun.pytest_command import is_of_pytest
from allure_tui.text import some
from allure_tui.triage.destination import writing_to
from allure_tui.triage.testplan import plan_of

PLAN_VARIABLE = "ALLURE_TESTPLAN_PATH"
_BY_FRAMEWORK = {
    "playwright": "npx playwright test",
    "jest": "npx jest",
    "vitest": "npx vitest run",
    "mocha": "npx mocha --reporter allure-mocha",
    "cucumberjs": "npx cucumber-js",
    "cypress": "npx cypress run",
    "pytest-bdd": "pytest --alluredir allure-results",
    "behave": "behave -f allure_behave.formatter:AllureFormatter -o allure-results",
    "rspec": "bundle exec rspec",
}
_BY_BUILD_FILE = {"mvnw": "./mvnw test", "pom.xml": "mvn test", "gradlew": "./gradlew cleanTest test --no-daemon"}
_OF_A_SHELL = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>&1"}


def suggested_command(test: Attempt) -> str:
    if is_of_pytest(test):
        return ".venv/bin/pytest" if os.path.exists(".venv/bin/pytest") and not shutil.which("pytest") else "pytest"
    by_build_file = (command for file, command in _BY_BUILD_FILE.items() if os.path.exists(file))
    return _BY_FRAMEWORK.get(test.label("framework")) or next(by_build_file, "")


def parse_command(typed: str) -> list[str]:
    """Raises InputError."""
    try:
        words = shlex.split(typed)
    except ValueError:
        raise InputError("A quote is not closed.") from None
    if not words:
        raise InputError("Type the command that runs the tests, or press Esc.")
    if not _OF_A_SHELL.isdisjoint(words):
        raise InputError("The command runs with no shell. Put those steps into a script, and name that.")
    return ["env", *words] if "=" in words[0] else words


def check_can_run(tests: Sequence[Attempt]) -> None:
    """Raise InputError unless one command can run just these."""
    others = [test for test in tests if not is_of_pytest(test)]
    if not tests:
        raise InputError("There is no test to run.")
    if 0 < len(others) < len(tests):
        raise InputError(
            "Only some of these tests are pytest's. Filter the list to one runner's, with label:framework=."
        )
    if in_reports := [test.file for test in others if test.marks & IN_A_REPORT]:
        raise InputError(f"Choosing tests takes pytest or an Allure adapter's results, and {in_reports[0]} is neither.")
    if nameless := [test.title for test in others if not test.identity.full_name]:
        raise InputError(f"No test plan can name {some(nameless)}, for want of a full name.")


def command_to_paste(words: Sequence[str], tests: Sequence[Attempt]) -> list[str]:
    """Return a command that runs these tests. A test plan for it is kept in the user's cache. Raises InputError."""
    check_can_run(tests)
    if not words:
        raise InputError("The test command is not known. To give it, press : and type command.")
    if jest_command.is_of_jest(tests[0]):
        return jest_command.command_for(words, tests)
    if not is_of_pytest(tests[0]):
        return ["env", f"{PLAN_VARIABLE}={_kept_plan(tests)}", *words]
    node_ids = {test: pytest_command.node_id_of(test) for test in tests}
    if missing := [test.title for test, node_id in node_ids.items() if node_id is None]:
        raise InputError(f"No file under the working directory holds {some(missing)}.")
    return pytest_command.command_for(words, list(dict.fromkeys(filter(None, node_ids.values()))))


def _kept_plan(tests: Sequence[Attempt]) -> str:
    plan = plan_of(tests)
    file = user_cache_path("allure-tui") / f"plan-{sha256(plan.encode()).hexdigest()[:8]}.json"
    with writing_to(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(plan)
    return str(file)
