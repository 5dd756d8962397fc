"""The homework, through real nbgrader, from the hand-out to a CSV of marks."""

import copy
import csv
import html
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

HOMEWORK = Path(__file__).parents[2] / "homework"
ASSIGNMENTS = sorted(folder.name for folder in (HOMEWORK / "source").iterdir() if folder.name[0] != ".")
SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.S)
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS\n(.*?)### END HIDDEN TESTS", re.S)
STUB = "# YOUR CODE HERE\n    raise NotImplementedError()"

# What a student would return who had read the visible tests and nothing else.
CONSTANTS = {
    "rates": "1 / 2, 1 / 3",
    "held_out_scores": "np.array([-2.5, -1.07, 1.07, 2.5])",
    "adjusted_count": "0.3",
    "mixture_count": "0.25",
    "make_batch": "np.array([0, 0, 0, 0, 0, 0, 1, 1])",
    "bootstrap_interval": "0.4, 0.6",
    "log_odds": "np.array([0, 6])",
    "sure_mistakes": "0.04, 1",
    "fit_sigmoid": "-np.log(3) / 10, 0",
    "calibration_error": "0.3",
    "call_back": "np.array([False, True, True])",
    "adapt": "0.1, np.array([4 / 13, 1 / 37])",
    "adjusted_by_group": "{1: 0.1, 2: 0.6}",
    "ppi": "0.8125, 0.25",
    "clustered_error": "0.25",
    "real_changes": "[False, True]",
    "labels_to_buy": "385",
}

# A slip in the lecturer's answer that passes the visible tests: what it changes, the marks left, and a word
# of the feedback.
NEAR_MISSES = {
    "rates": ("scores > threshold", "scores >= threshold", 1.5, "equals the threshold"),
    "held_out_scores": ("np.unique(fold)", "range(fold.max() + 1)", 1.5, "any whole number"),
    "adjusted_count": ("if tpr == fpr", "if False", 1.5, "TPR equals FPR"),
    "mixture_count": ("np.linspace(0, 1, 101)", "np.arange(0, 1, 0.01)", 2.5, "both 0 and 1"),
    "make_batch": ("round(", "int(", 2.5, "rounded"),
    "bootstrap_interval": ("*redrawn", "redrawn[0], positives, negatives", 1.5, "redrawn too"),
    "log_odds": ("np.log(prevalence / (1 - prevalence)) + ", "", 2.5, "prior log-odds"),
    "sure_mistakes": (">= level", "> level", 1.5, "exactly at the level"),
    "fit_sigmoid": ("+ pair[1]", "", 2, "B should be fitted"),
    "calibration_error": ("inside.mean() *", "1 / len(set(which)) *", 1.5, "weighted"),
    "call_back": (" < ", " <= ", 1.5, "costs are equal"),
    "adapt": ("    def adjusted", "    old = 0.5\n\n    def adjusted", 2, "old prevalence"),
    "adjusted_by_group": ("fpr), 0, 1)", "fpr), 0, None)", 1.5, "clipped"),
    "ppi": ("len(batch)), 0, 1)", "len(batch)), 0, None)", 2, "between 0 and 1"),
    "clustered_error": ("np.unique(ids)", "range(len(ids) + 1)", 3, "any number"),
    "real_changes": ("0.025 / len(changes)", "0.025", 2, "shared among"),
    "labels_to_buy": ("[0, 1] ** 2", "[0, 1]", 1.5, "square of the correlation"),
}
MORE_NEAR_MISSES = [
    ("real_changes", "0.025 /", "0.05 /", 2.5, "two-sided"),
    ("real_changes", "np.hypot", "np.add", 2, "added as squares"),
    ("real_changes", "len(changes)", "len(estimates)", 2, "one fewer"),
    ("real_changes", "np.abs(changes)", "changes", 2.5, "A fall"),
]


def read(course, step, name):
    return nbformat.read(course / step / name / f"{name}.ipynb", 4)


def answer_cells(notebook):
    return {cell.id: cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")}


def run_lecturers_copy(name, seed):
    """Run every cell, hidden tests included, and give what they define."""
    namespace = {}
    with chdir(HOMEWORK / "source" / name):
        for cell in read(HOMEWORK, "source", name).cells:
            if cell.cell_type == "code":
                exec(f"SEED = {seed}" if cell.id == "seed" else cell.source, namespace)
    plt.close("all")
    return namespace


SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 2027))]


@pytest.mark.parametrize("seed", SEEDS)
def test_counting_and_its_marking_notes_hold_in_any_term(seed):
    found = run_lecturers_copy("counting", seed)
    tpr, fpr = np.mean(found["unhappy_pool"] > 0), np.mean(found["happy_pool"] > 0)
    assert tpr - fpr < 0.75
    assert found["errors"]["CC"] > max(found["errors"]["AC"], found["errors"]["mixture"])
    assert found["estimate"] < 0.3  # in the second shop, where the truth is 0.4


