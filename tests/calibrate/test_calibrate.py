"""Calibrators, metrics and naive Bayes, against worked examples and other libraries."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.optimize import minimize
from scipy.sparse import coo_array, csc_array, csr_array, csr_matrix
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.naive_bayes import MultinomialNB

from qlib import EstimateWarning, NaiveBayes, calibrate, metrics, posterior, quantify
from qlib._checks.arrays import quietly
from qlib.data.corpora import synthetic_task
from qlib.experiments import bennett

every_method = pytest.mark.parametrize("name", calibrate.METHODS)
GRID = np.linspace(-4, 4, 17)


def sample(seed=0, size=500):
    """Scores whose true probability is expit(score / 2 - 1)."""
    rng = np.random.default_rng(seed)
    labels = rng.random(size) < expit(-1)
    return rng.normal(np.where(labels, 1, -1), 2), labels


class Identity(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        return X.ravel()

    predict = decision_function


@pytest.mark.parametrize("name", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("scale", [1, 300])
def test_against_scikit_learn(name, scale):
    s, y = sample()
    oracle = CalibratedClassifierCV(FrozenEstimator(Identity().fit(s, y)), method=name)
    expected = oracle.fit(scale * s[:, None], y).predict_proba(scale * 3 * GRID[:, None])[:, 1]
    assert calibrate.METHODS[name](scale * s, y)(scale * 3 * GRID) == approx(expected, abs=1e-4)


@pytest.mark.parametrize("bend", [0, 1, -1])
def test_beta_against_betacal(bend):
    betacal = pytest.importorskip("betacal")
    s, y = sample(size=2000)
    y = y | (bend * s < -4) if bend > 0 else y & ~(bend * s < -3)  # a bend turns one slope negative
    oracle = betacal.BetaCalibration(parameters="abm").fit(expit(s)[:, None], y.astype(int))
    assert (min(oracle.calibrator_.map_[:2]) == 0) == bool(bend)
    assert calibrate.beta(s, y)(GRID) == approx(oracle.predict(expit(GRID)), abs=2e-3)


@pytest.mark.parametrize("name", ["sigmoid", "asymmetric-sigmoid"])
def test_saturated_scores_get_platts_targets(name):
    curve = calibrate.METHODS[name]([-5000, -5000, 5000, 5000], [0, 0, 1, 1])
    assert curve([-5000, 5000]) == approx([0.25, 0.75], abs=1e-5)


@pytest.mark.parametrize("name", sorted(set(calibrate.METHODS) - {"asymmetric-laplace"}))
def test_the_true_curve_of_two_gaussians_is_recovered(name):
    curve = calibrate.METHODS[name](*sample(size=20_000))
    assert curve(GRID) == approx(expit(GRID / 2 - 1), abs=0.06)


def test_sigmoid_has_equation_8s_signs():
    curve = calibrate.sigmoid(*sample(size=20_000))
    assert approx((-0.5, 1), abs=0.04) == (curve.A, curve.B)


def test_asymmetric_sigmoid_finds_two_slopes():
    rng = np.random.default_rng(0)
    s = rng.uniform(-4, 4, 20_000)

    def truth(x):
        return expit((x - 1) * np.where(x < 1, 0.4, 3))

    assert calibrate.asymmetric_sigmoid(s, rng.random(len(s)) < truth(s))(GRID) == approx(
        truth(GRID), abs=0.03
    )


@pytest.mark.parametrize(
    ("name", "family", "start"),
    [("gaussian", stats.norm, [0, 1]), ("asymmetric-laplace", stats.laplace_asymmetric, [1, 0, 1])],
)
def test_densities_match_a_numerical_likelihood_maximum(name, family, start):
    def likeliest(s):
        best = minimize(family.nnlf, start, args=(s,), method="Nelder-Mead")
        return family(*best.x).pdf(GRID) * len(s)

    P = stats.laplace_asymmetric.rvs(0.6, 1, 1.2, size=2000, random_state=0)
    N = stats.laplace_asymmetric.rvs(1.5, -1, 0.8, size=5000, random_state=1)
    curve = calibrate.METHODS[name](np.r_[P, N], np.arange(7000) < 2000)
    positive, negative = likeliest(P), likeliest(N)
    assert curve(GRID) == approx(positive / (positive + negative), abs=0.003)


@every_method
def test_tied_scores_give_the_base_rate_and_a_warning(name):
    with pytest.warns(EstimateWarning, match="no information"):
        curve = calibrate.METHODS[name]([0.1] * 100, np.arange(100) < 30)
    assert curve([-9, 0.1, 9]) == approx([0.3] * 3, abs=0.005)


@every_method
def test_tiny_tied_and_extreme_scores_give_probabilities(name):
    rng = np.random.default_rng(0)
    for scale in np.repeat([1e-9, 1, 5000, 1e12], 15):
        labels = np.repeat([1, 0], rng.integers(1, 4, 2))
        scores = scale * rng.integers(-2, 3, len(labels))
        with quietly():
            p = calibrate.METHODS[name](scores, labels)(np.r_[scores, -1e6, 0, 1e6])
        assert np.all((p >= 0) & (p <= 1)), (scores, labels)


@every_method
def test_label_forms_agree_and_bad_input_is_named(name):
    fit, (s, y) = calibrate.METHODS[name], sample()
    assert fit(s, y)(GRID).tolist() == fit(list(s), 1 * y)(GRID).tolist() == fit(s, 2 * y - 1)(GRID).tolist()
    for scores, labels, cause in [
        ([], [], "empty"),
        ([1, np.nan], [0, 1], "NaN"),
        ([1, 2], [1, 1], "one class"),
        ([1, 2], [1], "Expected 2 labels"),
        ([1, 2], [1, 2], "0/1"),
        ([1, 2], ["a", "b"], "0/1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fit(scores, labels)
    with pytest.raises(ValueError, match="NaN"):
        fit(s, y)([np.nan])


def test_metrics_against_scikit_learn():
    s, y = sample()
    p = expit(s)
    assert metrics.mse(p, y) == approx(sk.brier_score_loss(y, p))
    assert metrics.log_loss(p, y) == approx(sk.log_loss(y, p))
    assert metrics.f1(s > 0, y) == approx(sk.f1_score(y, s > 0))
    bins = metrics.reliability(p, y)
    assert np.array([bins.observed, bins.predicted]) == approx(np.array(calibration_curve(y, p, n_bins=10)))


def test_metrics_at_their_limits():
    assert metrics.f1([0, 0], [0, 0]) == 0
    assert metrics.log_loss([0], [1]) == approx(34.54, abs=0.01)
    with pytest.raises(ValueError, match="between 0 and 1"):
        metrics.mse([30], [1])


def test_normalized_cross_entropy_is_kl_in_bits_with_a_half_count():
    found = metrics.normalized_cross_entropy([0.2, 0.2, 0.2, 0.2, 0], [0.2, 0.5, 0, 1, 0.5], 100)
    pairs = [(0.2, 0.2), (0.2, 0.5), (0.2, 0.005), (0.2, 0.995), (0, 0.5)]
    assert found == approx([stats.entropy([p, 1 - p], [x, 1 - x], base=2) for p, x in pairs])
    for bad in [(20, 0.2, 100), (0.2, np.nan, 100), (0.2, 0.2, 0)]:
        with pytest.raises(ValueError):
            metrics.normalized_cross_entropy(*bad)


def test_an_empty_bin_is_kept():
    bins = metrics.reliability([0.9, 0.8, 0.2], [1, 0, 1], bins=3)
    assert bins.counts.tolist() == [1, 0, 2]
    assert bins.predicted == approx([0.2, np.nan, 0.85], nan_ok=True)
    assert np.r_[bins.low[:2], bins.high[:2]] == approx([0.21, 0, 1, 1], abs=0.005)
    assert metrics.reliability([0, 1], [0, 1], bins=2).counts.tolist() == [1, 1]


@pytest.mark.parametrize(("hits", "count"), [(0, 50), (1, 1), (7, 20)])
def test_wilson_against_scipy(hits, count):
    expected = stats.binomtest(hits, count).proportion_ci(method="wilson")
    assert metrics.wilson_interval(hits, count) == approx(tuple(expected), abs=1e-4)


def test_brier_parts_add_up():
    assert metrics.brier_parts([0.75] * 4, [1, 1, 0, 0]) == approx((0.0625, 0.25, 0))
    s, y = sample()
    p = np.floor(10 * expit(s)) / 10 + 0.05  # one value a bin, so the two named parts must make the whole
    parts = metrics.brier_parts(p, y)
    assert parts.calibration + parts.refinement == approx(sk.brier_score_loss(y, p))
    assert sum(metrics.brier_parts(expit(s), y, bins=2)) == approx(sk.brier_score_loss(y, expit(s)))


def test_naive_bayes_by_hand():
    model = NaiveBayes([[3, 1], [0, 1], [0, 1]], [1, 0, 0])  # P(word | +) = 4/6, 2/6; P(word | -) = 1/4, 3/4
    assert np.exp(model.evidence) == approx([8 / 3, 4 / 9])
    assert np.exp(model.log_odds([[0, 0], [2, 1]])) == approx([1 / 2, 1 / 2 * (8 / 3) ** 2 * 4 / 9])
    assert np.isfinite(model.leave_one_out()).all()  # even for the only positive
    assert posterior([-1000 - -1001, -5000, 5000]) == approx([0.731, 0, 1], abs=1e-3)


def test_naive_bayes_against_scikit_learn_really_refitted():
    rng = np.random.default_rng(0)
    counts, y = rng.poisson(0.6, (30, 12)) * rng.integers(1, 200, (30, 1)), np.arange(30) < 9
    counts[[0, -1]] = 0

    def oracle(kept):
        return np.diff(MultinomialNB().fit(counts[kept], y[kept]).predict_joint_log_proba(counts)).ravel()

    model = NaiveBayes(csr_matrix(counts), y)
    assert model.log_odds(counts) == approx(oracle(slice(None)))
    assert model.leave_one_out() == approx([oracle(np.arange(30) != i)[i] for i in range(30)])


def test_naive_bayes_refuses_bad_counts():
    for counts, cause in [([[1], [-1]], "negative"), ([[1], [np.nan]], "NaN"), ([[1]], "Expected 1 labels")]:
        with pytest.raises(ValueError, match=cause):
            NaiveBayes(counts, [0, 1])
    with pytest.raises(ValueError, match="counts of 2 words"):
        NaiveBayes(np.eye(2), [0, 1]).log_odds([[1, 2, 3]])


@pytest.mark.parametrize("name", ["gaussian", "asymmetric-laplace"])
def test_scores_too_close_to_have_a_spread_give_the_base_rate(name):
    assert calibrate.METHODS[name]([-1e-200, 0, 1e-200, 2e-200], [0, 0, 1, 1])([0]).tolist() == [0.5]


@every_method
@pytest.mark.parametrize("scale", [1, 0])
def test_a_fitted_calibrator_can_be_pickled(name, scale):
    s, y = sample()
    with quietly():
        curve = calibrate.METHODS[name](scale * s, y)
    assert pickle.loads(pickle.dumps(curve))(GRID).tolist() == curve(GRID).tolist()


@pytest.mark.parametrize("name", sorted(set(calibrate.METHODS) - {"isotonic"}))
def test_probabilities_in_place_of_log_odds_get_a_warning(name):
    s, y = sample()
    with pytest.warns(EstimateWarning, match="wants log-odds"):
        calibrate.METHODS[name](expit(s), y)


@every_method
def test_new_scores_of_another_kind_get_a_warning(name):
    s, y = sample()
    with pytest.warns(EstimateWarning, match="fitted on log-odds .* look like probabilities"):
        calibrate.METHODS[name](s, y)(expit(s))
    with quietly():
        on_probabilities = calibrate.METHODS[name](expit(s), y)
    with pytest.warns(EstimateWarning, match="fitted on probabilities"):
        on_probabilities(100 * expit(s))


@pytest.mark.filterwarnings("error")
def test_sound_scores_get_no_warning():
    s, y = sample()
    calibrate.isotonic(expit(s), y)(expit(s))
    calibrate.sigmoid(s > 0, y)(s > 0)
    calibrate.sigmoid(s, y)([0.1, 0.2, 0.3])
    for method in (quantify.pcc, quantify.pacc, quantify.em):
        method(expit(s), expit(s[y]), expit(s[~y]))


@every_method
def test_scores_that_run_backwards_get_a_warning(name):
    s, y = sample()
    for scores, labels in [(-s, y), (s, ~y), (np.r_[-s, 1e6], np.r_[y, True]), ([5, 4, 3, 2], [0, 0, 1, 1])]:
        with pytest.warns(EstimateWarning) as caught:
            calibrate.METHODS[name](scores, labels)
        assert "run backwards" in str(caught[-1].message)


@pytest.mark.parametrize("name", [name for name in calibrate.METHODS if name != "isotonic"])
@pytest.mark.parametrize("wild", [5e12, 999, -999])
@pytest.mark.parametrize("label", [True, False])
def test_one_wild_score_is_named_and_leaves_the_curve_standing(name, wild, label):
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.5
    scores = rng.normal(np.where(y, 1.5, -1.5))
    with pytest.warns(EstimateWarning, match="position 400"):
        curve = calibrate.METHODS[name](np.r_[scores, wild], np.r_[y, label])
    low, high = curve([-1.5, 1.5])
    assert low < 0.1 and high > 0.9


def test_the_laplace_never_turns_back_in_a_tail():
    far = np.linspace(-100, 100, 2001)
    for seed in range(100):
        rng = np.random.default_rng(seed)
        y = np.arange(60) < 30
        curve = calibrate.asymmetric_laplace(rng.normal(np.where(y, 1.5, -1.5)), y)(far)
        assert curve[0] < 0.5 < curve[-1] and np.diff(curve).min() > -1e-12


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.int32, np.int64])
def test_wilsons_interval_does_not_overflow(kind):
    count = min(np.iinfo(kind).max, 10**10)
    found = metrics.wilson_interval(np.array([count // 2], kind), np.array([count], kind))
    assert np.ptp(found) == approx(1.96 / np.sqrt(count), rel=0.02)


@pytest.mark.parametrize(("stray", "cause"), [(None, "2 is missing"), ([0, 1], "2 is a collection")])
def test_a_label_that_is_no_single_value_is_named(stray, cause):
    for use in (calibrate.sigmoid, metrics.mse):
        with pytest.raises(ValueError, match=cause):
            use([0.1, 0.5, 0.9], [0, 1, stray])


@pytest.mark.parametrize("bins", [3, 7, 10, 20, 49, 100, 1000])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_probability_on_an_edge_lands_in_its_own_bin(bins, kind):
    edges = np.arange(bins) / bins
    for p in (edges, 1 - (1 - edges), edges + 1 / bins - 1e-6):
        assert metrics.reliability(p.astype(kind), np.zeros(bins), bins).counts.tolist() == [1] * bins


@pytest.mark.parametrize("bins", [0, 2.5, "10"])
def test_bins_must_be_a_whole_number(bins):
    with pytest.raises(ValueError, match="whole number"):
        metrics.reliability([0.5], [1], bins)


def test_ece_weights_each_gap_by_its_items():
    assert metrics.expected_calibration_error([0.9, 0.9, 0.9, 0.2], [1, 1, 0, 0]) == approx(0.225)


def test_isotonic_parts_add_up_and_a_rising_curve_changes_calibration_only():
    s, y = sample()
    s = s.round(1)  # with ties
    best = IsotonicRegression().fit_transform(s, y)
    for p in (expit(s), expit(s / 2 - 1), expit(9 * s - 80)):
        parts = metrics.isotonic_parts(p, y)
        assert parts.refinement == approx(sk.brier_score_loss(y, best))
        assert sum(parts) == approx(sk.brier_score_loss(y, p))
    assert metrics.isotonic_parts([0.2, 0.2], [0, 0]) == approx((0.04, 0))


@pytest.mark.parametrize("kind", [np.array, csr_matrix, csr_array, csc_array, coo_array])
@pytest.mark.parametrize("smoothing", [1, 0.1])
def test_naive_bayes_on_any_kind_of_table_and_smoothing(kind, smoothing):
    counts, y = np.random.default_rng(0).poisson(0.8, (8, 5)), np.arange(8) < 3
    refits = [MultinomialNB(alpha=smoothing).fit(np.delete(counts, i, 0), np.delete(y, i)) for i in range(8)]
    expected = [np.diff(refit.predict_joint_log_proba(counts))[i, 0] for i, refit in enumerate(refits)]
    model = NaiveBayes(kind(counts), y, smoothing)
    assert model.leave_one_out() == approx(expected)
    priors, weights = model.held_out_terms()
    rows = counts.nonzero()[0]
    assert priors + np.bincount(rows, counts[counts > 0] * weights, 8) == approx(expected)
    assert model.log_odds(kind(counts)) == approx(model.prior + counts @ model.evidence)
    with pytest.raises(ValueError, match="above 0"):
        NaiveBayes(counts, y, smoothing=0)


def test_bennetts_experiment_on_sparse_arrays():
    task = synthetic_task(0.3, size=200, vocabulary=40)
    as_array = replace(task, counts=csr_array(task.counts))
    for score, words in [(bennett.log_odds, None), (bennett.log_odds, 10), (bennett.log_odds_after, 5)]:
        for found, expected in zip(score(as_array, words), score(task, words), strict=True):
            assert found == approx(expected)
