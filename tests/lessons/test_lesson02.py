"""Lesson 02's words and pictures, against equation 2."""

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from scipy.stats import binom

import qlib
from qlib import explore
from qlib.exercises.lesson02 import ac_error, people_ill
from qlib.experiments.sampling import batch_rows, split
from qlib.experiments.simulation import repeat_study
from qlib.learners import LEARNERS
from qlib.panels.style import INDIGO, NEGATIVE, POSITIVE, RED
from qlib.quantify import adjust, adjusted_count, classify_and_count


def trained(P=100, N=100, sample=0):
    return qlib.train(qlib.load_task("subjectivity"), P, N, sample)


def rates(scores):
    return np.mean(scores.positives > 0), np.mean(scores.negatives > 0)


def cc(scores, prevalence=0.8):
    return np.mean(scores.batch(prevalence).scores > 0)


def ac(scores, prevalence=0.8):
    return adjust(cc(scores, prevalence), *rates(scores))


def study(tpr=0.75, fpr=0.2, prevalence=0.8):
    return repeat_study(tpr, fpr, 200, prevalence, np.random.default_rng(0))


def cell_with(words):
    (cell,) = [cell for cell in cells("02") if words in cell.source and cell.cell_type == "code"]
    return cell


def test_the_classifier_has_memorized_its_training_items():
    task = qlib.load_task("subjectivity")
    rows, *_ = split(task, 100, 100, 0)
    scores = LEARNERS["SVM"](task.counts[rows], task.labels[rows]).score(task.counts[rows])
    assert np.array_equal(scores > 0, task.labels[rows])


def test_the_diagram_scores_each_item_in_one_round():
    panel = explore.diagram("cross-validation")
    items, rounds = np.hstack([drawn(panel, f"scored {colour}") for colour in (POSITIVE, NEGATIVE)])
    assert sorted(items) == list(range(20)) and np.bincount(rounds.astype(int))[1:].tolist() == [4] * 5


def test_the_opening_numbers():
    assert f"flags {cc(trained()):.0%} of today's" in prose("02")
    scores, labels = trained().batch(0.8)
    task = qlib.load_task("subjectivity")
    missed = task.texts[batch_rows(task, 0.8, 400)][labels & (scores <= 0)]
    assert any("it's worth taking the kids to" in text for text in missed)
    assert round(100 * (0.8 - ac(trained()))) == 2
    flags = " | ".join(f"{0.7 * k + 0.2 * (10 - k):.0f}" for k in range(0, 11, 2))
    assert f"| flags to expect | {flags} |" in prose("02")


def test_the_answers_on_the_correction():
    block = TryIt("02", 1)
    assert ac(trained(), 0) < 0 and ac(trained(), 1) > 1
    measured, in_batch = rates(trained())[1], cc(trained(), 0)
    block.says(1, f"FPR as {measured:.2f} where this all-negative batch has {in_batch:.2f}")
    block.says(2, f"CC falls to {cc(trained(N=1000)):.0%}", f"AC says {ac(trained(N=1000)):.0%}")
    scores, labels = trained(sample=2).batch(0.8)
    flagged = scores > 0
    assert adjust(flagged.mean(), flagged[labels].mean(), flagged[~labels].mean()) == pytest.approx(0.8)


def test_the_correction_draws_both_lines_and_both_rates():
    panel, scores = explore.correction(), trained()
    p, counted = drawn(panel, "CC")
    assert counted == pytest.approx(cc(scores, 1) * p + cc(scores, 0) * (1 - p))
    assert drawn(panel, "AC")[1] == pytest.approx(adjust(counted, *rates(scores)).clip(0, 1))
    assert drawn(panel, "CC now").ravel() == pytest.approx([0.8, cc(scores)])
    assert drawn(panel, "AC now").ravel() == pytest.approx([0.8, ac(scores)])
    batch = scores.batch(0.8)
    assert drawn(panel, "TPR")[1].tolist() == [rates(scores)[0], np.mean(batch.scores[batch.labels] > 0)]
    assert drawn(panel, "FPR")[1].tolist() == [rates(scores)[1], np.mean(batch.scores[~batch.labels] > 0)]
    texts = written(panel)
    assert (texts["CC"], texts["AC"]) == (RED, INDIGO) and f"= {ac(scores):.3f}" in panel.sentence


def test_the_answers_on_bias_and_variance():
    block = TryIt("02", 2)
    counted, adjusted = study().values()
    block.says(1, f"about {counted.mean():.0%}", f"deviation of {100 * adjusted.std():.1f} points")
    assert counted.max() < 0.8 and adjusted.mean() == pytest.approx(0.8, abs=0.005)
    assert (
        f"deviation of {100 * adjusted.std():.1f} points"
        in cell_with("wobble(").outputs[0].data["text/plain"]
    )
    block.says(2, f"Dividing by {0.55 - 0.45:.2f}")
    assert np.histogram(study(0.55, 0.45)["AC"], 10, (0, 1))[0].min() > 0
    assert study(0.55, 0.45)["CC"].std() * np.sqrt(400 * 100) == pytest.approx(5, abs=0.2)  # flags in 100
    rough = repeat_study(0.75, 0.2, 20, 0.8, np.random.default_rng(0))
    block.says(3, f"grows to {100 * rough['AC'].std():.1f} points")
    assert rough["CC"].std() == counted.std()


