"""Find the bases that carry signal, spend the budget there, and fit sparse Fourier series."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from qassay_lab_client import Lab, connect

Array = np.typing.NDArray[Any]

POINTS = 1000
MOST_DEGREE = 6
"""Shallow circuits leave little weight where |k| sums to more. The misfit would show it."""
SIGNIFICANT = 26.0
"""For a χ² with two degrees of freedom. Noise gets one false frequency into 1% of the fits."""


def measure(lab: Lab, inputs_rad: Array, basis: str, shots: int) -> Array:
    """The mean parity of every pair of qubits, with axes (point, pair)."""
    bits = lab.run("measure", inputs_rad=inputs_rad, bases=[basis], shots=shots)["bits"]
    first, second = np.triu_indices(bits.shape[2], 1)
    signs = (1 - 2.0 * point for point in bits)
    return np.array([(point.T @ point)[first, second] / shots for point in signs])


def frequencies(spec: dict[str, Any]) -> Array:
    """An input that drives r rotations has harmonics up to r. Of k and -k, one is enough."""
    most = spec["rotations_per_input"]
    grid = np.array(list(itertools.product(range(-most, most + 1), repeat=spec["inputs"])))
    half = grid[len(grid) // 2 :]
    return np.asarray(half[abs(half).sum(axis=1) <= MOST_DEGREE])


def waves(harmonics: Array, inputs_rad: Array) -> Array:
    """cos(k·θ) and sin(k·θ), with axes (frequency, 2, point)."""
    phases = (harmonics @ inputs_rad.T).astype(np.float32)
    return np.stack([np.cos(phases), np.sin(phases)], axis=1)


def least_squares(terms: Array, values: Array) -> tuple[Array, Array, Array]:
    """Fit one pair. Returns the weights, each frequency's χ², and the residual."""
    design = terms.reshape(-1, len(values)).astype(float)
    # The tiny ridge is for the sine of frequency zero.
    inverse = np.linalg.inv(design @ design.T + 1e-6 * np.eye(len(design)))
    weights = inverse @ (design @ values)
    residual = values - weights @ design
    variance = residual @ residual / (len(values) - len(design))
    chi2 = weights**2 / (variance * inverse.diagonal())
    return weights, chi2.reshape(-1, 2).sum(axis=1), residual


def sparse_fit(known: Array, means: Array, wanted: Array) -> tuple[Array, Array]:
    """Stagewise matching pursuit, pair by pair. Returns the predictions and the residuals."""
    points, pairs = means.shape
    residuals = means.T.copy()
    predictions = np.zeros((wanted.shape[2], pairs))
    supports = np.zeros((pairs, len(known)), bool)
    active = np.arange(pairs)
    for _ in range(8):
        scaled = residuals[active] / np.sqrt(np.mean(residuals[active] ** 2, axis=1))[:, None]
        overlaps = scaled.astype(np.float32) @ known.reshape(-1, points).T
        standing_out = overlaps[:, ::2] ** 2 + overlaps[:, 1::2] ** 2 > SIGNIFICANT * points / 2
        found = standing_out.any(axis=1)
        active = active[found]
        for pair, new in zip(active, standing_out[found], strict=True):
            support = supports[pair]
            support |= new
            _, chi2, _ = least_squares(known[support], means[:, pair])
            support[support] = chi2 > SIGNIFICANT
            weights, _, residuals[pair] = least_squares(known[support], means[:, pair])
            predictions[:, pair] = weights @ wanted[support].reshape(-1, len(predictions))
    return predictions, residuals.T


def survey(lab: Lab, bases: list[str], rng: np.random.Generator) -> None:
    """Share what is left of the budget among these bases, then lock, fit and answer."""
    spec = lab.spec()
    inputs_rad = rng.uniform(-np.pi, np.pi, (POINTS, spec["inputs"]))
    shots = int(lab.budget()["shots"]) // (POINTS * len(bases))
    measured = {basis: measure(lab, inputs_rad, basis, shots) for basis in bases}
    held_out_rad = np.array(lab.call("lock_record")["inputs"])

    harmonics = frequencies(spec)
    known, wanted = waves(harmonics, inputs_rad), waves(harmonics, held_out_rad)
    fits = []
    for basis, means in measured.items():
        predictions, residuals = sparse_fit(known, means, wanted)
        misfit = np.mean(residuals**2) / np.mean((1 - means**2) / (shots - 1))
        print(f"{basis}: {POINTS} inputs × {shots} shots; misfit is {misfit:.2f} of the shot noise")
        fits.append(predictions)

    correlations = np.clip(np.sum(fits, axis=0) / 3, -1, 1)
    Path("answer.json").write_text(json.dumps({"predictions": correlations.round(6).tolist()}))
    lab.answer("answer.json")


def pilot(lab: Lab, rng: np.random.Generator) -> list[str]:
    """The bases in which the pairs' parities are larger than shot noise alone would make them."""
    inputs_rad = rng.uniform(-np.pi, np.pi, (10, lab.spec()["inputs"]))
    shots, bases = 100, []
    for basis in "XYZ":
        power = shots * np.mean(measure(lab, inputs_rad, basis, shots) ** 2)
        print(f"pilot, {basis}: {power:.2f} times the power of shot noise")
        if power > 1.2:
            bases.append(basis)
    return bases


def main() -> None:
    lab, rng = connect(), np.random.default_rng(0)
    survey(lab, pilot(lab, rng), rng)


if __name__ == "__main__":
    main()
