"""Lesson 12's numbers, causes and pictures, and the stored judge behind them."""

import ast
import csv

import numpy as np
import pytest
from lesson_tools import TryIt, cells, drawn, prose, written
from pytest import approx

import qlib
from qlib import explore, load_judge, quantify
from qlib.data.bundled import DATA
from qlib.exercises.lesson12 import labels_worth, real_gain
from qlib.experiments import judging

GOOD, POOR = "review or plot", "yes or no"


def rates(wording, among=True):
    judge = load_judge()
    flagged = judge.log_odds[wording] > 0
    return flagged[among & judge.labels].mean(), flagged[among & ~judge.labels].mean()


def counted(method, wording, labels, old):
    return judging.with_interval(method, *judging.one_study(wording, 0.3, labels, old, 0))


def errors(wording=GOOD, labels=100, old=False):
    return {method: 100 * error for method, error in judging.mean_errors(wording, labels, old).items()}


def test_the_stored_scores_say_how_they_were_made():
    script = ast.parse((DATA / "score_with_judge.py").read_text(encoding="utf-8"))
    constants = {node.targets[0].id: node.value for node in script.body if isinstance(node, ast.Assign)}
    wordings = ast.literal_eval(constants["WORDINGS"])
    judge = load_judge()
    assert judge.model == ast.literal_eval(constants["MODEL"])
    assert len(judge.revision) == 40
    assert judge.prompts == {name: prompt for name, (prompt, _, _) in wordings.items()}
    assert (len(judge.texts), judge.labels.sum()) == (2000, 1000)
    with np.load(DATA / "judge.npz") as file:
        assert file["format"] == 1
        assert file["answers"].tolist() == [answers for _, *answers in wordings.values()]


def test_batches_are_nested_and_have_the_judges_rates():
    many = judging.deal(GOOD, 0.3, 50_000, [0])
    assert judging.deal(GOOD, 0.3, 100, [0]).scores.tolist() == many.scores[:100].tolist()
    assert many.prevalence == approx(0.3, abs=0.01)
    assert [scores.mean() for scores in many.by_class()] == approx(rates(GOOD), abs=0.01)


def test_the_numbers_in_the_prose():
    tpr, fpr = rates(GOOD)
    assert (300 * tpr, 700 * fpr) == approx((284, 102), abs=0.6)
    assert "catches about 284" in prose("12") and "about 102 of the plots" in prose("12")
    assert rates(POOR)[0] < 0.5
    assert f'"opinion" to {counted("CC", GOOD, 400, True)[0]:.0%} of them' in prose("12")
    assert real_gain(0.60, 0.75, 100, 2, 20) == approx(-0.03)
    assert f"which was {judging.LAST_MONTH:.0%} opinion" in prose("12")
    assert round(labels_worth(100, 0.6)) == 156


def test_answers_on_the_wordings():
    block = TryIt("12", 1)
    good, poor = (counted("CC", wording, 400, True)[0] for wording in (GOOD, POOR))
    block.says(1, f"{good:.0%} or {poor:.0%}")
    assert (good, poor) == approx((0.39, 0.13), abs=0.005)  # the prediction
    corrected = [counted("AC", wording, 400, True) for wording in (GOOD, POOR)]
    block.says(
        2,
        "95% intervals: {:.0%} ({:.0%} to {:.0%}) and {:.0%} ({:.0%} to {:.0%})".format(*np.ravel(corrected)),
    )
    assert all(low < 0.3 < high for _, low, high in corrected)
    block.says(
        3,
        "good wording gives {1:.0%} to {2:.0%}".format(*counted("AC", GOOD, 50, True)),
        "poor one {1:.0%} to {2:.0%}".format(*counted("AC", POOR, 50, True)),
    )


def test_each_wording_draws_its_own_line():
    panel = explore.two_wordings()
    for wording in (GOOD, POOR):
        tpr, fpr = rates(wording)
        x, reported = drawn(panel, wording, 0)
        assert reported == approx(fpr + (tpr - fpr) * x, abs=0.025)
        _, read = judging.one_study(wording, 0.3, 400, True, 0)
        measured = [scores.mean() for scores in read.by_class()]
        assert drawn(panel, wording, 1)[1] == approx(quantify.adjust(reported, *measured).clip(0, 1))
        assert f"“{wording}”" in written(panel)


