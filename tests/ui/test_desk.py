"""The explorer's logic, with no widget."""

import io
import random
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.config.setup import Options
from allure_tui.desk import events
from allure_tui.desk.desk import Desk
from allure_tui.desk.frame import compose
from allure_tui.desk.keys import BINDINGS
from allure_tui.explorer.pager import Pager
from allure_tui.explorer.query import Query
from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import shipped_theme
from allure_tui.replay.orders import Order
from allure_tui.report.wrap import width_of
from allure_tui.run.pipeline import Pipeline
from allure_tui.text import plain
from tests.support.results import false_red, result, write, write_config

HOSTILE = "test[/]\x1b]0;title\x07\x9b2J\x1b[31m\u202e\r\n結"


@pytest.mark.parametrize("seed", range(6))
def test_no_keys_clicks_or_file_changes_break_the_frame(seed):
    dice, keys = random.Random(seed), [*BINDINGS, "enter", "enter", "escape", "escape", "backspace"]
    named = [{"name": HOSTILE, "value": HOSTILE, "source": HOSTILE, "url": HOSTILE, "status": "failed"}]
    fields = {"message": HOSTILE, "labels": {"suite": HOSTILE}, "parameters": named, "steps": named, "links": named}
    folder = write(*false_red()[: seed * 2])
    write_config({"maxFailures": 0, "fastFail": True, "id": HOSTILE}, {"successRate": 0.9, "maxDuration": 5})
    with ExitStack() as cleanup:
        session = Session(Pipeline(["results"], Options(max_attempts=2), cleanup), Order(), 1)
        cleanup.callback(session.close)
        desk = Desk(session, shipped_theme("dark"))
        for _ in range(1500):
            x, y, choice = dice.randrange(desk.width), dice.randrange(desk.height), dice.randrange(100)
            if choice < 80:
                events.press(desk, dice.choice(keys))
            elif choice < 90:
                dice.choice([events.click, events.drag])(desk, x, y)
            elif choice < 95:
                events.wheel(desk, x, y, dice.choice([-1, 1]))
            elif choice < 97:
                desk.width, desk.height = dice.randint(10, 160), dice.randint(3, 50)
            elif choice < 99:
                status = dice.choice(["failed", "passed", "skipped"])
                write(result(HOSTILE + dice.choice("ab"), status, dice.randrange(3), attachments=named, **fields))
            elif files := sorted(folder.iterdir()):
                dice.choice(files).unlink()
            desk.work()
            frame = compose(desk)
            assert sum(map(width_of, frame.values())) == desk.width * desk.height
            assert "".join(map(plain, frame.values())).isprintable()


@given(
    st.lists(st.tuples(st.sampled_from(["a", "é", "結"]), st.sampled_from([0, 1, 30, 5000])), min_size=1, max_size=6)
)
def test_the_pager_shows_every_character_once_in_either_direction(lines):
    text = "".join(letter * count + "\n" for letter, count in lines)
    pager = Pager(io.BytesIO(text.encode()))
    pager.height = 10_000
    rows = pager.rows()
    assert "".join(rows) == text.replace("\n", "")
    pager.height = 3
    pager.to_end()
    assert pager.rows() == rows[-3:]
    pager.scroll(-len(rows))
    assert pager.rows() == rows[:3]


def test_a_mistyped_term_says_what_it_takes():
    assert "passed, failed" in Query.parse("status:red").mistake
    assert Query.parse("status:").terms == ()
