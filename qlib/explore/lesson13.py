"""The panels of lesson 13: An overconfident neural network."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from scipy.special import log_softmax, softmax

from qlib._checks.arrays import Array
from qlib.calibrate import temperature
from qlib.experiments.network import EPOCHS, TOPICS, mix, train
from qlib.explore import Panel, Scale, controls, corner, frame, marks
from qlib.explore.common import course_panel, nearest
from qlib.explore.plots.calibration import reliability_diagram
from qlib.explore.plots.counting import estimate_line
from qlib.explore.plots.methods import key
from qlib.metrics import expected_calibration_error
from qlib.panels.style import BLUE, GREY, INK, RED
from qlib.quantify import multiclass

COUNTERS = ("EM", "CC", "PCC")
SHARES = np.linspace(0, 0.8, 17)


def _log_loss(logits: Array, labels: Array) -> Array:
    """One number for a table of logits, or one for each table in a stack."""
    return -log_softmax(logits, axis=-1)[..., np.arange(len(labels)), labels].mean(axis=-1)


def overtraining() -> Panel:
    """Train for longer: accuracy stops, confidence goes on rising, and log loss turns up."""
    training, _, test = train()
    accuracy = np.mean(test.logits.argmax(axis=2) == test.labels, axis=1)
    confidence = softmax(test.logits, axis=2).max(axis=2).mean(axis=1)
    loss, training_loss = (_log_loss(part.logits, part.labels) for part in (test, training))
    x = Scale("epochs (log scale)", 0.9, 1.1 * EPOCHS, ticks=(1, 2, 5, 10, 20, EPOCHS), log=True)

    def draw(left: Axes, right: Axes, epochs: int) -> str:
        frame(left, "On the test stories", x, Scale.percent(""))
        frame(right, "Log loss", x, Scale("", -0.05, 1.6))
        now = epochs - 1
        for ax, values, name, colour, marker, at in [
            (left, accuracy, "■ accuracy", INK, "s", "right bottom"),
            (left, confidence, "● mean confidence", RED, "o", "right bottom"),
            (right, loss, "◆ test stories", BLUE, "D", "right top"),
            (right, training_loss, "▲ training stories", GREY, "^", "right top"),
        ]:
            marks.line(ax, np.arange(1, epochs + 1), values[:epochs], colour, 3, gid=name[2:])
            marks.dots(ax, epochs, values[now], colour, marker, 10)
            corner(ax, at, name, colour)
        return (
            f"After epoch {epochs}, it is right on {accuracy[now]:.0%} of the test stories, and "
            f"{confidence[now]:.0%} sure on average. Their log loss is {loss[now]:.2f}."
        )

    return course_panel("overtraining", draw, epochs=controls.slider("Epochs", 6, 1, EPOCHS))


def temperature_by_hand() -> Panel:
    """Divide the logits by T, and watch one story's probabilities and the reliability of them all."""
    _, validation, _ = train()
    logits = validation.logits[-1]
    labels = validation.labels
    is_right = logits.argmax(axis=1) == labels
    story = np.argmax(~is_right)  # its first mistake

    def draw(bars: Axes, diagram: Axes, T: float, show: str) -> str:
        q = softmax(logits / T, axis=1)
        title = f"A story that is really about {TOPICS[labels[story]]}"
        scale = Scale("probability", 0, 1.8, "{x:.0%}", (0, 0.5, 1))
        marks.ranking(bars, title, scale, dict(zip(TOPICS, q[story], strict=True)), "{:.0%}")
        stated, happened = q.max(axis=1), is_right
        if show in TOPICS:
            stated = q[:, TOPICS.index(show)]
            happened = labels == TOPICS.index(show)
        reliability_diagram(diagram, f"Reliability: {show}", stated, happened, "sigmoid")
        ece = expected_calibration_error(stated, happened)
        return (
            f"On the validation stories, log loss is {_log_loss(logits / T, labels):.3f}, and accuracy "
            f"{is_right.mean():.1%}. For {show}, it says {stated.mean():.1%} on average, "
            f"against a real {happened.mean():.1%}, and ECE is {ece:.3f}."
        )

    T = controls.slider("Temperature", 1, 0.5, 8, 0.25, ".2f")
    return course_panel(
        "temperature-by-hand", draw, T=T, show=controls.choice("Show", "top label", ["top label", *TOPICS])
    )


@cache
def _counts(topic: int, calibrated: bool, method: str) -> list[float]:
    """The topic's estimated share, at each of the true `SHARES`."""
    _, validation, test = train()
    T = temperature(validation.logits[-1], validation.labels).T if calibrated else 1
    known, new = (softmax(part.logits[-1] / T, axis=1) for part in (validation, test))
    batches = [new[mix(test.labels, topic, share)] for share in SHARES]
    count = multiclass.METHODS[method]
    return [count(batch, known, validation.labels).prevalence[topic] for batch in batches]


def new_mix() -> Panel:
    """One topic fills more and more of the news. Count it, before and after temperature scaling."""

    def draw(ax: Axes, share: float, topic: str, calibrated: bool) -> str:
        now = nearest(SHARES, share)
        x = Scale(f"true share of {topic}", -0.02, 0.82, "{x:.0%}")
        frame(ax, "How far out is the count?", x, Scale.points("error", -30, 20, (-30, -20, -10, 0, 10)))
        marks.rule(ax, y=0)
        answers = []
        for method in COUNTERS:
            found = _counts(TOPICS.index(topic), calibrated, method)
            estimate_line(ax, method, SHARES, found - SHARES, (share, found[now] - share))
            answers.append(f"{method} says {found[now]:.0%}")
        key(ax, COUNTERS)
        return f"The truth is {share:.0%}; {', '.join(answers)}."

    share = controls.share("Share of the news", 0.15, high=0.8, step=0.05)
    topic = controls.choice("Topic", TOPICS[0], TOPICS)
    panel = course_panel(
        "new-mix", draw, widths=(1,), share=share, topic=topic, calibrated=controls.switch("Calibrate first")
    )
    return panel.drag_on(0, "share")
