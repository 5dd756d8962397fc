"""Reading a `Quantifier`'s items, labels and groups, in whatever container they come."""

from collections.abc import Hashable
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
    """Each item's group or cluster id, as a plain Python value."""
    if isinstance(groups, str) or groups is None:
        raise ValueError(f"Give each item's {what}: pass the column itself, and not its name.")
    values = groups.to_pylist() if hasattr(groups, "to_pylist") else groups  # an Arrow array
    names = [name.item() if isinstance(name, np.number | np.str_ | np.bool_) else name for name in values]
    if len(names) != size:
        raise ValueError(f"Give one {what} for each item ({size} items, {len(names)} {what}s).")
    check_present(names, what)
    return names


def rows_of_each(groups: list[Hashable]) -> dict[Any, list[int]]:
    """Each group's rows, in the groups' sorted order."""
    rows: dict[Any, list[int]] = {}
    for row, group in enumerate(groups):
        rows.setdefault(group, []).append(row)
    return {group: rows[group] for group in sorted(rows, key=lambda name: (isinstance(name, str), name))}


def remember_columns(model: Any, X: Any) -> None:
    """Set scikit-learn's `n_features_in_` and `feature_names_in_`, where X has them."""
    for stale in ("n_features_in_", "feature_names_in_"):
        vars(model).pop(stale, None)
    shape = X.shape if hasattr(X, "shape") else np.asarray(X[:1], dtype=object).shape
    if len(shape) == 2:
        model.n_features_in_ = shape[1]
    if hasattr(X, "columns"):
        model.feature_names_in_ = np.array(list(X.columns), dtype=object)


def check_columns(model: Any, X: Any) -> None:
    fitted = list(getattr(model, "feature_names_in_", []))
    if len(fitted) > 1 and list(getattr(X, "columns", fitted)) != fitted:
        raise ValueError(f"X must have the columns that were fitted, in order: {fitted}.")
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2 and shape[1] != getattr(model, "n_features_in_", shape[1]):
        raise ValueError(
            f"X has {shape[1]} features, but Quantifier is expecting {model.n_features_in_} features "
            "as input. Pass the columns that were fitted."
        )


def _with_absent_classes(names: list[Any], positive: Any, score_columns: int) -> list[Any]:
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
) -> tuple[Array, Any, Array]:
    """The classes, the one to count (None for all of three or more), and `Labelled.codes`."""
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
    codes = classes.searchsorted(y) if positive is None else (y == positive).astype(int)
    return classes, positive, codes
