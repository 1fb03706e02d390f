"""Noise, fault distance and decoding for stabilizer circuits.

Names are loaded on first use. So a qtype can be listed without Stim, and the sandbox can import
`export` without qassay. PyMatching is imported only when a decoder is built.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qassay_kit_qec._decoding import (
        Decoder,
        Edge,
        Tally,
        edges_of,
        error_model,
        sample_and_decode,
    )
    from qassay_kit_qec._distance import Distance, bounded_distance, exact_distance
    from qassay_kit_qec._errors import QecError
    from qassay_kit_qec._layers import Layer, Operation, Schedule, schedule
    from qassay_kit_qec._noise import Channel, Noise, NoiseModel, add_noise
    from qassay_kit_qec._reading import (
        instructions,
        noise_in,
        read_artifact,
        read_circuit,
        read_error_model,
        unmodelled_in,
    )
    from qassay_kit_qec._submitted import SubmittedDecoder, read_decoder

__all__ = [
    "Channel",
    "Decoder",
    "Distance",
    "Edge",
    "Layer",
    "Noise",
    "NoiseModel",
    "Operation",
    "QecError",
    "Schedule",
    "SubmittedDecoder",
    "Tally",
    "add_noise",
    "bounded_distance",
    "edges_of",
    "error_model",
    "exact_distance",
    "instructions",
    "noise_in",
    "read_artifact",
    "read_circuit",
    "read_decoder",
    "read_error_model",
    "sample_and_decode",
    "schedule",
    "unmodelled_in",
]

_MODULES = (
    "_errors",
    "_reading",
    "_layers",
    "_noise",
    "_distance",
    "_decoding",
    "_submitted",
)

# Hidden from the type checker, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (importlib.import_module(f"{__name__}.{each}") for each in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
