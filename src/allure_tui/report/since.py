"""Since when something has failed, and what changed then."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from allure_tui.history.record import THIS_RUN, PastRun
from allure_tui.model.text import Line, Span
from allure_tui.report.parts import address_span
from allure_tui.report.section import Quoted, heading

if TYPE_CHECKING:
    from allure_tui.history.since import Since

_MOST_CHANGES = 4
_MOST_IN_FULL = 50


def run_title(run: PastRun) -> str:
    return f"{THIS_RUN} ({run.build.name})" if run.name == THIS_RUN and run.build.name else run.title


def since_line(since: "Since", word: str = "since") -> Line:
    """Return a line such as "since nightly #414 · taxlib 2.3.1 → 3.0.0"."""
    line: Line = [(f"{word} ", "dim"), (Quoted(run_title(since.first)), "text"), (_or_earlier(since), "dim")]
    for change in _changes(since, _MOST_CHANGES):
        line += [(" · ", "dim"), (Quoted(change), "accent")]
    return line


def since_lines(since: "Since") -> Iterator[Line]:
    """Yield the line that says since when, and the link of that build if it is an earlier one."""
    yield since_line(since)
    if since.first.build.url and since.first.name != THIS_RUN:
        yield [address_span(since.first.build.url)]


def since_section(since: "Since | None") -> list[Line]:
    """Return the first run that failed and the last that passed, with their links and all that changed."""
    if since is None:
        return []
    lines = [*heading("Since when"), *_run_lines("first failed in", since.first, _or_earlier(since))]
    if since.last_good:
        lines += _run_lines("last passed in", since.last_good)
    for number, change in enumerate(_changes(since, _MOST_IN_FULL)):
        lines.append([_label("" if number else "what changed"), (change, "accent")])
    return lines


def _run_lines(label: str, run: PastRun, remark: str = "") -> Iterator[Line]:
    yield [_label(label), (run_title(run), "text"), (remark, "dim")]
    if run.build.url:
        yield [_label(""), address_span(run.build.url)]


def _label(text: str) -> Span:
    return f"  {text:<17}", "dim"


def since_document(since: "Since | None") -> dict[str, Any] | None:
    if since is None:
        return None
    return {
        "first": run_document(since.first),
        "last_good": since.last_good and run_document(since.last_good),
        "changes": [change._asdict() for change in since.changes],
    }


def run_document(run: PastRun) -> dict[str, Any]:
    return {"name": run.name, "build": run.build.name or None, "url": run.build.url or None}


def _or_earlier(since: "Since") -> str:
    return "" if since.last_good else ", its first known run"


def _changes(since: "Since", most: int) -> list[str]:
    changes = list(map(str, since.changes[:most]))
    if len(since.changes) > most:
        changes.append(f"{len(since.changes) - most:,} more")
    builds = (since.last_good.build, since.first.build) if since.last_good else ()
    return changes + [f"{file} cannot be read" for build in builds for file in build.unreadable[:1]]
