"""The figures of Bennett (2000), for any of the 90 topics. papers.ipynb says what the paper reported."""

import numpy as np
from matplotlib.axes import Axes

from qlib.calibrate.curves import platt_scaling
from qlib.experiments.bennett import LogOdds, log_odds
from qlib.explore import Panel, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, task_choice
from qlib.explore.lesson06 import reliability_before_and_after
from qlib.explore.plots import calibration as plots
from qlib.explore.plots.posteriors import is_sure
from qlib.naive_bayes import posterior
from qlib.panels.style import GREEN, RED


def _posteriors(ax: Axes, title: str, odds: LogOdds) -> str:
    p = posterior(odds.test)
    plots.by_class(ax, title, plots.STATED._replace(low=0, high=1), p, odds.test_labels, bins=10)
    return f"{is_sure(p).mean():.0%} of the posteriors lie outside 1% to 99%"


def _log_odds_by_class(ax: Axes, title: str, odds: LogOdds) -> str:
    scores, labels = odds.train, odds.train_labels
    plots.by_class(ax, title, plots.log_odds_scale(scores, labels, reach=3), scores, labels, bins=60)
    return (
        f"the median log-odds are {np.median(scores[labels]):+.0f} for positives "
        f"and {np.median(scores[~labels]):+.0f} for negatives"
    )


def _observed(ax: Axes, title: str, odds: LogOdds) -> str:
    x = plots.observed_posterior(ax, title, odds.train, odds.train_labels)
    marks.line(ax, x, posterior(x), RED, gid="raw")
    label(ax, 0, 0.9, "naive Bayes says", RED, "right top")
    p = posterior(odds.train)
    sure = odds.train_labels[(p > 0.99) & (p < 0.9999)]
    return f"{sure.sum()} of the {len(sure):,} documents given 99% to 99.99% are positive"


def _fitted(ax: Axes, title: str, odds: LogOdds) -> str:
    _observed(ax, title, odds)
    x = np.linspace(*ax.get_xlim(), 301)
    fit = platt_scaling(odds.train, odds.train_labels)
    marks.line(ax, x, fit(x), GREEN, 3, gid="sigmoid")
    label(ax, 0, 0.7, "the sigmoid", GREEN, "right top")
    return f"A = {fit.A:.3f} and B = {fit.B:.2f}"


def _two_topics(number: int, topic: TaskOrName) -> Panel:
    draw_topic = {1: _posteriors, 2: _log_odds_by_class, 3: _observed, 4: _fitted}[number]

    def draw(left: Axes, right: Axes, first: TaskOrName, second: str) -> str:
        sentences = []
        for ax, task in [(left, as_task(first)), (right, as_task(second))]:
            found = draw_topic(ax, f"Our Figure {number}: {task.name}", log_odds(task))
            sentences.append(f"For {task.name}, {found}.")
        return " ".join(sentences)

    first = task_choice(topic, label="Left")
    panel = course_panel(
        f"bennett-figure-{number}", draw, first=first, second=task_choice("corn", label="Right")
    )
    return panel.offer(None, second=("corn", "acq", "subjectivity"))


def _reliability(number: int, topic: TaskOrName) -> Panel:
    def draw(left: Axes, right: Axes, task: TaskOrName) -> str:
        task = as_task(task)
        return reliability_before_and_after(left, right, log_odds(task), f"Naive Bayes: {task.name}", "MSE")

    panel = course_panel(f"bennett-figure-{number}", draw, task=task_choice(topic))
    return panel.offer(None, task=("earn", "corn", "acq", "cocoa"))


def bennett_figure(number: int, topic: TaskOrName | None = None) -> Panel:
    """Figure 1 to 6, opening on the paper's topics, earn and corn, or on a `topic` of your own."""
    if number not in range(1, 7):
        raise ValueError("Choose Figure 1, 2, 3, 4, 5 or 6.")
    make = _two_topics if number <= 4 else _reliability
    return make(number, topic or ("corn" if number == 6 else "earn"))
