import shlex

import pytest

from allure_tui.execute.commands import command_to_paste, parse_command, suggested_command
from allure_tui.model.errors import InputError
from tests.support.inputs import make
from tests.support.results import result, run_of


def attempt(name, full_name, framework):
    return run_of([result(name, fullName=full_name, labels={"framework": framework})]).store.attempts[0]


def pasted(command, *tests):
    return shlex.join(command_to_paste(shlex.split(command), tests))


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("pytest", "pytest"),
        ("pytest -v tests -n 4 --dist=loadfile -k slow -x", "pytest -v"),
        ("python -m pytest -nauto -m smoke tests/test_a.py::test_b", "python -m pytest"),
        (
            "uv run --with pytest pytest --alluredir out --clean-alluredir --env qa",
            "uv run --with pytest pytest --env qa",
        ),
        ("pytest --rootdir tests --cov tests --splits 4 --group 2 tests", "pytest --rootdir tests --cov tests"),
        ("make test", "pytest"),
    ],
)
def test_pytest_keeps_the_options_that_neither_choose_tests_nor_write_results(given, kept):
    make("tests/test_a.py", "")
    test = attempt("test_b[1]", "tests.test_a.TestA#test_b", "pytest")
    assert pasted(given, test) == f"{kept} 'tests/test_a.py::TestA::test_b[1]'"


def test_a_name_stays_one_word_and_no_option():
    make("-p/test_a.py", "")
    test = attempt("test_b[$(rm x); 'y']", "-p.test_a#test_b", "pytest")
    assert shlex.split(pasted("pytest", test)) == ["pytest", "./-p/test_a.py::test_b[$(rm x); 'y']"]


def test_a_test_that_is_not_here_gets_no_command():
    with pytest.raises(InputError, match="No file under the working directory"):
        pasted("pytest", attempt("test_b", "tests.test_a#test_b", "pytest"))


def test_jest_is_told_the_names_since_its_adapter_skips_nothing():
    test = attempt("adds (1)", "shop:src/a.test.js#Cart adds (1)", "jest")
    options = ["--testNamePattern=^(Cart adds \\(1\\))( @allure.*)?$", "/src/a\\.test\\.js"]
    assert command_to_paste(["npm", "test"], [test]) == ["npm", "test", "--", *options]
    with pytest.raises(InputError, match="would run every test"):
        pasted("make test", test)


def test_a_label_only_chooses_among_our_suggestions():
    assert suggested_command(attempt("a", "a", "playwright")) == "npx playwright test"
    assert suggested_command(attempt("a", "a", "rm -rf .")) == ""


def test_a_typed_command_has_no_shell():
    assert parse_command("CI=1 pytest -k 'a or b'") == ["env", "CI=1", "pytest", "-k", "a or b"]
    for typed in ("", "pytest | tee log", "pytest 'a"):
        with pytest.raises(InputError):
            parse_command(typed)


def test_a_masked_value_is_in_no_node_id():
    make("tests/test_a.py", "")
    parameters = [{"name": "password", "value": "'hunter2'", "mode": "masked"}]
    written = result(
        "test_b[hunter2]", fullName="tests.test_a#test_b", labels={"framework": "pytest"}, parameters=parameters
    )
    assert pasted("pytest", *run_of([written]).store.attempts) == "pytest tests/test_a.py::test_b"
