"""What a task supplies: its physics."""

from collections.abc import Callable, Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Estimate, Instance, Limit


@attrs.frozen(kw_only=True)
class Criteria:
    instance: Instance
    """One that `hold_out` returned."""
    help: str
    """What a row of predictions holds, and in which order."""
    outputs: int
    """The length of a row. There is a row for each input."""
    between: tuple[float, float]
    """The least and the greatest that a prediction may be."""
    score: Callable[[NDArray[np.float64], Instance], Mapping[str, Estimate]]
    """From the predictions, as (inputs, outputs), and the hidden instance: every metric."""
    limits: tuple[Limit, ...] = attrs.field(validator=attrs.validators.min_len(1))
