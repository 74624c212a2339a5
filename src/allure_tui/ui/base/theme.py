"""Our TOML themes, as Textual themes and as styles for the roles of our lines."""

from functools import lru_cache
from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.content import Content
from textual.filter import LineFilter
from textual.scrollbar import ScrollBarRender
from textual.strip import Strip
from textual.style import Style as TextualStyle
from textual.theme import Theme as TextualTheme

from allure_tui.explorer.themes import Theme
from allure_tui.model.text import Line, Span, sanitise_line, to_ascii

_NO_PARTIAL_BLOCKS = dict.fromkeys(map(ord, ScrollBarRender.VERTICAL_BARS), " ")


def textual_theme(theme: Theme) -> TextualTheme:
    """Each role is also a variable of the stylesheet, such as `$role-border`."""
    colours = {role: value if value.startswith("#") else f"ansi_{value}" for role, value in theme.colors.items()}
    variables = {f"role-{role}": colour for role, colour in colours.items()}
    variables["role-selection-style"] = "reverse" if theme.colors["selection"] == "default" else "none"
    # Textual's own widgets ask for these two under `ansi_color`.
    variables["ansi-background"] = colours["background"]
    variables["ansi-foreground"] = colours["text"]
    return TextualTheme(
        name=f"allure-tui-{abs(hash(tuple(colours.values())))}",  # a file's name may not be fit for a CSS class
        dark=theme.dark,
        ansi=True,
        primary=colours["accent"],
        accent=colours["accent"],
        warning=colours["warning"],
        error=colours["failed"],
        success=colours["passed"],
        foreground=colours["text"],
        background=colours["background"],
        surface=colours["background"],
        panel=colours["background"],
        variables=variables,
    )


class RoleStyles:
    """Paints lines. A span's role may be followed by `bold`, `underline`, `reverse`, `selected` or `link=URL`."""

    def __init__(self, theme: Theme, coloured: bool) -> None:
        self.theme = theme
        self._colours = theme.colors if coloured else dict.fromkeys(theme.colors, "default")
        self.style = lru_cache(1024)(self._make_style)
        self.strip = lru_cache(512)(self._make_strip)
        """Textual paints a whole pane again at each change of focus or layout, mostly with the same rows."""

    def _make_strip(self, spans: tuple[Span, ...], width: int) -> Strip:
        return Strip(self.segments(list(spans))).adjust_cell_length(width, self.style("text"))

    def segments(self, line: Line) -> list[Segment]:
        styled = [(text, self.style(role)) for text, role in _with_blanks_joined(line)]
        runs = groupby(styled, key=lambda span: span[1])
        return [Segment("".join(text for text, _ in run), style) for style, run in runs]

    def content(self, line: Line) -> Content:
        """Return the line for one of Textual's own widgets, which would take a plain string for markup."""
        return Content.assemble(
            *((text, TextualStyle.from_rich_style(self.style(role))) for text, role in sanitise_line(line))
        )

    def _make_style(self, look: str) -> Style:
        role, *extras = look.split()
        colours = self._colours
        colour = colours["text" if role == "strong" else role]
        bold = role == "strong" or "bold" in extras
        selected = "selected" in extras
        link = next((extra.removeprefix("link=") for extra in extras if extra.startswith("link=")), None)
        if selected and colours["selection"] == "default":
            return Style(color=colours["text"], bgcolor=colours["background"], bold=bold, reverse=True, link=link)
        return Style(
            color=colour,
            bgcolor=colours["selection" if selected else "background"],
            bold=bold or (role == "accent" and colour == "default"),
            dim=role in ("dim", "border") and colour == "default",
            underline="underline" in extras,
            reverse="reverse" in extras,
            link=link,
        )


def _with_blanks_joined(line: Line) -> Line:
    """Blanks take the role before them where that looks the same: every change of style is bytes on a slow line."""
    joined: Line = []
    for text, role in line:
        if joined and not text.strip(" ") and role.split()[1:] == joined[-1][1].split()[1:]:
            role = joined[-1][1]
        joined.append((text, role))
    return joined


class AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=_in_ascii(segment.text)) for segment in segments]


def _in_ascii(text: str) -> str:
    """Return the text in ASCII, at the same width."""
    if text.isascii():
        return text
    text = to_ascii(text).translate(_NO_PARTIAL_BLOCKS)
    return "".join(letter if letter.isascii() else "?" * cell_len(letter) for letter in text)
