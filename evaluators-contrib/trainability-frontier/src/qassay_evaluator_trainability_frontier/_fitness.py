"""From a scaling study and a cost probe to one number."""

import math
from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from qassay import Estimate
from qassay_evaluator_trainability_frontier._config import Config
from qassay_kit_pauli import Landscape, Point, Study, fit_scaling

MAX_PENALTY_BITS = 6.0
EXACTNESS_PENALTY = 2.0
"""If no point is exact. Each point that is only bounded costs its share."""
PROBE_POINTS = 3
SCREEN_COST_MARGIN = 0.3
"""In log10 strings: a larger size may hold a term that is twice as costly."""


@attrs.frozen(kw_only=True)
class Probe:
    n_qubits: int
    seed: int
    """The points are `default_rng(seed).uniform(0, 2π, (3, parameters))`."""
    values: tuple[float, ...] | None
    strings: int
    light_cone_qubits: int

    @classmethod
    def cheapest(cls, forms: Iterable[Landscape], rng: np.random.Generator) -> "Probe":
        """Of several ways to write one ansatz, the one that costs least."""
        seed = int(rng.integers(2**32))
        probes = [cls.of(landscape, seed) for landscape in forms]
        # A count that finished outranks a lower bound, which may only have run out of work.
        cheapest = min(probes, key=lambda probe: (probe.censored, probe.strings))
        narrowest = min(probe.light_cone_qubits for probe in probes)
        return attrs.evolve(cheapest, light_cone_qubits=narrowest)

    @classmethod
    def of(cls, landscape: Landscape, seed: int) -> "Probe":
        """The points share one pass. Random angles cancel no string, so their counts are equal."""
        circuit = landscape.ansatz.circuit
        shape = PROBE_POINTS, circuit.n_parameters
        result = landscape.expectation(np.random.default_rng(seed).uniform(0, math.tau, shape))
        return cls(
            n_qubits=circuit.n_qubits,
            seed=seed,
            values=result.values,
            strings=result.strings,
            light_cone_qubits=landscape.light_cone_qubits,
        )

    @property
    def censored(self) -> bool:
        return self.values is None

    @property
    def cost(self) -> Estimate:
        cost = math.log10(self.strings)
        if not self.censored:
            return Estimate.exact(cost)
        # A cone of w qubits has only 4^w strings.
        return Estimate(cost, cost, max(cost, 2 * self.cap), "censored lower bound")

    @property
    def cap(self) -> float:
        """log10 of the amplitudes in a state vector on the light cone."""
        return self.light_cone_qubits * math.log10(2)

    @property
    def capped_cost(self) -> float:
        return min(self.cost.value, self.cap)


def penalty_bits(study: Study) -> float:
    """Variance lost per doubling of n, at the largest size. A rising variance earns nothing."""
    if study.alpha is None or study.beta is None:
        return MAX_PENALTY_BITS
    laws = {
        "polynomial": study.alpha.high,
        "exponential": study.beta.high * study.points[-1].n_qubits / 2,
    }
    return min(max(laws.get(study.verdict, max(laws.values())), 0.0), MAX_PENALTY_BITS)


def charged_bits(*families: Sequence[Landscape]) -> float:
    """The worst penalty of any of these, each taken with and without its repeated rotations.

    Repeating a rotation changes no state, yet reweighs the mean. It may not flatten the fit.
    """
    return max(
        penalty_bits(fit_scaling(Point.of(landscape, distinct=distinct) for landscape in family))
        for family in families
        for distinct in (False, True)
    )


def fitness_terms(study: Study, bits: float, probe: Probe, config: Config) -> dict[str, float]:
    """They add up to the fitness."""
    bounded = sum(not point.exact for point in study.points) / len(study.points)
    return {
        "trainability": 0.0 - config.weights.trainability * bits,
        "pp_cost": config.weights.pp_cost * probe.capped_cost,
        "exactness": 0.0 - EXACTNESS_PENALTY * bounded,
    }


def optimistic_fitness(study: Study, probe: Probe, config: Config) -> float:
    """From a screen. A variance may stop falling, and a cone cut short by the ends may grow."""
    first, last = study.points[0], study.points[-1]
    bits = 0.0
    if first is not last and first.gradient_variance.low and last.gradient_variance.high:
        fall = math.log2(first.gradient_variance.low / last.gradient_variance.high)
        # Over all the sizes, a fall that stopped here would still leave this slope.
        bits = fall / math.log2(max(config.qubits) / first.n_qubits)
    cost = math.log10(config.estimation.max_frontier)
    if not probe.censored and 2 * probe.light_cone_qubits <= probe.n_qubits + 2:
        cost = min(cost, probe.capped_cost + SCREEN_COST_MARGIN)
    bits = min(max(bits, 0.0), MAX_PENALTY_BITS)
    return config.weights.pp_cost * cost - config.weights.trainability * bits
