"""What a Frontier run saw, read from what its evaluations stored."""

from pathlib import Path

import attrs

from qassay import InputError
from qassay_conjectures._circuits import identity
from qassay_conjectures._features import FeatureSizes
from qassay_discovery import Candidate, Run, RunFolder
from qassay_kit_circuits import CircuitError, read_circuit
from qassay_kit_circuits.export import export

FRONTIER = "trainability_frontier"


def frontier_run(folder: str | Path) -> Run:
    run = RunFolder(folder).run
    if run.evaluator.kind != FRONTIER:
        raise InputError(
            f"{folder} is a run of {run.evaluator.kind}. Conjectures need a run of {FRONTIER}.",
            "Start one with: qassay discover frontier",
        )
    return run


def feature_sizes(run: Run) -> FeatureSizes:
    config = run.config["evaluator"]["config"]
    return FeatureSizes(max(config["qubits"]), max(config["dla_probe_qubits"]))


@attrs.frozen(kw_only=True)
class Seen:
    """The circuits that a search scored or screened: its archive, and those that lost a place."""

    identities: frozenset[str] = frozenset()
    n_qubits: int | None = None
    """The size at which the run stored them, which is its smallest."""
    sizes: FeatureSizes = FeatureSizes()
    evaluator_fingerprint: str | None = None

    @classmethod
    def in_folder(cls, folder: Path) -> "Seen":
        """Nothing, if the folder holds a ledger and no run."""
        if not (folder / "run.json").exists():
            return cls()
        run = frontier_run(folder)
        n_qubits = min(run.config["evaluator"]["config"]["qubits"])
        identities = {_identity(each, n_qubits) for each in RunFolder(folder).candidates()}
        return cls(
            identities=frozenset(filter(None, identities)),
            n_qubits=n_qubits,
            sizes=feature_sizes(run),
            evaluator_fingerprint=run.evaluator.fingerprint,
        )


def _identity(candidate: Candidate, n_qubits: int) -> str | None:
    """From the stored OpenQASM, so that no candidate's program is run."""
    scored = [e for e in (candidate.evaluation, candidate.screen) if e and e.status == "scored"]
    if not scored:
        return None
    try:
        circuit = read_circuit(export(lambda: scored[0].exports.get("qasm")), n_qubits)
        if circuit.n_qubits != n_qubits:
            raise CircuitError(f"it has {circuit.n_qubits} qubits, not {n_qubits}")
        return identity(circuit)
    except CircuitError as error:
        raise InputError(
            f"The circuit stored for {candidate.id} cannot be read ({error}).",
            "Without it, no test circuit can be shown to be held out.",
        ) from None
