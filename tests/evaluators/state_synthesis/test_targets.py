import io
import math

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

import qassay
from qassay_evaluator_state_synthesis._evaluator import Config, StateSynthesis
from qassay_kit_circuits.export import export

BELL = np.array([1, 0, 0, 1]) / math.sqrt(2)


def saved(array, save=np.save):
    stream = io.BytesIO()
    save(stream, array)
    return stream.getvalue()


def header_alone(shape):
    header = {"descr": "<c16", "fortran_order": False, "shape": shape}
    return saved(header, np.lib.format.write_array_header_1_0)


def vector(content, **more):
    target = {"kind": "vector", "file": "state.npy", **more}
    return qassay.parse(Config, {"target": target}, open_file={"state.npy": content}.get)


@pytest.mark.parametrize(
    "form",
    [
        lambda state: state,
        lambda state: state.reshape(-1, 1),
        lambda state: np.asfortranarray(state.reshape(2, 2, 2)),
        lambda state: state.astype(">c8"),
        lambda state: state.round(4),
    ],
)
def test_a_file_saved_from_qiskit_is_the_state_of_its_circuit(form):
    circuit = QuantumCircuit(3)
    circuit.ry(0.7, 0)
    circuit.crx(1.9, 0, 1)
    circuit.u(0.4, 1.0, 2.0, 2)
    scorer = StateSynthesis(vector(saved(form(Statevector(circuit).data))))
    assert scorer.calls("full") == [(3,)]
    result = scorer.score([export(lambda: circuit)], "full", np.random.default_rng(0))
    assert result.details["fidelity"] == pytest.approx(1, abs=1e-7)
    assert scorer.baselines()


@pytest.mark.parametrize("array", [BELL.round(3), BELL.astype("f2"), np.array([0, 1, 0, 0])])
def test_real_amplitudes_are_normalised(array):
    state = StateSynthesis(vector(saved(array))).circuit_goal.state
    assert state == pytest.approx((array > 0) / math.sqrt(np.count_nonzero(array)), abs=1e-15)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.ones(4)), "norm 2;"),
        (saved(BELL**2), "norm 0.707107"),
        (saved(np.zeros(4)), "norm 0;"),
        (saved(BELL * np.nan), "norm nan"),
        (saved(BELL * 1e300), r"norm 1e\+300"),
        (saved(np.ones(6)), r"shape \(6,\)"),
        (saved(np.ones(2**13)), "2 to 12 qubits"),
        (header_alone((2**40,)), "2 to 12 qubits"),
        (header_alone((4,)), "numpy.save"),
        (saved(BELL.astype(object)), "object values"),
        (saved(BELL, np.savez), "numpy.save"),
        (saved(BELL, np.savetxt), "numpy.save"),
        (saved(BELL).replace(b"}", b"("), "numpy.save"),
        (b"", "numpy.save"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_state_is_refused_with_the_cause(content, message):
    with pytest.raises(qassay.Invalid, match=f"target.file: .*{message}"):
        vector(content)


def test_the_kind_the_size_and_the_file_must_agree(evaluator):
    assert vector(saved(BELL), n_qubits=2).target.n_qubits == 2
    with pytest.raises(qassay.Invalid, match=r"n_qubits: got 5, but state\.npy has 2"):
        vector(saved(BELL), n_qubits=5)
    with pytest.raises(qassay.Invalid, match="only for vector"):
        vector(saved(BELL), kind="w")
    with pytest.raises(qassay.Invalid, match="file: is required"):
        evaluator(target={"kind": "vector"})


def test_a_stored_config_reads_back():
    for config, n_qubits in [(vector(saved(BELL)), 2), (Config(), 5)]:
        stored = qassay.to_plain(config)
        assert stored["target"]["n_qubits"] == n_qubits
        again = qassay.parse(Config, stored, open_file=lambda _: saved(BELL))
        assert qassay.to_plain(again) == stored


def test_a_circuit_goal_is_offered_only_where_cx_and_free_rotations_serve(evaluator):
    goal = evaluator(target={"kind": "ghz", "n_qubits": 2}, coupling=[[0, 1]]).circuit_goal
    assert goal.state == pytest.approx(BELL)
    assert goal.tolerance == pytest.approx(1e-3)
    assert (goal.n_qubits, goal.cost, goal.coupling) == (2, "two_qubit_gates", ((0, 1),))
    assert evaluator(cost="t_count").circuit_goal is None
    assert evaluator(allowed_gates=["cx", "ry", "rz"]).circuit_goal is None


def test_a_coupling_that_cuts_the_targets_entanglement_is_refused():
    ghz = {"target": {"kind": "ghz", "n_qubits": 4}, "coupling": [[0, 1], [1, 2]]}
    with pytest.raises(qassay.Invalid, match=r"qubits \[3\] .* can pass 0.5"):
        qassay.parse(Config, ghz)
    assert qassay.parse(Config, ghz | {"fidelity_threshold": 0.5}).coupling == ((0, 1), (1, 2))

    bell_and_idle = saved(np.kron([1, 0], BELL))
    config = {"target": {"kind": "vector", "file": "mine.npy"}, "coupling": [[0, 1]]}
    assert qassay.parse(Config, config, open_file=lambda _: bell_and_idle).target.width == 3
    with pytest.raises(qassay.Invalid, match="entangled"):
        qassay.parse(Config, config | {"coupling": [[1, 2]]}, open_file=lambda _: bell_and_idle)
