"""Lesson 13's words and pictures, against the maths; and its claims, over several seeds."""

import inspect
from functools import cache

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose
from pytest import approx
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from qlib import calibrate, metrics
from qlib.exercises import lesson13 as solutions
from qlib.experiments import network
from qlib.quantify import multiclass

each_seed = pytest.mark.parametrize("seed", range(5))
trained = cache(network.train)


def temperature(seed):
    _, validation, _ = trained(seed)
    return calibrate.temperature(validation.logits[-1], validation.labels).T


def measured(part, epoch, T=1):
    """Accuracy, mean confidence and log loss."""
    logits = part.logits[epoch - 1] / T
    loss = -log_softmax(logits, axis=1)[np.arange(len(logits)), part.labels].mean()
    return np.mean(logits.argmax(axis=1) == part.labels), softmax(logits, axis=1).max(axis=1).mean(), loss


def count(seed, method, T, topic, share):
    _, validation, test = trained(seed)
    known, new = (softmax(part.logits[-1] / T, axis=1) for part in (validation, test))
    batch = new[network.mix(test.labels, topic, share)]
    return multiclass.METHODS[method](batch, known, validation.labels).prevalence[topic]


def mean_error(seed, method, T, share):
    return np.mean([abs(count(seed, method, T, topic, share) - share) for topic in range(8)])


def test_the_parts_and_the_mixes():
    training, validation, test = trained(0)
    assert np.bincount(training.labels).tolist() == [20] * 8
    assert f"We keep {len(validation.labels)} other" in prose("13")
    for share in (0, 0.15, 0.8):
        assert np.mean(test.labels[network.mix(test.labels, 2, share)] == 2) == approx(share)


def test_watching_it_train():
    block, (_, _, test) = TryIt("13", "overtraining"), trained(0)
    accuracy, confidence, loss = np.array([measured(test, epoch) for epoch in range(1, 61)]).T
    assert f"{confidence[-1]:.0%} sure, and it is right {accuracy[-1]:.0%}" in prose("13")
    block.says(1, f"right on {accuracy[0]:.0%}", f"only {confidence[0]:.0%} sure")
    block.says(2, f"least at epoch {loss.argmin() + 1}")
    panel = block.panels(2)[1]
    for gid, values in [("accuracy", accuracy), ("mean confidence", confidence), ("test stories", loss)]:
        assert drawn(panel, gid)[1] == approx(values)


@each_seed
def test_ten_times_the_training_makes_it_surer_and_hardly_more_accurate(seed):
    training, _, test = trained(seed)
    first, early, late = (measured(test, epoch) for epoch in (1, 6, 60))
    assert measured(training, 6)[0] == 1 and measured(training, 60)[2] < measured(training, 6)[2] / 5
    assert np.ptp(test.logits[-1], axis=1).mean() > 2 * np.ptp(test.logits[5], axis=1).mean()
    assert first[1] < first[0] and late[1] > late[0] + 0.08
    assert late[0] < early[0] + 0.035 and late[1] > early[1] + 0.08 and late[2] > 1.4 * early[2]


def test_softmax_by_hand():
    columns = np.array([solutions.softened(np.array([4, 2, 0]), T) for T in (1, 2, 4)])
    for logit, row in zip((4, 2, 0), columns.T, strict=True):
        assert "| {} | {:.0%} | {:.0%} | {:.0%} |".format(logit, *row) in prose("13")
    assert "about {:.0f}, {:.0f} and {:.0f}".format(*np.exp([4, 2, 0])) in prose("13")
    old, new = np.array([[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]])
    assert solutions.restated(old, old, new) == approx(new)


def test_the_temperature_by_hand():
    block, (_, validation, _) = TryIt("13", "temperature_by_hand"), trained(0)
    best = min(np.arange(0.5, 8.1, 0.25), key=lambda T: measured(validation, 60, T)[2])
    before, after = (measured(validation, 60, T)[2] for T in (1, best))
    block.says(1, f"temperature of {best}", f"from {before:.2f} to {after:.2f}")
    assert f"log loss is {after:.3f}" in block.panels(1)[1].sentence
    block.says(2)
    q = softmax(validation.logits[-1] / best, axis=1)
    stated, real = q.mean(axis=0), np.bincount(validation.labels) / len(q)
    trade, currencies = map(network.TOPICS.index, ("trade", "money-fx"))
    assert stated[trade] < 0.85 * real[trade] and stated[currencies] > 1.15 * real[currencies]
    bins = metrics.reliability(q[:, trade], validation.labels == trade)
    assert set(bins.observed[bins.counts >= 20].round(6)) <= set(
        drawn(block.panels(2)[0], "reliability")[1].round(6)
    )


@each_seed
def test_a_temperature_lowers_log_loss_changes_no_prediction_and_leaves_some_class_miscalibrated(seed):
    _, _, test = trained(seed)
    before, after = measured(test, 60), measured(test, 60, temperature(seed))
    assert after[0] == before[0] and after[2] < 0.6 * before[2] and abs(after[1] - after[0]) < 0.05
    stated = softmax(test.logits[-1] / temperature(seed), axis=1).sum(axis=0)
    assert abs(stated / np.bincount(test.labels) - 1).max() > 0.1


