"""Run Forman's whole grid on every core, keeping each finished part so that a stopped run resumes."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from qlib._checks.arrays import Array
from qlib.data.corpora import Task
from qlib.experiments.forman import TRAINING_N, TRAINING_P, VARIANTS, Plan, Results, Seed, run_task


def _run_part(task: Task, digest: str, seed: Seed, learner: str, methods: Sequence[str]) -> Array:
    """The cache knows the task by its `digest`, since a task's own hash differs from process to process."""
    with threadpool_limits(1):  # so that the arithmetic, and the rows, are the same for any number of workers
        return run_task(task, seed, learner, [VARIANTS[name] for name in methods])


def run_resumably(
    tasks: list[Task], plan: Plan, seed: int, repeats: int, workers: int, folder: Path
) -> Results:
    """A part is kept under all that it depends on, so other settings or data never pick it up."""
    run = joblib.delayed(joblib.Memory(folder, verbose=0).cache(_run_part, ignore=["task"]))
    jobs = []
    for learner, task, repeat in product(plan, tasks, range(repeats)):
        digest = joblib.hash([task.name, task.labels, task.counts.indices, task.counts.data])
        jobs.append(run(task, digest, (seed, repeat), learner, plan[learner]))
    finished = joblib.Parallel(workers, return_as="generator", max_nbytes=None)(jobs)
    runs = list(tqdm(finished, total=len(jobs), unit="part"))
    return Results.gather([task.name for task in tasks], plan, runs, TRAINING_P, TRAINING_N)
