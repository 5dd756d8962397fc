"""The file panel's choosers. Each is filled in where exactly one column fits, and otherwise she is asked."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as widgets

from qlib.data.bundled import DATA
from qlib.data.tables import Sheet, listed
from qlib.data.tables.items import ALL_NUMBERS, measurements
from qlib.data.tables.marks import find_marks
from qlib.data.tables.names import BY_MACHINE, BY_PEOPLE, mentioning, named, only, quoted
from qlib.data.tables.periods import FORMATS
from qlib.explore.own_file.reading import Question, Source
from qlib.explore.own_file.upload import FileBox
from qlib.learners.verdicts import fold, plain_yes
from qlib.panels.controls import choice, sized

CHOOSE = "(choose)"
NONE = "(none)"
SAME_FILE = "(same file)"
SAME_NAME = "(same name)"
NOT_SAID = "not said"
WAYS = {
    NOT_SAID: NOT_SAID,
    "at random": "random",
    "so many of each true class": "by class",
    "by the classifier's score or verdict": "by score",
}
MOST_CLASSES = 100
FEWEST_CLUSTERS = 20  # an id with fewer values names a rater or a shop, and not an item
_NO_LABELS_YET = "If you have no labels yet, press “Let the kit pick”."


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
    _, drawn_within = find_marks(sheet.columns)
    return _Fitting(
        label=sheet.fitting("label"),
        read=[name for name in read if name not in by_people] + (table if is_mostly_numbers else []),
        group=[str(_column_called(drawn_within, sheet))] if drawn_within else sheet.fitting("group"),
        cluster=ids or prompts,
        readable=[CHOOSE, *sheet.columns, *table],
    )


def _column_called(name: str, sheet: Sheet) -> str | None:
    return only([column for column in sheet.columns if fold(column) == fold(name)])


class FileChoices:
    def __init__(self, labelled: str | Path, unlabelled: str | Path) -> None:
        self.known = FileBox("Labelled file", labelled, DATA / "example-labelled.csv")
        self.new = FileBox("File to count", unlabelled, DATA / "example-unlabelled.csv")
        self.controls: dict[str, Any] = {
            "labelled": self.known.path,
            "text": choice("Read"),
            "label": choice("Label"),
            "positive": widgets.SelectMultiple(**sized("Count")),
            "no_label": widgets.SelectMultiple(**sized("Means no label")),
            "unlabelled": self.new.path,
            "new_text": choice("Read"),
            "group": choice("Group by"),
            "period": choice("Dates by", "month", list(FORMATS)),
            "sampling": choice("How were the labelled rows picked?"),
            "labelled_group": choice("Their groups"),
            "cluster": choice("Item id"),
        }
        self._fitting = lru_cache(maxsize=2)(_fitting)
        self.forget()

    def rows(self) -> list[list[widgets.Widget]]:
        controls = self.controls
        return [
            [self.known.path, self.known.upload, controls["text"], controls["label"]],
            [self.new.path, self.new.upload, controls["new_text"], controls["group"]],
            [controls["positive"], controls["no_label"], controls["period"], controls["labelled_group"]],
            [controls["sampling"], controls["cluster"]],
        ]

    def forget(self) -> None:
        self._shown: dict[str, tuple[tuple, Any]] = {}  # what each chooser was last filled for, and with
        self._hers: dict[tuple, Any] = {}

    def _fill(self, name: str, options: Any, best: Any, about: Any = None) -> Any:
        """What she picked holds wherever it is `about` the same, so it outlives a revision of the file."""
        chooser = self.controls[name]
        if name in self._shown and chooser.value != self._shown[name][1]:
            self._hers[self._shown[name][0]] = chooser.value
        situation = name, frozenset(about or options)
        chooser.options = options
        chooser.value = self._hers.get(situation, best)
        self._shown[name] = situation, chooser.value
        return chooser.value

    def _fill_column(self, name: str, options: list[str], fitting: list[str]) -> str:
        """The first option stands unless exactly one column fits."""
        return self._fill(name, options, only([one for one in fitting if one in options]) or options[0])

    def sheets(self) -> tuple[Sheet, Sheet]:
        """The labelled sheet and the one to count. Her labels are never used on the example's rows."""
        known = self.known.read()
        if self.new.is_example and not self.known.is_example:
            self.new.path.value = SAME_FILE
        return known, known if self.new.path.value.strip() in ("", SAME_FILE) else self.new.read()

    def question(self) -> Question:
        """Fill the choosers, and give what they say. A choice that is still open is asked for."""
        known, new = self.sheets()
        ours, theirs = self._fitting(known), self._fitting(new)
        may_be_swapped = not set(theirs.label) <= set(known.columns)  # only the other file has labels
        label = self._fill_column("label", [CHOOSE, *known.columns], [] if may_be_swapped else ours.label)
        sizes = Counter(filter(None, [] if label == CHOOSE else known.labels(label, no_label=[])))
        positive, no_label = self._fill_labels(sizes)
        readable = [name for name in ours.read if name != label]
        text = self._fill_column("text", ours.readable, readable)
        new_readable = [text] if text in theirs.readable else [name for name in theirs.read if name != label]
        new_text = self._fill_column("new_text", theirs.readable, new_readable)
        group = self._fill_column("group", [NONE, *new.columns], theirs.group)
        their_group = self._fill("labelled_group", [SAME_NAME, NONE, *known.columns], SAME_NAME)
        ids = [name for name in dict.fromkeys(ours.cluster + theirs.cluster) if name != group]
        either = dict.fromkeys(known.columns + new.columns)
        cluster = self._fill_column("cluster", [CHOOSE, NONE, *either], ids or [NONE])

        period = self.controls["period"].value
        is_drawn, doubts = False, list[str]()
        if sizes and new is known:
            is_drawn, doubts = known.check_draw(
                known.labels(label, no_label), _column_called(group, new), period
            )
        sampling = self._fill("sampling", WAYS, "random" if is_drawn else NOT_SAID, about=known.columns)

        if self.known.is_example and new is not known and not self.new.is_example:
            raise ValueError(f"Now give your labelled file too. {_NO_LABELS_YET}")
        hint = (
            f"Are the files swapped? {new.name} has {quoted(theirs.label)}."
            if may_be_swapped
            else _NO_LABELS_YET
        )
        self._ask("label", known, "the labels", ours.label, hint)
        _check_answers(label, sizes, positive, no_label, sampling)
        to_read = "the texts, or the scores or verdicts of a classifier"
        self._ask("text", known, to_read, readable)
        self._ask("new_text", new, to_read, new_readable)
        self._ask("cluster", known, "the id that rows about one item share", ids, f"Or choose {NONE}.")

        their_group = group if their_group == SAME_NAME else their_group
        return Question(
            known=Source(known, text, _column_called(their_group, known), _column_called(cluster, known)),
            new=Source(new, new_text, _column_called(group, new), _column_called(cluster, new)),
            label=label,
            positive=positive,
            no_label=no_label,
            period=period,
            sampling=None if sampling == NOT_SAID else sampling,
            doubts=tuple(doubts),
        )

    def _ask(self, name: str, sheet: Sheet, what: str, fitting: list[str], hint: str = "") -> None:
        chooser = self.controls[name]
        if chooser.value == CHOOSE:
            could_be = f"It could be any of {quoted(fitting)}. " if len(fitting) > 1 else ""
            where = f"Choose the column of {sheet.name} that holds {what}, under {chooser.description}."
            raise ValueError(f"{where} {could_be}{hint}".strip())

    def _fill_labels(self, sizes: Counter) -> tuple[tuple, tuple]:
        """Of two labels, one share gives the other, so it starts on a yes or the rarer. Of more, she says."""
        options = {f"{name} ({sizes[name]:,})": name for name in sorted(sizes)[:MOST_CLASSES]}
        positive: tuple = ()
        no_label: tuple = ()
        if len(sizes) in (1, 2):
            positive, no_label = (plain_yes(sizes) or sizes.most_common()[-1][0],), (NONE,)
        self.controls["positive"].rows = self.controls["no_label"].rows = min(len(sizes) + 1, 5)
        self.controls["no_label"].layout.display = None if len(sizes) > 2 else "none"
        positive = self._fill("positive", options, positive, about=sizes)
        self._hers[self._shown["positive"][0]] = positive  # a revision may make the other label the rarer
        return positive, self._fill("no_label", {NONE: NONE, **options}, no_label, about=sizes)


def _check_answers(label: str, sizes: Counter, positive: tuple, no_label: tuple, sampling: str) -> None:
    if len(sizes) == 1 and sampling == "random":  # a random sample may hold none of a rare class
        return
    if len(sizes) < 2:
        held = f"only one class, {listed(sizes)}. Label more rows" if sizes else "no labels"
        raise ValueError(f"The column {label!r} has {held}. {_NO_LABELS_YET}")
    if len(sizes) > MOST_CLASSES:
        raise ValueError(f"The label column has {len(sizes):,} different values. Choose another column.")
    is_answered = positive and no_label and set(positive) < set(sizes) - set(no_label)
    if not is_answered:
        raise ValueError(
            f"The column {label!r} holds {listed(sizes)}. Under Count, choose every value that counts. Under "
            f"“Means no label”, choose any that marks a skipped row, or {NONE}. The other values, of which "
            "there must be one, are the negatives. Hold Ctrl or ⌘ to choose several."
        )
