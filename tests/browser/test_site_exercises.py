"""Exercises in the pages of `qlib export --python`. The first run fetches Pyodide into the user's cache."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from harness import PATIENCE, PHONE, serve_folder, write_notebook
from playwright.sync_api import expect

from qlib.exercises import check
from qlib.practice.checker import EXERCISES
from qlib.practice.checker.defining import worked_solution
from qlib.practice.progress import FILE_NAME, Progress
from qlib.tools import main

pytestmark = pytest.mark.slow

DEFINITION = "{}@exercise(lambda rng: rng.random(), hints='Think.')\ndef {}(x):\n    return 2 * x"
STUB = "def {0}(x): ...\n\n\ncheck('{0}', {0})"
OWN = [
    DEFINITION.format("", "double"),
    DEFINITION.format("import scipy\n", "heavy"),
    ("remove-cell", DEFINITION.format("", "cdf")),
    *map(STUB.format, ["double", "heavy", "cdf"]),
]
RIGHT = "def break_even(tpr, fpr):\n    return fpr / (1 - tpr + fpr)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Every exercise of the course is on one page, so that Python starts once."""
    folder = tmp_path_factory.mktemp("exercises")
    write_notebook(folder / "all.ipynb", *map(STUB.format, EXERCISES))
    own = write_notebook(folder / "own.ipynb", *OWN)
    assert main(["export", str(folder / "all.ipynb"), str(own), str(folder / "site"), "--python"]) == 0
    return folder / "site"


@pytest.fixture(scope="module")
def address(site):
    with serve_folder(site.parent) as served:
        yield f"{served}/site"


def exercise_on(page, name):
    return page.locator(f"[data-exercise={name}]")


def verdict_of(exercise, code=None):
    if code:
        exercise.get_by_role("textbox").fill(code)
        exercise.get_by_role("button", name="Check").click()
    verdict = exercise.locator(".verdict")
    expect(verdict).to_have_attribute("aria-busy", "false", timeout=PATIENCE)
    return verdict


def test_every_solution_passes_and_every_named_mistake_gets_the_notebooks_verdict(visit, address):
    page = visit({}, f"{address}/all.html")
    for name, task in EXERCISES.items():
        exercise = exercise_on(page, name)
        assert verdict_of(exercise, worked_solution(task.solution)).inner_text().startswith("Right."), name
        for message, mistake in task.mistakes.items():
            code = f"import qlib.practice.checker as c\n{name} = c.EXERCISES[{name!r}].mistakes[{message!r}]"
            in_notebook = BeautifulSoup(check(name, mistake)._repr_html_(), "html.parser").p.text
            in_page = verdict_of(exercise, code).locator("p").first.text_content()
            # The example that follows may differ, since two versions of NumPy need not draw alike.
            assert in_page.partition(" With ")[0] == in_notebook.partition(" With ")[0]


