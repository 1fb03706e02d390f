import pytest
import stim

from qassay_qtype_lattice_surgery.actions import Cnot, Memory
from qassay_qtype_lattice_surgery.circuits import circuit_of
from qassay_qtype_lattice_surgery.spec import Spec
from qassay_qtype_lattice_surgery.stim_text import stim_text

TICKS_IN_A_ROUND = 8
LAST_CX_TICK = 5


def noisy_circuit(action, faults=()):
    """The public circuit, with seam faults written in."""
    circuit = circuit_of(action)
    layers = stim_text(circuit, Spec()).split("TICK\n")
    for number, cycle in enumerate(circuit.rounds):
        for fault in faults:
            if fault.seam == cycle.seam:
                targets = " ".join(f"{fault.pauli}{qubit}" for qubit in fault.qubits)
                line = f"E({fault.probability}) {targets}\n"
                layers[TICKS_IN_A_ROUND * number + LAST_CX_TICK] += line
    return stim.Circuit("TICK\n".join(layers))


def stim_answer(faults=(), edit=lambda circuit: circuit):
    """Stim's own decomposed models of the four graded circuits."""

    def model(action):
        circuit = edit(noisy_circuit(action, faults))
        options = {"decompose_errors": True, "approximate_disjoint_errors": True}
        return str(circuit.detector_error_model(**options))

    answer = {}
    for basis in "zx":
        answer[f"memory_{basis}"] = model(Memory(patch="memory", basis=basis, rounds=10, shots=1))
        answer[f"cnot_{basis}"] = [model(Cnot(basis=basis, shots=1))]
    return answer


@pytest.fixture(name="noisy_circuit")
def noisy_circuit_fixture():
    return noisy_circuit


@pytest.fixture(name="stim_answer")
def stim_answer_fixture():
    return stim_answer
