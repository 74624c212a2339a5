"""The text that both the screen and the plain output draw: styled lines, wording, and the one sanitiser."""

from allure_tui.text.lines import GLYPHS, Line, Linked, Span, plain, status_span, strip, table, to_ascii
from allure_tui.text.safety import COLOUR_CODE, inert, inert_json, sanitise
from allure_tui.text.wording import clock, duration, file_size, first_line, plural, shorten, some

__all__ = [
    "COLOUR_CODE",
    "GLYPHS",
    "Line",
    "Linked",
    "Span",
    "clock",
    "duration",
    "file_size",
    "first_line",
    "inert",
    "inert_json",
    "plain",
    "plural",
    "sanitise",
    "shorten",
    "some",
    "status_span",
    "strip",
    "table",
    "to_ascii",
]
