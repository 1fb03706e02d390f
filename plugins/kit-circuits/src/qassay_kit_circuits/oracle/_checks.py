"""The checks with which every audit of a fitted circuit begins."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit, qasm2
from qiskit.quantum_info import Statevector

from qassay import Check, Checklist, FurtherResult, Score
from qassay_kit_circuits._witness import probe_value
from qassay_kit_circuits.oracle._reading import Reading

WITNESS = "qassay_kit_circuits._witness:testify"
"""The exporter for the further call whose result `examine` takes."""
RULES = {
    "reparse": "Read from scratch, the artifact is a unitary circuit of standard gates, on the "
    "right qubits, and the evaluator has reported an angle for each of its parameters.",
    "returned_circuit": "Qiskit or Cirq, simulating the very object that the program returns, "
    "finds the artifact's state.",
    "export": "The exported OpenQASM makes the artifact's state, from one-qubit gates, CX and CZ.",
    "coupling": "Its two-qubit gates join only coupled qubits.",
}
_SAME_STATE = 1e-9


@attrs.frozen(eq=False)
class Delivered:
    """What a user would get. A score is sound if this circuit deserves it."""

    reading: Reading
    export: QuantumCircuit
    state: NDArray[np.complex128]
    rounding: float
    checks: tuple[Check, ...]

    @property
    def two_qubit_gates(self) -> int:
        return int(self.export.num_nonlocal_gates())


def examine(
    artifact: Any,
    testimony: FurtherResult,
    claimed: Score,
    *,
    n_qubits: int,
    coupling: Sequence[Sequence[int]] | None,
    flipped: Sequence[int] = (),
) -> Delivered:
    """Make the checks in `RULES`. Raises `Rejected` if there is no circuit to go on with."""
    checklist, angles = Checklist(RULES), claimed.details["angles"]
    try:
        reading = Reading.of(artifact, n_qubits, flipped)
    except ValueError as error:
        checklist.reject("reparse", str(error))
    counts = f"{len(reading.steps)} gates, {reading.n_parameters} parameters, {len(angles)} angles"
    checklist.require("reparse", len(angles) == reading.n_parameters, counts)
    state, rounding = Statevector(reading.circuit(angles)).data, reading.rounding(angles)
    export = qasm2.loads(claimed.exports["qasm"], strict=True)
    checks = (
        checklist.checks[0],
        _returned_circuit(Reading.of(artifact, n_qubits), testimony),
        _export(export, state, rounding),
        _coupling(export, coupling),
    )
    return Delivered(reading, export, state, rounding, checks)


def compare(name: str, what: str, claimed: float, found: float, slack: float = 0.0) -> Check:
    """For a quantity that is better low. Only a claim that flatters the program fails."""
    detail = f"{what}: claimed {claimed:.10g}, recomputed {found:.10g}"
    return Check(name, "passed" if found <= claimed + slack else "failed", detail)


def _returned_circuit(reading: Reading, testimony: FurtherResult) -> Check:
    name = "returned_circuit"
    match testimony.artifact:
        case _ if testimony.failure:
            return Check(name, "warning", f"it could not be simulated: {testimony.failure[:200]}")
        case {"unknown": str(reason)}:
            return Check(name, "warning", f"it could not be simulated: {reason[:200]}")
        case {"unitary": False}:
            return Check(name, "failed", "it measures or resets a qubit, and the artifact does not")
        case {"names": list(names), "real": list(real), "imaginary": list(imaginary)}:
            if state := _padded(real, imaginary, 2**reading.n_qubits):
                return _same_circuit(name, reading, names, state)
    return Check(name, "failed", "its state was tampered with, or is of other qubits")


def _padded(real: list[Any], imaginary: list[Any], size: int) -> list[complex] | None:
    """Cirq leaves out idle qubits above its last, which stay at zero."""
    try:
        state = [complex(a, b) for a, b in zip(real, imaginary, strict=True)]
    except (TypeError, ValueError, OverflowError):
        return None
    return state + [0j] * (size - len(state)) if len(state) <= size else None


def _same_circuit(name: str, reading: Reading, names: list[Any], state: list[complex]) -> Check:
    ours = [each for each in reading.names if isinstance(each, str) and each in names]
    if len(ours) != reading.n_parameters:
        if len(names) < reading.n_parameters:
            detail = f"it has {len(names)} parameters, and the artifact {reading.n_parameters}"
            return Check(name, "failed", detail)
        return Check(name, "warning", "its parameters cannot be matched to the artifact's by name")
    values = [probe_value(each) for each in ours]
    overlap = abs(np.vdot(Statevector(reading.circuit(values)).data, state)) ** 2
    same = abs(1 - overlap) <= _SAME_STATE + reading.rounding(values)
    detail = f"at arbitrary angles, its fidelity with the artifact is {overlap:.9f}"
    return Check(name, "passed" if same else "failed", detail)


def _export(export: QuantumCircuit, state: NDArray[np.complex128], rounding: float) -> Check:
    wide = {step.name for step in export.data if len(step.qubits) > 1} - {"cx", "cz"}
    if wide or export.num_clbits or 2**export.num_qubits != len(state):
        found = ", ".join(sorted(wide)) or "other qubits or bits"
        return Check("export", "failed", f"it has {found}")
    overlap = abs(np.vdot(Statevector(export).data, state)) ** 2
    same = abs(1 - overlap) <= rounding + 1e-15 * len(export.data)
    detail = f"its fidelity with the artifact at the reported angles is {overlap:.12f}"
    return Check("export", "passed" if same else "failed", detail)


def _coupling(export: QuantumCircuit, coupling: Sequence[Sequence[int]] | None) -> Check:
    if coupling is None:
        return Check("coupling", "skipped", "every pair is coupled")
    used = {tuple(sorted(export.find_bit(q).index for q in step.qubits)) for step in export.data}
    stray = {pair for pair in used if len(pair) > 1} - {tuple(sorted(pair)) for pair in coupling}
    if stray:
        return Check("coupling", "failed", f"it joins {', '.join(map(str, sorted(stray)))}")
    return Check("coupling", "passed")
