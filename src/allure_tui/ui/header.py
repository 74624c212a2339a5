"""The two lines at the top: what is shown, where the playhead is, and the counts there."""

import time
from typing import ClassVar, NamedTuple

import numpy as np

from allure_tui.explorer.session import Session
from allure_tui.model.dialects import ALLURE3
from allure_tui.model.text import GLYPHS, Line, Span, plural
from allure_tui.model.text.lines import FLAKY
from allure_tui.model.text.wrap import spread, width_of
from allure_tui.report.parts import age_span, grouping_of
from allure_tui.report.story import order_in_words
from allure_tui.ui.base.line_view import LineView
from allure_tui.ui.base.state import THE_RUN, Followed, State

_BAR_CELLS = 10
_LEAST_ROOM_FOR_SOURCE = 10


class _Count(NamedTuple):
    glyph: str
    number: int
    word: str
    role: str
    change: int = 0


class Header(LineView):
    FOLLOWS: ClassVar[Followed] = (*THE_RUN, State.elapsed)

    def prepare(self) -> int:
        return 2

    def row(self, index: int) -> Line:
        return (_scope_line, _counts_line)[index](self.session, self.row_width)


def _scope_line(session: Session, width: int) -> Line:
    order, batch, _, _ = session.options
    grouping = grouping_of(session.view.run)
    settings = "" if grouping == ALLURE3.name else f" · {grouping}"
    if session.is_replay:
        settings += f" · by {order_in_words(order, session.view.run)} · batch {batch:,}"
    else:
        settings += f" · {plural(sum(session.view.run.store.counts().values()), 'test')}"
    way_back = [("another run: q goes back · ", "accent")] if session.is_nested else []
    state = [("  ", "text"), *way_back, *_state(session)]
    source = str(session.pipeline.feed.source)
    room = max(_LEAST_ROOM_FOR_SOURCE, width - len(settings) - width_of(state))
    if len(source) > room:
        source = "…" + source[1 - room :]
    return spread([(source, "strong"), (settings, "dim")], state, width)


def _state(session: Session) -> Line:
    playhead = session.playhead
    live = session.view.live
    place = f"result {playhead.position:,} of {playhead.size:,}"
    if not playhead.at_the_live_end:
        sign = "▶" if playhead.playing else "‖"
        more_to_come = "+" if live.provisional else ""
        speed = "" if playhead.speed == 1 else f" at {playhead.speed:g}×"
        return [(f"{sign} {place}{more_to_come}{speed}", "accent")]
    if live.loading:
        return _progress(session.view.run.files_read, session.view.run.announced)
    if session.view.options[:3] != session.options[:3]:
        return [("rearranging…", "accent")]
    return [_freshness(session), (f" · {place}" if session.is_replay else "", "text")]


def _freshness(session: Session) -> Span:
    live = session.view.live
    if live.tests and live.running:
        minutes, seconds = divmod(int(time.monotonic() - live.tests.started), 60)
        return f"● running for {minutes}:{seconds:02}", "accent"
    if session.tests_are_running:
        return "● live", "accent"
    if session.view.ended:
        return age_span(session.view.ended)
    return "ran at an unknown time" if session.view.size else "watching", "dim"


def _progress(read: int, found: int) -> Line:
    if not found:
        return [("reading…", "accent")]
    done = _BAR_CELLS * read // found
    return [(f"reading {read:,} of {found:,} ", "text"), ("━" * done, "accent"), ("─" * (_BAR_CELLS - done), "dim")]


def _counts_line(session: Session, width: int) -> Line:
    """Return the counts. To make them fit, shrink the gaps, then drop the zeros, and then the words."""
    counts = _counts(session)
    mending = _mending(session)
    warnings = [(f"  {text}", "warning") for text in _warnings(session)]
    not_zero = [count for count in counts if count.number or count.change or count.word == "failed"]
    forms = [_written(counts, len(counts), gap=3), _written(counts, len(counts))]
    forms += [_written(not_zero, words) for words in range(len(not_zero), -1, -1)]
    fitting = (form for form in forms if width_of(mending + form + warnings) <= width)
    return mending + next(fitting, forms[-1]) + warnings


def _mending(session: Session) -> Line:
    """After a rerun, return how many failures are left, and a label for the counts that follow."""
    causes = session.analyses.causes
    left = len(causes.left)
    mended = len(causes.mended)
    if not causes.has_reruns or not (left or mended):
        return []
    counts = [_Count(GLYPHS["failed"], left, "left", "failed"), _Count(GLYPHS["passed"], mended, "mended", "passed")]
    now = _written(counts, len(counts)) if left else [(f"{GLYPHS['passed']} {mended:,} mended, none left!", "passed")]
    return [*now, (" · original run: ", "dim")]


def _counts(session: Session) -> list[_Count]:
    view = session.view
    now = view.run.store.counts(session.position)
    before = view.run.store.counts(min(session.playhead.came_from, view.size))
    counts = [
        _Count(GLYPHS[status], number, status, status, number - before[status])
        for status, number in now.items()
        if status != "unknown" or number or before[status]
    ]
    retried = int(np.count_nonzero(view.retried(session.position)))
    flaky = _Count(FLAKY, view.run.flaky_count(session.position), "flaky", "flip")
    counts += [flaky, _Count("↻", retried, "retried", "flip")]
    if session.shows_flips:
        flipped = int(np.count_nonzero(view.flipped(session.position)))
        counts.append(_Count("⇄", flipped, "changed", "flip"))
    return counts


def _written(counts: list[_Count], words: int, gap: int = 2) -> Line:
    """Write the counts in one line. Only the first `words` counts get their word."""
    line: Line = []
    for place, count in enumerate(counts):
        word = f" {count.word}" if place < words else ""
        if place:
            line.append((" " * gap, "text"))
        line.append((f"{count.glyph} {count.number:,}{word}", count.role if count.number else "dim"))
        if count.change:
            line.append((f" ({count.change:+,})".replace("-", "−"), f"{count.role} bold"))
    return line


def _warnings(session: Session) -> list[str]:
    warnings = []
    for kind in ("unreadable", "pending"):
        if problems := session.view.run.problems_of(kind):
            warnings.append(f"⚑ {len(problems):,} {kind}")
    findings = session.analyses.findings
    if findings and findings.errors_outside_tests:
        warnings.append(f"! {plural(findings.errors_outside_tests, 'other error')} (2)")
    return warnings
