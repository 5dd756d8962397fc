"""The bundled word counts, made-up documents, and a user's own texts."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from qlib import load_task, synthetic_task, text_task
from qlib.data.corpora import reuters_topics
from qlib.data.words import words

DATA = Path(__file__).resolve().parents[1] / "data"


def test_reuters_is_modapte_90():
    earn, corn, topics = load_task("earn"), load_task("corn"), reuters_topics()
    assert (earn.train.sum(), (~earn.train).sum()) == (7769, 3019)
    assert (len(set(topics)), topics[:2]) == (90, ["earn", "acq"])
    assert [round(100 * task.labels[task.train].mean(), 2) for task in (earn, corn)] == [37.03, 2.33]
    assert all(
        task.labels[task.train].any() and task.labels[~task.train].any() for task in map(load_task, topics)
    )
    assert earn.counts[earn.train].sum(axis=0).min() == 3
    assert earn.counts.shape[1] == len(earn.vocabulary)
    assert earn.split_words("The companies' PROFITS rose 5%") == ["compani", "profit", "rose"]


def test_subjectivity_is_balanced():
    task = load_task("subjectivity")
    assert (task.counts.shape, task.labels.sum()) == ((10_000, len(task.vocabulary)), 5000)


def test_an_unknown_task_lists_the_known():
    with pytest.raises(ValueError, match="Unknown task 'Earn'.*subjectivity, earn"):
        load_task("Earn")


def test_data_is_small_and_holds_no_pickles():
    files = [path for path in DATA.iterdir() if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 3_000_000
    assert {path.suffix for path in files} <= {".npz", ".csv", ".py", ".md"}
    for path in DATA.glob("*.npz"):
        with np.load(path, allow_pickle=False) as file:
            assert all(array.dtype != object for array in file.values())


def test_the_example_files_are_what_their_script_writes(tmp_path):
    runpy.run_path(shutil.copy(DATA / "build_example.py", tmp_path), run_name="__main__")
    for name in ("example-labelled.csv", "example-unlabelled.csv"):
        assert (tmp_path / name).read_text() == (DATA / name).read_text()


def test_the_build_script_orders_stems_and_prunes(tmp_path):
    stories = {
        "test/10": "profits rare rare rare",
        "training/9": "The profits &lt;profit",
        "training/2": "profit",
    }
    for name, text in stories.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "cats.txt").write_text("test/10 earn\ntraining/9 acq earn\ntraining/2 acq\n")
    (tmp_path / "stopwords").write_text("the")
    runpy.run_path(str(DATA / "build.py"))["build_reuters"](tmp_path, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as file:
        found = [file[key].tolist() for key in ("vocabulary", "data", "train", "labels")]
    assert found == [["profit"], [1, 2, 1], [1, 1, 0], [[1, 0], [1, 1], [0, 1]]]


@pytest.mark.parametrize("separation", [0, 0.4, 1])
def test_synthetic_words_lean_as_promised(separation):
    task = synthetic_task(separation)
    leaning = task.counts[:, 1::2].sum(axis=1).A1 / 30
    assert set(task.counts.sum(axis=1).A1) == {30}
    assert leaning[task.labels].mean() == approx((1 + separation) / 2, abs=0.01)
    assert leaning[~task.labels].mean() == approx((1 - separation) / 2, abs=0.01)


def test_separation_is_a_fraction():
    with pytest.raises(ValueError, match="separation"):
        synthetic_task(2)


def test_text_task_counts_words_and_holds_out_each_class():
    task = text_task(["Win win!"] * 20 + ["hello"] * 40, iter(["spam"] * 20 + ["ham", "eggs"] * 20), "spam")
    assert (task.name, task.vocabulary.tolist()) == ("spam", ["hello", "win"])
    assert task.counts[[0, -1]].toarray().tolist() == [[0, 2], [1, 0]]
    assert np.bincount(task.labels[~task.train]).tolist() == [12, 6]


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        (["a"] * 40, ["spam", "ham"] * 20, "positive=.*'ham', 'spam'"),
        (["a"] * 38, [0, 1] * 19, "20 texts"),
        (["a"], [0, 1], "one string for each"),
        (["a", None], [0, 1], "one string for each"),
        (["a", "b"], [1, np.nan], "position 1 is missing"),
    ],
)
def test_text_task_names_the_fault(texts, labels, cause):
    with pytest.raises(ValueError, match=cause):
        text_task(texts, labels)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A well-known 2nd_try, I'd say", "a well known 2nd try i d say"),
        ("Straße CAFE\u0301 café ＡＢＣ", "strasse café café abc"),
        ("Привет, МИР", "привет мир"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("مرحبا، بالعالم", "مرحبا بالعالم"),
        ("שלום עולם", "שלום עולם"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("안녕 세상", "안녕 세상"),
        ("我爱你。ok", "我 爱 你 ok 我爱 爱你"),
        ("すし", "す し すし"),
        ("コーヒー", "コ ー ヒ ー コー ーヒ ヒー"),
        ("ไทย", "ไ ท ย ไท ทย"),
        ("good👍👍", "good 👍 👍"),
        (" ...\n", ""),
    ],
)
def test_words_in_many_scripts(text, expected):
    assert words(text) == expected.split()
