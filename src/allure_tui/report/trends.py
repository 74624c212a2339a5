"""The report of `trends`: its sections, which text, Markdown and the screen all draw, and its JSON."""

from collections.abc import Callable, Iterator, Sequence

from allure_tui.analysis.testplan import WHERE, mute_rule_for, mute_rules
from allure_tui.history.incidents import Incident
from allure_tui.history.record import THIS_RUN, WINDOW
from allure_tui.history.trends import SharedCause, Tally, Trend, Trends
from allure_tui.model.text import Line, Linked, clock, duration, plural, shorten, shorten_in_the_middle, table
from allure_tui.model.text.wording import SECOND
from allure_tui.report.documents import JsonObject
from allure_tui.report.markup import document
from allure_tui.report.parts import MOST_LISTED, address_span, quoted_lines, runs_strip, short_counts, time_lost
from allure_tui.report.section import Item, Listing, Quoted, Section, Verbatim, section_lines
from allure_tui.report.since import run_document, since_document, since_line, since_lines

NO_PAST = "There is no earlier run. Name some with --past PATTERN or --history FILE, or set historyPath in the config."
_MOST_IN_TEXT = 10
_BAR_CELLS = 12
_LONGEST_RUN = 24
_LONGEST_TITLE = 300


def trend_lines(trends: Trends, most: int = _MOST_IN_TEXT) -> Iterator[Line]:
    return section_lines(*_sections(trends, most))


def trends_markdown(trends: Trends, resolved_ids: set[str]) -> str:
    return document("Trends", [*_sections(trends, MOST_LISTED), muting_section(trends, resolved_ids)])


def _sections(trends: Trends, most: int) -> list[Section | None]:
    def tests(title: str, found: list[Trend], item: Callable[[Trend], Item]) -> Section | None:
        listing = Listing(list(map(item, found[:most])), len(found), "test")
        return Section(title, [listing], plural(len(found), "test")) if found else None

    news = [
        _failing(trends, most),
        _incidents(trends.incidents, most),
        tests("Flakiest", trends.flaky, _flaky_item),
        tests("Fixed", trends.fixed, _fixed_item),
        tests("Much slower", trends.slower, _slower_item),
        tests("Newly skipped", trends.newly_skipped, _skipped_item),
        tests("Still skipped", trends.still_skipped, _skipped_item),
        tests("Added", trends.added, _item),
        tests("Removed", trends.removed, _item),
    ]
    if not any(news):
        sentence = "Nothing has changed in the latest run, and no test is known to be flaky."
        news = [Section("", [[], [(sentence, "text")]])]
    return [_opening(trends), _runs(trends.tallies), *news]


def _opening(trends: Trends) -> Section:
    past = trends.past
    latest = past.runs[0]
    place = trends.place if latest.name == THIS_RUN else latest.name
    name = f"{latest.build.name} ({place})" if latest.build.name else place
    retries = "" if past.kind == "results" else " · Allure's history keeps no retries, so flakes may be missed"
    earlier = plural(len(past.runs) - 1, "earlier run")
    rows: list[Line] = [
        [("Latest run: ", "dim"), (Quoted(name), "strong"), ("  ", "text"), address_span(latest.build.url)],
        [(f"Compared with {earlier} from ", "dim"), (Quoted(past.source), "dim"), (retries, "dim")],
    ]
    return Section("", rows)


def _runs(tallies: list[Tally]) -> Section | None:
    return Section("Runs", [Verbatim(list(_chart(tallies)))], "■ failing, □ flaky") if tallies else None


def _chart(tallies: list[Tally]) -> Iterator[Line]:
    """Yield a row for each run, oldest first."""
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
    """Return the length of a bar. Any count above zero gets at least one cell."""
    return max(round(count * scale), 1) if count else 0


