"""The teaching plans: what plays is what docs/teaching.md says, and it makes sense to a room of beginners."""

import re
import runpy
from functools import cache
from pathlib import Path

import pytest

from qlib.tools.lecture.lists import PLANS, read_lecture, read_part
from qlib.tools.lessons import find_lesson
from qlib.tools.notebooks import read_notebook

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
COURSES = [["one-lecture"], ["first-of-two", "second-of-two", "error-bars", "real-world"]]
# A screen defines a term by giving it in bold. These are the terms, as patterns.
TERMS = re.split(
    r",\s+",
    """CC, AC, MM, PCC, PACC, EM, PPI, NS, TPR, FPR, CDF, P-P, PP-Area, KS, KL, ROC, AUC, SVM, BNS, DyS, ECE,
    F1, MSE, batch, prevalence, score, threshold, fold, cross-validat, clip, range clipping, bias, variance,
    points, precision, recall, relative error, label shift, covariate shift, posterior, log-odds,
    temperature, calibrated, reliability diagram, sigmoid, log loss, refinement, isotonic,
    root-length, prior correction, bootstrap, ridge""",
)
# The terms whose definition is worded otherwise.
DEFINED_BY = {
    "MM": r"\*\*Mixture Model\*\* \(MM\)",
    "MSE": r"mean squared error \(MSE",
    "F1": r"\*\*F1\*\*|F1 is a usual grade",
    "NS": r"\*\*Narrow Sweep\*\*",
    "sigmoid": r"## The sigmoid",
    "root-length": r"\*Root-length\* divides",
    "cross-validat": r"## Where do the two rates come from",
    "points": r"percentage point",
}
notebook_at = cache(read_notebook)


def words_on(part, screen):
    """Its prose, the sentences of its panels, its predictions and what its code printed."""
    pieces = []
    for cell in (notebook_at(part.path).cells[index] for index in screen.cells):
        if cell.cell_type == "markdown":
            pieces.append(cell.source)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            pieces += [output.get("text", ""), data.get("text/plain", ""), data.get("text/html", "")]
    return " ".join(" ".join(pieces).split())


def mentions(term, words):
    return re.search(rf"\b{term}\b" if term.isupper() else rf"(?i)\b{term}", words)


def defines(term, words):
    if term in DEFINED_BY:
        return re.search(DEFINED_BY[term], words)
    return any(mentions(term, bold) for bold in re.findall(r"\*\*(.+?)\*\*", words) if len(bold) < 45)


def terms_used_too_soon(parts):
    defined, too_soon = set(), {}
    for part in parts:
        for screen in part.screens:
            words = words_on(part, screen).removeprefix(f"# {part.title}")  # it may name what is to come
            defined |= {term for term in TERMS if defines(term, words)}
            for term in set(TERMS) - defined:
                if mentions(term, words):
                    too_soon.setdefault(term, f"{part.path.name[:2]}, {screen.name}")
    return too_soon


def test_the_docs_hold_the_plans_that_play():
    assert all(f"writes: {plan} -->" in PAGE for plan in PLANS)
    assert runpy.run_path(ROOT / ".ci/plans.py")["with_plans"](PAGE) == PAGE, "Run python .ci/plans.py"


@pytest.mark.parametrize("plan", PLANS)
def test_a_plan_names_screens_that_exist_and_fills_90_minutes(plan):
    parts = read_lecture(PLANS[plan]).parts
    assert sum(part.minutes for part in parts) == 90 and not any(part.whole for part in parts)


@pytest.mark.parametrize("plans", COURSES, ids=" ".join)
def test_a_course_visits_the_whole_core(plans):
    visited = {part.path.name[:2] for plan in plans for part in read_lecture(PLANS[plan]).parts}
    assert visited >= {"00", "01", "02", "03", "05", "06", "08"}


@pytest.mark.parametrize("plans", COURSES, ids=" ".join)
def test_a_term_is_defined_on_a_screen_by_the_time_that_it_is_used(plans):
    assert terms_used_too_soon([part for plan in plans for part in read_lecture(PLANS[plan]).parts]) == {}


def needs():
    """For each lesson and assignment, the lessons that it says that it needs."""
    found = {}
    for number in (f"{number:02}" for number in range(14)):
        words = " ".join(cell.source for cell in notebook_at(find_lesson(number)).cells)
        found[number] = re.findall(r"\d\d", re.search(r"\*\* Needs ([^.]*)\.", words)[1])
    homework = (ROOT / "docs/homework.md").read_text(encoding="utf-8")
    return found | {
        name: its.split(", ") for name, its in re.findall(r"^\| `(\w+)` \| ([\d, ]+) \|", homework, re.M)
    }


def too_soon(order):
    needed = needs()
    return [step for place, step in enumerate(order) if not set(needed[step]) <= set(order[:place])]


def test_the_schedules_set_everything_and_nothing_before_what_it_needs():
    weeks = [row.split(" | ") for row in re.findall(r"^\| \d \| (`.+) \|$", PAGE, re.M)]
    lectured = [
        part.path.name[:2] for plan, *_ in weeks for part in read_lecture(PLANS[plan.strip("`")]).parts
    ]
    set_work = [re.findall(r"\d\d|(?<=`)\w+(?=`)", " ".join(work)) for _, *work in weeks]
    assert sum(set_work[:2], []) == ["00", "01", "02", "03", "05", "06", "08", "calibrating"]
    assert sorted(sum(set_work, [])) == sorted(needs())
    assert too_soon(sum(set_work, [])) == too_soon(lectured) == []
    assert too_soon(["00", "01", "03", "02"]) == ["03"]


def test_the_one_lecture_shows_the_four_pictures_and_answers_its_questions():
    shown = " ".join(
        notebook_at(part.path).cells[index].source
        for part in read_lecture(PLANS["one-lecture"]).parts
        for screen in part.screens
        for index in screen.cells
    )
    assert all(
        f"explore.{name}(" in shown for name in ("drift", "correction", "mixture_fit", "before_and_after")
    )
    assert 'diagram("confusion-matrix"' in shown and "How sure was it?" in shown


def test_leaving_out_a_definition_is_noticed():
    assert "PCC" in terms_used_too_soon([read_part(find_lesson("08"), ["One classifier, a new mix"])])


def test_each_setting_worth_showing_is_on_a_screen_that_exists():
    section = PAGE.split("## Settings worth showing")[1].split("\n## ")[0]
    places = re.findall(r"^\| (\d\d), (.+?) \|", section, re.MULTILINE)
    assert len(places) > 15
    for lesson, screen in places:
        read_part(find_lesson(lesson), [screen])
