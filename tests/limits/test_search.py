"""The search's limits. The scripts in search/ go past them, and say what came of each case."""

import json
from pathlib import Path

import pytest

SEARCH, CIRCUITS, STIM = "The search", "Circuits in a search", "Stim text"
SANDBOX, MODELS, VIEWER = "The sandbox", "Models' replies", "The viewer"


@pytest.fixture
def outcomes(capped):
    def run(script):
        printed = capped(Path(__file__).with_name("search") / script, script=True, code=0)
        return json.loads(printed.splitlines()[0])

    return run


def assert_said(found, expected):
    assert found.keys() == expected.keys()
    assert {name: found[name] for name in found if expected[name] not in found[name]} == {}


@pytest.mark.limit(SEARCH, "a seed program or a fixture", "1 MiB")
@pytest.mark.limit(SEARCH, "a data file that a config names", "16 MiB")
@pytest.mark.limit(SEARCH, "a target in a `.npy` file, or a Hamiltonian", "12 qubits")
@pytest.mark.limit(
    SEARCH,
    "Pauli text",
    "4,000,000 characters, 100,000 terms of 1,000 parts each, and qubits 0 to 127",
)
@pytest.mark.limit(SEARCH, "the Frontier's observable", "1,024 terms")
@pytest.mark.limit(SEARCH, "conjectures in one file", "100")
@pytest.mark.limit(SEARCH, "a conjecture's predicate", "64 parts, in 4 levels")
@pytest.mark.limit(SEARCH, "a conjecture's test circuit", "50,000 gates")
def test_what_a_person_writes(outcomes):
    expected = {
        "seed": "1 MiB",
        "fixture": "1 MiB",
        "data file": "16 MiB",
        "fixture's data": "16 MiB",
        "amplitudes": "2 to 12 qubits",
        "hamiltonian": "0 to 11",
        "observable": "at most 1024",
        "Pauli characters": "4,000,000",
        "Pauli terms": "100,000 terms",
        "Pauli term": "1,000 parts",
        "Pauli brackets": "1,000 parts",
        "Pauli qubit": "0 to 127",
        "predicate depth": "4 levels",
        "predicate size": "64 comparisons",
        "family": "50,000 gates",
        "listed conjectures": "more than 100",
        "documents": "more than 100",
        "documents far down": "holds no conjecture",
    }
    assert_said(outcomes("texts.py"), expected)


@pytest.mark.limit(SANDBOX, "a program's time", "10 s of CPU, and 20 s by the clock")
@pytest.mark.limit(SANDBOX, "its memory, on top of the frameworks'", "4,096 MB")
@pytest.mark.limit(SANDBOX, "its scratch folder", "64 MB, in 1,000 files")
@pytest.mark.limit(SANDBOX, "its result", "16 MiB, nested 64 deep")
@pytest.mark.limit(SANDBOX, "what it prints", "64 KiB; the rest is dropped")
@pytest.mark.limit(SANDBOX, "its source", "4 MiB")
def test_what_a_program_uses(outcomes):
    found = outcomes("programs.py")
    assert found.pop("defaults") == {
        "cpu_s": 10,
        "wall_s": 20,
        "memory_mb": 4096,
        "scratch_mb": 64,
        "scratch_files": 1000,
        "result_bytes": 16 * 2**20,
        "output_bytes": 64 * 2**10,
        "program_bytes": 4 * 2**20,
    }
    assert 64 * 2**10 <= found.pop("prints") < 65 * 2**10
    expected = {
        "spins": "timeout",
        "sleeps": "timeout",
        "allocates": "memory",
        "fills_scratch": "forbidden",
        "makes_files": "forbidden",
        "returns_too_much": "result",
        "returns_too_deep": "result",
        "long": "longer than",
    }
    assert_said(found, expected)


@pytest.mark.limit(
    CIRCUITS,
    "a circuit that a program returns",
    "256 qubits, 50,000 gates (200,000 decomposed), nesting 32 deep, and angles within ±10⁶",
)
@pytest.mark.limit(CIRCUITS, "OpenQASM that a program returns", "5,000,000 characters")
@pytest.mark.limit(CIRCUITS, "one fit of a state or an energy", "10¹¹ amplitude updates")
@pytest.mark.limit(CIRCUITS, "a circuit for Pauli propagation", "8,192 rotations")
def test_the_circuit_that_a_program_returns(outcomes):
    expected = {
        "characters": "5000000 characters",
        "qubits": "256 qreg bits",
        "gates": "50000 gates",
        "decomposed": "200000 gates",
        "nesting": "32 deep",
        "angle": "within ±1e+06",
        "rotations": "8192 rotations",
        "state_synthesis": "amplitude updates; allowed: 1e+11",
        "vqe_ground_state": "amplitude updates; allowed: 1e+11",
    }
    assert_said(outcomes("circuits.py"), expected)


