"""The lab: trials on hidden devices, served over MCP and graded from their evidence."""

from qassay_lab._campaign.config import campaign_file_schema
from qassay_lab._campaign.plan import CampaignPlan, read_plan
from qassay_lab._campaign.run import CampaignResult, bench
from qassay_lab._certify.rules import Certificate, Miss, Probe
from qassay_lab._certify.run import certify
from qassay_lab._commands.shared import caveats
from qassay_lab._conditions import Conditions
from qassay_lab._events import Progress
from qassay_lab._folder import TrialFolder
from qassay_lab._grading import Verdict, grade
from qassay_lab._history import History, LoggedEvent, LoggedJob
from qassay_lab._open_race import OpenRace
from qassay_lab._stored import Review, StoredTrial, count_once, read_trials, review
from qassay_lab._surface import Lab, Trial
from qassay_lab._table import read_table
from qassay_lab._tools import Refused
from qassay_lab._trial import open_device, open_trial, run_trial

__all__ = [
    "CampaignPlan",
    "CampaignResult",
    "Certificate",
    "Conditions",
    "History",
    "Lab",
    "LoggedEvent",
    "LoggedJob",
    "Miss",
    "OpenRace",
    "Probe",
    "Progress",
    "Refused",
    "Review",
    "StoredTrial",
    "Trial",
    "TrialFolder",
    "Verdict",
    "bench",
    "campaign_file_schema",
    "caveats",
    "certify",
    "count_once",
    "grade",
    "open_device",
    "open_trial",
    "read_plan",
    "read_table",
    "read_trials",
    "review",
    "run_trial",
]
