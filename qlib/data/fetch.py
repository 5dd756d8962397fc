"""Download Forman's four collections from OpenML."""

import hashlib
import json
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from tqdm import tqdm

from qlib.data.writing import whole_or_nothing

OPENML = "https://www.openml.org"
DATA_SETS = {"fbis": 389, "la1": 396, "la2": 393, "ohscal": 399}
TIMEOUT = 30  # seconds of silence


def cache_folder() -> Path:
    """Where the collections go by default."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base) / "count-and-calibrate" / "forman"


def fetch_forman(folder: Path | None = None, server: str = OPENML) -> Path:
    """Download whichever collections the folder lacks, or holds damaged, and return the folder."""
    folder = cache_folder() if folder is None else Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for name, number in DATA_SETS.items():
        path = folder / f"{name}.arff"
        try:
            url, checksum = _describe(f"{server.rstrip('/')}/api/v1/json/data/{number}")
            if not path.is_file() or _md5(path) != checksum:
                _download(url, checksum, path)
        except (OSError, HTTPException) as error:
            raise OSError(
                f"Could not download {name} from {server} into {folder} ({error}). If you are offline, "
                "connect and try again: finished files are kept."
            ) from error
    return folder


def _describe(address: str) -> tuple[str, str]:
    """A data set's download address and checksum."""
    with urlopen(address, timeout=TIMEOUT) as response:
        try:
            description = json.load(response)["data_set_description"]
            if description["url"].startswith(("https://", "http://")):
                return description["url"], description["md5_checksum"].lower()
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
    raise ValueError(
        f"{address} did not describe a data set. Does this network need a login? Try again later."
    )


def _download(url: str, checksum: str, path: Path) -> None:
    with whole_or_nothing(path) as scratch:
        with (
            urlopen(url, timeout=TIMEOUT) as response,
            scratch.open("wb") as file,
            tqdm(desc=path.name, total=response.length, unit="B", unit_scale=True) as progress,
        ):
            while chunk := response.read(1 << 16):
                progress.update(file.write(chunk))
        if _md5(scratch) != checksum:
            raise ValueError(f"{path.name} arrived cut short or damaged: its checksum is wrong. Try again.")


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
