"""The gate on the screen: the verdict at the playhead, each rule's three values, and the reason."""

from typing import NamedTuple

from allure_tui.explorer.reruns import progress_sentence
from allure_tui.explorer.session import Session
from allure_tui.model.text import GLYPHS, Line, Span, duration, shorten, table
from allure_tui.model.text.wrap import clipped, spread, width_of, wrap
from allure_tui.replay.track import Reading
from allure_tui.report.parts import title_spans
from allure_tui.report.story import cause, false_red_sentence, headline, headline_so_far
from allure_tui.report.verdict import (
    NOTHING_READ,
    NOTHING_READABLE,
    PASSED,
    Headline,
    first_hidden,
    no_results,
    rules_unknown,
)
from allure_tui.verdict.rules import Rule

_COLUMNS = ("limit", "Allure", "recount", "at end")
_ROWS_TO_AFFORD_BLANKS = 9
"""The pane has blank rows if it has this many rows, and one more for each rule."""
_VERDICT_ROWS = 2
_MOST_WARNING_ROWS = 4
_MOST_FILES = 100


class GateText(NamedTuple):
    rows: list[Line]
    first_rule: int
    """The row of the first rule."""


def verdict_line(session: Session) -> Line:
    """Return the verdict at the playhead."""
    view = session.view
    if not view.size:
        return _without_results(session).line
    word, role, sentence = _headline(session)
    provisional = " (provisional)" if view.run.problems_of("pending") and not session.tests_are_running else ""
    return [(word, f"{role} bold"), (provisional, "dim"), (f"  {sentence}", "text")]


def _without_results(session: Session) -> Headline:
    view = session.view
    if view.live.tests and not view.live.provisional and view.run.is_empty:
        return no_results(view.live.tests.command.outcome)
    if view.run.is_empty or view.live.provisional:
        return NOTHING_READ
    return NOTHING_READABLE.adding("Press 2 to see why.")


def _headline(session: Session) -> Headline:
    view = session.view
    if view.live.loading or session.tests_are_running:
        return headline_so_far(view, session.position, "RUNNING" if session.tests_are_running else "READING")
    risk = session.analyses.gate.risk if session.analyses.gate else None
    found = headline(view, session.position, risk)
    if found.word != PASSED.word or not view.run.rules_assumed:
        return found
    if view.run.setup.untrusted_path:
        return rules_unknown(found.sentence)
    if risk and risk.can_disagree and not session.is_replay:
        return found.adding("Red in CI? Press t.")
    return found


def verdict_rows(session: Session, width: int) -> list[Line]:
    """Return the verdict in one row. Where the gate has no pane of its own, its warnings follow."""
    warnings = _warning_rows(session, width) if session.view.run.rules_assumed and not session.is_replay else []
    return clipped([verdict_line(session)], width, 1) + warnings


def settled_mark(settled: bool | None) -> Line:
    if settled is None:
        return []
    return [(" settled", "warning")] if settled else [(" provisional", "dim")]


def gate_title(session: Session) -> Line:
    setup = session.view.run.setup
    origins = {"flags": "from the flags", "config": setup.config_path, "assumed": "a what-if: no rule was given"}
    origin = ("edited here", "warning") if session.view.run.rules_edited else (origins[setup.origin], "dim")
    return [("Gate", "strong"), (" ─ ", "border"), origin]


def gate_text(session: Session, width: int, height: int) -> GateText:
    return _with_the_replay(session, width, height) if session.is_replay else _of_the_run(session, width)


def rows_needed(session: Session, width: int, roomy: bool) -> int:
    """Return the pane's height. It ignores the verdict's length, so that the pane keeps still."""
    rules = len(session.view.run.rules)
    if session.is_replay:
        return rules + 8 if roomy else max(5, rules + 3)
    return _VERDICT_ROWS + rules + len(_warning_rows(session, width))


def _of_the_run(session: Session, width: int) -> GateText:
    """Lay out the verdict, each rule's limit and value, and the warnings."""
    rules = session.view.run.rules
    limits_and_finals = [[cells[0], cells[-1]] for cells in (_values(session, rule) for rule in rules)]
    values = table(limits_and_finals, ">>", "  ")
    rows = clipped([verdict_line(session)], width, _VERDICT_ROWS)
    rows += [[]] * (_VERDICT_ROWS - len(rows))
    rows += [_rule_row(session, rule, cells, width) for rule, cells in zip(rules, values, strict=True)]
    return GateText(rows + _warning_rows(session, width), first_rule=_VERDICT_ROWS)


def _warning_rows(session: Session, width: int) -> list[Line]:
    return clipped([[(warning, "warning")] for warning in _warnings(session)], width, _MOST_WARNING_ROWS)


