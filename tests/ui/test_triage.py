"""From causes to evidence, and on to a colleague."""

import json
import re
import time
from pathlib import Path

import pytest
from PIL import Image
from rich.cells import cell_len

from allure_tui.model.text import plain, table
from allure_tui.model.text.names import Title, fitted
from allure_tui.ui import pages
from tests.support.java_suite import write_java_suite
from tests.support.results import false_red, result, write, write_config
from tests.support.screen import explore
from tests.support.terminal import Terminal

SIZES = [(80, 24), (140, 40)]


@pytest.mark.parametrize("size", SIZES)
async def test_a_red_run_opens_on_its_causes_with_no_word_of_the_replay(size):
    write_java_suite()
    async with explore(size=size) as screen:
        assert screen.order_of("Passed", "Flaky: ", "UnknownHostException", "Element not found") == [
            "Element not found",
            "UnknownHostException",
            "Flaky: ",
            "Passed",
        ]
        assert all(text in screen.text for text in ("FAILED", "press Pay", "PayPage.java:41", "Screenshot"))
        assert not re.search(r"result \d|batch|running|recount|Timeline|by name|junit", screen.text)
        await screen.press("t")
        assert all(word in screen.text for word in ("· result ", "batch", "recount", "Timeline"))
        await screen.press("t")
        assert "Timeline" not in screen.text


async def test_the_timeline_opens_by_itself_when_order_matters_to_the_user_s_own_gate():
    write(*false_red())
    write_config({"maxFailures": 0, "fastFail": True})
    async with explore() as screen:
        assert "Timeline" in screen.text
    write_config({"maxFailures": 0})
    async with explore() as screen:
        assert "Timeline" not in screen.text
        await screen.press("left", "space", "e")
        assert "Timeline" not in screen.text
    Path("allurerc.json").unlink()
    async with explore() as screen:
        assert [row.strip() for row in screen.rows if re.search("PASSED|Gate|maxFailures|Timeline", row)] == [
            "PASSED  3 of 3 tests passed, and none fails. Red in CI? Press t."
        ]


@pytest.mark.parametrize("size", [(80, 60), (120, 40)])
async def test_long_names_stay_apart_in_columns_and_numbers_sort_as_numbers(size):
    write_java_suite()
    async with explore(size=size) as screen:
        await screen.press("j", "enter", "k", "enter")
        rows = [row[: row.index(" s ")] for row in screen.rows if re.match(r"│   [✗!] .*4\.3 s ", row)]
        assert len(set(rows)) == 17
        assert len(set(map(len, rows))) == 1
        assert "com.example" not in "".join(rows)
        assert screen.order_of("10Items", "9Items") == ["9Items", "10Items"]


def test_classes_of_one_name_keep_what_tells_their_packages_apart():
    web, api = (Title(f"com.example.shop.{part}.regression.PayTest", "pays()") for part in ("web", "api"))
    assert str(fitted(web, 40)) == "PayTest › pays()"
    assert "web" in str(fitted(web, 40, (api,)))


