"""Lesson 10's words and pictures, against the maths."""

from functools import cache
from unittest.mock import Mock

import numpy as np
import pytest
from lesson_tools import TryIt, cells, prose
from matplotlib.figure import Figure
from scipy.stats import norm

import qlib
from qlib import explore, quantify
from qlib._checks.arrays import quietly
from qlib.data.bundled import DATA
from qlib.data.tables.sheets import MAX_ROWS
from qlib.exercises.lesson10 import true_rise
from qlib.practice.predictions import QUESTIONS

PROSE = prose("10")
KNOWN = qlib.read_table(DATA / "example-labelled.csv")
NEW = qlib.read_table(DATA / "example-unlabelled.csv").texts


@cache
def shop(sampling=None):
    return qlib.Quantifier(positive="late").fit(KNOWN.texts, KNOWN.labels, sampling=sampling)


def run(*openings):
    """The names that the cells which begin so define."""
    namespace = {"np": np, "qlib": qlib, "quantify": quantify, "norm": norm}
    for cell in cells("10"):
        if cell.source.startswith(openings):
            exec(cell.source, namespace)
    return namespace


def test_the_trend_by_hand():
    estimates, weights = np.array([30, 26, 38, 34, 42]), np.arange(-2, 3)
    assert f"| {' | '.join(map(str, estimates))} |" in PROSE
    assert f"| {' | '.join(map(str, weights * estimates))} | 32 |".replace("-", "−") in PROSE
    assert f"**{np.polyfit(weights, estimates, 1)[0]:.1f} points a month**" in PROSE
    assert round(np.linalg.norm(np.arange(12) - 5.5)) == 12


def test_the_trend_sees_what_single_months_do_not():
    one_year = run("def one_year")["one_year"]

    def rises(rise, years=20):
        return sum(trend > reach for *_, trend, reach in (one_year(y, rise) for y in range(1, years + 1)))

    tries = TryIt("10", 1)
    years = [one_year(year, 20) for year in range(1, 21)]
    months = sum(np.sum(np.diff(s) > 1.96 * np.hypot(e[1:], e[:-1])) for _, s, e, _, _ in years)
    tries.says(1, f"above 0 in {rises(20)} of the 20", f"Only {months} of the 220")
    tries.says(2, f"only {rises(10)} of the 20")
    flat = [abs(trend) < reach for *_, trend, reach in (one_year(year, 0) for year in range(1, 2001))]
    tries.says(3, f"holds 0 in {sum(flat[:20])} of the 20")
    assert np.mean(flat) == pytest.approx(0.95, abs=0.015)

    when, shares, _, trend, reach = years[0]
    assert trend == pytest.approx(11 * np.polyfit(when, shares, 1)[0])
    assert round(reach / 1.96) == 5 and rises(15, 1000) / 1000 == pytest.approx(4 / 5, abs=0.06)


def test_only_the_random_sample_holds_the_truth():
    found = run("reviews =")
    reviews, truth = found["reviews"], found["reviews"].labels.mean()
    for name, rows in found["picks"].items():
        low, high = qlib.metrics.wilson_interval(reviews.labels[rows].sum(), 200)
        assert (low < truth < high) == (name == "drawn by chance")
    assert set(reviews.groups[:200]) == {"Apex DVD player"}
    words = np.array([len(text.split()) for text in reviews.texts])
    assert words[reviews.labels].mean() > words[~reviews.labels].mean() + 1


def test_the_panel_of_your_own_stays_in_its_band():
    (cell,) = [cell for cell in cells("10") if cell.source.startswith("def two_months")]
    namespace = {"np": np, "explore": explore, "quantify": quantify}
    exec(cell.source, namespace)
    for fpr, row in [(0.1, "40% to 49%: a rise of 9"), (0.3, "16% to 28%: a rise of 12")]:
        ax = Figure().subplots()
        assert row in namespace["two_months"](ax, fpr)
        band = ax.collections[0].get_paths()[0].vertices[:, 1]
        assert set(ax.lines[0].get_ydata()) <= set(band)


def test_the_largest_file():
    assert f"the limit is about {MAX_ROWS:,}" in PROSE


def test_the_tables_by_hand():
    adjusted = " | ".join(f"{quantify.adjust(flagged, 0.7, 0.2):.0%}" for flagged in (0.3, 0.3, 0.5))
    assert f"÷ 0.5 | {adjusted} |" in PROSE
    for fpr in (0.1, 0.2, 0.3):
        january, february = quantify.adjust(np.array([0.38, 0.44]), 0.8, fpr)
        assert f"| {fpr} | {january:.0%} | {february:.0%} | {100 * (february - january):.0f} |" in PROSE
    low, high = qlib.metrics.wilson_interval(10, 50)
    assert f"could well be {low:.1f} or {high:.1f}" in PROSE


