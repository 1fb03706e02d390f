"""What a spec says of hidden parameters, and the refusals that keep it true."""

from typing import Any

import attrs

from qassay import Invalid, setting


@attrs.frozen(kw_only=True)
class Span:
    """The range that a hidden parameter lies in."""

    low: float = setting("The least that it can be.", min=-1e6, max=1e6)
    high: float = setting("The most that it can be.", min=-1e6, max=1e6)


def require_in_span(value: float, spec: Any, span: str, *path: str | int) -> None:
    """In a device: refuse a parameter that is outside the spec's `Span` of that name."""
    allowed: Span = getattr(spec, span)
    if not allowed.low <= value <= allowed.high:
        raise Invalid(f"needs spec.{span} to include {value:.6g}", *path)


def require_within(distance: float, spec: Any, bound: str, *path: str | int) -> None:
    """In a device: refuse a parameter that is further from nominal than the spec's `bound`."""
    if abs(distance) > getattr(spec, bound):
        raise Invalid(f"needs spec.{bound} to be at least {abs(distance):.6g}", *path)
