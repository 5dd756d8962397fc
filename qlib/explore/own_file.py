"""The panel of lesson 10: count a label in the learner's own files."""

from collections import Counter
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from qlib.checks import warn
from qlib.data.bundled import DATA
from qlib.data.periods import periods
from qlib.data.tables import Sheet, Table, read_sheet
from qlib.data.writing import csv_text
from qlib.experiments.report import Row, report
from qlib.panel.controls import choice, text
from qlib.panel.panel import Panel, download_link
from qlib.panel.upload import MAX_UPLOAD, Upload
from qlib.plots.counting import pp_plot
from qlib.plots.labels import label
from qlib.plots.marks import Scale, dots, frame, percent, segments
from qlib.plots.style import PURPLE, RED, look
from qlib.quantifier import Quantifier

EXAMPLE, NONE = "(example)", "(none)"


class _Source:
    """One file, by path or by upload, read again only when it changes."""

    def __init__(self, title: str, path: str | Path, example: str) -> None:
        self.path, self.upload = text(title, str(path), live=False, width="330px"), Upload("Upload")
        self.example = DATA / example
        self._key: tuple = ()
        self._sheet: Sheet | None = None
        self.upload.observe(lambda _: self.path.set_trait("value", self._uploaded), "value")

    @property
    def _uploaded(self) -> str:
        return f"{self.upload.name} (upload {self.upload.value})"

    def read(self) -> tuple[Sheet, bool]:
        """The sheet, and whether it is new."""
        typed = self.path.value.strip().strip('"')
        source: Any = self.example if typed == EXAMPLE else Path(typed).expanduser()
        if typed == self._uploaded.strip() and (source := self.upload.content) is None:
            raise ValueError(
                f"{self.upload.name} is over the upload limit of {MAX_UPLOAD // 2**20} MB. Drag it into "
                "JupyterLab's file browser, then type its path in the box."
            )
        key = typed, isinstance(source, Path) and source.is_file() and source.stat().st_mtime_ns
        new = key != self._key
        if new or self._sheet is None:
            self._sheet, self._key = read_sheet(source, typed), key
        return self._sheet, new


def _offer(control: Any, options: list[str], best: str | None) -> None:
    control.options = options
    control.value = best if best in options else options[0]


