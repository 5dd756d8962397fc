"""`qlib lab`: the lessons in JupyterLab."""

import argparse
import os
from pathlib import Path
from urllib.parse import quote

from qlib.data.bundled import NOTEBOOKS
from qlib.tools.editions import RECORD_NAME, CourseFolder, edition_of
from qlib.tools.lessons import all_lessons, find_lesson
from qlib.tools.notebooks import no_such_file
from qlib.tools.servers import add_server_command, use_this_environment

DEFAULT_FOLDER = "qlib-lessons"
LAB_EXTENSIONS = Path(__file__).with_name("lab_extension")


def _is_course(folder: Path) -> bool:
    if folder == NOTEBOOKS.resolve():  # the kit's own copies are not for writing in
        return False
    if (folder / RECORD_NAME).exists():
        return True
    found = [(folder / lesson.name).exists() for lesson in all_lessons()]  # as when downloaded by hand
    return sum(found) > len(found) / 2


def _course_folder(chosen: Path | None) -> Path:
    """The folder that she chose, or the course that she is standing in, or the usual one."""
    if chosen is not None:
        return chosen.expanduser().resolve()
    here = Path.cwd().resolve()
    usual = here / DEFAULT_FOLDER
    if _is_course(here):
        if _is_course(usual):
            print(f"There is a second course inside this one. To open that, add --dir {DEFAULT_FOLDER}.")
        return here
    if usual.exists():
        return usual
    return next(filter(_is_course, here.parents), usual)


def _prepare_course(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Choose a folder with --dir.")
    folder.mkdir(parents=True, exist_ok=True)
    course = CourseFolder(folder)
    try:
        course.bring_up_to_date(all_lessons())
    except OSError as error:
        if not _is_course(folder):
            raise
        print(f"Your lessons could not be brought up to date: {error}")
    for news, names in course.news.items():
        print(f"{news} {', '.join(names)}.")
    print(f"Your lessons are in {folder}")
    print("For a fresh copy of one, rename or delete it and run this command again.", flush=True)


def _notebook_to_open(name: str, chosen_folder: Path | None) -> Path:
    path = Path(name).expanduser()
    names_a_lesson = name in [lesson.name for lesson in all_lessons()]
    wants_her_copy = names_a_lesson and (chosen_folder is not None or _is_course(Path.cwd().resolve()))
    if path.suffix == ".ipynb" and path.is_file() and not wants_her_copy:
        if chosen_folder is not None:
            raise ValueError(f"{path} opens where it is, so leave out --dir.")
        if edition_of(path) is None:
            raise ValueError(f"{path} is not a Jupyter notebook.")
        return path.parent.resolve() / path.name
    if path.suffix == ".ipynb" and not names_a_lesson:
        raise no_such_file(path, "Give a notebook's path, or a lesson's number.")
    lesson = find_lesson(name)
    folder = _course_folder(chosen_folder)
    _prepare_course(folder)
    return folder / lesson.name


def lab(args: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    notebook = _notebook_to_open(args.lesson, args.dir)
    use_this_environment()
    os.chdir(notebook.parent)
    flags = [
        f"--ServerApp.root_dir={notebook.parent}",
        # This makes the printed address open the lesson too, when no browser starts.
        f"--LabApp.default_url=/lab/tree/{quote(notebook.name)}",
        # An editable install has no current copy of our extension in Jupyter's own folders.
        f"--LabApp.extra_labextensions_path={LAB_EXTENSIONS}",
        # Voila joins every Jupyter server, and would serve her pictures with no token.
        "--VoilaConfiguration.file_denylist=.*",
    ]
    # In a container the only user is often root, for whom Jupyter would not start.
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--allow-root")
    LabApp.launch_instance([*flags, *args.flags])


def add_commands(commands: argparse._SubParsersAction) -> None:
    purpose = "copy the lessons to a working folder, and open one"
    study = add_server_command(commands, "lab", purpose, "JupyterLab")
    what = "its number (default: 00), or the path of a notebook of your own, which opens where it is"
    study.add_argument("lesson", nargs="?", default="00", metavar="LESSON", help=what)
    study.add_argument("--dir", type=Path, help=f"default: the course that you are in, or {DEFAULT_FOLDER}")
    study.set_defaults(run=lab)
