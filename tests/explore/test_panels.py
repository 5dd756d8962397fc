"""Every panel at the ends of every control, and the mechanism that they share."""

import io
import itertools
import re
import weakref
from pathlib import Path
from types import SimpleNamespace

import ipywidgets as widgets
import numpy as np
import pytest
from every_panel import CALLS, open_panel
from ipywidgets.widgets.widget import _instances as live_widgets
from matplotlib.collections import PathCollection
from matplotlib.patches import FancyArrowPatch, Patch
from PIL import Image

import qlib
from qlib import explore
from qlib.data.bundled import DATA
from qlib.experiments import forman
from qlib.experiments.sampling import _train
from qlib.panels import cell_widget
from qlib.panels.controls import Counter, slider
from qlib.panels.marks import Scale, dots, frame
from qlib.panels.screen import marks_on


def ends(control):
    if isinstance(control, widgets.Checkbox):
        return [not control.value]
    if isinstance(control, Counter):
        return [1]
    if hasattr(control, "min"):
        return [control.min, control.max]
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        return (
            values
            if len(values) < 10 and isinstance(control, widgets.Dropdown)
            else values[:: len(values) - 1]
        )
    return ["", "the of", "profit " * 500, "$x$ <b> 字"]


def points_of(mark):
    if hasattr(mark, "get_xydata"):
        return mark.get_transform().transform(mark.get_xydata())
    if isinstance(mark, FancyArrowPatch):
        return mark.get_transform().transform(mark.get_path().vertices[:1])  # its last vertex is a dummy
    if isinstance(mark, PathCollection):
        return mark.get_offset_transform().transform(mark.get_offsets())
    paths = [mark.get_path()] if isinstance(mark, Patch) else getattr(mark, "get_paths", list)()
    return np.vstack([np.empty((0, 2)), *(mark.get_transform().transform(path.vertices) for path in paths)])


def marks_outside(panel):
    """The marks that reach over two pixels beyond their axes, and do not say that they mean to."""
    found = []
    for number, ax in enumerate(panel.screen.axes):
        low, high = ax.bbox.padded(2).get_points()
        for mark in marks_on(ax):
            points = points_of(mark)
            if np.any((points < low) | (points > high)):
                found.append((number, type(mark).__name__, mark.get_gid()))
    return found


def assert_drawn(panel):
    where = panel.name, panel.values
    assert marks_outside(panel) == [], where
    assert panel.error == "", where
    assert panel.sentence and not re.search(r"\b(nan|inf)\b", panel.sentence), where
    assert all(marks_on(ax) for ax in panel.screen.axes if ax.axison), where
    assert np.mean(np.array(Image.open(io.BytesIO(panel.image.value)).convert("L")) < 250) > 0.01, where
    assert all(
        "carry" in caution or "TPR - FPR" in caution or "converge" in caution or "cut off" in caution
        for caution in panel.cautions
    ), panel.cautions


@pytest.mark.parametrize("call", [call for call in CALLS if call != "your_file()"])
def test_each_control_at_its_ends_and_back(call):
    panel = open_panel(call)
    assert_drawn(panel)
    opening, picture = panel.values, panel.image.value
    for name, control in panel.controls.items():
        for value in ends(control):
            control.value = value
            assert_drawn(panel)
        control.value = opening[name]
    assert panel.image.value == picture


@pytest.mark.parametrize("name", ["drift", "correction", "mixture", "mixture_fit", "threshold_sweep"])
def test_the_hardest_corners_together(name):
    extra = {"reveal": True} if name == "mixture" else {}
    for task in ("subjectivity", "earn", qlib.synthetic_task(0), qlib.synthetic_task(1)):
        panel = getattr(explore, name)(task)
        for N, prevalence, sample in itertools.product((100, 1000), (0, 1), (0, 1)):
            assert_drawn(panel.set(P=10, N=N, prevalence=prevalence, sample=sample, **extra))


@pytest.mark.parametrize(
    ("call", "plot"),
    [("mixture()", 1), ("changed_negatives()", 1), ("diagram('pp-plot')", 0), ("calibration()", 0)],
)
def test_pp_plots_and_reliability_diagrams_are_square(call, plot):
    ax = open_panel(call).screen.axes[plot]
    assert ax.bbox.width == pytest.approx(ax.bbox.height) and ax.get_xlim() == ax.get_ylim()


def test_the_courses_panels_use_only_the_documented_helpers():
    for path in Path(explore.__file__).parent.glob("*.py"):
        if path.stem not in ("__init__", "live_panel"):
            source = path.read_text(encoding="utf-8")
            assert not re.search(r"qlib\.panels(?!\.style)|\bPanel\(", source), path.name


def test_P_and_N_retrain():
    panel = explore.drift()
    assert len({panel.set(P=P, N=N).sentence for P, N in [(100, 100), (50, 100), (100, 300)]}) == 3


@pytest.fixture(scope="module")
def own_task():
    table = qlib.read_table(DATA / "example-labelled.csv")
    labels = ["<b>$x^$" if label == "late" else label for label in table.labels]
    return qlib.text_task(table.texts, labels, positive="<b>$x^$")


