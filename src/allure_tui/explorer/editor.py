"""The command that opens the user's editor at a test's own frame."""

import os
import shlex

from allure_tui.errors import InputError
from allure_tui.model.attempt import Attempt
from allure_tui.rerun.pytest_command import is_of_pytest, node_id_of
from allure_tui.triage.source_files import SourceLine, failing_line

_TAKE_THE_LINE_AFTER_A_COLON = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "hx": [], "subl": [], "zed": []}


def editor_command(attempt: Attempt) -> list[str]:
    """Raises InputError."""
    place = failing_line(attempt) or _file_of(attempt)
    if place is None:
        raise InputError("No frame of this test names a file under the working directory.")
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError:
        editor = []
    if not editor:
        raise InputError(f"Set VISUAL or EDITOR to an editor, to open {place.file}:{place.line}.")

    path = os.path.abspath(place.file)  # so that no name can pass for an option
    options = _TAKE_THE_LINE_AFTER_A_COLON.get(os.path.basename(editor[0]))
    return [*editor, f"+{place.line}", path] if options is None else [*editor, *options, f"{path}:{place.line}"]


def _file_of(test: Attempt) -> SourceLine | None:
    node_id = node_id_of(test) if is_of_pytest(test) else None
    return SourceLine(node_id.partition("::")[0], 1) if node_id else None
