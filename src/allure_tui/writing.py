"""Write a file whole or not at all. Both functions raise OSError."""

import os
import shutil
from pathlib import Path


def replace_file(file: Path, text: str) -> None:
    """Replace the file in one step, so that neither a reader nor a full disk meets half of it."""
    if file.exists() and not file.is_file():  # such as /dev/stdout
        file.write_text(text, "utf-8")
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
