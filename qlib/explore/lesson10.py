"""The panels of lesson 10: Your own data."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import warn
from qlib.data.corpora import load_task
from qlib.experiments.stream import EARLY, WINDOWS, Track, labelled_rows, track_stream
from qlib.explore import Panel, Scale, controls, frame, label, marks
from qlib.explore.common import course_panel
from qlib.explore.own_file.panel import FilePanel
from qlib.explore.own_file.upload import EXAMPLE
from qlib.explore.plots.methods import curve, name_ends
from qlib.panels.style import GREY, INK, PURPLE

# What each topic's stories are called, and their highest share on the axis.
TOPICS = {
    "earn": ("earnings reports", 0.8),
    "acq": ("takeover stories", 0.6),
    "money-fx": ("currency stories", 0.3),
    "grain": ("grain stories", 0.3),
    "crude": ("oil stories", 0.3),
    "trade": ("trade stories", 0.3),
}


def _draw_track(ax: Axes, track: Track, top: float) -> None:
    """A few labels can put the band, or the estimate, anywhere. The sentence says when they leave."""
    band_leaves = track.high.max() > top
    band: dict = {"facecolor": (PURPLE, 0.2), "edgecolor": (PURPLE, 0.7)}
    ax.fill_between(track.middle, track.low, track.high, gid="runs-off" if band_leaves else "band", **band)
    marks.line(ax, track.middle, track.truth, INK, 2.5, gid="truth")
    for method, shares in [("CC", track.counted), ("NS", track.estimate)]:
        line = curve(ax, track.middle, shares, method)
        if shares.max() > top:
            line.set_gid("runs-off")
    starts = {"truth": track.truth[0], "CC": track.counted[0], "NS": track.estimate[0]}
    name_ends(ax, track.middle[0], {name: min(share, top) for name, share in starts.items()}, "right center")
    if np.all(track.high - track.low == 1):
        warn("So few positives tell us almost nothing: the band runs from 0% to 100%.")
    elif band_leaves:
        warn(f"The band runs off the top, as far as {track.high.max():.0%}.")


def _how_it_did(track: Track) -> str:
    counted_error = 100 * abs(track.counted - track.truth).mean()
    corrected_error = 100 * abs(track.estimate - track.truth).mean()
    held = np.sum((track.low <= track.truth) & (track.truth <= track.high))
    return (
        f"CC is off by {counted_error:.1f} points on average, and the corrected estimate (NS) by "
        f"{corrected_error:.1f}. Its band holds the truth in {held} of {len(track.truth)} windows."
    )


def news_stream() -> Panel:
    """Label some early Reuters stories, then track a topic's share through the later ones."""

    def draw(ax: Axes, labels: int, window: int, topic: str, sample: int) -> str:
        task = load_task(topic)
        stories, top = TOPICS[topic]
        x = Scale("stories, in order of publication", 0, len(task.labels), "{x:,.0f}")
        frame(ax, f"Share of {stories}", x, Scale("share of the window", 0, top, "{x:.0%}"))
        marks.band(ax, [0, EARLY], 0, top, INK, 0.08)
        label(ax, EARLY / 2, top, f"{labels} of these", GREY, "center top")
        label(ax, EARLY / 2, 0.91 * top, "were labelled", GREY, "center top")

        positives = task.labels[labelled_rows(labels, sample)].sum()
        found = f"{positives} of the {labels} labelled stories are {stories}"
        if positives < 2:
            return f"Only {found}: too few to learn from. Spend more labels."
        track = track_stream(task, labels, window, sample)
        _draw_track(ax, track, top)
        return f"{found}. {_how_it_did(track)}"

    panel = course_panel(
        "news-stream",
        draw,
        widths=(1,),
        labels=controls.steps("Labels spent", 100, (50, 100, 200, 400, 800)),
        window=controls.steps("Window", 400, WINDOWS),
        topic=controls.choice("Topic", "earn", list(TOPICS)),
        sample=controls.Counter("New sample"),
    )
    return panel.offer("labels", window=(400, 1600), topic=("earn", "acq", "crude"))


def your_file(labelled: str | Path = EXAMPLE, unlabelled: str | Path = EXAMPLE) -> Panel:
    """Learn from one file, and estimate a label's share in another. `.save("name.csv")` keeps the result.

    Given one file in which only some rows have a label, it counts the whole file.
    """
    return FilePanel(labelled, unlabelled)
