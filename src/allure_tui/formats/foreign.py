"""Recognise the formats of tests that we do not read."""

import json
import re

from allure_tui.errors import Unreadable
from allure_tui.formats.files import read_json
from allure_tui.model.fields import records

_NOT_FOREIGN = re.compile(r"-attachment\.|^environment\.xml$")
_ALLURES_OWN = ("-container.json", "-globals.json", "-check.json")
_XML_ROOTS = {"testsuite": "JUnit XML", "testsuites": "JUnit XML", "test-suite": "Allure 1 XML"}
_XML_CASES = ("testcase", "test-case", "UnitTestResult", "test", "test-method")
_XML_ROOTS_BEYOND_ALLURE = {
    "TestRun": "TRX",
    "assemblies": "xUnit.net XML",
    "test-run": "NUnit XML",
    "testng-results": "TestNG XML",
}
_HEAD_BYTES = 2**16


def may_be_foreign(name: str) -> bool:
    """Whether the name is that of an XML or JSON file, and none of those that lie beside Allure's results."""
    if not name.endswith((".xml", ".json")) or name.endswith(_ALLURES_OWN):
        return False
    return not _NOT_FOREIGN.search(name)


def foreign_format(path: str) -> str:
    """The name of the file's format, if it holds tests in one."""
    return _xml_format(path, _XML_ROOTS) if path.endswith(".xml") else _json_format(path)


def any_test_format(path: str) -> str:
    """Like `foreign_format`, but whatever the file is called, and also for formats that Allure 3 ignores."""
    return _xml_format(path, _XML_ROOTS | _XML_ROOTS_BEYOND_ALLURE) or _json_format(path)


def _xml_format(path: str, roots: dict[str, str]) -> str:
    from xml.etree.ElementTree import ParseError, iterparse

    try:
        with open(path, "rb") as file:
            tags = (_without_namespace(element.tag) for _, element in iterparse(file, ["start"]))
            name = roots.get(next(tags))
            if name is None:
                return ""
            try:
                has_tests = any(tag in _XML_CASES for tag in tags)
            except ParseError:  # Allure's parser is more forgiving, so there may be tests further on
                has_tests = True
    except (OSError, ParseError, ValueError, LookupError):
        return ""
    return name if has_tests else ""


def _without_namespace(tag: str) -> str:
    return tag.rpartition("}")[2]


def _json_format(path: str) -> str:
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return ""
    beginning = head.decode(json.detect_encoding(head), "replace")
    if not beginning.lstrip().startswith("["):
        return ""
    try:
        features = records(read_json(path))
        is_cucumber = any(feature.get("keyword") and feature.get("elements") for feature in features)
    except Unreadable:  # it is cut off, or swollen with screenshots
        is_cucumber = '"keyword"' in beginning and '"elements"' in beginning
    return "Cucumber JSON" if is_cucumber else ""
