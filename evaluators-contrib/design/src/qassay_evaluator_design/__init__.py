"""Judges a circuit, schedule or plan by a feasibility gate and a recomputed metric."""

from qassay import Verifier, hookimpl
from qassay_evaluator_design._criteria import Criteria, Infeasible
from qassay_evaluator_design._verifier import DesignVerifier

__all__ = ["Criteria", "Infeasible"]


@hookimpl
def qassay_evaluator() -> type[Verifier]:
    return DesignVerifier
