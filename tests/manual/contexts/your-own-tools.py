from qcodes.dataset import dond, initialise_or_create_database_at, load_or_create_experiment
from qiskit import QuantumCircuit, transpile
from qiskit.primitives import BackendSamplerV2

circuit = QuantumCircuit(2)
circuit.h(0)
circuit.cx(0, 1)
circuit.measure_all()

initialise_or_create_database_at("data.db")
load_or_create_experiment("t1", "qubit")
pi_pulse = {"kind": "pulse", "amplitude": 0.25, "duration_ns": 40}
