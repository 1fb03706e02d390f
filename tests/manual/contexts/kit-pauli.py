import numpy as np
from qiskit.circuit.library import real_amplitudes

from qassay_kit_circuits import read_circuit
from qassay_kit_circuits.export import export

circuits = [
    read_circuit(export(lambda n=n: real_amplitudes(n, reps=1)), n_qubits=n) for n in (3, 4, 5, 6)
]
circuit = circuits[0]
angles = np.zeros(circuit.n_parameters)
