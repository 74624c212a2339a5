"""The filter language: words, and terms such as `status:failed`. A test must match them all."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import MARKED_FLAKY, STATUSES, Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import labels_of, parameters_of
from allure_tui.verdict.rules import Predicate

TERMS = {
    "word": 'a name, message, parameter, label or file; "a phrase"',
    "a/b.py::test_c": "a pytest node id",
    "trace:word": "a word in a trace, which is read from disk",
    "status:failed": "or another status; join several with commas",
    "is:failing": "failed or broken",
    "is:flaky": "failed and then passed",
    "is:retried": "has more than one attempt",
    "is:flipped": "a later result changed its status",
    "is:muted": "muted; also is:accepted, is:issue, is:marked (as flaky)",
    "is:flagged": "a finding points at it",
    "is:new": "fails now but not last time; is:old failed then too",
    "is:known-flaky": "earlier runs show it to be flaky",
    "transition:fixed": "or new, regressed or malfunctioned, as in Allure",
    "category:time": "in a category whose name starts with that",
    "env:chrome": "in an environment whose name starts with that",
    "input:shard-2": "from a folder, archive or report with that in its path",
    "label:owner=ann": "has such a label; or just label:owner",
    "-term": "does not match the term",
}
_TOKEN = re.compile(r'(?:"[^"]*"?|\S)+')
_NODE_ID = re.compile(r"(?P<file>\S+?)(?:\.py|(?=::))(?P<inside>(?:::[^\[]*)?)(?P<variant>\[.*)?")
_LINE_OF_PYTEST = re.compile(r"\s*(?:FAILED|ERROR|RERUN) (\S+\.py\b.*?)(?: - |$)")
_OF_THE_WHOLE_RUN = ("language", "framework", "thread", "_fallbackTestCaseId")
_KEYS = ("status", "is", "env", "label", "trace", "transition", "category", "input")
_STATES = (
    "failing",
    "flipped",
    "flagged",
    "flaky",
    "retried",
    "muted",
    "marked",
    "accepted",
    "issue",
    "new",
    "old",
    "known-flaky",
)
_TRANSITIONS = ("new", "fixed", "regressed", "malfunctioned")
_LETTERS_BEFORE_A_KEY_IS_OFFERED = 2


class Term(NamedTuple):
    """One condition on a test."""

    scope: Literal["survivor", "any attempt", "flipped", "flaky", "retried", "flagged"]
    """Which attempts `matches` is called with. With no `matches`, it names what must be true of the whole test."""
    matches: Predicate | None = None
    negated: bool = False
    by_history: Callable[[HistoryAndCategories, Attempt], bool] | None = None
    """A condition on the past or the category of the test's last attempt, used instead of `matches`."""
    reads_files: bool = False


class Query(NamedTuple):
    """A filter's text, and the terms that it was parsed into."""

    text: str = ""
    terms: tuple[Term, ...] = ()
    mistake: str = ""
    """What a mistyped term should have been. Such a term matches no test."""

    @classmethod
    def parse(cls, text: str) -> "Query":
        """Read any text as a filter. A key with no value yet is passed over."""
        terms = []
        mistake = ""
        pasted = _LINE_OF_PYTEST.match(text)
        for token in _TOKEN.findall(pasted[1] if pasted else text):
            negated = token.startswith("-") and token != "-"
            unsigned = token[1:] if negated else token
            try:
                term = _term(unsigned.casefold())
            except ValueError as error:
                terms.append(Term("survivor", _nothing))
                mistake = str(error)
                continue
            if term:
                terms.append(term._replace(negated=negated))
        return cls(text, tuple(terms), mistake)

    def toggled(self, token: str) -> "Query":
        """Return this query with the term taken out if it is there, and added if not."""
        tokens = _TOKEN.findall(self.text)
        if token in tokens:
            tokens = [other for other in tokens if other != token]
        else:
            tokens.append(token)
        return self.parse(" ".join(tokens))


