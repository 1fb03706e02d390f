"""Public: how a job becomes native gates, and what it costs."""

import functools

import attrs

from qassay import Cost, Invalid, within
from qassay_kit_devices import limit_size
from qassay_kit_gates import (
    Circuit,
    Circuits,
    Operation,
    check_work,
    lower,
    read_circuits,
    read_qasm,
)
from qassay_qtype_gate_processor.spec import Spec

__all__ = ["Circuits"]

MOST_RECORDED_BITS = 20_000_000


def cost(spec: Spec, action: Circuits) -> Cost:
    shots = len(action.circuits) * action.shots
    limit_size(len(action.circuits), spec.max_circuits, "circuits")
    limit_size(shots, spec.max_shots, "circuits × shots")
    widest = max(circuit.n_bits for circuit in native_circuits(spec, action))
    limit_size(shots * widest, MOST_RECORDED_BITS, "circuits × shots × bits")
    return Cost({"shots": shots}, duration_s=1e-6 * shots * spec.shot_us)


@functools.lru_cache(maxsize=2)
def native_circuits(spec: Spec, action: Circuits) -> tuple[Circuit, ...]:
    """The circuits as they are played. Raises `Invalid` for a job that the device cannot run."""
    circuits, gates = [], 0
    for index, circuit in enumerate(read_circuits(action, stored=spec.stored_angles)):
        with within("circuits", index):
            circuits.append(_native(spec, circuit))
        gates += len(circuits[-1].operations)
        limit_size(gates, spec.max_gates, "or more native gates")
    # A qubit that is not recorded can still disturb the readout of others, so it is simulated too.
    check_work(attrs.evolve(one, measured=dict(enumerate(one.used))) for one in circuits)
    return tuple(circuits)


def _native(spec: Spec, circuit: Circuit) -> Circuit:
    if (highest := max(circuit.used)) >= spec.qubits:
        raise Invalid(f"uses qubit {highest}; allowed: qubits 0 to {spec.qubits - 1}")
    operations: list[Operation] = []
    for gate in lower(circuit, keep=spec.native_gates).operations:
        if len(gate.qubits) == 1 or (gate.name == "cx" and _is_native_cx(spec, gate.qubits)):
            operations.append(gate)
        else:
            operations += _rewritten(spec, gate)
    return attrs.evolve(circuit, operations=tuple(operations))


def _is_native_cx(spec: Spec, pair: tuple[int, ...]) -> bool:
    reversible = not spec.directed and pair[::-1] in spec.coupling_map
    return spec.two_qubit_gate == "cx" and (pair in spec.coupling_map or reversible)


def _rewritten(spec: Spec, gate: Operation) -> list[Operation]:
    """A cz, or a cx that needs Hadamards to become a cz or to turn round."""
    control, target = gate.qubits
    if not {(control, target), (target, control)} & set(spec.coupling_map):
        pairs = ", ".join(f"{first}-{second}" for first, second in spec.coupling_map) or "none"
        problem = f"needs a gate on qubits {control} and {target}, and circuits are not routed"
        raise Invalid(f"{problem}; coupled pairs: {pairs}")
    if gate.name == "cz":
        return [gate]
    if spec.two_qubit_gate == "cz":
        return [*_hadamard(target), Operation("cz", gate.qubits), *_hadamard(target)]
    both = [*_hadamard(control), *_hadamard(target)]
    return [*both, Operation("cx", (target, control)), *both]


@functools.cache
def _hadamard(qubit: int) -> tuple[Operation, ...]:
    return lower(read_qasm(f"h ${qubit};")).operations
