"""Turn a column of dates into days, weeks, months or years, and put such groups in order."""

import re
from collections.abc import Iterable

from qlib._checks.arrays import pick
from qlib.data.tables.dates import CALENDAR, ORDERS, Readings, readings
from qlib.data.tables.names import mentioning, named

BLANK = "(blank)"
FORMATS = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}
_CURE = "Write the dates as year-month-day, such as 2024-04-03."
_PERIOD_WORD = re.compile("day|week|wk|w|month|quarter|q|year|fy|period")
_UNREAD_DATE = re.compile(
    r"""\b\d\d?\.?\s (de\s)? \S+\s (de\s)? (19|20)\d\d\b  # a month's name in another language
    | \d{4}年\d+月\d
    | \d{4}.*\d:\d\d  # a year with a time
    | ^1\d{9}(\d{3})?$  # seconds since 1970""",
    re.VERBOSE,
)


def periods(cells: list[str], by: str = "month", column: str = "") -> list[str]:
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
    is_dated = mentioning(r"\b(date|timestamp|datetime)\b", [column])
    if is_dated and any(re.fullmatch(r"\d{5}([.,]\d+)?", cell) for cell in dates):
        raise ValueError(
            f"The column {column!r} holds a spreadsheet's day numbers, such as {max(cells)}. {_CURE}"
        )
    first_spelling = {"": BLANK}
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


def _words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+", name.casefold())


def _number_of(word: str) -> int | None:
    """A month or a weekday stands for its number."""
    return int(word) if word.isdecimal() else CALENDAR.month(word) or CALENDAR.weekday(word)


def _numbers(name: str) -> list[int]:
    """Those of "Jan-24" are 1 and 24."""
    return [number for number in map(_number_of, _words(name)) if number is not None]


def _end_in_years(names: list[str]) -> bool:
    """As "Q1 2024" and "Jan-24" do. In "Jan 31" and "Feb 01", the numbers lie too far apart to be years."""
    years = set()
    for name in names:
        numbers = _numbers(name)
        if len(numbers) != 2 or numbers[0] > 53 or not re.search(r"\D(\d\d|\d{4})$", name):
            return False
        years.add(numbers[1])
    follow_one_another = max(years) - min(years) == len(years) - 1
    return min(years) > 31 or (min(years) > 9 and follow_one_another and len(years) < 20)


def _names_a_period(name: str) -> bool:
    words = [word for word in _words(name) if not word.isdecimal()]
    if not words:
        return bool(re.search(r"\b(19|20)\d\d\b", name))
    return all(_PERIOD_WORD.fullmatch(word) or _numbers(word) for word in words)


def are_periods(names: Iterable[str], column: str = "") -> bool:
    """Whether the groups follow one another in time. "Store 12" does not, and 12 only under "month"."""
    names = set(names) - {BLANK}
    sound_like_time = bool(named("date", [column])) or all(map(_names_a_period, names))
    return sound_like_time and all(map(_numbers, names))


def in_order(groups: Iterable[str]) -> list[str]:
    """By the calendar or by number where every name has one, and otherwise by the alphabet."""
    distinct = set(groups)
    names = sorted(distinct - {BLANK}, key=str.casefold)
    if all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names):
        names.sort(key=float)
    elif _end_in_years(names):
        names.sort(key=lambda name: _numbers(name)[::-1])
    elif all(map(_numbers, names)):
        names.sort(key=_numbers)
    return [*names, BLANK] if BLANK in distinct else names
