"""The judged run as one JUnit report, in Maven Surefire's form: one suite, with retries inside each test case."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from allure_tui.errors import Unreadable
from allure_tui.formats.details import full_message, read_detail
from allure_tui.gate.doubts import HiddenFailure
from allure_tui.model.attempt import Attempt
from allure_tui.model.secrets import without_masked_values
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import sanitise, shorten_in_the_middle
from allure_tui.text.wording import SECOND
from allure_tui.triage.destination import JUNIT_SUITE

MOST_TRACES = 10_000
"""Each is read from disk again, and CI systems refuse a large report."""
_LONGEST_TEXT = 2**15
_LONGEST_SECONDS = 10**9
_NO_CHARACTERS = str.maketrans(dict.fromkeys("\ufffe\uffff", "\ufffd"))


class _Tags(NamedTuple):
    first: str
    rerun: str
    flaky: str


_TAGS = {
    "failed": _Tags("failure", "rerunFailure", "flakyFailure"),
    "broken": _Tags("error", "rerunError", "flakyError"),
}


class _Case(NamedTuple):
    """In the order of the report."""

    class_name: str
    name: str
    start: float
    number: int
    """So that no two are equal."""
    attempt: Attempt
    outcome: Test | HiddenFailure


class JUnitReport:
    def __init__(self, run: Run, hidden: Sequence[HiddenFailure]) -> None:
        self._traces_wanted = 0
        self._hidden = {each.failure for each in hidden}
        cases = _cases(run, hidden)
        suite = Element("testsuite")
        suite.text = "\n"
        elements = [_empty_element(case, name) for case, name in zip(cases, _distinct_names(cases), strict=True)]
        for element, case in sorted(zip(elements, cases, strict=True), key=lambda pair: not pair[1].attempt.failing):
            self._add_outcome(element, case.outcome)  # the failures first, so that they get their traces
        suite.extend(elements)
        suite.attrib = _totals(suite, sum(case.attempt.duration for case in cases))
        self.text = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suite, encoding="unicode")}\n'

    @property
    def traces_left_out(self) -> int:
        return max(0, self._traces_wanted - MOST_TRACES)

    def _add_outcome(self, case: Element, outcome: Test | HiddenFailure) -> None:
        if isinstance(outcome, HiddenFailure):
            error = self._add_error(case, "error", outcome.failure)
            error.set("type", outcome.code)
            why = _clean(f"No rule saw this failure: {outcome.reason}.", outcome.failure)
            error.text = f"{error.text}\n\n{why}".lstrip()
        elif outcome.survivor.failing:
            self._add_failures(case, outcome)
        elif outcome.survivor.status != "passed":
            reason = _clean(outcome.survivor.message, outcome.survivor).removeprefix("Skipped: ")
            SubElement(case, "skipped", {"message": f"Skipped: {reason}"} if reason else {})
        elif outcome.flaky:
            self._add_flakes(case, outcome)

    def _add_failures(self, case: Element, test: Test) -> None:
        """Readers disagree on which element decides, so all are of the survivor's kind. `type` has each one's own."""
        tags = _TAGS[test.survivor.status]
        first, *reruns = self._failures_of(test)
        self._add_error(case, tags.first, first)
        for rerun in reruns:
            self._add_error(case, tags.rerun, rerun)

    def _add_flakes(self, case: Element, test: Test) -> None:
        """The schema wants the failures before the errors."""
        for failure in sorted(self._failures_of(test), key=lambda failure: failure.status == "broken"):
            self._add_error(case, _TAGS["broken" if failure.status == "broken" else "failed"].flaky, failure)

    def _failures_of(self, test: Test) -> list[Attempt]:
        return [failure for failure in test.failures if failure is test.survivor or failure not in self._hidden]

    def _add_error(self, case: Element, tag: str, attempt: Attempt) -> Element:
        error = SubElement(case, tag, message=_clean(full_message(attempt), attempt), type=attempt.status)
        holder = error if tag in ("failure", "error") else SubElement(error, "stackTrace")
        holder.text = _clean(self._text_of(attempt), attempt)
        return error

    def _text_of(self, attempt: Attempt) -> str:
        """Some systems show only the element's text, so the message is in it too."""
        self._traces_wanted += 1
        try:
            trace = "" if self.traces_left_out else read_detail(attempt).body.error_trace
        except Unreadable:
            trace = ""
        message = full_message(attempt).strip()
        return trace if message in trace else f"{message}\n\n{trace}".rstrip()


def _cases(run: Run, hidden: Sequence[HiddenFailure]) -> list[_Case]:
    """A hidden failure takes the place of its test's outcome or, if it is of no such test, is a case of its own."""
    replaced = {each.survivor: each for each in hidden if each.replaces_it}
    outcomes: list[tuple[Attempt, Test | HiddenFailure, str]] = [
        (test.survivor, test if test.survivor.failing else replaced.get(test.survivor, test), "")
        for test in run.store.tests()
    ]
    outcomes += [(each.failure, each, f" ({each.code})") for each in hidden if not each.replaces_it]
    return sorted(
        _Case(_class_of(attempt), _name_of(attempt) + suffix, attempt.start or 0, number, attempt, outcome)
        for number, (attempt, outcome, suffix) in enumerate(outcomes)
    )


def _class_of(attempt: Attempt) -> str:
    around, hash_sign, _ = attempt.identity.full_name.partition("#")
    return _one_line(around if hash_sign else attempt.label("testClass") or attempt.suite, attempt) or "(no suite)"


def _name_of(attempt: Attempt) -> str:
    return _one_line(attempt.name + attempt.variant, attempt) or "(no name)"


def _distinct_names(cases: list[_Case]) -> Iterator[str]:
    """Readers take a repeated name for a retry, or drop it."""
    times: Counter[str] = Counter()
    for case in cases:
        name = case.name
        while times[full_name := f"{case.class_name}.{name}"]:
            times[full_name] += 1
            name = f"{name} #{times[full_name]}"
        times[full_name] = 1
        yield name


def _empty_element(case: _Case, name: str) -> Element:
    element = Element("testcase", classname=case.class_name, name=name, time=_seconds(case.attempt.duration))
    element.tail = "\n"
    return element


def _totals(suite: Element, duration: float) -> dict[str, str]:
    tags = Counter(child.tag for case in suite for child in case)
    counts = {"tests": len(suite), "errors": tags["error"], "skipped": tags["skipped"], "failures": tags["failure"]}
    return {"name": JUNIT_SUITE, "time": _seconds(duration)} | {name: str(count) for name, count in counts.items()}


def _seconds(duration: float) -> str:
    return f"{min(max(0, duration / SECOND), _LONGEST_SECONDS):.3f}"


def _one_line(text: str, attempt: Attempt) -> str:
    return " ".join(_clean(text, attempt).split())


def _clean(text: str, attempt: Attempt) -> str:
    """Return the text without masked values, and without the characters that XML forbids."""
    text = shorten_in_the_middle(without_masked_values(text, attempt.parameters), _LONGEST_TEXT)
    if text.isprintable():
        return text
    return "\n".join(map(sanitise, text.expandtabs(4).splitlines())).translate(_NO_CHARACTERS)
