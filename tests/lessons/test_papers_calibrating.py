"""What papers.ipynb says of Bennett's figures, results and proposals, against the maths."""

import re

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx
from scipy.special import expit
from scipy.stats import laplace
from sklearn.metrics import average_precision_score
from test_lesson06 import assert_diagram, topic
from test_lesson07 import gap, odds_of, pooled, rare_odds, says_and_real, total_cost

import qlib
from qlib import calibrate, explore, metrics
from qlib.calibrate._logistic import logistic_fit
from qlib.experiments import bennett
from qlib.experiments.bennett import rare_tasks
from qlib.panels.style import GREEN, NEGATIVE, POSITIVE, RED


def test_figure_1():
    odds = odds_of("earn")
    assert f"{len(odds.train):,} stories, and is tested on {len(odds.test):,}" in prose("papers")
    p = expit(odds.test)
    panel = explore.bennett_figure(1)
    assert written(panel, 0)["negatives"] == NEGATIVE and written(panel, 0)["positives"] == POSITIVE
    x, y = drawn(panel, "positives", 0)
    assert y[x == 1].max() == approx(np.mean(p[odds.test_labels] > 0.9))
    x, y = drawn(panel, "negatives", 0)
    assert y[x == 0].min() == approx(-np.mean(p[~odds.test_labels] < 0.1))


def test_even_true_probabilities_show_some_calibration_error():
    *_, q = topic("earn")
    outcomes = np.random.default_rng(0).random((20, len(q))) < q
    by_luck = np.mean([metrics.isotonic_parts(q, y).calibration for y in outcomes])
    assert by_luck == approx(0.0015, abs=0.0002) and "would show about 0.0015" in prose("papers")


def test_figure_3_shows_an_s_to_the_right_of_the_cliff():
    panel = explore.bennett_figure(3)
    for axes, name in enumerate(["earn", "corn"]):
        odds, _, _, _ = topic(name)
        sure = odds.train_labels[(odds.train > np.log(99)) & (odds.train < np.log(9999))]
        assert f"{name}, {sure.sum()} of the {len(sure)} documents" in panel.sentence
        x, share = drawn(panel, "observed", axes)
        on_the_slope = x[(share > 0.1) & (share < 0.9)]
        assert len(on_the_slope) >= 4 and on_the_slope.min() > 0


def test_two_gaussians_give_the_formulas_for_a_and_b():
    rng = np.random.default_rng(0)
    y = rng.random(50_000) < 0.3
    fit = calibrate.sigmoid(rng.normal(np.where(y, 30, -20), 25), y)
    expected = (-20 - 30) / 25**2, (30**2 - 20**2) / (2 * 25**2) + np.log(0.7 / 0.3)
    assert approx(expected, rel=0.03) == (fit.A, fit.B)


def test_the_sigmoid_removes_calibration_error_only_whatever_ten_bins_say():
    odds, _, raw, q = topic("earn")
    y = odds.test_labels
    before, after = metrics.isotonic_parts(raw, y), metrics.isotonic_parts(q, y)
    assert after.refinement == approx(before.refinement, rel=1e-4)
    assert after.calibration / before.calibration == approx(1 / 5, abs=0.02)
    binned = [metrics.brier_parts(p, y).refinement for p in (raw, q)]
    assert "refinement from {:.4f} to {:.4f}".format(*binned) in prose("papers")
    assert np.mean(abs(raw - 0.5) > 0.4) > 0.95
    assert metrics.brier_parts(q, y, bins=1).refinement > 10 * binned[1]


def test_all_90_topics():
    block = TryIt("papers", "topics")
    raw, new, constant = bennett.topic_table(["raw", "sigmoid", "constant"]).values()
    assert f"raw naive Bayes on {np.sum(constant.mse < raw.mse)} topics" in prose("papers")
    odds, _, before, after = topic("corn")
    y = odds.test_labels
    block.says(1, "10 to 99 training", f"from {np.sum(before > 0.5)} to {np.sum(after > 0.5)}")
    sizes = raw.training_positives[new.f1 - raw.f1 < -0.2]
    assert np.mean((sizes >= 10) & (sizes < 100)) > 0.8
    block.says(2)
    positives = sum(
        qlib.load_task(name).labels[~qlib.load_task(name).train].sum() for name in qlib.reuters_topics()
    )
    false_alarms = [r.flagged.sum() - r.micro_f1 * (r.flagged.sum() + positives) / 2 for r in (raw, new)]
    assert false_alarms[0] - false_alarms[1] > 2000

    (panel,) = block.panels(1)
    assert drawn(panel, "topics", 0) == approx(np.array([raw.training_positives, new.mse / raw.mse]))
    gain = metrics.f1(after > 0.5, y) - metrics.f1(before > 0.5, y)
    assert drawn(panel, "chosen", 1).ravel() == approx([odds.train_labels.sum(), gain])

    rows = [f"| {np.sum(new.mse < raw.mse)} of 90 |"]
    rows += [f"macro F1 | {raw.f1.mean():.2f} → {new.f1.mean():.2f}"]
    rows += [f"micro F1 | {raw.micro_f1:.2f} → {new.micro_f1:.2f}"]
    for i, name in enumerate(qlib.reuters_topics()[:2]):
        rows += [f"{name.replace('acq', 'acq (takeovers)')}: MSE | {raw.mse[i]:.3f} → {new.mse[i]:.3f}"]
        rows += [f"{name}: F1 | {raw.f1[i]:.3f} → {new.f1[i]:.3f}"]
    assert [row for row in rows if row not in prose("papers")] == []


