"""The exported site, on a phone and on a laptop, opened from a folder and from a plain web server."""

import io
import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from harness import PHONE, export_first_lesson, serve_folder, write_notebook
from PIL import Image, ImageStat
from playwright.sync_api import expect

from qlib import explore
from qlib.tools import main

LAPTOP = {"viewport": {"width": 1366, "height": 768}}
DARK = {"color_scheme": "dark"}
TRY_IT = """### Try it
**1.** Both?
<details><summary>Answer</summary>

So.

</details>"""
CELLS = [
    ("", "md", "# A lesson"),
    "from qlib import explore\nfrom qlib.exercises import predict",
    'predict("drift")',
    'explore.drift().offer("prevalence")',
    ("", "md", TRY_IT),
]
TRIES = [[{"prevalence": 0.33, "P": 10, "N": 1000, "sample": 1}]]
# Text that is cut off, with no way to scroll to it; plots that are; and panels too tall for the screen.
UNREADABLE = """() => {
  const scrolls = (box) => box && (getComputedStyle(box).overflowX === "auto" || scrolls(box.parentElement));
  const all = (what) => [...document.querySelectorAll(`main :is(${what})`)];
  const sticksOut = (one) => one.getBoundingClientRect().right > document.documentElement.clientWidth + 1;
  const text = all("pre, table, math, p, li, select, button").filter(sticksOut)
    .filter((one) => !scrolls(one));
  const plots = all(".piece, .outputs > .plot").filter(sticksOut);
  const reach = (figure) => figure.querySelector(".qlib-says [role=status]").getBoundingClientRect().bottom
    - figure.getBoundingClientRect().top;
  const tall = all("figure").filter((figure) => reach(figure) > innerHeight);
  return [...text, ...plots, ...tall].map((one) => one.outerHTML.slice(0, 80));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("le site")
    path = write_notebook(folder / "ma leçon.ipynb", *CELLS)
    notebook = nbformat.read(path, 4)
    notebook.cells[-1].metadata.tries = TRIES
    nbformat.write(notebook, path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", os.environ.copy())
        assert main(["export", str(path), str(folder / "site"), "--live"]) == 0
    return folder / "site"


@pytest.fixture(scope="module")
def notebook_panel():
    return explore.drift()


def assert_shows(page, frame):
    """The sentence and the very pixels that the notebook has."""
    expect(page.locator(".qlib-says [role=status]")).to_contain_text(frame.sentence)
    expect(page.locator(".qlib-says")).to_be_visible()
    (address,) = set(page.locator(".qlib-picture img").evaluate_all("all => all.map(image => image.src)"))
    shown = Image.open(Path(url2pathname(urlsplit(address).path)))
    assert shown.convert("RGB").tobytes() == Image.open(io.BytesIO(frame.png)).convert("RGB").tobytes()


def test_on_a_laptop_the_keyboard_moves_a_slider_and_a_prediction_answers(visit, site, notebook_panel):
    page = visit(LAPTOP, (site / "index.html").as_uri())
    page.get_by_role("link", name="Start reading").click()
    reply = page.locator(".prediction p", has_text="Yes.")
    expect(reply).to_be_hidden()
    reply.locator("xpath=../summary").click()
    expect(reply).to_be_visible()

    slider = page.get_by_role("slider", name="Test prevalence")
    for key in ("Home", "ArrowRight", "ArrowRight"):
        slider.press(key)
    expect(slider).to_have_attribute("aria-valuetext", "2%")
    assert_shows(page, notebook_panel.frame(prevalence=0.02))
    left, right = (piece.bounding_box() for piece in page.locator(".piece").all())
    assert left["y"] == right["y"]

    page.get_by_role("slider", name="Training P").press(
        "Home"
    )  # drawn only with N = 1,000 and the next sample
    expect(page.locator(".aside")).to_contain_text("Training N and New sample moved too")
    assert_shows(page, notebook_panel.frame(prevalence=0.02, P=10, N=1000, sample=1))
    page.get_by_role("button", name="Reset").click()
    assert_shows(page, notebook_panel.frame())
    page.get_by_text("Answer", exact=True).click()
    page.get_by_role("button", name="See it").click()
    assert_shows(page, notebook_panel.frame(**TRIES[0][0]))


def test_on_a_phone_a_finger_moves_a_slider_over_stacked_plots(visit, site, notebook_panel):
    page = visit(PHONE, (site / "ma leçon.html").as_uri())
    slider = page.get_by_role("slider", name="Test prevalence")
    slider.scroll_into_view_if_needed()
    track, finger = slider.bounding_box(), page.context.new_cdp_session(page)
    start = float(slider.input_value()) / 100
    for kind, share in [("touchStart", start), ("touchMove", 0.7), ("touchMove", 0.85)]:
        point = {"x": track["x"] + share * track["width"], "y": track["y"] + track["height"] / 2}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    percent = int(slider.get_attribute("aria-valuetext").rstrip("%"))
    assert 80 < percent < 95
    assert_shows(page, notebook_panel.frame(prevalence=percent / 100))
    upper, lower = (piece.bounding_box() for piece in page.locator(".piece").all())
    assert upper["y"] + upper["height"] <= lower["y"] + 1
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert track["width"] > 300
    for way, reached in [("up", percent + 1), ("down", percent)]:
        page.get_by_role("button", name=f"one step {way}").tap()
        assert_shows(page, notebook_panel.frame(prevalence=reached / 100))


def test_after_back_the_handle_agrees_with_its_readout_and_her_answer_is_remembered(visit, site):
    with serve_folder(site) as address:
        page = visit(LAPTOP, f"{address}/ma leçon.html")
        page.get_by_text("About 90%").click()
        slider = page.get_by_role("slider", name="Test prevalence")
        slider.press("Home")
        page.locator("header .book").click()
        expect(page.locator(".cards li")).to_contain_text("✓ done")
        expect(page.get_by_role("link", name="Continue: A lesson")).to_be_visible()
        page.go_back()
        page.wait_for_timeout(200)  # a browser restores a form after the page's scripts have run
        expect(slider).to_have_attribute("aria-valuetext", f"{slider.input_value()}%")
        expect(page.locator(".prediction [open] summary")).to_have_text("About 90%")


def test_a_picture_that_has_not_come_is_never_stood_in_for(visit, site):
    with serve_folder(site.parent) as address:
        page = visit(LAPTOP, f"{address}/site/ma leçon.html")
        page.route("**/*.webp", lambda route: route.abort())
        slider, view = page.get_by_role("slider", name="Test prevalence"), page.locator(".qlib-view")
        slider.press("End")
        expect(view).to_have_attribute(
            "data-waiting", "This picture did not load. Move a control to try again."
        )
        expect(view.locator("img:visible, .qlib-says:visible")).to_have_count(0)
        page.unroute("**/*.webp")
        slider.press("ArrowLeft")
        expect(view.locator(".qlib-says")).to_contain_text("99%")
        expect(view.locator("img:visible")).to_have_count(2)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    assert main(["export", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_every_page_of_the_course_can_be_read_from_first_to_last(visit, course, device):
    page, seen = visit(device, (course / "index.html").as_uri()), 0
    onward = page.locator(".start, [rel=next]")
    while True:
        seen += 1
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"], page.url
        assert page.evaluate(UNREADABLE) == [], page.url
        if not onward.count():
            break
        page.goto(onward.evaluate("link => link.href"))
    assert seen == len(list(course.glob("*.html"))) - 1  # all but the search


def serious_faults(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    found = Axe().run(page).response["violations"]
    return [
        (fault["id"], fault["nodes"][0]["html"][:200], page.url)
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]


@pytest.mark.rehearsal
@pytest.mark.parametrize("device", [PHONE | DARK, LAPTOP], ids=["dark phone", "light laptop"])
def test_axe_finds_nothing_serious_on_any_page(visit, course, site, device):
    page, faults = visit(device, "about:blank"), []
    for path in [*course.glob("*.html"), site / "ma leçon.html"]:
        page.goto(path.as_uri())
        if path.stem == "search":
            page.get_by_role("searchbox").fill("count")
        faults += serious_faults(page)
    assert faults == []


def test_dark_mode_follows_the_system_and_pictures_keep_a_pale_ground(visit, course):
    def brightness(device, part):
        shot = visit(device, (course / "index.html").as_uri()).locator(part).first.screenshot()
        return ImageStat.Stat(Image.open(io.BytesIO(shot)).convert("L")).median[0]

    assert brightness(PHONE | DARK, "h1") < 50 < 200 < brightness(PHONE, "h1")
    assert brightness(PHONE | DARK, ".piece") > 200


def test_the_search_finds_terms_formulas_and_sections_with_no_server(visit, course):
    page = visit(PHONE, (course / "index.html").as_uri())
    page.get_by_role("link", name="Search").click()
    box, found = page.get_by_role("searchbox"), page.locator(".cards a")
    box.fill("<b>zebra")
    expect(page.get_by_role("status")).to_have_text("Nothing found.")
    box.fill("adjusted cou")
    pages = {link.split(".")[0] for link in found.evaluate_all("all => all.map(a => a.getAttribute('href'))")}
    assert {"glossary", "formulas", "02-adjusted-count"} <= pages
    box.fill("ece")
    expect(found.first).to_have_attribute("href", re.compile("glossary.html#.*ECE"))
    box.fill("document length")
    fourth = BeautifulSoup((course / "index.html").read_bytes(), "html.parser").select(".picture a")[3]
    expect(page.locator(f'.cards li:nth-child(-n+3) a[href="{fourth["href"]}"]')).to_be_visible()
    box.fill("Platt scaling")
    expect(found.first).to_have_text("Platt scaling")
    found.first.click()
    expect(page.locator(":target")).to_have_text("Platt scaling")
    expect(page.locator(":target")).to_be_in_viewport()
    page.go_back()
    expect(found.first).to_have_text("Platt scaling")
    page.get_by_role("link", name="Glossary", exact=True).first.tap()
    page.locator("tr", has=page.locator("[id='Platt-scaling']")).get_by_role("link").first.tap()
    expect(page.locator(":target")).to_contain_text("Platt scaling")
    expect(page.locator(":target")).to_be_in_viewport()


def test_an_exercise_leads_to_its_notebook(visit, course):
    with serve_folder(course) as address:
        page = visit(PHONE, f"{address}/02-adjusted-count.html")
        page.locator("pre + .needs-notebook a").first.click()
        download = page.get_by_role("link", name="02-adjusted-count.ipynb")
        expect(download).to_be_in_viewport()
        with page.expect_download() as started:
            download.click()
    assert started.value.suggested_filename == "02-adjusted-count.ipynb"


@pytest.mark.rehearsal
def test_the_front_page_has_a_question_and_a_live_panel_on_a_phones_first_screen(visit, tmp_path):
    page = visit(PHONE, (export_first_lesson(tmp_path) / "index.html").as_uri())
    expect(page.locator("h1")).to_contain_text("?")
    page.get_by_role("slider").press("Home")
    assert_shows(page.locator("figure").first, explore.first_look().frame(prevalence=0))
    for part in page.locator("h1, .start, main > figure :is([type=range], .piece, .qlib-says)").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("scrollY") == 0 and serious_faults(page) == []
