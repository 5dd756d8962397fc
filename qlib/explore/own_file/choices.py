"""The file panel's choosers. Each is filled in where one answer alone fits, and otherwise she is asked."""

from collections import Counter
from typing import Any

import ipywidgets as widgets

from qlib.data.bundled import DATA
from qlib.data.tables import Sheet, listed
from qlib.data.tables.items import ALL_NUMBERS
from qlib.data.tables.names import BY_MACHINE, BY_PEOPLE, Names, Notes, mentioning, named, only, quoted
from qlib.data.tables.periods import FORMATS
from qlib.data.writing import StrPath
from qlib.explore.own_file.reading import Question, Source
from qlib.explore.own_file.upload import FileBox
from qlib.learners.verdicts import NO, meaning, plain_yes
from qlib.panels.controls import choice, sized, switch

CHOOSE = "(choose)"
NONE = "(none)"
SAME_FILE = "(same file)"
NOT_SAID = "not said"
WAYS = {
    NOT_SAID: NOT_SAID,
    "at random": "random",
    "so many of each true class": "by class",
    "by the classifier's score or verdict": "by score",
}
MOST_CLASSES = 100
EXAMPLE_LABELS = {"late", "other"}
ROWS = [
    "labelled upload text label",
    "unlabelled new_upload new_text group",
    "positive no_label period labelled_group",
    "sampling cluster low_scores",
]
NO_LABELS_YET = "If you have no labels yet, press “Let the kit pick”."
HINTS = {"label": f"If the other file has the labels, they are swapped. {NO_LABELS_YET}"}
ASK_ABOUT_LABELS = (
    "The column {!r} holds {}. Under Count, choose every value that counts. Under “Means no label”, choose "
    "any that marks a skipped row, or (none). The other values, of which there must be one, are the "
    "negatives. Hold Ctrl or ⌘ to choose several."
)
ASK_ABOUT_IDS = (
    "If several rows are about one item, choose its id under Item id, and they will count as one draw. "
    "Otherwise choose (none). These have values that repeat: {}."
)


def _readable(sheet: Sheet, label: str) -> Names:
    found = dict.fromkeys(sheet.fitting("text") + mentioning(BY_MACHINE, sheet.columns))
    return [name for name in found if name not in [label, *mentioning(BY_PEOPLE, sheet.columns)]]


def _repeating_ids(sheet: Sheet) -> set[str]:
    ids = {name: list(filter(None, sheet.cells(name))) for name in named("id item", sheet.columns)}
    return {name for name, cells in ids.items() if len(set(cells)) < len(cells)}


