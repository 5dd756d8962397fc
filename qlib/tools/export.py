"""`qlib export`: the course, or a lecturer's own notebooks, as a site that needs no server and no network."""

import argparse
import glob
import signal
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from qlib.tools.lessons import all_lessons
from qlib.tools.links import colab_link, launch_address, study_link
from qlib.tools.notebooks import read_notebook
from qlib.tools.servers import use_this_environment
from qlib.tools.site.running import run_notebooks

PUBLISHED = (
    "The site publishes each notebook's text, code and outputs, as a page and as a download. That includes "
    "whatever they show of your data{}. No data file of yours is copied."
)


def _matches(path: Path) -> list[Path]:
    """Windows's shells leave * and ? for the program to expand."""
    found = glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207 (the path may be absolute)
    return sorted(map(Path, found)) or [path]


def _new_folder(named: list[Path]) -> Path:
    if len(named) > 1:
        raise ValueError(f"Give one folder, not {len(named)}. A notebook's name must end in .ipynb.")
    if not named:
        names = (Path("qlib-course" if number == 1 else f"qlib-course-{number}") for number in count(1))
        return next(name for name in names if not name.exists())
    folder = named[0]
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists and is not an empty folder. Choose a new name.")
    return folder


def _check_own(notebooks: list[Path]) -> None:
    taken = {"index", "search"}  # the site's own pages
    for path in notebooks:
        if not path.is_file():
            raise ValueError(f"There is no notebook {path}.")
        if path.stem.casefold() in taken:
            raise ValueError(f"Two pages would be called {path.stem}.html. Rename {path}.")
        taken.add(path.stem.casefold())


def _place_in_repository(notebook: Path) -> str:
    top = next((folder for folder in notebook.parents if (folder / ".git").exists()), None)
    if top is None:
        raise ValueError(f"Binder opens notebooks of a git repository, and {notebook} is in none.")
    return notebook.relative_to(top).as_posix()


def _treat_signals_as_ctrl_c() -> None:
    """`kill` and a closed terminal would end Python with no tidying up. Under nohup, SIGHUP stays ignored."""
    named = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]

    def stop(*_: object) -> None:
        for one in named:  # a terminal sends two, and the second must not stop the tidying
            signal.signal(one, signal.SIG_IGN)
        raise KeyboardInterrupt

    for one in named:
        if signal.getsignal(one) == signal.SIG_DFL:
            signal.signal(one, stop)


def export(args: argparse.Namespace) -> None:
    from qlib.tools.site.book import write_book
    from qlib.tools.site.python import write_python

    paths = [match for path in args.paths for match in _matches(path.expanduser())]
    own = [path.resolve() for path in paths if path.suffix == ".ipynb"]
    folder = _new_folder([path for path in paths if path.suffix != ".ipynb"]).resolve()
    _check_own(own)
    notebooks = {path: read_notebook(path) for path in own or all_lessons()}
    hosts = {}
    for path, notebook in notebooks.items():
        outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
        if outputs and not any(outputs) and not args.live:
            print(f"{path.name} was saved with no outputs. Run it and save it first, or add --live.")
        if args.repository:
            place = _place_in_repository(path) if own else f"notebooks/{path.name}"
            binder = study_link(launch_address(args.repository, args.ref), place)
            hosts[path] = {"Binder": binder, "Colab": colab_link(args.repository, args.ref, place)}

    folder.parent.mkdir(parents=True, exist_ok=True)
    _treat_signals_as_ctrl_c()
    # Built aside, so that a build that fails or is stopped leaves no half of a site.
    with TemporaryDirectory(prefix=".qlib-export-", dir=folder.parent) as scratch:
        site = Path(scratch)
        python = write_python(site / "python") if args.python else {}
        if args.live:
            use_this_environment()
            run_notebooks(notebooks, site, args.publish_texts)
        notes = write_book(notebooks, site, not own, live=args.live, python=python, hosts=hosts)
        folder.mkdir(exist_ok=True)
        for made in list(site.iterdir()):
            made.rename(folder / made.name)

    print(PUBLISHED.format(", at every setting that a slider has" if args.live else ""), *notes, sep="\n")
    megabytes = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    print(f"Wrote {megabytes:.1f} MB. Open {folder / 'index.html'}")
    if args.python:
        print(f'Check needs a web server. To try it: python -m http.server -b 127.0.0.1 -d "{folder}"')


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("export", help="write the course, or your own notebooks, as a static site")
    paths = "a new FOLDER (default: qlib-course), and any NOTEBOOK.ipynb to export in place of the course"
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=paths)
    parser.add_argument("--live", action="store_true", help="run the notebooks, and give the panels sliders")
    parser.add_argument("--python", action="store_true", help="check exercises in the page (needs npm, once)")
    parser.add_argument("--publish-texts", action="store_true", help="let sliders quote your own texts")
    parser.add_argument("--repository", metavar="URL", help="link each page to Binder and Colab")
    parser.add_argument("--ref", default="HEAD", help="the tag, branch or commit to link (default: HEAD)")
    parser.set_defaults(run=export)
