"""`qlib present`: a lesson, a teaching plan or a lecturer's own list, as slides in Voila."""

import argparse
from functools import partial
from pathlib import Path

from qlib.tools.lecture.lists import PLANS, Lecture, as_toml, course_from, read_lecture
from qlib.tools.lessons import all_lessons, find_lesson
from qlib.tools.notebooks import no_such_file
from qlib.tools.servers import add_server_command, put_first, use_this_environment

JUPYTER_DATA = Path(__file__).with_name("jupyter")  # Voila's "present" template, where Jupyter looks for it


def find_lecture(name: str) -> Lecture:
    """A lesson opens the whole course at that lesson, so that its last screen leads on to the next."""
    path = Path(name).expanduser().resolve()
    if path.is_file():
        return read_lecture(path) if path.suffix == ".toml" else course_from(path, [])
    if name in PLANS:
        return read_lecture(PLANS[name])
    if path.suffix and name not in [lesson.name for lesson in all_lessons()]:
        raise no_such_file(path, "Check its spelling, and the folder that you are in.")
    try:
        lesson = find_lesson(name)
    except ValueError as error:
        raise ValueError(f"{error} Or give a plan ({', '.join(PLANS)}), or a file that exists.") from None
    return course_from(lesson, all_lessons())


def save_list(lecture: Lecture, path: Path) -> None:
    if path.suffix != ".toml":
        raise ValueError(f"A list's name must end in .toml, as {path.stem}.toml does.")
    if path.exists():
        raise ValueError(f"{path} already exists. Choose another name.")
    path.write_text(as_toml(lecture, all_lessons()), encoding="utf-8")
    print(f'Wrote {path}. Delete or reorder its screens, then run: qlib present "{path}"')


def present(args: argparse.Namespace) -> None:
    lecture = find_lecture(args.lesson)
    for name in lecture.skipped:
        print(f"Skipped, since its lesson no longer has it: {name}")
    if args.save_list:
        save_list(lecture, args.save_list.expanduser())
        return
    print("Step with PageDown and PageUp. L lists the screens. Ctrl-C here ends the show.", flush=True)
    use_this_environment()
    put_first("JUPYTER_PATH", JUPYTER_DATA)

    from qlib.tools.lecture.server import serve

    serve(partial(find_lecture, args.lesson), args.flags)


def add_commands(commands: argparse._SubParsersAction) -> None:
    show = add_server_command(commands, "present", "show a lesson or a whole lecture as slides", "Voila")
    choices = f"its number (default: 00); a plan ({', '.join(PLANS)}); your notebook; or your .toml list"
    show.add_argument("lesson", nargs="?", default="00", metavar="LESSON", help=choices)
    show.add_argument("--save-list", type=Path, metavar="FILE.toml", help="write its screens down, to edit")
    show.set_defaults(run=present)
