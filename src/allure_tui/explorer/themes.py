"""Colours by role, from TOML files: those that ship, and the user's own."""

import re
import tomllib
from pathlib import Path
from typing import Any

from msgspec import Struct

from allure_tui.explorer.settings import config_folder
from allure_tui.formats.files import read_text
from allure_tui.model.attempt import STATUSES
from allure_tui.model.errors import InputError, Unreadable, did_you_mean

VERSION = 1
ROLES = ("background", "text", "dim", "border", "selection", "accent", "warning", "flip", *STATUSES)
_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
COLOUR_NAMES = ("default", *_ANSI, *(f"bright_{name}" for name in _ANSI))
_SHORT_HEX = re.compile(r"#[0-9a-f]{3}")
_LONG_HEX = re.compile(r"#[0-9a-f]{6}")


class Theme(Struct, frozen=True):
    """A colour for every role: `#rrggbb`, or one of `COLOUR_NAMES`."""

    name: str
    dark: bool
    colors: dict[str, str]
    choice: str
    """What to remember in order to find it again."""


class _BadField(Exception):
    """The message names a field of a theme, and says what is wrong with it."""


def theme_files() -> dict[str, Path]:
    """Return every theme's file, by its name. A user's theme replaces a shipped one of the same name."""
    files = {}
    for folder in (_shipped_folder(), config_folder() / "themes"):
        for path in sorted(folder.glob("*.toml")):
            files[path.stem] = path
    return files


def shipped_theme(name: str) -> Theme:
    """Return a shipped theme, even if the user has one of that name."""
    return _read(_shipped_folder() / f"{name}.toml", name)


def load_theme(choice: str) -> Theme:
    """Return the theme with that name, or in that file. Raises InputError with the file and the field at fault."""
    files = theme_files()
    if choice in files:
        return _read(files[choice], choice)
    if choice.endswith(".toml") or "/" in choice or Path(choice).is_file():
        path = Path(choice).expanduser().absolute()
        return _read(path, str(path))
    raise InputError(f"There is no theme {choice}. {did_you_mean(choice, files)}")


def _shipped_folder() -> Path:
    package = Path(__file__).parent.parent
    in_a_wheel = package / "themes"
    in_a_checkout = package.parent.parent / "themes"
    return in_a_wheel if in_a_wheel.is_dir() else in_a_checkout


def _read(path: Path, choice: str) -> Theme:
    """Read the theme in a file. A role that it leaves out has the colour of the shipped dark or light theme."""
    try:
        document = tomllib.loads(read_text(str(path)))
    except (Unreadable, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The theme {path} cannot be read: {error}.") from None
    try:
        _check_fields(document)
        colors = {role: _colour(role, value) for role, value in document.get("colors", {}).items()}
    except _BadField as error:
        raise InputError(f"The theme {path} is not used: {error}") from None
    dark = document.get("dark", True)
    if len(colors) < len(ROLES):
        base = shipped_theme("dark" if dark else "light")
        colors = base.colors | colors
    return Theme(path.stem, dark, colors, choice)


def _check_fields(document: dict[str, Any]) -> None:
    for key in document:
        if key in ROLES:
            raise _BadField(f"{key} is unknown. Put it under [colors].")
        if key not in ("version", "name", "dark", "colors"):
            raise _BadField(f"{key} is unknown. {did_you_mean(key, ('version', 'dark', 'colors'))}")
    if document.get("version", VERSION) != VERSION:
        raise _BadField(f"version must be {VERSION}. Is it for a later allure-tui?")
    if not isinstance(document.get("dark", True), bool):
        raise _BadField("dark must be true or false.")
    if not isinstance(document.get("colors", {}), dict):
        raise _BadField("colors must be a table.")


def _colour(role: str, value: object) -> str:
    """Return a role's colour in its one spelling: in lower case, and with six digits if it has any."""
    if role not in ROLES:
        raise _BadField(f"colors.{role} is not a role. {did_you_mean(role, ROLES)}")
    colour = str(value).strip().lower()
    if colour in COLOUR_NAMES or _LONG_HEX.fullmatch(colour):
        return colour
    if _SHORT_HEX.fullmatch(colour):
        return "#" + "".join(digit * 2 for digit in colour[1:])
    raise _BadField(f'colors.{role} must be a colour such as "#ff5f5f", "red" or "default".')
