"""Reduce a failure to a line that is equal for all failures with the same message, and to its other clues.

The line is the innermost exception and its message, without what differs from test to test. Where that says too little,
as "expected true but was false" does, the failed step or the failing line is added.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import dropwhile

from allure_tui.model.attempt import Identity
from allure_tui.model.clues import ASSERTION, Clues, clues_in
from allure_tui.model.telling import says_nothing
from allure_tui.model.text import COLOUR_CODE, first_line, shorten_in_the_middle
from allure_tui.model.text.wording import message_lines
from allure_tui.model.trace import top_frame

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

_LONGEST = 300
_OPENS_DATA = ("[", "{")
_LINES_OF_DATA = 4
_READ_OF_A_TEXT = 100_000
_READ_OF_A_LINE = 2000
_TYPE = r"(?:[A-Za-z_][\w$]*\.)*((?:[A-Z][\w$]*)?(?:Error|Exception|Throwable|Failure|Timeout)|gaierror)"
_LEADING_TYPE = re.compile(rf"{_TYPE}(?: \[\w+\]| \(\w+\))?(?: ?: ?|$)")
_LAST_WRAPPED_TYPE = re.compile(rf".*[:;>] (?:nested exception is )?(?={_TYPE} ?: )")
_WRAPPED = re.compile(r"^[ \t]*(?:Caused by: |\[cause\]: )(.+)| ---> (.+)|^ *-{3,}> (.+)", re.MULTILINE)
_PYTHON_CHAIN = "\nThe above exception was the direct cause"
_HOST = re.compile(r"host='([^']+)'")
_CAN_HAPPEN_ANYWHERE = re.compile(
    r"'NoneType' object|DID NOT RAISE|Expecting value: line|Cannot read propert.* of (undefined|null)|division by zero"
)
_PYTHON_EXCEPTION = re.compile(rf"^(?:E +)?({_TYPE}(?:: .*)?)$", re.MULTILINE)
_ASSERTION = re.compile(r"Assert|ComparisonFailure|MultipleFailures|^Error$")
_SELENIDE = re.compile(r"Element (not found|should)")
_NAMES_THE_ELEMENT = re.compile(r"Locator: .*|- waiting for .*(?:locator|getBy).*")
_IN_THE_WAY = re.compile(r"- (<.*> (?:subtree )?intercepts pointer events)")
_QUOTED_BY_THE_RUNNER = re.compile(
    r"""C\+\+ exception with description "(.+)" thrown in .*|failed on (?:setup|teardown) with "(.+?)"?"""
)
_LEADING_PLACE = re.compile(r"(?:\S{0,300}/)?([\w.-]{1,100}\.\w+:\d+)(?:: Failure)?\n")
_PREFIX = re.compile(r"\[[^\]]*\]:? *|.{1,300}?(?:: +| ==> | - | failed[:.,]? +)")
_COMPARISON = re.compile(
    r"""
      ^ (?: assert | expect | promise\ re | Failed\ asserting | got\b | DID\ NOT\ RAISE )
    | ^ (?: \w+\ differ | Items\ in\ the | Element\ counts )
    | \ [!=]==?\  | \ (?: not\ found\ in | is\ not | not\ raised | unexpectedly\ found )\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""Matches the messages that libraries of assertions make up from the values."""
_OF_A_WRONG_VALUE = ("TypeError", "AttributeError", "IndexError", "NullPointerException", "NullReferenceException")
_ABOUT_A_MOCK = re.compile(r"toHaveBeen|to (?:be|have been) called")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`""")
_PANIC = re.compile(r"thread '[^'\n]*'(?: \(\d+\))? panicked at \S+?:\d+:\d+:?\n(?=\S)")
_IS_AN_ASSERTION = re.compile(r'[Ee]xpect ?[("]|expect\.')
"""Matches the name of a step that is only an assertion. Some adapters make a step of each one."""


@lru_cache(1024)
def without_particulars(text: str) -> str:
    """Return the text with a # in place of each number, id, date and address. An HTTP status is kept."""
    return _PARTICULARS.sub(lambda match: match["http_status"] or "#", text)


@lru_cache(1024)
def says_something(text: str) -> bool:
    """Whether the text has a word or an HTTP status that sets it apart from any other failed assertion."""
    return not _SAYS_NOTHING.issuperset(_WORD.findall(without_particulars(text).lower()))


