"""Error and coverage on groups that occur naturally.

    python tests/benchmarks/natural_groups.py [--samples 20]

The reviews' groups are products, and a positive is a complaint. The headlines' groups are twelve stretches
of the Reuters stories, in order, and a positive is about a takeover. The truth is the share among a group's
unlabelled items.
"""

import argparse
from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import trange

from qlib import Quantifier, load_task
from qlib._checks.arrays import quietly
from qlib.metrics import wilson_interval
from qlib.quantifier.default import SAMPLINGS

LABELS = 1000


def reviews():
    task = load_task("reviews")
    return task.texts, task.labels, task.groups


def headlines():
    task = load_task("acq")
    return task.texts, task.labels, np.arange(len(task.labels)) * 12 // len(task.labels)


def at_random(labels, groups, rng):
    yield rng.permutation(len(labels)) < LABELS, set(groups)


def class_by_class(labels, groups, rng):
    """25 to 50 of each class in each group, but never over half of them: about as many labels in all."""
    known = np.zeros(len(labels), dtype=bool)
    for group in sorted(set(groups)):
        for side in (labels, ~labels):
            rows = np.flatnonzero(side & (groups == group))
            known[rng.permutation(rows)[: min(rng.integers(25, 51), len(rows) // 2)]] = True
    yield known, set(groups)


def group_left_out(labels, groups, rng):
    for group in sorted(set(groups)):
        known = np.zeros(len(labels), dtype=bool)
        known[rng.permutation(np.flatnonzero(groups != group))[:LABELS]] = True
        yield known, {group}


def one_sample(X, labels, groups, design, rng, methods):
    """Each method's rows of (truth, estimate, low, high). A way of picking means the default, told so."""
    rows = defaultdict(list)
    for known, counted in design(labels, groups, rng):
        rest = ~known & np.isin(groups, list(counted))
        truths = {group: labels[rest & (groups == group)].mean() for group in counted}
        for method in methods:
            with quietly():
                sampling = method if method in SAMPLINGS else None
                model = Quantifier(method="auto" if sampling else method)
                model.fit(X[known], labels[known], groups[known], sampling=sampling)
                found = model.by_group(X[rest], groups[rest])
            rows[method] += [(truths[group], *found[group]) for group in counted]
        for group in counted if design is at_random else ():
            own = labels[known & (groups == group)]
            rows["labels alone"].append((truths[group], own.mean(), *wilson_interval(own.sum(), len(own))))
    return rows


def measure(data, design, samples, methods):
    """Each method's mean error, coverage and mean width."""
    arrays, rows = data(), defaultdict(list)
    for seed in trange(samples, leave=False, disable=None):
        for method, found in one_sample(*arrays, design, np.random.default_rng(seed), methods).items():
            rows[method] += found
    measured = {}
    for method, found in rows.items():
        truth, estimate, low, high = np.transpose(found)
        measured[method] = (
            abs(estimate - truth).mean(),
            np.mean((low <= truth) & (truth <= high)),
            np.mean(high - low),
        )
    return measured


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=20)
    samples = parser.parse_args().samples
    print("| data | labels | method | mean error | coverage | mean width |\n|---|---|---|---|---|---|")
    for data in (reviews, headlines):
        for design in (at_random, class_by_class, group_left_out):
            methods = ["auto", "NS", *{at_random: ["random"], class_by_class: ["by class"]}.get(design, [])]
            for method, (error, held, width) in measure(data, design, samples, methods).items():
                row = data.__name__, design.__name__.replace("_", " "), method
                print(
                    f"| {' | '.join(row)} | {100 * error:.1f} | {held:.1%} | {100 * width:.0f} |", flush=True
                )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
