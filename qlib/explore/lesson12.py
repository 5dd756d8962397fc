"""The panels of lesson 12: A language model as the judge."""

from functools import cache, lru_cache

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.calibrate import Sigmoid
from qlib.data.judge import load_judge
from qlib.experiments import judging
from qlib.explore import Panel, Scale, controls, corner, frame, label, marks
from qlib.explore.common import course_panel
from qlib.explore.plots.calibration import reliability_diagram
from qlib.explore.plots.counting import against_truth, estimate_line
from qlib.explore.plots.methods import curve, look
from qlib.metrics import log_loss
from qlib.panels.style import GREEN, INK, SMALL, WINE
from qlib.quantifier.wording import in_percent, signed_points
from qlib.quantify.estimate import Range, Ranges

WORDINGS = {"review or plot": (GREEN, "s"), "yes or no": (WINE, "o")}
NAMES = {"CC": "judge alone", "labels": "labels alone", "AC": "Adjusted Count", "PPI": "prediction-powered"}
PREVALENCES = np.linspace(0, 1, 21)
LABELS = (50, 100, 200, 400, 800)
TEMPERATURES = np.geomspace(0.25, 8, 41).round(2)


def _interval_rows(ax: Axes, title: str, scale: Scale, found: Ranges, truth: float) -> None:
    """A row for each method: its estimate and interval, and its name beside them."""
    frame(ax, title, scale, Scale("", len(found) - 0.2, -0.8, ticks=()))
    marks.rule(ax, truth, colour=INK, gid="truth")
    label(ax, truth, len(found) - 0.2, "truth", INK, "left bottom", SMALL)
    for row, (method, (estimate, low, high)) in enumerate(found.items()):
        colour, marker = look(method)

        marks.line(ax, [low, high], [row, row], colour, 4, marker="|", ms=13, mew=2, gid=f"{method} interval")
        marks.dots(ax, estimate, row, colour, marker, gid=f"{method} estimate")
        end, at = (low, "right bottom") if high < 0 else (high, "left bottom")  # clear of the line at zero
        label(ax, end, row, NAMES[method], colour, at)


@lru_cache(maxsize=256)
def _counted(method: str, wording: str, prevalence: float, labels: int, old: bool, sample: int) -> Range:
    return judging.with_interval(method, *judging.one_study(wording, prevalence, labels, old, sample))


@lru_cache(maxsize=64)
def _at_every_prevalence(method: str, wording: str, labels: int, sample: int) -> Array:
    studies = [judging.one_study(wording, prevalence, labels, True, sample) for prevalence in PREVALENCES]
    return np.array([judging.estimate(method, batch, read) for batch, read in studies])


def two_wordings() -> Panel:
    """One model, asked in two ways, is two classifiers. The same labelled sentences correct both."""

    def draw(raw: Axes, corrected: Axes, prevalence: float, labels: int, sample: int) -> str:
        against_truth(raw, "What the judge reports")
        against_truth(corrected, "After Adjusted Count")
        sentences = [f"The truth is {prevalence:.0%}."]
        side_by_side = prevalence - 0.008, prevalence + 0.008
        for x, (wording, (colour, marker)) in zip(side_by_side, WORDINGS.items(), strict=True):
            said = {}
            for ax, method in [(raw, "CC"), (corrected, "AC")]:
                line = _at_every_prevalence(method, wording, labels, sample)
                said[method] = np.interp(prevalence, PREVALENCES, line)
                marks.line(ax, PREVALENCES, line, colour, gid=wording)
                marks.dots(ax, x, said[method], colour, marker, 10)
            corner(raw, "left top", f"“{wording}”", colour)
            found = _counted("AC", wording, prevalence, labels, True, sample)
            marks.line(corrected, [x], found[1:], colour, 3.5)
            sentences.append(
                f"“{wording.capitalize()}” reports {said['CC']:.0%}, corrected to {in_percent(found)}."
            )
        return " ".join(sentences)

    panel = course_panel(
        "two-wordings",
        draw,
        prevalence=controls.share("True prevalence", judging.TODAY, step=0.05),
        labels=controls.steps("Labels", 400, LABELS),
        sample=controls.Counter("New sample"),
    )
    return panel.drag_on(0, "prevalence")


