"""What a circuit must satisfy before it is trained, and its energy after."""

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Checklist
from qassay_evaluator_vqe_ground_state._config import Config, Prefilter
from qassay_evaluator_vqe_ground_state._operator import Operator
from qassay_evaluator_vqe_ground_state._parameters import FREE_RUN, charged_parameters, free_uses
from qassay_kit_circuits import Circuit, CircuitError, Gate, lower, read_circuit
from qassay_kit_circuits.guardrails import CONVERSION_RULE, coupling_rule

_ROUNDING = 1e-10
"""As a fraction of the operator's size, how far below the ground energy rounding may reach."""


def guardrails(config: Config) -> dict[str, str]:
    prefilter, width = config.trainability_prefilter, config.hamiltonian.width
    no_plateau = (
        "No barren plateau: at random starting angles, the gradient's variance, averaged over the "
        f"parameters that affect the energy, is at least {prefilter.min_variance:g}."
    )
    return {
        "ir_conversion": f"{CONVERSION_RULE} No measurement or reset.",
        "qubit_count": f"Exactly {width} qubits: no ancillas.",
        "parameter_budget": _budget_rule(config),
        "has_parameters": "At least one free parameter.",
        **coupling_rule(config.coupling),
        "trainability_prefilter": no_plateau if prefilter.enabled else "Turned off.",
        "variational_bound": "The energy is not below the exact one. This checks the evaluator.",
    }


def _budget_rule(config: Config) -> str:
    width = config.hamiltonian.width
    start = " The 0.7 in θ + 0.7 is a fixed angle too." if config.training.init == "small" else ""
    return (
        f"At most {config.max_parameters} parameters, in a circuit small enough to train. "
        "A fixed angle off the π/4 grid counts as one. So does each further form of a shared "
        f"parameter, such as 0.7θ or θ + 0.7, other than ±θ, ±2θ and ±θ/2.{start} "
        "Gates that could spell an angle out count as one each, past an allowance. On a qubit, "
        f"{FREE_RUN} on-grid gates that are not Clifford, such as T, may come between free "
        f"rotations. In all, such gates and the uses of a parameter after its first "
        f"{free_uses(width)} may number {2 * width}, and one more for each free parameter."
    )


def admit(artifact: object, config: Config, checklist: Checklist) -> tuple[Circuit, int]:
    """The whole circuit from |0…0⟩, and the parameters that it is charged for."""
    n_qubits = config.hamiltonian.width
    try:
        circuit = _after_initial_bits(read_circuit(artifact, n_qubits), config)
        size = len(lower(circuit).gates)
    except CircuitError as error:
        checklist.reject("ir_conversion", str(error))
    if not circuit.is_unitary:
        checklist.reject("ir_conversion", "the circuit measures or resets a qubit")
    checklist.passed("ir_conversion", f"{size} elementary gates")

    detail = f"{circuit.n_qubits} qubits; the Hamiltonian has {n_qubits}"
    checklist.require("qubit_count", circuit.n_qubits == n_qubits, detail)

    charged = charged_parameters(circuit, small_starts=config.training.init == "small")
    free = circuit.n_parameters
    tuned = f" ({free} free, {charged - free} set by the program)" if charged > free else ""
    detail = f"{charged} parameters{tuned}; allowed: {config.max_parameters}"
    checklist.require("parameter_budget", charged <= config.max_parameters, detail)

    if config.target_error is None:  # then training from `init` is part of what is scored
        circuit = attrs.evolve(circuit, start=())
    return circuit, charged


def _after_initial_bits(circuit: Circuit, config: Config) -> Circuit:
    flips = (Gate("x", (qubit,)) for qubit in config.initial_ones)
    return attrs.evolve(circuit, gates=(*flips, *circuit.gates))


def check_trainability(
    variances: NDArray[np.float64], prefilter: Prefilter, checklist: Checklist
) -> None:
    name = "trainability_prefilter"
    if not prefilter.enabled:
        checklist.skip(name, "turned off")
        return
    if not variances.any():
        checklist.reject(name, "no parameter affects the energy: every gradient is zero")
    mean = live_mean(variances)
    detail = (
        f"mean gradient variance {mean:.3g} over the {np.count_nonzero(variances)} of "
        f"{len(variances)} parameters that affect the energy; "
        f"needed: at least {prefilter.min_variance:g}"
    )
    checklist.require(name, mean >= prefilter.min_variance, detail)


def live_mean(variances: NDArray[np.float64]) -> float:
    """Dead parameters are left out, so that they can tip the verdict neither way."""
    return float(variances.sum() / max(np.count_nonzero(variances), 1))


def check_bound(loss: float, operator: Operator, checklist: Checklist) -> None:
    """No circuit can break the bound, so a breach is raised as our fault and not as a rejection."""
    error, exact = operator.error(loss), operator.ground_energy
    if not loss >= operator.floor - _ROUNDING * operator.bound:
        raise ArithmeticError(
            f"variational_bound: the energy {exact + error:.12g} is below the exact "
            f"{exact:.12g}. This is an evaluator bug, so the program is not scored"
        )
    checklist.passed("variational_bound", f"{max(error, 0):.3g} above the exact {exact:.12g}")
