"""A Jupyter server extension that plays lectures as `qlib present` does. postBuild turns it on."""

from functools import partial
from pathlib import Path
from typing import Any

from qlib.tools.lecture.lists import PLANS, Lecture, course_from, read_lecture
from qlib.tools.lessons import all_lessons


def find_lecture(root: Path, name: str) -> Lecture:
    """A teaching plan, or a list or notebook under the server's folder. A lesson leads on to the others."""
    if name in PLANS:
        return read_lecture(PLANS[name])
    path = (root / name).resolve()
    if not path.is_relative_to(root) or not path.is_file():
        raise ValueError(f"There is no file {name} here. The plans are {', '.join(PLANS)}.")
    if path.suffix == ".toml":
        return read_lecture(path)
    beside = [path.with_name(lesson.name) for lesson in all_lessons()]
    return course_from(path, [lesson for lesson in beside if lesson.is_file()])


def _jupyter_server_extension_points() -> list[dict]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    from jupyter_server.utils import url_path_join
    from voila.configuration import VoilaConfiguration

    from qlib.tools.lecture.pages import LectureHandler, PrivatePictures

    root = Path(server.root_dir).resolve()
    voila = VoilaConfiguration(parent=server)
    lectures = {"find": partial(find_lecture, root), "config": server.config}
    pictures = {"path": str(root), "allowlist": voila.file_allowlist, "denylist": voila.file_denylist}
    # Extensions load in alphabetical order, so these are found before Voila's own.
    handlers = [
        (url_path_join(server.base_url, r"/qlib/present/(.+)"), LectureHandler, lectures),
        (url_path_join(server.base_url, r"/voila/render/(.+\.ipynb)"), LectureHandler, lectures),
        (url_path_join(server.base_url, r"/voila/files/(.*)"), PrivatePictures, pictures),
    ]
    server.web_app.add_handlers(".*$", handlers)
