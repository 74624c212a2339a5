import json
from pathlib import Path

import pytest

from tests.support.commands import counts, refusal
from tests.support.results import result, write, write_config


@pytest.mark.parametrize("arguments", ["", "a/allure-results b/c/allure-results", "**/allure-*", "{a,b/c}/*"])
def test_attempts_are_grouped_across_directories(arguments):
    write(result(status="failed"), folder="a/allure-results")
    write(result(at=1), result("test_b"), folder="b/c/allure-results")
    assert counts(arguments) == {"passed": 2}


def test_the_config_names_the_default_directory():
    write(result(), folder="out")
    write_config(resultsDir="out")
    assert counts("") == {"passed": 1}


@pytest.mark.parametrize("name", ["with space", "run[1]", "{a,b}", "結果", "*"])
def test_a_path_that_exists_is_never_a_pattern(name):
    write(result(), folder=name)
    write(result("other", "failed"), folder="run1")
    assert counts("", name) == {"passed": 1}


def test_only_finished_files_directly_in_the_directory_count():
    write(result())
    write(result("nested"), folder="results/nested")
    Path("results/x-result.json.tmp").write_text(json.dumps(result("unfinished")))
    assert counts("results results/") == {"passed": 1}


def test_arguments_that_cannot_give_results_are_explained():
    Path("empty").mkdir()
    Path("index.html").write_text("<p>Welcome</p>")
    assert "nowhere does not exist" in refusal("nowhere")
    assert "No results in empty" in refusal("gate empty --max-failures 0")
    assert "is not a test report" in refusal("index.html")
    assert "Did you mean the command summary?" in refusal("sumary")
