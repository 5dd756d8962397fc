"""The panels of lesson 09: Error bars."""

import numpy as np
from matplotlib.axes import Axes
from numpy.random import default_rng

from qlib import quantify
from qlib._checks.arrays import Array, Pair, quietly
from qlib.data.corpora import Task, load_task
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Scores, set_aside, split, train
from qlib.experiments.shift import LOOK_ALIKES, changed_batch, with_look_alikes
from qlib.experiments.simulation import redraw_counts
from qlib.explore import Panel, Reading, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, excerpt, nearest, task_choice
from qlib.explore.plots.counting import estimate_line, pp_plot, truth_line
from qlib.explore.plots.methods import look
from qlib.panels.style import GREEN, GREY, INK, POSITIVE, RED
from qlib.quantifier.wording import in_percent
from qlib.quantify import check_fit, flagged_share

TRUTH = 0.4
TASKS = ("subjectivity", "acq", "earn")
STUDIES = 40
MOST_RESAMPLES = 200
COLOUR = look("AC")[0]
LOOK_ALIKE_SHARES = np.linspace(0, 1, 21)
ONE_LINE = 105  # characters of a quoted document


def _trained(task: Task, sample: int = 0) -> Scores:
    each = min(set_aside(task))
    return train(task, each, each, sample)


def with_interval(batch: Array, positives: Array, negatives: Array, level: float = 0.95) -> Array:
    """Adjusted Count, and the two ends of its plain bootstrap interval."""
    samples = batch, positives, negatives
    shares = [flagged_share(one) for one in samples]
    sizes = [len(one) for one in samples]
    draws = redraw_counts(shares, sizes, default_rng(0), times=1000)["AC"]
    with quietly():  # a doubt about one batch would be shown beside all the others
        estimate = quantify.adjusted_count(*samples).prevalence
    return np.append(estimate, np.quantile(draws, [(1 - level) / 2, (1 + level) / 2]))


def one_study(P: int, seed: list[int]) -> tuple[Array, Array, Array]:
    """A batch of 200, P labelled positives and 200 labelled negatives, all drawn from the population."""
    scores = _trained(load_task("subjectivity"))
    rng = default_rng(seed)
    in_batch = rng.binomial(200, TRUTH)
    negatives = rng.choice(scores.test_negatives, 400 - in_batch)
    positives = rng.choice(scores.test_positives, in_batch + P)
    return np.concatenate([positives[:in_batch], negatives[200:]]), positives[in_batch:], negatives[:200]


def many_intervals() -> Panel:
    """Forty studies of one population, each with its plain bootstrap interval. Most hold the truth."""

    def draw(ax: Axes, level: float, P: int, sample: int) -> str:
        found = [with_interval(*one_study(P, [sample, study]), level) for study in range(STUDIES)]
        estimates, low, high = np.transpose(found)
        held = (low <= TRUTH) & (high >= TRUTH)
        studies = np.arange(1, STUDIES + 1)
        frame(ax, "One interval from each study", Scale("study", 0, STUDIES + 4), Scale.percent("opinions"))
        for name, shown, colour, marker in [("holds", held, COLOUR, "o"), ("misses", ~held, RED, "X")]:
            marks.segments(ax, studies[shown], [low[shown], high[shown]], colour, 3, gid=name)
            marks.dots(ax, studies[shown], estimates[shown], colour, marker, 8)
        corner(ax, "right bottom", "✖ misses the truth", RED)
        truth_line(ax, TRUTH)
        return (
            f"{held.sum()} of these {STUDIES} intervals hold the true {TRUTH:.0%}. "
            f"They are {100 * np.mean(high - low):.0f} points wide on average."
        )

    level = controls.steps("Confidence level", 0.95, (0.5, 0.8, 0.9, 0.95, 0.99), "{:.0%}".format)
    P = controls.steps("Opinions labelled", 20, (10, 20, 50, 200))
    return course_panel(
        "many-intervals", draw, widths=(1,), level=level, P=P, sample=controls.Counter("New sample")
    )


@slow(keep=1)
def _resampled(task: Task) -> Pair:
    """The lesson's own loop: each resample's estimate, and how often it drew each training positive."""
    scores = _trained(task)
    samples = scores.batch(TRUTH, 200).scores, scores.positives[:20], scores.negatives
    rng = default_rng(0)
    estimates, times_drawn = [], []
    for _ in range(MOST_RESAMPLES):
        picks = [rng.choice(len(sample), len(sample)) for sample in samples]
        resampled = [sample[pick] for sample, pick in zip(samples, picks, strict=True)]
        estimates.append(quantify.adjusted_count(*resampled).prevalence)
        times_drawn.append(np.bincount(picks[1], minlength=20))
    return np.array(estimates), np.array(times_drawn)


