"""The predictions and exercises of lesson 08: Calibrated, then shifted."""

from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_count, some_number, some_shares

prediction(
    "shifted",
    ask=(
        "Our classifier was calibrated where half of the sentences were opinions. It now meets a batch in "
        "which 10% are. Of the sentences that it calls 50% likely to be opinions, how many really are?"
    ),
    choices={
        "About 10%": (
            "In an even mix, 50% meant that the words were no help. Then all that is left is the prevalence."
        ),
        "About 30%": (
            "That splits the difference. But words that lean neither way cannot lift a sentence above "
            "the crowd that it came from."
        ),
        "About 50%: it is calibrated": (
            "It was, for a mix of half and half. That mix is built into every probability that it states."
        ),
    },
    right=1,
)


@exercise(
    lambda rng: tuple(some_shares(rng, 2)),
    [
        "Correct q = 0.5 backwards: weight it by old / new, and 1 - q by (1 - old) / (1 - new).",
        "Then divide the first weight by the sum of both.",
    ],
    {
        "That corrects 50% forwards. Go backwards, from new to old.": lambda o, n: new_threshold(n, o),
        "A prevalence scales a probability's odds. It is not added to it.": lambda o, n: 0.5 + o - n,
        "Weight the negatives too, and then divide by the sum.": lambda o, n: 0.5 * o / n,
        "That holds only when the old prevalence is 0.5.": lambda o, n: 1 - n,
    },
)
def new_threshold(old: float, new: float) -> float:
    odds = old * (1 - new) / (new * (1 - old))
    return odds / (1 + odds)


def _study(rng: Generator) -> tuple:
    risk = some_number(rng, 0.3, 0.95)
    ill = 50 * some_count(rng, 2, 7)
    healthy = 50 * some_count(rng, 7, 15)
    return risk, ill, healthy, some_number(rng, 0.01, 0.1)


@exercise(
    _study,
    [
        "The study's prevalence is ill / (ill + healthy). That is the old one.",
        "Weight risk by new / old, and 1 - risk by (1 - new) / (1 - old). Then take the first one's share.",
    ],
    {
        "The study was not half ill: work out its prevalence.": lambda r, i, h, p: risk_in_town(r, 1, 1, p),
        "The healthy need a weight too. Then divide by the sum.": lambda r, i, h, p: r * p * (i + h) / i,
        "The study's prevalence is ill / (ill + healthy).": lambda r, i, h, p: risk_in_town(r, i, h - i, p),
    },
)
def risk_in_town(risk: float, ill: int, healthy: int, prevalence: float) -> float:
    old = ill / (ill + healthy)
    ill_weight = risk * prevalence / old
    healthy_weight = (1 - risk) * (1 - prevalence) / (1 - old)
    return ill_weight / (ill_weight + healthy_weight)


def _inbox(rng: Generator) -> tuple:
    stated = rng.uniform(0.3, 0.7, rng.integers(6, 11)).round(2)
    return stated, some_number(rng, 0.75, 0.9), some_number(rng, 0.1, 0.25)


@exercise(
    _inbox,
    [
        "If k of the n messages are spam, the sum should be k * on_spam + (n - k) * on_real.",
        "Set that equal to stated.sum(), and solve for k.",
    ],
    {
        "That is PCC's count, which leans toward the old mix.": lambda q, s, r: q.sum(),
        "That is the share of spam. How many messages is it?": lambda q, s, r: (q.mean() - r) / (s - r),
        "Average the probabilities, and not the flags.": lambda q, s, r: spam_count(q > 0.5, s, r),
        "Every message adds on_real to the sum, not just one.": lambda q, s, r: (q.sum() - r) / (s - r),
    },
)
def spam_count(stated: Array, on_spam: float, on_real: float) -> float:
    share = (stated.mean() - on_real) / (on_spam - on_real)
    return share * len(stated)
