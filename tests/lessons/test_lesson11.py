"""Lesson 11's numbers, causes and pictures."""

import warnings
from unittest.mock import Mock

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx

import qlib
from qlib import Quantifier, explore, load_task, posterior, quantify
from qlib.exercises.lesson11 import forest_share, two_answers
from qlib.experiments import products, shift

NORTON, APEX = "Norton antivirus", "Apex DVD player"
SEEDS = range(5)


def shifted(method, blend, seed=0):
    trained = shift.train_on_half_and_half(seed)
    batch = shift.blended(seed, 0.75, blend)
    return quantify.METHODS[method](batch.scores, trained.positives, trained.negatives).prevalence


def error(method, labels=1000, seed=0):
    return 100 * np.mean(abs(products.counts(method, labels, seed)[:, 0] - products.truths(labels, seed)))


def held(method, labels=1000, seed=0):
    _, low, high = products.counts(method, labels, seed).T
    truth = products.truths(labels, seed)
    return (low <= truth) & (truth <= high)


def width(method, labels=1000):
    _, low, high = products.counts(method, labels, 0).T
    return 100 * np.mean(high - low)


def test_the_hundred_sentences():
    label_shift, covariate_shift = two_answers(0.72, 40, 20, 10, 30)
    assert (label_shift, covariate_shift) == approx((0.80, 0.55))
    assert f"| {0.8 * 80:.0f} of 72 | {0.2 * 80:.0f} of 28 | **80** |" in prose("11")
    assert f"| {72 * 40 / 60:.0f} of 72 | {28 * 10 / 40:.0f} of 28 | **55** |" in prose("11")
    assert approx(covariate_shift) == (40 * 72 / 60 + 10 * 28 / 40) / 100  # importance weighting


@pytest.mark.parametrize(("tp", "fp", "fn", "tn"), [(16, 8, 4, 72), (40, 5, 10, 45), (40, 20, 2, 36)])
def test_the_three_colleagues(tp, fp, fn, tn):
    shares = np.clip(two_answers(0.24, tp, fp, fn, tn), 0, 1)
    row = f"| {tp} of {tp + fp} | {fn} of {fn + tn} | {shares[0]:.0%} | {shares[1]:.0%} |"
    assert row in prose("11").replace("*", "")


def test_answers_on_the_four_claims():
    namespace = {"np": np, "qlib": qlib, "warnings": warnings}
    for cell in cells("11"):
        if "def pick(" in cell.source or "def what_you_say(" in cell.source:
            exec(cell.source, namespace)

    def stepped_through(picked):
        """The sentences, and each sample's intervals for "by score", "by class", "random" and nothing."""
        ax = Mock()
        said = [namespace["what_you_say"](ax, picked, sample) for sample in range(1, 21)]
        return said, np.reshape([call.args[0] for call in ax.plot.call_args_list], (20, 4, 2))

    block = TryIt("11", 2)
    said, _ = stepped_through("by score")
    holds = [sum(claim in one for one in said) for claim in ("by score", "nothing", "by class", "random")]
    phrases = ["truth in {} of the 20", "nothing in {}", "holds it in {}", '"random" in {}']
    block.says(1, *map(str.format, phrases, holds))
    _, ends = stepped_through("by class")
    assert ends[:, [0, 2]].min() > 25
    _, ends = stepped_through("random")
    *_, narrow, wide = np.ptp(ends, axis=2).mean(axis=0)
    block.says(3, f"about {narrow:.0f} points", f"against {wide:.0f}")


def test_the_ten_sentences():
    mapped = np.array([1] * 9 + [0] + [1] * 71 + [0] * 19)
    found = np.array([1] * 7 + [0] * 3)
    assert f"80% − 20% = **{forest_share(mapped, np.arange(10), found):.0%}**" in prose("11")
    assert f"70% + (80% − 90%) = {0.7 + 0.8 - 0.9:.0%}" in prose("11")


def test_pcc_counts_the_older_town_and_em_overshoots():
    rng = np.random.default_rng(0)
    at_home = (rng.normal(45, 15, 20_000) - 65) / 12  # log-odds of illness, from age
    ill = rng.random(len(at_home)) < posterior(at_home)
    seaside = (rng.normal(60, 15, 20_000) - 65) / 12
    true = posterior(seaside).mean()
    said = {m: quantify.METHODS[m](seaside, at_home[ill], at_home[~ill]).prevalence for m in ("PCC", "EM")}
    assert said["PCC"] == approx(true, abs=0.02)
    assert said["EM"] > true + 0.15


