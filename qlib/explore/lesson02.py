"""The panels of lesson 02: Adjusted Count."""

from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from numpy.random import default_rng

from qlib._checks.arrays import Array
from qlib.experiments.sampling import Batch, Scores
from qlib.experiments.simulation import repeat_study
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, course_panel, first_classifier, training_panel
from qlib.explore.lesson01 import PREVALENCES, true_rates
from qlib.explore.plots import counting as plots
from qlib.explore.plots.methods import look
from qlib.panels.style import INK, NEGATIVE, POSITIVE
from qlib.quantify import adjust, adjusted_count, flagged_share
from qlib.quantify.counting import expected_flagged

RARE_SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
RARE_BATCH = 100_000
FLOOR = 0.0002  # a log axis has no zero, so its foot stands for all that is lower
STUDIES_DRAWN = 100


def _measured_rates(scores: Scores) -> tuple[float, float]:
    return flagged_share(scores.positives), flagged_share(scores.negatives)


def _draw_rates(ax: Axes, tpr: float, fpr: float, batch: Batch) -> None:
    where = Scale("", -0.6, 1.6, ticks={0: "cross-\nvalidated", 1: "in this\nbatch"})
    frame(ax, "The two rates", where, Scale("", -0.14, 1.14, ticks=(0, 0.5, 1)))
    for name, measured, side, colour, at in [
        ("TPR", tpr, batch.labels, POSITIVE, "center bottom"),
        ("FPR", fpr, ~batch.labels, NEGATIVE, "center top"),
    ]:
        flags = batch.scores[side] > 0
        values = [measured, flags.mean()] if side.any() else [measured]
        marks.line(ax, range(len(values)), values, colour, marker="o", gid=name)
        label(ax, 0, measured, f"{name} {measured:.2f}", colour, at)
        if side.any():
            label(ax, 1, flags.mean(), f"{flags.sum()} of {len(flags)}", colour, at)


def _draw_correction(rates: Axes, lines: Axes, scores: Scores, batch: Batch) -> str:
    fit = adjusted_count(batch.scores, scores.positives, scores.negatives)
    tpr, fpr = _measured_rates(scores)
    truth = batch.prevalence
    counted = flagged_share(batch.scores)
    _draw_rates(rates, tpr, fpr, batch)

    expected = expected_flagged(PREVALENCES, *true_rates(scores))
    corrected = expected if fit.fell_back else adjust(expected, tpr, fpr).clip(0, 1)
    cc_name_at, ac_name_at = "left top", "right bottom"  # each on the side away from the other
    if counted >= fit.prevalence:
        cc_name_at, ac_name_at = ac_name_at, cc_name_at
    plots.against_truth(lines)
    marks.line(lines, [truth, truth], [counted, fit.prevalence], INK, 1.3, linestyle=":")
    plots.estimate_line(lines, "CC", PREVALENCES, expected, (truth, counted), cc_name_at)
    plots.estimate_line(lines, "AC", PREVALENCES, corrected, (truth, fit.prevalence), ac_name_at)

    said = f"The truth is {truth:.0%}. CC says {counted:.0%}, and AC says {fit.prevalence:.0%}."
    if fit.fell_back:
        return said
    working = f"({counted:.3f} − {fpr:.3f}) ÷ ({tpr:.3f} − {fpr:.3f}) = {fit.unclipped:.3f}"
    return f"{said} Before clipping, (flagged − FPR) ÷ (TPR − FPR) is {working}."


def correction(task: TaskOrName = "subjectivity") -> Panel:
    """Adjusted Count with live numbers, and the measured rates beside the batch's true ones."""
    return training_panel("correction", _draw_correction, task, (100, 100, 0.8), (2, 3))


def _draw_wobble(left: Axes, right: Axes, tpr: float, fpr: float, labels: int, prevalence: float) -> str:
    studies = repeat_study(tpr, fpr, labels, prevalence, default_rng(0))
    across = Scale("study", -3, STUDIES_DRAWN + 20, ticks=(0, 50, 100))
    sentences = []
    for ax, (method, estimates) in zip((left, right), studies.items(), strict=True):
        frame(ax, f"{method}, in {STUDIES_DRAWN} studies", across, Scale.percent("estimate"))
        marks.dots(ax, range(STUDIES_DRAWN), estimates[:STUDIES_DRAWN], *look(method), 4, gid=method)
        plots.truth_line(ax, prevalence)
        sentences.append(
            f"{method} averages {estimates.mean():.0%}, with a standard deviation of "
            f"{100 * estimates.std():.1f} points."
        )
    corner(right, "left bottom", f"with {labels:,} labels per class")
    return f"Over {len(estimates):,} studies, {' '.join(sentences)}"


