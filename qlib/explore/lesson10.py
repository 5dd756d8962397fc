"""The panels of lesson 10: Your own data."""

import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import warn
from qlib.data.corpora import load_task
from qlib.data.writing import StrPath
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
    marks.band(ax, track.middle, track.low.clip(max=top), track.high.clip(max=top), PURPLE)
    marks.line(ax, track.middle, track.truth, INK, 2.5, gid="truth")
    counted, estimate = np.minimum([track.counted, track.estimate], top)
    curve(ax, track.middle, counted, "CC")
    curve(ax, track.middle, estimate, "NS")
    starts = {"truth": track.truth[0], "CC": counted[0], "NS": estimate[0]}
    name_ends(ax, track.middle[0], starts, "right center")
    if track.high.max() > top:
        warn(f"The band goes as far as {track.high.max():.0%}, and is cut off at the top.")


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

    return course_panel(
        "news-stream",
        draw,
        widths=(1,),
        labels=controls.steps("Labels spent", 100, (50, 100, 200, 400, 800)),
        window=controls.steps("Window", 400, WINDOWS),
        topic=controls.choice("Topic", "earn", list(TOPICS)),
        sample=controls.Counter("New sample"),
    )


def your_file(labelled: StrPath = EXAMPLE, unlabelled: StrPath = EXAMPLE) -> Panel:
    """Learn from one file, and estimate a label's share in another. `.save("name.csv")` keeps the result.

    Given one file in which only some rows have a label, it counts the whole file.
    """
    return FilePanel(labelled, unlabelled)
