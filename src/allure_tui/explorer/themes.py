"""Colours by role, from TOML files: those that ship, and the user's own."""

import re
import tomllib
from pathlib import Path

from msgspec import Struct

from allure_tui.errors import InputError, Unreadable, did_you_mean
from allure_tui.explorer.settings import config_folder
from allure_tui.formats.files import read_text
from allure_tui.model.attempt import STATUSES

VERSION = 1
ROLES = ("background", "text", "dim", "border", "selection", "accent", "warning", "flip", *STATUSES)
_ANSI = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
COLOUR_NAMES = ("default", *_ANSI, *(f"bright_{name}" for name in _ANSI))
_HEX = re.compile(r"#([0-9a-f]{3}){1,2}")


class Theme(Struct, frozen=True):
    name: str
    dark: bool
    colors: dict[str, str]
    choice: str
    """What to remember in order to find it again."""


def _shipped_folder() -> Path:
    package = Path(__file__).parent.parent
    # A wheel has them inside the package; a checkout, at its top.
    return package / "themes" if (package / "themes").is_dir() else package.parent.parent / "themes"


def theme_files() -> dict[str, Path]:
    """By name. A user's theme replaces a shipped one of the same name."""
    folders = (_shipped_folder(), config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def shipped_theme(name: str) -> Theme:
    return _read(_shipped_folder() / f"{name}.toml", name)


def load_theme(choice: str) -> Theme:
    """A name or a file. Raises InputError with the file and the field at fault."""
    if choice in (files := theme_files()):
        return _read(files[choice], choice)
    if choice.endswith(".toml") or "/" in choice or Path(choice).is_file():
        return _read(path := Path(choice).expanduser().absolute(), str(path))
    raise InputError(f"There is no theme {choice}. {did_you_mean(choice, files)}")


def _read(path: Path, choice: str) -> Theme:
    try:
        document = tomllib.loads(read_text(str(path)))
    except (Unreadable, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"The theme {path} cannot be read: {error}.") from None

    def fault(field: str, problem: str) -> InputError:
        return InputError(f"The theme {path} is not used: {field} {problem}")

    for key in document.keys() - {"version", "name", "dark", "colors"}:
        hint = "Put it under [colors]." if key in ROLES else did_you_mean(key, ("version", "dark", "colors"))
        raise fault(key, f"is unknown. {hint}")
    dark, colors = document.get("dark", True), document.get("colors", {})
    if document.get("version", VERSION) != VERSION:
        raise fault("version", f"must be {VERSION}. Is it for a later allure-tui?")
    if not isinstance(dark, bool):
        raise fault("dark", "must be true or false.")
    if not isinstance(colors, dict):
        raise fault("colors", "must be a table.")
    for role, value in colors.items():
        if role not in ROLES:
            raise fault(f"colors.{role}", f"is not a role. {did_you_mean(role, ROLES)}")
        colors[role] = colour = str(value).strip().lower()
        if _HEX.fullmatch(colour):
            colors[role] = colour if len(colour) == 7 else "#" + "".join(digit * 2 for digit in colour[1:])
        elif colour not in COLOUR_NAMES:
            raise fault(f"colors.{role}", 'must be a colour such as "#ff5f5f", "red" or "default".')
    if len(colors) < len(ROLES):
        colors = shipped_theme("dark" if dark else "light").colors | colors
    return Theme(path.stem, dark, colors, choice)
