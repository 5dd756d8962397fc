"""A widget of a cell. It has a still to be saved in its place, and closes when the cell runs again."""

from pathlib import Path
from typing import Any, NamedTuple, cast

import anywidget
import ipywidgets as widgets
from IPython import get_ipython

_owned: dict[str, tuple[object, list["CellWidget"]]] = {}  # for each cell: its latest run, and what that made

VIEW = "application/vnd.jupyter.widget-view+json"
PASSAGE = "text/vnd.qlib.passage"  # in a still: the HTML of the documents that go with its picture
PLOTS = "application/vnd.qlib.plots+json"  # and where the site may cut that picture, on a phone
STYLES = Path(__file__).with_name("panel.css")
Still = dict[str, Any]  # what to show where there is no kernel, by MIME type


class Attendant(anywidget.AnyWidget):
    """Unseen. It brings our styles, and makes the controls beside it work by keyboard and screen reader."""

    _esm = Path(__file__).with_name("keys.js").read_text(encoding="utf-8")
    _css = STYLES.read_text(encoding="utf-8")


def close_all(widget: widgets.Widget) -> None:
    """Closing a widget leaves its children, layout and style alive, so close those too."""
    dressing = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
    for part in [*getattr(widget, "children", ()), *filter(None, dressing)]:
        close_all(part)
    widget.unobserve_all()
    widget.close()


class Run(NamedTuple):
    """One run of one cell."""

    cell: str
    code: str
    id: str


def current_run() -> Run | None:
    shell = get_ipython()
    if not hasattr(shell, "kernel"):
        return None
    request = shell.get_parent()
    code = request.get("content", {}).get("code")
    if not code:  # a button's callback, say
        return None
    # Only JupyterLab names its cells; elsewhere the cell's code stands in for the name.
    cell = request.get("metadata", {}).get("cellId", code)
    return Run(cell, code, request["header"]["msg_id"])


class CellWidget:
    def __init__(self, name: str, *children: widgets.Widget) -> None:
        self.name = name
        self._attendant = Attendant(layout={"display": "none"})
        self.widget = widgets.VBox([self._attendant, *children]).add_class("qlib")
        if run := current_run():
            self._join(run)

    def _join(self, run: Run) -> None:
        """Become one of this run's widgets, and close those of the cell's last run."""
        last_run, made = _owned.get(run.cell, (None, []))
        while made and last_run != run.id:
            made.pop().close()
        _owned[run.cell] = run.id, [*made, self]

    def close(self) -> None:
        close_all(self.widget)

    def still(self) -> Still:
        raise NotImplementedError

    def send_still(self) -> None:
        """The kit's JupyterLab extension saves this with the notebook. A new output would end a drag."""
        self.widget.send({"qlib_still": self.still()})

    def _repr_mimebundle_(self, **options: Any) -> Any:
        # A box has no bundle in ipywidgets 7. anywidget's also names the widget manager that Colab must use.
        bundle, metadata = cast(tuple, self._attendant._repr_mimebundle_(**options))
        return {VIEW: bundle[VIEW] | {"model_id": self.widget.model_id}} | self.still(), metadata
