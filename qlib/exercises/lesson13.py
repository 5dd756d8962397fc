"""The predictions and exercises of lesson 13: An overconfident neural network."""

import numpy as np

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_count, some_scores

prediction(
    "overtrained",
    ask="The network already gets every training story right. We train it ten times as long. On new stories…",
    choices={
        "Nothing changes": "Log loss can still fall on the training stories, so the weights go on growing.",
        "It is right more often, and surer": "It is surer, but more epochs bring no new examples.",
        "It is surer, but hardly more often right": "Training still rewards it for being surer of itself.",
    },
    right=3,
)


@exercise(
    lambda rng: (some_scores(rng, rng.choice([0, 5000])), some_count(rng, 2, 6)),
    ["Subtract logits.max() first: the differences stay.", "Divide by T, take np.exp, divide by the sum."],
    {
        "You left out the temperature.": lambda z, T: softened(z, 1),
        "Divide the logits by T: a high temperature makes it less sure.": lambda z, T: softened(z, 1 / T),
        "Divide the logits by T, and not the probabilities.": lambda z, T: softened(z, 1) / T,
        "np.exp overflowed: subtract the largest first.": lambda z, T: np.exp(z / T) / sum(np.exp(z / T)),
    },
)
def softened(logits: Array, T: float) -> Array:
    weights = np.exp((logits - logits.max()) / T)
    return weights / weights.sum()


@exercise(
    lambda rng: tuple(rng.dirichlet([4, 4, 4], 3).round(2)),
    ["Multiply each probability by its class's new share ÷ old share.", "Then divide them by their sum."],
    {
        "Divide by the sum, so that they add up to 1.": lambda q, old, new: q * new / old,
        "The old mix is built into q: divide it out.": lambda q, old, new: q * new / sum(q * new),
        "The two mixes have changed places.": lambda q, old, new: q * old / new / sum(q * old / new),
    },
)
def restated(q: Array, old: Array, new: Array) -> Array:
    weights = q * new / old
    return weights / weights.sum()
