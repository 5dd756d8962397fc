"""`qlib lab`, `present` and `links`, short of starting a server (tests/browser does that)."""

import mimetypes
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from jupyterlab.labapp import LabApp
from voila.app import Voila

from qlib.tools import main
from qlib.tools.lessons import all_lessons, find_lesson
from qlib.tools.links import binder_name, colab_link, write_address

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture(autouse=True)
def launched(tmp_path, monkeypatch):
    """Work in an empty folder, and record the flags that a server would start with."""
    flags = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    for app in (LabApp, Voila):
        monkeypatch.setattr(app, "launch_instance", lambda argv, **_: flags.extend(argv))
    return flags


def markdown_notebook(path, text):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)]), path)
    return path


@pytest.mark.parametrize("name", ["3", "03", "03-mixture-model", "03-mixture-model.ipynb"])
def test_a_lesson_is_found_by_number_or_name(name):
    assert find_lesson(name).name == "03-mixture-model.ipynb"


@pytest.mark.parametrize("command", ["lab", "present"])
def test_an_unknown_lesson_lists_the_known_ones_and_writes_nothing(command, tmp_path, capsys):
    assert main([command, "42"]) == 1
    assert "00-start-here" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_lab_copies_the_lessons_and_opens_the_first(tmp_path, launched):
    assert main(["lab"]) == 0
    for lesson in all_lessons():
        assert (tmp_path / "qlib-lessons" / lesson.name).read_bytes() == lesson.read_bytes()
    assert "--LabApp.default_url=/lab/tree/00-start-here.ipynb" in launched
    assert not any(word in flag for flag in launched for word in ("token=", "ip=", "password=", "origin="))
    assert os.environ["PATH"].startswith(str(Path(sys.executable).parent))


def test_lab_keeps_an_edited_lesson_and_restores_a_deleted_one(tmp_path, capsys):
    folder, (first, second, *_) = tmp_path / "mes leçons" / "été", all_lessons()
    main(["lab", "--dir", str(folder)])
    (folder / first.name).write_text("my work")
    (folder / second.name).unlink()
    assert main(["lab", "--dir", str(folder)]) == 0
    assert (folder / first.name).read_text() == "my work"
    assert (folder / second.name).read_bytes() == second.read_bytes()
    said = capsys.readouterr().out
    assert f"Kept your own version of {first.name}." in said and "rename or delete" in said


@pytest.mark.parametrize("line", ["lab 3 --port 9000 --no-browser", "lab --no-browser --port 9000 3"])
def test_lab_passes_other_flags_on(line, launched):
    assert main(line.split()) == 0
    assert "--LabApp.default_url=/lab/tree/03-mixture-model.ipynb" in launched
    assert launched[-2:] == ["--port=9000", "--no-browser"]


def test_lab_refuses_a_file_as_its_folder(capsys):
    Path("notes").write_text("mine")
    assert main(["lab", "--dir", "notes"]) == 1
    assert "is a file" in capsys.readouterr().err


def test_a_command_with_no_server_refuses_unknown_flags(capsys):
    with pytest.raises(SystemExit):
        main(["export", "--no-browser"])
    assert "unrecognized arguments: --no-browser" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"a,b\n", b"[]", b"{}", b'{"nbformat": 4}', b"\xff\x00"])
def test_present_refuses_a_file_that_is_no_notebook(content, capsys):
    Path("talk.ipynb").write_bytes(content)
    assert main(["present", "talk.ipynb"]) == 1
    assert "is not a Jupyter notebook" in capsys.readouterr().err


def test_present_serves_scripts_as_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    assert main(["present"]) == 0
    assert mimetypes.guess_type("voila.js")[0] == "text/javascript"


def test_export_expands_a_star_that_the_shell_left(capsys):
    Path("talks [old]").mkdir()
    for name in "ab":
        markdown_notebook(Path(f"talks [old]/{name}.ipynb"), f"# Talk {name}")
    assert main(["export", "site", "talks [old]/*.ipynb"]) == 0
    assert {page.name for page in Path("site").glob("*.html")} >= {"a.html", "b.html"}
    assert main(["export", "other", "*.ipynb"]) == 1
    assert "There is no notebook" in capsys.readouterr().err


