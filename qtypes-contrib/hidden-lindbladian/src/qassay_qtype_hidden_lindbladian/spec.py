"""Public: the numbers that make up the master equation, the datasheet, and what probes cost."""

import itertools

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Cost, setting
from qassay_kit_devices.probes import chain_terms, probe_cost
from qassay_qtype_hidden_lindbladian.actions import QUBITS, Probes

MOST_US = 1200.0
"""In one job. It keeps the largest within a few seconds."""

TERMS = chain_terms(QUBITS)
BASIS = tuple(f"{letter}{qubit}" for qubit in range(QUBITS) for letter in "XYZ")
ENTRIES = {
    f"{part}({BASIS[a]},{BASIS[b]})": (a, b, unit)
    for a, b in itertools.combinations_with_replacement(range(len(BASIS)), 2)
    for part, unit in (("Re", 1), ("Im", 1j))
    if a != b or part == "Re"
}
"""The 225 real numbers of K's upper triangle: by label, the row, the column, and 1 or i."""


def entries_of(kossakowski: NDArray[np.complex128]) -> NDArray[np.float64]:
    """A Hermitian matrix as real numbers, in the order of `ENTRIES`."""
    return np.array([(kossakowski[a, b] / unit).real for a, b, unit in ENTRIES.values()])


@attrs.frozen(kw_only=True)
class Spec:
    """Five qubits in a line, with a Hamiltonian H = ½ Σ ω_P P and a Kossakowski matrix K."""

    largest_rad_per_us: float = setting(
        "No |ω| is above this.", default=1.0, unit="rad/µs", above=0, max=1
    )
    largest_trace_per_us: float = setting(
        "The trace of K is not above this.", default=3.0, unit="1/µs", above=0, max=4
    )
    shots: int = setting("The repetitions of each probe.", default=4096, min=1, max=10_000)


def cost(spec: Spec, action: Probes) -> Cost:
    return probe_cost(action.probes, spec.shots, most_us=MOST_US)
