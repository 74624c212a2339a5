"""A recorded test is found again by the real pytest, and the printed command runs it."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from allure_tui.execute.commands import command_to_paste
from allure_tui.execute.pytest_command import advice_to_pass_variables, command_for, stand_in_for
from allure_tui.execute.trials import Trials, repeat
from allure_tui.model.errors import InputError
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Options
from tests.support.commands import call
from tests.support.inputs import make
from tests.support.polluted import PYTEST
from tests.support.reports import attempts_in

NOTES_WHAT_RUNS = """
import os

def pytest_runtest_call(item):
    with open(os.environ["RAN"], "a") as file:
        print(f"{os.path.relpath(item.path)}::{item.name}", file=file)
"""
CART = """
import pytest

def test_add():
    pass

class TestTotal:
    @pytest.mark.parametrize("price", [1, 2.5])
    def test_sum(self, price):
        assert price == 1
"""
CART_FAILURE = "tests/test_cart.py::test_sum[2.5]"
RESULTS = "--alluredir=results"
REPORT = "--junitxml=results/junit.xml"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setenv("RAN", str(tmp_path / "ran.txt"))
    make("../plugins/notes.py", NOTES_WHAT_RUNS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "plugins"))
    monkeypatch.setenv("PYTEST_PLUGINS", "notes")


def what_ran():
    """Return what has run since the last call."""
    file = Path("../ran.txt")
    ran = file.read_text().splitlines() if file.exists() else []
    file.unlink(missing_ok=True)
    return ran


def run(command):
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode in (0, 1), ended.stdout + ended.stderr
    return what_ran()


def record(*options):
    run([*PYTEST, *options])


def rerun(*options, pick=lambda test: test.failing, also=()):
    """Return the statuses of each test's new attempts, by the test's name."""
    told = []
    with ExitStack() as cleanup:
        pipeline = Pipeline(["results"], Options(), cleanup)
        recorded = pipeline.read()
        tests = [*filter(pick, recorded.store.attempts), *also]
        repeat(Trials([*PYTEST, *options], pipeline, recorded, print), tests, 1, lambda found, _: told.append(found))
    return sorted((test.name, [each.status for each in attempts]) for test, attempts in told[-1].items())


def pasted(*options):
    return command_to_paste([*PYTEST, *options], [test for test in attempts_in("results") if test.failing])


@pytest.mark.parametrize(
    ("in_ci", "here"),
    [
        ([RESULTS, "--rootdir=.."], []),
        ([RESULTS], ["--rootdir=.."]),
        ([RESULTS, "--rootdir=tests"], []),
        ([RESULTS, "--rootdir=.."], ["--rootdir=tests"]),
        ([REPORT, "--rootdir=.."], []),
        ([REPORT, "--junit-prefix=unit.py3"], []),
        ([REPORT], ["--junit-prefix=unit", "--rootdir=.."]),
        ([REPORT, "--junit-prefix=old", "--rootdir=.."], ["--junit-prefix=new"]),
    ],
    ids=" ".join,
)
def test_another_root_folder_or_prefix(in_ci, here):
    make("tests/test_cart.py", CART)
    record(*in_ci)
    make("test_cart.py" if "--rootdir=tests" not in in_ci else "test_other.py", CART)
    assert rerun(*here) == [("test_sum[2.5]", ["failed"])]
    assert what_ran() == [CART_FAILURE]
    assert pasted()[-1] == "tests/test_cart.py::TestTotal::test_sum[2.5]"


def test_results_beside_the_project_move_the_root_folder_by_themselves():
    make("test_a.py", "SEEN = []\ndef test_set(): SEEN.append(1)\ndef test_get(): assert not SEEN\n")
    Path("../results").mkdir()
    record("--alluredir", "../results")
    assert attempts_in("../results")[0].full_name.startswith("shop.test_a#")
    found = call("bisect --json test_get ../results --", *PYTEST).json
    assert [test["name"] for test in found["polluters"]] == ["test_set"]
    what_ran()
    assert run(found["command"]) == ["test_a.py::test_set", "test_a.py::test_get"]


def test_a_checkout_with_another_name_and_a_module_that_is_named_like_the_old_one(monkeypatch):
    make("tests/test_cart.py", CART)
    make("shop.py", "")
    record(RESULTS, "--rootdir=..")
    monkeypatch.chdir(Path.cwd().rename("../clone").resolve())
    assert rerun() == [("test_sum[2.5]", ["failed"])]


def test_the_command_may_name_the_tests_through_a_link():
    make("pytest.ini", "")
    make("tests/test_cart.py", CART)
    record(RESULTS)
    Path("../link").symlink_to("shop")
    assert rerun("../link/tests") == [("test_sum[2.5]", ["failed"])]


def test_namesakes_each_get_their_own_result():
    make("test_cart.py", "def test_sum(): assert False")
    make("shop/__init__.py", "")
    make("shop/test_cart.py", "def test_sum(): pass")
    record(RESULTS)
    assert rerun("--rootdir=..") == [("test_sum", ["failed"])]
    assert what_ran() == ["test_cart.py::test_sum"]
    assert rerun("--rootdir=..", pick=lambda test: not test.failing) == [("test_sum", ["passed"])]


@pytest.mark.parametrize("gone", ["test_cart.py", "new/test_cart.py"])
@pytest.mark.parametrize("output", [RESULTS, REPORT])
def test_a_namesake_does_not_stand_in_for_a_file_that_has_gone(gone, output):
    for file in ("test_cart.py", "new/test_cart.py", "old/test_cart.py"):
        make(file, f"def test_sum(): assert {file != gone}")
    record(output, "--import-mode=importlib")
    Path(gone).unlink()
    with pytest.raises(InputError, match="did not collect it"):
        rerun("--import-mode=importlib")
    assert what_ran() == []


def test_a_folder_is_not_taken_for_a_prefix_when_the_run_has_no_other_file():
    make("api/test_cart.py", CART)
    record(RESULTS)
    Path("api/test_cart.py").rename("test_cart.py")
    with pytest.raises(InputError, match="No file under the working directory holds"):
        pasted()


def test_the_other_tests_of_the_run_show_which_folder_was_the_root():
    make("test_cart.py", "def test_sum(): pass")
    make("api/test_cart.py", "def test_sum(): assert False")
    make("api/test_pay.py", "def test_card(): pass")
    record(RESULTS, "--rootdir=api", "api")
    assert rerun() == [("test_sum", ["failed"])]


def test_nothing_runs_if_two_folders_could_have_been_the_root():
    make("api/test_cart.py", CART)
    make("web/test_cart.py", CART)
    record(RESULTS, "--rootdir=api", "api")
    with pytest.raises(InputError, match="did not collect it"):
        rerun()
    assert what_ran() == []


@pytest.mark.parametrize("in_ci", [[RESULTS], [REPORT], [RESULTS, "--rootdir=.."], [REPORT, "--junit-prefix=ci"]])
def test_doctests_in_a_text_file_and_in_a_module(in_ci):
    options = ["--doctest-modules", "--doctest-glob=*.rst", "docs", "prices.py"]
    make("docs/v1.2/guide.rst", ">>> 1\n2\n")
    make("docs/other.rst", ">>> 1\n1\n")
    make(
        "prices.py",
        '"""\n>>> 1\n1\n"""\nclass Tax:\n    def rate(self):\n        """\n        >>> 1\n        2\n        """',
    )
    record(*in_ci, *options)
    failures = ["docs/v1.2/guide.rst::guide.rst", "prices.py::prices.Tax.rate"]
    statuses = {test.name: test.status for test in attempts_in("results") if test.failing}
    assert rerun(*options) == [(name, [statuses[name]]) for name in ("guide.rst", "prices.Tax.rate")]
    assert sorted(what_ran()) == failures
    assert sorted(run(pasted(*options))) == failures


ROWS = """
import allure, datetime, pytest, unittest.mock, uuid

