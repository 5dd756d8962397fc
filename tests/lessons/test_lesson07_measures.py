"""Lesson 07's other measures and its fine print, against the maths."""

import numpy as np
import pytest
from lesson_tools import cells, prose
from pytest import approx
from scipy.optimize import minimize
from scipy.special import log_expit
from sklearn.metrics import roc_auc_score

import qlib
import qlib.exercises  # defines them all
from qlib import calibrate, metrics
from qlib.calibrate.curves import Sigmoid, platt_scaling
from qlib.experiments import bennett
from qlib.practice.checker import EXERCISES


def test_the_table_by_hand():
    y, said = [1, 1, 1, 1, 0], (0.6, 0.8, 0.99)
    assert "| {:.3f} | **{:.3f}** | {:.3f} |".format(*(metrics.mse([q] * 5, y) for q in said)) in prose("07")
    errors = [metrics.expected_calibration_error([q] * 5, y) for q in said]
    assert "| {:.2f} | **{:.0f}** | {:.2f} |".format(*errors) in prose("07")
    assert min(np.arange(1, 100) / 100, key=lambda q: metrics.mse([q] * 5, y)) == 0.8


def test_the_forecasters_diary():
    diary = np.array([0.2, 0.9]), np.array([30, 10]), np.array([9, 6])
    wet = np.r_[np.arange(30) < 9, np.arange(10) < 6]
    ece = metrics.expected_calibration_error(np.repeat(diary[0], diary[1]), wet)
    assert EXERCISES["forecaster_ece"].solution(*diary) == approx(ece) and f"÷ 40 = {ece:.2f}" in prose("07")


def test_the_constant_is_calibrated_and_useless_and_the_sigmoid_leaves_auc_alone():
    odds = bennett.log_odds(qlib.load_task("earn"))
    raw, q = (bennett.probabilities(odds, name) for name in ("raw", "sigmoid"))
    y = odds.test_labels
    constant = bennett.probabilities(odds, "constant")
    errors = [metrics.expected_calibration_error(p, y) for p in (constant, raw, q)]
    assert np.argmin(errors) == 0 and metrics.mse(constant, y) > 5 * metrics.mse(raw, y)
    assert roc_auc_score(y, q) == approx(roc_auc_score(y, odds.test), abs=1e-9)
    assert roc_auc_score(y, raw) == approx(roc_auc_score(y, q), abs=1e-3)


def test_on_most_topics_a_constant_beats_raw_naive_bayes_and_loses_to_the_sigmoid():
    raw, sigmoid, constant = bennett.topic_table(["raw", "sigmoid", "constant"]).values()
    assert np.mean(constant.mse < raw.mse) > 0.7 and np.mean(sigmoid.mse < constant.mse) > 0.7


@pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")  # of the five wild scores
def test_a_tiny_term_inside_the_logarithm_makes_the_curve_too_steep_and_the_five_lines_do_not():
    odds = bennett.log_odds(qlib.load_task("subjectivity"))
    x = np.r_[odds.train, [300] * 5]  # five long documents, sure and wrong
    y = np.r_[odds.train_labels, [False] * 5]

    def capped_loss(numbers):
        q = Sigmoid(*numbers)(x)
        return -np.mean(np.log(np.where(y, q, 1 - q) + 1e-15))

    (source,) = [cell.source for cell in cells("06") if cell.source.startswith("def loss")]
    names = {"np": np, "minimize": minimize, "log_expit": log_expit, "calibrate": calibrate, "x": x, "y": y}
    exec(source, names)
    assert names["A"] == approx(platt_scaling(x, y).A, rel=0.01)
    assert minimize(capped_loss, [-0.01, 0], method="Nelder-Mead").x[0] < 1.2 * names["A"]
