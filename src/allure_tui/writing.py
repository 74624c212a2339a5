"""Write a file whole or not at all. The functions that write raise OSError."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_STANDARD_STREAMS = (1, 2)
_DESCRIPTORS = (Path("/dev/fd"), Path("/proc/self/fd"))


def is_a_stream(file: Path) -> bool:
    """Whether it is a device, a pipe, or a file that we were given open, as /dev/stdout is after `> ci.log`."""
    return _descriptor_of(file) is not None or (file.exists() and not (file.is_file() or file.is_dir()))


def _descriptor_of(file: Path) -> int | None:
    """Return the descriptor that it names, or that of the standard stream which leads to it."""
    named = [int(file.name)] if file.parent in _DESCRIPTORS and file.name.isdecimal() else []
    for descriptor in (*named, *_STANDARD_STREAMS):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), file.stat()):
                return descriptor
    return None


def _write_to_stream(file: Path, text: str) -> None:
    """To open a log again would write over it, so its own descriptor is used."""
    descriptor = _descriptor_of(file)
    with open(file if descriptor is None else os.dup(descriptor), "w", encoding="utf-8") as stream:
        stream.write(text)


def replace_file(file: Path, text: str) -> None:
    """Replace the file in one step, so that neither a reader nor a full disk meets half of it."""
    if is_a_stream(file):
        _write_to_stream(file, text)
        return
    target = file.resolve()
    draft = target.with_name(f".allure-tui-{os.getpid()}.tmp")
    try:
        draft.write_text(text, "utf-8")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def append_paragraph(file: Path, text: str) -> None:
    """Append the text, or leave the file as it was. It stays the same file, since a CI runner may hold it open."""
    if is_a_stream(file):
        _write_to_stream(file, text)
        return
    existed = file.exists()
    size = file.stat().st_size if existed else 0
    try:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(f"\n{text}" if size else text)
    except OSError:
        if not existed:
            file.resolve().unlink(missing_ok=True)
        elif file.is_file() and file.stat().st_size > size:
            os.truncate(file, size)
        raise
