"""`Quantifier`, used as someone who knows scikit-learn would use it."""

import pickle
import re
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

from qlib import EstimateWarning, Quantifier, quantify, synthetic_task, text_task
from qlib.learners import LEARNERS, copies, ridge, verdicts
from qlib.quantify import multiclass


def numbers(size, share, seed=0):
    y = np.arange(size) < share * size
    return np.random.default_rng(seed).normal(size=(size, 4)) + 1.3 * y[:, None], y


def texts(size, share, seed=0, vocabulary="red green blue late lost slow"):
    rng, y = np.random.default_rng(seed), np.arange(size) < share * size
    odds = np.array([4, 4, 4, 1, 1, 1]) / 15
    return [" ".join(rng.choice(vocabulary.split(), 8, p=odds[::-1] if label else odds)) for label in y], y


X, Y = numbers(200, 0.5)
NEW, _ = numbers(500, 0.2, seed=1)
TEXTS, _ = texts(200, 0.5)
NEW_TEXTS, _ = texts(500, 0.2, seed=1)
TRUTH = approx(0.2, abs=0.06)


def text_pipeline():
    return make_pipeline(TfidfVectorizer(), MultinomialNB())


def test_parameters_and_clone():
    model = Quantifier(LogisticRegression(C=2), "AC", positive=True).fit(X, Y)
    copy = clone(model).set_params(estimator__C=3, method="MM")
    assert (model.get_params()["estimator__C"], copy.estimator.C, copy.method) == (2, 3, "MM")
    assert not hasattr(model.estimator, "coef_")
    for call in (copy.predict, copy.interval, copy.decision_function):
        with pytest.raises(NotFittedError):
            call(NEW)


def test_a_failed_fit_leaves_it_unfitted():
    model = Quantifier(method="mm")
    with pytest.raises(ValueError, match="Choose from: CC, AC"):
        model.fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(NEW)


@pytest.mark.parametrize(
    ("estimator", "old", "labels", "new"),
    [(None, X, Y, NEW), (None, TEXTS, Y, NEW_TEXTS), (text_pipeline(), TEXTS, Y, NEW_TEXTS)]
    + [(None, X, Y * (1 + (X[:, 0] > 1.3)), NEW)],
)
def test_pickle(estimator, old, labels, new):
    model = Quantifier(estimator).fit(old, labels)
    assert pickle.loads(pickle.dumps(model)).predict(new) == approx(model.predict(new))


@pytest.mark.parametrize(
    "estimator",
    [
        None,
        LogisticRegression(),
        LinearSVC(),
        SVC(),
        GaussianNB(),
        KNeighborsClassifier(),
        DecisionTreeClassifier(random_state=0),
        RandomForestClassifier(8, random_state=0),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_classifier_with_scores(estimator):
    found = Quantifier(estimator).fit(X, Y).predict(NEW)
    assert type(found) is float and found == approx(0.2, abs=0.1)


@pytest.mark.parametrize("name", quantify.METHODS)
def test_every_method_is_the_one_in_the_table(name):
    model = Quantifier(method=name).fit(X, Y)
    expected = quantify.METHODS[name](model.decision_function(NEW), model.positives_, model.negatives_)
    assert model.predict(NEW) == expected.prevalence


def backwards(items):
    return pd.Series(items, index=7 * np.arange(len(items))[::-1])


@pytest.mark.parametrize("estimator", [None, text_pipeline()], ids=["default", "pipeline"])
@pytest.mark.parametrize(
    "form", [tuple, iter, np.array, backwards, lambda t: pd.Series(t, index=["same"] * len(t), dtype=object)]
)
def test_texts_in_any_container(estimator, form):
    expected = Quantifier(estimator).fit(TEXTS, Y).predict(NEW_TEXTS)
    assert (
        Quantifier(estimator).fit(form(TEXTS), form(Y.tolist())).predict(form(NEW_TEXTS)) == expected == TRUTH
    )


def test_texts_without_spaces():
    def chinese(*settings):
        return [text.replace(" ", "") for text in texts(*settings, vocabulary="红 绿 蓝 晚 丢 慢")[0]]

    assert Quantifier().fit(chinese(200, 0.5), Y).predict(chinese(500, 0.2, 1)) == TRUTH


def frame(matrix):
    return pd.DataFrame(matrix, columns=list("abcd"), index=np.arange(len(matrix))[::-1] + 5)


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, frame, sparse.csr_matrix, sparse.coo_array])
def test_numbers_in_any_container_and_left_unchanged(estimator, form):
    inputs = form(X), Y.copy(), form(NEW)
    before = deepcopy(inputs)
    assert Quantifier(estimator).fit(*inputs[:2]).predict(inputs[2]) == TRUTH
    for now, then in zip(inputs, before, strict=True):
        assert np.array_equal(*(a.toarray() if sparse.issparse(a) else a for a in (now, then)))


