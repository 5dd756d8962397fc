"""`live` makes a panel. The course's own are built on it: a function each, and a file a lesson."""

# Whatever is imported here is exported.
# ruff: noqa: F401

from qlib.explore.live_panel import live
from qlib.panels import controls, marks
from qlib.panels.frames import Reading
from qlib.panels.labels import corner, label
from qlib.panels.marks import Scale, frame
from qlib.panels.panel import Panel

# isort: split
# The panels below are written with the names above, as yours would be.
from qlib.explore.bennett_figures import bennett_figure
from qlib.explore.diagrams import diagram
from qlib.explore.forman_figures import forman_figure
from qlib.explore.later_methods import leaderboard, threshold_sweep
from qlib.explore.lesson00 import first_look
from qlib.explore.lesson01 import drift, fooled, threshold, training_mix
from qlib.explore.lesson02 import correction, rare_class, wobble
from qlib.explore.lesson03 import mixture, mixture_fit
from qlib.explore.lesson04 import forman_results, hand_labelling
from qlib.explore.lesson05 import read_a_story, repeated_words, saturation, word_pushes
from qlib.explore.lesson06 import before_and_after, calibration, sigmoid_by_hand, topics
from qlib.explore.lesson07 import calibrators, costs, rare_topics
from qlib.explore.lesson08 import em_steps, prior_shift
from qlib.explore.lesson09 import bootstrap, changed_negatives, error_bars, many_intervals
from qlib.explore.lesson10 import news_stream, your_file
from qlib.explore.lesson11 import complaints, one_product, two_kinds_of_shift
from qlib.explore.lesson12 import judge_and_labels, judge_confidence, two_systems, two_wordings
from qlib.explore.lesson13 import new_mix, overtraining, temperature_by_hand
