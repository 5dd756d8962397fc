"""The helper library behind the Count and Calibrate lessons. docs/library.md is its map."""

from qlib import calibrate, metrics, quantify
from qlib.checks import EstimateWarning
from qlib.data.corpora import load_task, reuters_topics, synthetic_task, text_task
from qlib.data.tables import read_table
from qlib.experiments.sampling import train
from qlib.naive_bayes import NaiveBayes, posterior
from qlib.quantifier import Quantifier

__all__ = [
    "EstimateWarning",
    "NaiveBayes",
    "Quantifier",
    "calibrate",
    "load_task",
    "metrics",
    "posterior",
    "quantify",
    "read_table",
    "reuters_topics",
    "synthetic_task",
    "text_task",
    "train",
]
