"""A classifier and a counting method in one scikit-learn estimator.

The counting is done in `quantify/`. Here `inputs` and `training` prepare the scores, `default` is the rule
for one group, unless a method is `named`, `tally` puts the groups together, and `doubts` warns.
Start with `default`.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from qlib._checks.arrays import Array, pick, quietly
from qlib.learners.copies import first_rows
from qlib.learners.precomputed import precomputed
from qlib.quantifier import doubts, inputs, training
from qlib.quantifier.default import SAMPLINGS, Sampling
from qlib.quantifier.items import UNLABELLED, ByGroup, Items
from qlib.quantifier.shared import SharedLabels
from qlib.quantifier.tally import WHOLE, Tally
from qlib.quantify import METHODS, FitCheck, multiclass
from qlib.quantify.estimate import Range, Ranges

FIT_A_SIGMOID = ("auto", "PCC", "PACC", "EM")  # so they must see probabilities as they were given


def _check_names(method: Any, sampling: Any, two_classes: bool) -> None:
    """A wrong name is refused before any training."""
    known = dict.fromkeys([*(METHODS if two_classes else multiclass.METHODS), "PPI", "auto"])
    pick(known, method, "method" if two_classes else "method for more than two classes")
    if sampling not in (None, "random"):
        pick(SAMPLINGS, sampling, "sampling")
        assumed = {"auto": sampling, "PPI": "random", "PCC": "by score"}.get(method, "by class")
        if sampling != assumed:
            raise ValueError(f"method={method!r} is wrong for labels picked {sampling}. Leave out method=.")


class Quantifier(BaseEstimator):
    """Estimates class shares in unlabelled data: `Quantifier().fit(X, y).predict(new_X)`.

    estimator: any classifier or Pipeline with `decision_function` or `predict_proba`. By default the
        recommended ridge learner, which takes texts, sparse counts or numeric columns. Yours is fitted
        on labels recoded as 0, 1, ...; of two, the positive is 1. With "precomputed", X is already one
        column of scores, probabilities, ratings or verdicts.
    method: "auto" goes by how the labels were picked, which `fit` asks. Naming a method claims its
        assumption: "PPI", that the labelled items are a random sample of what you count; "PCC", that a
        score means what it always did; "NS" or another of `quantify.METHODS`, that only the prevalence
        changes.
    positive: the label to count, against all others. 0/1, booleans and yes/no need no naming.
    folds: how many, for your own estimator, which is refitted whole in each; or a scikit-learn splitter.
        Given a number, the default learner leaves out one item at a time.
    threshold: for "precomputed", the score above which an item is flagged. By default, one that suits
        the scores; `threshold_` says which it was.
    random_state: seeds the folds and the intervals.
    """

    def __init__(
        self,
        estimator: Any = None,
        method: str = "auto",
        *,
        positive: Any = None,
        folds: Any = 10,
        threshold: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.positive = positive
        self.folds = folds
        self.threshold = threshold
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, groups: Any = None, clusters: Any = None, sampling: Sampling = None
    ) -> Quantifier:
        """Train, and keep each item's held-out score.

        `groups` lets each group be corrected by its own labels. Rows that share an id in `clusters`,
        here or in a batch, are one draw: an item's three ratings, or two answers to one prompt.

        `sampling` says how the labelled items were picked from what you will count, within each group:
        "random", "by class" (so many of each true class) or "by score" (the flagged, the hardest, so many
        of each verdict). With nothing said, the interval is true under all three, and so it is wider.
        """
        is_ppi = self.method == "PPI"
        is_precomputed = isinstance(self.estimator, str) and self.estimator == "precomputed"
        may_lack_a_class = is_ppi or (self.method == "auto" and sampling in ("random", "by score"))
        X = inputs.as_items(X)
        score_columns = np.size(np.asarray(X[:1], dtype=object)) if is_precomputed else 0
        classes, positive, codes, kinds = inputs.read_labels(
            X, y, self.positive, may_lack_a_class, score_columns
        )
        counted = classes.tolist() if positive is None else [positive]
        group_names = inputs.as_groups(groups, len(codes))
        ids = inputs.as_ids(clusters, len(codes))
        _check_names(self.method, sampling, two_classes=positive is not None)
        numbered = first_rows(ids)

        if is_precomputed:
            fitted, threshold = precomputed(X, codes, classes.tolist(), positive, self.threshold)
            original = np.arange(len(codes))
            doubts.warn_of_given_scores(fitted.held_out, codes, positive, threshold, self.method)
        elif self.threshold is not None:
            raise ValueError("threshold= is for Quantifier('precomputed'). A classifier has its own.")
        else:
            for_splitter = None if groups is None else group_names
            fitted, original = training.learn(
                self, X, codes, counted, numbered, for_splitter, may_lack_a_class
            )
            threshold = 0.0
            if self.method == "auto":
                fitted = training.without_backward_scores(fitted, codes)
            if self.method in ("auto", "PPI"):
                fitted = training.with_copies_held_out(fitted, X)

        # Without ids to say otherwise, copies are one draw: they may have been listed twice by mistake.
        numbered = original if clusters is None else numbered
        is_original = training.are_original(original, codes, group_names)
        labelled = Items(fitted.held_out, numbered, codes, kinds, is_original)
        if positive is not None:
            kept = labelled.scored() if is_ppi else labelled.without_copies()
            self.positives_, self.negatives_ = kept.by_class()

        offset = threshold if self.method in FIT_A_SIGMOID else 0.0
        labelled = labelled._replace(scores=labelled.scores + offset)
        of_groups = {} if groups is None else labelled.by_group(group_names)
        self._labels = SharedLabels(labelled, of_groups, counted, self.method, self.random_state, offset)
        self._sampling = "random" if is_ppi else sampling
        self._ids = ids
        self._score = fitted.score
        self.classes_ = classes
        self.positive_ = positive
        self.threshold_ = threshold
        self.__dict__.pop("n_features_in_", None)  # scikit-learn would leave an old one, if X is texts
        validate_data(self, X, skip_check_array=True)
        return self

    def decision_function(self, X: Any) -> Array:
        """Each item's score: with `positives_` and `negatives_`, the input of any method in `quantify`."""
        check_is_fitted(self)
        X = inputs.as_items(X)
        if len(getattr(X, "shape", ())) == 2:
            validate_data(self, X, reset=False, skip_check_array=True)
        scores = self._score(X)
        items = inputs.count_of(X)
        if len(scores) != items:  # a text vectorizer reads a data frame's column names as its texts
            raise ValueError(f"{items} items gave {len(scores)} scores. Pass one column, as X['text'].")
        return scores

    def predict(self, X: Any, groups: Any = None) -> float | Array:
        """The positive class's share; with more classes, the shares in the order of `classes_`.

        With `groups`, each is counted by its own labels, and they are weighted by their sizes.
        """
        return self.tally(X, groups).estimate()

    def interval(self, X: Any, level: float = 0.95, *, groups: Any = None, clusters: Any = None) -> tuple:
        """(low, high) for what `predict` gives. `explain` says what it assumes."""
        _, low, high = self.tally(X, groups, clusters).total(level)
        return low, high

    def by_group(self, X: Any, groups: Any, level: float = 0.95, *, clusters: Any = None) -> Ranges:
        """{group: (estimate, low, high)}. A group that the method cannot count gets (nan, 0, 1)."""
        if groups is None:
            raise ValueError("Give each item's group. For the batch as a whole, use predict and interval.")
        return self.tally(X, groups, clusters).by_group(level)

    def difference(
        self, X_before: Any, X_after: Any, level: float = 0.95, *, groups: Any = None, clusters: Any = None
    ) -> Range:
        """(after minus before, low, high). The change is more than chance if the interval leaves out 0.

        `groups` names the two batches as `fit` knew them, so that each has its own labels. `clusters` is
        the ids before and the ids after: an id that is in both pairs those rows.
        """
        if groups is not None and (isinstance(groups, str) or not len(groups) == len(set(groups)) == 2):
            raise ValueError("groups must name two different groups, as in groups=('March', 'April').")
        if clusters is not None and len(clusters) != 2:
            raise ValueError("clusters must be a pair: the ids of the rows before, and of those after.")
        if groups is None and self.method == "PPI":
            raise ValueError(
                "One random sample cannot stand for two batches. Label a sample of each, and pass groups= "
                "here and to fit. Or leave out method='PPI'."
            )
        before, after = ("the batch before", "the batch after") if groups is None else groups
        first_ids, second_ids = (None, None) if clusters is None else clusters
        first = self.decision_function(X_before)
        second = self.decision_function(X_after)
        ids = inputs.as_ids(first_ids, len(first)) + inputs.as_ids(second_ids, len(second))
        both = self._batch(np.concatenate([first, second]), ids)
        batches = both.by_group([before] * len(first) + [after] * len(second))
        return self._tally(batches, groups).difference(before, after, level)

    def explain(self, X: Any, groups: Any = None, *, clusters: Any = None) -> str:
        """How X is counted, and why, in plain words. With no `sampling` said, what each answer would give."""
        with quietly():
            return self.tally(X, groups, clusters).explain()

    def check_fit(self, X: Any) -> FitCheck:
        """The goodness-of-fit test's working: the `leftover` area, its `limit`, and whether it `rings`."""
        scores = self.decision_function(X)
        return self._labels.labelled.check_fit(self._batch(scores, [None] * len(scores)))

    def labels_needed(self, X: Any, width: float, level: float = 0.95) -> int:
        """About how many random labels from X, in all, would give an interval this wide?"""
        return self._labels.labels_needed(self.tally(X).total(level), inputs.count_of(X), width, level)

    def tally(self, X: Any, groups: Any = None, clusters: Any = None, with_labelled: bool = False) -> Tally:
        """Internal: score X once, for every question that the file panel asks of it.

        `with_labelled` counts the labelled items too, as part of one file with X, which may then be empty.
        """
        is_all_labelled = with_labelled and inputs.count_of(X) == 0
        scores = self._labels.labelled.scores[:0] if is_all_labelled else self.decision_function(X)
        batch = self._batch(scores, inputs.as_ids(clusters, len(scores)))
        if not with_labelled and batch.scored().size == 0:
            raise ValueError("None of these verdicts is of a kind that the labelled items had. Label some.")
        if groups is not None and self.method == "PPI" and not self._labels.of_groups:
            raise ValueError("PPI corrects each group by its own labels, so pass groups= to fit as well.")
        batches = {WHOLE: batch} if groups is None else batch.by_group(inputs.as_groups(groups, batch.size))
        return self._tally(batches, groups, with_labelled)

    def _batch(self, scores: Array, ids: list) -> Items:
        """An id has one number, among the labels and in the batch."""
        clusters = first_rows(self._ids + ids)[len(self._ids) :]
        no_labels = np.full(len(scores), UNLABELLED)
        return Items(scores + self._labels.offset, clusters, no_labels, no_labels, np.full(len(scores), True))

    def _tally(self, batches: ByGroup, groups: Any, with_labelled: bool = False) -> Tally:
        groups_matter = self._labels.uses_own_labels and len(self._labels.of_groups) > 1
        lacks_its_groups = groups_matter and groups is None and not with_labelled
        tally = Tally(self._labels, batches, self._sampling, with_labelled, lacks_its_groups)
        doubts.warn_of(tally)
        return tally

    def __sklearn_tags__(self) -> Any:
        """Tell scikit-learn what X may be. That depends on the estimator."""
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.estimator is None:
            tags.input_tags.sparse = True
            tags.input_tags.string = True
        elif isinstance(self.estimator, str):
            tags.input_tags.one_d_array = True
        else:
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags
