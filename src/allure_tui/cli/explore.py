"""The `explore` command, which is the default."""

import os
import sys
from collections.abc import Collection
from contextlib import ExitStack

from allure_tui.cli.output import is_terminal, open_the_keyboard
from allure_tui.cli.request import Request
from allure_tui.inputs.pipes import is_standard_input
from allure_tui.model.errors import InputError


def explore(request: Request, cleanup: ExitStack, command_names: Collection[str]) -> int:
    """Open the explorer or, where no screen can be drawn, print the summary. Returns the exit code."""
    _refuse_misplaced_command(request, command_names)
    if request.as_json or not _can_draw_a_screen(request):
        from allure_tui.cli.summary import summary

        return summary(request, cleanup, for_explorer=True)

    from allure_tui.cli.screen import open_explorer

    return open_explorer(request, cleanup)


def _can_draw_a_screen(request: Request) -> bool:
    if not is_terminal(sys.stdout, sys.stderr):
        return False
    if not any(map(is_standard_input, request.results)):
        return is_terminal(sys.stdin)
    try:
        open_the_keyboard().close()
    except OSError:
        return False
    return True


def _refuse_misplaced_command(request: Request, command_names: Collection[str]) -> None:
    """Raise InputError if a command's name came late, and so was taken for results."""
    for word in request.results:
        if word in command_names and not os.path.exists(word):
            raise InputError(f"{word} does not exist. A command comes first: allure-tui {word} …")