def _pieces_of(text: str) -> list[str]:
    """Split the text before and after each particular."""
    borders = [border for match in _PARTICULARS.finditer(text) for border in match.span()]
    return [text[start:end] for start, end in zip([0, *borders], [*borders, None], strict=True)]


def headline_of(lines: Iterable[str]) -> str:
    """Return one line for failures with the same message, which masks only what differs among them.

    If masking would leave nothing, as with `assert 1 == 2`, the first line in the alphabet stands for all.
    """
    distinct = set(lines)
    pieces = list(map(_pieces_of, distinct))
    if len(set(map(len, pieces))) != 1:
        return min(distinct, default="")
    columns = map(set, zip(*pieces, strict=True))
    masked = "".join(column.pop() if len(column) == 1 else "…" for column in columns)
    message = masked.partition(", at ")[0]
    is_readable = says_something(message) or len(_WORD.findall(message)) >= _WORDS_OF_A_PHRASE
    return masked if is_readable else min(distinct)


def cause_of(message: str, trace: str, identity: Identity, failed_steps: Callable[[], list[str]]) -> str:
    """Return an attempt's `cause_lines`. `failed_steps` gives their names, from the outermost in, if need be."""
    kind, text, frames = _innermost_error(message[:_READ_OF_A_TEXT], trace[-_READ_OF_A_TEXT * 10 :])
    text = _tidy(_without_the_test_s_name(text, identity))
    line = ": ".join(part for part in (kind, text) if part) or "(no message)"
    clues = clues_in(frames, message[:_READ_OF_A_TEXT], identity.full_name, _kind_of_error(kind, text))
    place = ""
    step = ""
    if not _says_enough(text):
        steps = (_tidy(first_line(name)) for name in reversed(failed_steps()))
        if step := next((name for name in steps if _says_enough(name) and not _IS_AN_ASSERTION.match(name)), ""):
            line += f", in the step {step}"
        elif frame := clues.line or top_frame(frames, identity.full_name) or _place_at_the_start(message):
            place = f", at {frame}"
    general = shorten_in_the_middle(without_particulars(line), _LONGEST) + place
    own = shorten_in_the_middle(line, _LONGEST) + place
    only_compares = not step and _only_compares(text, clues)
    clues = clues._replace(subject=_subject_of(text, clues), only_compares="yes" * only_compares)
    return f"{general}\n{clues}\n{own}"


def _kind_of_error(exception: str, text: str) -> str:
    """Give all assertions one kind. In JavaScript they are plain errors, so there the message has to tell."""
    if exception == "Error":
        return ASSERTION if text.startswith("expect") else exception
    return ASSERTION if exception in ("", "Failed") or _is_assertion(exception) else exception


def _only_compares(text: str, clues: Clues) -> bool:
    """Whether the message says only that a value was wrong. So does a TypeError in the test's own line."""
    if _NAMES_THE_ELEMENT.search(text) or _ABOUT_A_MOCK.search(text) or _statuses_in(text):
        return False
    if clues.kind in _OF_A_WRONG_VALUE and not clues.raised_at:
        return True
    return not _says_enough(text) or (clues.kind == ASSERTION and bool(_COMPARISON.search(text)))


def _statuses_in(text: str) -> list[str]:
    """Return the HTTP statuses that say that a request failed."""
    found = (match["http_status"] or "" for match in _PARTICULARS.finditer(text[:_LONGEST]))
    return [status[-3:] for status in found if status[-3:] >= "400"]


def _subject_of(text: str, clues: Clues) -> str:
    """One line of the user's may raise whatever a server has answered, so there the first words must be alike too."""
    general = without_particulars(text) if clues.raised_at else ""
    words = _WORD.findall(general)[:3] if text.startswith(_OPENS_DATA) else _WORD.findall(_QUOTED.sub("", general))[:2]
    return " ".join([*_statuses_in(text), *words])


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _says_enough(text: str) -> bool:
    return says_something(text) and not _CAN_HAPPEN_ANYWHERE.search(text)


def _place_at_the_start(message: str) -> str:
    found = _LEADING_PLACE.match(message)
    return found[1] if found else ""


