"""Labels that hold more than the counted class and one other."""

import numpy as np
import pytest
from numpy.random import default_rng

from qlib import EstimateWarning, Quantifier, explore

NAMES = np.array(["cost", "food", "noise"])


def judged(rng, classes):
    """A judge that takes a third of the food complaints for cost, and none of those on noise."""
    says_cost = rng.random(len(classes)) < np.array([0.9, 0.35, 0])[classes]
    return np.where(says_cost, "cost", NAMES[np.maximum(classes, 1)])


@pytest.mark.parametrize("sampling", [None, "by class"])
@pytest.mark.parametrize("mix", [(0.1, 0.8, 0.1), (0.1, 0.9, 0), (0.4, 0, 0.6)])
def test_so_many_of_each_class_says_nothing_of_the_mix_of_the_rest(sampling, mix):
    held = []
    for rng in map(default_rng, range(40)):
        known = np.repeat([0, 1, 2], 100)
        model = Quantifier("precomputed", positive="cost")
        model.fit(judged(rng, known), NAMES[known], sampling=sampling)
        low, high = model.interval(judged(rng, rng.choice(3, 3000, p=mix)))
        held.append(low <= mix[0] <= high < low + 0.6)
    assert np.mean(held) >= 0.9


def test_the_panel_keeps_the_rest_apart_too(tmp_path):
    rng = default_rng(0)
    classes = np.concatenate([np.repeat([0, 1, 2], 100), rng.choice(3, 3000, p=(0.1, 0.8, 0.1))])
    labels = np.where(np.arange(len(classes)) < 300, NAMES[classes], "")
    rows = map(",".join, zip(judged(rng, classes), labels, strict=True))
    (tmp_path / "mine.csv").write_text("\n".join(["judge,label", *rows]))
    panel = explore.your_file(tmp_path / "mine.csv").set(positive="cost", no_label=[], sampling="by class")
    assert panel.rows[0].low < np.mean(classes == 0) < panel.rows[0].high < 0.6


@pytest.mark.parametrize("method", ["PACC", "auto"])
@pytest.mark.parametrize("seed", range(8))
def test_one_wild_row_of_scores_hardly_moves_the_shares(method, seed):
    rng = default_rng(seed)
    known, new = np.repeat([0, 1, 2], 50), rng.choice(3, 1000, p=(0.1, 0.2, 0.7))
    scores, batch = (rng.normal(2 * np.eye(3)[classes]) for classes in (known, new))
    clean = Quantifier("precomputed", method).fit(scores, known).predict(batch)
    scores[0] = -9999
    shares = Quantifier("precomputed", method).fit(scores, known).predict(batch)
    assert shares == pytest.approx(clean, abs=0.05)


@pytest.mark.parametrize(
    ("two", "stray"),
    [
        *[(("ham", "spam"), stray) for stray in ("999", "skip", "N/A")],
        (("B", "A"), "N/A"),
        (("positive", "negative"), "negtive"),
    ],
)
def test_a_label_that_may_be_a_slip_or_a_skip_is_named(two, stray):
    labels = [*two] * 32 + [stray] * 4
    with pytest.warns(EstimateWarning, match="is counted as not"):
        Quantifier("precomputed", positive=two[1]).fit(np.arange(68) % 2, labels)


@pytest.mark.parametrize("names", [(1, 0, -1), ("correct", "partial", "incorrect")])
def test_ordinary_third_classes_raise_no_warning(names):
    labels = np.repeat(names, [100, 40, 40])
    model = Quantifier("precomputed", positive=names[0]).fit(labels, labels)
    assert model.predict(labels) == pytest.approx(100 / 180)


@pytest.mark.parametrize("both", ["cost/food", "['cost', 'food']", "[cost]"])
def test_several_labels_in_one_are_refused(both):
    with pytest.raises(ValueError, match="seems to hold several"):
        Quantifier("precomputed", positive="cost").fit(np.arange(30), ["cost", "food", both] * 10)
