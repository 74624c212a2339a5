import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from allure_tui.inputs import project_tree, usual_places
from allure_tui.inputs.usual_places import MOST_DEPTH, UsualResults, find_usual_results
from tests.support.commands import call, counts, refusal
from tests.support.inputs import make
from tests.support.reports import report
from tests.support.reports import report as write_junit
from tests.support.results import result, write

TRX = (
    '<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>'
    '<UnitTestResult testName="Shop.Cart.pay" outcome="Passed"/></Results></TestRun>'
)


def found():
    return find_usual_results().paths


def ctrf(path, **statuses):
    tests = [{"name": f"Cart {name}", "status": status, "duration": 1} for name, status in statuses.items()]
    results = {"tool": {"name": "jest"}, "summary": {"tests": len(tests)}, "tests": tests}
    make(path, json.dumps({"reportFormat": "CTRF", "results": results}))


@pytest.mark.parametrize(
    "folder",
    [
        "target/surefire-reports",
        "services/pay/target/failsafe-reports",
        "reports/target/surefire-reports",
        "build/test-results/test",
        "app/build/test-results/testDebugUnitTest",
        "build/test-results",
        "test-results",
        "reports/junit",
        "build/reports",
    ],
)
def test_a_folder_of_reports_is_taken_whole(folder):
    report(f"{folder}/a.xml", "pay")
    report(f"{folder}/b.xml", "cart")
    assert found() == [folder]


@pytest.mark.parametrize("file", ["junit.xml", "report.xml", "results.xml", "pytest.xml", "coverage/junit.xml"])
def test_a_report_among_other_files_is_taken_alone(file):
    report(file, "pay")
    assert found() == [file]


def test_the_results_of_dotnet():
    make("tests/Shop.Tests/TestResults/ci_2026.trx", TRX)
    make("src/Cart.Tests/TestResults/ci_2026.trx", TRX.replace("pay", "add"))
    assert found() == ["src/Cart.Tests/TestResults", "tests/Shop.Tests/TestResults"]


def test_further_down_a_loose_report_counts_only_at_the_top_of_a_project():
    report("packages/web/junit.xml", "pay")
    report("docs/junit.xml", "cart")
    report("docs/reports/junit.xml", "find")
    make("packages/web/package.json", "{}")
    assert found() == ["packages/web/junit.xml"]


def test_the_content_decides():
    make("report.xml", "<coverage/>")
    make("test-results/.last-run.json", '{"status": "passed"}')
    make("target/failsafe-reports/failsafe-summary.xml", "<failsafe-summary/>")
    make("allure-report/index.html", "<html></html>")
    os.mkfifo("junit.xml")
    assert find_usual_results() == UsualResults([])


def test_a_report_that_is_cut_off_is_taken_so_that_it_is_reported():
    make("junit.xml", '<testsuite name="shop"><testcase name="pay" classname="shop"/><testca')
    assert found() == ["junit.xml"]


@pytest.mark.parametrize(
    "folder",
    [
        *("node_modules/lib", "vendor/lib", "lib/site-packages/lib", ".tox/py", "env/lib"),
        *("src/test/resources", "src/it/one", "target/test-classes", "build/resources/test"),
        *("pkg/testdata", "tests/fixtures/app", "tests/data/app", "web/__fixtures__", "samples/app"),
    ],
)
def test_dependencies_and_fixtures_are_not_results(folder):
    make("env/pyvenv.cfg")
    make(f"{folder}/package.json", "{}")
    report(f"{folder}/junit.xml", "pay")
    report(f"{folder}/target/surefire-reports/TEST-a.xml", "cart")
    assert found() == []


def test_a_copy_in_another_place_is_left():
    report("core/target/surefire-reports/TEST-a.xml", "pay")
    shutil.copytree("core/target/surefire-reports", "test-results/junit")
    report("test-results/junit/web.xml", "cart")
    assert found() == ["core/target/surefire-reports", "test-results/junit/web.xml"]


def test_the_same_run_in_another_format_is_left():
    report("junit.xml", "pay", "!add")
    ctrf("ctrf/ctrf-report.json", pay="passed", add="failed")
    assert found() == ["junit.xml"]
    ctrf("ctrf/ctrf-report.json", pay="failed", add="failed")
    assert found() == ["ctrf", "junit.xml"]


