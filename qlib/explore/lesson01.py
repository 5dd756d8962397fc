"""The panels of lesson 01: Classify & Count."""

from functools import partial
from html import escape

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.data.corpora import Task
from qlib.experiments.sampling import Batch, Scores, batch_rows, set_aside, train
from qlib.explore import Panel, Reading, Scale, controls, corner, frame, label, marks
from qlib.explore.common import (
    TaskOrName,
    as_task,
    course_panel,
    first_classifier,
    leave_for_text,
    training_panel,
)
from qlib.explore.plots import counting as plots
from qlib.panels.style import GREY, INK, NEGATIVE, POSITIVE, RED
from qlib.quantify import cdf, counting, flagged_share

PREVALENCES = np.linspace(0, 1, 101)


def pure_batches(scores: Scores) -> list[Array]:
    """All positive, then all negative: the shares flagged in them are the true TPR and FPR."""
    return [scores.batch(1).scores, scores.batch(0).scores]


def true_rates(scores: Scores, threshold: float = 0) -> tuple[float, float]:
    positives, negatives = pure_batches(scores)
    return flagged_share(positives, threshold), flagged_share(negatives, threshold)


def readable_batch(task: Task) -> tuple[Batch, list[str]]:
    """A batch that is half positive, and small enough to draw one by one, with the text of each item."""
    trained = first_classifier(task)
    size = min(100, trained.largest_size(0.5))
    texts = ["(no text)"] * size if task.texts is None else task.texts[batch_rows(task, 0.5, size)].tolist()
    return trained.batch(0.5, size), texts


def _stacked(scores: Array) -> Array:
    """A height for each score's dot, from 1 up: the lowest at which it is clear of its neighbours."""
    heights = np.zeros(len(scores))
    for item, score in enumerate(scores):
        taken = heights[abs(scores - score) < 0.13]
        heights[item] = min(set(range(1, len(scores) + 1)) - set(taken))
    return heights


def _draw_threshold_and_mistakes(ax: Axes, threshold: float, labels: Array, wrong: Array) -> None:
    marks.rule(ax, threshold, colour=INK, width=2, gid="threshold")
    corner(ax, "left top", f"misses: {np.sum(wrong & labels)}", POSITIVE)
    corner(ax, "right top", "positives", POSITIVE)
    corner(ax, "right bottom", f"false alarms: {np.sum(wrong & ~labels)}", NEGATIVE)
    corner(ax, "left bottom", "negatives", NEGATIVE)


def _draw_fooled(task: Task, ax: Axes, page: Axes, threshold: float, mistake: int) -> Reading:
    (scores, labels), texts = readable_batch(task)
    wrong = (scores > threshold) != labels
    heights = np.concatenate([_stacked(scores[labels]), -_stacked(scores[~labels])])
    across = max(abs(scores).max(), 1.5) + 0.2
    up = abs(heights).max() + 3
    x = Scale("classifier's score", -across, across)
    y = Scale("", -up, up, ticks=())
    frame(ax, "The solid dots are mistakes", x, y)
    leave_for_text(page)
    marks.rule(ax, y=0, dashes="-")
    _draw_threshold_and_mistakes(ax, threshold, labels, wrong)

    quotes = []
    for side, colour, name, kind in [
        (labels, POSITIVE, "Miss", "misses"),
        (~labels, NEGATIVE, "False alarm", "false alarms"),
    ]:
        right = side & ~wrong
        fooled = np.flatnonzero(side & wrong)
        marks.dots(ax, scores[right], heights[right], colour, size=6, markerfacecolor="none")
        marks.dots(ax, scores[fooled], heights[fooled], colour, size=6, gid=kind)
        if mistake > len(fooled):
            quotes.append(f"<b>{name}:</b> none left to read at this threshold.")
            continue
        worst_first = fooled[np.argsort(-abs(scores[fooled] - threshold), kind="stable")]
        item = worst_first[mistake - 1]
        marks.dots(ax, scores[item], heights[item], RED, "s", 11, markerfacecolor="none", mew=2, gid=name)
        quotes.append(f"<b>{name} (score {scores[item]:+.1f}):</b> {escape(texts[item])}")
    sentence = (
        f"At threshold {threshold:.1f} it misses {np.sum(wrong & labels)} of the {labels.sum()} positives, "
        f"and flags {np.sum(wrong & ~labels)} of the {np.sum(~labels)} negatives."
    )
    return Reading(sentence, "<br>" + "<br><br>".join(quotes), beside=True)


def fooled(task: TaskOrName = "subjectivity") -> Panel:
    """Read the items that fool the classifier, the worst first, and drag its threshold through them."""
    mistake = controls.slider("Mistake", 1, 1, 15)
    cut = controls.slider("Threshold", 0, -1.5, 1.5, 0.1, ".1f")
    panel = course_panel("fooled", partial(_draw_fooled, as_task(task)), mistake=mistake, threshold=cut)
    return panel.drag_on(0, "threshold").offer("threshold", mistake=(1, 2, 3, 4))


