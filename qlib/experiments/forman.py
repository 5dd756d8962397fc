"""The experiment of Forman's Figure 4, and its results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import BinaryIO

import numpy as np

from qlib._checks.arrays import Array, pick, quietly
from qlib.data.bundled import DATA
from qlib.data.corpora import Task, load_task, reuters_topics
from qlib.experiments.sampling import ByMethod, Seed, train
from qlib.metrics import normalized_cross_entropy
from qlib.quantify import METHODS, Method, ks_distance, mixture_model

TRAINING_P = (10, 20, 50, 100, 200)
TRAINING_N = (100, 200, 500, 1000)
PREVALENCES = np.arange(1, 20) / 20
PAPER = ("CC", "AC", "MM")
VARIANTS = METHODS | {
    "MM-noclip": partial(mixture_model, clip=False),
    "MM-KS": partial(mixture_model, distance=ks_distance),
    "MM-KS-noclip": partial(mixture_model, distance=ks_distance, clip=False),
}

Plan = dict[str, Sequence[str]]  # the methods to run on each learner's scores
RECOMMENDED: Plan = {"ridge": ["NS"]}
EVERYTHING: Plan = {
    "SVM": list(VARIANTS),
    "SVM-10fold": ["MM"],
    **dict.fromkeys(["SVM+BNS", "NB", "NB+BNS", "NBM", "NBM+BNS"], PAPER),
    "ridge": ["MM", "MS", "NS"],
}
COLUMNS = ("task", "repeat", "learner", "P", "N", "size", "actual", "method", "estimate")


def reuters_tasks() -> list[Task]:
    """The topics at least as big as the smallest class in the paper's Table 2."""
    return [task for task in map(load_task, reuters_topics()) if task.labels.sum() >= 354]


def run_task(
    task: Task,
    seed: Seed,
    learner: str | Callable,
    methods: Sequence[Method],
    Ps: Sequence[int] = TRAINING_P,
    Ns: Sequence[int] = TRAINING_N,
) -> Array:
    """Figure 4 for one task and learner. Axes: P, N, prevalence, then (size, actual, *estimates)."""
    rows = []
    with quietly():
        for P, N in product(Ps, Ns):
            scores = train(task, P, N, seed, learner)
            for p in PREVALENCES:
                batch = scores.batch(p, scores.largest_size(p))
                fits = [method(batch.scores, scores.positives, scores.negatives) for method in methods]
                rows.append([len(batch.scores), batch.prevalence, *(fit.prevalence for fit in fits)])
    return np.reshape(rows, (len(Ps), len(Ns), len(PREVALENCES), -1))


@dataclass(frozen=True, repr=False)
class Results:
    """Every array has the axes task, repeat, P, N, prevalence."""

    tasks: list[str]
    Ps: list[int]
    Ns: list[int]
    size: Array
    actual: Array
    estimates: ByMethod  # by names such as "SVM MM"

    @classmethod
    def gather(
        cls, tasks: list[str], plan: Plan, runs: list[Array], Ps: Sequence[int], Ns: Sequence[int]
    ) -> "Results":
        """`runs` holds what `run_task` gave for each learner, within that each task, then each repeat."""
        estimates = {}
        runs_each = len(runs) // len(plan)
        for place, (learner, methods) in enumerate(plan.items()):
            own_runs = np.array(runs[place * runs_each : (place + 1) * runs_each])
            by_task = np.array(np.split(own_runs, len(tasks)))
            size, actual, *columns = np.moveaxis(by_task, -1, 0)
            for method, column in zip(methods, columns, strict=True):
                estimates[f"{learner} {method}"] = column
        return cls(tasks, list(Ps), list(Ns), size.astype(int), actual, estimates)

    def measure(self, name: str, what: str = "absolute error") -> Array:
        estimate = pick(self.estimates, name, "learner and method")
        measures = {
            "estimate": lambda: estimate,
            "error": lambda: estimate - self.actual,
            "absolute error": lambda: abs(estimate - self.actual),
            "cross-entropy": lambda: normalized_cross_entropy(self.actual, estimate, self.size),
        }
        return pick(measures, what, "measure")()

    def rows(self) -> Iterator[tuple]:
        for at in np.ndindex(self.size.shape):
            task, repeat, P, N, _ = at
            for name, estimate in self.estimates.items():
                learner, method = name.split()
                where = self.tasks[task], repeat, learner, self.Ps[P], self.Ns[N]
                yield *where, self.size[at], self.actual[at].round(6), method, estimate[at].round(6)

    def save(self, file: BinaryIO, command: str) -> None:
        """Format 1: estimates in thousandths, as steps along the prevalence axis, which compress well."""
        thousandths = np.round(1000 * np.array(list(self.estimates.values())))
        steps = np.diff(thousandths, prepend=0).astype(np.int16)
        arrays = {key: getattr(self, key) for key in ("tasks", "Ps", "Ns", "size", "actual")}
        names = list(self.estimates)
        np.savez_compressed(file, format=1, command=command, names=names, steps=steps, **arrays)

    @classmethod
    def load(cls, path: Path | str) -> "Results":
        with np.load(path) as file:
            if file.get("format") != 1:
                raise ValueError(f"{path} is not a summary that this version of qlib can read.")
            thousandths = file["steps"].cumsum(axis=-1)
            estimates = dict(zip(file["names"].tolist(), thousandths / 1000, strict=True))
            tasks, Ps, Ns = (file[key].tolist() for key in ("tasks", "Ps", "Ns"))
            return cls(tasks, Ps, Ns, file["size"], file["actual"], estimates)


def run_grid(
    tasks: Sequence[Task],
    Ps: Sequence[int] = TRAINING_P,
    Ns: Sequence[int] = TRAINING_N,
    learner: str = "SVM",
    methods: Sequence[str] = PAPER,
    seed: int = 0,
) -> Results:
    """One repeat of the experiment, or of a part of it, in this process."""
    chosen = [pick(VARIANTS, name, "method") for name in methods]
    runs = [run_task(task, (seed, 0), learner, chosen, Ps, Ns) for task in tasks]
    return Results.gather([task.name for task in tasks], {learner: methods}, runs, Ps, Ns)


@cache
def stored_results() -> Results:
    """Five repeats on 11 of the paper's 21 tasks. data/README.md has the command that made them."""
    return Results.load(DATA / "forman-summary.npz")