def _draw_cards(ax: Axes, times_drawn: Array) -> None:
    """A stack for each training positive, as high as the number of times that it was drawn."""
    across = Scale("our 20 opinions, lowest score first", 0, 21, ticks=())
    frame(ax, "The latest resample", across, Scale("times drawn", -0.5, 7.5, ticks=(0, 2, 4, 6)))
    places = np.arange(1, 21)
    heights = np.concatenate([np.arange(1, times + 1) for times in times_drawn])
    marks.dots(ax, np.repeat(places, times_drawn), heights, POSITIVE, "s", 11, gid="drawn")
    left_out = places[times_drawn == 0]
    marks.dots(ax, left_out, [0], GREY, "x", markeredgewidth=2)
    corner(ax, "left top", "× left out", GREY)


def _draw_pile(ax: Axes, estimates: Array, middle: Array) -> None:
    frame(ax, "The estimates so far", Scale.percent("estimate"), Scale("resamples", 0, 48))
    counts, edges = np.histogram(estimates, 40, (0, 1))
    marks.bars(ax, edges, counts, COLOUR, 0.6, gid="estimates")
    marks.dots(ax, estimates[-1], 2, INK, "v", 10, gid="latest")
    label(ax, estimates[-1], 3, "this one", INK, "center bottom")
    marks.line(ax, middle, [42], COLOUR, 4, marker="|", markersize=12, gid="middle")
    label(ax, middle.mean(), 43, "the middle 95%", COLOUR, "center bottom")


def bootstrap() -> Panel:
    """Resample the labelled sentences and the batch, estimate again, and watch the estimates pile up."""
    task = load_task("subjectivity")
    lowest_first = np.argsort(_trained(task).positives[:20])
    training_rows, _, _ = split(task, 20, 20, 0)
    texts = np.asarray(task.texts)[training_rows[lowest_first]]

    def draw(cards: Axes, pile: Axes, redraws: int) -> Reading:
        all_estimates, all_draws = _resampled(task)
        estimates = all_estimates[:redraws]
        times_drawn = all_draws[redraws - 1, lowest_first]
        _draw_cards(cards, times_drawn)
        low, high = middle = np.quantile(estimates, [0.025, 0.975])
        _draw_pile(pile, estimates, middle)
        sentence = (
            f"Resample {redraws} leaves out {np.sum(times_drawn == 0)} of the opinions, and says "
            f"{estimates[-1]:.0%}. The middle 95% of the estimates so far runs from {low:.0%} to {high:.0%}."
        )
        passage = (
            f"<b>Drawn {times_drawn.max()} times:</b> {excerpt(texts[times_drawn.argmax()], ONE_LINE)}<br>"
            f"<b>Left out:</b> {excerpt(texts[times_drawn.argmin()], ONE_LINE)}"
        )
        return Reading(sentence, passage)

    resamples = controls.slider("Resamples", 100, 1, MOST_RESAMPLES)
    return course_panel("bootstrap", draw, redraws=resamples)


