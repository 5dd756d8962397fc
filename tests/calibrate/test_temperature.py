"""Temperature scaling, against a plain optimiser and at the edges."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from qlib import EstimateWarning, calibrate


def too_sure(classes, T=3, size=2000):
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (size, classes))
    labels = (honest + rng.gumbel(size=honest.shape)).argmax(axis=1)
    return T * honest, labels


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_it_finds_the_least_log_loss_and_changes_no_prediction(classes):
    logits, labels = too_sure(classes)

    def log_loss(T):
        return -log_softmax(logits / T, axis=1)[np.arange(len(labels)), labels].mean()

    curve = pickle.loads(pickle.dumps(calibrate.temperature(logits.tolist(), labels)))
    assert approx(minimize_scalar(log_loss, bounds=(0.1, 20)).x, rel=1e-4) == curve.T
    assert approx(3, rel=0.1) == curve.T
    assert curve(logits) == approx(softmax(logits / curve.T, axis=1))
    assert np.array_equal(curve(logits).argmax(axis=1), logits.argmax(axis=1))


def test_for_two_classes_it_is_the_sigmoid_with_no_offset():
    logits, labels = too_sure(2)
    curve = calibrate.temperature(logits, labels == 1)
    assert curve(logits)[:, 1] == approx(calibrate.Sigmoid(-1 / curve.T, 0)(logits[:, 1] - logits[:, 0]))


@pytest.mark.parametrize("scale", [1e-8, 1e6, 1e200])
def test_the_size_of_the_logits_does_not_matter(scale):
    logits, labels = too_sure(4)
    expected = calibrate.temperature(logits, labels)(logits)
    assert calibrate.temperature(scale * logits, labels)(scale * logits) == approx(expected)


@pytest.mark.parametrize("scale", [2, 1e9])
def test_with_no_mistake_it_stays_short_of_certainty(scale):
    labels = np.arange(48) % 3
    logits = scale * np.eye(3)[labels]
    assert calibrate.temperature(logits, labels)(logits).max(axis=1) == approx(49 / 50)


@pytest.mark.parametrize("scale", [0, -1])
def test_useless_logits_give_even_probabilities(scale):
    logits, labels = too_sure(4)
    with pytest.warns(EstimateWarning, match="same probability"):
        assert calibrate.temperature(scale * logits, labels)(logits) == approx(0.25)


@pytest.mark.parametrize(
    ("logits", "labels", "cause"),
    [
        *[([[2, 0], [0, 3]], [0, stray], "column numbers") for stray in (2, -1, 0.5, "1")],
        *[([[2, 0], [0, 3]], [0, gap], "1 is missing") for gap in (None, np.nan, pd.NA)],
        ([[0.33, 0.33, 0.33], [0.1, 0.1, 0.9]], [0, 1], "probabilities"),
        ([[33.3, 33.3, 33.3], [5, 5, 90]], [0, 1], "probabilities"),
        ([[2, 0], [0, 3], [1, 0], [5e12, 0]], [0, 1, 1, 1], "row 3"),
        ([[2, 0], [0, 3]], [[1, 0], [0, 1]], "Expected 2 labels"),
        ([2, -3], [1, 0], "use `sigmoid`"),
        ([[2, np.nan], [0, 3]], [0, 1], "NaN"),
        ([[0.9, 0.1], [0.3, 0.7]], [0, 1], "probabilities"),
    ],
)
def test_bad_input_is_named(logits, labels, cause):
    with pytest.raises(ValueError, match=cause):
        calibrate.temperature(logits, labels)
