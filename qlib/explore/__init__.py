"""One function for each panel. Those that take a `task` accept a topic's name or your own `text_task`."""

from qlib.explore.bennett_figures import bennett_figure, topics
from qlib.explore.calibrating import calibration, calibrators, sigmoid_by_hand
from qlib.explore.counting import correction, drift, first_look, threshold, wobble
from qlib.explore.forman_figures import forman_figure
from qlib.explore.judging import forman_results, hand_labelling, leaderboard
from qlib.explore.mixing import changed_negatives, mixture
from qlib.explore.own_file import your_file
from qlib.explore.saturating import repeated_words, saturation, word_pushes
from qlib.explore.shifting import em_steps, prior_shift
from qlib.explore.sweeping import error_bars, news_stream, threshold_sweep

__all__ = [
    "bennett_figure",
    "calibration",
    "calibrators",
    "changed_negatives",
    "correction",
    "drift",
    "em_steps",
    "error_bars",
    "first_look",
    "forman_figure",
    "forman_results",
    "hand_labelling",
    "leaderboard",
    "mixture",
    "news_stream",
    "prior_shift",
    "repeated_words",
    "saturation",
    "sigmoid_by_hand",
    "threshold",
    "threshold_sweep",
    "topics",
    "wobble",
    "word_pushes",
    "your_file",
]
