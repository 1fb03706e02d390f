"""Circuits that a program might return, far past what an evaluator reads."""

from outcomes import attempt, finish, score
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector

from qassay_kit_circuits import lower, read_circuit
from qassay_kit_circuits.export import export
from qassay_kit_pauli import Ansatz

HEAD = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[5];\n'


def read(value):
    return read_circuit(export(lambda: value))


def chain(depth, calls):
    """Each gate is made of that many calls of the one before."""
    gates = [f"gate g{n + 1} a {{ {f'g{n} a; ' * calls}}}" for n in range(depth)]
    return "\n".join([HEAD, "gate g0 a { h a; }", *gates, f"g{depth} q[0];"])


TEXTS = {
    "characters": HEAD + "h q[0];" * 10_000_000,
    "qubits": HEAD + "qreg r[1000000000];",
    "gates": chain(4, 1000),
    "nesting": chain(1000, 1),
    "angle": HEAD + "rx(1e300) q[0];",
}
for name, text in TEXTS.items():
    attempt(name, read, text)
attempt("decomposed", lower, read(HEAD + "ccx q[0], q[1], q[2];" * 20_000))
attempt("rotations", Ansatz, read(HEAD + "rx(0.1) q[0]; ry(0.1) q[0];" * 10_000))

long_fit = QuantumCircuit(12)
for step, angle in enumerate(ParameterVector("a", 1000)):
    long_fit.ry(angle, step % 12)
    long_fit.cx(step % 12, (step + 1) % 12)
FIT = {"steps": 2000, "restarts": 32}
for kind, config in {
    "state_synthesis": {"target": {"n_qubits": 12}, "optimize_parameters": FIT},
    "vqe_ground_state": {"hamiltonian": {"n_qubits": 12}, "training": FIT},
}.items():
    score(kind, kind, config | {"max_parameters": 1024}, export(lambda: long_fit))
finish()
