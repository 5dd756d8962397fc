"""Lesson 06's words and pictures, against the maths."""

from functools import cache

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

import qlib
import qlib.exercises  # defines them all
from qlib import calibrate, explore, metrics
from qlib.calibrate.curves import Sigmoid, platt_targets
from qlib.experiments import bennett
from qlib.explore.lesson06 import SLOPES
from qlib.panels.style import GREEN
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS


@cache
def topic(name):
    """Its log-odds, its sigmoid, and the test stories' probabilities before and after."""
    odds = bennett.log_odds(qlib.load_task(name))
    fit = calibrate.sigmoid(odds.train, odds.train_labels)
    return odds, fit, expit(odds.test), fit(odds.test)


def minus(text):
    return text.replace("-", "−")


def assert_diagram(panel, axes, p, y):
    """Well-filled bins are drawn as they are, and the thin ones pooled between them."""
    real, stated = calibration_curve(y, p, n_bins=10)
    counts = np.histogram(p, np.arange(11) / 10)[0]
    filled = counts[counts > 0] >= 20
    dots = drawn(panel, "reliability", axes).T
    for dot in zip(stated[filled], real[filled], strict=True):
        assert np.isclose(dots, dot).all(axis=1).any()
    assert f"n = {counts[0]:,}" in written(panel, axes)


def bill(q, y, false_alarm=9, miss=1):
    is_sent = q > false_alarm / (false_alarm + miss)
    return false_alarm * np.sum(is_sent & ~y) + miss * np.sum(~is_sent & y)


def test_log_loss_by_hand():
    y, said = [1, 1, 1, 1, 0], np.array([0.6, 0.8, 0.99])
    low, true, high = (f"{metrics.log_loss([q] * 5, y):.2f}" for q in said)
    assert f"| log loss | {low} | **{true}** | {high} |" in prose("06")
    for given in (said, 1 - said):
        assert "| {:.2f} | {:.2f} | {:.2f} |".format(*-np.log(given)) in prose("06")
    assert min(np.arange(1, 100) / 100, key=lambda q: metrics.log_loss([q] * 5, y)) == 0.8


def test_the_bills():
    odds, _, raw, q = topic("earn")
    y, question = odds.test_labels, QUESTIONS["the-bill"]
    assert f"about £{np.minimum(9 * (1 - raw), raw).sum():.0f}" in question["ask"]
    reasons = [reason for _, reason in question["choices"]]
    assert all(f"£{bill(raw, y)}" in reason for reason in reasons)
    assert f"{np.sum((raw > 0.9) != y)}" in reasons[1]
    assert (
        f"{np.sum(raw[~y] > 0.9)} wrong" in reasons[2] and np.sum(raw[~y] > 0.99) > np.sum(raw[~y] > 0.9) / 2
    )
    assert bill(q, y) / bill(raw, y) == approx(1 / 4, abs=0.02)
    just_above = (q > 0.1) & (q < 0.3)
    assert bill(q, y, 1, 9) > bill(raw, y, 1, 9) and y[just_above].mean() < 0.1
    assert f"every story {odds.train_labels.mean():.0%}, and {y.mean():.0%}" in prose("06")


def test_the_opening_story():
    task = qlib.load_task("earn")
    odds, _, raw, _ = topic("earn")
    (i,) = np.flatnonzero(task.texts[~task.train] == "UNILEVER SEEKS BUYER FOR STAUFFER CHEMICAL")
    assert raw[i] > 0.99 and not odds.test_labels[i]


def test_the_spam_filters_example():
    assert EXERCISES["expected_cost"].solution(np.array([0.9, 0.99]), 50, 1) == approx(1.4)


def test_running_the_sigmoid_backwards():
    half, sure = (EXERCISES["log_odds_needed"].solution(-0.1, 1, q) for q in (0.5, 0.99))
    assert Sigmoid(-0.1, 1)(np.array([half, sure])) == approx([0.5, 0.99])
    assert f"log-odds of {sure:.0f} to reach 99%" in prose("06")
    assert f"or {Sigmoid(-0.1, 1)(np.array([20]))[0]:.0%}." in prose("06")


