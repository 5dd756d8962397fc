"""The file panel's results in words, as a table on the page, and as a CSV file."""

from html import escape
from math import isnan

from qlib.data.tables.names import first_few, quoted
from qlib.data.writing import csv_bytes
from qlib.explore.own_file.reading import Inputs
from qlib.explore.own_file.report import Report, Row


def _percent(share: float) -> str:
    return "" if isnan(share) else f"{share:.1%}"


def _points(change: float) -> str:
    return f"{round(100 * change):+d}".replace("-", "−")


def _change(row: Row) -> str:
    return f"{_points(row.change)} points ({_points(row.change_low)} to {_points(row.change_high)})"


def _as_shown(number: int, row: Row, other: str | None) -> dict[str, object]:
    verdict = "more than chance" if row.has_changed else "could be chance"
    return {
        "row": number,
        "group": row.group,
        "documents": row.documents,
        "estimate": _percent(row.estimate),
        "95% interval": f"{_percent(row.low)} to {_percent(row.high)}",
        "raw count": _percent(row.raw_count),
        "labelled": row.labelled,
        "labels alone": _percent(row.labels_alone),
        "change": f"{_change(row)} from {other}: {verdict}" if other else "",
        "fit": "poor" if row.poor_fit else "",
    }


def as_html(report: Report) -> str:
    rows = [_as_shown(n, row, report.compared_with.get(row.group)) for n, row in enumerate(report.rows, 1)]
    lines = ["".join(f"<th>{heading}</th>" for heading in rows[0])]
    for row in rows:
        cells = [escape(str(cell)) for cell in row.values()]
        lines.append("".join(f'<td style="white-space: nowrap">{cell}</td>' for cell in cells))
    table = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<details><summary>The estimates and changes as a table</summary><table>{table}</table></details>"


def _csv_cell(value: object) -> object:
    if not isinstance(value, float):
        return value
    return "" if isnan(value) else round(float(value), 4)


def as_csv(report: Report, positive: str, doubts: list[str]) -> bytes:
    """Every row has every doubt, so that none is lost when rows are sorted or copied."""
    table: list[tuple] = [("label", *Row._fields, "method", "compared_with", "how", "doubts")]
    for row in report.rows:
        other = report.compared_with.get(row.group, "")
        table.append((positive, *map(_csv_cell, row), report.method, other, report.how, " ".join(doubts)))
    return csv_bytes(table)


def _comparisons(report: Report) -> str:
    compared = [row for row in report.rows[1:] if row.group in report.compared_with]
    changed = [row for row in compared if row.has_changed]
    if not compared:
        return ""
    other = "the period before" if report.are_periods else report.compared_with[compared[0].group]
    if len(compared) == 1:
        verdict = "That is more than chance." if changed else "That could be chance."
        return f"{compared[0].group} differs from {other} by {_change(compared[0])}. {verdict}"
    allowing = f"by more than chance, allowing for {len(compared)} comparisons"
    if not changed:
        return f"None differs from {other} {allowing}."
    moves = first_few([f"{row.group} ({_points(row.change)} points)" for row in changed], 4)
    return f"Different from {other} {allowing}: {moves}."


def in_words(report: Report, positive: str, inputs: Inputs) -> str:
    whole = report.rows[0]
    counted = round(whole.labelled * whole.labels_alone)
    others = set(inputs.labels) - {positive}
    rest = f"“{others.pop()}”" if len(others) == 1 else "others"
    things = "texts" if inputs.kind == "texts" else "rows"
    source = "" if inputs.kind == "texts" else f" the {inputs.kind} in {quoted(inputs.columns)} of"
    estimate = (
        f"An estimated {whole.estimate:.0%} of the {whole.documents:,} {things} are “{positive}” "
        f"(95% interval {whole.low:.0%} to {whole.high:.0%}), learnt from{source} {counted:,} "
        f"“{positive}” and {whole.labelled - counted:,} {rest}."
    )
    return " ".join(filter(None, [estimate, _comparisons(report), report.how]))