def wobble(task: TaskOrName | None = None) -> Panel:
    """One study run 2,000 times: CC's bias beside AC's variance. It opens near the task's two rates."""
    rates = (0.8, 0.2) if task is None else _measured_rates(first_classifier(task))
    tpr, fpr = (round(20 * rate) / 20 for rate in rates)
    return course_panel(
        "wobble",
        _draw_wobble,
        tpr=controls.slider("True TPR", tpr, 0, 1, 0.05, ".2f"),
        fpr=controls.slider("True FPR", fpr, 0, 1, 0.05, ".2f"),
        labels=controls.steps("Labels per class", 200, (10, 20, 50, 100, 200, 500, 1000)),
        prevalence=controls.share("Test prevalence", 0.8),
    )


def _as_percent(fraction: float) -> str:
    return f"{100 * fraction:,g}%"


@cache
def _range_of_ac(tpr: float, fpr: float, labels: int) -> Array:
    """Where 9 studies in 10 put AC, at each of the rare prevalences: a row of lows, and one of highs."""
    studies = [repeat_study(tpr, fpr, labels, p, default_rng(0), size=RARE_BATCH) for p in RARE_SHARES]
    return np.quantile([study["AC"] for study in studies], [0.05, 0.95], axis=1)


def _draw_rare_class(tpr: float, wall: Axes, lines: Axes, prevalence: float, fpr: float, labels: int) -> str:
    hits = round(100 * tpr * prevalence / expected_flagged(prevalence, tpr, fpr))
    groups = [(hits, POSITIVE, "true hits"), (100 - hits, NEGATIVE, "false alarms")]
    plots.wall(wall, "Of every 100 flags", groups, columns=13, rows=8)

    ticks = {tick: _as_percent(tick) for tick in (0.001, 0.01, 0.1)}
    truths = Scale("true prevalence (log scale)", 0.0008, 0.65, ticks=ticks, log=True)
    estimates = Scale("estimate", FLOOR, 1.2, ticks=ticks | {FLOOR: "0", 1: "100%"}, log=True)
    frame(lines, "Estimate against truth", truths, estimates)
    marks.line(lines, RARE_SHARES, RARE_SHARES, INK, 1.3, linestyle="--")
    counted = expected_flagged(np.array(RARE_SHARES), tpr, fpr)
    ranges = _range_of_ac(tpr, fpr, labels)
    now = RARE_SHARES.index(prevalence)
    plots.estimate_line(lines, "CC", RARE_SHARES, counted, (prevalence, counted[now]), "center bottom")
    colour, _ = look("AC")
    lows, highs = ranges.clip(FLOOR)
    marks.band(lines, RARE_SHARES, lows, highs, colour)
    marks.line(lines, [prevalence] * 2, ranges[:, now].clip(FLOOR), colour, 5, gid="AC")
    corner(lines, "right bottom", "shaded: AC's usual range", colour)
    low, high = ranges[:, now]
    return (
        f"The truth is {_as_percent(prevalence)}, and CC says {counted[now]:.1%}. "
        f"In 9 studies of 10, AC says between {low:.1%} and {high:.1%}."
    )


def rare_class(task: TaskOrName | None = None) -> Panel:
    """Down to one item in a thousand, for the task's classifier or else for a screening test."""
    tpr, measured_fpr = (0.9, 0.05) if task is None else _measured_rates(first_classifier(task))
    fpr = min(RARE_SHARES, key=lambda step: abs(step - measured_fpr))
    return course_panel(
        "rare-class",
        partial(_draw_rare_class, tpr),
        prevalence=controls.steps("Test prevalence", 0.2, RARE_SHARES, _as_percent),
        fpr=controls.steps("True FPR", fpr, RARE_SHARES, _as_percent),
        labels=controls.steps("Labels per class", 1000, (100, 1000, 10_000)),
    )
