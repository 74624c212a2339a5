"""The judged run as one JUnit report, in Maven Surefire's form: one suite, with retries inside each test case.

It is put together as text, since a tree of 100,000 elements takes as long to write as the run takes to read.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter
from xml.sax.saxutils import escape, quoteattr

from msgspec import Struct

from allure_tui.analysis.project_files import ProjectFiles, in_the_checkout
from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import MERGED_SUITE, MESSAGE_KEPT, Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.text import plural, shorten_in_the_middle
from allure_tui.model.text.wording import SECOND
from allure_tui.report.junit_names import Name, clean, names_of, one_line
from allure_tui.verdict.run import Run

MOST_TRACES = 2000
"""Traces are limited because each is read from disk again."""
MOST_BYTES = 30_000_000
"""GitLab reads only a report that is smaller than this."""
_FILLED = 0.99
"""The rest of the room is for the characters that are added to a report on its way into a pipe."""
_MEGABYTE = 10**6
_LONGEST_SECONDS = 10**9
_DECIDING = ("failure", "error")
_BETWEEN_PARAGRAPHS = "\n\n"


class _Outcome(Struct, gc=False):
    """An element inside a test case."""

    tag: str
    kind: str
    message: str
    attempt: Attempt | None = None
    """The attempt whose trace it is to have."""
    trace: str = ""
    remark: str = ""

    def __str__(self) -> str:
        message = f" message={quoteattr(self.message)}"
        if self.tag == "skipped":
            return f"<skipped{message if self.message else ''}/>"
        lead = "" if self.message in self.trace else self.message  # GitLab shows only the text
        text = escape(_BETWEEN_PARAGRAPHS.join(filter(None, (lead, self.trace, self.remark))))
        inside = text if self.tag in _DECIDING else f"<stackTrace>{text}</stackTrace>"
        return f'<{self.tag}{message} type="{self.kind}">{inside}</{self.tag}>'


class _Case(Struct, gc=False):
    name: Name
    duration: float
    outcomes: list[_Outcome]
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        class_name, name = self.name
        start = f'<testcase classname={quoteattr(class_name)} name={quoteattr(name)} time="{_seconds(self.duration)}"'
        if self.file:
            start += f" file={quoteattr(self.file)}"
        if self.file and self.line:
            start += f' line="{self.line}"'
        return f"{start}>{''.join(map(str, self.outcomes))}</testcase>\n" if self.outcomes else f"{start}/>\n"


class JUnitReport:
    def __init__(self, run: Run, shown: Run, hidden: Sequence[Fate], checkout: str | None) -> None:
        """`shown` is the part of the run to report. Files are named as from the root of the `checkout`."""
        self.shortcomings: list[str] = []
        """What the user should be told, in sentences that lack the report's name at their start."""
        self._hidden = {each.failure for each in hidden}
        self._flaky = shown.flaky
        self._retried = {test.survivor: test for test in shown.store.retried()}
        self._files = ProjectFiles()
        self._checkout = checkout
        cases = self._cases_of(run, shown, hidden)
        self._cases = sorted([*cases.values(), *_cases_of_gaps(run.lost_results)], key=attrgetter("name"))
        self._outcomes = [outcome for case in self._cases for outcome in case.outcomes]
        self._add_traces()
        self._add_files(cases)
        self.text = self._written()
        if _bytes_of(self.text) > MOST_BYTES * _FILLED:
            self._fit()

    def _cases_of(self, run: Run, shown: Run, hidden: Sequence[Fate]) -> dict[Attempt | Fate, _Case]:
        """A hidden failure takes the place of its test's outcome, or else is a case of its own."""
        replaced = {each.survivor: each for each in hidden if each.replaces_it}
        apart = [each for each in hidden if not each.replaces_it]
        survivors = run.store.survivors()  # all of them, so that a filter changes no name
        tests = [(survivor, "") for survivor in survivors] + [(each.failure, f" ({each.code})") for each in apart]
        names = dict(zip([*survivors, *apart], names_of(tests), strict=True))
        cases: dict[Attempt | Fate, _Case] = {}
        for survivor in shown.store.survivors():
            outcomes = self._outcomes_of(survivor, replaced.get(survivor))
            cases[survivor] = _Case(names[survivor], survivor.duration, outcomes)
        for each in apart:
            cases[each] = _Case(names[each], each.failure.duration, [_hidden_failure(each)])
        return cases

    def _outcomes_of(self, survivor: Attempt, hidden: Fate | None) -> list[_Outcome]:
        if survivor.failing:
            return self._failures(survivor)
        if hidden:
            return [_hidden_failure(hidden)]
        if survivor.status == "passed":
            return self._flakes(survivor) if survivor in self._flaky else []
        return [_skip(survivor)]

    def _failures(self, survivor: Attempt) -> list[_Outcome]:
        """The last attempt comes first, since readers show only that element.

        All elements are of its kind, as readers disagree on which decides. `type` has the real kind.
        """
        tag = "failure" if survivor.status == "failed" else "error"
        earlier = [_error(f"rerun{tag.title()}", attempt) for attempt in self._earlier_failures(survivor)]
        return [_error(tag, survivor), *earlier]

    def _flakes(self, survivor: Attempt) -> list[_Outcome]:
        """The schema wants the failures before the errors."""
        attempts = self._earlier_failures(survivor)
        failures = [_error("flakyFailure", each) for each in attempts if each.status != "broken"]
        errors = [_error("flakyError", each) for each in attempts if each.status == "broken"]
        return failures + errors

    def _earlier_failures(self, survivor: Attempt) -> list[Attempt]:
        failures = self._retried[survivor].failures if survivor in self._retried else []
        return [failure for failure in failures if failure is not survivor and failure not in self._hidden]

    def _add_traces(self) -> None:
        """The errors that readers show get their traces before the earlier attempts do."""
        wanting = [(outcome, outcome.attempt) for outcome in self._outcomes if outcome.attempt]
        wanting.sort(key=lambda pair: pair[0].tag not in _DECIDING)
        for outcome, attempt in wanting[:MOST_TRACES]:
            _add_trace(outcome, attempt)
        if len(wanting) > MOST_TRACES:
            rest = len(wanting) - MOST_TRACES
            self.shortcomings.append(f"has the traces of {MOST_TRACES:,} attempts. {rest:,} more have only a message.")

    def _add_files(self, cases: dict[Attempt | Fate, _Case]) -> None:
        as_written = cache(self._as_written)
        for test, case in cases.items():
            error = next((each for each in case.outcomes if each.tag in _DECIDING), None)
            attempt = test.failure if isinstance(test, Fate) else test
            file, case.line = self._files.place_of(attempt, error.trace or error.message if error else "")
            case.file = as_written(file)

    def _as_written(self, file: str) -> str:
        """A path that would have to be masked or changed leads nowhere, so it is left out."""
        path = file and in_the_checkout(file, self._checkout)
        return path if one_line(path) == path else ""

    def _written(self) -> str:
        tags = Counter(outcome.tag for outcome in self._outcomes)
        time = _seconds(sum(case.duration for case in self._cases))
        totals = f'errors="{tags["error"]}" skipped="{tags["skipped"]}" failures="{tags["failure"]}"'
        return (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<testsuite name="{MERGED_SUITE}" time="{time}" tests="{len(self._cases)}" {totals}>\n'
            f"{''.join(map(str, self._cases))}</testsuite>\n"
        )

    def _fit(self) -> None:
        """Make the report small enough for GitLab. Traces give way first, then messages, and then the files."""
        messages = [outcome.message for outcome in self._outcomes]
        traces = [outcome.trace for outcome in self._outcomes]
        nothing = [""] * len(self._outcomes)
        losses = []
        self._put(nothing, nothing)
        room = self._room()
        if room < 0 and any(case.file for case in self._cases):
            losses.append("names no source files")
            for case in self._cases:
                case.file = ""
            room = self._room()
        limit = f"GitLab's limit of {MOST_BYTES / _MEGABYTE:g} MB"
        if room < 0:
            if _bytes_of(self.text) >= MOST_BYTES:
                self.shortcomings.append(
                    f"is over {limit}, so GitLab will not read it. Its {plural(len(self._cases), 'test')} would "
                    "not fit even without their messages. Write a report for each shard."
                )
            return

        short_messages = _shortened_fairly(messages, room, _bytes_as_a_message)
        room -= sum(map(_bytes_as_a_message, short_messages))
        short_traces = _shortened_fairly(traces, room, _bytes_as_a_trace) if short_messages == messages else nothing
        losses += _what_was_cut("trace", traces, short_traces) + _what_was_cut("message", messages, short_messages)
        self._put(short_messages, short_traces)
        self.text = self._written()
        self.shortcomings.append(f"{' and '.join(losses)}, to stay under {limit}.")

    def _room(self) -> int:
        return int(MOST_BYTES * _FILLED) - _bytes_of(self._written())

    def _put(self, messages: list[str], traces: list[str]) -> None:
        for outcome, message, trace in zip(self._outcomes, messages, traces, strict=True):
            outcome.message = message
            outcome.trace = trace


