"""Lesson 01's words and pictures, against the classifier and equation 1."""

from html import escape

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.svm import SVC

import qlib
from qlib import explore
from qlib.exercises.lesson01 import break_even, reported_rise
from qlib.experiments.sampling import batch_rows, split
from qlib.explore.lesson01 import readable_batch
from qlib.learners import LEARNERS
from qlib.panels.style import NEGATIVE, POSITIVE, RED


def trained(P=100, N=100):
    return qlib.train(qlib.load_task("subjectivity"), P, N)


def cc(prevalence, threshold=0, **training):
    return np.mean(trained(**training).batch(prevalence).scores > threshold)


def mistakes(batch, threshold=0):
    """Misses, then false alarms."""
    (_, false_alarms), (misses, _) = confusion_matrix(batch.labels, batch.scores > threshold)
    return misses, false_alarms


def area(panel, gid):
    """Above the axis counts as positive."""
    x, y = drawn(panel, gid)
    return np.trapezoid(y, x)


@pytest.mark.parametrize("name", ["acq", "subjectivity"])
def test_each_text_is_the_document_that_got_that_score(name):
    task = qlib.load_task(name)
    rows, *_ = split(task, 100, 100, 0)
    scores = LEARNERS["SVM"](task.counts[rows], task.labels[rows]).score(task.counts)
    documents = set(zip(task.texts, scores.round(6), task.labels, strict=True))
    batch, texts = readable_batch(task)
    assert set(zip(texts, batch.scores.round(6), batch.labels, strict=True)) <= documents


def test_the_answers_on_the_sentences_that_fool_it():
    block = TryIt("01", 1)
    batch, texts = readable_batch(qlib.load_task("subjectivity"))
    worst_miss = texts[np.argmin(np.where(batch.labels, batch.scores, np.inf))]
    worst_alarm = texts[np.argmax(np.where(batch.labels, -np.inf, batch.scores))]
    assert "napoleon's journey" in worst_miss and "a film that dares to ask" in worst_alarm
    block.says(1, '"his", "by" and "from" came mostly in plots', '"film" lifts it most')
    (panel,) = block.panels(1)
    assert escape(worst_miss) in panel.image.html and escape(worst_alarm) in panel.image.html
    before, after = mistakes(batch), mistakes(batch, -0.5)
    block.says(2, f"misses fall from {before[0]} to {after[0]}", f"rise from {before[1]} to {after[1]}")


def test_little_words_and_not_its_subject_sink_the_worst_miss():
    task = qlib.load_task("subjectivity")
    rows, *_ = split(task, 100, 100, 0)
    score = LEARNERS["SVM"](task.counts[rows], task.labels[rows]).score
    vocabulary = list(task.vocabulary)

    def columns(words):
        return [vocabulary.index(stem) for stem in task.split_words(words)]

    def score_without(row, dropped):
        counts = task.counts[[row]].tolil()
        counts[0, dropped] = 0
        return score(counts.tocsr())[0]

    batch = batch_rows(task, 0.5, 100)
    scores = score(task.counts[batch])
    miss, alarm = batch[scores[:50].argmin()], batch[50 + scores[50:].argmax()]
    whole = score_without(miss, [])
    assert score_without(miss, columns("novel death napoleon journey")) == pytest.approx(whole, abs=0.05)
    assert score_without(miss, columns("his by from")) > whole / 4
    seen = task.counts[rows][:, columns("his by from")].toarray() > 0
    assert (seen[100:].sum(axis=0) > 2 * seen[:100].sum(axis=0)).all()
    strongest = min(task.counts[[alarm]].indices, key=lambda word: score_without(alarm, [word]))
    assert vocabulary[strongest] == "film"


