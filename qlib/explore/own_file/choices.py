"""The file panel's choosers. Each is filled in where exactly one column fits, and otherwise she is asked."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets

from qlib.data.bundled import DATA
from qlib.data.tables import Sheet
from qlib.data.tables.items import ALL_NUMBERS, measurements
from qlib.data.tables.names import BY_MACHINE, BY_PEOPLE, mentioning, named, only, quoted
from qlib.data.tables.periods import FORMATS
from qlib.explore.own_file.upload import FileBox
from qlib.learners.verdicts import fold, plain_yes
from qlib.panels.controls import choice, offer

CHOOSE = "(choose)"
NONE = "(none)"
SAME_FILE = "(same file)"
SAME_NAME = "(same name)"
NOT_SURE = "not sure"
METHODS = {NOT_SURE: "auto", "yes": "PPI", "no": "auto", "no: only the mix differs": "NS"}
MOST_CLASSES = 100
FEWEST_CLUSTERS = 20  # an id with fewer values names a rater or a shop, and not an item


class _Fitting(NamedTuple):
    """The columns of a sheet that could have each role."""

    label: list[str]
    read: list[str]
    group: list[str]
    cluster: list[str]
    readable: list[str]  # all that is offered under Read


def _repeats(sheet: Sheet, column: str) -> bool:
    ids = list(filter(None, sheet.cells(column)))
    return FEWEST_CLUSTERS <= len(set(ids)) < len(ids)


def _fitting(sheet: Sheet) -> _Fitting:
    by_people = mentioning(BY_PEOPLE, sheet.columns)
    numbers = measurements(sheet, taken=by_people)
    read = dict.fromkeys(sheet.fitting("text") + mentioning(BY_MACHINE, sheet.columns))
    table = [ALL_NUMBERS] if len(numbers) > 1 else []
    is_mostly_numbers = len(numbers) >= len(sheet.columns) / 2
    ids = [name for name in named("id", sheet.columns) if _repeats(sheet, name)]
    prompts = [name for name in named("item", sheet.columns) if _repeats(sheet, name)]
    return _Fitting(
        label=sheet.fitting("label"),
        read=[name for name in read if name not in by_people] + (table if is_mostly_numbers else []),
        group=sheet.fitting("group"),
        cluster=ids or prompts,
        readable=[CHOOSE, *sheet.columns, *table],
    )


def _class_sizes(sheet: Sheet, label: str) -> Counter:
    return Counter(filter(None, sheet.labels(label)))


class FileChoices:
    def __init__(self, labelled: str | Path, unlabelled: str | Path) -> None:
        self.known = FileBox("Labelled file", labelled, DATA / "example-labelled.csv")
        self.new = FileBox("File to count", unlabelled, DATA / "example-unlabelled.csv")
        asks = "Are the labelled rows a random sample of what you count?"
        self.controls: dict[str, Any] = {
            "labelled": self.known.path,
            "text": choice("Read"),
            "label": choice("Label"),
            "positive": choice("Count"),
            "unlabelled": self.new.path,
            "new_text": choice("Read"),
            "group": choice("Group by"),
            "period": choice("Dates by", "month", list(FORMATS)),
            "random": choice(asks, NOT_SURE, list(METHODS)),
            "labelled_group": choice("Their groups"),
            "cluster": choice("Item id"),
        }
        self._fitting = lru_cache(maxsize=2)(_fitting)
        self._class_sizes = lru_cache(maxsize=1)(_class_sizes)
        self.forget()

    def rows(self) -> list[widgets.Box]:
        controls = list(self.controls.values())
        first = [self.known.path, self.known.upload, *controls[1:4]]
        second = [self.new.path, self.new.upload, *controls[5:8]]
        return [widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in (first, second, controls[8:])]

    def forget(self) -> None:
        self._shown: dict[str, tuple[tuple, str]] = {}  # what each chooser was last filled for, and with
        self._hers: dict[tuple, str] = {}

    def _fill(self, name: str, options: list[str], best: str | None, about: list[str] | None = None) -> str:
        """What she picked holds wherever the columns are the same, so it outlives a revision of the file."""
        chooser = self.controls[name]
        if name in self._shown and chooser.value != self._shown[name][1]:
            self._hers[self._shown[name][0]] = chooser.value
        situation = name, frozenset(about or options)
        offer(chooser, options, self._hers.get(situation, best))
        self._shown[name] = situation, chooser.value
        return chooser.value

    def follow(self) -> tuple[Sheet, Sheet]:
        """Fill the choosers. Gives the labelled sheet and the one to count, or asks for a choice."""
        known = self.known.read()
        new = known if self.new.path.value.strip() in ("", SAME_FILE) else self.new.read()
        is_half_example = new is not known and self.known.is_example != self.new.is_example
        # Labels that only the other file has suggest that the two were swapped.
        labels_elsewhere = [] if is_half_example else self._fitting(new).label
        may_be_swapped = not set(labels_elsewhere) <= set(known.columns)
        best = None if may_be_swapped else only(self._fitting(known).label)
        label = self._fill("label", [CHOOSE, *known.columns], best)
        sizes = Counter() if label == CHOOSE else self._class_sizes(known, label)
        if is_half_example and self.new.is_example and 0 < sizes.total() <= 0.9 * len(known.rows):
            self.new.path.value = SAME_FILE
            new, is_half_example = known, False
        self._fill_positive(sizes)
        self._fill_columns(known, new, label)

        if label == CHOOSE:
            hint = f" Are the files swapped? {new.name} has {quoted(labels_elsewhere)}." * may_be_swapped
            self._ask("label", known.name, "the labels", self._fitting(known).label, hint)
        pass
        if len(sizes) > MOST_CLASSES:
            raise ValueError(f"The label column has {len(sizes):,} different values. Choose another column.")
        to_read = "the texts, or the scores or verdicts of a classifier"
        self._ask("text", known.name, to_read, self._fitting(known).read)
        if is_half_example and self.known.is_example:
            raise ValueError("Now give your labelled file too: the example's labels are not about your rows.")
        if is_half_example:
            raise ValueError(f"Now give the file to count, or type {SAME_FILE} for the rows with no label.")
        self._ask("new_text", new.name, to_read, self._fitting(new).read)
        self._ask("cluster", known.name, "the id that rows about one item share", [], f" Or choose {NONE}.")
        return known, new

    def _ask(self, name: str, file: str, what: str, fitting: list[str], hint: str = "") -> None:
        chooser = self.controls[name]
        if chooser.value == CHOOSE:
            could_be = f" It could be any of {quoted(fitting)}." if len(fitting) > 1 else ""
            where = f"Choose the column of {file} that holds {what}, under {chooser.description}."
            raise ValueError(where + could_be + hint)

    def _fill_positive(self, sizes: Counter) -> None:
        """A plain yes, or else the rarest label that has two rows or more. The result names it."""
        classes = sorted(sizes)[:MOST_CLASSES]
        rarest = min(classes, key=lambda name: (sizes[name] < 2, sizes[name]), default=None)
        chosen = self._fill("positive", classes or [CHOOSE], plain_yes(classes) or rarest)
        self._hers[self._shown["positive"][0]] = chosen  # a revision may make another label the rarest

    def _fill_columns(self, known: Sheet, new: Sheet, label: str) -> None:
        ours, theirs = self._fitting(known), self._fitting(new)
        text = self._fill("text", ours.readable, only([name for name in ours.read if name != label]))
        self._fill("new_text", theirs.readable, text if text in theirs.readable else only(theirs.read))
        group = self._fill("group", [NONE, *new.columns], only(theirs.group))
        self._fill("labelled_group", [SAME_NAME, NONE, *known.columns], SAME_NAME)
        self._fill("random", list(METHODS), NOT_SURE, about=known.columns)
        ids = [name for name in dict.fromkeys(ours.cluster + theirs.cluster) if name != group]
        either = dict.fromkeys(known.columns + new.columns)
        self._fill("cluster", [CHOOSE, NONE, *either], only(ids) if ids else NONE)

    def column_in(self, sheet: Sheet, control: str) -> str | None:
        """The sheet's column that a chooser names, if it has one."""
        chosen, group = self.controls[control].value, self.controls["group"].value
        if control == "labelled_group" and (chosen == SAME_NAME or group == NONE):
            chosen = group
        return next((name for name in sheet.columns if fold(name) == fold(chosen)), None)
