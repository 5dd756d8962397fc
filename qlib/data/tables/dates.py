"""Read one cell as a date. Where it could mean several, `periods` settles that from the whole column."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser

ORDERS = ["dmy", "mdy", "ymd"]
Readings = dict[str, set[date]]  # the dates that a cell could mean, for each order that fits it

_TIME = re.compile(
    r"""(t|\bat\s|(?<=/\d{4}):)?  # what joins it to the date
    (?<!\d)\d\d?:\d\d (:\d\d ([.,]\d+)?)? \s? ([ap]\.?m\b\.?)?  # 2:05:09 pm
    \s? (z\b|utc|gmt|[a-z]{1,3}[sde]?t\b)? \s? ([+-][\d:]+)?  # the zone and its offset
    \s? (\(.*\)|\[.*\]|[a-z]+/\S+)?  # the zone's name, as JavaScript and Java add it
    | (?<=\d\d)(,?\s|t) \d\d?\.\d\d(\.\d\d)? (\s?[ap]m)?$  # or a time with dots, as 11.35""",
    re.VERBOSE,
)
_NOT_A_DATE = re.compile(
    r"""(\d[.-]\d\d?|\d\d[.-]\d)[.-]\d\d?  # a version, as 1.2.10
    | (?!(19|20)\d{6}$) \d+  # a number, unless it is like 20240304
    | \d{1,3}\.\d{1,3} | [a-z]+\W*\d\d? | \d\d?\W\d\d?  # 1.50, Jan-99 and 12/99 stay as written
    | .{100,}  # a document""",
    re.VERBOSE,
)
_THREE_NUMBERS = re.compile(r"(?<![\d./-])\d\d?[ ./-]+\d\d?[ ./-]+\d+$")  # as 3/4/2024, in any order
_SHAPES = {
    "%d/%m/%Y": "dmy",
    "%d/%m/%y": "dmy",
    "%m/%d/%Y": "mdy",
    "%m/%d/%y": "mdy",
    "%y-%m-%d": "ymd",
}


class Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """As `strptime` does. dateutil's own rule changes with today's date."""
        if century_specified or year >= 100:
            return year
        return year + (2000 if year < 69 else 1900)


CALENDAR = Calendar()


def readings(cell: str) -> Readings:
    """Empty if the cell is no date. Its time is cut off first, so a year of timestamps is 365 texts."""
    return _readings(_TIME.sub(" ", cell[:200].lower()).strip(" ,."))


@lru_cache(maxsize=10_000)
def _readings(text: str) -> Readings:
    if _NOT_A_DATE.fullmatch(text):
        return {}
    if numbers := _THREE_NUMBERS.search(text):
        return _in_each_order(numbers[0])
    days = _in_its_own_order(text)
    return dict.fromkeys(ORDERS, days) if days else {}


def _in_each_order(numbers: str) -> Readings:
    with_slashes = re.sub(r"\D+", "/", numbers)
    found = {}
    for shape, order in _SHAPES.items():
        with suppress(ValueError):  # a short year comes first only with hyphens
            found[order] = {datetime.strptime(numbers if order == "ymd" else with_slashes, shape).date()}
    return found


def _in_its_own_order(text: str) -> set[date]:
    """What the text leaves out is filled in two ways. So "March 2024" gives two days, and "March" none."""
    text = re.sub(r"(?<=\d)\.(?=\d)", "/", text)  # or dateutil takes 03.2024 for a decimal
    try:
        early = parser.parse(text, CALENDAR, default=datetime(2000, 1, 1), ignoretz=True)
        late = parser.parse(text, CALENDAR, default=datetime(2004, 3, 28), ignoretz=True)
    except (ValueError, OverflowError):
        return set()
    names_a_month = (early.year, early.month) == (late.year, late.month)
    return {early.date(), late.date()} if names_a_month and 1700 <= early.year <= 2200 else set()
