"""Text on a plot that is quick to redraw, stays inside its axes and steps clear of earlier labels."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from PIL import Image, ImageDraw, ImageFont

from qlib.panels.style import INK, TEXT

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


class Label(Artist):
    """Matplotlib lays text out afresh each time, which would be half of a frame. This pastes a bitmap."""

    zorder = 3

    def __init__(self, text: str, colour: str, size: float, figure: Any) -> None:
        super().__init__()
        self.text, self.colour, self.size = text, colour, size
        self.sprite = _sprite(text, colour, size * figure.dpi / 72)
        self.height, self.width, _ = self.sprite.shape
        self.x = self.y = 0  # of the lower left corner, in the screen's pixels
        self._screen = figure.bbox.size

    def set_clip_path(self, *_: object) -> None:
        """A label is never clipped, and working out the path would double its cost."""

    def draw(self, renderer: Any) -> None:
        figure = self.figure
        if not self.get_visible():
            return
        if not figure.canvas.is_saving():
            renderer.draw_image(renderer.new_gc(), self.x, self.y, self.sprite)
            return
        x, y = np.divide((self.x + 2, self.y + 0.22 * self.height), self._screen)
        veil = {"facecolor": "white", "alpha": 0.67, "linewidth": 0, "pad": 0.5}
        text = Text(x, y, self.text, color=self.colour, size=self.size, parse_math=False, bbox=veil)
        text.set(figure=figure, transform=figure.transFigure)
        text.draw(renderer)


def _nearest_free_height(new: Label, wanted: float, ax: Axes) -> float:
    """Just above or below an earlier label that is in the way, and inside the axes if there is room."""
    earlier = [mark for mark in ax.artists if isinstance(mark, Label)]
    in_the_way = [old for old in earlier if new.x - old.width < old.x < new.x + new.width]
    if not in_the_way:
        return wanted
    heights = [wanted]
    for old in in_the_way:
        heights += [old.y + old.height, old.y - new.height]
    free = [y for y in heights if not any(old.y - new.height < y < old.y + old.height for old in in_the_way)]
    inside = [y for y in free if ax.bbox.y0 <= y <= ax.bbox.y1 - new.height]
    return min(inside or free, key=lambda y: abs(y - wanted))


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
    """`at` says which point of the text goes at (x, y); `relative` makes those fractions of the axes.

    The text stays inside the axes, unless a relative x above 1 puts it in the margin on their right.
    """
    new = Label(text, colour, size, ax.figure)
    left, bottom, right, top = ax.bbox.extents
    if relative and x > 1:
        right = ax.figure.bbox.x1
    x, y = (ax.transAxes if relative else ax.transData).transform((x, y))
    across, up = (_ALIGN[word] for word in at.split())
    x += 14 * (0.5 - across) - across * new.width  # with a little room between the point and the text
    y += 10 * (0.5 - up) - up * new.height
    new.x = round(max(min(x, right - new.width), left + 2))
    new.y = round(_nearest_free_height(new, max(min(y, top - new.height), bottom + 2), ax))
    ax.add_artist(new)


def corner(ax: Axes, at: str, text: str, colour: str = INK, size: float = TEXT) -> None:
    """A label in a corner, such as "left top". A second one in the same corner steps clear of the first."""
    x, y = map(_ALIGN.__getitem__, at.split())
    label(ax, x, y, text, colour, at, size, relative=True)
