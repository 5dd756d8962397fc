"""The one way to make a panel, the course's or your own."""

import inspect
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import ipywidgets as widgets

from qlib.panels import controls as kinds
from qlib.panels.panel import Panel
from qlib.practice.progress import learner

MOST_PLOTS = 6  # the gaps between more would leave no room to draw

Panel.progress = staticmethod(learner)  # a panel's settings are kept beside her answers


def _decimals(*numbers: Any) -> int:
    """How many it takes to write each of these numbers."""
    return max(0, *(-int(Decimal(f"{number:.6g}").as_tuple().exponent) for number in numbers))


def _slider(label: str, default: Any, low: Any, high: Any, step: Any = None) -> Any:
    """It takes whole numbers only if nothing that she wrote is a fraction."""
    known = [low, high, default] if isinstance(default, Real) else [low, high]
    if step is None:
        is_a_share = (low, high) == (0, 1)  # two stops are not what she meant
        counts = all(isinstance(number, Integral) for number in known) and not is_a_share
        step = 1 if counts else (high - low) / 100
    if not (low < high and step > 0):
        raise ValueError(f"{label}: write (low, high, step), with low under high and a step above 0.")
    middle = low + step * ((high - low) / step * 1.000001 // 2)
    has_whole_steps = all(isinstance(number, Integral) for number in (low, high, step))
    if has_whole_steps and _decimals(*known) == 0:
        return kinds.slider(label, int(middle), int(low), int(high), int(step))
    return kinds.slider(label, middle, low, high, step, f".{_decimals(step, *known)}f")


def _control(name: str, given: Any, default: Any) -> Any:
    label = name.replace("_", " ")
    if isinstance(given, widgets.Widget) and hasattr(given, "value"):
        if getattr(given, "description", None) == "":
            given.description = label
        return given
    if isinstance(given, bool):
        return kinds.switch(label, given)
    if isinstance(given, str):
        return kinds.text(label, given)
    if isinstance(given, tuple) and len(given) in (2, 3) and all(isinstance(one, Real) for one in given):
        return _slider(label, default, *given)
    if isinstance(given, list | range) and given:
        return widgets.Dropdown(options=given, **kinds.sized(label))
    raise ValueError(f"{name}={given!r} is no control. Give (low, high, step), a list, a bool or a widget.")


def live(draw: Callable, /, *, widths: Sequence[float] = (1,), ahead: bool = True, **controls: Any) -> Panel:
    """A panel that runs `draw(*axes, **values)` at every move, with Reset and Save.

    `draw` is plain Matplotlib, on one axes for each of the `widths`, side by side. It may return a sentence
    to show under the picture, or a `Reading`. A control is (low, high, step), a list, a bool or a string,
    which opens at `draw`'s default for it, if any; or it is any ipywidget.

    `draw` also runs for settings that nobody has chosen yet. Pass `ahead=False` if it is very slow, or
    does more than draw.
    """
    are_numbers = isinstance(widths, tuple | list) and all(isinstance(width, Real) for width in widths)
    if not (are_numbers and 1 <= len(widths) <= MOST_PLOTS and min(widths) > 0):
        raise ValueError(f"Give widths as 1 to {MOST_PLOTS} numbers above 0, one a plot: widths=(2, 1).")
    signature = inspect.signature(draw)
    try:
        signature.bind(*widths, **controls)
    except TypeError as error:
        raise ValueError(
            f"Your function must take an ax for each of widths={tuple(widths)}, "
            f"and then one argument a control: {error}."
        ) from None

    defaults = {name: p.default for name, p in signature.parameters.items() if p.default is not p.empty}
    made = {name: _control(name, given, defaults.get(name)) for name, given in controls.items()}
    for name, control in made.items():
        if name in defaults and control is not controls[name]:
            kinds.assign(control, name, defaults[name])
    title = getattr(draw, "__name__", "panel").strip("<>")
    return Panel(title, draw, widths, ahead=ahead, **made)
