"""Speed and memory, each beside its baseline: `python tests/benchmarks/run.py [PART ...] [--data DIR]`.

Run nothing else meanwhile. docs/performance.md says what each part measures.
"""

import argparse
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "browser")]

import computing  # noqa: E402
import drags  # noqa: E402
import exercises_in_page  # noqa: E402
import front_page  # noqa: E402
import kernels  # noqa: E402
import sliders  # noqa: E402

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {
        "sliders": lambda: sliders.key_presses(args.only),
        "drags": lambda: drags.drags(args.only),
        "training": computing.training,
        "grid": lambda: computing.grid(args.data),
        "mixture": computing.mixture,
        "files": kernels.files,
        "lessons": lambda: kernels.lessons(args.only),
        "leaks": lambda: kernels.leaks(args.only),
        "site": front_page.first_move,
        "python": exercises_in_page.verdicts,
    }
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)} (default: all)")
    parser.add_argument("--data", type=Path, metavar="DIR", help="Forman's ARFF files (default: Reuters)")
    parser.add_argument("--only", default="", metavar="REGEX", help="only panels or lessons that match")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in args.parts or parts:
        print(f"\n## {name}\n")
        for number, row in enumerate(parts[name]()):
            print(
                "|",
                " | ".join(map(str, row)),
                "|" + ("\n" + "|---" * len(row) + "|") * (number == 0),
                flush=True,
            )
