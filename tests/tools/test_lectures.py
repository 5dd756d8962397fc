"""A notebook's screens, and the lists that name them."""

import json
import tomllib
from pathlib import Path

import pytest
from harness import write_notebook
from releases import SECOND, THIRD, released, released_notebooks

from qlib.tools import main
from qlib.tools.lecture.binder import find_lecture
from qlib.tools.lecture.lists import FORMER_SCREENS, PLANS, read_lecture
from qlib.tools.lecture.screens import keep_only, screens_of
from qlib.tools.lessons import all_lessons
from qlib.tools.notebooks import read_notebook

CELLS = [
    ("slide", "md", '# The *"first"* one'),
    ("show", "explore.drift()"),
    ("slide", "md", "### Try it"),
    ("show", "x = 1"),
    ("slide exercise", "md", "## Homework"),
    ("slide", "print(x)"),
    ("slide", "md", "```\n# a comment\n```\n## Again"),
    ("slide", "md", "## Again"),
]
NAMES = ['The "first" one', 'The "first" one: Try it', 'The "first" one: continued', "Again", "Again (2)"]
PART = 'format = 1\n[[part]]\nnotebook = "talk.ipynb"\n'


@pytest.fixture(autouse=True)
def talk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_notebook(tmp_path / "talk.ipynb", *CELLS)


def test_each_screen_has_a_name_of_its_own(talk):
    assert list(screens_of(read_notebook(talk))) == NAMES


def test_of_screens_left_out_only_the_code_that_a_later_one_may_need_is_run(talk):
    notebook = read_notebook(talk)
    keep_only(notebook, [screens_of(notebook)[NAMES[2]]])
    assert [(cell.source, cell.metadata.tags) for cell in notebook.cells] == [
        ("x = 1", []),
        ("print(x)", ["slide"]),
    ]


def test_a_saved_list_plays_the_same_screens_and_replaces_no_file(capsys):
    assert main(["present", "talk.ipynb", "--save-list", "mine.toml"]) == 0
    assert [screen.name for screen in read_lecture(Path("mine.toml")).parts[0].screens] == NAMES
    assert main(["present", "03", "--save-list", "mine.toml"]) == 1
    assert "already exists" in capsys.readouterr().err
    assert main(["present", "09", "--save-list", "rest.toml"]) == 0
    assert [part.path for part in read_lecture(Path("rest.toml")).parts] == all_lessons()[9:14]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("01, 02", "not TOML"),
        ('[[part]]\nlesson = "01"', "format = 1"),
        ("format = 2", "Upgrade the kit"),
        ("format = 1", "no parts"),
        ('format = 1\n[part]\nlesson = "01"', "[[part]]"),
        ("format = 1\n[[part]]\nlesson = 1", "lesson must be text in quotes"),
        ('format = 1\n[[part]]\nlesson = "42"', "part 1: There is no lesson '42'"),
        ('format = 1\n[[part]]\nnotebook = "absent.ipynb"', "There is no file"),
        ("format = 1\n[[part]]\nlesson = 01", 'in quotes, as in lesson = "01"'),
        (PART.replace("talk", "tlak"), "Did you mean talk.ipynb?"),
        (PART + 'lesson = "01"', "either lesson"),
        (PART + 'screen = ["Again"]', "'screen' means nothing here"),
        (PART + 'screens = "Again"', "screens must be a list"),
        (PART + "screens = []", "one name or more"),
        (PART + 'screens = ["Agian"]', "no screen called 'Agian'. Its screens are:\n  The"),
    ],
)
def test_a_faulty_list_is_refused_before_the_lecture_with_its_cure(text, complaint, capsys):
    Path("mine.toml").write_text(text)
    assert main(["present", "mine.toml", "--save-list", "copy.toml"]) == 1
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize("line", ["present tlak.ipynb", "present talk.ipnyb", "lab tlak.ipynb"])
def test_a_misspelt_file_is_answered_with_the_right_name(line, capsys):
    assert main(line.split()) == 1
    assert "Did you mean talk.ipynb?" in capsys.readouterr().err


