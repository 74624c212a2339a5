"""Call the command line in this process."""

import json
from typing import NamedTuple

from click.testing import CliRunner

from allure_tui.cli.main import cli


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return {finding["code"]: finding for finding in self.json["findings"]}


def call(words, *more, stdin=None):
    """`words` are split at spaces. A traceback fails the test."""
    arguments = [*words.split(), *map(str, more)]
    ended = CliRunner().invoke(cli, arguments, stdin, catch_exceptions=False, prog_name="allure-tui")
    return Ended(ended.exit_code, ended.stdout, ended.stderr)


def counts(words="results", *more):
    return {status: count for status, count in call(f"summary --json {words}", *more).json["counts"].items() if count}


def refusal(words, *more):
    """The message of a command that must exit 2."""
    code, out, err = call(words, *more)
    assert (code, out) == (2, "")
    return err
