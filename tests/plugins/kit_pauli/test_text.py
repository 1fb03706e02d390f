import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit.quantum_info import SparsePauliOp

from qassay import Invalid
from qassay_kit_pauli import parse_pauli_sum

CLEAN = {((0, "Z"), (1, "Z")): 0.25, ((2, "X"),): -0.5}


@pytest.mark.parametrize(
    "text",
    [
        "0.25*Z0*Z1 - 0.5*X2",
        "0.25 z1 z0 -.5 x2",
        "2.5e-1Z0Z1-5E-1X2",
        "\ufeff0.25 * Z_0 * Z_1\r\n\r\n\u2212 0.5\u00b7X2\r\n",
        "# couplings\n0.25 Z0 *\n Z1 I5\n-0.5 X2  # field",
        "-0.5 X2\n0.25 Z0 Z1",
        "Z0*Z1*0.25 + X2*-0.5",
        "0.25 [Z0 Z1] +\n-0.5 [X2]",
        "(0.25+0j) [Z0 Z1] +\r\n(-0.5-1e-18j) [X2] +\r\n0j [Y3] +\r\n",
        "Z0 Z1 - 0.75 Z1 Z0 - 0.5 X2 + Y7 - Y7",
        "QubitOperator:\n0.25 [Z0 Z1] +\n-0.5 [X2]",
        "# mine\n\nH = 0.25 Z0 Z1 - 0.5 X2",
        "0.25\tZ0 Z1\n-0.5\tX2\n",
        "-0.5 X2 + 0.25 Z0\n* Z1",
    ],
)
def test_every_way_of_typing_a_sum_gives_the_same_terms(text):
    assert parse_pauli_sum(text) == CLEAN


@pytest.mark.parametrize("text", ["-1.5", "-1.5 []", "-1.5*I", "-I0 - 0.5", "(-1.5+0j) [ ]"])
def test_the_identity_is_the_empty_string(text):
    assert parse_pauli_sum(text) == {(): -1.5}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Z0 +\n0.5*Q1", r"line 2, term '0.5\*Q1'.*not X, Y or Z"),
        ("0.5 ZZI", "which end is qubit 0"),
        ("0.5;Z0 Z1", "';'"),
        ("Z0 Z1\t-1.0\nX0\t-0.5", "lines 1 and 2 end in a number"),
        ("0.25 Z0 Z1 - 0.5\nX2", "line 2 could start a term or go on"),
        ("-0.5 X2 + 0.25 Z0\nZ1", "line 2 could start a term or go on"),
        ("X0 Z0", "qubit 0 appears twice"),
        ("0.5 Z0 0.5 Z1", "missing before '0.5'"),
        ("[Z0] [Z1]", "missing before"),
        ("0,5 Z0", "','"),
        ("(1+2j) [X0]", "not real"),
        ("2*i*X0", "imaginary unit"),
        ("1e999 X0", "too large"),
        ("nan X0", "'nan'"),
        ("Z0**2", r"'\*'"),
        ("Z0 -", "nothing follows"),
        ("0.5 [Z0", r"'\['"),
        ("Z128", "0 to 127"),
        pytest.param("Z" + "9" * 5000, "0 to 127", id="long index"),
        (" \n", "no terms"),
        ("Z0 - Z0", "add up to zero"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, problem):
    with pytest.raises(Invalid, match=problem):
        parse_pauli_sum(text)


PIECES = st.sampled_from(
    [*"XYZIij012.e+-*[]() \n\r\t_#=H;\u0663", "Z0", "X1", "Y127", " + ", "0.5", "1e308", "(1+0j)"]
)


@given(st.lists(PIECES, max_size=14).map("".join) | st.text())
def test_any_text_gives_terms_or_a_message(text):
    with contextlib.suppress(Invalid):
        terms = parse_pauli_sum(text)
        assert all(list(string) == sorted(string) for string in terms)
        assert all(weight and math.isfinite(weight) for weight in terms.values())


def test_the_manuals_way_of_writing_out_a_qiskit_operator_keeps_its_qubits():
    operator = SparsePauliOp(["IZZ", "XII", "III"], [0.25, -0.5, 2])
    lines = [
        " ".join([str(weight), *map("{}{}".format, letters, qubits)])
        for letters, qubits, weight in operator.to_sparse_list()
    ]
    assert parse_pauli_sum("\n".join(lines)) == CLEAN | {(): 2}
