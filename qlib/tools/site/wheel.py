"""The kit as a wheel, for a reader of the site to install."""

import shutil
from importlib.metadata import files
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.wheel import WheelBuilder

import qlib
from qlib.data.bundled import NOTEBOOKS
from qlib.tools.lessons import all_lessons
from qlib.tools.site.hiding import write_download


def _recipe_folder() -> Path:
    """Where pyproject.toml and README.md are: in the checkout, or else in the installed kit's metadata."""
    if (NOTEBOOKS.parent / "pyproject.toml").is_file():
        return NOTEBOOKS.parent
    (recipe,) = [file for file in files("count-and-calibrate") or [] if file.name == "pyproject.toml"]
    return Path(recipe.locate()).parent


def write_wheel(site: Path) -> str:
    """Give its name. It is built from a copy laid out like a checkout, whose lessons lack what is hidden."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch)
        shutil.copytree(qlib.__path__[0], source / "qlib", ignore=shutil.ignore_patterns("bundled"))
        for name in ("data", "docs"):
            shutil.copytree(NOTEBOOKS.with_name(name), source / name)
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(_recipe_folder() / name, source)
        (source / "notebooks").mkdir()
        for lesson in all_lessons():
            write_download(lesson, source / "notebooks")
        (wheel,) = WheelBuilder(scratch).build(directory=str(site), versions=["standard"])
    return Path(wheel).name
