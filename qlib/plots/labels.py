"""Text on a plot that is quick to redraw, stays inside its axes and steps clear of earlier labels."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

from qlib.plots.layer import layer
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
    sprite[sprite.view(np.uint32)[..., 0] == 0xFFFFFFFF, 3] = 170  # white is a veil: a line behind shows
    return sprite


@dataclass
class _Label:
    """Matplotlib lays text out afresh each time, which would be half of a frame. This pastes a bitmap."""

    figure: Any
    text: str
    colour: str
    size: float
    sprite: np.ndarray
    x: int  # pixels
    y: int
    pixels: tuple[float, ...]  # of the whole figure
    zorder = 3

    def draw(self, renderer: Any) -> None:
        if not self.figure.canvas.is_saving():
            return renderer.draw_image(renderer.new_gc(), self.x, self.y, self.sprite)
        x, y = np.divide((self.x + 2, self.y + 0.22 * len(self.sprite)), self.pixels)
        veil = {"facecolor": "white", "alpha": 0.67, "linewidth": 0, "pad": 0.5}
        text = Text(x, y, self.text, color=self.colour, size=self.size, parse_math=False, bbox=veil)
        text.set(figure=self.figure, transform=self.figure.transFigure)
        text.draw(renderer)


def label(
    ax: Axes,
    x: float,
    y: float,
    text: str,
    colour: str = INK,
    at: str = "center center",
    size: float = TEXT,
    relative: bool = False,
) -> None:
    """`at` says which point of the text goes at (x, y); `relative` makes those fractions of the axes."""
    sprite, marks = _sprite(text, colour, size * ax.figure.dpi / 72), layer(ax).marks
    (height, width, _), ((left, bottom), (right, top)) = sprite.shape, ax.bbox.get_points().tolist()
    x, y = (ax.transAxes if relative else ax.transData).transform((x, y)).tolist()
    across, up = (_ALIGN[word] for word in at.split())
    x = round(max(min(x - across * width + 14 * (0.5 - across), right - width), left + 2))
    y = max(min(y - up * height + 10 * (0.5 - up), top - height), bottom + 2)
    near = [m for m in marks if isinstance(m, _Label) and x - m.sprite.shape[1] < m.x < x + width]
    taken = [(m.y, m.y + len(m.sprite)) for m in near]
    places = [y, *(edge for low, high in taken for edge in (high, low - height))]
    places.sort(key=lambda p: abs(p - y) + 1000 * (not bottom <= p <= top - height))
    y = next(p for p in places if all(p >= high or p + height <= low for low, high in taken))
    marks.append(_Label(ax.figure, text, colour, size, sprite, x, round(y), tuple(ax.figure.bbox.size)))
