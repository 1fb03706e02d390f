"""An artifact as rotations and Clifford gates, whose action comes from Qiskit's own matrices."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from qiskit.circuit.library import get_standard_gate_name_mapping

MAX_GATES = 50_000

# A Pauli is a code with two bits for each qubit, the first qubit lowest: X is 1, Z is 2, Y is 3.
X, Z, Y = 1, 2, 3
_LETTERS = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[1, 0], [0, -1]], [[0, -1j], [1j, 0]]])
_AXES = {"rx": X, "ry": Y, "rz": Z, "p": Z, "rxx": 5 * X, "ryy": 5 * Y, "rzz": 5 * Z}
_AXES["rzx"] = Z + 4 * X

Matrix = NDArray[np.complex128]


class OutOfClass(Exception):
    """The circuit is not one that may be scored."""


class Unreadable(Exception):
    """The circuit may be in the class, but the audit cannot take it apart."""


@attrs.frozen(eq=False)
class Action:
    """U†PU = sign·image, for each Pauli P. A rotation has a row for each quarter turn."""

    images: NDArray[np.uint8]
    signs: NDArray[np.int8]


@attrs.frozen(eq=False)
class Clifford:
    qubits: tuple[int, ...]
    matrix: Matrix
    action: Action


@attrs.frozen
class Rotation:
    qubits: tuple[int, ...]
    axis: int
    parameter: int
    weight: float
    offset: float

    @property
    def action(self) -> Action:
        return _turning(self.axis, len(self.qubits))


@attrs.frozen
class Program:
    n_qubits: int
    steps: tuple[Clifford | Rotation, ...]

    @property
    def n_parameters(self) -> int:
        return sum(isinstance(step, Rotation) for step in self.steps)


def read(artifact: Any, n_qubits: int) -> Program:
    try:
        width, gates = artifact["qubits"], artifact["gates"]
        if width != n_qubits and not (artifact.get("widens") and width < n_qubits):
            raise OutOfClass(f"it is not on {n_qubits} qubits")
        if len(gates) > MAX_GATES:
            raise OutOfClass(f"it has over {MAX_GATES} gates")
        steps = tuple(
            step for name, on, angles in gates for step in _steps(name, on, angles, n_qubits)
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise OutOfClass("it is no circuit of standard gates") from None
    parameters = [step.parameter for step in steps if isinstance(step, Rotation)]
    if sorted(parameters) != list(range(len(parameters))):
        raise OutOfClass("its rotations share parameters")
    return Program(n_qubits, steps)


@functools.cache
def pauli(code: int, width: int) -> Matrix:
    factors = [_LETTERS[code >> 2 * place & 3] for place in reversed(range(width))]
    return np.asarray(functools.reduce(np.kron, factors), np.complex128)


def _steps(
    name: str, qubits: Sequence[int], angles: Sequence[Any], n_qubits: int
) -> Iterator[Clifford | Rotation]:
    on = tuple(qubits)
    if len(set(on)) < len(on) or not all(type(q) is int and 0 <= q < n_qubits for q in on):
        raise ValueError(on)
    if not any(isinstance(angle, list) for angle in angles):
        yield Clifford(on, *_fixed(name, tuple(map(float, angles)), len(on)))
    elif name in _AXES:
        [(offset, [(parameter, weight), *others])] = angles
        if others or not 1 - 1e-9 <= abs(weight) < math.inf or len(on) != max(len(name) - 1, 1):
            raise OutOfClass(f"{name.upper()} is not a full turn by a parameter of its own")
        yield Rotation(on, _AXES[name], int(parameter), float(weight), float(offset))
    else:
        for axis, angle in _euler(name, angles):
            yield from _steps(axis, on, [angle], n_qubits)


def _euler(name: str, angles: Sequence[Any]) -> list[tuple[str, Any]]:
    match name, angles:
        case "u", [theta, phi, lam]:
            return [("rz", lam), ("ry", theta), ("rz", phi)]
        case "u2", [phi, lam]:
            return [("rz", lam), ("ry", math.pi / 2), ("rz", phi)]
        case "r", [theta, float(phi) | int(phi)]:
            return [("rz", -phi), ("rx", theta), ("rz", phi)]
        case "cu" | "cu3" | "crx" | "cry" | "crz" | "cp", _:
            if name != "cu" or any(isinstance(angle, list) for angle in angles[:3]):
                raise OutOfClass(f"{name.upper()} turns two axes by one parameter")
    raise Unreadable(f"it has a free {name.upper()} gate")


@functools.lru_cache(maxsize=4096)
def _fixed(name: str, angles: tuple[float, ...], width: int) -> tuple[Matrix, Action]:
    example = _standard_gates()[name]
    if name in ("measure", "reset") or width > 2:
        raise OutOfClass(f"{name.upper()} is not a Clifford gate")
    matrix = np.asarray(example.base_class(*angles).to_matrix(), np.complex128)
    if (action := _action([matrix], width)) is None:
        raise OutOfClass(f"{name.upper()} is fixed, and is not a Clifford gate")
    return matrix, action


_standard_gates = functools.cache(get_standard_gate_name_mapping)


@functools.cache
def _turning(axis: int, width: int) -> Action:
    halves = np.arange(4) * np.pi / 4
    turns = [np.cos(a) * pauli(0, width) - 1j * np.sin(a) * pauli(axis, width) for a in halves]
    action = _action(turns, width)
    assert action is not None
    return action


def _action(matrices: Sequence[Matrix], width: int) -> Action | None:
    basis = np.array([pauli(code, width) for code in range(4**width)])
    images = np.zeros((len(matrices), len(basis)), np.uint8)
    signs = np.zeros(images.shape, np.int8)
    for (row, matrix), code in itertools.product(enumerate(matrices), range(len(basis))):
        moved = matrix.conj().T @ basis[code] @ matrix
        parts = np.einsum("kij,ji->k", basis, moved).real / 2**width
        image = int(np.abs(parts).argmax())
        if not abs(parts[image]) > 1 - 1e-12:
            return None
        images[row, code], signs[row, code] = image, np.sign(parts[image])
    return Action(images, signs)
