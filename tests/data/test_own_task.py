"""`own_task` reads texts, tables and scores, and every panel that takes a task copes with each."""

import inspect

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import expit, logit
from sklearn.datasets import load_breast_cancer

import qlib
from qlib import explore, quantify
from qlib.data.bundled import DATA
from qlib.experiments.bennett import log_odds

RNG = np.random.default_rng(0)
Y = np.arange(600) % 3 == 0
SIGNAL = RNG.normal(np.where(Y, 1, -1))
TABLE = np.column_stack([1000 * SIGNAL - 5000, RNG.normal(size=600), np.ones(600)])
SCORES = {
    "margins": SIGNAL,
    "tiny": SIGNAL / 1e6,
    "huge": SIGNAL * 1e6,
    "all negative": SIGNAL - 50,
    "probabilities": expit(2 * SIGNAL),
    "timid probabilities": expit(SIGNAL - 6),
    "percent": 100 * expit(2 * SIGNAL),
    "ratings": np.clip(np.round(3 + SIGNAL), 1, 5),
    "one wild score": np.append(SIGNAL[:-1], 1e9),
    "verdicts": (SIGNAL > 0).astype(int),
    "booleans": SIGNAL > 0,
    "strings from a file": [f"{score:.3f}" for score in SIGNAL],
}


@pytest.mark.parametrize("kind", SCORES)
def test_scores_on_any_scale_fill_the_axes_and_are_flagged_sensibly(kind):
    task = qlib.own_task(SCORES[kind], Y)
    margins = task.margins
    assert np.mean(abs(margins) <= 2.001) >= 0.94
    assert np.quantile(margins, 0.05) < -0.9 and np.quantile(margins, 0.95) > 0.9
    assert np.mean(margins[Y] > 0) - np.mean(margins[~Y] > 0) > 0.55
    given = np.array(SCORES[kind], dtype=float)
    assert np.array_equal(margins > 0, given > task.threshold)
    assert np.all(np.diff(margins[np.argsort(given)]) >= 0)
    trained = qlib.train(task, 120, 240)
    assert quantify.adjusted_count(trained.batch(0.2).scores, *trained[:2]).prevalence == pytest.approx(
        0.2, abs=0.12
    )


def test_the_usual_thresholds_are_kept_and_your_own_wins():
    assert qlib.own_task(SCORES["probabilities"], Y).threshold == 0.5
    assert qlib.own_task(SCORES["margins"], Y).threshold == 0
    task = qlib.own_task(SCORES["percent"], Y, threshold=80)
    assert np.array_equal(task.margins > 0, SCORES["percent"] > 80) and "threshold of 80" in repr(task)


def test_your_probabilities_are_the_raw_ones_of_the_calibration_panels():
    task = qlib.own_task(SCORES["probabilities"], Y)
    train, test = log_odds(task).train, log_odds(task).test
    assert train == pytest.approx(logit(SCORES["probabilities"][task.train]))
    assert qlib.posterior(test) == pytest.approx(SCORES["probabilities"][~task.train])


def test_verdicts_may_be_spelt_like_the_labels():
    task = qlib.own_task(np.where(SIGNAL > 0, "pass", "fail"), np.where(Y, "pass", "fail"), positive="fail")
    assert np.array_equal(task.labels, ~Y) and np.array_equal(task.margins > 0, SIGNAL <= 0)


@pytest.mark.parametrize("learner", ["SVM", "ridge", "NB-unigram"])
def test_a_data_frame_with_negative_and_constant_columns_is_learnt_from(learner):
    frame = pd.DataFrame(TABLE, index=np.arange(600)[::-1])
    trained = qlib.train(qlib.own_task(frame, pd.Series(Y)), 100, 100, learner=learner)
    assert np.mean(trained.test_positives > 0) > 0.7 and np.mean(trained.test_negatives > 0) < 0.3


def test_a_long_tailed_tables_scores_fit_the_axes():
    trained = qlib.train(qlib.own_task(*load_breast_cancer(return_X_y=True), positive=0), 100, 100)
    assert np.mean(abs(trained.batch(0.5).scores) < 3) > 0.95


def test_a_tables_training_scores_are_held_out():
    noise = np.random.default_rng(1).normal(size=(600, 300))
    trained = qlib.train(qlib.own_task(noise, Y), 60, 60)
    assert np.mean(trained.positives > 0) - np.mean(trained.negatives > 0) < 0.3


def test_texts_and_counts_give_what_text_task_gives():
    texts = list(qlib.load_task("subjectivity").texts[:600])
    wanted = qlib.text_task(texts, Y)
    for X in (texts, iter(texts), pd.DataFrame({"body": texts}), wanted.counts):
        task = qlib.own_task(X, Y)
        assert (task.counts != wanted.counts).nnz == 0 and np.array_equal(task.labels, wanted.labels)


