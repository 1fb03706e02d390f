"""The value and gradient of an energy, beside the faster of qulacs and PennyLane Lightning.

The ansatz is four layers of RY and RZ on every qubit and a ladder of CX. The observable is the
transverse-field Ising chain. On each side, whatever does not depend on the angles is built once.
"""

import numpy as np
import qulacs
from pennylane_lightning import lightning_qubit_ops as lightning
from timing import Row, side_by_side

from qassay_kit_circuits import Angle, Circuit, Gate
from qassay_kit_circuits.fitting import Loss

LAYERS = 4
TARGET = 4


def ansatz(n_qubits):
    gates, parameters = [], 0
    for _ in range(LAYERS):
        for name in ("ry", "rz"):
            for qubit in range(n_qubits):
                gates.append(Gate(name, (qubit,), (Angle(0.0, ((parameters, 1.0),)),)))
                parameters += 1
        gates += [Gate("cx", (qubit, qubit + 1)) for qubit in range(n_qubits - 1)]
    return Circuit(n_qubits, tuple(gates), parameters)


def ising(n_qubits):
    bonds = [(-1.0, {qubit: "Z", qubit + 1: "Z"}) for qubit in range(n_qubits - 1)]
    return bonds + [(-1.0, {qubit: "X"}) for qubit in range(n_qubits)]


def with_qulacs(circuit, terms, angles):
    """One Hψ serves both value and gradient. The angles are set outside the timing."""
    program = qulacs.ParametricQuantumCircuit(circuit.n_qubits)
    values = iter(angles)
    for gate in circuit.gates:
        if gate.name == "cx":
            program.add_CNOT_gate(*gate.qubits)
        else:
            # qulacs turns the other way.
            add = getattr(program, f"add_parametric_{gate.name.upper()}_gate")
            add(*gate.qubits, -next(values))
    observable = qulacs.Observable(circuit.n_qubits)
    for weight, letters in terms:
        observable.add_operator(weight, " ".join(f"{p} {q}" for q, p in letters.items()))
    state, spare, applied = (qulacs.QuantumState(circuit.n_qubits) for _ in range(3))

    def run():
        state.set_zero_state()
        program.update_quantum_state(state)
        observable.apply_to_state(spare, state, applied)
        value = qulacs.state.inner_product(state, applied).real
        return value, -2 * np.array(program.backprop_inner_product(applied))

    return run


def with_lightning(circuit, terms, angles):
    """Through Lightning's C++ bindings, which spares it the cost of PennyLane's tapes."""
    kinds = lightning.observables

    def word(letters):
        factors = [kinds.NamedObsC128(f"Pauli{p}", [q]) for q, p in letters.items()]
        return factors[0] if len(factors) == 1 else kinds.TensorProdObsC128(factors)

    weights = np.array([weight for weight, _ in terms])
    observable = kinds.HamiltonianC128(weights, [word(letters) for _, letters in terms])
    names = [{"cx": "CNOT"}.get(gate.name, gate.name.upper()) for gate in circuit.gates]
    wires = [list(gate.qubits) for gate in circuit.gates]
    values = [[angle.offset for angle in gate.angles] for gate in circuit.bind(angles).gates]
    size = len(names)
    tape = lightning.algorithms.create_ops_listC128(
        names,
        values,
        wires,
        [False] * size,
        [np.empty(0, complex)] * size,
        [[]] * size,
        [[]] * size,
    )
    state = lightning.StateVectorC128(circuit.n_qubits)
    forward = [(getattr(state, n), w, v) for n, w, v in zip(names, wires, values, strict=True)]
    adjoint, measurements = lightning.algorithms.AdjointJacobianC128(), lightning.MeasurementsC128
    trainable = list(range(len(angles)))

    def run():
        state.resetStateVector()
        for apply, qubits, parameters in forward:
            apply(qubits, False, parameters)
        return measurements(state).expval(observable), adjoint(state, [observable], tape, trainable)

    return run


def row(n_qubits):
    circuit, terms = ansatz(n_qubits), ising(n_qubits)
    angles = np.random.default_rng(0).uniform(-np.pi, np.pi, circuit.n_parameters)
    loss = Loss.expectation(circuit, terms)
    peers = {
        "qulacs": with_qulacs(circuit, terms, angles),
        "Lightning": with_lightning(circuit, terms, angles),
    }
    for peer in peers.values():
        for theirs, ours in zip(peer(), loss.value_and_gradient(angles), strict=True):
            np.testing.assert_allclose(ours, np.squeeze(theirs), atol=1e-10, rtol=0)
    ours_s, *peers_s = side_by_side(lambda: loss.value_and_gradient(angles), *peers.values())
    peer_s, name = min(zip(peers_s, peers, strict=True))
    return Row(f"value and gradient, {n_qubits} qubits", ours_s, name, peer_s, TARGET)


def measure():
    yield from map(row, (5, 8, 12))
