"""The project's notebook, on its fallback and on files of a student's own."""

import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from spreadsheet import fill_in, write

from qlib.data.bundled import DATA

PROJECT = Path(__file__).parents[2] / "homework" / "project"


def run(**settings):
    namespace = {}
    for cell in nbformat.read(PROJECT / "project.ipynb", 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
            namespace |= settings
    return namespace


def intervals(printed):
    """The first table's rows of (low, high, truth)."""
    rows = re.findall(r"\( *(\d+)% to +(\d+)%\).*truth +(\d+|\?)", printed)
    return rows[: len(rows) // 2]


@pytest.fixture
def messages(tmp_path):
    copy = shutil.copy(DATA / "example-labelled.csv", tmp_path)
    return {"FILE": copy, "ITEM": "message", "POSITIVE": "Late"}


@pytest.mark.filterwarnings("always::qlib.EstimateWarning")  # its stress test is meant to raise doubts
class TestTheNotebook:
    def test_it_runs_as_it_stands(self, capsys):
        run()["scratch"].cleanup()
        printed = capsys.readouterr().out
        rows = intervals(printed)
        assert len(rows) == 14 and sum(int(low) <= int(truth) <= int(high) for low, high, truth in rows) >= 11
        sigmoid, baseline = map(float, re.findall(r"Log loss of .*: (\S+)", printed))
        assert sigmoid < baseline and printed.count("Stated") == 4

    def test_it_counts_a_labelled_file_of_texts(self, messages, capsys):
        held = 0
        for seed in range(10):
            run(DRAW=150, SEED=seed, **messages)
            ((low, high, _),) = intervals(capsys.readouterr().out)
            held += int(low) <= 35 <= int(high) < int(low) + 35  # 35% of the file's messages are late
        assert held >= 8

    def test_it_counts_a_judges_verdicts_with_the_labels_that_there_are(self, capsys):
        columns = {"ITEM": "judge", "LABEL": "human", "GROUP": "system", "CLUSTER": "prompt"}
        run(FILE=DATA / "example-judged.csv", DRAW=None, POSITIVE="opinion", JUDGED=True, **columns)
        for (low, high, shown), truth in zip(intervals(capsys.readouterr().out), (30, 20), strict=True):
            assert int(low) <= truth <= int(high) and shown == "?"

    def test_from_no_labels_to_a_share_for_each_month(self, tmp_path, capsys):
        rng = np.random.default_rng(0)
        truth = rng.random(900) < 0.3
        dates = [f"2025-0{1 + n % 3}-{1 + n % 28:02}" for n in range(900)]
        rows = zip(range(900), dates, (truth + rng.normal(0, 0.5, 900)).round(2), strict=True)
        hers = {"ITEM": "score", "GROUP": "date", "POSITIVE": "1", "JUDGED": True}
        with pytest.raises(ValueError, match=r"Label the top rows of .*a-to-label-1.csv.*'your label'"):
            run(FILE=write(tmp_path / "a.csv", [("id", "date", "score"), *rows]), **hers)
        copy = fill_in(tmp_path / "a-to-label-1.csv", truth)
        run(FILE=copy, LABEL="your label", DRAW=None, SAMPLING="random", **hers)
        assert re.findall(r"^(2025\S+) +\d+%", capsys.readouterr().out, re.M)[:3] == [
            "2025-01",
            "2025-02",
            "2025-03",
        ]


def test_a_sample_of_everything_is_refused(messages):
    with pytest.raises(ValueError, match="none to count"):
        run(DRAW=400, **messages)


def test_the_rubric_adds_up():
    marks = re.findall(r"^\| [\w ]+ \| (\d) \|", (PROJECT / "rubric.md").read_text(encoding="utf-8"), re.M)
    assert sum(map(int, marks)) == 20
