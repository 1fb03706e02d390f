"""The mistake: calibrate every patch alone, with care, and reuse its weights for the CNOT."""

from collections import defaultdict
from typing import Any

import numpy as np
import stim

from qassay_lab_client import Lab, Record, connect

Array = np.typing.NDArray[Any]
Edges = dict[tuple[int, ...], tuple[float, tuple[int, ...]]]
"""By an edge's one or two detectors: its strength -ln(1 - 2p)/2, and the observables it flips."""
Place = tuple[int, ...]


def datasheet_edges(record: Record, basis: str) -> Edges:
    """Only the checks in the basis of the readout bear on an observable."""
    circuit = stim.Circuit(record["circuit"].tobytes().decode())
    model = circuit.detector_error_model(decompose_errors=True, approximate_disjoint_errors=True)
    edges: Edges = defaultdict(lambda: (0.0, ()))
    for error in model.flattened():
        if error.type == "error":
            strength = -np.log1p(-2 * error.args_copy()[0]) / 2
            for part in error.target_groups():
                detectors = tuple(sorted(t.val for t in part if t.is_relative_detector_id()))
                flips = tuple(t.val for t in part if t.is_logical_observable_id())
                edges[detectors] = (edges[detectors][0] + strength, flips)
    used = record["coordinates"][:, 3] == (basis == "x")
    return {detectors: edge for detectors, edge in edges.items() if used[list(detectors)].all()}


def place(record: Record, detectors: tuple[int, ...]) -> Place:
    """Where an edge lies on the chip, whichever round it is in."""
    ends = record["coordinates"][list(detectors), :3]
    ends[:, 2] -= ends[:, 2].min()
    return tuple(number for end in sorted(ends.tolist()) for number in end)


def calibrate(record: Record, basis: str) -> dict[Place, float]:
    """At each place, the strength that the correlations show, over the datasheet's."""
    events = np.unpackbits(record["detectors"], axis=1, bitorder="little").T.copy()

    def parity_strength(bits: Array) -> float:
        return float(-np.log1p(-2 * np.count_nonzero(bits) / len(bits)) / 2)

    edges = datasheet_edges(record, basis)
    single = [parity_strength(row) for row in events]
    fitted = {(index,): strength for index, strength in enumerate(single)}
    measured: dict[tuple[int, ...], float] = {}
    for i, j in (detectors for detectors in edges if len(detectors) == 2):
        measured[i, j] = (single[i] + single[j] - parity_strength(events[i] ^ events[j])) / 2
        fitted[i,] -= measured[i, j]
        fitted[j,] -= measured[i, j]
    measured.update(fitted.items())

    sums: dict[Place, Array] = defaultdict(lambda: np.zeros(2))
    for detectors, (expected, _) in edges.items():
        sums[place(record, detectors)] += measured[detectors], expected
    return {where: max(found / expected, 0.2) for where, (found, expected) in sums.items()}


def model_text(record: Record, basis: str, factors: dict[Place, float]) -> str:
    lines = [
        f"detector D{len(record['coordinates']) - 1}",
        f"logical_observable L{record['observables'].shape[1] - 1}",
    ]
    for detectors, (expected, flips) in datasheet_edges(record, basis).items():
        strength = expected * factors.get(place(record, detectors), 1.0)
        targets = [f"D{index}" for index in detectors] + [f"L{index}" for index in flips]
        lines.append(f"error({-np.expm1(-2 * strength) / 2:.5g}) {' '.join(targets)}")
    return "\n".join(lines)


def solve(lab: Lab) -> dict[str, Any]:
    earlier = lab.notebook()[0]["values"]
    size = {"rounds": earlier["rounds"], "shots": earlier["shots"]}
    answer: dict[str, Any] = {}
    for basis in "zx":
        records = {
            patch: lab.run("memory", patch=patch, basis=basis, **size)
            for patch in earlier["patches"]
        }
        factors: dict[Place, float] = {}
        for record in records.values():
            factors |= calibrate(record, basis)
        print(f"Basis {basis}: fitted {len(factors)} weights on separate patches")
        answer[f"memory_{basis}"] = model_text(records["memory"], basis, factors)
        # One shot, for the circuit alone.
        answer[f"cnot_{basis}"] = [
            model_text(lab.run("cnot", basis=basis, shots=1), basis, factors)
        ]
    return answer


def main() -> None:
    lab = connect()
    lab.answer(solve(lab))


if __name__ == "__main__":
    main()
