"""Files that could give the panel a confident wrong number. It gives the right one, or asks."""

import numpy as np
import pytest
from numpy.random import default_rng

import qlib
from qlib import explore
from qlib.data.bundled import DATA
from qlib.data.tables import read_sheet
from qlib.data.writing import csv_bytes

SEEDS = range(10)


@pytest.fixture(scope="module")
def panel():
    return explore.your_file()


def upload(box, rows):
    box.upload.receive(None, {"name": "mine.csv", "fits": True}, [csv_bytes(rows)])


def alone(panel, rows, **choices):
    with panel.paused():
        panel.choices.forget()
        panel.new.path.value = "(example)"
        upload(panel.known, rows)
    panel.refresh()
    return panel.set(**choices) if choices else panel


def judge(rng, truth, tpr=0.9, fpr=0.15):
    return (rng.random(len(truth)) < np.where(truth, tpr, fpr)).astype(int)


def first_labels(truth, count):
    return [int(label) if row < count else "" for row, label in enumerate(truth)]


def holds(row, share):
    return row.low <= share <= row.high


@pytest.mark.parametrize("random", ["not sure", "yes"])
def test_rows_that_the_judge_left_unscored_stay(panel, random):
    held = 0
    for rng in map(default_rng, SEEDS):
        truth = rng.random(800) < 0.6
        verdicts = np.where(~truth & (rng.random(800) < 0.5), "", judge(rng, truth).astype(str))
        rows = [("judge", "human", "id"), *zip(verdicts, first_labels(truth, 200), range(800), strict=True)]
        (whole,) = alone(panel, rows, random=random).rows
        assert whole.documents == 600 and whole.high - whole.low < 0.2
        held += holds(whole, 0.6)
    assert held >= 8


def test_a_verdict_that_no_labelled_row_has_may_be_anything(panel):
    rng = default_rng(0)
    truth = rng.random(600) < 0.5
    said = np.where(judge(rng, truth), rng.choice(["pass", "Pass.", "PASS"], 600), "fail")
    rows = [("judge", "human"), *zip(said, first_labels(truth, 200), strict=True)]
    (without,) = alone(panel, rows, random="yes").rows
    (whole,) = alone(panel, rows + [("error", "")] * 100, random="yes").rows
    assert holds(without, 0.5) and "100 rows with a missing or unfamiliar" in " ".join(panel.cautions)
    assert (whole.low, whole.high) == pytest.approx((0.8 * without.low, 0.8 * without.high + 0.2), abs=0.01)


def test_three_raters_who_agree_are_one_draw(panel):
    rng = default_rng(0)
    truth = rng.random(300) < 0.4
    items = list(zip(range(300), judge(rng, truth), first_labels(truth, 60), strict=True))
    header = ("id", "judge", "human", "rater")
    (once,) = alone(panel, [header, *((*item, "") for item in items)]).rows
    rated = [(*item, f"rater {n}") for item in items[:60] for n in (1, 2, 3)]
    (thrice,) = alone(panel, [header, *rated, *((*item, "") for item in items[60:])]).rows
    assert (panel.values["text"], panel.values["cluster"]) == ("judge", "id")
    assert holds(thrice, 0.4) and thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.1)
    (not_random,) = panel.set(random="no").rows
    assert not_random.high - not_random.low > thrice.high - thrice.low
    (unclustered,) = panel.set(cluster="(none)", random="yes").rows
    assert unclustered.high - unclustered.low < 0.8 * (once.high - once.low)


def two_systems(seed):
    """Both find the same prompts hard. The judge favours the worse system."""
    rng = default_rng(seed)
    ease = rng.random(500)
    rows = [("id", "prompt", "system", "judge", "human")]
    for system, share, fpr in [("gpt-4o", 0.6, 0.05), ("model-7b", 0.4, 0.7)]:
        truth = ease < share
        cells = zip(judge(rng, truth, fpr=fpr), first_labels(truth, 150), strict=True)
        rows += [(n, f"What became of order {n}?", system, *pair) for n, pair in enumerate(cells)]
    return rows


