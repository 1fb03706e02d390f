"""Public: what may be asked of the link, and the records that come back."""

from collections.abc import Sequence

import attrs

from qassay import Invalid, setting

__all__ = ["Blocks"]

BRIGHTEST = 10
SUM_WITHIN = 1e-3


def require_distribution(probabilities: Sequence[float], count: int) -> None:
    """Rounded probabilities are forgiven. Whoever uses them divides by their sum."""
    if len(probabilities) != count:
        raise Invalid(f"needs {count} items, one for each intensity", "probabilities")
    if abs(sum(probabilities) - 1) > SUM_WITHIN:
        problem = f"add up to {sum(probabilities):.6g}; allowed: 1, within {SUM_WITHIN}"
        raise Invalid(problem, "probabilities")


@attrs.frozen(kw_only=True)
class Blocks:
    """Send blocks of BB84 pulses, and tally the clicks of the receiver's two detectors.

    For each pulse the sender draws an intensity μ, a bit, and a basis, X or Z. The receiver draws
    its own basis. The pulse holds a Poisson number of photons with mean μ. Each is detected with
    the chance η = 10^(-loss/10), which includes the detectors' efficiency. If the bases agree it
    goes to the wrong detector with the chance e_X or e_Z, and otherwise to either with the chance
    1/2. Each detector also has a dark count with the chance d in each pulse. Detectors do not
    count photons, and have no dead time or afterpulses. The link does not drift.

    The record holds `tallies`, with axes (shot, intensity, sent_basis, measured_basis, clicks).
    A shot is one block. Bases are in the order X, Z. `clicks` is in the order: only the detector
    of the sent bit, only the other, both, neither. A job costs shots × pulses of `pulses`.
    """

    intensities: tuple[float, ...] = setting(
        "Each μ: a mean number of photons as the pulse leaves.",
        min=0,
        max=BRIGHTEST,
        items=(1, 8),
        examples=[[0.5, 0.1, 0]],
    )
    probabilities: tuple[float, ...] = setting(
        "One for each intensity. They add up to 1.",
        min=0,
        max=1,
        items=(1, 8),
        examples=[[0.6, 0.3, 0.1]],
    )
    sent_x_probability: float = setting("That the sender uses X.", default=0.5, min=0, max=1)
    measured_x_probability: float = setting("That the receiver uses X.", default=0.5, min=0, max=1)
    pulses: int = setting("In each block.", min=1, max=10**13, examples=[1_000_000])
    shots: int = setting("The number of blocks.", default=1, min=1, max=2000)

    def __attrs_post_init__(self) -> None:
        require_distribution(self.probabilities, len(self.intensities))
