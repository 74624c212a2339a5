"""Lend the terminal to another program."""

import subprocess

from textual.app import App, SuspendNotSupported

from allure_tui.formats.files import reason_of
from allure_tui.ui.messages import RunProgram


def lend_the_terminal(app: App[None], program: RunProgram) -> str:
    """Return what went wrong, or nothing."""
    try:
        with app.suspend():
            return _run(program)
    except SuspendNotSupported:
        return f"{program.what} needs the terminal, and this one cannot be lent."


def _run(program: RunProgram) -> str:
    """Textual resumes only if nothing is raised."""
    try:
        code = subprocess.run(program.command, check=False).returncode
    except OSError as error:
        return f"{program.what} {program.command[0]} cannot start: {reason_of(error)}."
    return f"{program.what} ended with exit code {code}." if code else ""
