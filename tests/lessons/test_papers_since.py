"""What papers.ipynb says of work since the two papers, against the maths."""

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx
from scipy.special import expit

import qlib
from qlib import explore, load_judge, metrics, quantify
from qlib.exercises.lesson12 import tempered
from qlib.experiments.forman import stored_results
from qlib.experiments.stream import EARLY, labelled_rows, track_stream, train_early

GOOD, POOR = "review or plot", "yes or no"


def test_the_threshold_sweep():
    block = TryIt("papers", "threshold_sweep")
    cuts, estimates = drawn(explore.threshold_sweep(), "estimates")
    trained = qlib.train(qlib.load_task("acq"), 100, 200)
    flagged, tpr, fpr = (
        (scores[:, None] >= cuts).mean(0) for scores in (trained.batch(0.6).scores, *trained[:2])
    )
    assert estimates == pytest.approx(quantify.adjust(flagged, tpr, fpr).clip(0, 1))
    assert estimates[tpr - fpr > 0.5].std() < estimates[tpr - fpr < 0.25].std() / 3
    block.says(1)

    few = qlib.train(qlib.load_task("acq"), 10, 200)
    arrays = few.batch(0.6).scores, *few[:2]
    plain, median = quantify.adjusted_count(*arrays), quantify.median_sweep(*arrays)
    assert plain.tpr - plain.fpr <= 0.25
    block.says(2, f"{plain.prevalence:.0%} for a true 60%", f"says {median.prevalence:.0%}")
    (panel,) = block.panels(2)
    assert drawn(panel, "AC").ravel() == pytest.approx([0, plain.prevalence])
    assert drawn(panel, "MS")[1] == pytest.approx(median.prevalence) and drawn(panel, "MS")[0].max() < 0
    assert np.interp(0, *drawn(panel, "TPR")) == plain.tpr and np.interp(0, *drawn(panel, "FPR")) == plain.fpr


def test_narrow_sweeps_lead_is_shown_with_its_spread():
    block, panel, grid = TryIt("papers", "leaderboard"), explore.leaderboard(), stored_results()

    def by_task(name):
        return 100 * grid.measure(name).mean(axis=(1, 2, 3, 4))

    svm, ridge = (by_task(f"{learner} MS") - by_task(f"{learner} NS") for learner in ("SVM", "ridge"))
    svm_error, ridge_error = (lead.std(ddof=1) / np.sqrt(len(lead)) for lead in (svm, ridge))
    assert svm.mean() < 2 * svm_error and ridge.mean() > 2 * ridge_error
    block.says(
        1,
        f"{svm.mean():.2f} points, with a standard error of {svm_error:.2f}",
        f"behind on {np.sum(svm < 0)} of the {len(svm)}",
        f"{ridge.mean():.2f} with a standard error of {ridge_error:.2f}",
        "**Training P** to 10",
    )
    with_ten = explore.leaderboard().set(P=10)
    assert all(-0.2 < drawn(with_ten, learner)[1].mean() < 0 for learner in ("SVM", "ridge"))
    assert f"{len(grid.tasks)} of the 21 tasks" in prose("papers")
    paper, method, both = (by_task(name).mean() for name in ("SVM MM", "SVM NS", "ridge NS"))
    block.says(2, f"from {paper:.2f} points to {method:.2f}", f"to {both:.2f}")
    assert drawn(panel, "SVM")[1] == pytest.approx(svm) and drawn(panel, "ridge")[1] == pytest.approx(ridge)
    assert drawn(panel, "Mixture Model, MM")[0, 1] == pytest.approx(paper)
    assert len(written(panel, 0)) == 6


def test_with_four_classes_the_corrections_restore_the_commonest():
    (cell,) = [cell for cell in cells("papers") if cell.source.startswith("topics, sizes")]
    lines = cell.outputs[0].text.splitlines()[1:]
    truth, raw, *corrected = (int(line.split()[1].rstrip("%")) for line in lines)
    assert raw < truth and all(abs(share - truth) < truth - raw for share in corrected)


def tracked(topic="earn", labels=100, window=400, sample=0):
    return track_stream(qlib.load_task(topic), labels, window, sample)


def held(track):
    return f"{np.sum((track.low <= track.truth) & (track.truth <= track.high))} of {len(track.truth)}"


def off_by(shares, track):
    return f"{100 * abs(shares - track.truth).mean():.1f}"


def test_the_stream_is_counted_after_the_labelled_stories():
    task, track = qlib.load_task("earn"), tracked(labels=200)
    positives, negatives, later = train_early(task, 200, 0)
    assert labelled_rows(200, 0).max() < EARLY and len(later) == len(task.labels) - EARLY
    assert track.truth[1] == task.labels[EARLY + 400 : EARLY + 800].mean()
    assert track.counted[1] == np.mean(later[400:800] > 0)
    assert track.estimate[1] == quantify.narrow_sweep(later[400:800], positives, negatives).prevalence
    assert abs(track.estimate - track.truth).mean() < 0.04


def test_the_stream_panel_draws_the_track():
    panel, track = explore.news_stream(), tracked()
    for gid, shares in [("truth", track.truth), ("CC", track.counted), ("NS", track.estimate)]:
        assert drawn(panel, gid).tolist() == [track.middle.tolist(), shares.tolist()]
    (band,) = panel.screen.axes[0].collections[1:]
    assert set(band.get_paths()[0].vertices[:, 1]) == {*track.low, *track.high}
    assert {"truth", "CC", "NS", "100 of these"} <= written(panel).keys()
    assert f"CC is off by {off_by(track.counted, track)}" in panel.sentence and held(track) in panel.sentence


