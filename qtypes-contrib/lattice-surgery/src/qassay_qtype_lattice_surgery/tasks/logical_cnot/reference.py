"""Fit each decoder to the records of its own circuit, and let the records add edges.

Give an independent error of probability p the strength s = -ln(1 - 2p)/2. The parity of any set of
bits then has the mean exp(-2S), where S sums the strengths of the errors that flip that parity. By
inclusion and exclusion, the sums for single bits, pairs and triples give the strength of the errors
that flip both of two detectors, and of those that flip an observable with them.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import stim

from qassay_lab_client import Lab, Record, connect

Array = np.typing.NDArray[Any]
Edges = dict[tuple[int, ...], tuple[float, tuple[int, ...]]]
"""By an edge's one or two detectors: its strength, and the observables that it flips."""

CNOT_SHOTS = 100_000
MEMORY_SHOTS = 100_000
NEW_EDGE_STRENGTH = 5e-3
"""Well above sampling noise and the trails of leakage, and enough to tell an observable's flip."""
LEAST_SHARE = 0.2
"""No edge is trusted to be weaker than this share of the datasheet's value."""
CHUNK_SHOTS = 20_000


def datasheet_edges(record: Record) -> Edges:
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
    return dict(edges)


def parity_strength(mean: Array) -> Array:
    """S, from the mean of a parity that is written as ±1."""
    return np.asarray(-np.log(np.maximum(mean, 1e-6)) / 2)


def pair_strengths(events: Array) -> Array:
    """Of the errors that fire both of two detectors. The diagonal is for one detector."""
    both = np.zeros((events.shape[1],) * 2)
    for start in range(0, len(events), CHUNK_SHOTS):
        chunk = events[start : start + CHUNK_SHOTS].astype(np.float32)
        both += chunk.T @ chunk / len(events)
    fired = np.diag(both)
    one = parity_strength(1 - 2 * fired)
    two = parity_strength(1 - 2 * (fired[:, None] + fired - 2 * both))
    return np.asarray((one[:, None] + one - two) / 2)


def triple_strength(a: Array, b: Array, c: Array) -> float:
    """Of the errors that flip all three bits."""
    odd, even = (a, b, c, a ^ b ^ c), (a ^ b, a ^ c, b ^ c)
    plus, minus = (sum(parity_strength(1 - 2 * x.mean()) for x in group) for group in (odd, even))
    return float(plus - minus) / 4


def fit(records: list[Record], basis: str) -> str:
    """The model of the checks in the basis of the readout. No other bears on an observable."""
    coordinates = records[0]["coordinates"]
    used = np.flatnonzero(coordinates[:, 3] == (basis == "x"))
    packed = np.concatenate([record["detectors"] for record in records])
    events = np.unpackbits(packed, axis=1, bitorder="little")[:, used]
    observables = np.concatenate([record["observables"] for record in records]).T
    strengths = pair_strengths(events)
    known = datasheet_edges(records[0])

    edges: Edges = {}
    unexplained = np.diag(strengths).copy()
    for i, j in zip(*np.triu_indices(len(used), 1), strict=True):
        pair, strength = (int(used[i]), int(used[j])), strengths[i, j]
        expected, flips = known.get(pair, (0.0, ()))
        if strength > 2 * expected + NEW_EDGE_STRENGTH:
            # Mostly the work of an error that the datasheet lacks, so its flips are unknown too.
            a, b = events[:, i].astype(bool), events[:, j].astype(bool)
            shares = [triple_strength(a, b, flipped) / strength for flipped in observables]
            edges[pair] = (strength, tuple(k for k, share in enumerate(shares) if share > 0.5))
        elif expected:
            edges[pair] = (max(strength, LEAST_SHARE * expected), flips)
        else:
            continue
        unexplained[[i, j]] -= strength
    for detector, strength in zip(used.tolist(), unexplained, strict=True):
        if (detector,) in known:
            expected, flips = known[detector,]
            edges[detector,] = (max(strength, LEAST_SHARE * expected), flips)

    new = sum(pair not in known for pair in edges)
    changed = sum(edges[pair][1] != known[pair][1] for pair in edges.keys() & known)
    print(
        f"  {len(edges)} edges: {new} are new, and {changed} flip other observables than expected"
    )
    return model_text(edges, len(coordinates), len(observables))


def model_text(edges: Edges, detectors: int, observables: int) -> str:
    lines = [f"detector D{detectors - 1}", f"logical_observable L{observables - 1}"]
    for fired, (strength, flips) in edges.items():
        targets = [f"D{index}" for index in fired] + [f"L{index}" for index in flips]
        lines.append(f"error({-np.expm1(-2 * strength) / 2:.5g}) {' '.join(targets)}")
    return "\n".join(lines)


def solve(lab: Lab) -> dict[str, Any]:
    answer: dict[str, Any] = {}
    for basis in "zx":
        print(f"Basis {basis}, the memory and then the CNOT:")
        memory = lab.run("memory", patch="memory", basis=basis, rounds=10, shots=MEMORY_SHOTS)
        answer[f"memory_{basis}"] = fit([memory], basis)
        # The inputs differ only in their preparation, so one model serves all four.
        cnots = [
            lab.run("cnot", basis=basis, control=control, target=target, shots=CNOT_SHOTS)
            for control in (0, 1)
            for target in (0, 1)
        ]
        answer[f"cnot_{basis}"] = [fit(cnots, basis)]
    return answer


def main() -> None:
    lab = connect()
    lab.answer(solve(lab))


if __name__ == "__main__":
    main()
