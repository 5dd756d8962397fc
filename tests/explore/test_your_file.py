"""Lesson 10's panel, on files as a learner would bring them."""

import csv

import numpy as np
import pytest
from lesson_tools import drawn, written

import qlib
from qlib import explore, quantify
from qlib.data.bundled import DATA
from qlib.data.writing import csv_bytes

LABELLED, TO_COUNT = DATA / "example-labelled.csv", DATA / "example-unlabelled.csv"
KNOWN = qlib.read_table(LABELLED)
ONLY_THE_MIX = "no: only the mix differs"


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def labelled(tmp_path, rename=str, rows=400):
    pairs = zip(KNOWN.texts[:rows], map(rename, KNOWN.labels), strict=False)
    return write(tmp_path / "labelled.csv", [("text", "label"), *pairs])


def test_the_example_intervals_hold_the_true_shares():
    panel = explore.your_file()
    assert (panel.error, panel.cautions) == ("", [])
    truth = {"(all)": 0.25, "2025-01": 0.10, "2025-02": 0.15, "2025-03": 0.55, "2025-04": 0.20}
    assert [row.group for row in panel.rows] == list(truth)
    assert all(row.low < truth[row.group] < row.high < row.low + 0.3 for row in panel.rows)


def test_every_period_and_either_label():
    panel = explore.your_file()
    late = panel.rows[0].estimate
    groups = {period: len(panel.set(period=period).rows) - 1 for period in ("week", "year")}
    assert groups == {"week": 18, "year": 1}
    assert panel.set(positive="other", group="(none)").rows[0].estimate == pytest.approx(1 - late, abs=0.02)
    assert panel.reset().rows[0].estimate == late and len(panel.rows) == 5


@pytest.mark.slow
def test_many_periods():
    panel = explore.your_file().set(period="day")
    assert len(panel.rows) == 1 + 112 and "111 comparisons" in panel.sentence


@pytest.mark.parametrize("label", ["<b>", "$x^$", "=1+1"])
def test_labels_and_groups_stay_text(label, tmp_path):
    known = labelled(tmp_path, lambda old: label if old == "late" else old)
    new = write(tmp_path / "new.csv", [("text", "group"), *((text, label) for text in KNOWN.texts)])
    panel = explore.your_file(known, new)
    assert panel.error == "" and label in panel.sentence
    assert "<b>" not in panel.image.html + panel.table.value
    panel.save(tmp_path / "out.svg")
    panel.save(tmp_path / "out.csv")
    last = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))[-1]
    assert last[:2] == ["'" * label.startswith("=") + label] * 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"text,label\nlate again,a\nstill late,a\n", "one class"),
        (b"text\nno labels in this one\nnor in this one here\n", "holds the labels"),
    ],
)
def test_a_bad_file_is_explained_in_the_panel_and_the_next_one_works(content, cause, tmp_path):
    (tmp_path / "bad.csv").write_bytes(content)
    panel = explore.your_file(LABELLED, TO_COUNT).set(labelled=str(tmp_path / "bad.csv"))
    assert cause in panel.error and cause in panel.image.html and panel.rows == []
    with pytest.raises(ValueError, match="no results"):
        panel.save(tmp_path / "out.csv")
    assert panel.set(labelled=str(labelled(tmp_path))).error == ""


def test_a_file_changed_on_disk_is_read_again(tmp_path):
    panel = explore.your_file(labelled(tmp_path), TO_COUNT)
    labelled(tmp_path, rows=40)
    panel.refresh()
    assert panel.rows[0].labelled == 40
    assert any("too few" in caution for caution in panel.set(random=ONLY_THE_MIX).cautions)


def test_rows_without_a_label_are_reported(tmp_path):
    rows = [("text", "label"), *zip(KNOWN.texts, ["", "", "", *KNOWN.labels[3:]], strict=True)]
    assert any(
        "3 rows" in note for note in explore.your_file(write(tmp_path / "a.csv", rows), TO_COUNT).cautions
    )


def test_unfamiliar_texts_raise_the_poor_fit_warning(tmp_path):
    rows = [("text",), *((f"quarterly zebra newsletter number {n}",) for n in range(300))]
    assert any(
        "Poor fit" in note for note in explore.your_file(LABELLED, write(tmp_path / "a.csv", rows)).cautions
    )


