"""Each "Try it" question can be followed with the controls, and the stops, that its page of the site has."""

import ast
import re

import pytest

from qlib import explore
from qlib.panels import controls as kinds
from qlib.practice.course_map import CORE
from qlib.tools.lessons import all_lessons
from qlib.tools.notebooks import read_notebook
from qlib.tools.site.grid import Grid, state_after
from qlib.tools.site.running import MAKES_A_PANEL, asked_settings

ONLY_IN_A_NOTEBOOK = re.compile(
    r"\b(click\w*|type|upload|hover|drag (the|a|its) (line|dot|point|curve))\b", re.I
)
TIMES = {"once": 1, "twice": 2, "three times": 3, "a few times": 3, "several times": 4}
TIMES |= {"four times": 4, "five times": 5, "ten times": 10}
NUMBER = r"[−-]?\d+(?:[.,]\d+)*%?"


def number(text):
    found = re.search(NUMBER, text)
    return found and float(found[0].replace("−", "-").replace(",", "").rstrip("%"))


def short_label(panel, name):
    return kinds.label_of(panel.controls[name], name).partition(" (")[0]


def faults_of_wording(question, panel, grid):
    """What the question names, and the page lacks."""
    yield from (f"“{found[0]}” needs the notebook" for found in ONLY_IN_A_NOTEBOOK.finditer(question))
    for name, control in panel.controls.items():
        label = short_label(panel, name)
        readouts = [stop.readout for stop in grid.stops[name]]
        _, is_named, rest = re.sub(r" \([^()]*\)\*\*", "**", question).partition(f"**{label}**")
        clause = re.split(r"\*\*|[.?;:](?:\s|$)", rest)[0]
        if is_named and len(readouts) == 1:
            yield f"{label} is fixed"
        for words, presses in TIMES.items():
            if isinstance(control, kinds.Counter) and words in clause and presses >= len(readouts):
                yield f"{label} cannot be pressed {words}"
        for value in re.findall(rf"\b(?:to|at|from) ({NUMBER})", clause):
            if number(value) not in map(number, readouts):
                yield f"{label} has no {value}"
        for option in getattr(control, "_options_labels", ()):
            if f"**{option}**" in question and option not in readouts:
                yield f"{label} has no {option}"


def faults_of_setting(setting, said, panel, grid):
    """It may move the main control, and any other that the questions or their answers have named."""
    opening = panel.values
    state = state_after(panel, setting)
    panel.assign(opening)
    if panel.values | setting not in [one for row in grid.rows for one in grid.settings_in(row)]:
        yield f"{setting} is not drawn"
    for name, stop in state.stops.items():
        words = short_label(panel, name), stop.readout
        is_moved = stop.position != grid.opening.stops[name].position
        if is_moved and name != grid.main and not any(word.lower() in said.lower() for word in words):
            yield f"nothing tells her to put {words[0]} at {words[1]}"


def faults_of_block(cell, panel, grid):
    pairs = re.findall(r"(.*?)<details>(.*?)</details>", " ".join(cell["source"].split()))
    said = ""
    for place, ((question, answer), settings) in enumerate(
        zip(pairs, cell["metadata"]["tries"], strict=True), 1
    ):
        said += question + answer
        if settings == "notebook" or not panel.may_draw_ahead:
            continue  # and the page says so
        faults = list(faults_of_wording(question, panel, grid))
        for setting in settings:
            faults += faults_of_setting(setting, said, panel, grid)
        yield from (f"{panel.name}, question {place}: {fault}" for fault in faults)


def last_value(code, names):
    *steps, last = ast.parse(code).body
    exec(compile(ast.Module(steps, []), "cell", "exec"), names)
    return eval(ast.unparse(last), names)


def blocks_of(notebook):
    """Each "Try it" cell, with the panel above it and that panel's grid."""
    names, waiting, opened = {}, [], {}
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and MAKES_A_PANEL.search(cell.source):
            above = index
        if cell.cell_type == "code" and not re.match(r"explore\.|predict\(", cell.source):
            waiting.append(cell.source)
        if "tries" not in cell.metadata:
            continue
        # The lesson's other code is slow, so it runs only until the panel has the names that it needs.
        while above not in opened:
            try:
                panel = last_value(notebook.cells[above].source, names)
                opened[above] = panel, Grid(panel, asked_settings(notebook)[above])
                if "NameError" in panel.error:
                    raise NameError(opened.pop(above))
            except NameError:
                exec(waiting.pop(0), names)
        yield cell, *opened[above]


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.stem)
def test_every_question_can_be_followed_on_its_page(lesson):
    blocks = list(blocks_of(read_notebook(lesson)))
    assert [fault for block in blocks for fault in faults_of_block(*block)] == []
    if lesson.name.startswith(CORE):
        assert blocks and all(panel.may_draw_ahead for _, panel, _ in blocks)
        assert not any("notebook" in cell.metadata.tries for cell, *_ in blocks)


@pytest.mark.parametrize(
    ("question", "settings", "fault"),
    [
        ("Press **New sample** five times.", [{"sample": 1}], "New sample cannot be pressed five times"),
        ("Click a dot.", [], "“Click” needs the notebook"),
        ("Raise **Training P**.", [], "Training P is fixed"),
        ("Set **Training P** to 10, then to 50.", [{"P": 10}], "Training P has no 50"),
        ("Why is it wrong?", [{"P": 10}], "nothing tells her to put Training P at 10"),
    ],
)
def test_a_question_that_cannot_be_followed_is_caught(question, settings, fault):
    panel = explore.drift()
    cell = {"source": f"{question}<details>So.</details>", "metadata": {"tries": [settings]}}
    assert list(faults_of_block(cell, panel, Grid(panel, settings))) == [f"drift, question 1: {fault}"]
