"""Find the test cases that simply passed, by a regular expression. Nearly all of a report is such cases.

The expression is made for the attributes of one case that the parser has read, and matches only what is well-formed and
has nothing in it but output. The parser reads everything else.
"""

import re
from functools import lru_cache

from allure_tui.formats.xml_stream import Element

_OUTPUT = r"(?:[^<]++|<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+\]\]>)*+"
_OUTPUTS = rf"(?:<system-(?:out>{_OUTPUT}</system-out|err>{_OUTPUT}</system-err|out\s*/|err\s*/)>\s*+)*+"
_VALUE = r'[^"<\t\r\n]*+'
_PLAIN_VALUE = r"[!#-;=-~][ !#-;=-~]*+(?<! )"
"""One that means what is written: in ASCII, with no entity and no space around it."""
_SPACE = r"[ \t\r\n]"
_CAPTURED = ("name", "classname", "time")
_SAY_THE_STATUS = ("status", "result")


def pattern_like(passed: Element) -> re.Pattern[str] | None:
    """Match cases with the same attributes, with the groups `classname`, `time`, and `plain_name` or `name`."""
    attributes = passed.attributes
    if not all(name in attributes for name in _CAPTURED):
        return None
    statuses = [attributes[name] if name in _SAY_THE_STATUS else None for name in attributes]
    return _pattern(tuple(zip(attributes, statuses, strict=True)))


@lru_cache(16)
def _pattern(attributes: tuple[tuple[str, str | None], ...]) -> re.Pattern[str]:
    start_tag = "<testcase"
    for name, status in attributes:
        value = _VALUE if status is None else re.escape(status)
        if name in _CAPTURED:
            value = f"(?P<{name}>{value})"
        if name == "name":
            value = f"(?:(?P<plain_name>{_PLAIN_VALUE})|{value})"
        start_tag += f'{_SPACE}++{re.escape(name)}="{value}"'
    return re.compile(rf"{start_tag}{_SPACE}*+(?:/>|>{_SPACE}*+{_OUTPUTS}</testcase>){_SPACE}*+", re.ASCII)
