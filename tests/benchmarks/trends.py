"""How often the file panel finds a change over 18 months, and how often it sees one that is not there.

python tests/benchmarks/trends.py [--files 100]
"""

import argparse

import numpy as np

from qlib import Quantifier
from qlib._checks.arrays import quietly
from qlib.explore.own_file.changes import ALL, find_changes

MONTHS, ROWS = 18, 300
COURSES = {
    "a rise from 29% to 74%": np.linspace(0.29, 0.74, MONTHS),
    "a step from 35% to 55%, midway": np.repeat([0.35, 0.55], 9),
    "that step, three months from the end": np.repeat([0.35, 0.55], [15, 3]),
    "flat at 35%": np.full(MONTHS, 0.35),
    "flat at 5%": np.full(MONTHS, 0.05),
}


def months(shares, seed, labels=55):
    """A judge that is right four times in five, and so many random labels a month."""
    rng = np.random.default_rng(seed)
    rows = [("date", "judge", "human")]
    for month, share in enumerate(shares):
        truth = rng.random(ROWS) < share
        verdicts = truth ^ (rng.random(ROWS) < 0.2)
        day = f"{2024 + month // 12}-{1 + month % 12:02}-15"
        rows += [(day, int(verdicts[n]), int(truth[n]) if n < labels else "") for n in range(ROWS)]
    return rows


def tally_of(rows, sampling):
    """What the panel makes of such a file, without the time that reading and drawing take."""
    days, verdicts, labels = np.array(rows[1:], dtype=object).T
    known, verdicts = labels != "", verdicts.astype(int)
    with quietly():
        model = Quantifier("precomputed")
        model.fit(verdicts[known], labels[known].astype(int), days[known], sampling=sampling)
        return model.tally(verdicts[~known], days[~known], with_labelled=True)


def files_that_show_it(shares, sampling, seeds):
    """A real change must show as a rising trend. In a flat file, any change at all is a false alarm."""
    files = 0
    for seed in seeds:
        tally = tally_of(months(shares, seed), sampling)
        changes = find_changes(tally, tally.by_group(), in_time=True)
        any_change = any(change.low > 0 or change.high < 0 for change in changes.values())
        files += changes[ALL].low > 0 if np.ptp(shares) > 0 else any_change
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100)
    seeds = range(1000, 1000 + parser.parse_args().files)
    print("| the true share | told “at random” | nothing said |\n|---|---|---|")
    for name, shares in COURSES.items():
        counts = [files_that_show_it(shares, sampling, seeds) for sampling in ("random", None)]
        print(f"| {name} | {counts[0]} | {counts[1]} |", flush=True)
