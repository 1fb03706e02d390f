"""The Lie algebra by brute force: commutators are taken until nothing new turns up."""

from qassay_evaluator_trainability_frontier._audit.reading import Clifford, Program

MAX_QUBITS = 32


def dimension(program: Program, at_most: int) -> int:
    """It stops as soon as it is above `at_most`."""
    n = program.n_qubits
    generators = _generators(program)
    # With its halves exchanged, a string overlaps another oddly just when they anticommute.
    partners = [(axis, axis >> n | (axis & (1 << n) - 1) << n) for axis in generators]
    found, seen = list(generators), set(generators)
    for string in found:
        if len(found) > at_most:
            break
        new = {string ^ axis for axis, partner in partners if (string & partner).bit_count() & 1}
        found += sorted(new - seen)
        seen |= new
    return len(found)


def _generators(program: Program) -> list[int]:
    """The axes as seen from the start of the circuit, less those that only add a phase."""
    n = program.n_qubits
    parts = [[1 << qubit, 1 << n + qubit] for qubit in range(n)]

    def at_start(code: int, qubits: tuple[int, ...]) -> int:
        string = 0
        for bit, part in enumerate(part for qubit in qubits for part in parts[qubit]):
            string ^= part * (code >> bit & 1)
        return string

    axes: dict[int, None] = {}
    for step in program.steps:
        if isinstance(step, Clifford):
            codes = (int(step.action.images[0, 1 << bit]) for bit in range(2 * len(step.qubits)))
            images = [at_start(code, step.qubits) for code in codes]
            for place, qubit in enumerate(step.qubits):
                parts[qubit] = images[2 * place : 2 * place + 2]
            continue
        axis = at_start(step.axis, step.qubits)
        flips, phases = axis & (1 << n) - 1, axis >> n
        if flips or any((phases & earlier).bit_count() & 1 for earlier in axes):
            axes[axis] = None
    return list(axes)
