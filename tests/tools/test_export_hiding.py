"""`qlib export` publishes nothing that a notebook's author hid, and says what it does publish."""

import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from harness import write_notebook
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from qlib.tools import main


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())


def published(folder="site"):
    """The text of every page, script and download."""
    files = [path for path in Path(folder).rglob("*") if path.suffix in (".html", ".js", ".ipynb")]
    return "\n".join(path.read_text(encoding="utf-8") for path in files)


def code(source, printed="", **metadata):
    return new_code_cell(source, metadata=metadata, outputs=[new_output("stream", text=printed)])


def showing(source, output_type, **content):
    return new_code_cell(source, outputs=[new_output(output_type, **content)])


def fold(title, text):
    return f"<details><summary>{title}</summary><pre>{text}</pre></details>"


FOLDED = {"source_hidden": True}
VERDICT = fold("Your code that passed", "SECRET") + fold(
    "Hint 1", "kept_0" + fold("Worked solution", "SECRET")
)
CELLS = [
    code("@exercise(inputs)\ndef mine(x): SECRET", jupyter=FOLDED),
    showing("check('mine', mine)", "display_data", data={"text/html": VERDICT}),
    showing("mine()", "error", ename="Error", evalue="kept_1", traceback=["def mine(x): SECRET"]),
    *[code("SECRET", "SECRET", tags=[tag]) for tag in ("remove-cell", "remove_cell", "hide-cell")],
    code("SECRET", "kept_2", tags=["remove-input"]),
    code("SECRET", "kept_3", jupyter=FOLDED),
    code("kept_4", "SECRET", tags=["remove-output"]),
    code("kept_5", "SECRET", jupyter={"outputs_hidden": True}),
    code("kept_6", "SECRET", collapsed=True),
    code("kept_7", "kept_8", collapsed=False, jupyter={"source_hidden": False}),
    code("def kept_9():\n    ### BEGIN SOLUTION\n    SECRET\n    ### END SOLUTION\nkept_10", "SECRET"),
    code("kept_11\n### BEGIN HIDDEN TESTS\nSECRET"),
    new_markdown_cell("SECRET", metadata={"nbgrader": {"solution": True}}),
    new_markdown_cell("kept_12\n\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
    new_markdown_cell("SECRET", metadata={"jupyter": FOLDED}),
    new_markdown_cell(
        "kept_13 <!-- SECRET\n\n![](attachment:a.png) --> `<!-- kept_14 -->`\n\n[//]: # (SECRET)",
        attachments={"a.png": {"image/png": "SECRET"}},
    ),
    new_markdown_cell("## kept_15", metadata={"jp-MarkdownHeadingCollapsed": True}),
    new_markdown_cell("### SECRET"),
    code("SECRET", "SECRET"),
    new_markdown_cell("## kept_16", metadata={"jp-MarkdownHeadingCollapsed": True, "tags": ["public"]}),
    code("kept_17"),
]


def test_what_she_hid_is_in_no_page_search_or_download_and_the_rest_is(capsys):
    folded_but_public = code("only_downloaded", jupyter=FOLDED, tags=["public"])
    notebook = new_notebook(cells=[*CELLS, folded_but_public], metadata={"widgets": {"state": "SECRET"}})
    nbformat.write(notebook, "mine.ipynb")
    saved = Path("mine.ipynb").read_bytes()
    assert main(["export", "mine.ipynb", "site"]) == 0
    assert "SECRET" not in published() and Path("mine.ipynb").read_bytes() == saved
    page, download = Path("site/mine.html").read_text("utf-8"), Path("site/mine.ipynb").read_text("utf-8")
    assert [n for n in range(18) if f"kept_{n}" not in page or f"kept_{n}" not in download] == []
    assert "only_downloaded" in download and "only_downloaded" not in page
    nbformat.validate(nbformat.reads(download, 4))
    assert "mine.ipynb: what you hid in 17 of its cells is left out" in capsys.readouterr().out


def exported(*cells):
    nbformat.write(new_notebook(cells=list(cells)), "mine.ipynb")
    assert main(["export", "mine.ipynb", "site"]) == 0
    return published()


@pytest.mark.parametrize(
    "heading",
    ["Answers\n-------", "<h2>Answers</h2>", "<div><h2>Answers</h2></div>", "### Small\n## Answers"],
)
def test_a_fold_runs_to_the_next_heading_however_they_are_written(heading):
    not_headings = ["~~~python\n# SECRET\n~~~", "    # SECRET", "> # SECRET", "<!--\n# a\n--> SECRET"]
    under = [*not_headings, "$$\nx\n=\ny\n$$ SECRET", "\\begin{align}\nx\n=\ny\n\\end{align}", "### SECRET"]
    under += ["<div>\n<h2>SECRET</h2>\n</div>", "SECRET"]
    folded = new_markdown_cell(heading, metadata={"jp-MarkdownHeadingCollapsed": True})
    text = exported(folded, *map(new_markdown_cell, under), new_markdown_cell("Kept_on\n======"))
    assert "SECRET" not in text and "Answers" in text and "Kept_on" in text


def test_a_comment_is_left_out_wherever_it_stands_and_a_real_link_is_not():
    comments = ["  [//]: # (SECRET)", "- [//]: # (SECRET)", "> [//]: # (SECRET)", "[//]: #(SECRET)"]
    comments += ["[//]: # (a\nSECRET)", '[comment]: <> "a\nSECRET"', "1. [x]: # SECRET"]
    cells = [
        new_markdown_cell(f"Before.\n\n{comment}\n\nKept_{n} (so)") for n, comment in enumerate(comments)
    ]
    text = exported(*cells, new_markdown_cell("[Up][top]\n\n[top]: #kept-link"))
    assert "SECRET" not in text and "[top]: #kept-link" in text
    assert all(f"Kept_{n}" in text for n in range(len(comments)))


def test_hidden_code_is_not_published_by_a_warning_or_for_being_hidden_elsewhere():
    warning = "cell.py:2: RuntimeWarning: kept_on\n  return SECRET\n"
    warns = showing("mine(0)", "stream", name="stderr", text=warning)
    text = exported(warns, code("SECRET", cellView="form"), code("SECRET", "SECRET", hidden=True))
    assert "SECRET" not in text and "RuntimeWarning: kept_on" in text


def test_what_only_looks_hidden_is_kept():
    log = showing("run()", "stream", name="stderr", text="results:\n  kept_0\n")
    note = new_markdown_cell("[//]: # (SECRET).\nkept_1 and (so)")
    text = exported(log, note, code("kept_2", cellView="both"))
    assert "SECRET" not in text and all(f"kept_{n}" in text for n in range(3))


def test_the_wheel_has_the_lessons_without_what_is_hidden_in_them(monkeypatch):
    lesson = write_notebook(Path("01-edited.ipynb"), ("remove-cell", "SECRET"), "kept")
    monkeypatch.setattr("qlib.tools.site.wheel.all_lessons", lambda: [lesson])
    assert main(["export", str(lesson), "site"]) == 0
    inside = zipfile.ZipFile(*Path("site").glob("*.whl")).read("qlib/bundled/notebooks/01-edited.ipynb")
    assert b"kept" in inside and b"SECRET" not in inside


OWN_TEXTS = """import qlib
from qlib import explore

texts = [f"{'Priv' + 'ate'} {number} is {'good' if number % 2 else 'bad'}" for number in range(60)]
task = qlib.own_task(texts, [number % 2 for number in range(60)])"""
PANELS = [
    ("remove-cell", OWN_TEXTS),
    "explore.live(lambda ax, n=0: explore.Reading('One text', task.texts[n]), n=(0, 3, 1)).named('reader')",
    "explore.live(lambda ax, n: f'{n} of {len(task.labels)}', n=(0, 2))",
    ("remove-output", "explore.live(lambda ax, n: f'{n} {texts[59]}', n=(0, 2))"),
]


@pytest.mark.parametrize(
    ("flags", "texts", "says"),
    [
        ([], {0}, "reader stays a still picture, since its sliders would publish 4 passages"),
        pytest.param(
            ["--publish-texts"], {0, 1, 2, 3}, "reader publishes 4 passages", marks=pytest.mark.slow
        ),
    ],
)
def test_sliders_quote_her_own_texts_only_if_she_allows_it(flags, texts, says, capsys):
    write_notebook(Path("mine.ipynb"), *PANELS)
    assert main(["export", "mine.ipynb", "site", "--live", *flags]) == 0
    everything = published()
    assert {number for number in range(60) if f"Private {number} " in everything} == texts
    assert "2 of 60" in everything and says in capsys.readouterr().out


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize("name", ["SIGTERM", pytest.param("SIGHUP", marks=pytest.mark.slow)])
def test_a_build_that_is_killed_leaves_no_file_and_no_kernel(name):
    write_notebook(Path("mine.ipynb"), "import time; open('begun', 'w'); time.sleep(600)")
    build = psutil.Popen(
        [sys.executable, "-m", "qlib", "export", "mine.ipynb", "site", "--live"],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # in case the tests run under nohup
    )
    while not Path("begun").exists() and build.poll() is None:
        time.sleep(0.1)
    kernels = build.children(recursive=True)
    build.send_signal(signal.Signals[name])
    assert build.wait(60) == 130
    assert kernels and not any(kernel.is_running() for kernel in kernels)
    assert sorted(path.name for path in Path().iterdir()) == ["begun", "mine.ipynb"]