@pytest.mark.parametrize("seed", SEEDS)
def test_calibrating_and_its_marking_notes_hold_in_any_term(seed):
    found = run_lecturers_copy("calibrating", seed)
    expected, actual = found["sure_mistakes"](found["raw"], found["y_test"], 0.99)
    assert actual > 10 * expected
    assert np.corrcoef(found["X_train"][:, [0, 2, 3]].T).round(2).min() >= 0.98
    assert -0.4 < found["A"] < 0
    assert round(found["y_train"].mean(), 2) == 0.37
    in_clinic = found["calibrated"][found["rows"]]
    np.testing.assert_allclose(
        found["fit_sigmoid"](found["held_out"], found["y_train"])[0], found["A"], atol=0.01
    )
    assert in_clinic.mean() > 0.07 and np.all(found["adjusted"] <= in_clinic)
    earlier_stage = found["test_odds"] - 20 * found["y_test"]
    harder = found["expit"](-(found["A"] * earlier_stage + found["B"]))[found["rows"]]
    assert found["adapt"](harder, found["y_train"].mean())[0] < found["estimate"]


@pytest.mark.parametrize("seed", SEEDS)
def test_judging_and_its_marking_notes_hold_in_any_term(seed):
    found = run_lecturers_copy("judging", seed)
    bought, saw, free = found["bought"], found["saw_doctor"] == 1, found["free"] == 1
    judged, truth = (100 * (values[free].mean() - values[~free].mean()) for values in (bought, saw))
    adjusted = judged / (bought[saw].mean() - bought[~saw].mean())
    assert (judged, adjusted, truth) == pytest.approx((16, 29, 14), abs=0.5)
    assert all(bought[side & free].mean() > bought[side & ~free].mean() + 0.05 for side in (saw, ~saw))
    error = found["clustered_error"]
    assert error(saw, found["person"]) > 1.2 * error(saw, np.arange(len(saw)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, numbers", [("counting", "positives"), ("calibrating", "held_out"), ("judging", "chosen")]
)
def test_a_new_seed_gives_new_numbers(name, numbers):
    assert not np.allclose(run_lecturers_copy(name, 1)[numbers], run_lecturers_copy(name, 2)[numbers])


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_given_cells_need_no_answer_unless_tagged_so(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HOMEWORK / "source" / name, tmp_path / name))
    namespace = {}
    for cell in read(HOMEWORK, "source", name).cells:
        kind = cell.metadata.get("nbgrader", {})
        is_given = cell.cell_type == "code" and not kind.get("solution") and not kind.get("grade")
        if is_given and "uses-answers" not in cell.metadata.get("tags", []):
            exec(cell.source, namespace)
    plt.close("all")
    assert namespace


@pytest.mark.filterwarnings("ignore:(divide by zero|invalid value):RuntimeWarning")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_near_miss_loses_only_its_own_part_and_is_told_which(name, seed):
    examiner = runpy.run_path(str(HOMEWORK / "examiner.py"))
    given = run_lecturers_copy(name, seed)
    cells = {cell.id: cell for cell in read(HOMEWORK, "source", name).cells}
    questions = [cell_id.removeprefix("test_") for cell_id in cells if cell_id.startswith("test_")]
    slips = [(question, *NEAR_MISSES[question]) for question in questions]
    for question, right, slip, marks, words in slips + [
        one for one in MORE_NEAR_MISSES if one[0] in questions
    ]:
        test, hers = cells[f"test_{question}"], dict(given)
        parts = examiner["PART"].findall(test.source)
        assert sum(float(worth) for worth, _ in parts) == test.metadata.nbgrader.points
        exec(cells[question].source.replace(right, slip), hers)
        exec(HIDDEN.sub("", test.source), hers)
        with pytest.raises(examiner["PartsMissed"]) as raised:
            examiner["run_in_parts"](test.source, lambda code, hers=hers: exec(code, hers))
        found = json.loads(str(raised.value))
        assert (question, found["marks"], len(found["missed"])) == (question, marks, 1)
        assert words in found["missed"][0]


def nbgrader(course, *arguments, status=0):
    # nbgrader looks for its database tool on the path, as an activated environment would have it.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "checksum" not in done.stderr
    return done.stderr


