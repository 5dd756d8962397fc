"""What `explain` says, in words that need no lesson."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qlib.quantifier.default import SAMPLINGS
from qlib.quantify.estimate import Range

ASSUMED = {
    "CC": "the two kinds of error cancel",
    "PCC": "a score means what it always did",
    "PPI": "the labels are a random sample of what is counted",
}
BY_SAMPLING = {
    "random": "The labelled rows were picked at random, so their own share is the answer, and the classifier "
    "makes it more precise.",
    "by class": "The labelled rows were picked by class, so the count is corrected by the classifier's error "
    "rates on them.",
    "by score": "The labelled rows were picked by score, so they say what each score is worth, and that is "
    "averaged over all the rows.",
    None: "You have not said how the labelled rows were picked, so the interval allows for every way.",
}
BORROWED = (
    "corrected by the classifier's error rates on all the labelled rows, and the interval allows for "
    "either those rates or the meaning of a score to have changed"
)


def listed(names: Sequence[Any]) -> str:
    shown = ", ".join(str(name) for name in names[:6])
    return shown if len(names) <= 6 else f"{shown} and {len(names) - 6} more"


def how(method: str, sampling: str | None, borrowing: list[Any], groups: int) -> list[str]:
    if method != "auto" and (method, borrowing) != ("PPI", [None]):
        assumed = ASSUMED.get(method, "only the prevalence changes")
        return [f"{method}, as you asked, which assumes that {assumed}."]
    if len(borrowing) == groups:
        return [f"The count is {BORROWED}."]
    if borrowing:
        return [
            BY_SAMPLING[sampling],
            f"With too few labels in {listed(borrowing)}, the count there is {BORROWED}.",
        ]
    return [BY_SAMPLING[sampling]]


def _in_words(found: Range, names: list[Any]) -> str:
    shares = [f"{share:.0%} ({low:.0%} to {high:.0%})" for share, low, high in np.column_stack(found)]
    if len(names) == 1:
        return shares[0]
    return listed([f"{name} {share}" for name, share in zip(names, shares, strict=True)])


def side_by_side(answers: dict[str, Range], names: list[Any]) -> str:
    each = [f"{SAMPLINGS[sampling]}, {_in_words(found, names)}" for sampling, found in answers.items()]
    return (
        f"If the labelled rows were picked from these items {'; if '.join(each)}. "
        "Saying which narrows the interval: sampling='random', 'by class' or 'by score'."
    )
