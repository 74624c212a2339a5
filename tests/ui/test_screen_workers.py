from tests.analysis.test_workers import grid, lane
from tests.support.results import result, write
from tests.support.screen import explore


async def test_the_lanes_zoom_and_open_a_failure_with_its_neighbours():
    write(*grid(lambda worker, number: (worker, number) == (2, 30)))
    async with explore(size=(80, 30)) as screen:
        await screen.press("w")
        assert "ends after 1.7 min. An even split over 4 workers" in screen.text
        await screen.press("n", "plus", "plus")
        assert screen.row_with("▸gw2").count("✗") > 3
        assert "4×" in screen.text
        await screen.press("left", "up")
        assert "t1_29 began at 58.0 s" in screen.row_with("began at")

        await screen.press("n", "enter")
        assert screen.order_of("t2_28", "Ran before it", "t2_29") == ["Ran before it", "t2_29", "t2_28"]
        assert screen.row_with("t3_30").strip("│ ▸┃").startswith("✓ suite0 › t3_30 on gw3")


async def test_many_lanes_scroll_under_the_headline_and_a_click_selects():
    write(*(each for worker in range(60) for each in lane(f"gw{worker}", 1, 2 + worker)))
    async with explore() as screen:
        await screen.press("w")
        assert "60 of 60" in screen.text
        await screen.press("home")
        assert screen.order_of("▸gw0 ", "gw59 is the long pole") == ["gw59 is the long pole", "▸gw0 "]
        await screen.click("gw3 ", times=2)
        assert "Detail" in screen.text


async def test_a_cause_says_that_it_lies_on_one_worker():
    write(*grid(lambda worker, number: worker == 2 and number % 7 == 0))
    async with explore() as screen:
        assert "all on gw2 8 tests" in screen.row_with("no answer")


async def test_a_restart_of_playwright_s_worker_is_named():
    labels = {"framework": "playwright", "thread": "pid-1-worker-0"}
    write(
        result("b", "failed", labels=labels, message="one"), result("a", "failed", at=1, labels=labels, message="two")
    )
    async with explore() as screen:
        await screen.press("enter")
        assert "✗ b then the worker was restarted" in screen.row_with("restarted")


async def test_with_no_workers_it_says_what_is_missing():
    write(result())
    async with explore() as screen:
        await screen.press("w")
        assert "The label thread is missing" in screen.text
