"""Build the bundled word counts from an NLTK data folder: `python data/build.py NLTK_DATA`."""

import argparse
import html
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from qlib.data.words import stems

Folder = Path | zipfile.Path


def find(nltk_data: Path, name: str) -> Folder:
    folder = nltk_data / "corpora" / name
    if folder.is_dir():
        return folder
    if folder.with_suffix(".zip").is_file():
        return zipfile.Path(folder.with_suffix(".zip"), f"{name}/")
    raise SystemExit(f"{folder} is missing, zipped or not. Give the folder that holds corpora/.")


def save(out: Path, texts: list[str], topics: list[list[str]], train: np.ndarray, stop: list[str]) -> None:
    counter = CountVectorizer(analyzer=partial(stems, stop_words=set(stop)))
    counts = counter.fit_transform(texts)
    kept = counts[train].sum(axis=0).A1 >= 3
    counts = counts[:, kept].sorted_indices()
    marker = MultiLabelBinarizer()
    np.savez_compressed(
        out,
        data=counts.data.astype(np.uint16),
        indices=counts.indices.astype(np.uint16),
        indptr=counts.indptr.astype(np.uint32),
        labels=marker.fit_transform(topics).astype(bool),
        topics=marker.classes_.astype(str),
        vocabulary=counter.get_feature_names_out()[kept].astype(str),
        stop_words=np.array(stop, dtype=str),
        train=train,
    )
    print(f"{out.name}: {train.sum()} + {(~train).sum()} documents, {kept.sum()} words")


def build_reuters(folder: Folder, out: Path) -> None:
    stories = [line.split() for line in (folder / "cats.txt").read_text(encoding="ascii").splitlines()]
    stories.sort(key=lambda story: int(story[0].split("/")[1]))
    texts = [html.unescape((folder / story[0]).read_text(encoding="latin-1")) for story in stories]
    train = np.array([story[0].startswith("training/") for story in stories])
    stop = (folder / "stopwords").read_text(encoding="ascii").split()
    save(out, texts, [story[1:] for story in stories], train, stop)


def build_subjectivity(folder: Folder, out: Path) -> None:
    opinions, plots = (
        (folder / name).read_text(encoding="utf-8").strip().split("\n")
        for name in ("quote.tok.gt9.5000", "plot.tok.gt9.5000")
    )
    texts = [text for pair in zip(opinions, plots, strict=True) for text in pair]
    # Small words such as "it" and "but" mark an opinion, so there is no stop list.
    save(out, texts, [["subjectivity"], []] * len(plots), np.arange(len(texts)) < 7000, stop=[])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk_data", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent)
    args = parser.parse_args()
    build_reuters(find(args.nltk_data, "reuters"), args.out / "reuters.npz")
    build_subjectivity(find(args.nltk_data, "subjectivity"), args.out / "subjectivity.npz")
