"""Diagrams of ideas, for the places where words strain."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import pick
from qlib.data.corpora import Task
from qlib.experiments.forman import PREVALENCES
from qlib.explore import Panel, Scale, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, first_classifier
from qlib.explore.lesson01 import readable_batch
from qlib.explore.plots.counting import SCORE
from qlib.panels.style import GREEN, INK, NEGATIVE, PALE, POSITIVE
from qlib.quantify.mixture import cdf, mix

# Lesson 03's table by hand.
TEN_STORIES = {
    "positives": np.array([4, 6, 7, 8, 9]),
    "negatives": np.array([1, 2, 3, 5, 6]),
    "batch": np.array([1, 3, 3, 4, 5, 6, 7, 7, 8, 9]),
}
COLUMNS = np.array([3, 5, 7])
SHARE = Scale("share at or below", -0.05, 1.08, ticks=(0, 0.2, 0.4, 0.6, 0.8, 1))


def _confusion_matrix(task: Task, matrix: Axes, rates: Axes) -> str:
    (scores, labels), _ = readable_batch(task)
    rows = Scale("", 1.5, -0.5, ticks={0: "pos.", 1: "neg."})
    frame(matrix, "The confusion matrix", Scale("", -0.5, 1.5, ticks={0: "flagged", 1: "not flagged"}), rows)
    frame(rates, "The share of each row that is flagged", Scale.percent(""), rows._replace(ticks=()))
    sentences = []
    for row, members, name, rate, colour, cell_names in [
        (0, labels, "positives", "TPR", POSITIVE, ("true positives", "misses")),
        (1, ~labels, "negatives", "FPR", NEGATIVE, ("false alarms", "true negatives")),
    ]:
        flagged = np.sum(scores[members] > 0)
        total = members.sum()
        matrix.bar([0, 1], 0.94, 0.98, bottom=row - 0.47, fill=False, edgecolor=colour, linewidth=2)
        for column, count in enumerate([flagged, total - flagged]):
            label(matrix, column, row - 0.12, str(count), colour, size=20)
            label(matrix, column, row + 0.22, cell_names[column], colour)
        rates.barh(row + 0.15, [1, flagged / total], 0.3, color=[PALE, colour])
        label(
            rates,
            0,
            row - 0.2,
            f"{rate} = {flagged} ÷ {total} = {flagged / total:.2f}",
            colour,
            "left center",
            15,
        )
        sentences.append(f"{flagged} of the {total} {name}")
    return f"It flags {', and '.join(sentences)}."


def _cross_validation(task: Task, folds: Axes, scored: Axes) -> str:
    trained = first_classifier(task)
    rounds = Scale("round", 5.9, 0.4, ticks=range(1, 6))
    frame(folds, "Train on ○, and score ●", Scale("20 labelled items, in 5 folds", -1, 20, ticks={}), rounds)
    frame(scored, "The held-out scores", SCORE, rounds)
    marks.rule(scored, 0, colour=INK)
    fold, item = np.divmod(np.arange(100), 20)  # a dot for each item in each round
    held_out = item // 4 == fold
    for side, scores, rate, colour, at in [
        (item % 4 < 2, trained.positives[:10], "TPR", POSITIVE, "right bottom"),
        (item % 4 >= 2, trained.negatives[:10], "FPR", NEGATIVE, "left bottom"),
    ]:
        trains, hidden = side & ~held_out, side & held_out
        marks.dots(folds, item[trains], fold[trains] + 1, colour, size=8, markerfacecolor="none", mew=1.5)
        marks.dots(folds, item[hidden], fold[hidden] + 1, colour, size=11, gid=f"scored {colour}")
        marks.dots(
            scored, scores.clip(SCORE.low, SCORE.high), fold[hidden] + 0.7 + 0.2 * (item[hidden] % 4), colour
        )
        corner(scored, at, f"{rate} = {np.sum(scores > 0)} ÷ 10", colour)
    return "Each round trains on four folds, and scores the fifth. No item is scored by a model that saw it."


def _protocol(ax: Axes) -> str:
    batches = Scale("batch", 0.4, 19.6, ticks=range(1, 20, 3))
    frame(ax, "One trained quantifier counts 19 batches", batches, Scale.percent("share that is positive"))
    ax.bar(range(1, 20), PREVALENCES, color=POSITIVE)
    ax.bar(range(1, 20), 1 - PREVALENCES, bottom=PREVALENCES, color=NEGATIVE)
    return "The batches are mixed to be 5%, 10%, …, 95% positive (orange), whatever the training mix was."


def _cdf(stacks: Axes, stairs: Axes) -> str:
    across = Scale("score", 0, 10, ticks=range(0, 11, 2))
    frame(stacks, "The scores", across, Scale("", -0.4, 2.8, ticks=()))
    frame(stairs, "Their CDFs", across, SHARE)
    every_score = np.arange(11)
    for column in COLUMNS:
        marks.rule(stairs, column, dashes=":")
    for row, name, colour in [(2, "negatives", NEGATIVE), (1, "batch", INK), (0, "positives", POSITIVE)]:
        scores = TEN_STORIES[name]
        is_a_repeat = np.diff(scores, prepend=0) == 0
        marks.dots(stacks, scores, row - 0.22 * is_a_repeat, colour, size=11)
        label(stacks, 0, row + 0.3, name, colour, "left center")
        heights = cdf(scores, every_score)
        marks.line(stairs, every_score, heights, colour, 2.5, drawstyle="steps-post")
        marks.dots(stairs, COLUMNS, heights[COLUMNS], colour, size=10, gid=name)
    return "Each CDF takes a step up at each of its scores. The batch runs about midway between the classes."


def _pp_plot(left: Axes, right: Axes) -> str:
    shares = {name: cdf(scores, COLUMNS) for name, scores in TEN_STORIES.items()}
    across = SHARE._replace(name="mixture's share")
    up = SHARE._replace(name="batch's share")
    for ax, guess in [(left, 0.0), (right, 0.5)]:
        mixture = mix(guess, shares["positives"], shares["negatives"])
        frame(ax, f"A guess of {guess:.0%}", across, up, square=True)
        marks.diagonal(ax)
        marks.dots(ax, mixture, shares["batch"], GREEN, size=11, gid="columns")
        for column, x, y in zip(COLUMNS, mixture, shares["batch"], strict=True):
            label(ax, x, y - 0.02, f"≤ {column}", INK, "left top")
    return "The wrong guess leaves the dots off the diagonal. With the right one, the two shares are equal."


_DIAGRAMS: dict[str, Callable[..., str]] = {
    "confusion-matrix": _confusion_matrix,
    "cross-validation": _cross_validation,
    "cdf": _cdf,
    "pp-plot": _pp_plot,
    "protocol": _protocol,
}


def diagram(name: str, task: TaskOrName = "subjectivity") -> Panel:
    """A picture of the task's "confusion-matrix", "cross-validation", "cdf", "pp-plot" or "protocol"."""
    draw = pick(_DIAGRAMS, name, "diagram")
    if draw in (_confusion_matrix, _cross_validation):
        draw = partial(draw, as_task(task))
    return course_panel(name, draw, widths=(1,) if name == "protocol" else (1, 1))
