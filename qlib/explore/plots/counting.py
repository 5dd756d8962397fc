"""Pictures of counting: scores, estimates against the truth, and the mixture's fit."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array
from qlib.explore import Scale, corner, frame, label
from qlib.explore.plots.methods import curve, look
from qlib.panels.marks import band, diagonal, dots, line, rule
from qlib.panels.style import GREEN, INK, NEGATIVE, POSITIVE

SCORE = Scale("classifier's score", -3, 3, ticks=(-2, 0, 2))


def both_classes(labels: Array) -> list[tuple]:
    """Each class's members, colour and name."""
    return [(labels, POSITIVE, "positives"), (~labels, NEGATIVE, "negatives")]


def histogram(scores: Array, edges: Array) -> Array:
    """Counts in each bin. Scores beyond the ends join the end bins."""
    return np.bincount(edges[1:-1].searchsorted(scores), minlength=len(edges) - 1)


def wall(ax: Axes, title: str, groups: list[tuple[int, str, str]], columns: int, rows: int) -> None:
    """A dot an item, in reading order. Each of two groups is (how many, colour, name), named underneath."""
    frame(ax, title, Scale("", -1, columns, ticks=()), Scale("", 1.2 * rows, -1, ticks=()))
    start = 0
    for (count, colour, name), at in zip(groups, ["left bottom", "right bottom"], strict=True):
        row, column = np.divmod(np.arange(start, start + count), columns)
        dots(ax, column, row, colour, size=130 / rows, markeredgewidth=0, gid=name)
        start += count
        corner(ax, at, f"{count:,} {name}", colour)


def against_truth(ax: Axes, title: str = "Estimate against truth") -> None:
    frame(ax, title, Scale.percent("true prevalence"), Scale.percent("estimate"))
    diagonal(ax)


def truth_line(ax: Axes, truth: float, at: str = "right bottom") -> None:
    rule(ax, y=truth, colour=INK)
    label(ax, ax.get_xlim()[1], truth, "truth", INK, at)


def estimate_line(
    ax: Axes, method: str, x: ArrayLike, y: Array, now: tuple[float, float], at: str = ""
) -> None:
    """A method's estimates over all prevalences, and a large marker for the batch in hand, named `at`."""
    colour, marker = look(method)
    line(ax, x, y, colour, 2.5, gid=method)
    dots(ax, *now, colour, marker, 10, gid=f"{method} now")
    if at:
        label(ax, *now, method, colour, at)


def mean_and_range(ax: Axes, x: ArrayLike, repeats: Array, method: str, floor: float = -np.inf) -> None:
    """The mean of the rows, in a band from lowest to highest. What is below `floor` is drawn on it."""
    lowest, mean, highest = np.maximum([repeats.min(0), repeats.mean(0), repeats.max(0)], floor)
    band(ax, x, lowest, highest, look(method)[0])
    curve(ax, x, mean, method, every=1 if len(mean) < 10 else 3)


def pp_curve(ax: Axes, mixture: Array, batch: Array, colour: str, name: str, width: float = 2.5) -> Array:
    """Gives the points that it drew: those that fall in the same pixel add time and nothing else."""
    _, kept = np.unique(((mixture + batch) * 250).round(), return_index=True)
    line(ax, mixture[kept], batch[kept], colour, width, gid=name)
    return np.array([mixture[kept], batch[kept]])


def pp_plot(ax: Axes, mixture: Array, batch: Array, colour: str = GREEN, largest_gap: bool = False) -> None:
    frame(ax, "P-P plot", Scale.percent("mixture's CDF"), Scale.percent("batch's CDF"), square=True)
    diagonal(ax)
    x, y = pp_curve(ax, mixture, batch, colour, "P-P")
    if largest_gap:
        widest = np.argmax(abs(x - y))
        line(ax, [x[widest]] * 2, [x[widest], y[widest]], INK, 4)
    else:
        band(ax, x, x, y, colour, 0.35)
