"""From plain Matplotlib to a small PNG, fast: what stays still is drawn once, and then only the marks."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from PIL import Image

from qlib.panels.backdrop import fingerprint, scenery, titles
from qlib.panels.labels import Label
from qlib.panels.marks import is_framed
from qlib.panels.style import GREY, HUES, INK, NEGATIVE, PALE, POSITIVE, SMALL, TEXT

Edges = tuple[float, float]  # a plot's left and right, as shares of the picture's width

_IN_PALETTE = {to_rgb(colour) for colour in (*HUES, GREY, PALE, "white", "black")}


@cache
def _palette() -> Image.Image:
    """Each of the kit's hues fading to white, and the blends where they meet.

    A fixed palette encodes four times faster than full colour, at under half the bytes. Having Pillow
    choose one for each frame would double the time that a frame takes.
    """
    hues = np.array([to_rgb(hue) for hue in HUES])
    both_classes = np.add(to_rgb(POSITIVE), to_rgb(NEGATIVE)) / 2
    fades = [np.linspace(hue, 1, 15, endpoint=False) for hue in [np.zeros(3), *hues, both_classes]]
    inked = [(hues + to_rgb(shade)) / 2 for shade in (INK, GREY, PALE)]
    colours = np.vstack([np.ones(3), *fades, *inked])
    palette = Image.new("P", (1, 1))
    palette.putpalette((255 * colours).round().astype(np.uint8).tobytes())
    return palette


def _fits_palette(mark: Artist) -> bool:
    colours: list
    match mark:
        case Label():
            colours = [mark.colour]
        case Text() if mark.get_bbox_patch() is None:
            colours = [mark.get_color()]
        case Line2D():
            colours = [mark.get_color(), mark.get_markerfacecolor(), mark.get_markeredgecolor()]
        case Patch():
            colours = [mark.get_facecolor(), mark.get_edgecolor()]
        case Collection():
            colours = [*mark.get_facecolor(), *mark.get_edgecolor()]
        case _:
            return False
    return all(to_rgb(colour) in _IN_PALETTE for colour in colours)


def _row_of_axes(figure: Figure, widths: Sequence[float]) -> list[Axes]:
    """Margins are fixed, so nothing shifts when labels change."""
    left, gap, right = 0.085, 0.1, 0.975
    unit = (right - left - gap * (len(widths) - 1)) / sum(widths)
    axes = []
    for width in widths:
        ax = figure.add_axes((left, 0.17, width * unit, 0.72), facecolor="white")
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(GREY)
        ax.tick_params(labelsize=SMALL, colors=INK)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_fontsize(TEXT)
            axis.labelpad = 1
        axes.append(ax)
        left += width * unit + gap
    return axes


def marks_on(ax: Axes) -> list[Artist]:
    """All that a drawing function added to the axes, in the order in which it is painted."""
    still = set(scenery(ax))
    marks = [child for child in ax.get_children() if child not in still]
    return sorted(marks, key=Artist.get_zorder)


class Screen:
    """A figure that is wiped and drawn again at every move."""

    def __init__(self, widths: Sequence[float], moves: bool) -> None:
        self.widths = widths
        self._moves = moves  # if not, it has no use for a backdrop
        self.figure = Figure((9.6, 3.6), dpi=125, facecolor="white")  # 1200 x 450 pixels
        FigureCanvasAgg(self.figure)
        self.axes = _row_of_axes(self.figure, widths)
        self._backdrop = None
        self._fingerprint: object = None

    def _is_plain(self) -> bool:
        """False if the figure holds more than our axes: a colour bar, a twin axis or its own text."""
        return self.figure.get_children() == [self.figure.patch, *self.axes]

    def _is_framed(self) -> bool:
        return self._is_plain() and all(map(is_framed, self.axes))

    def _has_only_our_colours(self) -> bool:
        parts: list[Artist] = [self.figure.patch]
        for ax in self.axes:
            parts += [ax.patch, ax.xaxis.label, ax.yaxis.label, *titles(ax), *marks_on(ax)]
        return self._is_framed() and all(map(_fits_palette, parts))

    def clear(self) -> None:
        """Leave nothing of the last move. Axes are made anew, unless `frame` has promised to set them."""
        if self._is_framed():
            for ax in self.axes:
                for mark in marks_on(ax):
                    mark.remove()
                ax.containers.clear()
                ax.set_prop_cycle(None)
        else:
            self.start_afresh()

    def start_afresh(self) -> None:
        for ax in self.figure.axes:
            self.figure.delaxes(ax)  # or clearing the figure would first clear each of them, slowly
        self.figure.clear()
        self.figure.set_layout_engine("none")
        self.figure.set_facecolor("white")
        self.axes = _row_of_axes(self.figure, self.widths)

    def _paint(self) -> None:
        canvas: Any = self.figure.canvas
        if not (self._moves and self._is_plain()):
            canvas.draw()
            return
        marks = [mark for ax in self.axes for mark in marks_on(ax)]
        now = self.figure.get_facecolor(), list(map(fingerprint, self.axes))
        if now == self._fingerprint:
            canvas.restore_region(self._backdrop)
        else:
            shown = [mark for mark in marks if mark.get_visible()]
            for mark in shown:
                mark.set_visible(False)
            canvas.draw()
            for mark in shown:
                mark.set_visible(True)
            self._fingerprint = now
            self._backdrop = canvas.copy_from_bbox(self.figure.bbox)
        renderer = canvas.get_renderer()
        for mark in marks:
            mark.draw(renderer)

    def png(self) -> bytes:
        self._paint()
        canvas: Any = self.figure.canvas
        pixels = Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")
        if self._has_only_our_colours():
            pixels = pixels.quantize(palette=_palette(), dither=Image.Dither.NONE)
        out = io.BytesIO()
        pixels.save(out, "png", compress_level=2)
        return out.getvalue()

    def plot_edges(self) -> list[Edges]:
        """Where to cut the picture so that each piece has one plot, with its ticks and its titles."""
        boxes = [ax.get_position(original=True) for ax in self.axes]
        cuts = [0.0, *(box.x1 + 0.02 for box in boxes[:-1]), 1.0]
        return list(pairwise(cuts))
