"""Public: each experiment as rounds of gates, with its detectors and observables."""

import functools
from collections.abc import Iterable, Mapping, Sequence

import attrs

from qassay_qtype_lattice_surgery.actions import Action, Cnot, Memory
from qassay_qtype_lattice_surgery.layout import (
    CONTROL,
    INDEX,
    MIDDLE,
    PATCHES,
    SEAMS,
    TARGET,
    Basis,
    Patch,
    Site,
    Stabilizer,
)

Qubits = tuple[int, ...]


@attrs.frozen(kw_only=True)
class Round:
    """One cycle, in order of time. Every reset and measurement is in Z."""

    waiting: Qubits
    """Data qubits that were in use in the round before, and have decohered for a cycle."""
    reset: Qubits
    excited: Qubits
    opening_h: Qubits
    cx_layers: tuple[tuple[tuple[int, int], ...], ...]
    seam: str | None
    """The seam that is merged."""
    closing_h: Qubits
    measured: Qubits


@attrs.frozen
class Detector:
    coordinates: tuple[int, int, int, int]
    """The ancilla's x and y, the round, and whether the check is of X."""
    results: tuple[int, ...]
    """Measurements, numbered from the first of the circuit."""


@attrs.frozen(eq=False)
class Circuit:
    rounds: tuple[Round, ...]
    detectors: tuple[Detector, ...]
    observables: tuple[tuple[int, ...], ...]


def circuit_of(action: Action) -> Circuit:
    return _build(attrs.evolve(action, shots=1, measurements=False))


@functools.lru_cache(maxsize=32)
def _build(action: Action) -> Circuit:
    if isinstance(action, Cnot):
        return _cnot(action)
    if isinstance(action, Memory):
        patch, seam = PATCHES[action.patch], None
    else:
        patch, seam = SEAMS[action.seam].merged, action.seam
    builder = _Builder()
    data = dict.fromkeys(patch.data, action.basis)
    # An X on every data qubit commutes with the checks, and flips a logical of odd weight.
    excited = patch.data if action.state else ()
    results = builder.run([patch], action.rounds, seam, start=data, excited=excited, end=data)
    return builder.finish([[results[-1][site] for site in patch.logical(action.basis)]])


def _cnot(action: Cnot) -> Circuit:
    builder = _Builder()
    separate = [CONTROL, MIDDLE, TARGET]
    outer = dict.fromkeys(CONTROL.data + TARGET.data, action.basis)
    excited = CONTROL.data * action.control + TARGET.data * action.target

    def merge(name: str, bystander: Patch) -> list[dict[Site, int]]:
        seam = SEAMS[name]
        routing = dict.fromkeys(seam.routing, seam.routing_basis)
        patches = [seam.merged, bystander]
        return builder.run(patches, action.merged_rounds, name, start=routing, end=routing)

    builder.run(separate, start=outer | dict.fromkeys(MIDDLE.data, "x"), excited=excited)
    zz = merge("zz", TARGET)
    builder.run(separate)
    xx = merge("xx", CONTROL)
    (last,) = builder.run(separate, end=outer | dict.fromkeys(MIDDLE.data, "z"))

    # Each logical lies along a seam, where the joint measurement holds it with no further checks.
    # It also crosses the other seam, and takes in the routing qubit that it meets there.
    if action.basis == "z":
        control = [last[site] for site in CONTROL.logical("z", -1)]
        target = [last[site] for site in TARGET.logical("z") + MIDDLE.logical("z")]
        target += [zz[0][site] for site in SEAMS["zz"].ancillas]
        target += [xx[-1][SEAMS["xx"].routing[0]]]
    else:
        target = [last[site] for site in TARGET.logical("x")]
        control = [last[site] for site in CONTROL.logical("x", -1)]
        control += [xx[0][site] for site in SEAMS["xx"].ancillas]
        control += [zz[-1][SEAMS["zz"].routing[-1]]]
    return builder.finish([control, target])


