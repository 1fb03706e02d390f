"""Public: what may be asked of the register, what it costs, and the records that come back."""

import attrs

from qassay import Cost, Invalid, setting
from qassay_kit_devices import limit_size, shots_setting
from qassay_qtype_molecular_state.water import QUBITS

__all__ = ["Measure"]

MOST_SHOTS = 4_000_000
MOST_BASES = 3000


@attrs.frozen(kw_only=True)
class Spec:
    """14 qubits that hold the electrons of water in the STO-3G basis, by the Jordan-Wigner map.

    Qubits 0 to 6 are the Hartree-Fock orbitals with spin up, from the lowest, and 7 to 13 the same
    with spin down. |1⟩ is occupied, so the Hartree-Fock state is 11111001111100.
    """

    shot_us: float = setting(
        "Preparation and readout, for each shot.", default=250.0, unit="µs", min=0, max=1e7
    )
    load_ms: float = setting(
        "To load each distinct basis of a job.", default=500.0, unit="ms", min=0, max=1e7
    )


@attrs.frozen(kw_only=True)
class Measure:
    """Prepare the hidden state of the 14 qubits, and measure each qubit along X, Y or Z.

    The state is pure, and the same in every shot. A variational circuit makes it from the
    Hartree-Fock state 11111001111100. Its pulses are slightly off, so the state need not keep the
    molecule's symmetries or its number of electrons. The measurement is perfect.

    The record holds `outcomes`, with axes (basis, shot). Each packs a shot's 14 bits into one
    number, qubit 0 highest: f"{outcome:014b}" lines up with the basis's letters. A qubit reads 0
    for the eigenvalue +1, and 1 for -1. A job costs its number of distinct bases of the budget's
    `bases`, and the length of its list × shots of the budget's `shots`.
    """

    bases: tuple[str, ...] = setting(
        "Each has a letter X, Y or Z for every qubit, qubit 0 first. List a basis several times "
        "to give it more shots.",
        items=(1, 20_000),
        length=QUBITS,
        examples=[["Z" * QUBITS, "ZZZXZZXZZZYZZY"]],
    )
    shots: int = shots_setting(most=MOST_SHOTS)

    def __attrs_post_init__(self) -> None:
        for index, basis in enumerate(self.bases):
            if len(basis) != QUBITS or not set(basis) <= set("XYZxyz"):
                problem = f"got {basis!r}; allowed: {QUBITS} letters, each X, Y or Z"
                raise Invalid(problem, "bases", index)

    @property
    def rows(self) -> dict[str, list[int]]:
        """Where each distinct basis, in capitals, stands in the list."""
        rows: dict[str, list[int]] = {}
        for index, basis in enumerate(self.bases):
            rows.setdefault(basis.upper(), []).append(index)
        return rows


def cost(spec: Spec, measure: Measure) -> Cost:
    shots, bases = len(measure.bases) * measure.shots, len(measure.rows)
    limit_size(shots, MOST_SHOTS, "listed bases × shots")
    limit_size(bases, MOST_BASES, "distinct bases")
    duration_s = 1e-6 * shots * spec.shot_us + 1e-3 * bases * spec.load_ms
    return Cost({"shots": shots, "bases": bases}, duration_s=duration_s)