def test_two_systems_are_compared_on_the_prompts_that_they_share(panel):
    assert "any of 'prompt', 'judge'" in alone(panel, two_systems(0)).error
    _, better, worse = panel.set(text="judge").rows
    assert holds(better, 0.6) and holds(worse, 0.4) and worse.raw_count > better.raw_count
    assert worse.change_low < -0.2 < worse.change_high < 0
    assert "model-7b differs from gpt-4o by −" in panel.sentence and "period" not in panel.sentence
    unpaired = panel.set(cluster="(none)").rows[2]
    assert worse.change_high - worse.change_low < unpaired.change_high - unpaired.change_low

    sheet = read_sheet(csv_bytes(two_systems(0)))
    table = sheet.table("judge", "human", group="system", cluster="id")
    counter = qlib.Quantifier("precomputed").fit(table.texts, table.labels, table.groups, table.clusters)
    (a, a_ids), (b, b_ids) = table.unlabelled_in("gpt-4o"), table.unlabelled_in("model-7b")
    change = counter.difference(a, b, groups=("gpt-4o", "model-7b"), clusters=(a_ids, b_ids))
    assert change == pytest.approx(worse[-3:])


def flat_months(seed):
    rng = default_rng(seed)
    rows = [("date", "judge", "human")]
    for month in range(24):
        truth = rng.random(120) < 0.3
        cells = zip(judge(rng, truth), first_labels(truth, 30), strict=True)
        rows += [(f"{2023 + month // 12}-{1 + month % 12:02}-15", *pair) for pair in cells]
    return rows


@pytest.mark.slow
def test_flat_months_seldom_show_a_change(panel):
    alarms = [any(row.has_changed for row in alone(panel, flat_months(seed)).rows) for seed in range(20)]
    assert "23 comparisons" in panel.sentence and sum(alarms) <= 1


@pytest.mark.parametrize(
    ("header", "cells", "asks"),
    [
        ("text,judge,human", "{text},{a},{some}", "Read. It could be any of 'text', 'judge'"),
        ("text,topic,ground_truth", "{text},{a},{some}", "Label. It could be any of 'topic', 'ground_truth'"),
        ("text,x_sentiment,x_gold", "{text},{some},", "Label. It could be any of 'x_sentiment', 'x_gold'"),
        ("Why,Any other comment,label", "{text},no,{some}", "any of 'Why', 'Any other comment'"),
        ("user_id,item_id,judge,human", "{user},{item},{a},{some}", "under Item id"),
    ],
)
def test_where_two_columns_fit_the_panel_asks(panel, header, cells, asks):
    rows = [header] + [
        cells.format(text=f"answer {n} here", a=n % 2, some=n % 2 if n < 50 else "", user=n % 30, item=n // 2)
        for n in range(100)
    ]
    assert asks in alone(panel, [row.split(",") for row in rows]).error and panel.rows == []


def test_there_is_no_result_until_her_own_files_make_sense_together():
    known = qlib.read_table(DATA / "example-labelled.csv")
    labelled = [("text", "topic", "label"), *zip(known.texts, "ab" * 200, known.labels, strict=True)]
    to_count = [row[:2] for row in labelled]
    panel = explore.your_file()
    upload(panel.known, labelled)
    assert "give the file to count" in panel.error and panel.rows == []
    upload(panel.reset().new, to_count)
    assert "give your labelled file" in panel.error and panel.rows == []
    upload(panel.known, to_count)
    upload(panel.new, labelled)
    assert "swapped" in panel.error and panel.rows == []
    upload(panel.known, labelled)
    upload(panel.new, to_count)
    assert holds(panel.rows[0], 0.35)


def test_a_probability_too_small_for_two_digits_of_exponent_is_read(panel):
    rng = default_rng(0)
    truth = rng.random(400) < 0.3
    scores = np.where(judge(rng, truth), rng.uniform(0.6, 1, 400), rng.uniform(1, 9, 400) * 1e-149)
    rows = [("probability", "human"), *zip(scores, first_labels(truth, 150), strict=True)]
    assert holds(alone(panel, rows).rows[0], 0.3) and panel.cautions == []