def _error(tag: str, attempt: Attempt) -> _Outcome:
    is_cut = len(attempt.message) >= MESSAGE_KEPT
    return _Outcome(tag, attempt.status, clean(attempt.message + "…" * is_cut).strip(), attempt)


def _add_trace(outcome: _Outcome, attempt: Attempt) -> None:
    """Memory holds only the start of a long message, so the rest of it is read with the trace."""
    try:
        body = read_detail(attempt).body
    except Unreadable:
        return
    outcome.trace = clean(body.error_trace).rstrip()
    if len(attempt.message) >= MESSAGE_KEPT:
        outcome.message = clean(body.error_message).strip()


def _skip(survivor: Attempt) -> _Outcome:
    """The prefix keeps a reason such as "Failed to start" from passing for CTest's error."""
    reason = clean(survivor.message).removeprefix("Skipped: ")
    return _Outcome("skipped", "", reason and f"Skipped: {reason}")


def _hidden_failure(hidden: Fate) -> _Outcome:
    outcome = _error("error", hidden.failure)
    outcome.kind = hidden.code
    outcome.remark = clean(f"No rule saw this failure: {hidden.evidence}.")
    return outcome


def _cases_of_gaps(gaps: Sequence[Gap]) -> list[_Case]:
    """Report lost results as errors, or a run that lost a shard would look green."""
    cases = []
    times: Counter[str] = Counter()
    for code, text in sorted((gap.code or "incomplete", gap.text) for gap in gaps):
        times[code] += 1
        name = code if times[code] == 1 else f"{code} #{times[code]}"
        error = _Outcome("error", code, clean(f"The run is incomplete: {text}."))
        cases.append(_Case(Name(MERGED_SUITE, name), 0, [error]))
    return cases


