"""The panels of lesson 05: Naive Bayes saturates."""

from collections import Counter
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

from qlib import naive_bayes
from qlib._checks.arrays import Array
from qlib.calibrate.curves import platt_scaling
from qlib.data.corpora import Task, synthetic_task
from qlib.experiments.bennett import fit_naive_bayes, log_odds_after
from qlib.experiments.sampling import ByClass
from qlib.explore import Panel, Reading, Scale, controls, corner, frame, label, marks
from qlib.explore.common import TaskOrName, as_task, course_panel, leave_for_text, task_choice
from qlib.explore.plots import calibration as plots
from qlib.explore.plots.posteriors import dots_for, posteriors
from qlib.explore.plots.word_evidence import story_so_far, weighted_words
from qlib.panels.style import GREEN, INK, NEGATIVE, PALE, POSITIVE

LENGTHS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 40, 60, 80, 100)
SURE = np.log(99)  # the log-odds of 99%
MOST_REPEATS = 5
MOST_ROWS = 8
LINES_PER_CLASS = 12
OPENING_STORY = 7838  # Rubbermaid's earnings
Words = int | str  # how many, or "all"


def n_words(count: Words) -> str:
    return "1 word" if count == 1 else f"{count} words"


def _chance(log_odds: float) -> str:
    p = naive_bayes.posterior(log_odds)
    if p > 0.999999:
        return "over 99.9999%"
    if p < 0.000001:
        return "under 0.0001%"
    return f"{p:.4%}" if abs(log_odds) > SURE else f"{p:.1%}"


def _how_sure(log_odds: Array, labels: Array) -> str:
    sure = abs(log_odds) > SURE
    if not sure.any():
        return "naive Bayes is 99% sure of no document."
    expected = naive_bayes.posterior(-abs(log_odds[sure])).sum()
    wrong = np.sum((log_odds[sure] > 0) != labels[sure])
    return (
        f"naive Bayes is at least 99% sure of {sure.sum():,} of {len(sure):,} documents ({sure.mean():.1%}). "
        f"By its own probabilities it expects {expected:.1f} mistakes among them, and it makes {wrong}."
    )


def _round_range(name: str, values: Array) -> Scale:
    """From one multiple of ten to another, holding the values and both edges of the unsure band."""
    low = min(np.nanmin(values), -SURE)
    high = max(np.nanmax(values), SURE)
    return Scale(name, 10 * np.floor(low / 10), 10 * np.ceil(high / 10))


def _unsure_band(ax: Axes, length: float) -> None:
    marks.band(ax, [0, length], -SURE, SURE, GREEN)
    corner(ax, "right bottom", "green band: 1% to 99%", GREEN)


def _draw_total(ax: Axes, places: Array, path: Array, read: int) -> None:
    """The whole path of the log-odds, dark as far as it has been read."""
    _unsure_band(ax, places[-1])
    marks.line(ax, places, path, PALE)
    marks.line(ax, places[: read + 1], path[: read + 1], INK, 3, gid="read")


def _stories(task: Task) -> dict[int, tuple[str, str]]:
    """Some test documents by row, each with its kind: positive, negative, or fooling naive Bayes."""
    log_odds = fit_naive_bayes(task).log_odds(task.counts)
    if task.texts is None:
        raise ValueError(f"{task.name} has no texts to read. Give own_task the texts themselves.")
    kinds = np.where(task.labels, "positive", "negative").astype(object)
    kinds[(abs(log_odds) > SURE) & ((log_odds > 0) != task.labels)] = "sure and wrong"
    rows = [row for kind in sorted(set(kinds)) for row in np.flatnonzero(~task.train & (kinds == kind))[:10]]
    texts = task.stories or {int(row): task.texts[row] for row in rows}
    return {row: (kinds[row], texts[row]) for row in sorted(texts, key=kinds.__getitem__, reverse=True)}


