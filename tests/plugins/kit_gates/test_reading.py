"""OpenQASM as tools and people write it, and as nobody should."""

import contextlib
import math
import random
import subprocess
import sys

import pytest
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator

from qassay import Invalid
from qassay_kit_gates import Circuits, Operation, lower, read_circuits, read_qasm, to_qiskit

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\ncreg c[2];\n'
BELL = HEAD + "h q[0];\ncx q[0],q[1];\nmeasure q -> c;\n"


@pytest.mark.parametrize("dumps", [qasm2.dumps, qasm3.dumps])
@pytest.mark.parametrize("seed", range(6))
def test_what_qiskit_writes_is_the_same_unitary(dumps, seed):
    circuit = random_circuit(4, 6, seed=seed)
    assert Operator(to_qiskit(dumps(circuit))).equiv(Operator(circuit))


@pytest.mark.parametrize("dumps", [qasm2.dumps, qasm3.dumps])
def test_a_transpiled_circuit_keeps_its_physical_qubits(dumps):
    circuit = QuantumCircuit(2)
    circuit.x(0)
    circuit.measure_all()
    placed = transpile(circuit, coupling_map=[[0, 1], [1, 2], [2, 3]], initial_layout=[3, 2])
    read = read_qasm(dumps(placed))
    assert read.operations[0] == Operation("x", (3,))
    assert (read.measured, read.used) == ({0: 3, 1: 2}, {2, 3})


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + BELL.replace("\n", "\r\n"),
        "// A title; with a semicolon\n\n" + BELL.replace(";", " ;; // why {\n"),
        "qreg q[2]; creg c[2]; H q[0]; CNOT q[0], q[1]; MEASURE q -> c;",
        "qreg a[1]; qreg b[1]; creg x[1]; creg y[1]; h a; CX a, b; measure a->x; measure b->y;",
        'OPENQASM 3; include "stdgates.inc"; qubit[2] q; bit[2] c;'
        "/* two\nlines */ h q[0]; gphase(π); cx q[0], q[1]; c = measure q;",
        "include 'stdgates.inc';\rqubit[2] q;\rbit[2] c;"
        "// two\rh q[0];\rcx q[0], q[1];c = measure q;",
        "bit[2] c; h $0; cx $0, $1; c[0] = measure $0; c[1] = measure $1;",
        HEAD + "opaque unused a; gate box() a, b { h a; cx a, b; } box q[0], q[1]; measure q -> c;",
    ],
)
def test_other_spellings_give_the_clean_circuit(text):
    circuit = read_qasm(text)
    assert circuit.operations == (Operation("h", (0,)), Operation("cx", (0, 1)))
    assert (circuit.n_qubits, circuit.n_bits, circuit.measured) == (2, 2, {0: 0, 1: 1})


@pytest.mark.parametrize(
    "angle",
    ["-2^2", "2^3^2", "2^-1", "1-2-3", "8/4/2", "pi*-0.5", "1e-3+.5+2.", "sqrt(2)*cos(ln(3))"],
)
def test_arithmetic_agrees_with_python(angle):
    expected = eval(angle.replace("^", "**"), {**vars(math), "ln": math.log})
    assert read_qasm(f"{HEAD}rz({angle}) q[0];").operations[0].angles == (pytest.approx(expected),)


def test_a_programs_own_definition_wins_except_over_the_devices():
    text = HEAD + "gate h a { x a; } gate gpi(t) a { x a; } h q[0]; gpi(1) q[1];"
    operations = read_qasm(text, native={"gpi": (1, 1)}).operations
    assert operations == (Operation("x", (0,)), Operation("gpi", (1,), (1.0,)))


def test_one_statement_can_mean_different_things_in_one_job():
    ending = "creg c[1]; x q[0]; measure q[0] -> c[0];"
    heads = ("qreg q[1];", "qreg r[2]; qreg q[1];", "qreg q[1]; gate x a { z a; }")
    circuits = read_circuits(Circuits(circuits=tuple(head + ending for head in heads), shots=1))
    firsts = [circuit.operations[0] for circuit in circuits]
    assert firsts == [Operation("x", (0,)), Operation("x", (2,)), Operation("z", (0,))]


def test_stored_angles_pass_through_definitions_and_lowering():
    text = HEAD + "gate g(t) a { p(1 - t/2) a; } g(3*a - b + 4) q[0];"
    (gate,) = lower(read_qasm(text, stored=["a", "b"])).operations
    assert gate.values({"a": 0.5, "b": 0.1}) == pytest.approx([1 - 5.4 / 2])


