"""The panels of lesson 07: Beyond the sigmoid."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, quietly
from qlib.calibrate import METHODS
from qlib.calibrate.curves import Calibrator
from qlib.data.corpora import Task
from qlib.experiments import bennett
from qlib.experiments.busy import slow
from qlib.experiments.sampling import ByClass
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, task_choice
from qlib.explore.lesson05 import Words
from qlib.explore.lesson06 import length_control
from qlib.explore.plots import calibration as plots
from qlib.explore.plots.methods import look
from qlib.metrics import f1, log_loss, mse
from qlib.naive_bayes import posterior
from qlib.panels.style import GREY, INK, POSITIVE, RED, SMALL

CURES = ("sigmoid", "root-length", "isotonic")
LENGTH_GROUPS = {0: "up to 50", 1: "51 to 100", 2: "over 100"}
THRESHOLDS = np.geomspace(0.01, 0.9, 120)


def _stated_and_real(ax: Axes, rare: bennett.RareTopics, doubtful: Array, method: str) -> None:
    x = Scale("words in the story", -0.6, 2.6, ticks=LENGTH_GROUPS)
    frame(ax, "Stories given 10% to 50%", x, Scale.percent(""))
    places = list(LENGTH_GROUPS)
    groups = [doubtful & (np.digitize(rare.lengths, [51, 101]) == place) for place in places]
    stated = [rare.stated[group].mean() for group in groups]
    real = [rare.labels[group].mean() for group in groups]
    colour, _ = look(method)
    marks.segments(ax, places, [stated, real], GREY, 3)
    marks.dots(ax, places, stated, colour, "s", 12, gid="stated")
    marks.dots(ax, places, real, POSITIVE, "o", 12, gid="real")
    for place, said, found in zip(places, stated, real, strict=True):
        label(ax, place - 0.04, said, f"{said:.0%}", colour, "right center")
        label(ax, place + 0.04, found, f"{found:.0%}", POSITIVE, "left center")
    corner(ax, "left top", "circles: share really positive", POSITIVE)
    corner(ax, "left bottom", "squares: mean stated probability", colour)


def rare_topics() -> Panel:
    """Why is the sigmoid too low on rare topics? Switch each cause off, and see what is left."""

    def draw(left: Axes, right: Axes, method: str, shuffled: bool) -> str:
        rare = bennett.rare_topics(method, 0 if shuffled else None, None)
        plots.reliability_diagram(
            left,
            f"{len(rare.names)} rare topics together",
            rare.stated.ravel(),
            rare.labels.ravel(),
            method,
        )
        doubtful = (rare.stated >= 0.1) & (rare.stated < 0.5)
        _stated_and_real(right, rare, doubtful, method)
        macro_f1 = np.mean(list(map(f1, rare.stated > 0.5, rare.labels)))
        return (
            f"Over all these topics, {method} gives 10% to 50% to {doubtful.sum()} stories. "
            f"It says {rare.stated[doubtful].mean():.0%} on average, "
            f"and {rare.labels[doubtful].mean():.0%} of them are really positive. "
            f"Flagging above 50% gives a macro F1 of {macro_f1:.2f}."
        )

    method = controls.choice("Calibrator", "sigmoid", CURES)
    return course_panel("rare-topics", draw, method=method, shuffled=controls.switch("Shuffle the dates"))


@slow(keep=16)
def _every_calibrator(task: Task, words: Words) -> tuple:
    """The log-odds, the fitted curves, and every treatment's probabilities for the test documents."""
    odds = bennett.log_odds(task, None if words == "all" else words)
    curves: dict[str, Calibrator] = {"raw": posterior}
    with quietly():  # this panel is for watching calibrators fail
        curves |= {name: fit(odds.train, odds.train_labels) for name, fit in METHODS.items()}
        tested = {name: curve(odds.test) for name, curve in curves.items()}
        tested["root-length"] = bennett.probabilities(odds, "root-length")
    return odds, curves, tested


def _chosen_curve(ax: Axes, odds: bennett.LogOdds, curves: dict[str, Calibrator], chosen: str) -> None:
    x = plots.observed_posterior(ax, "Fitted to leave-one-out log-odds", odds.train, odds.train_labels)
    for name in dict.fromkeys(["raw", "sigmoid", chosen if chosen in curves else "raw"]):
        colour, _ = look(name)
        width, dashes = (4, "-") if name == chosen else (2, "--")
        marks.line(ax, x, curves[name](x), colour, width, linestyle=dashes, gid=name)
        corner(ax, "left top", f"▶ {name}" if name == chosen else name, colour, SMALL)
    if chosen not in curves:
        corner(ax, "right bottom", f"▶ {chosen}: no one curve", look(chosen)[0], SMALL)