class FileChoices:
    def __init__(self, labelled: StrPath, unlabelled: StrPath) -> None:
        self.known = FileBox("Labelled file", labelled, DATA / "example-labelled.csv")
        self.new = FileBox("File to count", unlabelled, DATA / "example-unlabelled.csv")
        self.controls = {
            "labelled": self.known.path,
            "text": choice("Read"),
            "label": choice("Label"),
            "unlabelled": self.new.path,
            "new_text": choice("Read"),
            "group": choice("Group by"),
            "positive": widgets.SelectMultiple(**sized("Count")),
            "no_label": widgets.SelectMultiple(**sized("Means no label")),
            "period": choice("Dates by", "month", list(FORMATS)),
            "labelled_group": choice("Their groups"),
            "sampling": choice("How were the labelled rows picked?"),
            "cluster": choice("Item id"),
            "low_scores": switch("Low scores count"),
        }
        self._unanswered: Notes = []
        self.forget()

    def rows(self) -> list[list[widgets.Widget]]:
        shown = self.controls | {"upload": self.known.upload, "new_upload": self.new.upload}
        return [[shown[name] for name in row.split()] for row in ROWS]

    def forget(self) -> None:
        self._filled_for: dict[str, tuple] = {}

    def _fill(self, name: str, options: Any, best: Any, about: Any = None) -> Any:
        """Her choice stands while it is `about` the same and `best` stays, so it outlives a revised file."""
        chooser = self.controls[name]
        situation = set(about or options), best
        chosen = chooser.value if self._filled_for.get(name) == situation else best
        self._filled_for[name] = situation
        chooser.options = options
        chooser.value = chosen
        return chosen

    def _fill_column(self, name: str, sheet: Sheet, fitting: Names, holds: str, *more: str) -> str:
        """She is asked unless exactly one column fits."""
        column = self._fill(name, [CHOOSE, *sheet.columns, *more], only(fitting) or CHOOSE)
        if column == CHOOSE:
            self._unanswered.append(
                f"Choose the column of {sheet.name} that holds {holds}, under "
                f"{self.controls[name].description}. It could be any of {quoted(fitting or sheet.columns)}. "
                f"If those are not names, add a header row. {HINTS.get(name, '')}"
            )
        return column

    def _fill_labels(self, label: str, sizes: Counter) -> tuple[tuple, tuple]:
        """She says which to count, unless they are yes and no, 1 and 0, or the example's."""
        if list(map(meaning, sizes)) == [NO]:  # a random sample may hold none of a rare class
            sizes = Counter({**sizes, "yes": 0})
        classes = len(sizes)
        options = {f"{name} ({sizes[name]:,})": name for name in sorted(sizes)[:MOST_CLASSES]}
        self.controls["positive"].rows = self.controls["no_label"].rows = min(classes + 1, 5)
        self.controls["no_label"].layout.display = None if classes > 2 else "none"
        plain = "late" if set(sizes) == EXAMPLE_LABELS else plain_yes(sizes) or only(list(sizes))
        positive = self._fill("positive", options, (plain,) if plain else (), about=sizes)
        no_label = self._fill("no_label", {NONE: NONE, **options}, () if classes > 2 else (NONE,), sizes)
        is_answered = positive and no_label and set(positive) < set(sizes) - set(no_label)
        if classes > MOST_CLASSES:
            self._unanswered.append(f"The label column has {classes:,} different values. Choose another.")
        elif classes > 1 and not is_answered:
            self._unanswered.append(ASK_ABOUT_LABELS.format(label, listed(sizes)))
        return positive, no_label

    def _fill_cluster(self, known: Sheet, new: Sheet, group: str) -> str:
        """Rows about one item would make the interval too narrow, so while an id repeats, she must say."""
        ids = sorted((_repeating_ids(known) | _repeating_ids(new)) - {group})
        options = [CHOOSE, NONE, *known.by_column | new.by_column]
        cluster = self._fill("cluster", options, CHOOSE if ids else NONE)
        if cluster == CHOOSE:
            self._unanswered.append(ASK_ABOUT_IDS.format(quoted(ids)))
        return cluster

    def sheets(self) -> tuple[Sheet, Sheet]:
        """The labelled sheet and the one to count. Her labels are never used on the example's rows."""
        known = self.known.read()
        if self.new.is_example and not self.known.is_example:
            self.new.path.value = SAME_FILE
        return known, known if self.new.path.value.strip() in ("", SAME_FILE) else self.new.read()

    def question(self) -> Question:
        """Fill the choosers, and give what they say. The first choice that is still open is asked for."""
        known, new = self.sheets()
        self._unanswered.clear()
        if self.known.is_example and new is not known and not self.new.is_example:
            self._unanswered.append(f"Now give your labelled file too. {NO_LABELS_YET}")

        group = self._fill("group", [NONE, *new.columns], new.drawn_within or new.guess("group") or NONE)
        their_group = self._fill("labelled_group", [NONE, *known.columns], known.find(group) or NONE)
        period = self.controls["period"].value

        label = self._fill_column("label", known, known.fitting("label"), "the labels")
        sizes = Counter(filter(None, [] if label == CHOOSE else known.labels(label, no_label=[])))
        positive, no_label = self._fill_labels(label, sizes)
        is_drawn, doubts = False, Notes()
        if sizes and new is known:
            is_drawn, doubts = known.check_draw(known.labels(label, no_label), new.find(group), period)
        sampling = self._fill("sampling", WAYS, "random" if is_drawn else NOT_SAID, about=known.columns)
        if len(sizes) < (1 if sampling == "random" else 2):  # a random sample may hold none of a rare class
            held = f"only one class, {listed(sizes)}. Label more rows" if sizes else "no labels"
            self._unanswered.append(f"The column {label!r} has {held}. {NO_LABELS_YET}")

        to_read = "the texts, or the scores or verdicts of a classifier"
        text = self._fill_column("text", known, _readable(known, label), to_read, ALL_NUMBERS)
        alike = [text] if text in [*new.columns, ALL_NUMBERS] else _readable(new, label)
        new_text = self._fill_column("new_text", new, alike, to_read, ALL_NUMBERS)
        cluster = self._fill_cluster(known, new, group)
        if self._unanswered:
            raise ValueError(self._unanswered[0])
        return Question(
            known=Source(known, text, known.find(their_group), known.find(cluster)),
            new=Source(new, new_text, new.find(group), new.find(cluster)),
            label=label,
            positive=positive,
            no_label=no_label,
            low_scores=self.controls["low_scores"].value,
            period=period,
            sampling=None if sampling == NOT_SAID else sampling,
            doubts=tuple(doubts),
        )
