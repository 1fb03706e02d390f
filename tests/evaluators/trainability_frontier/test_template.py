from qassay_discovery import evaluate
from qassay_evaluator_trainability_frontier._templates.frontier import qassay_template


def test_the_seed_is_scored_exactly_with_the_caveat_and_its_own_lines():
    source = qassay_template().run_file.with_name("frontier.py").read_text(encoding="utf-8")
    evaluation = evaluate(source, "trainability_frontier")
    assert (evaluation.status, evaluation.feasible) == ("scored", True)
    assert {check.status for check in evaluation.checks} == {"passed"}
    assert [point["n_qubits"] for point in evaluation.details["points"]] == [8, 16, 32, 64]
    assert "not as a counterexample" in evaluation.notes[-1]
    lines = [source.splitlines()[row["line"] - 1] for row in evaluation.details["gradient_map"]]
    assert [line.strip() for line in lines] == ["qc.ry(angle(), i)", "qc.rz(angle(), i)"]
