"""Read texts, labels and groups from CSV, TSV, xlsx and JSON Lines files, as people really save them."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from qlib._checks.arrays import Array, first_few
from qlib.data.tables.layout import SAMPLE, Wanted, columns_and_lines
from qlib.data.tables.marks import OWN_LABELS, are_whole, find_marks
from qlib.data.tables.names import (
    BY_PEOPLE,
    Cells,
    Column,
    Names,
    Notes,
    mentioning,
    named,
    note_on,
    only,
    quoted,
)
from qlib.data.tables.opening import read_rows
from qlib.data.tables.periods import periods
from qlib.data.writing import StrPath
from qlib.learners.verdicts import fold, is_free_text, spelling, spelt_alike

MEANS_MISSING = re.compile(r"#?n/?a|nan|null|[?-]|#(div/0|value|ref|name|num|null)[!?]?", re.IGNORECASE)
ASK_ABOUT_LABELS = (
    "Each of these labels counts as a class of its own: {}. Mend any that is a slip, or several labels. "
    "List any that mean no label in no_label=, or pass no_label=[] if none does."
)


@dataclass(repr=False)
class Table:
    """Aligned columns of the labelled rows, the same for the rows with no label, and notes."""

    texts: Cells
    labels: Cells | None
    groups: Cells | None
    clusters: Cells | None
    unlabelled: Cells
    unlabelled_groups: Cells | None
    unlabelled_clusters: Cells | None
    notes: Notes
    sampling: str | None = None  # "random", if `draw_sample` picked just the labelled rows

    def unlabelled_in(self, group: str) -> tuple[Cells, Cells | None]:
        """The texts of one group's rows with no label, and their clusters."""
        is_member = [name == group for name in self.unlabelled_groups or []]
        if not any(is_member):
            groups = quoted(sorted(set(self.unlabelled_groups or []))) or "not named: pass group="
            raise ValueError(f"No unlabelled row is in the group {group!r}. Their groups are {groups}.")
        clusters = self.unlabelled_clusters and list(compress(self.unlabelled_clusters, is_member))
        return list(compress(self.unlabelled, is_member)), clusters

    def __repr__(self) -> str:
        return f"<Table of {len(self.texts):,} rows, and {len(self.unlabelled):,} more with no label>"


def listed(sizes: Counter) -> str:
    return first_few((f"'{name}' ({size:,})" for name, size in sizes.most_common()), 20)


