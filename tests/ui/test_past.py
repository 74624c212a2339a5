"""The past and the categories, on the screen."""

import pytest

from tests.support.past import write_history
from tests.support.results import write_config
from tests.support.screen import explore


@pytest.fixture(autouse=True)
def past(own_surroundings):
    write_history(a_old="ppffff", z_new="pppppf", uneven="pfpfpp", steady="pppppp")
    write_config(historyPath="history.jsonl", categories=[{"name": "Stock", "messageRegex": "stock"}])


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_new_failures_come_first_with_their_earlier_runs(size):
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
async def test_filter_terms(term, names):
    async with explore() as screen:
        await screen.press("slash", *term, "enter")
        assert [attempt.name for attempt in screen.app.session.tests.members()] == names


async def test_categories_are_a_grouping():
    async with explore() as screen:
        await screen.press("v")
        assert all(words in screen.text for words in ("by category", "− Stock", "− (no category)"))


async def test_the_trends_offer_a_mute_rule_and_lead_to_the_test():
    async with explore(size=(140, 40)) as screen:
        await screen.press("W")
        assert screen.order_of("Flakiest", "Newly failing") == ["Newly failing", "Flakiest"]
        await screen.press("y")
        assert '"comment": "z_new: muted for now"' in screen.app.clipboard
        await screen.press("enter")
        assert "Detail" in screen.text
