"""No learner at all: the items are already scores, from a model or a judge that never saw the labels.

What the column means is settled once, from the labelled items. A blank, or a verdict such as "error",
is a kind of its own. Where too few labels say what it is worth, its score is NaN.
"""

from collections import Counter
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from qlib._checks.arrays import Array, as_cells, as_scores, beats_chance
from qlib.learners.folds import Fitted
from qlib.learners.verdicts import MOST_VERDICTS, NO, YES, is_number, meaning, numbers_in, plain_yes

FEWEST_OF_A_KIND = 5  # labelled items, to say what a blank or a third verdict is worth
ONE_COLUMN = "Precomputed X must be one column of scores. Of predict_proba's, pass [:, 1]."
EACH_CLASS = (
    "For {} classes, precomputed X needs verdicts or a column of scores for each, in "
    "sorted order, and the same in every call. Or count one class, with positive=."
)


Worth = dict[str, float]  # of each verdict, by its meaning


class Column(NamedTuple):
    holds_scores: bool  # so that any number stands for itself
    worth: Worth

    def read(self, cells: Array) -> Array:
        scores = numbers_in(cells) if self.holds_scores else np.full(len(cells), np.nan)
        as_scores(np.where(np.isnan(scores), 0, scores), "X")  # refuses an infinite one
        is_verdict = np.isnan(scores)
        scores[is_verdict] = [self.worth.get(kind, np.nan) for kind in _meanings(cells[is_verdict])]
        return scores


def _meanings(cells: Array) -> Array:
    return np.array([meaning(cell) for cell in cells.tolist()], dtype=object)


def _refuse(cell: object) -> None:
    raise ValueError(
        "Precomputed X must hold numbers, or verdicts spelt like the labels, and of one kind in every call, "
        f"but holds {str(cell)[:40]!r}. Check the column. For texts, leave out 'precomputed'."
    )


def _as_classes(names: list, counted: Any) -> Worth:
    return {meaning(name): float(name == counted) for name in names}


def _first_reading(cells: Array, is_positive: Array, names: list, positive: Any) -> Column:
    """Does the column name classes, say yes and no, or hold scores?"""
    said = _meanings(cells)
    classes = _as_classes(names, positive)
    if plain_yes(names) is not None:  # of -1 and 0, whichever the judge uses is its no
        classes[NO if NO in said or "-1" not in said else "-1"] = 1 - classes[YES]
    numbers = {kind for kind in set(said) if is_number(kind)}
    named = sum(kind in classes for kind in said)
    are_yes_and_no = numbers in ({YES}, {NO}, {YES, NO})
    if are_yes_and_no and meaning(positive) not in (YES, NO, *said):  # flags for a class with another name
        return Column(False, classes | _flags(said, is_positive))
    are_whole = all(kind.lstrip("-").isdecimal() for kind in numbers)
    name_most = are_whole and len(names) > 2 and named > len(said) / 2  # a rare class may have no label
    are_mostly_words = sum(kind in numbers for kind in said) < named
    if numbers <= classes.keys() or name_most or are_mostly_words:
        return Column(False, classes)
    return Column(True, {})


def _flags(said: Array, is_positive: Array) -> Worth:
    """A yes flags the item, unless the labels plainly show that a no does, as "fail" may flag "bad"."""
    says_no = said == NO
    no_flags = beats_chance(1.0 * says_no[is_positive], 1.0 * says_no[~is_positive])
    return {YES: float(not no_flags), NO: float(no_flags)}


def _settle(cells: Array, is_positive: Array, names: list, positive: Any) -> Column:
    """Give each other common verdict its share of positives, on the scale of the two classes' scores."""
    column = _first_reading(cells, is_positive, names, positive)
    scores = column.read(cells)
    is_other = np.isnan(scores)
    others = _meanings(cells[is_other])
    sizes = Counter(others)
    # A judge may have words of its own, such as "safe" and "unsafe". Many words, or rare ones, are texts.
    if is_other.all() and (len(sizes) > MOST_VERDICTS or max(sizes.values()) < FEWEST_OF_A_KIND):
        _refuse(cells[0])
    low, high = _typical_scores(scores, is_positive) if column.holds_scores else (0, 1)
    for kind, size in sizes.items():
        if size >= FEWEST_OF_A_KIND:
            column.worth[kind] = low + (high - low) * is_positive[is_other][others == kind].mean()
    return column


def _typical_scores(scores: Array, is_positive: Array) -> tuple[float, float]:
    """The negatives' and the positives' median, which one wild score cannot move."""
    is_scored = ~np.isnan(scores)
    sides = scores[is_scored & ~is_positive], scores[is_scored & is_positive]
    negative, positive = (np.median(side if len(side) else scores[is_scored]) for side in sides)
    return negative, positive


def default_threshold(scores: Array, is_positive: Array) -> float:
    """The customary 0 for margins or 0.5 for probabilities, if that lies between the classes; else midway."""
    values = np.unique(scores[~np.isnan(scores)])
    if len(values) <= 2:
        return float(values.mean())
    low, high = sorted(_typical_scores(scores, is_positive))
    customary = 0.5 if values[0] >= 0 and values[-1] <= 1 else 0.0
    if low < customary < high:
        return customary
    below_the_top = values[-2:].mean()  # so that something is flagged, even if most scores tie at the top
    return float(min((low + high) / 2, below_the_top))


def _score(readers: list[Column], width: int, threshold: float, X: Any) -> Array:
    """Each counted class has a reader, and X has `width` columns. An item that one cannot read gets NaN."""
    cells = as_cells(X)
    if cells.shape[1] != width:
        raise ValueError(ONE_COLUMN if len(readers) == 1 else EACH_CLASS.format(len(readers)))
    columns = cycle(cells.T)  # one column of verdicts is read once for each class
    scores = np.column_stack([reader.read(next(columns)) for reader in readers]) - threshold
    is_unread = np.isnan(scores).any(axis=1)
    scores[is_unread] = np.nan

    # A judge may often fail in the same few ways. Many different unknown cells are the wrong column.
    unread = cells[is_unread, 0]
    if width == 1 and is_unread.mean() > 0.5 and len(set(_meanings(unread))) > MOST_VERDICTS:
        _refuse(unread[0])
    return scores[:, 0] if len(readers) == 1 else scores


def precomputed(
    X: Any, labels: Array, names: list, positive: Any, threshold: float | None
) -> tuple[Fitted, float]:
    """The scores less a threshold, so that a score above 0 is flagged; and that threshold."""
    if threshold is not None and not np.isfinite(threshold):
        raise ValueError(f"threshold={threshold} must be a finite number. Leave it out to have one chosen.")
    cells, *more_columns = as_cells(X).T
    width = 1
    if positive is not None:
        column = _settle(cells, labels == 1, names, positive)
        readers = [column]
        if threshold is None:
            scores = column.read(cells)
            are_on_a_scale = column.holds_scores or not np.isin(scores, (0, 1)).any()
            threshold = default_threshold(scores, labels == 1) if are_on_a_scale else 0.5
    elif not more_columns and np.isin(_meanings(cells), list(map(meaning, names))).mean() > 0.5:
        readers = [Column(False, _as_classes(names, counted)) for counted in names]
    else:
        readers = [Column(True, {})] * len(names)
        width = len(names)
    threshold = threshold or 0.0
    score = partial(_score, readers, width, threshold)
    return Fitted(score(X), score), threshold
