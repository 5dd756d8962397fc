"""Sampling, the two papers' protocols, and `qlib reproduce`."""

import csv
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from qlib import load_task, quantify, synthetic_task, text_task, train
from qlib.data.corpora import reuters_topics
from qlib.experiments import bennett, forman, resumable, shift
from qlib.experiments.sampling import set_aside, split
from qlib.experiments.simulation import hand_count_error, repeat_study
from qlib.tools import main


def test_training_sets_are_nested_and_never_meet_the_test_set():
    task = load_task("grain")
    (small, *test), (large, *same_test) = split(task, 10, 100, 3), split(task, 200, 1000, 3)
    assert task.labels[small].tolist() == [True] * 10 + [False] * 100
    assert set(small) < set(split(task, 11, 100, 3)[0]) < set(large)
    assert all(map(np.array_equal, test, same_test))
    assert sorted(np.concatenate([large, *test])) == list(range(len(task.labels)))
    assert task.labels[test[0]].all() and not task.labels[test[1]].any()
    assert set(small) != set(split(task, 10, 100, 4)[0])


def test_a_small_task_keeps_some_of_each_class_for_testing():
    task = text_task(["a", "b"] * 20, [0, 1] * 20)
    assert set_aside(task) == (12, 12)
    assert len(train(task, 12, 12).batch(1).scores) == 8
    with pytest.raises(ValueError, match="P must be 2 to 12"):
        train(task, 13, 12)


def test_batches_are_nested_and_as_large_as_can_be():
    scores = train(load_task("grain"), 10, 100)
    low, high = scores.batch(0.2, 100), scores.batch(0.3, 100)
    assert (low.prevalence, high.prevalence) == (0.2, 0.3)
    assert np.array_equal(low.scores, np.r_[high.scores[:20], high.scores[30:], low.scores[-10:]])
    for p in [0, *forman.PREVALENCES, 1]:
        batch = scores.batch(p, scores.largest_size(p))
        spare = (
            len(scores.test_positives) - batch.labels.sum(),
            len(scores.test_negatives) - sum(~batch.labels),
        )
        assert min(spare) in (0, 1) and batch.prevalence == approx(p, abs=0.002)
    with pytest.raises(ValueError, match="size must be"):
        scores.batch(1, 5000)
    with pytest.raises(ValueError, match="read-only"):
        scores.positives[0] = 0


def test_run_grid_puts_each_estimate_in_its_place():
    tasks = [load_task("acq"), load_task("grain")]
    results = forman.run_grid(tasks, Ps=(10, 20), Ns=(30, 40, 50), methods=("CC", "AC"), seed=2)
    scores = train(tasks[1], 20, 30, (2, 0))
    batch, at = scores.batch(0.25, scores.largest_size(0.25)), (1, 0, 1, 0, 4)
    expected = quantify.adjusted_count(batch.scores, scores.positives, scores.negatives).prevalence
    assert (results.size[at], results.estimates["SVM AC"][at]) == (len(batch.scores), expected)
    assert results.measure("SVM AC", "error")[at] == expected - batch.prevalence
    where = "grain", 0, "SVM", 20, 30, len(batch.scores)
    assert [row[-1] for row in results.rows() if row[:6] == where][1] == approx(expected, abs=1e-6)


@pytest.mark.parametrize(("labels", "prevalence"), list(product([1, 10, 333], [0, 0.04, 0.5, 1])))
def test_hand_count_error_against_simulation(labels, prevalence):
    shares = np.random.default_rng(0).binomial(labels, prevalence, 200_000) / labels
    assert hand_count_error(np.array(labels), prevalence) == approx(abs(shares - prevalence).mean(), rel=0.02)


def test_repeated_studies_trade_bias_for_variance():
    found = repeat_study(0.8, 0.1, 200, 0.7, np.random.default_rng(0))
    assert (found["CC"].mean(), found["AC"].mean()) == approx((0.59, 0.7), abs=0.005)
    assert found["AC"].std() > 1.5 * found["CC"].std()
    assert np.isfinite(repeat_study(0.5, 0.5, 2, 0.7, np.random.default_rng(0))["AC"]).all()