def _failing(trends: Trends, most: int) -> Section | None:
    if not trends.causes:
        return None
    items = [_cause_item(cause, most // 3) for cause in trends.causes[:most]]
    tests = plural(len(trends.newly_failing) + len(trends.still_failing), "test")
    note = f"{tests}, {plural(len(trends.causes), 'cause')}; {len(trends.newly_failing):,} new"
    return Section("Failing", [Listing(items, len(trends.causes), "cause")], note)


def _cause_item(cause: SharedCause, most: int) -> Item:
    since = since_lines(cause.since) if cause.since else ()
    tests = Listing(list(map(_failing_item, cause.tests[:most])), len(cause.tests), "test")
    return Item([(f"{len(cause.tests):,} × ", "failed"), (Quoted(cause.text), "strong")], [*since, tests])


def _incidents(incidents: list[Incident], most: int) -> Section | None:
    if not incidents:
        return None
    listing = Listing(list(map(_incident_item, incidents[:most])), len(incidents), "incident")
    return Section("Incidents", [listing], "these failures do not count as flaky")


def _incident_item(incident: Incident) -> Item:
    when = "together"
    if times := incident.times:
        span = max(SECOND, times[-1] - times[0])
        when = f"within {duration(span)}, from {clock(times[0])}"
    happened = f"  {plural(len(incident.entries), 'test')} failed {when}"
    line = Linked([(Quoted(incident.run.title), "text"), (happened, "warning")], incident.run)
    return Item(line, quoted_lines(incident.cause, role="dim"))


def _item(trend: Trend, note: str = "", rows: Sequence[Line] = ()) -> Item:
    title = Quoted(shorten(trend.name.title, _LONGEST_TITLE))
    line = [*runs_strip(trend.whole, WINDOW), (" ", "text"), (title, "text"), (f"  {note}", "dim")]
    return Item(Linked(line, trend), rows)


def _failing_item(trend: Trend) -> Item:
    runs = trend.whole.failing_runs
    words = f"failing for {runs:,} runs" if runs > 1 else "new"
    return _item(trend, f"{words}, known flaky" if trend.flakes else words)


def _flaky_item(trend: Trend) -> Item:
    costs = [plural(trend.red_builds, "red build"), time_lost(trend.time_lost)]
    return _item(trend, ", ".join(filter(None, costs)), quoted_lines(trend.usual_error, role="dim"))


def _fixed_item(trend: Trend) -> Item:
    since = [since_line(trend.failing_since, "broke in")] if trend.failing_since else []
    return _item(trend, f"after {plural(trend.earlier.failing_runs, 'failing run')}", since)


def _slower_item(trend: Trend) -> Item:
    change = f"{duration(trend.slowdown.usual)} → {duration(trend.slowdown.now)}" if trend.slowdown else ""
    return _item(trend, change, [since_line(trend.slow_since)] if trend.slow_since else [])


def _skipped_item(trend: Trend) -> Item:
    return _item(trend, rows=quoted_lines(_reason(trend), role="dim"))


def _reason(trend: Trend) -> str:
    return trend.latest.message if trend.latest else ""


def muting_section(trends: Trends, resolved_ids: set[str]) -> Section | None:
    rules = [[(rule, "accent")] for rule in mute_rules(trends, resolved_ids)]
    if not rules:
        return None
    return Section("To mute the flakes that turned builds red", [Verbatim(rules)], f"paste into {WHERE}")


def trends_document(trends: Trends) -> JsonObject:
    """Return the JSON of `trends`. Programs rely on every key in it: add keys, but never change one."""
    return {
        "latest": run_document(trends.past.runs[0]),
        "runs": list(map(_run, trends.tallies)),
        "incidents": map(_incident, trends.incidents),
        "causes": map(_cause, trends.causes),
        "flaky": map(_flaky_test, trends.flaky),
        "newly_failing": map(_failing_test, trends.newly_failing),
        "still_failing": map(_failing_test, trends.still_failing),
        "fixed": map(_failing_test, trends.fixed),
        "newly_skipped": map(_skipped_test, trends.newly_skipped),
        "still_skipped": map(_skipped_test, trends.still_skipped),
        "added": map(_test, trends.added),
        "removed": map(_test, trends.removed),
        "slower": map(_slower_test, trends.slower),
    }


def _run(tally: Tally) -> JsonObject:
    return run_document(tally.run) | {"time": tally.time, "counts": tally.counts, "flaky": tally.flaky}


def _incident(incident: Incident) -> JsonObject:
    times = incident.times
    return {
        "run": run_document(incident.run),
        "tests": len(incident.entries),
        "cause": incident.cause,
        "start": times[0] if times else None,
        "stop": times[-1] if times else None,
    }


def _cause(cause: SharedCause) -> JsonObject:
    titles = [trend.name.title for trend in cause.tests]
    return {"cause": cause.text, "tests": titles, "since": since_document(cause.since)}


def _test(trend: Trend) -> JsonObject:
    return {
        "title": trend.name.title,
        "status": trend.latest and trend.latest.status,
        "duration": trend.latest and trend.latest.duration,
        "history": trend.earlier.statuses[:WINDOW],
        "mute_rule": mute_rule_for(trend),
    }


def _failing_test(trend: Trend) -> JsonObject:
    return _test(trend) | {"since": since_document(trend.failing_since)}


def _skipped_test(trend: Trend) -> JsonObject:
    return _test(trend) | {"reason": _reason(trend) or None}


def _slower_test(trend: Trend) -> JsonObject:
    usual = trend.slowdown and trend.slowdown.usual
    return _test(trend) | {"usual_duration": usual, "since": since_document(trend.slow_since)}


def _flaky_test(trend: Trend) -> JsonObject:
    return _test(trend) | {
        "flaky_runs": len(trend.flakes),
        "red_builds": trend.red_builds,
        "runs": len(trend.whole.recent),
        "usual_error": trend.usual_error or None,
        "time_lost": trend.time_lost,
    }
