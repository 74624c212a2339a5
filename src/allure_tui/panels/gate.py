"""The verdict at the cursor, each rule's three values, and the reason."""

from allure_tui.explorer.session import Session
from allure_tui.gate.rules import Rule
from allure_tui.panels.panel import ListPanel, clipped
from allure_tui.replay.replay import Reading
from allure_tui.report.story import cause, false_red_sentence, headline
from allure_tui.report.wrap import spread, width_of, wrap
from allure_tui.text import Line, Span, shorten, table

_COLUMNS = ("limit", "running", "now", "final")
_ROOMY = 9
"""Rows from which blank lines can be afforded."""


def verdict_line(session: Session) -> Line:
    if not session.view.size:
        if not session.run.is_empty and not session.provisional:
            return [("INCOMPLETE", "warning"), ("  No result can be read. Press 3 to see why.", "text")]
        return [("NO VERDICT", "dim"), ("  No result has been read yet.", "text")]
    analysis = session.analysis.result
    word, role, sentence = headline(session.view, session.position, analysis and analysis.risk)
    provisional = session.provisional or session.run.problems_of("pending")
    return [(word, f"{role} bold"), (" (provisional)" if provisional else "", "dim"), (f"  {sentence}", "text")]


class GatePanel(ListPanel):
    hints = "enter e E A D x o B"

    def __init__(self, session: Session) -> None:
        self._session = session
        self._cells: list[Line] = []

    def title(self) -> Line:
        return [("Gate", "strong")]

    def note(self) -> Line:
        setup = self._session.run.setup
        if self._session.run.rules_edited:
            return [("edited here; U restores", "warning")]
        origins = {"flags": "from the flags", "config": setup.config_path, "assumed": "a what-if: no rule was given"}
        return [(origins[setup.origin], "dim")]

    def count(self) -> int:
        return len(self._session.view.run.rules)

    @property
    def target(self) -> Rule:
        return self._session.view.run.rules[self.cursor]

    def draw(self, width: int, height: int) -> list[Line]:
        titles = [(title, "dim") for title in _COLUMNS]
        header, *self._cells = table([titles, *map(self._values, self._session.view.run.rules)], ">>>>", "  ")
        gap: list[Line] = [[]] * (height >= _ROOMY + self.count())
        head = [
            *clipped([verdict_line(self._session)], width, 2 + len(gap)),
            *gap,
            spread([("rule", "dim")], header, width),
        ]
        rows = self.rows(width, max(1, height - len(head)), len(head))
        lines = [*head, *rows, *gap]
        for number, reason in enumerate(self._reasons()):
            if not number or len(wrap(reason, width)) <= height - len(lines):
                lines += clipped([reason], width, height - len(lines))
        return lines

    def row(self, index: int, width: int) -> Line:
        rule = self._session.view.run.rules[index]
        state = self._session.settled_word(rule)
        roomy = len(f"{rule.name}  fast-fail") + width_of(self._cells[index]) <= width
        tags = [
            (("  fast-fail" if roomy else " fast") * rule.fast, "accent"),
            (state and f"  {state}", "warning" if state == "settled" else "dim"),
        ]
        return spread([(rule.name, "text")], self._cells[index], width, kept=tags)

    def _values(self, rule: Rule) -> list[Span]:
        view, position = self._session.view, self._session.position
        limit = (shorten(rule.show_limit(), 18), "text")
        if not (track := view.tracks.get(rule)):
            return [limit, ("not evaluated", "warning"), ("", "dim"), ("", "dim")]

        def cell(reading: Reading, known: bool) -> Span:
            if not known:
                return "–", "dim"
            glyph, role = ("✓", "passed") if reading.passed else ("✗", "failed")
            return f"{glyph} {rule.show(reading.actual)}", role

        return [
            limit,
            cell(track.running(position), view.size > 0 and position >= view.first_boundary),
            cell(track.now(position), position > 0),
            cell(track.now(view.size), view.size > 0),
        ]

    def _reasons(self) -> list[Line]:
        session, view = self._session, self._session.view
        setup, analysis = session.run.setup, session.analysis.result
        unrun = setup.unrun_config and f"{setup.unrun_config} is code, and was not run. Press C to run it."
        idle = session.pipeline.idle_arguments() if view.size and not session.provisional else []
        lines = [[(text, "warning")] for text in (unrun, *setup.warnings, session.settlement.warning(), *idle) if text]
        if session.run.rules_assumed and analysis and view.passes_at(view.size):
            lines.append([("With this rule, ", "dim"), (false_red_sentence(analysis.risk), "text")])
        if view.breach and view.breach.position <= session.position:
            lines.append([(cause(view, view.breach), "text")])
        return [*lines, [("Running is Allure's total, which never retracts; now, a recount.", "dim")]]
