"""Recognise tests that we do not read."""

import os

from allure_tui.errors import Unreadable
from allure_tui.formats import cucumber, junit
from allure_tui.formats.format import is_attachment_name
from allure_tui.formats.xml_stream import Document

_READ_BY_ALLURE2 = {"TestRun": "TRX", "assemblies": "xUnit.net XML"}
_READ_BY_NO_ALLURE = {"test-run": "NUnit XML", "testng-results": "TestNG XML"}
"""They usually lie beside a JUnit report of the same tests, so they count only if they are named."""
_UNDER_ANOTHER_NAME = {
    **dict.fromkeys(junit.ROOTS, "JUnit XML whose name does not end in .xml"),
    "test-suite": "Allure 1 XML whose name does not end in -testsuite.xml",
}
_TEST_CASES = ("testcase", "test-case", "UnitTestResult", "test", "test-method")
_ALLURE1_JSON = "-testsuite.json"


def may_be_foreign(name: str) -> bool:
    """Whether no format claims such a name, and yet it is that of tests."""
    is_of_tests = name.lower().endswith(".trx") or name.endswith(_ALLURE1_JSON) or _is_xml_in_capitals(name)
    return is_of_tests and not is_attachment_name(name)


def _is_xml_in_capitals(name: str) -> bool:
    return name.lower().endswith(".xml") and not name.endswith(".xml")


def foreign_format(path: str) -> str:
    """The name of the file's format, if it holds tests that only Allure 2 reads, or that capitals hide from both."""
    if path.endswith(_ALLURE1_JSON):
        return "Allure 1 JSON"
    return _xml_format(path, _READ_BY_ALLURE2 | (_UNDER_ANOTHER_NAME if _is_xml_in_capitals(path) else {}))


def any_test_format(path: str) -> str:
    """The same for a file that was named and not read, whatever its format and its name."""
    found = foreign_format(path) or _xml_format(path, _READ_BY_NO_ALLURE | _UNDER_ANOTHER_NAME)
    if not found and os.path.getsize(path) and cucumber.is_a_report(path):
        return "Cucumber JSON whose name does not end in .json"
    return found


def is_a_report_of_no_tests(path: str) -> bool:
    """For a file that holds none."""
    try:
        return Document(path).root_tag() in _UNDER_ANOTHER_NAME
    except Unreadable:
        return False


def _xml_format(path: str, roots: dict[str, str]) -> str:
    name = ""
    try:
        name = roots.get(Document(path).root_tag(), "")
        return name if name and next(Document(path, records=_TEST_CASES).records(), None) else ""
    except Unreadable:  # there may be tests further on
        return name
