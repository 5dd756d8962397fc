"""Lesson 05's words and pictures, against the maths."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest
from lesson_tools import TryIt, drawn, prose, written
from pytest import approx
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import qlib
import qlib.exercises  # defines them all
from qlib import explore
from qlib.experiments import bennett
from qlib.explore.plots.word_evidence import Word, story_so_far, weighted_words
from qlib.panels.style import NEGATIVE, POSITIVE
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS

EARN = qlib.load_task("earn")
RUBBERMAID, HILLSDOWN = 7838, 8521


@pytest.fixture(scope="module")
def model():
    return qlib.NaiveBayes(EARN.counts[EARN.train], EARN.labels[EARN.train])


def column(stem):
    return EARN.vocabulary.tolist().index(stem)


def sureness(log_odds, labels):
    """The share that it is 99% sure of, and among those the mistakes that it expects and makes."""
    p = expit(log_odds)
    sure = (p > 0.99) | (p < 0.01)
    return sure.mean(), np.minimum(p, 1 - p)[sure].sum(), np.sum((p > 0.5)[sure] != labels[sure])


def after(name, words):
    odds = bennett.log_odds_after(qlib.load_task(name), words)
    return sureness(odds.test, odds.test_labels)


def repeated(words, repeats):
    task = qlib.synthetic_task(0.4, length=40, size=6000, vocabulary=100)
    odds = bennett.log_odds_after(task, words)
    assert bennett.fit_naive_bayes(task).prior == 0
    return repeats * odds.test, odds.test_labels


def test_the_opening_bet():
    odds = bennett.log_odds(EARN)
    share, expected, made = sureness(odds.test, odds.test_labels)
    sure = round(share * len(odds.test))
    question = QUESTIONS["sure-and-wrong"]
    assert f"sure of {sure:,} test" in question["ask"] and np.exp(-expected) > 0.5
    assert all(f"{made} mistakes" in reason for _, reason in question["choices"])
    assert question["choices"][question["right"] - 1][0] == f"About {round(made, -1)}"
    assert f"right on {1 - made / sure:.0%}" in question["choices"][-1][1]


def test_it_is_wrong_a_hundred_times_as_often_as_it_thinks_and_most_stories_are_short():
    odds = bennett.log_odds(EARN)
    _, expected, made = sureness(odds.test, odds.test_labels)
    assert made > 100 * expected and "over a hundred times as often" in prose("05")
    assert f"{np.mean(odds.test_lengths < 100):.0%} have fewer than 100 words" in prose("05")


def test_the_exercises_worked_examples():
    table = np.array([4, 3, 2, 1]) / 10, np.array([1, 1, 2, 6]) / 10
    assert f"gives {EXERCISES['log_odds'].solution(np.array([2, 0, 0, 1]), *table, 0.5):.2f}." in prose("05")
    assert f"the answer is {EXERCISES['posterior'].solution(-1000, -1002):.3f}" in prose("05")


def test_with_balanced_classes_only_the_scale_is_wrong():
    odds = bennett.log_odds(qlib.load_task("subjectivity"))
    fit = qlib.calibrate.sigmoid(odds.train, odds.train_labels)
    assert abs(fit.B / fit.A) < 1 and fit.A > -0.6


def test_the_offset_is_wrong_for_the_commonest_topic_too_though_less_so():
    middles = []
    for name in ("earn", "corn"):
        odds = bennett.log_odds(qlib.load_task(name))
        fit = qlib.calibrate.sigmoid(odds.train, odds.train_labels)
        middles.append(-fit.B / fit.A)
    assert np.log(99) < middles[0] < middles[1] / 5
    assert "So is their offset, especially for rare topics" in prose("05")


def test_the_sums_by_hand():
    assert f"| log-odds | 0 | {np.log(99):.1f} | {np.log(1e6):.1f} |" in prose("05")
    assert f"on {EARN.train.sum():,} stories and test on {np.sum(~EARN.train):,} later" in prose("05")
    corn = bennett.log_odds(qlib.load_task("corn")).train_labels
    against = round(np.sum(~corn) / corn.sum())
    assert f"| 4 to {against} | {4 / (4 + against):.0%} |" in prose("05")
    assert f"| {4**4} to {against} | {256 / (256 + against):.0%} |" in prose("05")
    for phrase in [f"at −{np.log(against):.1f}", f"= +{np.log(4):.1f}", f"weighs +{4 * np.log(4):.1f}"]:
        assert phrase in prose("05")
    assert f"it is {EXERCISES['chance_of_disease'].solution(0.01, 10, [7, 7, 3, 7]):.3f}" in prose("05")


def test_reading_a_story(model):
    block = TryIt("05", 1)
    first, second = model.log_odds(EARN.counts[[RUBBERMAID, HILLSDOWN]])
    money = [column("dlr"), column("mln")]
    assert EARN.counts[[RUBBERMAID]].toarray()[0, money].tolist() == [4, 4]
    supplied = 4 * model.evidence[money].sum()
    block.says(1, f"supply {supplied:+.1f} of the final {first:+.1f}")
    block.says(2, "over 99.9999%")
    assert expit(second) > 0.999999 and qlib.load_task("acq").labels[HILLSDOWN] and not EARN.labels[HILLSDOWN]
    opening, aside = EARN.stories[HILLSDOWN].split("In 1986")
    weights = [
        sum(w.weight or 0 for w in weighted_words(EARN, model.evidence, part)) for part in (opening, aside)
    ]
    assert weights[0] < 0 < weights[1]

    unread, read = block.panels(1)
    assert drawn(unread, "read")[1] == approx([model.prior])
    assert drawn(read, "read")[1][-1] == approx(first)
    assert written(read)["earn: over 99.9999%"] == POSITIVE
    assert drawn(block.panels(2)[0], "read")[1][-1] == approx(second)


def test_every_story_adds_up_to_its_log_odds_and_the_wrong_ones_are_marked(model):
    for name, row in explore.read_a_story().controls["story"].options:
        words = weighted_words(EARN, model.evidence, EARN.stories[row])
        total = model.prior + sum(word.weight or 0 for word in words)
        assert total == approx(model.log_odds(EARN.counts[[row]])[0])
        assert name.startswith("sure and wrong") == (abs(expit(total) - EARN.labels[row]) > 0.99)


def test_the_story_appears_word_by_word_as_text_and_not_by_colour_alone():
    words = [Word("<b>", 1.23), Word("the", None), Word("oil", -2.0), Word("end", None)]
    shown = [unescape(re.sub("<.*?>", "", story_so_far(words, read))) for read in range(3)]
    assert shown == ["…", "<b>+1.2 the …", "<b>+1.2 the oil−2.0 end"]
    html = story_so_far(words, 2)
    assert html.index(f"solid {POSITIVE}") < html.index("&lt;b&gt;") < html.index(f"dotted {NEGATIVE}")
    assert "&lt;RBD&gt;" in explore.read_a_story().image.html


def test_typed_sentences(model):
    block = TryIt("05", "word_pushes")
    stems = EARN.split_words(explore.word_pushes().values["sentence"])
    weights = model.evidence[[column(stem) for stem in stems]]
    block.says(1, f"from {model.prior + weights.sum():+.1f} to {model.prior + 3 * weights.sum():+.1f}")
    (panel,) = block.panels(1)
    assert drawn(panel, "net")[0] == approx([0, weights[0]])
    assert drawn(panel, "read")[1] == approx(np.cumsum([model.prior, *weights, *weights, *weights]))


def test_a_word_with_an_accent_is_one_word():
    assert explore.word_pushes().set(sentence="héllo profit").sentence.endswith("ignored: héllo.")


def test_every_story_ends_where_the_slider_does():
    panel = explore.read_a_story().set(share=1.0)
    for _, row in panel.controls["story"].options[::7]:
        assert re.match(r"After (\d+) of the \1 words", panel.set(story=row).sentence)


def test_longer_means_surer():
    block = TryIt("05", "saturation")
    assert after("earn", 3)[0] < 0.5 < after("earn", 4)[0]
    block.says(1, "After just 4 words")
    _, expected, made = after("earn", 100)
    block.says(2, f"expects {expected:.1f} mistakes", f"makes {made}")
    assert after("earn", 1)[1] == approx(after("earn", 1)[2], abs=1)

    (panel,) = block.panels(2)
    assert f"expects {expected:.1f} mistakes among them, and it makes {made}." in panel.sentence
    odds = bennett.log_odds_after(EARN, 5)
    for name, side in [("positives", odds.test_labels), ("negatives", ~odds.test_labels)]:
        x, y = drawn(panel, name, 0)
        at_five = y[(x == 5) & np.isfinite(y)]
        assert len(at_five) >= 10 and np.isin(at_five, odds.test[side]).all()


def test_repeated_words():
    block = TryIt("05", "repeated_words")
    _, expected, made = sureness(*repeated(40, 1))
    block.says(1, f"expects {expected:.1f} mistakes and makes {made}")
    _, expected, made = sureness(*repeated(5, 4))
    block.says(2, f"expects {expected:.1f} mistakes and makes {made}")
    fits = [LogisticRegression(C=1e6).fit(x[:, None], y) for x, y in (repeated(5, k) for k in (2, 4, 8))]
    assert [fit.coef_.item() for fit in fits] == approx([1 / 2, 1 / 4, 1 / 8], rel=0.03)
    block.says(3)

    stated, real = drawn(explore.repeated_words(), "reliability")
    assert real == approx(stated, abs=0.1)
    stated, real = drawn(block.panels(2)[0], "reliability")
    assert np.polyfit(stated, real, 1)[0] < 0.8


def without_dependence(task):
    """Each class's words, dealt out among its stories at random. Every story keeps its length."""
    rng = np.random.default_rng(0)
    entries = task.counts.tocoo()
    stories = np.repeat(entries.row, entries.data.astype(int))
    words = np.repeat(entries.col, entries.data.astype(int))
    for in_class in (task.labels[stories], ~task.labels[stories]):
        words[in_class] = rng.permutation(words[in_class])
    return replace(task, counts=csr_matrix((np.ones(len(words)), (stories, words)), entries.shape))


