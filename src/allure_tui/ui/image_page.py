"""A screenshot: in half blocks, or sharp where the terminal can do that."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from allure_tui.explorer.session import Session
from allure_tui.formats.attachments import AttachedFile
from allure_tui.model.text import Line, shorten
from allure_tui.ui.base.pane import Pane
from allure_tui.ui.base.workers import in_thread

if TYPE_CHECKING:
    from PIL import Image

    from allure_tui.explorer.picture import Picture

_UPPER_HALF = "▀"
_SHADES = " .:-=+*#%@"
"""For a terminal with no colour, or with ASCII only."""
_SETTLE_SECONDS = 0.05
"""Textual paints a new layout over several frames, and each would wipe sixels out."""


@dataclass
class Encoded(Message, bubble=False):
    drawn_for: object
    codes: str


class ImagePage(Pane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus,equals_sign", "zoom_by(1)", "zoom", key_display="+ -", tooltip="Zoom in or out"),
        Binding("minus", "zoom_by(-1)"),
        Binding("0", "zoom_by(-99)", "fit", tooltip="Fit the whole image"),
        Binding("right,l", "pan(1)", "move", key_display="←↑↓→", tooltip="Move about"),
        Binding("left,h", "pan(-1)"),
        Binding("s", "toggle_sharp", "blocks", tooltip="Draw in blocks, or sharp again"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("plus", "right", "0", "I", "p", "escape")

    def __init__(self, session: Session, file: AttachedFile, picture: "Picture") -> None:
        super().__init__(session)
        self._file = file
        self._picture = picture
        self._wants_sharp = True
        self._moves = 0
        self._drawn_for: object = None
        self._strips: list[Strip] = []

    @property
    def file(self) -> AttachedFile:
        return self._file

    @property
    def _is_sharp(self) -> bool:
        return self._wants_sharp and self.explorer.graphics.is_sharp

    @property
    def _window(self) -> tuple[int, int]:
        """The size of the pane in pixels. A half block counts as one pixel."""
        columns = max(1, self.size.width)
        rows = max(1, self.size.height)
        return self.explorer.graphics.window(columns, rows) if self._is_sharp else (columns, 2 * rows)

    def title(self) -> Line:
        width, height = self._picture.full_size
        zoom = f" · {self._picture.zoom:.1f}×" if self._picture.zoom > 1 else ""
        return [(shorten(self.file.name, 60), "strong"), (" ─ ", "border"), (f"{width} × {height}{zoom}", "dim")]

    def prepare(self) -> int:
        is_in_front = self.screen.is_active and self.display
        drawn_for = (self.size, self._moves, self._is_sharp, is_in_front, self.role_styles)
        if drawn_for != self._drawn_for:
            self._drawn_for = drawn_for
            self.explorer.write_codes(self.explorer.graphics.erasing())
            self._strips = [] if self._is_sharp else self._in_characters(self._picture.in_view(self._window))
            self.refresh()
            if self._is_sharp and is_in_front:
                self.set_timer(_SETTLE_SECONDS, lambda: self._encode(drawn_for, self._window, self.content_region))
        return 0

    def catch_up(self) -> None:
        self.redraw()  # also without the focus, since a sharp image must give way to the palette

    @in_thread("encode")
    def _encode(self, drawn_for: object, window: tuple[int, int], region: Region) -> None:
        graphics = self.explorer.graphics
        image = self._picture.in_view(window)
        margin = (region.width - image.width // graphics.cell[0]) // 2
        self.post_message(Encoded(drawn_for, graphics.drawing(image, region.x + margin, region.y)))

    def on_encoded(self, message: Encoded) -> None:
        if message.drawn_for == self._drawn_for:
            self.explorer.write_codes(message.codes)

    def _in_characters(self, image: "Image.Image") -> list[Strip]:
        margin = Segment(" " * ((self.size.width - image.width) // 2), self.role_styles.style("text"))
        make_row = self._half_blocks if self.explorer.can_draw_images else self._shades
        return [Strip([margin, *make_row(image, y)]).simplify() for y in range(0, image.height, 2)]

    def _half_blocks(self, image: "Image.Image", y: int) -> list[Segment]:
        pixels = image.tobytes()

        def colour(x: int, row: int) -> Color:
            start = 3 * (min(row, image.height - 1) * image.width + x)
            return Color.from_rgb(*pixels[start : start + 3])

        return [Segment(_UPPER_HALF, Style.from_color(colour(x, y), colour(x, y + 1))) for x in range(image.width)]

    def _shades(self, image: "Image.Image", y: int) -> list[Segment]:
        row = image.crop((0, y, image.width, y + 1)).convert("L").tobytes()
        text = "".join(_SHADES[(255 - lightness) * len(_SHADES) // 256] for lightness in row)
        return [Segment(text, self.role_styles.style("text"))]

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.size.width, self.role_styles.style("text"))

    def action_zoom_by(self, steps: int) -> None:
        self._picture.zoom_by(steps)
        self._moves += 1

    def action_pan(self, right: int, down: int = 0) -> None:
        self._picture.pan(right, down, self._window)
        self._moves += 1

    def action_move(self, by: int) -> None:
        self.action_pan(0, by)

    def action_turn_page(self, by: int) -> None:
        self.action_pan(0, 3 * by)

    def action_toggle_sharp(self) -> None:
        self._wants_sharp = not self._wants_sharp

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.action_move(1)
        self.redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.action_move(-1)
        self.redraw()

    def on_mount(self) -> None:
        if self.explorer.can_draw_images:
            self.explorer.write_codes(self.explorer.graphics.question())

    def on_hide(self) -> None:
        self._drawn_for = None
        self.explorer.write_codes(self.explorer.graphics.erasing())

    on_unmount = on_hide
