"""Finding items that are listed more than once.

An item whose copy stays in the training set is not really held out. It scores too well, and then the
classifier's error rates, and every correction made from them, are wrong.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse

from qlib._checks.arrays import Array, as_cells

_SHORTEST_COPY = 12  # characters. Many people write "thank you", and none of them is copying.


def _tidied(cell: Any) -> str:
    return " ".join(str(cell).casefold().split())


def _sparse_rows(X: Any) -> tuple[list[Hashable], float]:
    """A key for each row, and the chance that two rows have their nonzeros in the same columns."""
    X = csr_matrix(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    ends = zip(X.indptr[:-1], X.indptr[1:], strict=True)
    keys: list[Hashable] = [(X.indices[a:b].tobytes(), X.data[a:b].tobytes()) for a, b in ends]
    filled = np.unique(X.indices, return_counts=True)[1] / X.shape[0]
    return keys, np.prod(filled**2 + (1 - filled) ** 2)


def _table_rows(cells: Array) -> tuple[list[Hashable], float]:
    """A key for each row, and the chance that two rows would match if the columns were independent."""
    numbered = np.empty(cells.shape, dtype=np.int32)
    chance = 1.0
    for place, column in enumerate(cells.T):
        if column.dtype.kind not in "biuf":
            column = first_rows([_tidied(cell) for cell in column])
        _, numbered[:, place], counts = np.unique(column, return_inverse=True, return_counts=True)
        chance *= np.sum((counts / len(column)) ** 2)
    return [row.tobytes() for row in numbered], chance


def text_keys(X: Any) -> list[str]:
    """What each text shares with its copies: "" if it is too short to tell. Empty if X is not texts."""
    if issparse(X):
        return []
    cells = as_cells(X)
    if cells.shape[1] != 1 or not isinstance(cells.flat[0], str):
        return []
    return [text if len(text) >= _SHORTEST_COPY else "" for text in map(_tidied, cells.flat)]


def _keys(X: Any) -> list[Hashable]:
    """A key for each item. Copies share one."""
    if texts := text_keys(X):
        return [text or row for row, text in enumerate(texts)]
    keys, chance = _sparse_rows(X) if issparse(X) else _table_rows(as_cells(X))

    # In a table of a few ratings, different items often have equal rows. Those are no copies.
    pairs_found = sum(count * (count - 1) / 2 for count in Counter(keys).values())
    pairs_by_chance = chance * len(keys) * (len(keys) - 1) / 2
    if pairs_found < 20 * pairs_by_chance:
        return list(range(len(keys)))
    return keys


def first_rows(keys: Sequence[Hashable]) -> Array:
    """For each key, the position where it first appears. A key of None matches no other."""
    first: dict[Hashable, int] = {}
    return np.array([row if key is None else first.setdefault(key, row) for row, key in enumerate(keys)])


def originals(X: Any) -> Array:
    """For each item, the row of its first copy. Texts match whatever their case and spacing."""
    original = first_rows(_keys(X))
    listings = np.bincount(original)[original]  # how often each item is listed
    usual = np.median(listings[np.unique(original)])

    # A stock phrase or a blank row really is that common, and the batch will hold it too.
    is_stock = listings > max(5, 3 * usual)
    has_few_kinds = len(np.unique(original)) < min(20, len(original) / 5)
    return np.where(is_stock | has_few_kinds, np.arange(len(original)), original)
