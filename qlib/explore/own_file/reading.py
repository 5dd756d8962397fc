"""From two sheets and the choices made for them to the items, labels, groups and clusters of a count."""

from typing import NamedTuple

import numpy as np

from qlib._checks.arrays import Array, warn
from qlib.data.tables import Sheet
from qlib.data.tables.items import ALL_NUMBERS, holds_numbers, kind_of, measurements, read_measurements
from qlib.data.tables.periods import periods
from qlib.learners.verdicts import fold, meaning, numbers_in

OTHERS = "another label"
COULD_BE_EITHER = "with a missing value, which could be of either class"
LABELLED, TO_COUNT = "Labelled file", "File to count"


class Source(NamedTuple):
    sheet: Sheet
    column: str  # that is read
    group: str | None
    cluster: str | None


class Question(NamedTuple):
    known: Source
    new: Source
    label: str
    positive: tuple[str, ...]
    no_label: tuple[str, ...]
    low_scores: bool  # go with the counted label, as when a score for quality counts the failures
    period: str
    sampling: str | None
    doubts: tuple[str, ...]  # about a sample that the kit drew

    @property
    def counted(self) -> str:
        return " or ".join(self.positive)

    @property
    def is_one_file(self) -> bool:
        return self.known.sheet is self.new.sheet


class Items(NamedTuple):
    values: Array
    groups: list[str] | None
    clusters: list[str] | None


class Inputs(NamedTuple):
    kind: str  # "texts", "verdicts", "scores" or "measurements"
    columns: list[str]  # of the labelled file, that were read
    known: Items
    labels: list[str]
    new: Items


def _note(file: str, *notes: str) -> None:
    for note in notes:
        warn(f"{file}: {note}")


def _check_same_kind(kind: str, new: Sheet, column: str) -> None:
    other = kind_of(new, column)
    are_precomputed = {kind, other} <= {"scores", "verdicts"}
    are_short_texts = (kind, other) == ("texts", "verdicts") and not holds_numbers(new, column)
    if kind != other and not are_precomputed and not are_short_texts:
        raise ValueError(
            f"{new.name}: {column!r} holds {other}, but the labelled file's column holds {kind}. "
            "Choose columns of the same kind under Read."
        )


def _values(source: Source, columns: list[str], low_scores: bool) -> tuple[Array, Array]:
    """What the classifier is given for each row, and which rows lack their text or a measurement."""
    if source.column == ALL_NUMBERS:
        table = np.column_stack([read_measurements(source.sheet, name) for name in columns])
        return table, np.isnan(table).any(axis=1)
    cells = np.array(source.sheet.cells(source.column), dtype=object)
    if low_scores:
        numbers = numbers_in(cells)
        cells = np.where(np.isnan(numbers), cells, -numbers)
    return cells, source.sheet.lacks_a_text(source.column)


def _items(source: Source, values: Array, rows: Array, file: str) -> Items:
    ids = source.sheet.picked(source.cluster, rows)
    clusters = ids and [
        fold(cell) or f"{file}, row {n}" for n, cell in enumerate(ids)
    ]  # a blank stands alone
    return Items(values[rows], source.sheet.picked(source.group, rows), clusters)


def _with_periods(known: Items, new: Items, question: Question) -> tuple[Items, Items]:
    """The two files' groups are read as one column, so that they are spelt alike."""
    if new.groups is None:
        return known._replace(groups=None), new
    both = periods(new.groups + (known.groups or []), question.period, str(question.new.group))
    size = len(new.groups)
    return known._replace(groups=both[size:] or None), new._replace(groups=both[:size])


def _merged(cells: Array, classes: dict[str, str]) -> Array:
    return np.array([classes.get(meaning(cell), cell) for cell in cells], dtype=object)


def read(question: Question) -> Inputs:
    """From one file, `new` holds the rows with no label."""
    known, new = question.known, question.new
    labels = np.array(known.sheet.labels(question.label, question.no_label), dtype=object)
    has_label, names = labels != "", set(labels) - {""}
    kind = kind_of(known.sheet, known.column)
    _check_same_kind(kind, new.sheet, new.column)
    columns = measurements(known.sheet, question.label) if kind == "measurements" else [known.column]
    known_values, known_lacks = _values(known, columns, question.low_scores)
    new_values, new_lacks = _values(new, columns, question.low_scores)

    _note(LABELLED, *known.sheet.notes, *known.sheet.check_labels(known.column, question.label, names))
    _note(LABELLED, *question.doubts)
    to_count = ~has_label
    if not question.is_one_file:
        to_count = np.ones_like(new_lacks)
        _note(LABELLED, *known.sheet.note_on("left out for having no label", ~has_label))
        _note(TO_COUNT, *new.sheet.notes)
    _note(LABELLED, *known.sheet.note_on(f"left out for having no {kind}", has_label & known_lacks))
    to_learn_from = has_label & ~known_lacks
    if kind == "measurements":
        _note(TO_COUNT, *new.sheet.note_on(COULD_BE_EITHER, to_count & new_lacks))
    else:
        _note(TO_COUNT, *new.sheet.note_on("left out for having no text", to_count & new_lacks))
        to_count &= ~new_lacks

    if len(names) > 2:  # merge the labels that she counts, and the rest; and a judge's that names them
        classes = {meaning(name): question.counted if name in question.positive else OTHERS for name in names}
        labels = _merged(labels, classes)
        if kind == "verdicts" or (
            kind == "scores" and set(map(meaning, known_values[to_learn_from])) <= {"", *classes}
        ):
            known_values, new_values = _merged(known_values, classes), _merged(new_values, classes)
    labelled = _items(known, known_values, to_learn_from, LABELLED)
    labelled, batch = _with_periods(labelled, _items(new, new_values, to_count, TO_COUNT), question)
    return Inputs(kind, columns, labelled, labels[to_learn_from].tolist(), batch)