def test_ordinary_scores_flatter_the_model():
    odds, fit, _, _ = topic("earn")
    model = bennett.fit_naive_bayes(qlib.load_task("earn"))
    flattered = calibrate.sigmoid(model.log_odds(model.counts), odds.train_labels)
    assert flattered.A / fit.A > 1.3


def test_her_own_diagram():
    odds, _, raw, _ = topic("earn")
    x, y = odds.test, odds.test_labels
    names = {"np": np, "qlib": qlib, "explore": explore, "x_test": x, "y_test": y}
    for cell in cells("06"):
        if cell.source.startswith(("def bill", "def draw_reliability", "def my_diagram")):
            exec(cell.source.replace("explore.live", "panel = explore.live"), names)
    assert names["panel"].sentence == f"The bill is £{bill(raw, y)}."
    for scale in np.arange(1, 21) / 20:
        p = expit(scale * x)
        near_half = abs(p - 0.5) < 0.2
        assert y[near_half].mean() < p[near_half].mean() - 0.25
    block, both = TryIt("06", 1), expit(0.2 * (x - 9))
    block.says(1, f"0.1 cuts the bill from £{bill(raw, y)} to £{bill(expit(0.1 * x), y)}")
    block.says(2, "0.2 and a shift of 9", f"£{bill(both, y)}", "pass 90%", "stated 50%")
    near_half = abs(both - 0.5) < 0.2
    assert y[near_half].mean() == approx(both[near_half].mean(), abs=0.1)


def test_fitting_by_hand():
    block = TryIt("06", "sigmoid_by_hand")
    odds, fit, _, _ = topic("earn")
    slope = min(SLOPES, key=lambda A: metrics.log_loss(Sigmoid(A, 0)(odds.train), odds.train_labels))
    stated, real = drawn(explore.sigmoid_by_hand().set(A=slope), "reliability")
    assert np.all((stated - real)[2:7] > 0.15)
    block.says(1)
    block.says(2, minus(f"A = {fit.A:.3f} and B = {fit.B:.2f}"))
    assert round(-1 / fit.A) == 9
    (panel,) = block.panels(2)
    x, height = drawn(panel, "yours")
    assert height == approx(expit(0.12 * x - 1)) and drawn(panel, "fit")[1] == approx(fit(x))
    assert written(panel)["your sigmoid"] == GREEN
    assert_diagram(panel, 1, expit(0.12 * odds.train - 1), odds.train_labels)
    for middle, share in drawn(panel, "observed").T:
        assert share == approx(odds.train_labels[abs(odds.train - middle) < 2.5].mean())


def test_the_two_fits_differ_by_platts_targets():
    odds, fit, _, _ = topic("earn")
    x = odds.train

    def best_for(targets):
        def loss(numbers):
            z = numbers[0] * x + numbers[1]
            return np.mean(np.logaddexp(0, -z) + targets * z)

        return minimize(loss, [-0.1, 1], method="Nelder-Mead", tol=1e-9).x

    assert best_for(platt_targets(odds.train_labels)) == approx([fit.A, fit.B], rel=1e-3)
    assert best_for(odds.train_labels) != approx([fit.A, fit.B], rel=5e-3)


def test_the_reliability_diagrams_before_and_after():
    block = TryIt("06", "calibration")
    odds, _, raw, q = topic("earn")
    y = odds.test_labels
    block.says(1, f"nearly 100% and delivers {y[raw > 0.9].mean():.0%}")
    block.says(2, f"from {metrics.log_loss(raw, y):.2f} to {metrics.log_loss(q, y):.2f}")
    doubtful = (q >= 0.1) & (q < 0.5)
    assert y[doubtful].mean() < q[doubtful].mean() / 2
    (panel,) = block.panels(1)
    assert_diagram(panel, 0, raw, y)
    assert_diagram(panel, 1, q, y)
    one_word = bennett.log_odds_after(qlib.load_task("earn"), 1)
    block.says(3, minus(f"is {calibrate.sigmoid(one_word.train, one_word.train_labels).A:.2f}"))


