"""Whether a coupling map leaves the target within reach of any circuit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qassay import Invalid


def check_reach(
    target: NDArray[np.complex128], coupling: Sequence[Sequence[int]], max_infidelity: float
) -> None:
    n_qubits = len(target).bit_length() - 1
    groups = [{qubit} for qubit in range(n_qubits)]
    for pair in coupling:
        joined = set().union(*(group for group in groups if not group.isdisjoint(pair)))
        groups = [joined, *(group for group in groups if group.isdisjoint(pair))]
    for group in sorted(groups, key=len):
        # A product across the cut reaches at most the square of the largest Schmidt coefficient.
        axes = [n_qubits - 1 - qubit for qubit in group]
        cut = np.moveaxis(target.reshape((2,) * n_qubits), axes, range(len(axes)))
        best = np.linalg.norm(cut.reshape(2 ** len(axes), -1), 2) ** 2
        if 1 - best > max_infidelity + 1e-12:
            raise Invalid(
                f"joins the qubits {sorted(group)} to no others, and the target is entangled "
                f"across that cut, so no circuit's fidelity can pass {best:.6g}",
                "coupling",
            )
