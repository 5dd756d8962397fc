"""The panels of lesson 11: When more than the mix changes."""

from html import escape

import numpy as np
from matplotlib.axes import Axes

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.calibrate import Sigmoid
from qlib.experiments import products, shift
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch, ByClass
from qlib.explore import Panel, Reading, Scale, controls, corner, frame, label, marks
from qlib.explore.common import course_panel, leave_for_text, nearest
from qlib.explore.plots.calibration import share_in_slices
from qlib.explore.plots.counting import estimate_line, histogram
from qlib.explore.plots.methods import look
from qlib.panels.style import INK, NEGATIVE, PALE, POSITIVE, RED, SMALL

SCORE = Scale("classifier's score", -1.2, 1.2, ticks=(-1, 0, 1))
EDGES = np.linspace(SCORE.low, SCORE.high, 13)
BLENDS = np.linspace(0, 1, 21)
METHOD_NAMES = {
    "MS": "Median Sweep (MS)",
    "CC": "Raw count (CC)",
    "PCC": "Mean probability (PCC)",
    "labels": "Own labels alone",
    "PPI": "Prediction-powered (PPI)",
    "auto": "Nothing said of the picking",
}


def _classes_then_and_now(
    ax: Axes, title: str, batch: ByClass, training: ByClass, names: tuple[str, str], top: float
) -> None:
    """Each class's scores, as shares of that class: filled for the batch, and in outline for training."""
    frame(ax, title, SCORE, Scale("share of the class", -top, top, ticks=()))
    sides = [(1, POSITIVE, "left top"), (-1, NEGATIVE, "right bottom")]
    for (sign, colour, at), name, *samples in zip(sides, names, batch, training, strict=True):
        now, then = (histogram(scores, EDGES) / len(scores) for scores in samples)
        marks.bars(ax, EDGES, sign * now, colour, 0.75, gid=name)
        ax.stairs(sign * then, EDGES, edgecolor=INK, facecolor=INK, linewidth=1.8)
        corner(ax, at, name, colour)
    corner(ax, "left bottom", "— training", size=SMALL)


def _meaning_of_a_score(ax: Axes, batch: Batch, calibrator: Sigmoid) -> None:
    frame(ax, "What a score means", SCORE, Scale.percent("share that are opinions", 1.04))
    scores = np.linspace(SCORE.low, SCORE.high, 61)
    marks.line(ax, scores, calibrator(scores), INK, 1.8, gid="training")
    share_in_slices(ax, EDGES, *batch, POSITIVE, 9)
    corner(ax, "right bottom", "— training", INK, SMALL)
    corner(ax, "right bottom", "● batch", POSITIVE, SMALL)


@slow(keep=32)
def _along_the_blend(method: str, prevalence: float, sample: int) -> Array:
    positives, negatives, *_ = shift.train_on_half_and_half(sample)
    batches = [shift.blended(sample, prevalence, blend) for blend in BLENDS]
    count = quantify.METHODS[method]
    with quietly():
        return np.array([count(one.scores, positives, negatives).prevalence for one in batches])


def two_kinds_of_shift() -> Panel:
    """Label shift and covariate shift, at one true prevalence. EM and PCC change places as the winner."""

    def draw(looks: Axes, meaning: Axes, race: Axes, blend: float, prevalence: float, sample: int) -> str:
        trained = shift.train_on_half_and_half(sample)
        batch = shift.blended(sample, prevalence, blend)
        training = trained.positives, trained.negatives
        _classes_then_and_now(
            looks, "How a class looks", batch.by_class(), training, ("opinion", "plot"), top=0.42
        )
        _meaning_of_a_score(meaning, batch, trained.calibrator)

        kinds = Scale("kind of shift", -0.1, 1.15, ticks={0: "label", 1: "covariate"})
        frame(race, "The count", kinds, Scale.points("error", -22, 22, (-20, -10, 0, 10, 20)))
        marks.rule(race, y=0, colour=INK)
        marks.rule(race, x=blend, colour=PALE, dashes="-")
        now = nearest(BLENDS, blend)
        said = {}
        upper, lower = ("EM", "PCC") if prevalence >= 0.5 else ("PCC", "EM")
        for method, at in [(upper, "left bottom"), (lower, "left top")]:
            errors = _along_the_blend(method, prevalence, sample) - batch.prevalence
            said[method] = batch.prevalence + errors[now]
            estimate_line(race, method, BLENDS, errors, (blend, errors[now]), at)
        return (
            f"{1 - blend:.0%} of the batch was chosen by label, and {blend:.0%} by score. "
            f"The truth is {batch.prevalence:.0%}. EM says {said['EM']:.0%}, and PCC says {said['PCC']:.0%}."
        )

    panel = course_panel(
        "two-kinds-of-shift",
        draw,
        widths=(1, 1, 1),
        blend=controls.share("Chosen by score", 0, step=0.05),
        prevalence=controls.share("True prevalence", 0.75, 0.25, 0.75, 0.05),
        sample=controls.Counter("New sample"),
    )
    return panel.drag_on(2, "blend").offer("blend", prevalence=(0.25, 0.5, 0.75))


