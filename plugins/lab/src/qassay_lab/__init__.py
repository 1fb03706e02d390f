"""The lab: trials on hidden devices, served over MCP and graded from their evidence."""

from qassay_lab._campaign.run import CampaignResult, bench
from qassay_lab._certify.rules import Certificate
from qassay_lab._certify.run import certify
from qassay_lab._conditions import Conditions
from qassay_lab._grading import Verdict, grade
from qassay_lab._lab import Lab
from qassay_lab._stored import StoredTrial, read_trials, review
from qassay_lab._table import read_table
from qassay_lab._tools import Refused
from qassay_lab._trial import Trial, open_trial, run_trial

__all__ = [
    "CampaignResult",
    "Certificate",
    "Conditions",
    "Lab",
    "Refused",
    "StoredTrial",
    "Trial",
    "Verdict",
    "bench",
    "certify",
    "grade",
    "open_trial",
    "read_table",
    "read_trials",
    "review",
    "run_trial",
]
