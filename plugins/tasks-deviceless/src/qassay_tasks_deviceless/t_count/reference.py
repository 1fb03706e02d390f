"""A worked solution: merge Pauli rotations, then shrink each commuting layer with TODD.

1. Pushing every Clifford gate to the end leaves one π/4 rotation about a Pauli string for each T.
2. Two rotations about one axis that can slide together make a Clifford, which is pushed on too.
3. Rotations that commute form a phase polynomial: a set of parities. Up to a Clifford, only the
   set's moments of degree 3 or less matter, so it can be swapped for a smaller set with the same
   moments. TODD (Heyfron and Campbell) finds one by adding a vector z to some of the parities.

Step 3 makes random choices, so the best of a few attempts is kept.
"""

import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import stim

from qassay_lab_client import connect

ATTEMPTS = 6
STEPS = {"t": 1, "tdg": -1}

Pauli: TypeAlias = stim.PauliString


class Circuit(NamedTuple):
    """T rotations about signed axes, then a Clifford C. A rotation about -P undoes one about P."""

    axes: list[Pauli]
    frame: list[Pauli]
    """C†·X·C for each qubit, then C†·Z·C."""


def read(qasm: str, n_qubits: int) -> Circuit:
    undone = stim.Tableau(n_qubits)
    axes = []
    for line in qasm.splitlines()[3:]:
        name, qubits = line.split()[0], [int(k) for k in re.findall(r"\[(\d+)\]", line)]
        if name in STEPS:
            axes.append(STEPS[name] * undone.z_output(qubits[0]))
        else:
            undone.prepend(stim.Tableau.from_named_gate(name.upper()).inverse(), qubits)
    frame = [image(k) for image in (undone.x_output, undone.z_output) for k in range(n_qubits)]
    return Circuit(axes, frame)


def push_s(axis: Pauli, later: Circuit) -> Circuit:
    """The circuit that is `later`, after an S rotation about the axis."""

    def moved(paulis: list[Pauli]) -> list[Pauli]:
        return [p if p.commutes(axis) else 1j * axis * p for p in paulis]

    return Circuit(moved(later.axes), moved(later.frame))


def merge(circuit: Circuit) -> Circuit:
    done: list[Pauli] = []
    rest = Circuit(list(circuit.axes), circuit.frame)
    while rest.axes:
        axis = rest.axes.pop(0)
        twins = (axis, -axis)
        stops = (k for k in reversed(range(len(done))) if blocks(done[k], twins))
        stop = next(stops, None)
        if stop is None or done[stop] not in twins:
            done.append(axis)
        elif done.pop(stop) == axis:
            rest = push_s(axis, rest)
    return Circuit(done, rest.frame)


def blocks(earlier: Pauli, twins: tuple[Pauli, Pauli]) -> bool:
    return earlier in twins or not earlier.commutes(twins[0])


class Echelon:
    """Gaussian elimination over GF(2). The lowest `tags` bits of a row record how it was made."""

    def __init__(self, tags: int) -> None:
        self.tags = tags
        self.rows: list[int] = []

    def reduce(self, vector: int) -> int:
        for row in self.rows:
            if vector ^ row < vector:
                vector ^= row
        return vector

    def dependencies(self, vectors: Iterable[int]) -> list[int]:
        """Adds the vectors, and returns the tags of the sums that vanish."""
        found = []
        for vector in map(self.reduce, vectors):
            if vector >> self.tags:
                self.rows.append(vector)
            elif vector:
                found.append(vector)
        return found


def ones(mask: int) -> list[int]:
    return [k for k in range(mask.bit_length()) if mask >> k & 1]


def odd_ones_out(parities: Iterable[int]) -> list[int]:
    """Two T gates on one parity are a Clifford, and one on the empty parity is a global phase."""
    kept: set[int] = set()
    for parity in parities:
        kept ^= {parity}
    return sorted(kept - {0})


def todd_step(parities: list[int], rank: int, rng: random.Random) -> list[int] | None:
    """A smaller set with the same moments, if adding some z to some subset y gives one.

    The moments stay if y has even size and the sum of a⊗a over y is z⊗w + w⊗z for some w. The
    empty parity is free, so it evens up the size.
    """
    size = len(parities)

    def outer(left: int, right: int) -> int:
        return sum(right << rank * k for k in ones(left)) << size

    squares = Echelon(size)
    for_every_z = squares.dependencies(outer(a, a) | 1 << k for k, a in enumerate(parities))
    points = [*parities, 0]
    # Elimination is linear, so each z's vectors are sums of two that are reduced here, once.
    crossed = [
        [squares.reduce(outer(a, 1 << k) ^ outer(1 << k, a)) for k in range(rank)] for a in points
    ]
    pairs = defaultdict(list)
    for i, j in itertools.combinations(range(size + 1), 2):
        pairs[points[i] ^ points[j]].append((i, j))

    for z in sorted(pairs, key=lambda z: rng.random() - len(pairs[z])):
        i, j = pairs[z][0]
        sums = (left ^ right for left, right in zip(crossed[i], crossed[j], strict=True))
        subsets = for_every_z + Echelon(size).dependencies(sums)
        best = parities
        for y in mixtures(subsets, rng):
            y |= y.bit_count() % 2 << size
            # Two parities that differ by z cancel if just one of them is moved.
            if any((y >> i ^ y >> j) & 1 for i, j in pairs[z]):
                moved = odd_ones_out(a ^ z if y >> k & 1 else a for k, a in enumerate(points))
                best = min(best, moved, key=len)
        if best is not parities:
            return best
    return None


