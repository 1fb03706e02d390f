"""Run files as people write them, and what they are told when one is wrong."""

import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qassay
from qassay import InputError, MissingError
from qassay_discovery import Fixture, discover, read_fixture
from qassay_discovery._fixtures import _write
from qassay_discovery._plan import plan

SCHEMA_1 = """\
schema: 1
type: discovery
name: cheap w
description: Fewer gates.
program: programs/seed.py
entry: build
evaluator:
  kind: state_synthesis
  config: { target: { kind: w, n_qubits: 5 }, fidelity_threshold: 999e-3 }
search:
  islands: 3
  generations: 25
  candidates_per_generation: 6
  archive: { descriptors: [two_qubit_gates, depth], bins: [8, 8] }
  migration_interval: 5
  exploration: 0.15
  early_stop_patience: 10
evaluation: { cascade: true, promote_if: island_median }
mutator:
  kind: hybrid
  llm_share: 0.75
  models: { breadth: haiku, depth: opus, depth_share: 0.2, depth_thinking: true }
  batch_mode: false
  inspirations: 2
red_queen: { audit_every: improvement, top_k: 5, max_audits: 50 }
budget: { max_evaluations: 200, max_llm_calls: 160, max_wall_minutes: 90 }
confirm: { seeds: 3 }
seed: 7
notes: free text
"""


@pytest.fixture
def project(run_file, tmp_path):
    (tmp_path / "programs").mkdir()
    (tmp_path / "experiments").mkdir()
    shutil.copy(tmp_path / "seed.py", tmp_path / "programs")

    def planned(text=SCHEMA_1, *settings):
        file = tmp_path / "experiments/w.discovery.yaml"
        file.write_bytes(text.encode())
        return plan(file, settings)

    return planned


def test_schema_1_is_read_with_its_program_beside_the_experiments_folder(project, tmp_path):
    planned = project()
    assert planned.program == (tmp_path / "seed.py").read_text()
    assert planned.home == tmp_path / "experiments/cheap-w/discovery"
    assert planned.config.evaluator.config["fidelity_threshold"] == 0.999


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SCHEMA_1,
        SCHEMA_1.replace("\n", "\r\n"),
        SCHEMA_1.replace("\n", "  \n\n"),
        "# My run\n---\n" + SCHEMA_1,
        SCHEMA_1.replace("islands: 3", "Islands: 3.0").replace("kind: w,", "kind: W,"),
        SCHEMA_1.replace("state_synthesis", "State_Synthesis"),
        re.sub(r"evaluation:.*\n", "", SCHEMA_1),
        re.sub(r"evaluation:.*\n", "evaluation:\n", SCHEMA_1),
    ],
)
def test_a_file_as_people_save_it_means_the_same(project, saved):
    assert project(saved) == project()


def test_a_description_may_be_left_blank(project):
    assert project(SCHEMA_1.replace(" Fewer gates.", "")).config.description == ""


def test_older_files_name_one_model(project):
    assert project(re.sub(r"models:.*", "model: sonnet", SCHEMA_1)).config.mutator.model == "sonnet"