def test_figures_2_to_4_draw_the_maths():
    odds, fit, _, _ = topic("corn")
    x, height = drawn(explore.bennett_figure(2), "negatives", 1)
    counts, edges = np.histogram(odds.train[~odds.train_labels], 60, (x.min(), x.max()))
    assert height.min() == approx(-counts.max() / np.sum(~odds.train_labels))
    assert x[height.argmin()] == approx(edges[counts.argmax()])
    panel = explore.bennett_figure(4)
    x, height = drawn(panel, "sigmoid", 1)
    assert height == approx(fit(x)) and drawn(panel, "raw", 1)[1] == approx(expit(x))
    assert (written(panel, 1)["naive Bayes says"], written(panel, 1)["the sigmoid"]) == (RED, GREEN)


@pytest.mark.parametrize("number", range(1, 7))
def test_a_figure_says_which_topic_it_shows(number):
    panel = explore.bennett_figure(number)
    panel.set(**dict.fromkeys(panel.controls, "acq"))
    assert panel.error == "" and panel.screen.axes[0].get_title("left").endswith(": acq")


def test_the_shift_is_not_just_one_of_prevalence():
    stated, labels = pooled("root-length")
    earlier = np.array([odds.train_labels.mean() for odds in rare_odds()])
    later = labels.mean(axis=1)
    assert later.sum() / earlier.sum() == approx(1.1, abs=0.02)
    told = list(map(qlib.quantify.shift_prior, stated, earlier, later))
    assert "true prevalence | {:.0%} | {:.0%} |".format(*says_and_real(told, labels)) in prose("papers")


@pytest.mark.slow
def test_three_suspects_are_cleared():
    stated, labels = pooled("sigmoid")
    fits = [logistic_fit([odds.train], odds.train_labels.astype(float)) for odds in rare_odds()]
    plain = [expit(slope * odds.test + shift) for (slope, shift), odds in zip(fits, rare_odds(), strict=True)]
    assert "plain labels | {:.0%} | {:.0%} |".format(*says_and_real(plain, labels)) in prose("papers")
    assert "expects {:.0%} to be positive, and {:.0%}".format(*says_and_real(stated, labels)) in prose(
        "papers"
    )

    held_out = [calibrate.sigmoid(odds.train, odds.train_labels)(odds.train) for odds in rare_odds(0)]
    held_out_gap = gap(held_out, [odds.train_labels for odds in rare_odds(0)])
    assert held_out_gap == approx(gap(*pooled("sigmoid", 0)), abs=0.03)

    first = rare_tasks()[0]
    train, test = first.counts[first.train], first.counts[~first.train]
    models = (qlib.NaiveBayes(train, odds.train_labels, smoothing=0.1) for odds in rare_odds())
    lighter = [calibrate.sigmoid(m.leave_one_out(), m.labels)(m.log_odds(test)) for m in models]
    assert "0.1 instead | {:.0%} | {:.0%} |".format(*says_and_real(lighter, labels)) in prose("papers")
    rankings = [np.mean(list(map(average_precision_score, labels, p))) for p in (stated, lighter)]
    assert rankings[1] > rankings[0] + 0.05


