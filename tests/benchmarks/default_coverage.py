"""How often the default's 95% intervals hold: by how labels were picked, with clusters, with more classes.

python tests/benchmarks/default_coverage.py [--trials 200] [--first-seed 0]
"""

import argparse
from itertools import product

import numpy as np
from scipy.special import expit, ndtri
from threadpoolctl import threadpool_limits

from qlib import Quantifier, load_task, reuters_topics
from qlib._checks.arrays import quietly

# Each way of picking: what its user would say, and an item's odds of being picked from its truth and margin.
PICKINGS = {
    "at random": ("random", lambda truth, margin: np.ones(len(truth))),
    "40% positives": (
        "by class",
        lambda truth, margin: np.where(truth, 0.4 / truth.mean(), 0.6 / (~truth).mean()),
    ),
    "positives half as likely": ("by class", lambda truth, margin: np.where(truth, 0.5, 1)),
    "the flagged four times as likely": ("by score", lambda truth, margin: np.where(margin > 0, 4, 1)),
    "mostly near the threshold": ("by score", lambda truth, margin: 0.1 + np.exp(-2 * margin**2)),
}
OUTPUTS = {"verdicts": lambda margin: 1 * (margin > 0), "probabilities": lambda margin: expit(3 * margin)}
# A judge that gives verdicts has no "near the threshold", so that pair is left out.
CELLS = [
    dict(zip(["picking", "output", "share", "accuracy", "labels"], cell, strict=True))
    for cell in product(PICKINGS, OUTPUTS, (0.05, 0.3, 0.7), (0.75, 0.95), (50, 400))
    if cell[:2] != ("mostly near the threshold", "verdicts")
]


def picked(rng, picking, output, share, accuracy, labels, size=4000):
    """A file's scores, their truth, and which rows have labels. The classes differ in spread, too."""
    truth = rng.random(size) < share
    margin = np.where(truth, 1.4, 1) * rng.normal((2 * truth - 1) * ndtri(accuracy))
    odds = PICKINGS[picking][1](truth, margin)
    known = rng.random(size) < labels * odds / odds.sum()
    return OUTPUTS[output](margin), truth, known


def one_file(rng, **cell):
    """The whole file's share, with nothing said and with the truth said. A refusal counts as 0 to 1."""
    scores, truth, known = picked(rng, **cell)
    rows = []
    for sampling in (None, PICKINGS[cell["picking"]][0]):
        try:
            model = Quantifier("precomputed").fit(scores[known], truth[known], sampling=sampling)
            rows.append((cell["share"], *model.tally(scores[~known], with_labelled=True).total()))
        except ValueError as refusal:
            assert "Label more" in str(refusal)
            rows.append((cell["share"], np.nan, 0, 1))
    return rows


def cell_coverage(cell, seeds):
    """The share of intervals that hold and their mean width: with nothing said, and with the truth said."""
    with quietly():
        truth, _, low, high = np.transpose([one_file(np.random.default_rng(seed), **cell) for seed in seeds])
    return np.mean((low <= truth) & (truth <= high), axis=1), np.mean(high - low, axis=1)


def print_worst_cells(seeds):
    print("| picked | nothing said | the truth said | the worst cell |\n|---|---|---|---|")
    for picking in PICKINGS:
        cells = [cell for cell in CELLS if cell["picking"] == picking]
        held, widths = np.swapaxes([cell_coverage(cell, seeds) for cell in cells], 0, 1)
        shown = [
            f"{worst:.1%} / {100 * width:.0f}"
            for worst, width in zip(held.min(0), widths.mean(0), strict=True)
        ]
        worst = list(cells[held.min(1).argmin()].values())[1:]
        print(f"| {picking} | {' | '.join(shown)} | {worst} |", flush=True)


# A batch with no labels of its own, down to a classifier that guesses.
BORROWING_CELLS = [
    dict(zip(["output", "share", "accuracy", "of_each_class"], cell, strict=True))
    for cell in product(OUTPUTS, (0.02, 0.3, 0.7), (0.5, 0.6, 0.75, 0.95), (10, 100))
]


