"""Inputs that could give a confident wrong number. Each gets the right one, a warning or a refusal."""

import numpy as np
import pandas as pd
import pytest
from numpy.random import default_rng
from pytest import approx
from scipy.sparse import csr_matrix
from scipy.special import expit
from scipy.stats import binom
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from qlib import EstimateWarning, Quantifier, load_task, train
from qlib import quantify as q
from qlib._checks.arrays import quietly
from qlib.learners.copies import originals

CORRECTED = [name for name in q.METHODS if name not in ("CC", "PCC")]
Y = np.arange(400) < 200
NEW_Y = np.arange(3000) < 600
SCORES = default_rng(0).normal(2 * Y - 1)
NEW = default_rng(1).normal(2 * NEW_Y - 1)
SCALES = {
    "probabilities": lambda s: expit(2 * s),
    "percentages": lambda s: 100 * expit(2 * s),
    "ratings": lambda s: np.clip(np.round(s + 3), 1, 5),
    "ratings from 0": lambda s: np.clip(np.round(s + 2), 0, 4),
    "log-probabilities": lambda s: np.log(expit(2 * s)),
    "verdicts of 1 and 2": lambda s: 1 + (s > 0),
}


def flags(hits, size):
    return 1.0 * (np.arange(size) < hits)


@pytest.mark.parametrize("estimator", [None, make_pipeline(TfidfVectorizer(), MultinomialNB())])
@pytest.mark.parametrize("retyped", [str, lambda text: f" {text.upper()} "], ids=["exactly", "retyped"])
def test_sentences_listed_twice_count_as_once(estimator, retyped):
    task = load_task("subjectivity")
    opinions, plots = task.texts[task.labels].tolist(), task.texts[~task.labels].tolist()
    texts, labels = opinions[:100] + plots[:100], [1] * 100 + [0] * 100
    batch = opinions[100:150] + plots[100:550]
    once = Quantifier(estimator).fit(texts, labels)
    twice = Quantifier(estimator).fit(texts + [retyped(text) for text in texts[::2]], labels + labels[::2])
    with quietly():
        assert (twice.predict(batch), twice.interval(batch)) == (once.predict(batch), once.interval(batch))


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, csr_matrix])
def test_rows_listed_twice_do_not_flatter_a_learner_that_memorises(form):
    rng = default_rng(0)
    X = rng.normal(size=(400, 30)) * (rng.random((400, 30)) < 0.5)
    model = Quantifier(KNeighborsClassifier(1)).fit(form(np.r_[X, X]), np.r_[Y, Y])
    assert len(model.positives_) == 200 and np.mean(model.positives_ > 0) < 0.65


def test_copies_that_disagree_share_a_score_and_ppi_counts_every_copy():
    X = default_rng(0).normal(size=(400, 5)) + Y[:, None]
    model = Quantifier().fit(np.r_[X, X[:1]], np.r_[Y, False])
    assert model.positives_[0] == model.negatives_[-1]
    assert len(Quantifier(method="PPI").fit(np.r_[X, X[:100]], np.r_[Y, Y[:100]]).positives_) == 300


def test_items_that_are_merely_common_are_no_copies():
    rng = default_rng(0)
    ratings = rng.integers(1, 6, (400, 3))
    often_blank = rng.normal(size=(400, 8)) * (rng.random((400, 1)) < 0.7)
    texts = [f"my order {n} is late" for n in range(380)] + ["thanks"] * 2 + ["Sent from my phone"] * 18
    for X in (ratings, often_blank, texts):
        assert originals(X).tolist() == list(range(400))


@pytest.mark.parametrize("name", CORRECTED)
def test_no_false_positive_in_30_does_not_rule_out_two_in_100(name):
    batch, positives, negatives = flags(100, 5000), flags(27, 30), flags(0, 30)
    with quietly():
        assert q.interval(name, batch, positives, negatives, resamples=10)[0] == 0
        assert q.interval(name, 1 - batch, 1 - negatives, 1 - positives, resamples=10)[1] == 1


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.slow) for name in CORRECTED[:-1]] + ["NS"]
)
def test_rare_verdicts_are_covered(name):
    """At 1%, with TPR 0.9 and FPR 0.02. Each outcome has its own chance, and rarer ones count as misses."""
    coverage = 0
    for false_positives in range(4):
        for flagged in binom.ppf([1 / 6, 1 / 2, 5 / 6], 3000, 0.01 * 0.9 + 0.99 * 0.02):
            with quietly():
                low, high = q.interval(name, flags(flagged, 3000), flags(45, 50), flags(false_positives, 50))
            if low <= 0.01 <= high:
                coverage += binom.pmf(false_positives, 50, 0.02) / 3
    assert coverage >= 0.9


@pytest.mark.parametrize("name", ["CC", "AC"])
@pytest.mark.parametrize("scale", SCALES)
def test_scores_that_0_does_not_divide_name_the_threshold(name, scale):
    with pytest.warns(EstimateWarning) as caught:
        q.METHODS[name](*map(SCALES[scale], (NEW, SCORES[Y], SCORES[~Y])))
    assert "threshold" in str(caught[0].message)


@pytest.mark.parametrize("name", CORRECTED)
@pytest.mark.parametrize("scale", SCALES)
def test_precomputed_counts_on_any_scale(name, scale):
    model = Quantifier("precomputed", name).fit(SCALES[scale](SCORES), Y)
    assert model.predict(SCALES[scale](NEW)) == approx(0.2, abs=0.07)


