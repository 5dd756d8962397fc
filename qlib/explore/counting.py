"""Panels of lessons 00 to 02: Classify & Count, and its correction."""

import numpy as np
from matplotlib.axes import Axes

from qlib.data.corpora import Task, load_task
from qlib.experiments.sampling import Batch, Scores, train
from qlib.experiments.simulation import repeat_study
from qlib.explore.common import training_panel
from qlib.panel.controls import share, slider, steps
from qlib.panel.panel import Panel
from qlib.plots import counting as plots
from qlib.plots.labels import label
from qlib.plots.marks import Scale, bars, dots, frame, line, percent, ranking, rule, segments
from qlib.plots.style import GREY, INDIGO, INK, NEGATIVE, POSITIVE, RED, look
from qlib.quantify import Estimate, adjust, flagged_share
from qlib.quantify.counting import adjusted, break_even, expected_flagged

PREVALENCES = np.linspace(0, 1, 101)


def first_look() -> Panel:
    """400 news stories, the ones that a good classifier flags, and the two counts."""
    row, column = np.divmod(np.arange(400), 25)

    def draw(wall: Axes, tally: Axes, prevalence: float) -> str:
        scores, labels = train(load_task("acq"), 100, 100).batch(prevalence)
        flagged = scores > 0
        frame(wall, "400 stories", Scale("", -1, 25, ticks=()), Scale("", 17.8, -1, ticks=()))
        for shown, colour in [(labels, POSITIVE), (~labels, NEGATIVE)]:
            dots(wall, column[shown], row[shown], colour, size=5, markeredgewidth=0)
        dots(wall, column[flagged], row[flagged], INK, size=9, markerfacecolor="none")
        for x, text, colour in [
            (-1, "● takeover", POSITIVE),
            (8, "● other news", NEGATIVE),
            (18, "○ flagged", INK),
        ]:
            label(wall, x, 17, text, colour, "left center")
        sides = Scale("", -0.6, 1.6, ticks={0: "really", 1: "flagged"})
        frame(tally, "How many takeovers?", sides, Scale("stories", 0, 440))
        for x, count, colour in [(0, labels.sum(), POSITIVE), (1, flagged.sum(), RED)]:
            bars(tally, [x - 0.3, x + 0.3], [count], colour)
            label(tally, x, count, str(count), INK, "center bottom", 15)
        return (
            f"The classifier is right about {np.mean(flagged == labels):.0%} of the stories. "
            f"It flags {flagged.sum()} as takeovers, and there really are {labels.sum()}."
        )

    return Panel("first-look", draw, (3, 2), prevalence=share("Takeovers", 0.5))


def _pure_batches(scores: Scores) -> list[np.ndarray]:
    """All positive, then all negative: the shares flagged in them are the true TPR and FPR."""
    return [scores.batch(1).scores, scores.batch(0).scores]


def _draw_drift(left: Axes, right: Axes, scores: Scores, batch: Batch, threshold: float = 0) -> str:
    pure = _pure_batches(scores)
    tpr, fpr, counted = (flagged_share(found, threshold) for found in (*pure, batch.scores))
    plots.scores_and_errors(left, *batch, threshold, pure)
    plots.against_truth(right)
    expected = expected_flagged(PREVALENCES, tpr, fpr)
    plots.estimate_line(right, "CC", PREVALENCES, expected, (batch.prevalence, counted), "right bottom")
    label(right, 0.8, 0.88, "perfect", GREY, "right bottom")
    verdict = "This classifier makes no errors, so the count is right at every prevalence."
    if (fair := break_even(tpr, fpr)) is not None:
        dots(right, fair, fair, INK, size=14, markerfacecolor="none")
        label(right, fair + 0.02, fair - 0.04, f"right at {fair:.0%}", INK, "left top")
        verdict = f"With TPR {tpr:.2f} and FPR {fpr:.2f}, its errors cancel only near {fair:.0%}."
    return f"The truth is {batch.prevalence:.0%} and CC says {counted:.0%}. {verdict}"


def drift(task: str | Task = "subjectivity") -> Panel:
    """Classify & Count against the truth, as the training set and the batch change."""
    return training_panel("drift", _draw_drift, task, (100, 100, 0.5))


def threshold(task: str | Task = "subjectivity") -> Panel:
    """Try to balance the two kinds of error by moving the threshold (Forman, section 3.4)."""
    cut = slider("Threshold", 0, -1.5, 1.5, 0.1, ".1f")
    return training_panel("threshold", _draw_drift, task, (100, 100, 0.2), threshold=cut)


