"""After `nbgrader autograde NAME`, `python mistakes.py NAME` lists the class's mistakes, commonest first."""

import argparse
from collections import Counter

import nbformat
from marking_steps import HERE, is_test, name_of, what_was_missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment")
    assignment = parser.parse_args().assignment
    notebooks = sorted(HERE.glob(f"autograded/*/{assignment}/*.ipynb"))
    if not notebooks:
        parser.error(f"Nothing is marked for {assignment!r}. Run: nbgrader autograde {assignment}")

    students: Counter[tuple[str, str]] = Counter()
    for path in notebooks:
        for test in filter(is_test, nbformat.read(path, 4).cells):
            question = str(name_of(test)).removeprefix("test_")
            students.update((question, sentence) for sentence in what_was_missed(test))
    print(f"How many of the {len(notebooks)} marked notebooks missed each point:")
    for (question, sentence), count in students.most_common():
        print(f"{count:4}  {question:20} {sentence}")


if __name__ == "__main__":
    main()
