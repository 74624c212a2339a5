"""Put what went wrong into one line that is equal for failures with the same cause.

The line is the innermost exception and its message, without what differs from test to test. Where that says too little,
as "expected true but was false" does, the failed step or the user's top frame is added.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import dropwhile

from allure_tui.model.attempt import Identity
from allure_tui.model.particulars import says_something, without_particulars
from allure_tui.model.telling import says_nothing
from allure_tui.model.trace import top_frame
from allure_tui.text import COLOUR_CODE, first_line, shorten_in_the_middle
from allure_tui.text.messages import message_lines

_LONGEST = 300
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
_IS_AN_ASSERTION = re.compile(r'[Ee]xpect ?[("]|expect\.')
"""Some adapters make a step of each."""


def cause_of(message: str, trace: str, identity: Identity, failed_steps: Callable[[], list[str]]) -> str:
    """Return an attempt's `cause_lines`. `failed_steps` gives their names, from the outermost in, if need be."""
    kind, text, frames = _innermost_error(message[:_READ_OF_A_TEXT], trace[-_READ_OF_A_TEXT * 10 :])
    text = _tidy(_without_the_test_s_name(text, identity))
    line = ": ".join(part for part in (kind, text) if part) or "(no message)"
    place = ""
    if not _says_enough(text):
        steps = (_tidy(first_line(name)) for name in reversed(failed_steps()))
        if step := next((name for name in steps if _says_enough(name) and not _IS_AN_ASSERTION.match(name)), ""):
            line += f", in the step {step}"
        elif frame := top_frame(frames, identity.full_name) or _place_at_the_start(message):
            place = f", at {frame}"
    general = shorten_in_the_middle(without_particulars(line), _LONGEST) + place
    own = shorten_in_the_middle(line, _LONGEST) + place
    return general if own == general else f"{general}\n{own}"


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _says_enough(text: str) -> bool:
    return says_something(text) and not _CAN_HAPPEN_ANYWHERE.search(text)


def _place_at_the_start(message: str) -> str:
    found = _LEADING_PLACE.match(message)
    return found[1] if found else ""


def _innermost_error(message: str, trace: str) -> tuple[str, str, str]:
    """The short name of the exception, its message in one line, and its part of the trace."""
    if "\x1b" in trace:
        trace = COLOUR_CODE.sub("", trace)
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
    """The line that names the exception which the others wrap, with its frames."""
    if _PYTHON_CHAIN in text:
        first = _PYTHON_EXCEPTION.search(text)
        return (first[1], text.partition(_PYTHON_CHAIN)[0]) if first else None
    if not any(sign in text for sign in ("Caused by: ", "[cause]: ", "--> ")):
        return None
    wrapped = list(_WRAPPED.finditer(text))
    if not wrapped:
        return None
    last = wrapped[-1]
    return last[last.lastindex or 0], text[last.end() :]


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
    if others and (not text or text.endswith(":")):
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
    """Such as "[test_pay] " or "Test PayTest.declined failed: "."""
    function = identity.full_name.partition("(")[0].rpartition(".")[2].rpartition("#")[2].rpartition("::")[2]
    for name in (identity.name, identity.name.partition("[")[0].partition("(")[0], function):
        if name and name in text:
            prefix = _PREFIX.match(text, 0 if text.startswith("[") else text.index(name) + len(name) - 1)
            is_a_word = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text[: prefix.end()] if prefix else "")
            if prefix and is_a_word and prefix.end() < len(text) and _is_little_more(text[: prefix.end()], name):
                return text[prefix.end() :]
    return text


def _is_little_more(prefix: str, name: str) -> bool:
    """Whether the prefix is the name with a word or two, and no sentence that happens to hold it."""
    return len(prefix.replace(name, "").split()) <= 4
