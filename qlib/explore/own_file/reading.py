"""From two sheets and the choices made for them to the items, labels, groups and clusters of a count."""

from typing import NamedTuple

import numpy as np

from qlib._checks.arrays import Array, warn
from qlib.data.tables import Sheet
from qlib.data.tables.items import holds_numbers, kind_of, measurements, read_measurements
from qlib.data.tables.names import Cells, Column, Names, Notes
from qlib.data.tables.periods import periods
from qlib.learners.verdicts import fold, meaning, numbers_in
from qlib.quantifier.default import Sampling

LABELLED = "Labelled file"
TO_COUNT = "File to count"


class Source(NamedTuple):
    sheet: Sheet
    column: str  # that is read
    group: Column
    cluster: Column


class Question(NamedTuple):
    known: Source
    new: Source
    label: str
    positive: tuple[str, ...]
    no_label: tuple[str, ...]
    low_scores: bool  # go with the counted label, as when a score for quality counts the failures
    period: str
    sampling: Sampling
    doubts: tuple[str, ...]  # about a sample that the kit drew

    @property
    def counted(self) -> str:
        return " or ".join(self.positive)

    @property
    def is_one_file(self) -> bool:
        return self.known.sheet is self.new.sheet


class Items(NamedTuple):
    values: Array
    groups: Cells | None
    clusters: Cells | None


class Inputs(NamedTuple):
    kind: str  # "texts", "verdicts", "scores" or "measurements"
    columns: Names  # of the labelled file, that were read
    known: Items
    labels: Array
    new: Items


def _note(file: str, notes: Notes) -> None:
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


def _items(
    source: Source, rows: Array, file: str, columns: Names, kind: str, low_scores: bool
) -> tuple[Items, Array]:
    """Also marks the rows that were kept. One with no text is no document, but one with no verdict stays."""
    sheet = source.sheet
    if kind == "measurements":
        values = np.column_stack([read_measurements(sheet, name) for name in columns])
        is_lacking = np.isnan(values).any(axis=1)
    else:
        values = np.array(sheet.cells(source.column), object)
        is_lacking = sheet.lacks_a_text(source.column)
    if low_scores and kind != "texts":
        numbers = numbers_in(values)
        values = np.where(np.isnan(numbers), values, -numbers)
    if kind == "measurements" and file == TO_COUNT:
        _note(file, sheet.note_on("with a missing value, which could be of either class", rows & is_lacking))
    else:
        _note(file, sheet.note_on(f"left out for having no {kind}", rows & is_lacking))
        rows = rows & ~is_lacking
    ids = sheet.picked(source.cluster, rows)
    clusters = ids and [fold(cell) or f"{file}, row {n}" for n, cell in enumerate(ids)]  # a blank is alone
    return Items(values[rows], sheet.picked(source.group, rows), clusters), rows


def _with_periods(known: Items, new: Items, question: Question) -> tuple[Items, Items]:
    """The two files' groups are read as one column, so that they are spelt alike."""
    if new.groups is None:
        return known._replace(groups=None), new
    both = periods(new.groups + (known.groups or []), question.period, str(question.new.group))
    size = len(new.groups)
    return known._replace(groups=both[size:] or None), new._replace(groups=both[:size])


def _with_answered_labels(inputs: Inputs, question: Question) -> Inputs:
    """Merge the labels that she counts, and number the rest. A judge that names them is renamed alike."""
    kind, columns, known, labels, new = inputs
    merged = {meaning(name): f"other label {number}" for number, name in enumerate(sorted(set(labels)))}
    merged |= dict.fromkeys(map(meaning, question.positive), question.counted)

    def merge(cells: Array) -> Array:
        return np.array([merged.get(meaning(cell), cell) for cell in cells], dtype=object)

    if kind == "verdicts" or (kind == "scores" and set(map(meaning, known.values)) <= {"", *merged}):
        known = known._replace(values=merge(known.values))
        new = new._replace(values=merge(new.values))
    return Inputs(kind, columns, known, merge(labels), new)


def read(question: Question) -> Inputs:
    """From one file, `new` holds the rows with no label."""
    known, new = question.known, question.new
    labels = np.array(known.sheet.labels(question.label, question.no_label), dtype=object)
    has_label = labels != ""
    classes = set(labels) - {""}
    kind = kind_of(known.sheet, known.column)
    _check_same_kind(kind, new.sheet, new.column)
    notes = known.sheet.check_labels(known.column, question.label, classes)
    _note(LABELLED, [*known.sheet.notes, *notes, *question.doubts])
    to_count = ~has_label
    if not question.is_one_file:
        to_count = np.ones(len(new.sheet.lines), dtype=bool)
        _note(LABELLED, known.sheet.note_on("left out for having no label", ~has_label))
        _note(TO_COUNT, new.sheet.notes)

    columns = measurements(known.sheet, question.label) if kind == "measurements" else [known.column]
    labelled, kept = _items(known, has_label, LABELLED, columns, kind, question.low_scores)
    batch, _ = _items(new, to_count, TO_COUNT, columns, kind, question.low_scores)
    labelled, batch = _with_periods(labelled, batch, question)
    inputs = Inputs(kind, columns, labelled, labels[kept], batch)
    return _with_answered_labels(inputs, question) if len(classes) > 2 else inputs