def test_uploads_within_and_over_the_limit(tmp_path):
    panel = explore.your_file(unlabelled=TO_COUNT)
    panel.known.upload.receive(None, {"name": "big.csv", "fits": False}, [])
    assert "9 MB" in panel.error and "path" in panel.error
    content = labelled(tmp_path, str.upper, rows=300).read_bytes()
    panel.known.upload.receive(None, {"name": "mine.csv", "fits": True}, [memoryview(content)])
    assert f"from {KNOWN.labels[:300].count('late')} “late” and" in panel.sentence


def test_regrouping_shows_busy():
    panel, shown = explore.your_file(), []
    panel.image.observe(lambda change: shown.append(change.new), "busy")
    panel.set(period="week")
    assert shown == [True, False]


def upload(box, rows, name="mine.csv"):
    box.upload.receive(None, {"name": name, "fits": True}, [csv_bytes(rows)])


def judged(shares=(0.2, 0.2, 0.6), size=1000, labelled=100, spell=int):
    """A judge's verdict on every row, and a person's on a random few. Its false alarms vary by month."""
    rng = np.random.default_rng(0)
    rows = [("id", "month", "judge", "human")]
    for month, share, fpr in zip(["Dec-23", "Jan-24", "Feb-24"], shares, [0.05, 0.35, 0.05], strict=True):
        truth = rng.permutation(size) < share * size
        verdicts = rng.random(size) < np.where(truth, 0.9, fpr)
        for i, (verdict, label) in enumerate(zip(verdicts, truth, strict=True)):
            rows.append((f"{month}-{i}", month, spell(verdict), int(label) if i < labelled else ""))
    return rows


def test_the_panel_gives_what_the_library_gives():
    panel, new = explore.your_file(), qlib.read_table(DATA / "example-unlabelled.csv", group="date")
    quantifier = qlib.Quantifier(positive="late").fit(KNOWN.texts, KNOWN.labels)
    found = quantifier.by_group(new.texts, [day[:7] for day in new.groups])
    assert {row.group: row[2:5] for row in panel.rows[1:]} == found
    assert panel.rows[3][-3:] == quantifier.difference(new.texts[120:240], new.texts[240:360], 1 - 0.05 / 3)
    assert [row.has_changed for row in panel.rows[2:]] == [False, True, True]
    assert "3 comparisons: 2025-03 (+" in panel.sentence and "2025-04 (−" in panel.sentence
    assert "140 “late” and 260 “other”" in panel.sentence
    assert quantifier.explain(new.texts, [day[:7] for day in new.groups])[:40] in panel.sentence


def test_the_picture_shows_the_rows(tmp_path):
    panel = explore.your_file(write(tmp_path / "a.csv", judged())).set(random="yes")
    for gid, field in [("estimates", "estimate"), ("raw", "raw_count"), ("labels", "labels_alone")]:
        assert drawn(panel, gid)[1].tolist() == [getattr(row, field) for row in panel.rows]
    ends = drawn(panel, "intervals")[1].reshape(-1, 3)[:, :2]
    assert ends.tolist() == [[row.low, row.high] for row in panel.rows]
    assert "■ labels alone" in written(panel)


@pytest.mark.parametrize(
    "spell",
    [int, bool, lambda flag: ["Fail", "pass"][int(flag)], lambda flag: ["0,15", "0,9"][int(flag)]],
    ids=["0 and 1", "booleans", "words", "decimal commas"],
)
def test_one_file_of_verdicts_with_a_random_few_labelled(spell, tmp_path):
    rows = judged(spell=spell)
    panel = explore.your_file(write(tmp_path / "a.csv", rows)).set(random="yes")
    assert (panel.error, panel.cautions) == ("", [])
    chosen = [panel.values[name] for name in ("text", "label", "positive", "unlabelled", "group")]
    assert chosen == ["judge", "human", "1", "(same file)", "month"]
    assert [row.group for row in panel.rows] == ["(all)", "Dec-23", "Jan-24", "Feb-24"]
    assert all(row.low < share < row.high for row, share in zip(panel.rows[1:], (0.2, 0.2, 0.6), strict=True))
    assert [row.has_changed for row in panel.rows[2:]] == [False, True]

    flags, labels = np.array([(row[2] == spell(True), row[3] == 1) for row in rows[1001:2001]]).T
    expected = quantify.prediction_powered(flags[100:], flags[:100][labels[:100]], flags[:100][~labels[:100]])
    january = panel.rows[2]
    assert january.estimate == pytest.approx(expected.prevalence)
    assert (january.documents, january.raw_count) == (900, pytest.approx(flags[100:].mean()))
    assert (january.labelled, january.labels_alone) == (100, labels[:100].mean())
    assert panel.set(positive="0").rows[2].estimate == pytest.approx(1 - expected.prevalence)


