"""The JSON of `trends`. Programs rely on every key here: add, never change."""

from allure_tui.analysis.testplan import mute_rule_for
from allure_tui.history.incidents import Incident
from allure_tui.history.record import WINDOW
from allure_tui.history.trends import SharedCause, Tally, Trend, Trends
from allure_tui.report.documents import JsonObject
from allure_tui.report.since import run_document, since_document


def trends_document(trends: Trends) -> JsonObject:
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
    reason = trend.latest.message if trend.latest else ""
    return _test(trend) | {"reason": reason or None}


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
