"""Lesson 10's panel, on files as a learner would bring them."""

import csv
import json

import numpy as np
import pytest
from lesson_tools import drawn, written
from spreadsheet import fill_in, rows_of, write

import qlib
from qlib import explore, quantify
from qlib.data.bundled import DATA
from qlib.data.writing import csv_bytes
from qlib.quantifier.wording import signed_points

LABELLED, TO_COUNT = DATA / "example-labelled.csv", DATA / "example-unlabelled.csv"
KNOWN = qlib.read_table(LABELLED)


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
    panel = explore.your_file(known, new).set(group="group", positive=label)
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
    with pytest.raises(ValueError, match=f"no results.*{cause}"):
        panel.save(tmp_path / "out.csv")
    assert panel.set(labelled=str(labelled(tmp_path))).error == ""


def test_a_file_changed_on_disk_is_read_again(tmp_path):
    panel = explore.your_file(labelled(tmp_path), TO_COUNT)
    labelled(tmp_path, rows=40)
    panel.refresh()
    assert panel.rows[0].labelled == 40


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
    assert f"from 300 labelled rows, {KNOWN.labels[:300].count('late')} of" in panel.sentence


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
    change = quantifier.difference(new.texts[120:240], new.texts[240:360], 1 - 0.025 / 3)
    assert panel.rows[3][-3:] == pytest.approx(change)
    assert [row.has_changed for row in panel.rows[2:]] == [False, True, True]
    assert "chance: 2025-03 (+" in panel.sentence and "2025-04 (−" in panel.sentence
    assert "400 labelled rows, 140 of them" in panel.sentence
    assert quantifier.explain(new.texts, [day[:7] for day in new.groups])[:40] in panel.sentence


def test_the_picture_shows_the_rows(tmp_path):
    panel = explore.your_file(write(tmp_path / "a.csv", judged())).set(sampling="random")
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
    panel = explore.your_file(write(tmp_path / "a.csv", rows)).set(sampling="random")
    assert (panel.error, panel.cautions) == ("", [])
    chosen = [panel.values[name] for name in ("text", "label", "positive", "unlabelled", "group")]
    assert chosen == ["judge", "human", ("1",), "(same file)", "month"]
    assert [row.group for row in panel.rows] == ["(all)", "Dec-23", "Jan-24", "Feb-24"]
    assert all(row.low < share < row.high for row, share in zip(panel.rows[1:], (0.2, 0.2, 0.6), strict=True))
    assert [row.has_changed for row in panel.rows[2:]] == [False, True]

    flags, labels = np.array([(row[2] == spell(True), row[3] == 1) for row in rows[1001:2001]]).T
    expected = quantify.prediction_powered(flags[100:], flags[:100][labels[:100]], flags[:100][~labels[:100]])
    january = panel.rows[2]
    assert january.estimate == pytest.approx(expected.prevalence, abs=0.01)
    assert (january.documents, january.raw_count) == (1000, pytest.approx(flags.mean()))
    assert (january.labelled, january.labels_alone) == (100, labels[:100].mean())
    assert panel.set(positive="0", low_scores=spell(True) == "0,9").rows[2].estimate == pytest.approx(
        1 - january.estimate
    )


@pytest.mark.parametrize("skipped", ["NA", 999])
def test_she_is_asked_what_a_third_value_means(skipped, tmp_path):
    rows = [[skipped if cell == "" else cell for cell in row] for row in judged()]
    panel = explore.your_file(write(tmp_path / "a.csv", rows)).set(positive=1)
    assert f"'{str(skipped).lower()}' (2,700), '0' (" in panel.error and panel.rows == []
    assert "must be one" in panel.set(positive=[0, 1], no_label=skipped).error
    clean = explore.your_file(write(tmp_path / "b.csv", judged()))
    assert panel.set(positive=1).rows[0] == clean.rows[0]


@pytest.mark.parametrize("judge_says", [("cost", "food"), (1, 0)])
def test_several_values_can_count_as_one(judge_says, tmp_path):
    header, *rows = judged(spell=lambda flag: judge_says[not flag])
    names = {1: ["cost", "food#cost", "csot"], 0: ["food", "noise", "food"], "": [""] * 3}
    rows = [(*row[:3], names[row[3]][n % 3]) for n, row in enumerate(rows)]
    panel = explore.your_file(write(tmp_path / "a.csv", [header, *rows]))
    assert "choose every value that counts" in panel.error
    whole = panel.set(positive=names[1], no_label="(none)", sampling="random").rows[0]
    as_two = explore.your_file(write(tmp_path / "b.csv", judged())).set(sampling="random")
    assert whole[:6] == as_two.rows[0][:6]