def test_answers_on_the_two_shifts():
    block = TryIt("11", 1)
    true = shift.blended(0, 0.75, 0).prevalence
    block.says(
        1, f"EM says {shifted('EM', 0):.0%} for a true {true:.0%}", f"PCC says {shifted('PCC', 0):.0%}"
    )
    block.says(2, f"PCC says {shifted('PCC', 1):.0%}", f"EM says {shifted('EM', 1):.0%}")
    block.says(3, f"EM says {shifted('EM', 0.5):.0%}", f"PCC says {shifted('PCC', 0.5):.0%}")
    assert shifted("PCC", 0.5) < true < shifted("EM", 0.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_truth_stays_and_the_winner_changes(seed):
    (true,) = {shift.blended(seed, 0.75, blend).prevalence for blend in (0, 0.35, 1)}
    assert true == approx(0.75, abs=0.005)
    assert abs(shifted("EM", 0, seed) - true) < 0.04 < abs(shifted("PCC", 0, seed) - true)
    assert abs(shifted("PCC", 1, seed) - true) < 0.04 < abs(shifted("EM", 1, seed) - true)


def test_each_shift_keeps_one_picture_and_moves_the_other():
    def middle_of(panel, name):
        x, y = drawn(panel, name, 0)
        return np.average(x[1:-1], weights=abs(y[1:-1]))

    def above_the_curve(panel):
        x, y = drawn(panel, "observed", 1)
        return np.max(y - np.interp(x, *drawn(panel, "training", 1)))

    trained = shift.train_on_half_and_half(0)
    by_label = explore.two_kinds_of_shift()
    by_score = explore.two_kinds_of_shift().set(blend=1)
    for name, training in [("opinion", trained.positives), ("plot", trained.negatives)]:
        assert middle_of(by_label, name) == approx(training.mean(), abs=0.05)
        assert middle_of(by_score, name) > training.mean() + 0.09
    assert drawn(by_label, "opinion", 0)[1].min() == 0 == drawn(by_label, "plot", 0)[1].max()
    assert above_the_curve(by_score) < 0.05 < 0.2 < above_the_curve(by_label)
    for method in ("EM", "PCC"):
        errors = drawn(by_label, method, 2)[1]
        assert errors[[0, -1]] == approx([shifted(method, 0) - 0.75, shifted(method, 1) - 0.75], abs=0.005)
    assert {"EM", "PCC", "opinion", "plot"} <= set(written(by_label))


def unread(name):
    return products.study(1000, 0)[1].about(name)


def training():
    return products.study(1000, 0)[0].by_class()


def swept(name):
    return quantify.median_sweep(unread(name).scores, *training()).prevalence


def test_answers_on_the_products():
    block, truth = TryIt("11", 3), unread(NORTON).labels.mean()
    block.says(1, f"{held('MS').sum()} of the 14", f"{swept(NORTON):.0%} of Norton's", f"is {truth:.0%}")
    block.says(2, f"raw count is off by {error('CC'):.1f}", f"Median Sweep by {error('MS'):.1f}")
    block.says(3, f"PCC's: it is off by only {error('PCC'):.1f}")
    assert np.polyfit(products.truths(1000, 0), products.counts("PCC", 1000, 0)[:, 0], 1)[0] < 0.85
    assert swept(NORTON) > 0.9 and f"{load_task('reviews').labels.mean():.0%}" == "36%"  # the prediction
    assert max(products.product_names(), key=swept) == products.product_names()[0] == NORTON


def test_the_product_panel_draws_what_a_quantifier_says():
    task = load_task("reviews")
    read = np.random.default_rng(0).permutation(len(task.labels)) < 1000
    counter = Quantifier().fit(task.texts[read], task.labels[read], task.groups[read], sampling="random")
    found = counter.by_group(task.texts[~read], task.groups[~read])
    names = products.product_names()
    rows = np.array([found[name] for name in names])
    panel = explore.complaints().set(method="PPI")
    assert drawn(panel, "estimates")[0] == approx(rows[:, 0], abs=0.002)
    assert drawn(panel, "intervals")[0].reshape(-1, 3)[:, :2] == approx(rows[:, 1:], abs=0.005)
    assert drawn(panel, "truth")[0] == approx([task.labels[~read & (task.groups == n)].mean() for n in names])
    assert [text for text in written(panel) if text in names] == names
    assert "missed" not in written(panel)
    assert "missed" in written(panel.set(method="MS"))


def test_answers_on_one_product():
    block = TryIt("11", 4)
    usual_tpr, usual_fpr = map(quantify.flagged_share, training())
    nortons_fpr = quantify.flagged_share(unread(NORTON).by_class()[1])
    block.says(1, f"flags {nortons_fpr:.0%} of its praise", f"allows for {usual_fpr:.0%}")
    block.says(2, f"says {swept(APEX):.0%} for a true {unread(APEX).labels.mean():.0%}")
    tpr, fpr = map(quantify.flagged_share, unread(APEX).by_class())
    assert tpr > usual_tpr + 0.1 and fpr == approx(usual_fpr, abs=0.03)

    (norton,) = block.panels(1)
    assert "installation problems" in norton.shown.reading.passage
    x, y = drawn(norton, "praise", 0)
    assert -y[1:-1:2][x[1:-1:2] > -0.01].sum() == approx(nortons_fpr)
    assert "fails" in norton.sentence and "passes" in block.panels(2)[0].sentence


@pytest.mark.parametrize("seed", range(3))
def test_nortons_praise_is_flagged_by_a_classifier_that_never_met_norton(seed):
    task = load_task("reviews")
    norton = task.groups == NORTON
    read = (np.random.default_rng(seed).permutation(len(task.labels)) < 1000) & ~norton
    counter = Quantifier(method="MS").fit(task.texts[read], task.labels[read])
    praise = counter.decision_function(task.texts[norton & ~task.labels])
    assert np.mean(praise > 0) > np.mean(counter.negatives_ > 0) + 0.1


def test_answers_on_the_repair():
    block = TryIt("11", 5)
    fell = f"from {error('MS'):.1f} points to {error('PPI'):.1f}"
    block.says(1, fell, f"all {held('PPI').sum()} intervals")
    block.says(2, f"is {error('labels'):.1f} points")
    block.says(3, f"from {width('PPI'):.0f} points to {width('PPI', 250):.0f}")
    block.says(4, f"from {width('PPI'):.0f} points to {width('auto'):.0f}")
    truth = unread(NORTON).labels.mean()
    assert products.counts("PPI", 1000, 0)[0, 0] > products.counts("labels", 1000, 0)[0, 0] > truth
    assert f"The truth is {truth:.0%}, so this time" in prose("11")


@pytest.mark.slow
def test_ppi_is_better_on_average():
    mean = {m: np.mean([error(m, seed=s) for s in SEEDS]) for m in ("MS", "CC", "labels", "PPI")}
    assert mean["PPI"] < mean["labels"] < mean["CC"] < mean["MS"]
