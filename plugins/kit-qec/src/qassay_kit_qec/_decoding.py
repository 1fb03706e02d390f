"""Matching decoders that stay true to their error model, and logical error rates."""

from collections import defaultdict

import attrs
import numpy as np
import stim
from numpy.typing import NDArray

from qassay_kit_qec._errors import QecError, one_line
from qassay_kit_qec._mechanisms import Symptoms, detectors_of, mechanisms, symptoms

MAX_BATCH_SHOTS = 16_384
MAX_BATCH_BITS = 2**27


def error_model(circuit: stim.Circuit, *, decompose: bool) -> stim.DetectorErrorModel:
    """A noisy circuit's errors: whole, for a distance, or split into edges, for a `Decoder`."""
    try:
        return circuit.detector_error_model(
            decompose_errors=decompose, approximate_disjoint_errors=True
        )
    except ValueError as error:
        raise QecError(one_line(str(error).partition("\n\n")[0])) from None


@attrs.frozen
class Edge:
    """All the parts of errors that have the same effect, merged as independent events."""

    detectors: tuple[int, ...]
    """At most two, in rising order. With one, the edge leads to the boundary."""
    observables: tuple[int, ...]
    probability: float

    def __str__(self) -> str:
        targets = [f"D{index}" for index in self.detectors]
        targets += [f"L{index}" for index in self.observables]
        return f"error({self.probability!r}) {' '.join(targets)}"


def edges_of(model: stim.DetectorErrorModel) -> list[Edge]:
    """The graph that matching would see, before any rival or undetectable edge is dropped."""
    chances: dict[str, list[float]] = defaultdict(list)
    for probability, parts in mechanisms(model):
        if probability == 1:
            raise QecError(f"the error {one_line('^'.join(parts))} is certain, so has no weight")
        for part in parts:
            chances[part.strip()].append(probability)

    merged: dict[Symptoms, float] = defaultdict(float)
    for part, probabilities in chances.items():
        flipped = symptoms(part)
        odd = merged[flipped]
        for probability in probabilities:
            odd += probability * (1 - 2 * odd)
        merged[flipped] = odd

    edges = []
    for flipped, probability in merged.items():
        detectors = detectors_of(flipped)
        if len(detectors) > 2:
            raise QecError(
                f"the error {one_line(' '.join(sorted(flipped)))} fires {len(detectors)} "
                "detectors, and is not split into parts that fire at most two"
            )
        if flipped:
            edges.append(Edge(_indices(detectors), _indices(flipped - detectors), probability))
    return edges


def _indices(targets: Symptoms) -> tuple[int, ...]:
    return tuple(sorted(int(target[1:]) for target in targets))


class Decoder:
    """PyMatching, with the two cases settled in which it would quietly depart from the model.

    It drops an error that touches three detectors: here that raises `QecError`. Of parallel edges
    that flip different observables it keeps the first: here the likeliest is kept.
    """

    ambiguous_edges: int
    """How many edges had a rival that flips other observables."""

    def __init__(self, model: stim.DetectorErrorModel) -> None:
        import pymatching

        edges = defaultdict(list)
        for edge in edges_of(model):
            if edge.detectors:
                edges[edge.detectors].append(edge)
        lines = [
            str(max(rivals, key=lambda edge: (edge.probability, edge.observables)))
            for rivals in edges.values()
        ]
        # Declared, so that shots keep their width even if no error touches the last of them.
        if model.num_detectors:
            lines.append(f"detector D{model.num_detectors - 1}")
        if model.num_observables:
            lines.append(f"logical_observable L{model.num_observables - 1}")
        graph = stim.DetectorErrorModel("\n".join(lines))
        self.ambiguous_edges = sum(len(rivals) > 1 for rivals in edges.values())
        self._shape = (model.num_detectors, model.num_observables)
        self._matching = pymatching.Matching.from_detector_error_model(graph)

    def predict(self, detections: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """The observables' flips, a row for each shot. Both are bit-packed as Stim packs them."""
        try:
            flips = self._matching.decode_batch(
                detections, bit_packed_shots=True, bit_packed_predictions=True
            )
        except ValueError as error:
            raise QecError(f"the error model cannot explain a shot: {one_line(error)}") from None
        return np.asarray(flips, np.uint8)


@attrs.frozen(kw_only=True)
class Tally:
    shots: int
    errors: int
    """Shots in which the decoder got any observable wrong."""


def sample_and_decode(
    circuit: stim.Circuit,
    decoder: Decoder,
    rng: np.random.Generator,
    *,
    max_shots: int,
    min_shots: int = 0,
    max_errors: int | None = None,
) -> Tally:
    """Stop at `max_shots`, or at the first shot from `min_shots` on with `max_errors` seen."""
    shape = (circuit.num_detectors, circuit.num_observables)
    if shape != decoder._shape:
        raise QecError(
            f"the circuit has {shape[0]} detectors and {shape[1]} observables, and the error "
            f"model has {decoder._shape[0]} and {decoder._shape[1]}"
        )
    sampler = circuit.compile_detector_sampler(seed=int(rng.integers(2**63)))
    width = circuit.num_measurements + circuit.num_detectors + 2 * circuit.num_qubits
    largest = max(256, min(MAX_BATCH_SHOTS, MAX_BATCH_BITS // max(width, 1)))
    enough = max_shots + 1 if max_errors is None else max_errors
    shots = errors = 0
    while shots < max_shots and (shots < min_shots or errors < enough):
        # Aim at the stopping point, but trust a rate from few errors no further than it deserves.
        expected = min((enough - errors) * shots // (errors + 1), 8 * shots)
        size = min(max(expected, min_shots - shots, 256), largest, max_shots - shots)
        detections, actual = sampler.sample(size, separate_observables=True, bit_packed=True)
        wrong = np.flatnonzero((decoder.predict(detections) != actual).any(axis=1))
        if errors + len(wrong) >= enough:
            last_needed = int(wrong[enough - errors - 1]) + 1 if errors < enough else 0
            size = min(size, max(last_needed, min_shots - shots))
        shots += size
        errors += int(np.count_nonzero(wrong < size))
    return Tally(shots=shots, errors=errors)
