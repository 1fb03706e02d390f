"""One circuit of a conjecture's test family, at any size up to 128 qubits."""

import itertools
import math
from typing import Any

# One row for each layer. Letter q of a row is the axis of the rotation on qubit q.
AXES = (
    "yxxyxyxyxyxxyxxyxyxxxyxxxyyyyxyyxxyyyyxxyxyyyyxyyyyxyxyxyyxyyxyxxyxxxxxyyxyxxxyxyxyyyxyxxxyyyyxxxxyyxyyyxxyyxxxxyyxyyyyyyxxxyyxy",
    "yyyxxxxyyyxyyyxxxxxxyyxyxyxxyxyxxxyxyxyxxyxxyyxyxxxyxxyyxyxxyyyxyxxyxyyxyyxxyxyxxxxxxyyxxxxxyxyxyyxyxxyyyxyxxyyxxyxyyyxxyyxxxxyy",
    "yxxyxyyyxxyyxyxxxyxxxxyxyxxxxxxxyyxxyxxxxxxyyxyxxyyyyyyxyyyxxyyyyxxxyxyyxxyyxyxyxxyyxxxyxyxyyyyxxxyyyxxxyxyyxxyxyyyxyyxxyyyxxyxx",
    "yxxxyyyyyyxxyxxxxyxxxyyyxyyxxxyxxyyyxyxyxyxxyxyyxxyyyxxxyyyxyxyyyyyxxxyyyyxxyxyxyyyxyxyxxyxxxyyyxyyxyyxyxxxyyyxxxyyyxyxyxxxxyyxy",
)
ENTANGLER = "cz"
PATTERN = "brick"


def bonds(pattern: str, n_qubits: int) -> list[tuple[int, int]]:
    """The pairs that one layer entangles, in order and with the control first."""
    chain = [(qubit, qubit + 1) for qubit in range(n_qubits - 1)]
    if pattern == "brick":
        return chain[0::2] + chain[1::2]
    if pattern == "all_to_all":
        return list(itertools.combinations(range(n_qubits), 2))
    if pattern == "ring" and n_qubits > 2:
        return [*chain, (n_qubits - 1, 0)]
    return chain


def build(n_qubits: int, n_layers: int | None = None) -> Any:
    """A Qiskit circuit. Its depth is that of AXES, whatever `n_layers` asks for."""
    from qiskit import QuantumCircuit
    from qiskit.circuit import ParameterVector

    qc = QuantumCircuit(n_qubits)
    angles = iter(ParameterVector("theta", len(AXES) * n_qubits))
    # EVOLVE-BLOCK-START
    for row in AXES:
        for qubit in range(n_qubits):
            rotate = {"x": qc.rx, "y": qc.ry, "z": qc.rz}[row[qubit]]
            rotate(next(angles), qubit)
        for control, target in bonds(PATTERN, n_qubits):
            if ENTANGLER == "cz":
                qc.cz(control, target)
            elif ENTANGLER == "cx":
                qc.cx(control, target)
            elif ENTANGLER == "rzz_fixed":
                qc.rzz(math.pi / 2, control, target)
    # EVOLVE-BLOCK-END
    return qc