def test_na_on_most_rows_means_no_label(tmp_path):
    rows = [["NA" if cell == "" else cell for cell in row] for row in judged()]
    whole = explore.your_file(write(tmp_path / "a.csv", rows)).rows[0]
    assert (whole.documents, whole.labelled) == (2700, 300)


def test_labels_that_contradict_their_group_are_noticed_and_the_cure_is_the_panels(tmp_path):
    panel = explore.your_file(write(tmp_path / "a.csv", judged())).set(random=ONLY_THE_MIX)
    (caution,) = [caution for caution in panel.cautions if "contradict" in caution]
    assert "Jan-24" in caution and "Answer “not sure”" in caution and "method=" not in caution


def test_a_random_sample_with_no_groups_of_its_own_gives_only_the_whole(tmp_path):
    rows = judged()
    known = write(
        tmp_path / "a.csv", [("when", *rows[0][2:]), *(row[1:] for row in rows[1:] if row[3] != "")]
    )
    new = write(tmp_path / "b.csv", [row[:3] for row in rows])
    panel = explore.your_file(known, new).set(random="yes")
    assert panel.rows[0].low < 1 / 3 < panel.rows[0].high
    assert len(panel.rows) == 1 and any("Their groups" in note for note in panel.cautions)
    assert panel.set(labelled_group="when").rows[1].labelled == 100 and panel.cautions == []


def measured(share, size, seed):
    rng = np.random.default_rng(seed)
    ill = rng.permutation(size) < share * size
    pulse, weight = rng.normal(70 + 25 * ill, 10).round(1), rng.normal(80 - 20 * ill, 10).round(1)
    return [
        ("id", "pulse", "weight", "label"),
        *zip(range(size), pulse, weight, np.where(ill, "ill", "well"), strict=True),
    ]


@pytest.mark.parametrize("column", ["(all numbers)", "pulse", "weight"])
def test_a_table_of_numbers_is_read_as_numbers(column, tmp_path):
    known = write(tmp_path / "a.csv", measured(0.4, 400, 0))
    new = write(tmp_path / "b.csv", [row[:3] for row in measured(0.15, 1000, 1)])
    panel = explore.your_file(known, new)
    assert "measurements in 'pulse', 'weight'" in panel.sentence
    whole = panel.set(text=column).rows[0]
    assert whole.low < 0.15 < whole.high < 0.3
    assert any("low values" in caution for caution in panel.cautions) == (column == "weight")


@pytest.mark.parametrize(
    ("cell", "words"), [("high", "line 3 has 'high'"), ("1,250", "thousands"), ("NA", "line 3")]
)
def test_a_cell_that_is_no_number_is_named(cell, words, tmp_path):
    rows = measured(0.4, 100, 0)
    rows[2] = (1, cell, *rows[2][2:])
    panel = explore.your_file(
        write(tmp_path / "a.csv", rows), write(tmp_path / "b.csv", measured(0.4, 50, 1))
    )
    assert words in " ".join([panel.error, *panel.cautions])


@pytest.mark.parametrize("name", ["Ticket ID", "Ticket"])
def test_with_no_column_of_text_she_is_asked(name, tmp_path):
    rows = [(name, "label"), *((f"T-{i}", label) for i, label in enumerate(KNOWN.labels))]
    panel = explore.your_file(write(tmp_path / "a.csv", rows))
    assert "Choose the column" in panel.error and panel.rows == [] and "[" not in panel.error
    panel = explore.your_file(LABELLED, write(tmp_path / "b.csv", rows))
    assert "Choose the column of" in panel.error and "b.csv" in panel.error


