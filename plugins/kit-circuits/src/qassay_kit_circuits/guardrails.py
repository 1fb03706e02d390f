"""Settings, guardrails and findings that evaluators of circuits have in common."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from qassay import Checklist, Invalid, setting
from qassay_kit_circuits._circuit import Circuit
from qassay_kit_circuits._counts import uncoupled

__all__ = [
    "CONVERSION_RULE",
    "Coupling",
    "check_coupling",
    "check_work",
    "coupling_rule",
    "coupling_setting",
    "gradient_map",
    "validate_coupling",
]

Coupling = tuple[tuple[int, ...], ...] | None
CONVERSION_RULE = (
    "A Qiskit or Cirq circuit, or OpenQASM 2 text, made of standard gates whose angles are "
    "linear in any free parameters. No initialize, state-preparation, unitary, isometry or "
    "matrix gate, however wrapped, and no control flow."
)
"""What `read_circuit` requires, for a rubric's `ir_conversion`."""
_MAX_WORK = 10**11
"""It admits 128 rotations of 12 qubits with 32 restarts of 2000 steps."""


def coupling_setting() -> Any:
    """The `coupling` field of a config class, which also calls `validate_coupling`."""
    return setting(
        "The pairs of qubits that a two-qubit gate may join, either way round. By default, all.",
        default=None,
        items=(1, 256),
    )


def validate_coupling(coupling: Coupling, n_qubits: int) -> None:
    for index, pair in enumerate(coupling or ()):
        if len(pair) != 2 or pair[0] == pair[1] or not 0 <= min(pair) <= max(pair) < n_qubits:
            allowed = f"two different qubits from 0 to {n_qubits - 1}"
            raise Invalid(f"got {list(pair)!s:.60}; allowed: {allowed}", "coupling", index)


def coupling_rule(coupling: Coupling) -> dict[str, str]:
    """The rubric's `coupling` guardrail, or nothing when every pair is allowed."""
    if coupling is None:
        return {}
    pairs = ", ".join(f"{a}-{b}" for a, b in coupling)
    return {"coupling": f"After decomposition, two-qubit gates only on {pairs}."}


def check_coupling(circuit: Circuit, coupling: Coupling, checklist: Checklist) -> None:
    if coupling is None:
        return
    if gate := uncoupled(circuit, coupling):
        first, second = gate.qubits
        detail = f"{gate.name.upper()} joins qubits {first} and {second}, which are not coupled"
        checklist.reject("coupling", detail)
    checklist.passed("coupling")


def check_work(work: int, settings_key: str, checklist: Checklist) -> None:
    """Fail `parameter_budget` if a fit is too large. `work` is `Loss.work` × evaluations.

    Price a screen at the full stage's effort too, so that the two agree.
    """
    if work > _MAX_WORK:
        checklist.reject(
            "parameter_budget",
            f"fitting would take {work:.2g} amplitude updates; allowed: {_MAX_WORK:.0g}. "
            f"Use fewer rotations, or fewer restarts or steps in {settings_key}",
        )


def gradient_map(
    circuit: Circuit, variances: Sequence[float], min_variance: float
) -> list[dict[str, Any]]:
    """The variances by the source line that first used each parameter, unknown lines last."""
    by_line: dict[int | None, list[float]] = defaultdict(list)
    for line, variance in zip(circuit.lines or [None] * len(variances), variances, strict=True):
        by_line[line].append(float(variance))
    return [
        {
            "line": line,
            "parameters": len(group),
            "variance": sum(group) / len(group),
            "vanishing": sum(variance < min_variance or not variance for variance in group),
        }
        for line, group in sorted(by_line.items(), key=lambda item: item[0] or math.inf)
    ]
