"""The figures of Bennett (2000), computed by us, for any of the 90 topics."""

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

# What the paper says of each figure, topic by topic. It shows no other topics.
_AT_THE_ENDS = "almost every posterior is at 0 or 1"
_NOT_GAUSSIAN = "neither class is Gaussian"
REPORTED = {
    1: {"earn": _AT_THE_ENDS, "corn": _AT_THE_ENDS},
    2: {"earn": _NOT_GAUSSIAN, "corn": _NOT_GAUSSIAN},
    3: {"earn": "roughly an S, with a bump near −200 (off this picture)", "corn": "the S looks lopsided"},
    4: {"earn": "the fit crosses 50% in the right place", "corn": "the fit lies far to the right"},
    5: {"earn": "the sigmoid is too high at the low end and too low at the high end, and MSE does not fall"},
    6: {"corn": "MSE falls, because the sigmoid almost never gives a high probability"},
}


def _the_paper(reported: dict[str, str], topics: list[str]) -> str:
    """What the paper says of these topics, and nothing that it says of others."""
    topics = list(dict.fromkeys(topics))
    remarks = [f"The paper, on {topic}: {reported[topic]}." for topic in topics if topic in reported]
    return " ".join(remarks) or f"The paper has no such figure for {' or '.join(topics)}."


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


def _title(number: int, topic: str) -> str:
    return f"Figure {number}: {topic}" if topic in REPORTED[number] else f"Like Figure {number}: {topic}"


def _two_topics(number: int, topic: TaskOrName) -> Panel:
    draw_topic = {1: _posteriors, 2: _log_odds_by_class, 3: _observed, 4: _fitted}[number]

    def draw(left: Axes, right: Axes, first: TaskOrName, second: str) -> str:
        tasks = as_task(first), as_task(second)
        ours = [
            f"for {task.name}, {draw_topic(ax, _title(number, task.name), log_odds(task))}"
            for ax, task in zip((left, right), tasks, strict=True)
        ]
        return f"Ours: {'; '.join(ours)}. {_the_paper(REPORTED[number], [task.name for task in tasks])}"

    first = task_choice(topic, label="Left")
    panel = course_panel(
        f"bennett-figure-{number}", draw, first=first, second=task_choice("corn", label="Right")
    )
    return panel.offer(None, second=("corn", "acq", "subjectivity"))


def _reliability(number: int, topic: TaskOrName) -> Panel:
    def draw(left: Axes, right: Axes, task: TaskOrName) -> str:
        task = as_task(task)
        shown = {"earn": 5, "corn": 6}.get(task.name, number)
        ours = reliability_before_and_after(left, right, log_odds(task), _title(shown, task.name), "MSE")
        return f"Ours: {ours} {_the_paper(REPORTED[shown], [task.name])}"

    panel = course_panel(f"bennett-figure-{number}", draw, task=task_choice(topic))
    return panel.offer(None, task=("earn", "corn", "acq", "cocoa"))


def bennett_figure(number: int, topic: TaskOrName | None = None) -> Panel:
    """Figure 1 to 6, opening on the paper's topics, earn and corn, or on a `topic` of your own."""
    if number not in REPORTED:
        raise ValueError("Choose Figure 1, 2, 3, 4, 5 or 6.")
    make = _two_topics if number <= 4 else _reliability
    return make(number, topic or ("corn" if number == 6 else "earn"))