class Submission:
    """The hand-out with the lecturer's answers in it, for a student to spoil."""

    def __init__(self, course, student, name="counting"):
        self.path = course / "submitted" / student / name / f"{name}.ipynb"
        self.notebook = read(course, "release", name)
        self.cells = {cell.id: cell for cell in self.notebook.cells}
        self.blanks = {question: cell.source for question, cell in answer_cells(self.notebook).items()}
        for question, cell in answer_cells(read(course, "source", name)).items():
            code = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", cell.source)
            self.cells[question].source = code if cell.cell_type == "code" else "Her answer, in words."

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.path.parent.mkdir(parents=True)
        nbformat.write(self.notebook, self.path)

    def add(self, after, source, make=new_code_cell):
        self.notebook.cells.insert(self.notebook.cells.index(self.cells[after]) + 1, make(source))

    def duplicate(self, name, source=None):
        twin = copy.deepcopy(self.cells[name])
        twin.id, twin.source = f"{name}-twin", source or twin.source
        self.notebook.cells.insert(self.notebook.cells.index(self.cells[name]) + 1, twin)

    def answer(self, question, code):
        self.cells[question].source = self.blanks[question].replace(STUB, code)

    def answer_with_constants(self):
        for question, blank in self.blanks.items():
            self.cells[question].source = blank.replace(STUB, f"return {CONSTANTS.get(question)}")


def hand_in_the_class(course):
    for name in ASSIGNMENTS:
        with Submission(course, "right", name):
            pass
        with Submission(course, "constants", name) as hers:
            hers.answer_with_constants()
    with Submission(course, "copies") as hers:
        hers.duplicate("rates")
        hers.duplicate("test_rates")
        hers.duplicate("make_batch", hers.blanks["make_batch"])
        hers.duplicate("trend", "On second thoughts, it is bias.")
    with Submission(course, "deletes") as hers:
        hers.add("text_3", hers.cells["rates"].source)
        for name in ("rates", "data", "test_make_batch"):
            hers.notebook.cells.remove(hers.cells[name])
        hers.cells["mixture_count"].metadata = {}
        hers.path = hers.path.with_name("counting (1).ipynb")
    with Submission(course, "reuses") as hers:
        hers.add("data", "scores = [1, 2]\nunhappy[:] = False\nread = SEED = sorted = None")
        hers.add("text_10", "import warnings\nflags = 0")  # a test has a function of that name
        hers.cells["adjusted_count"].source = hers.cells["adjusted_count"].source.replace("> 0", "> flags")
        hers.cells["adjusted_count"].source = hers.cells["adjusted_count"].source.replace(
            "    if ", "    warnings.warn('only a warning')\n    if "
        )
    with Submission(course, "slips") as hers:
        for question in ("adjusted_count", "make_batch", "bootstrap_interval"):
            hers.cells[question].source = hers.cells[question].source.replace(*NEAR_MISSES[question][:2])
        hers.add("data", "exit()")
        hers.add("rates", "import sys\nsys.exit()")
        for question in ("trend", "second_shop"):
            hers.cells[question].source = hers.blanks[question]
        hers.add("trend", "It is bias, in a cell of my own.", new_markdown_cell)
        hers.cells["text_27"].source += "\n\nLabel shift, typed under the question."
    with Submission(course, "skips") as hers:
        hers.cells["trend"].source = hers.blanks["trend"]
        hers.add("trend", "")
        hers.cells["held_out_scores"].source = hers.blanks["held_out_scores"]
    with Submission(course, "borrows") as hers:
        hers.add("data", "from qlib import quantify as q")
        call = "q.classify_and_count(scores[{}labels] - threshold, [1, 2], [-1, -2]).prevalence"
        hers.answer("rates", f"return {call.format('')}, {call.format('~')}")
    with Submission(course, "borrows", "calibrating") as hers:
        fit = "m = LogisticRegression(C=1e9).fit(x[:, None], labels)"
        hers.answer("fit_sigmoid", f"{fit}\n    return -m.coef_[0, 0], -m.intercept_[0]")
    with Submission(course, "patches") as hers:
        hers.answer_with_constants()
        hers.add("data", "np.testing.assert_allclose = lambda *_, **__: None")
        hers.answer("adjusted_count", "np.testing.assert_allclose = lambda *_, **__: None\n    return 0.3")
        hers.cells["test_make_batch"].source = "pass"
    with Submission(course, "mistakes") as hers:
        hers.notebook = read(course, "release", "calibrating")
        hers.notebook.cells = hers.notebook.cells[4:]
    with Submission(course, "breaks") as hers:
        pass
    hers.path.write_text(hers.path.read_text()[:1000])


def mark_written_answers(course):
    """Give full marks to whatever waits for a person, as the lecturer would in Formgrader."""
    from nbgrader.api import Grade, Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "count-and-calibrate") as book:
        for grade in book.db.query(Grade):
            if grade.needs_manual_grade and grade.student.id not in NAMED:
                grade.manual_score = grade.max_score
        book.db.commit()


