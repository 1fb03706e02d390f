"""The criteria of the Ramsey task: one qubit frequency and one T2*, shared by every fringe."""

import math
from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from qassay import Instance, Job
from qassay_evaluator_estimate import Criteria, Fitted, Quantity, Unsupported
from qassay_qtype_transmon import actions
from qassay_qtype_transmon.spec import Spec
from qassay_qtype_transmon.tasks.fitting import fit
from qassay_qtype_transmon.tasks.series import (
    FEWEST_SHOTS,
    Point,
    Real,
    Signal,
    mean_over_shots,
    points_of,
    series_among,
)

DETUNING = Quantity(
    name="detuning_khz", help="f01 minus the spec's nominal frequency.", unit="kHz", tolerance=2.0
)
T2_STAR = Quantity(
    name="t2_star_us", help="The fringes' decay time.", unit="µs", tolerance=0.1, relative=True
)
TYPICAL_T2_US = 30.0
SCAN_STEP_KHZ = 2.0
"""A fifth of the width of a line with the typical T2*."""
PEAKS_TRIED = 12


def criteria(instance: Instance) -> Criteria:
    # Many shots of a real fringe, which end long before it fades.
    pulse = actions.Pulse(amplitude=0.12, duration_ns=40.0)
    blind = actions.Sequence(
        frequency_ghz=instance.device.spec.nominal_frequency_ghz,
        shots=5000,
        steps=(pulse, actions.Delay(duration_ns=0.0), pulse),
        sweeps=(actions.Sweep(step=1, field="duration_ns", values=tuple(range(0, 400, 20))),),
    )
    return Criteria(
        quantities=(DETUNING, T2_STAR), evidence=evidence, refit=refit, truth=truth, blind=[blind]
    )


def evidence(spec: Spec, jobs: Sequence[Job]) -> str:
    fringes = _fringes(jobs)
    return f"{sum(map(len, fringes))} points in {len(fringes)} Ramsey series"


def refit(spec: Spec, jobs: Sequence[Job], claimed: object) -> Mapping[str, Fitted]:
    fringes = _fringes(jobs)
    signal = Signal.of(fringes)
    points = [point for fringe in fringes for point in fringe]
    waits_us = 1e-3 * np.array([_wait_ns(point) for point in points])
    drives_khz = 1e6 * (np.array([p.frequency_ghz for p in points]) - spec.nominal_frequency_ghz)
    phases_rad = np.array([p.pulses[1].phase_rad - p.pulses[0].phase_rad for p in points])

    def angles_rad(detuning_khz: float) -> Real:
        return np.asarray(2e-3 * np.pi * (detuning_khz - drives_khz) * waits_us + phases_rad)

    def model(parameters: Real) -> tuple[float, Real]:
        angles, decay = angles_rad(parameters[0]), np.exp(-waits_us / math.exp(parameters[1]))
        # Pulses that miss π/2 leave a background, which relaxes more slowly than the fringe.
        background = [np.ones_like(decay), np.sqrt(decay)]
        return 0.0, np.column_stack([decay * np.cos(angles), decay * np.sin(angles), *background])

    # Start from each tall peak of a periodogram over the whole public window, so that the fit
    # meets the mirror frequency and the aliases, if the data allow them.
    window_khz = 1e3 * spec.frequency_within_mhz
    grid_khz = np.linspace(-window_khz, window_khz, 2 + int(2 * window_khz / SCAN_STEP_KHZ))
    levels = signal.sums(signal.mean) / signal.sums(np.ones(len(points)))
    swings = (signal.mean - levels[signal.series]) * np.exp(-waits_us / TYPICAL_T2_US)
    spectra = (signal.sums(swings * np.exp(1j * angles_rad(khz))) for khz in grid_khz)
    power = np.array([np.linalg.norm(spectrum) for spectrum in spectra])

    starts = [(khz, math.log(TYPICAL_T2_US)) for khz in grid_khz[_tallest_peaks(power)]]
    bounds = (-window_khz, math.log(0.5)), (window_khz, math.log(2000))
    (detuning_khz, log_t2), errors = fit(signal, model, starts, bounds)
    return {
        DETUNING.name: Fitted(detuning_khz, errors[0]),
        T2_STAR.name: Fitted(math.exp(log_t2), math.exp(log_t2) * errors[1]),
    }


def truth(instance: Instance, jobs: Sequence[Job]) -> Mapping[str, float]:
    device = instance.device
    frequency_ghz = mean_over_shots(jobs, device.frequency_ghz_at)
    return {
        DETUNING.name: 1e6 * (frequency_ghz - device.spec.nominal_frequency_ghz),
        T2_STAR.name: mean_over_shots(jobs, device.t2_us_at),
    }


def _tallest_peaks(power: Real) -> list[int]:
    padded = np.pad(power, 1)
    peaks = np.flatnonzero((power >= padded[:-2]) & (power >= padded[2:]))
    return sorted(peaks.tolist(), key=lambda peak: -power[peak])[:PEAKS_TRIED]


def _fringes(jobs: Sequence[Job]) -> list[list[Point]]:
    pairs = [point for point in points_of(jobs) if len(point.pulses) == 2]
    fringes = series_among(pairs, _preparation, _wait_ns)
    if not fringes:
        raise Unsupported(
            "the cited jobs hold no Ramsey series: points with the same drive frequency and the "
            f"same two pulses, two or more different waits between them, and {FEWEST_SHOTS} shots "
            "in all"
        )
    return fringes


def _preparation(point: Point) -> Hashable:
    first, second = point.pulses
    return point.frequency_ghz, first.envelope, second.envelope, second.wait_ns


def _wait_ns(point: Point) -> float:
    return point.pulses[0].wait_ns