@pytest.mark.parametrize(
    "name",
    [
        "drift",
        "threshold",
        "correction",
        "mixture",
        "mixture_fit",
        "before_and_after",
        "threshold_sweep",
        "saturation",
        "word_pushes",
        "calibration",
        "sigmoid_by_hand",
        "calibrators",
    ],
)
def test_a_lecturers_own_task(name, own_task):
    panel = getattr(explore, name)(own_task)
    for control in panel.controls.values():
        for value in ends(control) if len(getattr(control, "options", "ab")) > 1 else []:
            control.value = value
            assert_drawn(panel)
            assert "<b>$" not in panel.image.html


def test_result_panels_take_a_small_live_grid():
    results = forman.run_grid([qlib.load_task("acq")], Ps=[10, 50], Ns=[100])
    assert_drawn(explore.forman_results(results))
    with pytest.raises(ValueError, match="whole grid"):
        explore.forman_figure(7, results)


def test_result_panels_take_the_recipe_alone():
    results = forman.run_grid([qlib.load_task("acq")], Ps=[10], Ns=[100], learner="ridge", methods=["NS"])
    assert_drawn(panel := explore.forman_results(results))
    assert "NS" in panel.sentence


def toy_panel():
    def draw(ax, x):
        frame(ax, "Toy", Scale("x", 0, 5), Scale("y", -5, 5))
        dots(ax, x, 3 / (3 - x))
        return f"<i>{x}"

    return explore.live(draw, x=slider("x", 1, 0, 5))


def test_an_exception_shows_in_the_panel_and_clears():
    panel = toy_panel()
    picture = panel.image.value
    panel.controls["x"].value = 3
    assert "ZeroDivisionError" in panel.image.html and panel.image.value != picture
    assert panel.reset().image.value == picture and "&lt;i&gt;1" in panel.image.html


def test_reset_returns_to_what_the_cell_showed():
    panel = toy_panel().set(x=4)
    panel._repr_mimebundle_()
    assert panel.set(x=0).reset().values == {"x": 4}


def test_busy_shows_just_when_the_classifier_is_really_trained():
    _train.cache_clear()
    panel, shown = explore.drift().set(P=10), []
    panel.image.observe(lambda change: shown.append(change.new), "busy")
    for move in [{"sample": 1}, {"sample": 0}, {"prevalence": 0.2}]:
        panel.set(**move)
    assert shown == [True, False]
    for seed in range(2, 66):  # other work pushes the panel's classifier out of the cache
        qlib.train(qlib.load_task("acq"), 10, 10, seed, "NB-unigram")
    panel.set(prevalence=0.3)
    assert shown[2:] == [True, False]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"Q": 1}, "Unknown control"),
        ({"P": 9999}, "between"),
        ({"task": "x"}, "offers"),
        ({"P": "a"}, "offers"),
    ],
)
def test_set_refuses_what_a_control_cannot_hold(values, cause):
    with pytest.raises(ValueError, match=cause):
        explore.drift().set(**values)


def test_save_writes_png_and_svg_and_overwrites_nothing(tmp_path):
    panel = explore.drift()
    picture = panel.image.value
    panel.save(tmp_path / "a.png")
    panel.save(tmp_path / "a.svg")
    assert Image.open(tmp_path / "a.png").width == 2400
    drawing = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(words in drawing for words in ["false alarms", panel.sentence[:40], "Training P: 100"])
    assert panel.set(prevalence=0.2).reset().image.value == picture
    for name, cause in [("a.png", "already exists"), ("a.doc", "png, svg")]:
        with pytest.raises(ValueError, match=cause):
            panel.save(tmp_path / name)


@pytest.mark.parametrize("make", [explore.drift, explore.your_file])
def test_running_a_cell_again_closes_its_widgets(make, monkeypatch):
    counts, history, figures = [], [], []
    for run in range(3):
        request = {"metadata": {"cellId": make.__name__}, "header": {"msg_id": run}}
        request["content"] = {"code": f"make()  # edit {run}"}
        monkeypatch.setattr(
            cell_widget, "get_ipython", lambda r=request: SimpleNamespace(kernel=None, get_parent=lambda: r)
        )
        history += [make(), make()]
        figures.append(weakref.ref(history[-1].screen.figure))
        counts.append(len(live_widgets))
    assert counts[0] == counts[1] == counts[2]
    assert figures[0]() is None and "closed" in str(history[0]._repr_mimebundle_())


def test_a_memento_brings_settings_back_and_skips_what_is_gone():
    panel = toy_panel()
    assert panel.memento() == {}
    memento = panel.set(x=4).memento()
    again = toy_panel()
    again.restore(memento | {"gone": 1})
    assert again.image.value == panel.image.value and again.reset().values == {"x": 1}


def test_a_mark_beyond_its_axes_is_noticed():
    def draw(ax, y):
        frame(ax, "Toy", Scale("x"), Scale("y"))
        ax.plot([0, 1], [0, y], gid="line")

    panel = explore.live(draw, y=slider("y", 1, 0, 2))
    assert marks_outside(panel) == [] and marks_outside(panel.set(y=2)) == [(0, "Line2D", "line")]
