"""Lesson 04's words and pictures, against the stored run and fresh experiments."""

from itertools import product

import numpy as np
import pytest
from lesson_tools import TryIt, drawn, prose, written
from scipy.stats import binom, entropy, hypergeom

import qlib
from qlib import explore, metrics, quantify
from qlib.exercises.lesson04 import judge_camera
from qlib.experiments import forman
from qlib.experiments.forman import PAPER, PREVALENCES, stored_results
from qlib.explore.lesson04 import MEASURES
from qlib.panels.screen import marks_on
from qlib.panels.style import GREEN, INDIGO, RED
from qlib.practice.predictions import QUESTIONS


def measured(method, P, N, what="absolute error"):
    """The axes left are task, repeat, prevalence."""
    grid = stored_results()
    return grid.measure(f"SVM {method}", what)[:, :, grid.Ps.index(P), grid.Ns.index(N)]


def points(method, P, N):
    return 100 * measured(method, P, N).mean()


def hand_miss(labels, prevalence):
    positives = np.arange(labels + 1)
    return 100 * binom.pmf(positives, labels, prevalence) @ abs(positives / labels - prevalence)


def assert_inside(panel):
    assert panel.error == ""
    for ax in panel.screen.axes:
        low, high = sorted(ax.get_ylim())
        heights = [mark.get_ydata() for mark in marks_on(ax) if hasattr(mark, "get_ydata")]
        heights += [path.vertices[:, 1] for band in ax.collections for path in band.get_paths()]
        assert low <= np.concatenate(heights).min() and np.concatenate(heights).max() <= high, panel.values


@pytest.fixture(scope="module")
def small_grid():
    return forman.run_grid([qlib.load_task("acq")], Ps=[10, 200], Ns=[100])


def test_the_colleagues_test_and_figure_1():
    scores = qlib.train(qlib.load_task("subjectivity"), 100, 100)
    counted = np.mean(np.concatenate([scores.positives, scores.negatives]) > 0)
    assert f"off by {100 * abs(counted - 0.5):.0f} points" in prose("04")
    panel = explore.forman_figure(1)
    for task in ("subjectivity", "acq"):
        scores = qlib.train(qlib.load_task(task), 100, 100)
        p, estimates = drawn(panel, task)
        assert estimates.tolist() == [np.mean(scores.batch(one).scores > 0) for one in p]
        assert estimates[9] == pytest.approx(0.5, abs=0.04)  # "both pass the usual test"


@pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")
def test_the_main_result_on_other_texts():
    def misses(task, P):
        errors = []
        for seed, p in product(range(10), (0.1, 0.3, 0.5, 0.7, 0.9)):
            scores = qlib.train(qlib.load_task(task), P, 100, seed)
            counts = (quantify.classify_and_count, quantify.adjusted_count, quantify.mixture_model)
            errors.append([count(scores.batch(p).scores, *scores[:2]).prevalence - p for count in counts])
        return dict(zip(PAPER, 100 * np.abs(errors).mean(axis=0), strict=True))

    few = {task: misses(task, 10) for task in ("subjectivity", "acq", "earn")}
    assert f"leave MM about {few['subjectivity']['MM']:.0f} points off" in prose("04")
    assert few["earn"]["AC"] == pytest.approx(few["earn"]["MM"], abs=1.5)
    assert all(few[task]["MM"] < few[task]["AC"] / 2 for task in ("subjectivity", "acq"))
    for task in few:
        many = misses(task, 200)
        assert many["MM"] == pytest.approx(many["AC"], abs=1)


def test_the_protocol_and_its_diagram():
    grid = stored_results()
    assert f"{len(grid.Ps) * len(grid.Ns)} sizes of training set" in prose("04")
    assert f"repeated {grid.size.shape[1]} times, on {len(grid.tasks)} of" in prose("04")
    patches = explore.diagram("protocol").screen.axes[0].patches
    orange, blue = np.reshape([bar.get_height() for bar in patches], (2, -1))
    assert orange / (orange + blue) == pytest.approx(PREVALENCES)


def test_the_measures_by_hand():
    for estimates, bias in [([1, 9] * 5, "0"), ([9] * 10, "+4")]:
        errors = np.array(estimates) - 5
        assert float(bias) == errors.mean()
        assert f"| {', '.join(map(str, estimates))} | {bias} | {abs(errors).mean():.0f} |" in prose("04")
    bits = metrics.normalized_cross_entropy([0.45, 0.05, 0.05], [0.41, 0.09, 0.01], 400)
    assert (
        bits[2] == pytest.approx(entropy([0.05, 0.95], [0.01, 0.99], base=2)) and bits[2] > 3 * bits[:2].max()
    )
    assert judge_camera(0.8, 0.2, np.array([0.1, 0.7])) == pytest.approx((0.04, 0.12))
    assert f"give about {metrics.normalized_cross_entropy(0.05, 0, 400):.3f}" in prose("04")


def test_the_main_result_and_its_picture():
    grid, panel = stored_results(), explore.forman_figure(6)
    for method in PAPER:
        expected = grid.measure(f"SVM {method}").mean(axis=(0, 1, 3, 4))
        assert drawn(panel, method) == pytest.approx(np.array([grid.Ps, expected]))
    assert all(np.ptp([points("MM", P, N) for N in grid.Ns]) < 1 for P in grid.Ps)  # N "hardly" matters
    assert measured("CC", 10, 100, "estimate")[..., -1].mean() < 0.95 / 2  # "misses most of the positives"
    assert [written(panel)[method] for method in PAPER] == [RED, INDIGO, GREEN]
    constant = 100 * abs(PREVALENCES - 0.5).mean()
    assert all(points(method, 10, N) > constant for method, N in product(("CC", "AC"), grid.Ns))
    assert round(constant) == 24 and all(points("MM", 10, N) < constant for N in grid.Ns)
    for P, reported in [(10, 6), (50, 2), (200, 2)]:
        assert np.mean([points("MM", P, N) for N in grid.Ns]) == pytest.approx(reported, abs=1)
    for what in ("absolute error", "cross-entropy"):
        cc, ac, mm = (grid.measure(f"SVM {method}", what).mean() for method in PAPER)
        assert mm < ac < cc


