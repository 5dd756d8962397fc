"""Rank learners and methods on the bundled Reuters topics alone: `python data/choose_recipe.py`."""

from functools import partial

import numpy as np
from joblib import Parallel, delayed

from qlib.experiments.forman import reuters_tasks, run_task
from qlib.learners import LEARNERS
from qlib.learners.ridge import tfidf_ridge
from qlib.quantify import METHODS, narrow_sweep

learners = {"SVM": LEARNERS["SVM"]}
learners |= {f"ridge alpha={alpha}": partial(tfidf_ridge, alpha=alpha) for alpha in (1, 3, 10, 30)}
methods = {name: METHODS[name] for name in ("MM", "MS", "DyS")}
methods |= {f"NS keep={keep}": partial(narrow_sweep, keep=keep) for keep in (0.5, 0.6, 0.7, 0.8)}

if __name__ == "__main__":
    ranking = []
    for name, learner in learners.items():
        run = delayed(partial(run_task, learner=learner, methods=list(methods.values()), Ns=(100, 1000)))
        runs = np.array(
            Parallel(-1)(run(task, (0, repeat)) for task in reuters_tasks() for repeat in range(5))
        )
        errors = 100 * abs(runs[..., 2:] - runs[..., 1:2]).mean(axis=(0, 2, 3))
        ranking += [(by_P.mean(), by_P[0], f"{name}, {m}") for m, by_P in zip(methods, errors.T, strict=True)]
    print("  all  P=10  (mean absolute error, in points)")
    for overall, at_ten, name in sorted(ranking):
        print(f"{overall:5.2f} {at_ten:5.2f}  {name}")
