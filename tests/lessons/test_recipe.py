"""The recipe works without qlib, agrees with it, and hands over to other libraries correctly."""

import re
import subprocess
import sys

import numpy as np
import pytest
from lesson_tools import cells
from pytest import approx
from sklearn.metrics import log_loss

SOURCE = {cell.id: cell.source for cell in cells("recipe") if cell.cell_type == "code"}
STEPS = "\n".join(source for name, source in SOURCE.items() if name.startswith("step-"))
TRUTH = np.arange(2000) < 400


@pytest.fixture(scope="module")
def names():
    names = {}
    exec("\n".join(SOURCE.values()), names)
    yield names
    names["folder"].cleanup()


def test_the_steps_run_where_qlib_cannot_be_imported(names, tmp_path):
    files = f"labelled_file, new_file = {str(names['labelled_file'])!r}, {str(names['new_file'])!r}"
    script = f"import sys\nsys.modules['qlib'] = None\n{files}\n{STEPS}"
    ran = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert f"Adjusted Count says {names['prevalence']:.1%}" in ran.stdout.decode()


def test_it_agrees_with_qlib_and_holds_the_truth(names):
    assert names["prevalence"] == approx(names["estimate"]) and names["low"] < TRUTH.mean() < names["high"]
    assert (names["low"], names["high"]) == approx(names["interval"], abs=0.01)
    assert -names["sigmoid"].coef_.item() == approx(names["curve"].A, rel=0.02)
    assert log_loss(TRUTH, names["probabilities"]) < 0.9 * log_loss(TRUTH, names["on_log_odds"])


@pytest.mark.parametrize("P, N", [(50, 950), (30, 30)])
def test_it_counts_with_few_or_lopsided_labels(names, P, N):
    rows = np.r_[:P, 1000 : 1000 + N]
    hers = {"np": np, "texts": names["texts"][rows], "y": names["y"][rows], "new_texts": names["new_texts"]}
    exec(SOURCE["step-score"] + "\n" + SOURCE["step-count"], hers)
    assert hers["low"] < TRUTH.mean() < hers["high"]


def test_the_trap_is_still_there(names):
    in_one_line = names["one_line"].predict_proba(names["new_texts"])[:, 1]
    assert np.ptp(in_one_line[names["new_scores"] > np.log(99)]) < 0.01 and in_one_line.max() < 0.97
    assert log_loss(TRUTH, in_one_line) > log_loss(TRUTH, names["on_log_odds"])


def test_the_lines_for_quapy_and_ppi_python_run(names):
    (page,) = [cell.source for cell in cells("recipe") if cell.id == "others"]
    drawn = np.random.default_rng(0).random(2000) < 0.1
    after = names | {"drawn": drawn, "their_labels": TRUTH[drawn].astype(int)}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)), after)
    assert after["shares"][1] == approx(0.2, abs=0.03) and after["low"] < 0.2 < after["high"]
