"""The text that both the screen and the plain output draw: styled lines, wording, and the one sanitiser."""

from allure_tui.model.text.lines import GLYPHS, Line, Linked, Span, plain, status_span, strip, table, to_ascii
from allure_tui.model.text.safety import COLOUR_CODE, inert, inert_json, sanitise, sanitise_line
from allure_tui.model.text.wording import (
    age,
    brief,
    clock,
    differing_parts,
    duration,
    file_size,
    first_line,
    gist,
    plural,
    shorten,
    shorten_in_the_middle,
    some,
)

__all__ = [
    "COLOUR_CODE",
    "GLYPHS",
    "Line",
    "Linked",
    "Span",
    "age",
    "brief",
    "clock",
    "differing_parts",
    "duration",
    "file_size",
    "first_line",
    "gist",
    "inert",
    "inert_json",
    "plain",
    "plural",
    "sanitise",
    "sanitise_line",
    "shorten",
    "shorten_in_the_middle",
    "some",
    "status_span",
    "strip",
    "table",
    "to_ascii",
]