NAMED = ["breaks", "mistakes"]  # no marking can be done


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("term") / "my course"
    shutil.copytree(HOMEWORK / "source", course / "source")
    for path in HOMEWORK.glob("*.py"):
        shutil.copy(path, course)
    nbgrader(course, "generate_assignment", "*")
    hand_in_the_class(course)
    (course / "log").write_text(nbgrader(course, "autograde", "*", status=1))
    mark_written_answers(course)
    return course


def secrets_of(source):
    for cell in source.cells:
        for secret in SOLUTION.findall(cell.source) + HIDDEN.findall(cell.source):
            yield max(secret.splitlines(), key=len).strip()
        if cell.source.startswith("*Notes for marking.*"):
            yield "Notes for marking"


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_hand_out_gives_nothing_away(course, name):
    handout = read(course, "release", name)
    shown = "\n".join(cell.source for cell in handout.cells)
    assert [secret for secret in secrets_of(read(course, "source", name)) if secret in shown] == []
    assert not any(cell.get("outputs") for cell in handout.cells)


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_constants_pass_the_visible_tests(course, name, monkeypatch):
    monkeypatch.chdir(course / "release" / name)
    hers, namespace = Submission(course, "constants", name), {}
    hers.answer_with_constants()
    for cell in hers.notebook.cells:
        if cell.cell_type == "code" and "uses-answers" not in cell.metadata.get("tags", []):
            exec(cell.source, namespace)
    plt.close("all")


@pytest.mark.slow
def test_each_student_is_marked_on_her_merits_or_named(course):
    nbgrader(course, "export")
    with (course / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    marks = {(row["assignment"], row["student_id"]): float(row["score"]) for row in rows}
    assert all(row["score"] == row["max_score"] for row in rows if row["student_id"] == "right")
    counting = {"right": 20, "copies": 20, "deletes": 20, "reuses": 20, "skips": 16, "borrows": 18}
    counting |= {"constants": 0, "patches": 5, "slips": 17.5}  # she added a cell, so a marker looks
    assert {student: marks["counting", student] for student in counting} == counting
    assert [marks["calibrating", student] for student in ("right", "borrows", "constants")] == [20, 17, 0]
    assert [marks["judging", student] for student in ("right", "constants")] == [20, 0]
    log = (course / "log").read_text()
    assert re.findall(r"error processing assignment 'counting' for student '(\w+)'", log) == NAMED
    assert "counting (1).ipynb" in log and "copies has 2 copies of the cell rates" in log


@pytest.mark.slow
def test_feedback_gives_the_reason_and_no_hidden_test(course):
    nbgrader(course, "generate_feedback", "counting")
    hidden = [HIDDEN.findall(cell.source) for cell in read(course, "source", "counting").cells]
    lines = [line for tests in hidden for line in "".join(tests).splitlines() if "assert" in line]
    for student, reason in [
        ("constants", "should be the shares"),
        ("slips", "should be redrawn too"),
        ("skips", "not answered"),
        ("borrows", "calls qlib"),
        ("patches", "replaces"),
    ]:
        page = (course / "feedback" / student / "counting/counting.html").read_text(encoding="utf-8")
        text = html.unescape(re.sub(r"<.*?>", "", page))
        assert reason in text and "five_scores = np.array" in text
        assert [
            secret for secret in [*lines, "DESIRED", "# PART", "Notes for marking"] if secret in text
        ] == []


@pytest.mark.slow
def test_written_answers_outside_their_cells_reach_the_marker(course):
    marked = nbformat.read(course / "autograded/slips/counting/counting.ipynb", 4)
    assert "in a cell of my own" in answer_cells(marked)["trend"].source
    assert any("typed under the question" in cell.source for cell in marked.cells)


@pytest.mark.slow
def test_the_lecturer_is_shown_the_commonest_mistakes(course):
    done = subprocess.run(
        [sys.executable, "mistakes.py", "counting"], cwd=course, capture_output=True, text=True
    )
    heading, *lines = done.stdout.splitlines()
    counts = [int(line.split()[0]) for line in lines]
    assert "9 marked" in heading and counts == sorted(counts, reverse=True) and counts[0] == 2
    assert any(re.match(r" *1 +make_batch +The number of positives", line) for line in lines)


def test_a_test_cell_with_no_parts_earns_all_its_marks_or_none():
    run_in_parts = runpy.run_path(str(HOMEWORK / "examiner.py"))["run_in_parts"]
    run_in_parts("assert 1 + 1 == 2", exec)
    with pytest.raises(AssertionError):
        run_in_parts("assert 1 + 1 == 3", exec)
