"""Qiskit as a second opinion on a circuit, for auditors. Importing this imports Qiskit and SciPy.

Nothing here uses the rest of the kit: not its reader, its decomposition, its counts or its kernels.
"""

from qassay_kit_circuits.oracle._checks import RULES, WITNESS, Delivered, compare, examine
from qassay_kit_circuits.oracle._landscape import Landscape
from qassay_kit_circuits.oracle._reading import Linear, Reading, Step

__all__ = [
    "RULES",
    "WITNESS",
    "Delivered",
    "Landscape",
    "Linear",
    "Reading",
    "Step",
    "compare",
    "examine",
]
