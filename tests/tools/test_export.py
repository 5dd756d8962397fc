"""`qlib export`, short of a browser (tests/browser/test_site.py has that)."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from harness import write_notebook
from PIL import Image

from qlib import explore, own_task
from qlib.data.bundled import NOTEBOOKS
from qlib.practice.checker import EXERCISES
from qlib.tools import main
from qlib.tools.lessons import all_lessons
from qlib.tools.notebooks import read_notebook
from qlib.tools.site.cells import CHECKS
from qlib.tools.site.grid import MOST_FRAMES, Grid
from qlib.tools.site.prose import from_markdown

CANNOT_BE_DONE_HERE = [
    "A still picture. Run",
    "Start with Run",
    "Start here:",
    "Wake the lesson button",
    "Not attempted",
    "KIT_ADDRESS",
]
NEEDS_TYPING = re.compile(r"Make it yours|Type a sentence")
OWN_PANEL = """from qlib import explore

def draw(ax, slope=2, mirror=False):
    ax.plot([0, 1], [0, -slope if mirror else slope])
    return f"<i>{label}</i> {slope} {mirror}"

label = "Slope"
explore.live(draw, slope=(0, 3), mirror=False)"""
QUESTIONS = "### Try it\n" + "".join(
    f"\n**{n}.** Why?\n<details><summary>Answer</summary>\n\nBecause.\n\n</details>\n" for n in (1, 2)
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())


def files_here():
    return sorted(path.name for path in Path().iterdir())


def read_page(path):
    return BeautifulSoup(Path(path).read_text(encoding="utf-8"), "html.parser")


def lesson_with_tries(tries):
    path = write_notebook(Path("mine.ipynb"), OWN_PANEL, ("", "md", QUESTIONS), "label = 'Changed later'")
    notebook = nbformat.read(path, 4)
    notebook.cells[1].metadata.tries = tries
    nbformat.write(notebook, path)
    return str(path)


def assert_terms_lead_to_their_places(site):
    """Each term of the glossary leads to its place in at least one of its lessons."""
    ids = {
        path.name: {tag["id"] for tag in read_page(path).find_all(id=True)} for path in site.glob("*.html")
    }
    glossary, formulas = read_page(site / "glossary.html"), read_page(site / "formulas.html")
    assert not formulas.find_all(string=re.compile(r"\(\d\d[,)]"))
    assert formulas.select("p a[href^='06-'][href*='#']")
    for link in glossary.select("td a[href*='#']") + formulas.select("p a[href*='#']"):
        name, place = unquote(link["href"]).split("#")
        assert name.startswith(link.text) and place in ids[name], f"{name} has no heading or bold {place!r}"
    unlinked = [row.td.text for row in glossary.select("tbody tr") if not row.select("a[href*='#']")]
    assert not unlinked, f"These terms lead to no place in a lesson: {'; '.join(unlinked)}"


def test_the_course_is_a_book_of_linked_pages_that_need_nothing_else(capsys):
    Path("qlib-course").mkdir()
    assert main(["export", "--repository", "https://ada:secret@github.com/ada/kit", "--ref", "v1"]) == 0
    assert list(Path("qlib-course").iterdir()) == []
    assert "left out" not in capsys.readouterr().out, "Tag a lesson's folded cell or heading `public`."
    site = Path("qlib-course-2")
    (wheel,) = site.glob("*.whl")
    assert "qlib/bundled/data/reuters.npz" in zipfile.ZipFile(wheel).namelist()
    lessons = {lesson.name[:2]: f"{lesson.stem}.html" for lesson in all_lessons()}
    core = [lessons.pop(number) for number in ("00", "01", "02", "03", "05", "06", "08")]
    electives = [name for name in lessons.values() if name[0].isdigit()]
    order = ["index.html", *core, *lessons.values(), "formulas.html", "glossary.html"]
    assert sorted(path.name for path in site.glob("*.html")) == sorted([*order, "search.html"])
    parts = [
        [link["href"] for link in cards("a")] for cards in read_page(site / "index.html").select(".cards")
    ]
    assert parts[:2] == [core, electives]
    for number, name in enumerate(order):
        page = read_page(site / name)
        fetched = [one.get("src", one.get("href")) for one in page.select("[src], link")]
        linked = [one["href"].split("#")[0] for one in page.select("a[href]:not([href*='://'])")]
        assert all(one.startswith("data:") or (site / unquote(one)).exists() for one in fetched + linked), (
            name
        )
        assert [one["href"] for one in page.select(".start, [rel=next]")] == order[number + 1 : number + 2]
        assert [words for words in CANNOT_BE_DONE_HERE if words in page.text] == [], name
        assert "secret@" not in str(page)
        assert not page.select("img:not([alt]), merror, p details, summary:only-child"), name
        assert not any("\\" in prose.text for prose in page.select(".prose :is(p, li), math")), name
        if name not in ("index.html", "formulas.html", "glossary.html"):
            notebook = name.replace(".html", ".ipynb")
            assert [link["href"] for link in page.select("#run a")] == [
                f"https://mybinder.org/v2/gh/ada/kit/v1?urlpath=lab/tree/notebooks/{notebook}",
                f"https://colab.research.google.com/github/ada/kit/blob/v1/notebooks/{notebook}",
                notebook,
                wheel.name,
            ]
            assert f"pip install {wheel.name}\n" in page.select_one("#run pre").text
            assert read_notebook(site / notebook) == read_notebook(NOTEBOOKS / notebook)
            assert page.select("figure .qlib-says") or name == "recipe.html", name
            for step in page.select("div.prose:not(:has(.needs-notebook))"):
                assert not NEEDS_TYPING.search(step.text), f"Tag it needs-notebook, in {notebook}."
    terms = [term.text.lower() for term in read_page(site / "glossary.html").select("td:first-child")]
    letters = [re.sub(r"[^a-z]", "", term)[0] for term in terms]
    assert letters == sorted(letters) and "platt scaling" in terms
    pictures = read_page(site / "index.html").select(".picture:has(figure) a")
    assert [link["href"][:2] for link in pictures] == ["01", "02", "03", "06"]
    assert_terms_lead_to_their_places(site)


def test_formulas_become_mathml_and_code_and_prices_are_left_alone():
    text = "If $a_1 < b_2$ & `$c$`, pay \\$1 or \\$2:\n\n$$\\frac{1}{2} \\tag{8}$$"
    text += "\n\n<details>So $x^2$.</details>"
    page = BeautifulSoup(from_markdown(text, Path()), "html.parser")
    formulas = [(math["display"], math.text) for math in page.select("math")]
    assert formulas == [("inline", "a1<b2"), ("block", "12"), ("block", "(8)"), ("inline", "x2")]
    assert page.code.text == "$c$" and "pay $1 or $2" in page.text


def test_a_long_formula_may_wrap_before_a_sign_but_not_inside_brackets():
    page = BeautifulSoup(from_markdown(r"$$a = (b + c) + \frac{d + e}{f}$$", Path()), "html.parser")
    assert [math.text for math in page.select("math")] == ["a", "=(b+c)", "+d+ef"]


def test_her_own_notebooks_are_exported_as_saved_and_not_run(capsys):
    subprocess.run(["git", "init", "-q"], check=True)
    Path("term 1").mkdir()
    links = "# &lt;One&gt; & all\n[On](two.ipynb#Top), [notes](notes.pdf) <b>![A dot](dot.png)</b>"
    Image.new("RGB", (1, 1)).save("term 1/dot.png")
    write_notebook(Path("term 1/one.ipynb"), ("", "md", links), "open('ran', 'w')")
    write_notebook(Path("two.ipynb"), ("", "md", "No heading."))
    assert main(["export", "term 1/one.ipynb", "site", "two.ipynb", "--repository", "github.com/a/b"]) == 0
    page = read_page("site/one.html")
    assert [link["href"] for link in page.select("div.prose a")] == ["two.html#Top"]
    assert page.select_one(".prose b img")["src"].startswith("data:image/png")
    assert page.select_one("#run a")["href"].endswith("lab/tree/term%25201/one.ipynb")
    assert [link.text for link in read_page("site/index.html").select(".cards a")] == ["<One> & all", "two"]
    assert "one.ipynb was saved with no outputs" in capsys.readouterr().out
    assert not list(Path().rglob("ran"))


def test_her_own_panel_gets_frames_and_its_questions_get_settings():
    lesson = lesson_with_tries([[{"mirror": True, "slope": 3}], "notebook"])
    assert main(["export", lesson, "site", "--live"]) == 0
    page = read_page("site/mine.html")
    panel = json.loads(page.select_one("figure script").text)
    for row, mirror in zip(panel["rows"], (False, True), strict=True):
        frames = json.loads(Path("site", row["script"]).read_text().split(" = ", 1)[1].rstrip(";\n"))
        sentences = [BeautifulSoup(frame["html"], "html.parser").text for frame in frames]
        assert sentences == [f"<i>Slope</i> {slope} {mirror}" for slope in range(4)]
        assert all(Path("site", frame["picture"]).is_file() for frame in frames)
    first, second = page.select(".prose details")
    assert first.button.text == "See it: slope 3, mirror on"
    assert json.loads(first.button["data-places"]) == {"slope": 3, "mirror": 1}
    assert "Because." in first.text and "Because." in second.text
    assert page.select_one(".needs-notebook").find_next_sibling() == second
    assert "_recorder" not in page.text and files_here() == ["mine.ipynb", "site"]


def test_a_question_whose_setting_the_panel_lacks_needs_the_notebook():
    assert main(["export", lesson_with_tries([[{"mirror": True, "slope": 9}], []]), "site", "--live"]) == 0
    assert "Trying this needs" in Path("site/mine.html").read_text("utf-8")


def test_a_cell_that_fails_stops_the_build_and_leaves_nothing(capsys):
    lesson = write_notebook(Path("mine.ipynb"), "raise ValueError('not today')")
    assert main(["export", str(lesson), "site", "--live"]) == 1
    assert "mine.ipynb fails with ValueError: not today" in capsys.readouterr().err
    assert files_here() == ["mine.ipynb"]


def test_a_small_task_gets_the_stops_that_it_can_reach():
    task = own_task(np.arange(200), np.arange(200) > 120)
    panel = explore.drift(task).offer("prevalence", N=(20, 1000))
    opening = panel.values
    grid = Grid(panel, [{"prevalence": 0.9, "N": 1000}])
    assert [stop.value for stop in grid.stops["N"]] == [20, opening["N"]]
    assert grid.asked == [] and panel.values == opening


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["site"], "already exists"),
        (["site/index.html"], "already exists"),
        (["one", "two"], "Give one folder"),
        (["absent.ipynb"], "There is no notebook"),
        (["site/index.ipynb"], "Two pages would be called index.html"),
        (["site/text.ipynb"], "is not a Jupyter notebook"),
        (["--repository", "kit"], "https or ssh address"),
    ],
)
def test_export_refuses_bad_input_and_overwrites_nothing(arguments, complaint, capsys):
    Path("site").mkdir()
    for name in ("index.html", "index.ipynb", "text.ipynb"):
        Path("site", name).write_text("mine")
    assert main(["export", *arguments]) == 1
    assert complaint in capsys.readouterr().err
    assert files_here() == ["site"] and Path("site/index.html").read_text() == "mine"


def test_every_exercise_of_the_course_is_in_the_form_that_gets_a_code_box():
    cells = [cell for path in all_lessons() for cell in read_notebook(path).cells if cell.cell_type == "code"]
    exercises = [cell.source for cell in cells if "exercise" in cell.metadata.tags]
    assert len(exercises) > 20 and all(CHECKS.search(source)["name"] in EXERCISES for source in exercises)


def test_python_without_npm_says_what_to_install_and_leaves_nothing(monkeypatch, capsys, tmp_path_factory):
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path_factory.mktemp("empty cache"))
    monkeypatch.setattr("shutil.which", lambda _: None)
    assert main(["export", "site", "--python"]) == 1
    assert "needs npm" in capsys.readouterr().err and files_here() == []


def test_a_long_slider_is_thinned_but_keeps_its_ends_and_what_the_questions_need():
    panel = explore.live(lambda ax, x, y: None, x=(0, 1003), y=(0, 9)).offer("x", y=range(10))
    grid = Grid(panel, [{"x": 777}])
    values = [stop.value for stop in grid.stops["x"]]
    assert {0, 501, 777, 1003} <= set(values) and values == sorted(values)
    assert len(grid.rows) == 10 and 200 < len(values) * 10 <= MOST_FRAMES + 30
    assert panel.values == {"x": 501, "y": 4}


def test_a_small_panel_has_every_combination_of_the_stops_that_its_questions_name():
    panel = explore.live(lambda ax, x, a, b: None, x=(0, 3), a=False, b=False)
    rows = Grid(panel, [{"a": True}, {"b": True}]).rows
    assert sorted((row.stops["a"].value, row.stops["b"].value) for row in rows) == [
        (0, 0),
        (0, 1),
        (1, 0),
        (1, 1),
    ]


def test_the_mixtures_prevalence_stays_out_of_sight_until_it_is_revealed():
    rows = Grid(explore.mixture(), [{"reveal": True}]).rows
    assert {(row.stops["reveal"].value, "prevalence" in row.hidden) for row in rows} == {
        (False, True),
        (True, False),
    }


def test_a_panel_that_must_not_be_drawn_ahead_stays_a_still():
    write_notebook(Path("mine.ipynb"), OWN_PANEL.replace("slope=(0, 3)", "ahead=False"))
    assert main(["export", "mine.ipynb", "site", "--live"]) == 0
    assert read_page("site/mine.html").select("figure:not(.live)")
    assert len(list(Path("site").rglob("*.webp"))) == 1
