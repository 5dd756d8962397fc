"""Present mode in real Voila: the screens of one notebook."""

import secrets
import sys

import nbformat
import pytest
from harness import (
    PATIENCE,
    drag,
    eventually,
    new_page,
    open_slides,
    picture,
    serve,
    slider,
    voila,
    write_notebook,
)
from playwright.sync_api import expect

from qlib.tools.lessons import all_lessons, is_numbered
from qlib.tools.present import JUPYTER_DATA

CELLS = [
    ("slide", "md", "# The title\n$$p = \\frac{a}{b}$$"),
    ("", "md", "Long prose."),
    "from qlib import explore\nfrom qlib.exercises import predict\nanswer = 42\nprint('Working')",
    ("exercise", "answer = 0\nprint('Homework')"),
    ("slide", 'predict("drift")'),
    ("slide", "md", "## The panel\nOne line."),
    ("show", "explore.drift()"),
    "explore.drift()",  # the same code again, which must not close the panel above
    ("slide", "md", "1. Why?\n   <details><summary>Answer</summary>Because.</details>"),
    ("show", "print('The answer is', answer)"),
    ("show", "print('a row' + '  of a table' * 8)"),
    ("show", "md", "| one | two |\n|---|---|\n| " + "wide " * 12 + "|" + " cells" * 11 + " |"),
    "raise ValueError('A hidden cell broke')",
]
MEASURE = """count => Array.from({length: count}, (_, index) => {
  const screen = document.querySelector('.screen.current');
  const boxes = [screen, ...screen.querySelectorAll('.qlib-view')];
  const below = boxes.map(box => box.scrollHeight - box.clientHeight);
  const overflow = Math.max(...below, screen.scrollWidth - screen.clientWidth);
  const text = screen.innerText.trim().slice(0, 40) || screen.querySelector('img')?.tagName;
  document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
  return {number: index + 1, overflow, text};
})"""