def _draw_equation(ax: Axes, fit: Estimate) -> None:
    frame(ax, "Equation 2", Scale("", ticks=()), Scale("", ticks=()))
    numbers = f"{fit.flagged:.3f} − {fit.fpr:.3f}", f"{fit.tpr:.3f} − {fit.fpr:.3f}"
    for y, (top, bottom) in [(0.82, ("flagged − FPR", "TPR − FPR")), (0.47, numbers)]:
        label(ax, 0.5, y, top, at="center bottom", size=14)
        label(ax, 0.5, y, bottom, at="center top", size=14)
        line(ax, [0.12, 0.88], [y, y], INK, 1.3)
    label(ax, 0, 0.47, "=", size=14)
    label(ax, 0, 0.2, "= undefined" if fit.fell_back else f"= {fit.unclipped:.3f}", INDIGO, size=16)
    if not fit.fell_back and fit.unclipped != fit.prevalence:
        label(ax, 0, 0.06, f"clipped to {fit.prevalence:.0f}", INDIGO)


def correction(task: str | Task = "subjectivity") -> Panel:
    """Adjusted Count with live numbers, and the measured rates beside the batch's true ones."""

    def draw(equation: Axes, rates: Axes, truth: Axes, scores: Scores, batch: Batch) -> str:
        counted, tpr, fpr = map(flagged_share, (batch.scores, scores.positives, scores.negatives))
        fit = adjusted(batch.scores, counted, tpr, fpr)
        _draw_equation(equation, fit)

        where = Scale("", -0.6, 1.6, ticks={0: "cross-\nvalidated", 1: "in this\nbatch"})
        frame(rates, "The two rates", where, Scale("", -0.14, 1.14, ticks=(0, 0.5, 1)))
        segments(rates, [[0], [0]], [[fpr], [tpr]], INDIGO, 6, alpha=0.3)
        for name, rate, side, colour, at in [
            ("TPR", tpr, batch.labels, POSITIVE, "center bottom"),
            ("FPR", fpr, ~batch.labels, NEGATIVE, "center top"),
        ]:
            values = [rate, flagged_share(batch.scores[side])] if side.any() else [rate]
            line(rates, range(len(values)), values, colour, 1.3, marker="o")
            for x, value in enumerate(values):
                label(rates, x, value, f"{name} {value:.2f}", colour, at)

        plots.against_truth(truth)
        true_tpr, true_fpr = map(flagged_share, _pure_batches(scores))
        expected, p = expected_flagged(PREVALENCES, true_tpr, true_fpr), batch.prevalence
        corrected = expected if fit.fell_back else adjust(expected, tpr, fpr).clip(0, 1)
        line(truth, [p, p], [counted, fit.prevalence], INK, 1.3, ":")
        sides = ("left top", "right bottom")[:: 1 if counted < fit.prevalence else -1]  # away from each other
        plots.estimate_line(truth, "CC", PREVALENCES, expected, (p, counted), sides[0])
        plots.estimate_line(truth, "AC", PREVALENCES, corrected, (p, fit.prevalence), sides[1])
        said = f"The truth is {p:.0%}. CC says {counted:.0%}, and AC moves that to {fit.prevalence:.0%}."
        if fit.fell_back:
            return said
        gap = tpr - fpr
        return f"{said} TPR − FPR is {gap:.2f}, so errors grow {1 / abs(gap):.1f} times."

    return training_panel("correction", draw, task, (100, 100, 0.8), (0.75, 0.8, 1))


def wobble() -> Panel:
    """The same study run 2,000 times: CC's bias beside AC's variance."""
    edges = np.linspace(0, 1, 41)

    def draw(spread: Axes, errors: Axes, tpr: float, fpr: float, labels: int, prevalence: float) -> str:
        studies = repeat_study(tpr, fpr, labels, prevalence, np.random.default_rng(0))
        frame(spread, "2,000 repeats of one study", percent("estimate"), Scale("repeats", 0, 1100))
        for method, estimates in studies.items():
            counts = plots.histogram(estimates, edges)
            bars(spread, edges, counts, look(method)[0], 0.55)
            label(spread, edges[counts.argmax()], counts.max(), method, look(method)[0], "center bottom")
        rule(spread, prevalence, colour=INK)
        label(spread, prevalence, 1100, "truth", INK, "left top")
        mean_errors = {method: 100 * abs(e - prevalence).mean() for method, e in studies.items()}
        ranking(errors, "Mean absolute error", Scale("points", 0, 60), mean_errors, "{:.1f}")
        return " ".join(
            f"{m} averages {e.mean():.0%}, give or take {100 * e.std():.0f} points."
            for m, e in studies.items()
        )

    return Panel(
        "wobble",
        draw,
        (2, 1),
        tpr=slider("True TPR", 0.8, 0, 1, 0.05, ".2f"),
        fpr=slider("True FPR", 0.2, 0, 1, 0.05, ".2f"),
        labels=steps("Labels a class", 200, (10, 20, 50, 100, 200, 500, 1000)),
        prevalence=share("Test prevalence", 0.8),
    )
