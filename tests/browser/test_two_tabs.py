"""One lesson in two tabs, a reload from disk, and an endless loop: nothing of hers is lost."""

import json

import nbformat
import pytest
from harness import drag, eventually, jupyter_lab, lab_command, picture, slider, write_notebook
from playwright.sync_api import expect
from test_second_day import AS_A_LEARNER, Learner, sentence_of

SETUP = """from qlib import explore
from qlib.exercises import check, exercise

@exercise(inputs=lambda rng: (rng.uniform(),), hints=["Add it to itself."])
def double(x): return 2 * x

@exercise(inputs=lambda rng: (rng.uniform(),), hints=["Divide it."])
def half(x): return x / 2"""


def exercise_cell(name, body="..."):
    return f'def {name}(x):\n    {body}\n\ncheck("{name}", {name})'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("tabs")
    with jupyter_lab(scratch, **AS_A_LEARNER) as url_of:
        yield scratch / "qlib-lessons", url_of


@pytest.fixture
def lesson(server, page, request):
    """A lesson that is awake and saved: its file, its address, and the learner in its first tab."""
    folder, url_of = server
    (folder / "qlib-progress.json").unlink(missing_ok=True)
    cells = [SETUP, "explore.drift()", exercise_cell("double"), exercise_cell("half")]
    path = write_notebook(folder / f"{request.node.name}.ipynb", *cells)
    learner = Learner(page)
    learner.open(url_of(path.name))
    learner.wake()
    learner.save()
    yield path, url_of(path.name), learner
    page.evaluate("() => jupyterapp.serviceManager.sessions.shutdownAll()")


def second_tab(first, url):
    learner = Learner(first.page.context.new_page())
    learner.open(url)
    expect(slider(learner.go_to("explore.drift("), "Test prevalence")).to_be_visible()
    return learner


def solve(learner, name, body):
    learner.rewrite(f'check("{name}"', exercise_cell(name, body))
    expect(learner.run(f'check("{name}"')).to_contain_text("Right.")


def overwrite(learner):
    """Save over what the other tab saved."""
    learner.page.evaluate("() => { window.saving = jupyterapp.shell.currentWidget.context.save() }")
    learner.page.get_by_role("button", name="Overwrite").click()
    learner.page.evaluate("() => saving")


def reload_from_disk(learner):
    learner.page.evaluate("() => jupyterapp.shell.currentWidget.context.revert()")


def an_answer_from_each_tab_can_be_had_back(path, first, second):
    solve(first, "double", "return x + x")
    solve(second, "half", "return 0.5 * x")
    first.save()
    overwrite(second)
    assert nbformat.read(path, 4).cells[2].source == exercise_cell("double")

    reload_from_disk(first)
    expect(first.go_to('check("half"')).to_contain_text("return 0.5 * x")
    blank = first.run('check("double"')
    blank.get_by_text("Your code that passed").click()
    expect(blank.locator(".jp-OutputArea").get_by_text("return x + x")).to_be_visible()


def controls_picture_and_saved_file_agree_in_each_tab(path, first, second):
    here, there = (learner.go_to("explore.drift(") for learner in (first, second))
    drag(first.page, slider(here, "Test prevalence"), 0.8)
    for learner, panel, save in [(first, here, Learner.save), (second, there, overwrite)]:
        expect(panel).to_contain_text("The truth is 80%")
        expect(slider(panel, "Test prevalence").locator(".widget-readout")).to_have_text("80%")
        to_be_saved = "() => JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON()).includes('is 80%')"
        learner.page.wait_for_function(to_be_saved)
        save(learner)
        assert nbformat.read(path, 4).cells[1].outputs[0].data["text/plain"] == sentence_of(panel)
    assert picture(here) == picture(there)


def a_panel_that_the_other_tab_runs_again_becomes_a_still(first, second):
    second.run("explore.drift(")
    expect(first.wake_button).to_be_visible()
    panel = first.go_to("explore.drift(")
    expect(panel).to_contain_text("The truth is")
    assert first.live_widgets() == 0
    first.wake()
    expect(slider(panel, "Test prevalence")).to_be_visible()


@pytest.mark.slow
def test_one_lesson_in_two_tabs(lesson):
    """One journey, since each tab takes seconds to open."""
    path, url, first = lesson
    second = second_tab(first, url)
    controls_picture_and_saved_file_agree_in_each_tab(path, first, second)
    reload_from_disk(first)
    a_panel_that_the_other_tab_runs_again_becomes_a_still(first, second)
    an_answer_from_each_tab_can_be_had_back(path, first, second)


@pytest.mark.rehearsal
def test_a_reload_from_disk_gives_stills_for_widgets_that_have_gone(lesson):
    *_, learner = lesson
    reload_from_disk(learner)  # the file names the panel that is still alive
    expect(slider(learner.go_to("explore.drift("), "Test prevalence")).to_be_visible()
    expect(learner.wake_button).to_be_hidden()

    learner.run("explore.drift(")
    reload_from_disk(learner)
    panel = learner.go_to("explore.drift(")
    expect(panel).to_contain_text("A still picture")
    expect(panel.locator("img")).to_be_visible()
    assert not learner.page.evaluate("() => jupyterapp.shell.currentWidget.model.dirty")
    learner.wake()
    expect(slider(learner.go_to("explore.drift("), "Test prevalence")).to_be_visible()


@pytest.mark.parametrize(
    ("her_own_try", "shown"), [("", "Stopped"), ("\ndouble(1)", "KeyboardInterrupt")], ids=["check", "call"]
)
@pytest.mark.rehearsal
def test_an_endless_loop_is_stopped_and_wake_does_not_enter_it_again(lesson, her_own_try, shown):
    path, _, learner = lesson
    page, entered = learner.page, path.with_name("entered")
    loop = "open('entered', 'w').close()\n    while True: pass" + her_own_try
    learner.rewrite('check("double"', exercise_cell("double", loop))
    learner.go_to('check("double"').locator(".cm-content").click()
    page.keyboard.press("Shift+Enter")
    assert eventually(page, entered.exists)
    lab_command(page, "notebook:interrupt-kernel")
    expect(learner.go_to('check("double"')).to_contain_text(shown)

    entered.unlink()
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    learner.wake()
    expect(learner.go_to('check("half"')).to_contain_text("Not attempted")
    assert shown in json.dumps(learner.outputs()) and not entered.exists()
    assert len(learner.errors()) == (1 if her_own_try else 0)  # only that of her own stopped call
