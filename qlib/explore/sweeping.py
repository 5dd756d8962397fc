"""Panels of lessons 09 and 10: sweeping the threshold, error bars, and the recipe on a news stream."""

import numpy as np
from matplotlib.axes import Axes

from qlib.busy import slow
from qlib.checks import warn
from qlib.data.corpora import Task, load_task
from qlib.experiments.sampling import Batch, Scores, train
from qlib.experiments.shift import EARLY, WINDOWS, track_stream
from qlib.explore.common import training_panel
from qlib.panel.controls import Counter, choice, steps
from qlib.panel.panel import Panel
from qlib.plots.labels import label
from qlib.plots.marks import Scale, band, curve, dots, frame, line, name_ends, percent, rule, segments
from qlib.plots.style import GREY, INDIGO, INK, NEGATIVE, POSITIVE, PURPLE, TEAL, look
from qlib.quantify import METHODS, median_sweep
from qlib.quantify.intervals import sweep_intervals


def threshold_sweep(task: str | Task = "acq") -> Panel:
    """Adjusted Count at every threshold, and the ones that each policy picks."""

    def draw(rates: Axes, sweep: Axes, scores: Scores, batch: Batch) -> str:
        arrays = batch.scores, scores.positives, scores.negatives
        x = Scale("threshold", -2, 2, ticks=(-2, -1, 0, 1, 2))
        if (fit := median_sweep(*arrays)).fell_back:
            raise ValueError("No threshold separates the classes. Raise P and N, or take a new sample.")
        frame(rates, "Cross-validated rates", x, percent("share flagged"))
        frame(sweep, "AC at every threshold", x, percent("estimate", 1.1))
        step = 1 + len(fit.thresholds) // 300
        for name, values, colour, at in [
            ("TPR", fit.tpr, POSITIVE, "left bottom"),
            ("FPR", fit.fpr, NEGATIVE, "right top"),
        ]:
            line(rates, fit.thresholds[::step], values[::step], colour)
            half = np.argmin(abs(values - 0.5))
            label(rates, fit.thresholds[half], values[half], name, colour, at)
        for ax in (rates, sweep):
            band(ax, fit.thresholds[fit.used][[0, -1]], -1, 2, TEAL, 0.12)
        line(sweep, fit.thresholds[::step], fit.estimates[::step].clip(0, 1), INDIGO, 1.3)
        rule(sweep, y=batch.prevalence, colour=INK)
        label(sweep, 2, batch.prevalence, "truth", INK, "right top")
        line(sweep, fit.thresholds[fit.used][[0, -1]], [fit.prevalence] * 2, TEAL, 3)
        label(sweep, fit.thresholds[fit.used][0], fit.prevalence, "MS", TEAL, "right center")
        fits = {method: METHODS[method](*arrays) for method in ("AC", "X", "MAX", "T50")}
        for (method, found), edge in zip(fits.items(), (1.1, 0, 1.1, 0), strict=True):
            dots(sweep, cut := getattr(found, "threshold", 0), found.prevalence, *look(method), 10)
            line(sweep, [cut, cut], [found.prevalence, edge], look(method)[0], 0.8)
            label(sweep, cut, edge, method, look(method)[0])
        said = ", ".join(f"{method} {found.prevalence:.0%}" for method, found in (fits | {"MS": fit}).items())
        return (
            f"The truth is {batch.prevalence:.0%}. Estimates: {said}. "
            "MS takes its median over the shaded thresholds."
        )

    return training_panel("threshold-sweep", draw, task, (100, 200, 0.6), (1, 1.4))


def error_bars() -> Panel:
    """The recommended recipe's 95% interval, as the batch and the training set grow."""
    sizes, truth = (25, 50, 100, 200, 400, 800, 1600, 3200), 0.4

    @slow(keep=64)
    def intervals(task: str, P: int, sample: int) -> np.ndarray:
        scores = train(load_task(task), P, 500, sample, "ridge")
        batches = [scores.batch(truth, size).scores for size in sizes]
        return sweep_intervals(batches, scores.positives, scores.negatives, np.random.default_rng(0))

    def draw(left: Axes, right: Axes, size: int, P: int, task: str, sample: int) -> str:
        shown = sizes.index(size) + 1
        (estimate, low, high), x = intervals(task, P, sample)[:shown].T, np.array(sizes[:shown])
        scale = Scale("documents in the batch", 18, 9000, "{x:,.0f}", (25, 100, 400, 1600), log=True)
        frame(left, "Estimate and 95% interval", scale, percent("prevalence"))
        rule(left, y=truth, colour=INK)
        label(left, 9000, truth, "truth", INK, "right bottom")
        segments(left, x, [low, high], PURPLE, 3)
        dots(left, x, estimate, *look("NS"))
        frame(right, "Width of the interval", scale, Scale("points", 0, 100))
        line(right, x, 100 * (high - low), PURPLE, marker="<", markersize=8)
        return (
            f"From {P} training positives and a batch of {size:,}: "
            f"{estimate[-1]:.0%}, with an interval from {low[-1]:.0%} to {high[-1]:.0%}. "
            f"The truth is {truth:.0%}."
        )

    return Panel(
        "error-bars",
        draw,
        size=steps("Batch size", 200, sizes),
        P=steps("Training P", 20, (10, 20, 50, 100, 200)),
        task=choice("Task", "subjectivity", ("subjectivity", "acq", "earn")),
        sample=Counter("New sample"),
    )


def news_stream() -> Panel:
    """Label some early Reuters stories, then track a topic's share through the later ones."""

    def draw(ax: Axes, labels: int, window: int, topic: str, sample: int) -> str:
        task = load_task(topic)
        positives, tracks = track_stream(task, labels, sample)
        top = {"earn": 0.8, "acq": 0.6}.get(topic, 0.3)
        x = Scale("stories, in order of publication", 0, len(task.labels), "{x:,.0f}")
        frame(ax, f"Share of {topic} stories", x, Scale("share of the window", 0, top, "{x:.0%}"))
        band(ax, [0, EARLY], 0, top, INK, 0.08)
        label(ax, EARLY / 2, top, f"{labels} labelled", GREY, "center top")
        if not tracks:
            return (
                f"Only {positives} of the {labels} labelled stories are {topic}: too few to learn from. "
                "Spend more labels."
            )
        track = tracks[window]
        band(ax, track.middle, track.low, track.high, PURPLE, 0.2)
        line(ax, track.middle, track.truth, INK, 2.5)
        curve(ax, track.middle, track.counted, "CC")
        curve(ax, track.middle, track.estimate, "NS")
        starts = {"truth": track.truth[0], "CC": track.counted[0], "NS": track.estimate[0]}
        name_ends(ax, track.middle[0], starts, "right center")
        counted, corrected = (
            100 * abs(found - track.truth).mean() for found in (track.counted, track.estimate)
        )
        if np.all(track.high - track.low == 1):
            warn("So few positives tell us almost nothing: the band runs from 0% to 100%.")
        held = np.sum((track.low <= track.truth) & (track.truth <= track.high))
        return (
            f"{positives} of the {labels} labelled stories are {topic}. "
            f"CC is off by {counted:.1f} points on average, and the corrected estimate (NS) by "
            f"{corrected:.1f}. Its band holds the truth in {held} of {len(track.truth)} windows."
        )

    return Panel(
        "news-stream",
        draw,
        [1],
        labels=steps("Labels spent", 100, (50, 100, 200, 400, 800)),
        window=steps("Window", 400, WINDOWS),
        topic=choice("Topic", "earn", ("earn", "acq", "money-fx", "grain", "crude", "trade")),
        sample=Counter("New sample"),
    )