def test_unlucky_labels_put_all_windows_off_together():
    tries = TryIt("papers", "news_stream")
    opening = tracked()
    larger, resampled = tracked(**tries.tries[0][0]), tracked(**tries.tries[1][0])
    assert np.all(opening.low <= opening.truth) and np.mean(opening.high < opening.truth) > 0.25
    tries.says(1, f"truth in {held(larger)}", "same 100 labels")
    tries.says(2, f"truth in {held(resampled)}")


def test_the_opening_sample_is_the_unluckiest_of_twenty():
    tracks = [tracked(sample=sample) for sample in range(20)]
    coverage = [np.mean((one.low <= one.truth) & (one.truth <= one.high)) for one in tracks]
    assert f"{np.mean(coverage):.0%} of the windows" in prose("papers")
    assert np.argmin(coverage) == 0


@pytest.mark.parametrize("sample", range(3))
def test_oils_swings_come_from_the_news_and_not_from_the_measured_rates(sample):
    task = qlib.load_task("crude")
    *measured, scores = train_early(task, 400, sample)
    is_oil = task.labels[EARLY:]

    def swing(order, classes):
        windows = order.reshape(-1, 400)
        estimates = [quantify.narrow_sweep(scores[rows], *classes).prevalence for rows in windows]
        return np.std(estimates - is_oil[windows].mean(axis=1))

    in_order = np.arange(8400)
    as_shown = swing(in_order, measured)
    assert swing(in_order, (scores[is_oil], scores[~is_oil])) > 0.8 * as_shown
    assert swing(np.random.default_rng(0).permutation(in_order), measured) < 0.7 * as_shown


def test_correcting_pays_where_there_is_bias():
    tries = TryIt("papers", "news_stream")
    earn, crude = tracked(**tries.tries[2][0]), tracked(**tries.tries[3][0])
    tries.says(
        3, f"CC is still off by {off_by(earn.counted, earn)}", f"NS is off by {off_by(earn.estimate, earn)}"
    )
    assert np.mean(earn.counted < earn.truth) > 0.8
    tries.says(
        4, f"CC: it is off by {off_by(crude.counted, crude)}", f"NS by {off_by(crude.estimate, crude)}"
    )
    assert abs(np.mean(crude.counted - crude.truth)) < 0.01
    assert np.std(crude.estimate - crude.truth) > 1.5 * np.std(crude.counted - crude.truth)


def test_the_winner_follows_the_bias_and_not_the_rarity():
    for topic, correcting_wins in [("earn", True), ("crude", False), ("trade", True)]:
        tracks = [tracked(topic, labels=400, sample=sample) for sample in range(3)]
        raw = np.array([track.counted - track.truth for track in tracks])
        corrected = np.array([track.estimate - track.truth for track in tracks])
        assert (abs(corrected).mean() < abs(raw).mean()) == correcting_wins
        assert (abs(raw.mean()) > 0.02) == correcting_wins
    assert np.mean(tracked("trade", labels=400).counted - tracked("trade", labels=400).truth) > 0.02
    assert qlib.load_task("trade").labels.mean() < qlib.load_task("crude").labels.mean()


def loss(wording, temperature=1, offset=0):
    judge = load_judge()
    return metrics.log_loss(expit(judge.log_odds[wording] / temperature - offset), judge.labels)


def test_answers_on_confidence():
    block = TryIt("papers", "judge_confidence")
    judge = load_judge()
    block.says(
        1,
        f"temperature of 2, log loss only rises, from {loss(GOOD):.3f} to {loss(GOOD, 2):.3f}",
        f"average {expit(judge.log_odds[GOOD]).mean():.0%}, where {judge.labels.mean():.0%} are opinions",
    )
    assert min(loss(GOOD, temperature) for temperature in np.geomspace(0.25, 8, 41)) > loss(GOOD) - 0.002
    bins = metrics.reliability(expit(judge.log_odds[GOOD]), judge.labels)
    assert np.all(bins.observed < bins.predicted)
    block.says(2, f"falls to {loss(GOOD, offset=0.7):.3f}")
    lowered = metrics.reliability(expit(judge.log_odds[GOOD] - 0.7), judge.labels)
    gaps = lowered.observed - lowered.predicted
    assert abs(gaps[[0, 1, -1]]).max() < 0.04 and lowered.counts[[0, 1, -1]].sum() > 0.7 * len(judge.labels)
    assert gaps[3:6].min() > 0.1

    stated = expit(judge.log_odds[POOR])
    firmest = stated < 0.2
    block.says(3, f"the {firmest.sum()} sentences", f"{judge.labels[firmest].sum()} are opinions")
    assert "suffers from a flat script and a low budget ." in judge.texts[firmest & judge.labels]
    observed = metrics.reliability(stated, judge.labels).observed
    assert observed[1] > observed[2] > observed[3] < observed[4] < observed[5]


def test_the_confidence_panel_draws_the_tempered_judge():
    judge = load_judge()
    panel = explore.judge_confidence().set(temperature=2.0)
    assert np.ravel(drawn(panel, "sigmoid now")) == approx([2, loss(GOOD, 2)])
    bins = metrics.reliability(tempered(expit(judge.log_odds[GOOD]), 2), judge.labels)
    _, heights = drawn(panel, "reliability", 0)
    assert all(np.isclose(heights, share).any() for share in bins.observed[bins.counts >= 20])
