"""What `explain` says, in words that need no lesson."""

from collections.abc import Iterable

from qlib._checks.arrays import first_few
from qlib.quantifier.default import SAMPLINGS, Sampling
from qlib.quantify.estimate import Range, Ranges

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
    "based on all the labelled rows, and the interval allows for either the classifier's error rates or "
    "the meaning of a score to have changed"
)


def how(method: str, sampling: Sampling, borrowing: list, groups: int) -> str:
    if method != "auto" and (method, borrowing) != ("PPI", [None]):
        assumed = ASSUMED.get(method, "only the prevalence changes")
        return f"{method}, as you asked, which assumes that {assumed}."
    if len(borrowing) == groups:
        return f"The count is {BORROWED}."
    said = BY_SAMPLING[sampling]
    if borrowing:
        said += f" With too few labels in {first_few(borrowing)}, the count there is {BORROWED}."
    return said


def in_percent(found: Iterable[float]) -> str:
    """An estimate and its interval."""
    return "{:.0%} ({:.0%} to {:.0%})".format(*found)


def signed_points(change: float) -> str:
    decimals = int(0 < abs(change) <= 0.005)  # an end that leaves out 0 must not be shown as 0
    return f"{100 * change:+.{decimals}f}".replace("-", "−")


def _in_words(found: Range, names: list) -> str:
    if len(names) == 1:
        return in_percent(found)
    return first_few(f"{name} {in_percent(its)}" for name, *its in zip(names, *found, strict=True))


def side_by_side(answers: Ranges, names: list) -> str:
    each = [f"{SAMPLINGS[sampling]}, {_in_words(found, names)}" for sampling, found in answers.items()]
    return (
        f"If the labelled rows were picked from these items {'; if '.join(each)}. "
        "Saying which narrows the interval: sampling='random', 'by class' or 'by score'."
    )
