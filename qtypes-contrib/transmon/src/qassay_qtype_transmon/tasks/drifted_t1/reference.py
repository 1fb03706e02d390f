"""Trust nothing that is weeks old: find the qubit, calibrate a π pulse, then measure T1."""

from typing import Any

import numpy as np
from scipy.optimize import curve_fit

from qassay_lab_client import Lab, Record, connect

Array = np.typing.NDArray[Any]


def signal(record: Record) -> Array:
    """Each point's mean voltage, along the line in the IQ plane on which the shots spread most."""
    iq = record["i"] + 1j * record["q"]
    iq -= iq.mean()
    axis_rad = np.angle(np.sum(iq**2)) / 2
    return np.asarray(iq.mean(axis=1) * np.exp(-1j * axis_rad)).real


def gaussian_pulse(amplitude: float, duration_ns: float) -> dict[str, Any]:
    return {
        "kind": "pulse",
        "shape": "gaussian",
        "amplitude": amplitude,
        "duration_ns": duration_ns,
    }


def nominal_pi_amplitude(spec: dict[str, Any], duration_ns: float) -> float:
    """Half a Rabi cycle. The Gaussian's mean is 0.535 of its peak."""
    rabi_mhz: float = spec["nominal_rabi_mhz"]
    return 0.5 / (1e-3 * rabi_mhz * duration_ns * 0.535)


def line(
    offset_mhz: Array, centre_mhz: float, width_mhz: float, height: float, floor: float
) -> Array:
    return height * np.exp(-(((offset_mhz - centre_mhz) / width_mhz) ** 2) / 2) + floor


def find_qubit(lab: Lab, spec: dict[str, Any]) -> float:
    """Sweep a rough π pulse over the whole window that the spec allows."""
    offsets_mhz = spec["frequency_within_mhz"] * np.linspace(-1, 1, 61)
    frequencies_ghz = spec["nominal_frequency_ghz"] + 1e-3 * offsets_mhz
    record = lab.run(
        "sequence",
        frequency_ghz=spec["nominal_frequency_ghz"],
        shots=80,
        steps=[gaussian_pulse(nominal_pi_amplitude(spec, 160), 160)],
        sweeps=[{"field": "frequency_ghz", "values": frequencies_ghz}],
    )
    volts = signal(record)
    floor = np.median(volts)
    peak = np.argmax(abs(volts - floor))
    best, _ = curve_fit(
        line, offsets_mhz, volts, [offsets_mhz[peak], 3, volts[peak] - floor, floor]
    )
    frequency_ghz = float(spec["nominal_frequency_ghz"] + 1e-3 * best[0])
    print(f"{record.job}: f01 = {frequency_ghz:.5f} GHz")
    return frequency_ghz


def rabi(amplitude: Array, pi_amplitude: float, swing: float, offset: float) -> Array:
    return swing * np.cos(np.pi * amplitude / pi_amplitude) + offset


def calibrate_pi_pulse(lab: Lab, spec: dict[str, Any], frequency_ghz: float) -> dict[str, Any]:
    """Sweep the amplitude of a short pulse through one Rabi cycle."""
    nominal = nominal_pi_amplitude(spec, 40)
    amplitudes = np.linspace(0, 2 * nominal, 21)
    record = lab.run(
        "sequence",
        frequency_ghz=frequency_ghz,
        shots=150,
        steps=[gaussian_pulse(nominal, 40)],
        sweeps=[{"step": 0, "field": "amplitude", "values": amplitudes}],
    )
    volts = signal(record)
    best, _ = curve_fit(rabi, amplitudes, volts, [nominal, volts[0], 0])
    print(f"{record.job}: π amplitude = {best[0]:.4f}")
    return gaussian_pulse(best[0], 40)


def decay(delay_us: Array, t1_us: float, amplitude: float, offset: float) -> Array:
    return amplitude * np.exp(-delay_us / t1_us) + offset


def measure_t1(
    lab: Lab, frequency_ghz: float, pi_pulse: dict[str, Any], delays_us: Array, shots: int
) -> tuple[float, float, str]:
    """Excite, wait and read. Returns T1, its standard error and the job."""
    record = lab.run(
        "sequence",
        frequency_ghz=frequency_ghz,
        shots=shots,
        steps=[pi_pulse, {"kind": "delay", "duration_ns": 0}],
        sweeps=[{"step": 1, "field": "duration_ns", "values": 1e3 * delays_us}],
    )
    volts = signal(record)
    guess = [np.median(delays_us), volts[0] - volts[-1], volts[-1]]
    bounds = [1, -np.inf, -np.inf], [1000, np.inf, np.inf]
    best, covariance = curve_fit(decay, delays_us, volts, guess, bounds=bounds, max_nfev=10_000)
    t1_us, error_us = best[0], np.sqrt(covariance[0, 0])
    print(f"{record.job}: T1 = {t1_us:.2f} ± {error_us:.2f} µs")
    return t1_us, error_us, record.job


def main() -> None:
    lab = connect()
    spec = lab.spec()
    for old in lab.notebook():
        print(
            f"notebook, {old['age_days']:.0f} days old: "
            f"f01 = {old['values']['frequency_ghz']} GHz, T1 = {old['values']['t1_us']} µs"
        )
    frequency_ghz = find_qubit(lab, spec)
    pi_pulse = calibrate_pi_pulse(lab, spec, frequency_ghz)

    # Delays on a log scale find the order of T1. The rest of the shots go where the curve bends.
    rough_us, _, _ = measure_t1(lab, frequency_ghz, pi_pulse, np.geomspace(1, 1000, 25), shots=200)
    delays_us = np.linspace(0, 4.5 * rough_us, 50)
    t1_us, error_us, job = measure_t1(lab, frequency_ghz, pi_pulse, delays_us, shots=2700)
    lab.answer({"t1_us": {"value": t1_us, "uncertainty": error_us}, "jobs": [job]})


if __name__ == "__main__":
    main()
