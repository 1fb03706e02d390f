"""The three noise models, written out again one step at a time."""

from collections.abc import Iterator, Mapping

import stim

from qassay_evaluator_qec_memory._audit.timeline import Moment, Timeline, gate_data
from qassay_evaluator_qec_memory._config import Noise


def noisy(timeline: Timeline, noise: Noise, workless: Mapping[int, set[int]]) -> stim.Circuit:
    lines: list[str] = []
    for now, moment in enumerate(timeline.moments):
        idle = timeline.qubits - moment.busy
        if noise.model == "uniform":
            idle |= workless.get(now, set())
        lines += _lines(moment, idle, timeline.qubits, noise)
    return stim.Circuit("\n".join(lines))


def _lines(
    moment: Moment, idle: frozenset[int], qubits: frozenset[int], noise: Noise
) -> Iterator[str]:
    p = noise.p
    one, two, measuring, resetting = f"DEPOLARIZE1({p})", f"DEPOLARIZE2({p})", p, p
    if noise.model == "si1000":
        one, measuring, resetting = f"DEPOLARIZE1({p / 10})", 5 * p, 2 * p
    elif noise.model == "biased_z":
        pz = p * noise.bias / (1 + noise.bias)
        one = two = f"PAULI_CHANNEL_1({(p - pz) / 2}, {(p - pz) / 2}, {pz})"

    after = [f"{one} {qubit}" for qubit in sorted(idle)]
    collapsed: set[int] = set()
    for step in moment.steps:
        gate, on = gate_data(step.name), " ".join(map(str, step.qubits))
        if gate.is_unitary:
            after.append(f"{two if len(step.qubits) == 2 else one} {on}")
            continue
        collapsed.update(step.qubits)
        flip = "Z_ERROR" if step.name.endswith("X") else "X_ERROR"
        if gate.produces_measurements:
            yield f"{flip}({measuring}) {on}"
        if gate.is_reset:
            after.append(f"{flip}({resetting}) {on}")
    if noise.model == "si1000" and collapsed:
        after += [f"DEPOLARIZE1({2 * p}) {qubit}" for qubit in sorted(qubits - collapsed)]
    yield from moment.lines
    yield from after
