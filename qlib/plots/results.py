"""Pictures of Forman's grid. A band shows the lowest and highest of the repeats."""

from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes

from qlib.checks import Array
from qlib.plots.labels import label
from qlib.plots.marks import Scale, band, frame, line
from qlib.plots.style import GREY, INK, look

_SYMBOLS = {"o": "●", "s": "■", "^": "▲"}
MEASURES = {
    "absolute error": Scale("absolute error", 0, 0.55, "{x:.0%}"),
    "error": Scale("estimate − truth", -0.9, 0.3, "{x:+.0%}"),
    "estimate": Scale("estimate", 0, 1.02, "{x:.0%}", (0, 0.5, 1)),
    "cross-entropy": Scale("cross-entropy (bits)", 0.0005, 10, log=True, ticks=(0.001, 0.01, 0.1, 1)),
}


def key(ax: Axes, methods: Iterable[str]) -> None:
    """Names in a corner, for curves too close together to label one by one."""
    for method in methods:
        label(ax, 0, 1, f"{_SYMBOLS[look(method)[1]]} {method}", look(method)[0], "left top", relative=True)


def mean_and_range(
    ax: Axes, x: Sequence[float] | Array, repeats: Array, method: str, name_at: int | None = None
) -> None:
    """`repeats` has a row for each repeat and a column for each x."""
    (colour, marker), mean = look(method), repeats.mean(axis=0)
    band(ax, x, repeats.min(axis=0), repeats.max(axis=0), colour, 0.18)
    line(ax, x, mean, colour, marker=marker, markersize=5, markevery=1 if len(x) < 10 else 3)
    if name_at is not None:
        label(ax, x[name_at], mean[name_at], method, colour, "center bottom")


def by_training_set(
    ax: Axes, title: str, y: Scale, values: dict[str, Array], Ps: list[int], Ns: list[int]
) -> None:
    """A group for each P, and within it a point for each N. `values` have the axes repeat, P, N."""
    step = len(Ns) + 0.6
    ticks = {i * step + j: f"{N}".replace("000", "k") for i in range(len(Ps)) for j, N in enumerate(Ns)}
    frame(ax, title, Scale("training negatives N", -0.8, len(Ps) * step - 0.8, ticks=ticks), y)
    for i, P in enumerate(Ps):
        x = [i * step + j for j in range(len(Ns))]
        label(ax, sum(x) / len(x), y.high, f"P = {P}", INK, "center top")
        line(ax, [x[-1] + 0.8] * 2, [y.low, y.high], GREY, 0.5)
        for method, found in values.items():
            mean_and_range(ax, x, found[:, i], method, len(x) // 2 if i == min(1, len(Ps) - 1) else None)
