"""Tell whether an axes would look as it did at the last move, with its marks taken away."""

from typing import Any
from weakref import WeakKeyDictionary

from matplotlib.axes import Axes
from matplotlib.text import Text


def titles(ax: Axes) -> list[Text]:
    """Left, centre and right. Matplotlib has a public name only for the centre one."""
    added = set(ax.texts)
    return [child for child in ax.get_children() if isinstance(child, Text) and child not in added]


def scenery(ax: Axes) -> list:
    """All of an axes that is not a mark."""
    return [ax.patch, ax.xaxis, ax.yaxis, *ax.spines.values(), *titles(ax)]


def _style(text: Text) -> tuple:
    font = hash(text.get_fontproperties())
    alignment = text.get_horizontalalignment(), text.get_verticalalignment()
    return font, repr(text.get_color()), text.get_rotation(), alignment, text.get_visible()


def _of_axis(axis: Any) -> tuple:
    major = axis.get_major_locator()()
    minor = axis.get_minor_locator()()
    formatter = axis.get_major_formatter()
    places = list(major), list(minor)
    names = (
        formatter.format_ticks(major),
        formatter.get_offset(),
        axis.get_minor_formatter().format_ticks(minor),
    )
    tick_styles = {_style(tick.label1) for tick in axis.majorTicks}
    settings = repr([axis.get_tick_params("major"), axis.get_tick_params("minor")])
    title = axis.label.get_text(), _style(axis.label), axis.get_label_position()
    return axis.get_visible(), axis.get_scale(), places, names, tick_styles, settings, title


def _of_spine(spine: Any) -> tuple:
    if not spine.get_visible():
        return ()
    return spine.get_edgecolor(), spine.get_linewidth(), spine.get_bounds(), spine.get_position()


def _of_frame(ax: Axes) -> tuple:
    box = ax.get_position().bounds, ax.get_frame_on(), ax.get_facecolor()
    headings = [title.get_text() and (title.get_text(), _style(title)) for title in titles(ax)]
    spines = [_of_spine(spine) for spine in ax.spines.values()]
    return box, headings, spines, _of_axis(ax.xaxis), _of_axis(ax.yaxis)


_known: WeakKeyDictionary = WeakKeyDictionary()


def fingerprint(ax: Axes) -> tuple:
    """Equal for axes whose limits, ticks, titles, grid and frame would be painted alike."""
    parts = scenery(ax)
    # Matplotlib marks a part as stale when it is changed, so an untouched one needs no second look.
    if ax not in _known or any(part.stale for part in parts):
        _known[ax] = _of_frame(ax)
        for part in parts:
            part.stale = False
    return ax.viewLim.bounds, ax.axison, _known[ax]
