"""Make the files and archives that a CI job leaves about, and judge them."""

import subprocess
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from allure_tui.inputs import reader
from tests.support.commands import call

JUNIT = '<testsuite><testcase classname="c" name="x"><failure message="m"/></testcase></testsuite>'


def make(name, text=""):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return name


def pack(name, *paths):
    """A zip, or else a plain tar, of these files and of the files in these folders."""
    files = []
    for path in map(Path, paths):
        files += sorted(path.iterdir()) if path.is_dir() else [path]
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as packing:
            for file in files:
                packing.write(file)
    else:
        with tarfile.open(name, "w") as packing:
            for file in files:
                packing.add(file)
    return name


@contextmanager
def pipe_of(file):
    """The path of a pipe that brings the file, as a shell's `<(cat FILE)` makes it."""
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE) as cat:
        yield f"/dev/fd/{cat.stdout.fileno()}"


def use_workers(monkeypatch):
    """Have three cores read as few as 30 files, in many small batches."""
    monkeypatch.setattr(reader, "BATCH_FILES", 7)
    monkeypatch.setattr(reader, "_cores", lambda: 3)
    monkeypatch.setattr(reader, "FILES_PER_CORE", 10)


def gate(*arguments):
    return call("gate --json --max-failures 0", *arguments)
