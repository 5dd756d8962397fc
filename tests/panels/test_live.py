"""`explore.live`: plain Matplotlib in a panel gives what it would give on a new figure."""

import io
import warnings
from itertools import product

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import qlib
from qlib import explore
from qlib.explore import Scale, frame
from qlib.panels import ahead
from qlib.panels.style import RED

X = np.linspace(0, 1, 20)
DRAWINGS = {
    "plot": lambda ax, k: ax.plot(X, X**k),
    "hist": lambda ax, k: ax.hist(X**k, bins=5),
    "bar": lambda ax, k: ax.bar(["a", "b" * k], [1, k]),
    "scatter": lambda ax, k: ax.scatter(X, X**k, c=X),
    "fill_between": lambda ax, k: ax.fill_between(X, 0, X**k),
    "text": lambda ax, k: ax.text(0.1 * k, 0.5, f"k = {k}"),
    "legend": lambda ax, k: (ax.plot(X, X, label=f"k = {k}"), ax.legend()),
    "limits": lambda ax, k: (ax.plot(X, X), ax.set_xlim(0, k)),
    "a title at times": lambda ax, k: k == 2 and ax.set_title("Two"),
    "a label": lambda ax, k: ax.set_ylabel("y" * k),
    "a scale at times": lambda ax, k: (ax.plot(X, X + 1), k == 2 and ax.set_yscale("log")),
    "a grid at times": lambda ax, k: ax.grid(k == 2),
    "tick names": lambda ax, k: ax.set_xticks([0, 1], ["low", "high"], rotation=20 * k),
    "a ground": lambda ax, k: ax.set_facecolor(str(0.2 * k)),
    "imshow": lambda ax, k: ax.imshow(np.eye(k + 1)),
    "a twin": lambda ax, k: k == 2 and ax.twinx().plot(X, X),
    "a colour bar": lambda ax, k: ax.figure.colorbar(ax.scatter(X, X, c=k * X)),
}


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


MARKS = ["plot", "hist", "scatter", "fill_between", "text", "legend"]


@pytest.mark.parametrize(("name", "framed"), [*product(DRAWINGS, [False]), *product(MARKS, [True])])
def test_a_move_draws_what_a_new_panel_would(name, framed):
    def draw(ax, k=1):
        if framed:
            frame(ax, "Fixed", Scale("x"), Scale("y", 0, 12))
        DRAWINGS[name](ax, k)

    panel = explore.live(draw, k=(1, 3, 1))
    first = panel.image.value
    panel.controls["k"].value = 2
    assert panel.error == "" and panel.image.value != first
    moved = pixels(panel.image.value)
    panel.screen.figure.canvas.draw()  # all of it, the ordinary way
    ordinary = np.asarray(panel.screen.figure.canvas.buffer_rgba())[..., :3]
    assert np.mean(abs(moved - ordinary).max(axis=-1) > 40) < 0.002  # a mark may cover a spine
    panel.controls["k"].value = 1
    assert panel.image.value == first


def test_colours_are_her_own():
    panel = explore.live(lambda ax: ax.fill_between([0, 1], 0, 1, color="#12fe34"))
    assert pixels(panel.image.value)[200, 600].tolist() == [0x12, 0xFE, 0x34]


@pytest.mark.parametrize(
    "paint",
    [
        lambda ax, colour: ax.fill_between([0, 1], 0, 1, color=colour),
        lambda ax, colour: ax.axhspan(0, 1, color=colour),
        lambda ax, colour: ax.plot(0.5, 0.5, "s", color=RED, markerfacecolor=colour, markersize=200),
    ],
)
def test_the_small_palette_serves_only_while_it_holds_every_colour(paint):
    def draw(ax, colour):
        frame(ax, "Fixed", Scale("x"), Scale("y"))
        paint(ax, colour)

    panel = explore.live(draw, colour=[RED, "#12fe34"])
    assert Image.open(io.BytesIO(panel.image.value)).mode == "P"
    assert pixels(panel.set(colour="#12fe34").image.value)[200, 600].tolist() == [0x12, 0xFE, 0x34]


@pytest.mark.parametrize(
    ("given", "default", "step", "readout"),
    [
        ((0, 1), 0.5, 0.01, "0.50"),
        ((0, 1), 0.0, 0.01, "0.00"),
        ((0, 1), 0.125, 0.01, "0.125"),
        ((0, 10), 2.0, 0.1, "2.0"),
        ((-5, 5), np.float32(2.5), 0.1, "2.5"),
        ((0, 10, 1), 2.5, 1, "2.5"),
        ((0, 10, 1), 2.0, 1, "2"),
        ((0, 10), 2, 1, "2"),
        ((0, 1), 0, 0.01, "0.00"),
        ((0, 1), 1, 0.01, "1.00"),
        ((0, 1, 1), 1, 1, "1"),
    ],
)
def test_a_slider_opens_at_its_default_and_is_smooth_for_a_fraction(given, default, step, readout):
    slider = explore.live(lambda ax, share=default: None, share=given).controls["share"]
    assert (slider.value, slider.step) == (default, step)
    assert format(slider.value, slider.readout_format) == readout


