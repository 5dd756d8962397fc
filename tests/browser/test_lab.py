"""Panels, predictions and exercises in real JupyterLab."""

import csv
import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from harness import (
    KERNEL_IDLE,
    drag,
    eventually,
    jupyter_lab,
    lab_command,
    new_page,
    picture,
    run_all,
    slider,
    write_notebook,
)
from PIL import Image
from playwright.sync_api import expect

from qlib import exercises, explore  # noqa: F401 (exercises defines the course's questions)
from qlib.data.bundled import DATA
from qlib.practice.predictions import QUESTIONS

ATTEMPT = 'def rates(positives, negatives):\n    {}\n\ncheck("rates", rates)'
IMPORTS = """import ipywidgets
from qlib import explore
from qlib.exercises import check, exercise, predict

@exercise(
    lambda rng: (rng.normal(1, 1, 9), rng.normal(-1, 1, 9)),
    hints=["Compare with 0.", "Take the mean."],
    mistakes={"That is the true-negative rate.": lambda pos, neg: ((pos > 0).mean(), (neg <= 0).mean())},
)
def rates(positives, negatives):
    return (positives > 0).mean(), (negatives > 0).mean()
"""
CELLS = {
    "imports": IMPORTS,
    "drift": "explore.drift()",
    "mixture": "explore.mixture()",
    "prediction": 'predict("drift")',
    "exercise": ATTEMPT.format("..."),
    "file": "explore.your_file()",
    "scratch": "",
}