def test_reading_part_of_a_story_ends_at_the_whole():
    task = load_task("corn")
    whole, late, early = bennett.log_odds(task), *(bennett.log_odds_after(task, n) for n in (10**6, 0))
    assert np.allclose(late.train, whole.train, atol=1e-6) and np.allclose(late.test, whole.test, atol=1e-6)
    assert np.allclose(early.test, bennett.fit_naive_bayes(task).prior)
    assert bennett.log_odds_after(task, 5).test_lengths.max() == 5
    assert np.all(bennett.log_odds(task, 50).test_lengths <= whole.test_lengths)


def test_look_alikes_replace_only_negatives():
    (_, plain), (_, changed) = (shift.changed_batch("interest", 0.2, share) for share in (0, 1))
    positive = plain.labels
    assert np.array_equal(changed.scores[positive], plain.scores[positive])
    assert changed.scores[~positive].mean() > plain.scores[~positive].mean() + 0.5


@pytest.fixture
def small(monkeypatch, tmp_path):
    """Work in an empty folder, on two tasks and a grid of two cells."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forman, "reuters_tasks", lambda: [load_task("acq"), load_task("grain")])
    monkeypatch.setattr(resumable, "TRAINING_P", (10, 20))
    monkeypatch.setattr(resumable, "TRAINING_N", (30,))
    monkeypatch.setattr(resumable, "run_task", partial(forman.run_task, Ps=(10, 20), Ns=(30,)))
    return tmp_path


def reproduce(flags=""):
    return main(f"reproduce forman --workers 1 --out out.csv {flags}".split())


def read(path="out.csv"):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_default_run_and_its_summary(small, capsys):
    assert reproduce("--repeats 2 --summary s.npz") == 0
    rows, summary = read(), forman.Results.load("s.npz")
    assert " ".join(rows[0]) == "task repeat learner P N size actual method estimate"
    assert len(rows) == 2 * 2 * 2 * 19 * 3
    assert {(row["learner"], row["method"]) for row in rows} == set(product(["SVM"], ["CC", "AC", "MM"]))
    for row, saved in zip(rows, summary.rows(), strict=True):
        assert list(row.values())[:-1] == list(map(str, saved[:-1]))
        assert float(row["estimate"]) == approx(saved[-1], abs=0.00051)
    assert not np.array_equal(*summary.estimates["SVM MM"][0])  # repeats differ
    assert names(small) == ["out.csv", "s.npz"] and "SVM MM" in capsys.readouterr().out


def test_a_foreign_summary_is_refused(tmp_path):
    np.savez(tmp_path / "other.npz", format=2)
    with pytest.raises(ValueError, match="not a summary"):
        forman.Results.load(tmp_path / "other.npz")


def test_recommended_and_seed(small):
    assert reproduce("--recommended") == reproduce("--recommended --seed 1 --out other.csv") == 0
    assert {(row["learner"], row["method"]) for row in read()} == {("ridge", "NS")}
    assert read() != read("other.csv")


def test_several_learners_keep_their_own_columns(small):
    assert reproduce("--learners ridge SVM --methods CC MS") == reproduce("--methods MS --out one.csv") == 0
    assert [row for row in read() if (row["learner"], row["method"]) == ("SVM", "MS")] == read("one.csv")


def test_the_rows_do_not_depend_on_the_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forman, "reuters_tasks", lambda: [synthetic_task(0.3, vocabulary=200)])
    flags = "--repeats 2 --learners NB-unigram --methods AC"
    assert reproduce(flags) == reproduce(f"{flags} --workers 2 --out two.csv") == 0
    assert read() == read("two.csv") and len(read()) == 2 * 5 * 4 * 19


@pytest.mark.parametrize(("flags", "left"), [("", 1), ("--seed 1", 2)])
def test_an_interrupted_run_resumes_only_its_own_parts(small, monkeypatch, flags, left):
    assert reproduce(f"--recommended --out whole.csv {flags}") == 0
    run_task, calls = resumable.run_task, []

    def stop_at_the_second(*settings):
        calls.append(settings)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return run_task(*settings)

    monkeypatch.setattr(resumable, "run_task", stop_at_the_second)
    assert reproduce("--recommended") == 130
    assert names(small) == ["out.csv.parts", "whole.csv"] and len(list(small.rglob("output.pkl"))) == 1
    assert reproduce(f"--recommended {flags}") == 0
    assert (len(calls), read()) == (2 + left, read("whole.csv"))


def test_a_failed_write_leaves_the_old_file(small, monkeypatch):
    def rows(self):
        yield ("half",)
        raise OSError("disk full")

    (small / "out.csv").write_text("mine")
    monkeypatch.setattr(forman.Results, "rows", rows)
    assert reproduce("--recommended --force") == 1
    assert ((small / "out.csv").read_text(), names(small)) == ("mine", ["out.csv", "out.csv.parts"])


def test_a_users_files_are_neither_replaced_nor_removed(small, monkeypatch, capsys):
    run_task, notes = resumable.run_task, small / "out.csv.parts" / "notes.txt"

    def meanwhile(*settings):
        for path in (small / "out.csv", notes):
            path.write_text("mine")
        return run_task(*settings)

    monkeypatch.setattr(resumable, "run_task", meanwhile)
    assert reproduce("--recommended") == reproduce("--recommended") == 1
    assert (small / "out.csv").read_text() == "mine" and "--force" in capsys.readouterr().err
    assert reproduce("--recommended --force") == 0
    assert len(read()) == 2 * 2 * 19 and notes.read_text() == "mine"


def test_the_papers_own_files(small):
    classes = np.repeat(np.arange(4), [387, 506, 358, 1212])
    header = "".join(f"@attribute w{k} numeric\n" for k in range(4)) + "@attribute class {a,b,c,d}\n@data\n"
    rows = "".join(f"{{{k} 2,4 {'abcd'[k]}}}\n" for k in classes)
    (small / "fbis.arff").write_text(f"@relation fbis\n{header}{rows}")
    assert reproduce("--data . --methods CC") == 0
    assert {row["task"] for row in read()} == {"fbis-3", "fbis-7", "fbis-10"}
    assert all(row["estimate"] == row["actual"] for row in read())  # one word gives each class away


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *[(flags, "at least") for flags in ("--repeats 0", "--seed -1", "--workers 0", "--workers -3")],
        ("--recommended --methods CC", "their own"),
        ("--summary ./out.csv", "different files"),
        ("--out nowhere/out.csv", "folder that exists"),
        ("--out .", "a file's name"),
        ("--data nowhere", "qlib fetch forman"),
    ],
)
def test_bad_flags_are_explained_before_any_work(small, capsys, flags, cause):
    assert reproduce(flags) == 1
    assert cause in capsys.readouterr().err and names(small) == []


@pytest.mark.parametrize("flags", ["--methods mm", "--learners tree", "--all --recommended", "--seed x"])
def test_unknown_choices_are_usage_errors(small, flags):
    with pytest.raises(SystemExit, match="2"):
        reproduce(flags)


def test_reproduce_bennett(small):
    assert main(["reproduce", "bennett", "--out", "out.csv"]) == 0
    rows = {(row["topic"], row["method"]): row for row in read()}
    assert list(rows) == list(product(reuters_topics(), bennett.TREATMENTS))
    assert list(rows["earn", "raw"]) == ["topic", "method", "mse", "f1"]
    found = [float(rows["earn", method][key]) for method in ("raw", "sigmoid") for key in ("mse", "f1")]
    assert found == approx([0.034, 0.949, 0.019, 0.972], abs=0.004)
    assert main(["reproduce", "bennett", "--out", "out.csv"]) == 1
