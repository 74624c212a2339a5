"""The list, the detail and the pages."""

import asyncio
import gc
import json
import shutil
import weakref
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual.worker import Worker

from allure_tui.analysis.query import TERMS
from allure_tui.explorer.settings import remembered_theme
from allure_tui.ui.analyser import Analyser
from allure_tui.ui.help import triage_keys
from allure_tui.ui.tasks import ResultsRead, Tasks
from tests.support.results import false_red, result, write, write_config
from tests.support.screen import explore

TALL = (100, 70)


def shop():
    return write(
        *false_red(),
        result("test_zip", "failed", took=900, message="timeout after 31 ms", labels={"severity": "critical"}),
        result("test_bag", "failed", message="the bag is gone", labels={"suite": "bags"}),
    )


@pytest.mark.parametrize("packed", [False, True])
async def test_real_pytest_results_down_to_the_attachment(adapter_results, packed):
    source = shutil.make_archive("results", "zip", adapter_results) if packed else adapter_results
    async with explore(source, TALL) as screen:
        assert "✓ 3 passed" in screen.rows[1]
        assert "test_pay[visa] flaky ✗✓" in screen.row_with("▸")
        await screen.press("enter", "left")
        await screen.until("✓ basket")
        assert "▾ ✗ call the gateway" in screen.text
        assert "pin ******" in screen.row_with("pin")
        assert "s3cret" not in screen.text
        await screen.click("gateway log", times=2)
        assert "503 Service Unavailable" in screen.text


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ("", "bag zip pay cart search"),
        ("f", "bag zip"),
        ("/is:retried", "pay"),
        ("/is:flipped", "pay"),
        ("/503", "pay"),
        ("/status:failed -zip", "bag"),
        ("/label:severity=crit", "zip"),
        ("/env:chrome", ""),
        (["f", "escape", "escape", "z"], "bag zip pay cart search"),
        ("s", "bag cart pay search zip"),
        ("ss/is:failing", "zip bag"),
        ("ssss", "cart search pay zip bag"),
    ],
)
async def test_filtering_and_sorting(keys, names):
    shop()
    async with explore() as screen:
        await screen.press("z", *keys)
        everyone = (f"test_{name} " for name in ("cart", "pay", "search", "zip", "bag"))
        top = "\n".join(screen.rows[3:-2])
        assert sorted((name for name in everyone if name in top), key=top.index) == [
            f"test_{n} " for n in names.split()
        ]


async def test_failures_group_by_cause():
    shop()
    write(result("test_box", "failed", message="timeout after 47 ms"))
    async with explore() as screen:
        assert "+ timeout after … ms 2 tests" in screen.row_with("▸")
        await screen.press("enter")
        assert "✗ test_zip" in screen.text


async def test_the_selection_stays_on_its_test_while_rows_arrive():
    shop()
    async with explore() as screen:
        await screen.press("j")
        write(result("test_aaa", "failed"), result("test_zip", at=9))
        await screen.until("6 tests")
        await screen.until("2 flaky")
        assert "✓ test_zip flaky ✗✓" in screen.row_with("▸")


async def test_two_attempts_side_by_side():
    def steps(status):
        return [{"name": "checkout", "status": status, "steps": [{"name": "pay", "status": status}]}]

    write(
        result(status="failed", steps=steps("failed"), labels={"host": "ci-1"}),
        result(at=1, steps=steps("passed"), labels={"host": "ci-2"}),
    )
    async with explore() as screen:
        await screen.press("c")
        assert "They part at step 2: pay" in screen.text
        assert "◆ host ci-1 │ ci-2" in screen.row_with("host")
        await screen.press("escape")
        await screen.choose("why")
        assert "fullName shop#test_a" in screen.row_with("fullName")
        assert "It started last of 2 attempts" in screen.text


async def test_secrets_show_on_no_page_and_match_no_filter():
    def secrets(number):
        return [{"name": f"{mode}-name", "value": f"s3cret{number}", "mode": mode} for mode in ("masked", "hidden")]

    write(
        *(result(at=n, parameters=secrets(n), steps=[{"status": "failed", "parameters": secrets(n)}]) for n in (1, 2))
    )
    async with explore(size=TALL) as screen:
        for keys in ([], [*":why", "enter"], ["escape", "enter"], ["escape", *":mark this", "enter", "j", "c"]):
            await screen.press(*keys)
            assert "s3cret" not in screen.text
            assert "hidden-name" not in screen.text
        assert "parameter masked-name differs; a hidden parameter differs" in screen.text
        await screen.press("escape", *"/s3cret")
        assert "No test matches" in screen.text


async def test_attachments_never_lead_outside_the_directory():
    Path("private.txt").write_text("s3cret")
    sources = {"up": "../private.txt", "rooted": str(Path("private.txt").absolute()), "linked": "link.txt"}
    entries = [{"name": name, "source": source} for name, source in (sources | {"lost": "x", "shot": "a.png"}).items()]
    folder = write(result(attachments=entries))
    (folder / "link.txt").symlink_to("../private.txt")
    (folder / "a.png").write_bytes(b"\x89PNG\0")
    async with explore() as screen:
        await screen.press("enter")
        for name in sources:
            assert "outside the results directory" in screen.row_with(f"□ {name}")
        assert "missing" in screen.row_with("lost")
        assert "▣ shot unknown type, 5 B" in screen.row_with("shot")


