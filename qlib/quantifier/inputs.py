"""Reading a `Quantifier`'s items, labels and groups, in whatever container they come."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length

from qlib._checks.arrays import NO_LABELS, Array, check_present, warn
from qlib.learners.verdicts import NO, YES, check_the_rest_mean_no, find_positive, meaning, spelt_alike


def count_of(X: Any) -> int:
    return X.shape[0] if issparse(X) else len(X)


def as_items(X: Any) -> Any:
    if isinstance(X, str | bytes):
        raise ValueError("X is one string. Pass a list of texts, one for each item.")
    if issparse(X):
        X = X.tocsr()
    elif not hasattr(X, "shape"):
        X = np.asarray(X) if hasattr(X, "__array__") else list(X)
    if count_of(X) == 0:
        raise ValueError("X is empty: pass at least one item.")
    return X


def as_groups(groups: Any, size: int, what: str = "group") -> list[Hashable]:
    """Each item's group or cluster id, as a plain Python value. If none are given, each is None."""
    if groups is None:
        return [None] * size
    if isinstance(groups, str):
        raise ValueError(f"Give each item's {what}: pass the column itself, and not its name.")
    values = groups.to_pylist() if hasattr(groups, "to_pylist") else groups  # an Arrow array
    names = [name.item() if isinstance(name, np.number | np.str_ | np.bool_) else name for name in values]
    if len(names) != size:
        raise ValueError(f"Give one {what} for each item ({size} items, {len(names)} {what}s).")
    check_present(names, what)
    return names


as_ids = partial(as_groups, what="cluster id")


def _with_absent_classes(names: list, positive: Any, score_columns: int) -> list:
    """A rare class may have drawn no label. It still needs a name."""
    first = names[0]
    if score_columns > max(len(names), 2) and set(names) <= set(range(score_columns)):
        return list(range(score_columns))
    is_absent = positive is not None and meaning(positive) not in map(meaning, names)
    if is_absent and isinstance(positive, str) == isinstance(first, str):
        if len(names) > 1:
            warn(
                f"No label is {positive!r}, so its share is near 0. If it is misspelt, they are {names[:20]}."
            )
        return sorted([*names, positive])
    if len(names) == 1 and meaning(first) in (YES, NO, "-1"):
        return sorted([first, type(first)(0 if meaning(first) == YES else 1)])
    return names


def read_labels(
    X: Any, y: Any, positive: Any, may_lack_a_class: bool, score_columns: int
) -> tuple[Array, Any, Array, Array]:
    """The classes, the one to count (None for all of three or more), and `Items.codes` and `kinds`."""
    if y is None:
        raise ValueError(f"Quantifier requires y to be passed, but the target y is None. {NO_LABELS}")
    cells = np.asarray(y if hasattr(y, "__array__") else list(y), dtype=object)
    check_consistent_length(X, cells)
    cells = cells[:, 0] if cells.shape[1:] == (1,) else cells
    check_present(cells.tolist())
    y = np.array(spelt_alike(cells.tolist()))
    check_classification_targets(y)
    names = np.unique(y).tolist()

    if may_lack_a_class:
        names = _with_absent_classes(names, positive, score_columns)
    cure = "Label more or, if they are a random sample, say so with sampling='random'"
    if len(names) == 1 and not may_lack_a_class:
        raise ValueError(f"y holds one class only, {names[0]!r}. {cure}.")
    if positive is not None or len(names) <= 2:
        positive = find_positive(names, positive)
        check_the_rest_mean_no(y.tolist(), positive)
    counted = names if positive is None else [positive]
    lone = [name for name in counted if np.sum(y == name) < 2]
    if lone and not may_lack_a_class:
        raise ValueError(f"Each class needs at least 2 items, but {lone[:20]} have one. {cure}.")
    classes = np.array(names)
    kinds = classes.searchsorted(y)
    codes = kinds if positive is None else (y == positive).astype(int)
    return classes, positive, codes, kinds
