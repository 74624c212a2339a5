"""The canvas. It shows a frame, and repaints only what differs from the last."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from allure_tui.desk.frame import Frame
from allure_tui.ui.ink import Ink


class Canvas(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"

    def __init__(self) -> None:
        super().__init__()
        self._frame: Frame = {}
        self._pieces: dict[tuple[int, int], list[Segment]] = {}
        self._ink: Ink | None = None
        self.seam = Seam(self)

    def show(self, frame: Frame, ink: Ink) -> None:
        if ink is not self._ink or frame.keys() != self._frame.keys():
            self._pieces = {place: ink.segments(frame[place]) for place in sorted(frame)}
            self.seam.cover([place for place in frame if place[1]])
            self.refresh()
        else:
            for (y, x), line in frame.items():
                if line != self._frame[y, x]:
                    old, self._pieces[y, x] = self._pieces[y, x], ink.segments(line)
                    start, end = _difference(old, self._pieces[y, x])
                    self.refresh(Region(x + start, y, end - start, 1))
        self._frame, self._ink = frame, ink

    def render_lines(self, crop: Region) -> list[Strip]:
        rows: dict[int, list[Segment]] = {y: [] for y in crop.line_range}
        for (y, _), segments in self._pieces.items():
            if y in rows:
                rows[y] += segments
        return [Strip(segments).crop_extend(crop.x, crop.right, None) for segments in rows.values()]


class Seam(Widget):
    """Lies over the right-hand panes and shows the same. Textual resends a changed row from its widget's left edge."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Seam { position: absolute; display: none; }"

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas

    def cover(self, places: list[tuple[int, int]]) -> None:
        self.display = bool(places)
        if places:
            (top, left), bottom = min(places), max(places)[0]
            self.styles.offset = left, top
            self.styles.width, self.styles.height = self.app.size.width - left, bottom - top + 1

    def render_lines(self, crop: Region) -> list[Strip]:
        return self._canvas.render_lines(crop.translate(self.region.offset))


def _difference(old: list[Segment], new: list[Segment]) -> tuple[int, int]:
    """The columns outside which the two are equal."""

    def common(first: list[Segment], second: list[Segment]) -> int:
        cells = 0
        for a, b in zip(first, second, strict=False):
            if a != b:
                break
            cells += cell_len(a.text)
        return cells

    start, width = common(old, new), sum(cell_len(segment.text) for segment in new)
    return start, max(start + 1, width - common(old[::-1], new[::-1]))
