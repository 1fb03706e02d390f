"""The seam faults that an instance may have.

Each fires two checks that share no data qubit, one of them at the seam or one on each side of it,
so it is an edge that separate patches lack. Two kinds of error fire any such pair: a lighter one,
on two data qubits, which a decoder without the edge assumes; and a heavier one, on three, which
differs from it by a logical operator. Both kinds are drawn, so only the records can say which flips
an edge carries.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import attrs
import numpy as np

from qassay_qtype_lattice_surgery.device import SeamFault
from qassay_qtype_lattice_surgery.layout import INDEX, SEAMS, Seam, Site

HEAVIER = (4, 0.08)
LIGHTER = (4, 0.08)
"""How many faults of that kind a seam has, and their total probability in each merged round."""
SINGLE_TOTAL = 0.145
"""The same total for errors of single routing qubits, which add to edges that any model has."""


@attrs.frozen
class Symptom:
    """A pair of detectors, and the sets of qubits whose joint error fires just those."""

    lighter: tuple[tuple[Site, ...], ...]
    heavier: tuple[tuple[Site, ...], ...]


def draw_faults(rng: np.random.Generator) -> tuple[SeamFault, ...]:
    return (*_draw_seam("zz", rng), *_draw_seam("xx", rng))


def _draw_seam(name: Literal["zz", "xx"], rng: np.random.Generator) -> Iterator[SeamFault]:
    candidates = symptoms(name)
    chosen = [candidates[index] for index in rng.permutation(len(candidates))]
    heavier = [symptom.heavier for symptom in chosen[: HEAVIER[0]]]
    lighter = [symptom.lighter for symptom in chosen[-LIGHTER[0] :]]
    single = [((site,),) for site in (*SEAMS[name].routing, *SEAMS[name].ancillas)]
    for group, total in ((heavier, HEAVIER[1]), (lighter, LIGHTER[1]), (single, SINGLE_TOTAL)):
        shares = rng.uniform(0.75, 1.25, len(group))
        for options, share in zip(group, shares / shares.sum(), strict=True):
            sites = options[rng.integers(len(options))]
            yield SeamFault(
                seam=name,
                pauli="Y" if group is single else "Z" if name == "zz" else "X",
                qubits=tuple(INDEX[site] for site in sites),
                probability=float(total * share),
            )


@functools.cache
def symptoms(name: str) -> tuple[Symptom, ...]:
    """For errors of the Pauli whose logical operator runs along the seam, three qubits long."""
    seam = SEAMS[name]
    checks = {c.ancilla: c.support for c in seam.merged.stabilizers if c.basis != seam.basis}
    crossing = set(seam.merged.logical(seam.routing_basis))
    causes: dict[tuple[Site, ...], list[tuple[Site, ...]]] = defaultdict(list)
    for weight in (2, 3):
        for sites in itertools.combinations(seam.merged.data, weight):
            fired = tuple(
                a for a, support in checks.items() if len(support.intersection(sites)) % 2
            )
            if len(fired) == 2 and checks[fired[0]].isdisjoint(checks[fired[1]]):
                causes[fired].append(sites)

    found = []
    for fired, sets in causes.items():
        low, high = sorted(_offset(seam, site) for site in fired)
        parity = len(crossing.intersection(sets[0])) % 2
        lighter = [sites for sites in sets if len(sites) == 2]
        heavier = [sites for sites in sets if len(crossing.intersection(sites)) % 2 != parity]
        if low <= 1 and high >= -1 and high - low <= 6 and lighter and heavier:
            # If one check's ancilla is struck as well, that check fires a round before the other.
            for ancilla in ((), fired[:1], fired[1:]):
                found.append(
                    Symptom(
                        lighter=tuple(sites + ancilla for sites in lighter),
                        heavier=tuple(sites + ancilla for sites in heavier),
                    )
                )
    return tuple(found)


def _offset(seam: Seam, site: Site) -> int:
    """How far past the line of routing qubits a site lies."""
    axis = 1 if seam.basis == "z" else 0
    return site[axis] - seam.routing[0][axis]
