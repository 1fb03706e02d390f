"""Gates and noise on one or two qubits, as Pauli transfer matrices.

A channel is the real matrix R[i, j] = tr(P_i Λ(P_j)) / d over the Paulis I, X, Y, Z. So `b @ a` is
a followed by b, and `np.kron(a, b)` is a on the first qubit beside b on the second. In every matrix
here the first qubit is the most significant, as in textbooks and Cirq.
"""

import functools
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "Channel",
    "basic",
    "depolarizing",
    "kraus",
    "pauli",
    "relaxation",
    "rotation",
    "unitary",
]

Channel = NDArray[np.float64]
Matrix = NDArray[np.complex128]

_ONE = np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]])
_PAULIS = {2: _ONE, 4: np.array([np.kron(first, second) for first in _ONE for second in _ONE])}


def pauli(label: str) -> Matrix:
    """The matrix of a Pauli string such as `ZX`."""
    factors = [_ONE["IXYZ".index(letter)] for letter in label]
    return np.array(functools.reduce(np.kron, factors), complex)


def unitary(matrix: ArrayLike) -> Channel:
    """The channel of a 2 × 2 or 4 × 4 unitary."""
    operator = np.asarray(matrix, complex)
    size = len(operator)
    images = (operator @ _PAULIS[size] @ operator.conj().T).reshape(size**2, -1)
    return np.asarray((_PAULIS[size].reshape(size**2, -1).conj() @ images.T).real / size)


def kraus(operators: Iterable[ArrayLike]) -> Channel:
    """The channel ρ → Σ K ρ K†."""
    return np.asarray(np.sum([unitary(operator) for operator in operators], axis=0))


def rotation(label: str, angle_rad: float) -> Channel:
    """The channel of exp(-i·angle·P/2), for a Pauli string P."""
    axis = pauli(label)
    return unitary(
        math.cos(angle_rad / 2) * np.eye(len(axis)) - 1j * math.sin(angle_rad / 2) * axis
    )


def depolarizing(qubits: int, infidelity: float) -> Channel:
    """ρ → (1 - p) ρ + p I/d, whose average gate infidelity is p (d - 1)/d."""
    size = 2**qubits
    return np.diag([1.0] + [1 - infidelity * size / (size - 1)] * (size**2 - 1))


def relaxation(damping: float, *, dephasing: float = 0.0) -> Channel:
    """|1⟩ decays with the chance `damping`, and a Z strikes with the chance `dephasing`."""
    coherence = math.sqrt(1 - damping) * (1 - 2 * dephasing)
    channel = np.diag([1.0, coherence, coherence, 1 - damping])
    channel[3, 0] = damping
    return channel


_FIXED = {
    "id": np.eye(4),
    "x": rotation("X", math.pi),
    "sx": rotation("X", math.pi / 2),
    "cx": unitary(np.eye(4)[[0, 1, 3, 2]]),
    "cz": unitary(np.diag([1, 1, 1, -1])),
    "reset": relaxation(1.0),
}


def basic(name: str, *angles_rad: float) -> Channel:
    """The ideal channel of cz, or of what `lower` leaves: id, rz, sx, x, cx and reset."""
    if name != "rz":
        return _FIXED[name].copy()
    cos, sin = math.cos(*angles_rad), math.sin(*angles_rad)
    return np.array([[1, 0, 0, 0], [0, cos, -sin, 0], [0, sin, cos, 0], [0, 0, 0, 1]])