@pytest.fixture(scope="module")
def slides(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("présent ici")
    with voila(scratch, write_notebook(scratch / "ma leçon.ipynb", *CELLS)) as url, new_page(browser) as page:
        page.add_init_script("delete Uint8Array.prototype.toBase64")  # as in browsers from before 2025
        open_slides(page, url)
        yield page


def go_to(page, number):
    page.evaluate("number => { document.activeElement.blur(); location.hash = number }", number)
    expect(page.locator("#place")).to_contain_text(f"{number} /")
    return page.locator(".screen.current")


def test_a_clickers_keys_step_one_screen_and_stop_at_the_ends(slides):
    go_to(slides, 1)
    keys = "PageUp PageDown ArrowRight Space Shift+Space ArrowLeft ArrowDown ArrowUp PageUp End PageDown Home"
    for key, number in zip(keys.split(), [1, 2, 3, 4, 3, 2, 3, 2, 1, 5, 5, 1], strict=True):
        slides.keyboard.press(key)
        expect(slides.locator("#place")).to_have_text(f"{number} / 5")
        expect(slides.locator(".screen:visible")).to_have_count(1)


def test_only_tagged_cells_show_and_exercises_do_not_run(slides):
    expect(go_to(slides, 4)).to_contain_text("The answer is 42")
    for absent in ["Long prose", "Working", "Homework", "explore.drift", "print("]:
        expect(slides.locator("#rendered_cells")).not_to_contain_text(absent)


def test_a_wide_table_is_drawn_smaller_and_does_not_wrap(slides):
    screen = go_to(slides, 4)
    lines = """element => {
      const text = new Range();
      text.selectNodeContents(element);
      const boxes = [...text.getClientRects()].filter(box => box.width);
      return [...new Set(boxes.map(box => box.right < innerWidth ? box.top : 'cut off'))];
    }"""
    for row in [screen.locator("pre", has_text="a row"), screen.locator("td").last]:
        tops = row.evaluate(lines)
        assert len(tops) == 1 and tops != ["cut off"]


def test_back_goes_to_the_screen_before(slides):
    go_to(slides, 1)
    slides.keyboard.press("End")
    slides.evaluate("history.back()")
    expect(slides.locator("#place")).to_have_text("1 / 5")


def test_an_error_in_a_hidden_cell_is_shown(slides):
    expect(go_to(slides, 5)).to_contain_text("A hidden cell broke")


def test_maths_is_typeset_and_nothing_is_fetched(slides):
    expect(go_to(slides, 1).locator("mjx-container mjx-mfrac")).to_be_visible()
    assert slides.outside == []


def test_it_works_inside_a_jupyter_server_as_on_binder(page, tmp_path):
    write_notebook(tmp_path / "talk.ipynb", *CELLS[:2])
    command = [
        sys.executable,
        "-m",
        "jupyter_server",
        "--allow-root",
        "--VoilaConfiguration.template=present",
    ]
    token = secrets.token_hex(16)
    with serve(command, tmp_path, JUPYTER_PATH=str(JUPYTER_DATA), JUPYTER_TOKEN=token) as url:
        open_slides(page, f"{url}/voila/render/talk.ipynb?token={token}")
        expect(page.locator(".current mjx-container mjx-mfrac")).to_be_visible()
    assert page.outside == []


def test_a_slider_is_live_and_keeps_the_arrows_but_not_page_down(slides):
    screen = go_to(slides, 3)
    before, control = picture(screen), slider(screen, "Test prevalence")
    drag(slides, control, 0.8)  # the handle must follow the mouse although the screen is scaled
    expect(screen).to_contain_text("The truth is 80%")
    assert eventually(slides, lambda: picture(screen) != before)
    control.get_by_role("slider").focus()
    slides.keyboard.press("ArrowRight")
    expect(screen).to_contain_text("The truth is 81%")
    slides.keyboard.press("PageDown")
    expect(slides.locator("#place")).to_have_text("4 / 5")
    slides.keyboard.press("ArrowLeft")
    expect(control.locator(".widget-readout")).to_have_text("81%")


def test_a_clicker_reveals_a_predictions_answer_before_it_goes_on(slides):
    screen = go_to(slides, 2)
    expect(screen.get_by_role("radio", checked=True)).to_have_count(0)  # the arrows have passed it by
    for vote in [None, screen.get_by_role("radio").last]:
        if vote:
            go_to(slides, 2)
            vote.check()
            expect(screen.get_by_role("status")).to_contain_text("No.")
        slides.keyboard.press("PageDown")
        expect(screen.get_by_role("status")).to_contain_text("Yes.")
        expect(slides.locator("#place")).to_have_text("2 / 5")
        slides.keyboard.press("PageDown")
        expect(slides.locator("#place")).to_have_text("3 / 5")


def test_the_list_of_screens_jumps(slides):
    go_to(slides, 1)
    slides.get_by_title("All screens").click()
    slides.get_by_role("button", name="The panel", exact=True).click()
    expect(slides.locator("#place")).to_have_text("3 / 5")
    expect(slides.get_by_role("dialog")).to_be_hidden()


def test_the_picture_grows_with_the_window(slides):
    image = go_to(slides, 3).locator("img")
    for width, height in [(1920, 1080), (1366, 768)]:
        slides.set_viewport_size({"width": width, "height": height})
        assert eventually(slides, lambda height=height: 0.55 < image.bounding_box()["height"] / height < 0.7)


@pytest.mark.slow
def test_the_browser_that_it_opens_is_let_in(page, tmp_path):
    talk, asked = write_notebook(tmp_path / "talk.ipynb", *CELLS[:2]), tmp_path / "asked"
    command = [sys.executable, "-m", "qlib", "present", talk]
    with serve(command, tmp_path, flags=[], BROWSER=f"sh -c 'echo $0 > {asked}' %s"):
        assert eventually(page, lambda: asked.exists() and asked.read_text())
        assert "token" not in asked.read_text()
        page.goto(asked.read_text().strip(), wait_until="commit")
        expect(page.locator(".current h1")).to_contain_text("The title")


def test_it_answers_only_to_this_computers_names(slides):
    url = slides.url.split("#")[0] + "voila/static/voila.js"
    assert slides.request.get(url).ok
    kernels = url.replace("voila/static/voila.js", "api/kernels/0-0-0-0-0")
    assert slides.request.get(kernels).status == 404
    assert slides.request.get(kernels, headers={"Host": "elsewhere.example"}).status == 403


@pytest.fixture(scope="module")
def course(browser, tmp_path_factory):
    with voila(tmp_path_factory.mktemp("course"), "01") as url:
        yield url


@pytest.mark.rehearsal
def test_a_lesson_opens_by_number_and_leads_to_the_next(page, course):
    page.goto(course)
    part = page.frame_locator("iframe.current")
    page.wait_for_url("**/#2.1")
    expect(part.locator(".current h1")).to_contain_text("01")
    page.keyboard.press("End")
    expect(part.locator("#next")).to_contain_text("Next: 02")
    page.keyboard.press("PageDown")
    expect(part.locator(".current h1")).to_contain_text("02", timeout=PATIENCE)
    page.goto("about:blank")


FIRST_LESSON, *LATER_LESSONS = filter(is_numbered, all_lessons())


@pytest.mark.parametrize(
    "lesson",
    [
        pytest.param(FIRST_LESSON, marks=pytest.mark.slow),
        *(pytest.param(lesson, marks=pytest.mark.rehearsal) for lesson in LATER_LESSONS),
    ],
    ids=lambda lesson: lesson.stem,
)
def test_every_screen_of_a_lesson_fits_with_its_answers_unfolded(page, course, lesson):
    starts = sum("slide" in cell.metadata.get("tags", []) for cell in nbformat.read(lesson, 4).cells)
    open_slides(page, f"{course}&part={all_lessons().index(lesson)}")
    expect(page.locator("#place")).to_have_text(f"1 / {starts}")
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr'], mjx-merror")).to_have_count(0)
    expect(page.locator(".jp-OutputArea", has_text="Error displaying widget")).to_have_count(0)
    expect(page.locator(".screen", has_text="$")).to_have_count(0)  # no formula is left as LaTeX
    page.evaluate("document.querySelectorAll('.jp-RenderedMarkdown details').forEach(d => d.open = true)")
    page.keyboard.press("Home")  # which fits the first screen afresh
    screens = page.evaluate(MEASURE, starts)
    page.goto("about:blank")  # on leaving, the page ends the lesson's kernel
    assert [screen for screen in screens if screen["overflow"] > 1 or not screen["text"]] == []
    assert page.outside == []
