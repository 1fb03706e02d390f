"""The form of an answer."""

import attrs

from qassay import Invalid, setting

WINDOW_SAMPLES = (90, 250)
"""36 to 100 ns."""


@attrs.frozen(kw_only=True)
class Gate:
    """A CZ gate: where the pair idles, and what the DAC plays during the gate's window."""

    upper_bias: float = setting("As in `run_sequence`.", min=-1, max=1)
    coupler_bias: float = setting("As in `run_sequence`.", min=-1, max=1)
    upper: tuple[float, ...] = setting(
        "The upper qubit's samples, 0.4 ns each, as fractions of full scale.",
        min=-1,
        max=1,
        items=WINDOW_SAMPLES,
    )
    coupler: tuple[float, ...] = setting(
        "As many for the coupler.", min=-1, max=1, items=WINDOW_SAMPLES
    )

    def __attrs_post_init__(self) -> None:
        if len(self.coupler) != len(self.upper):
            problem = f"has {len(self.coupler)} samples, and upper has {len(self.upper)}"
            raise Invalid(problem, "coupler")
