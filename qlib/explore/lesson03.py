"""The panels of lesson 03: The Mixture Model."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from traitlets import dlink

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.experiments.sampling import Batch, Scores
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, training_panel
from qlib.explore.plots import counting as plots
from qlib.explore.plots.methods import look
from qlib.panels.style import GREEN, INK, NEGATIVE, POSITIVE, PURPLE, SMALL
from qlib.quantify import adjusted_count, classify_and_count, ks_distance, mixture_model
from qlib.quantify.mixture import MixtureOfCDFs, mix

AREA = Scale("PP-Area", 0, 0.6, ticks=(0, 0.2, 0.4, 0.6))
KS = Scale("KS distance", 0, 1.2, ticks=(0, 0.5, 1))
WIDTHS = (31, 24, 14)  # on a phone, the last two plots share a row
COUNTABLE = 30  # with no more training positives than this, each gets a dot on its step


def _draw_cdfs(ax: Axes, scores: Scores, batch: Array, share: float, name: str, colour: str) -> None:
    """Each classifier has its own scale, and MM goes only by order. So the axis just spans the scores."""
    across = Scale("score, from low to high", -0.02, 1.02, ticks={})
    frame(ax, "The CDFs", across, Scale.percent("share at or below"))
    positives = scores.positives
    negatives = scores.negatives
    lowest = min(np.quantile(negatives, 0.05), positives.min())
    highest = max(np.quantile(positives, 0.95, method="higher"), negatives.max())
    x = np.linspace(0, 1, 401)
    at = np.linspace(lowest, highest, len(x))
    positive = quantify.cdf(positives, at)
    negative = quantify.cdf(negatives, at)

    marks.line(ax, x, mix(share, positive, negative), colour, 7, alpha=0.55, gid="mixture")
    marks.line(ax, x, negative, NEGATIVE, gid="negatives")
    marks.line(ax, x, positive, POSITIVE, gid="positives")
    marks.line(ax, x, quantify.cdf(batch, at), gid="batch")
    if len(positives) <= COUNTABLE:
        steps = np.interp(positives, at, x), quantify.cdf(positives, positives)
        marks.dots(ax, *steps, POSITIVE, size=6, gid="steps")
    for text, ink in [(f"{len(positives)} known positives", POSITIVE), (name, colour), ("batch", INK)]:
        corner(ax, "right bottom", text, ink, SMALL)
    corner(ax, "left top", "negatives", NEGATIVE, SMALL)


def _fit(scores: Scores, batch: Batch, **options: Any) -> MixtureOfCDFs:
    fit = mixture_model(batch.scores, scores.positives, scores.negatives, **options)
    if fit.fell_back:
        raise ValueError("There is no mixture to fit. Raise P and N, or take a new sample.")
    return fit


def _draw_guess(
    cdfs: Axes,
    pp: Axes,
    search: Axes,
    scores: Scores,
    batch: Batch,
    guess: float,
    reveal: bool,
    ks: bool,
    clip: bool,
) -> str:
    distance, scale = (ks_distance, KS) if ks else (quantify.pp_area, AREA)
    fit = _fit(scores, batch, distance=distance, clip=clip)
    guessed = mix(guess, fit.positive_cdf, fit.negative_cdf)
    misfit = float(distance(guessed, fit.batch_cdf))
    _draw_cdfs(cdfs, scores, fit.fitted, guess, "your mixture", PURPLE)
    plots.pp_plot(pp, guessed, fit.batch_cdf, PURPLE, largest_gap=ks)

    frame(search, "The search", Scale("guess", -0.02, 1.02, "{x:.0%}", (0, 1)), scale)
    marks.dots(search, guess, misfit, PURPLE, clip_on=False, gid="guess")
    label(search, guess, misfit + scale.high / 30, "you", PURPLE, "center bottom")
    said = f"Your guess leaves a {scale.name} of {misfit:.3f}."
    if not reveal:
        return f"{said} Make it as small as you can, then reveal."
    plots.pp_curve(pp, fit.mixture_cdf, fit.batch_cdf, GREEN, "MM")
    corner(pp, "left top", "— MM's", GREEN)
    marks.line(search, fit.shares, fit.distances, GREEN, gid="every guess")
    marks.dots(search, fit.share, fit.distance, *look("MM"), 11, clip_on=False, gid="best")
    label(search, fit.share, fit.distance + scale.high / 6, "MM", GREEN, "center bottom")
    return f"{said} MM says {fit.prevalence:.1%}; the truth is {batch.prevalence:.1%}."


def mixture(task: TaskOrName = "acq") -> Panel:
    """Fit the mixture by hand, then reveal MM's answer, and with it the slider of the true prevalence."""
    reveal = controls.switch("Reveal MM")
    own = {
        "guess": controls.slider("Your guess", 0.2, 0, 1, 0.005, ".1%"),
        "reveal": reveal,
        "ks": controls.switch("KS"),
        "clip": controls.switch("Range clipping", True),
    }
    panel = training_panel("mixture", _draw_guess, task, (100, 500, 0.64), WIDTHS, **own)
    # Even the place of its handle would give the answer away. It keeps its room, so nothing jumps.
    truth = panel.controls["prevalence"]
    dlink((reveal, "value"), (truth.layout, "visibility"), lambda shown: "visible" if shown else "hidden")
    dlink((reveal, "value"), (truth, "readout"))  # or a saved picture would list it among the settings
    return panel.offer("guess")


