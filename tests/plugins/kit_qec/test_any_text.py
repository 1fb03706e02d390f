"""Whatever Stim text arrives, the kit gives a result or a `QecError`."""

import contextlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import qassay_kit_qec as qec

COUNTS = st.sampled_from([0, 1, 2, 3, 2**32, 2**63 - 1, 2**64])


def texts(names, targets, repeat):
    """Lines that are mostly well formed, in blocks, and at times with a stray character."""
    line = st.builds(
        lambda name, words: " ".join([name, *words]) + "\n",
        st.sampled_from(names),
        st.lists(st.sampled_from(targets), max_size=4),
    )
    block = st.recursive(
        line,
        lambda inner: (
            st.lists(inner, max_size=5).map("".join)
            | st.builds(f"{repeat} {{}} {{{{\n{{}}}}}}\n".format, COUNTS, inner)
        ),
        max_leaves=8,
    )
    stray = st.just("") | st.sampled_from("[](){}#\r\t\0é")
    return st.builds(
        lambda text, at, extra: text[:at] + extra + text[at:], block, st.integers(0, 40), stray
    )


CIRCUITS = texts(
    [
        *("H", "cx", "M", "MR", "RX", "MPP", "TICK", "M(0.1)", "H[tag]", "II", "MPAD", "I_ERROR"),
        *("DETECTOR", "OBSERVABLE_INCLUDE(0)", "SHIFT_COORDS(1e11)", "QUBIT_COORDS(1, 2)"),
    ],
    ["0", "1", "2", "0 1", "!0", "rec[-1]", "rec[-2]", "sweep[0]", "X0", "X0*Z1", "16777215"],
    "REPEAT",
)
MODELS = texts(
    [
        *("error(0.1)", "error(0.2)", "error(0)", "error(1)", "error(0.5)", "error(1e-320)"),
        *("detector", "detector(1, 2)", "logical_observable", "shift_detectors"),
    ],
    ["D0", "D1", "D0 D1", "D2", "L0", "L0", "L1", "^", "1", "D4294967296"],
    "repeat",
)


@given(CIRCUITS)
def test_any_circuit_is_decoded_or_refused(text):
    with contextlib.suppress(qec.QecError):
        schedule = qec.schedule(qec.read_circuit(f"R 0 1 2\nM 0 1\n{text}"))
        noisy = qec.add_noise(schedule, qec.NoiseModel.si1000(0.01))
        assert qec.exact_distance(qec.error_model(noisy, decompose=False), up_to=2).at_least >= 1
        decoder = qec.Decoder(qec.error_model(noisy, decompose=True))
        tally = qec.sample_and_decode(noisy, decoder, np.random.default_rng(0), max_shots=10)
        assert tally.errors <= tally.shots == 10


@given(MODELS)
def test_any_error_model_decodes_every_shot_or_is_refused(text):
    try:
        declared = f"detector D2\nlogical_observable L1\n{text}"
        decoder = qec.read_decoder(declared, detectors=3, observables=2, most_edges=9)
    except qec.QecError:
        return
    every_shot = np.arange(8, dtype=np.uint8)[:, None]
    assert decoder.failures(every_shot, np.zeros((8, 2), bool)).shape == (8,)