def test_answers_on_the_four_methods():
    block = TryIt("12", 2)
    block.says(
        1,
        "judge is off by {CC:.1f} points, the labels by {labels:.1f}".format(**errors()),
        "Adjusted Count by {AC:.1f} and PPI by {PPI:.1f}".format(**errors()),
    )
    assert errors()["PPI"] == approx(errors(labels=200)["labels"], rel=0.1)
    found = {method: counted(method, GOOD, 100, False) for method in judging.METHODS}
    assert min(found, key=lambda method: found[method][2] - found[method][1]) == "CC"
    assert found["CC"][1] > 0.3

    poor = errors(POOR)
    block.says(2, f"Adjusted Count, now off by {poor['AC']:.1f}", f"PPI is off by {poor['PPI']:.1f}")
    assert poor["AC"] > 2 * poor["labels"]
    assert poor["PPI"] == approx(poor["labels"], rel=0.1)

    old = errors(old=True)
    block.says(3, f"Adjusted Count, which is off by {old['AC']:.1f}", f"PPI is off by {old['PPI']:.1f}")
    assert min(old, key=old.get) == "AC"


def test_ppi_gives_the_poor_judge_about_half_weight():
    studies = [judging.one_study(POOR, 0.3, 100, False, seed) for seed in range(200)]
    found = [quantify.prediction_powered(batch.scores, *read.by_class()) for batch, read in studies]
    assert np.mean([estimate.weight for estimate in found]) == approx(0.47, abs=0.05)
    assert "about level with the labels alone" in prose("12")


def test_the_four_methods_are_drawn_where_they_fall():
    panel = explore.judge_and_labels()
    batch, read = judging.one_study(GOOD, 0.3, 100, False, 0)
    expected = {
        "CC": batch.scores.mean(),
        "labels": read.labels.mean(),
        "AC": quantify.adjusted_count(batch.scores, *read.by_class()).prevalence,
        "PPI": quantify.prediction_powered(batch.scores, *read.by_class()).prevalence,
    }
    for method, estimate in expected.items():
        assert drawn(panel, f"{method} estimate")[0] == approx([estimate])
        assert drawn(panel, f"{method} interval")[0][:2] == approx(counted(method, GOOD, 100, False)[1:])
        assert 100 * drawn(panel, method, 1)[1][1] == approx(errors()[method])
    assert drawn(panel, "truth")[0] == approx([0.3, 0.3])
    assert {"judge alone", "labels alone", "Adjusted Count", "prediction-powered"} <= set(written(panel))


def test_system_bs_plots_are_few_and_the_lesson_says_so():
    judge, says_film = load_judge(), judging.says_film()
    flagged = [judge.log_odds[GOOD][style & ~judge.labels] > 0 for style in (says_film, ~says_film)]
    assert f"dealt from the {len(flagged[0])} stored ones" in prose("12")
    (low, _), (_, high) = (qlib.metrics.wilson_interval(one.sum(), len(one)) for one in flagged)
    assert low > high + 0.05  # "well apart"


def test_answers_on_the_two_systems():
    block = TryIt("12", 3)
    alike = judging.b_minus_a(0.2, 400, False, 0)
    block.says(1, f"right winner, by {-100 * alike['CC'][0]:.0f} points")
    shrunk = alike["CC"][0]
    tpr, fpr = rates(GOOD, ~judging.says_film())
    assert shrunk / (tpr - fpr) == approx(-0.1, abs=0.015)

    styled = judging.b_minus_a(0.2, 400, True, 0)
    block.says(2, f"says A, by {100 * styled['CC'][0]:.0f} points", f"makes that {100 * styled['AC'][0]:.0f}")
    assert styled["CC"][1] > 0 and styled["AC"][1] > 0
    assert styled["labels"][2] < 0 and styled["PPI"][2] < 0
    assert rates(GOOD, judging.says_film())[1] > 2 * rates(GOOD, ~judging.says_film())[1]
    (panel,) = block.panels(2)
    assert [drawn(panel, f"{m} estimate")[0][0] for m in styled] == approx(
        [row[0] for row in styled.values()]
    )
    assert "Judge alone: +10, A is better" in panel.sentence

    block.says(3)
    _, low, high = judging.b_minus_a(0.2, 200, True, 0)["PPI"]
    assert low < 0 < high