def test_one_fixed_sigmoid_slows_saturation_and_does_not_end_it():
    block = TryIt("06", "before_and_after")
    odds, fit, raw, q = topic("earn")
    y = odds.test_labels
    ten, twenty = (bennett.log_odds_after(qlib.load_task("earn"), words).test for words in (10, 20))

    def sure(p):
        return (p < 0.01) | (p > 0.99)

    block.says(1, f"99% sure of {sure(expit(twenty)).mean():.0%}", f"only {sure(fit(twenty)).mean():.0%}")
    before, after = (np.sum(sure(p) & ((p > 0.5) != y)) for p in (raw, q))
    block.says(2, f"{sure(q).mean():.0%} of the", f"wrong {after} times", f"is {before} times")
    says, right = np.maximum(fit(ten), 1 - fit(ten)).mean(), np.mean((fit(ten) > 0.5) == y)
    block.says(3, f"says {says:.0%}", f"right on {right:.0%}")
    assert {f"says {says:.1%}", f"right {right:.1%}"} <= set(written(block.panels(3)[0], 1))

    assert (
        round(-fit.B / fit.A) == 9 and fit(bennett.log_odds_after(qlib.load_task("earn"), 1).test).max() < 0.5
    )
    errors = np.minimum(q, 1 - q) - ((q > 0.5) != y)  # expected, less made
    assert errors[odds.test_lengths < 60].sum() > 0 > errors[odds.test_lengths > 120].sum()


def test_the_same_dots_are_drawn_at_every_length_and_the_sure_mistakes_are_crossed():
    def dots(panel, gid):
        marks = [line for line in panel.screen.axes[0].lines if line.get_gid() == gid]
        return [line.get_xydata() for line in marks]

    short, whole = (explore.before_and_after().set(words=words) for words in (3, "all"))
    for early, late in zip(dots(short, "positives"), dots(whole, "positives"), strict=True):
        assert early[:, 1] == approx(late[:, 1]) and early[:, 0].mean() < late[:, 0].mean()
    raw, repaired = dots(whole, "sure and wrong")
    assert len(raw) > len(repaired) and np.all(abs(raw[:, 0] - 0.5) > 0.5)


def test_corn_is_underconfident():
    odds, _, raw, q = topic("corn")
    y = odds.test_labels
    doubtful = (q >= 0.1) & (q < 0.5)
    assert metrics.log_loss(q, y) < metrics.log_loss(raw, y) / 10
    block = TryIt("06", 5)
    before, after = (np.mean(p[y] > 0.5) for p in (raw, q))
    block.says(1, f"recall falls from {before:.0%} to {after:.0%}")
    assert y[q > 0.5].mean() > y[raw > 0.5].mean() and np.mean(q < 0.1) > 0.95
    question = QUESTIONS["corn"]
    assert f"{doubtful.sum()} test stories" in question["ask"]
    assert f"average is {q[doubtful].mean():.0%}" in question["ask"]
    assert f"It is {y[doubtful].mean():.0%}" in question["choices"][question["right"] - 1][1]
    (panel,) = block.panels(1)
    assert_diagram(panel, 1, q, y)
    assert f"precision {y[q > 0.5].mean():.0%} and recall {after:.0%}" in panel.sentence
    lost, false_alarms = y & (raw > 0.5) & (q < 0.5), ~y & (raw > 0.5)
    assert -np.log(q[lost]).mean() < odds.test[false_alarms].mean() / 5


@pytest.mark.parametrize("name", ["sigmoid_by_hand", "calibration", "calibrators"])
def test_a_column_of_ones_own_scores(name):
    labels = np.arange(300) % 2 == 1
    task = qlib.own_task(np.random.default_rng(0).normal(2 * labels - 1), labels, positive=True)
    stated, real = drawn(getattr(explore, name)(task), "reliability", 1)
    assert real[-1] > 0.8 and stated[-1] > 0.8


def test_the_same_sigmoid_raises_an_svms_recall_on_corn():
    task = qlib.load_task("corn")
    vectors = TfidfTransformer().fit(task.counts[task.train]).transform(task.counts)
    svm, known = LinearSVC(random_state=0), task.labels[task.train]
    held_out = cross_val_predict(svm, vectors[task.train], known, cv=3, method="decision_function")
    scores = svm.fit(vectors[task.train], known).decision_function(vectors[~task.train & task.labels])
    assert np.sum(calibrate.sigmoid(held_out, known)(scores) > 0.5) > np.sum(scores > 0)
