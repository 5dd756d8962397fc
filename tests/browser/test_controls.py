"""Controls do what the hand means, and frames drawn ahead never show a wrong setting."""

from base64 import b64decode
from io import BytesIO

import psutil
import pytest
from harness import drag, eventually, jupyter_lab, new_page, run_all, slider, write_notebook
from PIL import Image
from playwright.sync_api import expect

SETUP = """
from qlib import explore
from qlib.explore import controls
from qlib._checks.arrays import warn
from qlib.explore.common import task_choice

unit, drawn = "a", []

def draw(ax, p, N, size, task, sample, x):
    drawn.append(p)
    ax.plot([0, 1], [p, x])
    ax.set(xlim=(0, 1), ylim=(0, 1))
    if p > 0.95:
        warn("Too high.")
    return f"p={p} N={N} size={size} {task} sample={sample} x={x} {unit}"

panel = explore.live(
    draw, p=controls.share("Share", 0.5), N=controls.slider("Number", 100, 100, 1000, 50),
    size=controls.steps("Size", 100, (10, 100, 1000, "all")), task=task_choice("earn"),
    sample=controls.Counter("New sample"), x=controls.slider("Cut", 0.5, 0, 1, 0.1, ".1f"),
)
panel.named("toy").drag_on(0, "x")
"""
OWN = """
def wave(ax, k=2):
    ax.plot([0, k], [0, k**2], color="red")
    return f"k is {k}"

own = explore.live(wave, k=(1, 5, 1), ahead=False)
own.click_on(0, lambda x, y, values: {"k": 5 if x > values["k"] / 2 else 1})
"""
HIDDEN_SLIDERS = """
plain = explore.live(wave, k=(1, 5, 1))
plain.image.sliders = ["a model that the front end will not give"]
plain
"""
SLOW = """
import time

slow = explore.live(lambda ax, x=0.0: time.sleep(x and 1) or f"x is {x}", x=(0, 1, 0.05), ahead=False)
slow
"""
# While `held` is a list, what the kernel sends waits in it, as it would for a busy browser.
LATE_MESSAGES = """
const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage");
Object.defineProperty(WebSocket.prototype, "onmessage", { set(take) {
  set.call(this, (event) => window.held ? held.push(() => take(event)) : take(event));
}});
"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("controls")
    with jupyter_lab(scratch, "--dir", scratch / "work") as url_of, new_page(browser, height=3800) as page:
        page.failures = []
        page.add_init_script(LATE_MESSAGES)
        page.on("pageerror", lambda error: page.failures.append(error.stack))
        write_notebook(scratch / "work/toy.ipynb", SETUP, OWN, HIDDEN_SLIDERS, SLOW)
        run_all(page, url_of("toy.ipynb"))
        yield page


@pytest.fixture
def panel(lab):
    panel = lab.locator(".qlib-panel").first
    panel.get_by_role("button", name="Reset").click()
    expect(says(panel)).to_contain_text("p=0.5 N=100 size=100 earn sample=0 x=0.5")
    yield panel
    assert [stack for stack in lab.failures if "blob:" in stack] == []  # where anywidget runs our scripts


def says(panel):
    return panel.locator(".qlib-says [role=status]")


def in_kernel(lab, code):
    """What the code prints."""
    return lab.evaluate(
        """async (code) => {
          const run = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code});
          let text = "";
          run.onIOPub = (message) => { text += message.content.text ?? message.content.evalue ?? "" };
          await run.done;
          return text.trim();
        }""",
        code,
    )


def rest_on(lab, panel, label):
    """Keep the pointer on a slider until the kernel has nothing more to draw for it."""
    slider(panel, label).get_by_role("slider").hover()
    lab.evaluate("""() => new Promise((done) => {
      const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
      let quiet = setTimeout(done, 20000);
      kernel.iopubMessage.connect(() => { clearTimeout(quiet); quiet = setTimeout(done, 1500) });
    })""")


PRESS_AND_READ = """(handle, key) => {
  handle.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  return handle.closest(".qlib").querySelector("[role=status]").textContent;
}"""


@pytest.mark.parametrize(
    ("label", "typed", "meant", "readout"),
    [
        ("Share", "3%", "p=0.03 ", "3%"),
        ("Share", "3", "p=0.03 ", "3%"),
        ("Share", "90 %", "p=0.9 ", "90%"),
        ("Share", "0,25", "p=0.25 ", "25%"),
        ("Share", "lots", "p=0.5 ", "50%"),
        ("Number", "1,000", "N=1000 ", "1000"),
        ("Number", "420", "N=400 ", "400"),
        ("Size", "1,000", "size=1000 ", "1,000"),
        ("Size", "12", "size=10 ", "10"),
        ("Size", "All", "size=all ", "all"),
        ("Size", "?", "size=100 ", "100"),
    ],
)
def test_typing_into_a_readout(lab, panel, label, typed, meant, readout):
    box = slider(panel, label).locator(".widget-readout")
    box.click()
    lab.keyboard.type(typed)
    lab.keyboard.press("Enter")
    expect(box).to_have_text(readout)
    expect(says(panel)).to_contain_text(meant)


def test_the_mouse_can_reach_every_value(panel):
    assert slider(panel, "Share").locator(".noUi-base").bounding_box()["width"] > 200


def test_a_handle_at_its_lowest_is_clear_of_its_label_and_announces_its_readout(lab, panel):
    share = slider(panel, "Share")
    drag(lab, share, -0.1)
    handle, name = share.get_by_role("slider"), share.locator(".widget-label").bounding_box()
    assert handle.bounding_box()["x"] >= name["x"] + name["width"] + 3
    handle.press("ArrowRight")
    expect(share.get_by_role("slider", name="Share")).to_have_attribute("aria-valuetext", "1%")
    expect(handle).to_have_attribute("aria-valuenow", "0.01")


def test_a_long_chooser_follows_what_she_types(lab, panel):
    panel.get_by_role("combobox").press_sequentially("whea")
    expect(says(panel)).to_contain_text(" wheat ")


def test_a_front_end_that_hides_its_sliders_gets_plain_round_trips(lab):
    plain = lab.locator(".qlib-panel").nth(2)
    drag(lab, slider(plain, "k"), 1.1)
    expect(says(plain)).to_have_text("k is 5")


def test_what_is_saved_of_a_slow_panel_is_where_the_drag_ended(lab):
    slow = lab.locator(".qlib-panel").nth(3)
    drag(lab, slider(slow, "x"), 0.2, 0.7)
    to_be_saved = "() => jupyterapp.shell.currentWidget.model.toJSON().cells[3].outputs[0].data['text/plain']"
    assert eventually(lab, lambda: lab.evaluate(to_be_saved) == "x is 0.7")
    assert "{'x': 0.7}" in in_kernel(lab, "print(slow.progress().read()['panels'])")


def test_a_frame_drawn_ahead_shows_with_no_round_trip_and_never_once_stale(lab, panel):
    handle = slider(panel, "Share").get_by_role("slider")
    rest_on(lab, panel, "Share")
    expect(panel.get_by_role("alert")).to_have_count(0)  # although a frame with a warning was drawn
    assert handle.evaluate(PRESS_AND_READ, "ArrowRight").startswith("p=0.51 ")

    lab.mouse.move(0, 0)
    panel.get_by_role("button", name="New sample").click()
    expect(says(panel)).to_contain_text("sample=1")
    assert "sample=1" in handle.evaluate(PRESS_AND_READ, "ArrowRight")
    expect(says(panel)).to_contain_text("p=0.52 ")

    rest_on(lab, panel, "Share")
    lab.mouse.move(0, 0)
    assert in_kernel(lab, "unit = 'b'; print(panel.values['p'], panel.sentence[:6])") == "0.52 p=0.52"
    assert not handle.evaluate(PRESS_AND_READ, "ArrowRight").startswith("p=0.53 ")  # the cell made it stale
    expect(says(panel)).to_have_text("p=0.53 N=100 size=100 earn sample=1 x=0.5 b")


def test_nothing_is_drawn_while_she_reads(lab, panel):
    lab.mouse.move(0, 0)
    before = in_kernel(lab, "print(len(drawn))")
    lab.wait_for_timeout(800)
    assert in_kernel(lab, "print(len(drawn))") == before


def test_a_drag_comes_to_rest_on_the_kernels_own_frame(lab, panel):
    track = slider(panel, "Share").locator(".noUi-base").bounding_box()
    slider(panel, "Share").get_by_role("slider").hover()
    lab.mouse.down()
    for share in (0.9, 0.1, 0.37):
        lab.mouse.move(track["x"] + share * track["width"], track["y"], steps=8)
    lab.mouse.up()
    expect(says(panel)).to_contain_text("p=0.37 ")
    lab.mouse.move(0, 0)
    assert eventually(lab, lambda: in_kernel(lab, "print(panel.sentence)") == says(panel).inner_text())
    shown = panel.locator("img").get_attribute("src").split(",")[1]
    assert in_kernel(lab, "print(len(panel.image.value))") == str(len(b64decode(shown)))


def test_dragging_on_the_plot_moves_its_slider(lab, panel):
    box = panel.locator("img").bounding_box()
    lab.mouse.move(box["x"] + box["width"] / 2, box["y"] + 100)
    lab.mouse.down()
    lab.mouse.move(box["x"] + box["width"] * (0.085 + 0.89 * 0.8), box["y"] + 100, steps=4)
    lab.mouse.up()
    expect(says(panel)).to_contain_text("x=0.8 ")
    expect(slider(panel, "Cut")).to_contain_text("0.8")


def test_her_own_panel_follows_a_key_and_a_click(lab):
    own = lab.locator(".qlib-panel").nth(1)
    own.get_by_role("slider").press("ArrowRight")
    expect(says(own)).to_have_text("k is 3")
    own.locator("img").click(position={"x": own.locator("img").bounding_box()["width"] * 0.9, "y": 100})
    expect(says(own)).to_have_text("k is 5")


def test_one_click_saves_the_picture_with_its_words(lab, panel):
    with lab.expect_download() as started:
        panel.get_by_role("button", name="Save SVG").click()
    drawing = started.value.path().read_text(encoding="utf-8")
    assert started.value.suggested_filename == "toy.svg"
    assert "p=0.5 N=100" in drawing and "Share: 50%" in drawing
    with lab.expect_download() as started:
        panel.get_by_role("button", name="Save PNG").click()
    assert Image.open(BytesIO(started.value.path().read_bytes())).width == 2400


def test_a_screen_reader_is_told_what_the_readout_says(lab, panel):
    handle = slider(panel, "Size").get_by_role("slider")
    expect(handle).to_have_attribute("aria-valuetext", "100")
    handle.focus()
    lab.keyboard.down("ArrowRight")  # it speaks before the key comes up
    expect(handle).to_have_attribute("aria-valuetext", "1,000")
    lab.keyboard.up("ArrowRight")
    drag(lab, slider(panel, "Size"), 0)
    expect(panel.get_by_role("slider", name="Size")).to_have_attribute("aria-valuetext", "10")


def test_a_panel_says_when_python_stops_answering(lab, panel):
    kernel = psutil.Process(int(in_kernel(lab, "import os; print(os.getpid())")))
    kernel.suspend()
    try:
        slider(panel, "Number").get_by_role("slider").press("ArrowRight")
        expect(panel.get_by_role("alert")).to_contain_text("Python is not answering")
    finally:
        kernel.resume()
    expect(says(panel)).to_contain_text("N=150")
    expect(panel.get_by_role("alert")).to_have_count(0)

    # An answer to something earlier, which arrives after her move, is no sign of life.
    lab.evaluate("window.held = []")
    panel.get_by_role("button", name="New sample").click()
    lab.wait_for_timeout(1000)
    kernel.suspend()
    slider(panel, "Number").get_by_role("slider").press("ArrowRight")
    lab.evaluate("() => { const late = held; held = null; late.forEach(deliver => deliver()) }")
    expect(says(panel)).to_contain_text("sample=1")
    kernel.parent().kill()  # the server
    kernel.kill()
    expect(panel.get_by_role("alert")).to_contain_text("Python is not answering")
