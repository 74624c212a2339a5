"""GitHub's annotations: the only log commands that we write. Each is one line, whatever the results hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allure_tui.analysis.causes import Cause, causes_among, causes_of
from allure_tui.analysis.project_files import in_the_checkout
from allure_tui.analysis.source_files import failing_line
from allure_tui.formats.registry import full_message
from allure_tui.model.attempt import Attempt
from allure_tui.model.fate import Fate
from allure_tui.model.text import gist, plain, plural, sanitise, shorten
from allure_tui.model.text.safety import inert_text
from allure_tui.report.causes import cause_notes
from allure_tui.verdict.run import Run

# GitHub shows ten annotations of a kind for a step, and cuts what is longer than this.
_MOST = 10
_LONGEST_TITLE = 255
_LONGEST_MESSAGE = 4000

_MOST_TESTS = 5
_LONGEST_LINE = 300
_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class _Annotation(NamedTuple):
    cause: Cause
    remark: str = ""

    @property
    def level(self) -> str:
        is_excused = all(failure.is_excused for failure in self.cause.failures)
        return "warning" if is_excused else "error"


def annotations(run: Run, hidden: Sequence[Fate], workspace: str | None) -> Iterator[str]:
    """Yield a command for each cause, errors first. GitHub takes a file as relative to the `workspace`."""
    found = [_Annotation(cause) for cause in causes_of(run)]
    found += [
        _Annotation(cause, "No rule saw this failure.") for cause in causes_among(each.failure for each in hidden)
    ]
    found.sort(key=lambda annotation: annotation.level == "warning")
    for number, annotation in enumerate(found[:_MOST], 1):
        left_out = len(found) - _MOST if number == _MOST else 0
        yield _command(annotation, left_out, workspace)


def _command(annotation: _Annotation, left_out: int, workspace: str | None) -> str:
    cause = annotation.cause
    properties = {}
    failures = cause.first(_MOST_TESTS)
    place = failing_line(*failures)
    if place and inert_text(place.file) == place.file:
        properties = {"file": in_the_checkout(place.file, workspace), "line": str(place.line)}
    title = f"{plural(len(cause.failures), 'test')}: {_one_line(cause.text)}"
    properties["title"] = shorten(inert_text(title), _LONGEST_TITLE)
    message = inert_text("\n".join(map(_one_line, _message_lines(annotation, failures, left_out))))
    written = ",".join(f"{name}={value.translate(_IN_A_PROPERTY)}" for name, value in properties.items())
    return f"::{annotation.level} {written}::{shorten(message, _LONGEST_MESSAGE).translate(_IN_A_MESSAGE)}"


def _one_line(text: str) -> str:
    return shorten(sanitise(text), _LONGEST_LINE)


def _message_lines(annotation: _Annotation, failures: list[Attempt], left_out: int) -> Iterator[str]:
    cause = annotation.cause
    yield from gist(full_message(failures[0])) or [cause.text]
    if annotation.remark:
        yield annotation.remark
    yield from map(plain, cause_notes(cause))
    yield from (f"- {failure.full_title}" for failure in failures)
    if len(cause.failures) > len(failures):
        yield f"- and {len(cause.failures) - len(failures):,} more"
    if left_out > 0:
        yield f"There is no room to annotate {plural(left_out, 'more cause')}."
