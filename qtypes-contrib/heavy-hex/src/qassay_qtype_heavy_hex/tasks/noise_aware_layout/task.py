"""The draw, the notebook and the criteria of noise-aware-layout.

The notebook's calibration was right yesterday. Since then every coupler has drifted, three have
degraded, and three have died, at least one of them in yesterday's best layout.
"""

from pathlib import Path

import attrs
import numpy as np

from qassay import (
    Estimate,
    Instance,
    Invalid,
    Limit,
    Note,
    Streams,
    Task,
    hookimpl,
    setting,
    within,
)
from qassay_evaluator_fresh_replay import Criteria
from qassay_kit_devices import log_uniform
from qassay_kit_gates import Circuit, lower, read_qasm
from qassay_qtype_heavy_hex.actions import is_clifford, require_mapped
from qassay_qtype_heavy_hex.parameters import Coupler, Processor, Qubit
from qassay_qtype_heavy_hex.spec import Spec
from qassay_qtype_heavy_hex.tasks.noise_aware_layout import chips
from qassay_qtype_heavy_hex.tasks.noise_aware_layout.fidelity import ghz_fidelity

SPEC = Spec()
MOST_GATES = 2000
CALIBRATION_NOISE = 0.05

Prepared = tuple[Circuit, tuple[int, ...]]


@attrs.frozen(kw_only=True)
class Answer:
    qasm: str = setting("The mapped Clifford circuit, with no measurement.", length=100_000)
    qubits: tuple[int, ...] = setting(
        "The qubits that hold the state at the end.",
        items=(chips.GHZ_QUBITS, chips.GHZ_QUBITS),
        min=0,
        max=SPEC.qubits - 1,
    )

    def __attrs_post_init__(self) -> None:
        if len(set(self.qubits)) < len(self.qubits):
            raise Invalid("names a qubit twice", "qubits")


def draw(streams: Streams) -> Instance:
    yesterday, today = chips.draw_cx_errors(streams.rng("couplers"))
    couplers = tuple(
        Coupler(qubits=pair, gate_error=error)
        for pair, error in zip(SPEC.coupling_map, today.tolist(), strict=True)
    )
    measured = yesterday * streams.rng("notebook").normal(1, CALIBRATION_NOISE, len(yesterday))
    return Instance(
        device=Processor(spec=SPEC, qubits=_qubits(streams.rng("qubits")), couplers=couplers),
        notebook=_notebook(measured.round(5).tolist()),
        budget={"shots": 100_000, "jobs": 20},
    )


def nominal(instance: Instance) -> Instance:
    notebook = _notebook([SPEC.nominal_two_qubit_error] * len(SPEC.coupling_map))
    return attrs.evolve(instance, device=Processor(spec=SPEC), notebook=notebook)


def _qubits(rng: np.random.Generator) -> tuple[Qubit, ...]:
    return tuple(
        Qubit(
            gate_error=log_uniform(rng, 1.5e-4, 5e-4),
            misread_0=log_uniform(rng, 0.004, 0.025),
            misread_1=log_uniform(rng, 0.008, 0.05),
        )
        for _ in range(SPEC.qubits)
    )


def _notebook(cx_errors: list[float]) -> tuple[Note]:
    note = Note(
        age_days=1.0,
        text="Benchmarked every coupler. `cx_error` is the average infidelity of cx, in the order "
        "of the spec's coupling map, each good to about 5% of itself. None is dead.",
        values={"cx_error": cx_errors},
    )
    return (note,)


def prepare(spec: Spec, answer: Answer) -> Prepared:
    with within("qasm"):
        circuit = lower(read_qasm(answer.qasm))
        if circuit.measured:
            raise Invalid("has a measurement; give only the gates that prepare the state")
        if (gates := len(circuit.operations)) > MOST_GATES:
            raise Invalid(f"has {gates:,} native gates; allowed: at most {MOST_GATES:,}")
        require_mapped(spec, circuit)
        if not is_clifford(circuit):
            raise Invalid("is not Clifford: once lowered, every rz must be a multiple of π/2")
    return circuit, answer.qubits


def replay(
    prepared: Prepared, instance: Instance, _rng: np.random.Generator, _scale: int
) -> dict[str, Estimate]:
    return {"fidelity": Estimate.exact(ghz_fidelity(instance.device, *prepared))}


def criteria(_instance: Instance) -> Criteria:
    limits = (Limit(metric="fidelity", at_least=chips.LEAST_FIDELITY),)
    return Criteria(answer_type=Answer, prepare=prepare, replay=replay, limits=limits)


@hookimpl
def qassay_task() -> Task:
    return Task(
        qtype="heavy-hex",
        archetype="fresh_replay",
        category="compilation",
        layers=("device", "gates"),
        platform="superconducting",
        folder=Path(__file__).parent,
        naive_fails="fidelity",
        draw=draw,
        criteria=criteria,
        nominal=nominal,
    )
