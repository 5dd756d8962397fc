"""A panel: controls, a picture, and a sentence that says the result."""

import gc
import hashlib
import json
from base64 import b64encode
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from pathlib import Path
from threading import RLock
from typing import Any

import ipywidgets as widgets

from qlib._checks.arrays import pick
from qlib.experiments import busy
from qlib.panels import controls as kinds
from qlib.panels.ahead import Place, store
from qlib.panels.cell_widget import PASSAGE, PLOTS, CellWidget, Run, Still, current_run
from qlib.panels.controls import ByControl
from qlib.panels.frames import Frame, draw_frame
from qlib.panels.memory import return_memory
from qlib.panels.picture import Picture
from qlib.panels.saving import picture_with_words
from qlib.panels.screen import Screen

_lock = RLock()  # JupyterLab may run callbacks on another thread than cells


class Panel(CellWidget):
    """What `explore.live` makes, which describes the arguments. Here every control is a widget."""

    formats = {"png": "image/png", "svg": "image/svg+xml"}  # each gets a Save button
    progress: Callable[[], Any]  # gives what keeps settings, with `get` and `put`; `explore` sets it
    _settings_key: str | None = None  # where its settings are kept, once a cell has shown it

    def __init__(
        self,
        name: str,
        draw: Callable,
        widths: Sequence[float] = (1, 1),
        *,
        ahead: bool = True,
        **controls: Any,
    ) -> None:
        self.draw, self.controls, self.may_draw_ahead = draw, controls, ahead
        self.screen = Screen(widths, moves=bool(controls))
        self._sliders = {key: control for key, control in controls.items() if kinds.is_slider(control)}
        self.offer(next(iter(self._sliders or controls), None))
        self._opening = self.values
        self._paused = False
        self._store = store()

        self.image = Picture(width=1200, height=450, ahead=ahead and bool(self._sliders))
        self.image.sliders = [slider.model_id for slider in self._sliders.values()]
        self.image.add_class("qlib-view")
        self.image.on_msg(self._receive)
        self.row = widgets.Box(list(controls.values()), layout={"flex_flow": "row wrap", "grid_gap": "0 4px"})
        self.note = widgets.HTML()
        self.footer = widgets.HBox([*self._buttons(), self.note])
        super().__init__(name, self.row, self.image, self.footer)
        self.widget.add_class("qlib-panel")

        for slider in self._sliders.values():
            kinds.mark_slider(slider)
        for control in controls.values():
            control.observe(self._moved, "value")
        self.refresh()

    @property
    def values(self) -> ByControl:
        return {name: kinds.value_of(control) for name, control in self.controls.items()}

    def assign(self, values: ByControl) -> None:
        """Move controls, without drawing."""
        with self.paused():
            for name, value in values.items():
                kinds.assign(pick(self.controls, name, "control"), name, value)

    def set(self, **values: Any) -> "Panel":
        """Move controls from code, as in `explore.drift().set(P=10, prevalence=0.9)`."""
        try:
            self.assign(values)
        finally:
            self.refresh()
        return self

    def reset(self) -> "Panel":
        return self.set(**self._opening)

    def save(self, path: str | Path) -> None:
        """Write the picture, with its sentence and settings, to a new .png or .svg file."""
        path = Path(path)
        content = self._export(path.suffix[1:].lower())
        if path.exists():
            raise ValueError(f"{path} already exists. Choose another name, or delete it first.")
        path.write_bytes(content)

    def named(self, name: str) -> "Panel":
        """The name of its saved files, and of its settings in the learner's progress."""
        self.name = name
        return self

    def offer(self, main: str | None, **stops: Collection) -> "Panel":
        """A site with no kernel has every value of `main`, at these `stops` of the other controls."""
        for name in filter(None, [main, *stops]):
            pick(self.controls, name, "control")
        self.offered = main, stops
        return self

    def drag_on(self, plot: int, slider: str) -> "Panel":
        """Dragging on this plot sets the slider to the pointer's x."""
        ax = self.screen.axes[plot]
        self.image.dragged = {
            "edges": ax.get_position().intervalx.tolist(),
            "limits": list(ax.get_xlim()),
            "slider": list(self._sliders).index(slider),
        }
        return self

    def click_on(self, plot: int, choose: Callable[[float, float, dict], dict]) -> "Panel":
        """A click on this plot sets the controls to `choose(x, y, values)`."""
        self._clicked_plot, self._choose = plot, choose
        self.image.clicked = self.screen.axes[plot].get_position().intervalx.tolist()
        return self

    def frame(self, **values: Any) -> Frame:
        """What the panel would show with these controls moved. Nothing on screen changes."""
        with _lock:
            return draw_frame(self.screen, self.draw, self.values | values)

    def refresh(self) -> None:
        """Draw again, and have the browser forget every frame that it holds."""
        with _lock:
            self._store.release(self.image)
            self._show(self._draw_now(), self.image.era + 1)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Change controls without drawing at each change."""
        with _lock:
            before = self._paused
            self._paused = True
            try:
                yield
            finally:
                self._paused = before

    def _moved(self, change: Any) -> None:
        with _lock:
            if self._paused:
                return
            if kinds.is_slider(change.owner):
                self._show(self._store.get(self.image, self._place()) or self._draw_now(), self.image.era)
            else:
                self.refresh()

    def _place(self) -> Place:
        return tuple(kinds.position_of(slider) for slider in self._sliders.values())

    def _draw_now(self) -> Frame:
        listening = busy.listener.set(lambda: self.image.set_trait("busy", True))
        try:
            return self.frame()
        finally:
            busy.listener.reset(listening)

    def _show(self, frame: Frame, era: int) -> None:
        self.shown = frame
        self.sentence, self.error, self.cautions = frame.sentence, frame.error, frame.cautions
        has_trained = self.image.busy
        with self.image.hold_sync():  # the picture and its sentence travel in one message
            self.image.value = frame.png
            self.image.html = frame.html
            self.image.place = list(self._place())
            self.image.era = era
            self.image.busy = False
        self.note.value = ""
        if has_trained:
            return_memory()

    def _receive(self, _: object, message: dict, buffers: list) -> None:
        with _lock:
            if message["kind"] == "ahead":
                self._store.answer(message, self.image, self._frame_at)
            elif message["kind"] == "click":
                self._click(*message["point"])
            elif message["kind"] == "rest":
                self.image.send(message | {"kind": "rested"})
                return_memory()
                self._keep_settings()
                self.send_still()

    def _frame_at(self, place: Place) -> Frame:
        values = map(kinds.value_at, self._sliders.values(), place)
        return self.frame(**dict(zip(self._sliders, values, strict=True)))

    def _click(self, across: float, up: float) -> None:
        self.frame()  # the figure may hold a frame that was drawn ahead
        pixel = self.screen.figure.transFigure.transform((across, up))
        x, y = self.screen.axes[self._clicked_plot].transData.inverted().transform(pixel)
        self.set(**self._choose(float(x), float(y), self.values))

    def _buttons(self) -> list[widgets.Button]:
        buttons = [self.button("Reset", self.reset)] if self.controls else []
        for kind in self.formats:
            save = self.button(f"Save {kind.upper()}", partial(self._download, kind))
            buttons.append(save.add_class("qlib-save"))
        return buttons

    def button(self, label: str, action: Callable[[], object]) -> widgets.Button:
        def press(_: object) -> None:
            with _lock:
                try:
                    action()
                except Exception as error:  # ipywidgets would swallow it
                    self.note.value = f'<b role="alert">{escape(str(error))}</b>'

        button = widgets.Button(description=label, layout={"width": "auto", "flex": "none"})
        button.on_click(press)
        return button

    def _export(self, kind: str) -> bytes:
        pick(self.formats, kind, "file type")
        with _lock:
            frame = self.frame()  # the figure may hold a frame that was drawn ahead
            return picture_with_words(self.screen, frame, kinds.settings_in_words(self.controls), kind)

    def _download(self, kind: str) -> None:
        about = {"kind": "file", "name": f"{self.name}.{kind}", "type": self.formats[kind]}
        self.image.send(about, [self._export(kind)])

    def memento(self) -> ByControl:
        """The settings that she has changed, as plain JSON."""
        return {
            name: value
            for name, value in self.values.items()
            if isinstance(value, str | int | float) and value != self._opening[name]
        }

    def restore(self, memento: ByControl) -> None:
        """A setting that the panel no longer offers is left out."""
        for name, value in memento.items():
            with suppress(ValueError):
                self.assign({name: value})
        self.refresh()

    def _keep_settings(self) -> None:
        if self._settings_key:
            self.progress().put("panels", self._settings_key, self.memento() or None)

    def _take_over_settings(self, run: Run) -> None:
        """Carry on from an earlier run, of the same cell with the same code."""
        identity = json.dumps([run.cell, run.code, self.name])
        self._settings_key = hashlib.sha256(identity.encode()).hexdigest()[:12]
        if kept := self.progress().get("panels", self._settings_key):
            # Settings that no longer fit, after an upgrade or an edit of the file, must not cost the panel.
            with suppress(Exception):
                self.restore(kept)

    def close(self) -> None:
        with _lock:
            if hasattr(self, "widget"):
                self._keep_settings()
                self._store.release(self.image)
                super().close()
            # IPython's history keeps every output, which must not keep its figure and data too.
            self.__dict__ = {"name": self.name}
        gc.collect()  # a figure is full of cycles
        return_memory()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not hasattr(self, "screen"):
            return {"text/plain": f"The {self.name} panel was closed when its cell ran again."}
        self._opening = self.values  # Reset goes back to what the cell showed
        if not self._settings_key and (run := current_run()):
            self._take_over_settings(run)
        return super()._repr_mimebundle_(**options)

    def still(self) -> Still:
        still = {
            "image/png": b64encode(self.image.value).decode(),
            "text/plain": self.error or self.sentence,
            PLOTS: {"plots": self.shown.plots},
        }
        if self.shown.passage:
            still[PASSAGE] = self.shown.passage
        return still
