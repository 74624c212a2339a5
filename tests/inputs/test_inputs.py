"""A gate passes only if everything that was named gave results."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.inputs import JUNIT, gate, make, pack
from tests.support.results import result, write, write_config

CUCUMBER = json.dumps([{"keyword": "Funktionalität", "elements": [{"name": "pay"}]}])
METRICS = json.dumps([{"id": "1", "key": "p95", "value": 1, "start": 1, "stop": 2}])


@pytest.fixture(autouse=True)
def good_shard(own_surroundings):
    write(result("cart"), folder="art/s1")


def empty(*arguments):
    """The inputs that make the gate incomplete."""
    ended = gate(*arguments)
    files = ended.findings.get("empty-input", {"files": []})["files"]
    assert ended.code == (3 if files else 0)
    return files


@pytest.mark.parametrize(
    ("argument", "named", "reason"),
    [
        ("hollow", "hollow", "holds no results"),
        ("h*w", "hollow", "holds no results"),
        ("leftovers", "leftovers", "holds no results"),
        ("hollow.zip", "hollow.zip", "holds no results"),
        ("h*.tar", "hollow.tar", "holds no results"),
        ("other-*", "other-*", "matches nothing"),
        ("leftovers/*", "leftovers/*", "nothing that it matches"),
        ("hollow/**", "hollow/**", "nothing that it matches"),
        ("art/s{1,9}", "art/s9", "does not exist"),
        ("{art,other}/s*", "other/s*", "matches nothing"),
        ("dang*", "dangling", "a link to nothing"),
    ],
)
def test_an_input_with_no_results_makes_the_gate_incomplete(argument, named, reason):
    write(folder="hollow")
    pack("hollow.zip")
    pack("hollow.tar")
    make("leftovers/a-container.json", "{}")
    make("leftovers/executor.json", "{}")
    Path("dangling").symlink_to("gone")

    assert empty("art/s1", argument) == [named]
    text = call("gate --max-failures 0 art/s1", argument).out
    assert reason in text
    assert "pass --allow-empty" in text
    assert gate("art/s1", argument, "--allow-empty").code == 0


def test_a_missing_path_is_an_error_unless_allowed():
    assert "gone does not exist. To judge the rest, pass --allow-empty" in refusal("summary art/s1 gone")
    assert gate("art/s1", "gone", "--allow-empty").code == 0


@pytest.mark.parametrize("flag", ["", "--allow-empty"])
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("gone", "gone does not exist"),
        ("none-* other-*", "Nothing matches none-* other-*"),
        ("log.txt", "log.txt is not a test report"),
        ("s2.7z", "a kind that allure-tui cannot open"),
        ("art/s1/*", "pass the folder"),
        ("*.out", "junit.out is a report that"),
    ],
)
def test_no_results_at_all_is_an_error(arguments, words, flag):
    make("log.txt")
    make("s2.7z")
    make("junit.out", JUNIT)
    assert words in refusal(f"gate --max-failures 0 {arguments} {flag}")


def test_each_directory_of_the_config_must_give_results():
    write_config(resultsDir=["art/s1", "more/*"])
    assert empty() == ["more/*"]


@pytest.mark.parametrize(
    "arguments",
    ["art art/s1", "art/s1 art/s1/ link", "art/s1 perf", "art/s1 art/s1/*", "art/s1 art/s1/00001-result.json"],
)
def test_an_input_that_loses_nothing_is_not_empty(arguments):
    Path("link").symlink_to("art/s1")
    make("perf/a-perf.json", METRICS)
    assert empty(*arguments.split()) == []


def test_a_parent_is_read_whole_though_one_of_its_shards_is_named_too():
    write(result("pay", "failed"), folder="art/s2")
    make("art/performance.json", METRICS)
    assert gate("art", "art/s1").json["rules"][0]["files"] == ["art/s2/00001-result.json"]


@pytest.mark.parametrize("pattern", ["art/**", "art/**/", "art/**/*", "**"])
def test_a_whole_tree_needs_results_only_in_its_shards(pattern):
    write(result("pay"), folder="art/ui/allure-results")
    make("art/s1/attachments/a.png")
    make("art/ui/logs/run.log")
    write(folder="art/screenshots")
    pack("art/logs.zip", "art/ui/logs")
    assert empty(pattern) == []
    make("art/s2/logs/crash.log")
    write(folder="art/api/allure-results")
    assert empty(pattern) == ["art/api/allure-results", "art/s2"]


@pytest.mark.parametrize("arguments", ["art/*", "art/s1 art/log.txt art/pom.xml art/app.jar"])
def test_a_file_with_no_tests_is_only_noted(arguments):
    make("art/pom.xml", "<project/>")
    Path(pack("app.zip", make("art/log.txt"))).rename("art/app.jar")
    ended = gate(*arguments.split())
    assert (ended.code, ended.findings) == (0, {})
    assert "Skipping 3 files with no results" in ended.err


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("a-result.json", "{}", "unreadable-file"),
        ("a-perf.json", METRICS, "unreadable-file"),
        ("s2.7z", "", "unreadable-file"),
        ("s2.RAR", "", "unreadable-file"),
        ("junit.out", JUNIT, "unread-format"),
        ("run.xml", "<testng-results/>", "unread-format"),
        ("cucumber.out", CUCUMBER, "unread-format"),
        ("cut.json", CUCUMBER[:-5], "unreadable-file"),
    ],
)
def test_a_file_with_tests_is_never_passed_over(name, text, code):
    file = make(f"art/{name}", text)
    for arguments in (["art/*"], ["art/s1", file]):
        ended = gate(*arguments, "--allow-empty")
        assert (ended.code, ended.findings[code]["files"]) == (3, [file])


@pytest.mark.parametrize("name", ["s2.zip", "s2.tar"])
def test_an_archive_under_another_name_is_not_passed_over(name):
    Path(pack(name, write(result("pay", "failed")))).rename("art/download")
    assert gate("art/*").findings["unreadable-file"]["files"] == ["art/download"]


@pytest.mark.parametrize("mode", [0o000, 0o400])
@pytest.mark.parametrize(
    "arguments", ["art/s1 art/s2", "art/*", "art/**", "art/*/out", "**/out", "art/s1 art/s2/out", "."]
)
def test_a_folder_that_cannot_be_opened_is_empty(arguments, mode):
    command = [sys.executable, "-m", "allure_tui", "gate", "--max-failures=0", *arguments.split()]
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root opens every folder")
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", *command]
    write(result("search"), folder="art/s1/out")
    write(result("pay", "failed"), folder="art/s2/out")
    Path("art/s2").chmod(mode)
    try:
        ended = subprocess.run(command, capture_output=True, text=True)
    finally:
        Path("art/s2").chmod(0o700)
    assert ended.returncode == 3
    assert "empty-input" in ended.stdout
    assert "it cannot be opened: permission denied" in ended.stdout


@pytest.mark.parametrize(("folder", "reason"), [("never", "does not exist"), ("old", "holds only results from before")])
def test_a_folder_that_the_command_does_not_write_to_is_empty(folder, reason):
    write(result("earlier"), folder="old")
    ended = call(f"gate --max-failures 0 out {folder} -- cp -r art/s1 out")
    assert ended.code == 3
    assert f"{folder}: it {reason}" in ended.out


def test_a_folder_that_the_command_adds_under_a_pattern_is_judged():
    write(result("pay", "failed"), folder="prepared")
    assert call("gate --max-failures 0 art/** -- cp -r prepared art/s1/retry").code == 1
