"""The filter language: words, and terms such as `status:failed`. A test must match them all."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from allure_tui.gate.rules import Predicate
from allure_tui.model.attempt import STATUSES, Attempt
from allure_tui.model.fields import parameters_of

TERMS = {
    "word": 'in the name, suite, message, a parameter or the file of any attempt; "quote" a phrase',
    "status:failed": "passed, failed, broken, skipped or unknown; join several with commas",
    "is:failing": "failed or broken",
    "is:retried": "has more than one attempt",
    "is:flipped": "an arrival changed its status",
    "is:muted": "also is:accepted and is:issue",
    "is:flagged": "a finding points at it",
    "env:chrome": "in an environment whose name starts so",
    "label:severity=critical": "has the label, with a value that starts so; or just label:severity",
    "-term": "does not match the term",
}
_TOKEN = re.compile(r'(?:"[^"]*"?|\S)+')
_STATES = ("failing", "flipped", "flagged", "retried", "muted", "accepted", "issue")


class Term(NamedTuple):
    scope: Literal["survivor", "any attempt", "flipped", "retried", "flagged"]
    matches: Predicate | None = None
    negated: bool = False


class Query(NamedTuple):
    text: str = ""
    terms: tuple[Term, ...] = ()
    mistake: str = ""

    @classmethod
    def parse(cls, text: str) -> "Query":
        terms, mistake = [], ""
        for token in _TOKEN.findall(text):
            negated = token.startswith("-") and len(token) > 1
            try:
                if term := _term(token[negated:].casefold()):
                    terms.append(term._replace(negated=negated))
            except ValueError as error:
                terms.append(Term("survivor", _nothing))
                mistake = str(error)
        return cls(text, tuple(terms), mistake)

    def toggled(self, token: str) -> "Query":
        tokens = _TOKEN.findall(self.text)
        return self.parse(" ".join([each for each in tokens if each != token] if token in tokens else [*tokens, token]))


def _nothing(attempt: Attempt) -> bool:
    return False


@lru_cache(256)
def _term(token: str) -> Term | None:
    """Equal tokens give the same predicate, so what was worked out for one is kept. None for a term half typed."""
    key, colon, value = token.partition(":")
    value = value.replace('"', "")
    if not colon or key not in ("status", "is", "env", "label") or value.startswith(":"):
        word = token.replace('"', "")
        return Term("any attempt", lambda attempt: word in _searchable(attempt))
    if not value:
        return None
    if key == "status":
        wanted = {_completed(part, STATUSES, key) for part in value.split(",") if part}
        return Term("survivor", lambda attempt: attempt.status in wanted)
    if key == "env":
        return Term(
            "survivor", lambda a: any(n.casefold().startswith(value) for n in (a.environment.id, a.environment.name))
        )
    if key == "label":
        name, equals, start = value.partition("=")

        def has_label(attempt: Attempt) -> bool:
            labels = ((label.casefold(), (text or "").casefold()) for label, text in attempt.labels)
            return any(
                (label == name and text.startswith(start)) if equals else label.startswith(name)
                for label, text in labels
            )

        return Term("survivor", has_label)
    match state := _completed(value, _STATES, key):
        case "flipped" | "retried" | "flagged":
            return Term(state)
        case "failing":
            return Term("survivor", lambda attempt: attempt.failing)
    return Term("survivor", lambda attempt: attempt.resolution == state)


def _completed(start: str, choices: tuple[str, ...], key: str) -> str:
    if found := next((choice for choice in choices if choice.startswith(start)), None):
        return found
    raise ValueError(f"{key}: takes {', '.join(choices)}")


@lru_cache(4096)
def _open_parameters(raw: bytes) -> str:
    """A filter that matched a secret would give it away letter by letter."""
    return "\n".join(parameter.shown for parameter in parameters_of(raw) if not parameter.secret)


def _searchable(attempt: Attempt) -> str:
    parameters = _open_parameters(attempt.raw_parameters)
    parts = (attempt.title, attempt.identity.full_name, attempt.message, parameters, attempt.file_name)
    return "\n".join(parts).casefold()