@pytest.mark.parametrize("name", ["earn", "corn"])
def test_with_independent_words_real_news_has_the_right_scale_and_offset(name):
    real = qlib.load_task(name)
    dealt = without_dependence(real)
    common = np.ravel(real.counts.sum(axis=0)) > 500
    weights = [bennett.fit_naive_bayes(task).evidence[common] for task in (real, dealt)]
    assert np.median(abs(weights[0] - weights[1])) < 0.15
    odds = bennett.log_odds(dealt)
    assert sureness(odds.test, odds.test_labels)[2] <= 2
    # Whole stories now leave too few mistakes to fit a curve to, so read five words of each.
    shortened = [bennett.log_odds_after(task, 5) for task in (real, dealt)]
    dependent, independent = (qlib.calibrate.sigmoid(one.train, one.train_labels) for one in shortened)
    assert -dependent.A < 0.6 and -dependent.B / dependent.A > 1.5
    assert -independent.A > 0.8 and abs(independent.B / independent.A) < 0.5


def test_for_corn_the_offset_is_wrong_because_the_prior_is_drowned():
    task = qlib.load_task("corn")
    odds = bennett.log_odds(task)
    group = np.digitize(odds.test, [0, 4.6, 20, 60])
    shares = [odds.test_labels[group == number].mean() for number in range(1, 5)]
    assert shares == sorted(shares) and shares[2] < 0.5 < shares[3]
    # Shrinking the weights but not the prior, with no other shift, does as well as the whole sigmoid.
    fit = qlib.calibrate.sigmoid(odds.train, odds.train_labels)
    prior = bennett.fit_naive_bayes(task).prior
    prior_kept = expit(prior - fit.A * (odds.test - prior))
    errors = [qlib.metrics.mse(p, odds.test_labels) for p in (prior_kept, fit(odds.test))]
    assert errors[0] == approx(errors[1], rel=0.05)


def test_net_and_profit_go_together_among_earnings_reports():
    task = qlib.load_task("earn")
    net, profit = (task.counts[task.labels][:, column(stem)].toarray() > 0 for stem in ("net", "profit"))
    assert 1.75 < profit[net].mean() / profit[~net].mean() < 2
