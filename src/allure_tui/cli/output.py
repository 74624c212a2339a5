"""Write to the standard streams: in colour and wrapped on a terminal, plain in a log.

All that a command prints leaves through here, so that it can steer neither a terminal nor a CI system.
"""

import locale
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import click

from allure_tui.run.run import Run
from allure_tui.text import Line, inert, inert_json, plain, sanitise, to_ascii

_STYLES: dict[str, dict[str, Any]] = {
    "passed": {"fg": "green"},
    "failed": {"fg": "red"},
    "broken": {"fg": "yellow"},
    "unknown": {"fg": "magenta"},
    "warning": {"fg": "yellow"},
    "accent": {"fg": "cyan"},
    "flip": {"fg": "magenta"},
    "strong": {"bold": True},
    "dim": {"dim": True},
}
_PROGRESS_AFTER_SECONDS = 0.3


def is_terminal(*streams: Any) -> bool:
    capable = os.environ.get("TERM", "dumb") not in ("", "dumb", "unknown")
    return capable and all(stream is not None and stream.isatty() for stream in streams)


def speaks_utf8() -> bool:
    # Python takes LANG=C for UTF-8, but a terminal that asks for C may mean it.
    asked_for_c = sys.flags.utf8_mode and not os.environ.get("LC_ALL") and os.environ.get("LANG") in ("C", "POSIX")
    encodings = (locale.getencoding(), getattr(sys.stdout, "encoding", "utf-8"))
    return not asked_for_c and all(name.lower().replace("-", "") == "utf8" for name in encodings)


def show(lines: Iterable[Line], ascii_only: bool = False) -> None:
    coloured = is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
    if is_terminal(sys.stdout):
        import shutil

        from allure_tui.report.wrap import wrap

        width = shutil.get_terminal_size().columns
        # Paths and configs are left to the terminal, so that they can be copied in one piece.
        lines = (row for line in lines for row in ([line] if _is_for_copying(line) else wrap(line, width)))

    ascii_only = ascii_only or not speaks_utf8()
    _write(_render(line, coloured, ascii_only) + "\n" for line in lines)


def show_json(pieces: Iterable[str]) -> None:
    _write(map(inert_json, pieces))


def printable(message: str) -> str:
    """The message as one line that is safe on standard error."""
    return _render([(message, "text")], coloured=False, ascii_only=not speaks_utf8())


def _render(line: Line, coloured: bool, ascii_only: bool) -> str:
    spans = []
    for role, alike in groupby(line, key=lambda span: span[1] if coloured else "text"):
        text = "".join(sanitise(text) for text, _ in alike)
        spans.append((_ascii(text) if ascii_only else text, role))
    return "".join(_styled(text, role) for text, role in inert(spans) if text).rstrip()


def _styled(text: str, role: str) -> str:
    return click.style(text, **_STYLES[role]) if role in _STYLES else text


def _is_for_copying(line: Line) -> bool:
    return len(line) == 1 and (line[0][1] == "accent" or " " not in plain(line).strip())


def _ascii(text: str) -> str:
    return to_ascii(text.replace("…", "...")).encode("ascii", "backslashreplace").decode()


def _write(pieces: Iterable[str]) -> None:
    try:
        if sys.stdout is not None:
            sys.stdout.writelines(pieces)
            sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough; the exit code still stands
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def warn(message: str) -> None:
    click.echo(f"allure-tui: {printable(message)}", err=True)


@contextmanager
def progress() -> Iterator[Callable[[Run], None]]:
    """A bar on standard error, if that is a terminal and the wait is long enough to notice."""
    if not is_terminal(sys.stderr):
        yield lambda run: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns()[:2], MofNCompleteColumn(), console=Console(stderr=True), transient=True
    )
    task, began = bar.add_task("Reading results"), time.monotonic()

    def update(run: Run) -> None:
        bar.update(task, completed=run.files_read, total=run.announced)
        if time.monotonic() - began > _PROGRESS_AFTER_SECONDS:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
