"""Documents as dots along a probability axis, with a wall at each end for those over 99% sure."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import default_rng

from qlib._checks.arrays import Array
from qlib.explore import Scale, corner, frame, marks
from qlib.explore.plots.counting import both_classes
from qlib.panels.style import INK, NEGATIVE, POSITIVE, RED

MOST_DOTS = 600
WALL = 0.18  # a wall's thickness. On a plain axis, all that is over 99% would be one pixel wide.
WALLED = Scale(
    "stated probability", -WALL, 1 + WALL, ticks={-WALL / 2: "< 1%", 0.5: "50%", 1 + WALL / 2: "> 99%"}
)


def is_sure(probabilities: Array) -> Array:
    return abs(probabilities - 0.5) > 0.49


def strip(ax: Axes, probabilities: Array, labels: Array, bottom: float, height: float) -> None:
    """Positives lie above negatives, and each document keeps its own height from one frame to the next."""
    rng = default_rng(0)
    shown = rng.permutation(len(labels))[:MOST_DOTS]
    p, labels = probabilities[shown], labels[shown]
    depth, lift = rng.uniform(0.06, 0.94, (2, len(shown)))
    sure = is_sure(p)
    x = np.where(sure, p.round() + np.sign(p - 0.5) * WALL * depth, p)
    y = bottom + height * (labels + lift) / 2

    for middle in (-WALL / 2, 1 + WALL / 2):
        ax.bar(middle, height, WALL, bottom, color=INK, alpha=0.1)
    for side, colour, name in both_classes(labels):
        marks.dots(ax, x[side], y[side], colour, size=3.5, markeredgewidth=0, gid=name)
    wrong = sure & ((p > 0.5) != labels)
    marks.dots(ax, x[wrong], y[wrong], RED, "X", 10, markeredgecolor="white", gid="sure and wrong")


def dots_for(labels: Array) -> str:
    return f"A dot for each of {min(len(labels), MOST_DOTS)} documents"


def key(ax: Axes) -> None:
    corner(ax, "left bottom", "● negative", NEGATIVE)
    corner(ax, "right bottom", "● positive", POSITIVE)


def posteriors(ax: Axes, title: str, probabilities: Array, labels: Array) -> None:
    frame(ax, title, WALLED, Scale("", -0.14, 1.14, ticks=()))
    strip(ax, probabilities, labels, bottom=0, height=1)
    corner(ax, "center top", "crosses: 99% sure, and wrong", RED)
    key(ax)
