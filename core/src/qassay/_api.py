"""The public names of the core."""

from qassay._checks import Check, Checklist, Limit, Rejected
from qassay._config.document import Document, to_yaml
from qassay._config.fields import Invalid, setting, within
from qassay._config.parse import parse
from qassay._config.schema import json_schema
from qassay._contracts.agents import (
    Agent,
    AgentReport,
    Assignment,
    Comparison,
    Ranking,
    Scorer,
    TrialResult,
)
from qassay._contracts.devices import Backend, Bench, Cost, JobFailed, Qtype, Record
from qassay._contracts.mutators import (
    Brood,
    Elite,
    Memo,
    Mutator,
    MutatorSettings,
    OutOfBudget,
    Proposal,
    Request,
    SearchContext,
    Usage,
)
from qassay._contracts.programs import (
    Call,
    Descriptor,
    Objective,
    ProgramEvaluator,
    Rubric,
    Score,
    Stage,
    Template,
)
from qassay._contracts.tasks import (
    Bluff,
    Evidence,
    Instance,
    Job,
    Judgement,
    Note,
    Outcome,
    Race,
    Task,
    Verifier,
    VerifierTool,
)
from qassay._errors import InputError, MissingError, QassayError, did_you_mean
from qassay._events import Events
from qassay._hooks import API_VERSION, Hooks, hookimpl
from qassay._listing import Plugin, installed
from qassay._plain import DataFile, digest, to_json, to_plain
from qassay._region import Region
from qassay._registry import find, load
from qassay._statistics import Estimate, mean_interval, student_t95, wilson
from qassay._storage import Format, from_plain, locked, new_folder, read_text, write_atomically
from qassay._streams import Streams

__all__ = [
    "API_VERSION",
    "Agent",
    "AgentReport",
    "Assignment",
    "Backend",
    "Bench",
    "Bluff",
    "Brood",
    "Call",
    "Check",
    "Checklist",
    "Comparison",
    "Cost",
    "DataFile",
    "Descriptor",
    "Document",
    "Elite",
    "Estimate",
    "Events",
    "Evidence",
    "Format",
    "Hooks",
    "InputError",
    "Instance",
    "Invalid",
    "Job",
    "JobFailed",
    "Judgement",
    "Limit",
    "Memo",
    "MissingError",
    "Mutator",
    "MutatorSettings",
    "Note",
    "Objective",
    "OutOfBudget",
    "Outcome",
    "Plugin",
    "ProgramEvaluator",
    "Proposal",
    "QassayError",
    "Qtype",
    "Race",
    "Ranking",
    "Record",
    "Region",
    "Rejected",
    "Request",
    "Rubric",
    "Score",
    "Scorer",
    "SearchContext",
    "Stage",
    "Streams",
    "Task",
    "Template",
    "TrialResult",
    "Usage",
    "Verifier",
    "VerifierTool",
    "did_you_mean",
    "digest",
    "find",
    "from_plain",
    "hookimpl",
    "installed",
    "json_schema",
    "load",
    "locked",
    "mean_interval",
    "new_folder",
    "parse",
    "read_text",
    "setting",
    "student_t95",
    "to_json",
    "to_plain",
    "to_yaml",
    "wilson",
    "within",
    "write_atomically",
]
