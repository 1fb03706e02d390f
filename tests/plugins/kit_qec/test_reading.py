import json
import subprocess
import sys

import pytest
import stim

import qassay_kit_qec as qec
from qassay_kit_qec.export import export


def nested(depth, closing_comment=""):
    return f"REPEAT 1 {{ {closing_comment}\n" * depth + "H 0\n" + "}\n" * depth


REFUSED = {
    "long text": ("H 0\n" * 2_000_001, "characters"),
    "deep enough to overflow a stack": (nested(200_000), "braces"),
    "depth hidden by comments": (nested(900, "# }"), "levels of REPEAT"),
    "one level too deep": (nested(9), "levels of REPEAT"),
    "huge repeat": ("REPEAT 1000000000000000 {\nH 0\n}", "written out"),
    "huge empty repeat": ("REPEAT 1000000000000000 {\n}", "written out"),
    "repeats that multiply": ("REPEAT 1000 {\n" * 3 + "TICK\n" + "}\n" * 3, "written out"),
    "wide repeat": ("REPEAT 9000 {\nH" + " 0" * 9000 + "\n}", "written out"),
    "high qubit": ("H 16000000", "qubit index"),
    "high qubit in coordinates": ("QUBIT_COORDS(0) 16000000", "qubit index"),
    "high observable": ("M 0\nOBSERVABLE_INCLUDE(4000000000) rec[-1]", "observables"),
    "overflowing observable": ("M 0\nOBSERVABLE_INCLUDE(1e30) rec[-1]", "observables|not valid"),
    "coordinates that overflow": ("REPEAT 9 {\nSHIFT_COORDS(1e308)\n}\nDETECTOR(0)", "coordinate"),
    "many instructions": ("H 0\nS 0\n" * 100_000, "written out"),
    "many detectors": ("REPEAT 100001 {\nDETECTOR\n}", "detectors"),
    "many measurements": ("REPEAT 100001 {\nM 0\n}", "measurements"),
    "record before the start": ("M 0\nDETECTOR rec[-2]", r"rec\[-2\]"),
    "record before the first pass": ("REPEAT 5 {\nM 0\nDETECTOR rec[-2]\n}", r"rec\[-2\]"),
    "record zero": ("M 0\nDETECTOR rec[-0]", "rec"),
    "open tag": ("H[never closed", "not valid"),
    "unknown gate": ("T 0", "not valid"),
    "half a surrogate pair": ("H 0 \ud800", "not valid"),
    "a letter that Stim cuts in two": ("H é", "not valid"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_text_past_a_limit_or_malformed_is_refused_with_the_cause(case):
    text, cause = REFUSED[case]
    with pytest.raises(qec.QecError, match=cause):
        qec.read_circuit(text)


def test_the_largest_real_memory_is_within_the_limits():
    task = "surface_code:unrotated_memory_z"
    circuit = stim.Circuit.generated(task, distance=15, rounds=100)
    assert qec.read_circuit(str(circuit)) == circuit


def test_text_as_an_editor_saves_it_gives_the_same_circuit():
    saved = "\ufeff# a title\r\n\r\nh[mine] 0\r\n\tcnot 0 1\r\nrepeat 2 {\r\nM 0 1\r\n}"
    assert qec.read_circuit(saved) == stim.Circuit("H 0\nCX 0 1\nREPEAT 2 {\nM 0 1\n}")


@pytest.mark.parametrize(
    "text",
    [
        "error(0.1) D4000000000",
        "error(0.1) L4000000",
        "repeat 1000000000000 {\nerror(0.1) D0\n}",
        "repeat 32 {\nshift_detectors 576460752303423488\n}\nerror(0.1) D0",
        "error(2) D0",
        "H 0",
    ],
)
def test_an_error_model_past_a_limit_or_malformed_is_refused(text):
    with pytest.raises(qec.QecError):
        qec.read_error_model(text)


def test_a_real_error_model_is_read_unchanged():
    circuit = stim.Circuit.generated(
        "repetition_code:memory", distance=5, rounds=50, after_clifford_depolarization=0.01
    )
    text = str(circuit.detector_error_model(decompose_errors=True))
    assert qec.read_error_model(text) == stim.DetectorErrorModel(text)


@pytest.mark.parametrize("form", [stim.Circuit, str])
def test_a_circuit_or_its_text_survives_export(form):
    artifact = json.loads(json.dumps(export(lambda: form("H 0\nM !0"))))
    assert qec.read_artifact(artifact) == stim.Circuit("H 0\nM !0")


@pytest.mark.parametrize(
    ("value", "cause"), [(None, "None"), ([1], "type list"), (stim.Tableau(1), "type Tableau")]
)
def test_any_other_result_is_reported_by_its_type(value, cause):
    with pytest.raises(qec.QecError, match=cause):
        qec.read_artifact(export(lambda: value))


def test_a_crash_of_the_program_passes_through_the_exporter():
    with pytest.raises(ZeroDivisionError):
        export(lambda: 1 / 0)


def test_the_exporter_imports_nothing_that_the_sandbox_lacks():
    probe = "import sys, qassay_kit_qec.export; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert "stim" in loaded
    assert not {"qassay", "pymatching", "scipy"} & set(loaded)


@pytest.mark.parametrize("read", [qec.read_circuit, qec.read_error_model])
def test_text_that_stim_would_stop_reading_early_is_refused(read):
    with pytest.raises(qec.QecError, match="NUL"):
        read("\0anything at all")
