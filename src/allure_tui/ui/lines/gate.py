"""The gate on the screen: the verdict at the playhead, each rule's three values, and the reason."""

from typing import NamedTuple

from allure_tui.explorer.session import Session
from allure_tui.gate.rules import Rule
from allure_tui.replay.track import Reading
from allure_tui.report.parts import title_spans
from allure_tui.report.story import cause, false_red_sentence, headline
from allure_tui.text import GLYPHS, Line, Span, duration, shorten, table
from allure_tui.text.wrap import fit, spread, width_of, wrap

_COLUMNS = ("limit", "running", "now", "final")
_ROWS_TO_AFFORD_BLANKS = 9
"""Besides one for each rule."""
_VERDICT_ROWS = 2
_MOST_WARNING_ROWS = 4
_MOST_FILES = 100


class GateText(NamedTuple):
    rows: list[Line]
    first_rule: int
    """The row of the first rule."""


def verdict_line(session: Session, position: int | None = None) -> Line:
    """At the playhead, unless a position is given."""
    if not session.view.size:
        if session.run.is_empty or session.intake.provisional:
            return [("NO VERDICT", "dim"), ("  No result has been read yet.", "text")]
        return [("INCOMPLETE", "warning"), ("  No result can be read. Press 3 to see why.", "text")]
    analysis = session.analyses.gate
    risk = analysis.risk if analysis else None
    word, role, sentence = headline(session.view, session.position if position is None else position, risk)
    provisional = session.intake.provisional or session.run.problems_of("pending")
    return [(word, f"{role} bold"), (" (provisional)" if provisional else "", "dim"), (f"  {sentence}", "text")]


def settled_mark(settled: bool | None) -> Line:
    if settled is None:
        return []
    return [(" settled", "warning")] if settled else [(" provisional", "dim")]


def gate_title(session: Session) -> Line:
    setup = session.run.setup
    origins = {"flags": "from the flags", "config": setup.config_path, "assumed": "a what-if: no rule was given"}
    origin = ("edited here; U restores", "warning") if session.run.rules_edited else (origins[setup.origin], "dim")
    return [("Gate", "strong"), (" ─ ", "border"), origin]


def gate_text(session: Session, width: int, height: int) -> GateText:
    return _with_the_replay(session, width, height) if session.shows_the_replay else _of_the_run(session, width)


def rows_needed(session: Session, width: int, roomy: bool) -> int:
    """It does not follow the verdict's length, so that the pane keeps still while that changes."""
    rules = len(session.view.run.rules)
    if session.shows_the_replay:
        return rules + 8 if roomy else max(5, rules + 3)
    return _VERDICT_ROWS + rules + len(_warning_rows(session, width))


def _of_the_run(session: Session, width: int) -> GateText:
    """The verdict, each rule's limit and value, and the warnings."""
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
    """The verdict and every rule's three values, and as much of the reasons as there is room for."""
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


def clipped(lines: list[Line], width: int, height: int) -> list[Line]:
    """Wrapped, with an ellipsis if that takes too many rows."""
    rows = [row for line in lines for row in wrap(line, width)]
    if 0 < height < len(rows):
        rows[height - 1] = fit([*rows[height - 1], (" …", "dim")], width)
    return rows[: max(0, height)]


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
        cell(track.now(view.size), known=view.size > 0),
    ]


def _reasons(session: Session) -> list[Line]:
    """The most important first."""
    view = session.view
    reasons = [[(warning, "warning")] for warning in _warnings(session)]
    analysis = session.analyses.gate
    if session.run.rules_assumed and analysis and view.passes_at(view.size):
        reasons.append([("With this rule, ", "dim"), (false_red_sentence(analysis.risk), "text")])
    if view.breach and view.breach.position <= session.position:
        reasons.append([(cause(view, view.breach), "text")])
    reasons.append([("Running is Allure's total, which never retracts; now, a recount.", "dim")])
    return reasons


def _warnings(session: Session) -> list[str]:
    setup = session.run.setup
    warnings = []
    if setup.untrusted_path:
        warnings.append(f"{setup.untrusted_path} is code, and was not run. Press C to run it.")
    warnings += setup.warnings
    if over_budget := session.settlement.warning():
        warnings.append(over_budget)
    if session.view.size and not session.intake.provisional:
        warnings += session.pipeline.idle_arguments()
    return warnings


def orders_line(session: Session, width: int) -> Line:
    """The replay's verdict in each standard order."""
    analysis = session.analyses.gate
    if not analysis:
        return [("order  …", "dim")]
    gap = "  " if width >= 76 else " "
    line = [("order", "dim")]
    for order, red in analysis.red_by_order.items():
        is_chosen = order == session.choice.order
        line.append((f"{gap}[{order}]", "strong") if is_chosen else (f"{gap}{order}", "text"))
        role = "failed" if red else "passed"
        if width > 120:
            line.append((f" {GLYPHS[role]} {'red' if red else 'green'} ", role))
        else:
            line.append((gap[1:] + GLYPHS[role], role))
    return line


def behind_row(session: Session, arrival: int, width: int) -> Line:
    """An attempt that a rule counts, and what became of it."""
    attempt = session.view.run.store.attempts[arrival]
    retry = int(session.view.superseded_at[arrival])
    if retry < session.position:
        fate = (f", retracted at {retry + 1:,}", "flip")
    else:
        fate = (f", {duration(attempt.duration)}", "dim")
    right = [(f" at {arrival + 1:,}", "dim"), fate]
    if not session.shows_the_replay:
        right = [(" retried", "flip")] if retry < session.position else [(f" {duration(attempt.duration)}", "dim")]
    left = [(f"{GLYPHS[attempt.status]} ", attempt.status), *title_spans(attempt, width - width_of(right) - 2)]
    return spread(left, right, width)


def nothing_behind(session: Session) -> list[Line]:
    files = session.rule.source_files(session.run.metrics)
    if files:
        return [[(file.file, "text")] for file in files[:_MOST_FILES]]
    return [[("Nothing counts against this rule, up to here.", "dim")]]
