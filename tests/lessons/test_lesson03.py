"""Lesson 03's words and pictures, against the Mixture Model."""

import re

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written

import qlib
from qlib import explore, quantify
from qlib.exercises.lesson03 import share_of_adults
from qlib.experiments.forman import stored_results
from qlib.explore.diagrams import TEN_STORIES
from qlib.panels.style import NEGATIVE, POSITIVE


def trained(P=100, N=500, seed=0):
    return qlib.train(qlib.load_task("acq"), P, N, seed)


def mm(scores, prevalence=0.64, **options):
    return quantify.mixture_model(scores.batch(prevalence).scores, *scores[:2], **options)


def test_the_ten_positives_score_low_but_above_the_others():
    few = trained(10, 100)
    assert np.mean(few.positives < 0) > 0.5 and few.positives.min() > np.median(few.negatives)
    takeovers, others = few.batch(1).scores, few.batch(0).scores
    assert np.mean(takeovers > 0) == pytest.approx(0.4, abs=0.05)  # as the prediction says
    assert np.mean(takeovers[:, None] > others) > 0.9
    flagged = np.mean(few.batch(0.7).scores > 0)
    unclipped = [quantify.adjust(flagged, hits / 10, 0) for hits in (2, 1, 3)]
    assert all(f"{estimate:.0%}" in prose("03") for estimate in unclipped) and np.sum(few.positives > 0) == 2
    fit = mm(few, 0.7, clip=False)
    assert "eight points too high" in prose("03") and round(100 * (fit.share - 0.7)) == 8


def test_the_table_by_hand():
    shares = {name: quantify.cdf(scores, [3, 5, 7]) for name, scores in TEN_STORIES.items()}
    staircases = explore.diagram("cdf")
    for name, scores in TEN_STORIES.items():
        columns = " | ".join(f"{share:g}" for share in shares[name])
        assert f"| {name} | {', '.join(map(str, scores))} | {columns} |" in prose("03")
        assert drawn(staircases, name)[1] == pytest.approx(shares[name])
    assert shares["batch"] == pytest.approx((shares["positives"] + shares["negatives"]) / 2)
    pp_plots = explore.diagram("pp-plot")
    assert drawn(pp_plots, "columns", 0) == pytest.approx(np.array([shares["negatives"], shares["batch"]]))
    assert drawn(pp_plots, "columns", 1) == pytest.approx(np.array([shares["batch"], shares["batch"]]))

    def adjusted_at(threshold):
        moved = [TEN_STORIES[name] - threshold for name in ("batch", "positives", "negatives")]
        return quantify.adjust(*[np.mean(scores > 0) for scores in moved])

    assert [adjusted_at(column) for column in (3, 5, 7)] == pytest.approx([0.5] * 3)
    assert f'"≤ 2" would hold 0, 0.4 and 0.1, and say {adjusted_at(2):.0%}' in prose("03")
    assert share_of_adults(np.array([60]), np.array([20]), np.array([30])) == 0.25


def test_the_truth_is_out_of_sight_until_it_is_revealed():
    panel = explore.mixture()
    layout = panel.controls["prevalence"].layout
    assert layout.visibility == "hidden" and "64" not in panel.sentence
    panel.frame(reveal=True)  # a frame drawn ahead
    assert layout.visibility == "hidden"
    assert "64.0%" in panel.set(reveal=True).sentence and layout.visibility == "visible"
    panel.reset()
    assert layout.visibility == "hidden"


def test_a_picture_saved_before_the_reveal_holds_no_truth(tmp_path):
    panel = explore.mixture()
    panel.save(tmp_path / "before.svg")
    panel.set(reveal=True).save(tmp_path / "after.svg")
    before, after = ((tmp_path / f"{name}.svg").read_text(encoding="utf-8") for name in ("before", "after"))
    assert "Test prevalence: 64%" in after
    assert "Your guess" in before and "Test prevalence" not in before and "64%" not in before


def test_the_answers_on_being_the_mixture_model():
    block, fit = TryIt("03", 1), mm(trained(), clip=False)
    block.says(1, f"MM says {fit.prevalence:.1%}", "the truth is 64.0%")
    assert fit.distance > 0
    by_ks = mm(trained(), clip=False, distance=quantify.ks_distance)
    block.says(2, f"moves to {by_ks.prevalence:.1%}")
    assert f"MM says {by_ks.prevalence:.1%}" in block.panels(2)[0].sentence


def test_the_game_draws_her_mixture_and_then_mms():
    panel, fit = explore.mixture().set(clip=False, reveal=True, guess=0.3), mm(trained(), clip=False)
    blend = 0.3 * drawn(panel, "positives")[1] + 0.7 * drawn(panel, "negatives")[1]
    assert drawn(panel, "mixture")[1] == pytest.approx(blend)
    x, y = drawn(panel, "P-P")
    guess, misfit = drawn(panel, "guess").ravel()
    assert np.trapezoid(x - y, x) == pytest.approx(misfit, abs=0.005)  # too low a guess sags
    shares, distances = drawn(panel, "every guess")
    assert np.interp(guess, shares, distances) == pytest.approx(misfit)
    assert drawn(panel, "best")[0] == shares[distances.argmin()] == fit.share
    assert quantify.pp_area(*drawn(panel, "MM")) == pytest.approx(fit.distance, abs=0.002)


