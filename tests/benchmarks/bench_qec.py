"""The evaluator's sampling and decoding, beside Stim and PyMatching called directly.

Both sides start from the same noisy circuit, build a decoder and count the errors in the same
number of shots. The guardrails, the distance search among them, are not timed.
"""

import functools
import math

import numpy as np
import pymatching
import stim
from timing import Row, side_by_side

import qassay_kit_qec as qec

SHOTS = 200_000


def ours(circuit):
    decoder = qec.Decoder(qec.error_model(circuit, decompose=True))
    rng = np.random.default_rng(1)
    rules = {"min_shots": 1000, "max_shots": SHOTS, "max_errors": SHOTS}
    return qec.sample_and_decode(circuit, decoder, rng, **rules).errors


def bare(circuit):
    model = circuit.detector_error_model(decompose_errors=True)
    matching = pymatching.Matching.from_detector_error_model(model)
    sampler = circuit.compile_detector_sampler(seed=1)
    shots, actual = sampler.sample(SHOTS, separate_observables=True, bit_packed=True)
    predicted = matching.decode_batch(shots, bit_packed_shots=True, bit_packed_predictions=True)
    return np.count_nonzero(predicted != actual)


def measure():
    for distance in (3, 5):
        task = "surface_code:rotated_memory_z"
        memory = stim.Circuit.generated(task, distance=distance, rounds=distance)
        circuit = qec.add_noise(qec.schedule(memory), qec.NoiseModel.uniform(1e-3))
        found, expected = ours(circuit), bare(circuit)
        assert abs(found - expected) <= 4 * math.sqrt(found + expected), (found, expected)
        ours_s, peer_s = side_by_side(*(functools.partial(f, circuit) for f in (ours, bare)))
        work = f"sample and decode {SHOTS:,} shots of a surface code, d = {distance}"
        yield Row(work, ours_s, "Stim and PyMatching", peer_s, target=1 / 1.1)
