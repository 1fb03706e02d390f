import random
import subprocess
import sys

import numpy as np
import pytest
from qiskit.quantum_info import Statevector

from qassay_kit_circuits import GATES, Angle, Circuit, CircuitError, Gate
from qassay_kit_pauli import Ansatz, Landscape, Limits


def dense_value(circuits, circuit, observable, point):
    state = Statevector(circuits.qiskit(circuit, point))
    return state.expectation_value(circuits.operator(observable, circuit.n_qubits)).real


@pytest.mark.parametrize(
    ("entangler", "n_qubits", "layers", "expected"),
    [
        ("cz", 16, 6, -0.145302666691),
        ("cz", 64, 6, -0.815309193135),
        ("cx", 10, 4, 0.0528596207831),
    ],
)
def test_brick_circuits_have_their_reference_values(
    circuits, entangler, n_qubits, layers, expected
):
    circuit = circuits.brick(n_qubits, layers, entangler)
    landscape = Landscape(Ansatz(circuit), {((n_qubits // 2, "Z"),): 1.0})
    result = landscape.expectation(0.1 + 0.37 * np.arange(circuit.n_parameters))
    assert result.values == pytest.approx([expected], abs=1e-11)


@pytest.mark.parametrize("seed", range(60))
def test_values_match_qiskit_on_random_circuits(circuits, seed):
    rng = random.Random(seed)
    n_qubits = rng.randint(2, 7)
    circuit = circuits.random(rng, n_qubits, rng.randint(0, 30), rng.randint(0, 30))
    observable = circuits.observable(rng, n_qubits, 20)
    points = np.random.default_rng(seed).uniform(-7, 7, (2, circuit.n_parameters))
    expected = [dense_value(circuits, circuit, observable, point) for point in points]
    result = Landscape(Ansatz(circuit), observable).expectation(points)
    assert result.values == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_values_match_qiskit_for_every_unitary_gate(circuits, seed):
    rng = random.Random(seed)
    names = [name for name in GATES if name not in ("measure", "reset")]
    circuit = circuits.random(rng, 4, 0, 25, fixed=names)
    observable = circuits.observable(rng, 4, 8)
    point = np.random.default_rng(seed).uniform(-7, 7, circuit.n_parameters)
    expected = [dense_value(circuits, circuit, observable, point)]
    free = Landscape(Ansatz(circuit), observable).expectation(point)
    bound = Landscape(Ansatz(circuit.bind(point)), observable).expectation([])
    assert free.values == pytest.approx(expected, abs=1e-12)
    assert bound.values == pytest.approx(expected, abs=1e-12)


def test_a_cone_of_128_qubits_gives_the_product_of_its_blocks(circuits):
    rng = random.Random(0)
    places = rng.sample(range(128), 128)
    block = circuits.brick_steps(4, 2, "cx")
    steps, point, letters, expected = [], [], {}, 1.0
    for start in range(0, 128, 4):
        angles = [rng.uniform(0, 7) for _ in range(16)]
        string = tuple(enumerate(rng.choices("XYZ", k=4)))
        expected *= dense_value(circuits, circuits.of(4, block), {string: 1.0}, angles)
        steps += [(name, *(places[start + q] for q in qubits)) for name, *qubits in block]
        letters |= {places[start + qubit]: letter for qubit, letter in string}
        point += angles
    landscape = Landscape(Ansatz(circuits.of(128, steps)), {tuple(sorted(letters.items())): 1.0})
    assert landscape.light_cone_qubits > 120
    assert landscape.expectation(point).values == pytest.approx([expected], rel=1e-9, abs=0)


def test_a_limit_of_strings_censors_only_what_passes_it(circuits):
    ansatz, observable = Ansatz(circuits.brick(12, 5, "cz")), {((6, "Z"),): 1.0}
    point = np.ones(ansatz.circuit.n_parameters)
    needed = Landscape(ansatz, observable).expectation(point).strings
    enough = Landscape(ansatz, observable, limits=Limits(max_strings=needed)).expectation(point)
    short = Landscape(ansatz, observable, limits=Limits(max_strings=needed - 1)).expectation(point)
    assert enough.values is not None
    assert (enough.strings, short.values, short.strings) == (needed, None, needed - 1)


def test_running_out_of_work_never_raises_the_count(circuits):
    ansatz, observable = Ansatz(circuits.brick(16, 4, "cx")), {((8, "Z"),): 1.0}
    point = np.ones(ansatz.circuit.n_parameters)
    needed = Landscape(ansatz, observable).expectation(point).strings
    results = [
        Landscape(ansatz, observable, limits=Limits(max_work=2**power)).expectation(point)
        for power in range(12, 24)
    ]
    assert results[0].values is None
    assert results[-1].values is not None
    assert max(result.strings for result in results) == needed


def test_what_cannot_be_propagated_is_refused(circuits):
    with pytest.raises(CircuitError, match="129 qubits"):
        Ansatz(Circuit(129, ()))
    with pytest.raises(CircuitError, match="measures"):
        Ansatz(circuits.of(1, [("measure", 0)]))
    with pytest.raises(CircuitError, match="8192 rotations"):
        Ansatz(Circuit(1, (Gate("rx", (0,), (Angle(0.1),)),) * 8193))
    ansatz = Ansatz(circuits.of(2, [("rx", 0)]))
    with pytest.raises(ValueError, match="on 2 qubits"):
        Landscape(ansatz, {((2, "Z"),): 1.0})
    with pytest.raises(ValueError, match="1 finite values"):
        Landscape(ansatz, {((0, "Z"),): 1.0}).expectation([1.0, 2.0])


def test_importing_the_kit_leaves_numba_out():
    code = "import sys, qassay_kit_pauli; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
