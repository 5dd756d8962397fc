"""Text on a plot that is quick to redraw, stays inside its axes and steps clear of earlier labels."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform
from PIL import Image, ImageDraw, ImageFont

from qlib.plots.style import INK, TEXT

_ALIGN = {"left": 0, "bottom": 0, "center": 0.5, "right": 1, "top": 1}


@cache
def _font(pixels: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont("DejaVu Sans"), pixels, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=256)
def _sprite(text: str, colour: str, pixels: float) -> np.ndarray:
    font = _font(pixels)
    image = Image.new("RGBA", (int(font.getlength(text)) + 4, int(pixels * 1.2)), "white")
    ImageDraw.Draw(image).text((2, 0), text, colour, font)
    sprite = np.array(image)[::-1].copy()
    sprite[sprite[..., :3].min(axis=-1) == 255, 3] = 170  # a veil, so that a line behind still shows
    return sprite


class _Label(Text):
    """Matplotlib lays text out afresh each time, which would be half of a frame. This pastes a bitmap."""

    sprite: np.ndarray
    box: Bbox

    def draw(self, renderer: Any) -> None:
        figure: Any = self.figure
        if figure.canvas.is_saving():  # real text in saved files, at the place worked out in inches
            self.set_transform(figure.dpi_scale_trans)
            super().draw(renderer)
        else:
            renderer.draw_image(renderer.new_gc(), self.box.x0, self.box.y0, self.sprite)


def label(
    ax: Axes,
    x: float,
    y: float,
    text: str,
    colour: str = INK,
    at: str = "center center",
    size: float = TEXT,
    relative: bool = False,
) -> Text:
    """`at` says which point of the text goes at (x, y); `relative` makes those fractions of the axes."""
    dpi, bounds = ax.figure.dpi, ax.bbox.frozen()
    sprite = _sprite(text, colour, size * dpi / 72)
    height, width = sprite.shape[:2]
    x, y = (ax.transAxes if relative else ax.transData).transform((x, y))
    across, up = (_ALIGN[word] for word in at.split())
    x = round(max(min(x - across * width + 14 * (0.5 - across), bounds.x1 - width), bounds.x0 + 2))
    y = max(min(y - up * height + 10 * (0.5 - up), bounds.y1 - height), bounds.y0 + 2)
    boxes = [other.box.extents for other in ax.texts if isinstance(other, _Label)]
    taken = [(low, high) for left, low, right, high in boxes if left < x + width and x < right]
    places = [y, *(edge for low, high in taken for edge in (high, low - height))]
    free = [p for p in places if all(p >= high or p + height <= low for low, high in taken)]
    y = round(min(free, key=lambda p: abs(p - y) + 1000 * (not bounds.y0 <= p <= bounds.y1 - height)))

    artist = _Label((x + 2) / dpi, (y + 0.22 * height) / dpi, text, color=colour, size=size, parse_math=False)
    artist.sprite, artist.box = sprite, Bbox.from_bounds(x, y, width, height)
    artist.set_transform(IdentityTransform())
    artist.set_bbox({"facecolor": "white", "alpha": 0.67, "linewidth": 0, "pad": 0.5})
    ax.add_artist(artist)
    return artist