def test_the_config_that_a_run_stores_can_be_read_as_a_run_file(project):
    first = project(SCHEMA_1, "schema=2")
    assert project(qassay.to_yaml(first.config)) == first


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "islands: 3",
            "islands: 9",
            "line 11: search.islands: 9 is out of range; allowed: from 1 to 8",
        ),
        ("islands: 3", "ilands: 3", "line 11: search.ilands: unknown key. Did you mean islands?"),
        ("islands: 3", "islands: three", "line 11: search.islands: got 'three'; allowed: a whole"),
        ("exploration: 0.15", "exploration: .nan", "line 16: search.exploration: got nan"),
        ("seed: 7", "seed: 7\nseed: 8", 'line 29: found duplicate key "seed"'),
        ("n_qubits: 5", "n_qubits: 13", "line 9: evaluator.config.target.n_qubits: 13 is out of"),
        (
            "depth], bins",
            "dept], bins",
            "line 14: search.archive.descriptors: the evaluator has no",
        ),
        ("[two_qubit_gates,", "[depth,", "names one descriptor twice"),
        ("bins: [8, 8]", "bins: [8, 65]", "search.archive.bins[1]: 65 is out of range"),
        ("breadth: haiku", "breadth: other", "schema 2 allows others"),
        ("max_llm_calls: 160", "max_dollars: 5", "budget.max_dollars: needs `schema: 2`"),
        ("programs/seed.py", "lost.py", "line 5: program: there is no file"),
        ("schema: 1", "schema: 3", "line 1: schema: got 3; allowed: 1, 2"),
        ("  islands", "\tislands", "Indent with spaces"),
        ("kind: state_synthesis", "kind: numbers", "schema 2 allows others"),
    ],
)
def test_a_fault_is_reported_with_its_line_and_what_is_allowed(project, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        project(SCHEMA_1.replace(old, new))


def test_schema_2_has_wider_ranges(project):
    wide = ["search.generations=1000000", "budget.max_concurrent_evaluations=1000"]
    assert project(SCHEMA_1, "schema=2", *wide).config.search.generations == 1_000_000
    with pytest.raises(InputError, match=r"--set search\.generations: .* from 1 to 500"):
        project(SCHEMA_1, *wide)


def test_the_fingerprint_follows_the_meaning_of_the_config(project):
    def fingerprint(*settings):
        return project(SCHEMA_1, *settings).scoring.id.fingerprint

    assert fingerprint("evaluator.config.cost_weight=0.1") == fingerprint()
    assert fingerprint("evaluator.config.cost_weight=0.2") != fingerprint()


def test_markers_that_enclose_no_region_are_an_error(run_file):
    seed = run_file.with_name("seed.py")
    seed.write_text(seed.read_text().replace("# EVOLVE-BLOCK-END", ""))
    with pytest.raises(InputError, match=r"seed\.py: The markers \(on line 3\)"):
        plan(run_file, [])


@pytest.mark.parametrize(
    ("setting", "error", "message"),
    [
        ("mutator.kind=asst", MissingError, "Did you mean ast?"),
        ("evaluator.kind=guess", InputError, "judges answers in the lab"),
        ("evaluator.kind=seed.py", InputError, "must define qassay_evaluator"),
    ],
)
def test_a_run_that_cannot_start_leaves_no_folder(run_file, setting, error, message):
    with pytest.raises(error, match=re.escape(message)):
        discover(run_file, settings=[setting])
    assert not (run_file.parent / "sum").exists()


@pytest.mark.parametrize(
    "marker", ["# EVOLVE_BLOCK_{}", "## evolve block {}", "# --- EVOLVE-BLOCK-{} ---", "0  # {}"]
)
def test_misspelt_markers_do_not_open_the_whole_program(run_file, marker):
    seed = run_file.with_name("seed.py")
    spelling = marker.replace("# {}", "# EVOLVE-BLOCK-{}").format(r"\1")
    seed.write_text(re.sub(r"# EVOLVE-BLOCK-(\w+)", spelling, seed.read_text()))
    with pytest.raises(InputError, match=r"seed\.py, line 3: this looks like a marker"):
        plan(run_file, [])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("coupling=[[0, 1]]", "Did you mean evaluator.config.coupling?"),
        ("Target.kind=ghz", "Did you mean evaluator.config.target.kind?"),
        ("generations=3", "Did you mean search.generations?"),
        ("serch.generations=3", "Did you mean search?"),
    ],
)
def test_a_setting_that_lacks_the_start_of_its_key_is_given_it(project, setting, message):
    with pytest.raises(InputError, match=re.escape(message)):
        project(SCHEMA_1, setting)


@pytest.mark.parametrize("command", ["discover", "evaluate", "audit"])
def test_a_circuit_file_is_told_how_to_become_a_program(quick_cli, command):
    (quick_cli.folder / "mine.qasm").write_text("OPENQASM 2.0;")
    said = quick_cli(command, "mine.qasm", "--evaluator", "state_synthesis", code=2).stderr
    assert "build(n_qubits) may return that OpenQASM" in said


KEYS = [
    *("schema", "name", "program", "entry", "seed", "evaluator", "evaluator.kind"),
    *("evaluator.config", "search.archive.bins", "search.archive.descriptors", "budget", "bins"),
    *("evaluator.config.target.file", "evaluator.config.coupling", "mutator.config.x", "name.x"),
]
VALUES = [
    *("", "1", "-1", "1e999", "true", "x", "[]", "{}", "[[0, 1], 2]", "{1: 2}", "2026-01-01"),
    *(
        '"\\0"',
        '"\\ud800"',
        "x" * 300,
        "x" * 300 + ".py",
        "~nobody/x",
        ".",
        "!!binary AA==",
        ".nan",
    ),
]


@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), min_size=1, max_size=2))
def test_any_settings_give_a_plan_that_can_be_stored_or_a_message(settings):
    try:
        planned = plan("w-state", [f"{key}={value}" for key, value in settings])
    except (InputError, MissingError, OSError):  # the last for a name that is too long
        return
    assert qassay.to_plain(planned.config)["schema"] in (1, 2)


@given(
    pieces=st.lists(st.sampled_from([*" \t\n\r#:-|'\\\x85\u2028\ufeff\0é", "a" * 48, "b " * 24]))
)
def test_a_fixture_reads_back_as_it_was_written(tmp_path, pieces):
    text = "".join(pieces)
    data = {"id": "x", "title": text[:500], "found": text, "program": text}
    data |= {"evaluator": {"kind": "numbers"}, "expected": {"outcome": "harmless"}}
    _write(tmp_path / "x.yaml", fixture := qassay.parse(Fixture, data))
    assert read_fixture(tmp_path / "x.yaml") == fixture