def test_intervals_overlap_while_the_rise_is_clear_and_the_cells_agree():
    namespace = run("complaints =")
    months = namespace["january"], namespace["february"]
    labelled = namespace["complaints"], namespace["harmless"]
    assert [np.mean(month) for month in months] == [0.38, 0.44]
    (low, high), (next_low, next_high) = (quantify.interval("AC", month, *labelled) for month in months)
    assert high - next_low > max(high - low, next_high - next_low) / 2
    _, *ends = quantify.difference("AC", *months, *labelled)
    assert ends[0] > 0.03

    question = QUESTIONS["overlapping-intervals"]
    assert f"{low:.0%} to {high:.0%}, and February's is {next_low:.0%} to {next_high:.0%}" in question["ask"]
    reach = np.hypot(high - low, next_high - next_low) / 2
    if_separate = [0.1 - reach, 0.1 + reach]
    end_to_end = [next_low - high, next_high - low]
    for (choice, _), wanted in zip(question["choices"], [ends, if_separate, end_to_end], strict=True):
        first, _, second, _ = choice.replace("−", "-").split()
        assert [int(first) / 100, int(second) / 100] == pytest.approx(wanted, abs=0.011)
    assert question["right"] == 1


def test_flat_years_show_changes_until_the_comparisons_are_allowed_for():
    namespace = run("def flat_year")

    def with_a_change(years, bonferroni):
        said = [namespace["flat_year"](Mock(), year, bonferroni) for year in range(1, years + 1)]
        return sum(": 0 of 11" not in sentence for sentence in said)

    tries = TryIt("10", 2)
    tries.says(1, f"In {with_a_change(20, False)} of them")
    assert with_a_change(20, True) == 0 and "None of these years" in tries.answers[1]
    assert with_a_change(2000, False) / 2000 == pytest.approx(1 - 0.95**11, abs=0.06)
    assert 0.02 < with_a_change(2000, True) / 2000 < 0.06
    assert 1.4 < norm.ppf(1 - 0.025 / 11) / norm.ppf(0.975) < 1.5  # "almost half as long again"


def test_the_shops_months():
    tries = TryIt("10", "your_file")
    whole, january, february, march, _ = tries.panels(1)[0].rows
    assert whole.change_low > 0
    rose = f"March rose by {100 * march.change_low:.0f} to {100 * march.change_high:.0f}"
    between = f"between −{-100 * february.change_low:.0f} and +{100 * february.change_high:.0f} points"
    tries.says(2, rose, between, f"{january.documents} messages a month")

    weeks = tries.panels(3)[0].rows[1:]
    tries.says(3, f"about {np.median([week.documents for week in weeks]):.0f} messages")
    assert np.median([week.high - week.low for week in weeks]) > 1.5 * (february.high - february.low)


def test_a_false_claim_of_a_random_sample_pulls_towards_the_labels():
    tries = TryIt("10", "your_file")
    (panel,) = tries.panels(4)
    with quietly():
        pulled = shop("random").predict(NEW)
    labels = KNOWN.labels.count("late") / len(KNOWN.labels)
    assert shop().predict(NEW) < pulled < labels and panel.rows[0].estimate == pulled
    tries.says(4, f"from {shop().predict(NEW):.0%}", f"to {pulled:.0%}", f"labelled file's {labels:.0%}")
    assert panel.rows[0].low > 0.25 and "unlike a random sample" in " ".join(panel.cautions)


def test_the_replies_fail_the_test_of_fit_but_true_look_alikes_do_not():
    reply = "Still waiting to hear who won the prize draw, has the result not arrived?"
    with quietly():
        score = shop().decision_function([reply])[0]
        assert np.quantile(shop().negatives_, 0.9) < score
        assert shop().check_fit(NEW + [reply] * 200).rings and not shop().check_fit(NEW).rings
    classes = shop().positives_, shop().negatives_
    for count in (200, 2000):
        with_look_alikes = np.r_[shop().decision_function(NEW), np.resize(shop().positives_, count)]
        assert not quantify.check_fit(with_look_alikes, *classes).rings
        assert quantify.narrow_sweep(with_look_alikes, *classes).prevalence > 0.4


def test_the_antibody_survey():
    spring, autumn = (share * 0.7 + (1 - share) * 0.1 for share in (0.2, 0.5))
    assert f"For {spring:.2g}, {autumn:.2g}, 0.7 and 0.9 you should get 0.3" in PROSE
    assert true_rise(spring, autumn, sensitivity=0.7, specificity=0.9) == pytest.approx(0.3)
