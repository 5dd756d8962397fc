"""The file panel's results in words, as a table on the page, and as a CSV file."""

from math import isnan

from qlib._checks.arrays import first_few
from qlib.data.tables.names import quoted
from qlib.data.writing import csv_bytes
from qlib.explore.own_file.changes import ALL, Change, smallest_visible
from qlib.explore.own_file.report import Report, Row
from qlib.practice.showing import template
from qlib.quantifier.wording import signed_points


def _with_interval(change: Change) -> str:
    return "{} points ({} to {})".format(*map(signed_points, change[:3]))


def _verdict(row: Row) -> str:
    return "is more than chance" if row.has_changed else "could be chance"


def as_html(report: Report) -> str:
    table = template("explore/own_file/table")
    return table.render(report=report, with_interval=_with_interval, verdict=_verdict)


def _csv_cell(value: object) -> object:
    if not isinstance(value, float):
        return value
    return "" if isnan(value) else round(float(value), 4)


def as_csv(report: Report) -> bytes:
    """Every row has every doubt, so that none is lost when rows are sorted or copied."""
    table: list[tuple] = [("label", *Row._fields, "method", "compared_with", "how", "doubts")]
    question = report.question
    doubts = " ".join(report.doubts)
    for row in report.rows:
        since = report.changes[row.group].since if row.group in report.changes else ""
        table.append(
            (question.counted, *map(_csv_cell, row), question.sampling or "auto", since, report.how, doubts)
        )
    return csv_bytes(table)


def _trend(report: Report) -> str:
    if ALL not in report.changes:
        return ""
    trend = report.changes[ALL]
    return (
        f"From {trend.since} to {list(report.changes)[-1]} the trend is {_with_interval(trend)}, which "
        f"{_verdict(report.rows[0])}. These labels would show a steady change of "
        f"{100 * smallest_visible(trend):.0f} points four times in five."
    )


def _comparisons(report: Report) -> str:
    compared = [row for row in report.rows[1:] if row.group in report.changes]
    if not compared:
        return ""
    row, *others = compared
    first = report.changes[row.group]
    if not others:
        return f"{row.group} differs from {first.since} by {_with_interval(first)}, which {_verdict(row)}."
    other = "the period before" if report.are_periods else first.since
    moves = [f"{row.group} ({signed_points(row.change)} points)" for row in compared if row.has_changed]
    return (
        f"Allowing for {len(compared)} comparisons, {len(moves) or 'no single one'} "
        f"{'differ' if len(moves) > 1 else 'differs'} from {other} by more than chance"
        + (f": {first_few(moves, 4)}." if moves else ".")
    )


def in_words(report: Report) -> str:
    whole, inputs, counted = report.rows[0], report.inputs, report.question.counted
    positives = round(whole.labelled * whole.labels_alone)
    things = "texts" if inputs.kind == "texts" else "rows"
    source = "" if inputs.kind == "texts" else f" the {inputs.kind} in {quoted(inputs.columns)} of"
    estimate = (
        f"An estimated {whole.estimate:.0%} of the {whole.documents:,} {things} are “{counted}” "
        f"(95% interval {whole.low:.0%} to {whole.high:.0%}), learnt from{source} "
        f"{whole.labelled:,} labelled rows, {positives:,} of them positive."
    )
    return " ".join(filter(None, [_trend(report), estimate, _comparisons(report), report.how]))
