"""Fixed axes, and the marks that plain Matplotlib draws too slowly."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.path import Path
from matplotlib.ticker import AutoLocator, NullLocator, StrMethodFormatter
from matplotlib.transforms import IdentityTransform, TransformedPath

from qlib.panels.labels import label
from qlib.panels.style import GREY, INK, SMALL, TEXT, look

_FRAMED = "frame "  # how the label of an axes starts, once `frame` has fixed its limits
_ANY_PATH = TransformedPath(Path.unit_rectangle(), IdentityTransform())


class Scale(NamedTuple):
    """An axis. `ticks` are places, or places with their names; with `ticks=()` the axis is not drawn."""

    name: str
    low: float = 0
    high: float = 1
    form: str = "{x:g}"
    ticks: Sequence[float] | dict[Any, str] | None = None
    log: bool = False

    @classmethod
    def percent(cls, name: str, high: float = 1.02) -> "Scale":
        return cls(name, -0.02, high, "{x:.0%}", (0, 0.5, 1))

    @classmethod
    def points(cls, name: str, low: float, high: float, ticks: Sequence[int], log: bool = False) -> "Scale":
        """For fractions that are spoken of in percentage points."""
        named = {tick / 100: f"{tick}".replace("-", "−") for tick in ticks}
        return cls(f"{name}, in points", low / 100, high / 100, ticks=named, log=log)


def is_framed(ax: Axes) -> bool:
    return str(ax.get_label()).startswith(_FRAMED)


def frame(ax: Axes, title: str, x: Scale, y: Scale, square: bool = False) -> None:
    """Set all that stays still. The axes' label records it, so a repeat costs nothing and a change shows."""
    if ax.get_label() == (signature := _FRAMED + repr((title, x, y, square))):
        return
    ax.set_label(signature)
    ax.set(box_aspect=1 if square else None, anchor="W")
    ax.apply_aspect()  # now, since labels are placed before anything is painted
    ax.set_title(title, size=TEXT + 0.5, color=INK, loc="left", weight="bold", parse_math=False)
    for set_scale, scale in [(ax.set_xscale, x), (ax.set_yscale, y)]:
        if scale.log and scale.low < 0:  # even near 0, and logarithmic far out on both sides
            set_scale("asinh", linear_width=0.03)
        else:
            set_scale("log" if scale.log else "linear")
    ax.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
    for axis, scale, side in [(ax.xaxis, x, "bottom"), (ax.yaxis, y, "left")]:
        axis.set_label_text(scale.name, size=TEXT, color=INK, parse_math=False)
        axis.set_minor_locator(NullLocator())
        axis.set_major_locator(AutoLocator())
        axis.set_major_formatter(StrMethodFormatter(scale.form))
        ax.spines[side].set_visible(scale.ticks != ())
        if isinstance(scale.ticks, dict):
            axis.set_ticks(list(scale.ticks), list(scale.ticks.values()), parse_math=False)
        elif scale.ticks is not None:
            axis.set_ticks(scale.ticks)


def _add(ax: Axes, mark: Any) -> Any:
    mark.set_clip_path(_ANY_PATH)  # or Matplotlib would work the axes' box out afresh for each mark
    ax.add_artist(mark)
    mark.set_clip_path(None)
    mark.set_clip_box(ax.bbox)
    return mark


def line(ax: Axes, x: Any, y: Any, colour: str = INK, width: float = 2, **more: Any) -> Any:
    """As `ax.plot`, at under half the cost. Like every mark here, it leaves the limits to `frame`."""
    return _add(ax, Line2D(x, y, color=colour, linewidth=width, **more))


def dots(ax: Axes, x: Any, y: Any, colour: str = INK, marker: str = "o", size: float = 9, **more: Any) -> Any:
    return line(ax, np.ravel(x), np.ravel(y), colour, linestyle="", marker=marker, markersize=size, **more)


def rule(
    ax: Axes,
    x: float | None = None,
    y: float | None = None,
    colour: str = GREY,
    dashes: str = "--",
    width: float = 1.3,
    **more: Any,
) -> Any:
    """A vertical line at x, or a horizontal one at y."""
    across, up = ([x, x], ax.get_ylim()) if y is None else (ax.get_xlim(), [y, y])
    return line(ax, across, up, colour, width, linestyle=dashes, **more)


def diagonal(ax: Axes) -> Any:
    return line(ax, [0, 1], [0, 1], GREY, 1.3, linestyle="--")


def bars(ax: Axes, edges: Any, heights: Any, colour: str, alpha: float = 1, **more: Any) -> Any:
    """A whole histogram as one shape."""
    outline = np.column_stack([np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]])
    return _add(ax, Polygon(outline, facecolor=colour, alpha=alpha, linewidth=0, **more))


def band(ax: Axes, x: Any, low: Any, high: Any, colour: str, alpha: float = 0.2) -> None:
    ax.fill_between(x, low, high, color=colour, alpha=alpha, linewidth=0)


def segments(ax: Axes, x: Any, y: Any, colour: str = INK, width: float = 2, **more: Any) -> Any:
    """Many separate lines as one artist: a column of `x` and `y` for each."""
    x, y = (np.vstack([a, np.full(a.shape[1], np.nan)]).T.ravel() for a in np.broadcast_arrays(x, y))
    return line(ax, x, y, colour, width, solid_capstyle="butt", **more)


def ranking(ax: Axes, title: str, scale: Scale, values: dict[str, float], form: str, rows: int = 0) -> None:
    """Named horizontal bars, top to bottom."""
    frame(ax, title, scale, Scale("", max(rows, len(values)) - 0.4, -0.6, ticks=()))
    for row, (name, value) in enumerate(values.items()):
        line(ax, [scale.low, value], [row, row], look(name)[0], 11, solid_capstyle="butt", gid=name)
        label(ax, value, row, f"{name}  {form.format(value)}", INK, "left center", SMALL)
