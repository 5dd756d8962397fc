"""The kernel's side of drawing ahead. ahead.js decides which frames to ask for.

Only the panel that was last touched keeps frames, here and in the browser, which bounds the memory.
"""

import time
from collections.abc import Callable
from functools import cache

from IPython import get_ipython

from qlib.panels.frames import Frame
from qlib.panels.picture import Picture

MOST_BYTES = 6_000_000
Place = tuple[float, ...]  # where each of a panel's sliders stands


class FrameStore:
    def __init__(self) -> None:
        self.cell_is_running = False
        self._frames: dict[Place, Frame] = {}
        self._owner: Picture | None = None

    def answer(self, request: dict, owner: Picture, draw: Callable[[Place], Frame]) -> None:
        """Send the frames that the browser asks for. An empty answer tells it to stop asking."""
        may_draw = owner.ahead and not self.cell_is_running
        places = [tuple(place) for place in request["places"]] if may_draw else []
        if owner is not self._owner:
            self.forget()
            self._owner = owner
        start = time.perf_counter()
        about, pictures = [], []
        for place in places:
            frame = self.get(owner, place) or draw(place)
            self._put(place, frame)
            about.append({"place": place, "html": frame.html, "era": owner.era})
            pictures.append(frame.png)
        ms = 1000 * (time.perf_counter() - start)
        owner.send({"kind": "frames", "number": request["number"], "frames": about, "ms": ms}, pictures)

    def get(self, owner: Picture, place: Place) -> Frame | None:
        return self._frames.get(place) if owner is self._owner else None

    def _put(self, place: Place, frame: Frame) -> None:
        self._frames[place] = frame
        while sum(len(kept.png) for kept in self._frames.values()) > MOST_BYTES:
            oldest = next(iter(self._frames))
            del self._frames[oldest]

    def release(self, owner: Picture) -> None:
        """Drop this panel's frames, if they are the ones that are kept."""
        if owner is self._owner:
            self._frames.clear()
            self._owner = None

    def forget(self) -> None:
        """Drop the frames, and tell the browser to do the same."""
        owner = self._owner
        if owner is not None:
            self.release(owner)
            owner.send({"kind": "forget"})

    def _cell_starts(self, _: object) -> None:
        self.cell_is_running = True

    def _cell_ends(self, _: object) -> None:
        self.cell_is_running = False
        self.forget()  # the cell may have changed what a drawing function reads


@cache
def store() -> FrameStore:
    frames = FrameStore()
    if shell := get_ipython():
        shell.events.register("pre_run_cell", frames._cell_starts)
        shell.events.register("post_run_cell", frames._cell_ends)
    return frames
