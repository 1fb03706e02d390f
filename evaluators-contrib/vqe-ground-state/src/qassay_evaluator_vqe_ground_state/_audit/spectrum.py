"""The Hamiltonian as Qiskit builds it, and its levels from a dense matrix at every size."""

import functools
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from qiskit.quantum_info import SparsePauliOp

from qassay_evaluator_vqe_ground_state._hamiltonians import Hamiltonian

Term = tuple[str, tuple[int, ...], float]
_NEGLIGIBLE = 1e-6


@attrs.frozen(eq=False)
class Spectrum:
    """Of H less its constant, which would only add rounding."""

    matrix: Any
    constant: float
    largest: float
    """The size of the largest coefficient."""
    size: float
    """The sum of the coefficients' sizes."""
    excess: NDArray[np.int64]
    """For each basis state, its ones less the particles. All zero if there is no sector."""
    lowest: float
    highest: float
    mixing: float
    """How strongly H joins the sector to the rest: not zero if its coefficients were rounded."""

    @property
    def ground_energy(self) -> float:
        return self.constant + self.lowest

    def error(self, state: NDArray[np.complex128], penalty: float) -> float:
        """The evaluator chooses the penalty, so the error is at least that inside the sector."""
        penalised = float(np.vdot(state, self.penalised(state, penalty)).real)
        inside = np.where(self.excess == 0, state, 0)
        if (weight := float(np.vdot(inside, inside).real)) > _NEGLIGIBLE:
            own = float(np.vdot(inside, self.matrix @ inside).real) / weight
        else:  # a state outside the sector is as bad as the worst one in it
            own = self.highest - _NEGLIGIBLE * (self.highest - self.lowest)
        return max(penalised - self.lowest, own - self.lowest, 0.0)

    def penalised(self, state: NDArray[np.complex128], penalty: float) -> NDArray[np.complex128]:
        return np.asarray(self.matrix @ state + penalty * self.excess**2 * state, np.complex128)


def spectrum_of(hamiltonian: Hamiltonian, particles: int | None) -> Spectrum:
    return _spectrum(_terms(hamiltonian), hamiltonian.width, particles)


def _terms(hamiltonian: Hamiltonian) -> tuple[Term, ...]:
    if hamiltonian.kind == "pauli":  # the user's text is part of the config, and is parsed once
        return tuple(
            ("".join(axis for _, axis in string), tuple(qubit for qubit, _ in string), weight)
            for string, weight in hamiltonian.terms()
        )
    width = hamiltonian.width
    bonds = [(i, (i + 1) % width) for i in range(width - 1 + (hamiltonian.periodic and width > 2))]
    if hamiltonian.kind == "tfim":
        field = [("X", (i,), -hamiltonian.h) for i in range(width)]
        return (*(("ZZ", bond, -1.0) for bond in bonds), *field)
    zz = hamiltonian.delta if hamiltonian.kind == "xxz" else 1.0
    return tuple((p, bond, w) for bond in bonds for p, w in (("XX", 1.0), ("YY", 1.0), ("ZZ", zz)))


@functools.lru_cache(maxsize=2)
def _spectrum(terms: tuple[Term, ...], n_qubits: int, particles: int | None) -> Spectrum:
    proper = [term for term in terms if term[0]]
    largest = max(abs(weight) for *_, weight in proper)
    # Qiskit drops entries that are small by an absolute measure, so it is given unit size.
    scaled = [(letters, qubits, weight / largest) for letters, qubits, weight in proper]
    operator = SparsePauliOp.from_sparse_list(scaled, n_qubits)
    matrix = largest * operator.to_matrix(sparse=True, force_serial=True)
    excess = np.zeros(2**n_qubits, np.int64)
    if particles is not None:
        excess += [f"{index:b}".count("1") - particles for index in range(len(excess))]
    rows = matrix[excess == 0]
    block = rows[:, excess == 0]
    levels = np.linalg.eigvalsh((block if block.data.imag.any() else block.real).toarray())
    return Spectrum(
        matrix=matrix,
        constant=sum(weight for letters, _, weight in terms if not letters),
        largest=largest,
        size=sum(abs(weight) for *_, weight in proper),
        excess=excess,
        lowest=float(levels[0]),
        highest=float(levels[-1]),
        mixing=float(np.linalg.norm(rows[:, excess != 0].data)),
    )
