"""She says how her labels were picked, or gets what is true under every answer."""

import warnings

import numpy as np
import pandas as pd
import pytest
from benchmarks.default_coverage import CELLS, cell_coverage, coverage, judged, picked
from numpy.random import default_rng
from pytest import approx
from scipy.special import expit
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from qlib import EstimateWarning, Quantifier, quantify
from qlib._checks.arrays import quietly
from qlib.metrics import wilson_interval
from qlib.quantifier.default import SAMPLINGS

ANSWERS = [None, *SAMPLINGS]
FLAGGED = "the flagged four times as likely"
no_warnings = pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")


def fitted(X, y, groups=None, sampling=None, **options):
    return Quantifier("precomputed", **options).fit(X, y, groups, sampling=sampling)


def two_groups(rng, sizes=(4500, 500), shares=(0.1, 0.4), labels=150):
    """The labelled and the unlabelled rows. The judge is harsher on the second group."""
    groups = np.repeat(["a", "b"], sizes)
    truth = rng.random(len(groups)) < np.repeat(shares, sizes)
    verdicts = judged(rng, truth) | ((groups == "b") & (rng.random(len(groups)) < 0.2))
    known = np.concatenate([np.arange(size) < labels for size in sizes])
    return (verdicts[known], truth[known], groups[known]), (verdicts[~known], groups[~known])


@pytest.mark.slow
def test_the_worst_cell_holds_nine_times_in_ten():
    """Each cell gets 10 files. One that misses twice gets 300 more, which decide."""
    for cell in CELLS:
        held, _ = cell_coverage(cell, range(10))
        if held.min() < 0.9:
            held, _ = cell_coverage(cell, range(10, 310))
        assert held.min() >= 0.9, cell


@no_warnings
def test_only_the_true_answer_or_silence_survives_labels_picked_by_score():
    scores, truth, known = picked(default_rng(0), FLAGGED, "verdicts", 0.3, 0.85, 400)
    found = {
        said: fitted(scores[known], truth[known], sampling=said).interval(scores[~known]) for said in ANSWERS
    }
    holds = {said for said, (low, high) in found.items() if low < truth[~known].mean() < high}
    assert {None, "by score"} <= holds and "by class" not in holds
    assert np.ptp(found["by score"]) < np.ptp(found[None]) / 2


def test_by_score_counts_each_verdict_by_its_own_labels():
    verdicts, labels = np.repeat([1, 1, 0, 0], [40, 20, 2, 36]), np.repeat([1, 0, 1, 0], [40, 20, 2, 36])
    assert fitted(verdicts, labels, sampling="by score").predict(np.arange(1000) < 240) == approx(0.2)


@no_warnings
def test_where_only_the_flagged_were_read_the_rest_could_be_anything():
    model = fitted([1] * 100, np.arange(100) < 80, sampling="by score")
    low, high = model.interval(1 * (np.arange(1000) < 300))
    assert low < 0.24 and high > 0.94


@no_warnings
@pytest.mark.parametrize("sampling", ANSWERS)
def test_one_flipped_verdict_moves_the_answer_little(sampling):
    rng = default_rng(0)
    labels = np.arange(150) < 60
    model = fitted(judged(rng, labels), labels, [0] * 150, sampling)
    found = [model.by_group(1 * (np.arange(2000) < n), [0] * 2000)[0] for n in range(500, 1100, 10)]
    assert abs(np.diff(found, axis=0)).max() < 0.015  # for ten flips at a time


@no_warnings
@pytest.mark.parametrize("sampling", ANSWERS)
def test_a_groups_answer_ignores_how_another_was_labelled(sampling):
    ours, truth, known = picked(default_rng(0), "at random", "probabilities", 0.3, 0.85, 150)
    found = []
    for picking in ("at random", FLAGGED):
        theirs, their_truth, read = picked(default_rng(1), picking, "probabilities", 0.6, 0.75, 300)
        groups = np.repeat(["ours", "theirs"], [known.sum(), read.sum()])
        model = fitted(
            np.r_[ours[known], theirs[read]], np.r_[truth[known], their_truth[read]], groups, sampling
        )
        found.append(model.by_group(ours[~known], ["ours"] * np.sum(~known))["ours"])
    assert found[0] == approx(found[1])


@pytest.mark.parametrize(("method", "sampling"), [("PPI", None), ("auto", "random"), ("auto", None)])
@pytest.mark.parametrize("grouped", [True, False])
def test_a_total_holds_with_equal_labels_from_unequal_groups(method, sampling, grouped):
    def study(rng):
        known, (X, groups) = two_groups(rng)
        tally = fitted(*known, sampling, method=method).tally(X, groups if grouped else None)
        return (4350 * 0.1 + 350 * 0.4) / 4700, *tally.total()

    held, width = coverage(study, 60 if grouped else 20)
    assert held >= 0.9 and (width < 0.2 or not grouped)


