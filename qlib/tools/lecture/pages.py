"""Serve a lecture. Its address gives the player, which loads each part, `?part=N`, in a frame."""

import hashlib
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.services.contents.filemanager import FileContentsManager
from jupyter_server.utils import ensure_async
from tornado.web import authenticated
from traitlets.config import Config
from voila.configuration import VoilaConfiguration
from voila.handler import VoilaHandler
from voila.paths import collect_template_paths
from voila.static_file_handler import AllowListFileHandler

from qlib.practice.showing import template
from qlib.tools.lecture.lists import Lecture
from qlib.tools.lecture.screens import keep_only
from qlib.tools.notebooks import Json, add_setup_cell

KERNEL_ID = re.compile(r'"kernelId": "([\w-]+)"')
SETUP = 'import os\nos.environ["QLIB_PROGRESS"] = "off"\nos.chdir({folder!r})'
# Panels' settings outlive a part's kernel, for as long as this server runs. Answers do not.
SETTINGS = TemporaryDirectory(prefix="qlib-lecture-")
KEEP_SETTINGS = "from qlib.tools.lecture.kernel import keep_settings_in\nkeep_settings_in({folder!r})"


def outline(lecture: Lecture) -> list[Json]:
    """What the browser needs for its list of screens."""
    entries, minute = [], 0
    for part in lecture.parts:
        names = [screen.name for screen in part.screens]
        when = f"{minute}–{minute + part.minutes} min" if part.minutes else ""
        entries.append({"title": part.title, "file": part.path.name, "when": when, "screens": names})
        minute += part.minutes
    return entries


def prepare(lecture: Lecture, number: int, request: Any, notebook: Any, cwd: str) -> None:
    """Voila's hook, before it runs a part's notebook."""
    part = lecture.parts[number]
    if not part.whole:
        keep_only(notebook, part.screens)
    if any("qlib" in cell.source for cell in notebook.cells):
        settings = Path(SETTINGS.name, hashlib.sha256(bytes(part.path)).hexdigest())
        settings.mkdir(parents=True, exist_ok=True)
        add_setup_cell(notebook, 0, KEEP_SETTINGS.format(folder=str(settings)))
    add_setup_cell(notebook, 0, SETUP.format(folder=str(part.path.parent)))
    starts = sorted({screen.cells[0] for screen in part.screens})
    order = [starts.index(screen.cells[0]) for screen in part.screens]
    notebook.metadata.stage = {
        "outline": outline(lecture),
        "part": number,
        "order": order,
        "skipped": lecture.skipped,
    }


class PrivatePictures(JupyterHandler, AllowListFileHandler):
    """Voila would give the pictures in and under its folder to anyone."""

    get = authenticated(AllowListFileHandler.get)


class LectureHandler(VoilaHandler):
    """`find` reads the lecture afresh at each request, so that a reload shows the lecturer's edits."""

    def initialize(self, find: Callable[..., Lecture], config: Config) -> None:
        super().initialize(
            config=config,
            template_paths=collect_template_paths(["voila", "nbconvert"], "present"),
            voila_configuration=VoilaConfiguration(config=config, template="present"),
        )
        self.find = find
        self.browser_left = False

    @property
    def contents_manager(self) -> FileContentsManager:
        """Each part has its own, since a lecture's notebooks need not share a folder."""
        return FileContentsManager(root_dir=str(self.folder))

    def on_connection_close(self) -> None:
        self.browser_left = True

    @authenticated
    async def get(self, *address: str) -> None:
        _ = self.xsrf_token  # this sets the cookie, without which the page may not end its kernel
        try:
            lecture = self.find(*address)
        except (ValueError, OSError) as error:
            self.log.error("%s", error)
            self.refuse(400, f"{error}\n\nMend that, and reload this page.")
            return
        part = self.get_argument("part", "0" if len(lecture.parts) == 1 else None)
        if part is None:
            player = template("tools/lecture/player")
            self.finish(player.render(lecture=lecture, outline=outline(lecture)))
        elif part.isdecimal() and int(part) < len(lecture.parts):
            await self.run_part(lecture, int(part))
        else:
            self.refuse(404, "The lecture has no such part.")

    def refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(message)

    async def run_part(self, lecture: Lecture, number: int) -> None:
        path = lecture.parts[number].path
        self.folder = path.parent
        self.voila_configuration.prelaunch_hook = partial(prepare, lecture, number)
        kernel = None
        async for html in self.get_generator(path.name):
            kernel = kernel or KERNEL_ID.search(html)
            if not self.browser_left:
                self.write(html)
                self.flush()
        # A page that has loaded ends its own kernel. One that was left half-way cannot.
        if kernel and self.browser_left and kernel[1] in self.kernel_manager:
            await ensure_async(self.kernel_manager.shutdown_kernel(kernel[1]))
