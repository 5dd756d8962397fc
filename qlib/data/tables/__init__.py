"""Read texts, labels and groups from CSV, TSV, xlsx and JSON Lines files, as people really save them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from qlib.data.tables.dates import readings
from qlib.data.tables.layout import SAMPLE, columns_and_body
from qlib.data.tables.marks import OWN_LABELS, are_whole, find_marks
from qlib.data.tables.names import BY_PEOPLE, first_few, mentioning, named, note_on, only, plain_name, quoted
from qlib.data.tables.opening import read_rows
from qlib.data.tables.periods import periods
from qlib.data.tables.sheets import Row
from qlib.learners.verdicts import fold, is_free_text, spelling, spelt_alike

MEANS_MISSING = re.compile(r"#?n/?a|nan|null|[?-]|#(div/0|value|ref|name|num|null)[!?]?", re.IGNORECASE)
_CODE = re.compile(r"\S*(\d|@|://)\S*", re.ASCII)  # T-1042, an address or a link


@dataclass(repr=False)
class Table:
    """Aligned columns of the labelled rows, the same for the rows with no label, and notes."""

    texts: list[str]
    labels: list[str] | None
    groups: list[str] | None
    clusters: list[str] | None
    unlabelled: list[str]
    unlabelled_groups: list[str] | None
    unlabelled_clusters: list[str] | None
    notes: list[str]
    sampling: str | None = None  # "random", if `draw_sample` picked just the labelled rows

    def unlabelled_in(self, group: str) -> tuple[list[str], list[str] | None]:
        """The texts of one group's rows with no label, and their clusters."""
        is_member = [name == group for name in self.unlabelled_groups or []]
        if not any(is_member):
            groups = quoted(sorted(set(self.unlabelled_groups or []))) or "not named: pass group="
            raise ValueError(f"No unlabelled row is in the group {group!r}. Their groups are {groups}.")
        return list(compress(self.unlabelled, is_member)), _rows_of(self.unlabelled_clusters, is_member)

    def __repr__(self) -> str:
        return f"<Table of {len(self.texts):,} rows, and {len(self.unlabelled):,} more with no label>"


def listed(sizes: Counter) -> str:
    return first_few((f"'{name}' ({size:,})" for name, size in sizes.most_common()), 20)


def _ask_about(sizes: Counter) -> list[str]:
    """Only she can tell a third class from a slip, a code for "skipped", or two labels in one cell."""
    if len(sizes) <= 2 and not any(map(MEANS_MISSING.fullmatch, sizes)):
        return []
    return [
        f"Each of these labels counts as a class of its own: {listed(sizes)}. Mend any that is a slip, or "
        "several labels. List any that mean no label in no_label=, or pass no_label=[] if none does."
    ]


def _rows_of(cells: list[str] | None, marked: list[bool]) -> list[str] | None:
    return None if cells is None else list(compress(cells, marked))


