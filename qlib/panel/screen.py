"""From a figure to a small PNG, fast: the axes are drawn once, and then only the marks."""

import io
from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image

from qlib.plots.layer import layer
from qlib.plots.style import GREY, HUES, INK, NEGATIVE, PALE, POSITIVE, new_figure


@cache
def _palette() -> Image.Image:
    """Each of the kit's hues fading to white, and the blends where they meet.

    A fixed palette encodes four times faster than full colour, at under half the bytes.
    """
    white, hues = np.ones(3), np.array([to_rgb(hue) for hue in HUES])
    fades = [np.linspace(hue, white, 16, endpoint=False) for hue in [np.zeros(3), *hues]]
    inked = [(hues + to_rgb(INK)) / 2, (hues + to_rgb(GREY)) / 2, (hues + to_rgb(PALE)) / 2]
    overlap = np.linspace((np.add(to_rgb(POSITIVE), to_rgb(NEGATIVE))) / 2, white, 8, endpoint=False)
    palette = Image.new("P", (1, 1))
    palette.putpalette((255 * np.vstack([white, *fades, *inked, overlap])).round().astype(np.uint8).tobytes())
    return palette


class Screen:
    def __init__(self, *widths: float) -> None:
        self.figure, self.axes = new_figure(*widths)
        self._frames: list[object] = []
        self._background = None

    def clear(self) -> None:
        for ax in self.axes:
            layer(ax).marks.clear()
            layer(ax).set_animated(True)  # which leaves it out of a full draw

    def png(self) -> bytes:
        canvas: Any = self.figure.canvas
        frames = [ax.get_label() for ax in self.axes]
        if frames == self._frames:
            canvas.restore_region(self._background)
        else:
            canvas.draw()
            self._frames, self._background = frames, canvas.copy_from_bbox(self.figure.bbox)
        for ax in self.axes:
            layer(ax).draw(canvas.get_renderer())
        pixels = Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")
        out = io.BytesIO()
        pixels.quantize(palette=_palette(), dither=Image.Dither.NONE).save(out, "png", compress_level=2)
        return out.getvalue()

    def export(self, kind: str) -> bytes:
        """The picture in full colour for a slide: "png" at twice the screen's size, or "svg"."""
        out = io.BytesIO()
        self.figure.savefig(out, format=kind, dpi=2 * self.figure.dpi, facecolor="white")
        return out.getvalue()
