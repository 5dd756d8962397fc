"""The methods that assume label shift, and their bootstrap: for one class against the rest, or for many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special
from sklearn.linear_model import LogisticRegression

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.quantifier.items import Labelled
from qlib.quantify import multiclass
from qlib.quantify.bootstrap import bootstrap_range, change_range, resample
from qlib.quantify.estimate import Range
from qlib.quantify.methods import UNCORRECTED

FEW_CLASSES = 8  # with more, each softmax takes long to fit, so we fit half as many, and by a lighter solver


class TwoClasses:
    """Like `ManyClasses`, it gives a list with an entry for each counted class. Here there is one."""

    def __init__(self, name: str, labelled: Labelled, seed: int | None) -> None:
        self.name = name
        self.training = labelled.scores[labelled.codes == 1], labelled.scores[labelled.codes == 0]
        self.seed = seed

    def estimate(self, batch: Array) -> list[float]:
        return [quantify.METHODS[self.name](batch, *self.training).prevalence]

    def ranges(self, batch: Array, level: float) -> list[Range]:
        return list(quantify.interval_each(self.name, [batch], *self.training, self.seed, level))

    def difference(self, before: Array, after: Array, level: float) -> list[Range]:
        return [quantify.difference(self.name, before, after, *self.training, self.seed, level)]


@dataclass
class Softmax:
    """From a row of scores to a probability for each class, which is what the methods take."""

    weights: Array
    offsets: Array

    @classmethod
    def fitted(cls, scores: Array, codes: Array) -> "Softmax":
        centre, spread = scores.mean(axis=0), scores.std(axis=0)
        # Wider inputs weaken the penalty tenfold, as C=10 would. scikit-learn is retiring C.
        stretch = np.sqrt(10) / np.where(spread > 1e-12, spread, 1)
        solver = "newton-cholesky" if scores.shape[1] <= FEW_CLASSES else "newton-cg"
        model = LogisticRegression(solver=solver).fit((scores - centre) * stretch, codes)
        weights = (model.coef_ * stretch).T
        return cls(weights, model.intercept_ - centre @ weights)

    @classmethod
    def plain(cls, scores: Array, codes: Array) -> "Softmax":
        return cls(np.eye(scores.shape[1]), np.zeros(scores.shape[1]))

    def __call__(self, scores: Array) -> Array:
        return special.softmax(scores @ self.weights + self.offsets, axis=1)


class ManyClasses:
    """Each answer is a list, with an entry for each class."""

    def __init__(self, name: str, labelled: Labelled, seed: int | None, learns: bool = True) -> None:
        """Unless it `learns` what the scores mean, it takes each class's own score as it is."""
        self.name = name
        self.scores, self.codes = labelled.scores, labelled.codes
        self.sizes = np.bincount(self.codes)
        self.members = [np.flatnonzero(self.codes == code) for code in range(len(self.sizes))]
        self.draws = 200 if len(self.sizes) <= FEW_CLASSES else 100
        self.learn = Softmax.fitted if learns else Softmax.plain
        self.softmax = self.learn(self.scores, self.codes)
        self.training_seed, self.batch_seed = np.random.default_rng(seed).integers(2**63, size=2)

    @cached_property
    def resamples(self) -> list[tuple[Softmax, Array]]:
        """The softmax is learnt from the labels too, so each resample of them needs its own."""
        rng = np.random.default_rng(self.training_seed)
        drawn = [np.concatenate([resample(rows, rng) for rows in self.members]) for _ in range(self.draws)]
        return [(self.learn(self.scores[rows], self.codes[rows]), rows) for rows in drawn]

    def _count(self, batch: Array, probabilities: Softmax, rows: Array | slice) -> multiclass.Shares:
        training = probabilities(self.scores[rows])
        return multiclass.METHODS[self.name](probabilities(batch), training, self.codes[rows])

    def _draws(self, batch: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """The estimate, and a column of draws for each class. A draw of NaN could be anything."""
        fit = self._count(batch, self.softmax, slice(None))
        draws = np.full((self.draws, len(self.sizes)), np.nan)
        for number, (probabilities, rows) in enumerate([] if fit.fell_back else self.resamples):
            with quietly():
                drawn = self._count(resample(batch, rng), probabilities, rows)
            if not drawn.fell_back:
                draws[number] = drawn.prevalence
        return fit.prevalence, draws

    def estimate(self, batch: Array) -> list[float]:
        return self._count(batch, self.softmax, slice(None)).prevalence.tolist()

    def ranges(self, batch: Array, level: float) -> list[Range]:
        shares, draws = self._draws(batch, np.random.default_rng(self.batch_seed))
        corrects = self.name not in UNCORRECTED
        return [
            bootstrap_range(share, column, len(batch), size, len(self.codes) - size, level, corrects)
            for share, column, size in zip(shares, draws.T, self.sizes, strict=True)
        ]

    def difference(self, before: Array, after: Array, level: float) -> list[Range]:
        rng = np.random.default_rng(self.batch_seed)
        (first, first_draws), (second, second_draws) = self._draws(before, rng), self._draws(after, rng)
        sizes = [len(before), len(after)]
        each_class = zip(first, second, (second_draws - first_draws).T, strict=True)
        return [change_range(*one, sizes, self.sizes.min(), level) for one in each_class]
