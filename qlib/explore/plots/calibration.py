"""Pictures of whether probabilities come true."""

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.explore import Scale, corner, frame, label
from qlib.explore.plots.methods import look
from qlib.metrics import Reliability, reliability, wilson_interval
from qlib.panels.marks import bars, diagonal, dots, line, rule, segments
from qlib.panels.style import GREY, INK, NEGATIVE, POSITIVE, SMALL

STATED = Scale.percent("stated probability")
ENOUGH = 20  # a dot that rests on fewer items is hollow


def by_class(ax: Axes, title: str, x: Scale, values: Array, labels: Array, bins: int) -> None:
    """Each class's histogram, as shares of that whole class: positives upward, negatives downward."""
    edges = np.linspace(x.low, x.high, bins + 1)
    positive, negative = (np.histogram(values[side], edges)[0] / side.sum() for side in (labels, ~labels))
    top = np.ceil(20 * np.max([positive, negative])) / 20
    ticks = {-top: f"{top:.0%}", 0: "0", top: f"{top:.0%}"}
    frame(ax, title, x, Scale("share of the class", -top * 1.02, top * 1.02, ticks=ticks))
    rule(ax, y=0, dashes="-")
    bars(ax, edges, positive, POSITIVE, gid="positives")
    bars(ax, edges, -negative, NEGATIVE, gid="negatives")
    corner(ax, "left top", "positives", POSITIVE)
    corner(ax, "right bottom", "negatives", NEGATIVE)


def _pooled(bins: Reliability) -> tuple:
    """Counts, mean probabilities and shares positive, with thin neighbouring bins joined into one."""
    totals: list[Array] = []
    for count, stated, real, *_ in np.transpose(bins)[bins.counts > 0]:
        total = count * np.array([1, stated, real])
        if totals and max(count, totals[-1][0]) < ENOUGH:
            totals[-1] += total
        else:
            totals.append(total)
    counts, stated, real = np.transpose(totals)
    return counts, stated / counts, real / counts


def reliability_diagram(ax: Axes, title: str, p: Array, labels: Array, method: str, bins: int = 10) -> None:
    """A dot for each bin, as large as its count, with its 95% Wilson interval through it."""
    frame(ax, title, STATED, Scale.percent("share really positive"), square=True)
    colour, _ = look(method)
    counts, stated, real = _pooled(reliability(p, labels, bins))
    diagonal(ax)
    segments(ax, stated, wilson_interval(real * counts, counts), colour, 1.5, alpha=0.4)
    line(ax, stated, real, colour, 2.2, gid="reliability")
    diameters = 6 + 14 * np.sqrt(counts / counts.max())
    faces = np.where(counts < ENOUGH, "white", colour)
    ax.scatter(stated, real, diameters**2, faces, edgecolors=colour, zorder=2.5, clip_on=False)
    # A number on every dot would bury the curve. Those at its two ends give the scale of the rest.
    line(ax, [stated[0]] * 2, [real[0], 0.9], GREY, 1, linestyle=":")
    label(ax, stated[0], 0.9, f"n = {counts[0]:,.0f}", INK, "center bottom", SMALL)
    line(ax, [stated[-1], STATED.high], [real[-1]] * 2, GREY, 1, linestyle=":")
    label(ax, 1.02, real[-1], f"n = {counts[-1]:,.0f}", INK, "left center", SMALL, relative=True)
    if counts.min() < ENOUGH:
        label(ax, 1.02, 0, f"○ n < {ENOUGH}", GREY, "left bottom", SMALL, relative=True)


def log_odds_scale(scores: Array, labels: Array, reach: float = 1) -> Scale:
    """A round range that holds most of both classes, times `reach`."""
    most = max(np.quantile(abs(scores[side]), 0.6) for side in (labels, ~labels))
    limit = reach * next((limit for limit in (5, 10, 20, 50, 100, 150, 200, 300) if limit >= most), 500)
    return Scale("naive Bayes log-odds", -limit, limit, ticks=(-limit, 0, limit))


def share_in_slices(ax: Axes, edges: Array, scores: Array, labels: Array, colour: str, size: float) -> None:
    """A dot for each slice of the scores, at its share of positives."""
    middles = (edges[1:] + edges[:-1]) / 2
    counts = np.histogram(scores, edges)[0]
    shares = np.histogram(scores[labels], edges)[0] / np.maximum(counts, 1)
    many = counts >= ENOUGH
    few = (counts > 0) & ~many
    dots(ax, middles[many], shares[many], colour, size=size, gid="observed")
    dots(ax, middles[few], shares[few], colour, size=size, markerfacecolor="white")


def observed_posterior(ax: Axes, title: str, scores: Array, labels: Array) -> Array:
    """The share of positives in each slice of log-odds. Returns log-odds at which to draw a curve."""
    x = log_odds_scale(scores, labels)
    frame(ax, title, x, Scale.percent("share really positive", 1.05))
    share_in_slices(ax, np.linspace(x.low, x.high, 41), scores, labels, INK, 6)
    return np.linspace(x.low, x.high, 301)