def test_exact_rates_do_not_cure_a_narrow_gap():
    with_exact_rates = repeat_study(0.55, 0.45, 10**8, 0.8, np.random.default_rng(0))["AC"]
    assert with_exact_rates.std() > 0.2
    assert with_exact_rates.std() > 2 / 3 * study(0.55, 0.45)["AC"].std()


def test_each_dot_is_one_studys_answer():
    panel = explore.wobble("subjectivity")
    for method, estimates in study().items():
        assert drawn(panel, method)[1] == pytest.approx(estimates[:100])


def test_the_answers_on_few_positives():
    block, few = TryIt("02", 3), trained(20, 200)
    tpr, fpr = rates(few)
    first, second = (f"{np.clip(ac(trained(20, 200, sample)), 0, 1):.0%}" for sample in (1, 2))
    assert f"AC says {ac(few):.0%}. Press" in prose("02")
    block.says(1, f"it says {first}, then {second}")
    assert f"AC says {ac(few):.0%}" in cell_with(".set(P=").outputs[0].data["text/plain"]
    assert tpr - fpr < 0.2 and 20 * tpr <= 5


def forty_samples(P, N):
    return [trained(P, N, sample) for sample in range(40)]


def points_off(method, samples):
    fits = [method(scores.batch(0.8).scores, scores.positives, scores.negatives) for scores in samples]
    return np.array([100 * abs(fit.prevalence - 0.8) for fit in fits])


def test_the_first_sample_was_lucky():
    samples = forty_samples(100, 100)
    adjusted = points_off(adjusted_count, samples).mean()
    counted = points_off(classify_and_count, samples).mean()
    assert f"AC is off by {adjusted:.0f} points on average, and CC by {counted:.0f}" in prose("02")


@pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")
def test_with_few_positives_the_measured_rates_are_to_blame():
    samples = forty_samples(20, 200)
    errors = points_off(adjusted_count, samples)
    assert f"such training sets, AC is off by {errors.mean():.0f} points" in prose("02")
    assert np.mean(errors >= errors[0]) >= 0.25  # the panel opens on an ordinary sample
    well_measured = [s._replace(positives=s.test_positives, negatives=s.test_negatives) for s in samples]
    assert points_off(adjusted_count, well_measured).mean() < errors.mean() / 2


def test_the_screening_test_by_hand():
    hits, false_alarms = 0.9 * 100, 0.05 * 99_900
    flagged = (hits + false_alarms) / 100_000
    for phrase in [
        f"| ill | 100 | {hits:.0f} | | healthy | 99,900 | {false_alarms:,.0f} |",
        f"CC says {flagged:.1%}",
        f"you should get {ac_error(0.5, 0.8, 0.2, 0.7):.1f}",
        f"AC says {adjust(flagged, 0.9, 0.049):.2%}",
    ]:
        assert phrase in prose("02")
    assert adjust(flagged, 0.9, 0.051) < 0
    assert people_ill(100_000, 5085, 0.9, 0.95) == pytest.approx(100)
    assert ac_error(0.9, 0.8, 0.1, 0.7) == pytest.approx(9 * ac_error(0.1, 0.8, 0.1, 0.7))


def test_the_answers_on_the_rare_class():
    block = TryIt("02", "rare_class")
    hits = round(100 * 0.9 * 0.01 / (0.9 * 0.01 + 0.05 * 0.99))
    block.says(1, f"At 1%, only {hits} flags in 100")
    panel, _ = block.panels(1)
    assert [drawn(panel, kind).shape[1] for kind in ("true hits", "false alarms")] == [hits, 100 - hits]
    p, counted = drawn(panel, "CC")
    assert p[0] == 0.001 and counted == pytest.approx(0.9 * p + 0.05 * (1 - p))

    # The noise in the measured FPR, alone and worked out exactly, accounts for AC's range.
    by_fpr_alone = adjust(0.9 * 0.01 + 0.05 * 0.99, 0.9, binom.ppf([0.95, 0.05], 1000, 0.05) / 1000)
    assert by_fpr_alone[0] < 0 and drawn(panel, "AC")[1, 1] == pytest.approx(by_fpr_alone[1], abs=0.002)
    block.says(2, "between 0.6% and 1.4%")
    assert all("between 0.6% and 1.4%" in panel.sentence for panel in block.panels(2))