def test_she_types_stops_a_loop_solves_it_and_takes_her_progress_to_a_notebook(visit, address, tmp_path):
    page, fetched = visit(PHONE, "about:blank"), []
    page.context.on("request", lambda request: fetched.append(request.url))
    page.goto(f"{address}/all.html")
    exercise = exercise_on(page, "break_even")
    box = exercise.get_by_role("textbox")
    box.focus()
    assert not [url for url in fetched if "/python/" in url]

    box.select_text()
    page.keyboard.type("def break_even(tpr, fpr):\nwhile True:\npass\n")
    expect(exercise.locator("progress")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(box).to_have_value("def break_even(tpr, fpr):\n    while True:\n        pass\n    ")
    page.keyboard.press("Shift+Enter")
    expect(exercise.get_by_role("status")).to_have_text("Running…", timeout=PATIENCE)
    for key in ("Tab", "Tab", "Enter"):  # past Check, to Stop
        page.keyboard.press(key)
    expect(exercise.get_by_role("status")).to_contain_text("Stopped. Does a loop")

    expect(verdict_of(exercise, "print('<i>hi')\n1 / 0")).to_contain_text(re.compile("<i>hi.*ZeroDiv", re.S))
    expect(verdict_of(exercise, "def break_even(:")).to_contain_text("SyntaxError")
    expect(verdict_of(exercise, "def other(): ...")).to_contain_text("must be called break_even")
    expect(verdict_of(exercise, RIGHT)).to_contain_text("Right.")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    faults = Axe().run(page, "[data-exercise=break_even]").response["violations"]
    assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []

    page.reload()
    expect(box).to_have_value(RIGHT)
    page.locator("header .book").click()
    expect(page.locator(".cards li").first).to_contain_text(f"1 of {len(EXERCISES)} done")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my progress").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    hers = Progress(tmp_path)
    assert (hers.get("exercises", "break_even"), hers.get("solutions", "break_even")) == ("solved", RIGHT)


def test_a_loaded_file_adds_to_her_progress_and_two_tabs_keep_each_others_code(visit, address, tmp_path):
    page = visit({}, f"{address}/all.html")
    page.context.route("**/python/*", lambda route: route.abort())
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    exercise_on(page, "cdf").get_by_role("textbox").fill("here")
    expect(exercise_on(other_tab, "cdf").get_by_role("textbox")).to_have_value("here")
    exercise_on(other_tab, "pp_area").get_by_role("textbox").fill("there")
    expect(exercise_on(other_tab, "pp_area").get_by_role("status")).to_contain_text("could not be fetched")

    def load(content):
        file = {"name": FILE_NAME, "mimeType": "application/json", "buffer": content}
        page.locator("[type=file]").set_input_files(file)
        return expect(page.locator("#progress [role=status]"))

    page.goto(f"{address}/index.html")
    load(b"[1]").to_contain_text("not a progress file")
    load(b'{"version": 3}').to_contain_text("newer kit")
    first_format = {"version": 1, "predictions": {}, "exercises": {"posterior": "solved"}, "panels": {}}
    load(json.dumps(first_format).encode()).to_contain_text("Exercises solved: 1")
    for name in ("cdf", "break_even"):
        Progress(tmp_path).put("attempts", name, "from the notebook")
    page.once("dialog", lambda dialog: dialog.dismiss())  # she keeps the code that is here
    load((tmp_path / FILE_NAME).read_bytes()).to_contain_text("Exercises solved: 0")
    expect(page.locator(".cards li").first).to_contain_text("1 of")
    page.get_by_role("link", name="Continue").click()
    for name, code in {"cdf": "here", "pp_area": "there", "break_even": "from the notebook"}.items():
        expect(exercise_on(page, name).get_by_role("textbox")).to_have_value(code)


def test_a_lecturers_exercise_works_or_needs_the_notebook_even_with_storage_off(visit, address):
    page = visit({}, "about:blank")
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('off') }})")
    page.goto(f"{address}/own.html")
    double = exercise_on(page, "double")
    expect(verdict_of(double, "def double(x): return x")).to_contain_text("Hint 1")
    expect(verdict_of(double, "def double(x): return x + x")).to_contain_text("Right.")
    expect(double.get_by_role("status")).to_contain_text("not keeping your progress")
    expect(verdict_of(exercise_on(page, "heavy"), "def heavy(x): ...")).to_contain_text("needs the notebook")
    expect(page.locator(".needs-notebook:visible")).to_have_count(
        1
    )  # her cdf is hidden, and is not the kit's


def test_from_a_folder_an_exercise_is_there_to_read(visit, site):
    page = visit({}, (site / "all.html").as_uri())
    expect(page.locator(".needs-notebook:visible")).to_have_count(len(EXERCISES))
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_stop_takes_away_the_verdict_on_her_earlier_code(visit, address):
    exercise = exercise_on(visit({}, f"{address}/all.html"), "break_even")
    expect(verdict_of(exercise, RIGHT)).to_contain_text("Right.")
    exercise.locator("textarea").fill("while True: pass")
    exercise.locator(".check").click()
    exercise.locator(".stop").click()
    expect(exercise.locator(".verdict")).to_be_empty()


def test_code_that_she_mends_while_python_starts_gets_its_own_verdict(visit, address):
    exercise = exercise_on(visit({}, f"{address}/all.html"), "break_even")
    exercise.get_by_role("textbox").fill("def break_even(tpr, fpr):\n    return 0")
    exercise.get_by_role("button", name="Check").click()
    expect(verdict_of(exercise, RIGHT)).to_contain_text("Right")


def test_the_command_names_an_exercise_that_cannot_be_checked(tmp_path, capsys):
    own = write_notebook(tmp_path / "own.ipynb", *OWN)
    assert main(["export", str(own), str(tmp_path / "site"), "--python"]) == 0
    assert re.findall(r"(\w+) cannot be checked", capsys.readouterr().out) == ["cdf"]
