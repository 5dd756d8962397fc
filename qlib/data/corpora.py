"""Tasks: documents as word counts, each one positive or negative."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import default_rng
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from qlib._checks.arrays import Array, as_fractions, check_present, label_list
from qlib.data.bundled import DATA
from qlib.learners.verdicts import find_positive, spelt_alike
from qlib.learners.words import stems, words

Columns = dict[str, Any]  # what a corpus has for its documents, by name
OWN_CORPUS = ("subjectivity", "reviews")  # every other task is a Reuters topic


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """Get one from `load_task`, `synthetic_task` or `text_task`."""

    name: str
    counts: csr_matrix  # a row a document, a column a word
    labels: Array
    train: Array  # marks the training part of a fixed split, which only naive Bayes uses
    vocabulary: Array
    split_words: Callable[[str], list[str]] = words
    read_documents: Callable[[], Columns] = dict  # called only when a text is asked for

    @property
    def texts(self) -> Array | None:
        """A string for each document: the sentence, or a Reuters story's headline. None if it has no text."""
        return self.read_documents().get("texts")

    @property
    def stories(self) -> Mapping[int, str]:
        """A few dozen whole Reuters test stories, by row. Other tasks have none."""
        return self.read_documents().get("stories", {})

    @property
    def groups(self) -> Array | None:
        """The product that each of the "reviews" is about. None for other tasks."""
        return self.read_documents().get("groups")

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.labels):,} documents, {self.labels.sum():,} of them positive>"


@cache
def _corpus(name: str) -> Columns:
    with np.load(DATA / f"{name}.npz") as file:
        corpus = dict(file)
    corpus["counts"] = csr_matrix((corpus["data"].astype(float), corpus["indices"], corpus["indptr"]))
    return corpus


def _lines(utf8: Array) -> list[str]:
    return utf8.tobytes().decode().split("\n")


@cache
def _documents(name: str) -> Columns:
    """What a person would read, where a classifier sees word counts."""
    with np.load(DATA / f"{name}-texts.npz") as file:
        found: Columns = {"texts": np.array(_lines(file["texts"]), dtype=object)}
        if "stories" in file:
            found["stories"] = dict(zip(file["story_rows"].tolist(), _lines(file["stories"]), strict=True))
        if "groups" in file:
            found["groups"] = file["groups"].astype(object)
    return found


def reuters_topics() -> list[str]:
    """The 90 topics, the commonest in training first."""
    corpus = _corpus("reuters")
    sizes = corpus["labels"][corpus["train"]].sum(axis=0)
    return corpus["topics"][np.argsort(-sizes, kind="stable")].tolist()


@cache
def load_task(name: str) -> Task:
    """A Reuters topic against all other stories, in story order; or "subjectivity"; or "reviews".

    A positive is an opinion in "subjectivity", and a complaint about a product in "reviews".
    """
    corpus_name = name if name in OWN_CORPUS else "reuters"
    corpus = _corpus(corpus_name)
    if name not in corpus["topics"]:
        choices = ", ".join(["reviews", "subjectivity", *reuters_topics()])
        raise ValueError(f"Unknown task {name!r}. Choose from: {choices}.")
    labels = corpus["labels"][:, corpus["topics"].tolist().index(name)]
    split_words = partial(stems, stop_words=frozenset(corpus["stop_words"].tolist()))
    documents = partial(_documents, corpus_name)
    return Task(name, corpus["counts"], labels, corpus["train"], corpus["vocabulary"], split_words, documents)


@lru_cache(maxsize=12)
def synthetic_task(separation: float, length: int = 30, size: int = 4000, vocabulary: int = 2000) -> Task:
    """Made-up documents whose words really are independent, half of them positive.

    Half of the words lean positive, half negative. A word leans its document's way with
    probability (1 + separation) / 2: at 0 the classes are alike, and at 1 they share no word.
    """
    rng = default_rng(0)
    as_fractions(separation, "separation")
    labels = np.arange(size) % 2 == 1
    agrees = rng.random((size, length)) < (1 + separation) / 2
    rank = ((vocabulary // 2 + 1) ** rng.random((size, length))).astype(int) - 1  # a few words are common
    columns = 2 * rank + (agrees == labels[:, None])
    starts = length * np.arange(size + 1)
    counts = csr_matrix((np.ones(columns.size), columns.ravel(), starts), (size, vocabulary))
    counts.sum_duplicates()
    numbered_words = np.char.zfill(np.arange(vocabulary).astype(str), 6)
    return Task("synthetic", counts, labels, np.arange(size) < size // 2, numbered_words)


def two_classes(labels: list, positive: Any) -> tuple[Any, Array]:
    """The label to count and which items have it, if there are enough of each class for the panels."""
    check_present(labels)
    labels = spelt_alike(np.asarray(labels).tolist())
    positive = find_positive(sorted(set(labels), key=str), positive)
    y = np.array([label == positive for label in labels], dtype=bool)
    if min(y.sum(), (~y).sum()) < 20:
        raise ValueError(f"The panels need 20 items of each class: {y.sum()} of {len(y)} are {positive!r}.")
    return positive, y


def fixed_split(y: Array) -> Array:
    """Marks the training part: all but 30% of each class, and the same rows every time."""
    train = np.ones(len(y), dtype=bool)
    rng = default_rng(0)
    for rows in (np.flatnonzero(y), np.flatnonzero(~y)):
        train[rng.permutation(rows)[: len(rows) * 3 // 10]] = False
    return train


def text_task(texts: Iterable[str], labels: Iterable, positive: Any = None) -> Task:
    """Your own labelled texts, for any panel that takes a task. 30% of each class is held out."""
    texts = list(texts)
    labels = label_list(labels)
    if len(texts) != len(labels):
        raise ValueError(f"Give one string for each label ({len(texts)} texts, {len(labels)} labels).")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"The item at position {position} is not text: mend it or leave it out.")
    positive, y = two_classes(labels, positive)
    counter = CountVectorizer(analyzer=words, dtype=float)
    counts = counter.fit_transform(texts).sorted_indices()
    vocabulary = counter.get_feature_names_out()
    documents: Callable[[], dict] = partial(dict, texts=np.array(texts, dtype=object))
    return Task(str(positive), counts, y, fixed_split(y), vocabulary, words, documents)
