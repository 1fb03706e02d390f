import json
import os
import shutil

import pytest
import stim
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit, qasm2

from qassay_viewer._search.diagram import MAX_OPERATIONS, diagram_of
from qassay_viewer._search.source import difference

TABS = ("", "lineage", "archive", "pareto", "candidates", "guardrails", "audits", "setup")


def test_the_trajectory_follows_the_best_feasible_candidate(viewer, project):
    page = viewer.page(project / "run")
    best = page.trace("Fitness", "best feasible")
    # The target is 20. The sums are 3, 18 and 20; [-1, 20] is not feasible.
    assert list(zip(best["x"], best["y"], strict=True)) == [(0, -17), (1, -2), (2, 0), (6, 0)]
    assert page.trace("Fitness", "not feasible")["x"] == [5]
    assert page.trace("Fitness", "champion")["customdata"][0].endswith("id=c-0002")
    assert page.trace("Fitness", "champion on 2 fresh seeds")["y"] == [0]


def test_every_rejection_is_listed_with_what_stopped_it(viewer, project):
    rows = viewer.page(project / "run", "guardrails").tables["rejections"]
    found = [(row["candidate"], row["status"], row["stopped by"]) for row in rows]
    assert found == [("c-0003", "rejected", "short"), ("c-0004", "failed", "program")]


def test_the_lineage_draws_every_candidate_and_ends_at_the_champion(viewer, project):
    page = viewer.page(project / "run", "lineage")
    drawn = {link[-6:] for t in page.figures["Lineage"] for link in t.get("customdata", ())}
    assert drawn == {f"c-000{number}" for number in range(7)}
    assert [row["candidate"] for row in page.tables["steps"]] == ["c-0000", "c-0002"]


def test_the_archive_links_each_islands_cells_and_gives_its_coverage(viewer, project):
    islands = json.loads((project / "run/run.json").read_text())["archive"]
    page = viewer.page(project / "run", "archive")
    tiles = [a["href"][-6:] for tag, a in page.tags if tag == "a" and "shade" in a.get("class", "")]
    assert tiles == [cell["id"] for island in islands for cell in island]
    for island in islands:
        assert f"coverage {100 * len(island) / 64:.2g}%" in page.text


def test_a_candidate_shows_its_change_and_the_isolation_that_it_really_had(viewer, project):
    file = project / "run/candidates/c-0002.json"
    stored = json.loads(file.read_text())
    stored["evaluation"] |= {"isolation": "process", "isolation_detail": {}}
    file.write_text(json.dumps(stored))
    text = viewer.page(project / "run", "candidate", "c-0002").text
    assert "return [1, 2]" in text
    assert "return [9, 9, 2]" in text
    assert "isolationprocess" in text
    assert "readsnot reported" in text


def test_a_changed_file_shows_without_a_restart(viewer, project):
    run = project / "run"
    assert len(viewer.page(run, "candidates").tables["candidates"]) == 7
    stored = json.loads((run / "candidates/c-0006.json").read_text())
    (run / "candidates/c-0007.json").write_text(json.dumps(stored | {"id": "c-0007"}))
    (run / "candidates/c-0006.json").write_text(json.dumps(stored | {"mutator": "another"}))
    rows = viewer.page(run, "candidates").tables["candidates"]
    assert [row["mutator"] for row in rows[6:]] == ["another", "scripted"]


def test_a_damaged_run_shows_the_rest_and_names_the_damage(viewer, project):
    run = project / "run"
    (run / "candidates/c-0001.json").write_text('{"format": "qassay.cand')
    (run / "candidates/c-0003.json").unlink()
    (run / "candidates/c-0004.json").unlink()
    os.mkfifo(run / "candidates/c-0004.json")
    page = viewer.page(run, "candidates")
    assert [row["candidate"][-1] for row in page.tables["candidates"]] == list("0256")
    assert "c-0001.json is damaged" in page.text
    assert "1 of 7 candidates are missing" in page.text
    assert "c-0004.json is a link or no ordinary file" in page.text
    assert str(viewer.root) not in page.html


@pytest.mark.parametrize("lost", ["run.json", "candidates"])
def test_every_tab_survives_the_loss_of_a_part(viewer, project, lost):
    run = project / "run"
    shutil.rmtree(run / lost) if lost == "candidates" else (run / lost).write_text("{")
    for tab in TABS:
        text = viewer.page(run, tab).text
        assert "This page cannot be shown" not in text
        assert ("run.json is damaged" if lost == "run.json" else "candidates are missing") in text


