"""Controls and wording that many panels share."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from matplotlib.axes import Axes

from qlib._checks.arrays import Array
from qlib.data.corpora import Task, load_task, reuters_topics
from qlib.experiments.sampling import Scores, set_aside, train
from qlib.explore import Panel, Scale, controls, frame, live

COUNTING_TASKS = ("subjectivity", "acq", "money-fx", "earn")
TaskOrName = str | Task


def as_task(task: TaskOrName) -> Task:
    return task if isinstance(task, Task) else load_task(task)


def first_classifier(task: TaskOrName) -> Scores:
    """What lessons 00 to 02 open with: trained on 100 of each class, or on fewer from a small task."""
    most_P, most_N = set_aside(as_task(task))
    return train(as_task(task), min(100, most_P), min(100, most_N))


def nearest(values: Array, wanted: float) -> int:
    """The place of the value that is closest to the one wanted."""
    return abs(values - wanted).argmin().item()


def excerpt(text: str, most: int) -> str:
    """The first `most` characters of a document, as a quotation in HTML."""
    return f"“{escape(text[:most])}{'…' if len(text) > most else ''}”"


def leave_for_text(ax: Axes) -> None:
    """An empty plot, for `Reading(beside=True)` to lie over."""
    frame(ax, "", Scale("", ticks=()), Scale("", ticks=()))
    ax.set_axis_off()


def task_choice(task: TaskOrName, among: Sequence[str] | None = None, label: str = "Task") -> Any:
    """A chooser over `among` (by default every bundled task), or just `task` if it is none of them."""
    among = among or sorted([*reuters_topics(), "subjectivity"])
    if isinstance(task, Task) and task.name in among and task is as_task(task.name):
        task = task.name
    return controls.choice(label, task, among if task in among else [(as_task(task).name, task)])


def course_panel(name: str, draw: Callable, widths: Sequence[float] = (1, 1), **more: Any) -> Panel:
    """`live`, with a name for its saved files and settings. Most of the course's panels have two plots."""
    return live(draw, widths=widths, **more).named(name)


def training_panel(
    name: str,
    draw: Callable[..., str],
    task: TaskOrName,
    opening: tuple[int, int, float],
    widths: Sequence[float] = (1, 1),
    **more: Any,
) -> Panel:
    """A panel on a freshly trained SVM: `draw(*axes, scores, batch, **more)`. Opens at (P, N, prevalence)."""

    def train_and_draw(
        *axes: Any, task: Any, P: int, N: int, prevalence: float, sample: int, **rest: Any
    ) -> str:
        scores = train(as_task(task), P, N, sample)
        return draw(*axes, scores, scores.batch(prevalence), **rest)

    (P, N, prevalence), (most_P, most_N) = opening, set_aside(as_task(task))
    step_P = 5 if most_P == 200 else 1
    step_N = 50 if most_N == 1000 else 1
    return course_panel(
        name,
        train_and_draw,
        widths,
        P=controls.slider("Training P", min(P, most_P), min(10, most_P // 2), most_P, step_P),
        N=controls.slider("Training N", min(N, most_N), max(2, most_N // 10), most_N, step_N),
        prevalence=controls.share("Test prevalence", prevalence),
        task=task_choice(task, COUNTING_TASKS),
        sample=controls.Counter("New sample"),
        **more,
    ).offer("prevalence")
