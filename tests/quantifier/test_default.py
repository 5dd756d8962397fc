"""What someone who names no method is told. tests/benchmarks has the same studies, with more trials."""

import pickle
import warnings

import numpy as np
import pytest
from benchmarks import default_coverage as studies
from benchmarks import natural_groups as natural
from benchmarks.default_coverage import coverage, judged
from numpy.random import default_rng
from pytest import approx
from scipy.stats import norm

from qlib import EstimateWarning, Quantifier, load_task
from qlib._checks.arrays import quietly


def scored(rng, size, share):
    y = rng.random(size) < share
    return rng.normal(2 * y - 1), y


def test_random_labels_beat_the_labels_alone_on_the_reviews():
    found = natural.measure(natural.reviews, natural.at_random, 10, ["random"])
    error, held, _ = found["random"]
    assert held >= 0.9 and error < found["labels alone"][0]


def test_labels_picked_class_by_class_on_the_reviews():
    _, held, width = natural.measure(natural.reviews, natural.class_by_class, 4, ["by class"])["by class"]
    assert held >= 0.9 and width < 0.55


@pytest.mark.slow
def test_a_product_that_was_left_out_of_training():
    _, held, width = natural.measure(natural.reviews, natural.group_left_out, 3, ["auto"])["auto"]
    assert held >= 0.8 and width < 0.35


@pytest.mark.slow
@pytest.mark.parametrize(("classes", "labels"), [(3, 60), (8, 120)])
def test_more_classes_with_few_labels(classes, labels):
    assert coverage(studies.topics, 6, classes=classes, labels=labels)[0] >= 0.9


@pytest.mark.parametrize("study", [studies.three_raters, studies.whole_questions])
@pytest.mark.parametrize("method", ["auto", "PPI", "NS"])
def test_rows_that_share_an_id_are_one_draw(study, method):
    assert coverage(study, 100, method=method)[0] >= 0.9


def test_without_their_ids_such_rows_are_too_sure():
    assert coverage(studies.three_raters, 100, clustered=False)[0] < 0.85


@pytest.mark.parametrize("as_change", [False, True])
@pytest.mark.parametrize("accuracy", [0.5, 0.6, 0.75])
def test_borrowed_labels_hold_even_if_the_classifier_guesses(accuracy, as_change):
    cell = {"output": "probabilities", "share": 0.7, "accuracy": accuracy, "of_each_class": 100}
    assert coverage(studies.borrowing, 60, as_change=as_change, **cell)[0] >= 0.9


def test_a_borrowed_interval_does_not_jump_as_the_scores_come_to_beat_chance():
    noise = norm.ppf(np.linspace(0.005, 0.995, 100))
    labels = np.repeat([True, False], 100)
    widths, warned = [], []
    for separation in np.linspace(0.25, 0.45, 21):
        model = Quantifier("precomputed").fit(np.concatenate([noise + separation, noise]), labels)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            widths.append(np.ptp(model.interval(np.tile(noise, 10))))
        warned.append(any("no better than chance" in str(one.message) for one in caught))
    assert warned[0] and not warned[-1]
    assert np.abs(np.diff(widths)).max() < 0.1


def test_with_no_labels_of_its_own_the_interval_covers_both_shifts():
    rng = default_rng(0)
    known, batch = scored(rng, 600, 0.5), scored(rng, 2000, 0.15)[0]
    default, sweep, mean = (Quantifier("precomputed", name).fit(*known) for name in ("auto", "NS", "PCC"))
    low, high = default.interval(batch)
    assert default.predict(batch) == sweep.predict(batch)
    assert (low, high) == approx((sweep.interval(batch)[0], mean.interval(batch)[1]), abs=0.01)

    usual = scored(rng, 2000, 0.5)[0]
    _, low, high = default.difference(usual, batch)
    assert (low, high) == approx(
        (sweep.difference(usual, batch)[1], mean.difference(usual, batch)[2]), abs=0.02
    )


