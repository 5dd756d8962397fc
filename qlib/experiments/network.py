"""A small neural network that sorts Reuters stories into eight topics, watched as it trains."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from sklearn.neural_network import MLPClassifier

from qlib._checks.arrays import Array
from qlib.data.corpora import load_task, reuters_topics
from qlib.experiments.busy import slow

TOPICS = ("money-fx", "crude", "trade", "interest", "ship", "money-supply", "sugar", "coffee")
EPOCHS = 60


class Part(NamedTuple):
    logits: Array  # by epoch, story and topic
    labels: Array  # places in TOPICS
    headlines: Array


def _split(topic_of: Array, rng: Generator) -> list[Array]:
    """Up to 200 stories on each topic alone: 20 of each to train on, 500 to validate, the rest to test."""
    has_one_topic = sum(load_task(name).labels for name in reuters_topics()) == 1
    by_topic = [rng.permutation(np.flatnonzero(has_one_topic & on_topic))[:200] for on_topic in topic_of]
    others = rng.permutation(np.concatenate([rows[20:] for rows in by_topic]))
    return [np.concatenate([rows[:20] for rows in by_topic]), others[:500], others[500:]]


@slow(keep=2)
def train(seed: int = 0) -> tuple[Part, ...]:
    """The training, validation and test parts. The seed deals out the stories, and sets the first weights."""
    news = load_task(TOPICS[0])
    assert news.texts is not None
    topic_of = np.array([load_task(name).labels for name in TOPICS])
    labels = topic_of.argmax(axis=0)
    parts = _split(topic_of, default_rng(seed))
    commonest = np.argsort(-news.counts[parts[0]].getnnz(axis=0), kind="stable")[:2000]
    inputs = [news.counts[rows][:, commonest].log1p() for rows in parts]

    model = MLPClassifier((64,), alpha=0, learning_rate_init=0.02, random_state=seed)
    history: list[list[Array]] = [[] for _ in parts]
    for _ in range(EPOCHS):
        model.partial_fit(inputs[0], labels[parts[0]], classes=range(len(TOPICS)))
        for words, logits in zip(inputs, history, strict=True):  # scikit-learn gives only probabilities
            hidden = np.maximum(words @ model.coefs_[0] + model.intercepts_[0], 0)
            logits.append(hidden @ model.coefs_[1] + model.intercepts_[1])
    each_part = zip(history, parts, strict=True)
    return tuple(Part(np.array(logits), labels[rows], news.texts[rows]) for logits, rows in each_part)


def mix(labels: Array, topic: int, share: float) -> Array:
    """Rows of about 700 stories, this share on the topic and the rest evenly spread. Some are repeated."""
    sizes = np.full(len(TOPICS), round(100 * (1 - share)))
    sizes[topic] = round(700 * share)
    return np.concatenate([np.resize(np.flatnonzero(labels == k), size) for k, size in enumerate(sizes)])