def test_with_nothing_said_the_three_answers_stand_side_by_side(tmp_path):
    panel = explore.your_file(write(tmp_path / "a.csv", judged()))
    unsaid, shown = (
        panel.rows[0],
        {way: drawn(panel, way)[0, 0] for way in ("random", "by class", "by score")},
    )
    assert "narrows the interval" in panel.sentence and "sampling=" not in panel.sentence
    for way, share in shown.items():
        said = panel.set(sampling=way).rows[0]
        assert said.estimate == share and said.high - said.low <= unsaid.high - unsaid.low


def test_a_random_sample_with_no_groups_of_its_own_is_told_so(tmp_path):
    rows = judged()
    known = [("when", *rows[0][2:]), *(row[1:] for row in rows[1:] if row[3] != "")]
    new = write(tmp_path / "b.csv", [row[:3] for row in rows])
    panel = explore.your_file(write(tmp_path / "a.csv", known), new).set(sampling="random")
    assert any("Their groups" in note for note in panel.cautions)
    assert panel.set(labelled_group="when").rows[1].labelled == 100 and panel.cautions == []


def test_from_no_labels_to_an_answer_without_being_asked(tmp_path):
    _, *rows = judged(labelled=1000)
    bare = [("id", "when", "judge"), *((n, *row[1:3]) for n, row in enumerate(rows))]
    panel, sent = explore.your_file(write(tmp_path / "a.csv", bare)), []
    assert "Let the kit pick" in panel.error
    panel.image.send = lambda about, buffers: (
        sent.append(tmp_path / about["name"]) or sent[0].write_bytes(*buffers)
    )
    panel.set(group="when").footer.children[-1].click()
    assert "top 300 rows" in panel.note.value and "19 points wide" in panel.note.value

    returned = fill_in(sent[0], [row[3] for row in rows])
    panel = explore.your_file(returned)
    assert (panel.values["sampling"], panel.values["group"], panel.error) == ("random", "when", "")
    assert [(row.documents, row.labelled) for row in panel.rows[1:]] == [(1000, 100)] * 3
    assert panel.set(group="(none)").values["sampling"] == "not said" and "grouped by" in panel.cautions[0]
    assert explore.your_file(returned, tmp_path / "a.csv").values["sampling"] == "not said"

    header, *filled = rows_of(returned)
    next(row for row in filled if row[0])[1] = ""
    panel = explore.your_file(write(tmp_path / "b.csv", [header, *filled]))
    assert panel.values["sampling"] == "not said" and "drawn by chance but not labelled" in panel.cautions[0]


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
    assert "choose every value that counts" in panel.error and "under Read" in panel.set(positive="ill").error
    assert "measurements in 'pulse', 'weight'" in panel.set(text="(all numbers)").sentence
    whole = panel.set(text=column).rows[0]
    assert whole.low < 0.15 < whole.high
    assert any("Low scores count" in caution for caution in panel.cautions) == (column == "weight")
    whole = panel.set(low_scores=column == "weight").rows[0]
    assert whole.low < 0.15 < whole.high < 0.3 and panel.cautions == []


@pytest.mark.parametrize(
    ("cell", "words"), [("high", "line 3 has 'high'"), ("1,250", "thousands"), ("NA", "line 3")]
)
def test_a_cell_that_is_no_number_is_named(cell, words, tmp_path):
    rows = measured(0.4, 100, 0)
    rows[2] = (1, cell, *rows[2][2:])
    panel = explore.your_file(
        write(tmp_path / "a.csv", rows), write(tmp_path / "b.csv", measured(0.4, 50, 1))
    ).set(text="(all numbers)", positive="ill")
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
    hers = {"text": "reply", "label": "checked", "positive": ("late",), "group": "shop", "sampling": "random"}
    panel.set(**hers, new_text="text")
    upload(panel.known, revision(10)[:1] + [["bad"] * 9])  # a broken file in between loses nothing
    upload(panel.known, revision(150))
    upload(panel.new, revision(150))
    assert panel.error == "" and (hers | {"new_text": "text"}).items() <= panel.values.items()
    upload(panel.new, [("body",), *zip(KNOWN.texts, strict=True)])
    upload(panel.known, [("body", "class"), *zip(KNOWN.texts, KNOWN.labels, strict=True)])
    assert [panel.values[name] for name in ("text", "label", "sampling")] == ["body", "class", "not said"]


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
    panel = explore.your_file(write(tmp_path / "a.csv", rows), TO_COUNT).set(
        positive="a", sampling="by class"
    )
    assert panel.rows[0][3:5] == (0, 1) and not any(row.has_changed for row in panel.rows)
    assert "no better than chance" in " ".join(panel.cautions) and "[" not in " ".join(panel.cautions)