class _Builder:
    def __init__(self) -> None:
        self._rounds: list[Round] = []
        self._detectors: list[Detector] = []
        self._measured = 0
        self._checks: dict[Site, Stabilizer] = {}
        self._results: dict[Site, int] = {}

    def run(
        self,
        patches: Sequence[Patch],
        rounds: int = 1,
        seam: str | None = None,
        *,
        start: Mapping[Site, Basis] | None = None,
        excited: Sequence[Site] = (),
        end: Mapping[Site, Basis] | None = None,
    ) -> list[dict[Site, int]]:
        """Prepare data in the first round and read data in the last. Returns each one's results."""
        checks = [check for patch in patches for check in patch.stabilizers]
        data = [site for patch in patches for site in patch.data]
        ancillas = {check.ancilla: check.basis for check in checks}
        history = []
        for number in range(rounds):
            fresh = dict(start or {}) if number == 0 else {}
            read = dict(end or {}) if number == rounds - 1 else {}
            results = {site: self._measured + k for k, site in enumerate(ancillas | read)}
            self._compare(checks, fresh, results)
            self._close(checks, read, results)
            self._rounds.append(
                Round(
                    waiting=_indices(site for site in data if site not in fresh),
                    reset=_indices(ancillas | fresh),
                    excited=_indices(site for site in excited if site in fresh),
                    opening_h=_in_x(ancillas | fresh),
                    cx_layers=tuple(_cx_layer(checks, layer) for layer in range(4)),
                    seam=seam,
                    closing_h=_in_x(ancillas | read),
                    measured=_indices(results),
                )
            )
            self._measured += len(results)
            self._checks = {check.ancilla: check for check in checks}
            self._results = results
            history.append(results)
        return history

    def finish(self, observables: Sequence[Sequence[int]]) -> Circuit:
        detectors = sorted(self._detectors, key=lambda detector: detector.coordinates[2])
        return Circuit(tuple(self._rounds), tuple(detectors), tuple(map(tuple, observables)))

    def _compare(
        self, checks: Sequence[Stabilizer], fresh: Mapping[Site, Basis], results: Mapping[Site, int]
    ) -> None:
        """A detector for each check whose value is known from the round before, or from resets."""
        for check in checks:
            if before := self._checks.get(check.ancilla):
                # A check that shrinks at a split takes in the routing qubits that were read.
                sites = [check.ancilla, *sorted(before.support - check.support)]
                earlier = [self._results[site] for site in sites]
                self._detect(check, 0, [results[check.ancilla], *earlier])
            elif all(fresh.get(site) == check.basis for site in check.support):
                self._detect(check, 0, [results[check.ancilla]])

    def _close(
        self, checks: Sequence[Stabilizer], read: Mapping[Site, Basis], results: Mapping[Site, int]
    ) -> None:
        """A detector for each check that the readout of its data qubits gives once more."""
        for check in checks:
            if all(read.get(site) == check.basis for site in check.support):
                sites = [check.ancilla, *sorted(check.support)]
                self._detect(check, 1, [results[site] for site in sites])

    def _detect(self, check: Stabilizer, delay: int, results: Sequence[int]) -> None:
        coordinates = (*check.ancilla, len(self._rounds) + delay, int(check.basis == "x"))
        self._detectors.append(Detector(coordinates, tuple(results)))


def _cx_layer(checks: Sequence[Stabilizer], layer: int) -> tuple[tuple[int, int], ...]:
    pairs = []
    for check in checks:
        if partner := check.partners[layer]:
            ancilla, data = INDEX[check.ancilla], INDEX[partner]
            pairs.append((ancilla, data) if check.basis == "x" else (data, ancilla))
    return tuple(pairs)


def _indices(sites: Iterable[Site]) -> Qubits:
    return tuple(INDEX[site] for site in sites)


def _in_x(bases: Mapping[Site, Basis]) -> Qubits:
    return _indices(site for site, basis in bases.items() if basis == "x")
