"""The past and the categories, on the screen."""

import pytest

from tests.support.past import describe_builds, write_history, write_runs
from tests.support.results import write_config
from tests.support.screen import explore
from tests.support.terminal import Terminal


@pytest.fixture
def past(own_surroundings):
    write_history(a_old="ppffff", z_new="pppppf", uneven="pfpfpp", steady="pppppp")
    write_config(historyPath="history.jsonl", categories=[{"name": "Stock", "messageRegex": "stock"}])


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_new_failures_come_first_with_their_earlier_runs(past, size):
    async with explore(size=size) as screen:
        assert "1 new" in screen.text
        await screen.press("enter", "down")
        assert screen.order_of("✗ a_old", "✗ z_new") == ["✗ z_new", "✗ a_old"]
        assert all(words in screen.text for words in ("failing for 4 runs", "earlier ✓✓✓✓✓", "category Stock"))


@pytest.mark.parametrize(
    ("term", "names"),
    [
        ("is:new", ["z_new"]),
        ("is:old", ["a_old"]),
        ("is:known-flaky", ["uneven"]),
        ("transition:regressed", ["z_new"]),
        ("category:sto", ["z_new", "a_old"]),
    ],
)
async def test_filter_terms(past, term, names):
    async with explore() as screen:
        await screen.press("slash", *term, "enter")
        assert [attempt.name for attempt in screen.app.session.tests.members()] == names


async def test_categories_are_a_grouping(past):
    async with explore() as screen:
        await screen.press("v")
        assert all(words in screen.text for words in ("by category", "− Stock", "− (no category)"))


async def test_the_trends_offer_a_mute_rule_and_lead_to_the_test(past):
    async with explore(size=(140, 40)) as screen:
        await screen.press("W")
        assert screen.order_of("Flakiest", "2 × ") == ["2 × ", "Flakiest"]
        await screen.click("z_new")
        await screen.press("y")
        assert '"comment": "z_new: muted for now"' in screen.app.clipboard
        await screen.press("enter")
        assert "Detail" in screen.text


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_since_when_is_in_the_preview_and_the_detail(size):
    write_runs(pay="pff", cart="pff")
    describe_builds("taxlib=2\nTOKEN=hunter2", "taxlib=3\nTOKEN=hunter2", "taxlib=3\nTOKEN=hunter2")
    async with explore(size=size, past=("past/*",)) as screen:
        assert "since nightly #412 · taxlib 2 → 3" in screen.text
        await screen.press("slash", *"pay", "enter", "down")
        assert "since nightly #412 · taxlib 2 → 3" in screen.text
        await screen.press("enter")
        assert all(words in screen.text for words in ("last passed in", "nightly #411", "https://ci.test/412"))
        await screen.choose("environment")
        assert ("TOKEN" in screen.text, "hunter2" in screen.text) == (True, False)


async def test_a_run_of_a_history_file_cannot_be_opened(past):
    async with explore(size=(140, 40)) as screen:
        await screen.press("W", "enter")
        assert "keeps too little" in screen.text


def test_an_earlier_run_opens_and_leads_back():
    with Terminal("--demo", size=(100, 30)) as terminal:
        terminal.wait_for("demo-results")
        terminal.send("]W")
        terminal.wait_for("broke in nightly #414 · taxlib 2.3.1 → 3.0.0")
        terminal.send("jjjjjj\r")
        terminal.wait_for("another run: q goes back")
        terminal.wait_for("since nightly #414")
        terminal.send("q")
        terminal.wait_for("Latest run: nightly #417")
        terminal.send("q")
        assert terminal.exit_code() == 0
