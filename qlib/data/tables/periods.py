"""Turn a column of dates into days, weeks, months or years, and put such groups in order."""

import re
from collections.abc import Iterable
from operator import mul

import numpy as np

from qlib._checks.arrays import pick, warn
from qlib.data.tables.dates import CALENDAR, ORDERS, Readings, readings
from qlib.data.tables.names import Cells, mentioning, named

BLANK = "(blank)"
FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
_CURE = "Write the dates as year-month-day, such as 2024-04-03."
YEAR = 365.25  # days
_YEAR_LAST = re.compile(r"(\D*\d\d?\D+|\D+)([1-9]\d|\d{4})")  # as in "Q1 2024" and "Jan-24"
_PERIOD_WORD = re.compile("day|week|wk|w|month|quarter|q|year|fy|period")
_YEAR_AND_PART = re.compile(r"^((?:19|20)\d\d)([0-5]\d)$")  # as in 202403
_WEEKS = re.compile(r"week|wk|w\W?\d|\b\d{4}-?(1[3-9]|[2-5]\d)\b", re.IGNORECASE)
_QUARTERS = re.compile(r"quarter|q\W?\d", re.IGNORECASE)
_RUNS_ON = re.compile(r"^(day|year|fy)|\b0$", re.IGNORECASE)  # "Day 12" and "Month 0" are in no calendar
_NEEDS_YEARS = (
    "The periods could be in more than one order, so there is no trend, and each is compared with the "
    "highest. Write each with its year in four digits, such as 2024-03, Q1 2024 or 2024-W09."
)
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_UNREAD_DATE = re.compile(
    r"""\b\d\d?\.?\s (de\s)? \S+\s (de\s)? (19|20)\d\d\b  # a month's name in another language
    | \d{4}年\d+月\d
    | \d{4}.*\d:\d\d  # a year with a time
    | ^1\d{9}(\d{3})?$  # seconds since 1970""",
    re.VERBOSE,
)


def periods(cells: Cells, by: str = "month", column: str = "") -> Cells:
    """Label dates by "day", "week", "month" or "year". Other groups only lose stray spaces and case."""
    form = pick(FORMATS, by, "period")
    cells = [" ".join(cell.split()) for cell in cells]
    dates = {cell: readings(cell) for cell in dict.fromkeys(cells) if cell}
    if any(dates.values()):
        orders = _orders_that_fit(dates)
        labels = {cell: _period(cell, found, orders, form) for cell, found in dates.items()}
        return [labels.get(cell, BLANK) for cell in cells]
    if dates and all(map(_UNREAD_DATE.search, dates)):
        raise ValueError(f"{max(cells)!r} looks like a date, but cannot be read as one. {_CURE}")
    if mentioning(r"\b(date|timestamp|datetime)\b", [column]) and any(map(_DAY_NUMBER.fullmatch, dates)):
        raise ValueError(f"{column!r} holds a spreadsheet's day numbers, such as {max(cells)}. {_CURE}")
    first_spelling = {"": BLANK, "(all)": "“(all)”"}  # results have a row (all) of their own
    return [first_spelling.setdefault(cell.casefold(), cell) for cell in cells]


def _orders_that_fit(dates: dict[str, Readings]) -> list[str]:
    """One 25/03/2024 shows that the whole column has the day first."""
    orders = ORDERS
    for cell, found in dates.items():
        if not found:
            raise ValueError(f"The column holds dates, but {cell!r} is not one. Mend or clear it. {_CURE}")
        orders = [order for order in orders if order in found]
        if not orders:
            raise ValueError(f"{cell!r} has day and month in another order than the dates above it. {_CURE}")
    return orders


def _period(cell: str, found: Readings, orders: list[str], form: str) -> str:
    if "dmy" in orders and re.match(r"\d+\. ?\d+\.", cell):  # with dots, by custom, the day comes first
        orders = ["dmy"]
    could_be = sorted({day.strftime(form) for order in orders for day in found[order]})
    if len(could_be) > 1:
        raise ValueError(f"{cell!r} is ambiguous: it could be {' or '.join(could_be)}. {_CURE}")
    return could_be[0]


def _numbers(name: str) -> list[float]:
    """Those of "Jan-24" are 1 and 24: a month or a weekday stands for its number."""
    name = _YEAR_AND_PART.sub(r"\1-\2", name)
    if re.fullmatch(r"-?\d+\.?\d*", name):
        return [float(name)]
    words = re.findall(r"\d+|[^\W\d]+", name)
    numbers = [int(w) if w.isdecimal() else CALENDAR.month(w) or CALENDAR.weekday(w) for w in words]
    return [number for number in numbers if number is not None]


def _largest_unit_first(names: Iterable[str]) -> dict[str, list[float]]:
    """Each name's numbers, with a year that comes last put first. Empty unless every name has some."""
    numbers = {name: _numbers(name) for name in names}
    if not all(numbers.values()):
        return {}
    # "Dec 23" and "Jan 24" end in years. In "Jan 15" and "Feb 28", the numbers lie too far apart for that.
    ends = {its[-1] for its in numbers.values()}
    are_years = all(end > 31 or end - 1 in ends or end == min(ends) for end in ends)
    step = -1 if are_years and all(map(_YEAR_LAST.fullmatch, numbers)) else 1
    return {name: its[::step] for name, its in numbers.items()}


def _parts_of_a_year(names: Iterable[str]) -> float:
    written = " ".join(names)
    return 52.18 if _WEEKS.search(written) else 4 if _QUARTERS.search(written) else 12


def times_of(names: Iterable[str]) -> list[float]:
    """How far along the calendar each period lies, so that a missing month leaves a gap."""
    numbers = _largest_unit_first(names)
    days = YEAR, YEAR / _parts_of_a_year(numbers), 1
    return [sum(map(mul, its, days)) for its in numbers.values()]


def _needs_years(names: set[str], column: str) -> bool:
    """January to December may have begun in July, and "Jan 15" may end in a day or in a year."""
    numbers = sorted(_largest_unit_first(names).values())
    places = [its[0] for its in numbers]
    cycle = int(_parts_of_a_year([*names, column]))
    if len(places) < 2 or places[-1] > cycle + 1 or any(map(_RUNS_ON.search, names)):
        return False
    gap_over_new_year = cycle - np.ptp(places)
    return len(numbers[0]) > 1 or np.diff(places).max() >= gap_over_new_year


def _names_a_period(name: str) -> bool:
    words = re.findall(r"[^\W\d]+", name.casefold())
    if not words:
        return bool(re.search(r"\b(19|20)\d\d(0[1-9]|1[0-2])?\b", name))
    return all(_PERIOD_WORD.fullmatch(word) or _numbers(word) for word in words)


def are_periods(names: Iterable[str], column: str = "") -> bool:
    """Whether the groups follow one another in time. "Store 12" does not, and 12 only under "month"."""
    names = set(names) - {BLANK}
    sound_like_time = bool(named("date", [column])) or all(map(_names_a_period, names))
    if sound_like_time and _needs_years(names, column):
        warn(_NEEDS_YEARS)
        return False
    return sound_like_time and len(set(times_of(names))) == len(names)


def in_order(groups: Iterable[str]) -> list[str]:
    """By the calendar or by number where every name has one, and otherwise by the alphabet."""
    distinct = set(groups)
    numbers = _largest_unit_first(distinct - {BLANK})
    return sorted(distinct, key=lambda name: (name == BLANK, numbers.get(name, []), name.casefold()))