@pytest.fixture(scope="module")
def url_of(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("lab")
    folder = scratch / "mes leçons"
    # A kernel that some other installation left behind, and that `qlib lab` must pass over.
    stray = scratch / "jupyter_data/kernels/python3/kernel.json"
    stray.parent.mkdir(parents=True)
    stray.write_text('{"argv": ["no-such-python"], "display_name": "Stray", "language": "python"}')
    with jupyter_lab(scratch, "--dir", folder) as url_of:
        write_notebook(folder / "panels.ipynb", *CELLS.values())
        yield url_of


@pytest.fixture(scope="module")
def lab(browser, url_of):
    with new_page(browser) as page:
        run_all(page, url_of("panels.ipynb"))
        yield page


def output(lab, name):
    return lab.locator(".jp-Notebook .jp-CodeCell").nth(list(CELLS).index(name)).locator(".jp-OutputArea")


def run_cell(lab, name, source=None):
    lab.evaluate(
        """([index, source]) => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = index;
          notebook.deselectAll();
          notebook.activeCell.model.sharedModel.setSource(source);
        }""",
        [list(CELLS).index(name), source or CELLS[name]],
    )
    lab_command(lab, "notebook:run-cell")
    lab.wait_for_function(KERNEL_IDLE)


def says(panel):
    return panel.locator(".qlib-says [role=status]")


def press(panel, label):
    panel.get_by_role("button", name=label, exact=True).click()


def download(lab, panel, kind):
    with lab.expect_download() as started:
        press(panel, f"Save {kind.upper()}")
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def shows(lab, panel, twin):
    """Whether the browser comes to show just the pixels of `twin`, a panel that is drawn here."""
    wanted = np.asarray(Image.open(BytesIO(twin.image.value)).convert("RGB"))

    def same():
        return np.array_equal(
            Image.open(BytesIO(b64decode(picture(panel).split(",")[1]))).convert("RGB"), wanted
        )

    return eventually(lab, same)


@pytest.fixture
def drift(lab):
    """The drift panel, in its opening state."""
    panel = output(lab, "drift")
    press(panel, "Reset")
    expect(says(panel)).to_have_text(explore.drift().sentence)
    assert shows(lab, panel, explore.drift())
    return panel


def test_the_printed_address_opens_lesson_00_with_its_stills(url_of, page):
    page.goto(url_of())
    page.wait_for_function(KERNEL_IDLE)
    assert page.evaluate("jupyterapp.shell.currentWidget.context.path") == "00-start-here.ipynb"
    expect(page.locator(".jp-RenderedImage img").first).to_be_attached()
    expect(page.locator(".jp-OutputArea", has_text="model not found")).to_have_count(0)


def test_the_server_wants_its_token(url_of, page):
    assert page.request.get(url_of().split("?")[0] + "api/contents").status == 403


def test_dragging_a_slider_changes_picture_and_numbers(lab, drift):
    before = picture(drift)
    drag(lab, slider(drift, "Test prevalence"), 1.1)
    expect(says(drift)).to_contain_text("The truth is 100%")
    assert eventually(lab, lambda: picture(drift) != before)
    assert lab.outside == []


@pytest.mark.parametrize(
    ("label", "last"), [("Test prevalence", {"prevalence": 0}), ("Training P", {"P": 10})]
)
def test_a_fast_drag_ends_on_the_last_value(lab, drift, label, last):
    drag(lab, slider(drift, label), 0.9, 0.2, 0.8, -0.1, steps=10)
    run_cell(lab, "scratch", "pass")  # the kernel has now worked through what was queued
    twin = explore.drift().set(**last)
    expect(says(drift)).to_have_text(twin.sentence)
    assert shows(lab, drift, twin)


def test_reset_puts_back_controls_and_picture(lab, drift):
    drag(lab, slider(drift, "Test prevalence"), -0.1)
    expect(says(drift)).to_contain_text("The truth is 0%")
    press(drift, "Reset")
    expect(slider(drift, "Test prevalence")).to_contain_text("50%")
    assert shows(lab, drift, explore.drift())


def test_tab_reaches_every_control_and_keys_work_each_kind(lab):
    panel, twin = output(lab, "mixture"), explore.mixture()

    def tab_to(control):
        for _ in range(8):
            lab.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {control}")

    slider(panel, "Training P").get_by_role("slider").focus()
    for control, key, name in [
        (slider(panel, "Training N").get_by_role("slider"), "ArrowLeft", "N"),
        (panel.get_by_role("combobox"), "e", "task"),
        (panel.get_by_role("button", name="New sample"), "Enter", "sample"),
        (panel.get_by_role("checkbox", name="Reveal MM"), "Space", "reveal"),
    ]:
        before = picture(panel)
        tab_to(control)
        lab.keyboard.press(key)
        assert eventually(lab, lambda before=before: picture(panel) != before), name
    expect(panel.get_by_role("checkbox", name="Reveal MM")).to_be_checked()
    tab_to(panel.get_by_role("button", name="Reset"))
    lab.keyboard.press("Enter")
    assert shows(lab, panel, twin)


def test_keys_in_a_chooser_are_not_taken_as_shortcuts(lab, drift):
    chooser = drift.get_by_role("combobox")
    chooser.press("ArrowDown")
    assert chooser.input_value() == "acq"
    chooser.press("m")  # to JupyterLab: turn this cell into Markdown
    expect(says(drift)).to_have_text(explore.drift("money-fx").sentence)


def test_arrows_browse_a_predictions_choices_and_only_enter_answers(lab):
    asked = output(lab, "prediction")
    radios = asked.get_by_role("radio")
    radios.first.press("ArrowDown")
    expect(radios.nth(1)).to_be_focused()
    lab.keyboard.press("ArrowUp")
    lab.keyboard.press("ArrowUp")
    expect(radios.last).to_be_focused()
    expect(asked.get_by_role("radio", checked=True)).to_have_count(0)
    lab.keyboard.press("Enter")
    expect(says(asked)).to_contain_text(QUESTIONS["drift"]["choices"][-1][1])


def test_running_a_cell_again_gives_one_live_panel_and_leaks_no_widget(lab, drift):
    counts = []
    for _ in range(2):
        run_cell(lab, "drift")
        run_cell(lab, "scratch", f"print({len(counts)}, 'alive', len(ipywidgets.widgets.widget._instances))")
        expect(output(lab, "scratch")).to_contain_text(f"{len(counts)} alive")
        counts.append(int(output(lab, "scratch").inner_text().split()[-1]))
    assert counts[0] == counts[1]
    expect(drift.locator(".qlib-panel")).to_have_count(1)
    drag(lab, slider(drift, "Test prevalence"), 1.1)
    expect(says(drift)).to_contain_text("The truth is 100%")


def test_a_prediction_gives_its_reason_only_once_chosen(lab):
    question, asked = QUESTIONS["drift"], output(lab, "prediction")
    for number, (choice, reason) in enumerate(question["choices"], 1):
        expect(asked).not_to_contain_text(reason)
        asked.get_by_role("radio", name=choice).check()
        expect(says(asked)).to_have_text(f"{'Yes.' if number == question['right'] else 'No.'} {reason}")


def test_an_exercise_goes_from_not_attempted_to_wrong_to_right(lab):
    verdict = output(lab, "exercise")
    expect(verdict).to_contain_text("Not attempted.")
    run_cell(lab, "exercise", ATTEMPT.format("return (positives > 0).mean(), (negatives <= 0).mean()"))
    expect(verdict).to_contain_text(re.compile("Not yet.*true-negative rate"))
    expect(verdict.get_by_text("Hint 2")).to_be_hidden()
    verdict.get_by_text("Hint 1").click()
    expect(verdict.get_by_text("Hint 2")).to_be_visible()
    expect(verdict.get_by_text("Worked solution")).to_be_hidden()
    run_cell(lab, "exercise", ATTEMPT.format("return (positives > 0).mean(), (negatives > 0).mean()"))
    expect(verdict).to_contain_text("Right.")


def upload(lab, panel, which, name, content):
    with lab.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Upload").nth(which).click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content.encode()})


def test_uploaded_files_are_counted_and_the_result_downloads(lab, tmp_path):
    panel, paths = output(lab, "file"), [tmp_path / "étiquetés.csv", tmp_path / "new.csv"]
    for which, example in enumerate(["example-labelled.csv", "example-unlabelled.csv"]):
        content = "\n".join((DATA / example).read_text(encoding="utf-8").splitlines()[:201])
        paths[which].write_text(content, encoding="utf-8")
        upload(lab, panel, which, paths[which].name, content)
    twin = explore.your_file(*paths)
    assert "of the 200 texts" in twin.sentence
    expect(says(panel)).to_contain_text(twin.sentence.split("(")[0])
    whole = next(csv.DictReader(download(lab, panel, "csv")[1].decode("utf-8-sig").splitlines()))
    assert float(whole["estimate"]) == pytest.approx(twin.rows[0].estimate, abs=1e-4)


def test_the_kit_picks_rows_to_label_and_knows_them_when_they_return(lab):
    panel = output(lab, "file")
    press(panel, "Reset")
    verdicts = "".join(f"{n},{n % 2}\n" for n in range(400))
    upload(lab, panel, 0, "bare.csv", f"id,judge\n{verdicts}")
    expect(panel.get_by_role("alert")).to_contain_text("bare.csv")
    with lab.expect_download() as started:
        press(panel, "Let the kit pick")
    assert started.value.suggested_filename == "bare-to-label.csv"
    expect(panel).to_contain_text("top 100 rows")

    rows = list(csv.reader(Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines()))
    for number, row in enumerate(rows[1:101]):
        row[1] = ["cost", "food#cost"][number % 2] if row[3] == "1" else "food"
    upload(lab, panel, 0, "filled.csv", "\n".join(map(",".join, rows)))
    expect(panel.get_by_role("alert")).to_contain_text("choose every value that counts")
    panel.get_by_label("Count", exact=True).select_option(index=[0, 2])
    panel.get_by_label("Means no label").select_option(index=0)
    expect(says(panel)).to_contain_text(re.compile("of the 400 rows are “cost or food#cost”.*at random"))
    press(panel, "Reset")


def test_an_upload_too_large_for_the_socket_says_so_and_the_panel_lives_on(lab):
    panel = output(lab, "file")
    upload(lab, panel, 1, "huge.csv", "text\n" + "word " * (11 * 2**20 // 5))
    expect(panel.get_by_role("alert")).to_contain_text(re.compile("huge.csv is over the upload limit.*path"))
    press(panel, "Reset")
    expect(says(panel)).to_have_text(explore.your_file().sentence)


def contrast(png):
    """WCAG's ratio between the lightest and the darkest pixel."""
    rgb = np.asarray(Image.open(BytesIO(png)).convert("RGB")) / 255
    light = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
    return (light.max() + 0.05) / (light.min() + 0.05)


def test_the_dark_theme_is_legible(lab, drift):
    lab_command(lab, "apputils:change-theme", theme="JupyterLab Dark")
    expect(lab.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(lab.locator("#jupyterlab-splash")).to_have_count(0)
    parts = {
        "sentence": says(drift),
        "label": slider(drift, "Training P").locator(".widget-label"),
        "readout": slider(drift, "Training P").locator(".widget-readout"),
        "chooser": drift.get_by_role("combobox"),
        "button": drift.get_by_role("button", name="Reset"),
        "choice": output(lab, "prediction").locator(".widget-radio-box label").first,
        "verdict": output(lab, "exercise").locator("p").first,
    }
    ratios = {name: contrast(part.screenshot()) for name, part in parts.items()}
    assert min(ratios.values()) >= 4.5, ratios
    assert shows(lab, drift, explore.drift())  # dark ink on its own white ground, whatever the theme
