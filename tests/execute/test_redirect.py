import os
import shutil
import subprocess
from pathlib import Path

import pytest

from allure_tui.execute.commands import redirected, variables_for
from tests.support.inputs import make
from tests.support.results import result, run_of


@pytest.mark.parametrize(
    ("given", "run"),
    [
        ("pytest --alluredir out -q", "pytest --alluredir /t/allure -q"),
        ("pytest --alluredir=out", "pytest --alluredir=/t/allure"),
        ("behave -f allure_behave.formatter:X -o out", "behave -f allure_behave.formatter:X -o /t/allure"),
        ("robot --listener allure_robotframework:out a", "robot --listener allure_robotframework;/t/allure a"),
        ("npx playwright test", "npx playwright test --output=/t/output"),
        ("mvn -o test", "mvn -o test"),
    ],
)
def test_an_option_that_names_the_folder_gets_ours(given, run):
    assert redirected(given.split(), Path("/t")) == run.split()


def test_the_jvm_keeps_its_other_options(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx1g")
    (test,) = run_of([result(labels={"language": "java"})]).store.attempts
    assert variables_for(test, Path("/a b")) == {"JAVA_TOOL_OPTIONS": '-Xmx1g "-Dallure.results.directory=/a b/allure"'}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_node_sends_the_adapter_s_files_to_the_trial_and_leaves_a_test_s_own():
    writer = """import { renameSync, writeFileSync } from "node:fs";
        const draft = ".allure-write-1.tmp";
        export function write(name) { writeFileSync(draft, ""); renameSync(draft, name); }"""
    make("allure-js-commons/FileSystemWriter.mjs", writer)
    test = """import { write } from "./allure-js-commons/FileSystemWriter.mjs";
        import fs from "node:fs";
        write("1-result.json"); write("categories.json"); fs.writeFileSync("own-result.json", "");"""
    make("test.mjs", test)
    trial = Path("a trial").absolute()
    (trial / "allure").mkdir(parents=True)
    (attempt,) = run_of([result()]).store.attempts
    subprocess.run(["node", "test.mjs"], env=os.environ | variables_for(attempt, trial), check=True)
    assert sorted(os.listdir(trial / "allure")) == ["1-result.json", "categories.json"]
    assert list(Path().glob("*.json")) == [Path("own-result.json")]
