"""⟨O⟩ as a function of an ansatz's angles: its values, its variances, and what they cost."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from qassay_kit_pauli._ansatz import Ansatz, require_independent
from qassay_kit_pauli._cones import Cone, Groups, Word
from qassay_kit_pauli._race import Race, planning_work
from qassay_kit_pauli._text import PauliString
from qassay_kit_pauli._variances import Variances, summed

if TYPE_CHECKING:
    from qassay_kit_pauli._runs import Runner, Spread

MAX_STRINGS = 20_000_000
WORK_PER_SECOND = 100_000_000
"""Roughly, on one core. A unit of work is one test of whether two strings commute."""
_EXACT_SHARE = 0.75
"""Of the work for variances. The rest is kept for bounding the terms that did not finish."""


@attrs.frozen(kw_only=True)
class Limits:
    max_strings: int = 1_000_000
    """The most strings held for one term."""
    max_work: int = 60 * WORK_PER_SECOND
    """For the variances, and again for each call of `expectation`."""

    def __attrs_post_init__(self) -> None:
        if not 2 <= self.max_strings <= MAX_STRINGS or not 0 < self.max_work < 2**60:
            raise ValueError(f"{self}: strings run from 2 to {MAX_STRINGS}, and work is positive")


@attrs.frozen(kw_only=True)
class Expectation:
    values: tuple[float, ...] | None
    """⟨O⟩ at each point. None if a limit was reached first."""
    strings: int
    """The most held at once, for the costliest term in its best order. With no values, a least."""


@attrs.frozen
class _Term:
    coefficient: float
    cone: Cone
    groups: Groups


class Landscape:
    """Works term by term, and only when asked. No result depends on the clock."""

    def __init__(
        self,
        ansatz: Ansatz,
        observable: Mapping[PauliString, float],
        *,
        limits: Limits | None = None,
    ) -> None:
        self.ansatz = ansatz
        self._limits = limits or Limits()
        terms = ansatz._terms(observable)
        cones = ansatz._word.cones([axis for axis, _ in terms])
        self._terms = [_Term(c, *cone) for (_, c), cone in zip(terms, cones, strict=True)]

    @functools.cached_property
    def variances(self) -> Variances:
        """For uniform independent angles. Raises `CircuitError` as `require_independent` does."""
        require_independent(self.ansatz.circuit)
        spreads = self._exact_spreads[0] | self._thinned_spreads()
        parameters = [angle.terms[0][0] for angle in self.ansatz._angles]
        parts = [(t.coefficient, t.groups, spreads.get(t.cone)) for t in self._terms]
        return summed(parts, parameters, self.ansatz.circuit.n_parameters)

    @functools.cached_property
    def light_cone_qubits(self) -> int:
        """The width of the widest term's backward light cone, in qubits that leave |0⟩."""
        return max((cone.width for cone in {term.cone for term in self._live_terms}), default=0)

    def expectation(self, points: ArrayLike) -> Expectation:
        """⟨O⟩ with nothing truncated, at one vector of parameters or at each row of several."""
        rows = np.atleast_2d(np.asarray(points, np.float64))
        expected = self.ansatz.circuit.n_parameters
        if rows.shape[1:] != (expected,) or not len(rows) or not np.isfinite(rows).all():
            raise ValueError(f"each point needs {expected} finite values; got shape {rows.shape}")
        angles = self.ansatz._turned(rows)
        runner = self._runner(self._limits.max_work, len(rows))
        races: dict[Cone, Race] = {}
        total, strings = np.zeros(len(rows)), 1
        for term in self._live_terms:
            run = functools.partial(runner.values, angles=_merged(angles, term.groups))
            if race := races.get(term.cone):
                values = run(race.leader, race.strings)
            else:
                race = races[term.cone] = Race(term.cone, runner)
                values = race.first(run, self._limits.max_strings)
                # A count is believed only once every other order has failed to beat it.
                if values is not None and not race.improve(run, good_enough=strings):
                    return Expectation(values=None, strings=strings)
                strings = max(strings, race.strings)
            if values is None:
                return Expectation(values=None, strings=strings)
            total += term.coefficient * values
        return Expectation(values=tuple(total.tolist()), strings=strings)

    def _runner(self, work: int, points: int | None = None) -> "Runner":
        from qassay_kit_pauli._runs import Runner

        return Runner(self._limits.max_strings, work, points)

    @functools.cached_property
    def _cones(self) -> list[Cone]:
        """Without repeats, and the smallest first so that most finish if work runs short."""
        return sorted(dict.fromkeys(term.cone for term in self._terms), key=planning_work)

    @functools.cached_property
    def _exact_spreads(self) -> tuple[dict[Cone, "Spread"], int]:
        """Those of the cones that finish, and the work that this took."""
        work = int(_EXACT_SHARE * self._limits.max_work)
        runner = self._runner(work)
        run = functools.partial(runner.spread, thin=False)
        spreads = {}
        for cone in self._cones:
            if spread := Race(cone, runner).first(run, self._limits.max_strings):
                spreads[cone] = spread
        return spreads, work - runner.work

    def _thinned_spreads(self) -> dict[Cone, "Spread"]:
        from qassay_kit_pauli._runs import THINNED_STEP_WORK

        exact, spent = self._exact_spreads
        cones = [cone for cone in self._cones if cone not in exact]
        runner = self._runner(self._limits.max_work - spent)
        steps = sum(len(cone.axes) + 1 for cone in cones)
        spreads = {}
        for cone in cones:
            if runner.work <= 0:
                break
            affordable = max(runner.work // (THINNED_STEP_WORK * steps), 16)
            limit = min(affordable, self._limits.max_strings)
            if spread := runner.spread(Race(cone, runner).leader, limit, thin=True):
                spreads[cone] = spread
            steps -= len(cone.axes) + 1
        return spreads

    @functools.cached_property
    def _live_terms(self) -> list[_Term]:
        """The terms, less each rotation on which their value turns out not to depend.

        Such a rotation can still make strings that die later, and so would buy a higher count.
        Each distinct cone comes before any repeat, the largest first, so the count is known early.
        """
        trimmed = {}
        for cone, spread in self._exact_spreads[0].items():
            if len(live := np.flatnonzero(spread.gradients).tolist()) < len(cone.axes):
                [(smaller, groups)] = Word([cone.axes[i] for i in live]).cones([cone.term])
                trimmed[cone] = smaller, [[live[i] for i in group] for group in groups]
        firsts: dict[Cone, _Term] = {}
        repeats = []
        for term in self._terms:
            if term.cone in trimmed:
                cone, places = trimmed[term.cone]
                merged = (tuple(r for i in place for r in term.groups[i]) for place in places)
                term = _Term(term.coefficient, cone, tuple(merged))
            if firsts.setdefault(term.cone, term) is not term:
                repeats.append(term)
        return sorted(firsts.values(), key=lambda term: -len(term.groups)) + repeats


def _merged(angles: NDArray[np.float64], groups: Groups) -> NDArray[np.float64]:
    """Rotations about one axis add their angles."""
    merged = np.zeros((len(groups), angles.shape[1]))
    rows = np.repeat(np.arange(len(groups)), [len(group) for group in groups] or 0)
    np.add.at(merged, rows, angles[[rotation for group in groups for rotation in group]])
    return merged
