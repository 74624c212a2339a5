"""Write to the standard streams: in colour and wrapped on a terminal, plain in a log.

All that a command prints leaves through here, so that it can steer neither a terminal nor a CI system.
"""

import io
import locale
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, TextIO

import click

from allure_tui.model.text import Line, inert, inert_json, sanitise_line, to_ascii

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


def is_terminal(*streams: TextIO | None) -> bool:
    """Whether all the streams lead to a terminal that can do more than print."""
    if os.environ.get("TERM", "") in ("", "dumb", "unknown"):
        return False
    return all(stream is not None and stream.isatty() for stream in streams)


def open_the_keyboard() -> io.FileIO:
    """Open the terminal on which keys are typed, for when standard input brings the results. Raises OSError."""
    with suppress(OSError):  # its own name comes first, since macOS cannot poll /dev/tty
        return io.FileIO(os.ttyname(sys.stderr.fileno()), "r+")
    return io.FileIO("/dev/tty", "r+")


def speaks_utf8() -> bool:
    """Whether both the locale and standard output take UTF-8."""
    # Python takes LANG=C for UTF-8, but a terminal that asks for C may mean it.
    asked_for_c = os.environ.get("LANG") in ("C", "POSIX") and not os.environ.get("LC_ALL")
    if asked_for_c and sys.flags.utf8_mode:
        return False
    encodings = (locale.getencoding(), getattr(sys.stdout, "encoding", "utf-8"))
    return all(name.lower().replace("-", "") == "utf8" for name in encodings)


def show(lines: Iterable[Line], ascii_only: bool = False) -> None:
    """Print lines on standard output."""
    on_terminal = is_terminal(sys.stdout)
    if on_terminal:
        lines = _wrapped(lines)
    coloured = on_terminal and not os.environ.get("NO_COLOR")
    ascii_only = ascii_only or not speaks_utf8()
    _write(_render(line, coloured, ascii_only) + "\n" for line in lines)


def show_json(pieces: Iterable[str]) -> None:
    """Print the pieces of a JSON document on standard output."""
    _write(map(inert_json, pieces))


def show_text(text: str) -> None:
    """Print text that is already safe, in UTF-8 whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    _write([text])


def show_log_commands(commands: Iterable[str], on_stderr: bool) -> None:
    """Print commands to a CI system, as only `--annotate` may. The runner reads both streams, in UTF-8."""
    text = "".join(f"{command}\n" for command in commands)
    if on_stderr and text:
        with suppress(OSError):
            click.echo(f"\n{text}".encode(), nl=False, err=True)  # a test command may have left a line open
    else:
        show_text(text)


def warn(message: str) -> None:
    """Print a message on standard error, behind the program's name."""
    try:
        click.echo(f"allure-tui: {printable(message)}", err=True)
    except OSError:  # nobody is listening, and the exit code still stands
        _discard(sys.stderr)


def printable(message: str) -> str:
    """Return the message as one line that is safe to print on standard error."""
    return _render([(message, "text")], coloured=False, ascii_only=not speaks_utf8())


def _wrapped(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines, wrapped to the terminal's width."""
    import shutil

    from allure_tui.model.text.wrap import wrap

    width = shutil.get_terminal_size().columns
    for line in lines:
        if _is_for_copying(line):
            yield line
        else:
            yield from wrap(line, width)


def _is_for_copying(line: Line) -> bool:
    """Tell whether the line is a path or part of a config. We do not wrap those, so that they copy in one piece."""
    if len(line) != 1:
        return False
    text, role = line[0]
    return role == "accent" or " " not in text.strip()


def _render(line: Line, coloured: bool, ascii_only: bool) -> str:
    """Return the line as text that is safe for a terminal and a CI log, with colour codes if wanted."""
    if not coloured:
        line = [(text, "text") for text, _ in line]
    spans = []
    for role, alike in groupby(sanitise_line(line), key=lambda span: span[1]):
        text = "".join(part for part, _ in alike)
        if ascii_only:
            text = _ascii(text)
        spans.append((text, role))
    styled = [_styled(text, role) for text, role in inert(spans) if text]
    return "".join(styled).rstrip()


def _styled(text: str, role: str) -> str:
    return click.style(text, **_STYLES[role]) if role in _STYLES else text


def _ascii(text: str) -> str:
    """Return the text with our symbols replaced, and any other character beyond ASCII written as an escape."""
    replaced = to_ascii(text.replace("…", "..."))
    return replaced.encode("ascii", "backslashreplace").decode()


def _write(pieces: Iterable[str]) -> None:
    if sys.stdout is None:
        return
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough; the exit code still stands
        _discard(sys.stdout)


def _discard(stream: TextIO) -> None:
    """Send the stream nowhere, or Python would fail to flush it on leaving, and change the exit code."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
