"""`allure-tui trends`, as text, Markdown and JSON. The explorer shows the same lines."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from allure_tui.history.record import WINDOW
from allure_tui.history.trends import Tally, Trend, Trends
from allure_tui.report.markdown import left_out, within_the_limit
from allure_tui.report.markup import block, code
from allure_tui.report.parts import and_more, heading
from allure_tui.report.past import flaky_share, runs_strip
from allure_tui.text import GLYPHS, Line, Linked, clock, duration, plain, plural, shorten, table
from allure_tui.text.lines import FLAKY
from allure_tui.triage.muting import WHERE, mute_rule, pasteable

NO_PAST = "There is no earlier run. Name some with --past PATTERN or --history FILE, or set historyPath in the config."
_MOST_LISTED = 10
_MOST_MUTE_RULES = 5
_BAR_CELLS = 20
_LONGEST_TITLE = 300


class _Section(NamedTuple):
    title: str
    tests: list[Trend]
    note: Callable[[Trend], str] = lambda trend: ""
    error: Callable[[Trend], str] = lambda trend: ""


def _sections(trends: Trends) -> list[_Section]:
    sections = [
        _Section("Newly failing", trends.newly_failing, error=_latest_error),
        _Section("Still failing", trends.still_failing, _failing_for, _latest_error),
        _Section("Flakiest", trends.flaky, _cost, lambda trend: trend.usual_error),
        _Section("Fixed", trends.fixed, lambda trend: f"after {plural(trend.earlier.failing_runs, 'failing run')}"),
        _Section("Newly skipped", trends.newly_skipped),
        _Section("Removed", trends.removed),
        _Section("Much slower", trends.slower, _slowdown),
    ]
    return [section for section in sections if section.tests]


def _latest_error(trend: Trend) -> str:
    return trend.latest.error if trend.latest else ""


def _failing_for(trend: Trend) -> str:
    return f"for {plural(trend.whole.failing_runs, 'run')}"


def _cost(trend: Trend) -> str:
    return f"{flaky_share(trend.whole)}, {duration(trend.time_lost)} lost"


def _slowdown(trend: Trend) -> str:
    return f"{duration(trend.usual_duration)} → {duration(trend.latest.duration if trend.latest else 0)}"


def mute_rule_for(trend: Trend) -> dict[str, object] | None:
    record = trend.whole
    return mute_rule(trend.name, f"flaky in {flaky_share(record)}" if record.flakes else "muted for now")


def trend_lines(trends: Trends, most: int = _MOST_LISTED) -> Iterator[Line]:
    yield [(_scope(trends), "dim")]
    if trends.tallies:
        yield from heading("Runs", "bars: failing ■ and flaky □")
        yield from _chart(trends.tallies)
    for section in _sections(trends):
        yield from heading(section.title, plural(len(section.tests), "test"))
        for trend in section.tests[:most]:
            title = (f" {shorten(trend.name.title, _LONGEST_TITLE)}", "text")
            yield Linked([("  ", "text"), *runs_strip(trend.whole), title, (f"  {section.note(trend)}", "dim")], trend)
            if error := section.error(trend):
                yield [(f"    {error}", "dim")]
        yield from and_more(len(section.tests), most)
    if not _sections(trends):
        yield []
        yield [("Nothing has changed in the latest run, and no test is known to be flaky.", "text")]


def muting_lines(trends: Trends, resolved_ids: set[str]) -> Iterator[Line]:
    if rules := _mute_rules(trends, resolved_ids):
        yield from heading("To mute the flakiest", f"paste those that you choose into {WHERE}")
        yield from ([(rule, "accent")] for rule in rules)


def _mute_rules(trends: Trends, resolved_ids: set[str]) -> list[str]:
    """For the flakiest tests that have none yet."""
    unresolved = [each for each in trends.flaky if resolved_ids.isdisjoint((each.name.retry_hash, each.name.case_id))]
    rules = [pasteable(rule) for rule in map(mute_rule_for, unresolved[:_MOST_MUTE_RULES]) if rule]
    return [f"{rule}," for rule in rules[:-1]] + rules[-1:]


def _scope(trends: Trends) -> str:
    past = trends.past
    retries = "" if past.kind == "results" else " · a history file keeps no retries, so flakes may be missed"
    return f"{past.source} · {plural(len(past.runs), 'run')}, with the latest{retries}"


def _chart(tallies: list[Tally]) -> Iterator[Line]:
    """A row for each run, oldest first."""
    failing = [tally.counts["failed"] + tally.counts["broken"] for tally in tallies]
    longest = max(count + tally.flaky for count, tally in zip(failing, tallies, strict=True))
    scale = min(_BAR_CELLS / max(1, longest), 3)
    rows = [
        [
            (clock(tally.time, seconds=False) if tally.time else tally.name, "dim"),
            _count(GLYPHS["passed"], tally.counts["passed"], "passed"),
            _count(GLYPHS["failed"], count, "failed"),
            _count(FLAKY, tally.flaky, "flip"),
            _count(GLYPHS["skipped"], tally.counts["skipped"], "skipped"),
        ]
        for count, tally in zip(failing, tallies, strict=True)
    ]
    for row, count, tally in zip(table(rows, "<<<<<", indent="  "), failing, tallies, strict=True):
        yield [*row, ("  " + "■" * _cells(count, scale), "failed"), ("□" * _cells(tally.flaky, scale), "flip")]


def _count(glyph: str, count: int, role: str) -> tuple[str, str]:
    return f"{glyph} {count:,}", role if count else "dim"


def _cells(count: int, scale: float) -> int:
    """Any count shows."""
    return max(round(count * scale), 1) if count else 0


def trends_markdown(trends: Trends, resolved_ids: set[str]) -> str:
    def sections(most: int) -> Iterator[list[str]]:
        yield ["## Trends", "", code(_scope(trends))]
        if trends.tallies:
            yield block(map(plain, _chart(trends.tallies)))
        for section in _sections(trends):
            items = [_item(trend, section) for trend in section.tests[:most]]
            yield [f"### {section.title}", "", *items, *left_out(len(section.tests), most, "test")]
        if rules := _mute_rules(trends, resolved_ids):
            yield ["### To mute the flakiest", "", f"Paste those that you choose into {WHERE}.", "", *block(rules)]

    return within_the_limit(sections)


def _item(trend: Trend, section: _Section) -> str:
    error = section.error(trend)
    parts = [plain(runs_strip(trend.whole)), code(trend.name.title), section.note(trend), error and code(error)]
    return f"- {' '.join(filter(None, parts))}"


def trends_document(trends: Trends) -> dict[str, Any]:
    return {
        "runs": [
            {"name": each.name, "time": each.time, "counts": each.counts, "flaky": each.flaky}
            for each in trends.tallies
        ],
        "flaky": (_test(trend) | _flakiness(trend) for trend in trends.flaky),
        "newly_failing": map(_test, trends.newly_failing),
        "still_failing": map(_test, trends.still_failing),
        "fixed": map(_test, trends.fixed),
        "newly_skipped": map(_test, trends.newly_skipped),
        "removed": map(_test, trends.removed),
        "slower": (_test(trend) | {"usual_duration": trend.usual_duration} for trend in trends.slower),
    }


def _test(trend: Trend) -> dict[str, Any]:
    return {
        "title": trend.name.title,
        "status": trend.latest and trend.latest.status,
        "duration": trend.latest and trend.latest.duration,
        "history": trend.earlier.statuses[:WINDOW],
        "mute_rule": mute_rule_for(trend),
    }


def _flakiness(trend: Trend) -> dict[str, Any]:
    record = trend.whole
    return {
        "flaky_runs": len(record.flakes),
        "runs": len(record.recent),
        "usual_error": trend.usual_error or None,
        "time_lost": trend.time_lost,
    }