async def test_the_chart_shows_both_lines_where_they_differ_and_the_breach_on_the_limit():
    write(*(result(f"t{number}", "failed", at=number) for number in range(200)), result("t0", at=999))
    write(*(result(f"later{number}") for number in range(100)))
    async with explore(size=(140, 40)) as screen:
        await screen.press("t")
        top = screen.place_of("Timeline")[1]
        chart = screen.rows[top + 1 : top + 9]
        assert {"─", "╌"} <= {row[-10] for row in chart}
        assert "┄" in next(row for row in chart if "▲" in row)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("smoke", "test_pay[visa]"),
        ("SHOP-7", "test_pay[visa]"),
        ("tests.test_shop.TestCart#test_add", "test_add"),
        ("tests/test_shop.py::TestCart::test_add", "test_add"),
        ("app/tests/test_shop.py::test_pay[visa]", "test_pay[visa]"),
        ("test_shop.py::test_pay[amex]", "test_pay[amex]"),
        ("TestCart::test_add", "test_add"),
        ("TestBasket::test_add", ""),
        ("trace:gateway.py", "test_add"),
        ("gateway.py", ""),
    ],
)
async def test_what_the_filter_finds(typed, found):
    paying = {"fullName": "tests.test_shop#test_pay", "historyId": None}
    links = [{"url": "https://example.com/SHOP-7"}]
    write(
        result("test_pay[visa]", labels={"tag": "smoke"}, links=links, parameters={"card": "visa"}, **paying),
        result("test_pay[amex]", parameters={"card": "amex"}, **paying),
        result(
            "test_add",
            "failed",
            fullName="tests.test_shop.TestCart#test_add",
            statusDetails={"trace": "in gateway.py", "message": "x"},
        ),
        result("test_add_all", fullName="tests.test_shop.TestCart#test_all"),
    )
    async with explore() as screen:
        await screen.press("slash", *typed, "enter")
        assert " ".join(attempt.name for attempt in screen.app.session.tests.members()) == found


async def test_the_copy_keys_copy_what_is_in_view():
    write_java_suite()
    async with explore(size=(140, 40)) as screen:
        await screen.press("y")
        assert screen.app.clipboard.startswith("Element not found {.submit} (10 tests)\n- com.example")
        await screen.press("M")
        await screen.until("Copied the report")
        assert "18 failing tests" in screen.app.clipboard
        await screen.click("Page source", times=2)
        await screen.press("y")
        assert screen.app.clipboard.startswith('<form id="pay">')
        await screen.press("p")
        assert screen.app.clipboard == "results/page-attachment.xml"


async def test_a_plan_of_the_filtered_list():
    write_java_suite()
    async with explore() as screen:
        await screen.press("slash", *"visa", "enter", "P", "enter")
        assert "Wrote testplan.json, for 2 listed tests" in screen.text
        assert len(json.loads(Path("testplan.json").read_text())["tests"]) == 2
        await screen.press("slash", *"nothing", "enter", "P", "enter")
        assert not Path("testplan.json").exists()


async def test_a_screenshot_is_drawn_and_zooms():
    write_java_suite()
    async with explore() as screen:
        await screen.press("I")
        await screen.until("1280 × 720")
        fitted_cells = screen.text.count("▀")
        await screen.press("plus")
        assert screen.text.count("▀") > fitted_cells > 1000


@pytest.mark.parametrize(("fault", "message"), [("cut", "cut off"), ("text", "damaged"), ("huge", "50 million pixels")])
async def test_a_bad_image_gets_a_message(fault, message):
    file = write_java_suite() / "page-attachment.png"
    if fault == "huge":
        Image.new("1", (8000, 8000)).save(file)
    else:
        file.write_bytes(file.read_bytes()[:2000] if fault == "cut" else b"no image")
    async with explore(size=(140, 40)) as screen:
        await screen.press("I")
        await screen.until(message)


async def test_a_slow_search_for_images_still_gets_its_answer(monkeypatch):
    def images_of(attempt, containers):
        time.sleep(1.5)
        return []

    monkeypatch.setattr(pages, "images_of", images_of)
    write(result("test_pay", "failed"))
    async with explore() as screen:
        await screen.press("I")
        assert "This attempt has no image." in screen.text


@pytest.mark.parametrize(
    ("answer", "codes"),
    [("\x1b_Gi=7311;OK\x1b\\\x1b[6;20;10t\x1b[?62;c", b"\x1b_Ga=T"), ("\x1b[6;20;10t\x1b[?63;2;4;6c", b"\x1bP0;1q")],
)
def test_a_terminal_with_graphics_gets_a_sharp_image(answer, codes):
    write_java_suite()
    with Terminal("results") as terminal:
        terminal.wait_for("Screenshot")
        terminal.send("I")
        terminal.wait_for("▀▀▀")
        terminal.wait_for(lambda text: b"\x1b[c" in terminal.written)
        terminal.send(answer)
        terminal.wait_for(lambda text: codes in terminal.written)