def _batch_sizes(task: Task) -> tuple[int, ...]:
    """Up to eight sizes, each double the last, up to 3,200 or the most that the task can fill."""
    largest = min(3200, _trained(task).largest_size(TRUTH))
    largest -= largest % 5  # so that the batch is exactly 40% positive
    halved = {5 * (largest // 5 // 2**times) for times in range(8)}
    return tuple(sorted(halved - {0}))


def error_bars(task: TaskOrName = "subjectivity") -> Panel:
    """Adjusted Count's 95% interval, as the batch and the labels grow. The classifier stays the same."""
    sizes = _batch_sizes(as_task(task))
    most_P = min(set_aside(as_task(task)))
    Ps = [P for P in (10, 20, 50, 100) if most_P > P] + [most_P]
    across = Scale("documents in the batch", 0.7 * sizes[0], 2.5 * sizes[-1], "{x:,.0f}", sizes[::2], True)

    def draw(left: Axes, right: Axes, size: int, P: int, task: TaskOrName, sample: int) -> str:
        scores = _trained(as_task(task), sample)
        shown = sizes[: sizes.index(size) + 1]
        labelled = scores.positives[:P], scores.negatives
        found = [with_interval(scores.batch(TRUTH, n).scores, *labelled) for n in shown]
        estimate, low, high = np.transpose(found)
        frame(left, "Estimate and 95% interval", across, Scale.percent("prevalence"))
        truth_line(left, TRUTH)
        marks.segments(left, shown, [low, high], COLOUR, 4)
        marks.dots(left, shown, estimate, COLOUR, size=11)
        frame(right, "Width of the interval", across, Scale("points", 0, 102))
        widths = 100 * (high - low)
        marks.line(right, shown, widths, COLOUR, 2.5, marker="o", gid="widths")
        label(right, size, widths[-1], f"{widths[-1]:.0f}", COLOUR, "left bottom")
        return (
            f"From {P} labelled positives and a batch of {size:,}: {in_percent(found[-1])}. "
            f"The truth is {TRUTH:.0%}."
        )

    return course_panel(
        "error-bars",
        draw,
        size=controls.steps("Batch size", sizes[(len(sizes) - 1) // 2], sizes),
        P=controls.steps("Positives labelled", min(20, most_P), Ps),
        task=task_choice(task, TASKS),
        sample=controls.Counter("New sample"),
    )


@slow(keep=64)
def _intervals_by_change(topic: str, prevalence: float) -> Array:
    """A row of (estimate, low, high) for each of the `LOOK_ALIKE_SHARES`."""
    scores, _ = changed_batch(topic, prevalence, 0)
    batches = [changed_batch(topic, prevalence, changed)[1].scores for changed in LOOK_ALIKE_SHARES]
    return np.array([with_interval(batch, scores.positives, scores.negatives) for batch in batches])


def _draw_drifting_interval(ax: Axes, rows: Array, now: int, truth: float) -> None:
    """A band over every share of look-alikes, and a bar at the one that the slider is on."""
    shares = LOOK_ALIKE_SHARES
    estimate, low, high = rows.T
    frame(ax, "Estimate and interval", Scale.percent("look-alikes"), Scale.percent("prevalence"))
    marks.band(ax, shares, low, high, COLOUR)
    estimate_line(ax, "AC", shares, estimate, (shares[now], estimate[now]))
    marks.line(ax, [shares[now]] * 2, rows[now, 1:], COLOUR, 4, gid="interval")
    truth_line(ax, truth, "right top")


def _headline_of_each_kind(topic: str) -> str:
    """The first test story on the topic, the first look-alike, and the first that is neither."""
    _, positives, negatives, alike = with_look_alikes(topic)
    kinds = {"Positive": positives, "Usual negative": negatives[~alike], "Look-alike": negatives[alike]}
    texts = np.asarray(load_task(topic).texts)
    return "<br>".join(f"<b>{kind}:</b> {excerpt(texts[rows[0]], ONE_LINE)}" for kind, rows in kinds.items())


def changed_negatives() -> Panel:
    """Swap the negatives for look-alikes: the interval leaves the truth, and the fit may fail its test."""

    def draw(drift: Axes, pp: Axes, topic: str, changed: float, prevalence: float) -> Reading:
        now = nearest(LOOK_ALIKE_SHARES, changed)
        scores, batch = changed_batch(topic, prevalence, LOOK_ALIKE_SHARES[now])
        rows = _intervals_by_change(topic, prevalence)
        fit = check_fit(batch.scores, scores.positives, scores.negatives)

        _draw_drifting_interval(drift, rows, now, batch.prevalence)
        colour = RED if fit.rings else GREEN
        pp_plot(pp, fit.mixture.mixture_cdf, fit.mixture.batch_cdf, colour)
        corner(pp, "right bottom", f"chance: {fit.limit:.3f}")
        corner(pp, "right bottom", f"area: {fit.leftover:.3f}", colour)
        verdict = (
            "more than chance explains: the test fails" if fit.rings else "within chance: the test passes"
        )
        sentence = (
            f"The truth is {batch.prevalence:.0%}, and the estimate is {in_percent(rows[now])}. "
            f"The best mixture leaves an area of {fit.leftover:.3f}, {verdict}."
        )
        return Reading(sentence, _headline_of_each_kind(topic))

    panel = course_panel(
        "changed-negatives",
        draw,
        widths=(3, 2),
        changed=controls.share("Look-alikes", 0, step=0.05),
        prevalence=controls.share("Test prevalence", 0.2, step=0.05),
        topic=controls.choice("Task", "grain", list(LOOK_ALIKES)),
    )
    return panel.drag_on(0, "changed")
