"""What a circuit must satisfy before it is sampled."""

import functools
from collections.abc import Sequence
from typing import get_args

import stim

import qassay_kit_qec as qec
from qassay import Checklist, Stage
from qassay_evaluator_qec_memory import _shelters, _storage
from qassay_evaluator_qec_memory._config import MAX_EXACT_DISTANCE, Annotation, Config, Noise
from qassay_evaluator_qec_memory._faults import Faults, Meeting, trace
from qassay_evaluator_qec_memory._logical import Logical
from qassay_kit_qec import QecError

BOUNDED_WORK = 20_000_000


class Memory:
    """One call's circuit. Each guardrail is a method that says what it found, or raises.

    What they work out is kept for sampling, and none of it is computed before it is safe to.
    """

    def __init__(self, artifact: object, distance: int, rounds: int, config: Config) -> None:
        self.distance = distance
        self.rounds = rounds
        self.fault_bounds: qec.Distance | None = None
        self._artifact = artifact
        self._config = config

    @functools.cached_property
    def circuit(self) -> stim.Circuit:
        return qec.read_artifact(self._artifact)

    @functools.cached_property
    def schedule(self) -> qec.Schedule:
        return qec.schedule(self.circuit)

    @functools.cached_property
    def noisy(self) -> stim.Circuit:
        exposed = _shelters.exposed(self.schedule, self.shelters)
        return qec.add_noise(exposed, _noise_model(self._config.noise))

    @functools.cached_property
    def shelters(self) -> list[Meeting]:
        # In the other models, no gate is quieter than waiting.
        return _shelters.find(self._faults) if self._config.noise.model == "uniform" else []

    @functools.cached_property
    def decoder(self) -> qec.Decoder:
        return qec.Decoder(qec.error_model(self.noisy, decompose=True))

    @property
    def is_verified(self) -> bool:
        return self.fault_bounds is not None and self.fault_bounds.at_least >= self.distance

    @functools.cached_property
    def _faults(self) -> Faults:
        return trace(self.schedule)

    @functools.cached_property
    def _logical(self) -> Logical:
        return Logical(self.schedule, self._faults)

    @functools.cached_property
    def _is_given_away(self) -> bool:
        return not self._logical.is_carried and _storage.is_given_away(self.schedule)

    def parse(self) -> str:
        return f"{self.circuit.num_measurements} measurements"

    def noiseless(self) -> str:
        if found := qec.noise_in(self.circuit):
            raise QecError(f"{found}; the evaluator inserts all the noise")
        return ""

    def gate_set(self) -> str:
        if found := qec.unmodelled_in(self.circuit):
            raise QecError(f"{found}, so the noise model cannot price it")
        names = [*self._config.allowed_gates, *get_args(Annotation)]
        allowed = {stim.gate_data(name).name for name in names}
        if others := {item.name for item in qec.instructions(self.circuit)} - allowed:
            found = " ".join(sorted(others))
            raise QecError(f"uses {found}; allowed: {' '.join(self._config.allowed_gates)}")
        return ""

    def qubit_budget(self) -> str:
        used, allowed = len(self.schedule.qubits), self._config.max_qubits
        if used > allowed:
            raise QecError(f"uses {used} qubits; allowed: {allowed}")
        return f"{used} qubits"

    def has_observable(self) -> str:
        indices = sorted(self.schedule.observables)
        if not indices:
            raise QecError("there is no OBSERVABLE_INCLUDE")
        if indices != [0]:
            raise QecError(f"has observables {indices}; allowed: only observable 0")
        for item in qec.instructions(self.circuit):
            if item.name == "OBSERVABLE_INCLUDE" and not all(
                target.is_measurement_record_target for target in item.targets_copy()
            ):
                raise QecError("the observable has a Pauli target, which no measurement reads")
        return ""

    def deterministic(self) -> str:
        self._faults  # noqa: B018  # the walk raises at anything random
        return f"{len(self.schedule.detectors)} detectors"

    def duration(self) -> str:
        needed = f"needed: {self.rounds}"
        whole = range(len(self.schedule.layers))
        span = whole if self._is_given_away else self._faults.observable_layers
        layers = _storage.measuring_layers(self.schedule, span)
        if layers < self.rounds:
            raise QecError(f"layers that measure while the observable lasts: {layers}; {needed}")
        # With no logical qubit, or no protection, there are no rounds to count. Such circuits
        # always fail a later guardrail, which names the cause better.
        if self._is_given_away:
            return f"{layers} layers measure"
        if not self._logical.is_carried:
            raise QecError(
                "no logical qubit is carried from preparation to readout: its value is measured "
                "or reset on the way"
            )
        rounds = _storage.checked_rounds(self._faults)
        if rounds is None and self._faults.has_bare_fault:
            return f"{layers} layers measure"
        if rounds is None:
            raise QecError("no chain of detectors joins the data's preparation to its readout")
        rounds = self._logical.renewals(at_most=rounds)
        if rounds < self.rounds:
            raise QecError(f"rounds in which every check on the data is made: {rounds}; {needed}")
        layers = _storage.measuring_layers(self.schedule, _storage.stored_layers(self._faults))
        if layers < self.rounds:
            raise QecError(f"layers that measure while all the data wait: {layers}; {needed}")
        return "1 round" if rounds == 1 else f"{rounds} rounds"

    def decodable(self) -> str:
        if rivals := self.decoder.ambiguous_edges:
            return f"{rivals} edges may or may not flip the observable, and the likelier is used"
        return ""

    def nontrivial_observable(self) -> str:
        if not self._faults.observable_layers:
            raise QecError("no error flips the observable: it is empty, or its results cancel")
        if self._is_given_away:
            raise QecError("the observable is a product of detectors, which give its value away")
        return ""

    def fault_distance(self) -> str:
        model = qec.error_model(self.noisy, decompose=False)
        lighter = self.distance - 1
        if self.distance <= MAX_EXACT_DISTANCE:
            bounds = qec.exact_distance(model, up_to=lighter)
        else:
            bounds = qec.exact_distance(model, up_to=MAX_EXACT_DISTANCE - 1, max_work=BOUNDED_WORK)
        if bounds.at_most is None:
            # Once the claim is proved, the shortest error only shows whether it is tight.
            up_to = lighter if bounds.at_least <= lighter else 0
            found = qec.bounded_distance(model, up_to=up_to, max_work=BOUNDED_WORK).at_most
            bounds = qec.Distance(bounds.at_least, found)
        self.fault_bounds = bounds
        if bounds.at_most is not None and bounds.at_most <= lighter:
            faults = "1 fault" if bounds.at_most == 1 else f"{bounds.at_most} faults"
            raise QecError(f"{faults} can flip the observable and fire no detector")
        if self.is_verified:
            how = "exactly" if bounds.at_most == self.distance else "at least"
            return f"{how} {self.distance}, by exhaustive search"
        return (
            f"only bounded: proved at least {bounds.at_least}, and a shortest-error bound and a "
            f"pruned search found nothing below {self.distance}, but they can miss errors"
        )


def admit(memories: Sequence[Memory], stage: Stage, checklist: Checklist) -> None:
    """Take each guardrail in turn over all the distances, so that the earliest failure is named."""
    for name in [check.name for check in checklist.checks]:
        if name == "fault_distance" and stage == "screen":
            checklist.skip(name, "not searched in the screen stage")
            continue
        findings = []
        for memory in memories:
            try:
                finding = getattr(memory, name)()
            except QecError as error:
                checklist.reject(name, f"d = {memory.distance}: {error}")
            if finding:
                findings.append(f"d = {memory.distance}: {finding}")
        if name == "fault_distance" and not all(memory.is_verified for memory in memories):
            checklist.warn(name, "; ".join(findings))
        else:
            checklist.passed(name, "; ".join(findings))


def _noise_model(noise: Noise) -> qec.NoiseModel:
    if noise.model == "biased_z":
        return qec.NoiseModel.biased_z(noise.p, noise.bias)
    if noise.model == "si1000":
        return qec.NoiseModel.si1000(noise.p)
    return qec.NoiseModel.uniform(noise.p)