def judge_and_labels() -> Panel:
    """Four ways to count with 3,000 verdicts and a few labels: in one study, and on average."""

    def draw(once: Axes, average: Axes, labels: int, wording: str, old: bool, sample: int) -> str:
        found = {method: _counted(method, wording, judging.TODAY, labels, old, sample) for method in NAMES}
        shares = Scale.percent("share of opinions")
        _interval_rows(once, "One study, with 95% intervals", shares, found, judging.TODAY)

        bought = Scale("labels bought", 45, 900, ticks=LABELS, log=True)
        error = Scale.points("error (log scale)", 0.5, 45, (1, 3, 10, 30), True)
        frame(average, f"Mean of {judging.REPEATS} studies", bought, error)
        marks.rule(average, labels)
        for method in NAMES:
            means = [judging.mean_errors(wording, n, old)[method] for n in LABELS]
            line = curve(average, LABELS, means, method)
            if method == "labels":
                line.set(linestyle=":", markersize=8, zorder=2.5)

        errors = judging.mean_errors(wording, labels, old)
        missed = [NAMES[name] for name, (_, low, high) in found.items() if not low <= judging.TODAY <= high]
        listed = ", ".join(f"{name} {100 * errors[method]:.1f}" for method, name in NAMES.items())
        misses = ", ".join(missed) or "none"
        return f"Mean error, in points: {listed}. Intervals that miss the truth in this study: {misses}."

    return course_panel(
        "judge-and-labels",
        draw,
        labels=controls.steps("Labels bought", 100, LABELS),
        wording=controls.choice("Wording", "review or plot", list(WORDINGS)),
        old=controls.switch("Last month's labels"),
        sample=controls.Counter("New sample"),
    )


def _finding(low: float, high: float) -> str:
    if high < 0:
        return "B is better"
    if low > 0:
        return "A is better"
    return "cannot tell"


def two_systems() -> Panel:
    """Does system B really slip into opinion less often than system A?"""

    def draw(ax: Axes, share_of_b: float, labels: int, says_film: bool, sample: int) -> str:
        found = judging.b_minus_a(share_of_b, labels, says_film, sample)
        truth = share_of_b - judging.TODAY
        lead = Scale.points("B's share of opinions minus A's", -46, 52, (-40, -20, 0, 20, 40))
        _interval_rows(ax, "The difference, with 95% intervals", lead, found, truth)
        marks.rule(ax, 0, dashes="-")
        corner(ax, "left top", "◀ B is better")
        corner(ax, "right top", "A is better ▶")
        sentences = [f"The true difference is {signed_points(truth)} points."]
        for method, (change, low, high) in found.items():
            sentences.append(f"{NAMES[method]}: {signed_points(change)}, {_finding(low, high)}.")
        return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)

    return course_panel(
        "two-systems",
        draw,
        widths=(1,),
        share_of_b=controls.share("B's true share", 0.2, 0.1, 0.4, 0.02),
        labels=controls.steps("Labels a system", 400, LABELS[1:4]),
        says_film=controls.switch("B always says “film”"),
        sample=controls.Counter("New sample"),
    )


def _tempered(wording: str, temperature: float, offset: float) -> Array:
    return Sigmoid(A=-1 / temperature, B=offset)(load_judge().log_odds[wording])


@cache
def _losses(wording: str, offset: float) -> Array:
    labels = load_judge().labels
    return np.array([log_loss(_tempered(wording, T, offset), labels) for T in TEMPERATURES])


def judge_confidence() -> Panel:
    """The judge's own probabilities, at a temperature: the sigmoid with A = -1 / T, and B = 0 at first."""

    def draw(diagram: Axes, search: Axes, temperature: float, offset: float, wording: str) -> str:
        labels = load_judge().labels
        stated = _tempered(wording, temperature, offset)
        reliability_diagram(diagram, "The judge's confidence", stated, labels, "sigmoid")

        now = log_loss(stated, labels)
        across = Scale("temperature", 0.22, 9, ticks=(0.25, 0.5, 1, 2, 4, 8), log=True)
        up = Scale("log loss", 0.2, 2.2, ticks=(0.2, 0.5, 1, 2), log=True)
        frame(search, "Lower is better", across, up)
        estimate_line(search, "sigmoid", TEMPERATURES, _losses(wording, offset), (temperature, now))
        return (
            f"Log loss is {now:.3f}. The probabilities average {stated.mean():.0%}, and "
            f"{np.mean(stated > 0.5):.0%} of them are above one half. The truth is {labels.mean():.0%}."
        )

    return course_panel(
        "judge-confidence",
        draw,
        temperature=controls.steps("Temperature", 1.0, TEMPERATURES.tolist()),
        offset=controls.slider("Offset B", 0, -1.5, 1.5, 0.1, ".1f"),
        wording=controls.choice("Wording", "review or plot", list(WORDINGS)),
    )
