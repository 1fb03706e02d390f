"""An artifact, read again from scratch, with Qiskit's own table of gates."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
from qiskit import QuantumCircuit
from qiskit.circuit import Gate
from qiskit.circuit.library import get_standard_gate_name_mapping

_STANDARD = get_standard_gate_name_mapping()


class Linear(NamedTuple):
    """An angle: `constant` plus weight × parameter for each item of `weights`."""

    constant: float
    weights: dict[int, float]

    def at(self, values: Sequence[Any]) -> Any:
        return sum((weight * values[i] for i, weight in self.weights.items()), self.constant)


class Step(NamedTuple):
    name: str
    qubits: tuple[int, ...]
    angles: tuple[Linear, ...]

    def gate(self, angles: Sequence[Any]) -> Gate:
        return _STANDARD[self.name].base_class(*angles)


@attrs.frozen
class Reading:
    n_qubits: int
    steps: tuple[Step, ...]
    n_parameters: int
    hints: tuple[float | None, ...]
    names: tuple[Any, ...]

    @classmethod
    def of(cls, artifact: Any, n_qubits: int, flipped: Sequence[int] = ()) -> "Reading":
        """A unitary circuit on `n_qubits`, after X on the `flipped` ones; or `ValueError`."""
        try:
            width, steps = artifact["qubits"], [_step(*item) for item in artifact["gates"]]
            if width > n_qubits or (width < n_qubits and artifact.get("widens") is not True):
                raise ValueError(f"it has {width} qubits, not {n_qubits}")
            if not all(0 <= qubit < width for step in steps for qubit in step.qubits):
                raise ValueError("a gate is on a qubit that the circuit does not have")
            used = {i for step in steps for angle in step.angles for i in angle.weights}
            if used != set(range(len(used))):
                raise ValueError("its parameters are not numbered from 0 without gaps")
            hints = tuple(artifact.get("start", ()))
        except (TypeError, KeyError, AttributeError, OverflowError) as error:
            raise ValueError(f"it is not a circuit ({type(error).__name__})") from None
        flips = [Step("x", (qubit,), ()) for qubit in flipped]
        return cls(n_qubits, (*flips, *steps), len(used), hints, _names(artifact))

    def circuit(self, values: Sequence[Any]) -> QuantumCircuit:
        """With a number, or a Qiskit parameter, for each parameter."""
        circuit = QuantumCircuit(self.n_qubits)
        for step in self.steps:
            gate = step.gate([angle.at(values) for angle in step.angles])
            circuit.append(gate, step.qubits, copy=False)
        return circuit

    def rounding(self, values: Sequence[float]) -> float:
        """How far two sound simulators may differ on an expectation of size 1."""
        sizes = (
            abs(angle.constant) + sum(abs(w * values[i]) for i, w in angle.weights.items())
            for step in self.steps
            for angle in step.angles
        )
        return 1e-12 + 1e-15 * (16 * len(self.steps) + sum(sizes))


def _step(name: str, qubits: Sequence[int], angles: Sequence[Any]) -> Step:
    if name in ("measure", "reset"):
        raise ValueError(f"it has a {name}")
    if not isinstance(model := _STANDARD.get(name), Gate):
        raise ValueError(f"{name!a:.40} is not a standard gate")
    if not len(qubits) == len(set(qubits)) == model.num_qubits or len(angles) != len(model.params):
        raise ValueError(f"a {name} has the wrong qubits or angles")
    return Step(name, tuple(qubits), tuple(map(_linear, angles)))


def _linear(item: Any) -> Linear:
    constant, terms = item if isinstance(item, list) else (item, ())
    angle = Linear(float(constant), {index: float(weight) for index, weight in terms})
    if not all(map(math.isfinite, (angle.constant, *angle.weights.values()))):
        raise ValueError("an angle is not finite")
    return angle


def _names(artifact: Any) -> tuple[Any, ...]:
    provenance = artifact.get("provenance")
    names = provenance.get("names") if isinstance(provenance, dict) else None
    return tuple(names) if isinstance(names, list) else ()
