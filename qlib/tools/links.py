"""`qlib links`: each lesson's Binder and Colab links, and a badge."""

import argparse
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

from qlib.tools.lecture.lists import PLANS
from qlib.tools.lessons import all_lessons, is_numbered

BINDER = "https://mybinder.org"
COLAB = "https://colab.research.google.com"
GITHUB = "https://github.com/"
EXAMPLE = "such as https://github.com/OWNER/REPOSITORY"
# The address is not repeated, since it may hold a password.
NO_REPOSITORY = f"Binder needs the https or ssh address of a public repository, {EXAMPLE}"
# Everything up to the last @ is a user or a password. It is matched so as to be left out.
ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:.*@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?(scheme)(?P<port>:\d+)?/|[:/])"
    r"(?P<path>[\w.~%+-][\w.~%+/-]*?)(?:\.git)?/*(?:[?#].*)?"
)
# The line of a lesson's Colab cell that holds the address, as it stands in the notebook's JSON.
KIT_ADDRESS = re.compile(rb'(?<=KIT_ADDRESS = \\")[^"\\]*')


def git_remote() -> str:
    if shutil.which("git"):  # with --get-url, git reads its settings and contacts nothing
        asked = subprocess.run(["git", "ls-remote", "--get-url"], capture_output=True, encoding="utf-8")
        if asked.returncode == 0:
            return asked.stdout
    raise ValueError(f"This folder has no git remote. Give the repository's address, {EXAMPLE}")


def web_address(address: str) -> str:
    """The page of the repository at this https or ssh address."""
    found = ADDRESS.fullmatch(address.strip())
    if not found:
        raise ValueError(NO_REPOSITORY)
    host = found["host"].lower().removeprefix("www.")
    path = found["path"].partition("/-/")[0]  # GitLab's pages within a repository start so
    if host in ("github.com", "gitlab.com") and "/" not in path:
        raise ValueError(NO_REPOSITORY)
    if host == "github.com":
        return GITHUB + "/".join(path.split("/")[:2])
    if found["scheme"] in ("http", "https"):
        return f"{found['scheme']}://{found['host']}{found['port'] or ''}/{path}"
    return f"https://{found['host']}/{path}"  # in place of ssh, for which Binder has no key


def binder_name(address: str) -> str:
    page = web_address(address)
    return page.replace(GITHUB, "gh/") if page.startswith(GITHUB) else f"git/{quote(page, safe='')}"


def launch_address(repository: str, ref: str) -> str:
    """A Binder link, but for the page at which it opens."""
    return f"{BINDER}/v2/{binder_name(repository)}/{quote(ref, safe='')}?urlpath="


def study_link(launch: str, notebook: str) -> str:
    # Binder decodes the address once before Jupyter does.
    return f"{launch}lab/tree/{quote(quote(notebook))}"


def colab_link(repository: str, ref: str, notebook: str) -> str:
    """`notebook` is its path in the repository. Empty unless that is on GitHub, which alone Colab reads."""
    host, name = binder_name(repository).split("/", 1)
    return f"{COLAB}/github/{name}/blob/{quote(ref, safe='')}/{quote(notebook)}" if host == "gh" else ""


def write_address(folder: Path, address: str) -> None:
    """A notebook on Colab has no file beside it, so each must hold the kit's address."""
    lessons = [path for path in folder.glob("*.ipynb") if KIT_ADDRESS.search(path.read_bytes())]
    if not lessons:
        raise ValueError(f"No notebook in {folder} has the cell that sets KIT_ADDRESS.")
    for path in lessons:
        path.write_bytes(KIT_ADDRESS.sub(address.encode(), path.read_bytes()))
    print(f"On Colab, {len(lessons)} notebooks will install {address}. Commit and push them.\n")


def links(args: argparse.Namespace) -> None:
    repository = args.url or git_remote()
    launch = launch_address(repository, args.ref)
    if args.write:
        if not web_address(repository).startswith(GITHUB):
            raise ValueError("Colab opens notebooks from GitHub alone, so --write needs a repository there.")
        write_address(args.write, f"git+{web_address(repository)}@{quote(args.ref)}".removesuffix("@HEAD"))
    lessons = all_lessons()
    for lesson in lessons:
        print(lesson.stem)
        print(f"  study:   {study_link(launch, f'notebooks/{lesson.name}')}")
        colab = colab_link(repository, args.ref, f"notebooks/{lesson.name}")
        print(f"  colab:   {colab or 'only for a repository on GitHub'}")
        if is_numbered(lesson):
            print(f"  present: {launch}voila%2Frender%2Fnotebooks%2F{lesson.name}")
    for plan in PLANS:
        print(plan)
        print(f"  present: {launch}qlib%2Fpresent%2F{plan}")
    print("\nA badge for the README:")
    first = study_link(launch, f"notebooks/{lessons[0].name}")
    print(f"[![Open in Binder]({BINDER}/badge_logo.svg)]({first})")


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("links", help="print each lesson's Binder and Colab links, and a badge")
    parser.add_argument("url", nargs="?", metavar="URL", help="the repository (default: the git remote)")
    parser.add_argument("--ref", default="HEAD", help="a tag, branch or commit (default: HEAD)")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="put the address in its Colab cells")
    parser.set_defaults(run=links)
