"""The judged run as one JUnit report, in Maven Surefire's form: one suite, with retries inside each test case.

It is put together as text, since a tree of 100,000 elements takes as long to write as the run takes to read.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from allure_tui.formats.registry import full_message, read_detail
from allure_tui.model.attempt import MERGED_SUITE, Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.store import Test
from allure_tui.model.text import sanitise, shorten_in_the_middle
from allure_tui.model.text.wording import SECOND
from allure_tui.verdict.run import Run

MOST_TRACES = 2000
"""Traces are limited because each is read from disk again, and CI systems refuse a large report."""
_LONGEST_TEXT = 2**15
_LONGEST_SECONDS = 10**9
_NO_CHARACTERS = str.maketrans(dict.fromkeys("\ufffe\uffff", "\ufffd"))


class _Case(NamedTuple):
    class_name: str
    name: str
    duration: float
    outcome: str
    """The elements inside it."""


class JUnitReport:
    def __init__(self, run: Run, hidden: Sequence[Fate], gaps: Sequence[Gap]) -> None:
        self._traces_wanted = 0
        self._totals = Counter(errors=0, skipped=0, failures=0)
        self._hidden = {each.failure for each in hidden}
        self._flaky = run.flaky
        self._retried = {test.survivor: test for test in run.store.retried()}
        cases = sorted([*self._cases(run.store.survivors(), hidden), *map(self._gap, gaps)])
        time = _seconds(sum(case.duration for case in cases))
        totals = " ".join(f'{name}="{count}"' for name, count in self._totals.items())
        self.text = (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<testsuite name="{MERGED_SUITE}" time="{time}" tests="{len(cases)}" {totals}>\n'
            f"{''.join(_elements_of(cases))}</testsuite>\n"
        )

    @property
    def traces_left_out(self) -> int:
        return max(0, self._traces_wanted - MOST_TRACES)

    def _cases(self, survivors: list[Attempt], hidden: Sequence[Fate]) -> Iterator[_Case]:
        """A hidden failure takes the place of its test's outcome, or else is a case of its own."""
        replaced = {each.survivor: each for each in hidden if each.replaces_it}
        for each in hidden:
            if not each.replaces_it:
                yield _case(each.failure, self._hidden_failure(each), f" ({each.code})")
        for survivor in sorted(survivors, key=lambda survivor: not survivor.failing):  # failures get the traces
            if survivor.failing:
                yield _case(survivor, self._failures(survivor))
            elif survivor in replaced:
                yield _case(survivor, self._hidden_failure(replaced[survivor]))
            elif survivor.status == "passed":
                yield _case(survivor, self._flakes(self._retried.get(survivor)))
            else:
                yield _case(survivor, self._skip(survivor))

    def _failures(self, survivor: Attempt) -> str:
        """Give all elements the last attempt's kind, as readers disagree on which decides. `type` has the real kind."""
        tag = "failure" if survivor.status == "failed" else "error"
        self._totals[f"{tag}s"] += 1
        first, *reruns = self._failed_attempts(self._retried[survivor]) if survivor in self._retried else [survivor]
        element = _error(tag, first, first.status, self._text_of(first))
        return element + "".join(self._retry(f"rerun{tag.title()}", rerun) for rerun in reruns)

    def _flakes(self, test: Test | None) -> str:
        """The schema wants the failures before the errors."""
        if not (test and test.survivor in self._flaky):
            return ""
        attempts = self._failed_attempts(test)
        failures = [self._retry("flakyFailure", each) for each in attempts if each.status != "broken"]
        errors = [self._retry("flakyError", each) for each in attempts if each.status == "broken"]
        return "".join(failures + errors)

    def _skip(self, survivor: Attempt) -> str:
        """The prefix keeps a reason such as "Failed to start" from passing for CTest's error."""
        self._totals["skipped"] += 1
        reason = _clean(survivor.message).removeprefix("Skipped: ")
        return f"<skipped message={quoteattr(f'Skipped: {reason}')}/>" if reason else "<skipped/>"

    def _hidden_failure(self, hidden: Fate) -> str:
        self._totals["errors"] += 1
        why = escape(_clean(f"No rule saw this failure: {hidden.evidence}."))
        return _error("error", hidden.failure, hidden.code, f"{self._text_of(hidden.failure)}\n\n{why}".lstrip())

    def _gap(self, gap: Gap) -> _Case:
        """Report lost results as an error, or a run that lost a shard would look green."""
        self._totals["errors"] += 1
        code = gap.code or "incomplete"
        text = _clean(f"The run is incomplete: {gap.text}.")
        return _Case(MERGED_SUITE, code, 0, f'<error message={quoteattr(text)} type="{code}">{escape(text)}</error>')

    def _failed_attempts(self, test: Test) -> list[Attempt]:
        return [failure for failure in test.failures if failure is test.survivor or failure not in self._hidden]

    def _retry(self, tag: str, attempt: Attempt) -> str:
        return _error(tag, attempt, attempt.status, f"<stackTrace>{self._text_of(attempt)}</stackTrace>")

    def _text_of(self, attempt: Attempt) -> str:
        """Return an attempt's escaped trace. It includes the message, because some systems show only the trace."""
        self._traces_wanted += 1
        try:
            trace = "" if self.traces_left_out else read_detail(attempt).body.error_trace
        except Unreadable:
            trace = ""
        message = full_message(attempt).strip()
        return escape(_clean(trace if message in trace else f"{message}\n\n{trace}".rstrip()))


def _error(tag: str, attempt: Attempt, kind: str, inside: str) -> str:
    return f'<{tag} message={quoteattr(_clean(full_message(attempt)))} type="{kind}">{inside}</{tag}>'


def _case(attempt: Attempt, outcome: str, suffix: str = "") -> _Case:
    around, hash_sign, _ = attempt.full_name.partition("#")
    class_name = _one_line(around if hash_sign else attempt.label("testClass") or attempt.suite)
    name = _one_line(attempt.name + attempt.variant + suffix)
    return _Case(class_name or "(no suite)", name or "(no name)", attempt.duration, outcome)


def _elements_of(cases: list[_Case]) -> Iterator[str]:
    """A name that comes again gets a number, or readers would take it for a retry."""
    times: dict[str, int] = {}
    for class_name, name, duration, outcome in cases:
        while (full_name := f"{class_name}.{name}") in times:
            times[full_name] += 1
            name = f"{name} #{times[full_name]}"
        times[full_name] = 1
        start = f'<testcase classname={quoteattr(class_name)} name={quoteattr(name)} time="{_seconds(duration)}"'
        yield f"{start}>{outcome}</testcase>\n" if outcome else f"{start}/>\n"


def _seconds(duration: float) -> str:
    return f"{min(max(0, duration / SECOND), _LONGEST_SECONDS):.3f}"


def _one_line(text: str) -> str:
    return " ".join(_clean(text).split())


def _clean(text: str) -> str:
    """Return the text without secrets, and without the characters that XML forbids."""
    text = shorten_in_the_middle(text, _LONGEST_TEXT)
    if text.isprintable():
        return sanitise(text)
    return "\n".join(map(sanitise, text.expandtabs(4).splitlines())).translate(_NO_CHARACTERS)
