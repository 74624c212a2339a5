from pathlib import Path

import pytest

from allure_tui.analysis.project_files import ProjectFiles
from allure_tui.inputs import project_tree
from tests.support.inputs import make
from tests.support.reports import attempts_in, save, suite
from tests.support.results import result, write

NOWHERE = ("", 0)


def place(files, full_name="shop#pay", trace="", **labels):
    for file in files.split():
        make(file, "\n" * 20)
    write(result("pay", "failed", fullName=full_name, labels=labels))
    (test,) = attempts_in("results")
    return ProjectFiles().place_of(test, trace)


@pytest.mark.parametrize(
    ("full_name", "labels", "file"),
    [
        ("tests.test_pay.TestCard#pay", {}, "api/tests/test_pay.py"),
        ("checks.feature#pay", {"framework": "pytest"}, "checks/feature.py"),
        ("@acme/shop:tests/pay.test.ts#Card pay", {}, "packages/shop/tests/pay.test.ts"),
        ("shop:tests/pay.test.ts#Card pay", {}, "tests/pay.test.ts"),
        ("shop:tests/pay.spec.js: Card > pay", {}, "tests/pay.spec.js"),
        ("pay.spec.js › Card › pay", {}, "e2e/pay.spec.js"),
        ("pay.spec.js:3:5", {}, "e2e/pay.spec.js"),
        ("shop:features/pay.feature#pay", {}, "features/pay.feature"),
        ("x", {"testClass": "shop.build.PayTest$Card"}, "a/b/src/test/kotlin/shop/build/PayTest.kt"),
    ],
)
def test_a_test_s_names_spell_its_file(full_name, labels, file):
    assert place(file, full_name, **labels) == (file, 0)


@pytest.mark.parametrize(
    ("files", "full_name"),
    [
        ("tests/test_pay.py api/tests/test_pay.py", "tests.test_pay#pay"),
        ("a/shop/PayTest.java b/shop/PayTest.kt", "shop.PayTest#pay"),
        ("shop.py", "shop#pay"),
        ("src/Cart.java", "Cart#pay"),
        ("prepay.test.js", "pay.test.js#pay"),
        ("node_modules/lib/pay.test.js", "pay.test.js#pay"),
        ("env/pyvenv.cfg env/lib/test_pay.py", "test_pay#pay"),
    ],
)
def test_a_file_that_is_not_certain_is_not_named(files, full_name):
    assert place(files, full_name) == NOWHERE


def test_a_build_s_copy_is_no_rival():
    assert place("tests/test_pay.py build/lib/tests/test_pay.py", "tests.test_pay#pay") == ("tests/test_pay.py", 0)


@pytest.mark.parametrize("full_name", ["shop#pay", "tests.test_pay#pay"])
def test_the_line_is_the_innermost_of_the_test_s_own_file(full_name):
    trace = "tests/test_pay.py:3: in pay\ntests/test_pay.py:7: in helper\nshop/card.py:9: ValueError"
    assert place("tests/test_pay.py shop/card.py", full_name, trace) == ("tests/test_pay.py", 7)


def test_a_helper_does_not_stand_in_for_a_file_that_is_missing():
    assert place("conftest.py", "tests.test_pay#pay", "conftest.py:3: ValueError") == NOWHERE


def test_a_trace_tells_two_files_of_one_name_apart():
    trace = "    at pay (/ci/job/b/pay.test.js:7:1)"
    assert place("a/pay.test.js b/pay.test.js", "b:pay.test.js#pay", trace) == ("b/pay.test.js", 7)


def test_a_line_beyond_the_end_of_the_file_is_left_out():
    assert place("test_pay.py", trace="test_pay.py:21: ValueError") == ("test_pay.py", 0)


def test_the_file_that_a_report_names():
    make("t/Pay.php", "\n" * 9)
    save(suite('<testcase name="pay" classname="Pay" file="/project/t/Pay.php" line="2"><failure/></testcase>'))
    (test,) = attempts_in("results")
    assert ProjectFiles().place_of(test, "Failed.\n\n/project/t/Pay.php:4") == ("t/Pay.php", 4)


@pytest.mark.parametrize("path", ["../pay.test.js", "link.test.js"])
def test_a_file_outside_the_working_directory_is_never_named(path, monkeypatch):
    make("pay.test.js")
    make("project/x")
    monkeypatch.chdir("project")
    Path("link.test.js").symlink_to("../pay.test.js")
    assert place("", f"{path}#pay") == NOWHERE


@pytest.mark.parametrize(("file", "expected"), [("test_pay.py", ("test_pay.py", 0)), ("api/test_pay.py", NOWHERE)])
def test_in_a_tree_too_large_to_list_only_a_path_from_the_root_counts(file, expected, monkeypatch):
    monkeypatch.setattr(project_tree, "MOST_ENTRIES", 1)
    assert place(file, "test_pay#pay") == expected
