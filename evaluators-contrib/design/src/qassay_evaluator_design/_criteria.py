"""What a task supplies: its rules and its metrics."""

from collections.abc import Callable, Mapping
from typing import Any

import attrs
import numpy as np

from qassay import Estimate


class Infeasible(Exception):
    """The design breaks a rule. The message says where."""


@attrs.frozen(kw_only=True)
class Criteria:
    answer_type: type
    """The config class of an answer."""
    read: Callable[[Any, Any], Any]
    """From the spec and the answer: the design. Raises `Invalid` if it is malformed."""
    gates: Mapping[str, Callable[[Any], str]] = attrs.field(validator=attrs.validators.min_len(1))
    """The rules, by name and in order. Each says what it found, or raises `Infeasible`."""
    measure: Callable[[Any, np.random.Generator], Mapping[str, Estimate]]
    """The metrics of a feasible design."""