@pytest.mark.parametrize(
    "form",
    [np.array, list, pd.Series, pd.DataFrame, lambda s: s.astype(str), lambda s: s > 0.5]
    + [lambda s: np.where(s > 0.5, "Yes", "no")],
)
def test_precomputed_takes_a_column_in_any_form(form):
    model = Quantifier("precomputed", "CC").fit(form(expit(SCORES)), np.where(Y, "yes", "no"))
    assert (model.threshold_, model.predict(form(expit(NEW)))) == (0.5, np.mean(NEW > 0))


def test_precomputed_with_a_threshold_or_more_classes():
    assert Quantifier("precomputed", "CC", threshold=1).fit(SCORES, Y).predict(NEW) == np.mean(NEW > 1)
    rng = default_rng(0)
    truth = np.arange(600) % 3
    said = np.where(rng.random(600) < 0.7, truth, rng.integers(3, size=600))
    for X in (said, np.eye(3)[said]):
        batch = np.repeat(X, np.array([7, 2, 1])[truth], axis=0)
        assert Quantifier("precomputed").fit(X, truth).predict(batch) == approx([0.7, 0.2, 0.1], abs=0.01)


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (np.c_[SCORES, SCORES], Y, "one column"),
        (csr_matrix(SCORES[:, None]), Y, "not a sparse matrix"),
        (np.r_[SCORES[1:], np.inf], Y, "infinite"),
        ([f"text {n}" for n in range(399)] + ["yes"], Y, "Check the column"),
        ([f"text {n}" for n in range(400)], Y, "verdicts spelt like the labels"),
        (SCORES, np.arange(400) % 3, "a column of scores for each"),
    ],
)
def test_precomputed_refuses_what_is_no_score(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        Quantifier("precomputed").fit(X, y)


@pytest.mark.parametrize("words", [["a text"], ["rater 1", "rater 2", "rater 3"]])
def test_words_that_say_nothing_of_the_class_warn_and_bound_nothing(words):
    column = np.resize(words, 400)
    with pytest.warns(EstimateWarning) as caught:
        assert Quantifier("precomputed").fit(column, Y).interval(column) == (0, 1)
    assert any("no better than chance" in str(one.message) for one in caught)


def test_a_judges_own_words_are_read_though_few_labels_cannot_prove_them():
    verdicts, labels = ["unsafe"] * 6 + ["safe"] * 34, [1] * 2 + [0] * 37 + [1]
    model = Quantifier("precomputed").fit(verdicts, labels, sampling="random")
    assert model.predict(verdicts * 20) == approx(3 / 40)


def test_a_threshold_that_flags_nothing_is_avoided_or_named():
    timid = Quantifier("precomputed", "CC").fit(expit(SCORES) / 3, Y)
    assert timid.predict(expit(NEW) / 3) == approx(np.mean(NEW > 0), abs=0.03)
    with pytest.warns(EstimateWarning, match="one side of the threshold, 50"):
        Quantifier("precomputed", "CC", threshold=50).fit(expit(SCORES), Y)
    with pytest.raises(ValueError, match="finite"):
        Quantifier("precomputed", threshold=np.nan).fit(SCORES, Y)
    with pytest.raises(ValueError, match="use Quantifier.'precomputed'"):
        Quantifier().fit(SCORES, Y)


def test_scores_that_run_backwards_are_named():
    with pytest.warns(EstimateWarning, match="run backwards") as caught:
        Quantifier("precomputed").fit(-SCORES, Y)
    assert caught[0].filename == __file__  # the user's line, and not one of ours


@pytest.mark.parametrize("method", [*q.METHODS.values(), q.prediction_powered], ids=[*q.METHODS, "PPI"])
@pytest.mark.parametrize(
    ("batch", "known"),
    [
        (100 * expit(NEW), expit(SCORES)),
        (expit(NEW), 100 * expit(SCORES)),
        (100.0 * (NEW > 2.5), 1.0 * (SCORES > 0)),
        (2 * NEW, expit(2 * SCORES)),
        (expit(2 * NEW), 2 * SCORES),
    ],
    ids=["percent", "fractions", "rare verdicts in percent", "log-odds", "probabilities"],
)
def test_a_batch_on_another_scale_is_named(method, batch, known):
    with pytest.warns(EstimateWarning) as caught:
        method(batch, known[Y], known[~Y])
    assert "another scale" in str(caught[0].message)


@pytest.mark.parametrize("name", CORRECTED)
@pytest.mark.parametrize(("row", "wild"), [(0, 60), (0, -60), (-1, 60), (-1, -999), (0, 12), (-1, 12)])
def test_one_wild_score_is_harmless(name, row, wild):
    known = SCORES.copy()
    known[row] = wild
    assert q.METHODS[name](NEW, known[Y], known[~Y]).prevalence == approx(0.2, abs=0.06)


@pytest.mark.parametrize("task", ["subjectivity", "acq", "grain"])
@pytest.mark.parametrize("learner", ["SVM", "ridge"])
def test_ordinary_scores_raise_none_of_these_warnings(task, learner):
    for P, N in [(10, 300), (100, 100)]:
        scores = train(load_task(task), P, N, 0, learner)
        for prevalence in (0, 0.3, 1):
            for name in ("CC", "DyS", "PCC"):
                q.METHODS[name](scores.batch(prevalence).scores, scores.positives, scores.negatives)
