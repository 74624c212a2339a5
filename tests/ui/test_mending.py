"""The list shrinks as failures are mended."""

import json
import subprocess
import sys
from pathlib import Path

from allure_tui.explorer.sorting import MENDED
from allure_tui.explorer.test_list import Heading
from allure_tui.model.text import plain
from allure_tui.ui.exit_summary import exit_summary
from tests.support.generated import as_a_folder
from tests.support.inputs import make
from tests.support.results import result, write
from tests.support.screen import explore

_RUNNER = """
import json, os, pathlib, time, uuid

while os.path.exists("wait"):
    time.sleep(0.05)
plan = os.environ.get("ALLURE_TESTPLAN_PATH")
chosen = plan and [test["selector"] for test in json.load(open(plan))["tests"]]
os.makedirs("allure-results", exist_ok=True)
pathlib.Path("ran").write_text(" ".join(sorted(chosen or ())))
for name, outcome in json.load(open("outcomes.json")).items():
    if outcome != "absent" and (not chosen or name in chosen):
        start = int(time.time() * 1000)
        result = {"uuid": str(uuid.uuid4()), "fullName": name, "start": start, "stop": start + 5}
        result["name"] = name.rpartition("#")[2]
        result["testCaseId"] = f"id of {result['name']}"
        result["status"] = outcome if outcome in ("passed", "skipped") else "failed"
        result["statusDetails"] = {"message": outcome} if result["status"] == "failed" else {}
        pathlib.Path(f"allure-results/{result['uuid']}-result.json").write_text(json.dumps(result))
"""
NO_DATABASE = "OSError: no database"
NO_PRICE = "KeyError: price"
AT_FIRST = {"cart": NO_DATABASE, "pay": NO_DATABASE, "ship": NO_DATABASE, "tax": NO_PRICE, "home": "passed"}
COMMAND = [sys.executable, "-S", "runner.py"]


def let(**outcomes):
    make("outcomes.json", json.dumps(AT_FIRST | outcomes))


def red_run():
    make("runner.py", _RUNNER)
    let()
    subprocess.run(COMMAND, check=True)
    return explore("allure-results", (80, 30))


async def start(screen, key):
    reruns = screen.app.session.reruns
    reruns.words = COMMAND
    reruns.is_command_settled = True
    await screen.press(key)


async def rerun(screen, key):
    """Press the key, and return the names of the tests that ran."""
    reruns = screen.app.session.reruns
    before = reruns.trials
    await start(screen, key)
    await screen.until(lambda: reruns.trials is not before and not reruns.is_running)
    await screen.settle()
    screen.app.main.clear_notice()  # that the new results were set aside
    await screen.settle()
    return Path("ran").read_text().split()


def listed(screen):
    tests = screen.app.session.tests
    entries = map(tests.entry, range(len(tests.rows)))
    return [(each.text, each.tests) if isinstance(each, Heading) else each.survivor.name for each in entries]


def said_on_exit(screen):
    return plain(exit_summary(screen.app.session, in_a_hurry=False)[-1])


async def test_from_four_failures_down_to_none():
    async with red_run() as screen:
        before = listed(screen)
        assert before == [(NO_DATABASE, 3), (NO_PRICE, 1), ("Passed", 1)]
        assert "R " not in screen.rows[-1]

        let(cart="passed", pay="TypeError: no card", ship="TypeError: no card")
        assert await rerun(screen, "r") == ["cart", "pay", "ship"]
        assert listed(screen) == [("TypeError: no card", 2), (NO_PRICE, 1), (MENDED, 1), ("Passed", 1)]
        assert "✗ 3 left  ✓ 1 mended · original run: ✓ 1 passed  ✗ 4 failed" in screen.rows[1]
        assert "FAILED" in screen.text
        assert "R 2 again" in screen.rows[-1]
        assert said_on_exit(screen) == "3 failures are left, and 1 passed on a rerun."

        let(cart="passed", pay="passed", ship="passed")
        assert await rerun(screen, "R") == ["pay", "ship"]
        assert "R rerun 1 left" in screen.rows[-1]

        let(cart="passed", pay="passed", ship="passed", tax="passed")
        assert await rerun(screen, "R") == ["tax"]
        assert listed(screen) == [(MENDED, 4), ("Passed", 1)]
        assert "4 mended, none left!" in screen.rows[1]
        assert said_on_exit(screen).startswith("No failure is left")

        let()
        assert await rerun(screen, "R") == ["tax"]
        assert listed(screen) == [(NO_PRICE, 1), (MENDED, 3), ("Passed", 1)]


async def test_nothing_moves_during_a_rerun_and_only_a_pass_mends():
    async with red_run() as screen:
        await screen.press("enter")
        before = listed(screen)
        let(cart="passed", pay="skipped", ship="absent")
        make("wait", "")
        await start(screen, "r")
        await screen.until("Rerunning")
        assert listed(screen) == before

        Path("wait").unlink()
        await screen.until("3 left")
        assert listed(screen) == [(NO_DATABASE, 2), "pay", "ship", (NO_PRICE, 1), (MENDED, 1), ("Passed", 1)]
        assert "skipped on rerun" in screen.row_with("✗ pay")
        assert "not run on rerun" in screen.row_with("✗ ship")


async def test_a_rerun_under_way_counts_only_its_own_tests():
    async with red_run() as screen:
        let(cart="passed", pay="passed", ship="passed")
        await rerun(screen, "r")
        make("wait", "")
        await start(screen, "R")
        await screen.until("Rerunning 1 of 5 tests: 1 running.")
        Path("wait").unlink()
        await screen.until("Reran only 4 of 5 tests: 3 passed, 1 failed.")


async def test_the_plain_list_and_the_filter_go_by_what_is_left():
    async with red_run() as screen:
        screen.app.session.tests.group_by("none")
        let(cart="passed", pay="passed", tax="TypeError: no rate")
        await rerun(screen, "R")
        assert listed(screen) == ["ship", "tax", "cart", "pay", "home"]
        assert "new error" in screen.row_with("✗ tax")
        await screen.press("f")
        assert listed(screen) == ["ship", "tax"]
        await screen.press("slash", *"rate", "enter")
        assert listed(screen) == ["tax"]

        Path("ran").unlink()
        await screen.choose("all failures")
        await screen.until(lambda: Path("ran").exists() and Path("ran").read_text() == "ship tax")
        await screen.until("Reran")


async def test_an_unfolded_cause_shows_each_tests_own_message():
    write(*(result(f"t{number}", "failed", message=f"OSError: port {number}000 is taken") for number in (7, 8)))
    async with explore() as screen:
        await screen.press("enter")
        assert "port 7000 is taken" in screen.row_with("✗ t7")
        assert "port 8000 is taken" in screen.row_with("✗ t8")


async def test_a_failure_of_a_generated_report_is_mended():
    as_a_folder(3)
    make("runner.py", _RUNNER)
    async with explore("report") as screen:
        left = screen.app.session.failures_left()
        make("outcomes.json", json.dumps({test.full_name: "passed" for test in left}))
        await rerun(screen, "R")
        assert f"✓ {len(left)} mended, none left!" in screen.rows[1]
