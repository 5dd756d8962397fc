"""Lesson 08 says what the maths says, and its panels draw it."""

from dataclasses import replace

import numpy as np
import pytest
from lesson_tools import TryIt, drawn, prose, written
from scipy.stats import binom

import qlib
from qlib import calibrate, explore, metrics, quantify
from qlib.exercises import lesson08 as solutions
from qlib.experiments import bennett
from qlib.explore.plots.methods import look

TASK = qlib.load_task("subjectivity")


def calibrated(seed=None):
    """The lesson's own split, or the same sentences dealt out afresh."""
    task = TASK if seed is None else replace(TASK, train=np.random.default_rng(seed).permutation(TASK.train))
    odds = bennett.log_odds(task)
    return odds, calibrate.sigmoid(odds.train, odds.train_labels)


def held_out(odds):
    return odds.train[odds.train_labels], odds.train[~odds.train_labels]


def forecasts(prevalence):
    odds, repair = calibrated()
    batch = odds.batch(prevalence)
    return repair(batch.scores), batch.labels


def em(q, old=0.5):
    return quantify.expectation_maximization(q, old).prevalence


def bulge(q, labels):
    """How much more often the items given 10% to 90% are positive than their probabilities say."""
    return np.mean((labels - q)[abs(q - 0.5) < 0.4])


@pytest.mark.parametrize("seed", [None, *range(7)])
def test_the_lessons_claims_hold_however_the_sentences_are_dealt(seed):
    odds, repair = calibrated(seed)
    old = odds.train_labels.mean()
    assert metrics.expected_calibration_error(repair(odds.test), odds.test_labels) < 0.025

    scores, labels = odds.batch(0.1)
    q = repair(scores)
    assert abs(em(q, old) - 0.1) < abs(em(qlib.posterior(scores), old) - 0.1) / 2
    corrected = quantify.shift_prior(q, old, em(q, old))
    assert metrics.log_loss(corrected, labels) < 0.7 * metrics.log_loss(q, labels)

    kept = np.random.default_rng(0).random(len(odds.test)) < repair(odds.test)
    found = [quantify.METHODS[name](odds.test[kept], *held_out(odds)) for name in ("PCC", "PACC", "EM")]
    pcc, *repairs = (fit.prevalence - odds.test_labels[kept].mean() for fit in found)
    assert abs(pcc) < 0.03 and min(repairs) > 0.1


def test_the_prediction_and_the_bend():
    block = TryIt("08", 1)
    assert f"on {np.sum(TASK.train & TASK.labels):,} sentences of each kind" in prose("08")
    (even, even_labels), (rare, rare_labels), (common, common_labels) = map(forecasts, (0.5, 0.1, 0.9))
    doubtful = abs(even - 0.5) < 0.1
    block.says(1, f"the {doubtful.sum()} sentences", f"{even_labels[doubtful].sum()} are")
    doubtful = abs(rare - 0.5) < 0.1
    assert rare_labels[doubtful].mean() == pytest.approx(0.1, abs=0.05)
    assert bulge(rare, rare_labels) < -0.15 < 0.15 < bulge(common, common_labels)
    block.says(2, f"{doubtful.sum()} sentences get", f"only {rare_labels[doubtful].sum()} of them")
    block.says(3, f"It says {rare.mean():.0%} and {common.mean():.0%}")


def test_em_step_by_step():
    block = TryIt("08", 2)
    q, _ = forecasts(0.9)
    raw = qlib.posterior(calibrated()[0].batch(0.1).scores)
    block.says(1, f"PCC's {q.mean():.1%}")
    block.says(2, f"settles at {em(q):.1%}")
    block.says(3, f"settles at {em(raw):.1%}", f"reached {em(forecasts(0.1)[0]):.1%}")
    (panel,) = block.panels(2)
    assert f"50% → {em(q):.0%}" in panel.shown.passage
    assert drawn(panel, "guesses")[1][:5] == pytest.approx(quantify.expectation_maximization(q, 0.5).path[:5])


def test_raw_em_stops_short_because_its_mistakes_are_too_sure():
    odds, repair = calibrated()
    scores, labels = odds.batch(0.1)

    def plots_still_flagged(q):
        return np.sum(quantify.shift_prior(q, 0.5, 0.1)[~labels] > 0.5)

    assert plots_still_flagged(qlib.posterior(scores)) > 2 * plots_still_flagged(repair(scores))
    only_softened = qlib.posterior(-repair.A * scores)  # the same decisions, stated less surely
    assert abs(em(only_softened) - 0.1) < abs(em(qlib.posterior(scores)) - 0.1) / 2


def test_feeding_the_count_back():
    block = TryIt("08", 3)
    q, labels = forecasts(0.1)
    fed = quantify.shift_prior(q, 0.5, em(q))
    block.says(1, f"from {metrics.log_loss(q, labels):.3f} to {metrics.log_loss(fed, labels):.3f}")
    assert abs(bulge(fed, labels)) < abs(bulge(q, labels)) / 4
    assert f"Log loss is {metrics.log_loss(fed, labels):.3f}" in block.panels(1)[1].sentence


def test_pcc_fails_if_the_editor_goes_by_something_that_the_probabilities_miss():
    odds, repair = calibrated()
    has_dash = np.array(["--" in text.split() for text in TASK.texts[~TASK.train]])
    assert TASK.split_words("funny -- and sad !") == TASK.split_words("funny and sad")
    assert odds.test_labels[has_dash].mean() > repair(odds.test)[has_dash].mean() + 0.08


