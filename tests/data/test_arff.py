import gzip
from pathlib import Path

import numpy as np
import pytest

from qlib.data.arff import forman_tasks, read_arff

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data" / "forman"
OHSCAL = [1159, 709, 764, 1001, 864, 1621, 1037, 1297, 1450, 1260]
HEADER = """% it's a comment
@RELATION 'two words'
@attribute 'a {b}, 5%' numeric
@attribute class {first, 'it\\'s, second'}
@attribute "c" REAL

@data
"""
BODY = "{0 1,2 3}\n{2 1.5, 1 'it\\'s, second'}\n{0 2,1 first,2 0}\n{}\n"


def write_collection(path, sizes):
    names = ",".join(f"c{i}" for i in range(len(sizes)))
    rows = "".join(f"{{0 {i + 1}{f',1 c{i}' * (i > 0)}}}\n" * size for i, size in enumerate(sizes))
    path.write_text(f"@relation r\n@attribute w numeric\n@attribute class {{{names}}}\n@data\n{rows}")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_sparse_rows(tmp_path, pack, encoding, end):
    path = tmp_path / "small.arff"
    path.write_bytes(pack((HEADER + BODY).replace("\n", end).encode(encoding)))
    counts, labels = read_arff(path)
    assert counts.toarray().tolist() == [[1, 3], [0, 1.5], [2, 0], [0, 0]]
    assert labels.tolist() == ["first", "it's, second", "first", "first"]
    assert (counts.nnz, counts.dtype) == (4, np.float64)
    assert counts.indices.dtype == counts.indptr.dtype == np.int32


def test_dense_rows(tmp_path):
    (tmp_path / "dense.arff").write_text(f"{HEADER}2, first, 0\n0,'it\\'s, second',1.5\n")
    counts, labels = read_arff(tmp_path / "dense.arff")
    assert (counts.toarray().tolist(), counts.nnz) == ([[2, 0], [0, 1.5]], 2)
    assert labels.tolist() == ["first", "it's, second"]


@pytest.mark.parametrize(
    "row",
    ["{0 1,2", "{0 1,2}", "{0,1 2,3}", "{3 1}", "{-1 1}", "{0 1,0 2}", "{0 x}", "{0 ?}", "{0 nan}", "{0 -1}"]
    + ["{1 third}", "{1 '}", "1,first", "1,first,2,3", "2,first,0", "{0 1} % a comment"],
)
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "bad.arff").write_text(f"{HEADER}{{0 1}}\n{row}\n{{0 1}}\n")
    with pytest.raises(ValueError, match=r"bad\.arff, line 9: "):
        read_arff(tmp_path / "bad.arff")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: Invalid layout"),
        (HEADER.encode(), "line 7: there are no rows"),
        (b"<html>", "line 1: Invalid layout"),
        (b"@relation r\n@attribute a string\n@data", "line 3: expected one nominal"),
        (b"@relation r\n@attribute a numeric\n@data\n1", "line 3: expected one nominal"),
        (gzip.compress((HEADER + BODY).encode())[:-6], r"line \d+: .*cut short"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    (tmp_path / "bad.arff").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.arff, {message}"):
        read_arff(tmp_path / "bad.arff")


def test_tasks_are_picked_by_size(tmp_path):
    write_collection(tmp_path / "OHSCAL.wc.arff", OHSCAL[::-1])
    write_collection(tmp_path / "la1s.wc.arff", [555, 341, 273, 943, 738, 354])
    write_collection(tmp_path / "iris.arff", [1, 1])
    with pytest.warns(UserWarning, match="iris.arff"):
        tasks = forman_tasks(tmp_path)
    names = ["la1-0", "la1-1", "la1-3", "la1-5"] + [f"ohscal-{i}" for i in range(10)]
    assert [name for name, _, _ in tasks] == names
    assert [labels.sum() for _, _, labels in tasks] == [354, 555, 943, 738, *OHSCAL]
    _, counts, labels = tasks[0]
    assert set(counts[labels].data) == {6}


@pytest.mark.parametrize("sizes", [[*OHSCAL, 1], [1158, 710, *OHSCAL[2:]]])
def test_sizes_must_match_the_paper(tmp_path, sizes):
    write_collection(tmp_path / "ohscal.arff", sizes)
    with pytest.raises(ValueError, match=r"ohscal\.arff has .*Table 2"):
        forman_tasks(tmp_path)


def test_folder_errors(tmp_path):
    with pytest.raises(ValueError, match="cannot be opened"):
        read_arff(tmp_path / "absent.arff")
    for folder in (tmp_path, tmp_path / "absent"):
        with pytest.raises(ValueError, match="qlib fetch forman"):
            forman_tasks(folder)
    (tmp_path / "la1.arff.gz").touch()
    (tmp_path / "la1s.wc.arff").touch()
    with pytest.raises(ValueError, match="both la1"):
        forman_tasks(tmp_path)


@pytest.mark.skipif(not SHARED.is_dir(), reason="Forman's collections are not in ../shared/data/forman")
def test_the_real_collections():
    tasks = {name: (counts.shape, labels.sum()) for name, counts, labels in forman_tasks(SHARED)}
    assert list(tasks)[:4] == ["fbis-3", "fbis-7", "fbis-10", "la1-0"]
    assert tasks["fbis-10"] == ((2463, 2000), 358)
    assert tasks["la1-1"] == ((3204, 31472), 555)  # the class whose rows omit their label
    assert tasks["la2-5"] == ((3075, 31472), 759)
