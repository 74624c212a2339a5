"""Where runners write, and how one other than pytest is told to write into a trial's own folder."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.registry import is_a_report
from allure_tui.model.attempt import Attempt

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
"""Reporters that run beside the adapter. Each of these variables goes before the runner's config."""
_ROBOT_LISTENER = re.compile(r"^((?:--listener=)?allure_robotframework)(?:[:;].*)?$")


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
