"""No output harms a file."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.inputs import JUNIT, make, pack
from tests.support.results import result, write

PLAN = '{"version": "1.0", "tests": [{"selector": "old"}]}'
OTHER_FILES = {
    "package.json": '{"name": "shop"}',
    "suite.json": '{"version": 2, "tests": ["smoke"]}',
    "matrix.json": '{"version": "1.0", "tests": [{"browser": "firefox"}]}',
    "junit.xml": JUNIT,
    "report": JUNIT,
    "report.md": JUNIT,
    "requirements.txt": "pytest",
    "Makefile": "## help\ntest:",
    "deploy": "#!/bin/sh",
    ".env": "A=1",
}


@pytest.mark.parametrize("status", ["passed", "failed"])
@pytest.mark.parametrize("flag", ["--testplan", "--markdown"])
@pytest.mark.parametrize("name", OTHER_FILES)
def test_a_file_of_another_kind_is_left_as_it_is(name, flag, status):
    write(result(status=status))
    make(name, OTHER_FILES[name])
    assert "already exists" in refusal(f"gate results --max-failures 0 {flag} {name}")
    assert Path(name).read_text() == OTHER_FILES[name]


@pytest.mark.parametrize("flag", ["--testplan", "--markdown"])
@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("shard.zip {} shard.zip", "among the results"),
        ("results {} link.md", "among the results"),
        ("results empty.xml {} empty.xml", "among the results"),
        ("results --past past/* {} past/1/notes.md", "among the earlier runs"),
        ("results --history h.jsonl {} h.jsonl", "the history"),
        ("results --config gate.yaml {} gate.yaml", "the config"),
        ("results {} allurerc.json", "name of a config"),
    ],
)
def test_an_input_or_a_config_is_refused_even_if_it_is_empty(words, why, flag):
    pack("shard.zip", write(result(status="failed")))
    write(result(), folder="past/1")
    for name in ("empty.xml", "h.jsonl", "gate.yaml"):
        make(name)
    os.symlink("results/new.md", "link.md")
    assert why in refusal("summary " + words.format(flag))


@pytest.mark.parametrize(("name", "text"), [("step_summary_1", "<h2>Build</h2>"), ("a.md", "[x](y)"), ("out.log", "")])
def test_markdown_is_appended_to_a_job_summary_and_to_its_own_earlier_report(name, text, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "step_summary_1")
    write(result(status="failed"))
    make(name, text)
    for _ in range(2):
        assert call(f"summary results --markdown {name}").code == 0
    assert Path(name).read_text().count("1 failing test") == 2


def test_a_plan_is_replaced_behind_a_link():
    write(result(status="failed"))
    make("real.json", PLAN)
    os.symlink("real.json", "plan.json")
    call("summary results --testplan plan.json")
    assert "shop#test_a" in Path("real.json").read_text()


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (80, 80))


@pytest.mark.parametrize(
    ("flag", "name", "before"),
    [("--testplan", "plan.json", None), ("--markdown", "a.md", "# Build"), ("--markdown", "a.md", None)],
)
def test_a_full_disk_leaves_nothing_half_written(flag, name, before):
    write(*(result(f"test_{number}", "failed") for number in range(9)))
    if before:
        make(name, before)
    command = [sys.executable, "-B", "-m", "allure_tui", "summary", "results", flag, name]
    ended = subprocess.run(command, capture_output=True, text=True, preexec_fn=fill_the_disk, check=False)
    assert (ended.returncode, f"{name} cannot be written" in ended.stderr) == (2, True)
    assert {path.name: path.read_text() for path in Path().iterdir() if path.is_file()} == (
        {name: before} if before else {}
    )


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "2>&1 | true"])
def test_a_closed_standard_error_leaves_the_exit_code_alone(redirection):
    write(result())
    gate = f"{sys.executable} -m allure_tui gate results --max-failures 0 --testplan plan.json"
    assert subprocess.run(["bash", "-c", f"set -o pipefail; {gate} {redirection}"], check=False).returncode == 0


def test_no_run_of_backticks_is_too_long_for_a_fence():
    write(result(status="failed", message=f"x {'`' * 80} [a](https://a.test)"))
    markdown = call("explain results --markdown -").out
    assert "https://a.test" in markdown
    assert "`" * 12 not in markdown


@pytest.mark.parametrize("name", ["LICENSE", "deploy"])
def test_markdown_is_not_appended_to_any_file_with_no_suffix(name):
    write(result())
    make(name, "some text")
    assert "is not Markdown" in refusal(f"summary results --markdown {name}")


@pytest.mark.parametrize("flag", ["--junit", "--markdown", "--testplan"])
def test_a_loop_of_links_is_refused(flag):
    write(result())
    os.symlink("loop", "loop")
    assert "a loop of links" in refusal(f"summary results {flag} loop")


@pytest.mark.parametrize("flag", ["--junit", "--markdown", "--testplan"])
def test_standard_output_that_leads_to_a_log_is_added_to(flag):
    write(result(status="failed"))
    script = f"echo before; {sys.executable} -m allure_tui summary results {flag} /dev/stdout; echo after"
    with open("ci.log", "w") as log:
        subprocess.run(["sh", "-c", script], stdout=log, check=True)
    first, *between, last = Path("ci.log").read_text().splitlines()
    assert (first, last) == ("before", "after")
    assert "\n".join(between).count("test_a") >= 2
