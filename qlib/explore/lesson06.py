"""The panels of lesson 06: Sigmoid calibration."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import logit

from qlib._checks.arrays import Array
from qlib.calibrate.curves import Sigmoid, platt_scaling
from qlib.data.corpora import Task, reuters_topics
from qlib.data.own import NumberTask
from qlib.experiments.bennett import LogOdds, log_odds, log_odds_after, topic_table
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, task_choice
from qlib.explore.lesson05 import LENGTHS, Words, n_words
from qlib.explore.plots import calibration as plots
from qlib.explore.plots import posteriors
from qlib.explore.plots.methods import look
from qlib.metrics import log_loss, mse
from qlib.naive_bayes import posterior
from qlib.panels.style import GREEN, INK, RED

ROW = 0.88  # of each forecaster's half of a plot; the rest is for names
SCORES = {"MSE": mse, "log loss": log_loss}
SLOPES = [-hundredths / 100 for hundredths in (100, 70, 50, 40, 30, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1)]


@lru_cache(maxsize=4)
def best_fit(task: Task) -> tuple[Sigmoid, float]:
    """The sigmoid for the leave-one-out log-odds of whole documents, and its log loss on them."""
    odds = log_odds(task)
    fit = platt_scaling(odds.train, odds.train_labels)
    return fit, log_loss(fit(odds.train), odds.train_labels)


def sigmoid_by_hand(task: TaskOrName = "earn") -> Panel:
    """Set equation 8's A and B yourself, then reveal the maximum-likelihood fit."""

    def draw(curves: Axes, diagram: Axes, A: float, B: float, task: TaskOrName, reveal: bool) -> str:
        odds = log_odds(as_task(task))
        yours = Sigmoid(A, B)
        x = plots.observed_posterior(curves, "The training documents", odds.train, odds.train_labels)
        marks.line(curves, x, yours(x), GREEN, 3, gid="yours")
        corner(curves, "left top", "your sigmoid", GREEN)
        p = yours(odds.train)
        plots.reliability_diagram(diagram, "Your probabilities", p, odds.train_labels, "sigmoid")
        said = f"On the training documents, your log loss is {log_loss(p, odds.train_labels):.3f}."
        if not reveal:
            return f"{said} Make it as small as you can, then reveal."
        fit, loss = best_fit(as_task(task))
        marks.line(curves, x, fit(x), linestyle="--", gid="fit")
        corner(curves, "left top", "the fit")
        return f"{said} The fit, A = {fit.A:.3f} and B = {fit.B:.2f}, reaches {loss:.3f}."

    return course_panel(
        "sigmoid-by-hand",
        draw,
        A=controls.steps("A (slope)", -1, SLOPES),
        B=controls.slider("B (shift)", 0, -4, 8, 0.25, ".2f"),
        task=task_choice(task),
        reveal=controls.switch("Reveal the fit"),
    )


def length_control(task: TaskOrName, label: str, sizes: Sequence[int]) -> Any:
    """A slider over numbers of words that ends at "all". A task without words has only that end."""
    if isinstance(task, NumberTask):
        return controls.choice(label, "all", ["all"])
    return controls.steps(label, "all", (*sizes, "all"))


def _flags(probabilities: Array, labels: Array) -> str:
    flagged = probabilities > 0.5
    if not flagged.any():
        return "flags nothing"
    return f"has precision {labels[flagged].mean():.0%} and recall {flagged[labels].mean():.0%}"


def reliability_before_and_after(left: Axes, right: Axes, odds: LogOdds, title: str, score: str) -> str:
    """The test documents' reliability diagram without the sigmoid, and with it."""
    fit = platt_scaling(odds.train, odds.train_labels)
    raw, repaired, y = posterior(odds.test), fit(odds.test), odds.test_labels
    plots.reliability_diagram(left, title, raw, y, "raw")
    plots.reliability_diagram(right, "After the sigmoid", repaired, y, "sigmoid")
    before, after = (SCORES[score](p, y) for p in (raw, repaired))
    return (
        f"A = {fit.A:.2f} and B = {fit.B:.2f} take the {score} from {before:.4f} to {after:.4f}. "
        f"Naive Bayes {_flags(raw, y)}; the sigmoid {_flags(repaired, y)}."
    )


def _after_reading(task: Task, words: Words) -> LogOdds:
    return log_odds(task) if isinstance(words, str) else log_odds_after(task, words)


def calibration(task: TaskOrName = "earn") -> Panel:
    """Reliability diagrams before and after the sigmoid, which is refitted at each document length."""

    def draw(left: Axes, right: Axes, words: Words, task: TaskOrName) -> str:
        read = "On whole documents" if words == "all" else f"Refitted for {n_words(words)}"
        odds = _after_reading(as_task(task), words)
        return f"{read}, {reliability_before_and_after(left, right, odds, 'Naive Bayes', 'log loss')}"

    words = length_control(task, "Words read", LENGTHS)
    return course_panel("calibration", draw, words=words, task=task_choice(task))


def _how_sure_and_how_right(probabilities: Array, labels: Array) -> tuple[float, float]:
    """The mean probability of the likelier class, and the share of documents that are in that class."""
    return np.maximum(probabilities, 1 - probabilities).mean(), np.mean((probabilities > 0.5) == labels)


def _height_in_row(share: ArrayLike) -> Array:
    """Even steps of log-odds, from 50% to 99.9%, so that 97% and 99% lie well apart."""
    return ROW * logit(np.clip(share, 0.5, 0.999)) / logit(0.999)