@dataclass(eq=False)
class Sheet:
    """A file's rows under its header, before anyone has said which column is which."""

    name: str
    columns: list[str]
    rows: list[Row] = field(repr=False)
    notes: list[str]
    separator: str = ""  # empty for a workbook

    def cells(self, column: str) -> list[str]:
        """One column, with a string for every row."""
        names = list(map(fold, self.columns))
        if fold(str(column)) not in names:
            raise ValueError(f"{self.name} has no column {column!r}. Choose one of {quoted(self.columns)}.")
        place = names.index(fold(str(column)))
        return [row.cells[place] for row in self.rows]

    def sample(self, column: str) -> list[str]:
        """Enough filled cells, from all over the column, to tell what it holds."""
        present = list(filter(None, self.cells(column)))
        return [cell[:200] for cell in present[:: len(present) // SAMPLE + 1]]

    def labels(self, column: str, no_label: Any = None) -> list[str]:
        """Each row's label, or "" for none. Unless `no_label` is given, an NA on most rows means none."""
        labels = spelt_alike([spelling(cell) for cell in self.cells(column)])
        if no_label is None:
            sizes = Counter(labels)
            on_most_rows = [name for name, size in sizes.items() if size > len(labels) / 2]
            no_label = list(filter(MEANS_MISSING.fullmatch, on_most_rows)) if len(sizes) > 2 else []
        blanks = {spelling(str(value)) for value in np.ravel(no_label)}
        return ["" if label in blanks else label for label in labels]

    def guess(self, role: str) -> str | None:
        """The column for "text", "label" or "group", or None unless exactly one fits."""
        return only(self.fitting(role))

    def fitting(self, role: str) -> list[str]:
        """Every column that could have this role."""
        if role == "text":
            return self._text_columns()
        if role == "label":
            found = (self._called("label") or named("label", self.columns)) + mentioning(
                BY_PEOPLE, self.columns
            )
            return self._called(OWN_LABELS) or [name for name in self.columns if name in found]
        if role == "group":
            found = self._called("date") or named("date group", self.columns)
            found = found or list(filter(self._holds_dates, self.columns))
            return [name for name in found if len(set(self.cells(name))) > 1]
        raise ValueError(f"Cannot guess {role!r}. Choose one of: text, label, group.")

    def _called(self, word: str) -> list[str]:
        return [name for name in self.columns if plain_name(name) == word]

    def _holds_dates(self, column: str) -> bool:
        sample = self.sample(column)
        return bool(sample) and all(map(readings, sample))

    def holds_text(self, column: str) -> bool:
        sample = self.sample(column)
        are_codes = all(map(_CODE.fullmatch, sample))
        return is_free_text(sample) and not are_codes and not self._holds_dates(column)

    def _text_columns(self) -> list[str]:
        """A name is not enough, since "Any other comment" may always say "no"."""
        taken = [*named("label date group id", self.columns, exactly=True), *find_marks(self.columns)]
        with_text = [name for name in self.columns if name not in taken and self.holds_text(name)]
        found = named("text", with_text, exactly=True) or with_text + named("text", self.columns)
        return self._called("text") or [name for name in self.columns if name in found]

    def table(
        self,
        text: str,
        label: str | None = None,
        group: str | None = None,
        cluster: str | None = None,
        no_label: Any = None,
    ) -> Table:
        """Take the named columns. A row with no text is no document, but one with no verdict stays."""
        texts = self.cells(text)
        if not any(texts):
            raise ValueError(f"{self.name}: the column {text!r} is empty. Choose the one with the texts.")
        blanks_stay = not self.holds_text(text)
        kept = [bool(cell) or blanks_stay for cell in texts]
        labels, bare, notes = None, [False] * len(kept), list(self.notes)
        groups = None if group is None else self.cells(group)
        clusters = None if cluster is None else self.cells(cluster)
        is_random = False
        if label is not None:
            labels = self.labels(label, no_label)
            is_random, doubts = self.check_draw(labels, group)
            bare = [is_kept and not name for is_kept, name in zip(kept, labels, strict=True)]
            sizes = Counter(filter(None, compress(labels, kept)))
            notes += self.check_labels(text, label, set(sizes)) + doubts
            if len(sizes) < 2 and not is_random:
                held = f"only one class, {min(sizes)!r}" if sizes else "no labels"
                raise ValueError(f"{self.name}: the column {label!r} has {held}. Label at least two classes.")
            notes += _ask_about(sizes) if no_label is None else []
        notes += self.note_on("left out for having no text", [not is_kept for is_kept in kept])
        known = [is_kept and not is_bare for is_kept, is_bare in zip(kept, bare, strict=True)]
        return Table(
            texts=list(compress(texts, known)),
            labels=_rows_of(labels, known),
            groups=_rows_of(groups, known),
            clusters=_rows_of(clusters, known),
            unlabelled=list(compress(texts, bare)),
            unlabelled_groups=_rows_of(groups, bare),
            unlabelled_clusters=_rows_of(clusters, bare),
            notes=notes,
            sampling="random" if is_random else None,
        )

    def check_labels(self, text: str, label: str, classes: set[str]) -> list[str]:
        """Gives a note on rows that have run together."""
        if fold(str(text)) == fold(str(label)):
            raise ValueError(f"{self.name}: {text!r} cannot be both text and label. Choose two columns.")
        merged = [self._hides_a_row(cells, classes) for _, cells in self.rows]
        return self.note_on("in which a stray quote seems to have swallowed the next rows", merged)

    def check_draw(
        self, labels: list[str], group: str | None, period: str = "month"
    ) -> tuple[bool, list[str]]:
        """Whether the labelled rows are just those that the kit drew. If it drew others, notes say how."""
        column, within = find_marks(self.columns)
        if column is None:
            return False, []
        marks = self.cells(column)
        is_drawn, has_label = np.array(marks, dtype=bool), np.array(labels, dtype=bool)
        notes = self.note_on("drawn by chance but not labelled", is_drawn & ~has_label)
        notes += self.note_on("labelled but not drawn by chance", has_label & ~is_drawn)
        if not are_whole(marks, periods(self.cells(group), period, group) if group and within else None):
            regrouped = f", or they are no longer grouped by {within!r} as they were" if within else ""
            notes.append(f"Rows were added or removed since the kit drew its sample{regrouped}.")
        return not notes, notes

    def _hides_a_row(self, cells: list[str], classes: set[str]) -> bool:
        """Two stray quotes make valid CSV of several rows, and leave a label inside one cell."""
        lines = [line for cell in cells if "\n" in cell for line in cell.split("\n")[:2]]
        split_lines = [line.split(self.separator) for line in lines if self.separator]
        return any(spelling(part) in classes for parts in split_lines if len(parts) > 1 for part in parts)

    def note_on(self, what: str, marked: Iterable[bool]) -> list[str]:
        return note_on(what, [line for line, _ in compress(self.rows, marked)])


def _find_label(sheet: Sheet, taken: list[str]) -> str | None:
    """A column with no customary name counts only if it is the one other, and has a class on every row."""
    free = [name for name in sheet.columns if fold(name) not in map(fold, taken)]
    found = [name for name in sheet.fitting("label") if name in free]
    if len(found) > 1:
        raise ValueError(
            f"{sheet.name}: cannot tell the label column. Pass label= one of {quoted(found)}, "
            "or use read_sheet(path).table(text) if there is none."
        )
    if found:
        return found[0] if any(sheet.cells(found[0])) else None
    if len(sheet.columns) != 2 or len(free) != 1 or free == sheet.fitting("group"):
        return None
    classes = set(sheet.labels(free[0]))
    return free[0] if all(classes) and 2 <= len(classes) <= min(50, 0.75 * len(sheet.rows)) else None


def read_table(
    path: str | Path,
    text: str | None = None,
    label: str | None = None,
    group: str | None = None,
    cluster: str | None = None,
    no_label: Any = None,
) -> Table:
    """Read a file, finding the text and label columns unless they are named. Warns of rows left out.

    `no_label` lists the values, such as 999, that stand in the label column of a row that has none.
    """
    wanted = [str(name) for name in (text, label, group, cluster) if name]
    sheet = read_sheet(path, wanted=wanted)
    if not text:
        found = [name for name in sheet.fitting("text") if fold(name) not in map(fold, wanted)]
        if len(found) != 1:
            choices = quoted(found or sheet.columns)
            raise ValueError(f"{sheet.name}: cannot tell the text column. Pass text= one of {choices}.")
        text = found[0]
    table = sheet.table(
        text, label or _find_label(sheet, taken=[str(text), *wanted]), group, cluster, no_label
    )
    for note in table.notes:
        warnings.warn(note, UserWarning, stacklevel=2)
    return table


def read_sheet(source: str | Path | bytes, name: str = "", wanted: Sequence[str] = ()) -> Sheet:
    """Read a path, or the bytes of an upload. Messages call it `name`. `wanted` columns mark the header."""
    name = name or (str(source) if isinstance(source, str | Path) else "The file")
    try:
        rows, separator, notes = read_rows(source, wanted)
        columns, body, layout_notes = columns_and_body(rows, separator, wanted)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Sheet(name, columns, body, notes + layout_notes, separator)
