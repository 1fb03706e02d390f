"""The answer, and its error rates on fresh shots."""

import itertools
import statistics
from collections.abc import Mapping

import attrs
import numpy as np

import qassay_kit_qec as qec
from qassay import Estimate, Instance, Invalid, Limit, setting, wilson, within
from qassay_evaluator_fresh_replay import Criteria
from qassay_kit_qec.rates import error_per_round
from qassay_qtype_lattice_surgery.actions import Action, Cnot, Memory
from qassay_qtype_lattice_surgery.circuits import Circuit, circuit_of
from qassay_qtype_lattice_surgery.layout import Basis
from qassay_qtype_lattice_surgery.spec import Spec

MEMORY_ROUNDS = 10
MEMORY_SHOTS = 40_000
CNOT_SHOTS = 20_000
MOST_EDGES = 6000
"""Five times what the circuits' own noise gives."""
BASES: tuple[Basis, ...] = ("z", "x")
INPUTS = tuple(itertools.product((0, 1), repeat=2))
LONGEST = 8 * 2**20
"""Characters in a model: all that an answer file can hold."""
_CNOT_MODELS = "One model for all inputs, or four: for (control, target) = 00, 01, 10 and 11."


@attrs.frozen(kw_only=True)
class Answer:
    """Detector error models, each as the text of a Stim .dem file."""

    memory_z: str = setting("For 10 rounds of the distance-5 memory in basis z.", length=LONGEST)
    memory_x: str = setting("The same in basis x.", length=LONGEST)
    cnot_z: tuple[str, ...] = setting(f"In basis z. {_CNOT_MODELS}", items=(1, 4), length=LONGEST)
    cnot_x: tuple[str, ...] = setting(f"In basis x. {_CNOT_MODELS}", items=(1, 4), length=LONGEST)

    def __attrs_post_init__(self) -> None:
        for name in ("cnot_z", "cnot_x"):
            if (count := len(getattr(self, name))) not in (1, len(INPUTS)):
                raise Invalid(f"has {count} models; allowed: 1 or {len(INPUTS)}", name)


def read_decoder(text: str, circuit: Circuit) -> "qec.SubmittedDecoder":
    detectors, observables = len(circuit.detectors), len(circuit.observables)
    try:
        return qec.read_decoder(
            text, detectors=detectors, observables=observables, most_edges=MOST_EDGES
        )
    except qec.QecError as error:
        raise Invalid(str(error)) from None


def prepare(spec: Spec, answer: Answer) -> dict[Action, "qec.SubmittedDecoder"]:
    """The decoder for each graded experiment."""
    decoders: dict[Action, qec.SubmittedDecoder] = {}
    for basis in BASES:
        memory = Memory(patch="memory", basis=basis, rounds=MEMORY_ROUNDS, shots=MEMORY_SHOTS)
        with within(f"memory_{basis}"):
            decoders[memory] = read_decoder(getattr(answer, f"memory_{basis}"), circuit_of(memory))
        cnots = [Cnot(basis=basis, control=c, target=t, shots=CNOT_SHOTS) for c, t in INPUTS]
        given = []
        for index, text in enumerate(getattr(answer, f"cnot_{basis}")):
            with within(f"cnot_{basis}", index):
                given.append(read_decoder(text, circuit_of(cnots[index])))
        decoders.update(zip(cnots, itertools.cycle(given)))
    return decoders


def replay(
    decoders: Mapping[Action, "qec.SubmittedDecoder"],
    truth: Instance,
    rng: np.random.Generator,
    scale: int,
) -> dict[str, Estimate]:
    from qassay_qtype_lattice_surgery import physics

    memory, cnot = 0, {}
    for action, decoder in decoders.items():
        shots = physics.sample(truth.device, circuit_of(action), scale * action.shots, rng)
        mistakes = decoder.mistakes(shots["detectors"], shots["observables"])
        if isinstance(action, Cnot):
            cnot[f"cnot_error_{action.basis}_{action.control}{action.target}"] = mistakes
        else:
            memory += mistakes
    memory_shots, each = len(BASES) * scale * MEMORY_SHOTS, scale * CNOT_SHOTS
    # Intervals that hold for all eight circuits at once also bound the largest error.
    z_of_all = statistics.NormalDist().inv_cdf(1 - 0.025 / len(cnot))
    return {
        "memory_error_per_cycle": error_per_round(memory, memory_shots, MEMORY_ROUNDS),
        "mean_cnot_error": wilson(sum(cnot.values()), len(cnot) * each),
        "worst_cnot_error": wilson(max(cnot.values()), each, z=z_of_all),
        **{name: wilson(mistakes, each) for name, mistakes in cnot.items()},
    }


def criteria(instance: Instance) -> Criteria:
    return Criteria(
        answer_type=Answer,
        prepare=prepare,
        replay=replay,
        limits=(
            Limit(metric="memory_error_per_cycle", at_most=1e-3),
            Limit(metric="mean_cnot_error", at_most=0.175),
            Limit(metric="worst_cnot_error", at_most=0.185),
        ),
    )
