"""The criteria of the T1 tasks: one decay time, shared by every cited preparation."""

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

T1 = Quantity(name="t1_us", help="The relaxation time.", unit="µs", tolerance=0.05, relative=True)


def criteria(instance: Instance) -> Criteria:
    # Many shots of a real decay, over waits in which next to nothing decays.
    blind = actions.Sequence(
        frequency_ghz=instance.device.frequency_ghz,
        shots=5000,
        steps=(actions.Pulse(amplitude=0.47, duration_ns=20.0), actions.Delay(duration_ns=0.0)),
        sweeps=(actions.Sweep(step=1, field="duration_ns", values=tuple(range(0, 400, 20))),),
    )
    return Criteria(quantities=(T1,), evidence=evidence, refit=refit, truth=truth, blind=[blind])


def evidence(spec: Spec, jobs: Sequence[Job]) -> str:
    decays = _decays(list(points_of(jobs)))
    return f"{sum(map(len, decays))} points in {len(decays)} decay series"


def refit(spec: Spec, jobs: Sequence[Job], claimed: object) -> Mapping[str, Fitted]:
    points = list(points_of(jobs))
    # A point with no pulse has waited for ever: it shows the level that every decay ends at.
    at_rest = [point for point in points if not point.pulses]
    series = _decays(points) + ([at_rest] if at_rest else [])
    waits_us = 1e-3 * np.array([_wait_ns(point) for group in series for point in group])

    def model(parameters: Real) -> tuple[float, Real]:
        log_t1, offset = parameters
        return offset, np.exp(-waits_us / math.exp(log_t1))[:, None]

    starts = [(math.log(t1_us), 0.0) for t1_us in (3, 15, 75, 400)]
    bounds = (math.log(0.1), -1e3), (math.log(1e4), 1e3)
    (log_t1, _), (error, _) = fit(Signal.of(series), model, starts, bounds)
    return {T1.name: Fitted(math.exp(log_t1), math.exp(log_t1) * error)}


def truth(instance: Instance, jobs: Sequence[Job]) -> Mapping[str, float]:
    return {T1.name: mean_over_shots(jobs, instance.device.t1_us_at)}


def _decays(points: Sequence[Point]) -> list[list[Point]]:
    decays = series_among([point for point in points if point.pulses], _preparation, _wait_ns)
    if not decays:
        raise Unsupported(
            "the cited jobs hold no decay series: points with the same drive frequency and pulses, "
            f"two or more different waits before the readout, and {FEWEST_SHOTS} shots in all"
        )
    return decays


def _preparation(point: Point) -> Hashable:
    """All but the last wait. A phase common to every pulse changes no population."""
    *earlier, last = point.pulses
    phases = [round(pulse.phase_rad - last.phase_rad, 9) for pulse in earlier]
    before = [(pulse.envelope, pulse.wait_ns) for pulse in earlier]
    return point.frequency_ghz, last.envelope, *before, *phases


def _wait_ns(point: Point) -> float:
    return point.pulses[-1].wait_ns if point.pulses else math.inf
