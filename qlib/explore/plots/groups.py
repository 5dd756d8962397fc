"""The file panel's pictures: an estimate for each group, and one for each way of picking the labels."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from qlib.explore.own_file.report import Report, Row
from qlib.panels.labels import corner, label
from qlib.panels.marks import Scale, dots, frame, line, segments
from qlib.panels.style import GREY, INDIGO, INK, RED, SMALL
from qlib.quantifier.wording import in_percent

_TITLE = "Estimates, with 95% intervals"
_LETTERS_ACROSS = 58  # that fit side by side across the axes
_LONGEST_NAME = 36
_LONGEST_LIST = 16


def _names(rows: list[Row]) -> list[str]:
    """A name is never cut. One that is too long, or beyond the font, goes by its row in the table."""
    names = []
    for number, row in enumerate(rows, start=1):
        fits = len(row.group) <= _LONGEST_NAME and max(row.group) < "\u052f"  # the font ends at Cyrillic
        names.append(row.group if fits else f"row {number}")
    return names


def _frame_across(ax: Axes, names: list[str]) -> None:
    """Where the names would collide, only every few are written."""
    room_for = _LETTERS_ACROSS // (max(map(len, names)) + 1)
    ticks = {place: names[place] for place in range(0, len(names), ceil(len(names) / room_for))}
    shares = Scale.percent("share", 1.15)
    frame(ax, _TITLE, Scale("", -0.6, len(names) - 0.4, ticks=ticks), shares)


def _frame_list(ax: Axes, names: list[str]) -> None:
    """The names stand inside the axes, to the left of 0%, since the margin is fixed and narrow."""
    letters = max(map(len, names)) + 2
    margin = letters / (_LETTERS_ACROSS - letters)
    shares = Scale("share", -margin, 1.02, "{x:.0%}", (0, 0.5, 1))
    key_room = 0.5 + len(names) / 8
    frame(ax, _TITLE, shares, Scale("", len(names) - 0.4, -key_room, ticks=()))
    for place, name in enumerate(names):
        ax.text(-0.03, place, name, size=SMALL, color=INK, ha="right", va="center", parse_math=False)


def estimates_by_group(ax: Axes, report: Report) -> None:
    rows = report.rows
    names = _names(rows)
    is_crowded = len(rows) > _LONGEST_LIST
    are_periods = report.are_periods and max(map(len, names)) <= 10
    runs_across = is_crowded or are_periods
    if runs_across:
        _frame_across(ax, names)
    else:
        _frame_list(ax, names)

    def points(shares: list, offset: float = 0) -> tuple[Any, Any]:
        places = np.arange(len(rows)) + offset
        return (places, shares) if runs_across else (shares, places)

    size = 5 if is_crowded else 9
    columns: Any = Row._make(zip(*rows, strict=True))
    segments(ax, *points([columns.low, columns.high]), INDIGO, size / 3, gid="intervals")
    dots(ax, *points(columns.estimate), INDIGO, "D", size, gid="estimates")
    dots(ax, *points(columns.raw_count, 0.15), RED, "o", size * 0.8, markerfacecolor="none", gid="raw")
    corner(ax, "left top", "◆ estimate", INDIGO)
    label(ax, 0.3, 1, "○ raw count", RED, "left top", relative=True)
    # Only a random sample's own share is an estimate of anything, so only that is drawn beside one.
    if report.question.sampling == "random":
        dots(ax, *points(columns.labels_alone, -0.15), INK, "s", size * 0.7, gid="labels")
        label(ax, 0.62, 1, "■ labels alone", INK, "left top", relative=True)


def answers_side_by_side(ax: Axes, report: Report) -> None:
    """Once she has said how the labels were picked, the other two answers are grey."""
    frame(
        ax,
        "If the labels were picked…",
        Scale.percent("share"),
        Scale("", 2.7, -0.7, ticks=()),
    )
    for place, (way, found) in enumerate(report.each_way.items()):
        colour = INDIGO if report.question.sampling in (way, None) else GREY
        line(ax, found[1:], [place], colour, 3)
        dots(ax, found[0], place, colour, "D", gid=way)
        words = f"{'at random' if way == 'random' else way}: {in_percent(found)}"
        label(ax, 0, place - 0.3, words, colour, "left center", SMALL)
    if len(set(report.each_way.values())) == 1:
        label(ax, 0, 2.4, "Here it makes no difference.", GREY, "left center", SMALL)
