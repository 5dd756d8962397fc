"""Controls for a panel. Each has a `value`, which the panel hands to its drawing function."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from traitlets import Int, TraitError

ByControl = dict[str, Any]  # something for each of a panel's controls, by name


def sized(label: str, width: str = "auto") -> dict:
    return {"description": label, "style": {"description_width": "initial"}, "layout": {"width": width}}


def slider(label: str, value: float, low: float, high: float, step: float = 1, form: str = "d") -> Any:
    kind = widgets.IntSlider if form == "d" else widgets.FloatSlider
    return kind(value, min=low, max=high, step=step, readout_format=form, **sized(label))


def share(label: str, value: float, low: float = 0, high: float = 1, step: float = 0.01) -> Any:
    return slider(label, value, low, high, step, ".0%")


def steps(label: str, value: Any, options: Sequence, write: Callable[[Any], str] = "{:,}".format) -> Any:
    """A slider over uneven values. `write` gives a number's readout."""
    named = [(option if isinstance(option, str) else write(option), option) for option in options]
    return widgets.SelectionSlider(options=named, index=list(options).index(value), **sized(label))


def choice(label: str, value: Any = None, options: Sequence = ()) -> Any:
    return widgets.Dropdown(options=options, value=value, **sized(label))


def switch(label: str, value: bool = False) -> Any:
    return widgets.Checkbox(value, indent=False, **sized(label))


def text(label: str, value: str, live: bool = True, width: str = "590px") -> Any:
    return widgets.Text(value, continuous_update=live, **sized(label, width))


class Counter(widgets.Button):
    """A button whose value is the number of times that it has been pressed."""

    value = Int(0)

    def __init__(self, label: str) -> None:
        super().__init__(description=label, layout={"width": "auto"})
        self.on_click(lambda button: button.set_trait("value", button.value + 1))


def is_slider(control: Any) -> bool:
    return isinstance(control, widgets.IntSlider | widgets.FloatSlider | widgets.SelectionSlider)


def value_of(control: Any) -> Any:
    """A browser may send 0.3 as 0.30000000000000004, and must get the same frame for both."""
    return round(control.value, 10) if isinstance(control, widgets.FloatSlider) else control.value


def position_of(control: Any) -> Any:
    """What the browser knows of a control: its value, or for one with options its index."""
    return control.index if hasattr(control, "options") else value_of(control)


def label_of(control: Any, name: str) -> str:
    return getattr(control, "description", "") or name


def readout_of(control: Any) -> str:
    if getattr(control, "label", None):
        return control.label
    if isinstance(control.value, bool):
        return "on" if control.value else "off"
    return format(value_of(control), getattr(control, "readout_format", ""))


def _options(control: Any) -> list:
    given = control.options.items() if isinstance(control.options, dict) else control.options
    return [one[1] if isinstance(one, tuple | list) and len(one) == 2 else one for one in given]


def value_at(slider: Any, position: Any) -> Any:
    if isinstance(slider, widgets.SelectionSlider):
        return _options(slider)[position]
    return type(slider.value)(position)


def _step_count(slider: Any) -> int:
    if isinstance(slider, widgets.SelectionSlider):
        return len(slider.options) - 1
    return int((slider.max - slider.min) / slider.step + 1e-6)


def values_of(control: Any) -> list:
    """Each value that a control can take. A box or a button has only its present one."""
    if hasattr(control, "options"):
        return _options(control)
    if is_slider(control):
        return [round(control.min + step * control.step, 10) for step in range(_step_count(control) + 1)]
    return [False, True] if isinstance(control.value, bool) else [control.value]


def mark_slider(slider: Any) -> None:
    """Classes by which sliders.js finds a slider, and panel.css gives it a pixel for each value."""
    slider.add_class(f"qlib-slider-{slider.model_id}")
    if slider.orientation == "horizontal" and slider.layout.width in (None, "auto"):
        slider.add_class("qlib-track")
        if _step_count(slider) > 55:
            slider.add_class("qlib-track-longest" if _step_count(slider) > 200 else "qlib-track-long")


def assign(control: Any, name: str, value: Any) -> None:
    """Set a control. ipywidgets would clip a value to its range, or drop its decimals, without a word."""
    try:
        is_bounded = hasattr(control, "min") and not hasattr(control, "base") and not isinstance(value, tuple)
        if is_bounded and not control.min <= value <= control.max:
            raise ValueError(f"{name} must lie between {control.min} and {control.max}.")
        if isinstance(control, widgets.IntSlider) and value != int(value):
            raise ValueError(f"{name} must be a whole number.")
        control.value = value
    except (TraitError, TypeError):
        raise ValueError(f"{name} cannot be {value!r}: use a value that its control offers.") from None


def settings_in_words(controls: ByControl) -> str:
    """What can be read off the controls. A hidden control, or a hidden readout, keeps its secret."""
    words = []
    for name, control in controls.items():
        if control.layout.display != "none" and getattr(control, "readout", True):
            words.append(f"{label_of(control, name)}: {readout_of(control)}")
    return "   ·   ".join(words)