def test_legs_of_a_matrix_are_no_copies():
    report("junit-linux.xml", "pay", at=1)
    report("junit-mac.xml", "pay", at=2)
    assert found() == ["junit-linux.xml", "junit-mac.xml"]


def test_our_own_merged_report_is_taken_only_when_it_is_all_there_is():
    report("target/surefire-reports/TEST-a.xml", "pay")
    call("summary target/surefire-reports --junit tests.xml")
    assert found() == ["target/surefire-reports"]
    shutil.rmtree("target")
    assert found() == ["tests.xml"]


def test_links_are_not_followed():
    report("core/target/surefire-reports/TEST-a.xml", "pay")
    Path("again").symlink_to("core")
    Path("core/loop").symlink_to("..")
    assert found() == ["core/target/surefire-reports"]


def test_paths_are_as_reached_from_the_directory_that_is_given():
    report("app/junit.xml", "pay")
    assert find_usual_results("app").paths == ["app/junit.xml"]


def test_the_depth_is_bounded_and_said():
    report("a/" * (MOST_DEPTH + 1) + "target/surefire-reports/TEST-a.xml", "pay")
    assert find_usual_results() == UsualResults([], unsearched="The search went only 8 folders deep.")
    assert len(find_usual_results("a").paths) == 1


def test_a_search_that_gives_up_keeps_the_nearest_results_and_says_so(monkeypatch):
    monkeypatch.setattr(project_tree, "MOST_ENTRIES", 20)
    report("junit.xml", "pay")
    for number in range(30):
        make(f"photos/{number}.png")
    result = find_usual_results()
    assert result.paths == ["junit.xml"]
    assert "gave up" in result.what_was_taken()
    assert "gave up" in result.what_the_gate_could_judge()


def test_the_files_that_are_opened_are_bounded(monkeypatch):
    monkeypatch.setattr(usual_places, "MOST_OPENED", 3)
    for number in range(3):
        make(f"results/{number}.json", "{}")
    assert find_usual_results() == UsualResults([])
    make("results/more.json", "{}")
    assert "gave up after opening 3 files" in find_usual_results().unsearched


def test_the_command_for_the_gate_works_as_it_is_printed():
    report("-my app/target/surefire-reports/TEST-a.xml", "!pay")
    report("junit.xml", "cart")
    result = find_usual_results()
    taken = "No results were named, so allure-tui took ./-my app/target/surefire-reports, junit.xml."
    assert result.what_was_taken() == taken
    command = result.what_the_gate_could_judge(["--max-failures", "0"]).partition("run: allure-tui ")[2]
    ended = call("", *shlex.split(command))
    assert (ended.code, "2 tests" in ended.out) == (1, True)


def test_what_pytest_leaves():
    make("test_shop.py", "def test_pay(): pass")
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=test-reports/unit.xml"], capture_output=True)
    assert found() == ["test-reports"]


def generated(folder):
    make(f"{folder}/index.html", "<html></html>")
    make(f"{folder}/data/test-cases/1.json", json.dumps({"uid": "1", "name": "pay", "status": "passed"}))


@pytest.mark.parametrize(
    "folder", ["allure-report", "core/target/site/allure-maven-plugin", "build/reports/allure-report/allureReport"]
)
def test_a_generated_report_is_taken_only_for_want_of_results(folder):
    generated(folder)
    assert find_usual_results() == UsualResults([folder], is_generated=True)
    assert f"took the generated Allure report in {folder}." in find_usual_results().what_was_taken()
    report("junit.xml", "pay")
    assert find_usual_results() == UsualResults(["junit.xml"])


def test_one_generated_report_is_taken_for_a_project():
    generated("allure-report")
    generated("target/site/allure-maven-plugin")
    assert found() == ["allure-report"]


def test_every_command_but_the_gate_takes_them_and_says_so():
    write_junit("core/target/surefire-reports/TEST-core.xml", "pay")
    Path("allure-results").mkdir()
    for words in ("summary", "show pay", "explain", "workers"):
        ended = call(words)
        assert (ended.code, "took core/target/surefire-reports" in ended.err) == (0, True)
    for words in ("gate --max-failures 0", "--max-failures 0"):
        assert "allure-tui gate core/target/surefire-reports --max-failures=0" in refusal(words)


def test_nothing_is_guessed_beside_allure_s_results():
    write_junit("junit.xml", "pay", "cart")
    write(result(), folder="api/allure-results")
    assert (counts(""), call("summary").err) == ({"passed": 1}, "")
