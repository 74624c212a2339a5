"""Recognise the formats that Allure counts and we do not read."""

import re

from allure_tui.results.fields import records, text
from allure_tui.results.files import Unreadable, read_json

_NOT_FOREIGN = re.compile(r"-attachment\.|^environment\.xml$")
_ALLURES_OWN = ("-container.json", "-globals.json", "-check.json")
_XML_ROOTS = {"testsuite": "JUnit XML", "testsuites": "JUnit XML", "test-suite": "Allure 1 XML"}


def may_be_foreign(name: str) -> bool:
    return name.endswith((".xml", ".json")) and not (name.endswith(_ALLURES_OWN) or _NOT_FOREIGN.search(name))


def foreign_format(path: str) -> str:
    """The name of the file's format, if it holds tests in one."""
    return _xml_format(path) if path.endswith(".xml") else _json_format(path)


def _xml_format(path: str) -> str:
    from xml.etree.ElementTree import ParseError, iterparse

    try:
        with open(path, "rb") as file:
            tags = (element.tag.rpartition("}")[2] for _, element in iterparse(file, ["start"]))
            name = _XML_ROOTS.get(next(tags), "")
            try:
                return name if name and any(tag in ("testcase", "test-case") for tag in tags) else ""
            except ParseError:  # Allure's parser is more forgiving, so there may be tests further on
                return name
    except (OSError, ParseError, ValueError, LookupError):
        return ""


def _json_format(path: str) -> str:
    try:
        entries = records(read_json(path))
    except Unreadable:
        return ""
    is_cucumber = any(text(entry.get("keyword")).lower() == "feature" and entry.get("elements") for entry in entries)
    return "Cucumber JSON" if is_cucumber else ""
