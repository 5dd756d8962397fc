"""qlib's imports point down only, and importing it has no side effects."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import qlib

PACKAGE = Path(qlib.__file__).parent
FLOORS = [
    {"busy", "checks", "metrics", "naive_bayes", "calibrate", "quantify", "data"},
    {"learners", "experiments", "quantifier"},
    {"plots"},
    {"panel"},
    {"explore", "exercises"},
    {"cli", "__main__"},
]
FLOOR_OF = {name: number for number, names in enumerate(FLOORS) for name in names} | {"__init__": 1}
LOWEST_FLOOR_FOR = {"matplotlib": 2, "ipywidgets": 3, "anywidget": 3, "IPython": 3}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", sorted(PACKAGE.rglob("*.py")), ids=lambda p: str(p.relative_to(PACKAGE)))
def test_imports_point_down(path):
    floor = FLOOR_OF[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    for parts in imports(path):
        needs = FLOOR_OF[parts[1]] if parts[0] == "qlib" else LOWEST_FLOOR_FOR.get(parts[0], 0)
        assert needs <= floor, ".".join(parts)
        assert "pyplot" not in parts


def test_importing_changes_no_setting_and_loads_no_data():
    code = """
import sys, matplotlib
before, seen = dict(dict.items(matplotlib.rcParams)), []
sys.addaudithook(lambda event, args: seen.append((event, str(args[:1]))))
import qlib, qlib.explore, qlib.exercises
assert dict(dict.items(matplotlib.rcParams)) == before
assert "matplotlib.pyplot" not in sys.modules
assert not [e for e in seen if e[0] == "socket.connect" or e[0] == "open" and ".npz" in e[1]]
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""
