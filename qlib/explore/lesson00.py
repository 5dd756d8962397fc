"""The panel of lesson 00: A good classifier can be a bad counter."""

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, first_classifier
from qlib.explore.plots.counting import both_classes
from qlib.panels.style import INK, NEGATIVE, POSITIVE

ROWS, COLUMNS = 16, 25


def _draw_wall(ax: Axes, labels: Array, flagged: Array, wanted: str) -> None:
    frame(ax, "The batch", Scale("", -1, COLUMNS, ticks=()), Scale("", ROWS + 1.8, -1, ticks=()))
    row, column = np.divmod(np.arange(len(labels)), COLUMNS)
    for side, colour, name in both_classes(labels):
        marks.dots(ax, column[side], row[side], colour, size=5.5, markeredgewidth=0, gid=name)
    marks.dots(ax, column[flagged], row[flagged], markerfacecolor="none", gid="flagged")
    corner(ax, "left bottom", f"● {wanted}", POSITIVE)
    corner(ax, "center bottom", "● others", NEGATIVE)
    corner(ax, "right bottom", "○ flagged")


def _draw_tally(ax: Axes, labels: Array, flagged: Array, wanted: str) -> None:
    """Both bars start with the positives that were found, so that their tops are the two kinds of mistake."""
    count = Scale("", 0, 1.35 * len(labels), ticks=(0, len(labels) // 2, len(labels)))
    frame(ax, f"How many {wanted}?", Scale("", -0.6, 1.6, ticks={0: "really", 1: "flagged"}), count)
    found = np.sum(labels & flagged)
    marks.bars(ax, [-0.3, 0.3], [labels.sum()], POSITIVE, 0.4, gid="really")
    marks.bars(ax, [0.7, 1.3], [flagged.sum()], NEGATIVE, gid="counted")
    marks.bars(ax, [-0.3, 0.3, 0.7, 1.3], [found, 0, found], POSITIVE, gid="found")
    for x, total, mistakes, colour in [
        (0, labels.sum(), "missed", POSITIVE),
        (1, flagged.sum(), "false alarms", NEGATIVE),
    ]:
        label(ax, x, total, str(total), INK, "center bottom", 15)
        label(ax, x, count.high, f"{mistakes}: {total - found}", colour, "center top")


def first_look(task: TaskOrName = "acq") -> Panel:
    """A batch of 400, the items that a good classifier flags, and the two counts."""
    items, wanted = ("stories", "takeovers") if as_task(task).name == "acq" else ("items", "positives")

    def draw(wall: Axes, tally: Axes, prevalence: float) -> str:
        scores, labels = first_classifier(task).batch(prevalence)
        flagged = scores > 0
        _draw_wall(wall, labels, flagged, wanted)
        _draw_tally(tally, labels, flagged, wanted)
        return (
            f"The classifier gets {np.mean(flagged == labels):.0%} of these {len(labels)} {items} right. "
            f"It flags {flagged.sum()} as {wanted}, and there really are {labels.sum()}."
        )

    return course_panel("first-look", draw, widths=(3, 2), prevalence=controls.share(wanted.title(), 0.5))
