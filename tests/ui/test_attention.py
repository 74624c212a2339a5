"""The screen draws only what has changed, offers only keys that can act, and writes its rows alike."""

from collections import Counter
from pathlib import Path

from allure_tui.ui.base.line_view import LineView
from tests.support.results import false_red, result, write
from tests.support.screen import explore


def offered(screen):
    return [hint.split()[-1] for hint in screen.rows[-1].strip().split("  ")]


async def test_a_key_redraws_only_the_widgets_that_it_concerns_and_each_once(monkeypatch):
    redrawn = Counter()
    redraw = LineView.redraw

    def counted(widget):
        redrawn[type(widget).__name__] += 1
        redraw(widget)

    write(result("cart"), result("pay"), result("search"))
    async with explore(size=(140, 40)) as screen:
        monkeypatch.setattr(LineView, "redraw", counted)
        await screen.press("j")
        assert set(redrawn) == {"TestsTab", "Preview"}
        assert redrawn["TestsTab"] == 1
        await screen.press("t")
        redrawn.clear()
        await screen.press("left")  # changes the position, the playback and the rows
        assert [redrawn[name] for name in ("Header", "TestsTab", "GatePane", "Timeline")] == [1, 1, 1, 1]


async def test_the_footer_offers_an_image_only_where_there_is_one():
    shot = {"name": "page", "source": "page.png", "type": "image/png"}
    write(result("a_with", "failed", attachments=[shot]), result("b_without"))
    async with explore(size=(160, 40)) as screen:
        await screen.until(lambda: "image" in offered(screen))
        await screen.press("enter")
        assert "image" in offered(screen)
        await screen.press("escape", "j")
        await screen.until(lambda: "image" not in offered(screen))
        await screen.press("enter")
        assert not {"image", "attempts", "compare"} & set(offered(screen))


async def test_the_footer_offers_nothing_that_needs_a_test_while_none_is_selected():
    need_a_test = {"open", "rerun", "edit", "copy"}
    write(*false_red())
    async with explore(size=(160, 40)) as screen:
        assert need_a_test <= set(offered(screen))
        await screen.press("slash", *"nothing", "enter")
        assert not need_a_test & set(offered(screen))


async def test_the_footer_offers_the_workers_once_there_are_lanes():
    Path("results").mkdir()
    async with explore(size=(160, 40)) as screen:
        assert "workers" not in offered(screen)
        write(*(result(f"test_{n}", at=n, labels={"host": "ci", "thread": f"gw{n % 2}"}) for n in range(4)))
        await screen.until(lambda: "workers" in offered(screen))


async def test_a_suite_is_shortened_alike_in_every_row():
    names = ["test_short", "test_an_argument_that_is_given_twice_is_refused_with_a_message"]
    write(*(result(name, labels={"suite": "test_arguments"}) for name in names))
    for columns, suite in ((80, " arguments › "), (100, " test_arguments › ")):
        async with explore(size=(columns, 24)) as screen:
            top = screen.place_of("1:Tests")[1] + 1
            assert [suite in row for row in screen.rows[top : top + 2]] == [True, True]
