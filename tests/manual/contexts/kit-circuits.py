import numpy as np
from qiskit.circuit.library import real_amplitudes as build

amplitudes, rng = np.full(32, 32**-0.5, complex), np.random.default_rng(1)