def test_the_contenders():
    block = TryIt("papers", "calibrators")
    earn = odds_of("earn")
    error = {
        name: metrics.mse(bennett.probabilities(earn, name), earn.test_labels) for name in bennett.TREATMENTS
    }
    block.says(1, f"MSE is {error['gaussian']:.4f}")
    assert error["gaussian"] > error["raw"] > error["asymmetric-laplace"]
    shorter = earn.train_lengths < np.quantile(earn.train_lengths, 0.8)
    without_longest = calibrate.gaussian(earn.train[shorter], earn.train_labels[shorter])
    assert metrics.mse(without_longest(earn.test), earn.test_labels) < error["gaussian"] / 2
    panel = block.panels(1)[0]
    x, height = drawn(panel, "gaussian")
    assert height == approx(calibrate.gaussian(earn.train, earn.train_labels)(x))
    assert "▶ gaussian" in written(panel, 0)

    rye = odds_of("rye")
    q = bennett.probabilities(rye, "sigmoid")
    assert rye.train_labels.sum() == 1 and q.max() < 0.05
    block.says(2, f"MSE is {metrics.mse(q, rye.test_labels):.4f}", "F1 is 0")

    corn = odds_of("corn")
    y = corn.test_labels
    before, after = (
        metrics.f1(bennett.probabilities(odds_of("corn", n), "sigmoid") > 0.5, y) for n in (None, 10)
    )
    block.says(3, f"from {before:.3f} to {after:.3f}")
    assert after > max(metrics.f1(corn.test >= threshold, y) for threshold in corn.test[y])


def test_the_laplace_wins_by_its_asymmetry_and_not_by_its_long_tails():
    earn = odds_of("earn")
    fit = calibrate.asymmetric_laplace(earn.train, earn.train_labels)
    assert fit.positive.left > 2 * fit.positive.right and fit.negative.right > 2 * fit.negative.left
    positive, negative = (
        laplace(*laplace.fit(earn.train[side])) for side in (earn.train_labels, ~earn.train_labels)
    )
    symmetric = expit(fit.prior + positive.logpdf(earn.test) - negative.logpdf(earn.test))
    bells = bennett.probabilities(earn, "gaussian")
    errors = [metrics.mse(p, earn.test_labels) for p in (bells, symmetric, fit(earn.test))]
    assert errors[1] == approx(errors[0], rel=0.1) and errors[2] < errors[1] / 2
    assert "can stretch one side alone" in prose("papers")


@pytest.mark.slow
def test_the_league_table():
    table = bennett.topic_table()
    rare = (table["raw"].training_positives >= 10) & (table["raw"].training_positives < 100)
    merit = {
        name: np.array([-r.mse.mean(), -r.log_loss.mean(), r.micro_f1, r.f1.mean(), r.f1[rare].mean()])
        for name, r in table.items()
    }
    raw = merit.pop("raw")
    best = merit.pop("root-length")
    assert all(np.all(best > other) for other in merit.values())
    assert np.all(merit["asymmetric-sigmoid"] > merit["sigmoid"])
    assert np.all(merit["asymmetric-laplace"] > merit["sigmoid"])
    assert best[-1] - max(other[-1] for other in merit.values()) < 0.02
    (printed,) = [cell.outputs[0].text for cell in cells("papers") if "winners = " in cell.source]
    starred = {line.split()[0]: re.findall(r"(\S+) \*", line) for line in printed.splitlines() if "*" in line}
    assert starred == {
        "raw": [f"{value:#.2g}" for value in raw[3:]],
        "root-length": [f"{abs(value):#.2g}" for value in best[:3]],
    }


def test_calibrating_does_not_always_pay():
    labels = pooled("raw")[1]
    ten = {name: bennett.rare_topics(name, None, 10).stated for name in ("raw", "sigmoid", "root-length")}
    misses = (1, 9, 49)

    def at_half(stated):
        return [total_cost(stated, labels, 0.5, miss) for miss in misses]

    def by_the_rule(stated):
        return [total_cost(stated, labels, 1 / (1 + miss), miss) for miss in misses]

    rows = {
        "raw naive Bayes at 50%": at_half(pooled("raw")[0]),
        "sigmoid, threshold from the costs": by_the_rule(pooled("sigmoid")[0]),
        "root-length, threshold from the costs": by_the_rule(pooled("root-length")[0]),
        "10 words: raw at 50%": at_half(ten["raw"]),
        "10 words: root-length, threshold from the costs": by_the_rule(ten["root-length"]),
    }
    for name, costs in rows.items():
        assert "| {} | {:,} | {:,} | {:,} |".format(name, *costs) in prose("papers").replace("**", "")
    isotonic = by_the_rule(bennett.rare_topics("isotonic", None, 10).stated)
    assert "isotonic, threshold from the costs | {:,} | {:,} | {:,} |".format(*isotonic) in prose("papers")
    *others, winner = rows.values()
    others += [by_the_rule(pooled("raw")[0]), by_the_rule(ten["raw"])]  # raw may use the rule too
    assert np.all(np.array(others) > winner)


@pytest.mark.parametrize(("number", "name"), [(5, "earn"), (6, "corn")])
def test_figures_5_and_6_draw_the_reliability(number, name):
    odds, _, raw, q = topic(name)
    panel = explore.bennett_figure(number)
    assert_diagram(panel, 0, raw, odds.test_labels)
    assert_diagram(panel, 1, q, odds.test_labels)