@pytest.mark.limit(
    STIM, "a circuit or an error model", "8,000,000 characters, and 1,000 blocks nested 8 deep"
)
@pytest.mark.limit(
    STIM,
    "its size with every `REPEAT` written out",
    "2,000,000, where a target counts 1 and an instruction 10",
)
@pytest.mark.limit(
    STIM,
    "what it may name",
    "qubits to 16,383, 100,000 measurements, 100,000 detectors, 64 observables, "
    "and coordinates to 10¹¹",
)
@pytest.mark.limit(STIM, "its layers of time", "50,000, and 4,000,000 qubits × layers")
@pytest.mark.limit(
    STIM,
    "the analysis of a memory's rounds",
    "5,000,000 flips followed, 10⁸ pairs of detectors, and 10¹¹ bit operations",
)
def test_stim_text(outcomes):
    expected = {
        "characters": "at most 8,000,000",
        "blocks": "at most 1,000",
        "nesting": "at most 8",
        "repeats": "over 2,000,000",
        "repeats that multiply": "over 2,000,000",
        "qubit": "at most 16,383",
        "qubit past 64 bits": "too large",
        "measurements": "measurements; allowed: at most 100,000",
        "detectors": "detectors; allowed: at most 100,000",
        "observables": "at most 64",
        "coordinates": "at most 100,000,000,000",
        "layers": "over 50,000 layers",
        "volume": "over 250 layers",
        "model's repeats": "over 2,000,000",
        "model's detectors": "at most 100,000",
        "model's observables": "at most 64",
        "watched": "too many detectors watch",
        "linked": "fire too many detectors",
        "entangled": "too entangled",
    }
    assert_said(outcomes("stim_texts.py"), expected)


@pytest.mark.limit(MODELS, "a streamed reply", "4,000,000 characters; a longer one is cut off")
@pytest.mark.limit(MODELS, "a tool call written as text", "looked for in the first 50 objects")
@pytest.mark.limit(MODELS, "edits for one child", "8, which make a program of at most 1 MiB")
@pytest.mark.limit(MODELS, "a rationale", "4,000 characters; the rest is dropped")
@pytest.mark.limit(MODELS, "conjectures in one reply", "25 are read, and 5 are kept")
def test_what_a_model_sends(outcomes):
    found = outcomes("replies.py")
    assert found.pop("anthropic") == found.pop("openai") == ["cut_off", "", True]
    assert found.pop("nested JSON") == 0
    assert found.pop("rationale") == 4000
    assert found.pop("conjectures") == [5, "99975 more, after the first 25, were not read."]
    expected = {
        "edits": "allowed: 1 to 8",
        "child": "over 1 MiB",
        "search": "not in the parent",
        "brackets": "not valid Python",
    }
    assert_said(found, expected)


@pytest.mark.limit(VIEWER, "a request", "1 MiB")
@pytest.mark.limit(VIEWER, "actions", "16 running, and 16 more pauses; 200 are remembered")
@pytest.mark.limit(VIEWER, "an action's output", "the last 8,000 bytes are shown")
@pytest.mark.limit(VIEWER, "folders searched", "100,000")
@pytest.mark.limit(VIEWER, "a diagram", "800 operations and 64 qubits are drawn")
@pytest.mark.limit(VIEWER, "a program", "2,000 lines of 1,000 characters are shown")
@pytest.mark.limit(VIEWER, "an evaluator's details", "about 20,000 characters are shown")
@pytest.mark.limit(VIEWER, "a transcript", "2 MiB are shown, from both ends")
def test_what_the_viewer_is_asked_for(outcomes):
    found = outcomes("viewer.py")
    assert found["request"] == [413, {"error": "The request is over the limit of 1 MiB."}]
    assert found["nested request"] == 400
    assert found["data file"] == [400, {"error": "huge.npy is over the limit of 16 MiB."}]
    assert found["running"] == {"202": 16, "429": 184}
    assert found["pauses"] == {"202": 16, "429": 184}
    assert (found["remembered"], found["output"]) == (200, 8000)
    assert "Only the first 100 folders" in found["folders"][0]
    assert found["most folders"] == 100_000
    assert "first 800 operations" in found["diagram"]
    assert "first 64 of" in found["diagram"]
    assert found["listing"] == [2001, True]
    assert 20_000 <= found["details"] < 21_000
    assert 2**21 <= found["transcript"] < 2**21 + 50_000
    assert found["plots"] < 50_000
