"""Sharp images, by kitty's protocol or as sixels.

The terminal is asked what it can do when the first image is opened, and answers among the keys. textual-image asks
before the program starts and waits a tenth of a second, which would eat keys typed ahead and fail on a slow line.
"""

import base64
import io
import os
import re
from typing import TYPE_CHECKING

import numpy as np

from allure_tui.model.pacing import checkpoint

if TYPE_CHECKING:
    from PIL import Image

_IMAGE_ID = 7311
_ASK_FOR_KITTY = f"\x1b_Gi={_IMAGE_ID},s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"
_ASK_FOR_CELL_SIZE = "\x1b[16t"
_ASK_FOR_SIXEL_LIMIT = "\x1b[?2;1;0S"
_ASK_FOR_ATTRIBUTES = "\x1b[c"
ANSWER = re.compile(
    r"\x1b_G[^\x1b]*;(?P<kitty>[^\x1b]*)\x1b\\|\x1b\[6;(?P<height>\d+);(?P<width>\d+)t|\x1b\[\?(?P<attributes>[\d;]*)c"
    r"|\x1b\[\?2;(?:0;(?P<most_width>\d+);(?P<most_height>\d+)|[\d;]*)S"
)
_SIXEL_ATTRIBUTE = "4"
_USUAL_SIXEL_LIMIT = (1000, 1000)
"""The limit of xterm, which draws nothing of a larger image."""
_KITTY_CHUNK = 4096
_SIXEL_ROWS = 6
_REPEATED = re.compile(r"(.)\1{3,}")


class Graphics:
    """What the terminal has said of itself."""

    def __init__(self) -> None:
        self.protocol = ""
        self.cell = (0, 0)
        """The width and height of a cell, in pixels."""
        self._sixel_limit = _USUAL_SIXEL_LIMIT
        self._asked = False

    def question(self) -> str:
        """Return the codes that ask what the terminal can draw. Ask only once, and never ask a multiplexer."""
        is_multiplexed = "TMUX" in os.environ or os.environ.get("TERM", "").startswith(("screen", "tmux"))
        if self._asked or is_multiplexed:
            return ""
        self._asked = True
        return _ASK_FOR_KITTY + _ASK_FOR_CELL_SIZE + _ASK_FOR_SIXEL_LIMIT + _ASK_FOR_ATTRIBUTES

    def hear(self, answer: re.Match[str]) -> None:
        if answer["kitty"] == "OK":
            self.protocol = "kitty"
        elif answer["height"]:
            self.cell = (int(answer["width"]), int(answer["height"]))
        elif answer["most_width"]:
            self._sixel_limit = (max(1, int(answer["most_width"])), max(1, int(answer["most_height"])))
        elif _SIXEL_ATTRIBUTE in (answer["attributes"] or "").split(";")[1:]:
            self.protocol = self.protocol or "sixel"

    @property
    def is_sharp(self) -> bool:
        return bool(self.protocol) and all(self.cell)

    def window(self, columns: int, rows: int) -> tuple[int, int]:
        """Return the largest size of an image in so many cells, in pixels."""
        width = columns * self.cell[0]
        height = rows * self.cell[1]
        if self.protocol == "sixel":
            return min(width, self._sixel_limit[0]), min(height, self._sixel_limit[1])
        return width, height

    def drawing(self, image: "Image.Image", column: int, row: int) -> str:
        """Return the codes that put the image's top left corner in a cell, and leave the cursor where it was."""
        codes = _kitty(image) if self.protocol == "kitty" else _sixels(image)
        return f"{self.erasing()}\x1b7\x1b[{row + 1};{column + 1}H{codes}\x1b8"

    def erasing(self) -> str:
        """Return the codes that erase the image. Sixels need none, since text overwrites them."""
        return f"\x1b_Ga=d,d=I,i={_IMAGE_ID},q=2\x1b\\" if self.protocol == "kitty" else ""


def _kitty(image: "Image.Image") -> str:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    data = base64.b64encode(png.getvalue()).decode()
    codes = []
    for start in range(0, len(data), _KITTY_CHUNK):
        first = f"a=T,f=100,i={_IMAGE_ID},C=1," if start == 0 else ""
        more = int(start + _KITTY_CHUNK < len(data))
        codes.append(f"\x1b_G{first}q=2,m={more};{data[start : start + _KITTY_CHUNK]}\x1b\\")
    return "".join(codes)


def _sixels(image: "Image.Image") -> str:
    """A palette, and then bands of six rows. A band is drawn once for each colour, with a character for each column."""
    from PIL import Image

    paletted = image.quantize(256, Image.Quantize.FASTOCTREE)
    percents = np.array(paletted.getpalette() or []).reshape(-1, 3) * 100 // 255
    codes = [f'\x1bP0;1q"1;1;{image.width};{image.height}']
    codes += [f"#{number};2;{red};{green};{blue}" for number, (red, green, blue) in enumerate(percents.tolist())]
    pixels = np.asarray(paletted)
    for top in range(0, image.height, _SIXEL_ROWS):
        checkpoint()
        band = pixels[top : top + _SIXEL_ROWS]
        bit_of_row = 1 << np.arange(len(band))
        for colour in np.unique(band).tolist():
            columns = (bit_of_row @ (band == colour) + ord("?")).astype(np.uint8).tobytes().decode()
            codes.append(f"#{colour}{_REPEATED.sub(_counted, columns.rstrip('?'))}$")
        codes.append("-")
    return "".join(codes[:-1]) + "\x1b\\"


def _counted(repeated: re.Match[str]) -> str:
    return f"!{len(repeated[0])}{repeated[1]}"
