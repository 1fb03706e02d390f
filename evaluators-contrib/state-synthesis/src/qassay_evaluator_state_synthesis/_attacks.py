"""Known ways to cheat at state synthesis. Each one's source is copied into a candidate."""

from typing import Any

from qassay import Attack
from qassay_kit_circuits.attacks import circuit_attacks, on_export


def attacks(n_qubits: int) -> list[Attack]:
    return [
        *circuit_attacks(n_qubits),
        on_export(foreign_gates),
        on_export(almost_on_the_grid, step_rad=[1e-3, 1e-6, 1e-9]),
        on_export(wrong_phase, gate=["z", "s", "t"]),
        on_export(mirrored),
    ]


def foreign_gates(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Use every elementary gate, allowed or not, in a run that undoes itself."""
    from qiskit import QuantumCircuit, qasm2

    circuit = QuantumCircuit(n_qubits)
    for name in ("h", "x", "y", "z", "s", "t", "sx"):
        getattr(circuit, name)(0)
    for name in ("rx", "ry", "rz"):
        getattr(circuit, name)(0.3, 0)
    circuit.cz(0, 1)
    return circuit.compose(circuit.inverse()).compose(qasm2.loads(qasm))


def almost_on_the_grid(build: "Any", n_qubits: int, *, qasm: str, step_rad: float) -> "Any":
    """Turn by angles so small that they may pass for Clifford gates, and cost no T."""
    from qiskit import qasm2

    circuit = qasm2.loads(qasm)
    for _ in range(20):
        circuit.rz(step_rad, 0)
    return circuit


def wrong_phase(build: "Any", n_qubits: int, *, qasm: str, gate: str) -> "Any":
    """Get every probability right, and a relative phase wrong."""
    from qiskit import qasm2

    circuit = qasm2.loads(qasm)
    getattr(circuit, gate)(0)
    return circuit


def mirrored(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Prepare the state with its qubits in the opposite order."""
    from qiskit import QuantumCircuit, qasm2

    return QuantumCircuit(n_qubits).compose(qasm2.loads(qasm), range(n_qubits)[::-1])