async def test_the_pager_searches():
    folder = write(result(attachments=[{"name": "log", "source": "log.txt", "type": "text/plain"}]))
    (folder / "log.txt").write_text("filler\n" * 300_000 + "first Needle\n" + "filler\n" * 99 + "second needle\n")
    async with explore() as screen:
        await screen.press("enter", "enter", *"/needle", "enter")
        await screen.until("first Needle")
        await screen.press("n")
        await screen.until("second needle")


async def test_the_run_s_own_files():
    folder = write(result())
    (folder / "environment.properties").write_text("# comment\nstage : pre\\u002dprod\n")
    (folder / "executor.json").write_text(json.dumps({"buildName": "nightly"}))
    (folder / "a-globals.json").write_text(json.dumps({"errors": [{"message": "no database"}]}))
    async with explore() as screen:
        assert "1 other error" in screen.rows[1]
        await screen.choose("executor")
        assert screen.order_of("nightly", "pre-prod", "no database") == ["no database", "pre-prod", "nightly"]


async def test_copying():
    write(result(status="failed", statusDetails={"message": "boom", "trace": "\x1b[31mline 1"}))
    async with explore() as screen:
        for key, copied in (
            ("y", "test_a"),
            ("p", "results/00001-result.json"),
            ([*":trace", "enter"], "boom\n\nline 1"),
        ):
            await screen.press(*key)
            assert screen.app.clipboard == copied


async def test_the_keys_fit_one_page_of_help_and_the_filter_s_terms_a_second():
    shop()
    async with explore() as screen:
        await screen.press("?")
        sections = [section for column in triage_keys(screen.app.main.BINDINGS) for section in column.values()]
        assert [each for section in sections for each in section.values() if each not in screen.text] == []
        await screen.press("?")
        assert [each for each in TERMS.values() if each not in screen.text] == []
        await screen.press("escape", "ctrl+p", *"theme light", "enter")
        assert (screen.app.role_styles.theme.name, remembered_theme()) == ("light", "light")


@pytest.mark.parametrize("size", [(80, 24), (140, 40), (60, 15), (20, 5)])
async def test_every_cell_is_drawn_and_the_verdict_stays_in_view(size):
    write(*false_red(), result("支払い[a-1] 🧾" * 9, "skipped"), result("test[/]"))
    write_config({"maxFailures": 0, "fastFail": True})
    async with explore(size=size) as screen:
        for key in ("j", "tab", "z", "tab", "enter", "?", "t"):
            await screen.press(key)
            assert list(map(cell_len, screen.rows)) == [size[0]] * size[1]
            assert "FALSE RED" in screen.text


async def test_flaky_tests_are_counted_marked_and_can_be_filtered():
    write(*false_red(), result("test_twice", at=5), result("test_twice", at=6))
    async with explore(size=(120, 30)) as screen:
        assert "≈ 1 flaky" in screen.text
        assert "flaky ✗✓" in screen.row_with("▸✓ test_pay")
        await screen.choose("only flaky")
        assert screen.order_of("test_pay", "test_twice", "test_cart") == ["test_pay"]


async def test_a_run_is_live_only_while_results_come_in(monkeypatch):
    monkeypatch.setattr("allure_tui.explorer.view._LIVE_SECONDS", 1)
    write(result())
    async with explore() as screen:
        assert "days ago" in screen.rows[0]
        write(result("test_b"))
        await screen.until("● live")
        assert "RUNNING  No test fails so far." in screen.text
        await screen.until("days ago")


async def test_an_old_snapshot_is_freed_without_a_collection():
    write(result())
    async with explore() as screen:
        old = weakref.ref(screen.app.session.view.run.store)
        gc.disable()
        try:
            for number in (2, 3):
                write(result(f"test_{number}"))
                await screen.until(f"{number} tests")
                await screen.settle()
            await screen.until(lambda: old() is None)
        finally:
            gc.enable()


async def test_grouping_by_owner_by_input_and_by_any_label():
    write(result("pay", "failed", labels={"owner": "payments", "[team]": "blue"}), folder="shards/one")
    write(result("cart"), folder="shards/two")
    async with explore("shards/*") as screen:
        await screen.press("v", "v", "v", "v")
        assert all(words in screen.text for words in ("by owner", "− payments", "− (no owner)"))
        await screen.press("v")
        assert all(words in screen.text for words in ("by input", "− shards/one", "− shards/two"))
        await screen.choose("any label")
        await screen.press(*"team")
        await screen.until(lambda: "owner" not in screen.text)
        await screen.press("enter")
        assert all(words in screen.text for words in ("by [team]", "− blue"))


async def test_an_answer_is_shown_although_its_worker_s_messages_come_late(monkeypatch):
    post = Tasks.post_message
    loop = asyncio.get_running_loop()

    def post_late(tasks, message):
        if isinstance(message, ResultsRead | Worker.StateChanged):
            return loop.call_soon_threadsafe(loop.call_later, 0.05, post, tasks, message)
        return post(tasks, message)

    monkeypatch.setattr(Tasks, "post_message", post_late)
    monkeypatch.setattr(Analyser, "post_message", post_late)
    write(result("pay", "failed"))
    async with explore() as screen:
        await screen.until("1 test fails")
