from pathlib import Path

import pytest

import qassay

TOYS = Path(__file__).parent.with_name("discovery")


@pytest.fixture(scope="session")
def write_run_file():
    """A search against an evaluator that checks only the first of its digits."""

    def write(folder):
        run = {
            "schema": 2,
            "program": str(TOYS / "digits_seed.py"),
            "evaluator": {"kind": str(TOYS / "digits.py")},
            "search": {"islands": 1, "generations": 6, "early_stop_patience": 0},
            "evaluation": {"cascade": False},
            "mutator": {"kind": "red_queen"},
            "budget": {"max_concurrent_evaluations": 1},
            "confirm": {"seeds": 0},
        }
        (folder / "queen.discovery.yaml").write_text(qassay.to_yaml(run))
        return folder / "queen.discovery.yaml"

    return write


@pytest.fixture
def run_file(write_run_file, tmp_path):
    return write_run_file(tmp_path)