@pytest.mark.parametrize("sample", [2, 63])  # the two of the first hundred that reach furthest left
def test_a_wide_interval_for_the_difference_stays_on_the_axis(sample):
    panel = explore.two_systems().set(share_of_b=0.1, labels=100, sample=sample)
    lowest = min(low for _, low, _ in judging.b_minus_a(0.1, 100, False, sample).values())
    assert panel.screen.axes[0].get_xlim()[0] < lowest < -0.42


@pytest.mark.slow
def test_only_labels_from_both_systems_survive_a_style():
    studies = [judging.b_minus_a(0.2, 400, True, seed) for seed in range(60)]
    held = {m: np.mean([study[m][1] <= -0.1 <= study[m][2] for study in studies]) for m in judging.METHODS}
    assert held["CC"] == held["AC"] == 0
    assert min(held["labels"], held["PPI"]) >= 0.88


@pytest.mark.slow
def test_with_200_labels_a_system_ppi_usually_finds_the_winner():
    highs = np.array([judging.b_minus_a(0.2, 200, True, seed)["PPI"][2] for seed in range(100)])
    assert np.mean(highs < 0) == approx(4 / 5, abs=0.05)


def test_the_file_panel_agrees_with_the_five_lines_once_it_reads_the_judge(tmp_path):
    judge = load_judge()
    verdicts = (judge.log_odds[GOOD][:600] > 0).astype(int)
    labels = judge.labels[:150]
    human = [*labels.astype(int), *[""] * 450]
    path = tmp_path / "mine.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip(judge.texts[:600], verdicts, human, strict=True)
        csv.writer(file).writerows([("text", "judge", "human"), *rows])

    panel = explore.your_file(path).set(text="judge", sampling="random")
    read, unread = verdicts[:150], verdicts[150:]
    expected = quantify.prediction_powered(unread, read[labels], read[~labels]).prevalence
    assert panel.rows[0].estimate == approx(expected, abs=0.002)
    assert "the verdicts in 'judge'" in panel.sentence


def five_lines(path, positive="opinion"):
    (source,) = [cell.source for cell in cells("12") if "read_table(path" in cell.source]
    namespace = {"qlib": qlib, "path": path}
    exec(source.replace("opinion", positive), namespace)
    return namespace


def test_the_five_lines_find_the_better_system_where_the_judge_does_not():
    found = five_lines(DATA / "example-judged.csv")
    assert found["low"] < -0.1 < found["high"] < 0
    assert found["b"].count("opinion") > found["a"].count("opinion")
    in_the_panel = (
        explore.your_file(DATA / "example-judged.csv")
        .set(positive="opinion", cluster="prompt", sampling="random")
        .rows[-1]
    )
    assert in_the_panel.change == approx(found["change"])


def test_the_five_lines_pair_the_prompts_of_a_file_of_her_own(tmp_path):
    rng = np.random.default_rng(0)
    good_a = rng.random(1000) < 0.5
    good_b = good_a | (rng.random(1000) < 0.1)  # B mends a tenth of A's failures
    fooled = rng.random(1000) < 0.2

    def width(prompts_of_b):
        rows = ["prompt;system;judge;human"]
        for system, prompts, good in [("A", range(1000), good_a), ("B", prompts_of_b, good_b)]:
            judge, human = np.where(good | fooled, "Pass", "Fail"), np.where(good, "pass", "fail")
            human[300:] = ""
            rows += [f"{p};{system};{j};{h}" for p, j, h in zip(prompts, judge, human, strict=True)]
        (tmp_path / "mine.csv").write_text("\n".join(rows))
        found = five_lines(tmp_path / "mine.csv", "pass")
        assert found["low"] < 0.05 < found["high"]
        return found["high"] - found["low"]

    assert width(range(1000)) < 0.7 * width(range(1000, 2000))


def test_ppi_is_worth_as_many_labels_as_the_exercise_says():
    many = judging.deal(GOOD, 0.3, 50_000, [0])
    worth = labels_worth(100, np.corrcoef(many.scores, many.labels)[0, 1])
    assert errors()["PPI"] == approx(errors(labels=round(worth))["labels"], rel=0.15)