def read_a_story(task: TaskOrName = "earn") -> Panel:
    """A real document appears word by word, each with its weight, beside the running probability."""
    task = as_task(task)
    model = fit_naive_bayes(task)
    stories = _stories(task)
    words = {row: weighted_words(task, model.evidence, text) for row, (_, text) in stories.items()}

    def draw(ax: Axes, page: Axes, share: float, story: int) -> Reading:
        path = np.cumsum([model.prior, *(word.weight for word in words[story] if word.weight is not None)])
        length = len(path) - 1
        read = round(share * length)
        total = path[read]
        room = 0.15 * np.ptp(path)  # for the probability above the line, and the dot at its end
        y = _round_range("log-odds", np.array([path.min() - room / 3, max(path.max(), SURE) + room]))
        frame(ax, "The running total", Scale.percent("share of the story read"), y)
        leave_for_text(page)
        places = np.linspace(0, 1, len(path))
        _draw_total(ax, places, path, read)
        colour = POSITIVE if total > 0 else NEGATIVE
        marks.dots(ax, share, np.interp(share, places, path), colour, size=12)
        corner(ax, "left top", f"{task.name}: {_chance(total)}", colour, 17)
        truth = "positive" if task.labels[story] else "negative"
        sentence = (
            f"After {read} of the {length} words that count, the log-odds are {total:+.1f}, so the "
            f"probability of {task.name} is {_chance(total)}. This story is really {truth}."
        )
        return Reading(sentence, story_so_far(words[story], read), beside=True)

    choices = [(f"{kind}: {text[:48]}", row) for row, (kind, text) in stories.items()]
    story = controls.choice("Story", OPENING_STORY if OPENING_STORY in stories else choices[0][1], choices)
    panel = course_panel(
        "read-a-story", draw, share=controls.share("Story read", 0.7, step=0.02), story=story
    )
    return panel.drag_on(0, "share")


def _weights_in(task: Task, sentence: str) -> tuple[list[tuple[str, float]], list[str]]:
    """A row for each known word, with the last rows merged if they are too many; and the other words."""
    counts = Counter(weighted_words(task, fit_naive_bayes(task).evidence, sentence.lower()))
    rows = [(word.written, times * word.weight) for word, times in counts.items() if word.weight is not None]
    if len(rows) > MOST_ROWS:
        rest = rows[MOST_ROWS - 1 :]
        rows[MOST_ROWS - 1 :] = [(f"{len(rest)} more words", sum(weight for _, weight in rest))]
    return rows, [word.written for word in counts if word.weight is None]


def _draw_weights(ax: Axes, topic: str, words: list[str], weights: Array) -> None:
    reach = 1.05 * abs(weights).max(initial=1)
    rows = Scale("", max(len(words), 4) - 0.4, -0.6, ticks=())
    frame(ax, "Each word's weight", Scale(f"added to the log-odds of {topic[:12]}", -reach, reach), rows)
    marks.rule(ax, 0)
    for row, (word, weight) in enumerate(zip(words, weights, strict=True)):
        colour, side = (POSITIVE, "right") if weight > 0 else (NEGATIVE, "left")
        marks.line(ax, [0, weight], [row, row], colour, 14, solid_capstyle="butt", gid=word)
        label(ax, 0, row, f"{word[:14]} {weight:+.1f}", INK, f"{side} center")


def word_pushes(task: TaskOrName = "earn") -> Panel:
    """Type a sentence, and see what each word adds to the log-odds."""

    def draw(bars: Axes, running: Axes, sentence: str, repeats: int, task: TaskOrName) -> str:
        task = as_task(task)
        prior = fit_naive_bayes(task).prior
        rows, unknown = _weights_in(task, sentence)
        weights = np.array([weight for _, weight in rows])
        _draw_weights(bars, task.name, [word for word, _ in rows], weights)

        # The axes hold the most repeats, so that they stay still while the slider moves.
        path = np.cumsum([prior, *np.tile(weights, MOST_REPEATS)])
        times = np.linspace(0, MOST_REPEATS, len(path))
        read = repeats * len(weights)
        y = _round_range("log-odds", path)
        frame(running, "The running total", Scale("times the sentence is said", 0, MOST_REPEATS + 0.1), y)
        _draw_total(running, times, path, read)
        total = path[read]
        marks.dots(running, times[read], total, POSITIVE if total > 0 else NEGATIVE, size=12)
        said = f"The log-odds add up to {total:+.1f}, so the probability of {task.name} is {_chance(total)}."
        if unknown:
            said += f" Not in the vocabulary, so ignored: {', '.join(unknown[:8])[:120]}."
        return said

    typed = controls.text("Your sentence", "Net profit rose in the quarter despite weak oil exports")
    repeats = controls.slider("Times it is said", 1, 1, MOST_REPEATS)
    return course_panel("word-pushes", draw, sentence=typed, repeats=repeats, task=task_choice(task))


