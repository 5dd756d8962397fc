"""Real JupyterLab and Voila on loopback, started by the `qlib` command, and Chromium to drive them."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from unittest.mock import patch
from urllib.parse import urlsplit

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # milliseconds: a limit for a hang, and no claim about speed
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
OUTSIDE = re.compile(r"^https?://(?!(127\.0\.0\.1|localhost)[:/])")
# A learner's settings are JupyterLab's defaults. Tests differ only in asking for no news from the network.
LEARNERS_SETTINGS = {"apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}
# With windowing off, every cell is on the page at once.
SETTINGS = LEARNERS_SETTINGS | {"notebook-extension/tracker": {"windowingMode": "none"}}
KERNEL_IDLE = """() => {
  const session = window.jupyterapp?.shell.currentWidget?.sessionContext;
  return session?.isReady && session.session?.kernel?.status === 'idle';
}"""
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=PATIENCE / 4)


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


@contextmanager
def new_page(browser, width=1366, height=768):
    """A page with no way off this computer. `page.outside` lists the requests that tried."""
    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.outside = []
        context.route(OUTSIDE, lambda route: (page.outside.append(route.request.url), route.abort()))
        yield page


def write_notebook(path, *cells):
    """Each cell is code, or (tag, code), or (tag, "md", markdown)."""
    notebook = nbformat.v4.new_notebook()
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for cell in cells:
        tag, *kind, source = ("", cell) if isinstance(cell, str) else cell
        make = nbformat.v4.new_markdown_cell if kind else nbformat.v4.new_code_cell
        notebook.cells.append(make(source, metadata={"tags": tag.split()}))
    nbformat.write(notebook, path)
    return path


@contextmanager
def serve(command, scratch, settings=SETTINGS, flags=("--no-browser",), **variables):
    """Run a server in `scratch`, with Jupyter folders of its own. Yield its address once it listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    own = ["JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTERLAB_SETTINGS", "JUPYTERLAB_WORKSPACES"]
    env = os.environ | {f"{name}_DIR": str(scratch / name.lower()) for name in own} | variables
    for name, values in settings.items():
        path = Path(env["JUPYTERLAB_SETTINGS_DIR"], "@jupyterlab", f"{name}.jupyterlab-settings")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    log = scratch / f"server-{port}.log"
    with log.open("wb") as out:
        command = [*map(str, command), *flags, "--port", str(port)]
        server = psutil.Popen(command, cwd=scratch, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            server.terminate()
            for survivor in psutil.wait_procs(family, timeout=10)[1]:
                survivor.kill()


@contextmanager
def jupyter_lab(scratch, *arguments, python=sys.executable, **options):
    """`qlib lab`, by default in scratch/qlib-lessons. Yield a function from a notebook's name to its URL."""
    token = secrets.token_hex(16)
    flags = ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command = [python, "-m", "qlib", "lab", *arguments, *flags]
    with serve(command, scratch, JUPYTER_TOKEN=token, **options) as address:
        yield lambda name="": f"{address}/{name and 'lab/tree/' + name}?token={token}{name and '&reset'}"


@contextmanager
def voila(scratch, lesson, python=sys.executable):
    """`qlib present`. Yields the URL that it prints, which ends in its token."""
    with serve([python, "-m", "qlib", "present", lesson], scratch) as address:
        log = scratch / f"server-{urlsplit(address).port}.log"
        for _ in range(100):
            if token := re.search(r"\?token=\w+", log.read_text(errors="replace")):
                break
            time.sleep(0.1)
        yield f"{address}/{token[0]}"


@contextmanager
def serve_folder(folder):
    """A plain web server. Yields its address."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def export_first_lesson(folder):
    """The whole course's site, but with sliders only in lesson 00, and so on the front page."""
    from qlib.tools import export, main

    run_notebooks = export.run_notebooks

    def run_first(notebooks, *options):
        run_notebooks(dict(list(notebooks.items())[:1]), *options)

    with patch.dict(os.environ), patch.object(export, "run_notebooks", run_first):
        assert main(["export", str(folder), "--live"]) == 0
    return folder


def lab_command(page, name, **arguments):
    page.evaluate(
        "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
    )


def run_all(page, url):
    """Open a notebook in JupyterLab, and run it."""
    page.goto(url)
    page.wait_for_function(KERNEL_IDLE)
    lab_command(page, "notebook:run-all-cells")
    page.wait_for_function(KERNEL_IDLE)


def open_slides(page, url):
    """Open present mode, and wait until every output is drawn."""
    page.goto(url)
    page.wait_for_function("""() => document.querySelector('.screen.current')?.offsetHeight
      && !document.querySelector('script[type="application/vnd.voila.cell-output+json"]')
      && [...document.querySelectorAll('.jp-OutputArea-output')].every(output => output.offsetHeight)
      && [...document.images].every(image => image.naturalWidth)""")


def picture(panel):
    """The pixels that a panel shows, as a data URL."""
    return panel.locator("img").evaluate("""async image => {
      for (let tries = 0; tries < 600 && !(image.complete && image.naturalWidth); tries++)
        await new Promise(done => setTimeout(done, 50));
      const size = {width: image.naturalWidth, height: image.naturalHeight};
      const canvas = Object.assign(document.createElement('canvas'), size);
      canvas.getContext('2d').drawImage(image, 0, 0);
      return canvas.toDataURL();
    }""")


def eventually(page, condition):
    """Whether `condition()` comes true before patience runs out."""
    deadline = time.monotonic() + PATIENCE / 4000
    while not (met := condition()) and time.monotonic() < deadline:
        page.wait_for_timeout(50)
    return met


def slider(panel, label):
    return panel.locator(".widget-slider", has_text=label)


def drag(page, control, *shares, steps=5):
    """Take a slider's handle with the mouse, and move it to each of these shares of its track in turn."""

    def take_hold():
        """JupyterLab scrolls after a cell has run, which can take the handle from under the mouse."""
        page.mouse.up()
        control.locator(".slider-container [tabindex]").hover()
        page.mouse.down()
        return control.locator(".noUi-active, .ui-state-active").count()  # in ipywidgets 8, and in 7

    assert eventually(page, take_hold)
    track = control.locator(".noUi-base, .ui-slider").bounding_box()
    for share in shares:
        page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2, steps=steps)
    page.mouse.up()