@allure.title({title!r})
@pytest.mark.parametrize("value, is_good", [({good}, True), ({bad}, {bad_is_good})], ids=["good", "bad"])
def test_row(value, is_good, request):
    assert request.node.callspec.id == "good"
"""


@pytest.mark.parametrize(
    ("title", "good", "bad", "bad_is_good"),
    [
        ("A row", "b'yes'", "b'no'", True),
        ("Reads {value}", "bytearray(b'yes')", "bytearray(b'no')", True),
        ("Calls {value}", "lambda: 1", "lambda: 2", False),
        ("The {param_id} row", "lambda: 1", "lambda: 2", True),
        ("Calls {value}", "unittest.mock.Mock()", "unittest.mock.Mock()", False),
        ("Order {value}", "str(uuid.uuid4())", "str(uuid.uuid4())", False),
        ("At {value}", "datetime.datetime.now()", "datetime.datetime.now()", False),
        ("A row", "set('abcdefgh')", "set('stuvwxyz')", True),
    ],
)
def test_a_row_with_a_title_and_a_value_that_is_not_shown_the_same_again(title, good, bad, bad_is_good):
    make("test_rows.py", ROWS.format(title=title, good=good, bad=bad, bad_is_good=bad_is_good))
    record(RESULTS, "--rootdir=..")
    assert [statuses for _, statuses in rerun()] == [["failed"]]
    assert what_ran() == ["test_rows.py::test_row[bad]"]


def test_rows_that_nothing_tells_apart_all_run_and_a_failure_among_them_counts():
    rows = "[lambda: False, lambda: True]"
    make("test_rows.py", f"import allure, pytest\n@allure.title('Row')\n@pytest.mark.parametrize('f', {rows})\n")
    make("test_rows.py", Path("test_rows.py").read_text() + "def test_row(f): assert f()")
    record(RESULTS)
    assert rerun() == [("Row", ["passed", "failed"])]


def test_another_row_does_not_stand_in_for_one_that_has_gone():
    make("test_rows.py", ROWS.format(title="A row", good=1, bad=2, bad_is_good=True))
    record(RESULTS)
    make("test_rows.py", ROWS.format(title="A row", good=1, bad=3, bad_is_good=True))
    with pytest.raises(InputError, match="did not collect it"):
        rerun()


@pytest.mark.parametrize("output", [RESULTS, REPORT])
def test_stand_ins_get_their_results(output):
    make("tests/test_cart.py", CART)
    record(output)
    make("test_rows.py", ROWS.format(title="A row", good="lambda: 1", bad="lambda: 2", bad_is_good=True))
    make("test_guide.txt", ">>> 1\n1\n")
    node_ids = ["test_rows.py::test_row[good]", "test_rows.py::test_row[bad]", "test_guide.txt::test_guide.txt"]
    assert rerun("--rootdir=..", "--junit-prefix=ci", also=map(stand_in_for, node_ids)) == [
        ("test_guide.txt", ["passed"]),
        ("test_row[bad]", ["failed"]),
        ("test_row[good]", ["passed"]),
        ("test_sum[2.5]", ["failed"]),
    ]


@pytest.mark.parametrize("folder", ["", "tests/"])
def test_a_command_imports_modules_and_runs_none_of_their_tests(folder):
    make(f"{folder}pytest.ini", "")
    make(f"{folder}test_a.py", "import os\ndef test_mode(): assert 'MODE' not in os.environ\ndef test_other(): pass")
    make(f"{folder}test_b.py", "import os\nos.environ['MODE'] = 'x'\ndef test_mode(): pass")
    command = command_for(PYTEST, [f"{folder}test_a.py::test_mode"], imports=[f"{folder}test_b.py"])
    assert subprocess.run(command, capture_output=True).returncode == 1
    assert what_ran() == [f"{folder}test_a.py::test_mode"]


LIKE_PYTEST_RANDOMLY = """
def pytest_addoption(parser):
    parser.addoption("--randomly-seed")
    parser.addoption("--randomly-dont-reorganize", action="store_true")

