"""Public: what may be asked of the circuit, and the records that come back."""

import attrs

from qassay import Invalid, setting

__all__ = ["Measure"]

MOST_POINTS = 10_000
MOST_SHOTS = 500_000


@attrs.frozen(kw_only=True)
class Measure:
    """At each point, run the circuit on |0...0⟩ and measure every qubit in X, Y or Z.

    A point is a row of `inputs_rad` with an item of `bases`. The two lists have one length, or one
    of them has a single item, which then serves every point. The record holds `bits`, with axes
    (point, shot, qubit): false for the eigenvalue +1 and true for -1, as read, with any flips.
    A job costs points × shots of the budget's `shots`, and may cost up to 500,000.
    """

    inputs_rad: tuple[tuple[float, ...], ...] = setting(
        "A row for each point, with an angle for each of the circuit's inputs.",
        unit="rad",
        min=-1e6,
        max=1e6,
        items=(1, MOST_POINTS),
    )
    bases: tuple[str, ...] = setting(
        "A text for each point: a letter X, Y or Z for each qubit, with qubit 0 first, or a single "
        "letter for all qubits.",
        items=(1, MOST_POINTS),
        length=64,
    )
    shots: int = setting("Repetitions of each point.", min=1, max=MOST_SHOTS)

    def __attrs_post_init__(self) -> None:
        if {len(self.inputs_rad), len(self.bases)} - {1, self.points}:
            problem = f"has {len(self.bases)} items, and inputs_rad has {len(self.inputs_rad)} rows"
            raise Invalid(f"{problem}; allowed: as many of each, or one of either", "bases")
        for index, letters in enumerate(self.bases):
            if set(letters) - set("XYZxyz"):
                raise Invalid("may hold only the letters X, Y and Z", "bases", index)

    @property
    def points(self) -> int:
        return max(len(self.inputs_rad), len(self.bases))
