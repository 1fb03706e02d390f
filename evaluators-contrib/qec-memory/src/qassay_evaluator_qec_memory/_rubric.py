"""What the evaluator tells hosts, models and people about itself."""

from typing import get_args

from qassay import Descriptor, Objective, Rubric
from qassay_evaluator_qec_memory._config import MAX_EXACT_DISTANCE, Config, Gate


def rubric(config: Config) -> Rubric:
    calls = ", ".join(f"build({distance}, {rounds})" for distance, rounds in config.sizes)
    noise = config.noise
    bias = f" with bias {noise.bias:g}" if noise.model == "biased_z" else ""
    return Rubric(
        goal=(
            "build(distance, rounds) returns a noiseless stim.Circuit that prepares a logical "
            "qubit, measures its checks for `rounds` rounds and reads it out, with DETECTORs and "
            f"one observable. The calls are {calls}. The evaluator inserts {noise.model} noise"
            f"{bias} at p = {noise.p:g} on every gate, reset, measurement and idle qubit, and "
            "decodes with PyMatching. A layer of time ends at each TICK, and wherever a qubit is "
            "used again. A two-qubit gate that does no work saves no idle noise. "
            "Fitness is the mean over distances of −log10 of the upper 95% bound on "
            "the logical error per round. If a fault distance is not verified, fitness loses 1 "
            "and the circuit cannot win."
        ),
        guardrails=_guardrails(config),
        objectives={
            "logical_error_per_round": Objective("Logical error per round, largest distance"),
            "qubits": Objective("Qubits"),
        },
        descriptors={
            "qubits": Descriptor(0, 200),
            "two_qubit_gates_per_round": Descriptor(0, 2000),
        },
        exporter="qassay_kit_qec.export:export",
        caveat=(
            "One observable tests one basis. The score says nothing of errors in the other, "
            "against which a repetition code, for one, gives no protection."
        ),
    )


def _guardrails(config: Config) -> dict[str, str]:
    gates = " ".join(config.allowed_gates)
    if config.allowed_gates == get_args(Gate):
        gates = "one- and two-qubit Clifford gates, and one-qubit measurements and resets"
    return {
        "parse": "A stim.Circuit or Stim text, within the limits on size. Tags are dropped.",
        "noiseless": "No noise channel, and no measurement with a flip probability.",
        "gate_set": (
            f"Only {gates}. No MPP, SPP, pair measurement, MPAD or II, and no gate controlled by "
            "a measurement or a sweep bit."
        ),
        "qubit_budget": f"At most {config.max_qubits} qubits in use, within the limit on layers.",
        "has_observable": "Exactly one observable, of index 0, made of measurement results only.",
        "deterministic": "Without noise, no detector and no observable is random.",
        "duration": (
            "The logical qubit is carried from preparation to readout, and nothing between "
            "measures or resets its value. On the way, each check on the data is measured `rounds` "
            "times, in different layers, with detectors that compare each result with the last. "
            "A round ends only when all the checks have been made, and the data wait through "
            "`rounds` layers that measure."
        ),
        "decodable": "Every error splits into parts that fire at most two detectors.",
        "nontrivial_observable": (
            "Some error flips the observable, and the observable is not a product of detectors."
        ),
        "fault_distance": (
            "No fewer than `distance` faults flip the observable undetected. The search is exact "
            f"up to distance {MAX_EXACT_DISTANCE}, bounded above it, and skipped in the screen."
        ),
    }