def _with_the_replay(session: Session, width: int, height: int) -> GateText:
    """Lay out the verdict, every rule's three values, and as many reasons as there is room for."""
    rules = session.view.run.rules
    titles = [(title, "dim") for title in _COLUMNS]
    header, *values = table([titles, *(_values(session, rule) for rule in rules)], ">>>>", "  ")
    gap: list[Line] = [[]] if height >= _ROWS_TO_AFFORD_BLANKS + len(rules) else []

    rows = clipped([verdict_line(session)], width, max(2, height - len(rules) - 3))
    rows += gap
    rows.append(spread([("rule", "dim")], header, width))
    first_rule = len(rows)
    rows += [_rule_row(session, rule, cells, width) for rule, cells in zip(rules, values, strict=True)]
    rows += gap
    first_reason, *others = _reasons(session)
    rows += clipped([first_reason], width, height - len(rows))
    for reason in others:
        wrapped = wrap(reason, width)
        if len(rows) + len(wrapped) <= height:
            rows += wrapped
    return GateText(rows, first_rule)


def _rule_row(session: Session, rule: Rule, cells: Line, width: int) -> Line:
    tags = []
    if rule.fast:
        has_room = len(f"{rule.name}  fast-fail") + width_of(cells) <= width
        tags.append(("  fast-fail" if has_room else " fast", "accent"))
    tags += settled_mark(session.is_settled(rule))
    return spread([(rule.name, "text")], cells, width, kept=tags)


def _values(session: Session, rule: Rule) -> list[Span]:
    view = session.view
    position = session.position
    limit = (shorten(rule.show_limit(), 18), "text")
    track = view.tracks.get(rule)
    if not track:
        return [limit, ("", "dim"), ("", "dim"), ("not evaluated", "warning")]

    def cell(reading: Reading, known: bool) -> Span:
        if not known:
            return "–", "dim"
        status = "passed" if reading.passed else "failed"
        return f"{GLYPHS[status]} {rule.show(reading.actual)}", status

    return [
        limit,
        cell(track.running(position), known=rule.in_allure and view.size > 0 and position >= view.first_boundary),
        cell(track.now(position), known=position > 0),
        cell(track.now(view.size), known=view.size > 0 and not (session.is_replay and session.tests_are_running)),
    ]


def _reasons(session: Session) -> list[Line]:
    """Return the sentences under the rules, the most important first."""
    view = session.view
    reasons = [[(warning, "warning")] for warning in _warnings(session)]
    analysis = session.analyses.gate
    if view.run.rules_assumed and analysis and view.passes_at(view.size) and not session.tests_are_running:
        reasons.append([("With this rule, ", "dim"), (false_red_sentence(analysis.risk), "text")])
    if view.breach and view.breach.position <= session.position and not session.tests_are_running:
        reasons.append([(cause(view, view.breach), "text")])
    track = view.tracks.get(session.rule)
    if track and track.first_breach and not session.rule.fast:
        reasons.append([(f"{session.rule.name} does not fast-fail, so Allure does not stop early for it.", "text")])
    reasons.append([("Allure's count keeps a failure after its retry. The recount drops it.", "dim")])
    return reasons


def rerun_sentence(session: Session) -> str:
    return session.reruns.sentence(sum(session.view.run.store.counts().values()))


def _warnings(session: Session) -> list[str]:
    setup = session.view.run.setup
    warnings = list(filter(None, [rerun_sentence(session)]))
    causes = session.analyses.causes
    if len(causes.mended) and not causes.left and not session.reruns.is_running:
        warnings.append(progress_sentence(0, len(causes.mended)))
    if setup.untrusted_path:
        warnings.append(f"{setup.untrusted_path} is code, and was not run. To run it, press : and type config.")
    if session.analyses.gate and (verdict := session.analyses.gate.risk.verdict).word == "incomplete":
        hidden = first_hidden(verdict, 1)
        warnings += [f"{each.failure.name}: {each.evidence}. Press 2 for the finding {each.code}." for each in hidden]
    warnings += setup.warnings
    if over_budget := session.view.settlement.warning():
        warnings.append(over_budget)
    if session.view.size and not session.view.live.provisional:
        warnings += session.pipeline.idle_arguments()
    return warnings


def behind_row(session: Session, arrival: int, width: int) -> Line:
    """Return the row of an attempt that a rule counts, with what became of it."""
    attempt = session.view.run.store.attempts[arrival]
    retry = int(session.view.superseded_at[arrival])
    if retry < session.position:
        fate = (f", retried at {retry + 1:,}", "flip")
    else:
        fate = (f", {duration(attempt.duration)}", "dim")
    right = [(f" at {arrival + 1:,}", "dim"), fate]
    if not session.is_replay:
        right = [(" retried", "flip")] if retry < session.position else [(f" {duration(attempt.duration)}", "dim")]
    left = [(f"{GLYPHS[attempt.status]} ", attempt.status), *title_spans(attempt, width - width_of(right) - 2)]
    return spread(left, right, width)


def nothing_behind(session: Session) -> list[Line]:
    files = session.rule.source_files(session.view.run.metrics)
    if files:
        return [[(file.file, "text")] for file in files[:_MOST_FILES]]
    return [[("Nothing counts against this rule so far.", "dim")]]
