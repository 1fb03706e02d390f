"""The lab: trials on hidden devices, served over MCP and graded from their evidence."""

from qassay_lab._conditions import Conditions
from qassay_lab._grading import Verdict, grade
from qassay_lab._lab import Lab
from qassay_lab._tools import Refused
from qassay_lab._trial import Trial, open_trial, run_trial

__all__ = ["Conditions", "Lab", "Refused", "Trial", "Verdict", "grade", "open_trial", "run_trial"]
