"""For `--python`: put Pyodide, NumPy and the kit's checker into the site, to check exercises there."""

import gzip
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pooch

import qlib

# Each download's name, its SHA-256, and the command that fetches it. NumPy must be built for this Pyodide.
PYODIDE = (
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm pack pyodide@314.0.8",
)
NUMPY = (
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip download numpy==2.6.0 --no-deps --platform pyemscripten_2026_0_wasm32 --python-version 3.14",
)
COPIED = ("pyodide.mjs", "pyodide.asm.mjs", "python_stdlib.zip")
PACKED = ("pyodide.asm.wasm", "pyodide-lock.json")
WORKER_AND_LICENCES = Path(__file__).with_name("worker")


def fetched(name: str, sha256: str, command: str) -> str:
    """Fetched once, into the user's cache. npm and pip know her proxy and her mirror."""

    def download(_: str, target: str, __: object) -> None:
        program, *arguments = command.split()
        launcher = [sys.executable, "-m", "pip"] if program == "pip" else [shutil.which(program)]
        if not launcher[0]:
            raise ValueError("--python needs npm, once, to fetch Pyodide. Install Node.js, which has it.")
        with TemporaryDirectory() as scratch:
            run = subprocess.run([*launcher, *arguments], cwd=scratch, capture_output=True, errors="replace")
            if run.returncode:
                raise ValueError(f"--python needs the network once. `{command}` said:\n{run.stderr[-800:]}")
            shutil.move(Path(scratch, name), target)

    return pooch.retrieve(command, sha256, name, pooch.os_cache("count-and-calibrate"), downloader=download)


def write_python(folder: Path) -> dict[str, int]:
    """Give the size of each file that the worker fetches, so that a page can show its progress."""
    pyodide, numpy = fetched(*PYODIDE), fetched(*NUMPY)
    shutil.copytree(WORKER_AND_LICENCES, folder)
    with tarfile.open(pyodide) as package:
        files = {member.name: package.extractfile(member).read() for member in package}  # type: ignore[union-attr]
    for name in COPIED:
        (folder / name).write_bytes(files[f"package/{name}"])
    for name in PACKED:  # since many hosts would not pack them; and not as .gz, which some hosts unpack
        (folder / f"{name}.gzipped").write_bytes(gzip.compress(files[f"package/{name}"], 6, mtime=0))
    shutil.copyfile(numpy, folder / "numpy.zip")

    # Without qlib's own __init__.py, which only finds the rest of the library.
    package_folder = Path(qlib.__file__).parent
    with zipfile.ZipFile(folder / "checker.zip", "w", zipfile.ZIP_DEFLATED) as checker:
        for path in [*package_folder.glob("exercises/*.py"), *package_folder.glob("practice/**/*.py")]:
            checker.write(path, path.relative_to(package_folder.parent))
    return {path.name: path.stat().st_size for path in folder.glob("*.*zip*")}
