"""What was written against 0.3.0 still runs, and what any release stored still opens."""

import ast

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from releases import FIRST, THIRD, released

from qlib import explore
from qlib.data.bundled import NOTEBOOKS
from qlib.experiments.forman import Results


def run_cell(source, namespace):
    """Run code as a notebook would, and check what its last line would display."""
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "cell", "exec"), namespace)
    shown = last and eval(compile(ast.Expression(last.value), "cell", "eval"), namespace)
    assert getattr(shown, "error", "") == "", source
    assert getattr(shown, "status", "not attempted") == "not attempted", source
    if hasattr(shown, "_repr_mimebundle_"):
        assert shown._repr_mimebundle_()


@pytest.mark.filterwarnings("always::qlib.EstimateWarning")  # a new warning on a wrong number is no break
@pytest.mark.parametrize("number", [*(f"{number:02}" for number in range(14)), "papers"])
def test_a_released_lesson_runs_and_keeps_its_name(number, tmp_path, monkeypatch):
    (name,) = [name for name in released("notebooks", THIRD).decode().split() if name.startswith(number)]
    assert (NOTEBOOKS / name).is_file()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", plt.close)
    namespace = {}
    for cell in nbformat.reads(released(f"notebooks/{name}", THIRD).decode(), 4).cells:
        if cell.cell_type == "code":
            run_cell(cell.source, namespace)


def test_a_summary_of_format_1_opens_whole(tmp_path):
    path = tmp_path / "summary.npz"
    path.write_bytes(released("data/forman-summary.npz", FIRST))
    results = Results.load(path)
    with np.load(path) as file:
        assert list(results.estimates) == file["names"].tolist()
    errors = [round(100 * results.measure(f"SVM {method}").mean(), 1) for method in ("CC", "AC", "MM")]
    assert errors == [20.3, 11.1, 3.6]
    assert explore.forman_results(results).error == ""
