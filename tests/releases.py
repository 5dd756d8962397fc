"""Files as a release had them, out of git's history. Without that history, the test is skipped."""

import subprocess
from pathlib import Path

import nbformat
import pytest

FIRST = "66f3c43"  # 0.1.0
SECOND = "57c2f13"  # 0.2.0
THIRD = "9d00f83"  # 0.3.0


def released(path, commit=SECOND):
    try:
        show = ["git", "show", f"{commit}:{path}"]
        return subprocess.run(show, cwd=Path(__file__).parent, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip(f"git has no {path} at {commit}")


def released_notebooks(commit):
    """Each notebook of a release, by its file's name."""
    names = [name for name in released("notebooks", commit).decode().split() if name.endswith(".ipynb")]
    return {name: nbformat.reads(released(f"notebooks/{name}", commit).decode(), 4) for name in names}