@no_warnings
@pytest.mark.parametrize("sampling", ANSWERS)
def test_the_total_and_the_difference_agree_with_the_groups(sampling):
    known, (X, groups) = two_groups(default_rng(0))
    model = fitted(*known, sampling)
    found = model.by_group(X, groups)
    assert model.predict(X, groups) == approx((4350 * found["a"][0] + 350 * found["b"][0]) / 4700)
    change, low, high = model.difference(X[groups == "a"], X[groups == "b"], groups=("a", "b"))
    assert change == approx(found["b"][0] - found["a"][0]) and low < 0.3 < high

    alone = fitted(*(column[:150] for column in known), sampling)
    assert alone.by_group(X[:4350], groups[:4350])["a"] == (
        alone.predict(X[:4350]),
        *alone.interval(X[:4350]),
    )


def test_items_without_their_groups_get_a_warning():
    known, (X, _) = two_groups(default_rng(0))
    model = fitted(*known)
    for call in (model.predict, lambda X: model.difference(X, X)):
        with pytest.warns(EstimateWarning) as caught:
            call(X)
        assert any("Pass groups=" in str(one.message) for one in caught)


def test_many_groups_near_zero_do_not_add_up_their_clipping():
    def study(rng):
        labels = np.arange(3000) % 2 == 0
        model = fitted(judged(rng, labels), labels, np.arange(3000) // 100, "by class")
        batch = judged(rng, rng.random(9000) < 0.01)
        return 0.01, *model.tally(batch, np.arange(9000) // 300).total()

    assert coverage(study, 10)[0] >= 0.9


@no_warnings
@pytest.mark.parametrize("sampling", ANSWERS)
def test_a_whole_file_keeps_its_labelled_rows_and_groups(sampling):
    known, (X, groups) = two_groups(default_rng(0), sizes=(1000, 150))
    tally = fitted(*known, sampling).tally(X, groups, with_labelled=True)
    hits = known[1][150:].sum()
    assert {name: group.size for name, group in tally.groups.items()} == {"a": 1000, "b": 150}
    assert tally.by_group()["b"] == approx((hits / 150, *wilson_interval(hits, 150)), abs=1e-4)
    read_whole = fitted(*known[:2], sampling=sampling).tally([], with_labelled=True)
    assert read_whole.total()[0] == approx(known[1].mean())


def test_explain_gives_the_three_answers_until_she_names_one():
    known, (X, groups) = two_groups(default_rng(0))
    said = fitted(*known).explain(X, groups)
    for sampling in SAMPLINGS:
        model = fitted(*known, sampling)
        with quietly():
            answer = "{:.0%} ({:.0%} to {:.0%})".format(
                model.predict(X, groups), *model.interval(X, groups=groups)
            )
        assert f"{SAMPLINGS[sampling]}, {answer}" in said and "narrows" not in model.explain(X, groups)
    assert "narrows the interval" in said and "PPI" not in said and "NS" not in said
    assert "too few labels in c" in fitted(*known).explain(X, np.where(groups == "b", "c", groups))


def test_told_random_a_judge_that_lacks_a_class_still_counts():
    def study(rng):
        truth = rng.choice(["full", "none", "partial"], 1000, p=[0.5, 0.4, 0.1])
        verdicts = np.where(truth == "none", "none", "full")
        return [0.5, 0.4, 0.1], *fitted(verdicts[:150], truth[:150], sampling="random").tally(
            verdicts[150:]
        ).total()

    held, width = coverage(study, 50)
    assert held >= 0.9 and width < 0.15


@no_warnings
@pytest.mark.parametrize("options", [{"method": "PPI"}, {}])
@pytest.mark.parametrize("rare", [0, 1])
def test_a_rare_class_may_draw_one_label_or_none(options, rare):
    rng = default_rng(0)
    truth = np.where(np.arange(1000) < rare, 2, rng.integers(2, size=1000))
    X = rng.normal(2 * np.eye(3)[truth])
    low, high = fitted(X[:80], truth[:80], sampling="random", **options).interval(X[80:])
    assert low[2] < 0.005 and 0.03 < high[2] < 0.1
    for estimator, scores in [("precomputed", X[:, 2]), (None, X)]:
        model = Quantifier(estimator, positive=2, **options).fit(scores[:80], truth[:80], sampling="random")
        assert 0.03 < model.interval(scores[80:])[1] < 0.1
    if rare:
        assert Quantifier(**options).fit(X[:80], truth[:80], sampling="random").predict(X[80:])[2] == approx(
            1 / 80
        )


@pytest.mark.parametrize("scale", [expit, lambda z: 100 * expit(z)], ids=["probabilities", "percentages"])
def test_named_pcc_holds_under_covariate_shift_and_has_no_use_for_the_test_of_fit(scale):
    held = []
    for seed in range(6):
        rng = default_rng(seed)
        known, new = rng.normal(-1, 3, 1500), rng.normal(2.5, 1, 3000)
        model = fitted(scale(known), rng.random(1500) < expit(known), method="PCC")
        with warnings.catch_warnings(action="error"):
            low, high = model.interval(scale(new))
        held.append(low < expit(new).mean() < high < low + 0.15)
    assert all(held)


def test_the_test_of_fit_marks_only_a_count_that_rests_on_label_shift():
    rng = default_rng(0)
    labels = np.arange(600) < 300
    known, odd = rng.normal(2 * labels - 1), rng.normal(0, 0.4, 500)
    with quietly():
        marked = {
            said for said in ANSWERS if fitted(known, labels, [0] * 600, said).tally(odd, [0] * 500).poor_fit
        }
    assert marked == {"by class"}


@pytest.mark.parametrize("name", ["PACC", "PCC", "EM"])
@no_warnings
def test_one_wild_score_does_not_move_a_count(name):
    rng = default_rng(0)
    positives, negatives, batch = (
        rng.normal(1, size=200),
        rng.normal(-1, size=200),
        rng.normal(-0.6, 1.3, 2000),
    )
    count = quantify.METHODS[name]
    expected = approx(count(batch, positives, negatives).prevalence, abs=0.02)
    assert count(batch, np.r_[positives, 5e12], negatives).prevalence == expected
    assert count(batch, positives, np.r_[negatives, 5e12]).prevalence == expected


@pytest.mark.parametrize("learner", [LogisticRegression(), GaussianNB()])
@pytest.mark.parametrize("names", [["ham", "spam"], [0, 1], ["a", "b", "c"]])
def test_a_frozen_estimator_keeps_its_own_classes(learner, names):
    rng = default_rng(0)
    codes = rng.integers(len(names), size=3000)
    X, y = rng.normal(3 * np.eye(3)[codes]), np.array(names)[codes]
    frozen = FrozenEstimator(learner.fit(X[:500], y[:500]))
    batch = X[1000:][(codes[1000:] == 0) | (rng.random(2000) < 0.25)]
    truth = 1 / (1 + 0.25 * (len(names) - 1))
    model = Quantifier(frozen, "AC", positive=names[0]).fit(X[500:1000], y[500:1000])
    assert model.predict(batch) == approx(truth, abs=0.05)


class Arrow:
    """As PyArrow's arrays do, it yields wrappers, and not values."""

    def __init__(self, values):
        self.to_pylist = lambda: list(values)

    def __iter__(self):
        return (object() for _ in self.to_pylist())


def test_groups_may_be_an_arrow_array():
    (X, y, known_groups), (new, groups) = two_groups(default_rng(0))
    assert fitted(X, y, Arrow(known_groups)).by_group(new, Arrow(groups)) == fitted(
        X, y, known_groups
    ).by_group(new, groups)


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (["cost", "food", "food#cost"], {"positive": "cost"}, "hold several"),
        ([0, 1, 999], {"positive": 1}, "999"),
        (["yes", "no", "unsure"], {"positive": "yes"}, "unsure"),
        ([0, 1, pd.NA], {}, "2 is missing"),
        ([["a"], ["a", "b"], ["b"]], {}, "0 is a collection"),
        ([0, 1, 1], {"sampling": "stratified"}, "Choose from: random, by class, by score"),
        ([0, 1, 1], {"sampling": "by score", "method": "AC"}, "Leave out method="),
    ],
)
def test_labels_that_could_be_misread_are_refused(labels, options, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(np.arange(60.0), labels * 20, **options)


def test_a_rare_label_that_is_spelt_almost_like_the_counted_one_is_named():
    labels = ["positive"] * 30 + ["negative"] * 29 + ["negtive"]
    with pytest.warns(EstimateWarning, match="negtive"):
        fitted(np.arange(60.0), labels, positive="negative")


def test_a_group_with_five_positives_does_not_depend_on_how_another_was_labelled():
    verdicts, labels = [1] * 10 + [0] * 50, [1] * 4 + [0] * 6 + [1] + [0] * 49
    answers = []
    for flagged in (30, 270):
        others = [1] * flagged + [0] * (300 - flagged)
        their_labels = [verdict ^ (row % 5 == 0) for row, verdict in enumerate(others)]
        model = Quantifier("precomputed").fit(
            verdicts + others, labels + their_labels, ["A"] * 60 + ["B"] * 300
        )
        answers.append(model.by_group(verdicts * 20, ["A"] * 1200)["A"])
    assert answers[0] == answers[1]


def test_a_group_that_drew_no_positive_borrows_the_error_rates():
    labels, groups = [0] * 30 + [0, 1] * 50, ["A"] * 30 + ["B"] * 100
    _, low, high = Quantifier("precomputed").fit(labels, labels, groups).by_group([0] * 500, ["A"] * 500)["A"]
    assert low == 0 and high < 0.2


def test_an_answer_on_picking_that_cannot_be_used_is_not_passed_over():
    model = Quantifier("precomputed").fit([0, 1] * 50, [0, 1] * 50, [2024] * 100, sampling="random")
    with pytest.warns(EstimateWarning, match="is not used"):
        model.by_group([0, 1] * 50, ["2024"] * 100)
