"""Prediction-powered inference: by hand, against ppi-python, and how often its interval holds."""

from itertools import product

import numpy as np
import pytest
from numpy.random import default_rng
from pytest import approx
from scipy.special import expit
from scipy.stats import binom

from qlib import EstimateWarning, Quantifier
from qlib import quantify as q
from qlib.metrics import wilson_interval
from qlib.quantify.random_sample import sample_interval


def judged(rng, size, prevalence, tpr, fpr):
    labels = rng.random(size) < prevalence
    return 1.0 * (rng.random(size) < np.where(labels, tpr, fpr)), labels


def study(rng, labels, *judge):
    """A batch of 3,000 verdicts, and a random sample's verdicts by class."""
    verdicts, truth = judged(rng, labels, *judge)
    return judged(rng, 3000, *judge)[0], verdicts[truth], verdicts[~truth]


def test_by_hand():
    fit = q.prediction_powered([1, 1, 1, 1, 1, 1, 0, 0], [1, 1], [0, 0])
    weight = 0.25 / ((1 + 4 / 8) * (8 * 4 / 12 / 11))
    assert (fit.labels_alone, fit.labelled_mean, fit.batch_mean) == (0.5, 0.5, 0.75)
    assert (fit.weight, fit.prevalence) == approx((weight, 0.5 + weight * 0.25))


@pytest.mark.parametrize(
    "form", [lambda s: s, lambda s: s / 50, np.negative, expit, np.round, lambda s: s > 0]
)
def test_the_estimate_is_ppi_pythons(form):
    oracle = pytest.importorskip("ppi_py").ppi_mean_pointestimate
    rng = default_rng(0)
    y = rng.random(580) < 0.3
    scores = 1.0 * form(rng.normal(2 * y - 1))
    known, labels, batch = scores[:80], y[:80], scores[80:]
    found = q.prediction_powered(batch, known[labels], known[~labels])
    assert found.prevalence == approx(oracle(1.0 * labels, known, batch).item())


def test_a_missing_class_leaves_the_labels_alone():
    batch, seen = np.arange(1000) < 20, np.arange(50) < 1
    assert q.prediction_powered(batch, [], seen).prevalence == 0
    assert q.interval("PPI", batch, [], seen) == approx(wilson_interval(0, 50), abs=1e-4)
    assert q.interval(q.prediction_powered, batch, seen, []) == approx(wilson_interval(50, 50), abs=1e-4)
    with pytest.raises(ValueError, match="no labelled items"):
        q.prediction_powered(batch, [], [])


@pytest.mark.parametrize(("no", "yes"), [(0, None), (False, None), ("fine", "unsafe")])
@pytest.mark.parametrize("estimator", ["precomputed", None])
def test_quantifier_needs_no_positive(no, yes, estimator):
    X = default_rng(0).random((550, 1))
    model = Quantifier(estimator, "PPI", positive=yes).fit(X[:50], [no] * 50)
    assert model.predict(X[50:]) == 0
    assert model.interval(X[50:]) == approx(wilson_interval(0, 50), abs=1e-4)


def test_one_positive_is_too_few_to_train_on_but_still_counts():
    texts = [f"this is message number {n}" for n in range(40)]
    assert Quantifier(method="PPI").fit(texts, np.arange(40) < 1).predict(texts) == 1 / 40
    with pytest.raises(ValueError, match="positive="):
        Quantifier(method="PPI").fit(texts, ["fine"] * 40)


def test_with_no_help_from_the_judge_coverage_is_exactly_known():
    for labels in (30, 40, 55, 75, 100, 200):
        hits = np.arange(labels + 1)
        low, high = np.transpose([sample_interval(k / labels, labels, 0.95) for k in hits])
        for p in np.arange(1, 51) / 100:
            assert binom.pmf(hits, labels, p) @ ((low <= p) & (p <= high)) > 0.91


def test_coverage_and_width():
    """tests/benchmarks/random_samples.py runs the full grid."""
    rng, held, widths, plain_widths = default_rng(0), [], [], []
    for p, labels, judge in product([0.01, 0.1, 0.5], [30, 300], [(0.5, 0.5), (0.95, 0.03)]):
        studies = [study(rng, labels, p, *judge) for _ in range(200)]
        low, high = np.transpose([q.interval("PPI", *scores) for scores in studies])
        held.append(np.mean((low <= p) & (p <= high)))
        widths.append(np.mean(high - low))
        hits = [len(positives) for _, positives, _ in studies]
        plain_widths.append(np.ptp(wilson_interval(hits, labels), axis=0).mean())
    assert min(held) >= 0.9 and np.mean(held) >= 0.94
    assert np.mean(widths) < 0.9 * np.mean(plain_widths)
    assert np.all(np.array(widths) < 1.02 * np.array(plain_widths))


def test_labels_needed_for_the_labels_alone_inverts_wilson():
    needed = q.labels_needed(0.1)
    assert needed == 381
    assert np.ptp(wilson_interval(needed / 2, needed)) <= 0.1 < np.ptp(wilson_interval(190, 380))
    assert q.labels_needed(0.1, correlation=0.8) < q.labels_needed(0.1, correlation=0.8, batch_size=300) < 381


@pytest.mark.parametrize("method", ["PPI", "NS"])
def test_that_many_labels_do_give_that_width(method):
    rng, judge = default_rng(0), (0.3, 0.85, 0.15)
    pilot = Quantifier("precomputed", method).fit(*judged(rng, 1000, *judge))
    needed = pilot.labels_needed(judged(rng, 3000, *judge)[0], width=0.1)
    widths = [np.ptp(q.interval("PPI", *study(rng, needed, *judge))) for _ in range(50)]
    assert np.mean(widths) == approx(0.1, rel=0.08) and needed < 0.7 * q.labels_needed(0.1, 0.3)


@pytest.mark.parametrize("bad", [{"width": 10}, {"width": 0}, {"prevalence": 30}, {"correlation": 2}])
def test_labels_needed_refuses_nonsense(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        q.labels_needed(**{"width": 0.1} | bad)


def test_labels_that_were_chosen_by_class_are_noticed():
    rng = default_rng(0)
    model = Quantifier("precomputed", "PPI").fit(*judged(rng, 100, 0.5, 0.85, 0.15))
    with pytest.warns(EstimateWarning, match="unlike a random sample"):
        model.predict(judged(rng, 3000, 0.1, 0.85, 0.15)[0])


def test_three_classes():
    rng, shares = default_rng(0), [0.6, 0.3, 0.1]
    y = rng.choice(3, 3300, p=shares)
    X = 2.5 * np.eye(3)[y] + rng.normal(size=(3300, 3))
    model = Quantifier(method="PPI").fit(X[:300], y[:300])
    low, high = model.interval(X[300:])
    assert model.predict(X[300:]).sum() == approx(1) and np.all((low < shares) & (shares < high))
    assert np.all(high - low < np.ptp(wilson_interval(np.bincount(y[:300]), 300), axis=0))