def mixtures(basis: list[int], rng: random.Random) -> Iterator[int]:
    """A random walk over the span, which takes each basis vector once."""
    total = 0
    for vector in rng.sample(basis, len(basis)):
        total ^= vector
        yield total


def as_parities(layer: list[Pauli]) -> tuple[list[Pauli], list[int]]:
    """Independent generators, and each axis as a product of them, up to its sign."""
    generators: list[Pauli] = []
    parities = []
    span = Echelon(len(layer))
    for axis in layer:
        bits = sum(letter << 2 * k for k, letter in enumerate(axis))
        tag = 1 << len(generators)
        if found := span.dependencies([bits << len(layer) | tag]):
            parities.append(found[0] ^ tag)
        else:
            generators.append(axis)
            parities.append(tag)
    return generators, parities


def shrink(layer: list[Pauli], later: Circuit, rng: random.Random) -> tuple[list[Pauli], Circuit]:
    """A layer with fewer rotations, and the circuit after it with the Clifford that is owed."""
    generators, old = as_parities(layer)
    rank = len(generators)
    new = odd_ones_out(old)
    while smaller := todd_step(new, rank, rng):
        new = smaller
    if len(new) == len(old):
        return layer, later

    def product(parity: int) -> Pauli:
        result = Pauli(len(layer[0]))
        for k in ones(parity):
            result *= generators[k]
        return result

    terms = [(a, 1 if product(a) == axis else -1) for a, axis in zip(old, layer, strict=True)]
    terms += [(a, -1) for a in new]

    def owed(state: int) -> int:
        return sum(steps * ((a & state).bit_count() % 2) for a, steps in terms)

    # What is owed is quadratic: S gates, and CZ gates, each of which is three S rotations.
    s_gates = {1 << k: owed(1 << k) // 2 for k in range(rank)}
    for a, b in itertools.combinations(list(s_gates), 2):
        if (owed(a | b) - owed(a) - owed(b)) % 8:
            s_gates |= {a: s_gates[a] - 1, b: s_gates[b] - 1, a | b: 1}
    for parity, count in s_gates.items():
        for _ in range(count % 4):
            later = push_s(product(parity), later)
    return [product(a) for a in new], later


def sweep(circuit: Circuit, rng: random.Random) -> Circuit:
    """Carries a commuting layer through the circuit, shrinking it each time that it has grown."""
    done: list[Pauli] = []
    layer: list[Pauli] = []
    while circuit.axes:
        done += [axis for axis in layer if not axis.commutes(circuit.axes[0])]
        layer = [axis for axis in layer if axis.commutes(circuit.axes[0])]
        waiting: list[Pauli] = []
        for axis in circuit.axes:
            free = all(map(axis.commutes, itertools.chain(layer, waiting)))
            (layer if free else waiting).append(axis)
        layer, circuit = shrink(layer, Circuit(waiting, circuit.frame), rng)
    return Circuit(done + layer, circuit.frame)


def optimise(circuit: Circuit, rng: random.Random) -> Circuit:
    while len((shorter := merge(sweep(circuit, rng))).axes) < len(circuit.axes):
        circuit = shorter
    return circuit


def write(circuit: Circuit, n_qubits: int) -> str:
    """Turns each axis into Z on one qubit. Nothing is undone until the final Clifford."""
    lines = ["OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg q[{n_qubits}];"]
    applied = stim.Tableau(n_qubits)

    def emit(name: str, *qubits: int) -> None:
        lines.append(f"{name} {','.join(f'q[{k}]' for k in qubits)};")
        if name not in STEPS:
            applied.append(stim.Tableau.from_named_gate(name.upper()), qubits)

    for axis in circuit.axes:
        for qubit in applied(axis).pauli_indices("Y"):
            emit("s", qubit)
        for qubit in applied(axis).pauli_indices("X"):
            emit("h", qubit)
        target, *others = applied(axis).pauli_indices()
        for qubit in others:
            emit("cx", qubit, target)
        emit("t" if applied(axis).sign == 1 else "tdg", target)

    xs, zs = circuit.frame[:n_qubits], circuit.frame[n_qubits:]
    surplus = stim.Tableau.from_conjugated_generators(xs=xs, zs=zs).then(applied)
    for instruction in surplus.inverse().to_circuit("elimination"):
        for targets in instruction.target_groups():
            emit(instruction.name.lower(), *(target.value for target in targets))
    return "\n".join([*lines, ""])


def solve(qasm: str, n_qubits: int, attempts: int = ATTEMPTS) -> str:
    given = read(qasm, n_qubits)
    merged = merge(given)
    rng = random.Random(0)
    best = min((optimise(merged, rng) for _ in range(attempts)), key=lambda c: len(c.axes))
    print(f"T count: {len(given.axes)} given, {len(merged.axes)} merged, {len(best.axes)} by TODD")
    return write(best, n_qubits)


def main() -> None:
    lab = connect()
    given = lab.task()["given"]
    lab.answer({"qasm": solve(given["qasm"], given["n_qubits"])})


if __name__ == "__main__":
    main()