def _draw_says_and_is(ax: Axes, row: int, says: Array, right: Array, now: int, colour: str) -> None:
    lengths = np.arange(len(says))
    high = row + _height_in_row(says)
    low = row + _height_in_row(right)
    marks.band(ax, lengths, high, low, colour, 0.15)
    marks.rule(ax, y=row, dashes="-")
    for heights, shares, name, ink, marker in [
        (high, says, "says", colour, "o"),
        (low, right, "right", INK, "s"),
    ]:
        marks.line(ax, lengths, heights, ink)
        marks.dots(ax, now, heights[now], ink, marker)
        label(ax, -0.5, row + 1, f"{name} {shares[now]:.1%}", ink, "left top")
    label(ax, len(says), row, "too sure" if says[now] > right[now] else "too shy", colour, "right bottom")


def before_and_after(task: TaskOrName = "earn") -> Panel:
    """The same documents under naive Bayes and under one fixed sigmoid, as more of each is read."""
    task = as_task(task)
    slider = length_control(task, "Words read", LENGTHS)
    lengths = controls.values_of(slider)
    slider.value = 10 if 10 in lengths else "all"
    labels = log_odds(task).test_labels
    scores = [_after_reading(task, words).test for words in lengths]
    rows: list[tuple] = [
        (1, "Naive Bayes", posterior, RED),
        (0, "After the sigmoid", best_fit(task)[0], GREEN),
    ]
    records = [
        np.transpose([_how_sure_and_how_right(curve(x), labels) for x in scores]) for _, _, curve, _ in rows
    ]
    named = {place: str(words) for place, words in enumerate(lengths) if words in (1, 3, 10, 30, "all")}
    shares = {row + _height_in_row(share): f"{share:.0%}" for row in (0, 1) for share in (0.5, 0.9, 0.99)}
    across = Scale("words read", -0.5, len(lengths) - 0.5, ticks=named)
    up = Scale("", -0.24, 2, ticks=())

    def draw(dots: Axes, lines: Axes, words: Words) -> str:
        now = lengths.index(words)
        read = "whole documents" if words == "all" else f"up to {n_words(words)}"
        frame(dots, posteriors.dots_for(labels), posteriors.WALLED, up)
        frame(lines, "How sure, and how often right", across, up._replace(ticks=shares))
        sentences = []
        for (row, name, curve, colour), (says, right) in zip(rows, records, strict=True):
            p = curve(scores[now])
            sure = posteriors.is_sure(p)
            posteriors.strip(dots, p, labels, bottom=row, height=ROW - 0.12)
            label(dots, 0.5, row + 0.87, f"{name}: {sure.mean():.0%} are at a wall", colour)
            _draw_says_and_is(lines, row, says, right, now, colour)
            mistakes = np.sum((p[sure] > 0.5) != labels[sure])
            sentences.append(f"99% sure of {sure.sum():,}, and wrong about {mistakes} of those")
        posteriors.key(dots)
        corner(dots, "center bottom", "✖ sure and wrong", RED)
        return (
            f"Reading {read}, among all {len(labels):,}: naive Bayes is {sentences[0]}. "
            f"The sigmoid is {sentences[1]}."
        )

    return course_panel("before-and-after", draw, widths=(3, 2), words=slider)


def topics() -> Panel:
    """What the sigmoid does to MSE and F1 on each of the 90 topics (section 5.2)."""
    raw, new, constant = topic_table(["raw", "sigmoid", "constant"]).values()
    names = reuters_topics()
    positives = raw.training_positives
    x = Scale("training positives", 0.7, 5000, "{x:,.0f}", (1, 10, 100, 1000), log=True)
    ratio_scale = Scale("MSE after ÷ before", 0.03, 4.7, "{x:g}×", (0.1, 0.25, 0.5, 1, 2), log=True)
    gain_scale = Scale("F1 after − before", -0.95, 0.52)

    def scatter(ax: Axes, title: str, y: Scale, values: Array, no_change: float, chosen: int) -> None:
        frame(ax, title, x, y)
        marks.rule(ax, y=no_change)
        marks.dots(ax, positives, values, *look("sigmoid"), size=6, alpha=0.7, gid="topics")
        marks.dots(ax, positives[chosen], values[chosen], size=15, mfc="none", mew=2, gid="chosen")
        corner(ax, "right bottom", f"○ {names[chosen]}")

    def draw(left: Axes, right: Axes, topic: str) -> str:
        i = names.index(topic)
        scatter(left, "MSE: below the line is better", ratio_scale, new.mse / raw.mse, 1, i)
        scatter(right, "F1: above the line is better", gain_scale, new.f1 - raw.f1, 0, i)
        return (
            f"MSE falls on {np.sum(new.mse < raw.mse)} of 90 topics, but a constant beats raw naive "
            f"Bayes on {np.sum(constant.mse < raw.mse)}. Macro F1 goes from {raw.f1.mean():.2f} to "
            f"{new.f1.mean():.2f}, and micro F1 from {raw.micro_f1:.2f} to {new.micro_f1:.2f}. For {topic}: "
            f"MSE {raw.mse[i]:.4f} to {new.mse[i]:.4f}, F1 {raw.f1[i]:.3f} to {new.f1[i]:.3f}, "
            f"stories flagged {raw.flagged[i]} to {new.flagged[i]}."
        )

    panel = course_panel("topics", draw, topic=task_choice("corn", sorted(names), "Topic"))
    return panel.offer(None, topic=("corn", "earn", "acq", "cocoa", "rye"))
