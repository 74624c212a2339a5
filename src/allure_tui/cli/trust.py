"""Ask once whether a config that is code may run. Only `explain` and the explorer ask, so no gate depends on it."""

import sys

import click
from msgspec import structs

from allure_tui.cli.output import is_terminal, warn
from allure_tui.cli.request import Request
from allure_tui.explorer.settings import remember_trust, remembered_trust
from allure_tui.verdict.config.file import find_config, is_code, trust_question


def with_trusted_config(request: Request, may_ask: bool) -> Request:
    """Return the request with the script that was found as its config, if the user has agreed to that."""
    script = None if request.config else find_config()
    if not script or not is_code(script):
        return request
    may_run = remembered_trust(script)
    if may_run is None and may_ask and is_terminal(sys.stdin, sys.stdout, sys.stderr):
        may_run = click.confirm(trust_question(script), err=True)
        if not remember_trust(script, may_run):
            warn("The answer could not be saved, so you will be asked again.")
    if not may_run:
        return request
    return structs.replace(request, config=script)