def test_the_mistakes_are_drawn_on_their_own_side_and_can_run_out():
    panel = explore.fooled().set(threshold=-0.5, mistake=4)
    (scores, labels), _ = readable_batch(qlib.load_task("subjectivity"))
    x, y = drawn(panel, "misses")
    assert x.tolist() == scores[labels & (scores <= -0.5)].tolist() and (y > 0).all()
    x, y = drawn(panel, "false alarms")
    assert x.tolist() == scores[~labels & (scores > -0.5)].tolist() and (y < 0).all()
    assert drawn(panel, "False alarm")[0] == np.sort(x)[-4]
    assert written(panel)["misses: 3"] == POSITIVE and "none left to read" in panel.image.html
    assert "none left to read" in panel.set(threshold=1.5).image.html
    assert panel.image.dragged and explore.threshold().image.dragged


def test_the_confusion_matrix():
    (scores, labels), _ = readable_batch(qlib.load_task("subjectivity"))
    (rest, false_alarms), (misses, hits) = confusion_matrix(labels, scores > 0)
    texts = written(explore.diagram("confusion-matrix"))
    assert [texts[str(count)] for count in (hits, misses)] == [POSITIVE, POSITIVE]
    assert [texts[str(count)] for count in (false_alarms, rest)] == [NEGATIVE, NEGATIVE]
    assert f"TPR = {hits} ÷ 50 = {hits / 50:.2f}" in texts
    assert f"FPR = {false_alarms} ÷ 50 = {false_alarms / 50:.2f}" in texts
    assert f"classifier shows {cc(1):.2f} and {cc(0):.2f}" in prose("01")
    with pytest.raises(ValueError, match="cross-validation"):
        explore.diagram("folds")


def test_the_answers_on_drift():
    block = TryIt("01", 2)
    block.says(1, f"At 90% it says {cc(0.9):.0%}", f"at 10% it says {cc(0.1):.0%}")
    lucky = break_even(cc(1), cc(0))
    assert 0.1 < cc(0.1) < lucky < cc(0.9) < 0.9
    assert cc(0.1, N=1000) < 0.1  # a rare class is not always overstated
    block.says(2)
    assert f"Set it to {lucky:.0%}" in prose("01")
    misses, false_alarms = mistakes(trained().batch(lucky))
    assert misses == pytest.approx(false_alarms, rel=0.2)
    block.says(3, f"{cc(0):.0%} and {cc(1):.0%}, which are FPR and TPR")


def test_drift_draws_the_batch_and_equation_1():
    panel = explore.drift().set(prevalence=0.8)
    x, y = drawn(panel, "CC")
    assert y == pytest.approx(cc(1) * x + cc(0) * (1 - x))
    assert drawn(panel, "CC now").ravel() == pytest.approx([0.8, cc(0.8)])
    assert drawn(panel, "lucky").ravel() == pytest.approx(break_even(cc(1), cc(0)))
    misses, false_alarms = mistakes(trained().batch(0.8))
    areas = np.array([area(panel, gid) for gid in ("positives", "negatives", "misses", "false alarms")])
    assert areas / areas[0] * 320 == pytest.approx([320, -80, misses, -false_alarms])
    texts = written(panel)
    assert texts[f"misses: {misses}"] == POSITIVE and texts["CC"] == RED
    assert texts[f"false alarms: {false_alarms}"] == NEGATIVE


def test_the_answer_on_the_training_mix():
    block, expected = TryIt("01", "training_mix"), (cc(1, N=1000) + cc(0, N=1000)) / 2
    block.says(1, f"TPR drops to {cc(1, N=1000):.2f}", f"CC says {expected:.0%} for a true 50%")
    assert cc(0, N=1000) < cc(0)
    (panel,) = block.panels(1)
    sizes, counts = drawn(panel, "CC")
    assert (sizes[-1], counts[-1]) == pytest.approx((1000, expected)) and np.all(np.diff(counts) < 0)
    assert [drawn(panel, side).shape[1] for side in ("positives", "negatives")] == [100, 1000]


