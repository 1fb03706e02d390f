"""Scores an ansatz family by how its gradients scale and by what its exact simulation costs."""

import functools
import math
from collections.abc import Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

import qassay
from qassay import Attack, Auditor, Call, Checklist, Descriptor, Objective, Rubric, Score, Stage
from qassay_evaluator_trainability_frontier import _fitness, _report
from qassay_evaluator_trainability_frontier._algebra import check_algebra
from qassay_evaluator_trainability_frontier._cancel import without_cancelling_pairs
from qassay_evaluator_trainability_frontier._config import Config
from qassay_evaluator_trainability_frontier._cut import cut_down
from qassay_evaluator_trainability_frontier._guardrails import (
    admit,
    check_exactness,
    check_variance,
    guardrails,
    is_settled,
)
from qassay_kit_pauli import Ansatz, Landscape, Point, fit_scaling

CAVEAT = (
    "The cost is log10 of how many Pauli strings this propagator held to get ⟨O⟩ exactly, and is "
    "censored at the budget. It shows that one method is expensive, and proves nothing about "
    "classical hardness: a tensor network, a light-cone simulation or some other method may do the "
    "same job cheaply. Treat a high score as a lead worth following up, not as a counterexample."
)


class TrainabilityFrontier(qassay.ProgramEvaluator):
    """Scores ansatzes that stay trainable yet are costly to simulate."""

    version: ClassVar[int] = 2
    config_type: ClassVar[type] = Config

    def __init__(self, config: Config) -> None:
        self._config = config
        self._observables = {n: config.observable_at(n) for n in config.built_sizes("full")}

    @functools.cached_property
    def rubric(self) -> Rubric:
        config = self._config
        largest, probe = max(config.qubits), max(config.dla_probe_qubits)
        return Rubric(
            goal=(
                "build(n_qubits, n_layers) returns a parameterized Qiskit circuit, or a Cirq "
                f"circuit on LineQubits. It is called with n_layers = {config.n_layers}, and "
                f"scored at {sorted(config.qubits)} qubits on the observable "
                f"{config.observable:.400}, with every angle uniform on a full turn. The aim is an "
                "ansatz whose gradients do not vanish as it grows, yet whose ⟨O⟩ is costly to "
                f"compute. Fitness is {config.weights.pp_cost:g}·cost − "
                f"{config.weights.trainability:g}·penalty. The penalty is the upper 95% bound on "
                "the bits of mean gradient variance lost per doubling of n, from 0 to "
                f"{_fitness.MAX_PENALTY_BITS:g}, and no less than it would be if the smaller sizes "
                "were cut from the largest. The cost is log10 of the strings that exact Pauli "
                "propagation holds for the costliest term at the largest size, and at most "
                "w·log10(2) for a light cone of w qubits. Gate order, padding and dead parameters "
                f"add nothing to it. Past {config.estimation.max_frontier:,} strings a variance is "
                f"only bounded, which costs up to {_fitness.EXACTNESS_PENALTY:g} more."
            ),
            guardrails=guardrails(config),
            objectives={
                "beta": Objective("β, where gradient variance goes as 2^(−βn)"),
                "pp_exact_cost": Objective("Pauli-propagation exact cost (log10 strings)", "max"),
            },
            descriptors={
                "dla_fill_fraction": Descriptor(0, 1),
                "light_cone_qubits": Descriptor(0, largest),
                "two_qubit_gates_per_layer": Descriptor(0, 4 * largest),
                "log2_dla_dimension": Descriptor(0, 2 * probe),
            },
            exporter="qassay_kit_circuits.export:export",
            caveat=CAVEAT,
        )

    def calls(self, stage: Stage) -> Sequence[Call]:
        return [(n, self._config.n_layers) for n in self._config.built_sizes(stage)]

    def score(self, artifacts: Sequence[Any], stage: Stage, rng: np.random.Generator) -> Score:
        config = self._config
        checklist = Checklist(self.rubric.guardrails)
        by_size = dict(zip(config.built_sizes(stage), artifacts, strict=True))
        circuits = admit(by_size, config, checklist)
        ansatzes = {n: Ansatz(without_cancelling_pairs(c)) for n, c in circuits.items()}

        def landscape(ansatz: Ansatz, stage: Stage = stage) -> Landscape:
            observable = self._observables[ansatz.circuit.n_qubits]
            return Landscape(ansatz, observable, limits=config.limits(stage))

        smallest, *larger = config.scored_sizes(stage)
        landscapes = [landscape(ansatzes[smallest])]
        if stage == "screen" and not is_settled(landscapes[0].variances):
            # A rejection is final, so the screen's smaller frontier may not be its cause.
            landscapes = [landscape(ansatzes[smallest], "full")]
        check_variance(landscapes[0].variances, smallest, checklist)
        members = check_algebra(ansatzes, self._observables, checklist)
        landscapes += [landscape(ansatzes[n]) for n in larger]
        study = fit_scaling(map(Point.of, landscapes))
        check_exactness(study.points, checklist)
        top = landscapes[-1].ansatz
        plain = top.undressed()
        forms = [landscapes[-1]] if plain is top else [landscapes[-1], landscape(plain)]
        probe = _fitness.Probe.cheapest(forms, rng)

        structure = members[probe.n_qubits].structure
        cuts = [(cut_down(top, structure, built.ansatz), built) for built in landscapes]
        relatives = [landscape(cut) if cut else built for cut, built in cuts]
        bits = _fitness.charged_bits(landscapes, relatives)
        terms = _fitness.fitness_terms(study, bits, probe, config)
        fitness = sum(terms.values())
        hope = max(fitness, _fitness.optimistic_fitness(study, probe, config))
        largest, probe_size = members[probe.n_qubits], max(config.dla_probe_qubits)
        dimension = members[probe_size].algebra.dimension
        two_qubit_gates = structure.totals["two-qubit gates"]
        target_width = config.estimation.target_width
        return Score(
            fitness=fitness,
            feasible=study.points[-1].gradient_variance.low > 0,
            objectives={"beta": _report.beta_objective(study), "pp_exact_cost": probe.cost},
            descriptors={
                "dla_fill_fraction": dimension / (4**probe_size - 1),
                "light_cone_qubits": probe.light_cone_qubits,
                "two_qubit_gates_per_layer": two_qubit_gates / config.n_layers,
                "log2_dla_dimension": math.log2(dimension),
            },
            checks=checklist.checks,
            cost=len(circuits[probe.n_qubits].gates),
            optimistic_fitness=hope if stage == "screen" else None,
            notes=_report.notes(study, bits, probe),
            details={
                "points": [_report.point_details(point, target_width) for point in study.points],
                "fit": _report.fit_details(study, bits),
                "cost_probe": attrs.asdict(probe)
                | {"censored": probe.censored, "capped_cost": probe.capped_cost},
                "fitness_terms": terms,
                "features": _report.features(largest),
                "gradient_map": _report.gradient_map(landscapes[-1]),
                "export": {"n_qubits": smallest, "angles": _report.EXPORT_ANGLES},
            },
            exports={"qasm": _report.qasm(circuits[smallest])},
        )

    def auditor(self) -> Auditor:
        from qassay_evaluator_trainability_frontier._audit.auditor import FrontierAuditor

        return FrontierAuditor(self._config)

    def attacks(self) -> Sequence[Attack]:
        from qassay_evaluator_trainability_frontier._attacks import ATTACKS

        return ATTACKS


@qassay.hookimpl
def qassay_evaluator() -> type[TrainabilityFrontier]:
    return TrainabilityFrontier
