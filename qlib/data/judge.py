"""A language model's stored scores for 2,000 film sentences. data/README.md says how they were made."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from qlib._checks.arrays import Array
from qlib.data.bundled import DATA
from qlib.data.corpora import load_task


@dataclass(frozen=True, eq=False)
class Judge:
    model: str
    revision: str
    prompts: dict[str, str]  # by wording; the sentence goes in at {}
    log_odds: dict[str, Array]  # by wording: above 0, the model's answer was "opinion"
    texts: Array
    labels: Array  # the truth: whether each sentence came from a review


@cache
def load_judge() -> Judge:
    """Model-made scores. Reading them needs neither the model nor a network."""
    task = load_task("subjectivity")
    with np.load(DATA / "judge.npz") as file:
        wordings = file["wordings"].tolist()
        return Judge(
            model=str(file["model"]),
            revision=str(file["revision"]),
            prompts=dict(zip(wordings, file["prompts"].tolist(), strict=True)),
            log_odds=dict(zip(wordings, file["log_odds"].astype(float), strict=True)),
            texts=np.asarray(task.texts)[file["rows"]],
            labels=task.labels[file["rows"]],
        )
