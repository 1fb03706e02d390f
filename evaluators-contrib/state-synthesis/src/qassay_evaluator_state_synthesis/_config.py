"""What a run file may set."""

from typing import Literal, get_args

import attrs

from qassay import setting
from qassay_evaluator_state_synthesis._reach import check_reach
from qassay_evaluator_state_synthesis._targets import Target
from qassay_kit_circuits.guardrails import Coupling, coupling_setting, validate_coupling

EXACT_INFIDELITY = 1e-9

GateName = Literal["H", "X", "Y", "Z", "S", "SDG", "T", "TDG", "SX", "RX", "RY", "RZ", "CX", "CZ"]


@attrs.frozen(kw_only=True)
class Optimizer:
    restarts: int = setting("Starting points to try.", default=8, min=1, max=32)
    steps: int = setting("Steps of Adam, and of BFGS, from each.", default=300, min=1, max=2000)
    learning_rate: float = setting("Adam's step.", default=0.05, unit="rad", above=0, max=10)


@attrs.frozen(kw_only=True)
class Config:
    target: Target = setting("The state to prepare.", default=Target())
    fidelity_threshold: float = setting(
        "The least fidelity that is feasible. 1 means exact: 1 − F ≤ 1e-9.",
        default=0.999,
        min=0.5,
        max=1,
    )
    cost: Literal["two_qubit_gates", "depth", "t_count"] = setting(
        "What to minimise, counted after decomposition.", default="two_qubit_gates"
    )
    cost_weight: float = setting("Fitness lost for each unit of cost.", default=0.1, min=0, max=10)
    allowed_gates: tuple[GateName, ...] = setting(
        "The gates that may remain after decomposition.", default=get_args(GateName), items=(1, 64)
    )
    optimize_parameters: Optimizer = setting("How free angles are fitted.", default=Optimizer())
    max_parameters: int = setting("The most free parameters.", default=128, min=0, max=1024)
    coupling: Coupling = coupling_setting()

    def __attrs_post_init__(self) -> None:
        validate_coupling(self.coupling, self.target.width)
        if self.coupling is not None:
            check_reach(self.target.amplitudes(), self.coupling, self.max_infidelity)

    @property
    def max_infidelity(self) -> float:
        return max(1 - self.fidelity_threshold, EXACT_INFIDELITY)
