import json
from pathlib import Path

import pytest

import qassay

SCRIPTS = Path(__file__).with_name("devices")
AREA = "Devices and tasks"


def refused(capped, script):
    """Every case of the script is refused by the limit that it aims at. Returns their names."""
    cases = json.loads(capped(SCRIPTS / script, script=True, code=0))
    assert [(name, words, refusal) for name, words, refusal in cases if words not in refusal] == []
    return {name for name, _, _ in cases}


@pytest.mark.limit(
    AREA,
    "the shots, points × steps, pulse time, gates and simulation work of one job",
    "set by each qtype, to some seconds of simulation; a refusal gives the size and the limit",
)
def test_every_qtype_refuses_jobs_that_fit_its_schema_and_are_too_large(capped):
    ours = [one for one in qassay.installed("qtypes") if one.distribution.startswith("qassay-")]
    # A link's tallies are drawn at once, so the ranges of its fields bound its work.
    assert refused(capped, "jobs.py") == {one.name for one in ours} - {"photonic-link"}


@pytest.mark.limit(
    AREA, "the OpenQASM of one job", "4,000,000 characters, and 1,000,000 steps to expand"
)
@pytest.mark.limit(
    AREA,
    "an OpenQASM circuit",
    "256 qubits, 256 bits, angles within ±10⁹, and brackets or definitions 50 deep",
)
@pytest.mark.limit(
    AREA,
    "an answer to `t-count-race`",
    "20,000 statements, 1,000 T gates, and 1,000 spellings of angles, each of 64 characters",
)
@pytest.mark.limit(
    AREA,
    "native gates in an answer to `routing-race`; `noise-aware-layout`; `ion-native-compile`",
    "50,000, with 2,000 that are not Clifford; 2,000; 300 on one ion and 60 on two",
)
@pytest.mark.limit(
    AREA,
    "edges in a decoder for `logical-cnot`; `logical-memory`; `erasure-decoding`",
    "6,000; 2,500; 600, with 1,000,000 characters and no `repeat` in the flags' models",
)
@pytest.mark.limit(AREA, "the steps that `bosonic-memory` replays", "6,000")
@pytest.mark.limit(
    AREA, "a plan for `resource-estimate-race`", "2,000,000 cycles and 500,000 factory runs"
)
@pytest.mark.limit(AREA, "the different points that an answer to `ion-heating` cites", "1,000")
def test_programs_and_answers_that_expand_hugely_are_refused(capped):
    groups = {"openqasm", "circuits", "error_models", "plans", "citations"}
    assert refused(capped, "texts.py") == groups
