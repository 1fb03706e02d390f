"""A loss over a circuit's parameters: Qiskit's decomposition, plain NumPy, and SciPy's L-BFGS."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import transpile
from qiskit.circuit import ParameterExpression, ParameterVector
from scipy import optimize, sparse

from qassay_kit_circuits.oracle._reading import Reading

Amplitudes = NDArray[np.complex128]
Floats = NDArray[np.float64]

MOST_WORK = 4e8
"""Over a landscape's evaluations, in gates × (amplitudes + `_GATE_OVERHEAD`): some seconds."""
_GATE_OVERHEAD = 600
_PAULIS = {
    "rx": np.array([[0, 1], [1, 0]], complex),
    "ry": np.array([[0, -1j], [1j, 0]]),
    "rz": np.array([[1, 0], [0, -1]], complex),
}


class _Done(Exception):
    pass


class Landscape:
    """⟨ψ|A|ψ⟩, where `operator` applies the Hermitian A to a state."""

    def __init__(self, reading: Reading, operator: Callable[[Amplitudes], Amplitudes]) -> None:
        symbols = ParameterVector("p", reading.n_parameters)
        basis = [*_PAULIS, "cx"]
        circuit = transpile(reading.circuit(symbols), basis_gates=basis, optimization_level=0)
        self._operator, self._size = operator, 2**reading.n_qubits
        self._gates: list[tuple[int, int] | NDArray[np.int64]] = []
        """A rotation as its row and 2^qubit; a CX as the permutation that it is."""
        rotations: list[Any] = []
        permutations: dict[tuple[int, ...], NDArray[np.int64]] = {}
        for step in circuit.data:
            wires = tuple(circuit.find_bit(qubit).index for qubit in step.qubits)
            if step.name == "cx":
                if wires not in permutations:
                    states = np.arange(self._size)
                    permutations[wires] = states ^ ((states >> wires[0] & 1) << wires[1])
                self._gates.append(permutations[wires])
            elif wires:
                self._gates.append((len(rotations), 2 ** wires[0]))
                rotations.append(step)
        self._axes = np.array([_PAULIS[step.name] for step in rotations]).reshape(-1, 2, 2)
        self._constants, weights = _affine([step.params[0] for step in rotations], len(symbols))
        # Points are in radians of each parameter's fastest gate as written, whatever its weight.
        self._units = np.full(len(symbols), 1e-300)
        for angle in (angle for step in reading.steps for angle in step.angles):
            for index, weight in angle.weights.items():
                self._units[index] = max(self._units[index], abs(weight))
        self._weights = weights @ sparse.diags_array(1 / self._units)
        self._hints = reading.hints
        self.evaluations_left = int(
            MOST_WORK / (len(self._gates) * (self._size + _GATE_OVERHEAD) + 1)
        )

    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        """By the adjoint method: ∂⟨A⟩/∂θ = Im⟨λ|P|ψ⟩ for exp(−iθP/2), with λ = Aψ carried back."""
        self.evaluations_left -= 1
        halves = (self._constants + self._weights @ point)[:, None, None] / 2
        turns = np.cos(halves) * np.eye(2) - 1j * np.sin(halves) * self._axes
        state = np.zeros(self._size, complex)
        state[0] = 1
        for gate in self._gates:
            state = _turned(state, turns[gate[0]], gate[1]) if type(gate) is tuple else state[gate]
        both = np.array([state, self._operator(state)])
        value, slopes = float(np.vdot(*both).real), np.zeros(len(turns))
        inverses = turns.conj().transpose(0, 2, 1)
        for gate in reversed(self._gates):
            if type(gate) is tuple:
                row, stride = gate
                slopes[row] = np.vdot(both[1], _turned(both[0], self._axes[row], stride)).imag
                both = _turned(both, inverses[row], stride)
            else:
                both = both[:, gate]
        return value, slopes @ self._weights

    def draw(self, rng: np.random.Generator, spread_rad: float = math.pi) -> Floats:
        return rng.uniform(-spread_rad, spread_rad, len(self._units))

    def lowest(
        self,
        goal: float,
        restarts: int,
        rng: np.random.Generator,
        *,
        hinted: bool,
        spread_rad: float = math.pi,
    ) -> float:
        """The least value met, on stopping at `goal`, after the restarts, or when work runs out."""
        best = math.inf

        def watched(point: Floats) -> tuple[float, Floats]:
            nonlocal best
            value, gradient = self.value_and_gradient(point)
            best = min(best, value)
            if best <= goal or self.evaluations_left <= 0:
                raise _Done
            return value, gradient

        starts = [self.draw(rng, spread_rad) for _ in range(restarts)]
        for index, hint in enumerate(self._hints if hinted else ()):
            if hint is not None:
                starts[0][index] = hint * self._units[index]
        options = {"ftol": 1e-15, "gtol": 1e-10, "maxcor": 50, "maxfun": 1500}
        try:
            for start in starts:
                optimize.minimize(watched, start, jac=True, method="L-BFGS-B", options=options)
        except _Done:
            pass
        return best


def _turned(states: Amplitudes, matrix: Amplitudes, stride: int) -> Amplitudes:
    return (matrix @ states.reshape(-1, 2, stride)).reshape(states.shape)


def _affine(angles: list[Any], n_parameters: int) -> tuple[Floats, Any]:
    """Constants and a sparse matrix, such that the angles are constants + matrix @ parameters."""
    constants = np.zeros(len(angles))
    weights = sparse.dok_array((len(angles), n_parameters))
    for row, angle in enumerate(angles):
        symbols = angle.parameters if isinstance(angle, ParameterExpression) else ()
        constants[row] = float(angle.bind_all(dict.fromkeys(symbols, 0.0)) if symbols else angle)
        for symbol in symbols:
            weights[row, symbol.index] = complex(angle.gradient(symbol)).real
    return constants, weights.tocsr()
