"""The reader, against Qiskit's reading of the same text."""

import contextlib
import math
import random

import pytest
from qiskit import QuantumCircuit, QuantumRegister, qasm2

from qassay import Invalid
from qassay_tasks_deviceless.t_count.angles import steps_of
from qassay_tasks_deviceless.t_count.gates import t_count, to_qasm, two_qubit_count
from qassay_tasks_deviceless.t_count.qasm import read_qasm

HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\n'
CLEAN = HEADER + "h q[0];\nrz(pi/4) q[1];\ncx q[0],q[1];\n"


@pytest.mark.parametrize("name", ["rz", "p", "u1", "rx", "ry"])
def test_a_rotation_costs_one_t_at_odd_multiples_and_keeps_its_matrix(name, operator_of):
    for steps in range(-9, 10):
        text = f"{HEADER}{name}({steps}*pi/4) q[1];"
        gates = read_qasm(text, 2)
        assert t_count(gates) == steps % 2
        assert operator_of(to_qasm(gates, 2)).equiv(operator_of(text))


def test_euler_rotations_keep_their_matrix(operator_of):
    rng = random.Random(0)
    for name, count in [("u2", 2), ("u3", 3), ("u", 3), ("U", 3)] * 15:
        angles = ",".join(f"{rng.randrange(-8, 9)}*pi/4" for _ in range(count))
        text = f"{HEADER}{name}({angles}) q[0];"
        assert operator_of(to_qasm(read_qasm(text, 2), 2)).equiv(operator_of(text))


@pytest.mark.parametrize(
    ("call", "count"), [("u(pi/4,pi/4,pi/4)", 3), ("u(0,pi/4,pi/4)", 0), ("u2(0,pi)", 0)]
)
def test_euler_rotations_are_priced_by_their_odd_angles(call, count):
    assert t_count(read_qasm(f"{HEADER}{call} q[0];", 2)) == count


def test_qiskits_output_is_read_with_its_registers_and_barriers(operator_of):
    circuit = QuantumCircuit(QuantumRegister(1, "b"), QuantumRegister(2, "a"))
    circuit.sx(0)
    circuit.p(3 * math.pi / 4, 2)
    circuit.barrier()
    circuit.cy(2, 0)
    circuit.swap(0, 1)
    circuit.rz(-math.pi / 2, 1)
    text = qasm2.dumps(circuit)
    gates = read_qasm(text, 3)
    assert (t_count(gates), two_qubit_count(gates)) == (1, 4)
    assert operator_of(to_qasm(gates, 3)).equiv(operator_of(text))


SAVED_AS = {
    "bom_and_crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr_and_comments": CLEAN.replace("\n", " // t q[0]; gate é\r"),
    "title": "// My circuit\n\n" + CLEAN,
    "one_line": CLEAN.replace("\n", ""),
    "spaces": CLEAN.replace("[", " [ ").replace(",", "\t,\n").replace("(", " ( "),
    "no_space": CLEAN.replace(") ", ")").replace(' "', '"'),
    "capitals": CLEAN.replace("cx", "CX").replace("h ", "H() ").replace("pi", "PI"),
    "no_header": CLEAN[CLEAN.index("qreg") :],
    "creg_and_barrier": CLEAN + "creg c[2];\nbarrier q;;",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_text_as_people_save_it_gives_the_clean_texts_gates(way):
    assert read_qasm(SAVED_AS[way], 2) == read_qasm(CLEAN, 2)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("0", 0),
        ("1.75*pi", 7),
        ("pi*-0.25", 7),
        ("-(pi + pi/4)", 3),
        ("0.1*2.5*pi", 1),
        ("25e-2*pi", 1),
        ("(8e20 + 1)*pi/4", 1),
        (repr(3 * math.pi / 4), 3),
        (f"{-math.pi / 4:.15g}", 7),
    ],
)
def test_angles_are_read_exactly(text, steps):
    assert steps_of(text) == steps


@pytest.mark.parametrize(
    "text",
    [
        *("", "pi/0", "1/pi", "pi*pi", "2**99", "9//2", "1e999", "nan", "2pi", "2(pi)", "()"),
        *("sin(pi)", "1j", "0x0", "1e-99", "0.7854", "0.25000000000000000001*pi", "1e99*1e99"),
    ],
)
def test_other_angles_are_refused(text):
    with pytest.raises(Invalid, match="angle"):
        steps_of(text)


def test_a_fault_is_reported_with_its_line():
    with pytest.raises(Invalid, match=r"line 9, 't q\[2\]': no qubit q\[2\]"):
        read_qasm(CLEAN + "// a comment;\n\n  t q[2];", 2)


def test_damaged_text_is_read_or_refused_and_nothing_else():
    rng = random.Random(0)
    scraps = [*'()[];,.*/-+"\n\0 0e٣²\ud800', "pi", "q", "9" * 5000, "(" * 60, "qreg", "u3", "//"]
    read = 0
    for _ in range(3000):
        text = CLEAN
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(scraps) + text[at + rng.randrange(3) :]
        with contextlib.suppress(Invalid):
            assert all(qubit < 2 for gate in read_qasm(text, 2) for qubit in gate.qubits)
            read += 1
    assert 0 < read < 1500
