"""For `--live`: run each notebook, with a recorder in its kernel that draws the panels' frames."""

import os
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

from qlib.tools.notebooks import add_setup_cell
from qlib.tools.site.hiding import shown_parts

LIVE = "application/vnd.qlib.live+json"  # the recorder's output for a panel
NOTE = "text/vnd.qlib.note"  # and what it has to tell the notebook's author
START = "from qlib.tools.site.recorder import Recorder\n_recorder = Recorder({!r}, {!r})"
MAKES_A_PANEL = re.compile(r"\bexplore\.(\w+)\(")
MOST_KERNELS = 4  # each takes some hundreds of megabytes


def asked_settings(notebook: Any) -> dict[int, list]:
    """For each cell that makes a panel, by its place: the settings of the questions that follow it."""
    asked: dict[int, list] = {}
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and MAKES_A_PANEL.search(cell.source):
            asked[index] = []
        for settings in cell.metadata.get("tries", []):
            if asked and settings != "notebook":
                asked[max(asked)] += settings
    return asked


def _add_recorder(notebook: Any, start: str) -> None:
    asked = asked_settings(notebook)
    for index, (_, shows_outputs) in reversed(list(enumerate(shown_parts(notebook.cells)))):
        if notebook.cells[index].cell_type == "code":
            settings = asked.get(index, []) if shows_outputs else None
            add_setup_cell(notebook, index, f"_recorder.asked = {settings!r}")
    add_setup_cell(notebook, 0, start)


def _run(path: Path, notebook: Any, progress: Any, stop: Event, clients: list) -> None:
    from nbclient import NotebookClient
    from nbclient.exceptions import DeadKernelError

    def after_cell(cell: Any, **_: Any) -> None:
        if stop.is_set():
            raise InterruptedError
        # A panel that cannot be recorded leaves an error in a cell that Jupyter counts as a success.
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.tags:
            failure = f"{errors[0].ename}: {errors[0].evalue}"
            raise ValueError(f"{path.name} fails with {failure}\nMend this cell:\n{cell.source}")
        progress.update()

    client = NotebookClient(
        notebook,
        kernel_name="python3",
        resources={"metadata": {"path": str(path.parent)}},
        extra_arguments=["--log-level=ERROR"],  # or each kernel's start-up notes break the progress bar
        allow_errors=True,
        coalesce_streams=True,
        store_widget_state=False,
        on_cell_executed=after_cell,
    )
    clients.append(client)
    try:
        client.execute(env=os.environ | {"QLIB_PROGRESS": "off"})
    except DeadKernelError:
        raise ValueError(f"The kernel died while it ran {path.name}. Is there enough memory?") from None
    notebook.cells = [cell for cell in notebook.cells if "qlib-setup" not in cell.metadata.tags]


def run_notebooks(notebooks: dict[Path, Any], site: Path, publish_texts: bool) -> None:
    """Replace their outputs with fresh ones, and write their frames into `site`."""
    from joblib import cpu_count
    from tqdm import tqdm

    for notebook in notebooks.values():
        _add_recorder(notebook, START.format(str(site), publish_texts))
    total = sum(cell.cell_type == "code" for notebook in notebooks.values() for cell in notebook.cells)
    stop = Event()
    clients: list = []
    pool = ThreadPoolExecutor(min(cpu_count(), MOST_KERNELS))
    with tqdm(total=total, desc="Drawing frames", unit="cell", smoothing=0) as progress:
        try:
            runs = [pool.submit(_run, *pair, progress, stop, clients) for pair in notebooks.items()]
            for run in as_completed(runs):
                run.result()
        finally:
            # After an error or a signal, no kernel may go on writing frames.
            stop.set()
            for client in clients:
                with suppress(AttributeError):  # its kernel has ended, or will find `stop` when it starts
                    client.km.provisioner.process.kill()
            pool.shutdown(cancel_futures=True)
