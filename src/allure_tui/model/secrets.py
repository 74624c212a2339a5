"""Keep secrets out of what is printed: the values of masked parameters, and of settings that are named like one."""

import re
from collections.abc import Iterable

from allure_tui.model.fields import STARS, Parameter

_SECRET_NAME = re.compile(
    r"""
      passw | pass_?phrase | secret | token(?!i[sz]) | credential | cookie | authori[sz]ation | bearer | private
    | signature | web_?hook | session | conn(?:ection)?_?str
    | (?: key | pass | pwd | auth | cred | salt | cert | dsn | jwt ) s? (?![a-z])  # the end of a word
    | (?<![a-z]) (?: pw | pat | pin | otp | sig | sas | sk ) (?![a-z])             # a whole word
    """,
    re.VERBOSE,
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+")
_LOGIN_IN_AN_ADDRESS = re.compile(r"(?<=://)[^\s/]{1,2000}(?=@)")
_NAME_IN_A_VALUE = re.compile(r"""(?<![\w.-])(?<!//)([\w.-]{1,200})["']? *[=:] *(?!//)|(?<!\S)--([\w.-]{1,200}) +""")
_KEY_OR_TOKEN = re.compile(
    r"-----BEGIN |\b(?:[sr]k_(?:live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox\w-|AKIA|eyJ)\S{8}"
)
_LOGIN_AS_AN_OPTION = re.compile(r"((?<!\S)(?:-u|--user)[ =]*)\S+:\S+")
_SHORTEST_SECRET = 4
_SURELY_NO_WORD = 8
_NO_SECRETS = ("true", "false", "null", "none", "undefined")


def is_named_like_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(_BETWEEN_WORDS.sub("_", name).lower()))


def shown_setting(name: str, value: str) -> str:
    """Return the value, or stars for a secret. A login in an address goes too, as does all after `password=`."""
    if is_named_like_a_secret(name) or _KEY_OR_TOKEN.search(value):
        return STARS
    value = _LOGIN_IN_AN_ADDRESS.sub(STARS, value)
    value = _LOGIN_AS_AN_OPTION.sub(rf"\1{STARS}", value)
    for inner in _NAME_IN_A_VALUE.finditer(value):
        if is_named_like_a_secret(inner[1] or inner[2]):
            return value[: inner.end()] + STARS
    return value


def masked_values(parameters: Iterable[Parameter]) -> list[str]:
    """Return those of the masked and hidden parameters that a text may quote, the longest first."""
    written = (value for each in parameters if each.secret for value in (each.value or "", each.unescaped))
    values = {value.strip("'\"") for value in written}  # pytest writes a text with its quotes
    telling = (value for value in values if len(value) >= _SHORTEST_SECRET and value.lower() not in _NO_SECRETS)
    return sorted(telling, key=len, reverse=True)


def masked(text: str, values: Iterable[str]) -> str:
    """Return the text with stars for the values. A short one may be a common word, so it has to stand alone."""
    for value in values:
        if len(value) >= _SURELY_NO_WORD:
            text = text.replace(value, STARS)
        elif value in text:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", STARS, text)
    return text
