"""The two lines at the top: what is shown, where the cursor is, and the counts there."""

from allure_tui.explorer.session import Session
from allure_tui.report.wrap import spread, width_of
from allure_tui.text import GLYPHS, Line, plural

_BAR = 10


def scope_line(session: Session, width: int) -> Line:
    settings = f" · {session.dialect.name} · by {session.order} · batch {session.batch:,}"
    state = [("  ", "text"), *_state(session)]
    source, room = str(session.pipeline.feed.source), max(10, width - len(settings) - width_of(state))
    return spread(
        [(source if len(source) <= room else "…" + source[1 - room :], "strong"), (settings, "dim")], state, width
    )


def _state(session: Session) -> Line:
    playhead, run = session.playhead, session.run
    speed = f" at {playhead.speed:g}×" * (playhead.speed != 1)
    place = f"arrival {playhead.position:,} of {playhead.size:,}"
    if not playhead.at_the_live_end:
        return [(f"{'▶' if playhead.playing else '‖'} {place}{'+' * session.provisional}{speed}", "accent")]
    if session.loading and run.announced:
        done = _BAR * run.files_read // run.announced
        return [
            (f"reading {run.files_read:,} of {run.announced:,} ", "text"),
            ("━" * done, "accent"),
            ("─" * (_BAR - done), "dim"),
        ]
    if session.loading or (session.rearranging and playhead.size):
        return [("reading…" if session.loading else "rearranging…", "accent")]
    return [
        ("● running" if session.running else "● live", "accent" if session.running else "dim"),
        (f" · {place}", "text"),
    ]


def counts_line(session: Session, width: int) -> Line:
    store, position = session.view.run.store, session.position
    now, before = store.counts(position), store.counts(min(session.playhead.came_from, session.view.size))
    retried, flipped = session.view.retried_and_flipped(position)
    items: list[tuple[str, int, str, str, int]] = [
        (GLYPHS[status], count, status, status, count - before[status])
        for status, count in now.items()
        if count or before[status] or status != "unknown"
    ]
    items += [("↻", retried, "retried", "flip", 0), ("⇄", flipped, "flipped", "flip", 0)]
    warnings = [(f"  {text}", "warning") for text in _warnings(session)]

    def written(words: int, zeros: bool = False, gap: int = 2) -> Line:
        line: Line = []
        for number, (glyph, count, word, role, change) in enumerate(items):
            if count or change or zeros or word == "failed":
                line.append((" " * gap * bool(line), "text"))
                line.append((f"{glyph} {count:,}{f' {word}' * (number < words)}", role if count else "dim"))
                line.append((f" ({change:+,})".replace("-", "−") * bool(change), f"{role} bold"))
        return line + warnings

    forms = [written(len(items), True, 3), written(len(items), True), *map(written, (len(items), len(items) - 2, 2, 0))]
    return next((line for line in forms if width_of(line) <= width), forms[-1])


def _warnings(session: Session) -> list[str]:
    counts = {kind: len(session.run.problems_of(kind)) for kind in ("unreadable", "pending")}
    errors = len(session.info.result.errors) if session.info.result else 0
    texts = [f"⚑ {count:,} {kind}" for kind, count in counts.items() if count]
    return texts + [f"! {plural(errors, 'run error')} (i)"] * bool(errors)