@pytest.mark.parametrize("prevalence", [0.1, 0.5, 0.9])
def test_mms_own_mixture_follows_the_batch(prevalence):
    panel, scores = explore.mixture_fit().set(prevalence=prevalence), trained(50)
    fit, batch = mm(scores, prevalence), scores.batch(prevalence).scores
    positive, negative, mixture, seen = (
        drawn(panel, gid)[1] for gid in ("positives", "negatives", "mixture", "batch")
    )
    assert mixture == pytest.approx(fit.share * positive + (1 - fit.share) * negative)
    assert abs(mixture - seen).mean() < 0.04
    assert quantify.pp_area(*drawn(panel, "P-P")) == pytest.approx(fit.distance, abs=0.002)
    assert f"best: area {fit.distance:.3f}" in written(panel)
    for name in ("CC", "AC", "MM"):
        height = drawn(panel, f"{name} says")[1].max()
        assert height == pytest.approx(quantify.METHODS[name](batch, *scores[:2]).prevalence)
    assert drawn(panel, "truth")[1] == pytest.approx(prevalence)
    assert [written(panel)[name] for name in ("50 known positives", "negatives")] == [POSITIVE, NEGATIVE]


def test_ten_steps_can_be_counted():
    for N in (100, 500, 1000):
        x, y = drawn(explore.mixture_fit().set(P=10, N=N), "steps")
        assert np.sort(y) == pytest.approx(np.arange(1, 11) / 10) and np.ptp(x) > 0.5


def test_the_answers_on_watching_it_fit():
    block = TryIt("03", 2)
    low, high = (mm(trained(50), prevalence).prevalence for prevalence in (0.1, 0.9))
    block.says(1, f"says {low:.0%} and then {high:.0%}")
    few, many = trained(10), trained(200)
    assert few.positives.max() <= 0 and "AC finds TPR = FPR" in block.panels(2)[0].sentence
    block.says(2, f"CC's {np.mean(few.batch(0.6).scores > 0):.0%}", f"says {mm(few, 0.6).prevalence:.0%}")
    ac = quantify.adjusted_count(many.batch(0.6).scores, *many[:2])
    block.says(3, f"AC says {ac.prevalence:.0%} and MM says {mm(many, 0.6).prevalence:.0%}")


def films(seed=0):
    return qlib.train(qlib.load_task("subjectivity"), 10, 100, seed)


def test_the_answers_on_breaking_it():
    block = TryIt("03", 3)
    fits = [mm(trained(10, 100, seed), 0.6) for seed in range(3)]
    block.says(1, "says {:.0%}, {:.0%} and {:.0%}".format(*(fit.prevalence for fit in fits)))
    assert min(fits, key=lambda fit: abs(fit.prevalence - 0.6)) is max(fits, key=lambda fit: fit.distance)
    block.says(2, f"says {mm(films(), 0.6).prevalence:.0%} for a true 60%")
    assert mm(films(), 0.6).distances.max() < 0.6 * fits[0].distances.max()


def test_ten_positives_beat_a_constant_on_takeovers_and_not_on_films():
    (cell,) = [cell for cell in cells("03") if cell.source.startswith("def points_off")]
    takeovers, opinions = np.reshape([*map(int, re.findall(r"by (\d+)", cell.outputs[0].text))], (2, 3))
    assert takeovers[2] < 64 - 50 < min(takeovers[:2]) and 64 - 50 < opinions[2] < min(opinions[:2])
    assert "off by 14 points" in prose("03")
    for train in (films, lambda seed: trained(10, 100, seed)):
        in_order = [one.batch(1).scores[:, None] > one.batch(0).scores for one in map(train, range(30))]
        assert f"{100 * np.mean(in_order):.0f} times in 100" in prose("03")


@pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")
def test_with_ten_positives_the_error_falls_as_the_classes_part():
    rng = np.random.default_rng(0)

    def error(apart):
        batch = rng.normal(apart * (np.arange(400) < 256))
        return abs(
            quantify.mixture_model(batch, rng.normal(apart, 1, 10), rng.normal(size=100)).prevalence - 0.64
        )

    near, far = (np.mean([error(apart) for _ in range(60)]) for apart in (1.0, 2.3))  # the two tasks' AUCs
    assert near > 2 * far


def test_range_clipping_helps_on_average_but_not_always():
    few = trained(10, 100)
    gained = mm(few, 0.7, clip=False).prevalence - mm(few, 0.7).prevalence
    assert round(100 * gained) == 6 and "gained six points" in prose("03")
    clipped, unclipped = (stored_results().measure(name)[:, :, 0] for name in ("SVM MM", "SVM MM-noclip"))
    assert 0 < unclipped.mean() - clipped.mean() < 0.01 and (clipped > unclipped).any()


def test_figures_2_and_3():
    panel = explore.forman_figure(2)
    blend, batch = drawn(panel, "negatives", 1)[1][1:-1], drawn(panel, "batch")[1][1:-1]
    assert blend[: len(batch)] == pytest.approx(batch, abs=0.03)
    for gid, sign in [("positives", 1), ("negatives", -1)]:
        scores, heights = drawn(panel, gid, 0)
        assert sign * np.average(scores, weights=heights) > 0
    panel = explore.forman_figure(3)
    wrong, best = (np.ptp(np.subtract(*drawn(panel, "P-P", axes))) for axes in (0, 1))
    assert wrong > 3 * best
