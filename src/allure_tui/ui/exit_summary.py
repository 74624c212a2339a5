"""What is printed on leaving, so that it stays in the terminal's scrollback."""

from allure_tui.explorer.reruns import progress_sentence
from allure_tui.explorer.session import Session
from allure_tui.model.text import Line
from allure_tui.report.parts import count_span, flaky_span, scope_line
from allure_tui.report.story import headline
from allure_tui.report.verdict import LEFT_EARLY, TESTS_STOPPED, doubt_lines, headline_of
from allure_tui.ui.gate_text import rerun_sentence, verdict_line
from allure_tui.verdict.judge import judge


def exit_summary(session: Session, in_a_hurry: bool) -> list[Line]:
    """Return the counts and the verdict of all that was read. In a hurry, use only what is already worked out."""
    if session.is_stale and not in_a_hurry:
        session.options = session.view.options._replace(rules=session.options.rules)
        session.show(session.view_maker.make(session.latest, session.options))
    run = session.view.run
    if not session.view.size:
        return [[(text, role.split()[0]) for text, role in verdict_line(session)]] if session.view.live.tests else []
    counts = [count_span(status, count) for status, count in run.store.counts().items() if count or status == "failed"]
    if flaky := run.flaky_count():
        counts.append(flaky_span(flaky))
    lines = [scope_line(run), [(f"{text}   ", role) for text, role in counts], *_verdict(session, in_a_hurry)]
    if session.reruns.is_running:
        session.reruns.end(was_cut_short=True)
    if rerun := rerun_sentence(session):
        lines.append([(rerun, "warning")])
        lines += _progress(session)
    return lines


def _progress(session: Session) -> list[Line]:
    left = len(session.failures_left())
    failed = (test for test in session.view.run.store.survivors() if test.failing)
    mended = sum(not session.reruns.current(test).failing for test in failed)
    sentence = progress_sentence(left, mended)
    return [[(sentence, "failed" if left else "passed")]] if sentence else []


def _verdict(session: Session, in_a_hurry: bool) -> list[Line]:
    view = session.view
    analysis = session.analyses.gate
    risk = analysis.risk if analysis and analysis.view is view and not session.is_stale else None
    if view.live.running:
        return [TESTS_STOPPED.line]
    if view.live.loading or (in_a_hurry and not risk):
        return [LEFT_EARLY.line]
    verdict = risk.verdict if risk else judge(view.run)
    found = headline(view, view.size, risk) if risk or verdict.word == "failed" else headline_of(verdict)
    line = found.line
    if view.run.rules_edited:
        line.append((" This verdict uses the rules as you edited them in the explorer.", "warning"))
    return [line, *doubt_lines(verdict)]
