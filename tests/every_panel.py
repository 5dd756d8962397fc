"""The call that opens each panel, for the tests and the benchmark."""

from qlib import explore

FIGURES = {"forman_figure": (1, 2, 3, 5, 6, 7, 8, 9), "bennett_figure": (1, 2, 3, 4, 5, 6)}
FIGURES["diagram"] = ("'confusion-matrix'", "'cross-validation'", "'cdf'", "'pp-plot'", "'protocol'")
HELPERS = {"Panel", "Reading", "Scale", "corner", "frame", "label", "live"}
NAMES = [name for name, thing in vars(explore).items() if callable(thing) and name not in HELPERS]
CALLS = [f"{name}({number})" for name in NAMES for number in FIGURES.get(name, [""])]


def open_panel(call):
    return eval(call, dict(vars(explore)))


# States with the most to draw, where the opening one has less.
BUSIEST = {
    "mixture()": "mixture().set(reveal=True)",
    "prior_shift()": "prior_shift().set(repairs=True, feed_back=True)",
    "sigmoid_by_hand()": "sigmoid_by_hand().set(reveal=True)",
}