def _draw_rows(ax: Axes, rows: list[Row]) -> None:
    x, named = np.arange(len(rows)), range(0, len(rows), -(-len(rows) // 5))
    # The plot's font covers few scripts, so other names go by their row in the table.
    ticks = {i: rows[i].group[:10] if max(rows[i].group) < "ԯ" else f"row {i + 1}" for i in named}
    frame(
        ax, "Estimates, with 95% intervals", Scale("", -0.6, len(rows) - 0.4, ticks=ticks), percent("share")
    )
    _, _, estimate, low, high, raw, _ = zip(*rows, strict=True)
    segments(ax, x, [low, high], PURPLE, 3 if len(rows) < 40 else 1)
    dots(ax, x, estimate, *look("NS"))
    dots(ax, x, raw, RED, size=6, markerfacecolor="none")
    label(ax, 0, 1, "◀ corrected", PURPLE, "left top", relative=True)
    label(ax, 0.35, 1, "○ raw count", RED, "left top", relative=True)


class _FilePanel(Panel):
    def __init__(self, labelled: str | Path, unlabelled: str | Path) -> None:
        self.known = _Source("Labelled file", labelled, "example-labelled.csv")
        self.new = _Source("File to count", unlabelled, "example-unlabelled.csv")
        self.rows: list[Row] = []
        self.table = widgets.HTML()
        self._fit, self._count = lru_cache(1)(self._fit_once), lru_cache(1)(self._count_once)
        self._labels = lru_cache(1)(self._labels_once)
        pickers = {
            "text": "Text",
            "label": "Label",
            "positive": "Count",
            "new_text": "Text",
            "group": "Group by",
        }
        pick = {name: choice(title, None, []) for name, title in pickers.items()}
        controls = {
            "labelled": self.known.path,
            **{name: pick[name] for name in ("text", "label", "positive")},
        }
        controls |= {"unlabelled": self.new.path, "new_text": pick["new_text"], "group": pick["group"]}
        controls["period"] = choice("Dates by", "month", ["day", "week", "month", "year"])
        super().__init__("your-file", self._draw, (1.7, 1), list(controls), **controls)
        first, second = list(controls.values())[:4], list(controls.values())[4:]
        lines = [
            widgets.Box([row[0], source.upload, *row[1:]], layout={"flex_flow": "row wrap"})
            for row, source in [(first, self.known), (second, self.new)]
        ]
        self.row.children = lines
        self.footer.children = (self.button("Save CSV", self._offer_csv), *self.footer.children)
        self.widget.children += (self.table,)

    def reset(self) -> Panel:
        self.known._key = self.new._key = ()  # so that the columns are guessed afresh
        return self.set(**{name: self._opening[name] for name in ("labelled", "unlabelled", "period")})

    def _labels_once(self, text: str, label: str) -> Table:
        return self.known.read()[0].table(text, label)

    def _fit_once(self, text: str, label: str, positive: str) -> Quantifier:
        table = self._labels(text, label)
        return Quantifier(positive=positive).fit(table.texts, table.labels)

    def _count_once(self, quantifier: Quantifier, text: str) -> np.ndarray:
        return quantifier.decision_function(self.new.read()[0].table(text).texts)

    def _follow_files(self) -> Table:
        """Fill the choosers from the files, and give the labelled table."""
        pick, (known, fresh) = self.controls, self.known.read()
        if fresh:
            self._labels.cache_clear()
            self._fit.cache_clear()
            pick["positive"].options = []
            _offer(pick["text"], known.columns, known.guess("text"))
            _offer(pick["label"], [NONE, *known.columns], known.guess("label"))
        new, fresh = self.new.read()
        if fresh:
            self._count.cache_clear()
            _offer(pick["new_text"], new.columns, new.guess("text") or pick["text"].value)
            _offer(pick["group"], [NONE, *new.columns], new.guess("group"))
        if pick["label"].value == NONE:
            raise ValueError(
                f"Choose the column of {known.name} that holds the labels: one of {known.columns}."
            )
        table = self._labels(pick["text"].value, pick["label"].value)
        sizes = Counter(table.labels)
        if len(sizes) > 100:
            raise ValueError(
                f"The label column has {len(sizes):,} different values. Choose the one with the classes."
            )
        if tuple(sorted(sizes)) != pick["positive"].options:
            _offer(
                pick["positive"], sorted(sizes), min(sizes, key=lambda name: (sizes[name] < 2, sizes[name]))
            )
        return table

    def _draw(self, shares: Axes, pp: Axes, **_: Any) -> str:
        self.rows, self.table.value = [], ""
        with self.paused():
            known = self._follow_files()
        now, sheet = self.values, self.new.read()[0]
        quantifier = self._fit(now["text"], now["label"], now["positive"])
        new = sheet.table(now["new_text"], group=None if now["group"] == NONE else now["group"])
        scores = self._count(quantifier, now["new_text"])
        groups = new.groups and periods(new.groups, now["period"])
        rows, fit, cautions = report(scores, groups, quantifier.positives_, quantifier.negatives_)
        for note in [
            *cautions,
            *(f"Labelled file: {n}" for n in known.notes),
            *(f"File to count: {n}" for n in new.notes),
        ]:
            warn(note)
        _draw_rows(shares, rows)
        if fit.fell_back:
            frame(pp, "No mixture fits", Scale("", ticks=()), Scale("", ticks=()))
        else:
            pp_plot(pp, fit.mixture_cdf, fit.batch_cdf)
        self.rows, whole = rows, rows[0]
        cells = [
            Row._fields,
            *((r.group, r.documents, *(f"{v:.1%}" for v in r[2:6]), "yes" * r.poor_fit) for r in rows),
        ]
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in cells
        )
        self.table.value = (
            f"<details><summary>The estimates as a table</summary><table>{body}</table></details>"
        )
        return (
            f"An estimated {whole.estimate:.0%} of the {whole.documents:,} texts are “{now['positive']}” "
            f"(95% interval {whole.low:.0%} to {whole.high:.0%}), learnt from {len(quantifier.positives_):,} "
            f"positives and {len(quantifier.negatives_):,} negatives."
        )

    def _export(self, kind: str) -> bytes:
        if kind != "csv":
            return super()._export(kind)
        if not self.rows:
            raise ValueError("There are no results to save yet.")
        rows = [
            (self.values["positive"], *r[:2], *(round(float(v), 4) for v in r[2:6]), r.poor_fit)
            for r in self.rows
        ]
        return csv_text([("label", *Row._fields), *rows]).encode("utf-8-sig")  # Excel needs the mark

    def _offer_csv(self) -> None:
        self.link.value = download_link("estimates.csv", "text/csv", self._export("csv"))


def your_file(labelled: str | Path = EXAMPLE, unlabelled: str | Path = EXAMPLE) -> Panel:
    """Learn from one file, and estimate a label's share in another. `.save("name.csv")` keeps the result."""
    return _FilePanel(labelled, unlabelled)
