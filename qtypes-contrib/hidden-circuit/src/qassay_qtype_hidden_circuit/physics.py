"""The circuit as a Clifford network C that acts on a product state.

The sites start in the states that their rotations leave, and all other qubits in |0⟩. Measuring a
Pauli string P at the end is measuring C†PC on that product state.
"""

from collections.abc import Sequence

import numpy as np
import stim
from numpy.typing import NDArray

from qassay_qtype_hidden_circuit.device import Circuit, Gate


def _stim_name(gate: Gate) -> str:
    return "S_DAG" if gate.name == "sdg" else gate.name.upper()


def _split(circuit: Circuit) -> tuple[list[Gate], list[Gate]]:
    """The gates up to each site's last rotation, and the rest: the network."""
    last = {g.qubits[0]: index for index, g in enumerate(circuit.gates) if g.input is not None}
    preparation: list[Gate] = []
    network: list[Gate] = []
    for index, gate in enumerate(circuit.gates):
        (preparation if index <= last.get(gate.qubits[0], -1) else network).append(gate)
    return preparation, network


def pull_back(circuit: Circuit) -> stim.Tableau:
    """The map from P to C†PC."""
    network = stim.Tableau(circuit.spec.qubits)
    for gate in _split(circuit)[1]:
        network.append(stim.Tableau.from_named_gate(_stim_name(gate)), gate.qubits)
    return network.inverse()


def site_expectations(circuit: Circuit, inputs_rad: NDArray[np.float64]) -> NDArray[np.float64]:
    """⟨I⟩, ⟨X⟩, ⟨Y⟩ and ⟨Z⟩ as the sites enter the network, with axes (point, site, Pauli)."""
    sites = circuit.sites
    values = np.tile([1.0, 0, 0, 1], (len(inputs_rad), len(sites), 1))
    for gate in _split(circuit)[0]:
        bloch = values[:, sites.index(gate.qubits[0])]
        before = bloch.copy()
        if gate.input is None:
            clifford = stim.Tableau.from_named_gate(_stim_name(gate))
            for letter in "XYZ":
                image = clifford(stim.PauliString(letter))
                bloch[:, image[0]] = image.sign.real * before[:, "IXYZ".index(letter)]
        else:
            angle_rad = inputs_rad[:, gate.input] + gate.offset_rad
            # A right-handed turn takes the next axis toward the one after it.
            a, b = {"rx": (2, 3), "ry": (3, 1), "rz": (1, 2)}[gate.name]
            bloch[:, a] = np.cos(angle_rad) * before[:, a] - np.sin(angle_rad) * before[:, b]
            bloch[:, b] = np.sin(angle_rad) * before[:, a] + np.cos(angle_rad) * before[:, b]
    return values


def expectations(
    circuit: Circuit, inputs_rad: NDArray[np.float64], paulis: Sequence[str]
) -> NDArray[np.float64]:
    """The exact means of parities such as "XIZY" as they are read, with axes (point, parity)."""
    tableau, sites = pull_back(circuit), circuit.sites
    at_sites = site_expectations(circuit, inputs_rad)
    idle = np.delete(np.arange(circuit.spec.qubits), sites)
    contrast = 1 - 2 * np.array(circuit.flips)
    values = np.zeros((len(inputs_rad), len(paulis)))
    for column, letters in enumerate(paulis):
        measured = stim.PauliString(letters)
        pulled = tableau(measured)
        if not pulled.to_numpy()[0][idle].any():  # X and Y average to zero on |0⟩
            factors = at_sites[:, np.arange(len(sites)), [pulled[site] for site in sites]]
            scale = pulled.sign.real * contrast[measured.pauli_indices()].prod()
            values[:, column] = scale * factors.prod(axis=1)
    return values
