"""Stim's circuits and error models, far past what is read."""

import stim
from outcomes import attempt, finish, score

import qassay_kit_qec as qec


def repeated(count, body, depth=1):
    return f"REPEAT {count} {{\n" * depth + body + "\n}" * depth


def qubits(count):
    return " ".join(map(str, range(count)))


CIRCUITS = {
    "characters": "H 0\n" * 25_000_000,
    "blocks": repeated(1, "H 0", depth=500_000),
    "nesting": repeated(1, "H 0", depth=900),
    "repeats": repeated(2**62, "H 0"),
    "repeats that multiply": repeated(2**32, "H 0", depth=8),
    "qubit": "H 16777215",
    "qubit past 64 bits": f"H {10**30}",
    "measurements": repeated(1000, f"M {qubits(1000)}"),
    "detectors": repeated(150_000, "DETECTOR"),
    "observables": "M 0\nOBSERVABLE_INCLUDE(4000000000) rec[-1]",
    "coordinates": "QUBIT_COORDS(1e300) 0",
    "layers": repeated(150_000, "TICK"),
    "volume": f"R {qubits(16_000)}\n" + repeated(40_000, "TICK"),
}
for name, text in CIRCUITS.items():
    attempt(name, lambda text: qec.schedule(qec.read_circuit(text)), text)
MODELS = {
    "model's repeats": repeated(2**59, "error(0.1) D0"),
    "model's detectors": f"error(0.1) D{2**50}",
    "model's observables": "error(0.1) L4000000000",
}
for name, text in MODELS.items():
    attempt(name, qec.read_error_model, text)

MEMORY = str(stim.Circuit.generated("repetition_code:memory", distance=3, rounds=3))
COPIES = repeated(40_000, "DETECTOR rec[-2] rec[-3] rec[-5]")
SPARE = " ".join(map(str, range(10, 1000)))
MEMORIES = {
    "watched": MEMORY.replace("M 0 2 4", repeated(20_000, "TICK") + "\nM 0 2 4") + "\n" + COPIES,
    "linked": MEMORY + "\n" + COPIES,
    "entangled": repeated(95, f"H {SPARE}\nM {SPARE}") + "\n" + MEMORY,
}
for name, text in MEMORIES.items():
    score(name, "qec_memory", {"distances": [3], "max_qubits": 1000}, {"stim": text})
finish()
