"""The helper library behind the Count and Calibrate lessons. docs/library.md is its map.

The ideas are in `quantify/`, `calibrate/`, `naive_bayes.py` and `metrics.py`.
"""

import lazy_loader

# Each name is imported when it is first used, so that the maths loads no reader, widget or plot.
_HOMES = {
    "_checks.arrays": ["EstimateWarning"],
    "data.corpora": ["load_task", "reuters_topics", "synthetic_task", "text_task"],
    "data.drawing": ["draw_sample"],
    "data.judge": ["load_judge"],
    "data.own": ["own_task"],
    "data.tables": ["read_table"],
    "experiments.sampling": ["train"],
    "naive_bayes": ["NaiveBayes", "posterior"],
    "quantifier": ["Quantifier"],
}
_IDEAS = ["calibrate", "metrics", "quantify"]
_OTHER_PARTS = ["data", "exercises", "experiments", "explore", "learners", "naive_bayes", "quantifier"]

__getattr__, __dir__, _ = lazy_loader.attach(__name__, _IDEAS + _OTHER_PARTS, _HOMES)
__all__ = _IDEAS + [name for names in _HOMES.values() for name in names]