def calibrators(task: TaskOrName = "earn") -> Panel:
    """Any calibrator's curve on one topic, and its reliability on the test documents."""

    def draw(left: Axes, right: Axes, method: str, task: TaskOrName, words: Words) -> str:
        odds, curves, tested = _every_calibrator(as_task(task), words)
        _chosen_curve(left, odds, curves, method)
        p, raw, y = tested[method], tested["raw"], odds.test_labels
        plots.reliability_diagram(right, "On the test documents", p, y, method)
        lowest, best = min((mse(stated, y), name) for name, stated in tested.items())
        return (
            f"Training positives: {odds.train_labels.sum():,}. Here {method} has MSE {mse(p, y):.4f}, "
            f"log loss {log_loss(p, y):.4f} and F1 {f1(p > 0.5, y):.3f}. "
            f"Raw naive Bayes has MSE {mse(raw, y):.4f} and F1 {f1(raw > 0.5, y):.3f}. "
            f"The lowest MSE is {lowest:.4f}, by {best}."
        )

    method = controls.choice("Calibrator", "sigmoid", bennett.TREATMENTS)
    words = length_control(task, "Vocabulary", (10, 30, 100, 300, 1000, 3000))
    panel = course_panel("calibrators", draw, method=method, task=task_choice(task), words=words)
    return panel.offer("words", method=bennett.TREATMENTS)


@slow(keep=8)
def _sorted_by_class(method: str, shuffled: bool, words: Words) -> ByClass:
    rare = bennett.rare_topics(method, 0 if shuffled else None, None if words == "all" else words)
    return np.sort(rare.stated[rare.labels]), np.sort(rare.stated[~rare.labels])


def _cost(by_class: ByClass, thresholds: ArrayLike, miss: int) -> Array:
    """The cost of flagging above each threshold, when a false alarm costs 1. Probabilities come sorted."""
    positives, negatives = by_class
    misses = positives.searchsorted(thresholds, side="right")
    false_alarms = len(negatives) - negatives.searchsorted(thresholds, side="right")
    return miss * misses + false_alarms


def costs() -> Panel:
    """What the mistakes on the rare topics cost at each threshold, and where the costs say to put it."""

    def draw(ax: Axes, miss: int, method: str, words: Words, shuffled: bool) -> str:
        from_costs = 1 / (1 + miss)
        stated = _sorted_by_class(method, shuffled, words)
        at_rule, at_half, flagging_nothing = _cost(stated, [from_costs, 0.5, 1], miss)
        raw = _cost(_sorted_by_class("raw", shuffled, words), 0.5, miss)
        top = max(1.3, 1.2 * raw / flagging_nothing)
        x = Scale("threshold (log scale)", 0.01, 1, "{x:.0%}", (0.01, 0.02, 0.05, 0.1, 0.2, 0.5), log=True)
        y = Scale("cost ÷ cost with no flags", 0, top, "{x:.0%}", (0, 0.5, 1))
        frame(ax, "The cost of the mistakes on the rare topics", x, y)

        colour, marker = look(method)
        thresholds = np.union1d(THRESHOLDS, [from_costs, 0.5])  # either mark may be the lowest point
        curve = _cost(stated, thresholds, miss) / flagging_nothing
        marks.line(ax, thresholds, np.where(curve <= top, curve, np.nan), colour, 3, gid="cost")
        marks.rule(ax, from_costs, colour=INK)
        marked = np.array([at_rule, at_half]) / flagging_nothing
        marks.dots(ax, [from_costs, 0.5], marked, colour, marker, 12, gid="marked")
        marks.dots(ax, 0.5, raw / flagging_nothing, RED, "o", 12, gid="raw")
        label(ax, from_costs, 0, f"the costs say {from_costs:.0%}", INK, "left bottom")
        for cost, name, ink in [(at_half, method, colour), (raw, "raw", RED)]:
            label(ax, 0.53, cost / flagging_nothing, name, ink, "left top")
        best = curve.argmin()
        marks.dots(ax, thresholds[best], curve[best], INK, "v", gid="lowest")
        label(ax, thresholds[best], curve[best] - 0.02, "lowest", INK, "center top")
        return (
            f"Flagging above {from_costs:.0%}, the mistakes of {method} cost {at_rule:,}, and above 50% "
            f"{at_half:,}. Raw naive Bayes at 50% costs {raw:,}, and flagging nothing {flagging_nothing:,}."
        )

    return course_panel(
        "costs",
        draw,
        widths=(1,),
        miss=controls.steps("A miss costs", 9, (1, 2, 3, 4, 6, 9, 14, 19, 29, 49)),
        method=controls.choice("Calibrator", "sigmoid", CURES),
        words=controls.choice("Vocabulary", "all", [("all words", "all"), ("the 10 best words", 10)]),
        shuffled=controls.switch("Shuffle the dates"),
    )