def test_only_web_links_are_hyperlinks_and_text_is_highlighted():
    addresses = ["https://example.com/a b\u00e9", "javascript:alert(1)", "https://example.com/\x1b\\\x07"]
    attachments = [{"name": "body", "type": "application/json", "source": "a.json"}]
    folder = write(result(status="failed", links=[{"url": url} for url in addresses], attachments=attachments))
    (folder / "a.json").write_text('{"amount": 28}')
    with Terminal("results", size=(140, 40)) as terminal:
        terminal.wait_for("javascript:alert(1)")
        assert set(re.findall(rb"\x1b\]8;[^;]*;([^\x1b]+)", terminal.written)) == {b"https://example.com/a%20b%C3%A9"}
        terminal.send("\r\r")
        terminal.wait_for('"amount": 28')
        row = next(number for number, text in enumerate(terminal.text.splitlines()) if "amount" in text)
        colours = {cell.data: cell.fg for cell in terminal.screen.buffer[row].values()}
        assert len({colours["a"], colours[":"], colours["8"]}) == 3


async def test_the_preview_shows_a_tear_down_that_failed_too():
    failure = result("bad", "failed", message="wrong total")
    after = {"name": "close_browser", "status": "broken", "statusDetails": {"message": "no session"}}
    container = {"children": [failure["uuid"]], "afters": [after]}
    write(failure).joinpath("a-container.json").write_text(json.dumps(container))
    async with explore() as screen:
        await screen.until("! tear-down close_browser  no session")


@pytest.mark.parametrize(("limit", "width"), [("\x1b[?2;0;600;900S", 600), ("\x1b[?2;3;0S", 1000)])
def test_sixels_stay_within_the_terminal_s_limit(limit, width):
    write_java_suite()
    with Terminal("results", size=(200, 60)) as terminal:
        terminal.wait_for("Screenshot")
        terminal.send("I")
        terminal.wait_for(lambda text: b"\x1b[?2;1;0S" in terminal.written)
        terminal.send(f"\x1b[6;20;10t{limit}\x1b[?63;4c")
        terminal.wait_for(lambda text: b'\x1bP0;1q"1;1;%d;' % width in terminal.written)


async def test_a_large_image_is_reduced_and_keeps_its_size_in_the_title():
    Image.new("LA", (4000, 4000)).save(write_java_suite() / "page-attachment.png")
    async with explore() as screen:
        await screen.press("I")
        assert "4000 × 4000" in screen.text
        image = screen.app.main.pages.front._picture.image
        assert (image.size, image.getpixel((9, 9))) == ((2000, 2000), (255, 255, 255))


@pytest.mark.parametrize("name", ["test_pays_with_a_saved_card[visa]", "保存したカードで支払うことができる[visa]"])
def test_a_name_that_is_cut_keeps_its_parameters(name):
    short = str(fitted(Title("", name), 24))
    assert short.endswith("[visa]")
    assert cell_len(short) <= 24


def test_columns_line_up_with_wide_letters():
    rows = table([[(name, "text"), ("1", "text")] for name in ("支払い", "pay", "e\u0301")], "<>")
    assert {cell_len(plain(row)) for row in rows} == {9}


async def test_the_chart_ends_at_the_value_in_the_table():
    write(result("late", "failed"), *(result(f"t{number}") for number in range(300)), result("late", at=1))
    write_config({"maxFailures": 0, "fastFail": True})
    async with explore(size=(140, 40)) as screen:
        top = screen.place_of("Timeline")[1]
        last_column = {row.split()[1]: row[-3] for row in screen.rows[top + 1 : top + 11]}
        assert screen.row_with("maxFailures  fast-fail").endswith("✗ 1 ✓ 0 ✓ 0 │")
        assert (last_column["1"], last_column["0"]) == ("─", "╰")
