"""The libraries that a server imports once for all its children."""

import contextlib
import importlib
import sys
from collections.abc import Iterable

MODULES = {
    "numpy": ("numpy", "numpy.linalg", "numpy.fft"),
    "scipy": ("scipy", "scipy.linalg", "scipy.sparse", "scipy.special", "scipy.optimize"),
    "sympy": ("sympy",),
    "qiskit": ("qiskit", "qiskit.circuit.library", "qiskit.quantum_info", "qiskit.qasm2"),
    "cirq": ("cirq",),
    "stim": ("stim",),
}
"""Each framework, with the parts that children would otherwise import over and over."""

_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA", "RAYON")
ENVIRONMENT = {
    # A fork copies no threads, so a pool that the server started would hang its children.
    **{f"{pool}_NUM_THREADS": "1" for pool in _POOLS},
    "VECLIB_MAXIMUM_THREADS": "1",
    "QISKIT_PARALLEL": "FALSE",
    "QISKIT_NUM_PROCS": "1",
    "MPLBACKEND": "agg",
}


def preload(names: Iterable[str]) -> None:
    for name in names:
        # A missing or broken framework fails again in the child, on the line that imports it.
        with contextlib.suppress(Exception):
            for module in MODULES[name]:
                importlib.import_module(module)
    if "numpy" in sys.modules:
        importlib.import_module("numpy.random")
    if "qiskit" in sys.modules:
        _warm_qiskit()


def _warm_qiskit() -> None:
    """Fill the caches behind a first circuit. The transpiler would start threads: never run it."""
    circuit = sys.modules["qiskit"].QuantumCircuit(2, name="warm")
    circuit.h(0)
    circuit.cx(0, 1)
    circuit.ry(0.5, 1)
    circuit.cry(2 * sys.modules["qiskit.circuit"].Parameter("warm"), 0, 1)
    for instruction in circuit.data:
        circuit.find_bit(instruction.qubits[0])
        if not instruction.is_parameterized():
            instruction.operation.to_matrix()
