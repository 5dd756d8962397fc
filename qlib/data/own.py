"""Your own labelled data as a task for the panels: texts, a table of numbers, or one column of scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from scipy.sparse import csr_matrix, issparse
from scipy.special import logit

from qlib._checks.arrays import Array, Pair, beats_chance, label_list
from qlib.data.corpora import Task, fixed_split, text_task, two_classes
from qlib.learners.copies import originals
from qlib.learners.precomputed import precomputed
from qlib.learners.verdicts import is_free_text, numbers_in, spelt_alike

SUREST = 1e-6  # a stated 0 or 1 has infinite log-odds, so it is taken as this far from certain
BULK = 0.95  # the share of the scores that must fit on a panel's axis


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NumberTask(Task):
    """A task with no words: its `counts` and `vocabulary` are never set, and asking for them says why."""

    counts: csr_matrix = field(init=False)
    vocabulary: Array = field(init=False)

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("counts", "vocabulary"):
            raise ValueError(
                f"This needs the words of each document, but the task {self.name!r} was made from numbers. "
                "Give own_task the texts, or use a panel that works on scores, such as drift or prior_shift."
            )
        raise AttributeError(name)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableTask(NumberTask):
    """Measurements, on which a panel trains a classifier."""

    table: Array  # a row an item


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScoreTask(NumberTask):
    """The output of your own classifier, so there is nothing to train."""

    threshold: float  # in your units
    margins: Array  # flagged above 0, and stretched to the counting panels' axes
    log_odds: Array  # for the panels about probabilities

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; your threshold of {self.threshold:g} is drawn at 0>"


def own_task(X: Any, y: Any, positive: Any = None, threshold: float | None = None) -> Task:
    """Labelled data for any panel that takes a task. It needs 20 items of each class.

    `X` holds texts, a table of numbers, or one column of scores, probabilities or verdicts from a
    classifier that was not trained on these items. `positive` is the label in `y` to count.
    Scores are flagged above `threshold`, by default one between the classes. Copies of a text or row
    are kept once.
    """
    labels = label_list(y)
    cells = csr_matrix(X, dtype=float) if issparse(X) else _as_cells(X)
    if cells.shape[0] != len(labels):
        raise ValueError(f"Give one label for each item ({cells.shape[0]} items, {len(labels)} labels).")
    if cells.ndim == 1 and not is_free_text(cells):
        return _score_task(cells, labels, positive, threshold)
    if threshold is not None:
        raise ValueError("A threshold is for one column of scores. On other data, panels train their own.")
    kept = np.unique(originals(cells))  # an item whose copy was trained on would score too well
    cells = cells[kept]
    labels = [labels[row] for row in kept]
    if cells.ndim == 1:
        return text_task(cells, labels, positive)
    positive, is_positive = two_classes(labels, positive)
    if issparse(cells):
        return _count_task(str(positive), cells, is_positive)
    if np.all(cells == cells[0]):
        raise ValueError("Every row of X is the same, so there is nothing to learn from. Check the columns.")
    return TableTask(str(positive), is_positive, fixed_split(is_positive), table=cells)


def _as_cells(X: Any) -> Array:
    """One column, as it is; or a table of floats."""
    cells = np.asarray(list(X) if isinstance(X, Iterator) else X, dtype=object)
    if cells.ndim not in (1, 2) or cells.size == 0:
        raise ValueError(
            "X must be a list, array or data frame, with one text, score or row for each item, "
            f"but has shape {cells.shape}."
        )
    if cells.size == len(cells):
        return cells.ravel()
    table = np.column_stack([numbers_in(column) for column in cells.T])
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        heading = X.columns[column] if hasattr(X, "columns") else int(column)
        raise ValueError(
            f"Column {heading!r} holds {cells[row, column]!r:.40} at position {row}, which is no number. "
            "Pass a table of numbers only, or one column of texts."
        )
    return table


def _count_task(name: str, counts: csr_matrix, labels: Array) -> Task:
    if not np.all((counts.data >= 0) & (counts.data % 1 == 0)):
        raise ValueError("A sparse X must hold whole word counts. For other numbers, pass X.toarray().")
    counts.sum_duplicates()
    counts.eliminate_zeros()
    column_numbers = np.char.zfill(np.arange(counts.shape[1]).astype(str), 9)
    return Task(name, counts, labels, fixed_split(labels), column_numbers)


def _score_task(cells: Array, y: list, positive: Any, threshold: float | None) -> ScoreTask:
    """The column is read, and its threshold chosen, just as `Quantifier("precomputed")` does it."""
    positive, labels = two_classes(y, positive)
    names = list(set(spelt_alike(np.asarray(y).tolist())))
    scores = precomputed(cells, labels, names, positive, 0)[0].held_out
    if np.isnan(scores).any():
        row = np.argmax(np.isnan(scores))
        raise ValueError(f"The score at position {row} is {cells[row]!r:.40}: mend it or leave it out.")

    if threshold is None:
        _, threshold = precomputed(cells, labels, names, positive, None)
    lowest, highest = scores.min(), scores.max()
    if not lowest <= threshold < highest:
        raise ValueError(
            f"A threshold of {threshold:g} flags everything or nothing: "
            f"the scores run from {lowest:g} to {highest:g}. Check the column, or choose one between."
        )
    if beats_chance(scores[~labels], scores[labels]):
        raise ValueError(
            f"Items labelled {positive!r} score lower than the others. Check positive=, or pass -X, or 1 - X "
            "for probabilities."
        )
    margins, log_odds = _on_the_panels_scales(scores, threshold)
    train = fixed_split(labels)
    return ScoreTask(str(positive), labels, train, threshold=threshold, margins=margins, log_odds=log_odds)


def _on_the_panels_scales(scores: Array, threshold: float) -> Pair:
    """Margins and log-odds. Neither changes the order of the scores."""
    if len(np.unique(scores)) == 2:
        verdicts = np.where(scores > threshold, 1.0, -1.0)
        return verdicts, 4 * verdicts
    if scores.min() >= 0 and scores.max() <= 1:
        log_odds = logit(scores.clip(SUREST, 1 - SUREST))
        cut = logit(np.clip(threshold, SUREST, 1 - SUREST))
        return _stretched(log_odds - cut), log_odds
    margins = _stretched(scores - threshold)
    could_be_log_odds = threshold == 0 and 1 <= np.quantile(abs(scores), BULK) <= 500
    return margins, scores if could_be_log_odds else 2 * margins


def _stretched(distances: Array) -> Array:
    """Scale each side of 0 so that its bulk reaches 2. One scale for both would crush the shorter side."""
    margins = np.zeros(len(distances))
    for side in (distances > 0, distances < 0):
        if side.any():
            margins[side] = 2 * distances[side] / np.quantile(abs(distances[side]), BULK)
    return margins
