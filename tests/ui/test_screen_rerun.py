import shlex
from pathlib import Path

import psutil

from tests.support.inputs import make
from tests.support.planned import planned_runner
from tests.support.polluted import PYTEST, contents_of, what_ran
from tests.support.results import result, write
from tests.support.screen import explore
from tests.support.terminal import Terminal

ROOMY = (120, 36)
WAITS_FOR_THE_SCREEN = "import os, time\nwhile not os.path.exists('seen'):\n    time.sleep(0.05)\n"


async def find(screen, text):
    await screen.press("slash", *text, "enter")


def give(screen, command):
    reruns = screen.app.session.reruns
    reruns.words = command
    reruns.is_command_settled = True


async def test_a_mended_test_passes_on_rerun_and_is_not_flaky(polluted):
    before = contents_of("results")
    async with explore(size=ROOMY) as screen:
        give(screen, PYTEST)
        await find(screen, "test_coupon")
        make("conftest.py", WAITS_FOR_THE_SCREEN)
        await screen.press("r")
        assert "running…" in screen.row_with("▸✗ test_shop")
        Path("seen").touch()
        await screen.until("Reran only")
        assert "still failing" in screen.row_with("▸✗ test_shop")

        Path("mended").touch()
        await screen.press("r")
        await screen.until("Reran only 1 of 12 tests: 1 passed.")
        assert "passed on rerun" in screen.row_with("▸✓ test_shop")
        assert "≈ 0 flaky" in screen.text
        assert "FAILED" in screen.text
    assert what_ran() == ["test_coupon"] * 2
    assert contents_of("results") == before


async def test_one_variant_of_a_report_is_one_test(polluted):
    async with explore("junit.xml", ROOMY) as screen:
        give(screen, [*PYTEST, "tests"])
        await find(screen, "amex")
        await screen.choose("filtered list")
        await screen.until("passed on rerun")
    assert what_ran() == ["test_pay[amex]"]


async def test_the_command_is_asked_for_and_again_after_it_went_wrong():
    command = planned_runner()
    async with explore("allure-results", ROOMY) as screen:
        await screen.choose("all failures")
        assert "Run with npx mocha" in screen.row_with("Run with")
        await screen.press("ctrl+u", *"false", "enter")
        await screen.until("exited with 1, with no result")
        assert "Reran" not in screen.text

        await screen.choose("all failures")
        screen.app.main.prompt.query_one("Input").value = shlex.join(command)
        await screen.press("enter")
        await screen.until("Reran only 2 of 6 tests: 1 passed, 1 failed.")
        assert "6 tests" in screen.rows[0]
        assert "↻ 0 retried" in screen.text


async def test_a_group_and_a_repeat():
    command = planned_runner()
    async with explore("allure-results", ROOMY) as screen:
        give(screen, command)
        await screen.press("v", "r")
        await screen.until("rerun: 4 passed, 2 failed")
        await find(screen, "refund")
        await screen.press("down")
        await screen.choose("Repeat")
        await screen.press("3", "enter")
        await screen.until("failed 3 of 3 reruns")


async def test_nothing_runs_everything_unasked():
    write(*(result(f"t{number}") for number in range(101)))
    async with explore() as screen:
        give(screen, ["touch", "ran"])
        await screen.choose("filtered list")
        assert "would be every test" in screen.text
        await screen.choose("all failures")
        assert "There is no test to run" in screen.text
        await screen.press("v", "r")
        assert "Rerun 101 tests?" in screen.text
        await screen.press("n")
    assert not Path("ran").exists()


async def test_bisect_names_the_polluter_and_can_be_stopped():
    command = planned_runner()
    before = contents_of("allure-results")
    async with explore("allure-results", ROOMY) as screen:
        give(screen, [*command, "--hang"])
        await find(screen, "pay")
        await screen.choose("Bisect")
        await screen.until(lambda: Path("pid").exists() and Path("pid").read_text())
        await screen.press("S", "y")
        await screen.until("Stopped.")
        assert not psutil.pid_exists(int(Path("pid").read_text()))

        give(screen, command)
        await screen.choose("Bisect")
        await screen.until("POLLUTED")
        assert "✓ login" in screen.text
        await screen.press("y")
        assert screen.app.clipboard.startswith("env ALLURE_TESTPLAN_PATH=")
        assert "6 tests" in screen.rows[0]
        await screen.press("escape")
        assert "Preview ─" in screen.text
        assert "Output ─" not in screen.text
    assert contents_of("allure-results") == before


async def test_a_second_y_copies_the_command(polluted):
    async with explore() as screen:
        await find(screen, "amex")
        await screen.press("y", "y")
        assert screen.app.clipboard.endswith("pytest 'tests/api/v1/test_cart.py::test_pay[amex]'")


def test_e_lends_the_terminal_to_the_editor(monkeypatch):
    make("tests/test_a.py", "")
    write(result(status="failed", statusDetails={"trace": "tests/test_a.py:7: ValueError"}))
    monkeypatch.setenv("VISUAL", """sh -c 'echo "editing $0 ${1##*/}"; read line'""")
    with Terminal("results") as terminal:
        terminal.wait_for("FAILED")
        terminal.send("e")
        terminal.wait_for("editing +7 test_a.py")
        terminal.send("\r?")
        terminal.wait_for("Help: keys")
