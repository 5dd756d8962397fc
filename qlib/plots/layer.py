"""All that moves on one axes, kept apart so that a panel can redraw it alone."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes


class Layer(Artist):
    """Holds marks at a fraction of what adding each to the axes would cost."""

    zorder = 3

    def __init__(self) -> None:
        super().__init__()
        self.marks: list[Any] = []

    def draw(self, renderer: Any) -> None:
        for mark in sorted(self.marks, key=lambda mark: mark.zorder):
            mark.draw(renderer)


def layer(ax: Axes) -> Any:
    return ax.artists[0] if ax.artists else ax.add_artist(Layer())


def add(ax: Axes, mark: Artist) -> Artist:
    mark.set_figure(ax.figure)
    mark.set_transform(ax.transData)
    mark.set_clip_box(ax.bbox)
    layer(ax).marks.append(mark)
    return mark
