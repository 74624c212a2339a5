"""`bisect` with the real pytest, on results that it wrote under xdist."""

import shlex
import subprocess
from pathlib import Path

import pytest

from allure_tui.execute.commands import command_to_paste
from tests.support.commands import call, refusal
from tests.support.inputs import make
from tests.support.polluted import AS_IN_CI, PYTEST, contents_of, what_ran
from tests.support.results import result, run_of

pytestmark = pytest.mark.usefixtures("polluted")
CART = "tests/api/v1/test_cart.py"


def bisect(test, results="results", command=PYTEST):
    ended = call("bisect --json", test, results, "--", *command)
    assert ended.code == 0, ended.err
    return ended.json


def names(tests):
    return [test["name"] for test in tests]


def test_the_command_of_ci_finds_a_variant_in_a_class_and_leaves_the_results_alone():
    before = contents_of("results", "junit.xml")
    found = bisect("test_total", command=AS_IN_CI)
    assert (found["outcome"], names(found["polluters"])) == ("polluted", ["test_add[a::b [x]]"])
    assert contents_of("results", "junit.xml") == before
    assert what_ran().count("test_total") == found["runs"] - 2  # those two are of the other failures

    Path("ran.lock").unlink()
    assert subprocess.run(found["command"], capture_output=True).returncode == 1
    assert what_ran() == ["test_add[a::b [x]]", "test_total"]


def test_two_polluters_of_which_one_has_a_title_and_a_secret():
    ended = call("bisect", f"{CART}::test_pay[amex]", "results", "--", *PYTEST)
    assert "POLLUTED" in ended.out
    assert "  ✓ TestCart › test_add[hat]\n  ✓ TestCart > TestGuest › Signs in as zoë\n" in ended.out
    assert f"{CART}::TestCart::TestGuest::test_sign_in '{CART}::test_pay[amex]'" in ended.out
    assert "s3cret" not in ended.out + ended.err


def test_a_report_will_do_and_a_conftest_that_reverses_the_tests_is_overruled():
    make("conftest.py", "def pytest_collection_modifyitems(items):\n    items.reverse()\n")
    found = bisect("test_total", "junit.xml")
    assert names(found["polluters"]) == ["test_add[a::b [x]]"]
    assert found["command"] is None
    assert "may reorder" in found["warnings"][0]


def test_a_random_failure_is_blamed_on_nobody(monkeypatch):
    monkeypatch.setenv("TOSS", "1")
    found = bisect("test_coin")
    assert (found["outcome"], found["polluters"]) == ("flaky", [])


def test_a_failure_that_needs_no_other_test():
    found = bisect("test_coupon")
    assert (found["outcome"], found["command"]) == ("fails-alone", [*PYTEST, "tests/test_shop.py::test_coupon"])


def test_another_failure_is_not_the_same_one():
    shop = Path("tests/test_shop.py")
    shop.write_text(shop.read_text() + "    raise OSError('there is no database')\n")
    found = bisect("test_load")
    assert (found["outcome"], found["command"]) == ("not-reproduced", None)
    assert "another way" in found["warnings"][0]
    assert "there is no database" in found["warnings"][0]


def test_a_command_that_does_not_reach_the_test():
    assert "pytest did not collect it" in refusal("bisect test_total results --", *PYTEST, "tests/test_shop.py")
    assert not Path("ran.lock").exists()


def test_a_pytest_that_our_plugin_cannot_reach_runs_nothing():
    message = refusal("bisect test_total results -- env -u PYTEST_PLUGINS", *AS_IN_CI)
    assert "exited with 4" in message
    assert not Path("ran.lock").exists()


def test_no_command_to_paste_empties_the_results_by_the_config_s_options():
    make("pytest.ini", "[pytest]\naddopts = --alluredir results --clean-alluredir --junitxml junit.xml\n")
    before = (sorted(Path("results").iterdir()), contents_of("junit.xml"))
    failure = run_of([result("test_coupon", fullName="tests.test_shop#test_coupon", labels={"framework": "pytest"})])
    for command in (bisect("test_coupon")["command"], command_to_paste(PYTEST, failure.store.attempts)):
        assert subprocess.run(command, capture_output=True).returncode == 1
        assert (sorted(Path("results").iterdir()), contents_of("junit.xml")) == before


def test_a_log_that_a_script_writes_among_the_results_is_put_back():
    make("results/pytest.txt", "the log of CI")
    call("bisect test_coupon results -- sh -c", f"{shlex.join(PYTEST)} > results/pytest.txt")
    assert ("test_coupon" in what_ran(), Path("results/pytest.txt").read_text()) == (True, "the log of CI")
