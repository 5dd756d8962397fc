"""Lesson 07's words and pictures, against the maths; and its causes, by experiment."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import MultinomialNB

import qlib
import qlib.exercises  # defines them all
from qlib import calibrate, metrics
from qlib._checks.arrays import quietly
from qlib.experiments import bennett
from qlib.experiments.bennett import rare_tasks
from qlib.panels.style import GREEN, POSITIVE, RED
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS


def odds_of(name, best_words=None):
    return bennett.log_odds(qlib.load_task(name), best_words)


@cache
def rare_odds(shuffle=None):
    train = rare_tasks()[0].train
    if shuffle is not None:
        train = np.random.default_rng(shuffle).permutation(train)
    return [bennett.log_odds(replace(task, train=train)) for task in rare_tasks()]


def says_and_real(stated, labels, among=True):
    """Of the stories given 10% to 50%: their mean probability, and the share that is positive."""
    stated = np.asarray(stated)
    doubtful = (stated >= 0.1) & (stated < 0.5) & among
    return stated[doubtful].mean(), np.asarray(labels)[doubtful].mean()


def gap(*arguments):
    says, real = says_and_real(*arguments)
    return real - says


@cache
def pooled(method, shuffle=None):
    topics = rare_odds(shuffle)
    stated = [bennett.probabilities(odds, method) for odds in topics]
    return np.array(stated), np.array([odds.test_labels for odds in topics])


def macro_f1(stated, labels):
    return np.mean([metrics.f1(p > 0.5, y) for p, y in zip(stated, labels, strict=True)])


def total_cost(stated, labels, threshold, miss=9):
    return miss * np.sum(labels & (stated <= threshold)) + np.sum(~labels & (stated > threshold))


def test_the_two_cocoa_stories():
    task = qlib.load_task("cocoa")
    odds = odds_of("cocoa")
    fit = calibrate.sigmoid(odds.train, odds.train_labels)
    q = fit(odds.test)
    doubtful = (q >= 0.1) & (q < 0.5)
    assert (doubtful.sum(), odds.test_labels[doubtful].sum(), int(q[doubtful].sum())) == (13, 7, 2)
    headlines = task.texts[~task.train]
    orders = []
    for words, name in [
        ("5,000 tonnes cocoa Tuesday, June 2", "cocoa"),
        ("RPT - EUROPEAN TRADE MAY", "coffee"),
    ]:
        (i,) = [i for i in np.flatnonzero(doubtful) if words in headlines[i]]
        x, length = odds.test[i], odds.test_lengths[i]
        assert qlib.load_task(name).labels[~task.train][i]
        assert f"{name} | {length:.0f} | {x:.0f} | {q[i]:.0%} |" in prose("07")
        orders.append((x, x / length**0.5))
    short, long = orders
    assert short[0] < long[0] and short[1] > long[1]


def test_the_sums_by_hand():
    assert EXERCISES["bayes_rule"].solution(0.3, 0.05, 0.1) == approx(6 / (6 + 9)) == 0.4
    let_through, blocked = 0.9 * 1, 0.01 * 50
    assert EXERCISES["expected_cost"].solution(np.array([0.9, 0.99]), 50, 1) == approx(let_through + blocked)


def test_switching_off_each_cause():
    block = TryIt("07", 1)
    lengths = rare_odds()[0].test_lengths
    overall = says_and_real(*pooled("sigmoid"))
    short = says_and_real(*pooled("sigmoid"), lengths <= 50)
    block.says(1, "says {:.0%} on average, and {:.0%}".format(*overall))
    assert gap(*pooled("sigmoid"), lengths <= 50) > gap(*pooled("sigmoid"), lengths > 50)
    points = [100 * gap(*pooled("sigmoid", shuffle)) for shuffle in (None, 0)]
    block.says(2, "from {:.0f} points to {:.0f}".format(*points))
    is_short = rare_odds(0)[0].test_lengths <= 50
    assert gap(*pooled("sigmoid", 0), is_short) > 4 * gap(*pooled("sigmoid", 0), ~is_short)
    block.says(3)
    for cure in ("root-length", "isotonic"):
        assert abs(gap(*pooled(cure, 0))) < 0.06 and gap(*pooled(cure)) > 0.15

    (panel,) = block.panels(1)
    assert (drawn(panel, "stated")[1][0], drawn(panel, "real")[1][0]) == approx(short)
    assert [written(panel, 1)[f"{share:.0%}"] for share in short] == [GREEN, POSITIVE]
    stated, labels = pooled("sigmoid")
    second_bin = (stated >= 0.1) & (stated < 0.2)
    assert drawn(panel, "reliability")[:, 1] == approx([stated[second_bin].mean(), labels[second_bin].mean()])
    assert f"and {says_and_real(*pooled('root-length', 0))[1]:.0%} of" in block.panels(3)[0].sentence


@pytest.mark.slow
@pytest.mark.parametrize(
    "shuffle", [1, 2, 9]
)  # of shuffles 1 to 9, the last two leave the widest and narrowest gaps
def test_the_causes_are_no_accident_of_one_shuffle(shuffle):
    assert 0.09 < gap(*pooled("sigmoid", shuffle)) < 0.22
    is_short = rare_odds(shuffle)[0].test_lengths <= 50
    assert gap(*pooled("sigmoid", shuffle), is_short) > gap(*pooled("sigmoid", shuffle), ~is_short)
    for cure in ("root-length", "isotonic"):
        for among in (True, is_short):  # so the cure is no cancelling of short against long
            left = gap(*pooled(cure, shuffle), among)
            assert abs(left) < gap(*pooled("sigmoid", shuffle), among) / 2


def test_underconfidence_is_the_rule_for_rare_topics():
    stated, labels = pooled("sigmoid")
    doubtful = (stated >= 0.1) & (stated < 0.5)
    surplus = np.sum(doubtful * (labels - stated), axis=1)[doubtful.any(axis=1)]
    assert np.mean(surplus > 0) > 0.9


def test_short_stories_pay_for_long_ones():
    """Time plays no part here: each curve is judged on the stories that it was fitted to."""
    short = rare_odds()[0].train_lengths <= 60
    topics = [odds for odds in rare_odds() if odds.train_labels[short].sum() > 2]
    shared = [calibrate.sigmoid(odds.train, odds.train_labels) for odds in topics]
    own = [calibrate.sigmoid(odds.train[short], odds.train_labels[short]) for odds in topics]
    assert np.median([ours.A / theirs.A for ours, theirs in zip(own, shared, strict=True)]) > 2
    labels = [odds.train_labels[short] for odds in topics]
    gaps = [
        gap([f(o.train[short]) for f, o in zip(fits, topics, strict=True)], labels) for fits in (shared, own)
    ]
    assert gaps[0] > 3 * gaps[1]


def test_dividing_by_the_length_itself_does_about_as_well_but_overdoes_it():
    twice = [bennett.probabilities(bennett.per_root_length(odds), "root-length") for odds in rare_odds()]
    stated, labels = pooled("root-length")
    assert metrics.mse(np.ravel(twice), labels.ravel()) == approx(
        metrics.mse(stated.ravel(), labels.ravel()), 0.02
    )
    lengths = rare_odds()[0].test_lengths
    assert gap(twice, labels, lengths > 100) > 2 * gap(twice, labels, lengths <= 50)


def test_labels_from_the_new_period_cure_the_shift():
    topics = [bennett.per_root_length(odds) for odds in rare_odds()]
    topics = [odds for odds in topics if odds.test_labels[::2].any()]
    with quietly():
        stated = [
            calibrate.sigmoid(odds.test[::2], odds.test_labels[::2])(odds.test[1::2]) for odds in topics
        ]
    assert abs(gap(stated, [odds.test_labels[1::2] for odds in topics])) < gap(*pooled("root-length")) / 2


def test_the_threshold_from_costs():
    block = TryIt("07", 2)
    stated, labels = pooled("sigmoid")
    percents = np.geomspace(0.01, 0.5, 100)
    best = min(percents, key=lambda threshold: total_cost(stated, labels, threshold))
    at_rule, at_half, raw = (
        total_cost(stated, labels, 0.1),
        total_cost(stated, labels, 0.5),
        total_cost(*pooled("raw"), 0.5),
    )
    block.says(1)
    assert best < 0.05 and raw < at_rule < at_half
    (panel,) = block.panels(1)
    nothing = 9 * labels.sum()
    assert drawn(panel, "marked") == approx(np.array([[0.1, 0.5], [at_rule / nothing, at_half / nothing]]))
    assert drawn(panel, "raw")[1] == approx(raw / nothing) and written(panel)["raw"] == RED
    assert drawn(panel, "lowest")[1] == approx(np.nanmin(drawn(panel, "cost")[1]))
    for threshold, height in drawn(panel, "cost").T[10::25]:
        assert height == approx(total_cost(stated, labels, threshold) / nothing)

    cured = bennett.rare_topics("root-length", None, 10).stated
    block.says(2, f"from {at_rule:,} to {total_cost(cured, labels, 0.1):,}")
    for miss in (1, 9, 49):
        for eager in (pooled("raw")[0], bennett.rare_topics("raw", None, 10).stated):
            assert total_cost(cured, labels, 1 / (1 + miss), miss) < total_cost(eager, labels, 0.5, miss)
    without_one_part = [
        (pooled("root-length")[0], 0.1),
        (bennett.rare_topics("sigmoid", None, 10).stated, 0.1),
        (cured, 0.5),
    ]
    assert all(
        total_cost(p, labels, cut) > 1.3 * total_cost(cured, labels, 0.1) for p, cut in without_one_part
    )


def test_the_best_threshold_in_hindsight_is_never_dearer_than_the_rule():
    panel = qlib.explore.costs()
    panel.set(method="isotonic", shuffled=True, miss=4)  # here the rule beats its neighbours on the curve
    assert drawn(panel, "lowest")[1] == approx(drawn(panel, "marked")[1].min())


def test_scikit_learn_calibrates_naive_bayess_probabilities():
    task = qlib.load_task("earn")
    counts, y = task.counts[task.train], task.labels[task.train]
    model = MultinomialNB().fit(counts, y)
    theirs = CalibratedClassifierCV(FrozenEstimator(model)).fit(counts, y).predict_proba(counts)[:, 1]
    p = model.predict_proba(counts)[:, 1]
    with pytest.warns(qlib.EstimateWarning, match="wants log-odds"):
        assert calibrate.sigmoid(p, y)(p) == approx(theirs, abs=1e-3)
    earn = odds_of("earn")
    wrong_curve = calibrate.curves.platt_scaling(expit(earn.train), earn.train_labels)
    forecasts = expit(earn.test), wrong_curve(expit(earn.test)), bennett.probabilities(earn, "sigmoid")
    raw, wrong, right = (metrics.mse(p, earn.test_labels) for p in forecasts)
    assert raw - wrong < (raw - right) / 4


def test_the_bet():
    raw, plain, cured = (macro_f1(*pooled(name)) for name in ("raw", "sigmoid", "root-length"))
    question = QUESTIONS["rare-topics"]
    assert f"F1 from {raw:.2f} to {plain:.2f}" in question["ask"]
    assert f"{len(rare_tasks())} **rare" in prose("07") and f"lifts macro F1 to {cured:.2f}" in prose("07")
    assert (cured - plain) / (raw - plain) == approx(1 / 4, abs=0.03)
    assert "about {:.0%}, {:.0%} of".format(*says_and_real(*pooled("sigmoid"))) in question["choices"][0][1]


def test_the_sigmoid_raises_the_svms_f1_by_raising_its_recall():
    source = {cell.id: cell.source for cell in cells("07")}
    names = {}
    exec(source["72c5d3b2"], names)
    exec(source["07-task"], names)
    exec(source["07-svm-code"], names)
    before, after = np.mean(names["f1s"], axis=0)
    assert after > before + 0.05
    exec(source["07-svm-code"].replace("metrics.f1", "(lambda flags, truth: flags[truth].mean())"), names)
    before, after = np.mean(names["f1s"], axis=0)
    assert before < 0.5 and after > before + 0.1
