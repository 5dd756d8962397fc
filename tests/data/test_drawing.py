"""`draw_sample`, and what the readers make of the file that comes back."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare
from spreadsheet import fill_in, rows_of, write

import qlib
from qlib.data.drawing import marked_copy
from qlib.data.tables import read_sheet

TRUTH = np.arange(300) % 3 == 0


@pytest.fixture
def mine(tmp_path):
    rows = [(n, f"2025-0{1 + (n >= 100)}-{1 + n % 28:02}", f"message number {n}") for n in range(300)]
    return write(tmp_path / "mine.csv", [("id", "date", "text"), *rows])


def test_the_copy_has_every_row_with_the_drawn_ones_on_top(mine, capsys):
    before = mine.read_bytes()
    first, second = qlib.draw_sample(mine, 100), qlib.draw_sample(mine, 100)
    header, *rows = rows_of(first)
    assert header == ["drawn by chance v1", "your label", "id", "date", "text"]
    assert [row[0] for row in rows] == ["one of 100 from 300 rows"] * 100 + [""] * 200
    assert sorted(row[2:] for row in rows) == sorted(rows_of(mine)[1:])
    assert mine.read_bytes() == before and first.read_bytes() != second.read_bytes()
    assert "about 19 points wide" in capsys.readouterr().out  # Wilson's, for 50 in 100


def test_every_row_has_the_same_chance(mine):
    sheet = read_sheet(mine)
    copies = (marked_copy(sheet, 60, None, "month", seed).content.decode() for seed in range(100))
    drawn = Counter(line.split(",")[2] for copy in copies for line in copy.splitlines()[1:61])
    assert len(drawn) == 300 and chisquare(list(drawn.values())).pvalue > 0.01


@pytest.mark.parametrize("group", [None, "date"])
def test_a_sorted_file_is_known_as_random_and_she_can_draw_more(mine, group):
    first = fill_in(qlib.draw_sample(mine, 20, group, seed=0), TRUTH)
    table = qlib.read_table(first, group=group)
    assert set(table.groups or []) == ({"2025-01", "2025-02"} if group else set())
    assert table.sampling == "random" and len(table.labels) == (40 if group else 20)

    more = qlib.draw_sample(first, 15, seed=0)
    rows = rows_of(more)[1:]
    assert [bool(row[1]) for row in rows if row[0]] == [False] * (len(table.labels) * 3 // 4) + [True] * len(
        table.labels
    )
    again = qlib.read_table(fill_in(more, TRUTH), group=group)
    assert again.sampling == "random" and set(table.texts) < set(again.texts)
    if group:
        assert Counter(day[:7] for day in again.groups) == {"2025-01": 35, "2025-02": 35}


def skip(rows):
    rows[0][1] = ""


def add_a_label(rows):
    rows[-1][1] = "1"


SPOILT = {
    "1 row drawn by chance but not labelled": skip,
    "1 row labelled but not drawn": add_a_label,
    "Rows were added or removed": lambda rows: rows.pop(0),
    "added or removed since": lambda rows: rows.append(["", "", "300", "2025-03-01", "one more message"]),
}


@pytest.mark.parametrize("note", SPOILT)
def test_a_spoilt_draw_is_not_called_random(mine, note):
    copy = fill_in(qlib.draw_sample(mine, 30, seed=0), TRUTH)
    header, *rows = rows_of(copy)
    rows.sort(reverse=True)
    SPOILT[note](rows)
    with pytest.warns(UserWarning, match=note):
        assert qlib.read_table(write(copy, [header, *rows])).sampling is None


def test_equal_draws_from_unequal_groups_are_no_sample_of_the_whole(mine):
    copy = fill_in(qlib.draw_sample(mine, 20, "date", seed=0), TRUTH)
    with pytest.warns(UserWarning, match="grouped by 'date'"):
        assert qlib.read_table(copy).sampling is None
    with pytest.raises(ValueError, match="other rows or groups"):
        qlib.draw_sample(copy, 5, group="text")


@pytest.mark.parametrize(("label", "column"), [("", "human"), ("yes", "your label")])
def test_labels_that_she_picked_herself_stay_out_of_the_sample(tmp_path, label, column):
    rows = [(n, f"message number {n}", label * (n < 9)) for n in range(300)]
    copy = qlib.draw_sample(write(tmp_path / "a.csv", [("id", "text", "human"), *rows]), 30, seed=0)
    assert rows_of(copy)[0][1] == column and sum(row.count("yes") for row in rows_of(copy)) == 9 * bool(label)
    assert qlib.read_table(fill_in(copy, TRUTH)).sampling == "random"


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("text;score\n=1+1;-0,5\n@me;-1e-3\n")
    copy = qlib.draw_sample(qlib.draw_sample(tmp_path / "a.csv", 1), 1)
    sheet = read_sheet(copy)
    assert set(zip(sheet.cells("text"), sheet.cells("score"), strict=True)) == {
        ("'=1+1", "-0,5"),
        ("'@me", "-1e-3"),
    }
    assert sheet.separator == ";"
    with pytest.raises(ValueError, match="drawn already"):
        qlib.draw_sample(copy, 1)


@pytest.mark.parametrize("size", [0, -3, 0.1, "many"])
def test_a_bad_size_is_refused(mine, size):
    with pytest.raises(ValueError, match="whole number"):
        qlib.draw_sample(mine, size)


def test_marks_of_format_1_are_read_and_a_later_format_is_named():
    stored = "drawn by chance v1,label,text\none of 2 from 3 rows,a,x y\n,,y z\none of 2 from 3 rows,b,z x\n"
    assert read_sheet(stored.encode()).table("text", "label").sampling == "random"
    with pytest.raises(ValueError, match="later release"):
        read_sheet(stored.replace("v1", "v2").encode()).table("text", "label")