def test_it_is_the_mix_and_not_the_number_of_negatives_that_teaches_it_to_say_no():
    assert cc(1, P=100, N=200) < cc(1, P=100, N=100) < cc(1, P=200, N=200)
    assert cc(1, P=20, N=200) < 0.5


def test_it_takes_different_negatives_and_not_rarity_to_drag_the_scores_down():
    task = qlib.load_task("subjectivity")
    words = task.counts.sign().astype(float)
    opinions = words[batch_rows(task, 1, 400)]

    def tpr(N, class_weight=None):
        rows, *_ = split(task, 100, N, 0)
        svm = SVC(kernel="precomputed", class_weight=class_weight)
        overlaps = (words[rows] @ words[rows].T).toarray()
        svm.fit(overlaps, task.labels[rows])
        assert svm.score(overlaps, task.labels[rows]) == 1
        return svm.predict((opinions @ words[rows].T).toarray()).mean()

    assert tpr(100, {False: 10, True: 1}) == pytest.approx(cc(1), abs=0.01)  # like ten copies of each
    assert tpr(1000, "balanced") == pytest.approx(cc(1, N=1000), abs=0.01)
    assert np.mean(trained(N=1000).batch(1).scores < trained().batch(1).scores) > 0.9
    assert "ten *different* negatives" in prose("01")


def test_more_negatives_rank_better_as_the_prediction_says():
    few, many = (trained(N=N).batch(0.5, 4000) for N in (100, 1000))
    assert roc_auc_score(many.labels, many.scores) > roc_auc_score(few.labels, few.scores)


def test_the_answers_on_the_threshold_and_its_roc_curve():
    block = TryIt("01", "threshold")
    assert f"{cc(0.2, 0.2):.0%}" == "20%"
    block.says(1, "At 0.2")
    block.says(2, f"now says {cc(0.8, 0.2):.0%}", f"the {cc(0.8):.0%} before")
    (panel,) = block.panels(1)
    assert drawn(panel, "ROC now").ravel() == pytest.approx([cc(0, 0.2), cc(1, 0.2)])
    assert drawn(panel, "threshold")[0] == pytest.approx(0.2)
    fpr, tpr = drawn(panel, "ROC")
    scores = np.concatenate([trained().batch(1).scores, trained().batch(0).scores])
    assert -np.trapezoid(tpr, fpr) == pytest.approx(roc_auc_score(np.arange(800) < 400, scores))


def test_the_numbers_in_the_prose():
    for opinions in (0, 5, 10):
        hits, false_alarms = 0.8 * opinions, 0.2 * (10 - opinions)
        assert f"| {hits:.0f} | {false_alarms:.0f} | **{hits + false_alarms:.0f}** |" in prose("01")
    assert 0.9 - np.mean(trained().batch(0.9, 4000).scores > 0) == pytest.approx(0.2, abs=0.03)
    assert f"should get only {reported_rise(0.2, 0.5, 0.8, 0.1):.2f}" in prose("01")
    assert f"should get {break_even(0.7, 0.1):.2f}" in prose("01")


def test_the_word_film_triples_fpr():
    task = qlib.load_task("subjectivity")
    rows = batch_rows(task, 0, 4000)
    says_film = task.counts[rows][:, list(task.vocabulary).index("film")].toarray().ravel() > 0
    flagged = trained().batch(0, 4000).scores > 0
    assert round(flagged[says_film].mean() / flagged.mean()) == 3
    assert "flagged three times as often" in prose("01")


def test_the_line_that_she_builds():
    (cell,) = [cell for cell in cells("01") if "def cc_line" in cell.source]
    names = {"np": np, "explore": explore}
    exec(cell.source.replace("explore.live", "panel = explore.live"), names)
    panel = names["panel"].set(tpr=0.7, fpr=0.1)
    assert panel.sentence == "The slope is 0.60."
    assert panel.screen.axes[1].lines[1].get_ydata()[[0, -1]] == pytest.approx([0.1, 0.7])
