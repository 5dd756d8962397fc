"""From two sheets and the choices made for them to the items, labels, groups and clusters of a count."""

from typing import Any, NamedTuple

import numpy as np

from qlib._checks.arrays import Array, beats_chance, warn
from qlib.data.tables import Sheet
from qlib.data.tables.items import holds_numbers, kind_of, measurements, read_measurements
from qlib.data.tables.periods import periods
from qlib.learners.precomputed import precomputed
from qlib.learners.verdicts import fold, meaning, numbers_in

OTHERS = "another label"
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
    labels: Array
    new: Items


def _note(file: str, notes: Any) -> None:
    for note in notes:
        warn(f"{file}: {note}")


def _items(source: Source, columns: list[str], kind: str, rows: Array, file: str) -> tuple[Items, Array]:
    """Also marks the rows that were kept. One with no text is no document, but one with no verdict stays."""
    sheet = source.sheet
    if kind == "measurements":
        values = np.column_stack([read_measurements(sheet, name) for name in columns])
        is_lacking = np.isnan(values).any(axis=1)
    else:
        values = np.array(sheet.cells(source.column), dtype=object)
        is_lacking = (values == "") & (kind == "texts")
        if not any(values):
            raise ValueError(
                f"{sheet.name}: the column {source.column!r} is empty. Choose another under Read."
            )
    if kind == "measurements" and file == TO_COUNT:
        _note(file, sheet.note_on("with a missing value, which could be of either class", rows & is_lacking))
    else:
        _note(file, sheet.note_on(f"left out for having no {kind}", rows & is_lacking))
        rows = rows & ~is_lacking

    def cells(column: str) -> list[str]:
        return np.array(sheet.cells(column), dtype=object)[rows].tolist()

    groups = cells(source.group) if source.group else None
    clusters = None
    if source.cluster:  # a row with no id stands alone
        clusters = [fold(cell) or f"{file}, row {n}" for n, cell in enumerate(cells(source.cluster))]
    return Items(values[rows], groups, clusters), rows


def _check_same_kind(kind: str, new: Sheet, column: str) -> None:
    other = kind_of(new, column)
    are_precomputed = {kind, other} <= {"scores", "verdicts"}
    are_short_texts = (kind, other) == ("texts", "verdicts") and not holds_numbers(new, column)
    if kind != other and not are_precomputed and not are_short_texts:
        raise ValueError(
            f"{new.name}: {column!r} holds {other}, but the labelled file's column holds {kind}. "
            "Choose columns of the same kind under Read."
        )


def _with_periods(known: Items, new: Items, question: Question) -> tuple[Items, Items]:
    """The two files' groups are read as one column, so that they are spelt alike."""
    if new.groups is None:
        return known._replace(groups=None), new
    both = periods(new.groups + (known.groups or []), question.period, str(question.new.group))
    size = len(new.groups)
    return known._replace(groups=both[size:] or None), new._replace(groups=both[:size])


def _as_two_classes(inputs: Inputs, question: Question) -> Inputs:
    """Merge the labels that she counts, and the rest. A judge that names those labels is merged alike."""
    merged = {
        meaning(name): question.counted if name in question.positive else OTHERS for name in inputs.labels
    }

    def merge(cells: Array) -> Array:
        return np.array([merged.get(meaning(cell), cell) for cell in cells], dtype=object)

    known, new = inputs.known, inputs.new
    names_labels = inputs.kind == "scores" and set(map(meaning, known.values)) <= {"", *merged}
    if inputs.kind == "verdicts" or names_labels:
        known, new = known._replace(values=merge(known.values)), new._replace(values=merge(new.values))
    return inputs._replace(known=known, labels=merge(inputs.labels), new=new)


def _negated(items: Items) -> Items:
    numbers = numbers_in(items.values)
    return items._replace(values=np.where(np.isnan(numbers), items.values, -numbers))


def _with_positives_high(inputs: Inputs, counted: str) -> Inputs:
    """She may count the failures with a score for quality, and the panel has no way to negate a column."""
    is_positive = inputs.labels == counted
    scores = precomputed(inputs.known.values, is_positive, sorted(set(inputs.labels)), counted, 0)[0].held_out
    is_scored = ~np.isnan(scores)
    if not beats_chance(scores[is_scored & ~is_positive], scores[is_scored & is_positive]):
        return inputs
    warn(f"It is the low values of {inputs.columns[0]!r} that go with “{counted}”, so those were flagged.")
    return inputs._replace(known=_negated(inputs.known), new=_negated(inputs.new))


def read(question: Question) -> Inputs:
    """From one file, `new` holds the rows with no label."""
    known, new = question.known, question.new
    labels = np.array(known.sheet.labels(question.label, question.no_label), dtype=object)
    has_label, classes = labels != "", set(labels) - {""}
    kind = kind_of(known.sheet, known.column)
    _check_same_kind(kind, new.sheet, new.column)
    notes = known.sheet.check_labels(known.column, question.label, classes)
    _note(LABELLED, [*known.sheet.notes, *notes, *question.doubts])
    to_count = ~has_label
    if not question.is_one_file:
        to_count = np.ones(len(new.sheet.rows), dtype=bool)
        _note(LABELLED, known.sheet.note_on("left out for having no label", ~has_label))
        _note(TO_COUNT, new.sheet.notes)

    columns = measurements(known.sheet, taken=[question.label]) if kind == "measurements" else [known.column]
    labelled, kept = _items(known, columns, kind, has_label, LABELLED)
    batch, _ = _items(new, columns, kind, to_count, TO_COUNT)
    labelled, batch = _with_periods(labelled, batch, question)
    inputs = Inputs(kind, columns, labelled, labels[kept], batch)
    if len(classes) > 2:
        inputs = _as_two_classes(inputs, question)
    is_one_number = kind != "measurements" and holds_numbers(known.sheet, known.column)
    return _with_positives_high(inputs, question.counted) if is_one_number else inputs
