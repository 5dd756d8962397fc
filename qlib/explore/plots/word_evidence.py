"""A story as naive Bayes reads it: each word with its weight, as numbers and as HTML."""

from html import escape
from typing import NamedTuple

from qlib._checks.arrays import Array
from qlib.data.corpora import Task
from qlib.panels.style import GREY, INK, NEGATIVE, POSITIVE


class Word(NamedTuple):
    written: str
    weight: float | None  # None for a word that naive Bayes skips


def weighted_words(task: Task, evidence: Array, story: str) -> list[Word]:
    """A word is what stands between spaces, so "pre-tax" has the weights of both its parts."""
    words = []
    for written in story.split():
        places = [(stem, task.vocabulary[:-1].searchsorted(stem)) for stem in task.split_words(written)]
        weights = [evidence[place] for stem, place in places if task.vocabulary[place] == stem]
        words.append(Word(written, sum(weights) if weights else None))
    return words


def _marked(word: Word) -> str:
    if word.weight is None:
        return f'<span style="color:{GREY}">{escape(word.written)}</span>'
    colour, line = (POSITIVE, "solid") if word.weight > 0 else (NEGATIVE, "dotted")
    opacity = round(30 + 40 * min(abs(word.weight), 3))  # of 255
    style = f"background:{colour}{opacity:02x};border-bottom:2px {line} {colour};white-space:nowrap"
    weight = f"{word.weight:+.1f}".replace("-", "−")
    return f'<span style="{style}">{escape(word.written)}<sup style="line-height:0">{weight}</sup></span>'


def story_so_far(words: list[Word], read: int) -> str:
    """The story up to its `read`th word that counts. A sign and an underline say what the colour says."""
    counted = [place for place, word in enumerate(words) if word.weight is not None]
    end = counted[read] if read < len(counted) else len(words)
    marked = [_marked(word) for word in words[:end]]
    if end < len(words):
        marked.append("…")
    return f'<p style="color:{INK};font-size:1.1em;line-height:1.65">{" ".join(marked)}</p>'