@lru_cache(maxsize=4)
def _paths(task: Task) -> ByClass:
    """Some positives' and negatives' log-odds: a column a document, a row for 0 words and each length."""
    odds = [log_odds_after(task, words) for words in (0, *LENGTHS)]
    grown = np.array([one.test for one in odds])
    read = np.array([one.test_lengths for one in odds])
    grown[1:][read[1:] == read[:-1]] = np.nan  # a line ends with its document

    def evenly_chosen(side: Array) -> Array:
        every = max(1, side.sum() // LINES_PER_CLASS)
        return grown[:, np.flatnonzero(side)[::every][:LINES_PER_CLASS]]

    labels = odds[0].test_labels
    return evenly_chosen(labels), evenly_chosen(~labels)


def saturation(task: TaskOrName = "earn") -> Panel:
    """Read more and more of each story: the log-odds fan out, and the posteriors pile up."""
    lengths = np.array((0, *LENGTHS))[:, None]

    def draw(fan: Axes, pile: Axes, words: int, task: TaskOrName) -> str:
        positives, negatives = _paths(as_task(task))
        y = _round_range("log-odds", np.hstack([positives, negatives]))
        frame(fan, "Each line is a document", Scale("words read", 0, 102), y)
        _unsure_band(fan, 102)
        now = LENGTHS.index(words) + 1
        for grown, colour, name in [(positives, POSITIVE, "positives"), (negatives, NEGATIVE, "negatives")]:
            marks.segments(fan, lengths[now:], grown[now:], colour, 1.5, alpha=0.3)
            marks.segments(fan, lengths[: now + 1], grown[: now + 1], colour, 2.2, gid=name)
        marks.line(fan, [words, words], [0.85 * y.low, y.high], INK, 1.3, linestyle="--")
        corner(fan, "right top", "positives", POSITIVE)
        label(fan, 0, 0.12, "negatives", NEGATIVE, "left bottom", relative=True)
        odds = log_odds_after(as_task(task), words)
        posteriors(pile, dots_for(odds.test), naive_bayes.posterior(odds.test), odds.test_labels)
        return f"After at most {n_words(words)}, {_how_sure(odds.test, odds.test_labels)}"

    return course_panel(
        "saturation", draw, words=controls.steps("Words read", 30, LENGTHS), task=task_choice(task)
    )


def repeated_words() -> Panel:
    """Made-up documents with truly independent words, each then said several times."""
    task = synthetic_task(0.4, length=40, size=6000, vocabulary=100)

    def draw(pile: Axes, diagram: Axes, words: int, repeats: int) -> str:
        odds = log_odds_after(task, words)
        prior = fit_naive_bayes(task).prior
        scores = prior + repeats * (odds.test - prior)
        labels = odds.test_labels
        stated = naive_bayes.posterior(scores)
        posteriors(pile, dots_for(labels), stated, labels)
        plots.reliability_diagram(diagram, "Do they come true?", stated, labels, "raw")
        said = f"Here {_how_sure(scores, labels)}"
        if np.sum((scores > 0) != labels) < 100:  # too few mistakes to fit a slope to
            return said
        return f"{said} The log-odds should be multiplied by {-platt_scaling(scores, labels).A:.2f}."

    words = controls.slider("Independent words", 5, 1, 40)
    repeats = controls.slider("Times each is said", 1, 1, 10)
    return course_panel("repeated-words", draw, words=words, repeats=repeats).offer("repeats")
