"""`allure-tui trends`, as text and Markdown. The explorer shows the same lines."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from allure_tui.analysis.testplan import WHERE, mute_rules
from allure_tui.history.incidents import Incident
from allure_tui.history.record import THIS_RUN, WINDOW
from allure_tui.history.since import Since
from allure_tui.history.trends import SharedCause, Tally, Trend, Trends
from allure_tui.model.text import Line, Linked, clock, duration, plain, plural, shorten, shorten_in_the_middle, table
from allure_tui.model.text.wording import SECOND
from allure_tui.report.markdown import left_out, within_the_limit
from allure_tui.report.markup import address, block, code
from allure_tui.report.parts import address_span, and_more, heading, indented, runs_strip, short_counts
from allure_tui.report.since import since_line, since_lines, since_markdown

NO_PAST = "There is no earlier run. Name some with --past PATTERN or --history FILE, or set historyPath in the config."
_MOST_LISTED = 10
_TO_MUTE = "To mute the flakes that turned builds red"
_BAR_CELLS = 12
_LONGEST_RUN = 24
_LONGEST_TITLE = 300


class _Section(NamedTuple):
    title: str
    tests: list[Trend]
    note: Callable[[Trend], str] = lambda trend: ""
    message: Callable[[Trend], str] = lambda trend: ""
    since: Callable[[Trend], Since | None] = lambda trend: None
    since_word: str = "since"


def _sections(trends: Trends) -> list[_Section]:
    sections = [
        _Section("Flakiest", trends.flaky, _cost, lambda trend: trend.usual_error),
        _Section("Fixed", trends.fixed, _fixed_after, since=lambda trend: trend.failing_since, since_word="broke in"),
        _Section("Much slower", trends.slower, _slowdown, since=lambda trend: trend.slow_since),
        _Section("Newly skipped", trends.newly_skipped, message=_reason),
        _Section("Still skipped", trends.still_skipped, message=_reason),
        _Section("Added", trends.added),
        _Section("Removed", trends.removed),
    ]
    return [section for section in sections if section.tests]


def _reason(trend: Trend) -> str:
    return trend.latest.message if trend.latest else ""


def _failing_for(trend: Trend) -> str:
    runs = trend.whole.failing_runs
    words = f"failing for {runs:,} runs" if runs > 1 else "new"
    return f"{words}, known flaky" if trend.flakes else words


def _fixed_after(trend: Trend) -> str:
    return f"after {plural(trend.earlier.failing_runs, 'failing run')}"


def _cost(trend: Trend) -> str:
    return f"{plural(trend.red_builds, 'red build')}, {duration(trend.time_lost)} lost"


def _slowdown(trend: Trend) -> str:
    return f"{duration(trend.slowdown.usual)} → {duration(trend.slowdown.now)}" if trend.slowdown else ""


def _how_many_fail(trends: Trends) -> str:
    tests = plural(len(trends.newly_failing) + len(trends.still_failing), "test")
    return f"{tests}, {plural(len(trends.causes), 'cause')}; {len(trends.newly_failing):,} new"


def _what_happened(incident: Incident) -> str:
    times = incident.times
    tests = f"{plural(len(incident.entries), 'test')} failed"
    if not times:
        return f"{tests} together"
    return f"{tests} within {duration(max(SECOND, times[-1] - times[0]))}, from {clock(times[0])}"


def trend_lines(trends: Trends, most: int = _MOST_LISTED) -> Iterator[Line]:
    latest = trends.past.runs[0]
    yield [
        ("Latest run: ", "dim"),
        (_name_of_the_latest(trends), "strong"),
        ("  ", "text"),
        address_span(latest.build.url),
    ]
    yield [(_scope(trends), "dim")]
    if trends.tallies:
        yield from heading("Runs", "bars: failing ■ and flaky □")
        yield from _chart(trends.tallies)
    yield from _cause_lines(trends, most)
    yield from _incident_lines(trends.incidents, most)
    for section in _sections(trends):
        yield from _section_lines(section, most)
    if not (trends.causes or trends.incidents or _sections(trends)):
        yield []
        yield [("Nothing has changed in the latest run, and no test is known to be flaky.", "text")]


def _cause_lines(trends: Trends, most: int) -> Iterator[Line]:
    if trends.causes:
        yield from heading("Failing", _how_many_fail(trends))
    for cause in trends.causes[:most]:
        yield [(f"  {len(cause.tests):,} × ", "failed"), (cause.text, "strong")]
        yield from indented(since_lines(cause.since) if cause.since else ())
        listed = cause.tests[: most // 3]
        yield from (_test_line(trend, _failing_for(trend), indent="    ") for trend in listed)
        yield from and_more(len(cause.tests), len(listed), indent="    ")
    yield from and_more(len(trends.causes), most)


def _incident_lines(incidents: list[Incident], most: int) -> Iterator[Line]:
    if incidents:
        yield from heading("Incidents", "they make no test flaky")
    for incident in incidents[:most]:
        line = [(f"  {incident.run.title}", "text"), (f"  {_what_happened(incident)}", "warning")]
        yield Linked(line, incident.run)
        yield [(f"    {incident.cause}", "dim")]
    yield from and_more(len(incidents), most)


def _section_lines(section: _Section, most: int) -> Iterator[Line]:
    yield from heading(section.title, plural(len(section.tests), "test"))
    for trend, message, since in _listed(section, most):
        yield _test_line(trend, section.note(trend))
        if message:
            yield [(f"    {message}", "dim")]
        yield from indented([since_line(since, section.since_word)] if since else ())
    yield from and_more(len(section.tests), most)


def _listed(section: _Section, most: int) -> Iterator[tuple[Trend, str, Since | None]]:
    return ((trend, section.message(trend), section.since(trend)) for trend in section.tests[:most])


def _test_line(trend: Trend, note: str, indent: str = "  ") -> Line:
    title = (f" {shorten(trend.name.title, _LONGEST_TITLE)}", "text")
    return Linked([(indent, "text"), *runs_strip(trend.whole, WINDOW), title, (f"  {note}", "dim")], trend)


def muting_lines(trends: Trends, resolved_ids: set[str]) -> Iterator[Line]:
    if rules := mute_rules(trends, resolved_ids):
        yield from heading(_TO_MUTE, f"paste into {WHERE}")
        yield from ([(rule, "accent")] for rule in rules)


def _name_of_the_latest(trends: Trends) -> str:
    latest = trends.past.runs[0]
    place = trends.place if latest.name == THIS_RUN else latest.name
    return f"{latest.build.name} ({place})" if latest.build.name else place


def _scope(trends: Trends) -> str:
    past = trends.past
    retries = "" if past.kind == "results" else " · a history file keeps no retries, so flakes may be missed"
    return f"Compared with {plural(len(past.runs) - 1, 'earlier run')} from {past.source}{retries}"


def _chart(tallies: list[Tally]) -> Iterator[Line]:
    """A row for each run, oldest first."""
    longest = max(tally.failing + tally.flaky for tally in tallies)
    scale = min(_BAR_CELLS / max(1, longest), 3)
    rows = [
        [(shorten_in_the_middle(tally.run.title, _LONGEST_RUN), "text"), *short_counts(tally.counts, tally.flaky)]
        for tally in tallies
    ]
    times = [clock(tally.time, seconds=False) if tally.time else "" for tally in tallies]
    are_named_by_time = times == [tally.run.title for tally in tallies]
    if any(times) and not are_named_by_time:
        for row, time in zip(rows, times, strict=True):
            row.insert(1, (time, "dim"))
    for row, tally in zip(table(rows, "<" * len(rows[0]), indent="  "), tallies, strict=True):
        bars = [("  " + "■" * _cells(tally.failing, scale), "failed"), ("□" * _cells(tally.flaky, scale), "flip")]
        yield Linked(row + bars, tally.run)


def _cells(count: int, scale: float) -> int:
    """Any count shows."""
    return max(round(count * scale), 1) if count else 0


def trends_markdown(trends: Trends, resolved_ids: set[str]) -> str:
    url = trends.past.runs[0].build.url
    latest = f"Latest run: {code(_name_of_the_latest(trends))} {address(url) if url else ''}".rstrip()

    def sections(most: int) -> Iterator[list[str]]:
        yield ["## Trends", "", latest, "", code(_scope(trends))]
        if trends.tallies:
            yield block(map(plain, _chart(trends.tallies)))
        if trends.causes:
            tests_of_each = max(1, most // 5)
            items = [item for cause in trends.causes[:most] for item in _cause_items(cause, tests_of_each)]
            yield ["### Failing", "", *items, *left_out(len(trends.causes), most, "cause")]
        if trends.incidents:
            items = list(map(_incident_item, trends.incidents[:most]))
            yield ["### Incidents", "", *items, *left_out(len(trends.incidents), most, "incident")]
        for section in _sections(trends):
            yield [f"### {section.title}", "", *_items(section, most), *left_out(len(section.tests), most, "test")]
        if rules := mute_rules(trends, resolved_ids):
            yield [f"### {_TO_MUTE}", "", f"Paste those that you choose into {WHERE}.", "", *block(rules)]

    return within_the_limit(sections)


def _cause_items(cause: SharedCause, most: int) -> Iterator[str]:
    yield f"- **{plural(len(cause.tests), 'test')}:** {code(cause.text)}"
    if cause.since:
        yield f"  - {since_markdown(cause.since)}"
    yield from (f"  {_item(trend, _failing_for(trend))}" for trend in cause.tests[:most])
    yield from left_out(len(cause.tests), most, "test", indent="  ")


def _incident_item(incident: Incident) -> str:
    return f"- {code(incident.run.title)}: {_what_happened(incident)}: {code(incident.cause)}"


def _items(section: _Section, most: int) -> Iterator[str]:
    for trend, message, since in _listed(section, most):
        yield _item(trend, section.note(trend), message)
        if since:
            yield f"  - {since_markdown(since, section.since_word)}"


def _item(trend: Trend, note: str, message: str = "") -> str:
    parts = [plain(runs_strip(trend.whole, WINDOW)), code(trend.name.title), note, message and code(message)]
    return f"- {' '.join(filter(None, parts))}"