def pytest_collection_modifyitems(config, items):
    if not config.option.randomly_dont_reorganize:
        items.reverse()
"""


@pytest.mark.parametrize("defaults", ["--randomly-seed=7", ""])
def test_the_printed_command_runs_with_a_seed_among_the_default_options(defaults, monkeypatch):
    make("../plugins/randomly.py", LIKE_PYTEST_RANDOMLY)
    monkeypatch.setenv("PYTEST_PLUGINS", "notes,randomly")
    make("pytest.ini", f"[pytest]\naddopts = {defaults}")
    make("test_a.py", "SEEN = []\ndef test_get(): assert not SEEN\ndef test_set(): SEEN.append(1)\n")
    record(RESULTS)
    found = call("bisect --json test_get results --", *PYTEST).json
    what_ran()
    assert run(found["command"]) == ["test_a.py::test_set", "test_a.py::test_get"]


@pytest.mark.parametrize(
    ("file", "text", "sections"),
    [
        ("tox.ini", "[testenv]\n[testenv:lint]\ndeps = ruff", ["testenv"]),
        ("tox.ini", "[testenv:lint]\n[testenv:unit]\ndeps = x\npassenv = HOME", ["testenv", "testenv:unit"]),
        ("pyproject.toml", "[tool.tox]\nlegacy_tox_ini = ''", ["testenv"]),
        ("pyproject.toml", "[tool.tox.env.unit]\npass_env = []", ["tool.tox.env_run_base", "tool.tox.env.unit"]),
        ("tox.toml", "[env.unit]\npass_env = []", ["env_run_base", "env.unit"]),
    ],
)
def test_the_option_for_tox_names_the_sections_of_its_config(file, text, sections):
    make(file, text)
    options = " ".join(f"-x {section}.pass_env+=PYTEST_PLUGINS,PYTHONPATH" for section in sections)
    assert advice_to_pass_variables(["uvx", "tox", "-e", "unit"]).endswith(f": {options}")
    assert "tox" not in advice_to_pass_variables(["make", "test"])


def test_a_config_of_tox_that_replaces_the_path_has_to_keep_ours():
    make("tox.ini", "[testenv]\nset_env =\n  PYTHONPATH = {tox_root}")
    assert "end the value with {:}{env:PYTHONPATH:}" in advice_to_pass_variables(["tox"])
    make("tox.ini", "[testenv]\nset_env =\n  PYTHONPATH = {tox_root}{:}{env:PYTHONPATH:}")
    assert "end the value" not in advice_to_pass_variables(["tox"])
