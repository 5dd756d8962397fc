"""The figures of Forman (2005), computed by us. notebooks/papers.ipynb says what the paper reported."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from qlib.data.corpora import Task, load_task
from qlib.experiments.forman import PAPER, PREVALENCES, TRAINING_N, TRAINING_P, Results, stored_results
from qlib.experiments.sampling import ByMethod, set_aside, train
from qlib.explore import Panel, Scale, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel
from qlib.explore.plots import counting as plots
from qlib.explore.plots.methods import key, name_ends
from qlib.panels.style import GREY, INK, NEGATIVE, POSITIVE, RED
from qlib.quantify import flagged_share, mixture_model, pp_area
from qlib.quantify.mixture import mix

# The order of the paper's Figure 9, best first.
LESIONS = (
    "SVM MM",
    "SVM-10fold MM",
    "SVM MM-noclip",
    "NBM+BNS MM",
    "SVM MM-KS",
    "SVM MM-KS-noclip",
    "NB+BNS MM",
    "NB MM",
    "SVM+BNS MM",
)
REPORTED_MM_ERRORS = {10: 0.06, 50: 0.02, 200: 0.02}  # by P, from the text of the paper's section 5
AT = {prevalence: place for place, prevalence in enumerate(PREVALENCES)}
TRUTH = Scale.percent("true prevalence")


def _figure_1(ax: Axes) -> str:
    plots.against_truth(ax, "Figure 1: Classify & Count, trained on P = N = 100")
    ends = []
    for task, name, dashes, sample in [
        ("subjectivity", "film sentences", "-", "——"),
        ("acq", "takeover stories", ":", "······"),
    ]:
        scores = train(load_task(task), 100, 100)
        counted = [flagged_share(scores.batch(p).scores) for p in PREVALENCES]
        marks.line(ax, PREVALENCES, counted, RED, 2.5, linestyle=dashes, gid=task)
        corner(ax, "left top", f"{sample} {name}", RED)
        ends.append(f"{counted[0]:.0%} and {counted[-1]:.0%} on {name}")
    marks.dots(ax, 0.5, 0.5, size=24, markerfacecolor="none", mew=2)
    label(ax, 0.51, 0.42, "the usual test looks only here", INK, "left top")
    return (
        f"Both classifiers pass the usual test. Yet a true 5% and 95% are counted as {ends[0]}, "
        f"and as {ends[1]}. Forman's Figure 1 shows the same tilt."
    )


def _figure_2(task: Task, left: Axes, right: Axes) -> str:
    scores = train(task, *set_aside(task))
    batch = scores.batch(0.3, min(2000, scores.largest_size(0.3)))
    edges = np.linspace(-5, 5, 41)
    samples = scores.positives, scores.negatives, batch.scores
    positive, negative, observed = (plots.histogram(sample, edges) / len(sample) for sample in samples)
    blend = mix(0.3, positive, negative)
    x = Scale("classifier's score", -5, 5)
    y = Scale("how common", 0, 1.15 * np.max([positive, negative, observed]), ticks=())

    for ax, title, negative_bars, positive_bars, names in [
        (left, "Figure 2: the two classes", negative, positive, ("negatives", "positives")),
        (right, "A batch, 30% positive", blend, 0.3 * positive, ("70% × negatives", "30% × positives")),
    ]:
        frame(ax, title, x, y)
        marks.bars(ax, edges, negative_bars, NEGATIVE, 0.5, gid="negatives")
        marks.bars(ax, edges, positive_bars, POSITIVE, 0.7, gid="positives")
        corner(ax, "left top", names[0], NEGATIVE)
        corner(ax, "right top", names[1], POSITIVE)
    right.stairs(observed, edges, edgecolor=INK, facecolor=INK, linewidth=2, gid="batch")
    label(right, 1, 0.5, "— the batch", INK, "right center", relative=True)
    return "The black outline is a real batch, 30% positive. The two shapes are stacked in that proportion."


def _figure_3(task: Task, left: Axes, right: Axes) -> str:
    scores = train(task, *set_aside(task))
    fit = mixture_model(scores.batch(0.3).scores, scores.positives, scores.negatives)
    wrong = mix(0.7, fit.positive_cdf, fit.negative_cdf)
    for ax, share, mixture in [(left, 0.7, wrong), (right, fit.share, fit.mixture_cdf)]:
        plots.pp_plot(ax, mixture, fit.batch_cdf)
        area = pp_area(mixture, fit.batch_cdf)
        label(ax, 1, 0, f"mixing {share:.0%}: area {area:.3f}", INK, "right bottom")
    return "This batch is 30% positive. A wrong mixture bows away from the diagonal, and the best hugs it."


def _values(results: Results, what: str) -> ByMethod:
    """Means over the tasks. The axes left are repeat, P, N, prevalence."""
    return {method: results.measure(f"SVM {method}", what).mean(axis=0) for method in PAPER}


def _top(values: ByMethod) -> float:
    """The top of an axis that holds all these values, with room for names above them."""
    return 1.15 * max(found.max() for found in values.values())


def _side_by_side(
    axes: Sequence[Axes], titles: list[str], x: Scale, y: Scale, at: ArrayLike, values: ByMethod
) -> None:
    """A plot for each title. The axes of each method's values are repeat, plot, place in `at`."""
    for column, (ax, title) in enumerate(zip(axes, titles, strict=True)):
        frame(ax, title, x, y._replace(name="") if column else y)
        for method, found in values.items():
            plots.mean_and_range(ax, at, found[:, column], method)
    key(axes[0], values)


