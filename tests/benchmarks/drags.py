"""The share of a drag's values that get a picture, with frames drawn ahead and without."""

import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import harness
import numpy as np
from distance import relay_to
from every_panel import BUSIEST, CALLS, open_panel
from sliders import sliders_of

from qlib.panels.controls import values_of

RETRAINS = {"P", "N"}
CELL = "panel = {call}\npanel.image.ahead &= {ahead}\npanel"
ONE_CORE = """
import os, psutil
for thread in psutil.Process().threads():
    os.sched_setaffinity(thread.id, [min(os.sched_getaffinity(0))])
"""
COUNT_BYTES = """() => {
  window.received = 0;
  jupyterapp.shell.currentWidget.sessionContext.session.kernel.iopubMessage.connect((_, message) => {
    window.received += JSON.stringify(message).length;
    for (const buffer of message.buffers ?? []) window.received += buffer.byteLength;
  });
}"""
# What the eye could see: both are looked at once for each painting of the page.
COUNT_CHANGES = """handle => {
  const image = handle.closest('.qlib').querySelector('img');
  const slider = handle.closest('.noUi-target').noUiSlider;
  const tally = window.tally = {values: 0, pictures: 0};
  let value = slider.get(), picture = image.src;
  window.received = 0;
  (function count() {
    if (slider.get() !== value) { tally.values++; value = slider.get() }
    if (image.complete && image.src !== picture) { tally.pictures++; picture = image.src }
    if (window.tally === tally) requestAnimationFrame(count);
  })();
}"""
# Inside the page, so that the hand's speed does not depend on Playwright's own round trips.
THERE_AND_BACK = """async ([start, end, clientY]) => {
  const began = performance.now();
  for (let seconds = 0; seconds < 2; seconds = (performance.now() - began) / 1000) {
    const clientX = end + (start - end) * Math.abs(seconds - 1);
    document.body.dispatchEvent(new MouseEvent('mousemove', {clientX, clientY, buttons: 1, bubbles: true}));
    await new Promise(requestAnimationFrame);
  }
  const counted = window.tally;
  window.tally = null;
  return counted;
}"""


def _sweep(page, control):
    """A second on the handle, then to the far end and back in two. Gives share, rate and bytes."""
    handle = page.locator(f".widget-slider:has(> label:text-is('{control.description}')) .noUi-handle")
    handle.scroll_into_view_if_needed()
    track = handle.locator("xpath=ancestor::*[contains(@class, 'noUi-base')]").bounding_box()
    box = handle.bounding_box()
    start, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    end = max(track["x"], track["x"] + track["width"], key=lambda x: abs(x - start))
    handle.evaluate(COUNT_CHANGES)
    page.mouse.move(start, y)
    page.wait_for_timeout(1000)
    page.mouse.down()
    tally = page.evaluate(THERE_AND_BACK, [start, end, y])
    page.mouse.up()
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)
    return min(tally["pictures"] / tally["values"], 1), tally["pictures"] / 2, page.evaluate("received")


def _long_sliders(call):
    found = sliders_of(open_panel(call))
    wanted = [name for name in found if name == "P" or name not in RETRAINS]
    return {name: found[name] for name in wanted if len(values_of(found[name])) >= 15}


def _sweep_all(browser, address, notebook, panels, ahead, one_core):
    """For each slider: (its name, its share, its pictures a second, its bytes)."""
    harness.write_notebook(notebook, "from qlib.explore import *" + ONE_CORE * one_core, "")
    swept = []
    with harness.new_page(browser) as page:
        harness.run_all(page, address)
        page.evaluate(COUNT_BYTES)
        for call, sliders in panels.items():
            page.evaluate(
                "code => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(code)",
                CELL.format(call=call, ahead=ahead),
            )
            harness.lab_command(page, "notebook:run-all-cells")
            page.locator(".qlib-panel img").wait_for()
            page.wait_for_timeout(600)
            swept += [(name, *_sweep(page, control)) for name, control in sliders.items()]
        page.evaluate("async () => { await jupyterapp.serviceManager.sessions.shutdownAll() }")
    return swept


def _row(swept):
    names, shares, rates, sizes = map(np.array, zip(*swept, strict=True))
    plain, training = names != "P", names == "P"
    figures = [np.median(shares[plain]), shares[plain].min(), np.median(shares[training])]
    return *(f"{figure:.2f}" for figure in figures), np.median(rates[plain]), f"{np.median(sizes) / 1e6:.1f}"


def drags(only=""):
    yield "server", "drawn ahead", "median slider", "worst", "Training P", "pictures a second", "MB a drag"
    calls = [BUSIEST.get(call, call) for call in CALLS if re.search(only, call)]
    panels = {call: sliders for call in calls if (sliders := _long_sliders(call))}
    with tempfile.TemporaryDirectory() as name, harness.chromium() as browser:
        folder = Path(name, "lessons")
        with harness.jupyter_lab(Path(name), "--dir", folder) as url_of:
            near = urlsplit(url_of()).port
            with relay_to(near) as far:
                runs = [
                    ("near", near, False, False),
                    ("near", near, True, False),
                    ("far", far, False, False),
                    ("far", far, True, False),
                    ("far, kernel on one core", far, True, True),
                ]
                for number, (place, port, ahead, one_core) in enumerate(runs):
                    notebook = folder / f"drag-{number}.ipynb"
                    address = url_of(notebook.name).replace(f":{near}/", f":{port}/")
                    swept = _sweep_all(browser, address, notebook, panels, ahead, one_core)
                    yield place, "yes" if ahead else "no", *_row(swept)