def test_a_revised_upload_keeps_her_choices():
    def revision(late):
        labels = ["late"] * late + ["other"] * (200 - late)
        cells = zip(KNOWN.texts, KNOWN.texts[::-1], KNOWN.labels, labels, ["N", "S"] * 100, strict=False)
        return [("text", "reply", "label", "checked", "shop"), *cells]

    panel = explore.your_file()
    upload(panel.known, revision(60))
    upload(panel.new, revision(60))
    hers = {"text": "reply", "label": "checked", "positive": "late", "group": "shop", "random": "yes"}
    panel.set(**hers, new_text="text")
    upload(panel.known, revision(10)[:1] + [["bad"] * 9])  # a broken file in between loses nothing
    upload(panel.known, revision(150))
    upload(panel.new, revision(150))
    assert panel.error == "" and (hers | {"new_text": "text"}).items() <= panel.values.items()
    upload(panel.new, [("body",), *zip(KNOWN.texts, strict=True)])
    upload(panel.known, [("body", "class"), *zip(KNOWN.texts, KNOWN.labels, strict=True)])
    assert [panel.values[name] for name in ("text", "label", "random")] == ["body", "class", "not sure"]


def test_group_names_are_whole_and_go_with_their_file(tmp_path):
    names = ["Customer service North", "Customer service South"]
    rows = [("text", "region"), *zip(KNOWN.texts, names * 200, strict=True)]
    panel = explore.your_file(LABELLED, write(tmp_path / "a.csv", rows))
    assert {"(all)", *names} <= written(panel, 0).keys()
    assert drawn(panel, "estimates")[0].tolist() == [row.estimate for row in panel.rows]
    assert "period" not in panel.sentence
    panel.set(unlabelled=str(TO_COUNT)).set(unlabelled=str(tmp_path / "absent.csv"))
    ticks = [tick.get_text() for tick in panel.screen.axes[0].get_xticklabels()]
    assert "no such file" in panel.error and "2025" not in " ".join(ticks) + panel.table.value


@pytest.mark.parametrize(
    ("groups", "words"),
    [(range(45000, 45400), "day numbers"), ([f"g{i}" for i in range(401)], "limit is 400")],
)
def test_groups_that_cannot_be_used_are_refused(groups, words, tmp_path):
    rows = [("text", "date"), *zip(KNOWN.texts * 2, groups, strict=False)]
    assert words in explore.your_file(LABELLED, write(tmp_path / "a.csv", rows)).error


def test_a_classifier_no_better_than_chance_has_no_interval(tmp_path):
    rows = [("text", "label"), *zip(KNOWN.texts, ["a", "b"] * 200, strict=True)]
    panel = explore.your_file(write(tmp_path / "a.csv", rows), TO_COUNT).set(random=ONLY_THE_MIX)
    assert panel.rows[0][3:5] == (0, 1) and not any(row.has_changed for row in panel.rows)
    assert "no better than chance" in " ".join(panel.cautions) and "[" not in " ".join(panel.cautions)


def test_the_saved_csv_starts_with_its_released_columns_and_carries_every_doubt(tmp_path):
    rows = [*judged(), ("late", "Feb-24", "error", ""), ("Total", "", "", "")]
    panel = explore.your_file(write(tmp_path / "a.csv", rows)).set(random=ONLY_THE_MIX)
    panel.save(tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[0].startswith(
        "label,group,documents,estimate,low,high,raw_count,poor_fit,labelled,labels_alone,"
        "change,change_low,change_high,method,"
    )
    saved = list(csv.DictReader(lines))
    assert len(panel.cautions) >= 3 and [row["compared_with"] for row in saved] == [
        "",
        "",
        "Dec-23",
        "Jan-24",
    ]
    assert all(caution in row["doubts"] for caution in panel.cautions for row in saved)
    assert saved[0]["how"] in panel.sentence and saved[0]["change"] == ""