def test_pcc_fails_if_the_editors_pile_has_another_mix():
    q, labels = forecasts(0.2)
    kept = np.random.default_rng(0).random(len(q)) < q
    assert q[kept].mean() > labels[kept].mean() + 0.08


def test_prior_shift_draws_each_method_against_the_truth():
    panel = explore.prior_shift().set(prevalence=0.9, repairs=True)
    odds, _ = calibrated()
    for name in ("PCC", "PACC", "EM"):
        x, y = drawn(panel, name, axes=1)
        for place in (5, 45):
            batch = odds.batch(x[place]).scores
            assert y[place] == pytest.approx(quantify.METHODS[name](batch, *held_out(odds)).prevalence)
        assert drawn(panel, f"{name} now").ravel() == pytest.approx([0.9, y[45]])
        assert look(name)[0] in [colour for text, colour in written(panel, 1).items() if text.endswith(name)]


def test_prior_shift_draws_the_batchs_own_reliability():
    bins = metrics.reliability(*forecasts(0.1), bins=5)
    x, y = drawn(explore.prior_shift().set(prevalence=0.1), "reliability", axes=0)
    assert x == pytest.approx(bins.predicted) and y == pytest.approx(bins.observed)


def test_batches_are_nested_and_the_sentences_shown_are_the_ones_scored():
    odds, _ = calibrated()
    rows = np.flatnonzero(~TASK.train)[odds.batch_rows(0.3)]
    assert bennett.fit_naive_bayes(TASK).log_odds(TASK.counts[rows]) == pytest.approx(odds.batch(0.3).scores)
    assert TASK.labels[rows].mean() == 0.3
    assert len(np.setdiff1d(odds.batch_rows(0.4), odds.batch_rows(0.3))) == len(rows) / 10


def test_the_exercises_agree_with_their_examples():
    assert solutions.risk_in_town(0.75, 200, 200, 0.1) == pytest.approx(0.25)
    assert solutions.spam_count(np.repeat([0.75, 0.25], [120, 280]), 0.625, 0.375) == pytest.approx(40)
    assert solutions.new_threshold(0.2, 0.1) == pytest.approx(0.69, abs=0.005)
    assert solutions.new_threshold(0.2, 0.1) == pytest.approx(quantify.shift_prior([0.5], 0.1, 0.2)[0])


def test_the_two_bins():
    text = prose("08")
    for opinions, plots, names in [(200, 200, ("high", "low")), (40, 360, ("75%", "25%"))]:
        for name, rate in zip(names, (3 / 4, 1 / 4), strict=True):
            hits, strays = opinions * rate, plots * (1 - rate)
            assert f"{name} | {hits:.0f} | {strays:.0f} | **{hits / (hits + strays):.0%}** |" in text
    stated = np.repeat([0.75, 0.25], [30 + 90, 10 + 270])
    assert f"= {stated.sum():.0f} opinions" in text and f"averages {stated.mean():.0%}" in text
    on_opinions, on_plots = (np.average([0.75, 0.25], weights=weights) for weights in ([3, 1], [1, 3]))
    assert f"{on_opinions:.1%}, and plot sentences {on_plots:.1%}" in text
    assert quantify.adjust(stated.mean(), on_opinions, on_plots) == pytest.approx(0.1)
    assert f"= {150 * 0.1 / 0.5:.0f} | 50 × 1.8 = {50 * 0.9 / 0.5:.0f} |" in text
    path = quantify.expectation_maximization(stated, 0.5).path
    for step in (0, 1, 2, 50):
        high, low = quantify.shift_prior([0.75, 0.25], 0.5, path[step])
        assert f"| {step} | {path[step]:.0%} | {high:.0%} | {low:.0%} | {path[step + 1]:.0%} |" in text


def test_the_editors_bins():
    for stated, opinions, plots in [(0.75, 300, 100), (0.25, 100, 300)]:
        kept = f"{stated * opinions:.0f} of {opinions} | {stated * plots:.0f} of {plots}"
        assert f"{stated:.0%} | {kept} | **{opinions / (opinions + plots):.0%}** |" in prose("08")


def test_the_likelihood_of_the_two_bins():
    grid = np.arange(101) / 100
    likelihood = binom.pmf(120, 400, 0.75 * grid + 0.25 * (1 - grid))
    assert likelihood.argmax() == 10 and likelihood[20] / likelihood[10] == pytest.approx(0.1, abs=0.01)
    for percent in (0, 20, 50):
        row = f"| {3 * percent} + {100 - percent} | {100 + 2 * percent} | {likelihood[percent]:.1%} |"
        assert row in prose("08")


@pytest.mark.parametrize("prevalence", [0.1, 0.9])
def test_every_step_of_em_climbs_the_likelihood_to_its_one_peak(prevalence):
    q, _ = forecasts(prevalence)

    def log_likelihood(p):
        return np.log(np.outer(p, q) / 0.5 + np.outer(1 - p, 1 - q) / 0.5).mean(axis=1)

    path = quantify.expectation_maximization(q, 0.5).path
    grid = np.arange(1, 1000) / 1000
    curve = log_likelihood(grid)
    assert np.all(np.diff(curve, 2) < 0) and np.all(np.diff(log_likelihood(path[:8])) > 0)
    assert grid[curve.argmax()] == pytest.approx(em(q), abs=0.001)