def _draw_scores(ax: Axes, scores: Scores, batch: Batch, threshold: float) -> None:
    """Positives above the axis and negatives below, each dark where the threshold gets it wrong."""
    frame(ax, "The batch's scores", plots.SCORE, Scale("documents", -1, 1, ticks={0: "0"}))
    edges = np.arange(-30, 31) / 10
    peaks = [plots.histogram(pure, edges).max() for pure in pure_batches(scores)]
    tallest = max(0.11 * len(batch.scores), *peaks)  # that a bar can grow, as the prevalence moves
    wrong = (batch.scores > threshold) != batch.labels
    for sign, members, colour, alpha, name in [
        (1, batch.labels, POSITIVE, 0.35, "positives"),
        (1, batch.labels & wrong, POSITIVE, 1, "misses"),
        (-1, ~batch.labels, NEGATIVE, 0.35, "negatives"),
        (-1, ~batch.labels & wrong, NEGATIVE, 1, "false alarms"),
    ]:
        heights = sign * plots.histogram(batch.scores[members], edges) / tallest
        marks.bars(ax, edges, heights, colour, alpha, gid=name)
    _draw_threshold_and_mistakes(ax, threshold, batch.labels, wrong)


def _draw_drift(left: Axes, right: Axes, scores: Scores, batch: Batch, threshold: float = 0) -> str:
    _draw_scores(left, scores, batch, threshold)
    tpr, fpr = true_rates(scores, threshold)
    truth = batch.prevalence
    counted = flagged_share(batch.scores, threshold)
    plots.against_truth(right, "The count")
    expected = counting.expected_flagged(PREVALENCES, tpr, fpr)
    plots.estimate_line(right, "CC", PREVALENCES, expected, (truth, counted), "left top")
    label(right, 0.8, 0.88, "perfect", GREY, "right bottom")
    said = f"The truth is {truth:.0%} and CC says {counted:.0%}."
    lucky = counting.break_even(tpr, fpr)
    if lucky is None:
        return f"{said} This classifier makes no errors, so the count is right at every prevalence."
    marks.dots(right, lucky, lucky, size=14, markerfacecolor="none", gid="lucky")
    corner(right, "right bottom", f"○ right at {lucky:.0%}")
    return f"{said} With TPR {tpr:.2f} and FPR {fpr:.2f}, its errors cancel only near {lucky:.0%}."


def drift(task: TaskOrName = "subjectivity") -> Panel:
    """Classify & Count against the truth, as the training set and the batch change."""
    return training_panel("drift", _draw_drift, task, (100, 100, 0.5))


def training_mix(task: TaskOrName = "subjectivity") -> Panel:
    """More and more training negatives join the same positives. Both rates sink, and the count with them."""
    task = as_task(task)
    most_P, most_N = set_aside(task)
    P = min(100, most_P)
    sizes = sorted({min(N, most_N) for N in (25, 50, 100, 200, 400, 700, 1000)})
    across = Scale(
        "training negatives (log scale)", 0.85 * sizes[0], 2.2 * sizes[-1], ticks=sizes[::2], log=True
    )

    def draw(wall: Axes, lines: Axes, N: int) -> str:
        plots.wall(wall, "The training set", [(P, POSITIVE, "positives"), (N, NEGATIVE, "negatives")], 44, 25)
        so_far = sizes[: sizes.index(N) + 1]
        tprs, fprs = np.transpose([true_rates(train(task, P, size)) for size in so_far])
        counts = counting.expected_flagged(0.5, tprs, fprs)
        frame(lines, "On a batch that is half positive", across, Scale.percent("share flagged"))
        plots.truth_line(lines, 0.5)
        for shares, name, colour, width in [
            (tprs, "TPR", POSITIVE, 2),
            (counts, "CC", RED, 4),
            (fprs, "FPR", NEGATIVE, 2),
        ]:
            marks.line(lines, so_far, shares, colour, width, marker="o", gid=name)
            label(lines, N, shares[-1], name, colour, "left center")
        return (
            f"Trained on {P} positives and {N:,} negatives, it has TPR {tprs[-1]:.2f} "
            f"and FPR {fprs[-1]:.2f}. Where the truth is 50%, expect CC to say {counts[-1]:.0%}."
        )

    negatives = controls.steps("Training N", min(100, most_N), sizes)
    return course_panel("training-mix", draw, N=negatives)


def _draw_roc(left: Axes, roc: Axes, right: Axes, scores: Scores, batch: Batch, threshold: float) -> str:
    frame(roc, "ROC curve", Scale.percent("FPR"), Scale.percent("TPR"))
    every_cut = np.append(-np.inf, np.union1d(*pure_batches(scores)))
    tprs, fprs = (1 - cdf(pure, every_cut) for pure in pure_batches(scores))
    marks.line(roc, fprs, tprs, gid="ROC")
    tpr, fpr = true_rates(scores, threshold)
    marks.dots(roc, fpr, tpr, RED, size=10, gid="ROC now")
    return _draw_drift(left, right, scores, batch, threshold)


def threshold(task: TaskOrName = "subjectivity") -> Panel:
    """Try to balance the two kinds of error by dragging the threshold (Forman, section 3.4)."""
    cut = controls.slider("Threshold", 0, -1.5, 1.5, 0.1, ".1f")
    panel = training_panel("threshold", _draw_roc, task, (100, 100, 0.2), (1.7, 1, 1), threshold=cut)
    return panel.drag_on(0, "threshold").offer("threshold", prevalence=(0.2, 0.5, 0.8))
