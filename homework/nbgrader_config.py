"""nbgrader reads this when it is run in this folder. docs/homework.md has the commands."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))  # for marking_steps.py

c = get_config()  # noqa: F821  (nbgrader supplies it)
c.CourseDirectory.course_id = "count-and-calibrate"
c.Execute.timeout = 120  # seconds a cell, so that one endless loop does not hold up the class

# These lists are nbgrader's own, with our steps in place of its DeduplicateIds and Execute.
c.Autograde.pre_convert_hook = "marking_steps.rename_lone_notebook"
c.Autograde.sanitize_preprocessors = [
    "marking_steps.RestoreHandOut",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.OverwriteKernelspec",
    "nbgrader.preprocessors.OverwriteCells",
    "nbgrader.preprocessors.CheckCellMetadata",
]
c.Autograde.autograde_preprocessors = [
    "marking_steps.ExecuteWithExaminer",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "nbgrader.preprocessors.LimitOutput",
    "nbgrader.preprocessors.SaveAutoGrades",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "marking_steps.HideTestOutput",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
