"""Random keys, clicks, sizes and changes to the files, on results full of hostile text."""

import random

import pytest
from rich.cells import cell_len
from textual import events

from allure_tui.ui.help import palette_entries
from docs.make import KEY_GROUPS
from tests.support.effort import rounds
from tests.support.results import false_red, result, write, write_config
from tests.support.screen import explore

HOSTILE = "test[/]\x1b]0;title\x07\x9b2J\x1b[31m\u202e\r\n結"
LEAVING = {"q", "ctrl+c", "ctrl+z"}
KEYS = sorted({key for bindings in KEY_GROUPS.values() for each in bindings for key in each.key.split(",")} - LEAVING)


def write_hostile_result(dice):
    named = [{"name": HOSTILE, "value": HOSTILE, "source": HOSTILE, "url": HOSTILE, "status": "failed"}]
    log = [{"name": HOSTILE, "source": "log.txt", "type": "text/plain"}]
    fields = {"message": HOSTILE, "labels": {"suite": HOSTILE}, "parameters": named, "steps": named, "links": named}
    status = dice.choice(["failed", "passed", "skipped"])
    write(result(HOSTILE + dice.choice("ab"), status, dice.randrange(3), attachments=log + named, **fields))


@pytest.mark.parametrize("seed", range(1, rounds(3, at_length=25)))
async def test_no_keys_clicks_or_file_changes_break_the_screen(seed, monkeypatch):
    monkeypatch.setattr("allure_tui.ui.rerun.parse_command", lambda typed: ["true"])  # never run random keys
    dice = random.Random(seed)
    keys = [*KEYS, *["enter"] * 6, *["escape"] * 4, "backspace"]
    folder = write(*false_red()[: seed * 2 % 7])
    (folder / "log.txt").write_text(HOSTILE * 500)
    write_config({"maxFailures": 0, "fastFail": True, "id": HOSTILE}, {"successRate": 0.9, "maxDuration": 5})
    async with explore(max_attempts=2) as screen:
        for _ in range(70):
            width, height = screen.app.size
            here, there = ((dice.randrange(width), dice.randrange(height)) for _ in range(2))
            choice = dice.randrange(100)
            if choice < 60:
                for key in dice.choices(keys, k=dice.randint(1, 12)):  # all at once, as when typed ahead
                    screen.app.post_message(events.Key(key, None))
                await screen.press()
            elif choice < 64 and screen.app.screen is screen.app.main:
                entries = [each for each in palette_entries(screen.app.main) if not each.key]
                await screen.press("colon", *dice.choice(entries).text[:12].lower(), "enter")
            elif choice < 70:
                await screen.click(here, times=dice.randint(1, 2))
            elif choice < 75:
                await screen.drag(here, there)
            elif choice < 80:
                await screen.wheel(here, down=dice.random() < 0.5)
            elif choice < 86:
                await screen.resize(dice.randint(10, 160), dice.randint(3, 50))
            elif choice < 97:
                write_hostile_result(dice)
            elif files := sorted(folder.glob("*-result.json")):
                dice.choice(files).unlink()
            assert set(map(cell_len, screen.rows)) == {screen.app.size.width}
            assert "".join(screen.rows).isprintable()


@pytest.mark.parametrize("seed", range(1, rounds(4, at_length=35)))
async def test_no_keys_clicks_or_sizes_break_the_palette(seed, monkeypatch):
    monkeypatch.setattr("allure_tui.ui.screen.palette_entries", lambda screen: [])  # only themes, so that none quits
    dice = random.Random(seed)
    keys = ["pagedown", "pageup", "down", "up", "ctrl+end", "ctrl+home", "tab", "backspace", "e", "z", "enter"]
    write(*false_red())
    async with explore() as screen:
        for _ in range(25):
            if screen.app.screen is screen.app.main:
                await screen.press("colon")
            width, height = screen.app.size
            choice = dice.randrange(4)
            if choice == 0:
                await screen.press(*dice.choices(keys, k=3))
            elif choice == 1:
                await screen.resize(*dice.choice([(dice.randint(1, 30), dice.randint(1, 7)), (80, 24)]))
            else:  # a terminal that has just shrunk may still report a place outside it
                place = dice.randrange(width + 5), dice.randrange(min(height, 9) + 3)
                await screen.clicks_at_once(place, times=dice.randint(1, 3))
            assert not screen.app.failure
