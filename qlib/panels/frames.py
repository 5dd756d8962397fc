"""A frame: the picture and the words that one setting of a panel's controls gives."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from typing import NamedTuple

from threadpoolctl import ThreadpoolController

from qlib._checks.arrays import EstimateWarning
from qlib.panels.controls import ByControl
from qlib.panels.screen import Edges, Screen

_threads = cache(ThreadpoolController)  # on matrices this small, more threads only crowd out the browser


class Reading(NamedTuple):
    """A sentence, and documents to read with it. `passage` is HTML, so escape what goes into it."""

    sentence: str
    passage: str = ""
    beside: bool = False  # over the right half of the picture, in place of under the sentence


class Frame(NamedTuple):
    png: bytes
    reading: Reading
    error: str
    cautions: list[str]
    plots: list[Edges]

    @property
    def sentence(self) -> str:
        return self.reading.sentence

    @property
    def alerts(self) -> list[str]:
        return [note for note in [self.error, *self.cautions] if note]

    @property
    def passage(self) -> str:
        if not self.reading.passage:
            return ""
        classes = "qlib-passage qlib-beside" if self.reading.beside else "qlib-passage"
        return f'<div class="{classes}" tabindex="0">{self.reading.passage}</div>'

    @property
    def passage_lines(self) -> list[str]:
        """The passage as plain text, for a saved picture."""
        from bs4 import BeautifulSoup

        page = BeautifulSoup(self.reading.passage, "html.parser")
        for block in page.select("p, div, li, br, tr"):
            block.insert_after("\n")
        return [line for line in page.get_text().splitlines() if line.strip()]

    @property
    def html(self) -> str:
        alerts = "".join(f' <b role="alert">⚠ {escape(note)}</b>' for note in self.alerts)
        return f'<div role="status">{escape(self.sentence)}{alerts}</div>{self.passage}'


@contextmanager
def _refusing_pyplot() -> Iterator[None]:
    """`plt.plot` would draw on a figure that nobody sees, and leave one behind at every move."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        yield
        return
    before = set(pyplot.get_fignums())
    try:
        yield
    finally:
        strays = set(pyplot.get_fignums()) - before
        for number in strays:
            pyplot.close(number)
    if strays:
        raise ValueError(
            "Draw on the axes that your function is given: write ax.plot, not plt.plot. In place of "
            "plt.subplots, give live widths=(1, 1), and your function gets two axes side by side."
        )


def draw_frame(screen: Screen, draw: Callable, values: ByControl) -> Frame:
    """Run `draw`. Its exception and our own warnings become part of the frame, and go nowhere else."""
    with _threads().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", EstimateWarning)
        screen.clear()
        try:
            with _refusing_pyplot():
                reading = draw(*screen.axes, **values)
            if not isinstance(reading, Reading):
                reading = Reading(reading if isinstance(reading, str) else "")
            png, error = screen.png(), ""
        except Exception as failure:  # ipywidgets would swallow it, and leave a stale picture
            error = str(failure) if isinstance(failure, ValueError) else repr(failure)
            screen.start_afresh()
            reading, png = Reading(""), screen.png()
    cautions = list(dict.fromkeys(str(warning.message) for warning in caught))
    return Frame(png, reading, error, cautions, screen.plot_edges())
