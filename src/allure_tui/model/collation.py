"""The order of JavaScript's `localeCompare`, by which Allure 3 sorts file names and parameters.

Exact for ASCII. Accented letters sort with their base letter, and other scripts by code point.
"""

import re
import unicodedata

_ASCII_ORDER = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_RANK = {character: rank for rank, character in enumerate(_ASCII_ORDER)}
_SORTS_BY_CODE_POINT = re.compile(r"[-.0-9a-z]*")


def collation_key(text: str) -> tuple[list[float], list[str], list[bool]]:
    """Letters decide first, then accents, then case, with lower case first."""
    letters: list[float] = []
    accents: list[str] = []
    capitals: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        category = unicodedata.category(character)
        if category == "Mn" and accents:
            accents[-1] += character
        elif character in _RANK or category not in ("Cc", "Cf"):
            for letter in character.casefold():
                symbol = _RANK["~"] + ord(letter) / 0x110000
                letters.append(_RANK.get(letter, symbol if category[0] in "PSZ" else ord(letter)))
                accents.append("")
                capitals.append(character.isupper())
    return letters, accents, capitals


def sort_names(names: list[str]) -> None:
    names.sort()
    if not _SORTS_BY_CODE_POINT.fullmatch("".join(names)):  # UUIDs do, and are spared the cost
        names.sort(key=collation_key)
