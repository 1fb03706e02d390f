"""Writes a violating circuit as a program, beside the Frontier config that goes with it."""

from pathlib import Path

import qassay
from qassay_conjectures._circuits import Member
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._features import FeatureSizes
from qassay_conjectures._ledger import COUNTEREXAMPLES
from qassay_conjectures._records import Entry, Evidence

FRONTIER_SIZES = 6
FRONTIER_SMALLEST = 4


def write_counterexample(
    folder: Path, entry: Entry, evidence: Evidence, sizes: FeatureSizes
) -> str:
    """The name comes from the content, so two writers can only ever write the same file."""
    program = Member(entry.conjecture.test_family, evidence.axes).program()
    stem = f"{COUNTEREXAMPLES}/{Path(entry.id).name}-{qassay.digest(program)[:8]}"
    config = qassay.to_json(_frontier_config(entry.conjecture, sizes), indent=1) + "\n"
    (folder / COUNTEREXAMPLES).mkdir(exist_ok=True)
    qassay.write_atomically(folder / f"{stem}.json", config.encode())
    qassay.write_atomically(folder / f"{stem}.py", program.encode())
    return f"{stem}.py"


def _frontier_config(conjecture: Conjecture, sizes: FeatureSizes) -> dict[str, object]:
    family = conjecture.test_family
    return {
        "qubits": [n for n in conjecture.sizes if n >= FRONTIER_SMALLEST][-FRONTIER_SIZES:],
        "n_layers": family.layers,
        "observable": family.observable,
        "dla_probe_qubits": [sizes.dla_qubits],
        "max_parameters_per_qubit": family.layers,
    }