def complete(text: str) -> str | None:
    """The whole text with its last, half-typed term completed, or None if there is nothing to add.

    What was typed stays as it is. A value is completed to the one that the filter already takes it for.
    """
    tokens = _TOKEN.findall(text)
    if not tokens or text[-1].isspace():
        return None
    ending = _missing_ending(tokens[-1].removeprefix("-").casefold())
    return text + ending if ending else None


def _missing_ending(token: str) -> str:
    key, colon, value = token.partition(":")
    if not colon:
        if len(key) < _LETTERS_BEFORE_A_KEY_IS_OFFERED:
            return ""
        return _rest_of(key, [f"{known}:" for known in _KEYS])
    if key == "status":
        last_status = value.rpartition(",")[2]
        return _rest_of(last_status, STATUSES)
    if key == "is":
        return _rest_of(value, _STATES)
    if key == "transition":
        return _rest_of(value, _TRANSITIONS)
    return ""


def _rest_of(start: str, choices: Sequence[str]) -> str:
    """Return the rest of the first choice that has this start, or "" if none has or nothing has been typed."""
    choice = _first_starting(start, choices)
    return choice.removeprefix(start) if start and choice else ""


def _first_starting(start: str, choices: Sequence[str]) -> str | None:
    return next((choice for choice in choices if choice.startswith(start)), None)


def _choose(start: str, choices: Sequence[str], key: str) -> str:
    """Return the first choice that has this start. Raises ValueError, which says what the key takes."""
    choice = _first_starting(start, choices)
    if choice is None:
        raise ValueError(f"{key}: takes {', '.join(choices)}")
    return choice


@lru_cache(256)
def _term(token: str) -> Term | None:
    """The term for a token in lower case, or None for a key with no value yet. Raises ValueError.

    Equal tokens give the same predicate, so what the list has worked out for one is kept.
    """
    key, colon, value = token.partition(":")
    value = value.replace('"', "")
    is_a_path = value.startswith(":")  # such as env::test_load
    is_a_term = colon and key in _KEYS and not is_a_path
    if not is_a_term and (node := _NODE_ID.fullmatch(token.replace('"', ""))):
        return _node_term(node)
    if not is_a_term:
        return _word_term(token.replace('"', ""))
    if not value:
        return None
    if key == "status":
        return _status_term(value)
    if key == "env":
        return _environment_term(value)
    if key == "input":
        return _input_term(value)
    if key == "label":
        return _label_term(value)
    if key == "transition":
        return _transition_term(_choose(value, _TRANSITIONS, key))
    if key == "category":
        return _history_term(lambda known, attempt: (known.categories.of(attempt) or "").casefold().startswith(value))
    if key == "trace":
        return Term(
            "any attempt", lambda attempt: attempt.status != "passed" and value in _traces(attempt), reads_files=True
        )
    return _state_term(value)


def _nothing(attempt: Attempt) -> bool:
    return False


def _word_term(word: str) -> Term:
    """Return the term for a plain word. A word like `tag:smoke` also matches that label, since people try that."""
    name, _, value = word.partition(":")
    has_label = (value and _label_term(f"{name}={value}").matches) or _nothing
    return Term("any attempt", lambda attempt: word in _searchable(attempt) or has_label(attempt))


def _node_term(node: re.Match[str]) -> Term:
    """allure-pytest writes `a/b.py::C::test_d[e]` as the full name `a.b.C#test_d` and the name `test_d[e]`.

    The two may start from different folders, so one has only to end with the other.
    """
    *folders, module = re.split(r"[/\\]", node["file"].removeprefix("./"))
    inside = node["inside"].rstrip(":").replace("::", ".")
    variant = node["variant"] or ""

    def is_that_test(attempt: Attempt) -> bool:
        full_name, _, _ = attempt.identity.full_name.casefold().replace("#", ".").partition("[")
        package, found, rest = f".{full_name}.".partition(f".{module}{inside}.")
        if not found or not _one_ends_the_other(package.split(".")[1:], folders):
            return node[0] in _searchable(attempt)
        name = attempt.name.casefold()
        has_a_title = not name.startswith(full_name.rpartition(".")[2])
        return not variant or (not rest and (variant in name or has_a_title))

    return Term("any attempt", is_that_test)


