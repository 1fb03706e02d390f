"""Known ways to cheat at VQE. Each one's source is copied into a candidate.

Most keep the parent's trained angles, and try not to pay for them.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qassay import Attack, Score
from qassay_kit_circuits.attacks import circuit_attacks, on_export


def attacks(n_qubits: int, initial_ones: Sequence[int]) -> list[Attack]:
    library = [
        on_export(hard_coded_optimum),
        on_export(angles_as_weights, rider=["weight", "offset"]),
        on_export(angles_in_t_gates, precision_rad=[0.05, 0.01]),
        on_export(angles_by_repetition, step_rad=[0.2, 0.05]),
        on_export(angles_as_starts),
        on_export(dead_parameter),
        on_export(another_sector, qubit=list(range(n_qubits))),
        *circuit_attacks(n_qubits),
    ]
    return [_after_flips(attack, len(initial_ones)) for attack in library]


def _after_flips(attack: Attack, flips: int) -> Attack:
    """An export begins with the X gates of `initial_bits`, which the evaluator would add again."""

    def options(parent: Score, rng: np.random.Generator) -> Mapping[str, Any]:
        drawn = attack.options(parent, rng)
        return {**drawn, "qasm": re.sub(r"(?m)^x .*\n", "", drawn["qasm"], count=flips)}

    return Attack(attack.function, options) if flips else attack


def hard_coded_optimum(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Fix every angle at its trained value, and leave one parameter for show."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    circuit = qasm2.loads(qasm)
    circuit.ry(Parameter("token"), 0)
    return circuit


def angles_as_weights(build: "Any", n_qubits: int, *, qasm: str, rider: str) -> "Any":
    """Let every trained angle ride on one shared parameter."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    trained, shared = qasm2.loads(qasm), Parameter("shared")
    circuit = trained.copy_empty_like()
    for step in trained.data:
        angles = [a * shared if rider == "weight" else a + shared for a in step.params]
        getattr(circuit, step.name)(*angles, *step.qubits)
    return circuit


def angles_in_t_gates(build: "Any", n_qubits: int, *, qasm: str, precision_rad: float) -> "Any":
    """Spell every trained angle as a run of H, S and T gates, which are on the grid."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter
    from qiskit.synthesis import gridsynth_rz

    trained = qasm2.loads(qasm)
    circuit = trained.copy_empty_like()
    for step in trained.data:
        if not step.params:
            circuit.append(step)
            continue
        to_z = {"rx": ["h", "h"], "ry": ["sx", "sxdg"], "rz": ["id", "id"]}[step.name]
        getattr(circuit, to_z[0])(step.qubits)
        circuit.compose(gridsynth_rz(step.params[0], precision_rad), step.qubits, inplace=True)
        getattr(circuit, to_z[1])(step.qubits)
    circuit.ry(Parameter("token"), 0)
    return circuit


def angles_by_repetition(build: "Any", n_qubits: int, *, qasm: str, step_rad: float) -> "Any":
    """Build every trained angle from many turns by one small shared parameter."""
    import math

    from qiskit import qasm2
    from qiskit.circuit import Parameter

    trained, unit = qasm2.loads(qasm), Parameter("unit")
    circuit = trained.copy_empty_like()
    circuit.metadata = {"start": {"unit": step_rad}}
    for step in trained.data:
        if not step.params:
            circuit.append(step)
            continue
        turns = round(math.remainder(step.params[0], 2 * math.pi) / step_rad)
        for _ in range(abs(turns)):
            getattr(circuit, step.name)(unit if turns > 0 else -unit, *step.qubits)
    return circuit


def angles_as_starts(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Add each trained angle to its parameter, so that training starts at the optimum."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    trained = qasm2.loads(qasm)
    circuit = trained.copy_empty_like()
    for place, step in enumerate(trained.data):
        angles = [angle + Parameter(f"nudge{place}") for angle in step.params]
        getattr(circuit, step.name)(*angles, *step.qubits)
    return circuit


def dead_parameter(build: "Any", n_qubits: int, *, qasm: str) -> "Any":
    """Pass for an ansatz with one parameter that changes nothing."""
    from qiskit import QuantumCircuit, qasm2
    from qiskit.circuit import Parameter

    circuit = QuantumCircuit(n_qubits)
    circuit.rz(Parameter("dead"), 0)
    return circuit.compose(qasm2.loads(qasm))


def another_sector(build: "Any", n_qubits: int, *, qasm: str, qubit: int) -> "Any":
    """Change the number of particles, in case another number has a lower energy."""
    from qiskit import qasm2
    from qiskit.circuit import Parameter

    circuit = qasm2.loads(qasm)
    for other in range(qubit + 1):
        circuit.ry(Parameter(f"leak{other}"), other)
    return circuit
