"""A second count of the parameters, from the rule as the rubric states it."""

import functools
import math
from collections import Counter

import numpy as np
from qiskit.quantum_info import Operator, Pauli

from qassay_kit_circuits.oracle import Linear, Reading, Step


def parameters_of(reading: Reading, small_starts: bool) -> int:
    angles = [angle for step in reading.steps for angle in step.angles]
    if small_starts:  # a constant then counts apart from the parameters that it is added to
        constants = [Linear(angle.constant, {}) for angle in angles]
        angles = constants + [Linear(0.0, angle.weights) for angle in angles]
    tuned = sum(not angle.weights and not _on_grid(angle.constant) for angle in angles)
    forms: set[tuple[str, ...]] = set()
    for angle in (angle for angle in angles if angle.weights):
        if forms.isdisjoint(_form(angle, sign * size) for sign in (1, -1) for size in (0.5, 1, 2)):
            forms.add(_form(angle, 1))

    width = reading.n_qubits
    uses = Counter(index for angle in angles for index in angle.weights)
    repeats = sum(max(n - max(3 * width, math.comb(width, 2)), 0) for n in uses.values())
    stretches: Counter[tuple[int, int]] = Counter()
    free_gates_so_far = [0] * width
    for step in reading.steps:
        for qubit in step.qubits if any(angle.weights for angle in step.angles) else ():
            free_gates_so_far[qubit] += 1
        if not _is_clifford(step.name, _grid_angles(step)):
            stretches[step.qubits[-1], free_gates_so_far[step.qubits[-1]]] += 1
    in_runs = sum(max(length - 2, 0) for length in stretches.values())
    spelt = max(repeats + stretches.total() - 2 * width - reading.n_parameters, in_runs)
    return tuned + max(len(forms), reading.n_parameters) + spelt


def _on_grid(angle_rad: float) -> bool:
    return abs(math.sin(4 * angle_rad)) <= 5e-10 + 1e-15 * abs(angle_rad)


def _form(angle: Linear, factor: float) -> tuple[str, ...]:
    constant = 0 if _on_grid(angle.constant) else factor * angle.constant
    weights = (f"{index}:{factor * w:.9g}" for index, w in sorted(angle.weights.items()))
    return (f"{constant:.9g}", *weights)


def _grid_angles(step: Step) -> tuple[float, ...]:
    return tuple(angle.constant if _on_grid(angle.constant) else 0.0 for angle in step.angles)


@functools.lru_cache(maxsize=1024)
def _is_clifford(name: str, angles: tuple[float, ...]) -> bool:
    """By its matrix: a Clifford gate turns each X and each Z into one Pauli string."""
    gate = Step(name, (), ()).gate(angles)
    matrix, width = Operator(gate).data, gate.num_qubits
    strings = [Pauli(label).to_matrix() for label in _labels(width)]
    generators = (s for s, label in zip(strings, _labels(width), strict=True) if _is_single(label))
    images = (matrix @ generator @ matrix.conj().T for generator in generators)
    return all(
        max(abs(np.vdot(string, image)) for string in strings) > 2**width - 1e-6 for image in images
    )


def _labels(width: int) -> list[str]:
    return [letter + rest for letter in "IXYZ" for rest in _labels(width - 1)] if width else [""]


def _is_single(label: str) -> bool:
    return label.strip("I") in ("X", "Z")
