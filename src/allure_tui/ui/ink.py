"""Turn styled lines into segments, in a theme and within what the terminal can show."""

from functools import lru_cache
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from allure_tui.explorer.themes import Theme
from allure_tui.text import Line, to_ascii


class Ink:
    """A span's role may be followed by `bold`, `underline`, `reverse` or `selected`."""

    def __init__(self, theme: Theme, coloured: bool, ascii_only: bool) -> None:
        self.theme, self._ascii_only = theme, ascii_only
        self._colours = theme.colors if coloured else dict.fromkeys(theme.colors, "default")
        self._style = lru_cache(None)(self._make_style)

    def segments(self, line: Line) -> list[Segment]:
        # Blanks join the run before them: every change of style is bytes on a slow line.
        roles: list[str] = []
        for text, role in line:
            joins = roles and not text.strip(" ") and role.partition(" ")[2] == roles[-1].partition(" ")[2]
            roles.append(roles[-1] if joins else role)
        runs = groupby(zip(line, map(self._style, roles), strict=True), key=lambda pair: pair[1])
        return [Segment(self._drawable("".join(span[0] for span, _ in run)), style) for style, run in runs]

    def _drawable(self, text: str) -> str:
        if not self._ascii_only or (text := to_ascii(text)).isascii():
            return text
        return "".join(each if each.isascii() else "?" * cell_len(each) for each in text)

    def _make_style(self, look: str) -> Style:
        role, *extras = look.split()
        colours, selected = self._colours, "selected" in extras
        colour = colours["text" if role == "strong" else role]
        bold = role == "strong" or "bold" in extras
        if selected and colours["selection"] == "default":
            return Style(color=colours["text"], bgcolor=colours["background"], bold=bold, reverse=True)
        return Style(
            color=colour,
            bgcolor=colours["selection" if selected else "background"],
            bold=bold or (role == "accent" and colour == "default"),
            dim=role in ("dim", "border") and colour == "default",
            underline="underline" in extras,
            reverse="reverse" in extras,
        )
