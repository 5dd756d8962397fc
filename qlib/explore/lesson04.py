"""The panels of lesson 04: Judging a quantifier."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from qlib.experiments.forman import PAPER, PREVALENCES, Results, stored_results
from qlib.experiments.simulation import hand_count_error
from qlib.explore import Panel, Scale, controls, corner, frame, marks
from qlib.explore.common import course_panel, nearest
from qlib.explore.plots.counting import mean_and_range
from qlib.explore.plots.methods import name_ends
from qlib.panels.style import GREEN

MEASURES = ("absolute error", "error", "estimate", "cross-entropy")
# A log axis has no room for a perfect estimate, so its lowest tick stands for everything below it.
POINTS = {0.003: "≤0.3", 0.01: "1", 0.03: "3", 0.1: "10", 0.3: "30", 1: "100"}
BITS = {0.001: "≤.001", 0.01: ".01", 0.1: ".1", 1: "1", 10: "10"}
FLOORS = {"absolute error": min(POINTS), "cross-entropy": min(BITS)}
SCALES = {
    "absolute error": Scale("points off (log scale)", 0.0025, 1.2, ticks=POINTS, log=True),
    "cross-entropy": Scale("bits (log scale)", 0.0007, 20, ticks=BITS, log=True),
    "error": Scale.points("estimate − truth", -100, 100, (-50, -10, 0, 10, 50), log=True),
    "estimate": Scale.percent("estimate"),
}
MM_TRAINING_SETS = [(10, 100), (50, 200), (100, 500), (200, 1000)]  # as (P, N)


def _in_words(value: float, measure: str) -> str:
    if measure == "estimate":
        return f"{value:.1%}"
    return f"{value:.3f}" if measure == "cross-entropy" else f"{100 * value:.1f} points"


def _methods_by_learner(grid: Results) -> dict[str, Sequence[str]]:
    """The paper's three methods where a learner was run with them, and otherwise all that it was run with."""
    ran = defaultdict(list)
    for learner, method in map(str.split, grid.estimates):
        ran[learner].append(method)
    return {learner: PAPER if set(PAPER) <= set(its) else its for learner, its in ran.items()}


def forman_results(results: Results | None = None) -> Panel:
    """Any task, learner and measure of the grid, by default from the stored run."""
    grid = results or stored_results()
    methods = _methods_by_learner(grid)

    positives = Scale("training positives P", grid.Ps[0] * 0.85, grid.Ps[-1] * 1.9, ticks=grid.Ps, log=True)

    def draw(left: Axes, right: Axes, P: int, N: int, task: str, learner: str, measure: str) -> str:
        tasks = slice(None) if task == "all" else [grid.tasks.index(task)]
        at_N = {}  # the axes left are repeat, P, prevalence
        for method in methods[learner]:
            values = grid.measure(f"{learner} {method}", measure)[tasks].mean(axis=0)
            at_N[method] = values[:, :, grid.Ns.index(N)]
        by_P = {method: found.mean(axis=-1) for method, found in at_N.items()}
        by_prevalence = {method: found[:, grid.Ps.index(P)] for method, found in at_N.items()}

        y = SCALES[measure]
        floor = FLOORS.get(measure, -np.inf)
        frame(left, "Over all prevalences", positives, y)
        frame(right, "At the chosen P", Scale.percent("true prevalence", 1.15), y)
        marks.rule(left, P)
        for ax, x, lines in [(left, np.array(grid.Ps), by_P), (right, PREVALENCES, by_prevalence)]:
            for method, found in lines.items():
                mean_and_range(ax, x, found, method, floor)
            name_ends(ax, x[-1], {method: max(found[:, -1].mean(), floor) for method, found in lines.items()})

        means = [f"{method} {_in_words(found.mean(), measure)}" for method, found in by_prevalence.items()]

        return f"Mean {measure} at P = {P}, N = {N}: {', '.join(means)}. Bands span any repeats."

    return course_panel(
        "forman-results",
        draw,
        P=controls.steps("Training P", grid.Ps[len(grid.Ps) // 2], grid.Ps),
        N=controls.steps("Training N", grid.Ns[0], grid.Ns),
        task=controls.choice("Task", "all", ["all", *grid.tasks]),
        learner=controls.choice("Learner", next(iter(methods)), list(methods)),
        measure=controls.choice("Measure", "absolute error", MEASURES),
    )


def hand_labelling() -> Panel:
    """Spend labels on training MM, or on counting a sample by hand? (Forman, section 6)"""
    grid = stored_results()
    mm_errors = grid.measure("SVM MM").mean(axis=(0, 1))  # the axes left are P, N, prevalence
    mm_curves = [mm_errors[grid.Ps.index(P), grid.Ns.index(N)] for P, N in MM_TRAINING_SETS]
    mm_labels = [P + N for P, N in MM_TRAINING_SETS]
    budgets = np.unique(np.geomspace(100, 1500, 60).round())
    x = Scale("labels spent in all", 90, 1700, "{x:,.0f}", (100, 250, 600, 1200), log=True)
    y = Scale.points("absolute error", 0.3, 45, (1, 2, 5, 10, 20), log=True)

    def draw(ax: Axes, labels: int, prevalence: float, batches: int) -> str:
        frame(ax, "Error of each batch's count (log scale)", x, y)
        each = labels // batches
        error = hand_count_error(each, prevalence)
        marks.line(ax, budgets, hand_count_error(budgets // batches, prevalence))
        marks.dots(ax, labels, error, size=11, gid="hand now")
        corner(ax, "right top", "● counting a sample by hand")

        now = nearest(PREVALENCES, prevalence)
        mm = [errors[now] for errors in mm_curves]
        marks.line(ax, mm_labels, mm, GREEN, marker="^", markersize=9, gid="MM")
        corner(ax, "right top", "▲ MM, trained once", GREEN)
        return (
            f"Labelling {each:,} a batch by hand is off by {100 * error:.1f} points on average. "
            f"At {PREVALENCES[now]:.0%}, MM is off by "
            f"{100 * mm[0]:.1f} with 110 labels (10 positive), and by {100 * mm[-1]:.1f} with 1,200."
        )

    return course_panel(
        "hand-labelling",
        draw,
        widths=(1,),
        labels=controls.steps("Labels", 100, (100, 150, 250, 400, 600, 1000, 1200, 1500)),
        prevalence=controls.share("Test prevalence", 0.4, 0.04, 0.95),
        batches=controls.steps("Batches to count", 1, (1, 2, 4, 7, 12, 20, 30)),
    )
