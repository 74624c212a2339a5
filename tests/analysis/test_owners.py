from pathlib import Path

import pytest

from tests.support.commands import call
from tests.support.inputs import make
from tests.support.results import result, write

RULES = """\
# Everything
*                @shop/all
/tests/api/      @shop/api ann@example.com  # the gateway
tests/*          @shop/top
test_orphan.py
"""


def owners(file, labels=None, results="results"):
    make(file)
    module = file.removesuffix(".py").replace("/", ".")
    write(result("test_pay", "failed", fullName=f"{module}#test_pay", labels=labels))
    return call("summary --json", results).json["causes"][0]["owners"]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("test_top.py", ["@shop/all"]),
        ("tests/test_cart.py", ["@shop/top"]),
        ("tests/api/test_pay.py", ["@shop/api", "ann@example.com"]),
        ("tests/api/test_orphan.py", []),
    ],
)
def test_the_last_rule_that_matches_the_test_s_file_names_its_owners(file, expected):
    make(".github/CODEOWNERS", RULES)
    assert owners(file) == expected


def test_a_label_comes_first():
    make("CODEOWNERS", RULES)
    assert owners("test_top.py", {"owner": "payments"}) == ["payments"]


def test_a_file_as_windows_saves_it():
    Path("CODEOWNERS").write_text(RULES, encoding="utf-16", newline="\r\n")
    assert owners("test_top.py") == ["@shop/all"]


def test_each_of_gitlab_s_sections_adds_its_owners():
    make(".gitlab/CODEOWNERS", "[Backend][2] @backend\ntests/\n^[Quality]\n*.py @quality\n")
    assert owners("tests/test_cart.py") == ["@backend", "@quality"]


def test_paths_start_at_the_top_of_the_checkout(monkeypatch):
    make(".git/HEAD")
    make("CODEOWNERS", "/web/tests/ @web\n/tests/ @others\n")
    Path("web").mkdir()
    monkeypatch.chdir("web")
    assert owners("tests/test_cart.py") == ["@web"]
