"""The parts of a message that differ from test to test, such as numbers and ids."""

import re
from collections.abc import Iterable
from functools import lru_cache

_PARTICULARS = re.compile(
    r"""
      (?P<http_status> (?:expected|got|status|code|http|received|was|actual|found|returned) \W{1,3}
                       (?:20[0-6]|30[1-478]|4[0-2]\d|50[0-4]) \b (?![.,]\d|[ ]?m?s\b)
                     | \b [45]\d\d (?= [ ] (?:(?:client|server)[ ]error | ==[ ]20[0-4]\b) ) )
    | \d{4}-\d\d-\d\d (?: [T ] \d\d:\d\d [\d:.,]* (?:Z|[+-]\d\d:?\d\d)? )?  # a date
    | (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]+ \. [\w.]+                       # an e-mail address
    | /te?mp/ [^\s'"]+                                                    # a temporary file
    | \b [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} \b                 # a uuid
    | \b (?:0x)? (?=[a-f]*\d) [0-9a-f]{6,} \b                             # a hash, or an address in memory
    | (?<![a-z\d]) (?=(?:[a-z]*\d+[a-z]){2}) [a-z\d]{8,}                  # another generated id
    | (?: (?<![a-z\d]) \d+ | \d{3,} ) (?: [.,:] \d+ )*                    # a number, a time, or an IP address
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{2,}|\d{3}")
_WORDS_OF_A_PHRASE = 3
_SAYS_NOTHING = frozenset(
    """
    actual after an and are assert assertion be been but call condition deep deeply did differ empty equal equality
    equals error exceeded exception expect expected expecting failed failure false falsy found got have in index
    instance is it length list ms nil none not null object of out pointer range received reference seconds set should
    strict strictly string test the timed timeout to tobe tobefalsy tobetruthy toequal tostrictequal true truthy
    undefined value values was were
    """.split()  # noqa: SIM905
)


@lru_cache(1024)
def without_particulars(text: str) -> str:
    """Return the text with a # for each. An HTTP status is none."""
    return _PARTICULARS.sub(lambda match: match["http_status"] or "#", text)


@lru_cache(1024)
def says_something(text: str) -> bool:
    """Whether it has a word, or an HTTP status, that not just any failed assertion has."""
    return not _SAYS_NOTHING.issuperset(_WORD.findall(without_particulars(text).lower()))


def _pieces_of(text: str) -> list[str]:
    """Split the text before and after each particular."""
    borders = [border for match in _PARTICULARS.finditer(text) for border in match.span()]
    return [text[start:end] for start, end in zip([0, *borders], [*borders, None], strict=True)]


class Headline:
    """One line for failures with the same cause, which masks only what differs among them, in whatever order."""

    def __init__(self) -> None:
        self._first = ""
        """In the order of the alphabet."""
        self._pieces: list[str] = []
        self._is_masked = True

    def add(self, line: str) -> None:
        if line == self._first:
            return
        pieces = _pieces_of(line)
        if not self._first:
            self._first = line
            self._pieces = pieces
        elif len(pieces) == len(self._pieces):
            self._pieces = [one if one == other else "…" for one, other in zip(self._pieces, pieces, strict=True)]
        else:
            self._is_masked = False
        self._first = min(self._first, line)

    def __str__(self) -> str:
        """Where the masks would leave nothing, as of `assert 1 == 2`, one real line stands for all."""
        masked = "".join(self._pieces)
        message = masked.partition(", at ")[0]
        is_readable = says_something(message) or len(_WORD.findall(message)) >= _WORDS_OF_A_PHRASE
        return masked if self._is_masked and is_readable else self._first


def headline_of(lines: Iterable[str]) -> str:
    headline = Headline()
    for line in set(lines):
        headline.add(line)
    return str(headline)