def test_sparse_counts():
    task = synthetic_task(0.5)
    old, new = task.counts[:200], task.counts[np.r_[200:1000:2, 201:401:2]]
    before = old.data.copy(), new.data.copy()
    model = Quantifier().fit(old, task.labels[:200])
    assert model.predict(new) == TRUTH
    assert np.array_equal(old.data, before[0]) and np.array_equal(new.data, before[1])
    with pytest.raises(ValueError, match="not counts"):
        model.predict(new / 100)


@pytest.mark.filterwarnings("ignore:X has feature names")
def test_frames_of_text():
    old, new = (pd.DataFrame({"text": t, "n": 1.0}) for t in (TEXTS, NEW_TEXTS))
    assert Quantifier().fit(old[["text"]], pd.DataFrame({"y": Y})).predict(new[["text"]]) == TRUTH
    columns = make_column_transformer((TfidfVectorizer(), "text"), remainder="passthrough")
    assert Quantifier(make_pipeline(columns, LogisticRegression())).fit(old, Y).predict(new) == TRUTH
    with pytest.raises(ValueError, match="text among other columns"):
        Quantifier().fit(old, Y)
    with pytest.raises(ValueError, match="Pass one column"):  # the vectorizer would count the headers
        Quantifier(text_pipeline()).fit(old["text"], Y).predict(new)


@pytest.mark.parametrize("pair", [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (3, 7), ("ham", "spam")])
@pytest.mark.parametrize("form", [list, np.array, backwards, pd.Categorical])
def test_labels_in_any_form(pair, form):
    labels, expected = form([pair[label] for label in Y.tolist()]), Quantifier().fit(X, Y).predict(NEW)
    model = Quantifier(positive=pair[1] if pair[1] != 1 else None).fit(X, labels)
    assert (model.classes_.tolist(), model.positive_, model.predict(NEW)) == (list(pair), pair[1], expected)
    assert Quantifier(positive=pair[0]).fit(X, labels).predict(NEW) == approx(1 - expected, abs=0.01)


def test_one_class_against_several():
    labels = np.where(Y, "b", np.where(np.arange(200) % 2, "a", "c"))
    labels[-1] = "z"
    assert Quantifier(positive="b").fit(X, labels).predict(NEW) == Quantifier().fit(X, Y).predict(NEW)


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_fewer_positives_than_folds(estimator):
    model = Quantifier(estimator, "NS", folds=50).fit(X[93:], Y[93:])
    low, high = model.interval(NEW)
    assert len(model.positives_) == 7 and 0 < low < 0.2 < high < 1


def test_preprocessing_is_fitted_inside_the_folds():
    noise = np.random.default_rng(0).normal(size=(200, 3000))
    leaked = SelectKBest(k=30).fit_transform(noise, Y)
    assert np.mean(Quantifier(LogisticRegression()).fit(leaked, Y).positives_ > 0) > 0.7
    model = Quantifier(make_pipeline(SelectKBest(k=30), LogisticRegression())).fit(noise, Y)
    assert np.mean(model.positives_ > 0) < 0.6


def test_interval_is_seeded_and_follows_the_level():
    model = Quantifier(LogisticRegression()).fit(X, Y)
    (low, high), (inner_low, inner_high) = model.interval(NEW), model.interval(NEW, 0.5)
    assert low < inner_low < model.predict(NEW) < inner_high < high and low < 0.2 < high
    assert clone(model).fit(X, Y).interval(NEW) == (low, high)
    assert clone(model).set_params(random_state=1).fit(X, Y).interval(NEW) != (low, high)


def test_a_batch_of_one_has_a_wide_interval():
    low, high = Quantifier().fit(X, Y).interval(NEW[:1])
    assert high - low > 0.75


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
@pytest.mark.parametrize("labels", [np.arange(200) < 33, np.arange(200) % 3], ids=["two", "three"])
@pytest.mark.parametrize(
    "features", [0 * X, np.random.default_rng(5).normal(size=X.shape)], ids=["0", "noise"]
)
def test_nothing_to_learn_warns_and_bounds_nothing(estimator, labels, features):
    # Held-out scores then rank the classes backwards, which the counting methods alone would trust.
    model = Quantifier(estimator, "AC").fit(features, labels)
    with pytest.warns(EstimateWarning) as caught:
        low, high = model.interval(features)
    assert "no better than chance" in str(caught[0].message)
    assert np.all(low == 0) and np.all(high == 1)