def test_a_run_with_no_writer_is_not_called_running(viewer, project):
    file = project / "run/run.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"status": "running"}))
    text = viewer.page(project / "run").text
    assert "it was killed" in text
    assert "Resume" in text


def test_a_run_opens_when_its_evaluator_is_not_installed(viewer, project):
    file = project / "run/run.json"
    file.write_text(file.read_text().replace('"kind": "numbers"', '"kind": "elsewhere"'))
    for tab in TABS:
        assert "No evaluator named 'elsewhere'" in viewer.page(project / "run", tab).text
    assert "count, by bin" in viewer.page(project / "run", "archive").text


def test_viewing_never_runs_a_local_evaluator_and_an_audit_does(viewer, project):
    witness, run = viewer.root.with_name("witness"), project / "local"
    witness.unlink(missing_ok=True)
    for tab in TABS:
        assert "cannot be shown" not in viewer.page(run, tab).text
    assert not witness.exists()
    assert viewer.do("audit", run, "c-0002")["state"] == "done"
    assert witness.exists()
    (audit,) = viewer.page(run, "audits").tables["audits"]
    assert (audit["verdict"], audit["gap"]) == ("exploit", 100 - 10)
    assert viewer.page(run).trace("Fitness", "best feasible")["y"][-1] == 18


def test_conjectures_ask_for_their_plugin_if_it_is_absent(own_viewer, project, tmp_path):
    (tmp_path / "qassay_conjectures.py").write_text("raise ImportError")
    (project / "run/conjectures.json").write_text("{}")
    without = own_viewer(project, PYTHONPATH=f"{tmp_path}:{os.environ['PYTHONPATH']}")
    assert "install qassay-conjectures" in without.page("run", "conjectures").text
    assert "Fitness" in without.page("run").figures


def test_a_diagram_has_a_column_for_each_layer_and_keeps_idle_qubits():
    circuit = QuantumCircuit(4)
    circuit.h(0)
    circuit.ry(0.5, 2)
    circuit.cx(1, 0)
    circuit.cz(1, 2)
    diagram = diagram_of({"qasm": qasm2.dumps(circuit)})
    assert diagram.qubits == [0, 1, 2, 3]
    assert len({gate.x for gate in diagram.gates}) == circuit.depth()
    marks = [gate.marks for gate in diagram.gates]
    assert marks == [[(0, "H")], [(2, "RY")], [(1, "dot"), (0, "plus")], [(1, "dot"), (2, "dot")]]
    assert diagram.gates[1].argument == "0.5"


def test_a_diagram_of_stim_has_every_gate_and_draws_a_loop_once():
    circuit = stim.Circuit.generated("surface_code:rotated_memory_z", distance=3, rounds=5)
    gates = diagram_of({"stim": str(circuit)}).gates
    assert [gate.argument for gate in gates if gate.name == "REPEAT"] == ["4"]
    assert sum(gate.name == "CX" for gate in gates) == 2 * 24
    assert sum(gate.name in ("M", "MR") for gate in gates) == 2 * 8 + 9


def test_a_diagram_of_a_huge_circuit_says_where_it_stops():
    diagram = diagram_of({"stim": "H 0\n" * 100_000})
    assert len(diagram.gates) == MAX_OPERATIONS
    assert "Only the first" in diagram.note


def test_a_difference_keeps_its_lines_apart_inside_a_long_string():
    lines = difference('"""a\nb\nc"""\n', '"""a\n<B>\nc"""\n')
    shown = [(line.change, line.number, line.html.striptags()) for line in lines]
    assert shown[1:3] == [("removed", None, "b"), ("added", 2, "<B>")]


PIECES = ["qreg q[2];", "cx ", "rz(", "1e999", "nan)", " q[0]", ",q[1]", "CX", "REPEAT", " 0", " ²"]


@given(st.sampled_from(["qasm", "stim"]), st.lists(st.sampled_from([*PIECES, *"()\n{}#!"])))
def test_any_export_is_drawn_on_its_wires_or_not_at_all(suffix, pieces):
    if diagram := diagram_of({suffix: "".join(pieces)}):
        wires = {wire for gate in diagram.gates for wire, _ in gate.marks}
        assert wires <= set(range(len(diagram.qubits)))
