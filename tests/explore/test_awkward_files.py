"""Files that could give the panel a confident wrong number. It gives the right one, or asks."""

import re

import numpy as np
import pytest
from benchmarks import trends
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


@pytest.mark.parametrize("sampling", ["not said", "random"])
def test_rows_that_the_judge_left_unscored_stay(panel, sampling):
    held = 0
    for rng in map(default_rng, SEEDS):
        truth = rng.random(800) < 0.6
        verdicts = np.where(~truth & (rng.random(800) < 0.5), "", judge(rng, truth).astype(str))
        rows = [("judge", "human", "id"), *zip(verdicts, first_labels(truth, 200), range(800), strict=True)]
        (whole,) = alone(panel, rows, sampling=sampling).rows
        assert whole.documents == 800 and whole.high - whole.low < 0.3
        held += holds(whole, 0.6)
    assert held >= 8


def test_a_verdict_that_no_labelled_row_has_may_be_anything(panel):
    rng = default_rng(0)
    truth = rng.random(600) < 0.5
    said = np.where(judge(rng, truth), rng.choice(["pass", "Pass.", "PASS"], 600), "fail")
    rows = [("judge", "human"), *zip(said, first_labels(truth, 200), strict=True)]
    (without,) = alone(panel, rows, sampling="random").rows
    (whole,) = alone(panel, rows + [("error", "")] * 100, sampling="random").rows
    assert holds(without, 0.5) and "could be anything" in panel.sentence
    assert whole.low < 6 / 7 * without.low + 0.01 and whole.high > 6 / 7 * without.high + 1 / 7 - 0.01


def test_three_raters_who_agree_are_one_draw(panel):
    rng = default_rng(0)
    truth = rng.random(300) < 0.4
    items = list(zip(range(300), judge(rng, truth), first_labels(truth, 60), strict=True))
    header = ("id", "judge", "human", "rater")
    (once,) = alone(panel, [header, *((*item, "") for item in items)], sampling="random").rows
    rated = [(*item, f"rater {n}") for item in items[:60] for n in (1, 2, 3)]
    alone(panel, [header, *rated, *((*item, "") for item in items[60:])], sampling="random")
    assert "under Item id" in panel.error and "'id'" in panel.error and panel.rows == []
    (thrice,) = panel.set(cluster="id").rows
    assert holds(thrice, 0.4) and thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.1)
    (unclustered,) = panel.set(cluster="(none)", sampling="random").rows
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
    assert "repeat: 'id', 'prompt'" in alone(panel, two_systems(0)).error
    _, better, worse = panel.set(cluster="id", sampling="random").rows
    assert holds(better, 0.6) and holds(worse, 0.4) and worse.raw_count > better.raw_count
    assert worse.change_low < -0.2 < worse.change_high < 0
    assert "model-7b differs from gpt-4o by −" in panel.sentence and "period" not in panel.sentence
    unpaired = panel.set(cluster="(none)").rows[2]
    assert worse.change_high - worse.change_low < unpaired.change_high - unpaired.change_low

    sheet = read_sheet(csv_bytes(two_systems(0)))
    table = sheet.table("judge", "human", group="system", cluster="id")
    counter = qlib.Quantifier("precomputed").fit(
        table.texts, table.labels, table.groups, table.clusters, "random"
    )
    (a, a_ids), (b, b_ids) = table.unlabelled_in("gpt-4o"), table.unlabelled_in("model-7b")
    change = counter.difference(a, b, groups=("gpt-4o", "model-7b"), clusters=(a_ids, b_ids))
    assert change == pytest.approx(worse[-3:])


def test_a_rise_leads_the_sentence(panel):
    whole = alone(panel, trends.months(np.linspace(0.29, 0.74, 18), 0), sampling="random").rows[0]
    assert panel.sentence.startswith("From 2024-01 to 2025-06 the trend is +")
    tally = trends.tally_of(trends.months(np.linspace(0.29, 0.74, 18), 0), "random")
    assert whole[-3:] == pytest.approx(trends.find_changes(tally, tally.by_group(), True)["(all)"][:3])
    assert 0.3 < whole.change_low < 0.45 < whole.change_high < 0.6


