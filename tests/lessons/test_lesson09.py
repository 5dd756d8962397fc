"""Lesson 09 says what the maths says, and its panels draw it."""

import re
from html import escape

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from scipy.stats import beta, binom

import qlib
from qlib import explore, quantify
from qlib._checks.arrays import quietly
from qlib.exercises import lesson09 as solutions
from qlib.experiments.sampling import split
from qlib.experiments.shift import changed_batch
from qlib.experiments.simulation import redraw_counts
from qlib.explore.lesson09 import one_study, with_interval
from qlib.practice.predictions import QUESTIONS

FILMS = qlib.load_task("subjectivity")


def samples(P=20, size=200, seed=0):
    trained = qlib.train(FILMS, 200, 200, seed)
    return trained.batch(0.4, size).scores, trained.positives[:P], trained.negatives


def plain_draws(arrays, count=200):
    rng = np.random.default_rng(0)
    redraws = ([rng.choice(array, len(array)) for array in arrays] for _ in range(count))
    with quietly():
        return np.array([quantify.adjusted_count(*redrawn).prevalence for redrawn in redraws])


def width(**settings):
    _, low, high = with_interval(*samples(**settings))
    return 100 * (high - low)


def code_with(words):
    (source,) = [cell.source for cell in cells("09") if cell.cell_type == "code" and words in cell.source]
    return source


def changed(topic, share):
    scores, batch = changed_batch(topic, 0.2, share)
    return batch.scores, scores.positives, scores.negatives


def test_the_two_tables():
    text = prose("09")
    for hits in (7, 8, 9):
        estimate = quantify.adjust(0.44, hits / 10, 0.2)
        assert f"| {hits} of 10 | {hits / 10} | 0.24 ÷ {hits / 10 - 0.2:.1f} = **{estimate:.0%}** |" in text
    rows = re.findall(r"\| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \| \**(\d+)%\** \| (yes|no) \|", text)
    tpr, fpr, flagged, stated = np.array([row[:4] for row in rows], dtype=float).T
    assert 100 * quantify.adjust(flagged, tpr, fpr) == pytest.approx(stated)
    assert [row[4] == "yes" for row in rows] == list(tpr - fpr > 0.25)
    assert np.median(quantify.adjust(flagged, tpr, fpr)[tpr - fpr > 0.25]) == pytest.approx(0.4)


def test_a_sweep_hangs_less_on_the_labels_than_one_threshold():
    tries = [one_study(20, [0, study]) for study in range(200)]
    with quietly():
        one_threshold, median = (
            np.std([method(*arrays).prevalence for arrays in tries])
            for method in (quantify.adjusted_count, quantify.median_sweep)
        )
    assert median < one_threshold


def test_the_bootstrap_by_hand():
    block, draws = TryIt("09", 2), plain_draws(samples())
    assert f"report that {quantify.adjusted_count(*samples()).prevalence:.0%}" in prose("09")
    assert f"flags {np.sum(samples()[1] > 0)} of our 20 opinions" in prose("09")
    block.says(1, f"About {20 * (19 / 20) ** 20:.0f} of the 20")
    low, high = np.quantile(draws, [0.025, 0.975])
    block.says(2, f"from {low:.0%} to {high:.0%}")
    assert low < 0.4 < high and draws.std() > 0.9 * draws[:50].std()


def test_the_panels_binomial_shortcut_is_the_plain_bootstrap():
    ends = np.quantile(plain_draws(samples(P=100), 2000), [0.025, 0.975])
    assert with_interval(*samples(P=100))[1:] == pytest.approx(ends, abs=0.015)


def test_the_bootstrap_panel_draws_the_lessons_own_loop():
    arrays, draws = samples(), plain_draws(samples(), 30)
    panel = explore.bootstrap().set(redraws=30)
    assert drawn(panel, "middle")[0] == pytest.approx(np.quantile(draws, [0.025, 0.975]))
    assert drawn(panel, "latest")[0] == pytest.approx(draws[-1])
    assert drawn(panel, "estimates")[1].sum() == 2 * 30  # an outline passes each bar's top twice
    rng = np.random.default_rng(0)
    rng.choice(arrays[0], 200)
    picked = rng.choice(20, 20)
    place_of = np.argsort(np.argsort(arrays[1])) + 1
    panel.set(redraws=1)
    assert sorted(drawn(panel, "drawn")[0]) == sorted(place_of[picked])
    left_out = min(set(range(20)) - set(picked), key=place_of.__getitem__)
    sentence = FILMS.texts[split(FILMS, 200, 200, 0)[0][left_out]]
    assert f"Left out:</b> “{escape(sentence[:40])}" in panel.shown.passage


