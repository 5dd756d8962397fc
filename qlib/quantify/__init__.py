"""Estimate the share of positives in a batch: `METHODS[name](batch, positives, negatives).prevalence`.

`batch` holds unlabelled scores; `positives` and `negatives` hold cross-validated training scores.
Higher is more positive, and a score above 0 is flagged.
"""

from qlib.quantify.counting import adjust, adjusted_count, classify_and_count, flagged_share
from qlib.quantify.estimate import Estimate, Method
from qlib.quantify.intervals import interval
from qlib.quantify.mixture import area_by_chance, cdf, dys, ks_distance, mixture_model, pp_area
from qlib.quantify.probabilistic import em, expectation_maximization, pacc, pcc, shift_prior
from qlib.quantify.thresholds import median_sweep, narrow_sweep, threshold_max, threshold_t50, threshold_x

__all__ = [
    "METHODS",
    "Estimate",
    "adjust",
    "adjusted_count",
    "area_by_chance",
    "cdf",
    "classify_and_count",
    "dys",
    "em",
    "expectation_maximization",
    "flagged_share",
    "interval",
    "ks_distance",
    "median_sweep",
    "mixture_model",
    "narrow_sweep",
    "pacc",
    "pcc",
    "pp_area",
    "shift_prior",
    "threshold_max",
    "threshold_t50",
    "threshold_x",
]

METHODS: dict[str, Method] = {
    "CC": classify_and_count,
    "AC": adjusted_count,
    "MM": mixture_model,
    "PCC": pcc,
    "PACC": pacc,
    "EM": em,
    "X": threshold_x,
    "MAX": threshold_max,
    "T50": threshold_t50,
    "MS": median_sweep,
    "DyS": dys,
    "NS": narrow_sweep,
}