def test_from_0_to_1_is_smooth_with_no_default_and_a_count_refuses_a_fraction():
    panel = explore.live(lambda ax, share, count: None, share=(0, 1), count=(0, 10))
    assert panel.values == {"share": 0.5, "count": 5}
    with pytest.raises(ValueError, match="whole number"):
        panel.set(count=2.5)


def test_widths_give_plots_side_by_side():
    left, right = explore.live(lambda left, right: None, widths=(2, 1)).screen.axes
    assert left.bbox.width == pytest.approx(2 * right.bbox.width) and left.bbox.x1 < right.bbox.x0
    assert "widths=(1, 1)" in explore.live(lambda ax: plt.subplots(1, 2)).error


@pytest.mark.parametrize("widths", [(1,), 2, (), (1, 0), ("a", "b"), (1,) * 10])
def test_widths_that_do_not_suit_are_named(widths):
    with pytest.raises(ValueError, match="widths"):
        explore.live(lambda left, right: None, widths=widths)


def test_controls_are_written_as_for_interact():
    def draw(ax, whole, share, kind, on, words, own, start=0.25):
        return "Drawn."

    given = {"whole": (0, 10), "share": (0, 1, 0.05), "kind": ["a", "b"], "on": True, "words": "hi"}
    panel = explore.live(draw, **given, own=widgets.FloatLogSlider(100), start=(0, 1, 0.25))
    wanted = {"whole": 5, "share": 0.5, "kind": "a", "on": True, "words": "hi", "own": 100, "start": 0.25}
    assert panel.values == wanted and panel.sentence == "Drawn."
    assert panel.set(whole=7, kind="b", own=1000).reset().values == wanted


@pytest.mark.parametrize(
    ("controls", "cause"),
    [
        ({"x": 3}, "no control"),
        ({"x": (1, 0, 1)}, "low under high"),
        ({"y": (0, 1)}, "one argument a control"),
    ],
)
def test_a_mistaken_control_is_named(controls, cause):
    with pytest.raises(ValueError, match=cause):
        explore.live(lambda ax, x: None, **controls)


def test_pyplot_is_turned_away_and_leaves_no_figure():
    before = plt.get_fignums()
    panel = explore.live(lambda ax, x: plt.figure().gca().plot([0, x]), x=(0, 2))
    assert "ax.plot" in panel.error and plt.get_fignums() == before


def test_only_our_own_warnings_are_shown():
    def draw(ax):
        np.divide(1.0, np.zeros(1))
        warnings.warn("Someone else's.", stacklevel=1)
        warnings.warn("Ours.", qlib.EstimateWarning, stacklevel=1)

    assert explore.live(draw).cautions == ["Ours."]


def ask_ahead(panel, places):
    sent = []
    panel.image.send = lambda message, pictures=None: sent.append((message, pictures))
    panel._receive(None, {"kind": "ahead", "number": 1, "places": places}, [])
    return sent[-1]


def test_frames_drawn_ahead_are_the_real_ones_and_change_nothing(tmp_path):
    panel = explore.live(lambda ax, k: f"{ax.plot(X, X**k) and k}", k=(1, 5, 1))
    message, pictures = ask_ahead(panel, [[5]])
    assert (panel.values, panel.sentence) == ({"k": 3}, "3")
    panel.save(tmp_path / "saved.svg")
    assert "k: 3" in (tmp_path / "saved.svg").read_text(encoding="utf-8")
    panel.set(k=5)
    assert (message["frames"][0]["html"], pictures) == (panel.image.html, [panel.image.value])


def test_drawing_ahead_can_be_turned_off_and_waits_for_a_cell(monkeypatch):
    assert ask_ahead(explore.live(DRAWINGS["plot"], k=(1, 5), ahead=False), [[5]])[1] == []
    monkeypatch.setattr(ahead.store(), "cell_is_running", True)
    assert ask_ahead(explore.live(DRAWINGS["plot"], k=(1, 5)), [[5]])[1] == []


def test_the_kernel_keeps_few_frames_and_of_one_panel(monkeypatch):
    first, second = (explore.live(DRAWINGS["plot"], k=(1, 9)) for _ in range(2))
    monkeypatch.setattr(ahead, "MOST_BYTES", 2.5 * len(first.image.value))
    ask_ahead(first, [[1], [2], [3], [4]])
    assert [bool(ahead.store().get(first.image, (k,))) for k in (1, 4)] == [False, True]
    ask_ahead(second, [[1]])
    assert ahead.store().get(first.image, (4,)) is None