def test_few_labels_put_a_floor_under_the_width():
    block = TryIt("09", 3)
    block.says(1, f"from {width():.0f} points to {width(size=3200):.0f}", "only 20 opinions")
    block.says(2, f"to {width(size=3200, P=200):.0f} points", f"Those {200 - 20} labels")
    question = QUESTIONS["more-data"]
    assert f"{width():.0f} points wide" in question["ask"] and width(size=16 * 200) > 30
    assert drawn(explore.error_bars(), "widths")[:, -1] == pytest.approx([200, width()])


def test_the_variance_formula_agrees_with_simulation_and_with_the_forty():
    _, positives, negatives = samples()
    names = {"np": np, "positives": positives, "negatives": negatives}
    exec(code_with("variances = "), names)
    shares = names["f"], names["tpr"], names["fpr"]
    error = np.sqrt(names["variances"]["all three"]) / (names["tpr"] - names["fpr"])
    simulated = redraw_counts(shares, (200, 20, 200), np.random.default_rng(0), 5000)["AC"]
    assert error == pytest.approx(simulated.std(), rel=0.2)
    assert 400 * error == pytest.approx(held_and_width()[1], rel=0.15)


def test_the_posterior_is_a_cut_off_beta_that_peaks_at_ac():
    names = {"np": np, "binom": binom, "explore": explore}
    exec(code_with("def posterior").replace("explore.live", "panel = explore.live"), names)
    assert quantify.adjust(0.045, 0.9, 0.05) < 0
    for positive_tests in (45, 60):
        panel = names["panel"].set(positive_tests=positive_tests)
        flagged = beta(positive_tests + 1, 1000 - positive_tests + 1)  # but it cannot be below FPR
        limit = quantify.adjust(flagged.isf(0.05 * flagged.sf(0.05)), 0.9, 0.05)
        mean = quantify.adjust(flagged.expect(lb=0.05, ub=0.9, conditional=True), 0.9, 0.05)
        assert f"mean is {mean:.1%}. With 95% probability, under {limit:.1%}" in panel.sentence
    percent, height = panel.screen.axes[0].collections[0].get_paths()[0].vertices.T
    assert percent[height.argmax()] == pytest.approx(100 * quantify.adjust(0.06, 0.9, 0.05), abs=0.01)
    TryIt("09", 5).says(1, f"At {percent[height.argmax()]:.1f}% too")


def test_look_alikes_move_the_interval_and_may_fail_the_test():
    block = TryIt("09", 4)
    before, grain, interest = changed("grain", 0), changed("grain", 0.6), changed("interest", 0.5)
    for question, arrays in enumerate([grain, interest], 1):
        _, low, high = with_interval(*arrays)
        block.says(question, f"{low:.0%} to {high:.0%} for a true 20%")
        assert low > 0.2
    assert np.mean(grain[0][76:] > 0) > np.mean(grain[2] > 0) + 0.05  # the batch's 76 positives come first
    assert [quantify.check_fit(*arrays).rings for arrays in (before, grain, interest)] == [False, True, False]

    (panel,) = block.panels(1)
    fit, (estimate, low, high) = quantify.check_fit(*grain), with_interval(*grain)
    assert drawn(panel, "interval") == pytest.approx(np.array([[0.6, 0.6], [low, high]]))
    assert np.interp(0.6, *drawn(panel, "AC")) == pytest.approx(estimate)
    assert {"truth", f"area: {fit.leftover:.3f}", f"chance: {fit.limit:.3f}"} <= set(written(panel))
    assert "test fails" in panel.sentence


def test_the_exercises_example():
    assert solutions.width_with_more(12, 5, 1) == 13


def held_and_width(level=0.95, P=20, sample=0):
    _, low, high = np.transpose([with_interval(*one_study(P, [sample, study]), level) for study in range(40)])
    return np.sum((low <= 0.4) & (high >= 0.4)), 100 * np.mean(high - low)


def test_most_of_many_intervals_hold():
    block = TryIt("09", 1)
    block.says(1)
    (held, wide), (half_held, half_wide) = held_and_width(), held_and_width(0.5)
    block.says(2, f"from {wide:.0f} points to {half_wide:.0f}", f"{half_held} of these 40")
    block.says(3, "to {1:.0f} points, and {0} of the 40".format(*held_and_width(P=200)))
    panel = explore.many_intervals()
    assert panel.sentence.startswith(f"{held} of these 40")
    _, low, high = drawn(panel, "misses")[1].reshape(-1, 3).T[[2, 0, 1]]
    assert len(low) == 40 - held and np.all((low > 0.4) | (high < 0.4))


def test_how_often_the_plain_bootstrap_holds_the_truth():
    def coverage(**settings):
        return sum(held_and_width(**settings, sample=sample)[0] for sample in range(15)) / 600

    assert f"holds the truth {coverage():.0%} of the time" in prose("09")
    assert coverage(level=0.5) == pytest.approx(0.5, abs=0.05)
    assert f"slips to {coverage(P=10):.0%}" in prose("09")
