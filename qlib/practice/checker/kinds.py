"""Explain an answer that is not even the right kind of thing."""

import inspect
from collections.abc import Iterator

from qlib.practice.checker.running import Trial
from qlib.practice.checker.values import as_numbers, same


def wrong_kind(miss: Trial) -> Iterator[str]:
    got = miss.got
    parts = got if isinstance(got, tuple | list) else [got]
    if got is None:
        yield "For some inputs your function gives nothing back. Does every branch of an `if` return?"
    if any(map(callable, parts)):
        yield "You return a function, not its result. Add the brackets that call it, as in scores.mean()."
    if inspect.isgenerator(got):
        yield "You return a generator. Put square brackets round it, to make a list."
    wanted = as_numbers(miss.wanted)
    if wanted is None:
        return
    if any(isinstance(part, str) for part in parts):
        yield "You return text, where only numbers are wanted. Return each number as it is, with no words."
    hers = as_numbers(got)
    if hers is None or hers.shape == wanted.shape:
        return
    if wanted.ndim == 0 and isinstance(got, tuple):
        yield "You return several values, where one number is wanted. Is there a stray comma?"
    elif wanted.ndim == 0 and hers.size == 1:
        yield "You return a list or array that holds one number. Return the number itself."
    elif wanted.ndim == 0:
        yield "You return an array, where one number is wanted: is a sum or mean missing?"
    elif hers.size == 1 and isinstance(miss.wanted, tuple):
        yield f"You return one number, where {len(wanted)} are wanted. Put commas between them: return a, b."
    elif hers.size == 1 and same(hers.item(), wanted.flat[0]):
        yield f"You return only the first of {wanted.size} numbers. Is a return inside a loop?"
    elif hers.size == wanted.size:
        yield "You have the right number of values, but not grouped as ours are."
    elif hers.ndim > wanted.ndim:
        yield "You return arrays, where single numbers are wanted: is a sum or mean missing?"
    else:
        yield f"We want {wanted.size} numbers, and you return {hers.size}."
