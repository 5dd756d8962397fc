"""Compare two answers, and write one briefly."""

from typing import Any

import numpy as np

TOLERANCE = 1e-4
MOST_CHARACTERS = 200


def as_numbers(value: Any) -> np.ndarray | None:
    """The value as an array of floats, if it is a number or a regular collection of them."""
    try:
        array = np.asarray(value)
        if array.dtype == object and not any(isinstance(item, str | None) for item in array.flat):
            return array.astype(float)  # fractions, say
    except (TypeError, ValueError, OverflowError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def same(got: Any, wanted: Any) -> bool:
    numbers = as_numbers(wanted)
    if numbers is not None:
        hers = as_numbers(got)
        if hers is None or hers.shape != numbers.shape:
            return False
        return np.allclose(hers, numbers, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)
    if isinstance(wanted, dict):
        has_the_keys = isinstance(got, dict) and got.keys() == wanted.keys()
        return has_the_keys and all(same(got[key], wanted[key]) for key in wanted)
    if isinstance(wanted, tuple | list | np.ndarray):
        is_collection = isinstance(got, tuple | list) or (isinstance(got, np.ndarray) and got.ndim > 0)
        return is_collection and len(got) == len(wanted) and all(map(same, got, wanted))
    return not isinstance(got, np.ndarray) and (got == wanted) in (True, np.True_)


def brief(value: Any) -> str:
    """Text keeps its quotation marks, so that "1" cannot be taken for 1."""
    if isinstance(value, tuple | list):
        brackets = "({})" if isinstance(value, tuple) else "[{}]"
        text = brackets.format(", ".join(map(brief, value)))
    elif isinstance(value, str):
        text = repr(str(value))
    elif isinstance(value, float):
        text = f"{value:.6g}"
    elif isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, threshold=16, suppress_small=True, separator=", ")
    else:
        text = str(value)
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"


def named(names: list[str], inputs: tuple) -> str:
    return ", ".join(f"{name} = {brief(value)}" for name, value in zip(names, inputs, strict=False))
