"""Public: where the 114 qubits sit, and the checks of each patch, alone or merged.

    control             memory (d = 5)
    zz seam
    middle   xx seam   target

Data qubits have odd coordinates and ancillas even ones; y grows downward. Logical Z runs along a
row, and logical X down a column.
"""

import functools
from typing import Literal

import attrs

Basis = Literal["x", "z"]
Site = tuple[int, int]

# The last two gates of a check spread an ancilla's fault to two data qubits. These orders lay
# that pair across the logical operator that it could shorten.
_GATE_ORDER = {
    "x": ((-1, -1), (1, -1), (-1, 1), (1, 1)),
    "z": ((-1, -1), (-1, 1), (1, -1), (1, 1)),
}


@attrs.frozen
class Stabilizer:
    ancilla: Site
    basis: Basis
    partners: tuple[Site | None, ...]
    """The data qubit that the ancilla meets in each of the four layers of gates."""

    @property
    def support(self) -> frozenset[Site]:
        return frozenset(site for site in self.partners if site)


@attrs.frozen
class Patch:
    """A rotated surface code on a rectangle of data qubits."""

    xs: range
    ys: range

    @functools.cached_property
    def data(self) -> tuple[Site, ...]:
        return tuple((x, y) for y in self.ys for x in self.xs)

    @functools.cached_property
    def stabilizers(self) -> tuple[Stabilizer, ...]:
        found = []
        for y in range(self.ys[0] - 1, self.ys[-1] + 2, 2):
            for x in range(self.xs[0] - 1, self.xs[-1] + 2, 2):
                basis: Basis = "z" if (x + y) % 4 else "x"
                # X checks close the top and the bottom, and Z checks the sides.
                along, span = (x, self.xs) if basis == "x" else (y, self.ys)
                if span[0] < along < span[-1]:
                    corners = [(x + dx, y + dy) for dx, dy in _GATE_ORDER[basis]]
                    partners = tuple(site if site in self.data else None for site in corners)
                    found.append(Stabilizer((x, y), basis, partners))
        return tuple(found)

    @property
    def sites(self) -> tuple[Site, ...]:
        return (*self.data, *(check.ancilla for check in self.stabilizers))

    def logical(self, basis: Basis, line: int = 0) -> tuple[Site, ...]:
        """A logical operator, on the row (Z) or column (X) of that index."""
        if basis == "z":
            return tuple((x, self.ys[line]) for x in self.xs)
        return tuple((self.xs[line], y) for y in self.ys)


@attrs.frozen
class Seam:
    """Three routing data qubits and four ancillas, which join two patches into one."""

    halves: tuple[Patch, Patch]
    merged: Patch
    basis: Basis
    """Merging measures the product of the halves' logical operators in this basis."""

    @property
    def routing_basis(self) -> Basis:
        """Routing qubits start and end in this basis, so that the halves' checks carry on."""
        return "x" if self.basis == "z" else "z"

    @property
    def routing(self) -> tuple[Site, ...]:
        return tuple(site for site in self.merged.data if self._is_new(site))

    @property
    def ancillas(self) -> tuple[Site, ...]:
        """The product of their results is the joint measurement."""
        return tuple(c.ancilla for c in self.merged.stabilizers if self._is_new(c.ancilla))

    def _is_new(self, site: Site) -> bool:
        return not any(site in half.sites for half in self.halves)


CONTROL = Patch(range(1, 7, 2), range(1, 7, 2))
MIDDLE = Patch(range(1, 7, 2), range(9, 15, 2))
TARGET = Patch(range(9, 15, 2), range(9, 15, 2))
MEMORY = Patch(range(17, 27, 2), range(1, 11, 2))
PATCHES = {"control": CONTROL, "middle": MIDDLE, "target": TARGET, "memory": MEMORY}
SEAMS = {
    "zz": Seam((CONTROL, MIDDLE), Patch(range(1, 7, 2), range(1, 15, 2)), "z"),
    "xx": Seam((MIDDLE, TARGET), Patch(range(1, 15, 2), range(9, 15, 2)), "x"),
}

REGIONS: dict[Site, str] = {
    **{site: name for name, patch in PATCHES.items() for site in patch.sites},
    **{site: "routing" for seam in SEAMS.values() for site in (*seam.routing, *seam.ancillas)},
}
SITES = tuple(REGIONS)
INDEX = {site: index for index, site in enumerate(SITES)}
COUPLERS = tuple(
    sorted(
        {
            (INDEX[check.ancilla], INDEX[site])
            for patch in (*PATCHES.values(), *(seam.merged for seam in SEAMS.values()))
            for check in patch.stabilizers
            for site in check.support
        }
    )
)
"""The indices of an ancilla and of a data qubit."""


def in_routing(*qubits: int) -> bool:
    return any(REGIONS[SITES[qubit]] == "routing" for qubit in qubits)
