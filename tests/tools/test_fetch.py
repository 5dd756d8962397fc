import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from qlib.data.arff import TABLE_2, forman_tasks
from qlib.tools.fetch import fetch_forman

IDS = {389: "fbis", 396: "la1", 393: "la2", 399: "ohscal"}


def collection(name):
    documents, wanted = TABLE_2[name]
    rows = [f"1,c{number}" for number, size in wanted.items() for _ in range(size)]
    rows += ["1,rest"] * (documents - len(rows))
    classes = ",".join(f"c{number}" for number in wanted)
    return "\n".join(
        ["@relation r", "@attribute w numeric", f"@attribute class {{rest,{classes}}}", "@data", *rows]
    ).encode()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(autouse=True)
def scratch_cache(monkeypatch, tmp_path):
    """No environment variable moves the cache on every system."""
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / project)


@pytest.fixture
def server():
    """A stand-in for OpenML, whose `pages` a test may change."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if self.path in server.pages else 404)
            self.send_header("Content-Length", str(lengths.get(self.path) or len(server.pages[self.path])))
            self.end_headers()
            self.wfile.write(server.pages.get(self.path, b""))

        def log_message(self, *args):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.pages, server.asked = f"http://127.0.0.1:{server.server_port}", {}, []
    lengths = {}  # fixed now, so that a shortened page looks like a dropped connection
    for number, name in IDS.items():
        content = server.pages[f"/files/{name}"] = collection(name)
        lengths[f"/files/{name}"] = len(content)
        about = {"url": f"{server.url}/files/{name}", "md5_checksum": hashlib.md5(content).hexdigest()}
        server.pages[f"/api/v1/json/data/{number}"] = json.dumps({"data_set_description": about}).encode()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_fetches_all_21_tasks_into_the_cache(server, tmp_path, capsys):
    folder = fetch_forman(server=server.url)
    assert folder == tmp_path / "count-and-calibrate" / "forman"
    assert len(forman_tasks(folder)) == 21
    assert capsys.readouterr().err.count("100%") >= 4


def test_downloads_only_what_is_missing_or_wrong(server, tmp_path):
    fetch_forman(tmp_path, server.url)
    (tmp_path / "la1.arff").write_text("damaged")
    (tmp_path / "ohscal.arff").unlink()
    server.asked.clear()
    fetch_forman(tmp_path, server.url)
    assert [path for path in server.asked if path.startswith("/files")] == ["/files/la1", "/files/ohscal"]
    assert (tmp_path / "la1.arff").read_bytes() == collection("la1")


@pytest.mark.parametrize(
    ("page", "content", "message"),
    [
        ("/files/la1", collection("la1").upper(), "la1.arff.*does not match the known hash"),
        ("/files/la1", collection("la1")[:99], "download la1.*Connection broken"),
        ("/files/la1", None, "download la1.*404"),
        ("/api/v1/json/data/396", b"<html>Log in</html>", "download la1.*needs a login"),
        ("/api/v1/json/data/396", b'{"data_set_description": {"url": "la1"}}', "no web address"),
    ],
    ids=["damaged", "dropped", "missing", "login page", "no address"],
)
def test_a_failure_leaves_only_finished_files(server, tmp_path, page, content, message):
    del server.pages[page]
    if content:
        server.pages[page] = content
    with pytest.raises(OSError, match=message):
        fetch_forman(tmp_path, server.url)
    assert [path.name for path in tmp_path.iterdir()] == ["fbis.arff"]


def test_offline(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
    with pytest.raises(OSError, match="Could not download fbis.*offline"):
        fetch_forman(tmp_path, f"http://127.0.0.1:{port}")
    assert list(tmp_path.iterdir()) == []
