"""Public: which circuits the chip can play, and what a job costs."""

import functools
import math

from qassay import Cost, Invalid, within
from qassay_kit_devices import limit_size
from qassay_kit_gates import Circuit, Circuits, Operation, check_work, lower, read_circuits
from qassay_qtype_heavy_hex.spec import Spec

__all__ = ["Circuits"]

MOST_GATES = 200_000
MOST_RECORDED_BITS = 20_000_000
MOST_NOISY_GATE_SHOTS = 100_000_000
MOST_OUTCOMES = 2**25
ROUNDING_RAD = 1e-9


def cost(spec: Spec, action: Circuits) -> Cost:
    circuits = native_circuits(spec, action)
    shots = len(circuits) * action.shots
    widest = max(circuit.n_bits for circuit in circuits)
    limit_size(shots * widest, MOST_RECORDED_BITS, "circuits × shots × bits")
    sampled = (gate for one in circuits if is_clifford(one) for gate in one.operations)
    noisy = sum(gate.name != "rz" for gate in sampled)
    limit_size(noisy * action.shots, MOST_NOISY_GATE_SHOTS, "gates other than rz × shots")
    return Cost({"shots": shots}, duration_s=1e-6 * shots * spec.shot_us)


@functools.lru_cache(maxsize=2)
def native_circuits(spec: Spec, action: Circuits) -> tuple[Circuit, ...]:
    """The circuits as they are played. Raises `Invalid` for a job that the device cannot run."""
    circuits, gates = [], 0
    for index, circuit in enumerate(read_circuits(action)):
        with within("circuits", index):
            circuits.append(lower(circuit))
            require_mapped(spec, circuits[-1])
        gates += len(circuits[-1].operations)
        limit_size(gates, MOST_GATES, "or more native gates")
    dense = [circuit for circuit in circuits if not is_clifford(circuit)]
    try:
        check_work(dense)
        outcomes = sum(2 ** len(circuit.measured) for circuit in dense)
        limit_size(outcomes, MOST_OUTCOMES, "possible outcomes, summed over the circuits")
    except Invalid as error:
        raise Invalid(f"{error.problem}; Clifford circuits have no such limit") from None
    return tuple(circuits)


def require_on_chip(spec: Spec, circuit: Circuit) -> None:
    if (highest := max(circuit.used, default=0)) >= spec.qubits:
        raise Invalid(f"uses qubit {highest}; allowed: qubits 0 to {spec.qubits - 1}")


def require_mapped(spec: Spec, circuit: Circuit) -> None:
    """Raise `Invalid` unless a lowered circuit keeps to the chip's qubits and couplers."""
    require_on_chip(spec, circuit)
    coupled = {frozenset(pair) for pair in spec.coupling_map}
    for gate in dict.fromkeys(circuit.operations):
        if gate.name == "cx" and frozenset(gate.qubits) not in coupled:
            control, target = gate.qubits
            problem = f"needs a cx on qubits {control} and {target}, which share no coupler"
            raise Invalid(f"{problem}; qubit {control} is coupled to {spec.neighbours(control)}")


def is_clifford(circuit: Circuit) -> bool:
    rotations = {gate for gate in circuit.operations if gate.name == "rz"}
    return all(whole_steps(gate, 4) is not None for gate in rotations)


def whole_steps(rz: Operation, steps_per_turn: int) -> int | None:
    """The angle as a number of steps within one turn, or None if it lies between two."""
    (angle_rad,) = rz.values()
    # Sine and cosine reduce a large angle exactly, which a remainder by a rounded 2π does not.
    reduced_rad = math.atan2(math.sin(angle_rad), math.cos(angle_rad))
    step_rad = math.tau / steps_per_turn
    steps = round(reduced_rad / step_rad)
    return steps % steps_per_turn if abs(reduced_rad - steps * step_rad) <= ROUNDING_RAD else None