@pytest.mark.parametrize("angle", ["a*a", "1/a", "sqrt(a)", "a^2", "2^a"])
def test_a_stored_angle_enters_only_linearly(angle):
    with pytest.raises(Invalid, match="stored angle"):
        read_qasm(f"{HEAD}rz({angle}) q[0];", stored=["a"])


def chain(length, calls):
    later = (f"gate g{k + 1} a {{ {f'g{k} a;' * calls} }}" for k in range(length))
    return f"gate g0 a {{ }} {''.join(later)} g{length} q[0];"


REFUSED = {
    "only .* can be included": 'include "other.inc";',
    "too large": chain(45, calls=2),
    "definitions are nested": chain(2000, calls=1),
    "'g' has no definition": "gate g a { g a; }",
    "defined twice": "gate g a { } gate g a { }",
    "at most 256": "qreg big[1000000000000];",
    "under 20 digits": f"qreg big[{'9' * 5000}];",
    "expression is nested": f"rz({'(' * 5000}1{')' * 5000}) q[0];",
    "nested more than 50": f"rz({'-' * 5000}1) q[0];",
    "finite real": "rz(9^9^9) q[0];",
    "not a finite real": "rz(1/0) q[0];",
    "finite number": "rz(1e999 - 1e999) q[0];",
    "'nan' has no value": "rz(nan) q[0];",
    "after its measurement": "x q[0]; measure q[0] -> c[0]; x q[0];",
    "measured once": "measure q -> c; measure q -> c;",
    "`if` is not supported": "if (c == 1) x q[0];",
    "`for` is not supported": "for int i in [0:3] { if (c) { x q; } }",
    "modifiers": "inv @ s q[0];",
    "one qubit twice": "cx q[0], q[0];",
    "takes 1 angle": "rz q[0];",
    "past the end": "x q[2];",
    "different sizes": "qreg r[3]; cx q, r;",
    "into 1 bit": "measure q -> c[0];",
    "lacks its ';'": "x q[0]",
    "expected ';'": "x q[0]\nx q[1];",
    "expected 'gate'": "{ x q[0]; }",
    "Did you mean swap": "swapp q[0], q[1];",
    "cannot be mixed": "x $0;",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_gives_the_line_and_the_reason(reason):
    with pytest.raises(Invalid, match=f"line 5: .*{reason}"):
        read_qasm(HEAD + REFUSED[reason])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("qubit q; gphase(pi)\nx q;", "expected ';', and found 'x'"),
        ("gate g(t) a { gphase(t/2)\nx a; }", "expected ';', and found 'x'"),
        ("x $0; qubit[2] q; x q[0];", "cannot be mixed"),
        ("qubit q;\r\rnothing q;", "line 3"),
    ],
)
def test_no_gate_is_dropped_or_moved_in_silence(text, reason):
    with pytest.raises(Invalid, match=reason):
        read_qasm(text)


def test_an_open_comment_does_not_swallow_the_rest():
    with pytest.raises(Invalid, match="never closed"):
        read_qasm(BELL + "/* x q;")


def test_the_circuits_of_a_job_share_its_limits():
    heavy = HEAD + chain(17, calls=2) + "measure q -> c;"
    assert len(read_circuits(Circuits(circuits=(heavy,), shots=1))) == 1
    with pytest.raises(Invalid, match=r"circuits\[3\].*too large"):
        read_circuits(Circuits(circuits=(heavy,) * 1000, shots=1))
    with pytest.raises(Invalid, match="characters"):
        read_circuits(Circuits(circuits=(BELL + " " * 5000,) * 1000, shots=1))


def test_damaged_programs_are_read_or_refused_and_never_crash():
    rng = random.Random(0)
    whole = HEAD + "gate g(t) a, b { cu1(t/2) a, b; barrier a; } g(-pi^2) q[1], q[0]; reset q;"
    whole += "barrier; c[0] = measure q[1];"
    scraps = [*'(){}[];,-^*/$"@=.0\0²é', "", "->", "1e308", "gate ", "barrier ", "q", "//"]
    accepted = 0
    for _ in range(2000):
        text = whole
        for _ in range(rng.randint(1, 3)):
            cut = rng.randrange(len(text))
            text = text[:cut] + rng.choice(scraps) + text[cut + rng.randrange(4) :]
        with contextlib.suppress(Invalid):
            accepted += to_qiskit(text).num_qubits == lower(read_qasm(text)).n_qubits
    assert 0 < accepted < 1000


def test_reading_does_not_import_qiskit():
    code = "import sys, qassay_kit_gates as k; k.read_qasm('h $0;'); exit('qiskit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
