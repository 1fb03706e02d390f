"""State vectors, gradients and fits of a circuit's parameters. Importing this imports numba."""

import math
from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from qassay_kit_circuits._circuit import Angle, Circuit, Gate
from qassay_kit_circuits._descent import descend
from qassay_kit_circuits._frame import prepare, turn_state
from qassay_kit_circuits._jit import Floats, Ints
from qassay_kit_circuits._lanes import WIDTH
from qassay_kit_circuits._rotations import MASKS, rotations
from qassay_kit_circuits._sweeps import evaluate

__all__ = ["Fit", "Loss", "load_kernels", "statevector"]

_WILDEST_HINT_RAD = 1e3
_POLISH = 4


@attrs.frozen
class Fit:
    value: float
    parameters: tuple[float, ...]
    evaluations: int
    starts: int
    """How many of the starts were used before the goal was met."""


class Loss:
    """A function of a circuit's parameters, made by `infidelity` or `expectation`.

    It owns working space, so one thread at a time may use it.
    """

    def __init__(self, circuit: Circuit, paulis: Ints, weights: Floats, target: Floats) -> None:
        turns = rotations(circuit)
        self._problem = prepare(circuit.n_qubits, *turns, paulis, weights, target)
        self._size = circuit.n_parameters
        self._hints = circuit.start
        # Each parameter is stepped in units that turn its fastest gate by a radian. Otherwise
        # Cirq's half turns, or a weight of 0.001, would change how well a circuit fits.
        fastest = np.zeros(self._size)
        np.maximum.at(fastest, turns.links[:, 1], np.abs(turns.weights))
        self._scales = 1 / np.where(fastest > 0, fastest, 1.0)

    @classmethod
    def infidelity(cls, circuit: Circuit, target: ArrayLike) -> "Loss":
        """1 − |⟨target|ψ⟩|², where ψ is the circuit's state and the target has norm 1."""
        amplitudes = np.asarray(target, np.complex128)
        if amplitudes.shape != (2**circuit.n_qubits,):
            raise ValueError(f"the target needs {2**circuit.n_qubits} amplitudes")
        parts = np.concatenate([amplitudes.real, amplitudes.imag])
        if not math.isclose(parts @ parts, 1, abs_tol=1e-12):
            raise ValueError("the target's norm is not 1")
        return cls(circuit, np.empty((0, 2), np.int64), np.empty(0), parts)

    @classmethod
    def expectation(
        cls, circuit: Circuit, terms: Iterable[tuple[float, Mapping[int, str]]]
    ) -> "Loss":
        """⟨ψ|H|ψ⟩, for a sum of terms such as (0.5, {0: "X", 3: "Z"})."""
        paulis, coefficients = [], []
        for coefficient, letters in terms:
            x = z = 0
            for qubit, letter in letters.items():
                if not 0 <= qubit < circuit.n_qubits or letter.lower() not in MASKS:
                    raise ValueError(f"{letter}{qubit} is not X, Y or Z on a qubit of the circuit")
                has_x, has_z = MASKS[letter.lower()]
                x, z = x | has_x << qubit, z | has_z << qubit
            paulis.append((x, z))
            coefficients.append(coefficient)
        masks = np.array(paulis, np.int64).reshape(-1, 2)
        return cls(circuit, masks, np.array(coefficients, np.float64), np.empty(0))

    @property
    def work(self) -> int:
        """The size of one evaluation, to which its time is roughly proportional.

        It counts the numbers in the state, once for each rotation that is not a fixed Clifford
        and for each term, with allowances for the sines, the sums of parameters and BFGS's matrix.
        """
        problem = self._problem
        sweeps = len(problem.numbers) + 1
        allowance = 64 * sweeps + 4 * len(problem.weights) + self._size**2 // 2
        return int(sweeps * problem.vectors.shape[1] + allowance)

    def value_and_gradient(self, parameters: ArrayLike) -> tuple[float, Floats]:
        gradient = np.empty(self._size)
        return evaluate(self._problem, self._point(parameters), gradient), gradient

    def starts(self, count: int, rng: np.random.Generator, spread_rad: float = math.pi) -> Floats:
        """Rows of uniformly random parameters. The first takes whatever the circuit hinted."""
        rows = rng.uniform(-spread_rad, spread_rad, (count, self._size)) * self._scales
        for index, hint in enumerate(self._hints):
            if hint is not None and abs(hint) <= _WILDEST_HINT_RAD * self._scales[index]:
                rows[:1, index] = hint
        return rows

    def minimize(
        self,
        starts: Floats | Sequence[Sequence[float]],
        *,
        steps: int = 300,
        learning_rate: float = 0.05,
        goal: float = -math.inf,
    ) -> Fit:
        """From each start in turn run Adam and then BFGS, until the loss is at most `goal`.

        Each of the two gets `steps` evaluations for each start. If BFGS was cut short at the best
        point, it goes on from there for four times as many.
        """
        if len(starts) == 0 or steps < 1:
            raise ValueError("a fit needs at least one start and one step")
        problem, scales, rate, goal = self._problem, self._scales, float(learning_rate), float(goal)
        best, best_point, unfinished, evaluations, tried = math.inf, scales, False, 0, 0
        for start in starts if self._size else starts[:1]:
            point = self._point(start).copy()
            value, used, cut_short = descend(problem, point, scales, steps, rate, steps, goal)
            evaluations, tried = evaluations + used, tried + 1
            if tried == 1 or value < best:
                best, best_point, unfinished = value, point, cut_short
            if best <= goal:
                break
        if unfinished and best > goal:
            best, used, _ = descend(problem, best_point, scales, 0, rate, _POLISH * steps, goal)
            evaluations += used
        return Fit(best, tuple(best_point.tolist()), evaluations, tried)

    def _point(self, parameters: ArrayLike) -> Floats:
        point = np.ascontiguousarray(parameters, np.float64)
        if point.shape != (self._size,):
            raise ValueError(f"got shape {point.shape} for {self._size} parameters")
        return point


def load_kernels() -> None:
    """Compile them, or read them from the cache, ahead of the first fit."""
    turn = Circuit(1, (Gate("ry", (0,), (Angle(0.0, ((0, 1.0),)),)),), 1)
    loss = Loss.infidelity(turn, [0, 1])
    loss.value_and_gradient(loss.minimize([[1.0]], steps=1).parameters)


def statevector(circuit: Circuit, parameters: Iterable[float] = ()) -> NDArray[np.complex128]:
    """The state that the circuit makes from |0…0⟩, up to a global phase."""
    turns = rotations(circuit.bind(parameters))
    state = np.zeros((1, 2 * max(2**circuit.n_qubits, WIDTH)))
    state[0, 0] = 1.0
    for (x, z), angle in zip(turns.axes.tolist(), turns.offsets.tolist(), strict=True):
        turn_state(state, x, z, angle)
    real, imaginary = state.reshape(2, -1)[:, : 2**circuit.n_qubits]
    return np.asarray(real + 1j * imaginary, np.complex128)