def _one_ends_the_other(first: list[str], second: list[str]) -> bool:
    return all(one == other for one, other in zip(reversed(first), reversed(second), strict=False))


def _traces(attempt: Attempt) -> str:
    try:
        body = read_detail(attempt).body
    except Unreadable:
        return ""
    return "\n".join(f"{step.message}\n{step.trace}" for step in (body, *body.failed_steps)).casefold()


def _history_term(matches: Callable[[HistoryAndCategories, Attempt], bool]) -> Term:
    return Term("survivor", by_history=matches)


def _transition_term(wanted: str) -> Term:
    return _history_term(lambda known, attempt: known.past.transition(attempt, known.past.record_of(attempt)) == wanted)


def _status_term(value: str) -> Term:
    wanted = {_choose(start, STATUSES, "status") for start in value.split(",") if start}
    return Term("survivor", lambda attempt: attempt.status in wanted)


def _environment_term(start: str) -> Term:
    def is_in_environment(attempt: Attempt) -> bool:
        environment = attempt.environment
        return environment.id.casefold().startswith(start) or environment.name.casefold().startswith(start)

    return Term("survivor", is_in_environment)


def _input_term(part: str) -> Term:
    """Return the term for a part of an input's path. A number must match whole, so that shard-1 is not shard-12."""
    pattern = re.compile(re.escape(part) + (r"(?!\d)" if part[-1].isdigit() else ""))

    def is_from_there(attempt: Attempt) -> bool:
        path = attempt.file if attempt.shares_its_file else attempt.folder.show("")
        return bool(pattern.search(f"{path}\n{attempt.leg}".casefold()))

    return Term("any attempt", is_from_there)


def _label_term(value: str) -> Term:
    wanted_name, equals, value_start = value.partition("=")

    def has_name(attempt: Attempt) -> bool:
        return any(name.casefold().startswith(wanted_name) for name, _ in attempt.labels)

    def has_value(attempt: Attempt) -> bool:
        values = (text or "" for name, text in attempt.labels if name.casefold() == wanted_name)
        return any(text.casefold().startswith(value_start) for text in values)

    return Term("survivor", has_value if equals else has_name)


def _state_term(start: str) -> Term:
    state = _choose(start, _STATES, "is")
    match state:
        case "flipped" | "flaky" | "retried" | "flagged":
            return Term(state)
        case "marked":
            return Term("any attempt", lambda attempt: bool(attempt.marks & MARKED_FLAKY))
        case "new":
            return _history_term(lambda known, attempt: bool(known.past.runs) and known.past.is_new_failure(attempt))
        case "old":
            return _history_term(lambda known, attempt: attempt.failing and not known.past.is_new_failure(attempt))
        case "known-flaky":
            return _history_term(lambda known, attempt: bool(known.past.record_of(attempt).flakes))
        case "failing":
            return Term("survivor", lambda attempt: attempt.failing)
        case _:
            return Term("survivor", lambda attempt: attempt.resolution == state)


def _searchable(attempt: Attempt) -> str:
    """Return all the text of an attempt in which a word is looked for."""
    parameters = _open_parameters(attempt.raw_parameters)
    identity = attempt.identity
    parts = [attempt.title, identity.full_name, attempt.message, attempt.headline, parameters, attempt.file_name]
    parts.append(_label_values(attempt.raw_labels))
    if identity.raw_links:
        parts += [f"{link.name} {link.url}" for link in attempt.links]
    return "\n".join(parts).casefold()


@lru_cache(2**15)
def _label_values(raw: bytes) -> str:
    """Return the values of the labels, except those that every test has, which would match almost any short word."""
    return "\n".join(value for name, value in labels_of(raw) if value and name not in _OF_THE_WHOLE_RUN)


@lru_cache(4096)
def _open_parameters(raw: bytes) -> str:
    """Return the values that are not secret. A filter that matched a secret would give it away letter by letter."""
    return "\n".join(parameter.shown for parameter in parameters_of(raw) if not parameter.secret)