def test_the_saved_csv_starts_with_its_released_columns_and_carries_every_doubt(tmp_path):
    rows = [*judged(), ("late", "Feb-24", "error", ""), ("Total", "", "", "")]
    panel = explore.your_file(write(tmp_path / "a.csv", rows)).set(sampling="by class")
    panel.save(tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[0].startswith(
        "label,group,documents,estimate,low,high,raw_count,poor_fit,labelled,labels_alone,"
        "change,change_low,change_high,method,"
    )
    saved = list(csv.DictReader(lines))
    assert len(panel.cautions) >= 1 and [row["compared_with"] for row in saved] == [
        "Dec-23",
        "",
        "Dec-23",
        "Jan-24",
    ]
    assert all(caution in row["doubts"] for caution in panel.cautions for row in saved)
    assert saved[0]["how"] in panel.sentence and saved[1]["change"] == ""


def test_a_results_file_of_an_earlier_release_opens(tmp_path):
    (tmp_path / "old.csv").write_text(
        "label,group,documents,estimate,low,high,raw_count,poor_fit,labelled,labels_alone,change,change_low,"
        "change_high,method\nlate,(all),480,0.25,0.18,0.32,0.26,False,400,0.35,,,,NS\n"
        "late,2025-01,120,0.09,0.01,0.21,0.13,False,0,,,,,NS\n",
        encoding="utf-8-sig",
    )
    explore.your_file().save(tmp_path / "new.csv")
    old, new = (qlib.data.tables.read_sheet(tmp_path / name) for name in ("old.csv", "new.csv"))
    assert old.columns == new.columns[:14] and old.cells("estimate") == ["0.25", "0.09"]


def test_rows_that_lack_a_measurement_could_be_anything(tmp_path):
    header, *rows = [row[:3] for row in measured(0.15, 800, 1)]
    new = write(tmp_path / "b.csv", [header, *rows, *((800 + n, "", 60) for n in range(200))])
    panel = explore.your_file(write(tmp_path / "a.csv", measured(0.4, 400, 0)), new)
    whole = panel.set(text="(all numbers)", positive="ill").rows[0]
    assert whole.documents == 1000 and whole.low < 0.12 and whole.high > 0.32
    assert "200 rows with a missing value" in panel.cautions[0]


@pytest.mark.parametrize("read", ["text", "score", "judge"])
def test_a_random_sample_with_none_of_a_rare_class_still_gives_an_interval(read, tmp_path):
    rows = [(n, text, n / 1000, int(n > 390)) for n, text in enumerate(KNOWN.texts)]
    mine = write(tmp_path / "a.csv", [("id", "text", "score", "judge"), *rows])
    returned = fill_in(qlib.draw_sample(mine, 100, seed=0), [0] * 400)
    (whole,) = explore.your_file(returned).set(text=read).rows
    assert whole.low == 0 and 0.01 < whole.high < 0.05 and qlib.read_table(returned).sampling == "random"


def test_a_random_sample_with_no_yes_still_counts_yes(tmp_path):
    rows = ["yes,", "no,no", "no,", "no,"] * 50
    (tmp_path / "mine.csv").write_text("\n".join(["judge,label", "yes,no", *rows]))
    panel = explore.your_file(tmp_path / "mine.csv").set(sampling="random")
    assert panel.values["positive"] == ("yes",) and panel.rows[0].estimate == 0 < panel.rows[0].high < 0.1


def test_an_empty_list_of_labels_is_asked_about_and_a_group_called_all_is_not_the_total(tmp_path):
    kinds = [(["cost"], "(all)"), (["food"], "b"), ([], "b"), ([], "b")]
    rows = [json.dumps({"judge": len(label), "label": label, "group": group}) for label, group in kinds]
    (tmp_path / "mine.jsonl").write_text("\n".join(rows * 50))
    panel = explore.your_file(tmp_path / "mine.jsonl")
    assert "'[]' (100)" in panel.error
    panel.set(positive="cost", no_label=[], sampling="random")
    assert [row.estimate for row in panel.rows] == pytest.approx([0.25, 0, 1])


def test_an_end_that_leaves_out_zero_is_not_shown_as_zero():
    assert list(map(signed_points, [-0.0035, 0, 0.071])) == ["−0.4", "+0", "+7"]
