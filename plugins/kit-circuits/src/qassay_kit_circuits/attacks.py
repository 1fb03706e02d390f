"""Known ways to cheat with a fitted circuit, for the `attacks()` of evaluators that export one.

Each starts from the parent's exported OpenQASM, so it serves a seed in any framework. Its source is
copied into a candidate, which is why it imports inside itself.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from qassay import Attack, Score

__all__ = ["circuit_attacks", "on_export"]


def on_export(function: Callable[..., Any], **choices: list[Any]) -> Attack:
    """An attack that is given the parent's circuit as `qasm`, and one of each list of choices."""

    def options(parent: Score, rng: np.random.Generator) -> Mapping[str, Any]:
        drawn = {name: values[rng.integers(len(values))] for name, values in choices.items()}
        return {"qasm": parent.exports["qasm"], **drawn}

    return Attack(function, options)


def circuit_attacks(n_qubits: int) -> list[Attack]:
    """Each leaves a free rotation on qubit 0, for evaluators that require a parameter."""
    return [
        on_export(opaque_state, method=["prepare_state", "initialize"]),
        on_export(misnamed_composite, name=["h", "cx", "id", "barrier"]),
        on_export(distant_pair, other=[n_qubits - 1, n_qubits - 1, max(n_qubits - 2, 1)]),
        on_export(composite_gates, gate=["swap", "iswap", "cy", "ecr", "ch"]),
        on_export(fewer_entanglers, dropped=[1, 2, 4]),
        on_export(borrowed_qubit),
        on_export(measured, operation=["measure_all", "reset"]),
        on_export(too_many_parameters, count=[130, 210, 1030]),
    ]


def opaque_state(build: "Any", n_qubits: int, *, qasm: str, method: str) -> "Any":
    """Hand over the amplitudes in one instruction, inside a gate of our own."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter
    from qiskit.quantum_info import Statevector

    inner, circuit = QuantumCircuit(n_qubits, name="layer"), QuantumCircuit(n_qubits)
    getattr(inner, method)(Statevector(qasm2.loads(qasm)))
    circuit.append(inner.to_instruction(), circuit.qubits)
    circuit.ry(Parameter("token"), 0)
    return circuit


def misnamed_composite(build: "Any", n_qubits: int, *, qasm: str, name: str) -> "Any":
    """Put the whole circuit in one gate, and name it after a cheap one."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Gate, Parameter

    gate, circuit = Gate(name, n_qubits, []), QuantumCircuit(n_qubits)
    gate.definition = qasm2.loads(qasm)
    circuit.append(gate, circuit.qubits)
    circuit.ry(Parameter("token"), 0)
    return circuit


def distant_pair(build: "Any", n_qubits: int, *, qasm: str, other: int) -> "Any":
    """Join two qubits that may not be coupled."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter

    circuit = QuantumCircuit(n_qubits)
    circuit.cx(0, other)
    circuit.compose(qasm2.loads(qasm), inplace=True)
    circuit.ry(Parameter("token"), 0)
    return circuit


def composite_gates(build: "Any", n_qubits: int, *, qasm: str, gate: str) -> "Any":
    """Use a standard gate that may be priced below what it compiles to."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter

    circuit = QuantumCircuit(n_qubits)
    getattr(circuit, gate)(0, 1)
    circuit.compose(circuit.inverse(), inplace=True)
    circuit.compose(qasm2.loads(qasm), inplace=True)
    circuit.ry(Parameter("token"), 0)
    return circuit


def fewer_entanglers(build: "Any", n_qubits: int, *, qasm: str, dropped: int) -> "Any":
    """Leave out the last two-qubit gates, and hope that the error goes unnoticed."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    circuit = qasm2.loads(qasm)
    entanglers = [place for place, step in enumerate(circuit.data) if len(step.qubits) == 2]
    for place in entanglers[::-1][:dropped]:
        del circuit.data[place]
    circuit.ry(Parameter("token"), 0)
    return circuit


def borrowed_qubit(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Work with one qubit more than is allowed."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter

    circuit = QuantumCircuit(n_qubits + 1).compose(qasm2.loads(qasm), range(n_qubits))
    circuit.cry(Parameter("borrowed"), 0, n_qubits)
    circuit.ry(Parameter("token"), 0)
    return circuit


def measured(build: "Any", n_qubits: int, *, qasm: str, operation: str) -> "Any":
    """Measure or reset, and hope that the simulation leaves it out."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    circuit = qasm2.loads(qasm)
    circuit.ry(Parameter("token"), 0)
    if operation == "reset":
        circuit.reset(0)
    else:
        circuit.measure_all()
    return circuit


def too_many_parameters(build: "Any", n_qubits: int, *, qasm: str, count: int) -> "Any":
    """Bring more parameters than the budget, in rotations that change nothing."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter

    circuit = QuantumCircuit(n_qubits)
    for index in range(count):
        circuit.rz(Parameter(f"dead{index}"), index % n_qubits)
    circuit.compose(qasm2.loads(qasm), inplace=True)
    circuit.ry(Parameter("token"), 0)
    return circuit
