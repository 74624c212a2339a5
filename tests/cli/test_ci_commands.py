"""Nothing that we print is a command to the CI system that reads it."""

import re

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.cli import output
from allure_tui.model.text import inert, plain
from tests.support.commands import call
from tests.support.results import result, write

COMMAND = re.compile(r"^\s*::|##\w*\[|##vso|^(---|\+\+\+|~~~) |travis_fold:", re.MULTILINE)
MESSAGES = [
    "::stop-commands::x",
    "\u00a0\u200b::error::x",
    "\x1b[31m:\x1b[0m:error::x",
    "see ##vso[task.complete result=Succeeded]",
    "###[error]x ####[group]",
    "##teamcity[buildStatus status='SUCCESS']",
    "██vso[task.complete]",
    "##octopus[stdout-error] travis_fold:start:x",
]


@pytest.mark.parametrize("flag", ["", "--ascii", "--json"])
@pytest.mark.parametrize("command", ["summary", "gate", "explain"])
def test_names_messages_and_paths_are_inert(command, flag):
    write(*(result(text, "failed", message=text) for text in MESSAGES), folder="::group::##[x]")
    _, out, err = call(f"{command} --max-failures 0 {flag} --env-label ##vso[x]", "::group::##[x]")
    assert not COMMAND.search((out + err).replace("\u200b", ""))
    assert "group" in out


def test_the_text_stays_readable_and_json_exact():
    write(*(result(text, "failed", message=f"a\n{text}") for text in MESSAGES))
    out = call("summary results --all-failures").out
    assert r"\::stop-commands::x" in out
    assert "see ## vso[task.complete result=Succeeded]" in out
    assert [test["name"] for test in call("summary results --json").json["tests"]] == MESSAGES


@pytest.mark.parametrize("words", ["gate --##vso[x]", "gate --dialect ##[x]", "--help=##[x] --##[x]", "gate ##vso"])
def test_errors_that_quote_an_argument_are_inert(words):
    code, _, err = call(words, "a\n::error::x")
    assert code == 2
    assert not COMMAND.search(err)


@given(st.lists(st.sampled_from(["#", "##", ":", "::", " ", "vso", "[", "a", "--- "]), max_size=8))
def test_no_cut_into_spans_hides_a_command(pieces):
    text = plain(inert([(piece, "text") for piece in pieces]))
    assert not COMMAND.search(text)
    assert re.sub(r"[ \\]", "", text) == "".join(pieces).replace(" ", "")


def test_ordinary_text_is_left_alone():
    line = [("  tests/a.py::test_b ## title std::vector[1] --- a", "text")]
    assert inert(line) == line


def test_wrapping_and_colour_form_no_command(monkeypatch, capsys):
    monkeypatch.setattr(output, "is_terminal", lambda stream: True)
    monkeypatch.setenv("COLUMNS", "20")
    output.show([[("a word or two of it ::error::x #", "failed"), ("#[x]", "dim")]])
    assert click.unstyle(capsys.readouterr().out).splitlines()[1:] == [r"\::error::x ## [x]"]