def test_a_list_of_format_1_opens_whole():
    Path("mine.toml").write_text(
        'format = 1\ntitle = "Week 4"\n[[part]]\nlesson = "01"\nminutes = 15\nnote = "Go slowly."\n'
        '[[part]]\nnotebook = "talk.ipynb"\nscreens = ["Again (2)", "Again"]\n'
    )
    lecture = read_lecture(Path("mine.toml"))
    lesson, own = lecture.parts
    assert (lecture.title, lesson.minutes, lesson.note) == ("Week 4", 15, "Go slowly.")
    assert lesson.path == all_lessons()[1] and lesson.whole
    assert [screen.name for screen in own.screens] == ["Again (2)", "Again"]


def write_list(screens_by_lesson):
    lines = ["format = 1"]
    for lesson, names in screens_by_lesson.items():
        lines += ["[[part]]", f'lesson = "{lesson}"', "minutes = 10", f"screens = {json.dumps(list(names))}"]
    Path("mine.toml").write_text("\n".join(lines))
    return Path("mine.toml")


def played(lecture):
    return [screen.name for part in lecture.parts for screen in part.screens]


def test_the_record_has_just_the_released_screens_that_their_lessons_now_lack():
    """If this fails, a heading has changed: say what became of it in former-screens.toml."""
    today = {(path.stem, name) for path in all_lessons() for name in screens_of(read_notebook(path))}
    once = {
        (Path(file).stem, name)
        for release in (SECOND, THIRD)
        for file, notebook in released_notebooks(release).items()
        for name in screens_of(notebook)
    }
    assert {(lesson, name) for lesson, names in FORMER_SCREENS.items() for name in names} == once - today


@pytest.mark.parametrize(("release", "gone"), [(SECOND, 5), (THIRD, 1)])
def test_a_list_of_every_screen_of_a_release_plays(release, gone):
    screens = {file[:2]: screens_of(notebook) for file, notebook in released_notebooks(release).items()}
    listed = {lesson: names for lesson, names in screens.items() if names}
    lecture = read_lecture(write_list(listed))
    assert len(lecture.skipped) == gone
    assert len(played(lecture)) == sum(map(len, listed.values())) - gone


@pytest.mark.parametrize("plan", ["one-lecture", "first-of-two", "second-of-two"])
@pytest.mark.parametrize(("release", "folder"), [(SECOND, "_support/cli"), (THIRD, "tools")])
def test_a_released_plan_plays(release, folder, plan):
    saved = released(f"qlib/{folder}/lecture/plans/{plan}.toml", release)
    Path("mine.toml").write_bytes(saved)
    lecture = read_lecture(Path("mine.toml"))
    listed = sum(len(part["screens"]) for part in tomllib.loads(saved.decode())["part"])
    assert len(played(lecture)) + len(lecture.skipped) == listed


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_the_kits_own_plans_use_todays_names(plan):
    parts = tomllib.loads(plan.read_text(encoding="utf-8"))["part"]
    assert played(read_lecture(plan)) == [name for part in parts for name in part["screens"]]


def test_a_moved_screen_keeps_its_turn_and_those_that_are_gone_are_named_together(capsys):
    moved = ["A puzzle first", "The variance, as a formula", "A weaker classifier"]
    write_list({"02": moved, "07": ["The contenders"], "08": ["Two trays"], "03": ["Break it"]})
    lecture = read_lecture(Path("mine.toml"))
    assert played(lecture) == [*moved, "Two bins by hand"]
    parts = [(part.path.name[:2], part.minutes) for part in lecture.parts]
    assert parts == [("02", 10), ("09", 0), ("02", 0), ("08", 10)]
    assert main(["present", "mine.toml", "--save-list", "new.toml"]) == 0
    said = capsys.readouterr().out
    assert "'The contenders'" in said and "'Break it'" in said
    assert read_lecture(Path("new.toml")).parts == lecture.parts
    with pytest.raises(ValueError, match=r"Every screen of mine\.toml is gone"):
        read_lecture(write_list({"07": ["The contenders"]}))


def test_every_mistyped_name_is_reported_at_once():
    with pytest.raises(ValueError) as refusal:
        read_lecture(write_list({"01": ["Teh count", "Teh method"], "02": ["A puzzle first", "A puzle"]}))
    assert all(repr(name) in str(refusal.value) for name in ["Teh count", "Teh method", "A puzle"])


def test_on_binder_only_files_under_the_servers_folder_play(tmp_path):
    assert find_lecture(tmp_path, "talk.ipynb").title == NAMES[0]
    with pytest.raises(ValueError, match="There is no file"):
        find_lecture(tmp_path / "inner", "../talk.ipynb")
