"""One reading of a label, a verdict or a written number, for the library and the file panel alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import filterfalse, islice
from typing import Any

import numpy as np

from qlib._checks.arrays import Array, is_missing, warn

YES, NO = "1", "0"
MOST_VERDICTS = 10
_SYNONYMS = {
    **dict.fromkeys(["true", "yes", "y", "pass", "passed"], YES),
    **dict.fromkeys(["false", "no", "n", "fail", "failed"], NO),
    "nan": "",
}
_WRAPPED = re.compile(r"""(["'`]|\*+)(\w.*)\1""")  # in quotes, or in Markdown's bold
_BETWEEN_LABELS = re.compile(r"[#|;,+\[\]]|/(?!a$)")
_MAY_MEAN_SKIPPED = re.compile(r"skip(ped)?|#?n/?a|null|unknown|unsure|\?|-?9{2,}")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)([.,]0+)?(e\+00)?")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})? ?%?", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def fold(text: str) -> str:
    """Without the differences of case and spacing that nobody means."""
    visible = unicodedata.normalize("NFKC", text.replace("\u200b", ""))
    return " ".join(visible.casefold().split())


def _without_stop(text: str) -> str:
    return text.rstrip(".! ") or text


@lru_cache(maxsize=1000)
def spelling(text: str) -> str:
    """`Pass.` and `"pass"` are spelt `pass`, and `1.0` is spelt `1`."""
    plain = _without_stop(fold(text))
    if wrapped := _WRAPPED.fullmatch(plain):
        plain = _without_stop(wrapped[2])
    whole_number = _WHOLE_NUMBER.fullmatch(plain)
    return whole_number[1] if whole_number else plain


def meaning(cell: object) -> str:
    """Equal for cells that say the same: YES for True, "yes" and "Pass.", and "" for every kind of blank."""
    spelt = "" if is_missing(cell) else spelling(str(cell))
    return _SYNONYMS.get(spelt, spelt)


def spelt_alike(labels: Sequence) -> list:
    """The labels, with each class in its commonest spelling."""
    commonest: dict = {}
    respelt = {}
    for label, _ in Counter(labels).most_common():
        respelt[label] = commonest.setdefault(meaning(label), label)
    return [respelt[label] for label in labels]


def plain_yes(names: Iterable) -> Any:
    """Of 0 and 1, -1 and 1, or two words such as no and yes, the second. Of other classes, None."""
    by_meaning = {meaning(name): name for name in names}
    return by_meaning[YES] if set(by_meaning) in ({YES, NO}, {YES, "-1"}) else None


def find_positive(names: Sequence, positive: Any) -> Any:
    """The class to count, as the labels spell it. It must be named, unless there is a plain yes."""
    if positive is None:
        positive = plain_yes(names)
    if positive is None:
        raise ValueError(f"Say which label to count, with positive= one of {list(names[:20])}.")
    for name in names:
        if meaning(name) == meaning(positive):
            return name
    raise ValueError(f"positive={positive!r} is not among the labels: {list(names[:20])}.")


def check_the_rest_mean_no(labels: Sequence, positive: Any) -> None:
    """Every label but `positive` is about to be read as "no". Speak up where it may mean something else."""
    sizes = Counter(map(meaning, labels))
    counted = meaning(positive)
    others = sorted(sizes.keys() - {counted})
    cure = "Pass True or False for each item, and leave out those that have no label."
    for other in others:
        if counted in map(meaning, _BETWEEN_LABELS.split(other)):
            raise ValueError(
                f"The label {other!r} seems to hold several, with {positive!r} among them. {cure}"
            )
    class_numbers = set(map(str, range(-1, len(sizes) + 1)))
    strays = [other for other in others if other not in class_numbers]
    if {YES, NO} <= sizes.keys() and counted in (YES, NO) and strays:
        raise ValueError(
            f"Beside yes and no, or 1 and 0, the labels hold {strays[:5]}, maybe for 'skipped'. {cure}"
        )
    rare = [other for other in others if sizes[other] < sizes[counted] / 5]
    doubtful = [*get_close_matches(counted, rare, cutoff=0.87), *filter(_MAY_MEAN_SKIPPED.fullmatch, others)]
    if doubtful and len(others) > 1:
        warn(
            f"The label {doubtful[0]!r} is counted as not {positive!r}. If it is a misspelling, mend it. "
            "If it means 'skipped', leave those items out."
        )


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_free_text(cells: Iterable[object]) -> bool:
    """Whether a column holds documents, and not numbers or a few short answers said again and again."""
    said = Counter(meaning(cell) for cell in islice(filterfalse(is_missing, cells), 2000))
    in_words = {kind: size for kind, size in said.items() if not is_number(kind)}
    if sum(in_words.values()) <= said.total() / 2:
        return False
    short_answers = [size for kind, size in said.most_common(MOST_VERDICTS) if len(kind) <= 30 and size > 1]
    return sum(short_answers) / said.total() < 2 / 3


def _number(text: str) -> float:
    if not is_number(text):
        return np.nan
    scale = 100 if text.endswith("%") else 1
    return float(text.rstrip(" %").replace(",", ".")) / scale


def numbers_in(cells: Array) -> Array:
    """Each cell's number, which may have a decimal comma or a percent sign. NaN where there is none."""
    try:
        return cells.astype(float)
    except (TypeError, ValueError):
        texts = [fold(str(cell)[:50]).replace("−", "-") for cell in cells]
    with_commas = [text for text in texts if "," in text and is_number(text)]
    if with_commas and all(map(_MAY_BE_THOUSANDS.fullmatch, with_commas)):
        raise ValueError(f"The comma in {with_commas[0]!r} could mark thousands or decimals. Use no commas.")
    return np.array([_number(text.removesuffix(".")) for text in texts])