def _figure_5(results: Results, *axes: Axes) -> str:
    values = {method: found[..., AT[0.2]] for method, found in _values(results, "estimate").items()}
    x = Scale("negatives N", 80, 1250, ticks=(100, 1000), log=True)
    y = Scale("mean estimate", 0, max(_top(values), 0.4), "{x:.0%}", (0, 0.1, 0.2, 0.3))
    _side_by_side(axes, [f"P = {P}" for P in results.Ps], x, y, results.Ns, values)
    for ax in axes:
        marks.rule(ax, y=0.2, colour=INK)
    ours = ", ".join(f"{method} {found[:, 0].mean():.1%}" for method, found in values.items())
    return f"Figure 5: estimates of a true 20%. Their means at P = {results.Ps[0]} are {ours}."


def _figure_6(results: Results, ax: Axes) -> str:
    errors = _values(results, "absolute error")
    by_N_and_P = {method: found.mean(axis=(0, 3)).T for method, found in errors.items()}
    top = max(100 * _top(by_N_and_P), 30)
    x = Scale("training positives P", 8, 230, ticks=results.Ps, log=True)
    y = Scale.points("absolute error", 0, top, range(0, int(top) + 1, 10))
    frame(ax, "Figure 6: absolute error over all prevalences", x, y)
    for method, found in by_N_and_P.items():
        plots.mean_and_range(ax, results.Ps, found, method)
    name_ends(ax, 9.4, {method: found[:, 0].mean() for method, found in by_N_and_P.items()}, "right center")
    beside = 1.05 * np.array(list(REPORTED_MM_ERRORS))  # so that the stars hide none of our points
    marks.dots(ax, beside, list(REPORTED_MM_ERRORS.values()), INK, "*", 12)
    constant = abs(PREVALENCES - 0.5).mean()
    marks.rule(ax, y=constant, dashes=":")
    label(ax, x.high, constant, "always saying 50%", GREY, "right bottom")
    corner(ax, "right top", "★ the paper's MM")
    ours = dict(zip(results.Ps, 100 * by_N_and_P["MM"].mean(axis=0), strict=True))
    return (
        f"At P = 10, 50 and 200, our MM is off by {ours[10]:.1f}, {ours[50]:.1f} and {ours[200]:.1f} points, "
        "and the paper's by about 6, 2 and 2. Bands span the four numbers of training negatives."
    )


def _figure_7(results: Results, *axes: Axes) -> str:
    values = {method: found[:, ::2, 0] for method, found in _values(results, "estimate").items()}
    titles = [f"P = {P}" for P in results.Ps[::2]]
    _side_by_side(axes, titles, TRUTH, Scale.percent("estimate"), PREVALENCES, values)
    for ax in axes:
        marks.diagonal(ax)
    bias = _values(results, "error")["MM"][:, 0, 0].mean()
    return f"Figure 7, with N = 100. At P = 10, our MM's mean bias is {100 * bias:+.1f} points."


def _figure_8(results: Results, *axes: Axes) -> str:
    errors = _values(results, "absolute error")
    values = {method: errors[method][:, results.Ps.index(50)] for method in ("AC", "MM")}
    top = 100 * _top(values)
    y = Scale.points("absolute error", 0, top, range(0, int(top) + 1, 5))
    _side_by_side(axes, [f"N = {N}" for N in results.Ns], TRUTH, y, PREVALENCES, values)
    ac, mm = (100 * found.mean(axis=(0, 1)) for found in values.values())
    both = [f"AC {ac[AT[p]]:.1f} and MM {mm[AT[p]]:.1f} at a true {p:.0%}" for p in (0.05, 0.9)]
    return f"Figure 8, with P = 50. Points off: {'; '.join(both)}."


def _figure_9(results: Results, left: Axes, right: Axes) -> str:
    losses = {name: results.measure(name, "cross-entropy").mean() for name in results.estimates}
    lesions = {name: losses[name] for name in (*LESIONS, "NBM MM") if name in losses}
    best_first = sorted(losses, key=losses.__getitem__)
    others = {name: losses[name] for name in best_first if name.endswith((" AC", " CC"))}
    scale = Scale("cross-entropy (bits, log scale)", min(losses.values()) / 2, 30, log=True, ticks=(0.1, 1))
    marks.ranking(left, "Figure 9: MM, in the paper's order", scale, lesions, "{:.3f}", rows=12)
    marks.ranking(right, "AC and CC, with each learner", scale, others, "{:.3f}", rows=12)
    marks.rule(left, losses["SVM MM"])
    better = [name for name, value in lesions.items() if value < losses["SVM MM"]]
    return f"Of the changes to MM, {', '.join(better) or 'none'} beat the unchanged one, on the top bar."


_FIGURES: dict[int, tuple[Callable[..., str], int]] = {  # how to draw each, and on how many axes
    1: (_figure_1, 1),
    2: (_figure_2, 2),
    3: (_figure_3, 2),
    5: (_figure_5, 5),
    6: (_figure_6, 1),
    7: (_figure_7, 3),
    8: (_figure_8, 4),
    9: (_figure_9, 2),
}


def forman_figure(number: int, results: Results | None = None, *, task: TaskOrName = "acq") -> Panel:
    """Figure 1, 2, 3 or 5 to 9. 2 and 3 show `task`; the last five `results`, by default the stored run."""
    if number not in _FIGURES:
        raise ValueError("Choose Figure 1, 2, 3, 5, 6, 7, 8 or 9. Figure 4 is the procedure: see lesson 04.")
    draw, columns = _FIGURES[number]
    if number in (2, 3):
        draw = partial(draw, as_task(task))
    if number >= 5:
        results = results or stored_results()
        if (*results.Ps, *results.Ns) != (*TRAINING_P, *TRAINING_N):
            raise ValueError("The figures need the paper's whole grid. For a part of it, use forman_results.")
        draw = partial(draw, results)
    return course_panel(f"forman-figure-{number}", draw, widths=[1] * columns)
