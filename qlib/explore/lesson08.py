"""The panels of lesson 08: Calibrated, then shifted."""

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import Array, quietly
from qlib.data.corpora import Task
from qlib.experiments.bennett import log_odds
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch
from qlib.explore import Panel, Reading, Scale, controls, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, excerpt, nearest, task_choice
from qlib.explore.lesson06 import best_fit
from qlib.explore.plots.calibration import reliability_diagram
from qlib.explore.plots.counting import against_truth, estimate_line, truth_line
from qlib.explore.plots.methods import key, look
from qlib.explore.plots.posteriors import posteriors
from qlib.metrics import log_loss
from qlib.naive_bayes import posterior
from qlib.panels.style import GREY
from qlib.quantify import METHODS, expectation_maximization, shift_prior

TASKS = ("subjectivity", "acq", "earn")
PREVALENCES = np.linspace(0, 1, 51)
MOST_STEPS = 20
ONE_LINE = 90  # characters of a quoted document


@slow(keep=12)
def _estimates(task: Task, method: str) -> Array:
    """The method's answer at each of the `PREVALENCES`."""
    odds = log_odds(task)
    training = Batch(odds.train, odds.train_labels).by_class()
    with quietly():  # a doubt about one batch would be shown beside all the others
        return np.array([METHODS[method](odds.batch(p).scores, *training).prevalence for p in PREVALENCES])


def prior_shift(task: TaskOrName = "subjectivity") -> Panel:
    """A calibrated classifier bends as the prevalence moves. PCC fails; PACC and EM repair it."""

    def draw(
        diagram: Axes, lines: Axes, prevalence: float, task: TaskOrName, repairs: bool, feed_back: bool
    ) -> str:
        task = as_task(task)
        odds, (sigmoid, _) = log_odds(task), best_fit(task)
        now = nearest(PREVALENCES, prevalence)
        batch = odds.batch(PREVALENCES[now])
        methods = ("PCC", "PACC", "EM") if repairs or feed_back else ("PCC",)
        estimates = {method: _estimates(task, method) for method in methods}

        against_truth(lines)
        key(lines, methods)
        for method, found in estimates.items():
            estimate_line(lines, method, PREVALENCES, found, (batch.prevalence, found[now]))

        p = sigmoid(batch.scores)
        old = odds.train_labels.mean()
        title = f"Calibrated where {old:.0%} were positive"
        name = "sigmoid"
        if feed_back:
            p = shift_prior(p, old, estimates["EM"][now])
            title, name = "Corrected to EM's estimate", "EM"
        reliability_diagram(diagram, title, p, batch.labels, name, bins=5)
        answers = ", ".join(f"{method} says {found[now]:.0%}" for method, found in estimates.items())
        doubtful = abs(p - 0.5) < 0.1
        return (
            f"The truth is {batch.prevalence:.0%}; {answers}. Of the documents given 40% to 60%, "
            f"{batch.labels[doubtful].sum()} in {doubtful.sum()} are positive. "
            f"Log loss is {log_loss(p, batch.labels):.3f}."
        )

    panel = course_panel(
        "prior-shift",
        draw,
        prevalence=controls.share("Test prevalence", 0.5, step=0.02),
        task=task_choice(task, TASKS),
        repairs=controls.switch("Show PACC and EM"),
        feed_back=controls.switch("Correct to EM's estimate"),
    )
    return panel.drag_on(1, "prevalence").offer("prevalence", repairs=(False, True), feed_back=(False, True))


def _draw_guesses(ax: Axes, guesses: Array, truth: float, colour: str) -> None:
    """The last guess is the one that comes next."""
    steps = np.log1p(range(MOST_STEPS + 2))  # the first steps are the long ones, so they get the room
    ticks = {steps[step]: str(step) for step in (0, 1, 2, 3, 5, 10, 20)}
    frame(ax, "The guesses so far", Scale("step", -0.1, steps[-1] + 0.1, ticks=ticks), Scale.percent("guess"))
    truth_line(ax, truth)
    places, now = steps[: len(guesses)], guesses[-2]
    marks.line(ax, places, guesses, GREY, linestyle=":")
    marks.line(ax, places[:-1], guesses[:-1], colour, 2.5, marker="o", gid="guesses")
    label(ax, places[-2], now, f"{now:.1%}", colour, "left top" if truth > 0.5 else "left bottom")


def _three_documents(texts: Array, labels: Array, stated: Array, corrected: Array) -> str:
    """One that looks negative, one in doubt and one that looks positive; short ones where possible."""
    too_long = np.array([len(text) > ONE_LINE for text in texts])
    lines = []
    for wanted in (0.1, 0.5, 0.9):
        i = np.argmin(abs(stated - wanted) + 0.2 * too_long)
        kind = "positive" if labels[i] else "negative"
        lines.append(
            f"<b>{stated[i]:.0%} → {corrected[i]:.0%}</b> {excerpt(texts[i], ONE_LINE)} (really {kind})"
        )
    return "<br>".join(lines)


def em_steps(task: TaskOrName = "subjectivity") -> Panel:
    """EM one iteration at a time, on calibrated or on raw probabilities."""

    def draw(pile: Axes, path: Axes, step: int, prevalence: float, task: TaskOrName, raw: bool) -> Reading:
        task = as_task(task)
        odds, (sigmoid, _) = log_odds(task), best_fit(task)
        batch = odds.batch(prevalence)
        old = odds.train_labels.mean()
        stated = posterior(batch.scores) if raw else sigmoid(batch.scores)
        with quietly():  # stopping early is the point
            guesses = expectation_maximization(stated, old, max_steps=step + 1).path
        guesses = np.pad(guesses, (0, step + 2 - len(guesses)), "edge")  # once settled, it stays
        guess, next_guess = guesses[-2:]
        corrected = shift_prior(stated, old, guess)

        posteriors(pile, "Corrected to the guess", corrected, batch.labels)
        _draw_guesses(path, guesses, batch.prevalence, look("raw" if raw else "EM")[0])
        sentence = (
            f"At step {step} the guess is {guess:.1%}. Corrected to that, the probabilities average "
            f"{next_guess:.1%}, which is the next guess. The truth is {batch.prevalence:.0%}."
        )
        if task.texts is None:
            return Reading(sentence)
        texts = task.texts[~task.train][odds.batch_rows(prevalence)]
        return Reading(sentence, _three_documents(texts, batch.labels, stated, corrected))

    return course_panel(
        "em-steps",
        draw,
        step=controls.slider("Step", 0, 0, MOST_STEPS),
        prevalence=controls.share("Test prevalence", 0.9, step=0.02),
        task=task_choice(task, TASKS),
        raw=controls.switch("Raw naive Bayes"),
    )