def test_three_classes_picked_by_class_in_each_group():
    rng, labels = default_rng(0), np.arange(300) % 3
    shares = np.array([0.7, 0.2, 0.1])
    truth = rng.choice(3, 1000, p=shares)
    known, batch = (rng.normal(2 * np.eye(3)[codes]) for codes in (labels, truth))
    model = Quantifier("precomputed").fit(known, labels, np.arange(300) // 150, sampling="by class")
    estimate, low, high = model.by_group(batch, [1] * 1000)[1]
    assert estimate.sum() == approx(1) and np.all((low < shares) & (shares < high) & (high - low < 0.4))


def test_useless_scores_allow_anything_until_she_says_random():
    rng = default_rng(0)
    model = Quantifier("precomputed").fit(rng.normal(size=200), np.arange(200) < 90, [0] * 200)
    with pytest.warns(EstimateWarning) as caught:
        assert model.by_group(rng.normal(size=900), [0] * 900)[0][1:] == (0, 1)
    assert "sampling='random'" in str(caught[0].message)


@pytest.mark.parametrize("chosen", ["by class", "the hardest"])
@pytest.mark.parametrize("method", ["auto", "PPI"])
def test_what_is_plainly_no_random_sample_gets_a_warning(chosen, method):
    rng = default_rng(0)
    scores, labels = scored(rng, 3000, 0.5 if chosen == "by class" else 0.1)
    rows = np.arange(300) if chosen == "by class" else np.argsort(abs(scores))[:300]
    model = Quantifier("precomputed", method).fit(scores[rows], labels[rows], sampling="random")
    with pytest.warns(EstimateWarning) as caught:
        model.interval(scored(rng, 3000, 0.1)[0])
    assert "unlike a random sample" in str(caught[-1].message)


def test_a_true_random_sample_of_repeated_texts_is_not_accused():
    task = load_task("reviews")
    for seed in range(6):
        rows = 6 * default_rng(seed).integers(600, size=3000)
        model = Quantifier(method="PPI").fit(task.texts[rows[:600]], task.labels[rows[:600]])
        assert 0 < model.predict(task.texts[rows[600:]]) < 1  # a warning would fail the test


def two_systems(rng, method, paired):
    """Both answer 600 prompts, and mostly fail on the same ones. The second passes 10 points more."""
    ease = rng.random(600)
    truths = ease < 0.5, ease < 0.6
    fooled = rng.random(600) < 0.15
    first, second = (1 * (truth ^ fooled) for truth in truths)
    prompts, known = np.arange(600), np.arange(600) < 150
    model = Quantifier("precomputed", method).fit(
        np.r_[first[known], second[known]],
        np.r_[truths[0][known], truths[1][known]],
        np.repeat(["a", "b"], 150),
        np.tile(prompts[known], 2) if paired else None,
        sampling="random",
    )
    clusters = (prompts[~known], prompts[~known]) if paired else None
    return 0.1, *model.difference(first[~known], second[~known], groups=("a", "b"), clusters=clusters)


@pytest.mark.parametrize("method", ["auto", "PPI", "NS"])
def test_pairing_by_prompt_narrows_a_difference_and_still_holds(method):
    held, width = coverage(two_systems, 60, method=method, paired=True)
    assert held >= 0.9 and width < 0.75 * coverage(two_systems, 20, method=method, paired=False)[1]


@pytest.mark.parametrize("method", ["auto", "PPI", "NS"])
def test_a_verdict_that_no_labelled_row_has_could_be_anything(method):
    rng = default_rng(0)
    truth = rng.random(1200) < 0.5
    said = np.where(judged(rng, truth), "pass", "fail")
    model = Quantifier("precomputed", method).fit(said[:300], truth[:300])
    low, high = model.interval(said[300:])
    with_errors = [*said[300:], *["error"] * 100]
    assert model.interval(with_errors) == approx((0.9 * low, 0.9 * high + 0.1))
    assert "could be anything" in model.explain(with_errors)


def test_a_group_on_another_scale_is_named():
    rng = default_rng(0)
    model = Quantifier("precomputed").fit(*scored(rng, 300, 0.3), [0] * 300)
    with pytest.warns(EstimateWarning, match="another scale"):
        model.by_group(100 * scored(rng, 900, 0.3)[0], [0] * 900)


def test_a_cluster_is_held_out_whole():
    """Each cluster's rows are near-copies with one random label, so there is nothing to learn."""
    rng, ids = default_rng(0), np.repeat(np.arange(60), 4)
    X, y = rng.normal(size=(60, 80))[ids] + rng.normal(0, 0.1, (240, 80)), ids % 2
    assert np.mean(Quantifier().fit(X, y).positives_ > 0) > 0.95
    assert np.mean(Quantifier().fit(X, y, clusters=ids).positives_ > 0) < 0.75


@pytest.mark.parametrize(
    ("clusters", "cause"),
    [("id", "not its name"), ([1, 2], "one cluster id"), ([1, None, 2], "1 is missing")],
)
def test_bad_clusters_are_named(clusters, cause):
    model = Quantifier("precomputed").fit(*scored(default_rng(0), 100, 0.5))
    with pytest.raises(ValueError, match=cause):
        model.interval([0.1, 0.2, 0.3], clusters=clusters)


def test_a_text_model_does_not_grow_by_megabytes_a_class():
    texts = load_task("reviews").texts[:300]
    with quietly():
        sizes = [len(pickle.dumps(Quantifier().fit(texts, np.arange(300) % classes))) for classes in (3, 10)]
    assert sizes[1] - sizes[0] < 500_000