@pytest.mark.parametrize("text", ["", "ganz andere Wörter"])
def test_unseen_vocabulary_warns(text):
    model = Quantifier().fit(TEXTS, Y)
    assert model.predict([*NEW_TEXTS, text]) == TRUTH
    with pytest.warns(EstimateWarning) as caught:
        model.predict(NEW_TEXTS + [text] * 500)
    assert "50% of the items share no word" in str(caught[0].message)


@pytest.mark.parametrize(("make", "new"), [(numbers, NEW), (texts, NEW_TEXTS)])
def test_both_sides_of_the_gram_limit_agree(make, new, monkeypatch):
    old, labels = make(ridge.MAX_GRAM + 1, 0.3)
    monkeypatch.setattr(copies, "_keys", lambda X: range(len(X)))  # or chance copies would shrink it
    below = Quantifier().fit(old[:-1], labels[:-1]).predict(new)
    monkeypatch.delattr(ridge, "_leave_one_out")
    assert Quantifier().fit(old, labels).predict(new) == approx(below, abs=0.01)
    assert below == TRUTH


@pytest.mark.parametrize(
    ("options", "items", "labels", "cause"),
    [
        ({}, [], [], "empty"),
        ({}, "a text", [1], "one string"),
        ({}, X, Y[:5], "inconsistent"),
        ({}, X, [1] * 200, "one class"),
        ({}, X, X[:, 0], "continuous"),
        ({}, np.where(X > 3, np.nan, X), Y, "NaN"),
        ({}, [*TEXTS[1:], np.nan], Y, "Item 199 of X is not text"),
        *[({}, X, [*"ab" * 99, "a", gap], "199 is missing") for gap in (None, np.nan, pd.NA, "", " ")],
        ({}, X, np.where(Y, "complaint", "other"), "Say which label"),
        ({"positive": "spam"}, X, Y, "not among the labels"),
        ({"estimator": LinearRegression()}, X, Y, "decision_function"),
        ({"estimator": "MM"}, X, Y, "estimator='MM'"),
        ({"estimator": LinearSVC(), "folds": 1}, X, Y, "2 folds"),
        ({"method": "MM"}, X, np.arange(200) % 3, "more than two classes.*Choose from"),
    ],
)
def test_bad_training_input_is_named(options, items, labels, cause):
    with pytest.raises(ValueError, match=cause):
        Quantifier(**options).fit(items, labels)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_bad_batches_are_named():
    model = Quantifier().fit(frame(X), Y)
    for batch, cause in [
        (NEW[:0], "empty"),
        (NEW * np.nan, "NaN"),
        (NEW[:, :3], "3 features.*4 features"),
        (NEW_TEXTS, "given texts"),
        (frame(NEW)[list("abdc")], "in the same order"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.predict(batch)


@pytest.fixture(scope="module")
def digits():
    images, labels = load_digits(return_X_y=True)
    rng = np.random.default_rng(0)
    old, rest = np.split(rng.permutation(len(labels)), [700])
    new = rest[rng.random(len(rest)) < np.where(labels[rest] < 3, 1, 0.15)]
    return images[old], labels[old], images[new], np.bincount(labels[new]) / len(new)


@pytest.mark.parametrize("name", multiclass.METHODS)
def test_ten_digits(digits, name):
    old, labels, new, truth = digits
    shares = Quantifier(method=name).fit(old, labels).predict(new)
    assert shares == approx(truth, abs=0.04) and shares.sum() == approx(1)


@pytest.mark.parametrize("name", ["AC", "EM"])
@pytest.mark.slow
def test_correction_beats_counting_on_a_fifth_of_the_pixels(digits, name):
    old, labels, new, truth = digits
    old, new = old[:, ::5], new[:, ::5]
    counted, model = (Quantifier(method=method).fit(old, labels) for method in ("CC", name))
    assert abs(model.predict(new) - truth).sum() < abs(counted.predict(new) - truth).sum()
    low, high = model.interval(new)
    assert np.sum((low <= truth) & (truth <= high)) >= 9 and np.all(high - low < 0.3)


@pytest.mark.parametrize("learn", [Quantifier().fit, text_task])
def test_the_labels_of_an_unlabelled_table_are_refused_by_name(learn):
    with pytest.raises(ValueError, match="no labels.*label="):
        learn(["a b", "c d"], None)


# scikit-learn's checks take `predict` to give an answer for each item. Ours gives one for the batch.
CANNOT_APPLY = dict.fromkeys(
    [
        "check_methods_subset_invariance",
        "check_methods_sample_order_invariance",
        "check_estimator_sparse_array",
        "check_estimator_sparse_matrix",
    ],
    "predict describes the whole batch",
)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_own_checks(monkeypatch):
    monkeypatch.setattr(verdicts, "plain_yes", lambda names: names[-1])  # they cannot be asked for positive=
    results = check_estimator(Quantifier(), expected_failed_checks=CANNOT_APPLY)
    assert {result["check_name"] for result in results if result["status"] == "xfail"} == set(CANNOT_APPLY)


def test_features_and_tags():
    model = Quantifier().fit(frame(X), Y)
    assert (model.n_features_in_, model.feature_names_in_.tolist()) == (4, list("abcd"))
    assert not hasattr(model.fit(TEXTS, Y), "n_features_in_")
    sparse_tags = [get_tags(Quantifier(own)).input_tags.sparse for own in (None, LinearSVC(), GaussianNB())]
    assert sparse_tags == [True, True, False]


@pytest.mark.parametrize("splitter", [KFold(4, shuffle=True, random_state=1), GroupKFold(3)])
def test_folds_may_be_a_splitter(splitter):
    groups = np.arange(200) % 7
    own_groups = groups if isinstance(splitter, GroupKFold) else None
    learner = LogisticRegression()
    expected = cross_val_predict(learner, X, Y, groups=own_groups, cv=splitter, method="decision_function")
    assert Quantifier(learner, folds=splitter).fit(X, Y, groups).positives_ == approx(expected[Y])
    default = Quantifier(folds=splitter).fit(X, Y, groups)
    assert default.predict(NEW, np.full(500, -1)) == TRUTH and default.positives_ != approx(
        Quantifier().fit(X, Y).positives_
    )


@pytest.mark.parametrize(
    ("splitter", "cause"), [(ShuffleSplit(3), "each item once"), (KFold(2), "whole class")]
)
def test_a_splitter_that_cannot_score_every_item_is_refused(splitter, cause):
    with pytest.raises(ValueError, match=cause):
        Quantifier(folds=splitter).fit(X, Y)


def test_clusters_that_hold_a_whole_class_are_refused():
    with pytest.raises(ValueError, match="more clusters"):
        Quantifier().fit(X, Y, clusters=np.where(Y, -1, np.arange(200)))


@pytest.mark.skipif("sparse_interface" not in get_config(), reason="an older scikit-learn")
def test_sparse_arrays_give_what_sparse_matrices_do():
    task = synthetic_task(0.5)
    counts, labels = task.counts[:120], task.labels[:120]
    expected = Quantifier().fit(TEXTS, Y).predict(NEW_TEXTS)
    with config_context(sparse_interface="sparray"):
        assert Quantifier().fit(TEXTS, Y).predict(NEW_TEXTS) == expected
        for name in ("ridge", "SVM"):
            found = LEARNERS[name](sparse.csr_array(counts), labels)
            assert found.held_out == approx(LEARNERS[name](counts, labels).held_out)


@pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers = np.where([X[:, 0] > 0, Y], "yes", "no").T
    rows = ["verdict,label", *map(",".join, answers), *["yes,", "no,"] * 100]
    (tmp_path / "support.csv").write_text("\n".join(rows), encoding="utf-8")
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")
    section = page.split("## Quantifier\n")[1].split("## Counting methods")[0]
    known, labels = texts(300, 0.2)
    names = {"texts": known, "labels": np.where(labels, "spam", "ham"), "shops": ["a", "b"] * 150}
    names |= {"new_texts": NEW_TEXTS, "new_shops": ["a", "b"] * 250}
    names |= {"march_texts": NEW_TEXTS, "april_texts": TEXTS}
    names |= {"verdicts": labels, "new_verdicts": np.arange(500) < 100}
    for example in re.findall("```python\n(.*?)```", section, re.S):
        exec(example, names)
    assert names["share"] == TRUTH and names["each_shop"]["a"][0] == TRUTH
    assert names["low"] < 0.3 < names["high"]