def _draw_estimates(ax: Axes, estimates: dict[str, float], truth: float) -> None:
    methods = Scale("- - the truth", -0.5, 2.5, ticks=dict(enumerate(estimates)))
    frame(ax, "Estimates", methods, Scale("prevalence", 0, 1.12, "{x:.0%}", (0, 0.5, 1)))
    for place, (method, estimate) in enumerate(estimates.items()):
        colour, _ = look(method)
        marks.bars(ax, [place - 0.36, place + 0.36], [estimate], colour, 0.75, gid=f"{method} says")
        clear_of_the_line = truth if 0 < truth - estimate < 0.1 else estimate
        label(ax, place, clear_of_the_line, f"{100 * estimate:.0f}", colour, "center bottom")
    marks.rule(ax, y=truth, colour=INK, width=2, gid="truth")


def _draw_best_fit(cdfs: Axes, pp: Axes, answers: Axes, scores: Scores, batch: Batch, clip: bool) -> str:
    fit = _fit(scores, batch, clip=clip)
    _draw_cdfs(cdfs, scores, fit.fitted, fit.share, "best mixture", GREEN)
    plots.pp_plot(pp, fit.mixture_cdf, fit.batch_cdf)
    plots.pp_curve(pp, fit.negative_cdf, fit.batch_cdf, NEGATIVE, "none positive", 1)
    plots.pp_curve(pp, fit.positive_cdf, fit.batch_cdf, POSITIVE, "all positive", 1)
    corner(pp, "left top", "guess 100%", POSITIVE, SMALL)
    corner(pp, "right bottom", "guess 0%", NEGATIVE, SMALL)
    corner(pp, "right bottom", f"best: area {fit.distance:.3f}", GREEN, SMALL)

    samples = batch.scores, scores.positives, scores.negatives
    with quietly():  # the sentence says so if AC has no answer
        fits = {"CC": classify_and_count(*samples), "AC": adjusted_count(*samples), "MM": fit}
    _draw_estimates(answers, {method: one.prevalence for method, one in fits.items()}, batch.prevalence)
    ac = "finds TPR = FPR and repeats that" if fits["AC"].fell_back else f"says {fits['AC'].prevalence:.0%}"
    sure = round(fit.above * len(batch.scores))
    with_sure = f", and {sure} sure positives" if sure else ""
    return (
        f"The truth is {batch.prevalence:.0%}. CC says {fits['CC'].prevalence:.0%}, AC {ac}, and MM says "
        f"{fit.prevalence:.0%}: a best mixture of {fit.share:.1%}{with_sure}."
    )


def mixture_fit(task: TaskOrName = "acq") -> Panel:
    """MM's own best mixture follows the batch, with its P-P curve, and its estimate beside CC's and AC's."""
    clip = controls.switch("Range clipping", True)
    panel = training_panel("mixture-fit", _draw_best_fit, task, (50, 500, 0.6), WIDTHS, clip=clip)
    P, N = panel.controls["P"], panel.controls["N"]
    return panel.offer("prevalence", P=(P.min, P.max), N=(N.min,))
