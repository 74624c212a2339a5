"""Causes in the reports, Markdown and test plans."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.commands import call, counts, refusal
from tests.support.java_suite import write_java_suite
from tests.support.reports import FAILURE, case, save, suite
from tests.support.results import false_red, result, write, write_config

HOSTILE = "<img src=x> [a](http://e.test) www.e.test @octocat #12 GH-7 :tada: `` | \n/close\n# h *b* &lt; \\"
SUITE = """
import pytest

def test_passes():
    pass

class TestPay:
    def test_fails(self):
        assert False

@pytest.mark.parametrize("card", ["visa", "amex"])
def test_card(card):
    assert card == "amex"
"""


def test_causes_come_largest_first_whatever_the_files_are_called():
    folder = write_java_suite()
    before = call("summary results").out
    files = sorted(folder.glob("*-result.json"))
    for number, file in enumerate(random.Random(0).sample(files, len(files))):
        file.rename(folder / f"x{number}-result.json")
    assert call("summary results").out == before
    assert "18 tests, 3 causes" in before
    assert "-result.json" not in before
    assert call("gate results --max-failures 0 --all-failures").out.count("-result.json") == 18
    causes = call("summary results --json").json["causes"]
    assert [(cause["cause"], len(cause["files"])) for cause in causes[:2]] == [
        ("Element not found {.submit}", 10),
        ("UnknownHostException: pay.test", 7),
    ]


@pytest.mark.parametrize("command", ["summary", "gate", "explain"])
def test_text_from_results_is_inert_in_markdown(command):
    write(
        result(HOSTILE, "failed", message=HOSTILE, labels={HOSTILE: "a"}), result(HOSTILE, at=1, labels={HOSTILE: "b"})
    )
    write(result(f"2{HOSTILE}", "failed", message=HOSTILE, took=99))
    write_config({"id": HOSTILE, "maxFailures": 0, "maxDuration": 50, "allTestsContainEnv": HOSTILE, "fastFail": True})
    tokens = MarkdownIt("gfm-like").parse(call(f"{command} results --markdown -").out)
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in tokens + inline}.isdisjoint({"html_block", "html_inline", "link_open", "image"})
    prose = " ".join(child.content for child in inline if child.type == "text")
    assert [sign for sign in ("@", "#", "GH-7", ":tada:", "/close", "<", "www") if sign in prose] == []
    assert sum(token.type == "td_open" for token in tokens) == 15
    assert any("@octocat" in child.content for child in inline)


def test_markdown_is_appended_and_has_every_part():
    write(*false_red(), result("test_b", "failed", message="no stock"), result("test_c", "error"))
    Path("summary.md").write_text("earlier")
    ended = call("gate results --max-failures 0 --markdown summary.md")
    assert (ended.code, "FAILED" in ended.out) == (1, True)
    text = Path("summary.md").read_text()
    assert text.startswith("earlier\n## ❌ FAILED")
    assert all(part in text for part in ("`maxFailures`", "`no stock`", "`test_pay`", "unknown-status"))


def test_markdown_stays_within_its_limit_and_says_what_it_left_out():
    words = ["".join(random.Random(number).choices("結果ghijk", k=900)) for number in range(120)]
    write(*(result(f"{word}{test}", "failed", message=word) for word in words for test in range(10)))
    text = call("summary results --markdown -").out
    assert 10_000 < len(text.encode()) < 60_000
    assert "more causes left out" in text


@pytest.mark.parametrize("output", ["--alluredir=results", "--junitxml=results/junit.xml"])
def test_real_pytest_reruns_just_the_failures_through_the_plan(output):
    Path("test_shop.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    subprocess.run([*command, output], capture_output=True, check=False)
    assert "Wrote plan.json, for 2 failing tests" in call("summary results --testplan plan.json").err
    with_the_plan = os.environ | {"ALLURE_TESTPLAN_PATH": "plan.json"}
    subprocess.run([*command, "--alluredir=rerun"], env=with_the_plan, capture_output=True, check=False)
    names = sorted(test["name"] for test in call("summary rerun --json").json["tests"])
    assert names == ["test_card[amex]", "test_card[visa]", "test_fails"]
    assert counts("rerun") == {"passed": 1, "failed": 2}


def test_a_plan_from_another_runner_s_report_comes_with_a_warning():
    save(suite(case("pay", FAILURE)))
    assert "check what the plan runs" in call("summary results --testplan plan.json").err


def test_a_plan_has_selectors_and_ids_and_names_what_it_cannot_hold():
    write(result(status="failed", labels={"ALLURE_ID": "7"}), result("nameless", "failed", fullName=None))
    ended = call("gate results --max-failures 0 --testplan plan.json")
    assert json.loads(Path("plan.json").read_text()) == {
        "version": "1.0",
        "tests": [{"selector": "shop#test_a", "id": "7"}],
    }
    assert "because they have no full name: nameless" in ended.err


@pytest.mark.parametrize("results", ["results", "empty"])
def test_with_no_failures_no_plan_is_left(results):
    write(*false_red())
    Path("empty").mkdir()
    Path("plan.json").write_text('{"version": "1.0", "tests": [{"selector": "old"}]}')
    ended = call(f"summary {results} --testplan plan.json")
    assert not Path("plan.json").exists()
    assert ("none was written to plan.json" in ended.err) == (results == "results")


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--markdown results/a.md", "would be among the results"),
        ("--testplan results/plan.json", "would be among the results"),
        ("--markdown no/such/a.md", "folder that exists"),
        ("--markdown - --json", "both print to standard output"),
    ],
)
def test_bad_destinations(flags, why):
    write(result(status="failed"))
    assert why in refusal(f"summary results {flags}")
