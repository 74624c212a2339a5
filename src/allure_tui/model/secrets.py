"""Keep secrets out of what is printed: the values of masked parameters, and of settings that are named like one."""

import re
from collections.abc import Iterable

from allure_tui.model.fields import STARS, Parameter

_SECRET_NAME = re.compile(
    r"""
      passw | pass_?phrase | secret | token(?!i[sz]) | credential | cookie | authori[sz]ation | bearer | private
    | signature | web_?hook | session | conn(?:ection)?_?str
    | (?: key | pass | pwd | auth | cred | salt | cert | dsn | jwt ) s? (?![a-z])  # the end of a word
    | (?<![a-z]) (?: pw | pat | pin | otp | sig | sas ) (?![a-z])                  # a whole word
    """,
    re.VERBOSE,
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+")
_LOGIN_IN_AN_ADDRESS = re.compile(r"(?<=://)[^\s/]{1,2000}(?=@)")
_NAME_IN_A_VALUE = re.compile(r"""(?<![\w.-])(?<!//)([\w.-]{1,200})["']? *[=:] *(?!//)|(?<!\S)--([\w.-]{1,200}) +""")
_SHORTEST_SECRET = 3
"""A shorter value would be found in any text."""


def is_named_like_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(_BETWEEN_WORDS.sub("_", name).lower()))


def shown_setting(name: str, value: str) -> str:
    """Return the value, or stars for a secret. A login in an address goes too, as does all after `password=`."""
    if is_named_like_a_secret(name):
        return STARS
    value = _LOGIN_IN_AN_ADDRESS.sub(STARS, value)
    for inner in _NAME_IN_A_VALUE.finditer(value):
        if is_named_like_a_secret(inner[1] or inner[2]):
            return value[: inner.end()] + STARS
    return value


def without_masked_values(text: str, parameters: Iterable[Parameter]) -> str:
    """Return the text with stars wherever it quotes a masked or hidden parameter, as a name or a trace may."""
    written = (value for each in parameters if each.secret for value in (each.value or "", each.unescaped))
    values = {value.strip("'\"") for value in written}  # pytest writes a text with its quotes
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, STARS)
    return text
