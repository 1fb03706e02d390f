"""Public: the native gates, which are IonQ's, and the circuits that may be made of them."""

from pathlib import Path

import attrs

from qassay import Invalid
from qassay_kit_gates import Circuit, Circuits

__all__ = ["Circuits"]

NATIVE = {"gpi": (1, 1), "gpi2": (1, 1), "ms": (3, 2), "zz": (1, 2)}
"""Each gate's numbers of angles and of ions. Angles are in turns."""
HEADER = Path(__file__).with_name("native.inc").read_text(encoding="utf-8")
"""Defines them by standard gates, for software that does not know them."""
LARGEST_TURNS = 0.5
MOST_BITS = 32


def native_only(circuit: Circuit, ions: int) -> Circuit:
    """The circuit without its barriers. Raises `Invalid` for what the chain cannot run."""
    gates = tuple(one for one in circuit.operations if one.name != "barrier")
    if circuit.n_qubits > ions:
        raise Invalid(f"declares {circuit.n_qubits} qubits; allowed: at most {ions}")
    if circuit.n_bits > MOST_BITS:
        raise Invalid(f"declares {circuit.n_bits} bits; allowed: at most {MOST_BITS}")
    for gate in gates:
        if gate.name not in NATIVE:
            raise Invalid(f"{gate.name} is not a native gate; allowed: {', '.join(NATIVE)}")
        if len(gate.qubits) == 2 and abs(turns := gate.values()[-1]) > LARGEST_TURNS:
            allowed = f"at most {LARGEST_TURNS} either way (angles are in turns, not radians)"
            raise Invalid(f"{gate.name} has θ = {turns:.6g}; allowed: {allowed}")
    return attrs.evolve(circuit, operations=gates)
