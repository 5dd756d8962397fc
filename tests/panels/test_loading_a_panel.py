"""`%load` puts a panel's file among its lesson's own cells, so the two must agree on what a name means."""

import ast
import inspect
import symtable

import pytest

from qlib import explore
from qlib.tools.lessons import all_lessons, is_numbered
from qlib.tools.notebooks import read_notebook


def meanings(source):
    """Each name that this code binds, with where it comes from."""
    symbols = symtable.symtable(source, "cell", "exec").get_symbols()
    found = {symbol.get_name(): source for symbol in symbols if symbol.is_assigned()}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported = {}
            exec(ast.unparse(node), {}, imported)
            found |= imported
    return found


@pytest.mark.parametrize("lesson", [*filter(is_numbered, all_lessons())], ids=lambda lesson: lesson.stem)
def test_no_cell_of_a_lesson_replaces_a_name_of_its_panels(lesson):
    panels = meanings(inspect.getsource(getattr(explore, f"lesson{lesson.name[:2]}")))
    cells = [meanings(cell.source) for cell in read_notebook(lesson).cells if cell.cell_type == "code"]
    clashes = [name for cell in cells for name in cell if name in panels and cell[name] is not panels[name]]
    assert clashes == []
