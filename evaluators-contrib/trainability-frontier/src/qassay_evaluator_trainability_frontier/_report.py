"""What a result tells its readers. Nothing here affects the score."""

from typing import Any

import attrs

from qassay import Estimate
from qassay_evaluator_trainability_frontier._algebra import Member
from qassay_evaluator_trainability_frontier._fitness import MAX_PENALTY_BITS, Probe, penalty_bits
from qassay_kit_circuits import Circuit, to_qasm
from qassay_kit_pauli import Landscape, Point, Study

EXPORT_ANGLES = "parameter k (from 0, in order of first use) at 0.1 + 0.37k"


def point_details(point: Point, target_width: float) -> dict[str, Any]:
    """A variance that is not exact is given as its lower bound."""
    loss, gradient = point.loss_variance, point.gradient_variance
    return {
        "n_qubits": point.n_qubits,
        "loss_variance": loss.value,
        "gradient_variance": gradient.value,
        "exact": point.exact,
        "informative": point.informative,
        "loss_variance_bounds": [loss.low, loss.high],
        "gradient_variance_bounds": [gradient.low, gradient.high],
        "within_target_width": loss.high - loss.low <= target_width * loss.low,
    }


def fit_details(study: Study, bits: float) -> dict[str, Any]:
    return {
        "method": study.method,
        "verdict": study.verdict,
        "beta": study.beta and attrs.asdict(study.beta),
        "alpha": study.alpha and attrs.asdict(study.alpha),
        "penalty_bits": bits,
    }


def beta_objective(study: Study) -> Estimate:
    """With no slope to give, the β that is charged in its place: zero would look like the best."""
    charged = 2 * MAX_PENALTY_BITS / study.points[-1].n_qubits
    return study.beta or Estimate(charged, charged, charged, "undefined, and charged at the cap")


def features(member: Member) -> dict[str, Any]:
    structure = member.structure
    return {
        "rotation_axes": sorted(structure.rotation_axes),
        "entanglers": sorted(structure.entanglers),
        "pattern": structure.pattern,
        "rotations_per_qubit": structure.totals["rotations"] / structure.n_qubits,
        "two_qubit_gates_per_qubit": structure.totals["two-qubit gates"] / structure.n_qubits,
    }


def gradient_map(landscape: Landscape) -> list[dict[str, Any]]:
    """By the source line that the candidate claims for each parameter."""
    circuit, variances = landscape.ansatz.circuit, landscape.variances
    by_line: dict[int | None, list[int]] = {}
    for parameter, line in enumerate(circuit.lines or [None] * circuit.n_parameters):
        by_line.setdefault(line, []).append(parameter)
    return [
        {
            "line": line,
            "parameters": len(parameters),
            "variance": float(variances.gradients_low[parameters].mean()),
            "vanishing": int((variances.gradients_high[parameters] == 0).sum()),
        }
        for line, parameters in sorted(by_line.items(), key=lambda item: item[0] or 0)
    ]


def qasm(circuit: Circuit) -> str:
    bound = circuit.bind(0.1 + 0.37 * k for k in range(circuit.n_parameters))
    return f"{to_qasm(bound)}// The ansatz at {circuit.n_qubits} qubits, with {EXPORT_ANGLES}.\n"


def notes(study: Study, bits: float, probe: Probe) -> tuple[str, ...]:
    note = _trainability_note(study, bits)
    if bits > (own := penalty_bits(study)) + 1e-9:
        note += (
            f" These points alone would give {own:.3g}, but the slope is steeper with repeated "
            "rotations counted once, or with the smaller sizes cut from the largest circuit."
        )
    return note, _cost_note(probe)


def _trainability_note(study: Study, bits: float) -> str:
    charge = f"{bits:.3g} bits per doubling of n"
    if study.alpha is None or study.beta is None:
        return (
            "No slope could be measured: that takes two sizes, and a gradient variance known to be "
            f"above zero at the largest. The full {charge} is charged."
        )
    if study.method == "secant":
        return (
            "Too few sizes are informative for a fit. The secant, which has no confidence "
            f"interval, gives β = {study.beta.value:.3g} and α = {study.alpha.value:.3g}, "
            f"and is charged as {charge}."
        )
    alpha = study.alpha
    return (
        f"The scaling verdict is {study.verdict}, with α = {alpha.value:.3g} "
        f"[{alpha.low:.3g}, {alpha.high:.3g}]. It is charged as {charge}."
    )


def _cost_note(probe: Probe) -> str:
    note = f"Pauli propagation needed {probe.strings:,} strings to compute ⟨O⟩ exactly"
    if probe.censored:
        note = f"Pauli propagation hit its limits, and needs at least {probe.strings:,} strings"
    note += f" at {probe.n_qubits} qubits."
    if probe.cap < probe.cost.value:
        note += (
            f" A state vector on the light cone of {probe.light_cone_qubits} qubits is smaller, "
            f"so the cost counts as {probe.cap:.3g}."
        )
    return note
