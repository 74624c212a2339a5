"""Keep everything on the screen to ASCII, Textual's borders and scroll bars included."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.scrollbar import ScrollBarRender

from allure_tui.text import to_ascii

_NO_PARTIAL_BLOCKS = dict.fromkeys(map(ord, ScrollBarRender.VERTICAL_BARS), " ")


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=_in_ascii(segment.text)) for segment in segments]


def _in_ascii(text: str) -> str:
    """As wide as it was."""
    if text.isascii():
        return text
    text = to_ascii(text).translate(_NO_PARTIAL_BLOCKS)
    return "".join(letter if letter.isascii() else "?" * cell_len(letter) for letter in text)
