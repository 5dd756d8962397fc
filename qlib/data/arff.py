"""Read word counts in WEKA's ARFF format, and find the tasks of Forman's Table 2 in them."""

import gzip
import re
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

import arff
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer

from qlib._checks.arrays import first_few
from qlib.data.tables.opening import decode
from qlib.data.writing import StrPath

# For each collection: its documents, and the size of each positive class by the paper's class number.
TABLE_2 = {
    "fbis": (2463, {3: 387, 7: 506, 10: 358}),
    "la1": (3204, {0: 354, 1: 555, 3: 943, 5: 738}),
    "la2": (3075, {0: 375, 1: 487, 3: 905, 5: 759}),
    "ohscal": (11162, dict(enumerate([1159, 709, 764, 1001, 864, 1621, 1037, 1297, 1450, 1260]))),
}
_FILE_NAME = re.compile(r"(?:(fbis|la1|la2|ohscal)s?|.*?)(\.wc)?\.(sparse_)?arff(\.gz)?")  # OpenML has "la1s"
_INDEX = re.compile(r"[{,]\s*\d+\s")  # of a cell in a sparse row


def read_arff(path: StrPath) -> tuple[csr_matrix, np.ndarray]:
    """The counts, one row a document, and each document's class name. The file may be gzipped."""
    number, line = 1, ""

    def lines(text: str) -> Iterator[str]:
        nonlocal number, line
        for number, line in enumerate(text.splitlines(), start=1):  # noqa: B007 (an error names them)
            yield line

    try:
        data = Path(path).read_bytes()
        text = decode(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        is_sparse = re.search(r"[\r\n] *\{", text)
        form = arff.LOD_GEN if is_sparse else arff.DENSE_GEN
        table = arff.load(lines(text), encode_nominal=True, return_type=form)
        kinds = [kind for _, kind in table["attributes"]]
        others = [place for place, kind in enumerate(kinds) if kind not in ("NUMERIC", "REAL", "INTEGER")]
        if len(others) != 1 or kinds[others[0]] == "STRING":
            raise ValueError("expected one nominal attribute, the class, and only numeric ones beside it")
        (target,) = others
        rows = [_checked(row if is_sparse else dict(enumerate(row)), line) for row in table["data"]]
        if not rows:
            raise ValueError("there are no rows after @data")
    except (arff.ArffException, ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        cause = re.sub(r",? (at|in) line -?\d+|\.$", "", str(error))
        cure = "The file is cut short or malformed: mend it or fetch it again"
        raise ValueError(f"{path}, line {number}: {cause}. {cure}.") from None
    except OSError as error:
        raise ValueError(f"{path} cannot be opened ({error.strerror}). Check the path.") from None

    # A sparse row omits zeros, and the first class is stored as zero.
    labels = [kinds[target][cells.pop(target, 0)] for cells in rows]
    every_word = {place: 0 for place in range(len(kinds)) if place != target}
    counts = DictVectorizer().fit([every_word]).transform(rows)
    counts.eliminate_zeros()
    parts = counts.data, counts.indices, counts.indptr  # built anew, it has the 32-bit indices that SVMs need
    return csr_matrix(parts, counts.shape), np.array(labels)


def _checked(cells: dict[int, float], line: str) -> dict[int, float]:
    if len(cells) < len(_INDEX.findall(line)):
        raise ValueError("an index is repeated")
    if not all(count is not None and 0 <= count < np.inf for count in cells.values()):
        raise ValueError("a count is missing, negative or not finite")
    return cells


def forman_tasks(folder: StrPath) -> list[tuple[str, csr_matrix, np.ndarray]]:
    """(name, counts, boolean labels) for each task of Table 2 whose collection is in the folder."""
    tasks = []
    for name, path in sorted(_collections(Path(folder).expanduser()).items()):
        counts, labels = read_arff(path)
        documents, wanted = TABLE_2[name]
        classes, sizes = np.unique(labels, return_counts=True)
        # Copies of these files number their classes differently, so the size is what identifies one.
        if len(labels) != documents or any(np.sum(sizes == size) != 1 for size in wanted.values()):
            raise ValueError(
                f"{path} has {len(labels)} documents in classes of {first_few(sizes, 30)}, but Table 2's "
                f"{name} has {documents}, with classes of {list(wanted.values())}. Fetch it again."
            )
        tasks += [(f"{name}-{n}", counts, labels == classes[sizes == size]) for n, size in wanted.items()]
    return tasks


def _collections(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        found = _FILE_NAME.fullmatch(path.name.lower())
        if not found:
            continue
        if not found[1]:
            warnings.warn(f"Not among Forman's collections, so not read: {path.name}.", stacklevel=3)
        elif files.setdefault(found[1], path) != path:
            raise ValueError(f"{files[found[1]]} and {path} are both {found[1]}. Keep one of them.")
    if not files:
        raise ValueError(
            f"{folder} is not a folder that holds any of {', '.join(TABLE_2)} (such as la1.arff or "
            "la1.arff.gz). Check the path, or download them with `qlib fetch forman`."
        )
    return files
