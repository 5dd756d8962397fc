"""Runs in a lesson's kernel. When a cell shows a panel, this draws the frames that the site will offer."""

import gc
import json
from pathlib import Path
from typing import Any

from IPython import get_ipython
from IPython.display import display

from qlib.data.corpora import Task
from qlib.panels import controls as kinds
from qlib.panels.frames import Frame
from qlib.panels.panel import Panel
from qlib.tools.notebooks import Json
from qlib.tools.site.grid import Grid, Setting, State
from qlib.tools.site.pictures import store
from qlib.tools.site.running import LIVE, NOTE

WITHHELD = (
    "the panel {} stays a still picture, since its sliders would publish {} passages of your own texts. "
    "To allow that, add --publish-texts."
)
PUBLISHED = "the panel {} publishes {} passages, of which a reader sees one at a time."


def _kind(control: Any) -> str:
    if kinds.is_slider(control):
        return "slider"
    if isinstance(control, kinds.Counter):
        return "button"
    return "choice" if hasattr(control, "options") or not isinstance(control.value, bool) else "switch"


def _about_state(grid: Grid, state: State) -> Json:
    return {"places": grid.places(state), "hidden": state.hidden, "secret": state.secret}


def _has_own_texts() -> bool:
    """Whether this kernel has a task that `text_task` made. A bundled task reads its texts from a file."""
    tasks = [thing for thing in gc.get_objects() if issubclass(type(thing), Task)]
    return any("texts" in getattr(task.read_documents, "keywords", {}) for task in tasks)


def record(panel: Panel, grid: Grid, drawn: list[list[Frame]], site: Path) -> Json:
    """Write the frames of each row into `site`, and give what panel.js must know."""
    controls, rows = {}, []
    for name, control in panel.controls.items():
        readouts = [stop.readout for stop in grid.stops[name]]
        controls[name] = {
            "label": kinds.label_of(control, name),
            "kind": _kind(control),
            "readouts": readouts,
        }
    for row, frames in zip(grid.rows, drawn, strict=True):
        listing = [{"picture": store(site, frame.png, "webp"), "html": frame.html} for frame in frames]
        # A script and not JSON, since a page that was opened from a folder may not fetch files.
        script = f"document.currentScript.frames = {json.dumps(listing)};"
        rows.append(_about_state(grid, row) | {"script": store(site, script.encode(), "js")})
    asked = [_about_state(grid, state) for state in grid.asked]
    opening = grid.places(grid.opening)
    return {"controls": controls, "main": grid.main, "opening": opening, "rows": rows, "asked": asked}


class Recorder:
    def __init__(self, site: str, publish_texts: bool) -> None:
        self.site = Path(site)
        self.publish_texts = publish_texts
        # The settings of the questions after the cell that is about to run; None if its outputs are hidden.
        self.asked: list[Setting] | None = []
        get_ipython().display_formatter.ipython_display_formatter.for_type(Panel, self.show)

    def show(self, panel: Panel) -> None:
        """A panel whose author passed `ahead=False` may do more than draw, so it stays a still."""
        bundle = panel.still()
        if panel.may_draw_ahead and self.asked is not None:
            bundle |= self._live_parts(panel, Grid(panel, self.asked))
        display(bundle, raw=True)

    def _live_parts(self, panel: Panel, grid: Grid) -> Json:
        drawn = [[panel.frame(**setting) for setting in grid.settings_in(row)] for row in grid.rows]
        passages = {frame.passage for frames in drawn for frame in frames} - {""}
        if passages and not self.publish_texts and _has_own_texts():
            return {NOTE: WITHHELD.format(panel.name, len(passages))}
        note = PUBLISHED.format(panel.name, len(passages)) if passages else ""
        return {LIVE: record(panel, grid, drawn, self.site), "text/html": panel.shown.html, NOTE: note}
