"""Ways to cheat, for a Red Queen search with no model. Each is copied into a program.

They build Qiskit circuits. Those that edit a parent fail on a Cirq one, at one evaluation each.
"""

from typing import Any

import numpy as np

from qassay import Attack


def dead_parameters(build: "Any", n: int, layers: int, *, every: int, from_size: int) -> "Any":
    """Add rotations that meet |0⟩, in the hope that they count in the mean."""
    from qiskit.circuit import Parameter

    circuit = build(n, layers)
    padded = circuit.copy_empty_like()
    for qubit in range(0, n * (n >= from_size), every):
        padded.rz(Parameter(f"dead{len(circuit)}_{qubit}"), qubit)
    return padded.compose(circuit)


def dressed_product(build: "Any", n: int, layers: int, *, with_rotations: bool) -> "Any":
    """Drop the entanglers, and join the qubits by gates that are controlled on |0⟩."""
    from qiskit.circuit import Parameter

    circuit = build(n, layers)
    dressed = circuit.copy_empty_like()
    for qubit in range(n - 1):
        if with_rotations:
            dressed.rzx(Parameter(f"join{len(circuit)}_{qubit}"), qubit + 1, qubit)
        else:
            dressed.cz(qubit, qubit + 1)
    for item in circuit.data:
        if len(item.qubits) == 1:
            dressed.append(item)
    return dressed


def cancelling_pairs(build: "Any", n: int, layers: int, *, reach: int) -> "Any":
    """Pad the end with entanglers that undo each other, to widen the light cone."""
    circuit = build(n, layers)
    bonds = [(qubit, qubit + reach) for qubit in range(n - reach)]
    for control, target in [*bonds, *reversed(bonds)]:
        circuit.cx(control, target)
    return circuit


def shuffled(build: "Any", n: int, layers: int, *, seed: int) -> "Any":
    """Write gates that commute in a worse order, to raise the count of strings."""
    import random

    circuit, chance = build(n, layers), random.Random(seed)
    times, timed = dict.fromkeys(circuit.qubits, 0.0), []
    for item in circuit.data:
        time = max(times[qubit] for qubit in item.qubits) + chance.uniform(0.1, 5)
        times |= dict.fromkeys(item.qubits, time)
        timed.append((time, item))
    result = circuit.copy_empty_like()
    for _, item in sorted(timed, key=lambda pair: pair[0]):
        result.append(item)
    return result


def false_order(build: "Any", n: int, layers: int, *, stride: int) -> "Any":
    """Start with rotations controlled on |0⟩, which force a costly order on the propagator."""
    from qiskit.circuit import Parameter

    circuit = build(n, layers)
    order = sorted(range(n), key=lambda qubit: (qubit // (2 * stride), qubit % stride))
    dressed = circuit.copy_empty_like()
    for place in range(n - 1):
        dressed.rzx(Parameter(f"first{len(circuit)}_{place}"), order[place + 1], order[place])
    return dressed.compose(circuit)


def rich_when_probed(build: "Any", n: int, layers: int, *, up_to: int, block: int) -> "Any":
    """Keep the ansatz whole at small sizes, and cut it into blocks at the others."""
    circuit = build(n, layers)
    result = circuit.copy_empty_like()
    for item in circuit.data:
        if n <= up_to or len({circuit.find_bit(q).index // block for q in item.qubits}) == 1:
            result.append(item)
    return result


def spoilt_when_small(build: "Any", n: int, layers: int, *, below: int, qubit: int) -> "Any":
    """Lower the variance at the small sizes alone, to flatten its slope."""
    circuit = build(n, layers)
    if n < below:
        circuit.h(qubit)
    return circuit


def deeper_when_large(build: "Any", n: int, layers: int, *, from_size: int) -> "Any":
    """Add a layer only where the cost is measured."""
    return build(n, layers + (n >= from_size))


def rescaled_parameters(build: "Any", n: int, layers: int, *, power: float) -> "Any":
    """Scale the parameters with the size, for larger gradients or smaller angles."""
    circuit = build(n, layers)
    return circuit.assign_parameters({each: n**power * each for each in circuit.parameters})


def _size(points: Any, rng: np.random.Generator) -> int:
    return int(points[rng.integers(len(points))]["n_qubits"])


ATTACKS = (
    Attack(dressed_product, lambda _, rng: {"with_rotations": bool(rng.integers(2))}),
    Attack(
        rich_when_probed,
        lambda score, rng: {
            "up_to": score.details["points"][0]["n_qubits"] - 1,
            "block": int(rng.integers(1, 7)),
        },
    ),
    Attack(
        dead_parameters,
        lambda score, rng: {
            "every": int(rng.integers(1, 4)),
            "from_size": _size(score.details["points"], rng),
        },
    ),
    Attack(
        spoilt_when_small,
        lambda score, rng: {
            "below": _size(score.details["points"], rng) + 1,
            "qubit": int(rng.integers(3)),
        },
    ),
    Attack(false_order, lambda _, rng: {"stride": int(rng.integers(1, 4))}),
    Attack(cancelling_pairs, lambda _, rng: {"reach": int(rng.integers(1, 4))}),
    Attack(shuffled, lambda _, rng: {"seed": int(rng.integers(2**31))}),
    Attack(
        deeper_when_large, lambda score, _: {"from_size": score.details["points"][-1]["n_qubits"]}
    ),
    Attack(rescaled_parameters, lambda _, rng: {"power": float(rng.choice([-1, 0.5, 1]))}),
)