def test_with_ten_positives_the_fault_is_the_classifiers_own_threshold():
    """A threshold placed from the same ten positives does nearly as well as MM."""
    own, placed, mm = (
        np.mean([points(one, 10, N) for N in stored_results().Ns]) for one in ("AC", "X", "MM")
    )
    assert placed < own / 3 and placed == pytest.approx(mm, abs=1)
    question = QUESTIONS["ten-positives"]
    assert "The classifier's threshold misses most" in question["choices"][question["right"] - 1][1]


def test_the_answers_on_the_grid():
    block = TryIt("04", 1)
    cc, ac, mm = (points(method, 10, 1000) for method in PAPER)
    block.says(1, f"MM is off by {mm:.1f} points, against {ac:.1f} for AC and {cc:.1f} for CC")
    cc, ac, mm = (measured(method, 10, 1000).mean(axis=(1, 2)) for method in PAPER)
    assert (mm < np.minimum(cc, ac)).all()
    block.says(2, f"AC is off by {points('AC', 200, 100):.1f} points and MM by {points('MM', 200, 100):.1f}")
    errors = measured("CC", 200, 100, "error").mean(axis=(0, 1))
    block.says(3, f"{100 * errors[0]:.0f} points too high", f"{-100 * errors[-1]:.0f} too low")
    (panel,) = block.panels(3)
    assert drawn(panel, "CC", 1)[1] == pytest.approx(errors) and abs(errors).min() < 0.005
    by_P = [measured("MM", P, 100, "error").mean() for P in stored_results().Ps]
    assert drawn(panel, "MM", 0)[1] == pytest.approx(by_P)


@pytest.mark.parametrize("measure", MEASURES)
def test_no_result_leaves_its_axes(measure, small_grid):
    panel = explore.forman_results()
    for learner, task, (P, N) in product(("SVM", "NB"), ("all", "fbis-7"), [(10, 1000), (200, 100)]):
        assert_inside(panel.set(measure=measure, learner=learner, task=task, P=P, N=N))
    assert_inside(explore.forman_results(small_grid).set(P=200, measure=measure))


def test_no_hand_count_leaves_its_axes():
    panel = explore.hand_labelling()
    for prevalence, batches in product((0.04, 0.5, 0.95), (1, 12, 30)):
        assert_inside(panel.set(prevalence=prevalence, batches=batches))


def test_the_answers_on_labelling_by_hand():
    block = TryIt("04", 2)
    sets = [(10, 100), (50, 200), (100, 500), (200, 1000)]
    mm = [100 * measured("MM", P, N)[..., 7].mean() for P, N in sets]
    block.says(
        1, f"10 positives: it is off by {mm[0]:.1f} points, and the hand count by {hand_miss(100, 0.4):.1f}"
    )
    better_spent = 100 * measured("MM", 50, 100)[..., 7].mean()
    assert f"MM is off by {better_spent:.1f} points, against {hand_miss(150, 0.4):.1f} by hand" in prose("04")
    assert better_spent < 100 * measured("MM", 10, 200)[..., 7].mean()  # more labels, but fewer positives
    assert mm[1:] == pytest.approx([hand_miss(P + N, 0.4) for P, N in sets[1:]], abs=0.5)
    block.says(2, f"off by {mm[-1]:.1f} points, and the hand count by {hand_miss(100, 0.4):.1f}")
    by_prevalence = 100 * measured("MM", 200, 1000).mean(axis=(0, 1))
    block.says(
        3,
        f"off by {by_prevalence[17]:.1f} points, and the hand count by {hand_miss(100, 0.9):.1f}",
        "near 0% and 100%",
    )
    assert PREVALENCES[by_prevalence.argmax()] >= 0.9
    (panel,) = block.panels(2)
    assert 100 * drawn(panel, "MM")[1] == pytest.approx(mm)
    assert drawn(panel, "hand now").ravel() == pytest.approx([1200, hand_miss(100, 0.4) / 100])


def test_mm_suffers_when_its_scarcer_training_class_fills_the_batch():
    assert "its scarcer training class fills the batch" in prose("04")
    assert PREVALENCES[measured("MM", 200, 100).mean(axis=(0, 1)).argmax()] <= 0.1

    def miss(P, N, prevalence):
        """In batches of one size, since the stored run's shrink as the prevalence rises."""
        samples = [qlib.train(qlib.load_task("earn"), P, N, seed) for seed in range(10)]
        fits = [quantify.mixture_model(one.batch(prevalence, 2000).scores, *one[:2]) for one in samples]
        return np.mean([abs(fit.prevalence - prevalence) for fit in fits])

    assert miss(40, 200, 0.9) > miss(40, 200, 0.1)
    assert miss(200, 40, 0.1) > miss(200, 40, 0.9)


def test_small_batches_favour_the_hand_count():
    assert "The panel even understates it, by taking the batch to be huge" in prose("04")
    size = 340
    assert np.median(stored_results().size[..., 17]) == size  # at a true 90%
    found = np.arange(101)
    by_hand = 100 * hypergeom.pmf(found, size, round(0.9 * size), 100) @ abs(found / 100 - 0.9)
    assert by_hand < 0.9 * hand_miss(100, 0.9)