@each_seed
def test_many_bins_hide_the_repair_because_luck_looks_like_miscalibration(seed):
    _, _, test = trained(seed)
    right = test.logits[-1].argmax(axis=1) == test.labels
    before, after = (softmax(test.logits[-1] / T, axis=1).max(axis=1) for T in (1, temperature(seed)))
    ece = metrics.expected_calibration_error
    assert ece(after, right, 100) / ece(before, right, 100) > ece(after, right, 10) / ece(before, right, 10)
    by_dice = np.random.default_rng(seed).random((20, len(after))) < after
    few, many = (np.mean([ece(after, outcomes, bins) for outcomes in by_dice]) for bins in (10, 100))
    assert many > 2 * few


def test_the_five_lines_on_handwritten_digits():
    pixels, digits = load_digits(return_X_y=True)
    model = LogisticRegression(C=100, max_iter=2000).fit(pixels[:300], digits[:300])
    logits, labels = model.decision_function(pixels[300:]), digits[300:]
    (source,) = [cell.source for cell in cells("13") if cell.source.startswith("def loss")]
    for scale in (1, 1000):
        names = {"np": np, "log_softmax": log_softmax, "minimize_scalar": minimize_scalar}
        names |= {"calibrate": calibrate, "logits": scale * logits, "labels": labels}
        exec(source, names)
        assert names["T"] == approx(names["repair"].T, rel=1e-4)
        assert log_loss(labels, names["repair"](scale * logits)) < log_loss(labels, softmax(logits, axis=1))


def test_counting_a_new_mix():
    block = TryIt("13", "new_mix")
    raw, calibrated = ({m: count(0, m, T, 0, 0.8) for m in ("CC", "PCC", "EM")} for T in (1, temperature(0)))
    block.says(1, f"nearest, at {raw['EM']:.0%}")
    assert max(raw, key=raw.get) == "EM"
    block.says(2, f"says {calibrated['EM']:.0%}", f"falls to {calibrated['PCC']:.0%}")
    for method, found in calibrated.items():
        assert drawn(block.panels(2)[0], method)[:, -1] == approx([0.8, found - 0.8])


@each_seed
def test_calibrating_helps_em_harms_pcc_and_leaves_cc(seed):
    raw, new = ({m: mean_error(seed, m, T, 0.8) for m in ("CC", "PCC", "EM")} for T in (1, temperature(seed)))
    assert new["EM"] < 0.7 * raw["EM"] and new["PCC"] > 1.3 * raw["PCC"] and new["CC"] == raw["CC"]


@each_seed
def test_correcting_mends_more_of_the_mistakes_after_calibrating(seed):
    _, validation, test = trained(seed)
    old = np.bincount(validation.labels) / len(validation.labels)

    def still_missed(T, topic):
        new = np.where(np.arange(8) == topic, 0.8, 0.2 / 7)
        q = softmax(test.logits[-1][test.labels == topic] / T, axis=1)
        return np.sum((q * new / old).argmax(axis=1) != topic)

    raw, calibrated = (sum(still_missed(T, topic) for topic in range(8)) for T in (1, temperature(seed)))
    assert calibrated < raw / 2


def test_calibrating_may_harm_em_where_the_mix_has_hardly_changed():
    assert mean_error(0, "EM", temperature(0), 0.15) > mean_error(0, "EM", 1, 0.15)


def test_adjusted_count_does_about_as_well_as_calibrated_em():
    ac = np.mean([mean_error(seed, "AC", 1, 0.8) for seed in range(5)])
    em = np.mean([mean_error(seed, "EM", temperature(seed), 0.8) for seed in range(5)])
    assert ac == approx(em, abs=0.015)


def test_on_some_seeds_long_training_costs_accuracy():
    tests = [trained(seed)[2] for seed in range(5)]
    assert max(measured(test, 6)[0] - measured(test, 60)[0] for test in tests) > 0.05


@pytest.mark.slow
def test_early_stopping_usually_wins_and_long_training_usually_costs_accuracy():
    lower_loss, more_accurate = [], []
    for seed in range(20):
        _, validation, test = network.train(seed)
        best = min(range(1, network.EPOCHS + 1), key=lambda epoch: measured(validation, epoch)[2])
        T = calibrate.temperature(validation.logits[-1], validation.labels).T
        stopped, repaired = measured(test, best), measured(test, network.EPOCHS, T)
        lower_loss.append(stopped[2] < repaired[2])
        more_accurate.append(stopped[0] > repaired[0])
    assert not lower_loss[0] and sum(lower_loss) == 17 and "lower log loss on seventeen" in prose("13")
    assert sum(more_accurate) > 15


def test_with_smaller_steps_it_stays_about_calibrated(monkeypatch):
    def slower(*layers, learning_rate_init, **more):
        return MLPClassifier(*layers, learning_rate_init=learning_rate_init / 10, **more)

    monkeypatch.setattr(network, "MLPClassifier", slower)
    _, validation, _ = inspect.unwrap(network.train)(0)
    fitted = calibrate.temperature(validation.logits[-1], validation.labels).T
    assert fitted == approx(1, abs=0.25)
