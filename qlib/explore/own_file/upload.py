"""Choose a file, by path or by upload."""

from pathlib import Path

import anywidget
from traitlets import Int, Unicode

from qlib.data.tables import Sheet, read_sheet
from qlib.data.writing import StrPath
from qlib.experiments.busy import slow
from qlib.panels.controls import text

EXAMPLE = "(example)"
MAX_UPLOAD = 9 * 2**20  # checked in the browser: Jupyter's socket drops in silence at 10 MiB


class Upload(anywidget.AnyWidget):
    """`value` counts the files chosen; the latest is `name` with `content`, which is None if too large."""

    _esm = """export default { render({ model, el }) {
      const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
      const button = Object.assign(document.createElement("button"), {
        textContent: model.get("description"), className: "jupyter-widgets jupyter-button widget-upload",
        onclick: () => input.click(),
      });
      input.onchange = async () => {
        const file = input.files[0];
        if (!file) return;
        const fits = file.size <= model.get("limit");
        model.send({ name: file.name, fits }, undefined, fits ? [await file.arrayBuffer()] : []);
        input.value = "";
      };
      el.append(button, input);
    } }"""
    description = Unicode("Upload").tag(sync=True)
    limit = Int(MAX_UPLOAD).tag(sync=True)
    value = Int(0)

    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self.content: bytes | None = None
        self.on_msg(self.receive)

    def receive(self, _: object, message: dict, buffers: list) -> None:
        self.name = message["name"]
        self.content = b"".join(buffers) if message["fits"] else None
        self.value += 1


class FileBox:
    """A box for a path, and an upload button. Each new file is read once."""

    def __init__(self, title: str, path: StrPath, example: Path) -> None:
        self.path = text(title, str(path), live=False, width="330px")
        self.upload = Upload()
        self.example = example
        self._read = slow(keep=1)(lambda source, name, version: read_sheet(source, name))
        self.upload.observe(lambda _: self.path.set_trait("value", self._uploaded), "value")

    @property
    def _uploaded(self) -> str:
        return f"{self.upload.name} (upload {self.upload.value})"

    @property
    def is_example(self) -> bool:
        return self.path.value.strip() == EXAMPLE

    def read(self) -> Sheet:
        typed = self.path.value.strip().strip('"')
        if typed != self._uploaded.strip():
            path = self.example if typed == EXAMPLE else Path(typed).expanduser()
            version = path.stat().st_mtime_ns if path.is_file() else None
            return self._read(path, typed, version)
        if self.upload.content is None:
            raise ValueError(
                f"{self.upload.name} is over the upload limit of {MAX_UPLOAD // 2**20} MB. Drag it into "
                "JupyterLab's file browser, then type its path in the box."
            )
        return self._read(self.upload.content, typed, self.upload.value)
