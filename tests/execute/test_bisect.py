import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.commands import call, refusal
from tests.support.planned import planned_runner
from tests.support.polluted import contents_of
from tests.support.results import result, write
from tests.support.suites import until


@pytest.fixture
def runner():
    """Whatever a test does, the results must be as they were."""
    command = planned_runner()
    before = contents_of("allure-results")
    yield command
    assert contents_of("allure-results") == before


def test_a_polluter_is_found_through_test_plans_and_the_command_shows_it(runner):
    ended = call("bisect --json pay allure-results --", *runner)
    assert ended.json["polluters"] == [{"name": "login", "full_name": "login"}]
    assert "not their order" in ended.err
    assert "run  2  ✗ failed after 4 tests" in ended.err

    Path("elsewhere").mkdir()
    shutil.copy("runner.py", "elsewhere")
    subprocess.run(ended.json["command"], cwd="elsewhere", check=True)
    counts = call("summary --json elsewhere/allure-results").json["counts"]
    assert (counts["passed"], counts["failed"]) == (1, 1)


def test_results_in_an_archive_leave_no_folder_behind():
    command = planned_runner()
    shutil.make_archive("shard", "zip", "allure-results")
    shutil.rmtree("allure-results")
    assert call("bisect --json refund shard.zip --", *command).json["outcome"] == "fails-alone"
    assert not contents_of("allure-results")


def test_a_failure_that_does_not_come_back_lists_what_overlapped_it():
    command = planned_runner()
    start = call("summary --json allure-results").json["tests"][0]["start"]
    write(result("migrate", start=start - 5000, stop=start + 5000, labels={"thread": "w2"}), folder="allure-results")
    Path("mended").touch()
    out = call("bisect refund allure-results --", *command).out
    assert "NOT REPRODUCED" in out
    assert "Ran at the same time\n  ✓ migrate  on w2" in out


@pytest.mark.parametrize(
    ("test", "command", "message"),
    [
        ("nope", ["true"], "No test matches nope"),
        ("r", ["true"], "r matches 3 tests: refund, "),
        ("is:flakey", ["true"], "is: takes"),
        ("home", ["true"], "home did not fail"),
        ("pay", ["no-such-program"], "cannot start"),
        ("pay", ["sh", "-c", "echo no config; exit 7"], "exited with 7, with no result for pay"),
    ],
)
def test_each_mistake_has_a_clear_end(runner, test, command, message):
    assert message in refusal("bisect", test, "allure-results", "--", *command)


def test_with_no_command_one_is_suggested(runner):
    assert "-- npx mocha" in refusal("bisect pay allure-results")


def test_a_runner_that_ignores_the_plan_proves_nothing(runner):
    assert "that it was not asked to" in refusal("bisect pay allure-results --", *runner, "--no-plan")


def test_a_runner_that_hangs_is_ended(runner):
    assert "did not end within 1 s" in refusal("bisect pay allure-results --timeout 1 --", *runner, "--hang")
    assert not psutil.pid_exists(int(Path("pid").read_text()))


def test_an_interrupt_ends_the_runner(runner):
    words = [sys.executable, "-m", "allure_tui", "bisect", "pay", "allure-results", "--", *runner, "--hang"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: Path("pid").exists() and Path("pid").read_text())
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert not psutil.pid_exists(int(Path("pid").read_text()))


def test_a_report_of_another_runner_is_refused_before_anything_runs():
    Path("junit.xml").write_text('<testsuite><testcase classname="a" name="pay"><failure/></testcase></testsuite>')
    assert "not those in junit.xml" in refusal("bisect pay junit.xml -- touch ran")
    assert not Path("ran").exists()
