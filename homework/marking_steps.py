"""Plug-ins for nbgrader, for notebooks as students hand them in. They serve every assignment in source/."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.preprocessors import Execute, NbGraderPreprocessor
from nbgrader.utils import is_grade, is_locked, is_solution
from traitlets.log import get_logger

HERE = Path(__file__).parent
DELETED = {
    "code": "# This cell was not handed in.",
    "markdown": "*This cell was not handed in. Any answer is in a cell nearby.*",
}
ELSEWHERE = "*This cell was left blank, but cells were added or edited. Look for the answer in those.*"


def rename_lone_notebook(notebooks: list[str], **_: str) -> None:
    """Take "counting (1).ipynb" for counting.ipynb. Where there is a choice, nbgrader names the files."""
    handed_in = Path(notebooks[0])
    expected = [path.name for path in (HERE / "release" / handed_in.parent.name).glob("*.ipynb")]
    if len(notebooks) == len(expected) == 1 and handed_in.name != expected[0]:
        get_logger().warning("Renaming %s to %s", handed_in, expected[0])
        notebooks[0] = str(handed_in.rename(handed_in.with_name(expected[0])))


def name_of(cell: NotebookNode) -> str | None:
    """Some editors drop a cell's metadata and keep its id."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", cell.get("id"))


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def plain_copy(cell: NotebookNode) -> NotebookNode:
    make = nbformat.v4.new_code_cell if cell.cell_type == "code" else nbformat.v4.new_markdown_cell
    copy = make(cell.source)
    if "attachments" in cell:
        copy.attachments = cell.attachments
    return copy


def take_in_prose(answer: NotebookNode, below: list[NotebookNode]) -> list[NotebookNode]:
    """What she wrote in new cells under a written answer is part of it. Gives back the code cells."""
    for cell in below:
        if cell.cell_type == "markdown":
            answer.source += f"\n\n{cell.source}"
            answer.attachments = {**answer.get("attachments", {}), **cell.get("attachments", {})}
    return [cell for cell in below if cell.cell_type == "code"]


class RestoreHandOut(NbGraderPreprocessor):
    """Put her answers and her own cells into a fresh hand-out, whatever she copied, moved or deleted."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        about = resources["nbgrader"]
        self.student = about["student"]
        handout = nbformat.read(HERE / "release" / about["assignment"] / f"{about['notebook']}.ipynb", 4)
        copies, added_after = self.sort_cells(nb, {name_of(cell) for cell in handout.cells})
        if not any(copies[name_of(cell)] for cell in handout.cells if is_solution(cell)):
            raise ValueError(f"{self.student}'s notebook has none of this assignment's answer cells.")
        with Gradebook(about["db_url"]) as gradebook:
            originals = gradebook.find_notebook(about["notebook"], about["assignment"]).source_cells
            with_hidden_tests = {original.name: original.source for original in originals}

        for cell in handout.cells:  # some editors let her type under the question itself
            if cell.cell_type == "markdown" and is_locked(cell):
                edited = [copy for copy in copies[name_of(cell)] if copy.source != cell.source]
                added_after[name_of(cell)][:0] = map(plain_copy, edited)
        has_own_cells = any(added_after.values())

        cells = added_after[None]
        for cell in handout.cells:
            name = name_of(cell)
            if is_solution(cell):
                blank = cell.source
                cells += self.answer(cell, copies[name])
                if cell.cell_type == "markdown":
                    added_after[name] = take_in_prose(cell, added_after[name])
                    if cell.source == blank and has_own_cells:  # nbgrader would give 0, and nobody would look
                        cell.source = ELSEWHERE
            elif is_locked(cell):
                cell.source = with_hidden_tests[name]
                cells.append(cell)
            else:  # a cell that she was free to edit
                cells += map(plain_copy, copies[name])
            cells += added_after[name]
        handout.cells = cells
        return handout, resources

    def sort_cells(self, nb: NotebookNode, names: set) -> tuple[dict, dict]:
        """For each of the hand-out's cells: her copies of it, and the cells that she added after it."""
        copies, added_after = defaultdict(list), defaultdict(list)
        place = None
        for cell in nb.cells:
            if name_of(cell) in names:
                place = name_of(cell)
                copies[place].append(cell)
            elif cell.source.strip():
                added_after[place].append(plain_copy(cell))
        return copies, added_after

    def answer(self, blank: NotebookNode, copies: list[NotebookNode]) -> list[NotebookNode]:
        """The last copy that she wrote in is her answer. Any others stand before it, as cells of her own."""
        if len(copies) != 1:
            self.log.warning("%s has %d copies of the cell %s", self.student, len(copies), name_of(blank))
        if not copies:
            blank.source = DELETED[blank.cell_type]  # a blank would undo an answer in a cell of her own
        written = [copy for copy in copies if copy.source != blank.source]
        if written:
            blank.source = written[-1].source
            if blank.cell_type == "markdown":
                blank.attachments = written[-1].get("attachments", {})
        return [*map(plain_copy, written[:-1]), blank]


def as_part_marks(output: NotebookNode) -> NotebookNode:
    """nbgrader takes a test cell's result for its marks. The parts that were missed are kept beside it."""
    if output.get("ename") != "PartsMissed":
        return output
    found = json.loads(output.evalue)
    data = {"text/plain": str(found["marks"]), "application/json": found}
    return nbformat.v4.new_output("execute_result", data=data)


def what_was_missed(test: NotebookNode) -> list[str]:
    """Sentences that are safe to show her, from a test cell that has been run."""
    for output in test.outputs:
        if output.output_type == "execute_result":
            return output.data.get("application/json", {}).get("missed", [])
        if output.output_type == "error":
            known = {"RuleBroken": output.evalue, "NotImplementedError": "The question was not answered."}
            return [known.get(output.ename, f"A test, shown or hidden, failed with {output.ename}.")]
    return []


class ExecuteWithExaminer(Execute):
    """Run the notebook as nbgrader does, but hand its tests to examiner.py."""

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> tuple[NotebookNode, Any]:
        self.extra_arguments = [
            "--HistoryManager.hist_file=:memory:",
            f"--IPKernelApp.exec_lines=__import__('sys').path.append({str(HERE)!r})",
            "--IPKernelApp.exec_lines=%load_ext examiner",
        ]
        return super().preprocess(nb, resources, km)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[NotebookNode, Any]:
        source = cell.source
        if is_test(cell):
            banned = " ".join(self.nb.metadata.get("banned", ["qlib"]))
            cell.source = f"%%examiner_test {banned}\n{source}"
        elif cell.cell_type == "code" and is_locked(cell):
            super().preprocess_cell(
                nbformat.v4.new_code_cell(f"%%examiner_given\n{source}"), resources, index
            )
        super().preprocess_cell(cell, resources, index)
        cell.source = source
        if is_test(cell):
            cell.outputs = [as_part_marks(output) for output in cell.outputs]
        return cell, resources


class HideTestOutput(NbGraderPreprocessor):
    """A traceback quotes the hidden tests, and their right answers. Feedback says only what was missed."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[NotebookNode, Any]:
        if is_test(cell):
            lines = [f"Marks lost: {sentence}\n" for sentence in what_was_missed(cell)]
            cell.outputs = [nbformat.v4.new_output("stream", text=line) for line in lines]
        return cell, resources
