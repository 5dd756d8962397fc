"""The predictions and exercises of lesson 12: A language model as the judge."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, expit, logit, some_count, some_number, some_shares

prediction(
    "reworded",
    ask=(
        "A batch is 30% opinion. Asked “review or plot?”, the model reports 39%. What does the same model "
        "report for the same sentences, when asked “yes or no?”"
    ),
    choices={
        "About 13%": "Asked this way, it misses most opinions. Each wording makes mistakes of its own.",
        "About 30%": "It is the plainer question to us, but this model does much worse with it.",
        "About 39% again": "Over many verdicts luck averages out, but a wording's bias does not.",
        "About 60%": "It moves even further, but downward. Only measuring could have told you which way.",
    },
    right=1,
)

prediction(
    "same-judge",
    ask=(
        "System B truly gives opinions less often than A, by 10 points. It also has a habit: every sentence "
        "has the word “film” or “movie”, which A never uses. One judge grades both. What does it find?"
    ),
    choices={
        "B wins by about 10 points": "Even a fair judge shrinks a lead: it multiplies it by its TPR − FPR.",
        "B wins by a little less": "It would, if it had the same TPR and FPR on both. A style changes them.",
        "A wins": "This judge takes more of such sentences for opinions, and that outweighs B's real lead.",
    },
    right=3,
)


def _two_chatbots(rng: Generator) -> tuple:
    passed_old = some_number(rng, 0.4, 0.55)
    passed_new = some_number(rng, 0.6, 0.8)
    checked = int(rng.choice([50, 80, 200]))
    return passed_old, passed_new, checked, some_count(rng, 1, 6), some_count(rng, 8, 20)


@exercise(
    _two_chatbots,
    [
        "On the old chatbot, the judge overcounts by extra_old / checked. Take that from passed_old.",
        "Correct the new chatbot by its own overcount, and then subtract the old share from the new.",
    ],
    {
        "That is the judge's own gain. Correct each share first.": lambda old, new, *checks: new - old,
        "Take each overcount away: you have added it.": lambda a, b, n, x, y: real_gain(a, b, n, -x, -y),
        "Divide the extras by the number checked.": lambda a, b, n, x, y: real_gain(a, b, 1, x, y),
        "The judge overcounts the old chatbot too.": lambda a, b, n, x, y: real_gain(a, b, n, 0, y),
    },
)
def real_gain(passed_old: float, passed_new: float, checked: int, extra_old: int, extra_new: int) -> float:
    good_old = passed_old - extra_old / checked
    good_new = passed_new - extra_new / checked
    return good_new - good_old


@exercise(
    lambda rng: (some_shares(rng, 5), round(rng.uniform(1.2, 3), 1)),
    [
        "The log-odds are np.log(q / (1 - q)). Divide those by the temperature.",
        "Log-odds x become a probability again by 1 / (1 + np.exp(-x)).",
    ],
    {
        "Divide the log-odds by the temperature, and not the probability.": lambda q, t: q / t,
        "That makes her surer. Divide by the temperature.": lambda q, t: tempered(q, 1 / t),
        "The formula's x is the log-odds, and not q. Work those out first.": lambda q, t: expit(q / t),
        "You have divided the odds. Divide their logarithm.": lambda q, t: expit(logit(q) - np.log(t)),
        "The log-odds are np.log(q / (1 - q)), and not np.log(q).": lambda q, t: expit(np.log(q) / t),
    },
)
def tempered(q: Array, temperature: float) -> Array:
    log_odds = np.log(q / (1 - q))
    return 1 / (1 + np.exp(-log_odds / temperature))


@exercise(
    lambda rng: (some_count(rng, 50, 400), some_number(rng, 0.4, 0.9)),
    [
        "The variance of a plain share is proportional to 1 / labels.",
        "With PPI it is proportional to (1 - correlation**2) / labels. Turn that upside down.",
    ],
    {
        "Less variance is worth more labels, so divide.": lambda n, r: n * (1 - r**2),
        "Square the correlation.": lambda n, r: n / (1 - r),
        "Labels go with the variance, so take no square root.": lambda n, r: n / np.sqrt(1 - r**2),
    },
)
def labels_worth(labels: int, correlation: float) -> float:
    return labels / (1 - correlation**2)
