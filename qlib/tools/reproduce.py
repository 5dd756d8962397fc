"""`qlib reproduce` and `qlib fetch`: the papers' experiments, and Forman's data."""

import argparse
import csv
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from joblib import cpu_count

from qlib.data.arff import forman_tasks
from qlib.data.corpora import Task, reuters_topics
from qlib.data.writing import scratch_beside, whole_or_nothing
from qlib.experiments import bennett, forman
from qlib.experiments.resumable import run_resumably
from qlib.learners import LEARNERS
from qlib.tools.fetch import fetch_forman


def _check_targets(args: argparse.Namespace) -> None:
    for path in filter(None, [args.out, args.summary]):
        if path.exists() and not path.is_file():
            raise ValueError(f"Cannot write {path}: it is not an ordinary file. Give a file's name.")
        if path.exists() and path.stat().st_size and not args.force:
            raise ValueError(f"{path} already exists. Choose another name, or add --force to replace it.")
        try:  # only trying tells: permissions say nothing of a read-only disk, or of a name that is too long
            scratch_beside(path).touch()
            scratch_beside(path).unlink()
            if path.exists():
                path.open("ab").close()  # on Windows, a file that is open in Excel is locked
        except OSError as error:
            cure = "Choose another name, in a folder that exists."
            raise ValueError(f"Cannot write {path} ({error.strerror}). {cure}") from None


def _write_csv(path: Path, header: Iterable[str], rows: Iterable[tuple]) -> None:
    with whole_or_nothing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    print(f"Wrote {path}")


def _plan(args: argparse.Namespace) -> tuple[forman.Plan, str]:
    """What to run, and the flags that ask for it."""
    if args.all or args.recommended:
        if args.learners or args.methods:
            raise ValueError("--all and --recommended choose their own learners and methods.")
        return (forman.EVERYTHING, "--all") if args.all else (forman.RECOMMENDED, "--recommended")
    learners = args.learners or ["SVM"]
    methods = list(dict.fromkeys(args.methods or forman.PAPER))
    return dict.fromkeys(learners, methods), " ".join(["--learners", *learners, "--methods", *methods])


def reproduce_forman(args: argparse.Namespace) -> None:
    if min(args.repeats, args.workers) < 1 or args.seed < 0:
        raise ValueError("--repeats and --workers must be at least 1, and --seed at least 0.")
    if args.summary and args.summary.resolve() == args.out.resolve():
        raise ValueError("--out and --summary must be different files.")
    _check_targets(args)
    plan, flags = _plan(args)
    if args.data:  # these tasks are only ever sampled, so they need no fixed split and no vocabulary
        tasks = [Task(*found, train=np.empty(0), vocabulary=np.empty(0)) for found in forman_tasks(args.data)]
    else:
        tasks = forman.reuters_tasks()
    print(f"{len(tasks)} tasks: {', '.join(task.name for task in tasks)}")
    print("If this is interrupted, run the same command again to resume.", flush=True)
    parts = Path(f"{args.out}.parts", "finished")
    results = run_resumably(tasks, plan, args.seed, args.repeats, args.workers, parts)
    _check_targets(args)  # again, since the run may have taken hours
    if args.summary:
        data_flag = "--data DIR " if args.data else ""
        command = f"qlib reproduce forman {data_flag}{flags}"
        with whole_or_nothing(args.summary) as scratch, scratch.open("wb") as file:
            results.save(file, f"{command} --seed {args.seed} --repeats {args.repeats}")
    _write_csv(args.out, forman.COLUMNS, results.rows())
    shutil.rmtree(parts)
    with suppress(OSError):  # anything else in there is not ours
        parts.parent.rmdir()
    _print_errors(results)


def _print_errors(results: forman.Results) -> None:
    heads = "".join(f"P={P}".rjust(7) for P in results.Ps)
    print(f"\n{'Mean absolute error, in points':32}{heads}    all     CE")
    for name in results.estimates:
        errors = 100 * results.measure(name).mean(axis=(0, 1, 3, 4))
        cells = "".join(f"{error:7.2f}" for error in [*errors, errors.mean()])
        print(f"{name:32}{cells}{results.measure(name, 'cross-entropy').mean():7.3f}")


def reproduce_bennett(args: argparse.Namespace) -> None:
    _check_targets(args)
    table = bennett.topic_table()
    rows = [
        (topic, method, scores.mse[index], scores.f1[index])
        for index, topic in enumerate(reuters_topics())
        for method, scores in table.items()
    ]
    _write_csv(args.out, ("topic", "method", "mse", "f1"), rows)
    print(f"\n{'':20}mean MSE  log loss  micro F1  macro F1  topics whose MSE fell")
    for method, s in table.items():
        figures = f"{s.mse.mean():8.4f}{s.log_loss.mean():10.4f}{s.micro_f1:10.3f}{s.f1.mean():10.3f}"
        print(f"{method:20}{figures}  {np.sum(s.mse < table['raw'].mse)}")


def fetch(args: argparse.Namespace) -> None:
    print(f'Ready. Next: qlib reproduce forman --data "{fetch_forman(args.to)}" --out forman.csv')


def add_commands(commands: argparse._SubParsersAction) -> None:
    papers = commands.add_parser("reproduce", help="re-run a paper's experiment").add_subparsers(
        required=True
    )
    grid = papers.add_parser("forman", help="Figure 4's grid: one row an estimate")
    topics = papers.add_parser("bennett", help="the 90 topics: one row a topic and method")
    for parser, run in [(grid, reproduce_forman), (topics, reproduce_bennett)]:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
        parser.add_argument("--force", action="store_true", help="replace files that exist")
        parser.set_defaults(run=run, summary=None)
    grid.add_argument("--data", type=Path, metavar="DIR", help="the paper's ARFF files (default: Reuters)")
    grid.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    grid.add_argument("--repeats", type=int, default=1, metavar="N", help="default: 1")
    grid.add_argument("--workers", type=int, default=cpu_count(), metavar="N", help="default: every core")
    grid.add_argument("--learners", nargs="+", choices=LEARNERS, help="default: SVM")
    grid.add_argument("--methods", nargs="+", choices=forman.VARIANTS, help="default: CC AC MM")
    grid.add_argument("--summary", type=Path, metavar="FILE.npz", help="also save the form that panels read")
    preset = grid.add_mutually_exclusive_group()
    preset.add_argument("--all", action="store_true", help="the lesion study and the later methods too")
    preset.add_argument("--recommended", action="store_true", help="ridge and Narrow Sweep alone")

    download = commands.add_parser("fetch", help="download Forman's four collections from OpenML")
    download.add_argument("paper", choices=["forman"])
    download.add_argument("--to", type=Path, metavar="DIR", help="default: your cache folder")
    download.set_defaults(run=fetch)
