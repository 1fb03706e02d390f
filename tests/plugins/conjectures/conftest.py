import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import qassay
from qassay_conjectures import Conjecture, add, run_tests
from qassay_conjectures._commands.group import command
from qassay_discovery import discover
from qassay_kit_workers import Workers


@pytest.fixture
def claim():
    """A small conjecture as plain data. Keywords replace its keys, or its family's."""

    def make(prediction=("beta_upper95", "<", 0.5), **changes):
        family = {"rotation_axes": ["x", "y"], "entangler": "cz", "layers": 2}
        for key in (*family, "pattern", "observable"):
            if key in changes:
                family[key] = changes.pop(key)
        return {
            "statement": "It holds.",
            "prediction": dict(zip(("quantity", "op", "value"), prediction, strict=True)),
            "test_family": family,
            "n_range": [4, 12],
            "circuits": 5,
            "points": 4,
        } | changes

    return make


@pytest.fixture
def conjecture(claim):
    return lambda *args, **changes: qassay.parse(Conjecture, claim(*args, **changes))


@pytest.fixture(autouse=True)
def no_worker_processes(monkeypatch):
    """Each would take a second to start. The tests that use `cli` have real ones."""
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr(Workers, "_started", lambda self: thread)
        yield


@pytest.fixture
def result_of(tmp_path):
    def test(conjecture, folder=tmp_path, **options):
        [entry] = add(folder, [conjecture])
        [result] = run_tests(folder, [entry.id], **options)
        return result

    return test


@pytest.fixture
def invoke():
    """`qassay conjecture` in this process, where an expected error is raised as it is."""

    def run(*arguments, code=0, typed="", **variables):
        words = [str(argument) for argument in arguments]
        done = CliRunner().invoke(command, words, typed, variables, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    return run


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory):
    return discover(
        Path(__file__).with_name("ry_cx_seed.py"),
        settings=[
            "evaluator.kind=trainability_frontier",
            "evaluator.config={qubits: [6, 8, 10, 12], n_layers: 4, dla_probe_qubits: [5]}",
            "mutator.kind=ast",
            "budget={max_evaluations: 1, max_concurrent_evaluations: 1}",
            "confirm.seeds=0",
        ],
        out=tmp_path_factory.mktemp("runs"),
    ).path


@pytest.fixture
def run(finished_run, tmp_path):
    """A real Frontier run, whose archive holds the circuit of ry_cx_seed.py."""
    return shutil.copytree(finished_run, tmp_path / "run")
