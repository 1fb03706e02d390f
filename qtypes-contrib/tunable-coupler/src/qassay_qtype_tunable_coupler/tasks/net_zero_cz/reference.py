"""Measure the lines and the coupler, design the gate on that model, then trim it on the device."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.signal import lfilter

from qassay_lab_client import Record, connect

Array = np.typing.NDArray[Any]
Model = dict[str, float]
SAMPLE_NS = 0.4
PAD = 140
"""Samples after the pulse, in which both lines settle."""


def turn(qubit: str, angle_rad: float, **more: Any) -> dict[str, Any]:
    return {"kind": "rotation", "qubit": qubit, "angle_rad": angle_rad, **more}


def grid(*axes: Any) -> list[Array]:
    return [axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")]


def poles(model: Model, line: str) -> list[tuple[float, float]]:
    """For each pole: its mean share of a step in the first sample, and its decay per sample."""
    result = []
    for speed in ("fast", "slow"):
        rate = SAMPLE_NS / model[f"{line}_{speed}_ns"]
        result.append((model[f"{line}_{speed}"] * -np.expm1(-rate) / rate, np.exp(-rate)))
    return result


def flux(model: Model, line: str, samples: Array, bias: Any) -> Array:
    """The mean flux in each sample, along the last axis."""
    transients = [lfilter([a, -a], [1, -decay], samples) for a, decay in poles(model, line)]
    output = bias + samples + sum(transients)
    return np.asarray(model[f"{line}_scale"] * (output - model[f"{line}_zero"]))


def predistort(model: Model, wanted: Array) -> Array:
    """Choose each sample so that the upper line gives what is wanted, as far as the DAC reaches."""
    shares, decays = np.array(poles(model, "upper")).T
    samples, level, transients = [], 0.0, np.zeros(2)
    for target in wanted:
        step = (target - level - transients.sum()) / (1 + shares.sum())
        samples.append(min(max(level + step, -1.0), 1.0))
        transients = (transients + shares * (samples[-1] - level)) * decays
        level = samples[-1]
    return np.array(samples)


def fit(model: Model, widths: Model, misfit: Callable[[Model], Array]) -> Model:
    """Fit the named parameters. Each has a Gaussian prior of that width, cut off at three."""

    def moved(steps: Array) -> Model:
        return model | {n: model[n] + widths[n] * s for n, s in zip(widths, steps, strict=True)}

    def residuals(steps: Array) -> Array:
        return np.append(misfit(moved(steps)), steps)

    return moved(least_squares(residuals, np.zeros(len(widths)), bounds=(-3, 3), ftol=1e-4).x)


class Calibration:
    def __init__(self) -> None:
        self.lab = connect()
        self.spec = self.lab.spec()
        self.known, self.plan = (entry["values"] for entry in self.lab.notebook()[:2])
        self.biases = {"upper_bias": self.known["upper_bias"]}
        self.biases["coupler_bias"] = self.plan["coupler_bias"]
        self.apart_ghz = self.known["upper_ghz"] - self.known["lower_ghz"]
        self.model = {
            "gap_ghz": self.apart_ghz + 1e-3 * self.known["upper_anharmonicity_mhz"],
            "static_ghz": 1e-3 * self.spec["static_coupling_mhz"],
            "loop_ghz": 1e-3 * self.spec["loop_coupling_mhz"],
        }
        for line, zero in (("upper", self.known["upper_bias"]), ("coupler", 0.0)):
            guess = {"fast": 0.0, "fast_ns": 3.1, "slow": 0.0, "slow_ns": 14.0, "zero": zero}
            guess["scale"] = self.spec[f"{line}_full_scale_phi0"]
            self.model |= {f"{line}_{name}": value for name, value in guess.items()}

        steps = [turn(q, 0, transition=t) for t in ("ge", "ef") for q in ("upper", "lower")]
        angles = [np.pi * (np.arange(3) > step // 2) for step in range(4)]
        record = self.run(steps, 20_000, *((i, "angle_rad", a) for i, a in enumerate(angles)))
        self.unmix = {q: np.linalg.inv(self.readings(record, q)) for q in ("upper", "lower")}

    def run(self, steps: list[Any], shots: int, *sweeps: Any, waveforms: Any = ()) -> Record:
        return self.lab.run(
            "sequence",
            shots=shots,
            steps=steps,
            waveforms=[{"upper": upper, "coupler": coupler} for upper, coupler in waveforms],
            sweeps=[dict(zip(("step", "field", "values"), s, strict=True)) for s in sweeps],
            **self.biases,
        )

    def readings(self, record: Record, qubit: str) -> Array:
        return np.asarray((record[qubit].clip(0, 2)[:, :, None] == np.arange(3)).mean(axis=1))

    def populations(self, record: Record, qubit: str) -> Array:
        return np.asarray(self.readings(record, qubit) @ self.unmix[qubit])

    def phasors(self, record: Record, qubit: str) -> Array:
        """exp(i·phase) from Ramsey points, of which each four close at 0, π/2, π and 3π/2."""
        excited = self.populations(record, qubit)[:, 1].reshape(-1, 4)
        return np.asarray(excited @ 1j ** np.arange(4))

    def drop_ghz(self, model: Model, samples: Array) -> Array:
        """How far those samples take the upper qubit below its sweet spot."""
        sine = np.sin(np.pi * flux(model, "upper", samples, self.biases["upper_bias"]))
        plasma_ghz = self.known["upper_ghz"] - 1e-3 * self.known["upper_anharmonicity_mhz"]
        josephson = np.sqrt(1 - (1 - self.spec["asymmetry"] ** 2) * sine**2)
        return np.asarray(plasma_ghz * (1 - np.sqrt(josephson)))

    def evolve(self, model: Model, upper: Array, coupler: Array, bias: Any) -> tuple[Array, Array]:
        """The amplitudes of |11⟩ and |20⟩ after each sample, less the qubits' own phases."""
        drop_ghz = self.drop_ghz(model, upper)
        cosine = np.cos(2 * np.pi * flux(model, "coupler", coupler, bias))
        exchange_ghz = np.sqrt(2) * (model["static_ghz"] - model["loop_ghz"] * cosine)
        # |02⟩ is far below, and only pushes |11⟩ up.
        far_ghz = self.apart_ghz - drop_ghz - 1e-3 * self.known["lower_anharmonicity_mhz"]
        e11_ghz, e20_ghz = exchange_ghz**2 / far_ghz, model["gap_ghz"] - drop_ghz
        tilt_ghz, radians = (e11_ghz - e20_ghz) / 2, 2 * np.pi * SAMPLE_NS
        rate_ghz = np.hypot(tilt_ghz, exchange_ghz)
        sine = radians * np.sinc(radians * rate_ghz / np.pi)
        stay = np.cos(radians * rate_ghz) - 1j * sine * tilt_ghz
        move = -1j * sine * exchange_ghz
        c11, c20 = np.ones((2, *stay.T.shape), complex)
        now11, now20 = 1.0, 0.0
        for index, (s, m) in enumerate(zip(stay.T, move.T, strict=True)):
            now11, now20 = s * now11 + m * now20, m * now11 + s.conjugate() * now20
            c11[index], c20[index] = now11, now20
        common = np.exp(-0.5j * radians * np.cumsum(e11_ghz + e20_ghz, axis=-1))
        return c11.T * common, c20.T * common

    def measure_upper_line(self) -> None:
        """A cryoscope: the Ramsey phase against the length of a step, for both of its signs."""
        lengths = np.r_[1:16, 16:150:3]
        levels = self.plan["upper"] * np.array([1, -1])
        level, length, closing = grid(levels, lengths, np.pi / 2 * np.arange(4))
        half = turn("upper", np.pi / 2, frequency_ghz=self.known["upper_ghz"])
        record = self.run(
            [half, {"kind": "hold", "duration_ns": 0}, half],
            500,
            (1, "upper", level),
            (1, "duration_ns", SAMPLE_NS * length),
            (2, "phase_rad", closing),
        )
        phases_rad = np.unwrap(np.angle(self.phasors(record, "upper")).reshape(2, -1))
        steps = np.outer(levels, np.ones(lengths[-1]))

        def misfit(model: Model) -> Array:
            gained_rad = 2 * np.pi * SAMPLE_NS * np.cumsum(self.drop_ghz(model, steps), axis=1)
            return np.ravel((gained_rad[:, lengths - 1] - phases_rad) / 0.03)

        widths = {"scale": 0.02, "zero": 0.002, "fast": 0.2, "fast_ns": 0.7, "slow": 0.1}
        widths["slow_ns"] = 2.5
        self.model = fit(self.model, {f"upper_{n}": w for n, w in widths.items()}, misfit)

    def resonance(self) -> float:
        """The steady level at which |11⟩ meets |20⟩."""
        levels = np.linspace(0.2, 0.8, 601)
        drops_ghz = self.drop_ghz(self.model, np.outer(levels, np.ones(600)))[:, -1]
        return float(np.interp(self.model["gap_ghz"], drops_ghz, levels))

    def swaps(self, pulses: Array, biases: Array, cuts: Array) -> Callable[[Model, int], Array]:
        """Play each pulse on |11⟩, cut at each length. Returns the misfit of the first few cuts."""
        pulse, cut = grid(np.arange(len(pulses)), cuts)
        record = self.run(
            [turn("upper", np.pi), turn("lower", np.pi), {"kind": "play"}],
            1000,
            (2, "waveform", pulse),
            (2, "cut_ns", SAMPLE_NS * cut),
            (None, "coupler_bias", biases[pulse]),
            waveforms=pulses,
        )
        leaked = self.populations(record, "upper")[:, 2].reshape(len(pulses), -1)
        errors = np.sqrt((abs(leaked * (1 - leaked)) + 0.03) / 1000)

        def misfit(model: Model, first: int) -> Array:
            upper, coupler = pulses[:, :, : cuts[first - 1]].swapaxes(0, 1)
            _, c20 = self.evolve(model, upper, coupler, biases[:, None])
            expected = abs(c20[:, cuts[:first] - 1]) ** 2
            return np.asarray((expected - leaked[:, :first]) / errors[:, :first]).ravel()

        return misfit

    def measure_coupler(self) -> None:
        """Swap rates against the steady bias give g(Φ), and those of pulses give the line."""
        flat = predistort(self.model, np.full(120, self.resonance()))
        biases = np.linspace(-0.2, 1, 25)
        pulses = np.array([[flat, 0 * flat]] * len(biases))
        steady = self.swaps(pulses, biases, np.array([20, 45, 80, 120]))
        widths = {"static_ghz": 1e-3, "loop_ghz": 1e-3, "coupler_scale": 0.03, "coupler_zero": 0.1}
        # Short pulses first: they turn the state less than half way, so they have one best fit.
        self.model = fit(self.model, widths, lambda model: steady(model, 1))
        self.model = fit(self.model, widths, lambda model: steady(model, 4))
        self.biases["coupler_bias"] = self.coupler_level(0.0)

        strong = self.coupler_level(0.95) - self.biases["coupler_bias"]
        choices = grid(self.resonance() * np.array([0.97, 1, 1.03]), [0.6 * strong, strong])
        pulses = np.array([self.pulse(50, a, a, c, pad=0) for a, c in zip(*choices, strict=True)])
        biases = np.full(len(pulses), self.biases["coupler_bias"])
        pulsed = self.swaps(pulses, biases, np.arange(5, 101, 5))
        widths |= {"gap_ghz": 1e-3, "coupler_fast": 0.2, "coupler_fast_ns": 0.7}
        widths |= {"coupler_slow": 0.1, "coupler_slow_ns": 2.5}
        self.model = fit(self.model, widths, lambda m: np.append(steady(m, 4), pulsed(m, 20)))
        self.biases["coupler_bias"] = self.coupler_level(0.0)

    def coupler_level(self, share: float) -> float:
        """The steady level that gives that share of the strongest coupling."""
        static, loop = self.model["static_ghz"], self.model["loop_ghz"]
        flux_phi0 = np.arccos((static - share * (static + loop)) / loop) / (2 * np.pi)
        return float(self.model["coupler_zero"] + flux_phi0 / self.model["coupler_scale"])

    def pulse(
        self, half: int, first: float, second: float, coupler: float, pad: int = PAD
    ) -> Array:
        """Two flat lobes of opposite sign at the qubit, while the coupler is on."""
        upper = predistort(self.model, np.repeat([first, -second, 0], [half, half, pad]))
        return np.array([upper, np.repeat([coupler, 0], [2 * half, pad])])

    def design(self, phase_rad: float) -> Array:
        """The pulse for which the model returns |11⟩ whole, with that conditional phase."""
        bias = self.biases["coupler_bias"]
        coupling_ghz = 0.88 * (self.model["static_ghz"] + self.model["loop_ghz"])
        half = round(1 / (4 * np.sqrt(2) * coupling_ghz * SAMPLE_NS))

        def error(levels: Array) -> list[float]:
            upper, coupler = self.pulse(half, *levels)
            c11, c20 = (each[-1] for each in self.evolve(self.model, upper, coupler, bias))
            return [np.angle(c11 * np.exp(-1j * phase_rad)), c20.real, c20.imag]

        start = [self.resonance(), self.resonance(), self.coupler_level(0.88) - bias]
        best = least_squares(error, start, x_scale=[1, 1, 20], bounds=(0, 1))
        return self.pulse(half, *best.x)

    def phase_error(self, pulse: Array, repeats: int) -> float:
        """The conditional phase less π, from the lower qubit's Ramsey phase after an odd number."""
        control, closing = grid([0, np.pi], np.pi / 2 * np.arange(4))
        half = turn("lower", np.pi / 2)
        record = self.run(
            [turn("upper", 0), half, {"kind": "play", "repeats": repeats}, half],
            5000,
            (0, "angle_rad", control),
            (3, "phase_rad", closing),
            waveforms=[pulse],
        )
        without, with_control = self.phasors(record, "lower")
        return float(np.angle(-with_control / without) / repeats)


def main() -> None:
    calibration = Calibration()
    calibration.measure_upper_line()
    calibration.measure_coupler()
    print(", ".join(f"{name} = {value:.4g}" for name, value in calibration.model.items()))

    error_rad = calibration.phase_error(calibration.design(np.pi), repeats=3)
    print(f"The first design misses π by {error_rad:+.4f} rad, so the second aims off by as much.")
    upper, coupler = calibration.design(np.pi - error_rad)
    calibration.lab.answer({**calibration.biases, "upper": upper, "coupler": coupler})


if __name__ == "__main__":
    main()
