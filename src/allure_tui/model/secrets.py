"""Decide which values are secrets: masked and hidden parameters, and every setting that is not plainly harmless."""

import re
from collections.abc import Iterable, Sequence

from allure_tui.model.fields import Parameter
from allure_tui.model.text.masking import STARS, mask_for

_SECRET_NAME = re.compile(
    r"""
      passw | pass_?phrase | passcode | secret | token(?!i[sz]) | credential | cookie | authori[sz]ation | bearer
    | login | mnemonic | seed_?phrase | private | signature | web_?hook | session | conn(?:ection)?_?str
    | (?: key | (?<!by)pass | pwd? | auth | cred | salt | cert | dsn | jwt ) s? (?![a-z])  # the end of a word
    | (?<![a-z]) (?: pat | pin | otp | sig | sas | sk | cvv | cvc ) (?![a-z])  # a whole word
    """,
    re.VERBOSE,
)
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z0-9]+")
_NAMES_A_COMMIT = re.compile(r"(?:commit|sha1?|revision|\brev|sourceversion)(?:[\W_]?(?:id|hash))?$", re.IGNORECASE)
_HAS_PARTS = re.compile(r"branch|image|ref(?:[\W_]?name)?$|repo|zone|tz$", re.IGNORECASE)
_VERSION = re.compile(r"v?\d{1,4}(?:\.\d{1,4}){2}")
_COMMIT = re.compile(r"[0-9a-f]{7,40}|[0-9a-f]{64}")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]{0,13}(?:Z|[+-][\d:]{2,5})?")
_PIECE = re.compile(
    r"""
      \#? \d{1,9} (?: (?:a|b|c|rc|x) \d{1,4} | [a-z]{1,2} )?  # a number, as in 3, 0rc1, 1920x1080 or 30s
    | [a-z]{1,6} \d{1,2} | py\d{3}                           # a name with its version, as node20
    | (?P<word> [A-Za-z][a-z]{0,15} (?:[A-Z][a-z]{2,15}){0,2} | [A-Z]{2,10} | [a-z]{1,3}OS | [^\x00-\x7f]{1,20} )
    """,
    re.VERBOSE,
)
_PLATFORM = re.compile(
    r"py|pypy|python|node|java|jdk|net|go|php|ruby|v|x|win|arm|amd|aarch|glibc|el|rc|dev|post|gw|utf"
)
_BETWEEN_PIECES = re.compile(r"[ ,._+()-]+")
_ADDRESS = re.compile(r"(?P<scheme>https?://)(?P<login>[^/]*@)?(?P<host>[\w.-]+)(?P<port>:\d{1,5})?(?P<path>/[^?#]*)?")
_NUMBER_IN_A_QUERY = re.compile(r"(?<=[?&])(\w+)=\d{1,9}(?=&|#|$)")
_NO_WORD = re.compile(r"[b-df-hj-np-tv-xz]{6}|(?:^| )-", re.IGNORECASE)
"""Letters that nobody could say, or an option of a command."""
_MOST_WORDS = 3
_LONGEST_HARMLESS = 200


def masked_values(parameters: Iterable[Parameter]) -> list[str]:
    """Return the values of the masked and hidden parameters."""
    return [value for each in parameters if each.secret for value in (each.value, each.unescaped) if value]


def masked(text: str, values: Sequence[str]) -> str:
    """Return one test's text with stars for its own secrets, even the short ones."""
    return mask_for(tuple(values))(text) if values and text else text


def is_named_like_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(_BETWEEN_WORDS.sub("_", name).lower()))


def names_a_commit(name: str) -> bool:
    return bool(_NAMES_A_COMMIT.search(name))


def shown_setting(name: str, value: str) -> str:
    """Return the value if it is a version, a number, a time, a commit, a site or a few plain words, and else stars."""
    if _VERSION.fullmatch(value):
        return value
    if len(value) > _LONGEST_HARMLESS or is_named_like_a_secret(f"{name} {value}"):
        return STARS
    if _MOMENT.fullmatch(value) or (names_a_commit(name) and _COMMIT.fullmatch(value)):
        return value
    address = _ADDRESS.fullmatch(value)
    if address and not address["login"] and address["path"] in (None, "/"):
        parts = address["host"].split(".")
    else:
        parts = re.split("[/:]", value) if _HAS_PARTS.search(name) else [value]
    return value if all(map(_is_plain, parts)) else STARS


def shown_build_name(name: str) -> str:
    """Return a build's name with stars for each word that is not plainly harmless."""
    words = name.split()
    for index, word in enumerate(words):
        follows_a_secret_name = index and words[index - 1].endswith(":") and is_named_like_a_secret(words[index - 1])
        is_a_short_commit = len(word) <= 12 and _COMMIT.fullmatch(word.strip("()"))
        parts = word.strip("@:[]»·/").split("/")
        if follows_a_secret_name or not (is_a_short_commit or all(map(_is_plain, parts))):
            words[index] = STARS
    return " ".join(words)


def shown_build_address(url: str) -> str:
    """Return a build's address without its login, and with only the numbers of its query.

    Return an empty string if the address may hold a token.
    """
    address = _ADDRESS.match(url[: 10 * _LONGEST_HARMLESS])
    if not address or "@" in url[address.end("host") :]:
        return ""
    path = address["path"] or ""
    steps = (re.sub(r"\d{10,12}", "0", step) for step in path.replace("%20", " ").replace("%2F", "/").split("/"))
    if not all(map(_is_plain, steps)):
        return ""
    numbers = [each[0] for each in _NUMBER_IN_A_QUERY.finditer(url) if not is_named_like_a_secret(each[1])]
    query = f"?{'&'.join(numbers)}" if numbers else ""
    return f"{address['scheme']}{address['host']}{address['port'] or ''}{path}{query}"


def _is_plain(text: str) -> bool:
    """Whether the text is made of numbers, versions and a few words."""
    words = 0
    digits = 0
    for piece in filter(None, _BETWEEN_PIECES.split(text)):
        match = _PIECE.fullmatch(piece)
        name = piece.rstrip("0123456789")
        if not match or (name.isalpha() and name != piece and not _PLATFORM.fullmatch(name)):
            return False
        words += bool(match["word"])
        digits += sum(map(str.isdigit, piece))
    is_like_a_card = digits > 12 and "." not in text
    return words <= _MOST_WORDS and not is_like_a_card and not _NO_WORD.search(text)
