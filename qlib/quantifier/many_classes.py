"""The bootstrap for three or more classes, whose methods take a probability for each."""

from functools import cached_property, partial

import numpy as np
from numpy.random import default_rng
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from qlib._checks.arrays import Array, Transform, quietly
from qlib._checks.outliers import pulled_in
from qlib.quantifier.items import Items
from qlib.quantify import multiclass
from qlib.quantify.bootstrap import Seed, bootstrap_range, resample
from qlib.quantify.estimate import Range
from qlib.quantify.methods import UNCORRECTED

FEW_CLASSES = 8  # with more, each softmax takes long to fit, so we fit half as many


def softmax(scores: Array, codes: Array) -> Transform:
    """Learn how to go from a row of scores to a probability for each class."""
    # Wider inputs weaken the penalty tenfold, as C=10 would. scikit-learn is retiring C.
    widen = FunctionTransformer(partial(np.multiply, np.sqrt(10)))
    model = make_pipeline(StandardScaler(), widen, LogisticRegression(solver="newton-cg"))
    usual = [pulled_in(column, codes == code) for code, column in enumerate(scores.T)]
    return model.fit(np.transpose(usual), codes).predict_proba


class ManyClasses:
    """Unless it `learns` what the scores mean, it takes each class's own score as it is."""

    def __init__(self, name: str, labelled: Items, seed: Seed, learns: bool = True) -> None:
        self.name = name
        self.labelled = labelled
        self.learns = learns
        self.training_seed, self.batch_seed = default_rng(seed).integers(2**63, size=2)

    @cached_property
    def probabilities(self) -> Transform:
        return softmax(self.labelled.scores, self.labelled.codes) if self.learns else np.asarray

    @cached_property
    def resamples(self) -> list["ManyClasses"]:
        """The softmax is learnt from the labels too, so each resample of them needs its own."""
        rng = default_rng(self.training_seed)
        members = [np.flatnonzero(its) for _, its in self.labelled.each_class()]
        draws = 200 if len(members) <= FEW_CLASSES else 100
        drawn = [np.concatenate([resample(rows, rng) for rows in members]) for _ in range(draws)]
        return [ManyClasses(self.name, self.labelled.take(rows), None, self.learns) for rows in drawn]

    def count(self, batch: Array) -> multiclass.Shares:
        training = self.probabilities(self.labelled.scores)
        return multiclass.METHODS[self.name](self.probabilities(batch), training, self.labelled.codes)

    def ranges(self, batch: Array, level: float) -> list[Range]:
        """For each class. A draw of NaN could be anything."""
        fit = self.count(batch)
        rng = default_rng(self.batch_seed)
        with quietly():
            fits = [again.count(resample(batch, rng)) for again in self.resamples]
        draws = np.array(
            [np.where(fit.fell_back or drawn.fell_back, np.nan, drawn.prevalence) for drawn in fits]
        )
        corrects = self.name not in UNCORRECTED
        return [
            bootstrap_range(share, column, len(batch), size, self.labelled.size - size, level, corrects)
            for share, column, size in zip(
                fit.prevalence, draws.T, np.bincount(self.labelled.codes), strict=True
            )
        ]
