"""Error bars, and more than two classes."""

from functools import partial

import numpy as np
import pytest
from numpy.random import default_rng
from pytest import approx

from qlib import EstimateWarning
from qlib import quantify as q
from qlib.quantify import multiclass


def sample(seed, share=0.3, size=300, P=60, N=100):
    rng = default_rng(seed)
    return (
        rng.normal(-1, size=size) + 2 * (rng.random(size) < share),
        rng.normal(1, size=P),
        rng.normal(-1, size=N),
    )


def test_nothing_flagged_still_has_width():
    P, N = np.repeat([1, -1], [85, 15]), np.repeat([1, -1], [1, 99])
    assert q.interval(q.adjusted_count, [-1] * 50, P, N, default_rng(0)) == approx((0, 0.07), abs=0.005)


@pytest.mark.parametrize("name", q.METHODS)
def test_an_interval_holds_its_estimate_and_repeats(name):
    method, scores = q.METHODS[name], sample(0)
    low, high = q.interval(method, *scores, default_rng(0), resamples=15)
    assert 0 < low < method(*scores).prevalence < high < 0.6
    assert q.interval(method, *scores, default_rng(0), resamples=15) == (low, high)


def test_more_labels_narrow_what_more_data_cannot():
    def width(level=0.95, **sizes):
        return np.ptp(q.interval(q.adjusted_count, *sample(2, 0.7, **sizes), default_rng(0), level))

    assert width(size=5000, P=10, N=1000) > 3 * width(size=5000, P=1000, N=1000)
    assert width(level=0.5) < 0.6 * width()


@pytest.mark.parametrize("P", [1, 2, 5])
def test_a_handful_of_positives_bounds_nothing(P):
    batch, *training = sample(0, P=P)
    assert q.interval(q.narrow_sweep, batch, *training, default_rng(0), resamples=20) == (0, 1)
    assert q.interval_each("NS", [batch], *training, default_rng(0))[0, 1:].tolist() == [0, 1]


def test_no_information_bounds_nothing():
    with pytest.warns(EstimateWarning):
        assert q.interval(q.adjusted_count, [1, -1], [1] * 9, [1] * 9, default_rng(0)) == (0, 1)
        assert q.interval_each("NS", [[1, -1]], np.ones(9), np.ones(9), default_rng(0)).tolist() == [
            [0.5, 0, 1]
        ]


@pytest.mark.parametrize("option", [{"level": 95}, {"level": 0}, {"resamples": 1}])
def test_bad_options(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        q.interval(q.adjusted_count, *sample(0), default_rng(0), **option)


@pytest.mark.parametrize(("share", "P"), [(0.05, 60), (0.3, 20), (0.8, 200)])
def test_narrow_sweeps_shortcut_agrees_with_the_general_bootstrap(share, P):
    batch, *training = sample(1, share, P=P)
    slow = q.interval(partial(q.narrow_sweep), batch, *training, default_rng(0), resamples=600)
    estimate, *fast = np.mean(
        [q.interval_each("NS", [batch], *training, default_rng(n))[0] for n in range(5)], 0
    )
    assert estimate == approx(q.narrow_sweep(batch, *training).prevalence)
    assert fast == approx(slow, abs=0.025)


@pytest.mark.parametrize("P", [10, 100])
def test_coverage_on_gaussian_scores(P):
    found = []
    for seed in range(150):
        batch, *training = sample(seed, 0.4, P=P)
        found.append(q.interval_each("NS", [batch], *training, default_rng(seed))[0])
    estimate, low, high = np.transpose(found)
    assert np.mean((low <= 0.4) & (high >= 0.4)) >= 0.9
    assert np.mean(high - low) < 6 * estimate.std()  # and not by being uselessly wide


def three_classes():
    labels = np.repeat(np.arange(3), 40)
    rng = default_rng(0)
    return np.array([rng.dirichlet(1 + 4 * np.eye(3)[k]) for k in labels]), labels


@pytest.mark.parametrize("name", ["AC", "PACC"])
def test_an_exact_mixture_of_three_is_recovered(name):
    training, labels = three_classes()
    batch = np.repeat(training, np.array([3, 0, 1])[labels], axis=0)
    assert multiclass.METHODS[name](batch, training, labels).prevalence == approx([0.75, 0, 0.25], abs=1e-6)


def test_multiclass_counts_by_hand():
    batch = np.array([[0.6, 0.3, 0.1], [0.4, 0.1, 0.5]])
    assert multiclass.classify_and_count(batch, *three_classes()).prevalence == approx([0.5, 0, 0.5])
    assert multiclass.pcc(batch, *three_classes()).prevalence == approx([0.5, 0.2, 0.3])


def test_multiclass_em_on_two_classes_is_the_ordinary_one():
    p = default_rng(0).beta(0.3, 0.7, 200)
    found = multiclass.em(np.c_[1 - p, p], np.eye(2), np.arange(2))
    assert found.prevalence[1] == approx(q.expectation_maximization(p, 0.5).prevalence)
    with pytest.warns(EstimateWarning, match="did not converge"):
        multiclass.em(np.c_[1 - p, p], np.eye(2), np.arange(2), max_steps=1)


@pytest.mark.parametrize("name", ["AC", "PACC", "EM"])
def test_multiclass_without_information_warns_and_falls_back(name):
    flat, labels = np.full((30, 3), 1 / 3), np.arange(30) % 3
    with pytest.warns(EstimateWarning, match="no information"):
        assert multiclass.METHODS[name](flat, flat, labels).fell_back


@pytest.mark.parametrize("name", ["NS", "AC"])
def test_one_bootstrap_by_name_or_function_alone_or_among_many(name):
    batch, *training = sample(0)
    alone = q.interval(q.METHODS[name], batch, *training, default_rng(7))
    assert q.interval(name, batch, *training, 7) == alone != q.interval(name, batch, *training, 8)
    assert tuple(q.interval_each(name, [batch[:50], batch], *training, 7)[1, 1:]) == alone
    with pytest.raises(ValueError, match="Choose from.*PPI"):
        q.interval(name.lower(), batch, *training)