def borrowing(rng, output, share, accuracy, of_each_class, as_change=False):
    """Labels from elsewhere, and only the prevalence differs. `as_change` is from a batch at 10%."""

    def scores(truth):
        return OUTPUTS[output](np.where(truth, 1.4, 1) * rng.normal((2 * truth - 1) * ndtri(accuracy)))

    labels = np.repeat([True, False], of_each_class)
    model = Quantifier("precomputed").fit(scores(labels), labels)
    batch = scores(rng.random(1000) < share)
    if as_change:
        return share - 0.1, *model.difference(scores(rng.random(1000) < 0.1), batch)
    return share, *model.tally(batch).total()


def print_worst_borrowing(trials):
    for as_change, what in enumerate(["a share", "a change"]):
        cells = [coverage(borrowing, trials, as_change=as_change, **cell) for cell in BORROWING_CELLS]
        held, widths = np.transpose(cells)
        worst = BORROWING_CELLS[held.argmin()]
        print(f"borrowed labels, {what}: {held.min():.1%} / {100 * widths.mean():.0f}, worst at {worst}")


def judged(rng, truth):
    """A judge with TPR 0.85 and FPR 0.15."""
    return 1 * (truth ^ (rng.random(len(truth)) < 0.15))


def three_raters(rng, method="auto", clustered=True):
    """A row for each of three raters, who agree."""
    truth = rng.random(1100) < 0.4
    ids = np.repeat(np.arange(1100), 3)
    return _counted(method, judged(rng, truth)[ids], truth[ids], ids < 100, ids if clustered else None, 0.4)


def whole_questions(rng, method="auto", clustered=True):
    """Eight answers to each question. Questions differ in difficulty, and in how they fool the judge."""
    ids = np.repeat(np.arange(400), 8)
    truth = rng.random(len(ids)) < rng.beta(0.8, 1.2, 400)[ids]
    fooled = rng.random(len(ids)) < rng.beta(0.3, 1.7, 400)[ids]
    return _counted(method, 1 * (truth ^ fooled), truth, ids < 30, ids if clustered else None, 0.4)


def _counted(method, verdicts, truth, known, ids, share):
    labelled_ids, batch_ids = (None, None) if ids is None else (ids[known], ids[~known])
    model = Quantifier("precomputed", method).fit(
        verdicts[known], truth[known], clusters=labelled_ids, sampling="random"
    )
    return share, *model.tally(verdicts[~known], clusters=batch_ids).total()


def topics(rng, classes, labels):
    """Headlines with one topic each, from the commonest topics, counted in a new mix."""
    table = np.array([load_task(topic).labels for topic in reuters_topics()])
    table &= table.sum(axis=0) == 1
    pools = [rng.permutation(np.flatnonzero(row)) for row in table[np.argsort(-table.sum(axis=1))[:classes]]]
    sizes = 7 + rng.multinomial(labels - 7 * classes, np.full(classes, 1 / classes))
    shares = rng.dirichlet(np.ones(classes))
    known = np.concatenate([pool[:size] for pool, size in zip(pools, sizes, strict=True)])
    counts = rng.multinomial(1000, shares)
    new = np.concatenate(
        [rng.choice(pool[size:], n) for pool, size, n in zip(pools, sizes, counts, strict=True)]
    )
    headlines = load_task("acq").texts
    model = Quantifier().fit(headlines[known], np.repeat(np.arange(classes), sizes))
    return shares, model.predict(headlines[new]), *model.interval(headlines[new])


def coverage(study, trials, **options):
    """The share of intervals that hold, and their mean width."""
    with quietly():
        rows = [study(np.random.default_rng(seed), **options) for seed in range(trials)]
    truth, _, low, high = np.swapaxes(rows, 0, 1)
    return np.mean((low <= truth) & (truth <= high)), np.mean(high - low)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    trials = arguments.trials
    print_worst_cells(range(arguments.first_seed, arguments.first_seed + trials))
    print_worst_borrowing(trials)
    settings = [{"clustered": False}, {}, {"method": "PPI"}, {"method": "NS"}]
    studies = [(study, trials, options) for study in (three_raters, whole_questions) for options in settings]
    studies += [
        (topics, trials // 5, {"classes": 3, "labels": 60}),
        (topics, trials // 5, {"classes": 8, "labels": 120}),
    ]
    for study, count, options in studies:
        held, width = coverage(study, count, **options)
        print(
            f"{study.__name__} {options}: {held:.1%} of {count} hold, {100 * width:.0f} points wide",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