def _shortened_fairly(texts: list[str], room: int, size_of: Callable[[str], int]) -> list[str]:
    """Cut the longest texts to one size, which is the largest that lets all the texts fit into the room."""
    sizes = sorted(map(size_of, texts))
    for number, size in enumerate(sizes):
        share = room // (len(sizes) - number)
        if size > share:
            return [_cut(text, share, size_of) for text in texts]
        room -= size
    return texts


def _cut(text: str, most: int, size_of: Callable[[str], int]) -> str:
    """Leave out the middle, since Java and JavaScript have the error at the start, and Python at the end."""
    while (size := size_of(text)) > most:
        length = len(text) * most // size
        text = shorten_in_the_middle(text, length) if length > 1 else ""
    return text


def _what_was_cut(noun: str, texts: list[str], short_texts: list[str]) -> list[str]:
    cut = [short for text, short in zip(texts, short_texts, strict=True) if text != short]
    if not cut:
        return []
    return [f"has {plural(len(cut), f'shortened {noun}')}" if any(cut) else f"leaves out {plural(len(cut), noun)}"]


def _bytes_as_a_message(message: str) -> int:
    """The most that a message adds: it stands in an attribute, and again before the trace."""
    return _bytes_of(f" message={quoteattr(message)}") + _bytes_as_a_trace(message) if message else 0


def _bytes_as_a_trace(trace: str) -> int:
    return _bytes_of(escape(trace) + _BETWEEN_PARAGRAPHS) if trace else 0


def _bytes_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def _seconds(duration: float) -> str:
    return f"{min(max(0, duration / SECOND), _LONGEST_SECONDS):.3f}"