def test_copies_are_kept_once_but_equal_scores_are_no_copies():
    table = qlib.read_table(DATA / "example-labelled.csv")
    once = qlib.own_task(table.texts, table.labels, "late")
    twice = qlib.own_task([*table.texts, *table.texts], [*table.labels, *table.labels], "late")
    assert list(twice.texts) == list(once.texts)
    assert np.array_equal(qlib.own_task(np.vstack([TABLE, TABLE[:99]]), np.append(Y, Y[:99])).table, TABLE)
    assert len(qlib.own_task(SCORES["ratings"], Y).labels) == 600


@pytest.mark.parametrize(
    "X, y, options, message",
    [
        (SIGNAL[:-1], Y, {}, "599 items, 600 labels"),
        (SIGNAL, None, {}, "no labels"),
        (SIGNAL[:30], Y[:30], {}, "20 items of each class"),
        (SIGNAL, np.where(Y, "spam", "real"), {}, "positive="),
        (np.append(SIGNAL[:-1], np.nan), Y, {}, "position 599"),
        ([*SIGNAL[:-1], "n/a"], Y, {}, "position 599"),
        ([f"text {n}" for n in range(599)] + [None], Y, {}, "position 599 is not text"),
        (pd.DataFrame({"size": SIGNAL, "town": "Leeds"}), Y, {}, "Column 'town'"),
        (-SIGNAL, Y, {}, "score lower.*pass -X"),
        (np.ones(600), Y, {}, "from 1 to 1. Check the column"),
        (np.ones((600, 2)), Y, {}, "Every row"),
        (csr_matrix(TABLE), Y, {}, "toarray"),
        ("scores.csv", Y, {}, "list, array or data frame"),
        ([], [], {}, r"has shape \(0,\)"),
        (expit(SIGNAL), Y, {"threshold": 50}, "everything or nothing"),
        (TABLE, Y, {"threshold": 0}, "one column of scores"),
    ],
)
def test_bad_input_is_refused_with_its_cause(X, y, options, message):
    with pytest.raises(ValueError, match=message):
        qlib.own_task(X, y, **options)


def takes_a_task(name):
    panel = getattr(explore, name)
    return inspect.isfunction(panel) and list(inspect.signature(panel).parameters)[:1] == ["task"]


PANELS = [name for name in dir(explore) if takes_a_task(name)]
NEED_WORDS = {"read_a_story", "word_pushes", "saturation"}


def smallest_text_task():
    films = qlib.load_task("subjectivity")
    rows = np.concatenate([np.flatnonzero(films.labels)[:20], np.flatnonzero(~films.labels)[:20]])
    texts = [f"<script> {text}" for text in films.texts[rows]]
    return qlib.own_task(texts, np.where(films.labels[rows], "<script>$x^$", "plot"), "<script>$x^$")


TASKS = {
    "the fewest texts": smallest_text_task,
    "the fewest scores": lambda: qlib.own_task(SCORES["percent"][:60], Y[:60]),
    "a table": lambda: qlib.own_task(TABLE, Y),
    "probabilities": lambda: qlib.own_task(SCORES["probabilities"], Y),
    "verdicts": lambda: qlib.own_task(SCORES["verdicts"], Y),
}


def open_on(name, kind):
    """The panel; or None where it has said, as it should, that it needs words."""
    task = TASKS[kind]()
    if name not in NEED_WORDS or task.texts is not None:
        return getattr(explore, name)(task)
    try:
        message = getattr(explore, name)(task).error
    except ValueError as refusal:
        message = str(refusal)
    assert "needs the words" in message
    return None


def ends(control):
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        return values[0], values[-1]
    if hasattr(control, "min"):
        return control.min, control.max
    return (True,) if control.value is False else ()


def test_the_panels_of_lessons_08_and_09_take_a_task():
    assert {"prior_shift", "em_steps", "error_bars", "threshold_sweep"} <= set(PANELS)


@pytest.mark.parametrize(
    "kind", [kind if "fewest" in kind else pytest.param(kind, marks=pytest.mark.slow) for kind in TASKS]
)
@pytest.mark.parametrize("name", PANELS)
def test_every_panel_opens_on_every_kind_of_task(name, kind):
    panel = open_on(name, kind)
    if panel is not None:
        assert panel.error == "" and "nan" not in panel.sentence.split()
        assert "<script>" not in panel.shown.html


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["the fewest texts", "the fewest scores"])
@pytest.mark.parametrize("name", PANELS)
def test_every_control_reaches_its_ends(name, kind):
    panel = open_on(name, kind)
    for key, control in panel.controls.items() if panel else ():
        for value in set(ends(control)) - {control.value}:
            error = panel.frame(**{key: value}).error
            assert error == "" or "needs the words" in error, (key, value)
