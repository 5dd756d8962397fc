"""The numbers in the lessons' prose are the numbers that the kit gives."""

import re

import nbformat
import numpy as np
import pytest
from every_panel import open_panel

import qlib
from qlib import explore, metrics, quantify
from qlib.data.bundled import NOTEBOOKS
from qlib.experiments import bennett

# For each "Try it" block of a lesson, in order: the settings that its questions lead to, then any
# numbers in its answers that are plain arithmetic or landmarks, and not readings of the panel.
TRIED = {
    "00": [(["prevalence=0.03", "prevalence=1"], "6 14")],
    "01": [
        (["prevalence=0.9", "prevalence=0.1", "prevalence=0", "prevalence=1"], ""),
        (["N=1000", "P=200, N=200, prevalence=0.9", "prevalence=0.9"], "0 1"),
        (["threshold=0.2", "threshold=0.2, prevalence=0.8"], "0.2"),
    ],
    "02": [
        (["prevalence=0", "N=1000", "sample=1", "sample=2"], ""),
        (["tpr=0.55, fpr=0.45"], "0.10"),
        (["P=20", "P=10", "P=10, task='acq'"], "0 63%"),
    ],
    "03": [(["reveal=True", "reveal=True, ks=True"], ""), (["clip=False"], "100%")],
    "04": [
        (["P=10, N=1000", "P=200", "learner='NB'"], ""),
        (["prevalence=0.04, labels=1500", "labels=1200, batches=12"], ""),
    ],
    "05": [
        (["repeats=3"], "99%"),
        (["words=4", "words=100", "words=100, task='corn'"], "1% 4"),
        (["words=40", "repeats=2", "repeats=4", "repeats=8"], ""),
    ],
    "06": [
        (["reveal=True", "reveal=True, task='corn'"], "50% 60"),
        (["words='all'"], ""),
        ([], "50% 10 100"),
    ],
    "07": [
        (["method='gaussian'", "method='gaussian', task='acq'", "task='subjectivity'", "task='rye'"], "0")
    ],
    "08": [
        (["prevalence=0.1", "prevalence=0.9"], "01"),
        (["step=1", "step=20", "step=20, raw=True"], "99.99%"),
        (["feed_back=True", "feed_back=True, sample=1"], "90% 9 1 01"),
    ],
    "09": [
        (["P=10"], ""),
        (["P=10", "P=200"], ""),
        (["size=3200", "size=3200, P=200"], "180"),
        (["changed=0.6", "changed=0.6, topic='money-fx'"], ""),
    ],
    "10": [(["window=1600", "labels=400", "labels=400, topic='crude'"], ""), ([], "30")],
}


def cells(lesson):
    return nbformat.read(next(NOTEBOOKS.glob(f"{lesson}-*.ipynb")), 4).cells


def prose(lesson):
    return " ".join(" ".join(c.source for c in cells(lesson) if c.cell_type == "markdown").split())


def numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*%?", text))


@pytest.mark.parametrize("lesson", [f"{number:02}" for number in range(11)])
def test_folded_answers_quote_their_panel(lesson):
    blocks, call = [], None
    for cell in cells(lesson):
        if cell.source.startswith("explore."):
            call = cell.source.removeprefix("explore.")
        elif cell.source.startswith("### Try it"):
            blocks.append((call, cell.source))
    for (call, block), (settings, landmarks) in zip(blocks, TRIED[lesson], strict=True):
        shown = " ".join(open_panel(f"{call}.set({setting})").sentence for setting in ["", *settings])
        asked = re.sub("<details>.*?</details>", "", re.sub(r"\*\*\d\.\*\*", "", block), flags=re.S)
        answered = " ".join(re.findall("<details>.*?</details>", block, re.S))
        assert numbers(answered) - numbers(f"{shown} {asked} {landmarks}") == set(), shown


def test_claims_about_counting():
    assert "94% of the stories. It flags 32" in explore.first_look().set(prevalence=0.03).sentence
    scores, labels = qlib.train(qlib.load_task("acq"), 100, 100).batch(0.5)
    false_alarms, misses = np.sum(scores[~labels] > 0), np.sum(scores[labels] <= 0)
    assert f"Its {false_alarms} false alarms made up for some of its {misses} misses" in prose("00")
    few = qlib.train(qlib.load_task("subjectivity"), 20, 100)
    fit = quantify.adjusted_count(few.batch(0.8).scores, *few[:2])
    assert fit.tpr == 3 / 20
    assert f"with four it would say {quantify.adjust(fit.flagged, 4 / 20, fit.fpr):.0%}" in prose("02")
    assert qlib.train(qlib.load_task("acq"), 10, 500).positives.max() < 0  # "all to the left of 0"


def test_the_tables_worked_by_hand():
    q, y = np.repeat([0.99, 0.01], 5), [1, 1, 1, 1, 0, 0, 0, 0, 0, 1]
    assert f"so MSE is {metrics.mse(q, y):.3f}" in prose("06")
    assert f"and MSE is {metrics.mse(np.repeat([0.8, 0.2], 5), y):.3f}" in prose("06")
    jumpy, high = (metrics.normalized_cross_entropy(0.05, e, 400).mean() for e in ([0.01, 0.09], 0.09))
    assert f"| 0 | 4 | {jumpy:.3f} |" in prose("04") and f"| +4 | 4 | {high:.3f} |" in prose("04")
    assert f"or {quantify.shift_prior([0.8], 0.5, 0.1)[0]:.0%}." in prose("08")
    rows = re.findall(r"\| −?[\d.]+ \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \| (\d+%)", prose("09"))
    assert len(rows) == 5
    for tpr, fpr, flagged, estimate in rows:
        assert 100 * quantify.adjust(float(flagged), float(tpr), float(fpr)) == pytest.approx(
            int(estimate[:-1]), abs=0.51
        )


def test_our_column_beside_bennetts():
    (raw, new), topics = bennett.topic_table(["raw", "sigmoid"]).values(), qlib.reuters_topics()
    rows = {
        "topics whose MSE fell": f"{np.sum(new.mse < raw.mse)} of 90",
        "macro F1": f"{raw.f1.mean():.2f} → {new.f1.mean():.2f}",
        "micro F1": f"{raw.micro_f1:.2f} → {new.micro_f1:.2f}",
    }
    for i in map(topics.index, ["earn", "acq"]):
        rows[f"{topics[i]}: MSE"] = f"{raw.mse[i]:.3f} → {new.mse[i]:.3f}"
        rows[f"{topics[i]}: F1"] = f"{raw.f1[i]:.3f} → {new.f1[i]:.3f}"
    for name, ours in rows.items():
        assert f"| {name} | {ours} |" in prose("06")
    sizes = raw.training_positives
    hurt = sizes[raw.f1 - new.f1 > 0.2]
    assert np.mean((hurt >= 10) & (hurt <= 100)) > 0.9  # "nearly all the large falls"
    assert f"the {np.sum((sizes >= 10) & (sizes < 100))} topics with 10 to 99" in prose("07")


def test_feature_selection_on_corn():
    panel = explore.calibrators("corn")
    before, after = (re.search(r"F1 (\d\.\d+)", panel.set(words=n).sentence)[1] for n in ("all", 10))
    assert f"goes from {before} to {after}" in prose("07")
