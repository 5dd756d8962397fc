"""Panels for papers.ipynb on what came after 2005: other thresholds, and how the methods compare."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.experiments.forman import stored_results
from qlib.experiments.sampling import Batch, Scores
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, course_panel, nearest, training_panel
from qlib.explore.plots.counting import truth_line
from qlib.explore.plots.methods import look
from qlib.panels.style import INDIGO, INK, NEGATIVE, POSITIVE, PURPLE, TEAL
from qlib.quantify import METHODS, adjust, cdf, median_sweep

THRESHOLD = Scale("threshold", -2, 2, ticks=(-2, -1, 0, 1, 2))
CUTS = np.linspace(THRESHOLD.low, THRESHOLD.high, 321)
TOP = 1.1  # above the estimates, there is room for names
BUILT_IN_THE_COURSE = {
    "CC": "Classify & Count, CC",
    "AC": "Adjusted Count, AC",
    "MM": "Mixture Model, MM",
    "EM": "EM",
    "MS": "Median Sweep, MS",
    "NS": "Narrow Sweep, NS",
}


def _draw_rates(ax: Axes, tpr: Array, fpr: Array) -> None:
    frame(ax, "Cross-validated rates", THRESHOLD, Scale.percent("share flagged"))
    for name, rates, colour, at in [
        ("TPR", tpr, POSITIVE, "left bottom"),
        ("FPR", fpr, NEGATIVE, "right top"),
    ]:
        marks.line(ax, CUTS, rates, colour, 2.5, gid=name)
        half = nearest(rates, 0.5)
        label(ax, CUTS[half], rates[half], name, colour, at)


def _mark_policy(ax: Axes, method: str, threshold: float, estimate: float, name_height: float) -> None:
    colour, marker = look(method)
    place = np.clip(threshold, THRESHOLD.low, THRESHOLD.high)
    marks.dots(ax, place, estimate, colour, marker, 10, gid=method)
    marks.line(ax, [place, place], [estimate, name_height], colour, 0.8)
    label(ax, place, name_height, method, colour)


def threshold_sweep(task: TaskOrName = "acq") -> Panel:
    """Adjusted Count at every threshold, and the ones that each policy picks."""

    def draw(rates: Axes, sweep: Axes, scores: Scores, batch: Batch) -> str:
        arrays = batch.scores, scores.positives, scores.negatives
        median = median_sweep(*arrays)
        if median.fell_back:
            raise ValueError("No threshold separates the classes. Raise P and N, or take a new sample.")
        flagged, tpr, fpr = (cdf(-sample, -CUTS) for sample in arrays)  # the share at or above each cut
        _draw_rates(rates, tpr, fpr)

        frame(sweep, "AC at every threshold", THRESHOLD, Scale.percent("estimate", TOP))
        defined = tpr != fpr
        estimates = adjust(flagged[defined], tpr[defined], fpr[defined]).clip(0, 1)
        marks.line(sweep, CUTS[defined], estimates, INDIGO, 1.8, gid="estimates")
        truth_line(sweep, batch.prevalence, "right top")

        voters = median.thresholds[median.used][[0, -1]].clip(THRESHOLD.low, THRESHOLD.high)
        for ax in (rates, sweep):
            marks.band(ax, voters, 0, 1, TEAL, 0.12)
        marks.line(sweep, voters, [median.prevalence] * 2, TEAL, 3, marker="|", gid="MS")
        label(sweep, voters[0], median.prevalence, "MS", TEAL, "right center")

        answers = []
        for method, name_height in {"AC": TOP, "X": 0, "MAX": TOP, "T50": 0}.items():
            found: Any = METHODS[method](*arrays)
            _mark_policy(sweep, method, found.threshold, found.prevalence, name_height)
            answers.append(f"{method} {found.prevalence:.0%}")
        return (
            f"The truth is {batch.prevalence:.0%}. Estimates: {', '.join(answers)}, "
            f"MS {median.prevalence:.0%}. MS takes its median over the shaded thresholds."
        )

    return training_panel("threshold-sweep", draw, task, (100, 200, 0.6), (1, 1.4))


def _draw_leads(ax: Axes, leads: dict[str, Array]) -> None:
    """A dot for each task, and a bar at their mean."""
    learners = Scale("", -0.6, 1.6, ticks=dict(enumerate(leads)))
    frame(ax, "NS's lead over MS, by task", learners, Scale("points", -2, 2, ticks=(-2, -1, 0, 1, 2)))
    marks.rule(ax, y=0)
    for place, (learner, by_task) in enumerate(leads.items()):
        spread_out = place + np.linspace(-0.25, 0.25, len(by_task))
        marks.dots(ax, spread_out, by_task, PURPLE, size=7, alpha=0.7, gid=learner)
        marks.line(ax, [place - 0.35, place + 0.35], [by_task.mean()] * 2, INK, 2.5)
    corner(ax, "left top", "NS is better")
    corner(ax, "left bottom", "MS is better")


def leaderboard() -> Panel:
    """The methods on Forman's grid, and how Narrow Sweep's small lead varies from task to task."""
    grid = stored_results()
    names = [*(f"SVM {method}" for method in BUILT_IN_THE_COURSE), "ridge MS", "ridge NS"]
    errors = {name: 100 * grid.measure(name).mean(axis=(1, 3, 4)) for name in names}  # by task and P
    best_first = sorted(BUILT_IN_THE_COURSE, key=lambda method: errors[f"SVM {method}"].mean())
    scale = Scale("error in points", 0, 85, ticks=(0, 10, 20, 30, 40))  # with room for the names

    def draw(left: Axes, right: Axes, P: int | str) -> str:
        columns = slice(None) if isinstance(P, str) else [grid.Ps.index(P)]
        by_task = {name: table[:, columns].mean(axis=1) for name, table in errors.items()}
        means = {BUILT_IN_THE_COURSE[method]: by_task[f"SVM {method}"].mean() for method in best_first}
        marks.ranking(left, "On the SVM's scores", scale, means, "{:.1f}")
        leads = {learner: by_task[f"{learner} MS"] - by_task[f"{learner} NS"] for learner in ("SVM", "ridge")}
        _draw_leads(right, leads)
        lead = leads["SVM"]
        return (
            f"On the SVM, NS is off by {by_task['SVM NS'].mean():.2f} points and MS by "
            f"{by_task['SVM MS'].mean():.2f}; NS is ahead on {np.sum(lead > 0)} of {len(lead)} tasks. "
            f"The paper's MM has {by_task['SVM MM'].mean():.2f}, and ridge with NS "
            f"has {by_task['ridge NS'].mean():.2f}."
        )

    sizes = controls.steps("Training P", "all", ["all", *grid.Ps])
    return course_panel("leaderboard", draw, widths=(1.3, 1), P=sizes)
