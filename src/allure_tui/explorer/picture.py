"""A screenshot, and which part of it is in view."""

import base64
import io
import math
import warnings

from PIL import Image, UnidentifiedImageError

from allure_tui.formats.attachments import IMAGE_DIFF, AttachedFile
from allure_tui.formats.files import parse_json
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import record, text
from allure_tui.model.pacing import checkpoint

MOST_PIXELS = 50_000_000
_MOST_PIXELS_KEPT = 13_000_000
_PIXELS_OF_A_STRIP = 1_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
"""Pillow has many more, some of which run other programs."""
_TOO_LARGE = f"it has more than the limit of {MOST_PIXELS // 10**6} million pixels"
_ZOOM_STEP = 1.5
_FEWEST_PIXELS_ACROSS = 40
_PAN_SHARE = 0.25
Size = tuple[int, int]


def load_picture(file: AttachedFile) -> "Picture":
    """Read and decode an image. Raises Unreadable."""
    data = file.read()
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(_image_in_diff(data) if file.type == IMAGE_DIFF else data), formats=_FORMATS)
            full_size = image.size
            if image.width * image.height > MOST_PIXELS:
                raise Unreadable(_TOO_LARGE)
            return Picture(_at_the_size_needed(image), full_size)
    except Image.DecompressionBombError:
        raise Unreadable(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise Unreadable(f"it is damaged, or is none of {', '.join(_FORMATS)}") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Unreadable("it is damaged or cut off") from None


def _at_the_size_needed(image: Image.Image) -> Image.Image:
    """Return the image in RGB, on white. Work by strips, since each step makes a copy."""
    image.draft("RGB", (image.width // _reduction(image), image.height // _reduction(image)))  # JPEG can decode less
    factor = _reduction(image)
    small = Image.new("RGB", (math.ceil(image.width / factor), math.ceil(image.height / factor)), "white")
    rows = factor * max(1, _PIXELS_OF_A_STRIP // (factor * image.width))
    for top in range(0, image.height, rows):
        checkpoint()
        strip = image.crop((0, top, image.width, min(top + rows, image.height))).convert("RGBA").reduce(factor)
        small.paste(strip, (0, top // factor), mask=strip)
    return small


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / _MOST_PIXELS_KEPT))


def _image_in_diff(data: bytes) -> bytes:
    """Return the image that marks the differences, from Allure's comparison of screenshots."""
    images = record(parse_json(data))
    address = text(images.get("diff")) or text(images.get("actual"))
    return base64.b64decode(address.rpartition(",")[2])


class Picture:
    """At a zoom of 1 the whole image fits the window."""

    def __init__(self, image: Image.Image, full_size: Size) -> None:
        self.image = image
        self.full_size = full_size
        """The size of the image in its file, before any reduction."""
        self.zoom = 1.0
        self._centre = (image.width / 2, 0.0)
        """A long page is zoomed into at its top."""

    def zoom_by(self, steps: int) -> None:
        most = max(1, max(self.image.size) / _FEWEST_PIXELS_ACROSS)
        self.zoom = min(max(1, self.zoom * _ZOOM_STEP**steps), most)

    def pan(self, right: float, down: float, window: Size) -> None:
        """Move by so many steps, and stop at the edges."""
        left, top, far_right, bottom = self._box(window)
        x = (left + far_right) / 2 + right * _PAN_SHARE * (far_right - left)
        y = (top + bottom) / 2 + down * _PAN_SHARE * (bottom - top)
        self._centre = (min(max(0, x), self.image.width), min(max(0, y), self.image.height))

    def in_view(self, window: Size) -> Image.Image:
        """Return the part that is in view, as large as fits a window of so many pixels."""
        box = left, top, right, bottom = self._box(window)
        scale = self._scale(window)
        size = (max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale)))
        return self.image.resize(size, Image.Resampling.LANCZOS, box, reducing_gap=2)

    def _scale(self, window: Size) -> float:
        return self.zoom * min(window[0] / self.image.width, window[1] / self.image.height)

    def _box(self, window: Size) -> tuple[float, float, float, float]:
        scale = self._scale(window)
        left, right = _span(self._centre[0], window[0] / scale, self.image.width)
        top, bottom = _span(self._centre[1], window[1] / scale, self.image.height)
        return left, top, right, bottom


def _span(centre: float, length: float, whole: int) -> tuple[float, float]:
    """Return a span of this length around the centre, moved to lie within the whole."""
    length = min(length, whole)
    start = min(max(0, centre - length / 2), whole - length)
    return start, min(start + length, whole)
