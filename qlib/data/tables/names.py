"""What columns are usually called, and how messages name them and their lines."""

import re
from collections.abc import Iterable

from qlib._checks.arrays import first_few
from qlib.learners.verdicts import fold

Cells = list[str]  # of one row, or of one column
Column = str | None  # its name, or None for no column
Names = list[str]  # of columns
Notes = list[str]  # sentences on what is odd, or was left out

# Customary headers, which may also end a longer one, as in "review_text".
NAMES = {
    "text": "text|message|review|comment|body|content|document|sentence|tweet|sms|feedback|description",
    "label": "label|class|category|sentiment|target|topic|tag|spam|polarity",
    "date": "date|day|week|month|quarter|year|period|time|timestamp|datetime|created at",
    "group": "group|batch|region|system|model",
    "id": "u?u?id|index|no|nr|unnamed 0|row|number",
    "item": "item|prompt|question|conversation",
}
# Words that may stand anywhere in a header, as in "human_rating".
BY_PEOPLE = r"\b(human|gold|truth|manual|actual)\b"
BY_MACHINE = r"\b(judge|score|verdict|pred\w*|prob\w*|rating|llm)\b|^label$"  # if not chosen as the label


def plain_name(name: str) -> str:
    """A header in plain words: "reviewText", "Review_text" and "review text (2)" give "review text"."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|[^\w,;|\t]|_", " ", name[:60]))


def named(roles: str, columns: Iterable[str], exactly: bool = False) -> Names:
    """The columns with a customary name for a role, or for any of several, as in "date group"."""
    names = "|".join(NAMES[role] for role in roles.split())
    pattern = names if exactly else rf"([\w ]+ )?({names})s?"
    return [name for name in columns if re.fullmatch(pattern, plain_name(name))]


def mentioning(pattern: str, columns: Iterable[str]) -> Names:
    return [name for name in columns if re.search(pattern, plain_name(name))]


def only(found: Names) -> Column:
    """Where two columns fit, nobody guesses."""
    return found[0] if len(found) == 1 else None


def quoted(names: Iterable[str]) -> str:
    return first_few((f"'{name}'" for name in names), 20)


def note_on(what: str, lines: list[int]) -> Notes:
    """One sentence on the given lines, or none if there are none."""
    s = "s" if len(lines) > 1 else ""
    return [f"{len(lines):,} row{s} {what} (line{s} {first_few(lines, 5)})."] if lines else []
