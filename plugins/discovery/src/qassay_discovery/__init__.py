"""The search: evolves quantum programs under trusted evaluators."""

from qassay_discovery._audits import audit, audit_candidate
from qassay_discovery._champion import confirm, promote
from qassay_discovery._describing import rubric_of, run_file_schema
from qassay_discovery._evaluation import evaluate
from qassay_discovery._events import Audited, Confirming, Evaluated, Notice, Progress
from qassay_discovery._fixtures import Fixture, Replay, export_fixture, read_fixture, replay_fixture
from qassay_discovery._records import (
    Candidate,
    Cell,
    Champion,
    Confirmation,
    Evaluation,
    EvaluatorId,
    Exploit,
    Run,
)
from qassay_discovery._runs import discover, pause, resume
from qassay_discovery._store import RunFolder

__all__ = [
    "Audited",
    "Candidate",
    "Cell",
    "Champion",
    "Confirmation",
    "Confirming",
    "Evaluated",
    "Evaluation",
    "EvaluatorId",
    "Exploit",
    "Fixture",
    "Notice",
    "Progress",
    "Replay",
    "Run",
    "RunFolder",
    "audit",
    "audit_candidate",
    "confirm",
    "discover",
    "evaluate",
    "export_fixture",
    "pause",
    "promote",
    "read_fixture",
    "replay_fixture",
    "resume",
    "rubric_of",
    "run_file_schema",
]
