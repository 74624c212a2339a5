"""The order of JavaScript's `localeCompare`, by which Allure 3 sorts file names and parameters.

Exact for ASCII. Accented letters sort with their base letter, and other scripts by code point.
"""

import unicodedata

_ASCII_ORDER = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_RANK = {character: rank for rank, character in enumerate(_ASCII_ORDER)}
_SORT_BY_CODE_POINT = b"-.0123456789abcdefghijklmnopqrstuvwxyz"
_CODE_POINTS = 0x110000

CollationKey = tuple[list[float], list[str], list[bool]]


def collation_key(text: str) -> CollationKey:
    """A key to sort by. Letters decide first, then accents, then case, with lower case first."""
    letters: list[float] = []
    accents: list[str] = []
    capitals: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        category = unicodedata.category(character)
        is_accent = category == "Mn"
        is_ignored = category in ("Cc", "Cf") and character not in _RANK
        if is_accent and accents:
            accents[-1] += character
        elif not is_ignored:
            for letter in character.casefold():
                letters.append(_rank(letter, category))
                accents.append("")
                capitals.append(character.isupper())
    return letters, accents, capitals


def _rank(letter: str, category: str) -> float:
    if letter in _RANK:
        return _RANK[letter]
    if category[0] in "PSZ":  # other punctuation, symbols and spaces come just after the tilde
        return _RANK["~"] + ord(letter) / _CODE_POINTS
    return ord(letter)


def sort_names(names: list[str]) -> None:
    """Sort in place, as Allure 3 does."""
    names.sort()
    characters = "".join(names).encode("ascii", "replace")
    if characters.translate(None, delete=_SORT_BY_CODE_POINT):  # UUIDs have no others, and are spared the cost
        names.sort(key=collation_key)
