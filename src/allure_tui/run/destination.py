"""Write a file whole or not at all, and never over an input, a config or a file of another kind."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from allure_tui.formats.files import opened, read_json, read_text, reason_of
from allure_tui.model.attempt import MERGED_SUITE
from allure_tui.model.errors import InputError, Unreadable
from allure_tui.model.fields import record, records
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.file import is_config_name

_STANDARD_STREAMS = (1, 2)
_DESCRIPTORS = (Path("/dev/fd"), Path("/proc/self/fd"))

_START_OF_A_REPORT = 100
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_OUR_HEADING = re.compile(r"^## (. (PASSED|FAILED|INCOMPLETE|\S+ failing)|⚠️ |No failing test|Trends)", re.MULTILINE)
_DATA_OR_CODE = re.compile(r"\s*(#!|\{|\[\s*[{\"\]]|<\?xml|<test)|(?s:.*)\0")
_JOB_SUMMARIES = ("GITHUB_STEP_SUMMARY", "GITEA_STEP_SUMMARY", "FORGEJO_STEP_SUMMARY")


def is_a_stream(file: Path) -> bool:
    """Tell whether the path is a device, a pipe or an open file of ours, like /dev/stdout after `> ci.log`."""
    return _descriptor_of(file) is not None or (file.exists() and not (file.is_file() or file.is_dir()))


def _descriptor_of(file: Path) -> int | None:
    """Return our open descriptor for the file, if the path names one or a standard stream leads to the file."""
    named = [int(file.name)] if file.parent in _DESCRIPTORS and file.name.isdecimal() else []
    for descriptor in (*named, *_STANDARD_STREAMS):
        with suppress(OSError):
            if os.path.samestat(os.fstat(descriptor), file.stat()):
                return descriptor
    return None


def _write_to_stream(file: Path, text: str) -> None:
    """Write to a stream through its open descriptor, if it has one. Opening a log again would overwrite it."""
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


class OutputKind(NamedTuple):
    """A kind of output."""

    name: str
    describes: Callable[[Path], bool]
    """Tells whether a regular file that is not empty holds this kind of output. Raises Unreadable."""

    def is_kind_of(self, file: Path) -> bool:
        try:
            return file.is_file() and self.describes(file)
        except Unreadable:
            return False


def _is_a_test_plan(file: Path) -> bool:
    plan = record(read_json(str(file)))
    if plan.keys() != {"version", "tests"} or plan["version"] != "1.0":
        return False
    tests = records(plan["tests"])
    return tests == plan["tests"] and all(test.keys() <= {"id", "selector"} for test in tests)


def _is_markdown(file: Path) -> bool:
    """Tell whether the file is Markdown.

    Any text is valid Markdown, so this goes by its suffix, by a heading of ours, or by its being a CI's job summary.
    """
    text = read_text(str(file))
    if _DATA_OR_CODE.match(text):
        return False
    summaries = (os.environ[name] for name in _JOB_SUMMARIES if name in os.environ)
    is_a_job_summary = os.path.realpath(file) in map(os.path.realpath, summaries)
    return file.suffix.lower() in _MARKDOWN_SUFFIXES or is_a_job_summary or bool(_OUR_HEADING.search(text))


def _is_our_junit_report(file: Path) -> bool:
    """Tell whether we wrote this JUnit report. A runner's own may be the only record of its run, and must stay."""
    with opened(str(file), sys.maxsize) as stream:
        return f'<testsuite name="{MERGED_SUITE}" '.encode() in stream.read(_START_OF_A_REPORT)


JUNIT = OutputKind("a JUnit report from allure-tui", _is_our_junit_report)
TEST_PLAN = OutputKind("a test plan", _is_a_test_plan)
MARKDOWN = OutputKind("Markdown", _is_markdown)


def check_destination(file: Path, kind: OutputKind, pipeline: Pipeline) -> None:
    """Raise InputError unless output of that kind may go to the file."""
    if is_a_stream(file):
        return
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} cannot be written: name a file in a folder that exists.")
    target = Path(os.path.realpath(file))
    if target.is_symlink():
        raise InputError(f"{file} cannot be written: it is a loop of links.")
    for folder in pipeline.feed.source.folders():
        holds_it = Path(folder.path).resolve() in (target.parent, file.parent.resolve())
        if holds_it and not folder.only:
            raise InputError(
                f"{file} would be among the results, and allure-tui never writes there. Name another folder."
            )
    if kind is JUNIT and any(target.is_relative_to(os.path.realpath(top)) for top in pipeline.feed.source.searched):
        raise InputError(f"{file} would be read as a result the next time. Name a folder outside the RESULTS.")
    for what, path in _inputs(pipeline):
        if Path(os.path.realpath(path)) in (target, target.parent):
            raise InputError(f"{file} is {what}, so {kind.name} is not written to it. Name another file.")
    if is_config_name(target.name):
        raise InputError(f"{file} has the name of a config, so {kind.name} is not written to it. Name another file.")
    if file.is_file() and file.stat().st_size and not kind.is_kind_of(file):
        raise InputError(f"{file} already exists, and is not {kind.name}. Name another file, or remove that one.")


def _inputs(pipeline: Pipeline) -> Iterator[tuple[str, str]]:
    """Yield what each input is, and its path."""
    setup = pipeline.setup
    for path in pipeline.feed.source.paths():
        yield "among the results", path
    for path in pipeline.earlier_runs():
        yield "among the earlier runs", path
    if history := setup.config.history_path:
        yield "the history", history
    if setup.config_path:
        yield "the config", setup.config_path


@contextmanager
def writing_to(file: Path) -> Iterator[None]:
    """Turn an OSError into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{file} cannot be written: {reason_of(error)}.") from None
