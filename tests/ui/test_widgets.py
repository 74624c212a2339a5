"""What comes with real widgets: prompts that edit, scroll bars that drag, and text that can be selected."""

import pytest
from textual import events

from tests.support.results import false_red, result, write
from tests.support.screen import explore


@pytest.fixture(autouse=True)
def results():
    return write(*false_red(), result("test_catalog"))


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ([*"catlog", "left", "left", "left", "a"], "catalog"),
        ([*"atalo", "home", "c", "end", "g"], "catalog"),
        ([*"test catalog", "ctrl+left", "-"], "test -catalog"),
        ([*"test catalog", "alt+b", "alt+b", "alt+f", "s"], "test scatalog"),
        ([*"cart oops", "ctrl+w", *"x"], "cart x"),
        ([*"sta", "tab", "f", "tab"], "status:failed"),
        ([*"cart", "enter", "escape", "slash", *"pay", "enter", "escape", "slash", "up", "up"], "cart"),
        ([*"cart", "enter", "escape", "slash", *"pa", "up", "down", "y"], "pay"),
    ],
)
async def test_the_filter_edits_as_any_input_does(keys, text):
    async with explore() as screen:
        await screen.press("slash", *keys, "enter")
        assert screen.app.session.tests.query.text == text


async def test_escape_undoes_a_filter_and_a_mistake_is_shown():
    async with explore() as screen:
        await screen.press("slash", *"status:red")
        assert "passed, failed" in screen.rows[-2]
        await screen.press("escape", "j")
        assert "4 tests" in screen.row_with("1:Tests")
        assert "test_cart" in screen.row_with("▸✓")


async def test_the_scroll_bar_of_the_list_drags():
    write(*(result(f"many_{number:03}") for number in range(300)))
    async with explore() as screen:
        await screen.press("z")
        top = screen.place_of("1:Tests")[1] + 1
        await screen.drag((78, top), (78, 21))
        assert "many_299" in screen.text
        await screen.press("j")
        assert "many_000" in screen.row_with("▸")


async def test_the_scroll_bar_of_a_long_text_drags(results):
    write(result("log", "failed", attachments=[{"name": "log", "source": "log.txt", "type": "text/plain"}]))
    (results / "log.txt").write_text("".join(f"line {number}\n" for number in range(100_000)))
    async with explore() as screen:
        await screen.press("enter", "enter")
        top = screen.place_of("line 0")[1]
        await screen.drag((78, top), (78, 22))
        assert "line 99999" in screen.text
        await screen.wheel((10, 10), down=False)
        assert ("line 99996" in screen.text, "line 99997" in screen.text) == (True, False)


async def test_text_that_is_dragged_over_is_copied(results):
    details = {"message": "boom", "trace": "first frame\n結果 second frame"}
    write(result("bad", "failed", statusDetails=details, attachments=[{"name": "log", "source": "log.txt"}]))
    (results / "log.txt").write_text("one two\nthree four\n")
    async with explore(size=(80, 40)) as screen:
        await screen.press("enter")
        x, y = screen.place_of("first frame")
        await screen.drag((x + 6, y), (x + 10, y + 1))
        assert screen.app.clipboard == "frame\n  結果 second"
        await screen.press("enter")
        x, y = screen.place_of("one two")
        await screen.drag((x + 4, y), (x + 4, y + 1))
        assert screen.app.clipboard == "two\nthree"
        assert "Copied the selection" in screen.rows[-1]


async def test_a_line_that_is_wrapped_is_copied_in_one_piece(results):
    line = "GET " + " and ".join(f"https://shop.test/{'a' * 50}/{number}" for number in range(3)) + " END"
    details = {"message": "boom", "trace": line}
    write(result("bad", "failed", statusDetails=details, attachments=[{"name": "log", "source": "log.txt"}]))
    (results / "log.txt").write_text(f"{line}\n")
    async with explore(size=(80, 40)) as screen:
        for _ in ("the detail", "the attachment"):
            await screen.press("enter")
            x, y = screen.place_of("END")
            await screen.drag(screen.place_of("GET"), (x + 2, y))
            assert screen.app.clipboard == line


async def test_a_click_on_a_tab_s_name_shows_it():
    async with explore() as screen:
        await screen.press("t")
        await screen.click("3:Changes")
        assert "replaces result 2" in screen.row_with("▸")


@pytest.mark.parametrize("size", [(80, 24), (140, 40), (60, 15)])
async def test_tab_goes_round_the_panes(size):
    async with explore(size=size) as screen:
        met = []
        await screen.press("t")
        for _ in range(4):
            await screen.press("tab")
            met.append(screen.app.focused.id)
        assert met == ["preview", "gate", "timeline", "tests"]


async def test_a_click_on_a_page_that_has_just_closed_does_nothing():
    async with explore() as screen:
        await screen.press("question_mark")
        place = screen.place_of("Inspect")
        with screen.between_frames():
            await screen.press("escape")
            await screen.click(place)
        await screen.until("1:Tests")
        assert screen.app.screen.get_selected_text() is None


async def test_a_page_can_close_in_the_middle_of_a_drag():
    async with explore() as screen:
        await screen.press("question_mark")
        x, y = screen.place_of("Inspect")
        await screen.mouse((events.MouseDown, (x, y)), (events.MouseMove, (x + 5, y)))
        with screen.between_frames():
            await screen.press("escape")
            await screen.mouse((events.MouseMove, (x + 9, y)))
        await screen.mouse((events.MouseMove, (x + 9, y + 1)), (events.MouseUp, (x + 9, y + 1)))
        await screen.until("1:Tests")


async def test_two_clicks_that_arrive_together_outside_the_palette_close_it():
    async with explore() as screen:
        await screen.press("colon")
        for kind in (events.MouseDown, events.MouseUp) * 2:
            screen.app.post_message(kind(None, 0, 23, 0, 0, 1, False, False, False, screen_x=0, screen_y=23))
        await screen.until(lambda: screen.app.screen is screen.app.main)
        await screen.press("question_mark")
        assert "Help: keys" in screen.text