def complaints() -> Panel:
    """Each product's share of complaints, by methods that all have the same random labels."""

    def draw(ax: Axes, method: str, labels: int, sample: int) -> str:
        names = products.product_names()
        truth = products.truths(labels, sample)
        estimate, low, high = products.counts(method, labels, sample).T
        rows = np.arange(len(names))
        complaining = Scale("share of complaints", -0.3, 1.12, "{x:.0%}", (0, 0.25, 0.5, 0.75, 1))
        frame(ax, METHOD_NAMES[method], complaining, Scale("", len(names) - 0.3, -0.7, ticks=()))
        marks.segments(ax, [[0], [1]], rows, PALE, 0.8)
        for row, name in enumerate(names):
            label(ax, 0, row, name, INK, "right center", 11)

        colour = look(method)[0]
        sentence = f"The estimates are off by {100 * np.mean(abs(estimate - truth)):.1f} points on average."
        if not np.isnan(low).any():
            held = (low <= truth) & (truth <= high)
            marks.segments(ax, [low, high], rows, colour, 3, gid="intervals")
            for row in rows[~held]:
                label(ax, max(high[row], truth[row]) + 0.01, row, "missed", RED, "left center", 11)
            sentence += (
                f" Their 95% intervals are {100 * np.mean(high - low):.0f} points wide,"
                f" and {held.sum()} of {len(names)} hold the truth."
            )
        marks.dots(ax, estimate, rows, colour, "o", 8, gid="estimates")
        marks.dots(ax, truth, rows, INK, "|", 12, markeredgewidth=3.5, gid="truth")
        corner(ax, "right bottom", "▎truth")
        corner(ax, "right bottom", "● estimate", colour)
        return f"{sentence} {names[0]}: {estimate[0]:.0%}, for a true {truth[0]:.0%}."

    method = controls.choice("Method", "MS", [(name, method) for method, name in METHOD_NAMES.items()])
    labels = controls.steps("Labels in all", 1000, (250, 500, 1000))
    panel = course_panel(
        "complaints", draw, widths=(1,), method=method, labels=labels, sample=controls.Counter("New sample")
    )
    return panel.offer("labels", method=METHOD_NAMES)


def _worst_mistakes(product: products.Sentences) -> str:
    """The praise that scores highest and the complaints that score lowest, as HTML."""
    brief = [row for row in np.argsort(product.scores) if len(product.texts[row]) <= 130]
    worst = {
        "Praise with the highest scores": [row for row in reversed(brief) if not product.labels[row]],
        "Complaints with the lowest": [row for row in brief if product.labels[row]],
    }
    parts = []
    for heading, rows in worst.items():
        items = [f"<li>{escape(product.texts[row])} ({product.scores[row]:+.2f})</li>" for row in rows[:3]]
        parts.append(f"<p><b>{heading}</b></p><ul>{''.join(items)}</ul>")
    return "".join(parts)


def one_product() -> Panel:
    """One product's two classes beside those of all the products, its sentences, and the test of fit."""

    def draw(looks: Axes, page: Axes, product: str, sample: int) -> Reading:
        read, rest = products.study(1000, sample)
        unread = rest.about(product)
        training = read.by_class()
        _classes_then_and_now(looks, product, unread.by_class(), training, ("complaints", "praise"), top=0.75)
        marks.rule(looks, 0)
        leave_for_text(page)

        estimate = quantify.median_sweep(unread.scores, *training).prevalence
        rings = quantify.check_fit(unread.scores, *training).rings
        tpr, fpr = map(quantify.flagged_share, training)
        own_tpr, own_fpr = map(quantify.flagged_share, unread.by_class())
        sentence = (
            f"The classifier flags {own_fpr:.0%} of this product's praise ({fpr:.0%} in training), and "
            f"{own_tpr:.0%} of its complaints ({tpr:.0%}). Median Sweep says {estimate:.0%}, for a true "
            f"{unread.labels.mean():.0%}. The goodness-of-fit test {'fails' if rings else 'passes'}."
        )
        return Reading(sentence, _worst_mistakes(unread), beside=True)

    names = products.product_names()
    product = controls.choice("Product", names[0], names)
    return course_panel("one-product", draw, product=product, sample=controls.Counter("New sample"))
