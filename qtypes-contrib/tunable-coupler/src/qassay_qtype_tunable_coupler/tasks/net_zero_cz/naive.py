"""The trap: tune up the notebook's unipolar square pulse, on lines taken as ideal."""

from typing import Any

import numpy as np

from qassay_lab_client import Lab, Record, connect

Array = np.typing.NDArray[Any]
SAMPLE_NS = 0.4
WINDOW = 250
Settings = dict[str, Any]


def turn(qubit: str, angle_rad: float) -> Settings:
    return {"kind": "rotation", "qubit": qubit, "angle_rad": angle_rad}


def run(lab: Lab, biases: Settings, steps: list[Settings], *sweeps: Any) -> Record:
    listed = [dict(zip(("step", "field", "values"), sweep, strict=True)) for sweep in sweeps]
    return lab.run("sequence", shots=2000, steps=steps, sweeps=listed, **biases)


def conditional_phasors(
    lab: Lab, biases: Settings, hold: Settings, field: str, values: Array
) -> Array:
    """exp(i·conditional phase), from the lower qubit's Ramsey phase with the upper in 0 and 1."""
    axes = np.meshgrid(values, [0, np.pi], np.pi / 2 * np.arange(4), indexing="ij")
    value, control, closing = (axis.ravel() for axis in axes)
    half = turn("lower", np.pi / 2)
    record = run(
        lab,
        biases,
        [turn("upper", 0), half, hold, half],
        (None if field in biases else 2, field, value),
        (0, "angle_rad", control),
        (3, "phase_rad", closing),
    )
    phasors = (record["lower"] == 1).mean(axis=1).reshape(-1, 2, 4) @ 1j ** np.arange(4)
    return np.asarray(phasors[:, 1] / phasors[:, 0])


def leaked(lab: Lab, biases: Settings, hold: Settings, field: str, values: Array) -> Array:
    record = run(
        lab, biases, [turn("upper", np.pi), turn("lower", np.pi), hold], (2, field, values)
    )
    return np.asarray((record["upper"] == 2).mean(axis=1))


def vertex(x: Array, y: Array) -> float:
    curvature, slope, _ = np.polyfit(x, y, 2)
    return float(np.clip(-slope / (2 * curvature), x[0], x[-1]))


def main() -> None:
    lab = connect()
    known, plan = (entry["values"] for entry in lab.notebook()[:2])
    biases = {"upper_bias": known["upper_bias"], "coupler_bias": plan.pop("coupler_bias")}

    # The idle ZZ goes as g², so its phase is a parabola about the bias that turns the coupler off.
    for reach, wait_ns in ((0.2, 400), (0.08, 4000)):
        tried = biases["coupler_bias"] + np.linspace(-reach, reach, 7)
        wait = {"kind": "hold", "duration_ns": wait_ns}
        phasors = conditional_phasors(lab, biases, wait, "coupler_bias", tried)
        biases["coupler_bias"] = vertex(tried, np.unwrap(np.angle(phasors)))

    pulse = {"kind": "hold", **plan}
    tried = plan["upper"] * np.linspace(0.85, 1.2, 50)
    half_way = pulse | {"duration_ns": 0.55 * plan["duration_ns"]}
    pulse["upper"] = tried[leaked(lab, biases, half_way, "upper", tried).argmax()]
    for _ in range(3):
        tried = SAMPLE_NS * np.arange(65, 115, 2)
        populations = leaked(lab, biases, pulse, "duration_ns", tried)
        near = abs(tried - tried[populations.argmin()]) < 4.5
        pulse["duration_ns"] = vertex(tried[near], populations[near])
        tried = pulse["upper"] * np.linspace(0.985, 1.015, 5)
        errors_rad = np.unwrap(np.angle(-conditional_phasors(lab, biases, pulse, "upper", tried)))
        pulse["upper"] = np.polyfit(errors_rad, tried, 1)[1]

    print(f"A square pulse of {pulse['upper']:.4f} for {pulse['duration_ns']:.1f} ns.")
    square = np.arange(WINDOW) < round(pulse["duration_ns"] / SAMPLE_NS)
    lab.answer({**biases, "upper": pulse["upper"] * square, "coupler": pulse["coupler"] * square})


if __name__ == "__main__":
    main()
