"""Circuits to an IBM machine's own gates and couplers, and its results back to bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from qiskit import QuantumCircuit, transpile
from qiskit.transpiler import TranspilerError

from qassay import InputError, Invalid
from qassay_kit_vendors import Limits

MAX_EXECUTIONS = 10_000_000
"""Circuits × shots, from IBM's "Job limits". A configuration's `max_shots` is not enforced."""


class Compiler:
    def __init__(self, backend: Any, layout: tuple[int, ...]) -> None:
        self._target = backend.target
        self._layout = list(layout or range(backend.num_qubits))
        if max(self._layout) >= backend.num_qubits:
            last = backend.num_qubits - 1
            raise InputError(f"--backend-option qubits: {backend.name} has qubits 0 to {last}.")
        self.limits = Limits(
            qubits=len(self._layout),
            max_shots=MAX_EXECUTIONS,
            total_shots=MAX_EXECUTIONS,
            circuits=1000,
        )

    def __call__(self, circuit: QuantumCircuit) -> QuantumCircuit:
        try:
            # Level 0 translates gate by gate, and adds swaps only where a pair has no coupler.
            return transpile(
                circuit,
                target=self._target,
                initial_layout=self._layout[: circuit.num_qubits],
                optimization_level=0,
                seed_transpiler=0,
            )
        except TranspilerError as error:
            raise Invalid(f"it cannot be put on this machine: {error.message}") from None


def bits_of(result: Any) -> list[NDArray[np.bool_]]:
    """From a sampler's result. In the little order, column k is bit k."""
    return [one.data.c.to_bool_array(order="little") for one in result]
