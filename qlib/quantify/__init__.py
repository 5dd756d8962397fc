"""Estimate the share of positives in a batch: `METHODS[name](batch, positives, negatives).prevalence`.

`batch` holds unlabelled scores; `positives` and `negatives` hold cross-validated training scores.
Higher is more positive, and a score above 0 is flagged.
"""

# ruff: noqa: F401 (whatever is imported here is exported)
from qlib.quantify.alarm import FitCheck, check_fit
from qlib.quantify.counting import adjust, adjusted_count, classify_and_count, flagged_share
from qlib.quantify.estimate import Estimate, Method
from qlib.quantify.intervals import difference, interval, interval_each
from qlib.quantify.methods import METHODS
from qlib.quantify.mixture import area_by_chance, cdf, dys, ks_distance, mixture_model, pp_area
from qlib.quantify.probabilistic import em, expectation_maximization, pacc, pcc, shift_prior
from qlib.quantify.random_sample import labels_needed, prediction_powered
from qlib.quantify.thresholds import median_sweep, narrow_sweep, threshold_max, threshold_t50, threshold_x
