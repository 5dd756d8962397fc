"""Counting by group, the change between two batches, and the alarms."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from pytest import approx
from sklearn.datasets import load_digits

from qlib import EstimateWarning, Quantifier
from qlib import quantify as q
from qlib.quantify import alarm


def scored(rng, size, share, drift=0.0):
    y = rng.random(size) < share
    return rng.normal(2 * y - 1 + drift), y


def shops(rng, size, drift=0.0):
    """Three shops, at 20%, 30% and 50%. Everything from shop "b" scores higher by `drift`."""
    parts = [scored(rng, size, 0.2), scored(rng, size, 0.3, drift), scored(rng, size, 0.5)]
    return *np.concatenate(parts, axis=1), np.repeat(["a", "b", "c"], size)


def verdicts(rng, size, rate):
    return 1.0 * (rng.random(size) < rate)


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_each_group_gets_what_it_would_alone(container):
    rng = default_rng(0)
    model = Quantifier("precomputed", "NS").fit(*scored(rng, 300, 0.5))
    X, _, groups = shops(rng, 500)
    found = model.by_group(X[::-1], container(groups[::-1].tolist()))
    assert list(found) == ["a", "b", "c"]
    for group, row in found.items():
        assert row == (model.predict(X[groups == group]), *model.interval(X[groups == group]))


@pytest.mark.filterwarnings("ignore:The labelled items in c")  # 1 true random sample in 100 is doubted
def test_ppi_corrects_each_group_by_its_own_labels():
    rng = default_rng(0)
    (known, y, known_groups), (X, _, groups) = shops(rng, 150, drift=1), shops(rng, 2000, drift=1)
    model = Quantifier("precomputed", "PPI").fit(known, y, groups=known_groups)
    own = known_groups == "b"
    arrays = X[groups == "b"], known[own & (y == 1)], known[own & (y == 0)]
    estimate, low, high = pickle.loads(pickle.dumps(model)).by_group(X, groups)["b"]
    assert (estimate, low, high) == approx(q.interval_each("PPI", arrays[:1], *arrays[1:])[0])
    assert low < 0.3 < high


def test_a_group_with_no_labels_says_so():
    X, y, groups = shops(default_rng(0), 100)
    model = Quantifier("precomputed", "PPI").fit(X[:200], y[:200], groups=groups[:200])
    with pytest.warns(EstimateWarning, match="no labels in c") as caught:
        assert model.by_group(X, groups)["c"] == approx((np.nan, 0, 1), nan_ok=True)
    assert caught[0].message.groups == ("c",)
    with pytest.raises(ValueError, match="groups= to fit"):
        model.fit(X, y).by_group(X, groups)


def test_other_methods_warn_where_a_groups_labels_contradict_them():
    def said(drift):
        rng = default_rng(0)
        known, y, known_groups = shops(rng, 150, drift)
        X, _, groups = shops(rng, 500, drift)
        with warnings.catch_warnings(record=True, action="always") as caught:
            Quantifier("precomputed", "NS").fit(known, y, known_groups).by_group(X, groups)
        return [str(warning.message) for warning in caught if "contradict" in str(warning.message)]

    assert said(0) == []
    (message,) = said(1)
    assert " b" in message.split("contradict")[0] and "Leave out method=" in message


@pytest.mark.parametrize(
    ("groups", "cause"),
    [(["a"], "one group for each"), ("shop", "not its name"), (["a", None, "a"], "1 is missing")]
    + [(np.array([1, 2, np.nan]), "2 is missing")],
)
def test_bad_groups_are_named(groups, cause):
    model = Quantifier("precomputed").fit(*scored(default_rng(0), 100, 0.5))
    with pytest.raises(ValueError, match=cause):
        model.by_group([0.1, 0.2, 0.3], groups)


def changes(method, after, trials, **options):
    rng, rows = default_rng(0), []
    for _ in range(trials):
        batches = [verdicts(rng, 3000, 0.15 + 0.7 * share) for share in (0.2, after)]
        training = verdicts(rng, 50, 0.85), verdicts(rng, 50, 0.15)
        rows.append(q.difference(method, *batches, *training, rng, **options))
    return np.transpose(rows)


def test_a_real_change_is_found_and_no_change_seldom_is():
    _, low, high = changes("NS", 0.3, 200)
    assert np.mean(low > 0) >= 0.95 and np.mean((low <= 0.1) & (high >= 0.1)) >= 0.9
    _, low, high = changes("NS", 0.2, 400)
    assert 0.02 <= np.mean((low > 0) | (high < 0)) <= 0.08


def test_the_shortcut_and_the_plain_bootstrap_agree_on_a_change():
    rng = default_rng(0)
    arrays = [verdicts(rng, *shape) for shape in [(3000, 0.29), (3000, 0.36), (50, 0.85), (50, 0.15)]]
    assert q.difference("AC", *arrays, resamples=800) == approx(
        q.difference("NS", *arrays, resamples=800), abs=0.01
    )


def test_two_raw_counts_share_no_error():
    rng = default_rng(0)
    model = Quantifier("precomputed", "CC").fit(*scored(rng, 100, 0.5))
    before, after = scored(rng, 3000, 0.2)[0], scored(rng, 3000, 0.2)[0]
    expected = q.difference("CC", before, after, model.positives_, model.negatives_)
    assert model.difference(before, after) == approx(expected, abs=0.006)
    assert model.tally(np.r_[before, after], np.repeat([0, 1], 3000)).weighted({0: -1, 1: 1}) == approx(
        expected, abs=0.006
    )


def test_a_named_method_resamples_its_own_difference():
    rng = default_rng(0)
    model = Quantifier("precomputed", "NS").fit(*scored(rng, 100, 0.5))
    before, after = scored(rng, 3000, 0.2)[0], scored(rng, 3000, 0.3)[0]
    expected = q.difference("NS", before, after, model.positives_, model.negatives_, 0)
    assert model.difference(before, after) == approx(expected)


def test_batches_with_nothing_flagged_may_still_differ():
    change, low, high = q.difference("NS", [0] * 40, [0] * 40, [1] * 30, [0] * 30)
    assert change == 0 and low < -0.05 and high > 0.05
    assert q.difference("NS", [0] * 40, [1] * 40, [1] * 3, [0] * 30)[1:] == (-1, 1)


def test_a_change_under_ppi_needs_each_batchs_labels():
    rng = default_rng(0)
    (known, y, known_groups), (X, _, groups) = shops(rng, 300), shops(rng, 2000)
    before, after = X[groups == "a"], X[groups == "c"]
    model = Quantifier("precomputed", "PPI").fit(known, y, known_groups)
    change, low, high = model.difference(before, after, groups=("a", "c"))
    found = model.by_group(X, groups)
    assert change == approx(found["c"][0] - found["a"][0]) and 0 < low < 0.3 < high
    with pytest.raises(ValueError, match="pass groups="):
        model.difference(before, after)
    with pytest.raises(ValueError, match="two different groups"):
        model.difference(before, after, groups="ac")
    with pytest.raises(ValueError, match="One random sample"):
        q.difference("PPI", before, after, model.positives_, model.negatives_)


def test_every_answer_carries_the_poor_fit_alarm():
    rng = default_rng(0)
    model = Quantifier("precomputed").fit(*scored(rng, 600, 0.5))
    usual, odd = scored(rng, 500, 0.3)[0], rng.normal(0, 0.4, 500)
    calm, rung = model.check_fit(usual), model.check_fit(odd)
    assert (calm.rings, rung.rings) == (False, True) and calm.leftover < calm.limit < rung.leftover
    for call, words in [
        (lambda: model.predict(odd), "Poor fit:.*random sample"),
        (lambda: model.interval(odd), "Poor fit:"),
        (lambda: model.difference(usual, odd), "Poor fit in the batch after:"),
        (lambda: model.by_group(np.r_[usual, odd], ["usual"] * 500 + ["odd"] * 500), "Poor fit in odd:"),
    ]:
        with pytest.warns(EstimateWarning, match=words):
            call()


def test_the_alarm_seldom_rings_on_a_change_of_prevalence():
    rng, rung = default_rng(0), []
    for share in np.tile([0.02, 0.2, 0.5, 0.9], 40):
        training = rng.normal(1, size=30), rng.normal(-1, size=100)
        rung.append(q.check_fit(scored(rng, 1000, share)[0], *training).rings)
    assert np.mean(rung) < 0.05


def test_the_alarm_for_three_classes_seldom_rings_falsely_and_notices_a_fourth():
    def rings(strangers):
        classes = [rng.normal(2 * centre, size=(100, 3)) for centre in np.eye(3)]
        batch = rng.normal(2 * np.eye(3)[rng.choice(3, 800, p=rng.dirichlet([1, 1, 1]))])
        batch[:strangers] = rng.normal(-0.5, size=(strangers, 3))
        return alarm.check_fit_of_classes(batch, classes).rings

    rng = default_rng(0)
    assert np.mean([rings(0) for _ in range(100)]) < 0.05
    assert np.mean([rings(250) for _ in range(30)]) > 0.9


def test_digits_by_group_and_a_digit_that_was_never_labelled():
    images, digits = load_digits(return_X_y=True)
    first_half = default_rng(0).random(len(digits)) < 0.5
    known = first_half & (digits < 3)
    model = Quantifier(method="AC").fit(images[known], digits[known])
    before, after = (images[~first_half & np.isin(digits, pair)] for pair in ([0, 1], [1, 2]))
    change, low, high = model.difference(before, after)
    assert change == approx([-0.5, 0, 0.5], abs=0.08) and high[0] < 0 < low[2] and low[1] < 0 < high[1]
    assert model.by_group(before, [7] * len(before))[7][0] == approx(model.predict(before))
    with pytest.warns(EstimateWarning, match="Poor fit"):
        model.predict(images[~first_half & np.isin(digits, [0, 7, 8])])
