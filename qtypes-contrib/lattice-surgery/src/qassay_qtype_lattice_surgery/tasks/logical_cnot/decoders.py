"""From an agent's error model to a decoder that does just what the task's text says."""

from collections.abc import Sequence

import attrs
import numpy as np
import stim
from numpy.typing import NDArray

import qassay_kit_qec as qec
from qassay import Invalid
from qassay_qtype_lattice_surgery.circuits import Circuit

MOST_EDGES = 6000
"""Five times what the circuits' own noise gives. Matching slows down as a graph grows dense."""
LEAST_PROBABILITY = 1e-100
"""PyMatching rounds weights to a share of the largest, which near 1e-308 is infinite."""
_ROUNDING = 1e-12


@attrs.frozen(eq=False)
class Decoder:
    matching: qec.Decoder
    heeded: NDArray[np.uint8]
    """A packed mask of the detectors that can bear on an observable."""

    def mistakes(self, detectors: NDArray[np.uint8], observables: NDArray[np.bool_]) -> int:
        """The number of shots in which any observable is predicted wrongly."""
        predicted = self.matching.predict(detectors & self.heeded)
        actual = np.packbits(observables, axis=1, bitorder="little")
        return int(np.count_nonzero(predicted != actual))


def read_decoder(text: str, circuit: Circuit) -> Decoder:
    """Raises `Invalid` unless matching can decode every possible shot of the circuit."""
    try:
        model = qec.read_error_model(text)
        _check_counts(model, circuit)
        edges = qec.edges_of(model)
    except qec.QecError as error:
        raise Invalid(str(error)) from None
    _check_edges(edges)

    # A part of the graph with no observable cannot change a prediction, so it needs no matching.
    kept = []
    for component in _components(edges):
        if any(edge.observables for edge in component):
            if all(len(edge.detectors) == 2 for edge in component):
                raise Invalid(
                    f"D{component[0].detectors[0]} has no path to the boundary (an error with one "
                    "detector), so an odd number of events there could not be matched"
                )
            kept += component
    heeded = np.zeros(model.num_detectors, bool)
    heeded[[detector for edge in kept for detector in edge.detectors]] = True
    widths = [f"detector D{len(heeded) - 1}", f"logical_observable L{model.num_observables - 1}"]
    graph = stim.DetectorErrorModel("\n".join([*map(str, kept), *widths]))
    return Decoder(qec.Decoder(graph), np.packbits(heeded, bitorder="little"))


def _check_counts(model: stim.DetectorErrorModel, circuit: Circuit) -> None:
    for found, wanted, what, declaration in (
        (model.num_detectors, len(circuit.detectors), "detectors", "detector D"),
        (model.num_observables, len(circuit.observables), "observables", "logical_observable L"),
    ):
        if found != wanted:
            hint = f"; the line `{declaration}{wanted - 1}` declares the last" * (found < wanted)
            raise Invalid(f"the model has {found} {what}, and its circuit has {wanted}{hint}")


def _check_edges(edges: Sequence[qec.Edge]) -> None:
    if len(edges) > MOST_EDGES:
        raise Invalid(f"the model has {len(edges):,} edges; allowed: at most {MOST_EDGES:,}")
    for edge in edges:
        if not edge.detectors:
            raise Invalid(f"`{edge}` flips an observable with no detector, so cannot be matched")
        if not LEAST_PROBABILITY <= edge.probability <= 0.5 + _ROUNDING:
            allowed = f"from {LEAST_PROBABILITY:g} to 0.5"
            raise Invalid(f"the edge `{edge}` has a probability out of range; allowed: {allowed}")


def _components(edges: Sequence[qec.Edge]) -> list[list[qec.Edge]]:
    """The edges of each connected set of detectors. The boundary joins nothing."""
    parent = {detector: detector for edge in edges for detector in edge.detectors}

    def root(detector: int) -> int:
        while parent[detector] != detector:
            detector = parent[detector]
        return detector

    for edge in edges:
        parent[root(edge.detectors[-1])] = root(edge.detectors[0])
    components: dict[int, list[qec.Edge]] = {}
    for edge in edges:
        components.setdefault(root(edge.detectors[0]), []).append(edge)
    return list(components.values())