def _innermost_error(message: str, trace: str) -> tuple[str, str, str]:
    """Return the short name of the exception, its message in one line, and its part of the trace."""
    if "\x1b" in trace:
        trace = COLOUR_CODE.sub("", trace)
    if panic := _PANIC.search(message) or _PANIC.search(trace):  # Rust gives the reason in the next line
        return "", first_line(panic.string[panic.end() :], _READ_OF_A_LINE), trace
    kind, text = _kind_and_text(message, first_line(trace, _READ_OF_A_LINE))
    if _SELENIDE.match(text):  # it wraps Selenium's exception, and says the same more plainly
        return kind, text, trace
    for source in (trace, message):
        if root := _root_in(source):
            line, frames = root
            root_kind, root_text = _kind_and_text(line, "")
            if _CAN_HAPPEN_ANYWHERE.search(root_text) and text:  # the wrapper tells what was going on
                break
            host = _HOST.search(text)
            return root_kind, f"{root_text} ({host[1]})" if host and host[1] not in root_text else root_text, frames
    return kind, text, trace


def _root_in(text: str) -> tuple[str, str] | None:
    """Return the line that names the exception which the others wrap, with its frames."""
    if _PYTHON_CHAIN in text:
        first = _PYTHON_EXCEPTION.search(text)
        return (first[1], text.partition(_PYTHON_CHAIN)[0]) if first else None
    if not any(sign in text for sign in ("Caused by: ", "[cause]: ", "--> ")):
        return None
    wrapped = list(_WRAPPED.finditer(text))
    if not wrapped:
        return None
    last = wrapped[-1]
    line = last[last.lastindex or 0]
    rest = text[last.end() :]
    return line + rest[:_READ_OF_A_LINE] if line.endswith(_OPENS_DATA) else line, rest


@lru_cache(1024)
def _kind_and_text(message: str, start_of_trace: str) -> tuple[str, str]:
    """Java and .NET name the exception only in the trace."""
    lines = [line[:_READ_OF_A_LINE] for line in message_lines(message)]
    first, *others = list(dropwhile(says_nothing, lines)) or lines or [start_of_trace]
    if obstacle := next(filter(None, map(_IN_THE_WAY.match, reversed(others))), None):
        return "Timeout", obstacle[1]
    if quoted := _QUOTED_BY_THE_RUNNER.fullmatch(first):
        first = quoted[quoted.lastindex or 0]
    if wrapping := _LAST_WRAPPED_TYPE.match(first):
        first = first[wrapping.end() :]
    named = _LEADING_TYPE.match(first)
    text = first[named.end() :].strip() if named else first
    named = named or _LEADING_TYPE.match(start_of_trace)
    if text.endswith(_OPENS_DATA):
        text = " ".join([text, *others[:_LINES_OF_DATA]])
    elif others and (not text or text.endswith(":")):
        text = " ".join([text, *others[:3]]).strip()
    element = next(filter(_NAMES_THE_ELEMENT.match, others), "")
    if element and element not in text:
        text = f"{text} {element.removeprefix('- ')}"
    kind = named[1] if named else ""
    is_only_in_trace = not _LEADING_TYPE.match(first)
    return "" if is_only_in_trace and text and _is_assertion(kind) else kind, text


def _is_assertion(kind: str) -> bool:
    return bool(_ASSERTION.search(kind))


def _without_the_test_s_name(text: str, identity: Identity) -> str:
    """Remove a prefix that names the test, such as "[test_pay] " or "Test PayTest.declined failed: "."""
    function = identity.full_name.partition("(")[0].rpartition(".")[2].rpartition("#")[2].rpartition("::")[2]
    for name in (identity.name, identity.name.partition("[")[0].partition("(")[0], function):
        if name and name in text:
            prefix = _PREFIX.match(text, 0 if text.startswith("[") else text.index(name) + len(name) - 1)
            is_a_word = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text[: prefix.end()] if prefix else "")
            if prefix and is_a_word and prefix.end() < len(text) and _is_little_more(text[: prefix.end()], name):
                return text[prefix.end() :]
    return text


def _is_little_more(prefix: str, name: str) -> bool:
    """Whether the prefix is just the name and a few words, rather than a sentence that happens to hold the name."""
    return len(prefix.replace(name, "").split()) <= 4
