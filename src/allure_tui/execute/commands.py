"""The test command: what to suggest, how to narrow it down and redirect it, and what to give the user to paste.

A result only ever chooses among the fixed commands here. None of its text becomes a program or an option.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from allure_tui.analysis.testplan import plan_of
from allure_tui.execute import pytest_command
from allure_tui.execute.pytest_command import is_of_pytest
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.registry import is_a_report
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.text import some
from allure_tui.run.destination import writing_to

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

_USUAL_PATHS = (
    *("allure-results", "target/allure-results", "build/allure-results", "reports", "report.html", "log.html"),
    *("target/surefire-reports", "build/test-results", "test-results", "TestResults"),
    *("cypress/screenshots", "cypress/videos"),
)
_PRELOAD = "redirect.cjs"
_OF_THE_JVM = ("java", "kotlin", "groovy", "scala")
_REPORT_FILES = {
    "PLAYWRIGHT_JUNIT_OUTPUT_FILE": "report.xml",
    "PLAYWRIGHT_JSON_OUTPUT_FILE": "report.json",
    "PLAYWRIGHT_HTML_OUTPUT_DIR": "html",
    "PLAYWRIGHT_BLOB_OUTPUT_FILE": "blob/report.zip",
    "JEST_JUNIT_OUTPUT_FILE": "report.xml",
    "MOCHA_FILE": "report.xml",
}
"""The variables that redirect reporters which run beside the adapter. Each overrides the runner's config."""
_PASS_OPTIONS_ON = {"jest", "jest.js", "react-scripts", "yarn", "pnpm", "npm"}
_SPECIAL = re.compile(r"[\\^$.*+?()\[\]{}|]")
_ROBOT_LISTENER = re.compile(r"^((?:--listener=)?allure_robotframework)(?:[:;].*)?$")


def suggested_command(test: Attempt) -> str:
    if is_of_pytest(test):
        return ".venv/bin/pytest" if os.path.exists(".venv/bin/pytest") and not shutil.which("pytest") else "pytest"
    by_build_file = (command for file, command in _BY_BUILD_FILE.items() if os.path.exists(file))
    return _BY_FRAMEWORK.get(test.label("framework")) or next(by_build_file, "")


def parse_command(typed: str) -> list[str]:
    """Split a command that the user typed into words. Raises InputError."""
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
    """Raise InputError unless one command can run just these tests."""
    others = [test for test in tests if not is_of_pytest(test)]
    if not tests:
        raise InputError("There is no test to run.")
    if 0 < len(others) < len(tests):
        raise InputError(
            "Only some of these are pytest tests. Filter the list to one runner, as with label:framework=pytest."
        )
    if in_reports := [test.file for test in others if test.shares_its_file]:
        raise InputError(f"Only tests from pytest or an Allure adapter can be run, not those in {in_reports[0]}.")
    if nameless := [test.title for test in others if not test.identity.full_name]:
        raise InputError(f"A test plan needs each test's full name, which is missing for {some(nameless)}.")


def command_to_paste(words: Sequence[str], tests: Sequence[Attempt]) -> list[str]:
    """Return a command that runs these tests. A test plan for it is kept in the user's cache. Raises InputError."""
    check_can_run(tests)
    if not words:
        raise InputError("The test command is not known. To give it, press : and type command.")
    if is_of_jest(tests[0]):
        return jest_command(words, tests)
    if not is_of_pytest(tests[0]):
        return ["env", f"{PLAN_VARIABLE}={_kept_plan(tests)}", *words]
    node_ids = pytest_command.node_ids_of(tests)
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


def is_of_jest(test: Attempt) -> bool:
    return test.label("framework") == "jest"


def jest_command(words: Sequence[str], tests: Sequence[Attempt]) -> list[str]:
    """Return the Jest command that runs only these tests. Raises InputError.

    A full name looks like `shop:cart.test.js#Cart adds`, and lacks the title's `@allure` tags.
    """
    programs = {os.path.basename(word) for word in words}
    if programs.isdisjoint(_PASS_OPTIONS_ON):
        raise InputError("This command may not pass options on, so Jest would run every test. Give one like npx jest.")
    parts = [test.identity.full_name.partition("#") for test in tests]
    files = sorted({"/" + _escaped(file.rpartition(":")[2]) for file, _, _ in parts})
    names = sorted({_escaped(name) for _, _, name in parts})
    dashes = ["--"] if "npm" in programs and "--" not in words else []
    return [*words, *dashes, f"--testNamePattern=^({'|'.join(names)})( @allure.*)?$", *files]


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def likely_outputs(words: Sequence[str]) -> list[str]:
    """Return the paths that the command may write to, though the user did not name them as results.

    They are the runners' usual places, the reports in the working directory, and those that the command mentions.
    """
    mentioned = [part for word in words for part in re.split(r"""[\s=:;,&|<>()"']""", word) if os.path.isfile(part)]
    nearby = [name for name in os.listdir() if name.endswith((".xml", ".json", ".trx"))]
    reports = [file for file in nearby + mentioned if is_a_report(file) or foreign_format(file)]
    return [*_USUAL_PATHS, *reports, *(file for file in mentioned if file.endswith(".html"))]


def variables_for(test: Attempt, folder: Path) -> dict[str, str]:
    """Return the variables that send results to `folder/allure`, and reports beside it."""
    if test.label("language") in _OF_THE_JVM:
        return _with_option("JAVA_TOOL_OPTIONS", f'"-Dallure.results.directory={folder / "allure"}"')
    shutil.copyfile(Path(__file__).with_name(_PRELOAD), folder / _PRELOAD)
    reports = {name: str(folder / file) for name, file in _REPORT_FILES.items()}
    return reports | _with_option("NODE_OPTIONS", f"--require {json.dumps(str(folder / _PRELOAD), ensure_ascii=False)}")


def _with_option(variable: str, option: str) -> dict[str, str]:
    return {variable: f"{os.environ.get(variable, '')} {option}".strip()}


def redirected(words: Sequence[str], folder: Path) -> list[str]:
    """Return the command with our folder in place of the user's, for the adapters that take it as an option."""
    results = str(folder / "allure")
    changed = [_ROBOT_LISTENER.sub(lambda match: f"{match[1]};{results}", word) for word in words]
    options = ["--alluredir"]
    if sum("allure_behave" in word for word in words) == sum(word in ("-o", "--outfile") for word in words) == 1:
        options += ["-o", "--outfile"]
    for index, word in enumerate(words):
        option, equals, _ = word.partition("=")
        if option in options and equals:
            changed[index] = f"{option}={results}"
        elif option in options:
            changed[index + 1 : index + 2] = [results]
    if "test" in words and "playwright" in map(os.path.basename, words):  # it empties its folder of screenshots
        changed.append(f"--output={folder / 'output'}")
    return changed