def test_missing_months_do_not_bend_the_trend(panel):
    """A steady rise of 5 points a month, in a file that lacks June to November."""
    rows = [("date", "judge", "human")]
    for month in (1, 2, 3, 4, 5, 12):
        rows += [
            (f"2025-{month:02}-15", int(n < 10 + 5 * month), int(n < 10 + 5 * month)) for n in range(100)
        ]
    assert alone(panel, rows, sampling="random").rows[0].change == pytest.approx(0.55, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "course", ["a rise from 29% to 74%", "a step from 35% to 55%, midway", "flat at 35%"]
)
def test_a_change_is_found_and_flat_months_seldom_show_one(course):
    found = trends.files_that_show_it(trends.COURSES[course], "random", range(20))
    assert found <= 1 if "flat" in course else found >= 18


@pytest.mark.slow
def test_the_smallest_change_that_is_named_shows_four_times_in_five(panel):
    alone(panel, trends.months([0.45] * 6, 0), sampling="random")
    size = int(re.search(r"steady change of (\d+) points", panel.sentence)[1]) / 100
    assert 68 <= trends.files_that_show_it(0.45 + np.linspace(-size, size, 6) / 2, "random", range(100)) <= 92


def reviewed(seed):
    """Two months of unequal size. A person checks 30% of the judge's fails, and 10% of its passes."""
    rng = default_rng(seed)
    rows = [("date", "judge", "human")]
    for month, size, share in [("2025-01", 1800, 0.7), ("2025-02", 600, 0.3)]:
        truth = rng.random(size) < share
        said = judge(rng, truth)
        is_checked = rng.random(size) < np.where(said, 0.1, 0.3)
        rows += zip(
            [month] * size, said, np.where(is_checked, truth.astype(int).astype(str), ""), strict=True
        )
    return rows


@pytest.mark.parametrize("sampling", ["not said", "by score"])
def test_reviewing_what_the_judge_failed_still_gives_the_whole_files_share(panel, sampling):
    totals = [alone(panel, reviewed(seed), sampling=sampling).rows[0] for seed in range(5)]
    assert sum(holds(whole, 0.6) and whole.documents == 2400 for whole in totals) >= 4


def test_a_fully_labelled_group_stays_in_the_file(panel):
    whole, *_, march = alone(panel, reviewed(0) + [("2025-03", 1, 1), ("2025-03", 1, 0)] * 50).rows
    assert whole.documents == 2500 and march[:3] == ("2025-03", 100, 0.5)


def test_a_tenth_system_is_compared_too(panel):
    rows = [("system", "judge", "human")]
    for number, rng in enumerate(map(default_rng, range(10))):
        truth = rng.random(200) < (0.7 if number else 0.1)
        rows += zip("abcdefghij"[number] * 200, judge(rng, truth), first_labels(truth, 60), strict=True)
    _, *systems = alone(panel, rows, sampling="random").rows
    assert [row.group for row in systems if row.has_changed] == ["a"] and "9 comparisons" in panel.sentence


def test_a_models_confidence_in_its_own_label_is_not_read_unasked(panel):
    rows = [
        ("label", "score", "human"),
        *((n % 2, 0.5 + n / 200, n % 2 if n < 50 else "") for n in range(100)),
    ]
    assert "any of 'label', 'score'" in alone(panel, rows, label="human").error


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
    assert panel.values["unlabelled"] == "(same file)" and panel.rows[0][1:3] == (400, 0.35)
    upload(panel.reset().new, to_count)
    assert "give your labelled file" in panel.error and panel.rows == []
    upload(panel.known, to_count)
    upload(panel.new, labelled)
    assert "'topic' holds 'a'" in panel.error and panel.rows == []
    upload(panel.known, [row[:1] for row in labelled])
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
