"""Run files, data files, Pauli text and conjectures, far past their limits."""

import json
from pathlib import Path

from numpy.lib import format as npy
from outcomes import attempt, finish

from qassay_conjectures import parse_conjectures
from qassay_discovery import discover, read_fixture, replay_fixture
from qassay_kit_pauli import parse_pauli_sum

with Path("huge").open("wb") as file:
    file.truncate(8 * 2**30)
with Path("boastful.npy").open("wb") as file:
    npy.write_array_header_1_0(file, {"descr": "<c16", "fortran_order": False, "shape": (2**40,)})
Path("wide.txt").write_text("Z0 Z100")
FIXTURE = {
    "id": "a",
    "title": "a",
    "found": "a",
    "program": "",
    "expected": {"outcome": "rejected"},
}
TARGET = {"target": {"kind": "vector", "file": "huge"}}
Path("fixture.yaml").write_text(
    json.dumps(FIXTURE | {"evaluator": {"kind": "state_synthesis", "config": TARGET}})
)


def search(name, template, setting):
    attempt(name, discover, template, settings=[setting])


search("seed", "w-state", "program=huge")
search("data file", "w-state", f"evaluator.config={json.dumps(TARGET)}")
search("amplitudes", "w-state", "evaluator.config.target={kind: vector, file: boastful.npy}")
search("hamiltonian", "tfim-ansatz", "evaluator.config.hamiltonian={kind: pauli, file: wide.txt}")
PAIRS = [f"{a}{i} {b}{j}" for a in "XYZ" for b in "XYZ" for i in range(40) for j in range(i)]
attempt("observable", discover, "frontier", config={"qubits": [64], "observable": "+".join(PAIRS)})
attempt("fixture", read_fixture, "huge")
attempt("fixture's data", replay_fixture, "fixture.yaml")

attempt("Pauli characters", parse_pauli_sum, "Z0+" * 30_000_000)
attempt("Pauli terms", parse_pauli_sum, "1+" * 2_000_000)
attempt("Pauli term", parse_pauli_sum, "-" * 4_000_000)
attempt("Pauli qubit", parse_pauli_sum, "Z" + "9" * 3_000_000)
attempt("Pauli brackets", parse_pauli_sum, "(" * 1_000_000 + "[" * 1_000_000)

FAMILY = {"rotation_axes": ["x", "y"], "entangler": "cz", "layers": 2}
CLAIM = {
    "statement": "It holds.",
    "prediction": {"quantity": "beta_upper95", "op": "<", "value": 0.1},
    "test_family": FAMILY,
}
deep = comparison = {"feature": "layers", "op": "<", "value": 3}
for _ in range(12):
    deep = {"all": [deep]}
CLAIMS = {
    "predicate depth": {"feature_predicate": deep},
    "predicate size": {"feature_predicate": {"all": [{"any": [comparison] * 15}] * 15}},
    "family": {"test_family": FAMILY | {"pattern": "all_to_all", "layers": 64}},
}
for name, changes in CLAIMS.items():
    attempt(name, parse_conjectures, json.dumps(CLAIM | changes))
attempt("listed conjectures", parse_conjectures, "- a\n" * 2000)
attempt("documents", parse_conjectures, "---\n" * 250_000)
attempt("documents far down", parse_conjectures, "\n" * 200_000 + "---\n" * 190)
finish()