@dataclass(eq=False)
class Sheet:
    """A file's cells under its header, before anyone has said which column is which."""

    name: str
    by_column: dict[str, Cells] = field(repr=False)
    lines: list[int] = field(repr=False)  # on which each row starts
    notes: Notes
    separator: str  # empty unless it is CSV or TSV

    @property
    def columns(self) -> Names:
        return list(self.by_column)

    @property
    def drawn_within(self) -> Column:
        """The column of groups, if the kit drew a sample from each."""
        return self.find(find_marks(self.columns)[1])

    def find(self, column: object) -> Column:
        """The column's name as the file spells it, if it has one such."""
        return only([name for name in self.columns if fold(name) == fold(str(column))])

    def cells(self, column: str) -> Cells:
        """One column, with a string for every row."""
        if name := self.find(column):
            return self.by_column[name].copy()
        raise ValueError(f"{self.name} has no column {column!r}. Choose one of {quoted(self.columns)}.")

    def picked(self, column: Column, rows: Array) -> Any:
        """The cells of the marked rows, or None for no column."""
        return None if column is None else list(compress(self.cells(column), rows))

    def sample(self, column: str) -> Cells:
        """Enough filled cells, from all over the column, to tell what it holds."""
        present = list(filter(None, self.cells(column)))
        return [cell[:200] for cell in present[:: len(present) // SAMPLE + 1]]

    def labels(self, column: str, no_label: Any = None) -> Cells:
        """Each row's label, or "" for none. Unless `no_label` is given, an NA on most rows means none."""
        labels = spelt_alike(list(map(spelling, self.cells(column))))
        if no_label is None:
            missing = filter(MEANS_MISSING.fullmatch, set(labels))
            no_label = [word for word in missing if labels.count(word) > len(labels) / 2]
        blanks = {spelling(str(value)) for value in np.ravel(no_label)}
        return ["" if label in blanks else label for label in labels]

    def guess(self, role: str) -> Column:
        """The column for "text", "label" or "group", or None unless exactly one fits."""
        return only(self.fitting(role))

    def fitting(self, role: str) -> Names:
        """Every column that could have this role. One that is called just "text" or "date" beats the rest."""
        if role == "text":
            return mentioning("^text$", self.columns) or self._text_columns()
        if role == "label":
            found = mentioning("^label$", self.columns) or named("label", self.columns)
            found += mentioning(BY_PEOPLE, self.columns)
            return mentioning(f"^{OWN_LABELS}$", self.columns) or list(dict.fromkeys(found))
        if role == "group":
            found = mentioning("^date$", self.columns) or named("date group", self.columns)
            return [name for name in found if len(set(self.cells(name))) > 1]
        raise ValueError(f"Cannot guess {role!r}. Choose one of: text, label, group.")

    def _text_columns(self) -> Names:
        """A customary name is needed, and is not enough, since "Any other comment" may always say "no"."""
        taken = named("label date group id", self.columns)
        with_text = [name for name in self.columns if name not in taken and is_free_text(self.sample(name))]
        by_name = named("text", self.columns)
        return by_name and (
            named("text", with_text, exactly=True) or list(dict.fromkeys(with_text + by_name))
        )

    def table(
        self,
        text: str,
        label: Column = None,
        group: Column = None,
        cluster: Column = None,
        no_label: Any = None,
    ) -> Table:
        """Take the named columns. A row with no text is no document, but one with no verdict stays."""
        is_lacking = self.lacks_a_text(text)
        notes = self.notes + self.note_on("left out for having no text", is_lacking)
        is_known, labels, is_random = ~is_lacking, None, False
        if label is not None:
            every_label = self.labels(label, no_label)
            is_known &= np.array(every_label, dtype=bool)
            labels = list(compress(every_label, is_known))
            is_random, doubts = self.check_draw(every_label, group)
            sizes = Counter(labels)
            notes += self.check_labels(text, label, sizes) + doubts
            if len(sizes) < 2 and not is_random:
                held = f"only one class, {min(sizes)!r}" if sizes else "no labels"
                raise ValueError(f"{self.name}: the column {label!r} has {held}. Label at least two classes.")
            # Only she can tell a third class from a slip, a code for "skipped", or two labels in one cell.
            if no_label is None and (len(sizes) > 2 or any(map(MEANS_MISSING.fullmatch, sizes))):
                notes.append(ASK_ABOUT_LABELS.format(listed(sizes)))
        is_bare = ~is_lacking & ~is_known
        return Table(
            texts=self.picked(text, is_known),
            labels=labels,
            groups=self.picked(group, is_known),
            clusters=self.picked(cluster, is_known),
            unlabelled=self.picked(text, is_bare),
            unlabelled_groups=self.picked(group, is_bare),
            unlabelled_clusters=self.picked(cluster, is_bare),
            notes=notes,
            sampling="random" if is_random else None,
        )

    def lacks_a_text(self, column: str) -> Array:
        """Marks the blanks in a column of texts. In one of scores or verdicts, it marks nothing."""
        sample = self.sample(column)
        if not sample:
            raise ValueError(f"{self.name}: the column {column!r} is empty. Choose the one with the texts.")
        return ~np.array(self.cells(column), dtype=bool) & is_free_text(sample)

    def check_labels(self, text: str, label: str, classes: Iterable[str]) -> Notes:
        """Gives a note where two stray quotes made valid CSV of several rows, with a label inside a cell."""
        if self.find(text) == self.find(label):
            raise ValueError(f"{self.name}: {text!r} cannot be both text and label. Choose two columns.")

        def hides_a_row(*cells: str) -> bool:
            lines = [line for cell in cells if "\n" in cell for line in cell.split("\n")[:2]]
            parts = [part for line in lines if self.separator in line for part in line.split(self.separator)]
            return any(spelling(part) in classes for part in parts)

        merged = map(hides_a_row, *self.by_column.values()) if self.separator else []
        return self.note_on("in which a stray quote seems to have swallowed the next rows", merged)

    def check_draw(self, labels: Cells, group: Column, period: str = "month") -> tuple[bool, Notes]:
        """Whether the labelled rows are just those that the kit drew. If it drew others, notes say how."""
        column, within = find_marks(self.columns)
        if column is None:
            return False, []
        marks = self.cells(column)
        is_drawn = np.array(marks, dtype=bool)
        has_label = np.array(labels, dtype=bool)
        notes = self.note_on("drawn by chance but not labelled", is_drawn & ~has_label)
        notes += self.note_on("labelled but not drawn by chance", has_label & ~is_drawn)
        if not are_whole(marks, periods(self.cells(group), period, group) if group and within else None):
            regrouped = (
                f", or they are not grouped by {within!r}, as a random sample of each needs" if within else ""
            )
            notes.append(f"Rows were added or removed since the kit drew its sample{regrouped}.")
        return not notes, notes

    def note_on(self, what: str, marked: Iterable[bool]) -> Notes:
        return note_on(what, list(compress(self.lines, marked)))


def _column_for(role: str, sheet: Sheet, taken: list, is_needed: bool = False) -> Column:
    """The one column that fits, unless it is empty. Where none or several do, she is asked."""
    found = [name for name in sheet.fitting(role) if name not in map(sheet.find, taken)]
    if len(found) > 1 or (is_needed and not found):
        raise ValueError(
            f"{sheet.name}: cannot tell the {role} column. Pass {role}= one of "
            f"{quoted(found or sheet.columns)}. If those are not names, add a header row. "
            "If none of them holds labels, use read_sheet(path).table(text)."
        )
    return only([name for name in found if is_needed or sheet.sample(name)])


def read_table(
    path: StrPath,
    text: Column = None,
    label: Column = None,
    group: Column = None,
    cluster: Column = None,
    no_label: Any = None,
) -> Table:
    """Read a file, finding the text and label columns unless they are named. Warns of rows left out.

    `no_label` lists the values, such as 999, that stand in the label column of a row that has none.
    """
    wanted = [str(name) for name in (text, label, group, cluster) if name]
    sheet = read_sheet(path, wanted=wanted)
    text = text or _column_for("text", sheet, wanted, is_needed=True)
    label = label or _column_for("label", sheet, [text, *wanted])
    within = sheet.drawn_within
    if within and sheet.find(group) == within:  # the sample is random within just these groups
        sheet.by_column[within] = periods(sheet.cells(within), "month", within)
    table = sheet.table(str(text), label, group, cluster, no_label)
    for note in table.notes:
        warnings.warn(note, UserWarning, stacklevel=2)
    return table


def read_sheet(source: StrPath | bytes, name: str = "", wanted: Wanted = ()) -> Sheet:
    """Read a path, or the bytes of an upload. Messages call it `name`. `wanted` columns mark the header."""
    name = name or (str(source) if isinstance(source, str | Path) else "The file")
    try:
        rows, separator, notes = read_rows(source, wanted)
        columns, lines, layout_notes = columns_and_lines(rows, separator, wanted)
    except OSError as error:
        raise ValueError(f"{name} cannot be opened ({error}). Close it elsewhere, and try again.") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Sheet(name, columns, lines, notes + layout_notes, separator)
