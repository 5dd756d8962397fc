"""`predict` asks a question before the reveal; `check` tries a function that the learner wrote."""

from qlib.exercises import calibration, counting  # noqa: F401  (importing them registers their exercises)
from qlib.exercises.checker import check
from qlib.exercises.predictions import predict

__all__ = ["check", "predict"]
