"""A file button that checks the size in the browser. A larger upload would drop the socket in silence."""

import anywidget
from traitlets import Int, Unicode

MAX_UPLOAD = 9 * 2**20  # Jupyter's socket takes 10 MiB a message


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
    description = Unicode().tag(sync=True)
    limit = Int(MAX_UPLOAD).tag(sync=True)
    value = Int(0)

    def __init__(self, description: str) -> None:
        super().__init__(description=description)
        self.name = ""
        self.content: bytes | None = None
        self.on_msg(self.receive)

    def receive(self, _: object, message: dict, buffers: list) -> None:
        self.name, self.content = message["name"], b"".join(buffers) if message["fits"] else None
        self.value += 1