def test_a_console_that_is_not_utf_8_stops_nothing():
    command = [sys.executable, "-m", "qlib", "present", "12", "--save-list", "講義.toml"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 0 and done.stdout.startswith(b"Wrote")


def test_present_says_how_to_tag_a_notebook(capsys):
    assert main(["present", str(markdown_notebook(Path("talk.ipynb"), "Hello"))]) == 1
    assert 'Tag the cell that starts each screen "slide"' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://github.com/ada/kit", "gh/ada/kit"),
        ("https://www.github.com/ada/kit.git/", "gh/ada/kit"),
        ("https://github.com/ada/kit.js/tree/main?tab=readme", "gh/ada/kit.js"),
        ("github.com/ada/kit", "gh/ada/kit"),
        ("git@github.com:ada/kit.git", "gh/ada/kit"),
        ("ssh://git@github.com:22/ada/kit.git", "gh/ada/kit"),
        ("https://ada:s3/cr@t@github.com/ada/kit.git", "gh/ada/kit"),
        ("git@gitlab.com:uni/ml/kit.git", "git/https%3A%2F%2Fgitlab.com%2Funi%2Fml%2Fkit"),
        ("https://gitlab.com/uni/kit/-/tree/main", "git/https%3A%2F%2Fgitlab.com%2Funi%2Fkit"),
        (
            "https://ada:secret@git.example:8443/kit?token=secret",
            "git/https%3A%2F%2Fgit.example%3A8443%2Fkit",
        ),
        ("ssh://git@git.example:2222/ada/kit", "git/https%3A%2F%2Fgit.example%2Fada%2Fkit"),
    ],
)
def test_binder_names(address, name):
    assert binder_name(address) == name


@pytest.mark.parametrize(
    "address",
    ["/srv/kit.git", "../kit", "C:\\kit", "file:///srv/kit", "kit", "https://ada:secret@github.com/ada"],
)
def test_an_address_that_binder_cannot_use_is_refused_and_not_repeated(address, capsys):
    assert main(["links", address]) == 1
    out, err = capsys.readouterr()
    assert out == "" and "https or ssh address" in err and "secret" not in err


def test_links_gives_three_for_each_lesson_and_a_badge(capsys):
    assert main(["links", "https://github.com/ada/kit", "--ref", "term/1"]) == 0
    out, launch = capsys.readouterr().out, "https://mybinder.org/v2/gh/ada/kit/term%2F1?urlpath="
    for lesson in all_lessons():
        assert f"{launch}lab/tree/notebooks/{lesson.name}\n" in out
        assert f"colab.research.google.com/github/ada/kit/blob/term%2F1/notebooks/{lesson.name}\n" in out
        is_presented = f"{launch}voila%2Frender%2Fnotebooks%2F{lesson.name}\n" in out
        assert is_presented == (lesson.stem not in ("papers", "recipe"))
    assert f"{launch}qlib%2Fpresent%2Fone-lecture\n" in out
    assert out.endswith(f"badge_logo.svg)]({launch}lab/tree/notebooks/00-start-here.ipynb)\n")


def test_colab_links_are_for_github_alone_and_hold_no_password():
    link = colab_link("https://ada:secret@github.com/ada/kit.git", "v1", "talks/week 1.ipynb")
    assert link == "https://colab.research.google.com/github/ada/kit/blob/v1/talks/week%201.ipynb"
    assert colab_link("https://gitlab.com/ada/kit", "v1", "a.ipynb") == ""


@needs_git
def test_links_reads_the_git_remote_and_invents_none(capsys):
    subprocess.run(["git", "init", "-q"], check=True)
    assert main(["links"]) == 1
    assert "no git remote" in capsys.readouterr().err
    subprocess.run(["git", "remote", "add", "origin", "https://ada:secret@github.com/ada/kit"], check=True)
    assert main(["links"]) == 0
    out = capsys.readouterr().out
    assert "/gh/ada/kit/HEAD" in out and "secret" not in out


def test_the_colab_cell_waits_for_its_address_and_does_nothing_elsewhere(monkeypatch):
    shutil.copyfile(all_lessons()[0], "lesson.ipynb")
    commands = []

    def run_colab_cell():
        code = [cell for cell in nbformat.read("lesson.ipynb", 4).cells if cell.cell_type == "code"]
        exec(code[0].source, {"get_ipython": lambda: SimpleNamespace(system=commands.append)})

    write_address(Path(), "")  # a lecturer's clone has its own
    run_colab_cell()
    monkeypatch.setitem(sys.modules, "google.colab", None)
    with pytest.raises(AssertionError, match="qlib links --write"):
        run_colab_cell()
    assert main(["links", "https://gitlab.com/ada/kit", "--write", "."]) == 1
    assert main(["links", "https://ada:secret@github.com/ada/kit.git", "--ref", "v1", "--write", "."]) == 0
    run_colab_cell()
    assert commands == ["pip install --quiet --no-deps git+https://github.com/ada/kit@v1"]


@pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.stem)
def test_every_lesson_installs_the_kit_on_colab_before_it_does_anything_else(lesson):
    first = next(cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code")
    assert first.metadata.get("tags") == ["colab"], "Run .ci/refresh.py."
