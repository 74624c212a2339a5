"""The counts, the gate panel and the timeline."""

import shutil
from pathlib import Path

import pytest

from tests.support.results import false_red, result, write, write_config
from tests.support.screen import explore


@pytest.fixture(autouse=True)
def results():
    write_config({"maxFailures": 0, "fastFail": True})
    return write(*false_red())


async def test_one_glance_tells_the_false_red():
    async with explore() as screen:
        assert "All tests passed in the end. Allure counts a failure before" in screen.row_with("FALSE RED RISK")
        assert screen.row_with("maxFailures  fast-fail").endswith("≤ 0 ✗ 1 ✓ 0 ✓ 0 │")
        assert "✓ test_pay flaky ✗✓ ⇄" in screen.row_with("▸")
        await screen.press("tab")
        assert "1 ✗ failed result 2" in screen.row_with("replaced by a retry")
        assert "2 ✓ passed result 4" in screen.row_with("shown in report")
        assert "expected 200, got 503" in screen.text
        assert "will usually fail this run" in screen.text


async def test_stepping_shows_the_counts_flip():
    async with explore() as screen:
        await screen.press("left")
        assert "✓ 2 passed (−1) ✗ 1 failed (+1)" in screen.row_with("failed")
        assert screen.row_with("maxFailures  fast-fail").endswith("✗ 1 ✗ 1 ✓ 0 │")
        await screen.press("right")
        assert "✓ 3 passed (+1) ✗ 0 failed (−1)" in screen.row_with("failed")


async def test_jumps():
    async with explore() as screen:
        for keys, arrival in (("[", 0), ("b", 2), ("n", 4), ("[]", 4), (["tab", "down", "a"], 2)):
            await screen.press(*keys)
            assert f"result {arrival} of 4" in screen.rows[0]


async def test_play_pause_and_restart():
    async with explore() as screen:
        await screen.press("-", "-", "space", "space")
        assert "‖ result 0 of 4 at 0.25×" in screen.rows[0]
        await screen.press(*"++++++", "space")
        await screen.until("days ago · result 4 of 4")


async def test_the_feed_of_flips():
    async with explore() as screen:
        await screen.press("3")
        assert "4 ✗ → ✓ test_pay replaces result 2" in screen.row_with("▸")


async def test_order_and_batch_change_the_running_total():
    async with explore() as screen:
        assert "[name] ✗ written ✗ oldest ✗ newest ✓" in screen.row_with("[name]")
        await screen.press("O")
        assert "by best" in screen.rows[0]
        assert screen.row_with("maxFailures  fast-fail").endswith("✓ 0 ✓ 0 ✓ 0 │")
        await screen.press("o", "B")
        assert screen.row_with("maxFailures  fast-fail").endswith("✗ 1 ✓ 0 ✓ 0 │")
        await screen.press("B")
        assert "batch 5" in screen.rows[0]
        assert screen.row_with("maxFailures  fast-fail").endswith("✓ 0 ✓ 0 ✓ 0 │")


async def test_the_mouse_scrubs_the_timeline_and_selects():
    async with explore(size=(140, 40)) as screen:
        await screen.click("test_search")
        assert "test_search" in screen.row_with("▸✓")
        await screen.click((80, screen.place_of("Timeline")[1] + 2))
        assert "result 2 of 4" in screen.rows[0]


async def test_editing_the_gate_answers_at_once():
    async with explore() as screen:
        await screen.press("e", "1")
        assert screen.row_with("maxFailures  fast-fail").endswith("≤ 1 ✓ 1 ✓ 0 ✓ 0 │")
        await screen.press("escape")
        await screen.choose("fast-fail")
        assert "PASSED" in screen.text
        await screen.choose("add a rule")
        await screen.press(*"min", "enter", "x", "enter")
        assert "needs a number" in screen.text
        await screen.press("backspace", "9", "enter")
        assert "minTestsCount" in screen.row_with("FAILED")
        await screen.choose("undo all")
        assert "FALSE RED" in screen.text


async def test_a_rule_lists_its_tests_and_explains_itself():
    async with explore() as screen:
        await screen.press("tab", "tab")
        assert "✗ test_pay at 2," in screen.row_with("retried at 4")
        await screen.press("x")
        assert "passed 2.0 s later" in screen.text


async def test_failures_and_rules_are_provisional_until_the_budget_is_used():
    write(result("test_bad", "failed"), result("test_bad", "failed", at=1))
    async with explore(max_attempts=2) as screen:
        await screen.press("t")
        for word in ("settled", "provisional"):
            assert word in screen.row_with("✗ test_bad")
            assert word in screen.row_with("maxFailures  fast-fail")
            await screen.press("left")


async def test_unreadable_and_muted_are_marked(results):
    write(result("test_old", "failed", statusDetails={"muted": True}))
    write_config({"maxFailures": 0})
    (results / "gone-result.json").symlink_to("nowhere")
    async with explore() as screen:
        assert "muted" in screen.row_with("✗ test_old")
        await screen.press("2")
        assert "results/gone-result.json" in screen.text


async def test_a_key_switches_the_dialect():
    write(result("test_n", "failed", parameters={"n": 1}), result("test_n", at=1, parameters={"n": 2}))
    async with explore() as screen:
        assert "✗ 0 failed" in screen.rows[1]
        assert "⚑" in screen.row_with("✓ test_n")
        await screen.choose("another version")
        assert ("allure2" in screen.rows[0], "✗ 1 failed" in screen.rows[1]) == (True, True)


@pytest.mark.skipif(not shutil.which("node"), reason="JavaScript configs need Node on the PATH")
async def test_a_script_runs_once_the_user_agrees():
    Path("allurerc.mjs").write_text("export default { qualityGate: { rules: [{ minTestsCount: 7 }] } };")
    async with explore() as screen:
        await screen.until("Run it with Node?")
        await screen.press("n")
    async with explore() as screen:
        assert "Run it with Node?" not in screen.text
        assert "was not run" in screen.text
        await screen.choose("config")
        await screen.press("y")
        await screen.until("Breached: minTestsCount")


async def test_a_hidden_failure_makes_the_verdict_incomplete():
    write(result(status="failed"), result(status="skipped", at=1), result("test_b"))
    async with explore(limits={"maxFailures": "0"}) as screen:
        assert "INCOMPLETE No rule is broken, but 1 failure" in screen.row_with("INCOMPLETE")
        assert "test_a: failed, then skipped" in screen.row_with("skip-hides-failure")


@pytest.mark.parametrize("tabs", [1, 2, 3])
async def test_escape_leads_back_to_the_list(tabs):
    async with explore() as screen:
        await screen.press(*["tab"] * tabs, "escape")
        assert screen.app.focused.id == "tests"


async def test_a_first_rule_replaces_the_what_if_and_escape_takes_it_back():
    Path("allurerc.json").unlink()
    async with explore() as screen:
        await screen.choose("add a rule")
        await screen.press(*"min", "enter", "9")
        assert ("Breached: minTestsCount" in screen.text, "maxFailures" in screen.text) == (True, False)
        await screen.press("escape", "escape")
        assert ("PASSED" in screen.text, "Gate" in screen.text) == (True, False)


async def test_a_page_does_not_open_over_itself():
    async with explore() as screen:
        await screen.press("c", "c", "escape")
        assert "1:Tests" in screen.text
