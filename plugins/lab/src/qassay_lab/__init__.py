"""The lab: trials on hidden devices, served over MCP and graded from their evidence."""

from qassay_lab._certify.rules import Certificate
from qassay_lab._certify.run import certify
from qassay_lab._conditions import Conditions
from qassay_lab._grading import Verdict, grade
from qassay_lab._lab import Lab
from qassay_lab._tools import Refused
from qassay_lab._trial import Trial, open_trial, run_trial

__all__ = [
    "Certificate",
    "Conditions",
    "Lab",
    "Refused",
    "Trial",
    "Verdict",
    "certify",
    "grade",
    "open_trial",
    "run_trial",
]
