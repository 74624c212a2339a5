from pathlib import Path

import pytest

from allure_tui.explorer.settings import config_folder, remember_theme, remembered_theme
from allure_tui.explorer.themes import ROLES, load_theme, theme_files
from allure_tui.model.errors import InputError


def luminance(colour):
    parts = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("name", ["dark", "light", "high-contrast", "colour-blind"])
def test_all_text_has_the_contrast_that_wcag_asks_for(name):
    colours = load_theme(name).colors
    for role in set(ROLES) - {"background", "selection", "border"}:
        low, high = sorted(luminance(colours[each]) + 0.05 for each in (role, "background"))
        assert high / low >= 4.5, role


def test_the_terminal_theme_names_no_colour_of_its_own():
    assert [colour for colour in load_theme("terminal").colors.values() if colour.startswith("#")] == []


def test_a_version_1_theme_and_settings_in_the_config_folder():
    (config_folder() / "themes").mkdir(parents=True)
    theme = 'version = 1\r\nname = "Mine"\r\ndark = false\r\n[colors]\r\nfailed = "#F00"\r\nflip = "bright_blue"\r\n'
    (config_folder() / "themes" / "mine.toml").write_text(theme, "utf-8-sig")
    (config_folder() / "settings.json").write_text('{"version": 1, "theme": "mine"}')
    own = {"failed": "#ff0000", "flip": "bright_blue"}
    assert load_theme(remembered_theme()).colors == load_theme("light").colors | own


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ('[colors]\nfailed = "reddish"', "colors.failed must be a colour"),
        ('[colors]\nfaild = "red"', "Did you mean failed?"),
        ('failed = "red"', "Put it under [colors]."),
        ('dark = "yes"', "dark must be true or false"),
        ("version = 2", "version must be 1"),
        ("[colors", "cannot be read"),
    ],
)
def test_a_broken_theme_names_its_file_and_field(text, field):
    Path("bad.toml").write_text(text)
    with pytest.raises(InputError, match=r"bad\.toml") as raised:
        load_theme("bad.toml")
    assert field in str(raised.value)


def test_a_home_that_cannot_be_written():
    config_folder().parent.touch()
    assert not remember_theme("light")
    assert remembered_theme() == ""
    assert len(theme_files()) == 5
