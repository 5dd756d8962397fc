"""Panels of lessons 06 and 07: repairing naive Bayes's probabilities."""

from functools import lru_cache

from matplotlib.axes import Axes

from qlib.busy import slow
from qlib.calibrate import METHODS, Sigmoid, sigmoid
from qlib.checks import Array
from qlib.data.corpora import Task
from qlib.experiments.bennett import TREATMENTS, log_odds, log_odds_after, probabilities
from qlib.explore.common import as_task, task_choice
from qlib.explore.saturating import LENGTHS
from qlib.metrics import f1, log_loss, mse, reliability
from qlib.naive_bayes import posterior
from qlib.panel.controls import choice, slider, steps, switch
from qlib.panel.panel import Panel
from qlib.plots import calibration as plots
from qlib.plots.labels import label
from qlib.plots.marks import line
from qlib.plots.style import GREEN, INK, SMALL, look


def calibration(task: str | Task = "earn") -> Panel:
    """Posteriors before and after the sigmoid, which is refitted at each document length."""

    def draw(left: Axes, right: Axes, words: int | str, task: str | Task, show: str) -> str:
        odds = log_odds_after(as_task(task), 10**9 if isinstance(words, str) else words)
        fit, y = sigmoid(odds.train, odds.train_labels), odds.test_labels
        raw, repaired = posterior(odds.test), fit(odds.test)
        for ax, title, p, method in [
            (left, "Naive Bayes", raw, "raw"),
            (right, "After the sigmoid", repaired, "sigmoid"),
        ]:
            if show == "posteriors":
                plots.posteriors(ax, title, p, y)
            else:
                plots.reliability_diagram(ax, title, reliability(p, y), method)
        return (
            f"After {words} word{'s' * (words != 1)}, the fit is A = {fit.A:.2f}, B = {fit.B:.2f}. "
            f"On the test documents, MSE goes from {mse(raw, y):.4f} to {mse(repaired, y):.4f}, "
            f"and F1 from {f1(raw > 0.5, y):.3f} to {f1(repaired > 0.5, y):.3f}."
        )

    return Panel(
        "calibration",
        draw,
        words=steps("Words read", 1, (*LENGTHS, "all")),
        task=task_choice(task),
        show=choice("Show", "posteriors", ["posteriors", "reliability"]),
    )


def sigmoid_by_hand(task: str | Task = "earn") -> Panel:
    """Set equation 8's A and B yourself, then reveal the maximum-likelihood fit."""

    @lru_cache(maxsize=4)
    def best(task: Task) -> tuple[Sigmoid, float]:
        scores, labels = log_odds(task)[:2]
        return (fit := sigmoid(scores, labels)), log_loss(fit(scores), labels)

    def draw(curves: Axes, diagram: Axes, A: float, B: float, task: str | Task, reveal: bool) -> str:
        (scores, labels), yours = log_odds(as_task(task))[:2], Sigmoid(A, B)
        x, p = plots.observed_posterior(curves, "Leave-one-out log-odds", scores, labels), yours(scores)
        line(curves, x, yours(x), GREEN, 2.5)
        label(curves, 0, 0.9, "your sigmoid", GREEN, "left top", relative=True)
        plots.reliability_diagram(diagram, "Your probabilities", reliability(p, labels), "sigmoid")
        said = f"Your log loss is {log_loss(p, labels):.3f}."
        if not reveal:
            return f"{said} Make it as small as you can, then reveal."
        fit, loss = best(as_task(task))
        line(curves, x, fit(x), INK, 1.5, "--")
        label(curves, 0, 0.9, "the fit", INK, "left top", relative=True)
        return f"{said} The fit, A = {fit.A:.3f} and B = {fit.B:.2f}, reaches {loss:.3f}."

    slopes = [-hundredths / 100 for hundredths in (100, 70, 50, 40, 30, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1)]
    return Panel(
        "sigmoid-by-hand",
        draw,
        A=steps("A (slope)", -1, slopes),
        B=slider("B (shift)", 0, -4, 8, 0.25, ".2f"),
        task=task_choice(task),
        reveal=switch("Reveal the fit"),
    )


def calibrators(task: str | Task = "earn") -> Panel:
    """Every calibrator's curve on one topic, and the chosen one's reliability on the test documents."""

    @slow(keep=16)
    def fitted(task: Task, words: int | None) -> tuple[dict, dict[str, Array]]:
        odds = log_odds(task, words)
        curves = {"raw": posterior} | {
            name: fit(odds.train, odds.train_labels) for name, fit in METHODS.items()
        }
        tested = {name: curve(odds.test) for name, curve in curves.items()}
        return curves, tested | {"root-length": probabilities(odds, "root-length")}

    def draw(left: Axes, right: Axes, method: str, task: str | Task, words: int | str) -> str:
        kept = None if isinstance(words, str) else words
        odds, (curves, tested) = log_odds(as_task(task), kept), fitted(as_task(task), kept)
        x = plots.observed_posterior(left, "Fitted to leave-one-out log-odds", odds.train, odds.train_labels)
        for name, curve in curves.items():
            width, alpha = (3.5, 1) if name == method else (1, 0.45)
            line(left, x, curve(x), look(name)[0], width, alpha=alpha)
            label(left, 0, 1, "▶ " * (name == method) + name, look(name)[0], "left top", SMALL, relative=True)
        if method not in curves:
            label(left, 1, 0.15, "▶ root-length: no one curve", look(method)[0], "right bottom", SMALL, True)
        p, y = tested[method], odds.test_labels
        plots.reliability_diagram(right, "On the test documents", reliability(p, y), method)
        best = min(tested, key=lambda name: mse(tested[name], y))
        return (
            f"Training positives: {odds.train_labels.sum():,}. Here {method} has MSE {mse(p, y):.4f}, "
            f"log loss {log_loss(p, y):.4f} and F1 {f1(p > 0.5, y):.3f}. "
            f"Raw naive Bayes has MSE {mse(tested['raw'], y):.4f} and F1 {f1(tested['raw'] > 0.5, y):.3f}. "
            f"The lowest MSE is {mse(tested[best], y):.4f}, by {best}."
        )

    return Panel(
        "calibrators",
        draw,
        (1.15, 1),
        method=choice("Calibrator", "sigmoid", TREATMENTS),
        task=task_choice(task),
        words=steps("Vocabulary", "all", (10, 30, 100, 300, 1000, 3000, "all")),
    )
