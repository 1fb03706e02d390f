"""How many parameters a circuit is charged for."""

import functools
from collections import Counter

from qassay_kit_circuits import Angle, Circuit, Gate, count

FREE_RUN = 2
"""Room for T and its inverse round another gate."""
_SHARING_FACTORS = (1, -1, 2, -2, 0.5, -0.5)


def charged_parameters(circuit: Circuit, small_starts: bool) -> int:
    """Its free parameters, dead ones included, and the numbers that it has tuned for itself."""
    return _written_numbers(circuit, small_starts) + _spelt_numbers(circuit)


def free_uses(n_qubits: int) -> int:
    """Enough for one parameter to turn XX, YY and ZZ round a ring, or one gate on every pair."""
    return max(3 * n_qubits, n_qubits * (n_qubits - 1) // 2)


def _written_numbers(circuit: Circuit, small_starts: bool) -> int:
    """Angles are taken as written, so a fixed CRY is one, like a free one.

    Tuned numbers could also ride on one shared parameter, as in 0.731θ or θ + 0.731, so each
    different form counts. And if training starts near zero, the 0.731 in θ + 0.731 is the answer
    handed over, so it is charged as a fixed rotation beside a free one would be.
    """
    fixed = 0
    forms: set[str] = set()
    for angle in (angle for gate in circuit.gates for angle in gate.angles):
        on_grid = Angle(angle.offset).eighths is not None
        fixed += not on_grid and (small_starts or not angle.terms)
        if not angle.terms:
            continue
        bare = Angle(0.0, angle.terms) if on_grid or small_starts else angle
        if not any(_form(bare * factor) in forms for factor in _SHARING_FACTORS):
            forms.add(_form(bare))
    return fixed + max(circuit.n_parameters, len(forms))


def _spelt_numbers(circuit: Circuit) -> int:
    """The gates with which a number could be spelt out, a digit at a time, and never written.

    Clifford gates reach only stabilizer states, however many there are. Anything finer needs many
    fixed gates that are not Clifford, or many turns by one parameter. A plain run is charged where
    it stands. One that is broken up, or spread over qubits, meets a cap on the whole circuit.
    """
    digits, in_runs, run_lengths = 0, 0, [0] * circuit.n_qubits
    for gate in circuit.gates:
        if any(angle.terms for angle in gate.angles):
            for qubit in gate.qubits:
                run_lengths[qubit] = 0
        if _needs_t(gate.name, len(gate.qubits), _grid_part(gate)):
            digits += 1
            run_lengths[gate.qubits[-1]] += 1
            in_runs += run_lengths[gate.qubits[-1]] > FREE_RUN
    uses = Counter(i for gate in circuit.gates for angle in gate.angles for i, _ in angle.terms)
    digits += sum(max(used - free_uses(circuit.n_qubits), 0) for used in uses.values())
    # One more parameter buys room for one more digit, so dead ones gain nothing.
    return max(in_runs, digits - 2 * circuit.n_qubits - circuit.n_parameters)


def _grid_part(gate: Gate) -> tuple[Angle, ...]:
    """Its angles without the parameters and tuned numbers, which are paid for already."""
    constants = (Angle(angle.offset) for angle in gate.angles)
    return tuple(Angle() if constant.eighths is None else constant for constant in constants)


@functools.lru_cache(maxsize=1024)
def _needs_t(name: str, n_qubits: int, angles: tuple[Angle, ...]) -> bool:
    return count(Circuit(n_qubits, (Gate(name, tuple(range(n_qubits)), angles),))).t_count > 0


def _form(angle: Angle) -> str:
    """Alike for angles that differ only by rounding. Adding zero turns -0.0 into 0.0."""
    terms = " ".join(f"{weight:.12g}*{parameter}" for parameter, weight in angle.terms)
    return f"{angle.offset + 0.0:.12g} {terms}"
