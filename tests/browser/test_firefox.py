"""A slider, a prediction and present mode in Firefox, which Playwright cannot drive as Debian builds it."""

import os
import shutil

import pytest
from harness import PATIENCE, jupyter_lab, voila, write_notebook
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

pytestmark = pytest.mark.rehearsal
CELLS = [
    "from qlib import explore\nfrom qlib.exercises import predict",
    ("slide", 'predict("drift")'),
    ("slide", "explore.drift()"),
]
OFFLINE = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary:
        give_up = pytest.fail if os.environ.get("QLIB_REQUIRE_BROWSER") else pytest.skip
        give_up("These tests need firefox-esr or firefox on PATH.")
    scratch = tmp_path_factory.mktemp("firefox")
    options = {"workspace": str(scratch), "gecko_log": str(scratch / "gecko.log"), "prefs": OFFLINE}
    driver = Marionette(bin=binary, headless=True, **options)
    driver.start_session()
    driver.set_window_rect(width=1366, height=1400)
    yield driver
    driver.cleanup()


def until(firefox, condition):
    not_yet = NoSuchElementException, StaleElementException
    return Wait(firefox, PATIENCE / 1000, 0.2, ignored_exceptions=not_yet).until(lambda _: condition())


def find(firefox, selector):
    def once_shown():
        found = firefox.find_element(By.CSS_SELECTOR, selector)
        return found.is_displayed() and found

    return until(firefox, once_shown)


def expect_text(firefox, selector, text):
    until(firefox, lambda: text in firefox.find_element(By.CSS_SELECTOR, selector).text)


def answer_the_prediction(firefox):
    find(firefox, ".widget-radio-box input").click()
    expect_text(firefox, ".qlib:not(.qlib-panel) [role=status]", "Yes.")


def move_the_slider(firefox):
    prevalence, says = ".qlib-panel .widget-slider:nth-child(3)", ".qlib-panel .qlib-says [role=status]"
    before = find(firefox, ".qlib-panel img").get_property("src")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=find(firefox, f"{prevalence} .noUi-handle")).pointer_down()
    mouse.pointer_move(-200, 0, duration=400, origin="pointer").pointer_up().perform()
    expect_text(firefox, says, "The truth is 0%")
    assert find(firefox, ".qlib-panel img").get_property("src") != before
    find(firefox, f"{prevalence} .widget-readout").click()
    keys = firefox.actions.sequence("key", "keys")
    keys.send_keys("3%" + Keys.ENTER + Keys.ARROW_RIGHT).perform()
    expect_text(firefox, says, "The truth is 4%")


def test_the_lab(firefox, tmp_path):
    with jupyter_lab(tmp_path, "--dir", tmp_path / "work") as url_of:
        write_notebook(tmp_path / "work/panels.ipynb", *CELLS)
        firefox.navigate(url_of("panels.ipynb"))
        is_ready = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
        until(firefox, lambda: firefox.execute_script(is_ready, sandbox=None) == "idle")
        firefox.execute_script("jupyterapp.commands.execute('notebook:run-all-cells')", sandbox=None)
        move_the_slider(firefox)
        answer_the_prediction(firefox)


def test_present_mode(firefox, tmp_path):
    with voila(tmp_path, write_notebook(tmp_path / "talk.ipynb", *CELLS)) as url:
        firefox.navigate(url)
        answer_the_prediction(firefox)
        firefox.actions.sequence("key", "keys").send_keys(Keys.PAGE_DOWN).perform()
        expect_text(firefox, "#place", "2 / 2")
        move_the_slider(firefox)
