"""What is printed on leaving, so that it stays in the terminal's scrollback."""

from allure_tui.explorer.session import Session
from allure_tui.gate.verdict import judge
from allure_tui.report import verdict as report
from allure_tui.report.parts import count_span, flaky_span, scope_line
from allure_tui.text import Line
from allure_tui.ui.lines.gate import verdict_line


def parting_lines(session: Session) -> list[Line]:
    """The counts and the verdict of all that was read, wherever the playhead is."""
    if session.is_stale:
        session.take_stock()
    run = session.view.run
    if not session.view.size:
        return []
    counts = [count_span(status, count) for status, count in run.store.counts().items() if count or status == "failed"]
    if flaky := run.store.flaky_count():
        counts.append(flaky_span(flaky))
    return [scope_line(run), [(f"{text}   ", role) for text, role in counts], *_verdict(session)]


def _verdict(session: Session) -> list[Line]:
    if session.intake.loading:
        return [[("NO VERDICT", "warning"), ("  The explorer was left before it had read every result.", "text")]]
    if session.intake.running:
        return [[("NO VERDICT", "warning"), ("  The tests were stopped before their end.", "text")]]
    verdict = judge(session.view.run.snapshot())
    analysis = session.analyses.gate
    if verdict.word == "failed" or (analysis and analysis.risk.verdict.word == verdict.word == "passed"):
        line = [(text, role.split()[0]) for text, role in verdict_line(session, session.view.size)]
    else:
        line = report.verdict_line(verdict)
    if session.run.rules_edited:
        line.append((" That is with the rules as they were edited in the explorer.", "warning"))
    return [line, *report.doubt_lines(verdict)]
