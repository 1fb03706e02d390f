"""Judges predictions for inputs that are revealed only when experiments end."""

from qassay import Verifier, hookimpl
from qassay_evaluator_held_out._commitment import hold_out
from qassay_evaluator_held_out._criteria import Criteria
from qassay_evaluator_held_out._verifier import HeldOutVerifier

__all__ = ["Criteria", "hold_out"]


@hookimpl
def qassay_evaluator() -> type[Verifier]:
    return HeldOutVerifier
