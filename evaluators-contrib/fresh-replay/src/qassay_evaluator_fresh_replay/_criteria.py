"""What a task supplies: its physics."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from qassay import Estimate, Instance, Limit


class ReplayFailed(Exception):
    """The answer broke down when it was run, so it has no metrics. The message says how."""


@attrs.frozen(kw_only=True)
class Criteria:
    answer_type: type
    """The config class of an answer."""
    prepare: Callable[[Any, Any], Any]
    """From the spec and the answer: the thing to run. Raises `Invalid` if it cannot be run."""
    replay: Callable[[Any, Instance, np.random.Generator, int], Mapping[str, Estimate]]
    """Run that thing on fresh draws from the instance, and give every metric with its interval.

    The last argument multiplies the usual number of draws. May raise `ReplayFailed`.
    """
    limits: tuple[Limit, ...] = attrs.field(validator=attrs.validators.min_len(1))
